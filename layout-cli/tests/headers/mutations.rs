//! Seeded mistakes, one field at a time, in copies of published bindings.

use std::ops::Range;

use layout_check::compare::names;
use layout_cli::check::{self, Report};
use layout_cli::header::Parsed;
use layout_cli::rust::RustSource;
use layout_cli::settings::{Job, Settings, SharedOptions};
use layout_core::Target;
use layout_core::record::RecordKind;
use layout_model::{Catalog, Field, Layout, LayoutKind};

use crate::project::*;
use crate::real_crates::{self, Bindings};

#[test]
#[ignore = "needs libclang, cross headers and published crates"]
fn two_hundred_mutations_are_all_caught() {
    let plan = [
        (real_crates::libz_sys as fn() -> Bindings, I686, 10),
        (real_crates::ash, X86_64, 30),
        (real_crates::libc, AARCH64, 30),
        (real_crates::linux_raw_sys, S390X, 30),
        (real_crates::libc, I686, 30),
        (real_crates::linux_raw_sys, X86_64, 30),
        (real_crates::windows_sys, MINGW, 40),
    ];
    assert_eq!(plan.iter().map(|(.., count)| count).sum::<usize>(), 200);
    let missed = testkit::parallel_map(&plan, |&(bindings, triple, count)| {
        let run = move || missed(&bindings(), Target::find(triple).unwrap(), count);
        let thread = std::thread::Builder::new().stack_size(layout_cli::limits::COMMAND_STACK_BYTES);
        thread.spawn(run).unwrap().join().unwrap()
    });
    assert_eq!(missed.concat(), [""; 0]);
}

/// Makes `count` mutations that change a layout, and describes those that `check` passes.
fn missed(bindings: &Bindings, target: &'static Target, count: usize) -> Vec<String> {
    let copy = bindings.project.path().join("crate");
    real_crates::copy(&bindings.source, &copy);
    let options =
        SharedOptions { config: Some(bindings.project.path().join("layout.toml")), ..Default::default() };
    let jobs = Settings::load(&options, None).unwrap().jobs(&options, Job::default()).unwrap();
    let (_, job) = jobs.iter().find(|(each, _)| *each == target).unwrap();
    let headers = Parsed::new(&job.headers, target, &job.c).unwrap();
    let read = |names: &[String]| RustSource::open(&copy).unwrap().catalog(target, &job.rust, names);
    let check = |rust: &Catalog| {
        let mut report = Report::default();
        check::check(rust, &headers, job, &mut report).unwrap();
        report
    };

    let original = read(&[]).unwrap();
    let before = check(&original);
    let left_out = |name: &String| {
        before.unmatched.contains(name)
            || before.mismatches.iter().any(|it| it.ty == *name)
            || before
                .skipped
                .iter()
                .chain(&before.unresolved)
                .any(|it| it.name.split('.').next() == Some(name))
    };
    let passing = original.entries.iter().filter(|entry| !left_out(&entry.name));
    let passing = passing.filter_map(|entry| Some((entry, entry.layout.as_ref().ok()?)));
    let passing: Vec<_> =
        passing.filter(|(_, layout)| !layout.fields().is_empty() && layout.size.bytes() > 0).collect();

    let (mut random, mut made, mut missed) = (fastrand::Rng::with_seed(count as u64), 0, Vec::new());
    for _ in 0..20 * count {
        let (entry, layout) = passing[random.usize(..passing.len())];
        let Some((file, text, mutated, what)) = mutate(layout, &mut random) else { continue };
        std::fs::write(&file, mutated).unwrap();
        let after = read(std::slice::from_ref(&entry.path));
        std::fs::write(&file, text).unwrap();
        let Ok(after) = after else { continue };
        // A struct that has lost its only field is an opaque handle, which is listed as skipped.
        let has_changed = |after: &Layout| after.size.bytes() > 0 && shape(after) != shape(layout);
        if after.entries[0].layout.as_deref().is_ok_and(has_changed) {
            made += 1;
            if check(&after).mismatched == 0 {
                missed.push(format!("{} on {target}: {what}", entry.path));
            }
        }
        if made == count {
            return missed;
        }
    }
    panic!("only {made} mutations changed a layout");
}

/// What code that uses the type relies on: its extent, and where each field but padding is.
fn shape(layout: &Layout) -> (u64, u64, Vec<(&str, u64, u64)>) {
    let is_union = matches!(layout.kind, LayoutKind::Record { kind: RecordKind::Union, .. });
    let counts = |field: &&Field| !field.name.starts_with('_') && !names::is_padding(&field.name);
    let fields = layout
        .fields()
        .iter()
        .filter(counts)
        .map(|it| (it.name.as_str(), it.offset.bytes(), it.size.bytes()));
    let mut fields: Vec<_> = fields.filter(|&(.., size)| size > 0 && !is_union).collect();
    fields.sort_unstable();
    (layout.size.bytes(), layout.align.bytes(), fields)
}

/// A file, its text, its text with one field retyped, doubled, dropped, added or moved, and the edit.
fn mutate(layout: &Layout, random: &mut fastrand::Rng) -> Option<(String, String, String, String)> {
    let index = random.usize(..layout.fields().len());
    let field = &layout.fields()[index];
    let file = field.place.as_ref()?.file.to_string();
    let text = std::fs::read_to_string(&file).unwrap();
    let mut span = declaration(&text, field)?;
    let old = &text[span.clone()];
    let (name, ty) = old.split_once(':')?;
    let integer = random.choice(["u8", "u16", "u32", "u64"])?;
    let new = match random.u8(..5) {
        0 => format!("{name}: {integer}"),
        1 => format!("{name}: [{ty}; 2]"),
        2 => "_dropped: ()".to_owned(),
        3 => format!("added: {integer}, pub {old}"),
        _ => {
            let next = declaration(&text, layout.fields().get(index + 1)?)?;
            let swapped = format!("{}{}{old}", &text[next.clone()], text.get(span.end..next.start)?);
            span.end = next.end;
            swapped
        }
    };
    let what = format!("`{}` became `{new}`", &text[span.clone()]);
    let mut mutated = text.clone();
    mutated.replace_range(span, &new);
    Some((file, text, mutated, what))
}

/// Where `name: Type` is, if the field is written out on one line and not made by a macro.
fn declaration(text: &str, field: &Field) -> Option<Range<usize>> {
    let place = field.place.as_ref()?;
    let line: usize = text.split_inclusive('\n').take(place.line as usize - 1).map(str::len).sum();
    let start = line + place.column as usize - 1;
    let declaration = text.get(start..)?.lines().next()?.strip_suffix(',')?;
    declaration.starts_with(&format!("{}: ", field.name)).then_some(start..start + declaration.len())
}

//! Bears out a reported mismatch with rustc's and clang's own numbers.

use std::sync::Mutex;

use layout_cli::rust::{RustOptions, RustSource};
use layout_core::Target;
use serde_json::Value;
use testkit::clang;
use testkit::compiled::Dependent;
use testkit::process::{limited, stdout_of};

use crate::project::{Project, X86_64};
use crate::real_crates::Bindings;
use crate::record_dump::dump_records;

/// The first causes in `report` that the compilers' numbers do not show, as `Type.field`. A type that
/// only holds another's cause is left to that type.
pub fn unconfirmed(bindings: &Bindings, report: &Value) -> Vec<String> {
    let all = report["mismatches"].as_array().unwrap().iter();
    let text = |cause: &Value, key: &str| cause[key].as_str().unwrap_or_default().to_owned();
    let name = |cause: &Value| format!("{}.{}", text(cause, "type"), text(cause, "field"));
    let firsts = all.filter(|it| it["first"] == true && it["comes_from"].is_null());
    let causes: Vec<_> = firsts.filter(|it| !bindings.of_kind.contains(&&*name(it))).collect();
    if causes.is_empty() {
        return Vec::new();
    }
    let triple = report["target"].as_str().unwrap();
    let c_type = |cause: &Value| text(cause, "c_type").replace("typedef ", "");

    let (includes, flags) = bindings.c_input(triple);
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let probe = |(index, cause): (usize, &&Value)| {
        format!(
            "struct probe{index} {{ {} it; }}; int size{index} = sizeof(struct probe{index});\n",
            c_type(cause)
        )
    };
    let probes: String = causes.iter().enumerate().map(probe).collect();
    let clangs = dump_records(triple, &flags, &format!("{includes}{probes}"));

    let rustcs = {
        // The probes for one target share a directory.
        static PROBING: Mutex<()> = Mutex::new(());
        let _turn = PROBING.lock();
        // Windows's `std` would need MinGW's tools.
        let library = if triple.contains("windows") { "core" } else { "std" };
        Dependent::new(triple, &bindings.dependency(), (triple != X86_64).then_some(library))
            .layouts(bindings.name)
    };
    // rustc lists offsets in declaration order, with no names.
    let options = RustOptions { features: bindings.features.clone(), ..RustOptions::default() };
    let paths: Vec<_> = causes.iter().map(|cause| text(cause, "path")).collect();
    let catalog =
        RustSource::open(&bindings.source).unwrap().catalog(Target::find(triple).unwrap(), &options, &paths);
    let catalog = catalog.unwrap();

    let is_confirmed = |index: usize, cause: &Value| {
        let (rust, c, field) =
            (&rustcs[&paths[index]], &clangs[&format!("probe{index}")], text(cause, "field"));
        let entry = catalog.entries.iter().find(|entry| entry.path == paths[index]).unwrap();
        let names = entry.layout.as_ref().unwrap().fields().iter().map(|field| &field.name);
        let fields: Vec<_> = names.zip(rust.offsets.iter().copied()).collect();
        let in_c =
            |name: &str| c.members.iter().find(|it| it.depth == 2 && it.name == name).map(|it| it.offset);
        if (rust.size, rust.align) != (c.size, c.align)
            || fields.iter().any(|&(name, offset)| in_c(name).is_some_and(|theirs| theirs != offset))
        {
            return true;
        }
        let Some(&(_, offset)) = fields.iter().find(|(name, _)| **name == field) else {
            return in_c(&field).is_some_and(|theirs| !rust.offsets.contains(&theirs));
        };
        if in_c(&field).is_none() {
            return c.members.iter().all(|member| member.offset != offset);
        }
        let room = rust.offsets.iter().find(|&&next| next > offset).unwrap_or(&rust.size) - offset;
        let size = format!("sizeof((({} *)0)->{field})", c_type(cause));
        room < clang::values(triple, &flags, &includes, &[size]).unwrap()[0].cast_unsigned()
    };
    let rest = causes.iter().enumerate().filter(|(index, cause)| !is_confirmed(*index, cause));
    rest.map(|(_, cause)| name(cause)).collect()
}

/// Has clang confirm the type of each C record's member, and rustc compile `rust` against the crate.
pub fn confirm_types(bindings: &Bindings, triple: &str, members: &[(&str, &str, &str)], rust: &str) {
    let (includes, flags) = bindings.c_input(triple);
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let has_type = |(record, member, ty): &(&str, &str, &str)| {
        format!("__builtin_types_compatible_p(__typeof__((({record} *)0)->{member}), {ty})")
    };
    let facts: Vec<_> = members.iter().map(has_type).collect();
    assert_eq!(clang::values(triple, &flags, &includes, &facts).unwrap(), vec![1; members.len()]);
    let manifest =
        format!("[package]\nname = 'probe'\nedition = '2021'\n[dependencies]\n{}", bindings.dependency());
    let probe = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", rust)]);
    stdout_of(limited("cargo", 600, 12).arg("check").current_dir(probe.path()));
}

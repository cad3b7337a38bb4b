//! Asks clang about each target, and writes the answers as a pin file.

use anyhow::{Context, Result, bail};
use layout_check::compare::names;
use layout_compare::pins::{PinFile, Pins, TargetPins};
use layout_core::Target;
use layout_model::interface::ItemKind;

use crate::check::{c_name_of, interface_exceptions};
use crate::header::{self, Hint, Parsed, Selection, Sought};
use crate::output;
use crate::settings::Job;

/// The text of the pin file, and how many types it names. It is all of the targets or nothing.
pub fn measure(jobs: &[(&'static Target, Job)]) -> Result<(String, usize)> {
    let measured = header::each_target(
        jobs,
        |_, _| (),
        |_, job, headers, ()| {
            // `struct wire::frame` is C++'s own name, and no Rust path.
            let c_name = |name: &String| {
                if name.contains(' ') && !name.contains('<') {
                    name.clone()
                } else {
                    c_name_of(name, job).into()
                }
            };
            measure_one(&headers?, job, job.types.iter().map(c_name).collect())
        },
    )?;
    let mut pins = Pins::default();
    for ((target, _), outcome) in jobs.iter().zip(measured) {
        let (of_target, warnings) = outcome.with_context(|| format!("on {target}"))?;
        warnings.iter().for_each(output::warning);
        pins.add(target, &of_target);
    }
    let text = pins
        .render(header::clang_version()?, &jobs.iter().flat_map(|(_, job)| &job.prefixes).collect())
        .map_err(anyhow::Error::msg)?;
    let read_back =
        |file: PinFile<'_>| (0..file.targets.len()).try_for_each(|target| file.interface(target).map(drop));
    if let Err(error) = PinFile::parse(&text).and_then(read_back) {
        bail!("internal error: the pin file would not read back ({error}); please report it");
    }
    Ok((text, pins.named_types()))
}

/// One target's pins, and the warnings that go with them. With no `names`, it is all outside system headers.
fn measure_one(headers: &Parsed, job: &Job, mut names: Vec<String>) -> Result<(TargetPins, Vec<String>)> {
    let asked_for = !names.is_empty();
    let prefixes = &job.prefixes[..];
    let key = |name: &String| names::key(name.rsplit([' ', ':']).next().unwrap_or(name)).collect();
    let hints = names.iter().map(|name| (key(name), Hint { is_value: true, ..Hint::default() })).collect();
    let sought = if asked_for { Sought::Matching { hints: &hints, prefixes } } else { Sought::Own };
    let interface = job.all.then(|| headers.interface(&sought)).transpose()?;
    if let Some(interface) = &interface {
        let kinds = |name: &str| {
            let named = interface
                .items
                .iter()
                .filter(|it| it.names().any(|own| names::distance(name, own, prefixes).is_some()));
            named.map(|item| item.kind).collect::<Vec<_>>()
        };
        names.retain(|name| kinds(name).is_empty() || kinds(name).into_iter().any(ItemKind::is_type));
    }
    let selection = if asked_for {
        Selection::Named { names: &names, prefixes }
    } else {
        Selection::Own { typedefs: true }
    };
    let catalog = headers.catalog(&selection, true)?;
    let (_, exceptions) = interface_exceptions(job);
    let pins = TargetPins::new(
        &catalog,
        asked_for,
        interface.as_ref().map(|interface| (interface, &exceptions[..])),
    );
    Ok((pins.map_err(anyhow::Error::msg)?, catalog.warnings))
}

//! Asks clang about each target, and writes the answers as a pin file.

use anyhow::{Context, Result, bail};
use layout_core::Target;
use layout_model::pins::{PinFile, Pins, TargetPins};

use crate::check::c_name_of;
use crate::header::{self, Selection};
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
            let names: Vec<_> = job.types.iter().map(c_name).collect();
            let selection = match &names[..] {
                [] => Selection::Own { typedefs: true },
                names => Selection::Named { names, prefixes: &job.prefixes },
            };
            let catalog = headers?.catalog(&selection, true)?;
            anyhow::Ok((
                TargetPins::new(&catalog, !names.is_empty()).map_err(anyhow::Error::msg)?,
                catalog.warnings,
            ))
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
    if let Err(error) = PinFile::parse(&text) {
        bail!("internal error: the pin file would not read back ({error}); please report it");
    }
    Ok((text, pins.named_types()))
}

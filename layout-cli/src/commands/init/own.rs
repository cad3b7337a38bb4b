//! Sets up `breaking` and `pin --self`, for a crate that exports functions and has no header.

use std::io::Write;

use anyhow::Result;
use layout_core::Target;
use layout_model::ItemKind;

use super::choice::{Choice, Request};
use super::plan::Trial;
use crate::output;

/// Whether the crate exports functions, and imports fewer.
pub fn is_exporter(request: &Request<'_>) -> bool {
    let Request { source, given, .. } = *request;
    let is_so = |&target: &&'static Target| {
        let Ok(declared) = source.declared(target, &given.rust, &given.rules, false) else { return false };
        let functions =
            declared.interface.items.iter().filter(|it| it.kind == ItemKind::Function && !it.is_field());
        let (exports, imports): (Vec<_>, Vec<_>) = functions.partition(|function| function.is_public);
        exports.len() > imports.len()
    };
    request.targets.first().is_some_and(is_so)
}

/// Every target, and no header.
pub fn choice(request: &Request<'_>) -> Choice {
    Choice {
        targets: request.targets.iter().map(|&target| (target, Trial::default())).collect(),
        ..Choice::default()
    }
}

pub fn print_next_steps(pin_file: &str) -> Result<()> {
    let mut out = output::stdout();
    writeln!(
        out,
        "The crate exports functions and has no header, so it is to be checked against its own releases."
    )?;
    writeln!(
        out,
        "\n`target-layout breaking` compares it with its last published one, or with `--baseline git:TAG`."
    )?;
    writeln!(
        out,
        "To check in every build, run `target-layout pin --self`, depend on `target-layout`, and add to the crate:"
    )?;
    writeln!(out, "\n    target_layout::assert_layout!(mod crate, pins = \"{pin_file}\");")?;
    Ok(out.flush()?)
}

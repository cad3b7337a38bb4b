//! Layouts as a module of LLVM's types.

use std::io::Write;

use anyhow::{Context, Result, bail};
use layout_core::DataLayout;
use layout_model::Lowering;

use super::TypesByTarget;

/// A comment after the types gives what a type cannot: its alignment, and each field's index.
pub fn module(out: &mut impl Write, types_by_target: &TypesByTarget) -> Result<()> {
    let (Some((target, entries)), 1) = (types_by_target.by_target().next(), types_by_target.targets.len())
    else {
        bail!("a module has one datalayout, so `--format llvm` takes one target");
    };
    let datalayout =
        DataLayout::parse(target.datalayout()).ok().context("the target's datalayout is invalid")?;
    let mut lowering = Lowering::new(&datalayout);
    let mut comments = String::new();
    for (entry, layout) in entries.filter_map(|entry| Some((entry, entry.layout_or_cause().ok()?))) {
        let lowered =
            lowering.define(&entry.name, layout).with_context(|| format!("cannot lower `{}`", entry.name))?;
        comments += &format!("; {}: align {}", lowered.ty, lowered.align.bytes());
        for (field, (index, _)) in layout.fields().iter().zip(&lowered.fields) {
            comments.extend(index.map(|index| format!(", {} = {index}", field.name.escape_debug())));
        }
        comments.push('\n');
    }
    Ok(write!(out, "; {target}\ntarget datalayout = \"{}\"\n\n{lowering}\n{comments}", target.datalayout())?)
}

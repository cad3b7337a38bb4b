//! What `pin --self` records.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use layout_compare::pins::{PinFile, PinnedTarget};
use layout_compare::{Action, Rules, Verdict, release};
use layout_core::Target;
use layout_model::ItemKind;

use crate::pin::Measured;
use crate::rust::RustSource;
use crate::settings::Job;

/// It is all of the targets or nothing. `old` is the file to say what is stale in.
pub fn measure(
    source: &RustSource,
    jobs: &[(&'static Target, Job)],
    old: Option<&PinFile>,
) -> Result<Measured> {
    let pin = |(target, job): &(&'static Target, Job)| {
        pin(source, target, job).with_context(|| format!("on {target}"))
    };
    let targets = jobs.iter().map(pin).collect::<Result<Vec<_>>>()?;
    let items = targets.iter().flat_map(|pinned| &pinned.c.items);
    let types =
        items.filter(|it| it.kind == ItemKind::Type).map(|it| &it.name).collect::<BTreeSet<_>>().len();
    let text = PinFile::new(String::new(), targets).to_string();
    let stale = old.map(|old| PinFile::read(&text).map(|new| changed_tables(old, &new))).transpose()?;
    Ok(Measured { text, types, stale: stale.unwrap_or_default(), changed_headers: Vec::new() })
}

fn pin(source: &RustSource, target: &'static Target, job: &Job) -> Result<PinnedTarget> {
    let given = &job.rules;
    let rules = Rules {
        exceptions: given
            .exceptions
            .iter()
            .filter(|it| matches!(it.action, Action::Skip(_)))
            .cloned()
            .collect(),
        inert_attributes: given.inert_attributes.clone(),
        growable: given.growable.clone(),
        strict: given.strict,
        all: true,
        ..Rules::default()
    };
    let mut view = super::view(source, target, job)?;
    // What cannot be compared with itself would stop every build.
    let report = release::compare(&view, &view, &rules, target);
    if let Some(finding) = report.findings().find(|finding| finding.fails()) {
        bail!(
            "{}\nhelp: mend that, or `skip` it in the settings; `target-layout breaking --baseline .` lists all such",
            finding.message()
        );
    } else if report.verdict() == Verdict::NothingCompared {
        bail!("the crate has no export, public type with a layout or public constant to pin");
    }
    view.items.retain(|item| item.kind != ItemKind::Type || item.unresolved().is_none());
    let options = view.options.clone();
    let mut pinned = PinnedTarget::new(target, view, rules);
    pinned.options = options;
    pinned.own_features = Some(source.features(&job.rust)?);
    Ok(pinned)
}

/// The name of each table that only one of the files has. Both are written anew, so a formatter changes nothing.
fn changed_tables(old: &PinFile, new: &PinFile) -> BTreeSet<String> {
    let texts = [old, new].map(PinFile::to_string);
    let [old, new] = texts.each_ref().map(|text| text.split("\n\n").collect::<BTreeSet<_>>());
    let name = |table: &&str| {
        let line =
            table.lines().nth(1).filter(|line| line.starts_with("name = ") || line.starts_with("id = "));
        line.and_then(|line| line.split('"').nth(1)?.rsplit(' ').next()).unwrap_or("the settings").to_owned()
    };
    old.symmetric_difference(&new).map(name).collect()
}

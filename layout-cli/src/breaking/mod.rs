//! `breaking` and `pin --self`: reads a crate, and the release that `baseline` finds, and has
//! `layout_compare::release` compare them. `check` prints the result.

mod baseline;
mod git;
pub mod own_pins;

use std::sync::mpsc;

use anyhow::{Context, Result, anyhow};
use layout_compare::release;
use layout_core::Target;
use layout_model::Interface;

pub use self::baseline::{Baseline, Missing};
use crate::check::{self, Format, Report};
use crate::limits::COMMAND_STACK_BYTES;
use crate::output::progress::Progress;
use crate::rust::RustSource;
use crate::settings::{AcceptedFile, Job};
use crate::status::Status;

/// The crate as other programs see it.
pub fn view(source: &RustSource, target: &'static Target, job: &Job) -> Result<Interface> {
    Ok(release::view(&source.declared(target, &job.rust, &job.rules, false)?.interface))
}

/// `given` is what the command line says. With `accepting`, that file gains the findings.
pub fn run(
    source: &RustSource,
    baseline: &Baseline,
    jobs: &[(&'static Target, Job)],
    given: &Job,
    format: Format,
    accepting: Option<AcceptedFile>,
) -> Result<Status> {
    let progress = Progress::new("Reading", jobs.len());
    let reports = std::thread::scope(|scope| {
        // The two releases are read side by side, and the old one is never far ahead.
        let (send, views) = mpsc::sync_channel(1);
        let read_old = move || baseline.each_view(jobs, &mut |view| send.send(view).is_ok());
        let builder = std::thread::Builder::new().stack_size(COMMAND_STACK_BYTES);
        builder.spawn_scoped(scope, read_old).context("cannot start a thread")?;
        let report = |(target, job): &(&'static Target, Job)| {
            progress.step(target);
            let new = view(source, target, job);
            let old = views.recv().unwrap_or_else(|_| Err(anyhow!("internal error; please report it")));
            report_on(target, job, old.context("in the baseline").and_then(|old| Ok([old, new?])))
        };
        anyhow::Ok(jobs.iter().map(report).collect())
    })?;
    drop(progress);
    let relabel = |report: &mut Report| baseline.relabel(report);
    check::conclude(reports, jobs, given, format, accepting, &relabel)
}

/// `views` has the old release's, and then the new one's.
fn report_on(target: &'static Target, job: &Job, views: Result<[Interface; 2]>) -> Report {
    let mut report = Report { is_between_releases: true, ..Report::new(target.triple()) };
    match views {
        Ok([old, new]) => {
            report.compared = release::compare(&old, &new, &job.rules, target);
            report.doubts.extend(old.other_warnings().into_iter().chain(new.other_warnings()).cloned());
        }
        Err(error) => report.error = Some(format!("{error:#}")),
    }
    report
}

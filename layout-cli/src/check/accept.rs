//! `check --accept`.

use anyhow::{Result, ensure};
use layout_compare::Accepted;
use layout_core::Target;

use super::Report;
use crate::output::{self, count};
use crate::settings::{AcceptedFile, Job};

/// Records every finding that fails, and sets it aside in its report. What the file has for other
/// targets, and for items that were not compared, stays.
pub(super) fn accept(
    mut file: AcceptedFile,
    jobs: &[(&'static Target, Job)],
    reports: &mut [Report],
) -> Result<()> {
    ensure!(
        reports.iter().all(|report| report.error.is_none()),
        "nothing was accepted, since not every target could be read"
    );
    let mut new = Vec::new();
    for ((target, _), report) in jobs.iter().zip(&*reports) {
        let failing = report.compared.findings().filter(|finding| finding.fails());
        let own: Vec<_> = failing.map(Accepted::of).collect();
        let still = report.compared.outcomes.iter().flat_map(|outcome| &outcome.accepted).map(Accepted::of);
        file.set(target, still.chain(report.dormant_accepted.clone()).chain(own.clone()).collect());
        new.push(own);
    }
    file.write()?;
    let added: std::collections::BTreeSet<_> = new.iter().flatten().collect();
    output::note(format_args!("accepted {} in {}", count(added.len(), "new finding"), file.path.display()));
    for (report, own) in reports.iter_mut().zip(&new) {
        report.compared.accept(own);
        report.compared.gone.clear();
    }
    Ok(())
}

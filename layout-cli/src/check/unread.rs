//! Source that could not be read is unresolved, unless a rule skips what it may hold.

use layout_model::Unread;

use super::exceptions::Exceptions;
use super::{Note, Report, Site};

pub(super) fn account_for(unread: &Unread, exceptions: &mut Exceptions<'_>, report: &mut Report) {
    let place = Some(Site::at(unread.place.as_ref(), unread.module.clone()));
    let note =
        |name: &str, reason: &str| Note { name: name.into(), reason: reason.into(), place: place.clone() };
    let whole = format!("{}::*", unread.module);
    if let Some(reason) = exceptions.reason_to_skip(&unread.module) {
        return report.skipped.push(note(&whole, reason));
    }
    let skipped = unread.types.iter().filter_map(|path| Some(note(path, exceptions.reason_to_skip(path)?)));
    let skipped: Vec<_> = skipped.collect();
    if unread.types.is_empty() || skipped.len() < unread.types.len() {
        let help = format!("to check the rest, name the types, or pass `--skip {}=REASON`", unread.module);
        report.unresolved.push(note(&whole, &format!("{}; {help}", unread.reason)));
    }
    report.skipped.extend(skipped);
}

//! `check`'s reports as the workflow commands that GitHub Actions turns into annotations.

use std::io::{self, Write};
use std::path::Path;

use super::stories::{Story, Told, and_more, mismatches, refusals, told, warnings};
use super::{Report, Site, name_targets};
use crate::limits::STEP_SUMMARY_BYTES;
use crate::output::safe_lines;
use crate::paths::PathExt;

/// A summary's heading takes less than this.
const LEAST_SUMMARY_BYTES: usize = 200;

pub fn print(
    out: &mut impl Write,
    reports: &[Report],
    problems: &[String],
    notices: &[String],
) -> io::Result<()> {
    let on = |targets: &[&str]| name_targets(targets, reports.len());
    for mismatch in told(reports, mismatches) {
        difference(out, "error", &mismatch, reports)?;
    }
    for warning in told(reports, warnings) {
        difference(out, "warning", &warning, reports)?;
    }
    for Told { first: note, targets, others } in refusals(reports) {
        let at =
            note.place.as_ref().and_then(Site::position).map(|at| format!(" at {at}")).unwrap_or_default();
        let mut message =
            format!("`{}`{at} could not be checked: {}\non {}", note.name, note.reason, on(&targets));
        message.extend(and_more(&others).map(|more| format!("\n{more}")));
        annotate(out, "error", note.place.as_ref(), "Layout not checked", &message)?;
    }
    for problem in problems {
        annotate(out, "error", None, "Layout not checked", problem)?;
    }
    for notice in notices {
        annotate(out, "warning", None, "target-layout", notice)?;
    }
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        // The limit is on the whole step, so a report leaves half of the room to those after it.
        let used = std::fs::metadata(&path).map_or(0, |file| file.len());
        let room = STEP_SUMMARY_BYTES.saturating_sub(usize::try_from(used).unwrap_or(usize::MAX)) / 2;
        let summary = if room < LEAST_SUMMARY_BYTES {
            String::new()
        } else {
            summary(reports, problems, notices, room)?
        };
        let file = std::fs::OpenOptions::new().create(true).append(true).open(&path);
        if let Err(error) = file.and_then(|mut file| file.write_all(summary.as_bytes())) {
            crate::output::warning(format!("cannot write the step summary to {}: {error}", path.display()));
        }
    }
    super::text::counts(out, reports)
}

/// The whole report as Markdown, since GitHub shows only ten annotations of each kind.
fn summary(
    reports: &[Report],
    problems: &[String],
    notices: &[String],
    mut room: usize,
) -> io::Result<String> {
    let mut plain = anstream::StripStream::new(Vec::new());
    for (label, lines) in [("warning", notices), ("error", problems)] {
        lines.iter().try_for_each(|line| writeln!(plain, "{label}: {}\n", safe_lines(line)))?;
    }
    super::text::print(&mut plain, reports)?;
    // Indented, it is a block of code that no text in it can end.
    let mut lines: Vec<_> =
        String::from_utf8_lossy(&plain.into_inner()).lines().map(|line| format!("    {line}\n")).collect();
    // The gravest comes last.
    let cut = lines.iter().rposition(|line| room.checked_sub(line.len()).map(|left| room = left).is_none());
    if let Some(cut) = cut {
        lines
            .splice(..=cut, [format!("    ({} lines are left out; `--format text` prints them)\n", cut + 1)]);
    }
    Ok(format!("\n### target-layout\n\n{}\n", lines.concat()))
}

fn difference(
    out: &mut impl Write,
    level: &str,
    told: &Told<'_, Story<'_>>,
    reports: &[Report],
) -> io::Result<()> {
    let Told { first: story, targets, others } = told;
    let [ours, theirs] = reports.first().map(Report::labels).unwrap_or_default();
    let targets = name_targets(targets, reports.len());
    let Some(first) = story.own().next() else { return Ok(()) };
    let [rust, c] = [&first.rust, &first.c]
        .map(|site| format!("{} {}", site.position().unwrap_or_default(), site.declaration));
    let mut message = format!("{}\non {targets}\n{ours}: {rust}\n{theirs}: {c}", first.message);
    message.extend(first.remarks().iter().map(|(label, remark)| format!("\n{label}: {remark}")));
    message.extend(and_more(others).map(|more| format!("\n{more}")));
    annotate(
        out,
        level,
        Some(&first.rust),
        &format!("{} of {}", if first.kind == "type" { "Layout" } else { "Declaration" }, first.item),
        &message,
    )
}

pub fn annotate(
    out: &mut impl Write,
    level: &str,
    site: Option<&Site>,
    title: &str,
    message: &str,
) -> io::Result<()> {
    write!(out, "::{level} ")?;
    if let Some(Site { file: Some(file), line: Some(line), column: Some(column), .. }) = site {
        write!(out, "file={},line={line},col={column},", property(&in_repository(file)))?;
    }
    writeln!(out, "title={}::{}", property(title), data(message))
}

/// GitHub places an annotation only if its path is relative to the repository's root.
fn in_repository(file: &str) -> String {
    let root = std::env::var_os("GITHUB_WORKSPACE").map_or_else(|| ".".into(), std::path::PathBuf::from);
    let relative = || Some(Path::new(file).real().ok()?.strip_prefix(root.real().ok()?).ok()?.to_owned());
    relative().map_or_else(
        || file.to_owned(),
        |path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
    )
}

fn data(text: &str) -> String {
    safe_lines(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_cannot_end_a_property_or_start_a_command() {
        let site =
            Site { file: Some("a,line=9::b.rs".into()), line: Some(1), column: Some(2), ..Site::default() };
        let mut out = Vec::new();
        annotate(&mut out, "error", Some(&site), "x,y::z", "50%0A\r\n::add-mask::x").unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "::error file=a%2Cline=9%3A%3Ab.rs,line=1,col=2,title=x%2Cy%3A%3Az::50%250A\\r%0A\\::add-mask::x\n"
        );
    }
}

//! `check`'s reports as the workflow commands that GitHub Actions turns into annotations.

use std::io::{self, Write};
use std::path::Path;

use super::report::{Story, mismatches, warnings};
use super::{Report, Site, grouped, name_targets};
use crate::output::safe_lines;

pub fn print(
    out: &mut impl Write,
    reports: &[Report],
    problems: &[String],
    notices: &[String],
) -> io::Result<()> {
    let on = |targets: &[&str]| name_targets(targets, reports.len());
    for (differences, targets) in grouped(reports, mismatches) {
        difference(out, "error", differences, &on(&targets))?;
    }
    for (warning, targets) in grouped(reports, warnings) {
        difference(out, "warning", warning, &on(&targets))?;
    }
    for (note, targets) in grouped(reports, |report| &report.unresolved) {
        let message = format!("`{}` could not be checked: {}\non {}", note.name, note.reason, on(&targets));
        annotate(out, "error", note.place.as_ref(), "Layout not checked", &message)?;
    }
    for problem in problems {
        annotate(out, "error", None, "Layout not checked", problem)?;
    }
    for notice in notices {
        annotate(out, "warning", None, "target-layout", notice)?;
    }
    super::text::counts(out, reports)
}

fn difference(out: &mut impl Write, level: &str, story: Story, targets: &str) -> io::Result<()> {
    let Some(first) = story.own().next() else { return Ok(()) };
    let at = first.c.position().unwrap_or_default();
    let mut message = format!("{}\non {targets}\nC: {at} {}", first.message, first.c.declaration);
    message.extend(first.remarks().iter().map(|(label, remark)| format!("\n{label}: {remark}")));
    annotate(out, level, Some(&first.rust), &format!("Layout of {}", first.ty), &message)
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
    let relative = || {
        Some(Path::new(file).canonicalize().ok()?.strip_prefix(root.canonicalize().ok()?).ok()?.to_owned())
    };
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
            "::error file=a%2Cline=9%3A%3Ab.rs,line=1,col=2,title=x%2Cy%3A%3Az::50%250A\\r%0A::add-mask::x\n"
        );
    }
}

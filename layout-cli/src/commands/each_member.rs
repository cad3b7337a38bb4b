//! Runs `check` or `pin` on several members of a workspace.

use std::io::Write;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::check::Format;
use crate::output::{self, safe};
use crate::rust::WorkspaceMember;
use crate::settings::{PackageOptions, Settings, SharedOptions};
use crate::status::Status;

/// One member's failure does not hide the others' results. `run` prints one report or, if it fails, none.
pub fn each_member(
    members: Vec<WorkspaceMember>,
    (packages, shared): (&PackageOptions, &SharedOptions),
    format: Format,
    mut run: impl FnMut(&WorkspaceMember, Settings) -> Result<Status>,
) -> Result<Status> {
    if let ([only], true) = (&members[..], packages.is_explicit()) {
        return run(only, Settings::load(shared, Some(&only.manifest))?);
    }
    let mut chosen = Vec::new();
    for member in members {
        let settings = Settings::load(shared, Some(&member.manifest));
        let has_no_headers = shared.headers.is_empty() && settings.as_ref().is_ok_and(|it| !it.has_headers());
        if has_no_headers && !packages.is_explicit() {
            output::note(format_args!("`{}` is left out, since it has no `headers`", member.name));
        } else {
            chosen.push((member, settings));
        }
    }
    ensure!(
        !chosen.is_empty(),
        "no member has headers; run `target-layout init -p NAME`, or pass `--header`"
    );
    let print = |text: &str, json: &str| {
        let mut out = output::stdout();
        out.write_all(if matches!(format, Format::Json) { json } else { text }.as_bytes())?;
        out.flush()
    };
    let mut status = Status::Equal;
    print("", "{\"packages\": [\n")?;
    for (index, (member, settings)) in chosen.into_iter().enumerate() {
        let (gap, comma) = if index == 0 { ("", "") } else { ("\n", ",\n") };
        let opening = format!("{comma}{{\"package\": {}, \"report\": ", json!(member.name));
        print(&format!("{gap}package {}\n", safe(&member.name)), &opening)?;
        status = status.max(match settings.and_then(|settings| run(&member, settings)) {
            Ok(status) => status,
            Err(error) => {
                output::error(format_args!("in `{}`: {error:#}", member.name));
                print("", &format!("null, \"error\": {}", json!(format!("{error:#}"))))?;
                Status::Unchecked
            }
        });
        print("", "}")?;
    }
    print("", "\n]}\n")?;
    Ok(status)
}

//! Runs `check`, `breaking` or `pin` on several members of a workspace.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::check::Format;
use crate::output::{self, safe};
use crate::rust::WorkspaceMember;
use crate::settings::{PackageOptions, Settings, SharedOptions};
use crate::status::Status;

/// Why a member is none of `check`'s or `pin`'s concern, if it is not.
pub fn without_headers(shared: &SharedOptions) -> impl Fn(&Path, &Settings) -> Option<&'static str> {
    |_, settings| (shared.headers.is_empty() && !settings.has_headers()).then_some("it has no `headers`")
}

/// One member's failure does not hide the others' results. `run` prints one report or, if it fails, none.
pub fn each_member(
    members: Vec<WorkspaceMember>,
    packages: &PackageOptions,
    shared: &SharedOptions,
    format: Format,
    why_left_out: &dyn Fn(&Path, &Settings) -> Option<&'static str>,
    mut run: impl FnMut(&WorkspaceMember, Settings) -> Result<Status>,
) -> Result<Status> {
    if let ([only], true) = (&members[..], packages.is_explicit()) {
        return run(only, Settings::load(shared, Some(&only.manifest))?);
    }
    let mut chosen = Vec::new();
    for member in members {
        let settings = Settings::load(shared, Some(&member.manifest));
        let reason = settings
            .as_ref()
            .ok()
            .filter(|_| !packages.is_explicit())
            .and_then(|it| why_left_out(&member.manifest, it));
        if let Some(reason) = reason {
            output::note(format_args!("`{}` is left out, since {reason}", member.name));
        } else {
            chosen.push((member, settings));
        }
    }
    ensure!(
        !chosen.is_empty(),
        "no member has headers, or anything else to compare; run `target-layout init -p NAME`"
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

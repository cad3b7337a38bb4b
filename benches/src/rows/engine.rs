//! The engine's queries. The package in `benches/engine` times them, since it links the peers.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::measure::Cost;
use crate::scratch::cargo;
use crate::table::Line;

/// By how a line's work begins. Work with several peers has a line for each, and must meet the
/// goal against all of them.
const GOALS: [(&str, f64); 3] = [("lay out", 0.5), ("parse", 0.33), ("indexed offset", 0.5)];

pub fn all() -> Result<Vec<Line>> {
    let benches = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut command = cargo(&benches.join("engine"), &benches.join("target/engine"), &["run", "--release"]);
    let output = command.output().context("cannot run cargo in benches/engine")?;
    ensure!(output.status.success(), "benches/engine failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)?.lines().map(parse).collect()
}

fn parse(line: &str) -> Result<Line> {
    let [work, peer, ours, theirs, _ratio] = line.split('\t').collect::<Vec<_>>()[..] else {
        bail!("expected five columns in `{line}`");
    };
    let &(_, goal) = GOALS
        .iter()
        .find(|(start, _)| work.starts_with(start))
        .with_context(|| format!("no goal for `{work}`"))?;
    let cost = |nanoseconds: &str| {
        anyhow::Ok(Cost { seconds: nanoseconds.parse::<f64>()? * 1e-9, peak_bytes: None })
    };
    Ok(Line::against(work, peer, goal, [cost(ours)?, cost(theirs)?]))
}

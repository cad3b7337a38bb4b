//! The engine's queries. The package in `benches/engine` times them, since it links the peers.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::measure::Cost;
use crate::scratch::cargo;
use crate::table::Line;

/// For laying out a struct, parsing a datalayout, and an indexed offset: the order of its lines.
const GOALS: [f64; 3] = [0.5, 0.33, 0.5];

pub fn all() -> Result<Vec<Line>> {
    let benches = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut command = cargo(&benches.join("engine"), &benches.join("target/engine"), &["run", "--release"]);
    let output = command.output().context("cannot run cargo in benches/engine")?;
    ensure!(output.status.success(), "benches/engine failed:\n{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout)?;
    ensure!(
        text.lines().count() == GOALS.len(),
        "expected {} lines from benches/engine:\n{text}",
        GOALS.len()
    );
    text.lines().zip(GOALS).map(|(line, goal)| parse(line, goal)).collect()
}

fn parse(line: &str, goal: f64) -> Result<Line> {
    let [work, peer, ours, theirs, _ratio] = line.split('\t').collect::<Vec<_>>()[..] else {
        bail!("expected five columns in `{line}`");
    };
    let cost = |nanoseconds: &str| {
        anyhow::Ok(Cost { seconds: nanoseconds.parse::<f64>()? * 1e-9, peak_bytes: None })
    };
    Ok(Line::against(work, peer, goal, [cost(ours)?, cost(theirs)?]))
}

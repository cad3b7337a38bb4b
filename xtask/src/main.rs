//! `cargo xtask`: generates the table of targets from rustc and clang, and that of libc's options.

mod libc_scripts;
mod measure;
mod render;

use anyhow::{Context, Result, bail, ensure};
use testkit::process::workspace_root;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let check = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => false,
        ["--check"] => true,
        _ => bail!("usage: cargo xtask [--check]"),
    };
    let targets = measure::all_targets();
    let scripts = libc_scripts::measure(&targets)?;
    for (path, text) in render::files(&targets, &scripts, &measure::compiler_versions())? {
        let file = workspace_root().join(path);
        if check {
            let current = std::fs::read_to_string(&file).with_context(|| format!("cannot read {path}"))?;
            ensure!(current == text, "{path} is stale; run `cargo xtask`");
        } else {
            std::fs::write(&file, text).with_context(|| format!("cannot write {path}"))?;
        }
    }
    println!("{} targets and {} scripts of libc's are up to date", targets.len(), scripts.len());
    Ok(())
}

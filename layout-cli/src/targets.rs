//! The `--target` option.

use anyhow::{Context, Result, anyhow, bail};
use layout_core::Target;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct TargetOptions {
    /// A rustc triple, or a pattern such as '*-linux-gnu*'; repeat for several [default: this machine's]
    #[arg(short = 't', long = "target", value_name = "TARGET")]
    pub targets: Vec<String>,
}

impl TargetOptions {
    /// The targets asked for, in order and once each, or else the host.
    pub fn resolve(&self) -> Result<Vec<&'static Target>> {
        if self.targets.is_empty() { Ok(vec![host()?]) } else { select(&self.targets) }
    }
}

/// The targets that these triples and patterns name, in order and once each.
pub fn select(patterns: &[impl AsRef<str>]) -> Result<Vec<&'static Target>> {
    let mut selected: Vec<&Target> = Vec::new();
    for pattern in patterns.iter().map(AsRef::as_ref) {
        if is_datalayout(pattern) {
            refuse_datalayout(pattern)?;
        }
        for target in Target::select(pattern).map_err(|unknown| anyhow!("{unknown}"))? {
            if !selected.iter().any(|earlier| std::ptr::eq(*earlier, target)) {
                selected.push(target);
            }
        }
    }
    Ok(selected)
}

/// Whether a target string is an LLVM datalayout: its first spec is `e` or `E`.
pub fn is_datalayout(text: &str) -> bool {
    matches!(text.split('-').next(), Some("e" | "E"))
}

fn refuse_datalayout(text: &str) -> Result<()> {
    let advice = match Target::all().iter().find(|target| target.datalayout() == text) {
        Some(target) => format!("name a triple that uses it, such as `{target}`"),
        None => "name a triple (`target-layout targets` lists them)".into(),
    };
    bail!("`{text}` is a datalayout, which gives neither the target's `cfg` nor its C types; {advice}")
}

/// The first of these values that a `cfg` key has in this build.
macro_rules! built_with {
    ($key:ident: $($value:literal)*) => {
        [$((cfg!($key = $value), $value)),*].into_iter().find(|(holds, _)| *holds).map(|(_, value)| value)
    };
}

/// The target that this program was built for.
pub fn host() -> Result<&'static Target> {
    let own = [
        ("target_arch", Some(std::env::consts::ARCH)),
        ("target_os", Some(std::env::consts::OS)),
        ("target_endian", built_with!(target_endian: "little" "big")),
        ("target_pointer_width", built_with!(target_pointer_width: "32" "64")),
        ("target_env", built_with!(target_env: "" "gnu" "msvc" "musl" "ohos" "uclibc")),
        ("target_vendor", built_with!(target_vendor: "apple" "pc" "unknown" "uwp" "win7")),
        ("target_abi", built_with!(target_abi: "" "eabi" "eabihf" "elfv1" "elfv2" "llvm" "x32")),
    ];
    let has = |target: &Target, option| target.cfg().any(|held| held == option);
    // Triples that agree on all of these differ only in CPU features: take the plainest name.
    let is_plain = |target: &Target| {
        let arch = target.triple().split('-').next().unwrap_or_default();
        arch == std::env::consts::ARCH || arch == "i686"
    };
    Target::all()
        .iter()
        .filter(|target| own.iter().all(|&option| option.1.is_none() || has(target, option)))
        .min_by_key(|target| (!is_plain(target), target.triple().len()))
        .context("this machine is none of rustc's built-in targets; name one with `--target`")
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_host_is_the_one_rustc_reports() {
        let reported = testkit::process::stdout_of(Command::new("rustc").args(["--print", "host-tuple"]));
        assert_eq!(host().unwrap().triple(), reported.trim());
    }

    #[test]
    fn targets_keep_their_order_and_come_once() {
        let targets = select(&["msp430-none-elf", "avr-*", "msp430-*"]).unwrap();
        let triples: Vec<_> = targets.iter().map(|target| target.triple()).collect();
        assert_eq!(triples, ["msp430-none-elf", "avr-none"]);
    }
}

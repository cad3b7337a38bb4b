//! What the derive adds to a build.

use anyhow::{Result, ensure};

use crate::measure::interleave;
use crate::scratch::{Package, derive_dependency};
use crate::structs::Plan;
use crate::table::Line;

/// Not the usual host, so that there is something to compare.
pub const ONE_TARGET: &[&str] = &["i686-unknown-linux-gnu"];

/// Each of another ABI class.
const EIGHT_TARGETS: &[&str] = &[
    "x86_64-unknown-linux-gnu",
    "i686-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "i686-pc-windows-msvc",
    "aarch64-apple-darwin",
    "thumbv7em-none-eabihf",
    "powerpc-unknown-linux-gnu",
    "s390x-unknown-linux-gnu",
];

pub fn one_target() -> Result<Vec<Line>> {
    against_bindgen("one", "`cargo check` of 1,000 structs of 8 fields, one target", ONE_TARGET, 1.2)
}

pub fn eight_targets() -> Result<Vec<Line>> {
    against_bindgen("eight", "the same, 8 targets", EIGHT_TARGETS, 1.5)
}

pub fn all_targets() -> Result<Vec<Line>> {
    against_bindgen("all", "the same, `target = \"*\"`", &["*"], 1.5)
}

fn against_bindgen(name: &str, work: &str, targets: &[&str], goal: f64) -> Result<Vec<Line>> {
    let plan = Plan::TYPICAL;
    // Its usual derives would cost both sides alike, and so flatter the ratio.
    let builder =
        bindgen::builder().derive_debug(false).derive_copy(false).formatter(bindgen::Formatter::Prettyplease);
    let bindings = builder
        .header_contents("structs.h", &plan.header())
        .allowlist_type("S[0-9]+")
        .generate()?
        .to_string();
    ensure!(
        bindings.matches("offset_of!").count() == plan.structs * plan.fields,
        "bindgen left out assertions"
    );
    let peer = Package::checked("bindgen-assertions", "", &bindings)?;
    let ours = Package::checked(&format!("derive-{name}"), &derive_dependency(), &plan.derived(targets))?;
    let costs = interleave([&|| ours.recheck(), &|| peer.recheck()])?;
    Ok(vec![Line::against(work, "bindgen's assertions, for one target", goal, costs)])
}

pub fn cold_build() -> Result<Vec<Line>> {
    let plan = Plan { structs: 5, ..Plan::TYPICAL };
    let ours = Package::new("cold-ours", &derive_dependency(), &[("src/lib.rs", &plan.derived(ONE_TARGET))])?;
    let source = plan.rust("#[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::KnownLayout)]\n");
    let zerocopy = r#"zerocopy = { version = "0.8", features = ["derive"] }"#;
    let peer = Package::new("cold-zerocopy", zerocopy, &[("src/lib.rs", &source)])?;
    let costs = interleave([&|| ours.cold("build"), &|| peer.cold("build")])?;
    Ok(vec![Line::against(
        "cold `cargo build` of a crate that uses the derive",
        "zerocopy with its derive",
        0.6,
        costs,
    )])
}

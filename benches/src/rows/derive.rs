//! What the macros add to a build.

use std::fmt::Write;

use anyhow::Result;
use testkit::process::workspace_root;

use crate::bindings::{Bindings, EIGHT_TARGETS};
use crate::measure::{self, interleave};
use crate::scratch::{self, Package, derive_dependency};
use crate::structs::Plan;
use crate::table::Line;

/// Not the usual host, so that there is something to work out.
pub const ONE_TARGET: &str = "expect(target = \"i686-unknown-linux-gnu\")";

/// The exceptions are where rustc and C do lay such structs out differently, and the rows time a pass.
const EVERY_TARGET: &str = "expect(target = \"*\"), except = \"avr-*\", except = \"m68k-*\", except = \"*-aix\", except = \"*64-unknown-uefi\"";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keys {
    Bare,
    Expect,
    Every,
    Pins,
    Module,
    Incremental,
}

impl Keys {
    fn work(self) -> (&'static str, f64) {
        match self {
            Self::Bare => ("the bare derive", 0.9),
            Self::Expect => ("`expect` with every number, one target", 1.0),
            Self::Every => ("`expect` on every target", 1.0),
            Self::Pins => ("`pins` on 8 targets", 1.0),
            Self::Module => ("`assert_layout!(mod …)` with `pins` on 8 targets", 0.8),
            Self::Incremental => ("the bare derive, incremental after one edit", 1.2),
        }
    }

    fn source(self, bindings: &Bindings) -> Result<String> {
        Ok(match self {
            Self::Bare | Self::Incremental => bindings.derived(|_| String::new()),
            Self::Expect => {
                let numbers = bindings.numbers();
                let expect = |numbers| format!("expect(target = \"aarch64-unknown-linux-gnu\", {numbers})");
                bindings.derived(|name| numbers.get(name).map(expect).unwrap_or_default())
            }
            Self::Every => bindings.derived(|_| EVERY_TARGET.into()),
            Self::Pins => {
                // bindgen's helpers and the handles have no definition in C.
                let (file, text) = bindings.pin()?;
                let is_defined =
                    |entry: &&str| entry.starts_with("type]]") && !entry.contains("\"incomplete\"");
                let defined: String = text.split("[[").filter(is_defined).collect();
                bindings.derived(|name| {
                    if defined.contains(&format!("\"{name}\"")) {
                        format!("pins = {file:?}")
                    } else {
                        String::new()
                    }
                })
            }
            Self::Module => format!(
                "{}target_layout::assert_layout!(mod crate, pins = {:?});",
                bindings.plain,
                bindings.pin()?.0
            ),
        })
    }
}

/// Only on request, since it needs valgrind.
fn instructions(ours: &Package, peer: &Package, is_incremental: bool) -> Result<Option<[u64; 2]>> {
    if std::env::var_os("INSTRUCTIONS").is_none() {
        return Ok(None);
    }
    Ok(Some([ours.instructions(is_incremental)?, peer.instructions(is_incremental)?]))
}

pub fn against_bindgen(keys: Keys) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for bindings in [Bindings::generated(300)?, Bindings::generated(1_000)?, Bindings::vulkan()?] {
        let name = format!("{keys:?}-{}", bindings.name).to_lowercase();
        let peer = Package::checked(&format!("bindgen-{}", bindings.name), "", &bindings.asserted)?;
        let ours = Package::checked(&name, &derive_dependency(), &keys.source(&bindings)?)?;
        let check = |package: &Package| {
            if keys == Keys::Incremental { package.recheck_incrementally() } else { package.recheck() }
        };
        // The first of these has nothing to start from.
        check(&ours).and(check(&peer))?;
        let costs = interleave([&|| check(&ours), &|| check(&peer)])?;
        let (work, goal) = keys.work();
        let origin = if bindings.name == "vulkan" { "of Vulkan's" } else { "structs" };
        let mut line = Line::against(
            &format!("{work}: {} {origin}", bindings.structs),
            "bindgen's assertions",
            goal,
            costs,
        );
        line.instructions = instructions(&ours, &peer, keys == Keys::Incremental)?;
        lines.push(line);
    }
    Ok(lines)
}

pub fn libc_types() -> Result<Vec<Line>> {
    // libc has nothing for a bare target, so another stands in for that one.
    let targets = EIGHT_TARGETS.map(|triple| {
        format!("target = {:?}", triple.replace("thumbv7em-none-eabihf", "riscv32gc-unknown-linux-musl"))
    });
    let source = format!(
        "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(expect({}))]\n\
         pub struct Entry {{ pub status: libc::stat, pub seen: libc::timeval, pub local: libc::tm, pub at: libc::off_t }}",
        targets.join(", ")
    );
    let libc = format!("libc = \"={}\"", super::LIBC);
    let ours = Package::checked("libc-types", &format!("{}\n{libc}", derive_dependency()), &source)?;
    let peer = Package::new("uses-libc", &libc, &[("src/lib.rs", "")])?;
    let costs = interleave([&|| ours.recheck(), &|| peer.cold("check")])?;
    Ok(vec![Line::against(
        "one struct that holds libc's types, 8 targets",
        "a cold `cargo check` of libc",
        0.4,
        costs,
    )])
}

/// The one line on a published crate.
pub fn all_of_glib_sys(is_for_dependent: bool) -> Result<Vec<Line>> {
    const ONE_LINE: &str = "target_layout::assert_layout!(mod crate, pins = \"abi.toml\");";
    const SETTINGS: &str = "[package.metadata.target-layout]
        headers = ['glib.h', 'glib-object.h', 'glib/gstdio.h']
        include = ['/usr/include/glib-2.0', '/usr/lib/x86_64-linux-gnu/glib-2.0/include']
        targets = ['x86_64-unknown-linux-gnu', 'aarch64-unknown-linux-gnu', 's390x-unknown-linux-gnu']
        pin-file = 'abi.toml'";
    let published = testkit::crates::fetch("glib-sys", "0.22.11");
    let more = format!("[dependencies.target-layout]\npath = {:?}\n{SETTINGS}", workspace_root());
    let peer = Package::copy_of(&published, "glib-sys-plain", "", "")?;
    let ours = Package::copy_of(&published, "glib-sys-checked", &more, ONE_LINE)?;
    let program = scratch::program()?;
    for command in [&["check", "--accept"][..], &["pin"]] {
        measure::run(program().args(command).current_dir(ours.path()))?;
    }
    let check = if is_for_dependent { Package::recheck_as_dependency } else { Package::recheck };
    check(&ours).and(check(&peer))?;
    let costs = interleave([&|| check(&ours), &|| check(&peer)])?;
    let (builder, goal) = if is_for_dependent { ("a dependent", 1.5) } else { ("its author", 2.0) };
    let work = format!("the one line on all of glib-sys, 3 targets, as {builder} builds it");
    Ok(vec![Line::against(&work, "the crate without it", goal, costs)])
}

/// A published crate's files, as modules of one crate that has them several times.
pub fn one_in_a_large_crate() -> Result<Vec<Line>> {
    const COPIES: usize = 14;
    let mut files = Vec::new();
    let mut root = String::from("#![allow(warnings)]\nextern crate alloc;\n");
    let published = testkit::crates::fetch("regex-lite", "0.1.8").join("src");
    for copy in 0..COPIES {
        writeln!(root, "#[path = \"m{copy}/lib.rs\"] pub mod m{copy};")?;
        for directory in ["", "hir"] {
            for entry in std::fs::read_dir(published.join(directory))? {
                let path = entry?.path();
                let Ok(text) = std::fs::read_to_string(&path) else { continue };
                let text = text
                    .replace("crate::", &format!("crate::m{copy}::"))
                    .replace("feature = \"std\"", "all()")
                    .replace("feature = \"string\"", "all()");
                files.push((
                    format!("src/m{copy}/{}", path.strip_prefix(&published)?.display()),
                    text.replace("#![no_std]", ""),
                ));
            }
        }
    }
    let lines: usize = files.iter().map(|(_, text)| text.lines().count()).sum();
    let package = |name, attributes: &str| {
        let root = format!(
            "{root}{attributes} #[repr(C)] pub struct Header {{ tag: u8, length: core::ffi::c_ulong }}"
        );
        let files: Vec<_> = files
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str()))
            .chain([("src/lib.rs", root.as_str())])
            .collect();
        let package = Package::new(name, &derive_dependency(), &files)?;
        package.recheck().map(|_| package)
    };
    let ours =
        package("large-derived", &format!("#[derive(target_layout::TargetLayout)] #[layout({ONE_TARGET})]"))?;
    let peer = package("large-plain", "")?;
    let costs = interleave([&|| ours.recheck(), &|| peer.recheck()])?;
    let work = format!("one derive in a crate of {lines} lines");
    let line = Line::against(&work, "the crate without it", 1.1, costs);
    Ok(vec![Line { instructions: instructions(&ours, &peer, false)?, ..line }])
}

pub fn cold_build() -> Result<Vec<Line>> {
    let plan = Plan { structs: 5, ..Plan::TYPICAL };
    let ours = Package::new("cold-ours", &derive_dependency(), &[("src/lib.rs", &plan.derived(ONE_TARGET))])?;
    let source = plan.rust("#[derive(zerocopy::FromZeros, zerocopy::KnownLayout)]\n");
    let zerocopy = r#"zerocopy = { version = "0.8", features = ["derive"] }"#;
    let peer = Package::new("cold-zerocopy", zerocopy, &[("src/lib.rs", &source)])?;
    let costs = interleave([&|| ours.cold("build"), &|| peer.cold("build")])?;
    Ok(vec![Line::against(
        "cold `cargo build` of a crate that uses the derive",
        "zerocopy with its derive",
        1.0,
        costs,
    )])
}

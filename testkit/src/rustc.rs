//! Asks rustc about any built-in target, with none installed. Needs unstable flags.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::Measured;
use crate::process::{limited, run_with_input, stdout_of};

/// The least of `core` that type definitions need.
const NO_CORE: &str = r#"
#![feature(no_core, lang_items, rustc_attrs, repr_simd, intrinsics)]
#![no_core]
#![allow(warnings, overflowing_literals)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
#[lang = "phantom_data"] struct PhantomData<T>;
#[lang = "neg"] trait Neg { type Output; fn neg(self) -> Self::Output; }
#[rustc_builtin_macro] macro_rules! cfg_select { ($($tokens:tt)*) => {}; }
macro_rules! signed { ($($int:ty)*) => { $(
    impl Copy for $int {}
    impl Neg for $int { type Output = $int; fn neg(self) -> $int { -self } }
)* } }
signed!(i8 i16 i32 i64 i128 isize);
"#;

/// Every built-in target's specification, by triple.
pub fn target_specs() -> &'static BTreeMap<String, Value> {
    static SPECS: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| {
        let json = stdout_of(unstable_rustc().args(["-Zunstable-options", "--print=all-target-specs-json"]));
        serde_json::from_str(&json).expect("rustc prints JSON")
    });
    &SPECS
}

/// rustc, with unstable features allowed.
pub fn unstable_rustc() -> Command {
    let mut command = limited("rustc", 600, 8);
    command.env("RUSTC_BOOTSTRAP", "1");
    command
}

/// `--target`, and a CPU for the targets that have no default.
pub fn target_args(triple: &str) -> Vec<String> {
    let cpu = match target_specs()[triple]["arch"].as_str() {
        Some("avr") => Some("atmega328p"),
        Some("amdgpu") => Some("gfx900"),
        _ => None,
    };
    [format!("--target={triple}")].into_iter().chain(cpu.map(|cpu| format!("-Ctarget-cpu={cpu}"))).collect()
}

/// The source of the standard library: `RUST_SRC_PATH`, or else rustup's `rust-src`.
pub fn library_source() -> PathBuf {
    std::env::var_os("RUST_SRC_PATH").map(PathBuf::from).unwrap_or_else(|| {
        PathBuf::from(stdout_of(Command::new("rustc").arg("--print=sysroot")).trim())
            .join("lib/rustlib/src/rust/library")
    })
}

/// `core`'s own definitions of `c_long` and its kin, which nothing else tells, for [`layouts`].
pub fn core_ffi_source() -> String {
    let path = library_source().join("core/src/ffi/primitives.rs");
    let source = std::fs::read_to_string(&path).unwrap_or_else(|error| {
        panic!("{}: {error}; install rust-src, or `source .ci/tools`", path.display())
    });
    // The attributes give stability and documentation, which only the standard library may.
    let code = source.replace("#[doc(cfg(all()))]", "").replace("crate::cfg_select", "cfg_select");
    let lines = code.lines().filter(|line| !["#[", "//"].iter().any(|start| line.trim().starts_with(start)));
    lines.collect::<Vec<_>>().join("\n")
}

/// Lays out each of `types`, given the definitions in `source`, which cannot use `core`.
pub fn layouts(triple: &str, source: &str, types: &[String]) -> Vec<Measured> {
    dumps(triple, source, types).iter().map(|dump| parse_dump(dump)).collect()
}

/// rustc's own description of each type's layout, without white space.
pub fn dumps(triple: &str, source: &str, types: &[String]) -> Vec<String> {
    let mut source = format!("{NO_CORE}{source}\n");
    let first_probe = source.lines().count() + 1;
    for (index, ty) in types.iter().enumerate() {
        source += &format!("#[rustc_layout(debug)] type Probe{index} = {ty};\n");
    }
    let out = tempfile::tempdir().expect("a temporary directory");
    let mut command = unstable_rustc();
    command.args(["-", "--edition=2021", "--crate-type=lib", "--emit=metadata", "--error-format=short"]);
    command.args(target_args(triple)).arg("--out-dir").arg(out.path());
    let stderr = String::from_utf8_lossy(&run_with_input(&mut command, &source).stderr).into_owned();

    let mut found = BTreeMap::new();
    for report in stderr.split("<anon>:").skip(1) {
        // Nothing here is `Copy`, which a union's fields should be; layout does not care.
        if report.contains("E0740") {
            continue;
        }
        assert!(report.contains("error: layout_of"), "rustc failed for {triple}: {report}");
        let line = leading_number(report) as usize;
        found.insert(line - first_probe, report.split_whitespace().collect::<String>());
    }
    assert_eq!(found.len(), types.len(), "rustc failed for {triple}: {stderr}");
    found.into_values().collect()
}

/// Reads the numbers out of one of [`dumps`].
pub fn parse_dump(dump: &str) -> Measured {
    let after = |marker: &str| dump.split_once(marker).unwrap_or_else(|| panic!("no {marker} in {dump}")).1;
    let fields = after("fields:");
    let offsets = if let Some(count) = fields.strip_prefix("Union(") {
        vec![0; leading_number(count) as usize]
    } else if fields.starts_with("Arbitrary") && !dump.contains("variants:Multiple") {
        let list = fields.split(']').next().unwrap_or_default();
        list.split("Size(").skip(1).map(leading_number).collect()
    } else {
        Vec::new()
    };
    Measured {
        size: leading_number(after("size:Size(")),
        align: leading_number(after("abi:Align(")),
        offsets,
    }
}

fn leading_number(text: &str) -> u64 {
    let digits = text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse().unwrap_or_else(|_| panic!("expected a number at {text}"))
}

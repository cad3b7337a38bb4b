//! bindgen's output for a header: with its own assertions, or with ours in their place.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::structs::Plan;
use crate::{measure, scratch};

/// Each of another ABI class.
pub const EIGHT_TARGETS: [&str; 8] = [
    "x86_64-unknown-linux-gnu",
    "i686-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "i686-pc-windows-msvc",
    "aarch64-apple-darwin",
    "thumbv7em-none-eabihf",
    "powerpc-unknown-linux-gnu",
    "s390x-unknown-linux-gnu",
];

/// Vulkan's handles are pointers only where those have 64 bits, and bindgen ran on such a target.
const EIGHT_WIDE_TARGETS: [&str; 8] = [
    "x86_64-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "x86_64-pc-windows-gnu",
    "aarch64-apple-darwin",
    "aarch64-unknown-linux-gnu",
    "aarch64-pc-windows-msvc",
    "powerpc64le-unknown-linux-gnu",
    "s390x-unknown-linux-gnu",
];

pub struct Bindings {
    pub name: String,
    header: PathBuf,
    pinned_targets: [&'static str; 8],
    /// With bindgen's assertions.
    pub asserted: String,
    pub plain: String,
    pub structs: usize,
}

impl Bindings {
    pub fn generated(structs: usize) -> Result<Self> {
        let header =
            scratch::file(&format!("structs-{structs}.h"), &Plan { structs, ..Plan::TYPICAL }.header())?;
        Self::of(structs.to_string(), header, "S[0-9]+", EIGHT_TARGETS)
    }

    pub fn vulkan() -> Result<Self> {
        // Only its own directories, since a foreign target must not read this machine's C library.
        for directory in ["vulkan", "vk_video"] {
            for entry in std::fs::read_dir(format!("/usr/include/{directory}"))? {
                let entry = entry?;
                scratch::file(
                    &format!("{directory}/{}", entry.file_name().display()),
                    &std::fs::read_to_string(entry.path())?,
                )?;
            }
        }
        let header = scratch::file("vulkan.h", "#include \"vulkan/vulkan_core.h\"")?;
        Self::of("vulkan".into(), header, "Vk.*", EIGHT_WIDE_TARGETS)
    }

    fn of(name: String, header: PathBuf, types: &str, pinned_targets: [&'static str; 8]) -> Result<Self> {
        // Derives, functions and constants would cost both sides alike, and so flatter the ratio.
        let generate = |has_assertions| {
            let builder = bindgen::builder()
                .header(header.to_string_lossy())
                .clang_arg(format!("-I{}", scratch::root().display()));
            let builder =
                builder.allowlist_type(types).derive_debug(false).derive_copy(false).generate_comments(false);
            let builder = builder
                .default_non_copy_union_style(bindgen::NonCopyUnionStyle::ManuallyDrop)
                .formatter(bindgen::Formatter::Prettyplease);
            let text = builder.layout_tests(has_assertions).generate()?.to_string();
            let text: Vec<_> =
                text.lines().filter(|line| !line.starts_with("pub const ") || !line.ends_with(';')).collect();
            anyhow::Ok(format!("#![allow(warnings)]\n{}\n", text.join("\n")))
        };
        let asserted = generate(true)?;
        let plain = generate(false)?;
        let structs = asserted.matches("Size of ").count();
        ensure!(
            structs > 0 && !plain.contains("offset_of!"),
            "bindgen's assertions are not where they should be"
        );
        Ok(Self { name, header, pinned_targets, asserted, plain, structs })
    }

    /// With the derive on each struct and union, and the keys that `keys` gives for its name.
    pub fn derived(&self, keys: impl Fn(&str) -> String) -> String {
        let line = |line: &str| match line.strip_prefix("pub struct ").or(line.strip_prefix("pub union ")) {
            Some(rest) => match keys(rest.split([' ', '<', '(']).next().unwrap_or(rest)) {
                keys if keys.is_empty() => format!("#[derive(target_layout::TargetLayout)]\n{line}\n"),
                keys => format!("#[derive(target_layout::TargetLayout)]\n#[layout({keys})]\n{line}\n"),
            },
            None => format!("{line}\n"),
        };
        self.plain.lines().map(line).collect()
    }

    /// Every number that bindgen asserts, as the keys of each type's `expect`.
    pub fn numbers(&self) -> HashMap<&str, String> {
        let mut found = HashMap::<_, (String, String)>::new();
        for assertion in self.asserted.split("usize];").filter(|assertion| assertion.contains(" of ")) {
            let label = assertion.rsplit('"').nth(1).unwrap_or("");
            let number = assertion.rsplit([' ', '\n']).next().unwrap_or("");
            let Some((what, subject)) = label.rsplit_once(' ') else { continue };
            let (name, field) = subject.split_once("::").unwrap_or((subject, ""));
            let (keys, offsets) = found.entry(name).or_default();
            match what {
                "Size of" => *keys += &format!("size = {number}, "),
                "Alignment of" => *keys += &format!("align = {number}, "),
                _ => *offsets += &format!("{field} = {number}, "),
            }
        }
        found.into_iter().map(|(name, (keys, offsets))| (name, format!("{keys}offsets({offsets})"))).collect()
    }

    /// Writes a pin file for eight targets, and gives its path and its text.
    pub fn pin(&self) -> Result<(PathBuf, String)> {
        let file = self.header.with_extension("toml");
        let package = format!("pinned-{}", self.name);
        scratch::Package::new(&package, "", &[("src/lib.rs", &self.plain)])?;
        let mut pin = scratch::program()?();
        pin.arg("pin")
            .arg("--manifest-path")
            .arg(scratch::root().join(package).join("Cargo.toml"))
            .arg("--header")
            .arg(&self.header)
            .arg("-I")
            .arg(scratch::root())
            .arg("--output")
            .arg(&file);
        measure::run(pin.args(self.pinned_targets.into_iter().flat_map(|triple| ["--target", triple])))?;
        Ok((file.clone(), std::fs::read_to_string(file)?))
    }
}

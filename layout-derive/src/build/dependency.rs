//! A dependency's source, from the `.d` file that rustc left beside its compiled form.

use std::cell::OnceCell;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use layout_syntax::{CrateRoot, Edition};

use super::fingerprint::Record;

pub struct Dependency {
    /// Its `.d` file.
    pub sources: PathBuf,
    pub root: CrateRoot,
    /// The directory of its `Cargo.toml`.
    pub package: Option<PathBuf>,
    pub is_libc: bool,
    /// The variables that it read.
    pub env: Vec<(String, String)>,
    pub record: OnceCell<Option<Record>>,
}

impl Dependency {
    /// The `.d` file of a library that `--extern` gives.
    pub fn sources_of(compiled: &Path) -> Result<PathBuf, String> {
        match compiled.extension().and_then(|extension| extension.to_str()) {
            Some("rlib" | "rmeta") => {
                let name = compiled.file_name().unwrap_or_default().to_string_lossy();
                Ok(compiled.with_file_name(name.strip_prefix("lib").unwrap_or(&name)).with_extension("d"))
            }
            _ => Err("it is no plain library; if it holds procedural macros, none is run".into()),
        }
    }

    pub fn read(sources: PathBuf) -> Result<Self, String> {
        const LOST: &str = "the build does not say where its source is";
        let text = read_to_string(&sources).map_err(|_| LOST)?;
        let files =
            text.lines().next().and_then(|line| line.split_once(": ")).ok_or(LOST)?.1.replace("\\ ", "\0");
        let file = PathBuf::from(files.split(' ').next().unwrap_or_default().replace('\0', " "));
        let manifests = || {
            file.ancestors()
                .skip(1)
                .filter_map(|above| Some((above, read_to_string(above.join("Cargo.toml")).ok()?)))
        };
        let (package, manifest) = manifests().next().unzip();
        let setting = |table, key| setting(manifest.as_deref()?, table, key);

        // A relative path starts where that build ran, which may not be where this one does.
        let stem = sources.file_stem().unwrap_or_default().to_string_lossy();
        let name = setting("lib", "name").or_else(|| setting("package", "name"));
        let is_it = |name: &str| stem.rsplit_once('-').is_none_or(|(own, _)| own == name.replace('-', "_"));
        if !file.is_file() || (file.is_relative() && !name.is_none_or(is_it)) {
            return Err(LOST.into());
        }
        let edition = match setting("package", "edition") {
            Some(year) if year.starts_with('2') => Edition::of_year(year),
            Some(_) => (manifests().find_map(|(_, text)| {
                self::setting(&text, "workspace.package", "edition").map(Edition::of_year)
            }))
            .unwrap_or(Edition::Unknown),
            None if name.is_some() => Edition::Rust2015,
            None => Edition::Unknown,
        };
        let variable = |line: &str| {
            let (name, value) = line.strip_prefix("# env-dep:")?.split_once('=')?;
            Some((name.into(), value.replace(r"\\", r"\")))
        };
        Ok(Self {
            is_libc: name == Some("libc")
                && setting("package", "version").is_some_and(|it| it.starts_with("0.2."))
                && package.is_some_and(is_published),
            package: package.and_then(|package| std::path::absolute(package.join(".")).ok()),
            env: text.lines().filter_map(variable).collect(),
            root: CrateRoot { file, edition },
            sources,
            record: OnceCell::new(),
        })
    }
}

/// Whether a package is cargo's copy of a published one, which nobody edits.
pub fn is_published(package: &Path) -> bool {
    [".cargo-ok", ".cargo-checksum.json"].iter().any(|mark| package.join(mark).exists())
}

/// What follows a key that starts a line of a manifest's table, without quotes. The derive may not
/// depend on a TOML parser, and cargo writes what it publishes in just this way.
fn setting<'a>(manifest: &'a str, table: &str, key: &str) -> Option<&'a str> {
    let mut lines = manifest
        .trim_start_matches('\u{feff}')
        .lines()
        .map(|line| line.split('#').next().unwrap_or(line).trim());
    lines.find(|line| {
        line.strip_prefix('[').and_then(|line| line.strip_suffix(']')).is_some_and(|own| own.trim() == table)
    })?;
    let mut values =
        lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.strip_prefix(key));
    let value = values.find(|rest| rest.trim_start().starts_with(['=', '.']))?;
    Some(value.trim_matches(['=', ' ', '\t', '"', '\'']))
}

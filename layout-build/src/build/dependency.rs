//! A dependency's source, from the `.d` file that rustc left beside its compiled form.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use layout_syntax::{CrateRoot, Edition, Fact, read_text};

use super::fingerprint::Record;
use super::package::Package;

const BUILD_AGAIN: &str = "run `cargo clean` and build again";
const PROCEDURAL: &str = "it holds procedural macros, and none is run";

pub struct Dependency {
    /// Its `.d` file.
    pub sources: PathBuf,
    pub root: CrateRoot,
    pub package: Option<Package>,
    /// It is a published libc that takes C's numbers from `core`.
    pub has_cores_numbers: bool,
    /// The variables that it read.
    pub env: Vec<(String, String)>,
    pub record: OnceCell<Fact<Record>>,
}

impl Dependency {
    /// The `.d` file of a library that `--extern` gives.
    pub fn sources_of(compiled: &Path) -> Result<PathBuf, String> {
        let name = compiled.file_name().ok_or("rustc was not told which file it is in")?.to_string_lossy();
        let has_prefix = compiled.extension().is_some_and(|extension| extension != "dll");
        let name = name.strip_prefix("lib").filter(|_| has_prefix).unwrap_or(&name);
        Ok(compiled.with_file_name(name).with_extension("d"))
    }

    /// `nearby` has directories in which its package may be, if that does not hold its source.
    pub fn read(sources: PathBuf, nearby: &dyn Fn() -> Vec<PathBuf>) -> Result<Self, String> {
        let lost = || format!("{} does not say where its source is; {BUILD_AGAIN}", sources.display());
        let text = read_text(&sources).map_err(|_| lost())?;
        let files = text.lines().next().and_then(|line| line.split_once(": ")).ok_or_else(lost)?.1;
        let files = files.replace("\\ ", "\0");
        let first = PathBuf::from(files.split(' ').next().ok_or_else(lost)?.replace('\0', " "));
        let stem = sources.file_stem().ok_or_else(lost)?.to_string_lossy();
        let library = stem.split_once('-').map_or(&*stem, |(library, _)| library);
        let (file, package) = locate(&first, library, &sources, nearby).ok_or_else(lost)?;
        if package.as_ref().is_some_and(Package::holds_procedural_macros) {
            return Err(PROCEDURAL.into());
        }
        let variable = |line: &str| {
            let (name, value) = line.strip_prefix("# env-dep:")?.split_once('=')?;
            Some((name.into(), value.replace(r"\\", r"\")))
        };
        let takes_numbers_from_core = |libc: &Package| {
            read_text(&libc.directory.join("src/primitives.rs"))
                .is_ok_and(|text| text.contains("use core::ffi"))
        };
        Ok(Self {
            has_cores_numbers: package.as_ref().is_some_and(|it| it.is_libc() && takes_numbers_from_core(it)),
            env: text.lines().filter_map(variable).collect(),
            root: CrateRoot { file, edition: package.as_ref().map_or(Edition::Unknown, Package::edition) },
            package,
            sources,
            record: OnceCell::new(),
        })
    }
}

/// The root file of a library, and its package if it has one. `first` is the file as `sources` has it.
fn locate(
    first: &Path,
    library: &str,
    sources: &Path,
    nearby: &dyn Fn() -> Vec<PathBuf>,
) -> Option<(PathBuf, Option<Package>)> {
    let package_in =
        |directory: &Path| Package::read(directory).filter(|it| it.library().as_deref() == Some(library));
    let with_package = |start: &Path| {
        let file = Some(start.join(first)).filter(|file| file.is_file())?;
        let package = file.ancestors().skip(1).find_map(package_in)?;
        Some((file, Some(package)))
    };
    // A relative path starts at the root of cargo's workspace, which may not be where this rustc runs.
    let shell = std::env::var_os("PWD").map(PathBuf::from);
    let mut starts = [Path::new("")]
        .into_iter()
        .chain(shell.iter().flat_map(|it| it.ancestors()))
        .chain(sources.ancestors());
    starts.find_map(with_package).or_else(|| {
        let package = nearby().iter().find_map(|directory| package_in(directory));
        // Other build systems have no manifests, and run every rustc in one directory.
        let is_sure = package.is_some() || first.is_absolute() || std::env::var_os("CARGO").is_none();
        (is_sure && first.is_file()).then(|| (first.into(), package))
    })
}

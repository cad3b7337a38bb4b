//! Pin files, each read once however many types name it.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::SystemTime;

use layout_compare::limits::PINNED_FILE_BYTES;
use layout_compare::pins::{HeaderDigest, PinFile};
use layout_core::TargetSet;
use layout_model::collections::Map;

use crate::build::Arguments;

pub struct Pins {
    /// A dependent's build has only its own target here.
    pub file: PinFile,
    pub path: PathBuf,
    pub targets: TargetSet,
}

impl Pins {
    /// The file at a path relative to `package`, or else to the package being built.
    pub fn open(written: &str, package: Option<&str>) -> Result<Arc<Self>, String> {
        // An editor's macro server outlives edits.
        type Version = (PathBuf, Option<SystemTime>, u64);
        type Read = Map<Version, Result<Arc<Pins>, String>>;
        static READ: LazyLock<Mutex<Read>> = LazyLock::new(Mutex::default);

        let unreadable = |error: std::io::Error| {
            format!(
                "cannot read {written}: {error}\nhelp: the path is relative to the package; `target-layout pin` writes the file"
            )
        };
        let package =
            package.map(PathBuf::from).or_else(|| std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from));
        let path = std::path::absolute(package.unwrap_or_default().join(written)).map_err(unreadable)?;
        let metadata = std::fs::metadata(&path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(format!("{written} is not a file"));
        }
        if metadata.len() > PINNED_FILE_BYTES {
            return Err(format!("{written} is larger than {} MiB", PINNED_FILE_BYTES >> 20));
        }
        let version = (path.clone(), metadata.modified().ok(), metadata.len());
        let read = || {
            let bytes = std::fs::read(&path).map_err(unreadable)?;
            let wanted = Arguments::dependents_target().unwrap_or(TargetSet::ALL);
            let file = PinFile::read_for(&bytes, wanted).map_err(|error| format!("{written}, {error}"))?;
            let targets = file.left_out | file.targets.iter().map(|pinned| pinned.target).collect();
            Ok(Arc::new(Self { file, path, targets }))
        };
        READ.lock().unwrap_or_else(PoisonError::into_inner).entry(version).or_insert_with(read).clone()
    }

    /// Those of the file's headers that are here, each with whether it has changed since `pin` read it.
    pub fn headers(&self) -> Vec<(&HeaderDigest, PathBuf, bool)> {
        // `pin` follows a link to the file, so the paths start where that leads.
        let file = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let mut present = Vec::new();
        for header in &self.file.headers {
            let path = file.with_file_name("").join(&header.path);
            if let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) {
                let text = (metadata.len() <= PINNED_FILE_BYTES).then(|| std::fs::read(&path).ok()).flatten();
                let has_changed = text.is_none_or(|text| HeaderDigest::of(&text) != header.digest);
                present.push((header, path, has_changed));
            }
        }
        present
    }
}

//! Pin files, each read once however many types name it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use layout_compare::pins::PinFile;

pub struct Pins {
    pub file: PinFile<'static>,
    pub path: PathBuf,
}

impl Pins {
    /// The file at a path relative to `package`, or else to the package being built.
    pub fn open(written: &str, package: Option<&str>) -> Result<Arc<Self>, String> {
        // An editor's macro server outlives edits.
        type Version = (PathBuf, Option<SystemTime>, u64);
        static READ: Mutex<BTreeMap<Version, Result<Arc<Pins>, String>>> = Mutex::new(BTreeMap::new());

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
        let version = (path.clone(), metadata.modified().ok(), metadata.len());
        let read = || {
            // The parsed file borrows its text, and is kept until the compiler exits.
            let text = std::fs::read_to_string(&path).map_err(unreadable)?.leak();
            let file = PinFile::parse(text).map_err(|error| format!("{written}, {error}"))?;
            Ok(Arc::new(Self { file, path }))
        };
        READ.lock().unwrap_or_else(PoisonError::into_inner).entry(version).or_insert_with(read).clone()
    }
}

//! Pin files on disk.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use layout_compare::limits::PINNED_FILE_BYTES;
use layout_compare::pins::{BANNER, OWN_BANNER, PinError, PinFile};
use layout_core::Target;

use crate::text_file;

/// What is at a pin file's path.
pub struct Existing {
    bytes: Vec<u8>,
    pub file: Result<PinFile, PinError>,
}

impl Existing {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let name = path.display();
        ensure!(path.is_file(), "{name} is not a regular file; for standard output, give `-o -`");
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(PINNED_FILE_BYTES + 1).read_to_end(&mut bytes));
        let length = read.with_context(|| format!("cannot read {name}"))?;
        ensure!(length as u64 <= PINNED_FILE_BYTES, "{name} is larger than {} MiB", PINNED_FILE_BYTES >> 20);
        Ok(Some(Self { file: PinFile::read(&bytes), bytes }))
    }

    /// Fails unless `pin` may replace it. However damaged, a pin file may be replaced. Another file
    /// that was named by mistake may not, nor may a later release's.
    pub fn ensure_replaceable(&self, path: &Path) -> Result<()> {
        let text = self.text();
        let first_lines =
            text.trim_start_matches('\u{feff}').lines().take_while(|line| !line.starts_with('['));
        let has_banner = first_lines.map(str::trim_end).any(|line| [BANNER, OWN_BANNER].contains(&line));
        match &self.file {
            Err(error) if error.is_newer && has_banner => bail!("{}: {error}", path.display()),
            Err(_) if !has_banner && !BANNER.starts_with(text.trim()) => {
                bail!("{} is not a pin file; remove it first if it is to be replaced", path.display())
            }
            _ => Ok(()),
        }
    }

    /// Its targets. An empty file has none.
    pub fn targets(&self, path: &Path) -> Result<Vec<&'static Target>> {
        let text = self.text();
        if BANNER.starts_with(text.trim()) {
            return Ok(Vec::new());
        }
        PinFile::targets_of(&text).map_err(|error| {
            anyhow!(
                "cannot tell which targets {} is for, since line {} is damaged; give them with `--target`",
                path.display(),
                error.line
            )
        })
    }

    fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}

/// Replaces the file all at once, or leaves it as it was. Gives whether it changed.
pub fn write_atomically(path: &Path, old: Option<&Existing>, text: &str) -> Result<bool> {
    // An untouched file causes no rebuild.
    if old.is_some_and(|old| old.bytes == text.as_bytes()) {
        return Ok(false);
    }
    text_file::replace(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}

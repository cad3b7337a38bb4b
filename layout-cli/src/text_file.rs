//! Manifests, settings and the like on disk.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::limits::TOML_FILE_BYTES;
use crate::paths::PathExt;

/// A text file of bounded size.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(TOML_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= TOML_FILE_BYTES, "it is larger than {} MiB", TOML_FILE_BYTES >> 20);
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        anyhow::anyhow!("line {line} is not UTF-8; save the file as UTF-8")
    })
}

/// Writes or replaces the file all at once, or leaves it as it was. A symbolic link keeps pointing at it.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let path = path.real().or_else(|_| std::path::absolute(path))?;
    let directory = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(directory)?;
    let mut file = tempfile::Builder::new().make_in(directory, |path| std::fs::File::create_new(path))?;
    if let Ok(metadata) = path.metadata() {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}

//! The bytes of a dump, from a file or a stream.

use std::cell::RefCell;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::limits::DECODE_STREAM_BYTES;
use anyhow::{Context, Result, ensure};

/// How much of a file is read at once.
const WINDOW_BYTES: u64 = 1 << 16;

pub struct Dump {
    name: String,
    /// Nothing before this byte is ever asked for.
    start: u64,
    window: RefCell<Window>,
}

/// Some of the dump's bytes, and the way to more.
struct Window {
    origin: Origin,
    offset: u64,
    bytes: Vec<u8>,
}

enum Origin {
    File {
        file: File,
        len: u64,
    },
    /// A pipe or a device: what has been read of it must be kept.
    Stream(Box<dyn Read>),
}

impl Dump {
    /// `-` is standard input.
    pub fn open(path: &Path, start: u64) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { format!("`{}`", path.display()) };
        let open = || -> io::Result<_> {
            if is_stdin {
                return Ok((Origin::Stream(Box::new(io::stdin())), 0));
            }
            let mut file = File::open(path)?;
            // Files under /proc claim to be empty.
            Ok(match file.metadata()? {
                metadata if metadata.is_file() && metadata.len() > 0 => {
                    (Origin::File { file, len: metadata.len() }, 0)
                }
                metadata => {
                    let can_skip = !metadata.is_file() || start > DECODE_STREAM_BYTES;
                    let has_skipped =
                        can_skip && file.seek(SeekFrom::Start(start)).is_ok_and(|at| at == start);
                    (Origin::Stream(Box::new(file)), if has_skipped { start } else { 0 })
                }
            })
        };
        let (origin, offset) = open().with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, start, window: RefCell::new(Window { origin, offset, bytes: Vec::new() }) })
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    /// The dump's length, or for a stream as much of it as gives `needed` bytes after the start.
    pub fn len_up_to(&self, needed: u128) -> Result<u64> {
        let Window { origin, offset, bytes } = &mut *self.window.borrow_mut();
        let stream = match origin {
            Origin::File { len, .. } => return Ok(*len),
            Origin::Stream(stream) => stream,
        };
        let most = u128::from(DECODE_STREAM_BYTES);
        let to_skip = (self.start - *offset).min(DECODE_STREAM_BYTES + 1);
        let to_keep = (needed.min(most + 1) as u64).saturating_sub(bytes.len() as u64);
        let mut read = || -> io::Result<u64> {
            let skipped = io::copy(&mut stream.take(to_skip), &mut io::sink())?;
            *offset += skipped;
            stream.take(if *offset == self.start { to_keep } else { 0 }).read_to_end(bytes)?;
            Ok(skipped.max(bytes.len() as u64))
        };
        let taken = read().with_context(|| format!("cannot read {self}"))?;
        ensure!(
            taken <= DECODE_STREAM_BYTES,
            "{self} is a stream, of which at most {} MiB are read; save it to a file first",
            DECODE_STREAM_BYTES >> 20
        );
        Ok(offset.saturating_add(bytes.len() as u64))
    }

    /// Lends `len` bytes to `look`. They must lie within [`len_up_to`](Self::len_up_to).
    pub fn with_bytes<T>(&self, at: u64, len: u64, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let window = &mut *self.window.borrow_mut();
        if window.get(at, len).is_none()
            && let Origin::File { file, .. } = &mut window.origin
        {
            window.offset = at;
            window.bytes.clear();
            file.seek(SeekFrom::Start(at))
                .and_then(|_| file.take(len.max(WINDOW_BYTES)).read_to_end(&mut window.bytes))
                .with_context(|| format!("cannot read {self}"))?;
        }
        window.get(at, len).map(look).with_context(|| format!("{self} shrank while it was being read"))
    }
}

impl Window {
    fn get(&self, at: u64, len: u64) -> Option<&[u8]> {
        let start = usize::try_from(at.checked_sub(self.offset)?).ok()?;
        self.bytes.get(start..)?.get(..usize::try_from(len).ok()?)
    }
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

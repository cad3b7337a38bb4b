//! `--format json`.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use super::text::is_active;

/// Prints `value` as indented JSON on standard output.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut out = super::plain_stdout();
    serde_json::to_writer_pretty(Inert(&mut out), value)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Escapes the characters that JSON allows in a string but a terminal or a CI runner would act on.
struct Inert<W>(W);

impl<W: Write> Write for Inert<W> {
    // serde_json writes whole characters, and has escaped those below a space.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let has_command = bytes.windows(3).any(|three| three == b"##[");
        if !has_command && bytes.iter().all(|&byte| byte < 0x7f) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            if (c > ' ' && is_active(c)) || (has_command && c == '#') {
                write!(self.0, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(self.0, "{c}")?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn active_characters_are_escaped_and_read_back() {
        let name = "é\u{9b}\x7f\x1b\u{202e}\"";
        let mut bytes = Vec::new();
        serde_json::to_writer_pretty(Inert(&mut bytes), name).unwrap();
        assert_eq!(String::from_utf8_lossy(&bytes), r#""é\u009b\u007f\u001b\u202e\"""#);
        assert_eq!(serde_json::from_slice::<String>(&bytes).unwrap(), name);
    }
}

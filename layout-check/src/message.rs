//! Builds a message where there is no `format!` and no allocator.

const CAPACITY: usize = 3072;

/// Text that is cut short, at a character, when it does not fit.
#[derive(Clone)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
    line_start: usize,
    is_full: bool,
}

impl Message {
    pub const EMPTY: Self = Self { bytes: [0; CAPACITY], len: 0, line_start: 0, is_full: false };

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    /// Pads the current line with spaces up to `column`, or else by one.
    pub(crate) const fn tab(&mut self, column: usize) {
        self.text(" ");
        while self.column() < column && !self.is_full {
            self.text(" ");
        }
    }

    pub(crate) const fn column(&self) -> usize {
        layout_core::text::char_count(self.bytes.split_at(self.len).0.split_at(self.line_start).1)
    }

    pub(crate) const fn text(&mut self, text: &str) {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            let starts_char = *byte & 0xC0 != 0x80;
            self.is_full |= starts_char && self.len + 4 > CAPACITY;
            if self.is_full {
                return;
            }
            self.bytes[self.len] = *byte;
            self.len += 1;
            if *byte == b'\n' {
                self.line_start = self.len;
            }
            bytes = rest;
        }
    }

    pub(crate) const fn number(&mut self, number: u64) {
        let mut power = 1;
        while number / power >= 10 {
            power *= 10;
        }
        while power > 0 {
            self.text("0123456789".split_at((number / power % 10) as usize).1.split_at(1).0);
            power /= 10;
        }
    }

    /// "1 byte", "4 bytes".
    pub(crate) const fn count(&mut self, count: u64, noun: &str) {
        self.number(count);
        self.text(noun);
        self.text(if count == 1 { "" } else { "s" });
    }
}

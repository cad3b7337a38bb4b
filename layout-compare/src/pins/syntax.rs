//! The subset of TOML that pin files use, however it is spaced, quoted and ordered: table headers,
//! plain strings, decimal numbers, booleans, lists, and inline tables.

use layout_core::Align;

use super::{PinError, VERSION};

/// A list of inline tables is as deep as a pin file goes.
const DEEPEST: u32 = 2;

pub(super) enum Value<'a> {
    Text(&'a str),
    Number(u64),
    Flag(bool),
    List(Vec<Value<'a>>),
    Table(Table<'a>),
}

/// Keys are taken out as they are read, so that what remains is unknown.
pub(super) struct Table<'a> {
    pub line: usize,
    /// With the line of each.
    entries: Vec<(&'a str, Value<'a>, usize)>,
}

pub(super) struct Reader<'a> {
    text: &'a str,
    /// The same, and how much of it is read. It runs unoptimised, where indexing bytes is ten times
    /// as fast as any method of `str`.
    bytes: &'a [u8],
    at: usize,
    pub line: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { text, bytes: text.as_bytes(), at: 0, line: 1 }
    }

    /// The next `key = value` line, or `None` at a table header or the end.
    fn pair(&mut self) -> Result<Option<(&'a str, Value<'a>, usize)>, PinError> {
        if self.at_end() || self.peek() == b'[' {
            return Ok(None);
        }
        let pair = self.key_and_value(0)?;
        self.end_line()?;
        Ok(Some(pair))
    }

    /// The lines up to the next table header.
    pub fn table(&mut self) -> Result<Table<'a>, PinError> {
        let mut table = Table { line: self.line, entries: Vec::new() };
        while let Some(pair) = self.pair()? {
            // A later format may differ in anything after its version.
            let is_newer = matches!(pair, ("version", Value::Number(version), _) if version > VERSION);
            table.insert(pair)?;
            if is_newer {
                break;
            }
        }
        Ok(table)
    }

    /// The next `[[name]]` table, with its name, or `None` at `[end]`. A list of inline tables may
    /// follow it as `[[name.key]]` tables.
    pub fn next_table(&mut self) -> Result<Option<(&'a str, Table<'a>)>, PinError> {
        if self.header(&["[", "end", "]"])? {
            return if self.at_end() { Ok(None) } else { Err(self.expected("nothing after `[end]`")) };
        }
        let start = self.at;
        let name = if self.eat_token("[[") { self.bare_key() } else { "" };
        if name.is_empty() || !self.eat_token("]]") {
            self.at = start;
            return Err(self.expected("a table such as `[[type]]`, or `[end]`"));
        }
        self.end_line()?;
        let mut table = self.table()?;
        for key in ["fields", "accepted", "rules"] {
            let line = self.line;
            let mut list = Vec::new();
            while self.header(&["[[", name, ".", key, "]]"])? {
                list.push(Value::Table(self.table()?));
            }
            if !list.is_empty() {
                table.insert((key, Value::List(list), line))?;
            }
        }
        if self.at_end() { Err(self.expected("`[end]`")) } else { Ok(Some((name, table))) }
    }

    /// Reads the table header that has these tokens, if it is next.
    fn header(&mut self, tokens: &[&str]) -> Result<bool, PinError> {
        self.skip_blank_lines();
        let start = self.at;
        if !tokens.iter().all(|token| self.eat_token(token)) {
            self.at = start;
            return Ok(false);
        }
        self.end_line().map(|()| true)
    }

    pub fn at_end(&mut self) -> bool {
        self.skip_blank_lines();
        self.at == self.bytes.len()
    }

    pub fn expected(&self, what: &str) -> PinError {
        let rest = &self.text[self.at..];
        let found: String = rest.lines().next().unwrap_or_default().chars().take(24).collect();
        if rest.trim_start().is_empty() {
            PinError::damaged(self.line, format!("the file is cut short: expected {what}"))
        } else if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| found.starts_with(mark)) {
            PinError::damaged(self.line, "this is a merge conflict")
        } else if found.is_empty() {
            PinError::rewritten(self.line, format!("expected {what} before the end of the line"))
        } else {
            PinError::rewritten(self.line, format!("expected {what}, found `{}`", found.escape_debug()))
        }
    }

    /// A string in either kind of quotes, if one is next.
    fn text(&mut self) -> Result<Option<&'a str>, PinError> {
        let quote @ (b'"' | b'\'') = self.peek() else { return Ok(None) };
        let bytes = self.bytes;
        let start = self.at + 1;
        let mut end = start;
        let len = bytes.len();
        while end < len && bytes[end] != quote && !matches!(bytes[end], ..b' ' | b'\\' | 0x7F) {
            // The rest of Unicode's control characters.
            if bytes[end] == 0xC2 && bytes[end + 1] < 0xA0 {
                break;
            }
            end += 1;
        }
        self.at = end;
        if end == len || bytes[end] != quote {
            return Err(self.expected(&format!("a closing `{}`", char::from(quote))));
        }
        self.at += 1;
        Ok(Some(&self.text[start..end]))
    }

    fn key_and_value(&mut self, depth: u32) -> Result<(&'a str, Value<'a>, usize), PinError> {
        let line = self.line;
        let key = match self.text()? {
            Some(quoted) => quoted,
            None => self.bare_key(),
        };
        if key.is_empty() {
            return Err(self.expected("a key"));
        }
        if !self.eat(b'=') {
            return Err(self.expected("`=`"));
        }
        Ok((key, self.value(depth)?, line))
    }

    fn bare_key(&mut self) -> &'a str {
        self.peek();
        let start = self.at;
        while self.at < self.bytes.len()
            && matches!(self.bytes[self.at], b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-')
        {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn value(&mut self, depth: u32) -> Result<Value<'a>, PinError> {
        match self.peek() {
            b'[' if depth == 0 => {
                let mut items = Vec::new();
                while self.has_item(b']', items.is_empty())? {
                    items.push(self.value(depth + 1)?);
                }
                Ok(Value::List(items))
            }
            b'{' if depth < DEEPEST => {
                let mut table = Table { line: self.line, entries: Vec::new() };
                let mut is_first = true;
                while self.has_item(b'}', is_first)? {
                    table.insert(self.key_and_value(DEEPEST)?)?;
                    is_first = false;
                }
                Ok(Value::Table(table))
            }
            b'0'..=b'9' => {
                let (number, len) = leading_number(&self.bytes[self.at..]);
                self.at += len;
                match number {
                    Some(number) => Ok(Value::Number(number)),
                    None => Err(PinError::damaged(self.line, "this number is too large, or starts with 0")),
                }
            }
            b't' if self.eat_token("true") => Ok(Value::Flag(true)),
            b'f' if self.eat_token("false") => Ok(Value::Flag(false)),
            _ => match self.text()? {
                Some(text) => Ok(Value::Text(text)),
                None => Err(self.expected("a value")),
            },
        }
    }

    /// Reads up to a list's next item, from its opening bracket or the item before; or past its end.
    fn has_item(&mut self, closing: u8, is_first: bool) -> Result<bool, PinError> {
        self.at += is_first as usize;
        self.skip_blank_lines();
        if !is_first && self.peek() != closing {
            if !self.eat(b',') {
                return Err(self.expected("`,`"));
            }
            self.skip_blank_lines();
        }
        Ok(!self.eat(closing))
    }

    fn end_line(&mut self) -> Result<(), PinError> {
        self.peek();
        match self.bytes[self.at..] {
            [] | [b'\n' | b'#', ..] | [b'\r', b'\n', ..] => Ok(()),
            _ => Err(self.expected("the end of the line")),
        }
    }

    fn skip_blank_lines(&mut self) {
        loop {
            match self.peek() {
                b'\n' => {
                    self.at += 1;
                    self.line += 1;
                }
                b'\r' if self.bytes.get(self.at + 1) == Some(&b'\n') => self.at += 1,
                // A lone CR ends the comment, so that it cannot hide the rest of the file.
                b'#' => {
                    self.at +=
                        self.bytes[self.at..].iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count()
                }
                _ => return,
            }
        }
    }

    /// The next byte after any spaces, or 0 at the end.
    fn peek(&mut self) -> u8 {
        while self.at < self.bytes.len() {
            match self.bytes[self.at] {
                b' ' | b'\t' => self.at += 1,
                byte => return byte,
            }
        }
        0
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.at += is_next as usize;
        is_next
    }

    fn eat_token(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token.as_bytes()[0] && self.text[self.at..].starts_with(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }
}

/// A decimal number below 2^61, so that sums and bit counts of such numbers fit a `u64`.
pub(super) fn number(digits: &str) -> Option<u64> {
    match leading_number(digits.as_bytes()) {
        (number, len) if len == digits.len() && len > 0 => number,
        _ => None,
    }
}

/// The same at the start of `bytes`, and how many digits are there.
fn leading_number(bytes: &[u8]) -> (Option<u64>, usize) {
    const BOUND: u128 = 1 << 61;
    let mut number = 0;
    let mut len = 0;
    while len < bytes.len() && bytes[len].is_ascii_digit() {
        if number < BOUND {
            number = number * 10 + (bytes[len] - b'0') as u128;
        }
        len += 1;
    }
    (if number < BOUND && (len < 2 || bytes[0] != b'0') { Some(number as u64) } else { None }, len)
}

impl<'a> Table<'a> {
    /// More keys than any table of the format has.
    const MOST_KEYS: usize = 16;

    fn insert(&mut self, entry: (&'a str, Value<'a>, usize)) -> Result<(), PinError> {
        let (key, value, line) = entry;
        if self.has(key) {
            return Err(PinError::damaged(line, format!("`{key}` is given twice")));
        }
        if self.entries.len() == Self::MOST_KEYS {
            return Err(PinError::damaged(line, "this table has too many keys"));
        }
        self.entries.push((key, value, line));
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    fn position(&self, key: &str) -> Option<usize> {
        let mut rest = self.entries.as_slice();
        let mut index = 0;
        while let [(own, ..), later @ ..] = rest {
            if own.len() == key.len() && *own == key {
                return Some(index);
            }
            rest = later;
            index += 1;
        }
        None
    }

    /// The line of a key that has not been taken yet.
    pub fn line_of(&self, key: &str) -> usize {
        self.position(key).map_or(self.line, |index| self.entries[index].2)
    }

    fn take<T>(&mut self, key: &str, what: &str, read: fn(Value<'a>) -> Option<T>) -> Result<T, PinError> {
        let Some(index) = self.position(key) else {
            return Err(PinError::damaged(self.line, format!("`{key}` is missing")));
        };
        let (_, value, line) = self.entries.remove(index);
        read(value).ok_or_else(|| PinError::damaged(line, format!("`{key}` must be {what}")))
    }

    pub fn text(&mut self, key: &str) -> Result<&'a str, PinError> {
        self.take(key, "a string", Value::text)
    }

    pub fn optional_text(&mut self, key: &str) -> Result<Option<&'a str>, PinError> {
        self.has(key).then(|| self.text(key)).transpose()
    }

    /// A key that is missing is false.
    pub fn flag(&mut self, key: &str) -> Result<bool, PinError> {
        let read = |value| if let Value::Flag(flag) = value { Some(flag) } else { None };
        if self.has(key) { self.take(key, "`true` or `false`", read) } else { Ok(false) }
    }

    pub fn align(&mut self) -> Result<Align, PinError> {
        let line = self.line_of("align");
        Align::from_bytes(self.number("align")?)
            .ok_or_else(|| PinError::damaged(line, "`align` must be a power of two"))
    }

    pub fn number(&mut self, key: &str) -> Result<u64, PinError> {
        self.take(
            key,
            "a number",
            |value| if let Value::Number(number) = value { Some(number) } else { None },
        )
    }

    pub fn texts(&mut self, key: &str) -> Result<Vec<&'a str>, PinError> {
        self.take(key, "a list of strings", |value| value.list(Value::text))
    }

    pub fn tables(&mut self, key: &str) -> Result<Vec<Table<'a>>, PinError> {
        self.take(key, "a list of inline tables", |value| {
            value.list(|item| if let Value::Table(table) = item { Some(table) } else { None })
        })
    }

    pub fn finish(self) -> Result<(), PinError> {
        match self.entries.first() {
            Some((key, _, line)) => {
                Err(PinError::rewritten(*line, format!("`{key}` is no key of this table")))
            }
            None => Ok(()),
        }
    }
}

impl<'a> Value<'a> {
    fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn list<T>(self, read: fn(Self) -> Option<T>) -> Option<Vec<T>> {
        if let Self::List(items) = self { items.into_iter().map(read).collect() } else { None }
    }
}

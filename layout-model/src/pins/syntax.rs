//! The subset of TOML that pin files use, however it is spaced, quoted and ordered: table headers,
//! plain strings, decimal numbers, lists, and inline tables.

use super::{PinError, VERSION};

/// A list of inline tables is as deep as a pin file goes.
const DEEPEST: u32 = 2;

pub(super) enum Value<'a> {
    Text(&'a str),
    Number(u64),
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
    rest: &'a str,
    pub line: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.strip_prefix('\u{feff}').unwrap_or(text), line: 1 }
    }

    /// The next `key = value` line, or `None` at a table header or the end.
    fn pair(&mut self) -> Result<Option<(&'a str, Value<'a>, usize)>, PinError> {
        if self.at_end() || self.rest.starts_with('[') {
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

    /// The same for a `[[type]]`, whose fields may follow it as `[[type.fields]]`.
    pub fn type_table(&mut self) -> Result<Table<'a>, PinError> {
        let (mut table, mut fields) = (self.table()?, Vec::new());
        let line = self.line;
        while self.header(&["[[", "type", ".", "fields", "]]"])? {
            fields.push(Value::Table(self.table()?));
        }
        if !fields.is_empty() {
            table.insert(("fields", Value::List(fields), line))?;
        }
        Ok(table)
    }

    /// Reads the table header that has these tokens, if it is next.
    pub fn header(&mut self, tokens: &[&str]) -> Result<bool, PinError> {
        self.skip_blank_lines();
        let start = self.rest;
        if !tokens.iter().all(|token| self.eat(token)) {
            self.rest = start;
            return Ok(false);
        }
        self.end_line().map(|()| true)
    }

    pub fn at_end(&mut self) -> bool {
        self.skip_blank_lines();
        self.rest.is_empty()
    }

    pub fn expected(&self, what: &str) -> PinError {
        let found: String = self.rest.lines().next().unwrap_or_default().chars().take(24).collect();
        if self.rest.trim_start().is_empty() {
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
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) else { return Ok(None) };
        let text = self.take_while(|c| !quote.contains(c) && c != '\\' && !c.is_control());
        self.rest =
            self.rest.strip_prefix(quote).ok_or_else(|| self.expected(&format!("a closing `{quote}`")))?;
        Ok(Some(text))
    }

    fn key_and_value(&mut self, depth: u32) -> Result<(&'a str, Value<'a>, usize), PinError> {
        let (line, quoted) = (self.line, self.text()?);
        let key = quoted.unwrap_or_else(|| self.take_while(|c| c.is_ascii_alphabetic() || c == '_'));
        if key.is_empty() {
            return Err(self.expected("a key"));
        }
        self.require("=")?;
        Ok((key, self.value(depth)?, line))
    }

    fn value(&mut self, depth: u32) -> Result<Value<'a>, PinError> {
        if let Some(text) = self.text()? {
            Ok(Value::Text(text))
        } else if depth == 0 && self.eat("[") {
            let mut items = Vec::new();
            loop {
                self.skip_blank_lines();
                if self.eat("]") {
                    return Ok(Value::List(items));
                }
                items.push(self.value(depth + 1)?);
                self.skip_blank_lines();
                if !self.rest.starts_with(']') {
                    self.require(",")?;
                }
            }
        } else if depth < DEEPEST && self.eat("{") {
            let mut table = Table { line: self.line, entries: Vec::new() };
            loop {
                self.skip_blank_lines();
                if self.eat("}") {
                    return Ok(Value::Table(table));
                }
                table.insert(self.key_and_value(DEEPEST)?)?;
                self.skip_blank_lines();
                if !self.rest.starts_with('}') {
                    self.require(",")?;
                }
            }
        } else {
            match self.take_while(|c| c.is_ascii_digit()) {
                "" => Err(self.expected("a value")),
                digits => number(digits).map(Value::Number).ok_or_else(|| {
                    PinError::damaged(self.line, "this number is too large, or starts with 0")
                }),
            }
        }
    }

    fn end_line(&mut self) -> Result<(), PinError> {
        self.skip_spaces();
        let ends =
            self.rest.is_empty() || self.rest.starts_with(['\n', '#']) || self.rest.starts_with("\r\n");
        if ends { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    fn skip_blank_lines(&mut self) {
        loop {
            if self.eat("#") {
                // A lone CR ends the comment, so that it cannot hide the rest of the file.
                self.take_while(|c| !matches!(c, '\n' | '\r'));
            }
            if !self.eat("\n") && !self.eat("\r\n") {
                return;
            }
            self.line += 1;
        }
    }

    fn skip_spaces(&mut self) {
        self.take_while(|c| matches!(c, ' ' | '\t'));
    }

    fn require(&mut self, token: &str) -> Result<(), PinError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_spaces();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !accepts(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }
}

/// A decimal number below 2^61, so that sums and bit counts of such numbers fit a `u64`.
pub(super) fn number(digits: &str) -> Option<u64> {
    let is_plain =
        digits.bytes().all(|byte| byte.is_ascii_digit()) && (digits == "0" || !digits.starts_with('0'));
    digits.parse().ok().filter(|&number| is_plain && number < 1 << 61)
}

impl<'a> Table<'a> {
    /// More keys than any table of the format has.
    const MOST_KEYS: usize = 16;

    fn insert(&mut self, (key, value, line): (&'a str, Value<'a>, usize)) -> Result<(), PinError> {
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
        self.entries.iter().any(|entry| entry.0 == key)
    }

    /// The line of a key that has not been taken yet.
    pub fn line_of(&self, key: &str) -> usize {
        self.entries.iter().find(|entry| entry.0 == key).map_or(self.line, |entry| entry.2)
    }

    fn take<T>(&mut self, key: &str, what: &str, read: fn(Value<'a>) -> Option<T>) -> Result<T, PinError> {
        let Some(index) = self.entries.iter().position(|entry| entry.0 == key) else {
            return Err(PinError::damaged(self.line, format!("`{key}` is missing")));
        };
        let (_, value, line) = self.entries.remove(index);
        read(value).ok_or_else(|| PinError::damaged(line, format!("`{key}` must be {what}")))
    }

    pub fn text(&mut self, key: &str) -> Result<&'a str, PinError> {
        self.take(key, "a string", Value::text)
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

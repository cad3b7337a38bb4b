//! Reads a manifest's TOML. The derive may depend on no crate that does.

/// How deep tables and lists may nest in one value.
const MOST_LEVELS: usize = 32;

/// Each scalar, with the keys that lead to it. A list has one entry for each element. Escapes in strings
/// are left as they are.
pub struct Toml(Vec<(Vec<String>, String)>);

impl Toml {
    /// `None` if the text is not TOML.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader { rest: text.trim_start_matches('\u{feff}'), entries: Vec::new() };
        let mut table = Vec::new();
        while !reader.skip_blanks().is_empty() {
            if reader.eat("[") {
                let is_list = reader.eat("[");
                table = reader.keys()?;
                (reader.eat("]") && (!is_list || reader.eat("]"))).then_some(())?;
            } else {
                reader.pair(&table, 0)?;
            }
        }
        Some(Self(reader.entries))
    }

    pub fn get(&self, keys: &[&str]) -> Option<&str> {
        self.0.iter().find(|(own, _)| own == keys).map(|(_, value)| value.as_str())
    }

    pub fn entries(&self) -> impl Iterator<Item = (Vec<&str>, &str)> {
        self.0.iter().map(|(keys, value)| (keys.iter().map(String::as_str).collect(), value.as_str()))
    }
}

struct Reader<'a> {
    rest: &'a str,
    entries: Vec<(Vec<String>, String)>,
}

impl<'a> Reader<'a> {
    /// Passes white space and comments, and gives what is left.
    fn skip_blanks(&mut self) -> &'a str {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest).trim_ascii_start();
        }
        self.rest
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// A string, or else all up to one of `ends`.
    fn word(&mut self, ends: &[char]) -> Option<String> {
        let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| self.eat(quote)) else {
            let (word, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
            self.rest = rest;
            return Some(word.trim().to_owned()).filter(|word| !word.is_empty());
        };
        let bytes = self.rest.as_bytes();
        let mark = quote.as_bytes();
        let mut end = 0;
        // A long string may end in one or two quotes of its own.
        while !bytes.get(end..)?.starts_with(mark)
            || (mark.len() == 3 && bytes.get(end + 3) == Some(&mark[0]))
        {
            end += if bytes.get(end)? == &b'\\' && mark[0] == b'"' { 2 } else { 1 };
        }
        let text = self.rest[..end].to_owned();
        self.rest = &self.rest[end + mark.len()..];
        Some(text)
    }

    fn keys(&mut self) -> Option<Vec<String>> {
        let mut keys = Vec::new();
        while keys.is_empty() || self.eat(".") {
            keys.push(self.word(&['.', '=', ']', '\n'])?);
        }
        Some(keys)
    }

    fn pair(&mut self, table: &[String], level: usize) -> Option<()> {
        let keys = [table, &self.keys()?].concat();
        self.eat("=").then_some(())?;
        self.value(&keys, level)
    }

    fn value(&mut self, keys: &[String], level: usize) -> Option<()> {
        let Some((_, close)) = [("[", "]"), ("{", "}")].into_iter().find(|(open, _)| self.eat(open)) else {
            let value = self.word(&[',', ']', '}', '#', '\n'])?;
            self.entries.push((keys.to_vec(), value));
            return Some(());
        };
        (level < MOST_LEVELS).then_some(())?;
        while !self.eat(close) {
            if close == "]" { self.value(keys, level + 1) } else { self.pair(keys, level + 1) }?;
            self.eat(",");
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::Toml;

    #[test]
    fn a_key_reads_the_same_however_the_file_is_written() {
        for text in [
            "[package]\nedition = \"2021\"",
            "\u{feff}[ \"package\" ] # [lib]\r\n'edition'='2021'\r\n",
            "package.edition = \"2021\"",
            "package = { keywords = [\"]\", '#'], edition = \"2021\" }",
            "[package]\ndescription = \"\"\"\n[the library](a)\nedition = \"2015\"\\\"\"\"\"\"\nedition = \"2021\"",
            "[[bin]]\nedition = '2015'\n[package]\nauthors = [\n  'a', # b\n]\nedition = \"2021\"",
        ] {
            assert_eq!(Toml::parse(text).unwrap().get(&["package", "edition"]), Some("2021"), "{text}");
        }
    }

    #[test]
    fn what_is_not_toml_has_no_keys() {
        for text in
            ["[package", "a = \"b", "a = [1", "a", "a = \"\\", &format!("a = {}", "[".repeat(100_000))]
        {
            assert!(Toml::parse(text).is_none(), "{text:.20}");
        }
    }
}

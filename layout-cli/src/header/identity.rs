//! Shows the user's own headers another compiler's predefined macros. The C library's headers keep clang's,
//! since they would otherwise ask for built-ins that clang lacks.
//!
//! In the text of the user's headers, each such macro gets another name, which is then defined or not.

use std::collections::BTreeMap;

/// By name. With no value, the other compiler lacks it.
#[derive(Clone, Default)]
pub struct Identity(pub BTreeMap<String, Option<String>>);

/// Of the same length, so that no column moves. `name` starts with two underscores.
fn renamed(name: &str) -> String {
    name.replacen("__", "_9", 1)
}

impl Identity {
    /// A current GCC's.
    pub fn of_gcc() -> Self {
        let versions = [("__GNUC__", "14"), ("__GNUC_MINOR__", "2"), ("__GNUC_PATCHLEVEL__", "0")];
        let clangs =
            "__clang__ __clang_major__ __clang_minor__ __clang_patchlevel__ __clang_version__ __llvm__";
        let defined = versions.into_iter().map(|(name, value)| (name.into(), Some(value.into())));
        Self(defined.chain(clangs.split(' ').map(|name| (name.into(), None))).collect())
    }

    /// `None` if the text asks for none of the macros.
    pub fn rewrite(&self, text: &str) -> Option<String> {
        let is_in_word = |sign: char| sign.is_ascii_alphanumeric() || sign == '_';
        let mut rewritten = None::<String>;
        for (at, _) in text.match_indices("__").filter(|(at, _)| !text[..*at].ends_with(is_in_word)) {
            let word = text[at..].split(|sign| !is_in_word(sign)).next().unwrap_or_default();
            if self.0.contains_key(word) || (word == "__GNUC_PREREQ" && self.has_version()) {
                rewritten
                    .get_or_insert_with(|| text.into())
                    .replace_range(at..at + word.len(), &renamed(word));
            }
        }
        rewritten
    }

    fn has_version(&self) -> bool {
        self.0.get("__GNUC__").is_some_and(Option::is_some)
    }

    /// clang's flags that define the new names.
    pub fn flags(&self) -> Vec<String> {
        let defined = self
            .0
            .iter()
            .filter_map(|(name, value)| Some(format!("-D{}={}", renamed(name), value.as_ref()?)));
        // glibc's test of the version, which other headers use too.
        let test =
            "-D_9GNUC_PREREQ(major,minor)=((_9GNUC__ << 16) + _9GNUC_MINOR__ >= ((major) << 16) + (minor))";
        defined.chain(self.has_version().then(|| test.into())).collect()
    }
}

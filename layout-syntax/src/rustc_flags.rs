//! Reads a command line of rustc's: the macro's own, or cargo's `rustflags`.

/// The flags of rustc and rustdoc that take no value. Any other takes the next argument.
const SWITCHES: &[&str] = &[
    "--test",
    "-g",
    "-O",
    "-v",
    "--verbose",
    "--document-private-items",
    "--document-hidden-items",
    "--generate-link-to-definition",
    "--no-run",
    "--nocapture",
    "--no-capture",
    "--enable-index-page",
    "--sort-modules-by-appearance",
    "--show-coverage",
    "--show-type-layout",
    "--scrape-tests",
    "--check",
];

#[derive(Debug, PartialEq, Eq)]
pub enum RustcFlag {
    /// What follows `--cfg`.
    Cfg(String),
    /// What `-C panic` says.
    Panic(String),
    /// `target-cpu=…` or `target-feature=…`.
    Processor(String),
    DebugAssertions(bool),
    Optimised(bool),
    /// Any other flag, and its value, which is empty if it takes none.
    Other(String, String),
    /// A word that is no flag: a file, `@file` or `-`.
    Operand(String),
}

impl RustcFlag {
    pub fn read_all(words: impl IntoIterator<Item = String>) -> Vec<Self> {
        let is_flag = |word: &String| word.starts_with('-') && word != "-";
        let mut words = words.into_iter().peekable();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            let joined = if word.starts_with("--") {
                word.split_once('=')
            } else {
                word.split_at_checked(2).filter(|(_, value)| !value.is_empty())
            };
            flags.push(match joined {
                _ if !is_flag(&word) => Self::Operand(word),
                _ if SWITCHES.contains(&word.as_str()) => Self::new(&word, String::new()),
                Some((name, value)) => Self::new(name, value.into()),
                None => Self::new(&word, words.next_if(|next| !is_flag(next)).unwrap_or_default()),
            });
        }
        flags
    }

    fn new(name: &str, value: String) -> Self {
        let (key, setting) = value.split_once('=').unwrap_or((&value, "yes"));
        match (name, &*key.replace('_', "-")) {
            ("--cfg", _) => Self::Cfg(value),
            ("-O", _) => Self::Optimised(true),
            ("-C" | "--codegen", "opt-level") => Self::Optimised(setting != "0"),
            ("-C" | "--codegen", "debug-assertions") => {
                Self::DebugAssertions(matches!(setting, "y" | "yes" | "on" | "true"))
            }
            ("-C" | "--codegen", "panic") => Self::Panic(setting.into()),
            ("-C" | "--codegen", "target-cpu" | "target-feature") => Self::Processor(value),
            _ => Self::Other(name.into(), value),
        }
    }
}

//! What libc's build script sets on each target. libc is part of the platform, so we know that.

#[rustfmt::skip]
mod table;

use layout_core::{Target, TargetSet};

/// The options that one version of the script sets, given no setting of the user's.
#[derive(Debug)]
pub struct Script {
    /// Of the script's text, without carriage returns.
    hash: u64,
    /// Each option that it may set, and the triples that get it, with spaces between. `*` is all of
    /// them, and `?` says that the machine that builds decides, as by its version of Emscripten.
    options: &'static [(&'static str, &'static str)],
}

impl Script {
    /// The table's entry for a `build.rs` with this text.
    pub fn find(text: &str) -> Option<&'static Self> {
        let hash = Self::hash(text);
        table::SCRIPTS.iter().find(|script| script.hash == hash)
    }

    pub fn hash(text: &str) -> u64 {
        layout_core::text::hash(&text.replace('\r', ""))
    }

    pub fn options(&self) -> impl Iterator<Item = &'static str> {
        self.options.iter().map(|(option, _)| *option)
    }

    /// The targets on which it sets an option; `None` if the option is none of its own, or does not
    /// follow from the target.
    pub fn targets(&self, option: &str) -> Option<TargetSet> {
        let (_, triples) = self.options.iter().find(|(own, _)| *own == option)?;
        Some(match *triples {
            "?" => return None,
            "*" => TargetSet::ALL,
            _ => triples.split(' ').filter_map(|triple| Target::find(triple).ok()).collect(),
        })
    }

    /// Whether a `cfg` option or an environment variable is one by which users steer libc's scripts.
    pub fn is_steered_by(name: &str) -> bool {
        name.starts_with("libc_unstable_") || name.starts_with("RUST_LIBC_UNSTABLE_") || name == "LIBC_CI"
    }

    /// Whether these are the options that it sets for a target. If not, the user has steered it.
    pub fn sets(&self, target: &Target, options: &[&str]) -> bool {
        let is_set = |option: &str| self.targets(option).is_some_and(|targets| targets.contains(target));
        options.iter().all(|option| is_set(option) || self.options.contains(&(option, "?")))
            && self.options.iter().all(|(option, _)| options.contains(option) || !is_set(option))
    }
}

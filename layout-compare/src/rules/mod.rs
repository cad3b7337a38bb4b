//! What the user's settings say about a comparison.

mod apply;
mod index;

use std::fmt;

use layout_core::text::matches_pattern;

pub(crate) use self::apply::{Applied, FieldNote, FieldPath, apply, cut_to_prefix};
pub(crate) use self::index::RuleIndex;
use crate::{Accepted, names};

/// Every setting that decides a verdict, on one target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// What C's names may start with and Rust's leave out.
    pub prefixes: Vec<String>,
    /// Of two that rename one thing, the later wins.
    pub exceptions: Vec<Rule>,
    /// The items that were asked for, each of which must be compared. With none, all are asked for.
    pub names: Vec<String>,
    /// Compare functions, statics, constants and aliases too, and what the pointers in types point to.
    pub all: bool,
    /// Count warnings and notes as mismatches.
    pub strict: bool,
    /// Refuse an item that has no partner.
    pub deny_unmatched: bool,
    /// The procedural macros that leave their items' layouts and signatures alone.
    pub inert_attributes: Vec<String>,
    pub accepted: Vec<Accepted>,
    /// The structs that may end sooner or later than in an earlier release.
    pub growable: Vec<String>,
}

/// An exception for an item or a field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule {
    /// A Rust item's name or the end of its path, in which `*` stands for anything.
    pub item: String,
    /// A field or a variant.
    pub field: Option<String>,
    pub action: Action,
    /// It is the workspace's, and so may be meant for another member.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// With the reason.
    Skip(String),
    /// With C's name.
    Rename(String),
    /// Compare only the size and the alignment.
    Opaque,
    /// The Rust struct may go on after C's ends.
    CIsPrefix,
    /// The Rust struct may end before C's does.
    RustIsPrefix,
}

impl Rules {
    /// Adds narrower settings. Their `names` replace these, `all` stays, and the rest adds up.
    pub fn overlay(&mut self, other: &Self) {
        if !other.names.is_empty() {
            self.names.clone_from(&other.names);
        }
        self.prefixes.extend_from_slice(&other.prefixes);
        self.exceptions.extend_from_slice(&other.exceptions);
        self.inert_attributes.extend_from_slice(&other.inert_attributes);
        self.accepted.extend_from_slice(&other.accepted);
        self.growable.extend_from_slice(&other.growable);
        self.strict |= other.strict;
        self.deny_unmatched |= other.deny_unmatched;
    }

    /// The name to look for in C, given a Rust type's path.
    pub fn c_name_of<'a>(&'a self, path: &'a str) -> &'a str {
        RuleIndex::new(self).renamed(path).unwrap_or(names::bare(path))
    }
}

impl Rule {
    /// `subject` is `Type` or `Type.field`. An error is a message for the user.
    pub fn new(subject: &str, action: Action) -> Result<Self, String> {
        let (item, field) = match subject.split_once('.') {
            Some((item, field)) => (item, Some(field)),
            None => (subject, None),
        };
        if item.is_empty() || field == Some("") {
            return Err(format!("`{subject}` is neither `Type` nor `Type.field`"));
        }
        match &action {
            Action::Skip(reason) if reason.trim().is_empty() => {
                Err(format!("the skip of `{subject}` needs a reason"))
            }
            Action::Rename(name) if name.is_empty() => {
                Err(format!("the rename of `{subject}` needs C's name"))
            }
            Action::Opaque | Action::CIsPrefix | Action::RustIsPrefix if field.is_some() => {
                Err(format!("`{subject}` is a field; name a type"))
            }
            _ => {
                let plain = |name: &str| name.trim_start_matches("r#").to_owned();
                Ok(Self { item: plain(item), field: field.map(plain), action, is_shared: false })
            }
        }
    }

    /// Whether it is about the item with this path.
    pub fn names_item(&self, path: &str) -> bool {
        let mut end = path.split('<').next().unwrap_or(path);
        while !matches_pattern(&self.item, end) {
            let Some((_, rest)) = end.split_once("::") else { return false };
            end = rest;
        }
        true
    }

    /// Whether it may be for an item that only other features or targets have. `ask` says so of a
    /// type's name and a field's.
    pub fn may_be_dormant(&self, ask: &dyn Fn(&str, Option<&str>) -> bool) -> bool {
        let name = names::bare(&self.item);
        name.contains('*') || ask(name, self.field.as_deref())
    }

    /// `Type` or `Type.field`.
    pub fn subject(&self) -> String {
        match &self.field {
            Some(field) => format!("{}.{field}", self.item),
            None => self.item.clone(),
        }
    }
}

impl Action {
    /// Its key in the settings.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Skip(_) => "skip",
            Self::Rename(_) => "rename",
            Self::Opaque => "opaque",
            Self::CIsPrefix => "c-is-prefix",
            Self::RustIsPrefix => "rust-is-prefix",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.action.name(), self.subject())
    }
}

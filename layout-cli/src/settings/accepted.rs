//! `abi-accepted.toml`: the findings that the user knows of, with the targets that have each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use layout_compare::Accepted;
use layout_core::Target;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::text_file;

const NAME: &str = "abi-accepted.toml";
const BANNER: &str = "# Known findings, written by `--accept`. Remove one to have it fail again.";

#[derive(Debug, Default)]
pub struct AcceptedFile {
    pub path: PathBuf,
    /// Whether `breaking`'s entries are meant, and not `check`'s.
    pub is_for_breaks: bool,
    by_target: ByTarget,
}

/// By whether they are `breaking`'s and by triple, in order. One that is there twice accepts two findings.
type ByTarget = BTreeMap<(bool, &'static str), Vec<Accepted>>;

/// `T` is a target.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, bound(deserialize = "T: Deserialize<'de>"))]
struct Document<T> {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    finding: Vec<Entry<T>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "break")]
    breaks: Vec<Entry<T>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry<T> {
    item: String,
    kind: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    member: String,
    cause: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    rust: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    c: String,
    /// A break has these in place of `c` and `rust`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    old: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    new: String,
    targets: Vec<T>,
}

impl AcceptedFile {
    /// The one in the directory of this file. It is empty if there is none.
    pub fn beside(file: &Path) -> Result<Self> {
        let path = file.with_file_name(NAME);
        let by_target = if path.exists() {
            text_file::read_text(&path).and_then(|text| parse(&text))
        } else {
            Ok(BTreeMap::new())
        };
        let context = || {
            format!(
                "cannot use {}; mend it, or remove it and run `target-layout check --accept`",
                path.display()
            )
        };
        Ok(Self { by_target: by_target.with_context(context)?, path, is_for_breaks: false })
    }

    pub fn on(&self, target: &Target) -> Vec<Accepted> {
        self.by_target.get(&(self.is_for_breaks, target.triple())).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, target: &'static Target, mut all: Vec<Accepted>) {
        all.sort();
        self.by_target.insert((self.is_for_breaks, target.triple()), all);
    }

    /// Replaces the file all at once. With nothing to hold, none is made.
    pub fn write(&self) -> Result<()> {
        let mut merged = BTreeMap::<_, BTreeSet<_>>::new();
        for (&(is_break, triple), all) in &self.by_target {
            for (repeat, accepted) in all.chunk_by(|a, b| a == b).flat_map(|equal| equal.iter().enumerate()) {
                merged.entry((is_break, accepted, repeat)).or_default().insert(triple);
            }
        }
        if merged.is_empty() && !self.path.exists() {
            return Ok(());
        }
        let mut document = Document { finding: Vec::new(), breaks: Vec::new() };
        for ((is_break, accepted, _), targets) in merged {
            let Accepted { item, kind, member, cause, rust, c } = accepted.clone();
            let values = (rust, c);
            let none = Default::default();
            let ((rust, c), (new, old)) = if is_break { (none, values) } else { (values, none) };
            let list = if is_break { &mut document.breaks } else { &mut document.finding };
            list.push(Entry {
                item,
                kind,
                member,
                cause,
                rust,
                c,
                old,
                new,
                targets: targets.into_iter().collect(),
            });
        }
        let text = toml::to_string(&document)?;
        text_file::replace(&self.path, &format!("{BANNER}\n\n{text}"))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn parse(text: &str) -> Result<ByTarget> {
    let mut by_target = ByTarget::new();
    let Document { finding, breaks } = toml::from_str::<Document<Spanned<String>>>(text)?;
    for (is_break, entry) in
        finding.into_iter().map(|it| (false, it)).chain(breaks.into_iter().map(|it| (true, it)))
    {
        let Entry { item, kind, member, cause, rust, c, old, new, targets } = entry;
        let (rust, c) = if is_break { (new, old) } else { (rust, c) };
        let accepted = Accepted { item, kind, member, cause, rust, c };
        for triple in targets {
            let line = || text.bytes().take(triple.span().start).filter(|&byte| byte == b'\n').count() + 1;
            let target =
                Target::find(triple.get_ref()).map_err(|error| anyhow!("line {}: {error}", line()))?;
            by_target.entry((is_break, target.triple())).or_default().push(accepted.clone());
        }
    }
    by_target.values_mut().for_each(|all| all.sort());
    Ok(by_target)
}

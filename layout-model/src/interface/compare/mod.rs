//! Judges each Rust item by its C partner.
//!
//! `calls` compares signatures, with `records` for what is passed by value and `quirks` for where the
//! compilers disagree. `pointees` follows pointers, `data` has statics, aliases and types, and
//! `values` has constants.

mod calls;
mod data;
mod graph;
mod pointees;
mod quirks;
mod records;
mod values;

use std::collections::{HashMap, HashSet};

use layout_core::Target;

use self::graph::Flat;
use super::partners::{Partner, Partners, without_byte_count};
use super::{Abi, Body, FormId, FormKind, Interface, Item, ItemKind, Linkage, Part};
use crate::Workspace;

pub struct Outcome<'a> {
    pub rust: &'a Item,
    pub c: Option<&'a Item>,
    /// The two names differ in case or underscores.
    pub is_loose: bool,
    pub verdict: Verdict<'a>,
}

pub enum Verdict<'a> {
    /// The gravest first. With none, the two agree.
    Compared(Vec<Finding<'a>>),
    Unmatched,
    Unresolved(String),
    Skipped(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Mismatch,
    /// We cannot tell.
    Unresolved,
    Warning,
    /// A variant that has no enumerator.
    Unmatched,
}

#[derive(Clone, Debug)]
pub struct Finding<'a> {
    pub severity: Severity,
    pub cause: &'static str,
    /// What in the item it is about, as in `the pointee of parameter 2 of `.
    subject: String,
    /// `is 8 bytes in Rust but 4 bytes in C`
    predicate: String,
    pub help: Option<&'static str>,
    /// The parameter at fault, counted from 0, or with `Some(None)`, the result.
    pub slot: Option<Option<usize>>,
    /// The field or the variant at fault.
    pub member: Option<String>,
    /// The field in Rust and in C.
    pub parts: Option<(&'a Part, &'a Part)>,
}

type Found<'a> = Option<Finding<'a>>;

impl Finding<'_> {
    fn new(severity: Severity, cause: &'static str, predicate: impl Into<String>) -> Self {
        let subject = String::new();
        let predicate = predicate.into();
        Self { severity, cause, subject, predicate, help: None, slot: None, member: None, parts: None }
    }

    fn mismatch(cause: &'static str, predicate: impl Into<String>) -> Self {
        Self::new(Severity::Mismatch, cause, predicate)
    }

    fn warning(cause: &'static str, predicate: impl Into<String>) -> Self {
        Self::new(Severity::Warning, cause, predicate)
    }

    fn unresolved(reason: impl std::fmt::Display) -> Self {
        Self::new(Severity::Unresolved, "unresolved", format!("cannot be checked: {reason}"))
    }

    fn helped(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    /// The same finding, of what holds its subject as `what`.
    fn within(mut self, what: &str) -> Self {
        self.subject += what;
        self.subject += " of ";
        Self { parts: None, ..self }
    }

    /// One sentence, with no full stop.
    pub fn message(&self, item: &Item) -> String {
        let member = self.member.as_ref().map(|member| format!("::{member}")).unwrap_or_default();
        format!("{}`{}{member}` {}", self.subject, item.title(), self.predicate)
    }
}

fn gravest<'a>(found: impl IntoIterator<Item = Finding<'a>>) -> Found<'a> {
    found.into_iter().min_by_key(|finding| finding.severity)
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

struct Comparer<'a, 'w> {
    rust: &'a Interface,
    c: &'a Interface,
    abi: Abi,
    prefixes: &'w [&'w str],
    partners: &'w Partners<'a>,
    graphs: &'w [Flat<'a>; 2],
    layouts: Workspace<'w>,
    /// The Rust records whose pointers are compared as items of their own.
    listed: HashSet<FormId>,
    /// What was found behind each pair of pointers.
    pointees: HashMap<(FormId, FormId), Found<'a>>,
    depth: usize,
}

/// Compares every item of `rust`. C's names may start with one of `prefixes` where Rust's do not.
/// It recurses as deep as the limits allow.
pub fn check<'a>(
    rust: &'a Interface,
    c: &'a Interface,
    target: &'static Target,
    prefixes: &'a [&'a str],
) -> Vec<Outcome<'a>> {
    let abi = Abi::of(target);
    let partners = Partners::new(rust, c, abi, prefixes);
    let graphs = [Flat::of(rust), Flat::of(c)];
    let found: Vec<_> = rust.items.iter().map(|item| (item, partners.of(item, rust))).collect();
    let listed =
        found.iter().filter(|(item, it)| item.kind == ItemKind::Type && matches!(it, Partner::Item { .. }));
    let mut comparer = Comparer {
        rust,
        c,
        abi,
        prefixes,
        partners: &partners,
        graphs: &graphs,
        layouts: Workspace::new(graphs[0].graph(), graphs[1].graph()),
        listed: listed.filter_map(|(item, _)| item.form()).collect(),
        pointees: HashMap::new(),
        depth: 0,
    };
    found.into_iter().map(|(item, partner)| comparer.outcome(item, partner)).collect()
}

impl<'a> Comparer<'a, '_> {
    fn outcome(&mut self, rust: &'a Item, partner: Partner<'a>) -> Outcome<'a> {
        let (c, is_loose, mut verdict) = match partner {
            Partner::Item { c, is_loose } => (Some(c), is_loose, self.items(rust, c)),
            Partner::Enumerator(c, enumerator) => (Some(c), false, self.enumerator(rust, c, enumerator)),
            Partner::Unclear(reason) => (None, false, Verdict::Unresolved(reason)),
            Partner::None => (None, false, self.variants_alone(rust)),
        };
        if let Verdict::Compared(found) = &mut verdict {
            found.sort_by_key(|finding| finding.severity);
        }
        Outcome { rust, c, is_loose, verdict }
    }

    fn items(&mut self, rust: &'a Item, c: &'a Item) -> Verdict<'a> {
        let found = match (&rust.body, &c.body) {
            (_, Body::RunTime(reason)) if rust.kind == ItemKind::Constant => {
                return Verdict::Skipped(reason.clone());
            }
            (_, Body::Function { .. } | Body::Static { .. }) if rust.kind == ItemKind::Constant => {
                return Verdict::Skipped(format!(
                    "in C it is a {}, whose value the library has",
                    c.kind.name()
                ));
            }
            (Body::Unresolved(reason) | Body::RunTime(reason), _) => {
                return Verdict::Unresolved(reason.clone());
            }
            (Body::Function { .. } | Body::Static { .. }, _) if c.kind == ItemKind::Constant => {
                let finding =
                    Finding::mismatch("symbol", "has no symbol in C, where it is a macro or a constant");
                vec![finding.helped("write it in Rust, or export it from a C file of your own")]
            }
            (_, Body::Unresolved(reason)) => return Verdict::Unresolved(format!("in C, {reason}")),
            (Body::Constant(ours), Body::Constant(theirs)) => {
                values::compare(ours, theirs).into_iter().collect()
            }
            (Body::Type(ours), Body::Type(theirs)) if rust.kind == ItemKind::Alias => {
                return self.alias(*ours, *theirs);
            }
            (Body::Type(ours), Body::Type(theirs)) => self.definition(rust, *ours, *theirs),
            (Body::Function { form: ours, linkage }, Body::Function { form: theirs, .. }) => {
                let is_export = matches!(linkage, Linkage::Export(_));
                let mut found = self.signatures(*ours, *theirs, &rust.declaration.parameters, is_export);
                // A convention decorates the symbol too.
                if found.iter().all(|finding| finding.cause != "convention") {
                    found.splice(..0, self.symbols(rust, c));
                }
                found
            }
            (Body::Static { .. }, Body::Static { .. }) => {
                self.symbols(rust, c).into_iter().chain(self.statics(&rust.body, &c.body)).collect()
            }
            _ => {
                let ours = rust.kind.name();
                let theirs = c.kind.name();
                vec![Finding::mismatch("kind", format!("is a {ours} in Rust but a {theirs} in C"))]
            }
        };
        Verdict::Compared(found)
    }

    fn symbols(&self, rust: &Item, c: &Item) -> Found<'a> {
        let Some(theirs) = c.symbol() else {
            let finding = Finding::mismatch("symbol", "has no symbol in C, where it is `static`");
            return Some(finding.helped("write it in Rust, or export it from a C file of your own"));
        };
        let convention = match &self.rust[rust.form()?].kind {
            FormKind::Function(signature) => signature.convention.as_str(),
            _ => "C",
        };
        let written = rust.symbol()?;
        let ours = self.abi.decorated(rust.symbol()?, convention);
        // The count follows from the parameters, which are compared.
        let is_counted = self.abi.is_windows
            && !written.starts_with('\u{1}')
            && matches!(convention, "stdcall" | "fastcall" | "vectorcall");
        let is_same = match is_counted {
            true => ours == without_byte_count(theirs) && ours != theirs,
            false => ours == theirs,
        };
        if let Some((name, version)) = ours.split_once('@').filter(|_| !self.abi.is_windows)
            && name == theirs
        {
            return Some(Finding::warning(
                "symbol-version",
                format!("asks for the version `{version}` in Rust, which C does not show"),
            ));
        }
        let count = if is_counted { "@…" } else { "" };
        (!is_same).then(|| {
            Finding::mismatch("symbol", format!("is the symbol `{ours}{count}` in Rust but `{theirs}` in C"))
                .helped("give C's symbol with `link_name`, or with `export_name` for what Rust defines")
        })
    }
}

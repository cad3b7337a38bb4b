//! Statics, aliases, and what a type has beyond its layout.

use layout_check::compare::Kind;

use super::calls::{scalars, unlike};
use super::{Comparer, Finding, Found, Verdict, gravest};
use crate::interface::{Body, FormId, FormKind, Item};

impl<'a> Comparer<'a, '_> {
    pub(super) fn statics(&mut self, rust: &Body, c: &Body) -> Vec<Finding<'a>> {
        let (
            &Body::Static { form: ours, is_mutable, is_thread_local, .. },
            &Body::Static {
                form: theirs, is_mutable: is_mutable_in_c, is_thread_local: is_local_in_c, ..
            },
        ) = (rust, c)
        else {
            return Vec::new();
        };
        let mut found = Vec::new();
        if is_thread_local != is_local_in_c {
            let (is, is_not) = if is_thread_local { ("Rust", "C") } else { ("C", "Rust") };
            let finding =
                Finding::mismatch("thread-local", format!("is thread-local in {is} but not in {is_not}"));
            found.push(finding.helped("reach it through a C function"));
        }
        found.extend(self.variable(ours, theirs));
        if is_mutable != is_mutable_in_c {
            let predicate = match is_mutable {
                true => "is mutable in Rust but `const` in C",
                false => "is immutable in Rust, but C may change it",
            };
            found.push(Finding::warning("mutability", predicate));
        }
        found
    }

    fn variable(&mut self, ours: FormId, theirs: FormId) -> Found<'a> {
        let a = &self.rust[ours];
        let b = &self.c[theirs];
        let is_array = |kind: &FormKind| matches!(kind, FormKind::Array { .. });
        match (&a.kind, &b.kind) {
            (FormKind::Pointer { .. }, FormKind::Array { .. })
            | (FormKind::Array { .. }, FormKind::Pointer { .. }) => {
                Some(unlike(a, b).helped("an array's symbol is its first element, and holds no address"))
            }
            // Only its address is of use.
            (_, FormKind::Opaque(_)) if b.doubt().is_none() && self.is_handle(ours) => None,
            (_, &FormKind::Array { element, len }) if len == 0 || (is_array(&a.kind) && a.size == 0) => {
                let ours = if let FormKind::Array { element, .. } = a.kind { element } else { ours };
                Some(self.stored(ours, element)?.within("an element"))
            }
            _ => self.stored(ours, theirs),
        }
    }

    /// Two types as they lie in memory.
    fn stored(&mut self, ours: FormId, theirs: FormId) -> Found<'a> {
        let a = &self.rust[ours];
        let b = &self.c[theirs];
        if let Some(finding) = self.without_layout(ours, theirs) {
            return Some(finding);
        }
        let is_plain = a.scalar().is_some()
            && matches!(b.scalar(), Some(kind) if kind != Kind::OtherFloat && kind != Kind::Opaque && kind != Kind::Vector);
        let outer = if is_plain { scalars(a, b) } else { self.layout(ours, theirs) };
        gravest(outer.into_iter().chain(self.members_within(ours, theirs)))
    }

    pub(super) fn alias(&mut self, ours: FormId, theirs: FormId) -> Verdict<'a> {
        let a = &self.rust[ours];
        let b = &self.c[theirs];
        let is_hidden = matches!(b.kind, FormKind::Opaque(_)) && b.doubt().is_none();
        let found = match (&a.kind, &b.kind) {
            (FormKind::Void, FormKind::Void) => None,
            // Rust has no name for a function's type but that of a pointer to it.
            (&FormKind::Pointer { to, .. }, FormKind::Function(_))
                if matches!(self.rust[to].kind, FormKind::Function(_)) =>
            {
                gravest(self.signatures(to, theirs, &[], false))
            }
            _ if self.is_handle(ours) && (is_hidden || b.is_record() || matches!(b.kind, FormKind::Void)) => {
                return Verdict::Skipped("an opaque handle in Rust, with no bytes to compare".into());
            }
            _ if is_hidden && a.scalar() != Some(Kind::Pointer) => {
                return Verdict::Skipped("opaque in C, with no bytes to compare".into());
            }
            (_, FormKind::Void | FormKind::Function(_)) if a.doubt().is_none() => Some(unlike(a, b)),
            _ if is_hidden => Some(unlike(a, b)),
            _ => self.stored(ours, theirs),
        };
        Verdict::Compared(found.into_iter().collect())
    }

    /// A struct's pointers, or an enum's values. Its layout is compared apart.
    pub(super) fn definition(&mut self, rust: &Item, ours: FormId, theirs: FormId) -> Vec<Finding<'a>> {
        match self.rust[ours].kind {
            FormKind::Enum { .. } => self.variants(rust, ours, Some(theirs)),
            _ => self.members(ours, theirs),
        }
    }
}

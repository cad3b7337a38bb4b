//! Records that are passed by value, where the same bytes are not enough.

use layout_check::compare::Kind;

use super::calls::{scalars, unlike};
use super::{Comparer, Finding, Found, Severity, gravest, quirks};
use crate::interface::{Form, FormId, FormKind, Interface, Part};
use crate::limits::INTERFACE_PARTS;

/// What a record holds, however deep. An array counts as its first two elements.
#[derive(Default)]
pub(super) struct Contents<'a> {
    /// With their offsets.
    pub scalars: Vec<(u64, &'a Form)>,
    /// Itself, and each record and array in it.
    pub groups: Vec<&'a Form>,
    pub has_bit_fields: bool,
    pub is_over_aligned: bool,
}

impl<'a> Contents<'a> {
    /// `None` past the limit.
    pub fn of(interface: &'a Interface, form: FormId) -> Option<Self> {
        let mut all = Self::default();
        let mut pending = vec![(0, form)];
        while let Some((offset, id)) = pending.pop() {
            let form = &interface[id];
            match &form.kind {
                FormKind::Array { element, len } => {
                    pending.extend(
                        (0..2.min(*len)).map(|at| (offset + at * interface[*element].size, *element)),
                    );
                    all.groups.push(form);
                }
                FormKind::Record { parts, .. } => {
                    pending.extend(parts.iter().rev().map(|part| (offset + part.offset, part.form)));
                    all.groups.push(form);
                    all.has_bit_fields |= parts.iter().any(|part| part.bits.is_some());
                    all.is_over_aligned |=
                        parts.iter().all(|part| interface[part.form].align < form.align) && form.align > 1;
                }
                _ if form.size > 0 => all.scalars.push((offset, form)),
                _ => {}
            }
            if all.scalars.len() + all.groups.len() + pending.len() > INTERFACE_PARTS {
                return None;
            }
        }
        Some(all)
    }

    pub fn floats(&self) -> usize {
        self.scalars.iter().filter(|(_, form)| form.is_float()).count()
    }

    /// Whether an attribute aligns it beyond 4, for which i686 MSVC passes it by address.
    pub fn asks_alignment(&self) -> bool {
        self.groups.iter().any(|group| group.asks_alignment && group.align > 4)
    }

    /// Whether it has only integers and pointers, each at a multiple of its alignment.
    fn is_plain(&self) -> bool {
        let is_plain = |form: &Form| form.is_integer() || form.scalar() == Some(Kind::Pointer);
        self.scalars.iter().all(|(offset, form)| is_plain(form) && offset % form.align == 0)
    }
}

/// What is inside records of one member that add no bytes.
pub(super) fn unwrapped(interface: &Interface, mut id: FormId) -> FormId {
    while let [only] = solid(interface, id)[..]
        && only.bits.is_none()
        && interface[only.form].size == interface[id].size
    {
        id = only.form;
    }
    id
}

/// The members that have bytes.
fn solid(interface: &Interface, id: FormId) -> Vec<&Part> {
    interface[id].parts().iter().filter(|part| interface[part.form].size > 0).collect()
}

impl<'a> Comparer<'a, '_> {
    /// At least one of the two is a record.
    pub(super) fn by_value(&mut self, ours: FormId, theirs: FormId, is_result: bool) -> Found<'a> {
        let a = &self.rust[ours];
        let b = &self.c[theirs];
        let (Some(in_rust), Some(in_c)) = (Contents::of(self.rust, ours), Contents::of(self.c, theirs))
        else {
            return Some(Finding::unresolved(format!(
                "it has over {INTERFACE_PARTS} parts, which is the limit"
            )));
        };
        if !a.is_record() || !b.is_record() {
            let ours = unwrapped(self.rust, ours);
            let theirs = unwrapped(self.c, theirs);
            let inner = &self.rust[ours];
            let other = &self.c[theirs];
            if inner.scalar().is_none() || other.scalar().is_none() {
                return Some(unlike(a, b));
            }
            let is_plain = a.align == inner.align
                && b.align == other.align
                && !in_rust
                    .groups
                    .iter()
                    .chain(&in_c.groups)
                    .any(|group| group.is_union() || group.size == 0);
            let inside = scalars(inner, other).or_else(|| self.pointers(ours, theirs));
            let call = if is_plain { self.wrapping(other, is_result) } else { None }.unwrap_or_else(|| {
                let is_same = is_plain && self.abi.is_measured();
                Finding {
                    severity: if is_same { Severity::Warning } else { Severity::Mismatch },
                    ..unlike(a, b)
                }
            });
            let call = Finding { predicate: unlike(a, b).predicate, cause: "wrapper", ..call };
            return gravest(
                inside.into_iter().chain([call.helped("only `repr(transparent)` is passed as its field")]),
            );
        }
        let mut found = Vec::from_iter(self.layout(ours, theirs));
        let may_regroup = in_rust.is_plain()
            && in_c.is_plain()
            && in_rust.is_over_aligned == in_c.is_over_aligned
            && self.abi.arch != "wasm32";
        if !in_c.has_bit_fields && !may_regroup && !self.is_same_tree(ours, theirs) {
            let predicate =
                "is passed by value, and is not made of the same scalars in the same groups as in C";
            found.push(
                Finding::mismatch("by-value", predicate)
                    .helped("mirror each of C's members, with no padding"),
            );
        }
        if self.abi.arch == "x86"
            && self.abi.is_msvc
            && !is_result
            && in_rust.asks_alignment() != in_c.asks_alignment()
        {
            let predicate = "has an alignment attribute on one side only, and this target passes such a record by address";
            found.push(
                Finding::mismatch("by-value", predicate)
                    .helped("give it `repr(align(N))` where C has an attribute"),
            );
        }
        found.extend(quirks::of_record(self.abi, (self.c, b, &in_c), is_result));
        // A stand-in may have what C's record lacks.
        found.extend(quirks::of_record(self.abi, (self.rust, a, &in_rust), is_result));
        found.extend(self.members_within(ours, theirs));
        gravest(found)
    }

    /// What is amiss, if a record of just this scalar is not passed as the scalar is.
    pub(super) fn wrapping(&self, scalar: &Form, is_result: bool) -> Found<'a> {
        match quirks::passes_wrapper_alike(self.abi, scalar, is_result) {
            Some(true) => None,
            Some(false) => {
                Some(Finding::mismatch("wrapper", "is passed as a record in Rust but as a scalar in C"))
            }
            None => Some(Finding::new(Severity::Unresolved, "wrapper", quirks::UNMEASURED)),
        }
    }

    /// Both have been counted, so it visits no more than the square of the limit.
    fn is_same_tree(&self, ours: FormId, theirs: FormId) -> bool {
        let a = &self.rust[ours];
        let b = &self.c[theirs];
        if a.size != b.size {
            return false;
        }
        match (&a.kind, &b.kind) {
            (FormKind::Array { element: ours, len }, FormKind::Array { element: theirs, len: other }) => {
                len == other && self.is_same_tree(*ours, *theirs)
            }
            (FormKind::Record { .. }, FormKind::Record { .. }) => {
                let ours = solid(self.rust, ours);
                let theirs = solid(self.c, theirs);
                let is_same = |x: &Part, y: &Part| x.offset == y.offset && self.is_same_tree(x.form, y.form);
                if a.align != b.align || a.is_union() != b.is_union() || ours.len() != theirs.len() {
                    return false;
                }
                if !a.is_union() {
                    return ours.iter().zip(&theirs).all(|(x, y)| is_same(x, y));
                }
                let mut left = theirs;
                ours.iter()
                    .all(|x| left.iter().position(|y| is_same(x, y)).map(|at| left.remove(at)).is_some())
            }
            _ => scalars(a, b).is_none_or(|finding| finding.severity == Severity::Warning),
        }
    }
}

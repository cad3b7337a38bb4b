//! Two types as they lie in memory. They agree only in one of the ways that are listed here.

use layout_model::collections::sort_by_key;
use layout_model::limits::C_NESTING;
use layout_model::{Layout, LayoutKind, Pointer, ScalarClass};

use super::flow::{Chance, Flow};
use super::{Walk, name_of};
use crate::calls::compare_scalars;
use crate::class::{describe, is_void, scalar_class};
use crate::comparer::{is_handle, is_hidden, is_in_doubt};
use crate::difference::{Difference, Found};
use crate::{Cause, Fact, Step};

pub(super) fn within(step: Step, all: Vec<Difference>) -> impl Iterator<Item = Difference> {
    all.into_iter().map(move |difference| difference.within(step.clone()))
}

pub(super) fn sizes(cause: Cause, old: &Layout, new: &Layout) -> Found {
    (old.size != new.size)
        .then(|| Difference::between(cause, Fact::bytes(new.size.bytes()), Fact::bytes(old.size.bytes())))
}

pub(super) fn kinds(old: &Layout, new: &Layout) -> Difference {
    Difference::between(Cause::NewKind, describe(new), describe(old))
}

/// The refusal if either type may have a layout that is not known.
pub(super) fn in_doubt(old: &Layout, new: &Layout) -> Found {
    let (layout, release) =
        [(new, "new"), (old, "old")].into_iter().find(|(layout, _)| is_in_doubt(layout))?;
    let reason = format!("in the {release} release, {}", layout.unresolved()?.reason);
    Some(Difference::in_rust(Cause::Unresolved, reason))
}

fn is_enum(layout: &Layout) -> bool {
    matches!(layout.kind, LayoutKind::Enum { .. })
}

impl<'a> Walk<'a> {
    /// `is_held` is false directly behind a pointer.
    pub(super) fn values(
        &mut self,
        old: &'a Layout,
        new: &'a Layout,
        flow: Flow,
        is_held: bool,
    ) -> Vec<Difference> {
        self.reached.insert(name_of(old));
        if let Some(refusal) = in_doubt(old, new) {
            return vec![refusal];
        }
        let are_definitions = (old.is_record() && new.is_record()) || (is_enum(old) && is_enum(new));
        match (&old.kind, &new.kind) {
            _ if is_hidden(old) => vec![Difference::in_c(Cause::Unpromised, "a type with no defined layout")],
            _ if is_hidden(new) => vec![Difference::new(Cause::LayoutGone)],
            _ if are_definitions && name_of(old).is_empty() => self.definitions(old, new, flow, false),
            _ if are_definitions => {
                self.pair(old, new, flow, is_held);
                Vec::new()
            }
            (LayoutKind::Void, LayoutKind::Void) => Vec::new(),
            (LayoutKind::Array { element, len }, LayoutKind::Array { element: other, len: other_len })
                if len == other_len =>
            {
                within(Step::Element, self.values(element, other, flow, true)).collect()
            }
            (LayoutKind::Pointer(from), LayoutKind::Pointer(to)) if old.size == new.size => {
                self.pointers(*from, *to, flow)
            }
            _ if scalar_class(old).is_some() && scalar_class(new).is_some() => scalars(old, new, flow),
            _ if is_void(old) || is_void(new) => vec![kinds(old, new)],
            _ => {
                sizes(Cause::NewSize, old, new).map_or_else(|| self.regrouped(old, new, flow), |it| vec![it])
            }
        }
    }

    pub(super) fn definitions(
        &mut self,
        old: &'a Layout,
        new: &'a Layout,
        flow: Flow,
        may_grow: bool,
    ) -> Vec<Difference> {
        if is_enum(old) {
            super::enums::compare(old, new, flow)
        } else {
            self.records(old, new, flow, may_grow)
        }
    }

    fn pointers(&mut self, old: Pointer, new: Pointer, flow: Flow) -> Vec<Difference> {
        let null = match (old.may_be_null, new.may_be_null) {
            (true, false) => flow.without("null"),
            (false, true) => flow.with("null"),
            _ => None,
        };
        let from = &**self.old.pointee(old);
        let to = &**self.new.pointee(new);
        let is_code = from.signature().is_some();
        let receiver = if old.is_const { flow.inward } else { flow.outward };
        let is_written =
            old.is_const != new.is_const && receiver == Chance::Surely && !is_code && !is_handle(from);
        let flow = if old.is_const || is_code { flow } else { flow.writable() };
        let key = (from.address(), to.address(), flow);
        if !self.behind.contains_key(&key) {
            // A cycle adds nothing to what is found on the way round it.
            self.behind.insert(key, Vec::new());
            self.depth += 1;
            let mut found = self.pointees(from, to, flow);
            self.depth -= 1;
            // Callbacks that take callbacks would otherwise double them at each level.
            sort_by_key(&mut found, Difference::level);
            if found.len() > crate::limits::FINDINGS_PER_PART {
                found.truncate(crate::limits::FINDINGS_PER_PART - 1);
                found.push(Difference::in_rust(
                    Cause::TooManyFindings,
                    crate::limits::FINDINGS_PER_PART as u64,
                ));
            }
            self.behind.insert(key, found);
        }
        let own = null.into_iter().chain(is_written.then(|| Difference::new(Cause::NowWritten)));
        own.chain(self.behind[&key].iter().cloned()).collect()
    }

    fn pointees(&mut self, old: &'a Layout, new: &'a Layout, flow: Flow) -> Vec<Difference> {
        self.reached.insert(name_of(old));
        let found = match (old.signature(), new.signature()) {
            _ if self.depth > C_NESTING => {
                vec![Difference::in_rust(Cause::TooManyPointers, C_NESTING as u64)]
            }
            (Some(old), Some(new)) => return self.signatures(old, new, flow),
            _ if is_in_doubt(old) || is_in_doubt(new) => Vec::from_iter(in_doubt(old, new)),
            (Some(_), None) | (None, Some(_)) => vec![kinds(old, new)],
            _ if is_void(old) && !is_handle(new) && flow.inward == Chance::Surely => {
                vec![Difference::in_rust(Cause::LayoutAssumed, describe(new))]
            }
            // An old program has only the address.
            _ if is_handle(old) => Vec::from_iter(self.handles(old, new)),
            _ if is_handle(new) => vec![Difference {
                origin: old.identifiers.first().cloned(),
                ..Difference::new(Cause::LayoutGone)
            }],
            _ => self.values(old, new, flow, false),
        };
        within(Step::Pointee, found).collect()
    }

    /// A handle may be renamed, but all its uses must still agree.
    fn handles(&mut self, old: &'a Layout, new: &'a Layout) -> Found {
        if is_void(old) || is_void(new) {
            return None;
        }
        let name = |layout: &'a Layout| {
            Some(name_of(layout)).filter(|it| !it.is_empty()).unwrap_or("an unnamed type")
        };
        let old = name(old);
        let new = name(new);
        self.handles.entry(old).or_default().push(new);
        self.successors
            .get(old)
            .filter(|successor| *successor != new)
            .map(|_| Difference::between(Cause::NewHandle, new, old))
    }
}

/// Two numbers, of which at most one is an enum.
fn scalars(old: &Layout, new: &Layout, flow: Flow) -> Vec<Difference> {
    let outer = compare_scalars(new, old).map(|difference| {
        let cause = match difference.cause {
            Cause::Size => Cause::NewSize,
            Cause::Sign => Cause::NewSign,
            _ => Cause::NewKind,
        };
        Difference { cause, origin: None, ..difference }
    });
    let values = |layout: &Layout| match &layout.kind {
        LayoutKind::Enum { variants, .. } => Some(variants.iter().map(|it| it.value).collect::<Vec<_>>()),
        LayoutKind::Scalar(ScalarClass::Bool) => Some(vec![0, 1]),
        _ => None,
    };
    let is_char = |layout: &Layout| matches!(layout.kind, LayoutKind::Scalar(ScalarClass::Char));
    let has_more = |one: &Layout, other: &Layout| match (values(one), values(other)) {
        (Some(one), Some(other)) => one.iter().any(|value| !other.contains(value)),
        (None, Some(_)) => true,
        (_, None) => is_char(other) && !is_char(one),
    };
    if outer.as_ref().is_some_and(|it| it.level().fails()) {
        return Vec::from_iter(outer);
    }
    let lost = has_more(old, new).then(|| flow.without(&format!("each value of {}", describe(old))));
    // The wider type does not show that the library makes any further value.
    let outward = Flow { outward: flow.outward.min(Chance::Maybe), ..flow };
    let gained = has_more(new, old).then(|| outward.with(&format!("any value of {}", describe(new))));
    outer.into_iter().chain(lost.flatten()).chain(gained.flatten()).collect()
}

//! Two signatures, both as rustc calls them.

use layout_model::{Layout, Signature};

use super::Walk;
use super::flow::{Chance, Flow};
use super::values::{in_doubt, within};
use crate::calls::{Callee, Contents, Role, is_same_tree, outline, passes_wrapper_alike, without_wrappers};
use crate::class::{describe, is_pointer, is_void, passes_as_integer, scalar_class};
use crate::difference::{Difference, Found};
use crate::limits::INTERFACE_PARTS;
use crate::{Cause, Fact, Step};

impl<'a> Walk<'a> {
    /// `flow` is the function's own: outward for one that the library defines.
    pub(super) fn signatures(
        &mut self,
        old: &'a Signature,
        new: &'a Signature,
        flow: Flow,
    ) -> Vec<Difference> {
        let mut found = Vec::new();
        if old.convention != new.convention {
            found.push(Difference::between(Cause::NewConvention, &*new.convention, &*old.convention));
        } else if old.convention == "Rust" {
            found.push(Difference::in_c(Cause::Unpromised, "its own calling convention"));
        }
        if (old.parameters.len(), old.is_variadic) != (new.parameters.len(), new.is_variadic) {
            let count = |it: &Signature| {
                format!(
                    "{}{}",
                    Fact::Count(it.parameters.len() as u64, "parameter"),
                    if it.is_variadic { " and `...`" } else { "" }
                )
            };
            let mut difference = Difference::between(Cause::NewParameters, count(new), count(old));
            difference.sides[0].kind = outline(new);
            difference.sides[1].kind = outline(old);
            found.push(difference);
        } else {
            for (index, (from, to)) in old.parameters.iter().zip(&new.parameters).enumerate() {
                let own = self.passed(from, to, flow.reversed(), Role::Argument, &old.convention);
                found.extend(within(Step::Parameter(index, String::new()), own));
            }
        }
        found.extend(self.results(old, new, flow));
        found
    }

    fn results(&mut self, old: &'a Signature, new: &'a Signature, flow: Flow) -> Vec<Difference> {
        let from = &*old.result;
        let to = &*new.result;
        let described = |it: &Signature| if it.never_returns { "`!`".into() } else { describe(&it.result) };
        let differ = |cause| vec![Difference::between(cause, described(new), described(old))];
        // Such a result is left in a register that a caller may ignore. In wasm the signatures must be equal.
        let is_ignorable = |layout: &Layout| {
            (passes_as_integer(layout) || is_pointer(layout))
                && layout.size.bytes() <= self.abi.word.max(4)
                && !self.abi.arch.starts_with("wasm")
        };
        let unless_read = |reader: Chance, result: &Layout| {
            differ(if reader == Chance::Never && is_ignorable(result) {
                Cause::IgnoredResult
            } else {
                Cause::NewResult
            })
        };
        match (is_void(from), is_void(to)) {
            _ if in_doubt(from, to).is_some() => {
                within(Step::Result, Vec::from_iter(in_doubt(from, to))).collect()
            }
            _ if old.never_returns && !new.never_returns && flow.outward != Chance::Never => {
                differ(Cause::NewResult)
            }
            _ if new.never_returns && !old.never_returns => differ(Cause::NewResult),
            (true, true) => Vec::new(),
            (true, false) => unless_read(flow.inward, to),
            (false, true) => unless_read(flow.outward, from),
            (false, false) => {
                within(Step::Result, self.passed(from, to, flow, Role::Result, &old.convention)).collect()
            }
        }
    }

    fn passed(
        &mut self,
        old: &'a Layout,
        new: &'a Layout,
        flow: Flow,
        role: Role,
        convention: &str,
    ) -> Vec<Difference> {
        let mut found = self.values(old, new, flow, true);
        if found.iter().any(|it| it.level().fails() && it.steps.is_empty()) {
            return found;
        }
        if old.is_record() || new.is_record() || old.is_array() || new.is_array() {
            found.extend(self.by_value(old, new, role, convention));
        } else if self.abi.extends_by_sign(old.size.bytes()) || convention == "sysv64" && old.size.bytes() < 4
        {
            let own = found.iter_mut().filter(|it| it.cause == Cause::NewSign && it.steps.is_empty());
            own.for_each(|it| it.cause = Cause::NewSignInCall);
        }
        found
    }

    /// The same bytes are not enough, since their kinds choose the registers.
    fn by_value(&self, old: &Layout, new: &Layout, role: Role, convention: &str) -> Found {
        let Some((before, after)) = Contents::of(old).zip(Contents::of(new)) else {
            return Some(Difference::in_rust(Cause::TooManyParts, INTERFACE_PARTS as u64));
        };
        let minds_attributes = self.abi.arch == "x86" && self.abi.is_msvc && role == Role::Argument;
        let is_alike = if old.size != new.size
            || (minds_attributes && before.asks_alignment() != after.asks_alignment())
        {
            Some(false)
        } else if is_same_tree(new, old) && before.is_over_aligned == after.is_over_aligned {
            Some(true)
        } else if !matches!(convention, "C" | "stdcall") || !self.abi.is_measured() {
            None
        } else if let Some(scalar) = [old, new].into_iter().find(|it| scalar_class(it).is_some()) {
            let is_wrapper = |it: &Layout| {
                it.align == scalar.align && !it.is_array() && scalar_class(without_wrappers(it)).is_some()
            };
            let has_union =
                before.groups.iter().chain(&after.groups).any(|group| !group.is_record() || group.is_union());
            if is_wrapper(old) && is_wrapper(new) && !has_union {
                passes_wrapper_alike(self.abi, scalar, role, Callee::Either)
            } else {
                Some(false)
            }
        } else {
            // Integers and pointers alone may be grouped in another way.
            let are_plain =
                before.is_plain() && after.is_plain() && before.is_over_aligned == after.is_over_aligned;
            Some(
                are_plain
                    && old.align == new.align
                    && old.is_record() == new.is_record()
                    && self.abi.arch != "wasm32",
            )
        };
        match is_alike {
            Some(true) => None,
            Some(false) => Some(Difference::of_types(Cause::NewCall, new, old)),
            None => Some(Difference::in_c(Cause::Unmeasured, "a record on this target")),
        }
    }
}

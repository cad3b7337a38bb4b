//! Compares what crosses a call: signatures here, records in `by_value`, and what pointers point to
//! in `pointees`. `quirks` has the cases in which rustc and clang disagree.

mod by_value;
mod contents;
mod pointees;
mod quirks;
mod scalars;

use std::ops::Range;

use layout_core::Size;
use layout_model::{Grouping, Layout, LayoutKind, Signature};

pub(crate) use self::scalars::compare_scalars;
use crate::class::{Class, is_void, passes_as_float, peeled, scalar_class};
use crate::comparer::{Comparer, is_in_doubt, without_layout};
use crate::difference::{Difference, Found, gravest};
use crate::{Cause, Fact, Step};

/// Which language defines the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Callee {
    C,
    Rust,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Argument,
    Result,
}

impl<'a> Comparer<'a> {
    /// `names` are those of Rust's parameters.
    pub(crate) fn signatures(
        &mut self,
        ours: &'a Layout,
        theirs: &'a Layout,
        names: &[(String, Range<usize>)],
        callee: Callee,
    ) -> Vec<Difference> {
        let (Some(ours), Some(theirs)) = (ours.signature(), theirs.signature()) else {
            return Vec::from_iter(without_layout(ours, theirs));
        };
        let mut found = Vec::from_iter(outline(ours, theirs));
        if ours.parameters.len() == theirs.parameters.len() {
            for (index, (a, b)) in ours.parameters.iter().zip(&theirs.parameters).enumerate() {
                let mut own = Vec::from_iter(self.passed(a, b, Role::Argument));
                own.extend(constness(a, b, callee));
                if callee == Callee::C {
                    own.extend(quirks::on_the_stack(self.abi, ours, index));
                }
                let name = names.get(index).map(|(name, _)| name.clone()).filter(|name| name != "_");
                found.extend(
                    gravest(own).map(|it| it.within(Step::Parameter(index, name.unwrap_or_default()))),
                );
            }
        }
        found.extend(self.results(ours, theirs));
        found
    }

    fn results(&mut self, ours: &'a Signature, theirs: &'a Signature) -> Found {
        let a = &*ours.result;
        let b = &*theirs.result;
        let differ = || Some(Difference::of_types(Cause::Result, a, b));
        if ours.never_returns && !theirs.never_returns {
            // A hidden result pointer would move the arguments.
            return if b.is_record() { differ() } else { Some(Difference::new(Cause::NoReturn)) };
        }
        let is_nothing =
            |it: &Layout| it.size == Size::ZERO && (is_void(it) || matches!(it.kind, LayoutKind::Never));
        match (is_nothing(a), is_nothing(b)) {
            (true, true) => None,
            (true, false) if ours.never_returns && !b.is_record() => None,
            (true, false) => differ(),
            (false, true) if !is_in_doubt(a) => differ(),
            _ => Some(self.passed(a, b, Role::Result)?.within(Step::Result)),
        }
    }

    /// A value that crosses a call.
    fn passed(&mut self, ours: &'a Layout, theirs: &'a Layout, role: Role) -> Found {
        if let Some(difference) = without_layout(ours, theirs) {
            return Some(difference);
        }
        if theirs.grouping() == Some(Grouping::TransparentUnion) && role == Role::Argument {
            return self.transparent_union(ours, theirs);
        }
        let class = scalar_class(theirs);
        let is_odd_vector = class == Some(Class::Vector) && theirs.size.bytes() != 16;
        if class == Some(Class::Opaque) || is_odd_vector || theirs.grouping() == Some(Grouping::Complex) {
            return Some(Difference::in_c(Cause::Unmeasured, "such a number or vector"));
        }
        if peeled(ours).is_record() || theirs.is_record() {
            return self.by_value(ours, theirs, role);
        }
        match compare_scalars(ours, theirs) {
            Some(found) if found.cause == Cause::Sign && self.abi.extends_by_sign(ours.size.bytes()) => {
                Some(Difference { cause: Cause::SignExtended, ..found })
            }
            Some(found) => Some(found),
            None if scalar_class(ours) == Some(Class::Bool) && class != Some(Class::Bool) => {
                Some(Difference::of_types(Cause::BoolForInteger, ours, theirs))
            }
            None if passes_as_float(ours) && self.abi.has_unknown_floats(role == Role::Result) => {
                Some(Difference::new(Cause::UnknownFloats))
            }
            None => self.pointers(ours, theirs),
        }
    }

    /// C takes any member of such a union in its place, and passes it as the first.
    fn transparent_union(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        if peeled(ours).is_record() {
            return self.layout(ours, theirs).or_else(|| {
                match quirks::passes_wrapper_alike(self.abi, &theirs.fields().first()?.layout, Role::Argument)
                {
                    Some(true) => None,
                    Some(false) => Some(Difference::new(Cause::RecordForScalar)),
                    None => Some(quirks::unmeasured_target()),
                }
            });
        }
        let mut each = Vec::new();
        for member in theirs.fields() {
            each.push(self.passed(ours, &member.layout, Role::Argument)?);
        }
        each.into_iter().max_by_key(Difference::level)
    }
}

/// All but the types.
fn outline(ours: &Signature, theirs: &Signature) -> Found {
    let count = ours.parameters.len() as u64;
    let c_count = theirs.parameters.len() as u64;
    Some(if ours.convention == "Rust" {
        Difference::new(Cause::RustConvention)
    } else if ours.convention != theirs.convention {
        Difference::between(Cause::Convention, &*ours.convention, &*theirs.convention)
    } else if !theirs.has_prototype && (count > 0 || ours.is_variadic) {
        Difference::new(Cause::NoPrototype)
    } else if ours.is_variadic != theirs.is_variadic {
        Difference::new(if ours.is_variadic { Cause::VariadicInRust } else { Cause::VariadicInC })
    } else if count != c_count {
        Difference::between(Cause::Parameters, Fact::Count(count, "parameter"), c_count)
    } else {
        return None;
    })
}

/// Whether the function may write through a pointer that its caller takes for read-only.
fn constness(ours: &Layout, theirs: &Layout, callee: Callee) -> Found {
    match (peeled(ours).pointer()?.is_const, theirs.pointer()?.is_const, callee) {
        (true, false, Callee::C) => Some(Difference::new(Cause::CMayWrite)),
        (false, true, Callee::Rust) => Some(Difference::new(Cause::RustMayWrite)),
        _ => None,
    }
}

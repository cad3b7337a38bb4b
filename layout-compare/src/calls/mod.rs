//! Compares what crosses a call: signatures here, records in `by_value`, and what pointers point to
//! in `pointees`, with `held` for those in records. `conventions` lists the calls that can be judged.
//! `quirks` has the cases in which rustc and clang disagree.

mod by_value;
mod contents;
mod conventions;
mod held;
mod pointees;
mod quirks;
mod scalars;

use std::ops::Range;

use layout_core::Size;
use layout_model::{Grouping, Interface, Layout, LayoutKind, Signature};

pub(crate) use self::by_value::is_same_tree;
pub(crate) use self::contents::{Contents, without_wrappers};
pub(crate) use self::quirks::passes_wrapper_alike;
pub(crate) use self::scalars::compare_scalars;
use crate::class::{Class, is_void, passes_as_float, peeled, scalar_class};
use crate::comparer::{Comparer, is_handle, is_in_doubt, without_layout};
use crate::difference::{Difference, Found, graver};
use crate::{Cause, Fact, Step};

/// Which language defines the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Callee {
    C,
    Rust,
    /// Either may, as for a callback.
    Either,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Argument,
    Result,
}

/// A signature in short, such as `(ptr, i32) -> u8`. A finding that leaves its types uncompared has
/// this, so that it changes when they do.
pub(crate) fn outline(signature: &Signature) -> Fact {
    let part = |layout: &Layout| match (scalar_class(layout), layout.size.bytes() * 8) {
        (Some(Class::Pointer), _) => "ptr".into(),
        (Some(Class::Signed), bits) => format!("i{bits}"),
        (Some(class), bits) if class.is_integer() => format!("u{bits}"),
        (Some(class), bits) if class.is_float() => format!("f{bits}"),
        (_, bits) => format!("[{}]", bits / 8),
    };
    let parameters: Vec<_> = signature.parameters.iter().map(|it| part(it)).collect();
    format!("({}) -> {}", parameters.join(", "), part(&signature.result)).into()
}

/// A pointer that comes from C, and that Rust takes never to be null.
pub(crate) fn nullness(ours: &Layout, theirs: &Layout) -> Found {
    (theirs.pointer()?.may_be_null && !ours.pointer()?.may_be_null).then(|| Difference::new(Cause::Nullable))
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
        let mut found = Vec::from_iter(heads(ours, theirs));
        // A wrapper on either side is a record to its compiler.
        let of_ours =
            || conventions::unmeasured(self.abi, ours).filter(|_| ours.convention == theirs.convention);
        found.extend(conventions::unmeasured(self.abi, theirs).or_else(of_ours));
        if ours.parameters.len() == theirs.parameters.len() {
            for (index, (a, b)) in ours.parameters.iter().zip(&theirs.parameters).enumerate() {
                let own =
                    graver(self.passed(a, b, Role::Argument, callee), constness(self.rust, a, b, callee));
                let of_call = if callee == Callee::Rust {
                    nullness(a, b)
                } else {
                    quirks::on_the_stack(self.abi, ours, index)
                };
                if let Some(difference) = graver(own, of_call) {
                    let name = names.get(index).map(|(name, _)| name.clone()).filter(|name| name != "_");
                    found.push(difference.within(Step::Parameter(index, name.unwrap_or_default())));
                }
            }
        }
        found.extend(self.results(ours, theirs, callee));
        let null_result = nullness(&ours.result, &theirs.result).filter(|_| callee == Callee::C);
        found.extend(null_result.map(|difference| difference.within(Step::Result)));
        found
    }

    fn results(&mut self, ours: &'a Signature, theirs: &'a Signature, callee: Callee) -> Found {
        let a = &*ours.result;
        let b = &*theirs.result;
        let differ = || Some(Difference::of_types(Cause::Result, a, b));
        if ours.never_returns && !theirs.never_returns {
            // A function that has a result is one that returns.
            return if !is_void(b) { differ() } else { Some(Difference::new(Cause::NoReturn)) };
        }
        let is_nothing =
            |it: &Layout| it.size == Size::ZERO && (is_void(it) || matches!(it.kind, LayoutKind::Never));
        match (is_nothing(a), is_nothing(b)) {
            (true, true) => None,
            (true, false) if ours.never_returns && !b.is_record() => None,
            (true, false) => differ(),
            (false, true) if !is_in_doubt(a) => differ(),
            _ => Some(self.passed(a, b, Role::Result, callee)?.within(Step::Result)),
        }
    }

    /// A value that crosses a call.
    fn passed(&mut self, ours: &'a Layout, theirs: &'a Layout, role: Role, callee: Callee) -> Found {
        let found = self.passed_value(ours, theirs, role, callee);
        if !theirs.is_record() {
            self.uses.note_stand_in(ours, theirs, found.as_ref().is_none_or(|it| !it.level().fails()));
        }
        found
    }

    fn passed_value(&mut self, ours: &'a Layout, theirs: &'a Layout, role: Role, callee: Callee) -> Found {
        if let Some(difference) = without_layout(ours, theirs) {
            return Some(difference);
        }
        if theirs.grouping() == Some(Grouping::TransparentUnion) && role == Role::Argument {
            return self.transparent_union(ours, theirs, callee);
        }
        let class = scalar_class(theirs);
        let is_odd_vector = class == Some(Class::Vector) && theirs.size.bytes() != 16;
        if class == Some(Class::Opaque) || is_odd_vector || theirs.grouping() == Some(Grouping::Complex) {
            return Some(Difference::in_c(Cause::Unmeasured, "such a number or vector"));
        }
        if peeled(ours).is_record() || theirs.is_record() {
            return self.by_value(ours, theirs, role, callee);
        }
        let outer = match self.scalars(ours, theirs) {
            Some(found) if found.cause == Cause::Sign && self.abi.extends_by_sign(ours.size.bytes()) => {
                Some(Difference { cause: Cause::SignExtended, ..found })
            }
            // m68k returns a pointer in a register of its own.
            Some(found)
                if found.cause == Cause::IntegerHandle && self.abi.arch == "m68k" && role == Role::Result =>
            {
                Some(Difference { cause: Cause::Kind, ..found })
            }
            Some(found) => Some(found),
            None if scalar_class(ours) == Some(Class::Bool) && class != Some(Class::Bool) => {
                Some(Difference::of_types(Cause::BoolForInteger, ours, theirs))
            }
            None if passes_as_float(ours) && self.abi.has_unknown_floats(role == Role::Result) => {
                Some(Difference::new(Cause::UnknownFloats))
            }
            None => None,
        };
        graver(outer, self.behind_scalars(ours, theirs))
    }

    /// Two numbers or pointers. An integer in a type of its own may hold one of C's handles.
    pub(crate) fn scalars(&self, ours: &Layout, theirs: &Layout) -> Found {
        let is_wrapped_integer =
            ours.is_record() && matches!(scalar_class(ours), Some(Class::Signed | Class::Unsigned));
        if is_wrapped_integer && theirs.pointer().is_some() && ours.size == theirs.size {
            return Some(Difference::of_types(Cause::IntegerHandle, ours, theirs));
        }
        compare_scalars(ours, theirs)
    }

    /// What two pointers point to, or the values of two enums.
    fn behind_scalars(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        self.pointers(ours, theirs).or_else(|| self.enums(ours, theirs))
    }

    /// C takes any member of such a union in its place, and passes it as the first.
    fn transparent_union(&mut self, ours: &'a Layout, theirs: &'a Layout, callee: Callee) -> Found {
        if peeled(ours).is_record() {
            return self.layout(ours, theirs).or_else(|| {
                match quirks::passes_wrapper_alike(
                    self.abi,
                    &theirs.fields().first()?.layout,
                    Role::Argument,
                    callee,
                ) {
                    Some(true) => None,
                    Some(false) => Some(Difference::new(Cause::RecordForScalar)),
                    None => Some(quirks::unmeasured_target()),
                }
            });
        }
        let members: Vec<_> = theirs.fields().iter().map(|member| &*member.layout).collect();
        self.best_of(&members, |this, member| this.passed(ours, member, Role::Argument, callee))
    }

    /// What is found with the one of C's `alternatives` that suits best.
    fn best_of<T: Copy>(&mut self, alternatives: &[T], compare: impl Fn(&mut Self, T) -> Found) -> Found {
        let was_trying = self.uses.is_trying;
        self.uses.is_trying |= alternatives.len() > 1;
        let mut best = None::<Difference>;
        for &alternative in alternatives {
            let Some(found) = compare(self, alternative) else {
                best = None;
                break;
            };
            if best.as_ref().is_none_or(|best| found.level() > best.level()) {
                best = Some(found);
            }
        }
        self.uses.is_trying = was_trying;
        best
    }
}

/// All but the types.
fn heads(ours: &Signature, theirs: &Signature) -> Found {
    let count = ours.parameters.len() as u64;
    let c_count = theirs.parameters.len() as u64;
    let mut found = if ours.convention == "Rust" {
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
    };
    if count != c_count {
        found.sides[0].kind = outline(ours);
        found.sides[1].kind = outline(theirs);
    }
    Some(found)
}

/// Whether the function may write through a pointer that its caller takes for read-only.
fn constness(rust: &Interface, ours: &Layout, theirs: &Layout, callee: Callee) -> Found {
    let ours = peeled(ours).pointer()?;
    let cause = match (ours.is_const, theirs.pointer()?.is_const, callee) {
        (true, false, _) if rust.pointees_with_cells.contains(&ours.to) => return None,
        (true, false, Callee::C) if ours.is_reference && !is_handle(rust.pointee(ours)) => {
            Cause::CWritesReference
        }
        (true, false, Callee::C | Callee::Either) => Cause::CMayWrite,
        (false, true, Callee::Rust) if ours.is_reference && !is_handle(rust.pointee(ours)) => {
            Cause::RustWritesReference
        }
        (false, true, Callee::Rust) => Cause::RustMayWrite,
        _ => return None,
    };
    Some(Difference::new(cause))
}

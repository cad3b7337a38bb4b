//! What two pointers point to. They agree only in one of the ways that [`Comparer::pointee`] lists.

use layout_core::Size;
use layout_model::limits::C_NESTING;
use layout_model::{Interface, Layout, LayoutKind, Pointer, UnresolvedKind};

use super::contents::{Contents, without_wrappers};
use super::{Callee, compare_scalars};
use crate::class::{Class, is_pointer, is_void, peeled, peeled_element, scalar_class};
use crate::comparer::{Comparer, identifiers, is_handle, is_hidden, is_in_doubt, without_layout};
use crate::difference::{Difference, Found, graver, gravest};
use crate::{Action, Cause, Fact, Step};

/// What a pointee is, as far as that decides how it is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Code,
    /// It claims nothing: `void`, or a type that the user has excused.
    Void,
    /// It has a name, and no bytes that can be seen.
    Opaque,
    /// A Rust type whose layout rustc may choose as it likes.
    Undefined,
    Unknown,
    Byte,
    Pointer,
    Number,
    Record,
}

impl Sort {
    fn of_rust(layout: &Layout) -> Self {
        let cause = peeled(layout).unresolved().map(|cause| cause.kind);
        match cause {
            _ if matches!(layout.without_transparent().kind, LayoutKind::Excused(_)) => Self::Void,
            Some(UnresolvedKind::NoRepr | UnresolvedKind::UndefinedMember) => Self::Undefined,
            _ if is_handle(layout) && identifiers(layout).next().is_some() => Self::Opaque,
            _ if is_handle(layout) => Self::Void,
            _ => Self::of_c(layout),
        }
    }

    fn of_c(layout: &Layout) -> Self {
        let inner = inside(layout);
        match scalar_class(inner) {
            _ if layout.signature().is_some() => Self::Code,
            _ if is_void(inner) => Self::Void,
            _ if is_hidden(layout) => Self::Opaque,
            _ if is_in_doubt(layout) => Self::Unknown,
            Some(Class::Signed | Class::Unsigned) if is_byte(layout) => Self::Byte,
            Some(Class::Pointer) if !peeled(layout).is_record() => Self::Pointer,
            Some(_) if !peeled(layout).is_record() => Self::Number,
            _ => Self::Record,
        }
    }
}

/// What is inside any one-field wrappers and arrays.
fn inside(layout: &Layout) -> &Layout {
    peeled_element(without_wrappers(layout))
}

fn is_byte(layout: &Layout) -> bool {
    layout.size.bytes() == 1 && matches!(scalar_class(layout), Some(Class::Signed | Class::Unsigned))
}

impl<'a> Comparer<'a> {
    /// What two types point to, if both are pointers.
    pub(crate) fn pointers(&mut self, ours: &Layout, theirs: &Layout) -> Found {
        let ours = peeled(ours).pointer()?;
        let theirs = theirs.pointer()?;
        let key = (ours.to, theirs.to, ours.is_reference);
        if let Some(known) = self.pointees.get(&key) {
            return known.clone();
        } else if self.settled.contains(&key) {
            return None;
        }
        if self.depth > C_NESTING {
            return Some(Difference::in_rust(Cause::TooManyPointers, C_NESTING as u64));
        }
        // A cycle adds nothing to what is found on the way round it.
        self.pointees.insert(key, None);
        self.depth += 1;
        let found = self.pointee(ours, theirs);
        self.depth -= 1;
        self.pointees.insert(key, found.clone());
        found
    }

    fn pointee(&mut self, pointer: Pointer, c_pointer: Pointer) -> Found {
        let whole = self.rust.pointee(pointer);
        let c_whole = self.c.pointee(c_pointer);
        let ours = peeled_element(whole);
        let theirs = c_whole.element();
        let sorts = (Sort::of_rust(ours), Sort::of_c(theirs));
        // A handle says little, but its name shows a star too many or too few.
        let (levels, end) = behind_pointers(self.rust, ours);
        let (c_levels, c_end) = behind_pointers(self.c, theirs);
        let indirection =
            || Some(Difference::between(Cause::Indirection, Fact::Count(levels, "level"), c_levels));
        let unlike = |cause| Some(Difference::of_types(cause, ours, theirs));
        let is_unnamed = |layout: &Layout| layout.identifiers.is_empty();

        let are_partners = self.uses.meet(ours, theirs);
        let found = match sorts {
            (Sort::Code, Sort::Code) => {
                let found = gravest(self.signatures(ours, theirs, &[], Callee::Either));
                return found.map(|difference| difference.in_type(&format!("fn {}", pointer.to.0)));
            }
            (Sort::Code, Sort::Unknown) if is_unnamed(theirs) => without_layout(ours, theirs),
            (Sort::Unknown, Sort::Code) if is_unnamed(ours) => without_layout(ours, theirs),
            (Sort::Code, _) => return Some(Difference::new(Cause::CodeForData)),
            (_, Sort::Code) => return Some(Difference::new(Cause::DataForCode)),
            _ if levels != c_levels && self.are_namesakes(end, c_end) => {
                return indirection();
            }
            (Sort::Void, _) | (_, Sort::Void) => None,
            _ if are_partners => lengths(pointer, whole, c_whole),
            (Sort::Opaque, Sort::Pointer) if self.uses.is_paired(ours) => return indirection(),
            (Sort::Opaque, _) | (Sort::Undefined | Sort::Record | Sort::Unknown, Sort::Opaque) => {
                let are_strangers = self.uses.are_strangers(ours, theirs);
                self.uses.note_stand_in(ours, theirs, !are_strangers && sorts.0 != Sort::Record);
                unlike(Cause::AnotherHandle).filter(|_| are_strangers)
            }
            // An older pin file has only the name of the C library's records.
            (_, Sort::Unknown) if self.is_partial && self.are_namesakes(ours, theirs) => None,
            _ => {
                self.pointees_read.insert(c_pointer.to);
                let stars_differ = matches!(
                    sorts,
                    (Sort::Pointer, Sort::Byte | Sort::Opaque | Sort::Number | Sort::Record)
                        | (Sort::Number, Sort::Pointer)
                        | (Sort::Record, Sort::Pointer)
                );
                if stars_differ
                    && is_pointer(inside(ours)) != is_pointer(inside(theirs))
                    && ours.size != theirs.size
                {
                    return indirection();
                }
                let found = self.data(pointer, sorts, ours, theirs);
                graver(found, lengths(pointer, whole, c_whole))
            }
        };
        Some(found?.within(Step::Pointee))
    }

    /// Two pointees of which Rust's shows its bytes. Neither is code or `void`.
    fn data(&mut self, pointer: Pointer, sorts: (Sort, Sort), ours: &'a Layout, theirs: &'a Layout) -> Found {
        let unlike = |cause| Some(Difference::of_types(cause, ours, theirs));
        let inner = inside(ours);
        let c_inner = inside(theirs);
        match sorts {
            (Sort::Undefined | Sort::Unknown, _) | (_, Sort::Unknown) => {
                let found = without_layout(ours, theirs).filter(|_| !self.is_accepted_elsewhere(ours))?;
                Some(Difference { origin: ours.identifiers.first().cloned(), ..found })
            }
            // The sign of a character is the target's choice.
            (Sort::Byte, Sort::Byte | Sort::Opaque) => None,
            (Sort::Byte, _) if is_byte(c_inner) && !pointer.is_reference => None,
            // `[u8; 16]` for a record of that size.
            (Sort::Byte, Sort::Record | Sort::Number)
                if self.rust.pointee(pointer).size == theirs.size && theirs.size != ours.size =>
            {
                unlike(Cause::StandIn)
            }
            (Sort::Byte, _) if theirs.size != ours.size => {
                let is_any_data = scalar_class(ours) == Some(Class::Unsigned) && !peeled(ours).is_character;
                match (is_any_data && !pointer.is_reference, sorts.1) {
                    (true, _) => unlike(Cause::BytesForWider),
                    (false, Sort::Number) => compare_scalars(ours, theirs),
                    (false, _) => unlike(Cause::Kind),
                }
            }
            (Sort::Record, Sort::Record) => self.records(ours, theirs),
            _ if scalar_class(inner).is_some() && scalar_class(c_inner).is_some() => {
                let found = match scalar_class(inner) {
                    _ if (is_byte(inner) && is_byte(c_inner)) || is_storage(inner, c_inner) => None,
                    Some(Class::Signed | Class::Unsigned)
                        if ours.is_record() && is_pointer(c_inner) && ours.size == c_inner.size =>
                    {
                        unlike(Cause::IntegerHandle)
                    }
                    _ => compare_scalars(inner, c_inner),
                };
                let found = graver(found, self.behind_scalars(inner, c_inner));
                self.uses.note_stand_in(ours, theirs, found.as_ref().is_none_or(|it| !it.level().fails()));
                found
            }
            // `{ x, y, z }` for the first of three floats.
            (Sort::Record, _) if is_made_of(ours, theirs) => unlike(Cause::StandIn),
            _ if ours.size == theirs.size => self.layout(ours, theirs),
            _ => unlike(Cause::Kind),
        }
    }

    fn records(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        if self.uses.pair(ours, theirs, false) || self.is_accepted_elsewhere(ours) {
            return None;
        }
        let is_cut_short = |name: &String| {
            self.rules.about(name).iter().any(|(_, rule)| rule.action == Action::RustIsPrefix)
        };
        let layout = self.layout(ours, theirs).filter(|_| !identifiers(ours).any(is_cut_short));
        let is_another = !theirs.identifiers.is_empty() && !self.are_namesakes(ours, theirs);
        let another = is_another.then(|| Difference::of_types(Cause::AnotherRecord, ours, theirs));
        graver(graver(layout, self.members_within(ours, theirs)), another)
    }
}

/// Whether Rust's type is an integer of the size of a C number that Rust has no type for.
fn is_storage(ours: &Layout, theirs: &Layout) -> bool {
    ours.size == theirs.size && matches!(scalar_class(theirs), Some(Class::OtherFloat | Class::Opaque))
}

/// Whether a record is a row of one scalar, with no gaps.
fn is_made_of(record: &Layout, scalar: &Layout) -> bool {
    let is_same =
        |(_, part): &(u64, &Layout)| compare_scalars(part, scalar).is_none_or(|it| it.cause == Cause::Sign);
    !is_pointer(scalar) && Contents::of(record).is_some_and(|contents| contents.scalars.iter().all(is_same))
}

/// An array says how many elements there are, and a reference that there are no more.
fn lengths(pointer: Pointer, ours: &Layout, theirs: &Layout) -> Found {
    let has_length = |layout: &Layout| peeled(layout).is_array() && layout.size != Size::ZERO;
    let is_wrong = if has_length(ours) {
        ours.size != theirs.size
    } else {
        pointer.is_reference && ours.size < theirs.size
    };
    let size = Fact::bytes(ours.size.bytes());
    let c_size = Fact::bytes(theirs.size.bytes());
    (has_length(theirs) && ours.size != Size::ZERO && is_wrong)
        .then(|| Difference::between(Cause::Size, size, c_size))
}

/// How many pointers deep a pointer to this type is, and what is at their end.
fn behind_pointers<'a>(interface: &'a Interface, mut layout: &'a Layout) -> (u64, &'a Layout) {
    let mut levels = 1;
    while let Some(pointer) = peeled(layout).pointer()
        && levels <= C_NESTING as u64
    {
        layout = peeled_element(interface.pointee(pointer));
        levels += 1;
    }
    (levels, layout)
}

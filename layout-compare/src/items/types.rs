//! Structs, unions and enums.

use std::sync::LazyLock;

use layout_model::hash::{Map, Set};
use layout_model::{Field, Interface, Item, ItemKind, Layout, LayoutKind, Unresolved, UnresolvedKind};

use super::outcomes::{Draft, SharedFault};
use super::{Pairing, Run};
use crate::difference::Difference;
use crate::records::{is_handle, is_opaque_handle, says_it_is_a_handle};
use crate::rules::{Applied, RuleIndex, cut_to_prefix};
use crate::{Action, Cause, Site, State, Step};

pub(super) const HANDLE: &str = "an opaque handle in Rust, with no bytes to compare";

/// The layouts of the Rust item with this index and its partner, if it is a type and both have one.
fn layouts_of<'a>(
    index: usize,
    pairing: &Pairing<'_>,
    applied: &'a Applied<'_>,
) -> Option<(&'a Layout, &'a Layout)> {
    let item = Some(&applied.rust.items[index]).filter(|item| item.kind == ItemKind::Type)?;
    Some((item.known_layout()?, applied.c.items[pairing.index()?].known_layout()?))
}

/// Gives each `rust-is-prefix` type a shortened C type of its own. What holds one still needs all of it.
pub(super) fn cut_short(
    pairs: &[Pairing<'_>],
    applied: &Applied<'_>,
    rules: &RuleIndex<'_>,
) -> Map<usize, Layout> {
    let mut shortened = Map::default();
    for (index, pairing) in pairs.iter().enumerate() {
        let own_rules = rules.about(&applied.rust.items[index].path);
        if own_rules.iter().any(|(_, rule)| rule.action == Action::RustIsPrefix)
            && let Some((ours, theirs)) = layouts_of(index, pairing, applied)
        {
            let mut theirs = theirs.clone();
            if cut_to_prefix(&mut theirs, ours) {
                shortened.insert(index, theirs);
            }
        }
    }
    shortened
}

/// The addresses of the Rust types that have a partner.
pub(super) fn compared_as_items(pairs: &[Pairing<'_>], rust: &Interface) -> Set<usize> {
    let paired =
        rust.items.iter().zip(pairs).filter(|(item, it)| item.kind == ItemKind::Type && it.index().is_some());
    paired.filter_map(|(item, _)| Some(item.known_layout()?.address())).collect()
}

/// C's `typedef void` declares a type, and no more.
fn layout_in_c(item: &Item) -> Result<&Layout, &Unresolved> {
    static VOID: LazyLock<Unresolved> =
        LazyLock::new(|| Unresolved::new(UnresolvedKind::Incomplete, "it is `void`"));
    let layout = item.layout_or_cause()?;
    if matches!(layout.kind, LayoutKind::Void) { Err(&VOID) } else { Ok(layout) }
}

impl<'a> Run<'a, '_> {
    fn is_asked_for(&self) -> bool {
        !self.rules.rules.names.is_empty()
    }

    /// A type whose partner has this index.
    pub(super) fn types(&mut self, draft: &mut Draft<'a>, partner: usize) {
        use UnresolvedKind::{Empty, Incomplete, NoRepr, UndefinedMember, Unrecorded};
        let c = &self.comparer.c.items[partner];
        // The rules can make a type look empty, so a handle is known by how it is written.
        let Some(written) = self.as_written.items[draft.index].layout() else { return };
        match (draft.rust.layout_or_cause(), layout_in_c(c)) {
            (Ok(_), Ok(theirs)) if is_opaque_handle(written, theirs) => {
                self.handle_for_defined_type(draft, says_it_is_a_handle(written));
            }
            (Ok(ours), Ok(theirs)) => self.laid_out(draft, ours, theirs, partner),
            (_, Err(Unresolved { kind: Unrecorded, .. })) => draft.add(Difference::new(Cause::Unrecorded)),
            (Ok(_), Err(Unresolved { kind: Incomplete, .. })) if is_handle(written) => draft.opaque(HANDLE),
            (Ok(_), Err(Unresolved { kind: Incomplete, .. })) if !self.is_asked_for() => {
                draft.add(Difference::new(Cause::Incomplete));
                draft.state = Some(State::Unmatched);
            }
            (Err(Unresolved { kind: Empty, .. }), Err(Unresolved { kind: Incomplete, .. })) => {
                draft.opaque(HANDLE)
            }
            // C cannot see inside the type, so Rust is free to lay it out.
            (
                Err(Unresolved { kind: NoRepr | UndefinedMember, .. }),
                Err(Unresolved { kind: Incomplete, .. }),
            ) => {
                draft.opaque("opaque in C, and with no defined layout in Rust");
            }
            (_, Err(Unresolved { kind: Incomplete, .. })) if !self.is_asked_for() => self.type_alone(draft),
            (Err(Unresolved { kind: Empty, .. }), _) => self.handle_for_defined_type(draft, true),
            (Err(cause @ Unresolved { kind: NoRepr | UndefinedMember, .. }), _) => {
                draft.add(undefined(draft.rust, c, cause))
            }
            (Err(cause), _) => {
                draft.add(at_cause(Difference::in_rust(Cause::Unresolved, &*cause.reason), draft.rust, cause))
            }
            (_, Err(cause)) => draft.add(at_cause(Difference::unresolved_in_c(cause), draft.rust, cause)),
        }
    }

    fn laid_out(&mut self, draft: &mut Draft<'a>, ours: &'a Layout, whole: &'a Layout, partner: usize) {
        let theirs = self.cut_short.get(&draft.index).unwrap_or(whole);
        let faults = self.comparer.layouts.compare(ours, theirs).into_iter();
        draft.faults =
            faults.map(|fault| SharedFault { fault, comes_from: None, held_by: Vec::new() }).collect();
        draft.layouts = Some((ours, theirs));
        if !self.rules.rules.all {
            return;
        }
        if ours.without_transparent().plain_variants().is_empty() {
            draft.extend(self.comparer.members(ours, whole));
        } else {
            self.variants(draft, ours.without_transparent(), Some(partner));
        }
    }

    /// A Rust type with no bytes. One that does not say that it is a handle may be a mirror that has
    /// lost its fields.
    fn handle_for_defined_type(&self, draft: &mut Draft<'a>, says_so: bool) {
        if self.is_asked_for() {
            return draft.add(Difference::new(Cause::HandleForDefinedType));
        }
        draft.extend((!says_so).then(|| Difference::new(Cause::Empty)));
        draft.opaque(HANDLE);
    }

    /// A type that has no partner.
    pub(super) fn type_alone(&mut self, draft: &mut Draft<'a>) {
        // Unasked, only types with a defined layout are ours to speak of.
        let is_plain_rust =
            |cause: &Unresolved| cause.kind.lacks_repr() || cause.kind == UnresolvedKind::Generic;
        draft.is_left_out = !self.is_asked_for() && draft.rust.unresolved().is_some_and(is_plain_rust);
        draft.state = Some(State::Unmatched);
        // An enum may still stand for macros, or for an enum with no name.
        if let Some(ours) = draft.rust.layout().filter(|_| self.rules.rules.all) {
            self.variants(draft, ours.without_transparent(), None);
            if draft.variants.iter().all(|(_, state)| *state == State::Unmatched) {
                draft.variants.clear();
            }
        }
    }

    /// A Rust type that stands for a member whose C type has no name is compared with what holds it,
    /// and so is not unmatched.
    pub(super) fn leave_out_members(&self, drafts: &mut [Draft<'a>]) {
        let is_alone = |draft: &Draft<'_>| draft.c.is_none() && draft.state == Some(State::Unmatched);
        if self.is_asked_for() || !drafts.iter().any(is_alone) {
            return;
        }
        let members = unnamed_members(drafts.iter().filter_map(|draft| draft.layouts).collect());
        for draft in drafts.iter_mut().filter(|draft| is_alone(draft) && draft.rust.kind == ItemKind::Type) {
            draft.is_left_out |=
                draft.rust.layout().is_some_and(|layout| members.contains(&layout.address()));
        }
    }
}

/// The addresses of the Rust layouts that stand where one of these C types has a member whose type has no name.
fn unnamed_members<'a>(mut pending: Vec<(&'a Layout, &'a Layout)>) -> Set<usize> {
    let is_unnamed = |layout: &Layout| {
        layout.identifiers.is_empty()
            && matches!(layout.kind, LayoutKind::Record { .. } | LayoutKind::Enum { .. })
    };
    let mut found = Set::default();
    let mut seen = Set::default();
    while let Some((ours, theirs)) = pending.pop() {
        let mut by_bytes = Map::<_, Vec<_>>::default();
        for field in theirs.fields().iter().filter(|field| is_unnamed(field.layout.element())) {
            by_bytes.entry((field.start(), field.end())).or_default().push(field.layout.element());
        }
        for field in crate::class::peeled(ours).fields() {
            let member = field.layout.element();
            for &c_member in by_bytes.get(&(field.start(), field.end())).into_iter().flatten() {
                found.insert(member.address());
                if seen.insert((member.address(), c_member.address())) {
                    pending.push((member, c_member));
                }
            }
        }
    }
    found
}

/// Points a refusal at its cause, which may be in another type.
fn at_cause(difference: Difference, rust: &Item, cause: &Unresolved) -> Difference {
    difference.at(Site::new(cause.place.as_ref().or(rust.place.as_ref()), &rust.path), Site::default())
}

/// The difference of a Rust type that has no defined layout.
fn undefined(rust: &Item, c: &Item, cause: &Unresolved) -> Difference {
    let mut difference = Difference::in_rust(Cause::Undefined, &*cause.reason);
    let mut declaration = rust.name.clone();
    let mut c_site = Site::default();
    if let Some(name) = &cause.field {
        difference.steps.push(Step::Field(name.clone()));
        declaration += &format!("::{name}");
        let c_fields: &[Field] = c.layout().map_or(&[], |layout| layout.fields());
        c_site = c_fields.iter().find(|field| field.name == *name).map(Site::of_c_field).unwrap_or_default();
    }
    difference.at(Site::new(cause.place.as_ref().or(rust.place.as_ref()), declaration), c_site)
}

//! Structs, unions and enums.

use std::sync::LazyLock;

use layout_model::collections::Map;
use layout_model::{Field, Item, ItemKind, Layout, LayoutKind, Unresolved, UnresolvedKind};

use super::outcomes::{Draft, SharedFault};
use super::{Pairing, Run, accessors};
use crate::difference::Difference;
use crate::pairing::{Face, Partner, Standing, Uses};
use crate::records::{is_handle, is_opaque_handle, says_it_is_a_handle};
use crate::rules::{Applied, RuleIndex, cut_to_prefix};
use crate::{Action, Cause, Site, State, Step, comparer, names};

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

/// What each Rust struct, union and enum is paired with by its name.
pub(super) fn standings<'a>(pairs: &[Pairing<'_>], applied: &'a Applied<'_>) -> Uses<'a> {
    let mut uses = Uses::default();
    for (index, (item, pairing)) in applied.rust.items.iter().zip(pairs).enumerate() {
        let Some(layout) = item.layout().filter(|_| item.kind == ItemKind::Type) else { continue };
        let standing = match (pairing, pairing.index().and_then(|index| applied.c.items[index].layout())) {
            (Pairing::Skipped(_), _) => Standing::Skipped,
            (_, Some(theirs)) => Standing::Paired(theirs),
            (Pairing::With(Partner::None), _) => Standing::Free(index),
            _ => continue,
        };
        uses.add(names::bare(&item.name), layout, standing);
    }
    uses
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
            (Ok(ours), Ok(theirs)) => {
                let enumeration = self.partners.enum_behind(partner).filter(|_| self.rules.rules.all);
                self.laid_out(draft, ours, theirs, enumeration);
            }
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

    /// Compares the types that have been put face to face, and those that this does so with.
    pub(super) fn pair_by_use(&mut self, drafts: &mut [Draft<'a>]) {
        while let Some(Face { index, ours, theirs, is_held }) = self.comparer.uses.pending.pop() {
            let draft = &mut drafts[index];
            draft.is_waiting = false;
            draft.faced = Some(theirs);
            self.laid_out(draft, ours, theirs, Some(theirs));
            draft.faults.retain(|shared| !is_held || shared.fault.cause != Cause::Align);
            self.note_used_rules(draft);
        }
    }

    /// Use comes before name. A type that differs from its namesake, and is only used as another C type
    /// that it agrees with, stands for that one, as libc's `stat` does for Windows's `_stat64`.
    pub(super) fn prefer_uses(&mut self, drafts: &mut [Draft<'a>]) {
        let agrees = |faults: &[SharedFault<'_>]| faults.iter().all(|shared| shared.fault.is_warning());
        for draft in drafts.iter_mut().filter(|draft| draft.c.is_some() && !agrees(&draft.faults)) {
            let Some((ours, _)) = draft.layouts.filter(|_| self.rules.c_name(draft.rust).is_none()) else {
                continue;
            };
            let Some(theirs) = self.comparer.uses.only_use(ours) else { continue };
            let mut other = Draft::new(draft.index, draft.rust, None);
            self.laid_out(&mut other, ours, theirs, None);
            if agrees(&other.faults) {
                other.faced = Some(theirs);
                *draft = other;
            }
        }
    }

    /// `enumeration` has C's enumerators, if there are any.
    fn laid_out(
        &mut self,
        draft: &mut Draft<'a>,
        ours: &'a Layout,
        whole: &'a Layout,
        enumeration: Option<&'a Layout>,
    ) {
        let theirs = self.cut_short.get(&draft.index).unwrap_or(whole);
        let faults = self.comparer.layouts.compare(ours, theirs).into_iter();
        draft.faults =
            faults.map(|fault| SharedFault { fault, comes_from: None, held_by: Vec::new() }).collect();
        draft.layouts = Some((ours, theirs));
        if !self.rules.rules.all {
            return self.comparer.uses.pair_fields(ours, whole);
        }
        if ours.without_transparent().plain_variants().is_empty() {
            draft.extend(self.comparer.members(ours, whole));
            draft.extend(
                draft.rust.accessors.iter().filter_map(|accessor| accessors::compare(accessor, ours, whole)),
            );
        } else {
            self.variants(draft, ours.without_transparent(), enumeration, true);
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
        let is_plain_rust =
            |cause: &Unresolved| cause.kind.lacks_repr() || cause.kind == UnresolvedKind::Generic;
        let faced = self.comparer.uses.stand_ins.get(names::bare(&draft.rust.name)).copied().flatten();
        let is_handle = draft.rust.layout().is_some_and(|layout| comparer::is_handle(layout));
        draft.state = match faced.filter(|_| draft.c.is_none() && !self.is_asked_for()) {
            Some(_) if is_handle => Some(State::Opaque(HANDLE.into())),
            Some(_) => None,
            None if !self.is_asked_for() && draft.rust.unresolved().is_some_and(is_plain_rust) => {
                Some(State::Plain)
            }
            None => Some(State::Unmatched),
        };
        draft.faced = faced;
        // An enum may still stand for macros, or for an enum with no name.
        if let Some(ours) = draft.rust.layout().filter(|_| self.rules.rules.all) {
            self.variants(draft, ours.without_transparent(), None, faced.is_some());
            if draft.variants.iter().all(|(_, state)| *state == State::Unmatched) {
                draft.variants.iter_mut().for_each(|(_, state)| *state = State::Plain);
            }
        }
    }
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

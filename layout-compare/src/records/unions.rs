//! The members of two unions that have no partner. A union's members are its *alternatives*.

use layout_core::Size;
use layout_model::{Field, Layout};

use super::LayoutComparer;
use super::leftovers::Taken;
use super::matching::Matching;
use crate::class::{Class, sole_member};
use crate::names;

impl Matching<'_> {
    /// Whether each member of the C union has a partner, or is filler.
    pub(super) fn has_every_alternative(&self) -> bool {
        let mut theirs = self.theirs.iter().zip(&self.of_theirs);
        theirs.all(|(member, partner)| partner.index().is_some() || names::is_padding(&member.name))
    }
}

impl<'a> LayoutComparer<'a> {
    /// The part of a C union's member that the Rust union has at no depth, if any. Either side
    /// may have a union inside its union.
    pub(super) fn lacking(&self, matching: &Matching<'a>, theirs: &'a Field) -> Option<&'a Field> {
        if theirs.size == Size::ZERO
            || theirs.is_excused
            || names::is_padding(&theirs.name)
            || self.offers(matching.rust, Some(&matching.of_ours), theirs)
        {
            return None;
        }
        if theirs.layout.is_union() {
            let found = self.fields_of(&theirs.layout).find_map(|part| self.lacking(matching, part))?;
            return Some(if theirs.name.is_empty() { found } else { theirs });
        }
        let mut named = theirs;
        while let ("", [first, ..]) = (named.name.as_str(), named.layout.fields()) {
            named = first;
        }
        Some(named)
    }

    /// Whether a member of a Rust union, or of a union in it, is the same as a C member. The tag
    /// that an enum's variants start with is one too.
    fn offers(&self, union: &'a Layout, taken: Taken<'_>, theirs: &'a Field) -> bool {
        self.fields_of(union).enumerate().any(|(index, member)| {
            let ours = &*member.layout;
            let is_free = taken.is_none_or(|partners| partners[index].index().is_none());
            let tag = ours.fields().first().filter(|first| Class::of(&first.layout) == Class::Enum);
            (is_free && self.is_same(ours, theirs))
                || (is_free && ours.is_union() && self.offers(ours, None, theirs))
                || tag.is_some_and(|tag| self.is_same(&tag.layout, theirs))
        })
    }

    /// Whether a Rust member is the same as a member of a C union, or of a union in it: as its
    /// namesake, if it has one. A Rust union is if each of its members is.
    pub(super) fn mirrors_an_alternative(&self, ours: &'a Field, c: &'a Layout) -> bool {
        let has_name = |theirs: &Field| names::same_member(ours.name_in_c(), &theirs.name);
        let has_namesake = self.has_alternative(c, &has_name);
        if self.has_alternative(c, &|theirs| {
            (!has_namesake || has_name(theirs)) && self.is_same(&ours.layout, theirs)
        }) {
            return true;
        }
        ours.layout.is_union()
            && self.fields_of(&ours.layout).all(|member| self.mirrors_an_alternative(member, c))
    }

    /// Whether a C union, or one in it, has a member that `fits`.
    fn has_alternative(&self, c: &'a Layout, fits: &dyn Fn(&'a Field) -> bool) -> bool {
        self.fields_of(c).any(|theirs| {
            fits(theirs) || (theirs.layout.is_union() && self.has_alternative(&theirs.layout, fits))
        })
    }

    /// Whether a Rust type does not differ from a C member at all. A union is not one of its members.
    pub(super) fn is_same(&self, ours: &'a Layout, theirs: &'a Field) -> bool {
        theirs.bits.is_none()
            && theirs.size == ours.size
            && (!ours.is_union() || theirs.layout.is_union() || sole_member(&theirs.layout).is_some())
            && self.value(ours, &theirs.layout).is_none()
    }

    pub(super) fn has_alternative_of_size(&self, c: &'a Layout, size: Size) -> bool {
        self.fields_of(c).any(|theirs| {
            let is_flattened = theirs.name.is_empty() && theirs.layout.is_union();
            theirs.size == size || (is_flattened && self.has_alternative_of_size(&theirs.layout, size))
        })
    }
}

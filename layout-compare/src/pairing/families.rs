//! Finds the macros that the members of one Rust type stand for, where C has no enum for them.
//!
//! `HandleType::Env` is `SQL_HANDLE_ENV`, and no rule gives that *stem*, `SQL_HANDLE_`. But other members
//! can: a stem counts once most of the constants that have it agree with them.

use layout_model::collections::{Map, Set};
use layout_model::{Body, Value};

use super::{Namespace, Partner, Partners};
use crate::items::compare_values;
use crate::names;

/// A constant whose name ends with a member's.
struct Candidate<'a> {
    index: usize,
    stem: &'a str,
    is_equal: bool,
}

pub(crate) struct Family<'a> {
    /// By the name of the member.
    candidates: Map<String, Vec<Candidate<'a>>>,
    /// How many members have the value of their constant with each stem, and how many do not.
    votes: Map<&'a str, [usize; 2]>,
    /// Those of the type's name, and of the prefixes.
    words: Vec<String>,
}

impl<'a> Partners<'a> {
    /// With no partner for the type and no prefix, nothing says that its members are C's, and it is empty.
    pub fn family<'m>(
        &self,
        owner: &str,
        members: impl Iterator<Item = (&'m str, Value)>,
        has_partner: bool,
    ) -> Family<'a> {
        let words =
            self.prefixes().iter().map(String::as_str).chain([owner]).flat_map(names::words).collect();
        let mut family = Family { candidates: Map::default(), votes: Map::default(), words };
        for (name, value) in members.filter(|_| has_partner || !self.prefixes().is_empty()) {
            let candidate = |&(index, start): &(usize, usize)| {
                let c = &self.c.items[index];
                let Body::Constant(theirs) = &c.body else { return None };
                self.searched.borrow_mut().insert((Namespace::Values, c.name.clone()));
                let is_equal =
                    compare_values(&value, theirs).is_none_or(|difference| !difference.level().fails());
                Some(Candidate { index, stem: &c.name[..start], is_equal })
            };
            let ending_with = |name: &str| self.index.ending_with(self.c, name).iter().filter_map(&candidate);
            let mut found: Vec<_> = ending_with(&with_suffix(name, owner)).collect();
            let stems: Set<_> = found.iter().map(|it| it.stem).collect();
            found.extend(ending_with(name).filter(|it| !stems.contains(it.stem)));
            found
                .iter()
                .for_each(|it| family.votes.entry(it.stem).or_default()[usize::from(!it.is_equal)] += 1);
            family.candidates.insert(name.into(), found);
        }
        family
    }
}

impl<'a> Family<'a> {
    /// `by_name` is what the rules for names give.
    pub fn partner(&self, member: &str, by_name: Partner<'a>) -> Partner<'a> {
        let all = self.candidates.get(member).map_or(&[][..], Vec::as_slice);
        let is_upheld =
            |it: &Candidate<'_>| matches!(self.votes[it.stem], [agree, differ] if agree > differ.max(1));
        let is_like_the_type =
            |it: &Candidate<'_>| names::words(it.stem).iter().all(|word| self.words.contains(word));
        let best = |fits: &dyn Fn(&Candidate<'_>) -> bool| {
            let found = all
                .iter()
                .filter(|it| fits(it))
                .max_by_key(|it| (self.votes[it.stem][0], it.stem.len(), it.stem));
            found.map_or(Partner::None, |it| Partner::Item { index: it.index, is_loose: true })
        };
        best(&|it| it.is_equal && is_upheld(it))
            .or(|| by_name)
            .or(|| best(&|it| it.is_equal && is_like_the_type(it)))
            .or(|| best(&is_upheld))
            .or(|| best(&|it| it.is_equal))
            .or(|| best(&is_like_the_type))
    }
}

/// A member's name and then its type's last word, which may be a vendor's: `FlagsNV::A` for `FLAG_A_NV`.
pub(super) fn with_suffix(member: &str, owner: &str) -> String {
    format!("{member}{}", names::words(owner).pop().unwrap_or_default())
}

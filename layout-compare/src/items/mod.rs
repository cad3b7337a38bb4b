//! Takes each Rust item to its partner, and gives it an outcome.
//!
//! `types` has structs, unions and enums, with `variants` for an enum's values and `repeats` for
//! causes that several types share. `symbols` has functions and statics, `aliases` has `type`s, and
//! `constants` has values. `accessors` has bit-fields' methods, `tables` has functions that are loaded
//! at run time, and `exports` has those that only C declares. `outcomes` turns what they find into the report.

mod accessors;
mod aliases;
mod constants;
mod exports;
mod outcomes;
mod repeats;
mod symbols;
mod tables;
mod types;
mod variants;

use layout_core::Target;
use layout_model::collections::{Map, Set};
use layout_model::{Abi, Body, Interface, Item, ItemKind, Layout};

pub(crate) use self::constants::compare_values;
use self::outcomes::Draft;
pub(crate) use self::outcomes::of_unread;
use crate::comparer::Comparer;
use crate::difference::Difference;
use crate::pairing::{Enumerators, NameIndex, Partner, Partners};
use crate::records::LayoutComparer;
use crate::rules::{self, RuleIndex};
use crate::{Action, Cause, Report, Rules, Settled, State};

/// Compares every item of `rust` with its partner in `c`. It recurses as deep as the limits allow.
pub fn compare(rust: &Interface, c: &Interface, rules: &Rules, target: &'static Target) -> Report {
    compare_indexed(
        rust,
        c,
        &NameIndex::new(c, &rules.prefixes),
        rules,
        target,
        false,
        &mut Settled::default(),
    )
}

/// The same, for a caller that compares many interfaces with one `c`. With `is_partial`, that
/// has only a part of the headers, and a name that it lacks is ignored.
pub(crate) fn compare_indexed(
    rust: &Interface,
    c: &Interface,
    index: &NameIndex,
    rules: &Rules,
    target: &'static Target,
    is_partial: bool,
    settled: &mut Settled,
) -> Report {
    let abi = Abi::of(target);
    let rule_index = RuleIndex::new(rules);
    let partners = Partners::new(rust, c, index, &rule_index, abi);
    let applied =
        rules::apply(rust, c, &rule_index, &mut settled.without_rules, &|name| partners.layout_named(name));
    let pairing = |item| {
        if Item::is_field(item) {
            Pairing::With(Partner::None)
        } else {
            Pairing::of(item, &rule_index, &partners)
        }
    };
    let pairs: Vec<_> = rust.items.iter().map(pairing).collect();
    let cut_short = types::cut_short(&pairs, &applied, &rule_index);

    let mut run = Run {
        comparer: Comparer {
            rust: &applied.rust,
            c: &applied.c,
            abi,
            rules: &rule_index,
            is_partial,
            layouts: LayoutComparer::default(),
            shortened: &applied.shortened,
            uses: types::standings(&pairs, &applied),
            enums: Map::default(),
            comes_from_c: Default::default(),
            pointees: Map::default(),
            settled: &settled.pairs,
            pointees_read: Set::default(),
            depth: 0,
        },
        as_written: rust,
        partners: &partners,
        rules: &rule_index,
        cut_short: &cut_short,
        enumerators: Map::default(),
        used_rules: applied.used.clone(),
    };
    let first = |(index, pairing): (usize, &Pairing<'_>)| {
        let item = &applied.rust.items[index];
        let has_no_name = matches!(pairing, Pairing::With(Partner::None));
        // A use may yet give it a partner.
        if has_no_name && (item.kind == ItemKind::Type || item.is_field()) {
            Draft::waiting(index, item)
        } else {
            run.item(index, pairing)
        }
    };
    let mut drafts: Vec<_> = pairs.iter().enumerate().map(first).collect();
    run.pair_by_use(&mut drafts);
    run.tables(&mut drafts);
    run.pair_by_use(&mut drafts);
    run.prefer_uses(&mut drafts);
    for draft in drafts.iter_mut().filter(|draft| draft.c.is_none()) {
        run.without_partner(draft);
    }
    run.associated_constants(&mut drafts);
    let missing = run.missing_exports(&drafts);
    repeats::link(&mut drafts);

    let mut outcomes = outcomes::of_unread(rust, &rule_index, &mut run.used_rules);
    for draft in drafts {
        draft.finish(rules, is_partial, &mut outcomes);
    }
    outcomes.extend(applied.notes.iter().map(|(field, note)| outcomes::of_field(field, note, rust)));
    outcomes.extend(missing);
    let mut report = Report {
        outcomes,
        used_rules: run.used_rules,
        searched: partners.searched(),
        pointees_read: run.comparer.pointees_read,
        gone: Vec::new(),
    };
    if let [_] = rust.items[..] {
        let found = run.comparer.pointees;
        settled.keep(found, &report, rules.strict);
    }
    report.accept(&rules.accepted);
    report
}

enum Pairing<'a> {
    /// The user left the item out, for this reason.
    Skipped(&'a str),
    With(Partner<'a>),
}

impl<'a> Pairing<'a> {
    fn of(item: &'a Item, rules: &RuleIndex<'a>, partners: &Partners<'a>) -> Self {
        rules.reason_to_skip(&item.path).map_or_else(|| Self::With(partners.of(item)), Self::Skipped)
    }

    /// The partner's index among C's items.
    fn index(&self) -> Option<usize> {
        match *self {
            Self::With(Partner::Item { index, .. } | Partner::Enumerator(index, _)) => Some(index),
            _ => None,
        }
    }
}

/// One comparison of two interfaces. The comparer has them as the rules leave them.
struct Run<'a, 'p> {
    comparer: Comparer<'a>,
    /// Rust's interface before the rules.
    as_written: &'p Interface,
    partners: &'a Partners<'p>,
    rules: &'a RuleIndex<'p>,
    /// C's layouts as `rust-is-prefix` leaves them, by the index of the Rust item.
    cut_short: &'a Map<usize, Layout>,
    /// Those of the C enums that were paired by use, by their addresses.
    enumerators: Map<usize, Enumerators<'a>>,
    used_rules: Set<usize>,
}

impl<'a> Run<'a, '_> {
    fn item(&mut self, index: usize, pairing: &Pairing<'_>) -> Draft<'a> {
        let rust = &self.comparer.rust.items[index];
        let c = pairing.index().map(|index| &self.comparer.c.items[index]);
        let mut draft = Draft::new(index, rust, c);
        match pairing {
            Pairing::Skipped(reason) => draft.state = Some(State::Excused((*reason).into())),
            Pairing::With(Partner::Unclear(difference)) => draft.add((**difference).clone()),
            Pairing::With(Partner::Wrapper) => {
                draft.opaque("it has no `repr`, and a type of its name that has one mirrors C");
            }
            Pairing::With(Partner::None) => draft.state = Some(State::Unmatched),
            Pairing::With(Partner::Enumerator(of, enumerator)) => {
                if let Some(of) = self.comparer.c.items[*of].layout() {
                    constants::with_enumerator(&mut draft, of, enumerator);
                }
            }
            Pairing::With(Partner::Item { index, is_loose }) => {
                draft.is_loose = *is_loose;
                match rust.kind {
                    ItemKind::Type => self.types(&mut draft, *index),
                    _ => self.others(&mut draft, &self.comparer.c.items[*index]),
                }
            }
        }
        self.note_used_rules(&draft);
        draft
    }

    /// An item that nothing has been paired with by its name.
    fn without_partner(&mut self, draft: &mut Draft<'a>) {
        let rust = draft.rust;
        if rust.kind == ItemKind::Type && draft.is_waiting {
            self.type_alone(draft);
            self.note_used_rules(draft);
        } else if rust.kind == ItemKind::Constant && draft.state == Some(State::Unmatched) {
            // Its type may have stood for a C enum of another name.
            let stand_ins = &self.comparer.uses.stand_ins;
            let faced = [&rust.owner, &rust.type_name]
                .into_iter()
                .find_map(|name| *stand_ins.get(name.as_deref()?)?);
            if let Some(of) = faced
                && let Some(enumerator) = self
                    .enumerators
                    .entry(of.address())
                    .or_insert_with(|| Enumerators::new(of.plain_variants()))
                    .find(&rust.name)
            {
                draft.state = None;
                draft.faced = Some(of);
                constants::with_enumerator(draft, of, enumerator);
            }
        }
    }

    /// A function, static, constant or alias, and its partner.
    fn others(&mut self, draft: &mut Draft<'a>, c: &'a Item) {
        let rust = draft.rust;
        match (&rust.body, &c.body) {
            _ if c.is_unrecorded() => draft.add(Difference::new(Cause::Unrecorded)),
            (_, Body::RunTime(reason)) if rust.kind == ItemKind::Constant => {
                draft.add(Difference::in_c(Cause::NoValueInC, reason.as_str()))
            }
            (_, Body::Function { .. } | Body::Static { .. }) if rust.kind == ItemKind::Constant => {
                let reason = format!("in C it is a {}, whose value the library has", c.kind.name());
                draft.add(Difference::in_c(Cause::NoValueInC, reason));
            }
            (Body::Unresolved(cause), _) => draft.add(Difference::in_rust(Cause::Unresolved, &*cause.reason)),
            (Body::Function { .. } | Body::Static { .. }, _) if c.kind == ItemKind::Constant => {
                draft.add(Difference::new(Cause::OnlyAMacro));
            }
            (_, Body::Unresolved(cause)) => draft.add(Difference::unresolved_in_c(cause)),
            (Body::Constant(ours), Body::Constant(theirs)) => {
                let type_name =
                    rust.type_name.as_deref().map(|name| self.rules.renamed(name).unwrap_or(name));
                match c.type_name.as_deref().filter(|&read_as| Some(read_as) != type_name) {
                    Some(read_as) => draft.add(Difference::in_c(Cause::ReadAsAnotherType, read_as)),
                    None => draft.extend(constants::compare_values(ours, theirs)),
                }
            }
            (Body::Type(ours), Body::Type(theirs)) => self.comparer.aliases(draft, ours, theirs),
            (Body::Function { layout: ours, .. }, Body::Function { layout: theirs, .. }) => {
                draft.extend(self.comparer.functions(rust, c, ours, theirs));
            }
            (Body::Static { .. }, Body::Static { .. }) => draft.extend(self.comparer.statics(rust, c)),
            _ => draft.add(Difference::between(Cause::ItemKind, rust.kind.name(), c.kind.name())),
        }
    }

    fn note_used_rules(&mut self, draft: &Draft<'_>) {
        for (position, rule) in self.rules.about(&draft.rust.path) {
            let is_used = match (&rule.action, &rule.field) {
                (Action::Skip(_) | Action::Rename(_), None) => true,
                // A type that is not compared gives no cause to doubt the renames of its fields.
                (Action::Rename(_), Some(_)) => draft.layouts.is_none(),
                (Action::RustIsPrefix, _) => self.cut_short.contains_key(&draft.index),
                _ => false,
            };
            self.used_rules.extend(is_used.then_some(position));
        }
    }
}

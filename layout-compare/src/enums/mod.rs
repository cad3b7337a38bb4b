//! Compares a Rust enum's variants with a C enum's enumerators.

mod flow;

use layout_core::text::matches_pattern;
use layout_model::collections::Set;
use layout_model::{Layout, LayoutKind, Number, Value, Variant};

use crate::class::peeled;
use crate::comparer::Comparer;
use crate::difference::{Difference, Found, gravest};
use crate::items::compare_values;
use crate::pairing::Enumerators;
use crate::{Action, Cause, Rule, Step, names};

/// With more names left over than this on a side, none is paired by its words.
const MOST_LEFT_OVER: usize = 64;

/// What became of one variant.
#[expect(clippy::large_enum_variant, reason = "nearly every variant is compared")]
pub(crate) enum Fate {
    /// With the reason.
    Skipped(String),
    Alone,
    Compared(Found),
}

pub(crate) struct Variants {
    /// In the order of the variants.
    pub fates: Vec<Fate>,
    /// What is wrong with the enum as a whole.
    pub differences: Vec<Difference>,
}

/// The value of a variant of the enum `of`.
pub(crate) fn value_of(variant: &Variant, of: &Layout) -> Value {
    let is_signed = matches!(of.kind, LayoutKind::Enum { is_signed: true, .. });
    Value::Integer {
        number: Number::new(variant.value as u128, of.size.bytes(), is_signed),
        radix: variant.radix,
    }
}

/// The name to look for in C, or the reason for which a rule skips the variant.
fn name_in_c<'n>(variant: &'n Variant, rules: &[(usize, &'n Rule)]) -> Result<&'n str, &'n str> {
    let mut name = Ok(variant.name.as_str());
    for (_, rule) in rules.iter().filter(|(_, rule)| is_about(rule, variant)) {
        match &rule.action {
            Action::Rename(c_name) => name = name.and(Ok(c_name)),
            Action::Skip(reason) => name = Err(reason.as_str()),
            _ => {}
        }
    }
    name
}

pub(crate) fn is_about(rule: &Rule, variant: &Variant) -> bool {
    rule.field.as_ref().is_some_and(|pattern| matches_pattern(pattern, &variant.name))
}

/// Whether an enumerator only counts the others, or gives their type its width.
fn is_sentinel(enumerator: &Variant, all: &[Variant]) -> bool {
    const WORDS: &str = "count end enum force forceint last max maximum n num number sentinel size total";
    let is_greatest = || all.iter().all(|other| other.value <= enumerator.value);
    names::words(&enumerator.name).iter().any(|word| WORDS.split(' ').any(|own| own == word)) && is_greatest()
}

/// The one of `candidates` that has each word of `name`, as `LZ4F_noContentChecksum` has those of `NoChecksum`.
fn by_words<'v>(name: &str, candidates: &[&'v Variant]) -> Option<&'v Variant> {
    let words = names::words(name);
    let has_all = |candidate: &&&Variant| {
        let own = names::words(&candidate.name);
        words.iter().all(|word| own.contains(word))
    };
    let mut found = candidates.iter().filter(has_all);
    found.next().filter(|_| found.next().is_none()).copied()
}

/// The difference for an enumerator that has no variant.
fn lacking(cause: Cause, enumerator: &Variant) -> Difference {
    let mut difference = Difference::in_c(cause, enumerator.value.to_string());
    difference.sides[1].kind = enumerator.name.as_str().into();
    difference
}

fn some_of<'n>(names: impl Iterator<Item = &'n Variant>) -> String {
    let names: Vec<_> = names
        .take(4)
        .enumerate()
        .map(|(at, it)| if at < 3 { format!("`{}`", it.name) } else { "…".into() })
        .collect();
    names.join(", ")
}

impl<'a> Comparer<'a> {
    /// Two types that face each other, if both are enums and are not compared as an item.
    pub(crate) fn enums(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        let inner = peeled(ours);
        if inner.plain_variants().is_empty()
            || theirs.plain_variants().is_empty()
            || self.uses.pair(ours, theirs, false)
        {
            return None;
        }
        let key = (inner.address(), theirs.address());
        if let Some(known) = self.enums.get(&key) {
            return known.clone();
        }
        let name = inner.identifiers.first().unwrap_or(&inner.name);
        let Variants { fates, differences } =
            self.variants(inner, Some(theirs), &self.rules.about(name), &|_, _| None);
        let of_variants =
            fates.into_iter().zip(inner.plain_variants()).filter_map(|(fate, variant)| match fate {
                Fate::Compared(found) => Some(found?.within(Step::Variant(variant.name.clone()))),
                _ => None,
            });
        let found = gravest(of_variants.chain(differences)).filter(|_| !self.is_accepted_elsewhere(inner));
        let found = found.map(|difference| difference.in_type(name));
        self.enums.insert(key, found.clone());
        found
    }

    /// `elsewhere` compares a variant that has no enumerator with a constant, if it finds one.
    pub(crate) fn variants(
        &self,
        ours: &'a Layout,
        theirs: Option<&'a Layout>,
        rules: &[(usize, &Rule)],
        elsewhere: &dyn Fn(&str, &Value) -> Option<Found>,
    ) -> Variants {
        let variants = ours.plain_variants();
        let tag = ours.tag().map_or(ours, |tag| &tag.layout);
        let all = theirs.map_or(&[][..], Layout::plain_variants);
        let index = Enumerators::new(all);
        let bits = |variant: &Variant| Number::new(variant.value as u128, tag.size.bytes(), false).bits();
        let compare = |variant, enumerator| {
            let found = theirs
                .and_then(|theirs| compare_values(&value_of(variant, tag), &value_of(enumerator, theirs)));
            // The enum's own width has been compared.
            found.map(|found| {
                if found.cause == Cause::Resized {
                    Difference { cause: Cause::Wrapped, ..found }
                } else {
                    found
                }
            })
        };

        // The values that are spoken for. Two enumerators may have one.
        let mut paired = Set::default();
        let fate = |variant| match name_in_c(variant, rules).map(|name| (name, index.find(name))) {
            Ok((_, Some(enumerator))) => {
                paired.insert(bits(enumerator));
                Fate::Compared(compare(variant, enumerator))
            }
            Ok((name, None)) => elsewhere(name, &value_of(variant, tag)).map_or(Fate::Alone, |found| {
                paired.insert(bits(variant));
                Fate::Compared(found)
            }),
            Err(reason) => {
                paired.insert(bits(variant));
                Fate::Skipped(reason.into())
            }
        };
        let mut fates: Vec<_> = variants.iter().map(fate).collect();

        let alone = |fates: &[Fate]| {
            (0..fates.len()).filter(|&at| matches!(fates[at], Fate::Alone)).collect::<Vec<_>>()
        };
        let mut left: Vec<_> = all.iter().filter(|enumerator| !paired.contains(&bits(enumerator))).collect();
        if left.len().max(alone(&fates).len()) <= MOST_LEFT_OVER {
            for at in alone(&fates) {
                let Some(enumerator) = by_words(&variants[at].name, &left) else { continue };
                fates[at] = Fate::Compared(compare(&variants[at], enumerator));
                left.retain(|other| other.value != enumerator.value);
            }
        }
        let (sentinels, mut left): (Vec<_>, Vec<_>) = left.into_iter().partition(|it| is_sentinel(it, all));
        // Where all the others pair, the last two do too.
        if let ([at], [last]) = (&alone(&fates)[..], &left[..])
            && bits(&variants[*at]) == bits(last)
        {
            fates[*at] = Fate::Compared(None);
            left.clear();
        }

        let mut differences = Vec::new();
        let alone = alone(&fates);
        if !alone.is_empty() && !left.is_empty() {
            let own = some_of(alone.iter().map(|&at| &variants[at]));
            differences.push(Difference::between(Cause::LeftOver, own, some_of(left.iter().copied())));
        }
        let mut values: Set<_> = variants.iter().map(bits).collect();
        for enumerator in left {
            if values.insert(bits(enumerator)) {
                differences.push(lacking(self.cause_of_lacking(tag), enumerator));
            }
        }
        for sentinel in sentinels {
            if values.insert(bits(sentinel)) {
                differences.push(lacking(Cause::UnusedEnumerator, sentinel));
            }
        }
        Variants { fates, differences }
    }

    /// How grave it is that the enum with this tag lacks a value depends on which side makes its values.
    fn cause_of_lacking(&self, tag: &Layout) -> Cause {
        match self.comes_from_c.get_or_init(|| flow::of_enums(self.rust)).get(&tag.address()) {
            Some(true) => Cause::ReturnedEnumerator,
            Some(false) => Cause::UnusedEnumerator,
            None => Cause::MissingEnumerator,
        }
    }
}

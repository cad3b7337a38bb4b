//! Constants, and the values of enums.

use std::collections::HashSet;

use super::{Comparer, Finding, Found, Severity, Verdict};
use crate::Variant;
use crate::interface::partners::Partner;
use crate::interface::{Body, Form, FormId, FormKind, Item, ItemKind, Number, TextEnd, Value};

pub(super) fn compare<'a>(ours: &Value, theirs: &Value) -> Found<'a> {
    let radix = if let Value::Integer { radix, .. } = theirs { *radix } else { 10 };
    let both = || format!("is {} in Rust but {} in C", ours.show(radix), theirs.show(radix));
    let float = |value: &Value| match *value {
        Value::Float(value, size) => Some((value, size)),
        Value::Integer { number, .. } => Some((number.to_f64(), 8)),
        _ => None,
    };
    match (ours, theirs) {
        (Value::Integer { number: a, .. }, Value::Integer { number: b, .. }) => {
            if a.equals(*b) {
                return None;
            }
            if a.wraps_to(*b) {
                return Some(Finding::warning("wrapped", both() + ", which are equal only after wrapping"));
            }
        }
        (Value::Text { units, width, end }, Value::Text { units: other, width: other_width, .. }) => {
            let text = || units.iter().filter_map(|&unit| char::from_u32(unit)).collect::<String>();
            let encoded: Vec<u32> = match (width, other_width) {
                (0, 1) => text().bytes().map(u32::from).collect(),
                (0, 2) => text().encode_utf16().map(u32::from).collect(),
                _ => units.clone(),
            };
            if *width != 0 && width != other_width {
                let predicate =
                    format!("has {width}-byte characters in Rust but {other_width}-byte ones in C");
                return Some(Finding::mismatch("value", predicate));
            }
            if encoded == *other {
                return (*end == TextEnd::Cut)
                    .then(|| Finding::mismatch("value", "lacks the zero that ends C's string"));
            }
            if *end == TextEnd::Zero && other.strip_suffix(&[0]) == Some(&encoded) {
                return None;
            }
        }
        (Value::Bytes(bytes), Value::Text { width: 1, .. }) => {
            return compare(&Value::text(bytes.iter().map(|&byte| byte.into()).collect(), 1, false), theirs);
        }
        (Value::Bytes(a), Value::Bytes(b)) if a.len() == b.len() => {
            let at = a.iter().zip(b).position(|(a, b)| a != b)?;
            let predicate = format!("has {:#04x} at byte {at} in Rust but {:#04x} in C", a[at], b[at]);
            return Some(Finding::mismatch("value", predicate));
        }
        _ => {
            if let Some(((a, our_size), (b, their_size))) = float(ours).zip(float(theirs)) {
                if a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()) {
                    return None;
                }
                if our_size.min(their_size) == 4
                    && (a as f32).to_bits() == (b as f32).to_bits()
                    && a.is_finite() == b.is_finite()
                {
                    return Some(Finding::warning("rounded", both() + ", which are equal only as `f32`"));
                }
            } else if matches!(ours, Value::Bytes(..)) != matches!(theirs, Value::Bytes(..)) {
                return Some(Finding::unresolved("only one side is a record or an array"));
            }
        }
    }
    Some(Finding::mismatch("value", both()))
}

fn value_of(variant: &Variant, of: &Form) -> Value {
    let is_signed = matches!(of.kind, FormKind::Enum { is_signed: true, .. });
    Value::integer(Number::new(variant.value as u128, of.size, is_signed))
}

impl<'a> Comparer<'a, '_> {
    pub(super) fn enumerator(&self, rust: &Item, of: &Item, enumerator: &Variant) -> Verdict<'a> {
        match (&rust.body, of.form()) {
            (Body::Constant(ours), Some(form)) => {
                let finding = compare(ours, &self.written(enumerator, form));
                let named = |it: Finding<'a>| Finding {
                    predicate: format!("{} (`{}`)", it.predicate, enumerator.name),
                    ..it
                };
                Verdict::Compared(finding.map(named).into_iter().collect())
            }
            (Body::Unresolved(reason), _) => Verdict::Unresolved(reason.clone()),
            _ => Verdict::Unmatched,
        }
    }

    /// An enumerator's value, in the base that C wrote if that is known.
    fn written(&self, enumerator: &Variant, of: FormId) -> Value {
        let mut value = value_of(enumerator, &self.c[of]);
        if let Partner::Item { c, .. } = self.partners.of_member("", &enumerator.name)
            && let (Body::Constant(Value::Integer { radix: written, .. }), Value::Integer { radix, .. }) =
                (&c.body, &mut value)
        {
            *radix = *written;
        }
        value
    }

    /// An enum with no partner may still stand for macros, or for an enum with no name.
    pub(super) fn variants_alone(&self, rust: &Item) -> Verdict<'a> {
        let form = rust.form().filter(|_| rust.kind == ItemKind::Type);
        let Some((form, FormKind::Enum { variants, .. })) = form.map(|form| (form, &self.rust[form].kind))
        else {
            return Verdict::Unmatched;
        };
        let found = self.variants(rust, form, None);
        let unmatched = found.iter().filter(|finding| finding.severity == Severity::Unmatched).count();
        if unmatched == variants.len() { Verdict::Unmatched } else { Verdict::Compared(found) }
    }

    pub(super) fn variants(&self, rust: &Item, ours: FormId, theirs: Option<FormId>) -> Vec<Finding<'a>> {
        let own = &self.rust[ours];
        let FormKind::Enum { variants, .. } = &own.kind else { return Vec::new() };
        let enumerators = theirs.and_then(|form| Some((form, self.partners.enumerators(form)?)));
        let mut found = Vec::new();
        let mut paired = HashSet::new();
        for variant in variants.iter().filter(|variant| !variant.name.is_empty()) {
            let value = value_of(variant, own);
            let finding = match enumerators.and_then(|(form, all)| Some((form, all.find(&variant.name)?))) {
                Some((form, enumerator)) => {
                    paired.insert(&enumerator.name);
                    compare(&value, &self.written(enumerator, form))
                }
                None => match self.partners.of_member(&rust.name, &variant.name) {
                    Partner::Item { c: Item { body: Body::Constant(theirs), .. }, .. } => {
                        compare(&value, theirs)
                    }
                    Partner::Item { c: Item { body: Body::Unresolved(reason), .. }, .. } => {
                        Some(Finding::unresolved(format!("in C, {reason}")))
                    }
                    _ => Some(Finding::new(Severity::Unmatched, "unmatched", "has no enumerator in C")),
                },
            };
            found.extend(finding.map(|finding| Finding { member: Some(variant.name.clone()), ..finding }));
        }
        if let Some(FormKind::Enum { variants: all, .. }) = theirs.map(|form| &self.c[form].kind) {
            let bits = |variant: &Variant| Number::new(variant.value as u128, own.size, false).bits();
            let mut held: HashSet<_> = variants.iter().map(bits).collect();
            for lacking in all.iter().filter(|it| !paired.contains(&it.name) && held.insert(bits(it))) {
                let predicate = format!("lacks C's `{}`, which is {}", lacking.name, lacking.value);
                let finding = Finding::warning("missing-enumerator", predicate);
                found.push(finding.helped(
                    "a value that a Rust `enum` lacks is undefined behaviour; add it, or use constants",
                ));
            }
        }
        found
    }
}

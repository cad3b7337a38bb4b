//! Integer arithmetic as rustc's constant evaluator does it: overflow is an error, and a cast wraps.

use std::cmp::Ordering;

use layout_core::scalar::{Scalar, ScalarKind};
use layout_core::{Target, TargetSet};

use crate::types::Typer;
use crate::types::sizes::BY_RULES;

/// An integer type on one target. `bool` is one bit wide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Width {
    pub bits: u32,
    pub signed: bool,
}

impl Typer<'_, '_> {
    pub(crate) fn width(&self, ty: Scalar) -> Width {
        Width::on(self.target, ty)
    }

    /// The answer in hand holds where `ty` has room for `value`.
    pub(crate) fn note_fit(&mut self, value: i128, ty: Scalar) {
        if !(0..128).contains(&value) {
            self.keep_to_targets(ty, |width| width.holds(value));
        }
    }

    /// The answer in hand holds where `ty` is what it is here.
    pub(crate) fn note_width(&mut self, ty: Scalar) {
        let own = self.width(ty);
        if self.keep_to_targets(ty, |width| width == own) {
            self.modules.valid_for.storage |= 1 << ty.storage() as u16;
        }
    }

    /// A shift comes out alike wherever it loses no bit and is by less than the width.
    pub(super) fn note_shift(&mut self, operator: &str, value: i128, by: i128, ty: Scalar) {
        let whole = Width { bits: 128, signed: true }.operate(operator, value, by);
        match self.width(ty).operate(operator, value, by) {
            own if own == whole => {
                self.keep_to_targets(ty, |width| width.operate(operator, value, by) == own);
            }
            _ => self.note_width(ty),
        }
    }

    /// Says whether `ty` depends on the target at all.
    fn keep_to_targets(&mut self, ty: Scalar, is_kept: impl Fn(Width) -> bool) -> bool {
        let varies = self.modules.is_for_macro && (ty.fixed_size().is_none() || ty == Scalar::CChar);
        for (targets, _) in BY_RULES.iter().filter(|(_, target)| varies && !is_kept(Width::on(target, ty))) {
            self.modules.valid_for.values &= TargetSet::ALL - *targets;
        }
        varies
    }

    /// The primitive type that a C number is an alias of.
    pub(crate) fn primitive(&self, ty: Scalar) -> Scalar {
        let Width { bits, signed } = self.width(ty);
        let family = if ty == Scalar::CDouble {
            'f'
        } else if signed {
            'i'
        } else {
            'u'
        };
        Scalar::primitive(&format!("{family}{bits}")).filter(|_| ty.name().starts_with("c_")).unwrap_or(ty)
    }
}

impl Width {
    fn on(target: &Target, ty: Scalar) -> Self {
        let rules = target.rustc_rules();
        let bits = if ty == Scalar::Bool { 1 } else { rules.scalar(ty).size().bytes() as u32 * 8 };
        Self { bits, signed: rules.kind(ty) == ScalarKind::Signed }
    }

    pub fn min(self) -> i128 {
        if self.signed { i128::MIN >> (128 - self.bits) } else { 0 }
    }

    /// Values are kept in an `i128`, where the upper half of `u128` is negative.
    pub fn is_u128(self) -> bool {
        self.bits == 128 && !self.signed
    }

    pub fn max(self) -> i128 {
        (u128::MAX >> (128 - self.bits + u32::from(self.signed))) as i128
    }

    pub fn holds(self, value: i128) -> bool {
        value >= self.min() && (self.is_u128() || value <= self.max())
    }

    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits;
        if self.signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
    }

    pub fn order(self, a: i128, b: i128) -> Ordering {
        if self.is_u128() { (a as u128).cmp(&(b as u128)) } else { a.cmp(&b) }
    }

    /// `None` on overflow or division by zero.
    pub fn operate(self, operator: &str, a: i128, b: i128) -> Option<i128> {
        let shift = u32::try_from(b).ok().filter(|&shift| shift < self.bits);
        if self.is_u128() {
            let a = a as u128;
            let b = b as u128;
            let value = match operator {
                "+" => a.checked_add(b),
                "-" => a.checked_sub(b),
                "*" => a.checked_mul(b),
                "/" => a.checked_div(b),
                "%" => a.checked_rem(b),
                ">>" => Some(a >> shift?),
                _ => return Self { signed: true, ..self }.operate(operator, a as i128, b as i128),
            };
            return value.map(|value| value as i128);
        }
        let value = match operator {
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            "/" => a.checked_div(b),
            "%" => a.checked_rem(b),
            "&" | "&&" => Some(a & b),
            "|" | "||" => Some(a | b),
            "^" => Some(a ^ b),
            "<<" => Some(self.wrap(a << shift?)),
            _ => Some(a >> shift?),
        };
        value.filter(|&value| self.holds(value))
    }

    /// What `checked_NAME` gives. The outer `None` is for a method that we do not know.
    pub fn checked(self, name: &str, a: i128, argument: Option<i128>) -> Option<Option<i128>> {
        let operator = match name {
            "add" => "+",
            "sub" => "-",
            "mul" => "*",
            "div" => "/",
            "shl" => "<<",
            "shr" => ">>",
            // The remainder fails where the quotient does.
            "rem" => return Some(self.operate("/", a, argument?).and(self.operate("%", a, argument?))),
            "neg" => return Some(self.operate("-", 0, a)),
            "pow" | "abs" | "next_multiple_of" | "next_power_of_two" if !self.is_u128() => {
                return Some(self.method(name, a, argument)?.0);
            }
            _ => return None,
        };
        Some(self.operate(operator, a, argument?))
    }

    /// A method's result, and whether it is a count of bits, which is a `u32`. The outer `None` is
    /// for a method that we do not know, and the inner for overflow.
    pub fn method(self, name: &str, a: i128, argument: Option<i128>) -> Option<(Option<i128>, bool)> {
        let bits = (a as u128) << (128 - self.bits) >> (128 - self.bits);
        if self.is_u128() && (a < 0 || argument.is_some_and(|b| b < 0) || name.starts_with("saturating")) {
            return None;
        }
        let rotated = |by: i128| {
            let by = by.rem_euclid(self.bits.into()) as u32;
            (bits << by | bits.checked_shr(self.bits - by).unwrap_or(0)) as i128
        };
        let count = match (name, argument) {
            ("count_ones", None) => Some(bits.count_ones()),
            ("trailing_zeros", None) => Some(bits.trailing_zeros().min(self.bits)),
            ("leading_zeros", None) => Some(bits.leading_zeros() - (128 - self.bits)),
            ("ilog2", None) => return Some((a.checked_ilog2().map(i128::from), true)),
            _ => None,
        };
        if let Some(count) = count {
            return Some((Some(count.into()), true));
        }
        let saturate = |value: Option<i128>| Some(value?.clamp(self.min(), self.max()));
        let quotient_up = |b: i128| a.checked_div(b).map(|quotient| quotient + i128::from(a % b > 0));
        let value = match (name, argument) {
            ("abs", None) => a.checked_abs(),
            ("isqrt", None) => a.checked_isqrt(),
            ("next_power_of_two", None) => {
                bits.checked_next_power_of_two().and_then(|value| value.try_into().ok())
            }
            ("wrapping_neg", None) => return Some((Some(self.wrap(a.wrapping_neg())), false)),
            ("swap_bytes", None) => {
                return Some((Some(self.wrap((bits.swap_bytes() >> (128 - self.bits)) as i128)), false));
            }
            ("rotate_left", Some(b)) => return Some((Some(self.wrap(rotated(b))), false)),
            ("rotate_right", Some(b)) => return Some((Some(self.wrap(rotated(-b))), false)),
            ("pow", Some(b)) => u32::try_from(b).ok().and_then(|exponent| a.checked_pow(exponent)),
            ("min", Some(b)) => Some(a.min(b)),
            ("max", Some(b)) => Some(a.max(b)),
            ("div_ceil", Some(b)) if !self.signed => quotient_up(b),
            ("next_multiple_of", Some(b)) if !self.signed => {
                quotient_up(b).and_then(|count| count.checked_mul(b))
            }
            ("wrapping_add", Some(b)) => return Some((Some(self.wrap(a.wrapping_add(b))), false)),
            ("wrapping_sub", Some(b)) => return Some((Some(self.wrap(a.wrapping_sub(b))), false)),
            ("wrapping_mul", Some(b)) => return Some((Some(self.wrap(a.wrapping_mul(b))), false)),
            ("saturating_add", Some(b)) => saturate(a.checked_add(b)),
            ("saturating_sub", Some(b)) => saturate(a.checked_sub(b)),
            ("saturating_mul", Some(b)) => saturate(a.checked_mul(b)),
            _ => return None,
        };
        Some((value.filter(|&value| self.holds(value)), false))
    }
}

pub(super) fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | ">" | "<=" | ">=")
}

/// Whether a comparison holds. Floats may have no order.
pub(super) fn holds(operator: &str, order: Option<Ordering>) -> bool {
    match order {
        Some(Ordering::Less) => matches!(operator, "<" | "<=" | "!="),
        Some(Ordering::Equal) => matches!(operator, "==" | "<=" | ">="),
        Some(Ordering::Greater) => matches!(operator, ">" | ">=" | "!="),
        None => operator == "!=",
    }
}

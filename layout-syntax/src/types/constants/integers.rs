//! Integer arithmetic as rustc's constant evaluator does it: overflow is an error, and a cast wraps.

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
            self.modules.footing.storage |= 1 << ty.storage() as u16;
        }
    }

    /// A shift comes out alike wherever it loses no bit and is by less than the width.
    pub(super) fn note_shift(&mut self, operator: &str, (value, by): (i128, i128), ty: Scalar) {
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
            self.modules.footing.values &= TargetSet::ALL - *targets;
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

    /// `None` for `u128`: values are kept in an `i128`, and one that does not fit is refused.
    pub fn max(self) -> Option<i128> {
        i128::try_from(u128::MAX >> (128 - self.bits + u32::from(self.signed))).ok()
    }

    pub fn holds(self, value: i128) -> bool {
        value >= self.min() && self.max().is_none_or(|max| value <= max)
    }

    pub fn wrap(self, value: i128) -> Option<i128> {
        let unused = 128 - self.bits;
        match self.signed {
            true => Some(value << unused >> unused),
            false => i128::try_from((value as u128) << unused >> unused).ok(),
        }
    }

    /// `None` on overflow or division by zero.
    pub fn operate(self, operator: &str, a: i128, b: i128) -> Option<i128> {
        let shift = u32::try_from(b).ok().filter(|&shift| shift < self.bits);
        let value = match operator {
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            "/" => a.checked_div(b),
            "%" => a.checked_rem(b),
            "&" | "&&" => Some(a & b),
            "|" | "||" => Some(a | b),
            "^" => Some(a ^ b),
            "<<" => self.wrap(a << shift?),
            _ => Some(a >> shift?),
        };
        value.filter(|&value| self.holds(value))
    }

    /// A method's result, and whether it is a count of bits, which is a `u32`. The outer `None` is
    /// for a method that we do not know, and the inner for overflow.
    pub fn method(self, name: &str, a: i128, argument: Option<i128>) -> Option<(Option<i128>, bool)> {
        let bits = (a as u128) << (128 - self.bits) >> (128 - self.bits);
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
        let saturate = |value: Option<i128>| Some(value?.clamp(self.min(), self.max()?));
        let quotient_up = |b: i128| a.checked_div(b).map(|quotient| quotient + i128::from(a % b > 0));
        let value = match (name, argument) {
            ("abs", None) => a.checked_abs(),
            ("isqrt", None) => a.checked_isqrt(),
            ("next_power_of_two", None) => {
                bits.checked_next_power_of_two().and_then(|value| value.try_into().ok())
            }
            ("wrapping_neg", None) => self.wrap(a.wrapping_neg()),
            ("pow", Some(b)) => u32::try_from(b).ok().and_then(|exponent| a.checked_pow(exponent)),
            ("min", Some(b)) => Some(a.min(b)),
            ("max", Some(b)) => Some(a.max(b)),
            ("div_ceil", Some(b)) if !self.signed => quotient_up(b),
            ("next_multiple_of", Some(b)) if !self.signed => {
                quotient_up(b).and_then(|count| count.checked_mul(b))
            }
            ("wrapping_add", Some(b)) => self.wrap(a.wrapping_add(b)),
            ("wrapping_sub", Some(b)) => self.wrap(a.wrapping_sub(b)),
            ("wrapping_mul", Some(b)) => self.wrap(a.wrapping_mul(b)),
            ("saturating_add", Some(b)) => saturate(a.checked_add(b)),
            ("saturating_sub", Some(b)) => saturate(a.checked_sub(b)),
            ("saturating_mul", Some(b)) => saturate(a.checked_mul(b)),
            _ => return None,
        };
        Some((value.filter(|&value| self.holds(value)), false))
    }
}

/// The result of a comparison, if `operator` is one.
pub(super) fn compare(operator: &str, a: i128, b: i128) -> Option<bool> {
    Some(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        _ => return None,
    })
}

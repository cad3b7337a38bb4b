//! Integers and floats as text.

use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt::{self, Display, Formatter, Write};

use super::float::{Magnitude, Precision};
use super::{Float, Int, Signedness};
use crate::ir::FloatFormat;
use crate::limits::DECIMAL_BITS;

impl Int {
    /// Prints it as a signed number.
    pub fn signed(&self) -> impl Display {
        Decimal(self, Signedness::Signed)
    }
}

struct Decimal<'i>(&'i Int, Signedness);

impl Display for Decimal<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (negative, mut rest) = self.0.sign_and_magnitude(self.1);
        if rest.significant_bits() > DECIMAL_BITS {
            return f.pad_integral(!negative, "", &alloc::format!("{rest:#x}"));
        }
        rest = rest.extract(0, rest.significant_bits());
        let mut groups = Vec::new();
        while !rest.is_zero() {
            groups.push(rest.divide(10u64.pow(19)));
        }
        f.pad_integral(!negative, "", &join(&groups, |text, group| write!(text, "{group:019}"))?)
    }
}

/// Groups of digits, given least significant first, with no leading zero.
fn join(groups: &[u64], write: impl Fn(&mut String, u64) -> fmt::Result) -> Result<String, fmt::Error> {
    let mut text = String::from("0");
    groups.iter().rev().try_for_each(|group| write(&mut text, *group))?;
    let zeros = text.len() - text.trim_start_matches('0').len().max(1);
    Ok(text.split_off(zeros))
}

impl Display for Int {
    /// Decimal, or hexadecimal after `0x` for a value of over 65,536 bits.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Decimal(self, Signedness::Unsigned).fmt(f)
    }
}

impl fmt::LowerHex for Int {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad_integral(true, "0x", &join(self.limbs(), |text, limb| write!(text, "{limb:016x}"))?)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {self}", self.width())
    }
}

impl Display for Float {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.format() {
            FloatFormat::Single => fmt::Debug::fmt(&f32::from_bits(self.to_bits() as u32), f),
            FloatFormat::Double => fmt::Debug::fmt(&self.to_f64(), f),
            _ => f.pad(&in_software(*self)),
        }
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self} ({:#x})", self.format().name(), self.to_bits())
    }
}

fn in_software(float: Float) -> String {
    let (negative, magnitude) = float.decode();
    let unsigned = match magnitude {
        Magnitude::Nan(_) => return "NaN".into(),
        Magnitude::Infinite => "inf".into(),
        Magnitude::Finite { mantissa: 0, .. } => "0.0".into(),
        Magnitude::Finite { mantissa, exponent } => {
            let (digits, power) = shortest_digits(mantissa, exponent, Precision::of(float.format()));
            place_point(digits, power)
        }
    };
    if negative { alloc::format!("-{unsigned}") } else { unsigned }
}

/// Writes `d.ddd * 10^power`, with an exponent only when it is very large or small.
fn place_point(mut digits: String, power: i32) -> String {
    match power {
        -4..0 => return alloc::format!("0.{}{digits}", "0".repeat((-1 - power) as usize)),
        0..16 => {
            let whole = power as usize + 1;
            digits = alloc::format!("{digits:0<width$}", width = whole + 1);
            digits.insert(whole, '.');
            return digits;
        }
        _ if digits.len() > 1 => digits.insert(1, '.'),
        _ => {}
    }
    alloc::format!("{digits}e{power}")
}

/// The fewest digits that lie nearer this float than any other, and the first one's power of ten.
///
/// This is Steele and White's method: the value is the fraction `value / scale`, and the halfway
/// points to its neighbours are `below` and `above` from it.
fn shortest_digits(mantissa: u128, exponent: i32, precision: Precision) -> (String, i32) {
    let width = exponent.unsigned_abs() + 192;
    let up = exponent.max(0) as u32;
    let down = exponent.min(0).unsigned_abs();
    let is_power_of_two = mantissa == 1 << (precision.bits - 1) && exponent > precision.min_exponent;
    let mut value = Int::shifted(width, mantissa, up + 2);
    let mut scale = Int::shifted(width, 1, down + 2);
    let mut above = Int::shifted(width, 2, up);
    let mut below = Int::shifted(width, if is_power_of_two { 1 } else { 2 }, up);

    // A halfway point reads back as the even one of the two floats.
    let reaches =
        |a: &Int, b: &Int| a.compare(b) == Ordering::Greater || (mantissa.is_multiple_of(2) && a == b);
    let ten = Int::new(4, 10);
    let times_ten = |ints: &mut [&mut Int]| ints.iter_mut().for_each(|int| **int = int.wrapping_mul(&ten));
    let mut power = 0;
    while reaches(&value.wrapping_add(&above), &scale) {
        times_ten(&mut [&mut scale]);
        power += 1;
    }
    while !reaches(&value.wrapping_add(&above), &scale) {
        times_ten(&mut [&mut value, &mut above, &mut below]);
        power -= 1;
    }

    let mut digits = String::new();
    loop {
        let mut digit = b'0';
        while value.compare(&scale).is_ge() {
            value = value.wrapping_sub(&scale);
            digit += 1;
        }
        let may_round_down = reaches(&below, &value);
        let may_round_up = reaches(&value.wrapping_add(&above), &scale);
        let is_nearer_up = || value.wrapping_add(&value).compare(&scale).is_ge();
        let rounds_up = may_round_up && (!may_round_down || is_nearer_up());
        digits.push((digit + u8::from(rounds_up)).into());
        if may_round_down || may_round_up {
            return (digits, power);
        }
        times_ten(&mut [&mut value, &mut above, &mut below]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn software_prints_as_core_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let edges =
            [0.0, -0.0, 1.0, 0.1, 1e-4, 9.9e-5, 1e15, 1e16, 1e23, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];
        let powers = (1..2047).step_by(13).map(|exponent| f64::from_bits(exponent << 52));
        let random: Vec<f64> = (0..300).map(|_| f64::from_bits(rng.u64(..))).collect();
        for value in edges.into_iter().chain(powers).chain(random) {
            assert_eq!(in_software(value.into()), alloc::format!("{value:?}"));
        }
        for value in (0..2000).map(|_| f32::from_bits(rng.u32(..))) {
            assert_eq!(in_software(value.into()), alloc::format!("{value:?}"));
        }
    }
}

//! Checked arithmetic on unsigned integers of 1 to 128 bits.

use crate::Bits;

/// An operator on two unsigned integers of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a / b`
    Div,
    /// `a % b`
    Rem,
    /// `a << b`, where losing a set bit is an overflow.
    Shl,
    /// `a << b` as Rust has it: bits that leave the top are dropped.
    TruncatingShl,
    /// `a >> b`
    Shr,
    /// `a & b`
    And,
    /// `a | b`
    Or,
    /// `a ^ b`
    Xor,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// `a / b`, rounded up.
    DivCeil,
    /// `a`, rounded up to a multiple of `b`.
    NextMultipleOf,
}

/// A change of width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// Drops high bits.
    Truncate,
    /// Adds zeros.
    ZeroExtend,
    /// Adds copies of the top bit.
    SignExtend,
    /// Adds bits that no one will read. Evaluation makes them zeros.
    AnyExtend,
}

described_kinds! {
    /// Why an operator has no result.
    pub enum ArithmeticError {
        Overflow => "the value does not fit its width",
        DivisionByZero => "division by zero",
        ShiftTooFar => "the shift is by the whole width or more",
        BadWidth => "a width must be from 1 to 128 bits",
        WrongDirection => "a truncation must narrow, and an extension must widen",
    }
}

impl core::error::Error for ArithmeticError {}

/// The largest value of `width` bits.
const fn mask(width: Bits) -> Result<u128, ArithmeticError> {
    match width.0 {
        1..=128 => Ok(u128::MAX >> (128 - width.0)),
        _ => Err(ArithmeticError::BadWidth),
    }
}

/// `a op b` at `width` bits. An operand or a result that does not fit is an overflow.
pub const fn apply(op: Op, a: u128, b: u128, width: Bits) -> Result<u128, ArithmeticError> {
    let max = const_try!(mask(width));
    if a > max || b > max {
        return Err(ArithmeticError::Overflow);
    }
    let result = match op {
        Op::Div | Op::Rem | Op::DivCeil | Op::NextMultipleOf if b == 0 => {
            return Err(ArithmeticError::DivisionByZero);
        }
        Op::Shl | Op::TruncatingShl | Op::Shr if b >= width.0 as u128 => {
            return Err(ArithmeticError::ShiftTooFar);
        }
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Div => Some(a / b),
        Op::Rem => Some(a % b),
        Op::Shl => a.checked_mul(1 << b),
        Op::TruncatingShl => Some((a << b) & max),
        Op::Shr => Some(a >> b),
        Op::And => Some(a & b),
        Op::Or => Some(a | b),
        Op::Xor => Some(a ^ b),
        Op::Min => Some(if a < b { a } else { b }),
        Op::Max => Some(if a < b { b } else { a }),
        Op::DivCeil => Some(a.div_ceil(b)),
        Op::NextMultipleOf => a.checked_next_multiple_of(b),
    };
    match result {
        Some(value) if value <= max => Ok(value),
        _ => Err(ArithmeticError::Overflow),
    }
}

/// `value`, which has `from` bits, at `to` bits. Equal widths change nothing.
pub const fn convert(
    conversion: Conversion,
    value: u128,
    from: Bits,
    to: Bits,
) -> Result<u128, ArithmeticError> {
    let from_max = const_try!(mask(from));
    let to_max = const_try!(mask(to));
    if value > from_max {
        return Err(ArithmeticError::Overflow);
    }
    match conversion {
        Conversion::Truncate if to.0 <= from.0 => Ok(value & to_max),
        Conversion::SignExtend if to.0 >= from.0 && value > from_max / 2 => Ok(value + (to_max - from_max)),
        Conversion::ZeroExtend | Conversion::SignExtend | Conversion::AnyExtend if to.0 >= from.0 => {
            Ok(value)
        }
        _ => Err(ArithmeticError::WrongDirection),
    }
}

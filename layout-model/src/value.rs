//! The values of constants.

use std::fmt::Write;

use layout_core::Endian;

use crate::{Layout, LayoutKind, ScalarClass};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An integer, or an address. `radix` is the base that C wrote it in.
    Integer { number: Number, radix: u32 },
    /// With its size in bytes.
    Float(f64, u64),
    /// Units of `width` bytes, without a final zero. A `width` of 0 marks a `str`, which stands for any encoding.
    Text { units: Vec<u32>, width: u64, end: TextEnd },
    /// A record or an array as it lies in memory, with zeros for padding.
    Bytes(Vec<u8>),
}

/// What follows a text's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextEnd {
    /// A zero that ends it, or nothing where its length is known.
    Plain,
    /// A zero within a known length, which may end it or be a part of it.
    Zero,
    /// Nothing, though it is behind a pointer.
    Cut,
}

/// An integer of up to 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// In two's complement.
    bits: u128,
    pub size: u64,
    pub is_signed: bool,
}

impl Number {
    /// The low `size` bytes of `bits`.
    pub fn new(bits: u128, size: u64, is_signed: bool) -> Self {
        let size = size.clamp(1, 16);
        let unused = 128 - 8 * size as u32;
        let bits =
            if is_signed { ((bits << unused) as i128 >> unused) as u128 } else { bits << unused >> unused };
        Self { bits, size, is_signed }
    }

    /// Extended to 128 bits by its sign.
    pub fn bits(self) -> u128 {
        self.bits
    }

    pub fn is_negative(self) -> bool {
        self.is_signed && (self.bits as i128) < 0
    }

    pub fn equals(self, other: Self) -> bool {
        self.bits == other.bits && self.is_negative() == other.is_negative()
    }

    /// Whether the wider one is the narrower one, extended by zeros or by its top bit.
    pub fn wraps_to(self, other: Self) -> bool {
        let (narrow, wide) = if self.size <= other.size { (self, other) } else { (other, self) };
        let extended = |is_signed| Self::new(narrow.bits, narrow.size, is_signed).bits;
        [false, true].into_iter().any(|sign| Self::new(extended(sign), wide.size, wide.is_signed) == wide)
    }

    pub fn to_f64(self) -> f64 {
        if self.is_signed { self.bits as i128 as f64 } else { self.bits as f64 }
    }

    /// As C writes it.
    pub fn show(self, radix: u32) -> String {
        let (sign, size) = if self.is_negative() { ("-", self.bits.wrapping_neg()) } else { ("", self.bits) };
        match radix {
            16 => format!("{sign}{size:#x}"),
            8 if size > 0 => format!("{sign}0{size:o}"),
            2 => format!("{sign}{size:#b}"),
            _ => format!("{sign}{size}"),
        }
    }
}

impl Value {
    /// A text of Rust's, with the zero that it may end in. Behind a pointer, only a zero can end it.
    pub fn text(mut units: Vec<u32>, width: u64, is_pointed_to: bool) -> Self {
        let end = match (units.pop_if(|last| *last == 0).is_some(), is_pointed_to) {
            (true, false) => TextEnd::Zero,
            (false, true) => TextEnd::Cut,
            _ => TextEnd::Plain,
        };
        Self::Text { units, width, end }
    }

    pub fn integer(number: Number) -> Self {
        Self::Integer { number, radix: 10 }
    }

    /// The value that these bytes hold. A record of one number is that number.
    pub fn of_bytes(bytes: Vec<u8>, mut layout: &Layout, endian: Endian) -> Self {
        while let [only] = layout.fields()
            && only.layout.size == layout.size
            && only.bits.is_none()
        {
            layout = &only.layout;
        }
        let push = |bits: u128, byte: &u8| bits << 8 | u128::from(*byte);
        let bits =
            if endian == Endian::Big { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
        let is_signed = match (&layout.kind, bytes.len()) {
            (LayoutKind::Scalar(ScalarClass::Float(_)), 4) => {
                return Self::Float(f32::from_bits(bits as u32).into(), 4);
            }
            (LayoutKind::Scalar(ScalarClass::Float(_)), 8) => {
                return Self::Float(f64::from_bits(bits as u64), 8);
            }
            (LayoutKind::Scalar(ScalarClass::BitPrecise { .. } | ScalarClass::Opaque), _) => {
                return Self::Bytes(bytes);
            }
            (LayoutKind::Scalar(class), 1..=16) => *class == ScalarClass::Signed,
            (LayoutKind::Pointer(_) | LayoutKind::Void, 1..=16) => false,
            (LayoutKind::Enum { is_signed, .. }, 1..=16) => *is_signed,
            _ => return Self::Bytes(bytes),
        };
        Self::integer(Number::new(bits, bytes.len() as u64, is_signed))
    }

    pub fn show(&self, radix: u32) -> String {
        match self {
            Self::Integer { number, .. } => number.show(radix),
            Self::Float(value, 4) => format!("{:?}", *value as f32),
            Self::Float(value, _) => format!("{value:?}"),
            Self::Text { units, width, .. } => {
                let mut text = String::from("\"");
                for &unit in units {
                    match char::from_u32(unit).filter(|char| char.is_ascii() || *width != 1) {
                        Some('\'') => text.push('\''),
                        Some(char) => text.extend(char.escape_debug()),
                        None => drop(write!(text, "\\x{unit:02x}")),
                    }
                }
                text + "\""
            }
            Self::Bytes(bytes) => format!("{} bytes", bytes.len()),
        }
    }
}

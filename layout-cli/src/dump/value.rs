//! What the bytes at one place mean, one level at a time.

use anyhow::{Context, Result};
use layout_core::fold::{Float, Int};
use layout_core::ir::FloatFormat;
use layout_core::{Bits, Target};
use layout_model::{Field, FloatType, Layout, LayoutKind, ScalarClass};

use super::Dump;

/// A typed run of a dump's bytes.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub layout: &'a Layout,
    pub offset: u64,
    /// For a bit-field, its first bit within the byte at `offset`, and its width.
    pub bits: Option<(u64, u64)>,
}

impl<'a> Region<'a> {
    pub fn new(layout: &'a Layout, offset: u64) -> Self {
        Self { layout, offset, bits: None }
    }

    fn field(self, field: &'a Field) -> Self {
        let bits = field.bits.map(|bits| (bits.offset.get() % 8, bits.width.get()));
        Self { layout: &field.layout, offset: self.offset + field.offset.bytes(), bits }
    }

    /// The element that comes `index` after this one.
    pub fn sibling(self, index: u64) -> Self {
        Self { offset: self.offset + index * self.layout.size.bytes(), ..self }
    }

    /// Its fields that take any room.
    fn fields(self) -> Vec<(&'a Field, Self)> {
        let stored = self.layout.fields().iter().filter(|field| field.size.bytes() > 0);
        stored.map(|field| (field, self.field(field))).collect()
    }
}

pub enum Value<'a> {
    Leaf(Leaf<'a>),
    Array {
        first: Region<'a>,
        len: u64,
    },
    /// A struct, each view of a union, or an enum's variant with its fields.
    Record {
        variant: Option<&'a str>,
        fields: Vec<(&'a Field, Region<'a>)>,
    },
}

pub enum Leaf<'a> {
    Number(Number),
    Pointer(Int),
    Bool(bool),
    Char(char),
    Float(Float),
    Variant(&'a str, Number),
    /// A number that is no value of its type, and why.
    Invalid(Number, &'static str),
    /// Bytes that we cannot read as anything: a vector, `_Complex`, an unusual `long double`.
    Bytes(Vec<u8>),
}

pub struct Number {
    pub bits: Int,
    pub signed: bool,
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.signed { self.bits.signed().fmt(f) } else { self.bits.fmt(f) }
    }
}

pub struct Reader<'a> {
    dump: &'a Dump,
    target: &'static Target,
}

impl<'a> Reader<'a> {
    pub fn new(dump: &'a Dump, target: &'static Target) -> Self {
        Self { dump, target }
    }

    pub fn read<'l>(&self, region: Region<'l>) -> Result<Value<'l>> {
        let layout = region.layout.without_transparent();
        let region = Region { layout, ..region };
        let size = layout.size.bytes();
        let unsigned = || self.number(region, size, false);
        Ok(Value::Leaf(match &layout.kind {
            LayoutKind::Record { .. } => return self.record(region),
            LayoutKind::Array { element, len } => {
                return Ok(Value::Array { first: Region::new(element, region.offset), len: *len });
            }
            LayoutKind::Enum { is_signed, variants } => {
                let number = self.number(region, size, *is_signed)?;
                // A bit-field may be too narrow for some variants, whose low bits must not match.
                let stored = if *is_signed {
                    number.bits.to_i128()
                } else {
                    number.bits.to_u128().map(u128::cast_signed)
                };
                let wraps = |value| {
                    region.bits.is_none() && Int::from_i128(number.bits.width(), value) == number.bits
                };
                let exact = variants.iter().find(|variant| Some(variant.value) == stored);
                match exact.or_else(|| variants.iter().find(|variant| wraps(variant.value))) {
                    Some(variant) => Leaf::Variant(&variant.name, number),
                    None => Leaf::Invalid(number, "no variant has this value"),
                }
            }
            LayoutKind::Scalar(ScalarClass::Signed) => Leaf::Number(self.number(region, size, true)?),
            LayoutKind::Scalar(ScalarClass::Unsigned) | LayoutKind::Void => Leaf::Number(unsigned()?),
            LayoutKind::Pointer(_) => Leaf::Pointer(unsigned()?.bits),
            LayoutKind::Scalar(ScalarClass::Bool) => match unsigned()?.bits.to_u128() {
                Some(bit @ (0 | 1)) => Leaf::Bool(bit == 1),
                _ => Leaf::Invalid(unsigned()?, "not a valid bool"),
            },
            LayoutKind::Scalar(ScalarClass::Char) => {
                match unsigned()?.bits.to_u128().and_then(|code| char::from_u32(code.try_into().ok()?)) {
                    Some(c) => Leaf::Char(c),
                    None => Leaf::Invalid(unsigned()?, "not a valid char"),
                }
            }
            _ => {
                let bytes = self.bytes(region.offset, size)?;
                let format = float_format(layout, self.target);
                let float = format.and_then(|format| Float::from_bytes(format, &bytes, self.target.endian()));
                float.map_or(Leaf::Bytes(bytes), Leaf::Float)
            }
        }))
    }

    pub fn bytes(&self, offset: u64, len: u64) -> Result<Vec<u8>> {
        self.dump.with_bytes(offset, len, <[u8]>::to_vec)
    }

    fn number(&self, region: Region, size: u64, signed: bool) -> Result<Number> {
        let (first, width) = region.bits.unwrap_or((0, size * 8));
        let load = |bytes: &[u8]| {
            Int::from_bit_range(bytes, Bits::new(first), Bits::new(width), self.target.endian())
        };
        let bits = self.dump.with_bytes(region.offset, (first + width).div_ceil(8), load)?;
        Ok(Number { bits: bits.context("an integer is too wide to read")?, signed })
    }

    /// Of an enum with fields, only the variant that the tag selects.
    fn record<'l>(&self, region: Region<'l>) -> Result<Value<'l>> {
        if let (Some(tag), true) = (region.layout.tag(), !region.layout.plain_variants().is_empty()) {
            // It is only its tag, and padding.
            return self.read(region.field(tag));
        }
        if let Some(tag) = region.layout.tag()
            && let Value::Leaf(Leaf::Variant(name, _)) = self.read(region.field(tag))?
        {
            // The variants are the enum itself, each with the tag first, or follow the tag.
            let is_union = region.layout.is_union();
            let variants =
                region.layout.fields().get(1).filter(|_| !is_union).map_or(region, |all| region.field(all));
            let chosen = variants.layout.fields().iter().find(|variant| variant.name == name);
            let mut fields = chosen.map(|variant| variants.field(variant).fields()).unwrap_or_default();
            fields.drain(..usize::from(is_union).min(fields.len()));
            return Ok(Value::Record { variant: Some(name), fields });
        }
        Ok(Value::Record { variant: None, fields: region.fields() })
    }
}

/// How a float is encoded, where that is certain. Past eight bytes, its size does not say.
fn float_format(layout: &Layout, target: &Target) -> Option<FloatFormat> {
    let has = |key, value| target.cfg().any(|option| option == (key, Some(value)));
    let is_x86 = || has("target_arch", "x86") || has("target_arch", "x86_64");
    let is_powerpc = || has("target_arch", "powerpc") || has("target_arch", "powerpc64");
    let shuns_x87 = || has("target_os", "android") || has("target_env", "ohos");
    let LayoutKind::Scalar(ScalarClass::Float(float)) = layout.kind else { return None };
    Some(match (layout.size.bytes(), float) {
        (2, FloatType::BFloat) => FloatFormat::BFloat,
        (2, FloatType::Half | FloatType::Plain) => FloatFormat::Half,
        (4, _) => FloatFormat::Single,
        (8, _) => FloatFormat::Double,
        (16, FloatType::Quad | FloatType::Plain) => FloatFormat::Fp128,
        (12 | 16, FloatType::LongDouble) if is_x86() && !shuns_x87() => FloatFormat::X86Fp80,
        // On PowerPC it is a choice of the system.
        (16, FloatType::LongDouble) if !is_powerpc() => FloatFormat::Fp128,
        _ => return None,
    })
}

/// `00 1f a0`
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

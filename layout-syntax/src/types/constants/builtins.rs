//! The standard library's constants, functions and methods that bindings use in constants.

use layout_core::scalar::{Scalar, ScalarKind};
use layout_core::{Endian, TargetSet};

use super::value::{Value, Want, is_float};
use super::{Frame, floats, unsupported};
use crate::grammar::expressions::Expr;
use crate::grammar::types::Argument;
use crate::refusal::{Answer, Refusal};
use crate::standard::{self, Standard};
use crate::tokens::Position;
use crate::types::Typer;
use crate::types::ty::Ty;

/// Whether a standard type's member of this name is its own, and no trait's of the crate.
pub(super) fn is_standard_member(name: &str) -> bool {
    let named = "BITS MIN MAX min_value max_value EPSILON MIN_POSITIVE INFINITY NEG_INFINITY NAN new new_unchecked uninit zeroed";
    named.split(' ').any(|own| own == name) || name.starts_with("from_")
}

fn number_named(path: &str) -> Option<Scalar> {
    match standard::classify(path)? {
        Standard::Scalar(ty)
            if matches!(ty.kind(true), ScalarKind::Signed | ScalarKind::Unsigned | ScalarKind::Float) =>
        {
            Some(ty)
        }
        _ => None,
    }
}

/// A function of the standard library, as a call names it.
pub(super) struct StandardFunction<'a> {
    /// Its module or its type.
    pub owner: &'a str,
    pub name: &'a str,
    pub generics: &'a [Argument],
}

impl Typer<'_, '_> {
    /// `owner` is a path in the standard library.
    pub(super) fn standard_constant(&mut self, owner: &str, name: &str) -> Option<Value> {
        if (owner, name) == ("option::Option", "None") {
            return Some(Value::Option(None));
        }
        let ty = number_named(owner.trim_end_matches("::consts"))?;
        self.note_width(ty);
        let width = self.width(ty);
        if !is_float(ty) {
            return Some(match name {
                "BITS" => Value::Integer(width.bits.into(), Scalar::U32),
                "MIN" | "min_value" => Value::Integer(width.min(), ty),
                "MAX" | "max_value" => Value::Integer(width.max(), ty),
                _ => return None,
            });
        }
        let either = |single: f32, double| if width.bits == 32 { single.into() } else { double };
        let value = match name {
            "MAX" => either(f32::MAX, f64::MAX),
            "MIN" => either(f32::MIN, f64::MIN),
            "EPSILON" => either(f32::EPSILON, f64::EPSILON),
            "MIN_POSITIVE" => either(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
            "INFINITY" => f64::INFINITY,
            "NEG_INFINITY" => f64::NEG_INFINITY,
            "NAN" => f64::NAN,
            "PI" => either(std::f32::consts::PI, std::f64::consts::PI),
            "E" => either(std::f32::consts::E, std::f64::consts::E),
            _ => return None,
        };
        Some(Value::Float(value, ty))
    }

    /// `None` for a function that we do not know.
    pub(super) fn standard_call(
        &mut self,
        frame: &mut Frame<'_>,
        function: StandardFunction<'_>,
        arguments: &[Expr],
        want: Want,
        position: Position,
    ) -> Answer<Option<Value>> {
        let StandardFunction { owner, name, generics } = function;
        let mut types = Vec::new();
        for argument in generics {
            let Argument::Type(ty) = argument else { return Ok(None) };
            types.push(self.lower(frame.scope, ty, position));
        }
        let is_wrapper = matches!(
            standard::classify(owner),
            Some(Standard::Wrapper { .. } | Standard::NonZero(_) | Standard::Atomic(_))
        );
        Ok(Some(match (owner, name, arguments, number_named(owner)) {
            ("mem", "size_of" | "align_of", [], _) if types.len() == 1 => {
                let bytes = self.size_or_align(types[0], name == "size_of", position).map_err(|refusal| {
                    let reason = format!("`{name}` has no answer: {}", refusal.reason);
                    Refusal::unknown(refusal.position, reason).because(refusal.cause)
                })?;
                Value::Integer(bytes.into(), Scalar::Usize)
            }
            ("mem", "zeroed", [], _) | ("mem::MaybeUninit", "zeroed" | "uninit", [], _) => match want {
                Want::Number(ty) if !is_float(ty) => Value::Integer(0, ty),
                _ => Value::Zeroed,
            },
            ("mem", "transmute", [source], _) => {
                let written = |at: usize| types.get(at).and_then(|&ty| self.want(ty).ok());
                let from = written(0).unwrap_or(Want::Any);
                let to = written(1).unwrap_or(want);
                let value = self.settled(frame, source, from)?;
                return Ok(self.transmuted(value, to));
            }
            ("ptr", "null" | "null_mut", [], _) => Value::Address(0),
            ("ptr", "without_provenance" | "without_provenance_mut", [address], _) => {
                let (address, _) = self.number(frame, address, Some(Scalar::Usize))?;
                self.address(address)
            }
            ("slice", "from_raw_parts", [start, len], _) => {
                let start = self.evaluate(frame, start, Want::Any)?;
                let (len, _) = self.number(frame, len, Some(Scalar::Usize))?;
                let (Value::Pointer(array), Want::Number(ty)) =
                    (start, self.want_inside(self.want_inside(want)))
                else {
                    return Ok(None);
                };
                let Value::Array(elements) = array.referent() else { return Ok(None) };
                let retyped = |element: &Value| match *element {
                    Value::Integer(value, own)
                        if self.width(own).bits == self.width(ty).bits && !is_float(ty) =>
                    {
                        Some(self.wrapped(value, ty))
                    }
                    _ => None,
                };
                let elements = elements.iter().take(len as usize).map(retyped).collect::<Option<Vec<_>>>();
                return Ok(elements.map(|elements| Value::Borrowed(Value::Array(elements.into()).into())));
            }
            ("option::Option", "Some", [inner], _) => {
                let want = self.want_inside(want);
                Value::Option(Some(self.evaluate(frame, inner, want)?.into()))
            }
            (_, "new" | "new_unchecked", [inner], _)
                if is_wrapper && (name != "new" || !owner.starts_with("num::NonZero")) =>
            {
                let want = self.want_inside(want);
                self.evaluate(frame, inner, want)?
            }
            ("ffi::CStr", "from_bytes_with_nul_unchecked", [bytes], _) => {
                self.evaluate(frame, bytes, Want::Any)?
            }
            (_, "min_value" | "max_value", [], _) => return Ok(self.standard_constant(owner, name)),
            (_, "from_bits", [bits], Some(ty)) if is_float(ty) => {
                let from = if self.is_single(ty) { Scalar::U32 } else { Scalar::U64 };
                let bits = self.evaluate(frame, bits, Want::Number(from))?;
                return Ok(self.transmuted(bits, Want::Number(ty)));
            }
            (_, "from_be" | "from_le", [value], Some(ty)) => {
                let value = self.evaluate(frame, value, Want::Number(ty))?;
                return self.standard_method(frame, &value, &name.replace("from", "to"), &[], position);
            }
            (_, "from_be_bytes" | "from_le_bytes" | "from_ne_bytes", [bytes], Some(ty)) if !is_float(ty) => {
                self.note_width(ty);
                let byte = self.types.intern(Ty::Standard(
                    Some(Standard::Scalar(Scalar::U8)),
                    self.symbols.intern("u8"),
                    [].into(),
                ));
                let array = self.types.intern(Ty::Slice(byte));
                let Value::Array(elements) = self.evaluate(frame, bytes, Want::Type(array))? else {
                    return Ok(None);
                };
                let bytes = elements
                    .iter()
                    .map(|it| if let Value::Integer(byte, _) = it { Some(*byte) } else { None });
                let Some(mut bytes) = bytes.collect::<Option<Vec<_>>>() else { return Ok(None) };
                if !self.is_big_endian(name) {
                    bytes.reverse();
                }
                Value::Integer(
                    self.width(ty).wrap(bytes.into_iter().fold(0, |value, byte| value << 8 | byte)),
                    ty,
                )
            }
            _ => return Ok(None),
        }))
    }

    /// Which order a name such as `to_be_bytes` or `to_ne_bytes` means.
    fn is_big_endian(&mut self, name: &str) -> bool {
        if !name.contains("_ne") {
            return name.contains("_be");
        }
        self.modules.valid_for.values &= TargetSet::matching(|other| other.endian() == self.target.endian());
        self.target.endian() == Endian::Big
    }

    fn transmuted(&mut self, value: Value, to: Want) -> Option<Value> {
        let bits = match value {
            Value::Integer(bits, _) | Value::Variant(bits) => bits,
            Value::Address(address) => address.into(),
            Value::Float(value, ty) if self.is_single(ty) => (value as f32).to_bits().into(),
            Value::Float(value, _) => value.to_bits().into(),
            _ => return None,
        };
        Some(match to {
            Want::Number(ty) if !is_float(ty) => self.wrapped(bits, ty),
            Want::Number(ty) if self.is_single(ty) => Value::Float(f32::from_bits(bits as u32).into(), ty),
            Want::Number(ty) => Value::Float(f64::from_bits(bits as u64), ty),
            Want::Type(ty) => match self.layout(ty, Position::default()).ok()?.kind {
                layout_model::LayoutKind::Pointer(_) => self.address(bits),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// `None` for a method that we do not know.
    pub(super) fn standard_method(
        &mut self,
        frame: &mut Frame<'_>,
        receiver: &Value,
        name: &str,
        arguments: &[Expr],
        position: Position,
    ) -> Answer<Option<Value>> {
        let length = |len: usize| Value::Integer(len as i128, Scalar::Usize);
        let same_width =
            |this: &Self, ty, sign| Scalar::primitive(&format!("{sign}{}", &this.primitive(ty).name()[1..]));
        Ok(Some(match (receiver, name, arguments) {
            (Value::Array(elements), "len", []) => length(elements.len()),
            (Value::Unread(len, _), "len", []) => length(*len),
            (Value::Unread(_, refusal), ..) => return Err((**refusal).clone()),
            (Value::Str(text), "len", []) => length(text.len()),
            (Value::Str(text), "as_bytes", []) => Value::Borrowed(Value::bytes(text.bytes()).into()),
            (Value::Str(text), "as_ptr", []) => Value::Pointer(Value::bytes(text.bytes()).into()),
            (Value::Array(_), "as_ptr", []) => Value::Pointer(receiver.clone().into()),
            (Value::Array(_), "as_slice" | "to_bytes_with_nul", []) => {
                Value::Borrowed(receiver.clone().into())
            }
            (Value::Pointer(_) | Value::Address(_), "cast" | "cast_mut" | "cast_const", []) => {
                receiver.clone()
            }
            (Value::Option(Some(inner)), "unwrap", []) | (Value::Option(Some(inner)), "expect", [_]) => {
                inner.read()
            }
            (Value::Option(inner), "is_some" | "is_none", []) => {
                Value::truth(inner.is_some() == (name == "is_some"))
            }
            (&Value::Integer(value, ty), _, [] | [_]) if name.starts_with("checked_") => {
                self.note_width(ty);
                let name = &name["checked_".len()..];
                let wanted = if matches!(name, "pow" | "shl" | "shr") { Scalar::U32 } else { ty };
                let argument =
                    arguments.first().map(|it| self.number(frame, it, Some(wanted))).transpose()?;
                let Some(result) = self.width(ty).checked(name, value, argument.map(|it| it.0)) else {
                    return Ok(None);
                };
                Value::Option(result.map(|result| Value::Integer(result, ty).into()))
            }
            (&Value::Float(value, ty), "abs", []) => {
                Value::Float(floats::narrowed(value.abs(), self.is_single(ty)), ty)
            }
            (&Value::Float(_, ty), "to_bits", []) => {
                let to = if self.is_single(ty) { Scalar::U32 } else { Scalar::U64 };
                return Ok(self.transmuted(receiver.clone(), Want::Number(to)));
            }
            (&Value::Integer(value, ty), "cast_signed" | "cast_unsigned" | "unsigned_abs", []) => {
                self.note_width(ty);
                let Some(to) = same_width(self, ty, if name == "cast_signed" { 'i' } else { 'u' }) else {
                    return Ok(None);
                };
                self.wrapped(if name == "unsigned_abs" { value.wrapping_abs() } else { value }, to)
            }
            (&Value::Integer(value, ty), "to_be_bytes" | "to_le_bytes" | "to_ne_bytes", []) => {
                self.note_width(ty);
                let bytes = value.to_le_bytes().into_iter().take(self.width(ty).bits as usize / 8);
                if self.is_big_endian(name) { Value::bytes(bytes.rev()) } else { Value::bytes(bytes) }
            }
            (Value::Integer(..), "to_be" | "to_le", []) => {
                if self.is_big_endian(name) == self.is_big_endian("_ne") {
                    receiver.clone()
                } else {
                    return self.standard_method(frame, receiver, "swap_bytes", &[], position);
                }
            }
            (&Value::Integer(value, ty), _, [] | [_]) => {
                let wanted = if name == "pow" || name.starts_with("rotate") { Scalar::U32 } else { ty };
                let argument =
                    arguments.first().map(|it| self.number(frame, it, Some(wanted))).transpose()?;
                let Some((result, is_count)) = self.width(ty).method(name, value, argument.map(|it| it.0))
                else {
                    return Ok(None);
                };
                let exact = "pow min max abs isqrt ilog2 div_ceil next_multiple_of next_power_of_two";
                if !exact.split(' ').any(|own| own == name) {
                    self.note_width(ty);
                }
                let ty = if is_count { Scalar::U32 } else { ty };
                Value::Integer(result.ok_or_else(|| self.overflow(position, ty))?, ty)
            }
            (Value::Loose(_), ..) => {
                return Err(unsupported(position, "a method of a number whose type is not written"));
            }
            _ => return Ok(None),
        }))
    }
}

//! A constant's value as the model has it, to compare with C's.

use layout_core::Endian;
use layout_model::{self as model, Layout, LayoutKind, Number, ScalarClass};

use super::unsupported;
use super::value::{Loose, Value};
use crate::limits::CONSTANT_ELEMENTS;
use crate::modules::tree::DefId;
use crate::refusal::Answer;
use crate::tokens::Position;
use crate::types::Typer;
use crate::types::ty::{Scope, Ty, TyId};

impl Typer<'_, '_> {
    /// `ty` is the constant's type.
    pub(crate) fn constant_value(&mut self, id: DefId, scope: &Scope, ty: TyId) -> Answer<model::Value> {
        let value = self.constant(id, scope)?;
        let position = self.modules.tree[id].position;
        self.exported(&value, Some(ty), position)
    }

    fn exported(&mut self, value: &Value, ty: Option<TyId>, position: Position) -> Answer<model::Value> {
        let word = self.width(layout_core::scalar::Scalar::Usize).bits / 8;
        let integer = |bits: i128, size: u32, is_signed| {
            model::Value::integer(Number::new(bits as u128, size.into(), is_signed))
        };
        let unknown = || unsupported(position, "such a value, to compare it,");
        Ok(match value {
            &Value::Integer(bits, ty) => {
                integer(bits, self.width(ty).bits.div_ceil(8), self.width(ty).signed)
            }
            &Value::Float(value, ty) => model::Value::Float(value, (self.width(ty).bits / 8).into()),
            &Value::Address(address) => integer(address.into(), word, false),
            Value::Str(text) => model::Value::text(text.chars().map(u32::from).collect(), 0, false),
            Value::Borrowed(inner) | Value::Pointer(inner) => match inner.referent() {
                Value::Array(elements) => {
                    let pointee = ty
                        .and_then(|ty| if let Ty::Pointer(_, to) = self.types[ty] { Some(to) } else { None });
                    let element = pointee.map(|to| {
                        if let Ty::Array(it, _) | Ty::Slice(it) = self.types[to] { it } else { to }
                    });
                    self.text(elements, element, matches!(value, Value::Pointer(_))).ok_or_else(unknown)?
                }
                Value::Unread(_, refusal) => return Err((**refusal).clone()),
                _ => return Err(unsupported(position, "an address")),
            },
            Value::Option(Some(inner)) => self.exported(inner, None, position)?,
            // A newtype stands for its field, with or without a `repr`.
            Value::Record(_, fields)
                if matches!(&fields[..], [(_, Ok(only))] if is_scalar(only)) && self.is_newtype(value) =>
            {
                self.exported(fields[0].1.as_ref().map_err(Clone::clone)?, None, position)?
            }
            _ => {
                let ty = if let Value::Record(own, _) = value { Some(*own) } else { ty };
                let layout = match (ty.map(|ty| self.layout(ty, position)), value) {
                    (Some(Ok(layout)), _) => layout,
                    (_, &Value::Variant(discriminant)) => return Ok(integer(discriminant, word, true)),
                    (layout, _) => layout.ok_or_else(unknown)??,
                };
                let size =
                    usize::try_from(layout.size.bytes()).ok().filter(|&size| size <= CONSTANT_ELEMENTS);
                let mut bytes = vec![
                    0;
                    size.ok_or_else(|| unsupported(
                        position,
                        &format!("over {CONSTANT_ELEMENTS} bytes")
                    ))?
                ];
                self.encode(value, &layout, &mut bytes, position)?;
                model::Value::of_bytes(bytes, &layout, self.target.endian())
            }
        })
    }

    /// Whether a record's one value is all that it has.
    fn is_newtype(&mut self, record: &Value) -> bool {
        let Value::Record(ty, _) = *record else { return false };
        self.layout(ty, Position::default()).map_or(true, |layout| layout.fields().len() == 1)
    }

    fn text(&mut self, elements: &[Value], element: Option<TyId>, needs_zero: bool) -> Option<model::Value> {
        let typed =
            elements.iter().find_map(|it| if let Value::Integer(_, ty) = it { Some(*ty) } else { None });
        let ty = typed.or_else(|| self.integer_type(element?, Position::default()).ok())?;
        let bits = Some(self.width(ty).bits).filter(|bits| (8..=32).contains(bits))?;
        let unit = |value: &Value| match *value {
            Value::Integer(unit, _) | Value::Loose(Loose { exact: Some(unit), .. }) => {
                Some(unit as u32 & u32::MAX >> (32 - bits))
            }
            _ => None,
        };
        Some(model::Value::text(
            elements.iter().map(unit).collect::<Option<_>>()?,
            (bits / 8).into(),
            needs_zero,
        ))
    }

    /// `out` starts as zeros, and has the layout's size.
    fn encode(&mut self, value: &Value, layout: &Layout, out: &mut [u8], position: Position) -> Answer<()> {
        let bits = match (value, &layout.kind) {
            _ if out.is_empty() => return Ok(()),
            (Value::Zeroed | Value::Option(None), _) => return Ok(()),
            (Value::Option(Some(inner)), _) => return self.encode(inner, layout, out, position),
            (Value::Unread(_, refusal), _) => return Err((**refusal).clone()),
            (Value::Array(elements), LayoutKind::Array { element, .. }) => {
                let mut parts = elements.iter().zip(out.chunks_exact_mut(element.size.bytes() as usize));
                return parts.try_for_each(|(value, out)| self.encode(value, element, out, position));
            }
            (Value::Record(_, values), LayoutKind::Record { fields, .. }) => {
                for (name, value) in values.iter() {
                    let name = self.symbols.text(*name);
                    if let Some(field) =
                        fields.iter().find(|field| field.name == *name && field.size.bytes() > 0)
                    {
                        let out = &mut out[field.offset.bytes() as usize..][..field.size.bytes() as usize];
                        self.encode(value.as_ref().map_err(Clone::clone)?, &field.layout, out, position)?;
                    }
                }
                return Ok(());
            }
            (&Value::Float(value, _), LayoutKind::Scalar(ScalarClass::Float(_))) if out.len() == 4 => {
                (value as f32).to_bits().into()
            }
            (&Value::Float(value, _), LayoutKind::Scalar(ScalarClass::Float(_))) => value.to_bits().into(),
            (&Value::Address(address), LayoutKind::Scalar(_) | LayoutKind::Pointer(_)) => address.into(),
            (
                &(Value::Integer(bits, _) | Value::Loose(Loose { exact: Some(bits), .. })),
                LayoutKind::Scalar(_) | LayoutKind::Pointer(_),
            ) => bits,
            (&Value::Variant(bits), LayoutKind::Enum { .. }) => bits,
            _ => return Err(unsupported(position, "an address, or a variant with fields, inside a record")),
        };
        out.iter_mut().zip(i128::to_le_bytes(bits)).for_each(|(out, byte)| *out = byte);
        if self.target.endian() == Endian::Big {
            out.reverse();
        }
        Ok(())
    }
}

/// Whether a value can be exported without its type.
fn is_scalar(value: &Value) -> bool {
    matches!(
        value,
        Value::Integer(..)
            | Value::Float(..)
            | Value::Address(_)
            | Value::Str(_)
            | Value::Pointer(_)
            | Value::Borrowed(_)
            | Value::Record(..)
    )
}

//! Literals, operators and casts.

use layout_core::scalar::Scalar;

use super::integers::{Width, holds, is_comparison};
use super::value::{Loose, Value, Want, is_float};
use super::{Frame, floats, unsupported, untyped};
use crate::grammar::expressions::{Expr, ExprKind};
use crate::grammar::literals::{self, Quoted};
use crate::grammar::types::Type;
use crate::refusal::{Answer, Refusal};
use crate::standard::Standard;
use crate::tokens::Position;
use crate::tokens::symbols::Symbol;
use crate::types::Typer;
use crate::types::ty::Ty;

/// A larger literal may have wrapped, where its type is unknown and the lint is allowed.
const IN_EVERY_TYPE: i128 = i8::MAX as i128;
const WIDEST: Width = Width { bits: 128, signed: true };

impl Typer<'_, '_> {
    pub(super) fn overflow(&mut self, position: Position, ty: Scalar) -> Refusal {
        self.note_width(ty);
        Refusal::unknown(
            position,
            format!("this overflows `{}` or divides by zero on this target", ty.name()),
        )
    }

    /// `value` as a `ty`.
    pub(super) fn wrapped(&mut self, value: i128, ty: Scalar) -> Value {
        let wrapped = self.width(ty).wrap(value);
        if wrapped != value {
            self.note_width(ty);
        }
        Value::Integer(wrapped, ty)
    }

    pub(super) fn is_single(&mut self, ty: Scalar) -> bool {
        self.note_width(ty);
        self.width(ty).bits == 32
    }

    /// A loose number as a `ty`, unless it must be worked out again for that.
    pub(super) fn typed(&mut self, loose: Loose, ty: Scalar) -> Option<Value> {
        let width = self.width(ty);
        let value =
            loose.exact.filter(|&value| width.holds(value) && width.holds(loose.largest) && !is_float(ty))?;
        [value, loose.largest].into_iter().for_each(|value| self.note_fit(value, ty));
        Some(Value::Integer(value, ty))
    }

    /// Evaluates `expr` where nothing more will decide its type.
    pub(super) fn settled(&mut self, frame: &mut Frame<'_>, expr: &Expr, want: Want) -> Answer<Value> {
        let writes = frame.writes;
        let loose = match self.evaluate(frame, expr, want)? {
            Value::Loose(loose) => loose,
            value => return Ok(value),
        };
        if loose.is_shared {
            return Ok(Value::Loose(loose));
        }
        let ty = if loose.is_float { Scalar::F64 } else { Scalar::I32 };
        if let Some(value) = self.typed(loose, ty) {
            return Ok(value);
        }
        self.again(frame, writes, expr.position, |this, frame| this.evaluate(frame, expr, Want::Number(ty)))
    }

    /// Evaluates something once more now that its type is known, unless it has changed a variable.
    fn again(
        &mut self,
        frame: &mut Frame<'_>,
        writes: usize,
        position: Position,
        evaluate: impl FnOnce(&mut Self, &mut Frame<'_>) -> Answer<Value>,
    ) -> Answer<Value> {
        if frame.writes != writes {
            return Err(untyped(position));
        }
        frame.counting(|frame| evaluate(self, frame))
    }

    pub(super) fn literal(
        &mut self,
        text: Symbol,
        negated: bool,
        want: Want,
        position: Position,
    ) -> Answer<Value> {
        let text = self.symbols.text(text);
        let wanted = |float: bool| match want {
            Want::Cast(Scalar::Char) if !float => Some(Scalar::U8),
            Want::Number(ty) | Want::Cast(ty) if is_float(ty) == float => Some(ty),
            _ => None,
        };
        let loose = Loose { exact: None, largest: 0, is_float: false, is_shared: false };
        if let Some((size, suffix)) = literals::integer(&text) {
            let value = if negated { (size as i128).wrapping_neg() } else { size as i128 };
            let Some(ty) = suffix.or(wanted(false)) else {
                let largest = i128::try_from(size).ok();
                return Ok(Value::Loose(Loose {
                    exact: largest.map(|_| value),
                    largest: largest.unwrap_or(0),
                    ..loose
                }));
            };
            // rustc lints a literal that is too large, and wraps it where the lint is allowed. No one
            // allows that of a length.
            if (negated && !self.width(ty).signed) || (ty == Scalar::Usize && !self.width(ty).holds(value)) {
                return Err(self.overflow(position, ty));
            }
            return Ok(self.wrapped(value, ty));
        }
        if let Some((digits, suffix)) = literals::float(&text) {
            let Some(ty) = suffix.or(wanted(true)) else {
                return Ok(Value::Loose(Loose { is_float: true, ..loose }));
            };
            let value =
                if self.is_single(ty) { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
            let value = value.map_err(|_| unsupported(position, &format!("the literal `{text}`")))?;
            return Ok(Value::Float(if negated { -value } else { value }, ty));
        }
        match literals::quoted(&text).filter(|_| !negated) {
            Some(Quoted::Byte(byte)) => Ok(Value::Integer(byte.into(), Scalar::U8)),
            Some(Quoted::Char(char)) => Ok(Value::Integer(u32::from(char).into(), Scalar::Char)),
            Some(Quoted::Str(string)) => Ok(Value::Str(string.into())),
            Some(Quoted::Bytes(bytes)) => Ok(Value::Borrowed(Value::bytes(bytes).into())),
            _ => Err(unsupported(position, &format!("the literal `{text}`"))),
        }
    }

    pub(super) fn unary(
        &mut self,
        frame: &mut Frame<'_>,
        operand: &Expr,
        negates: bool,
        want: Want,
    ) -> Answer<Value> {
        let position = operand.position;
        if let (ExprKind::Literal(text), true) = (&operand.kind, negates) {
            return self.literal(*text, true, want, position);
        }
        match self.evaluate(frame, operand, want)? {
            Value::Integer(value, ty) if !negates => Ok(self.wrapped(!value, ty)),
            Value::Integer(value, ty) => {
                let result = self.width(ty).operate("-", 0, value);
                result.map(|value| Value::Integer(value, ty)).ok_or_else(|| self.overflow(position, ty))
            }
            Value::Float(value, ty) if negates => Ok(Value::Float(-value, ty)),
            Value::Loose(loose) => Ok(Value::Loose(Loose {
                exact: loose.exact.filter(|_| negates).and_then(i128::checked_neg),
                ..loose
            })),
            _ => Err(Refusal::unknown(position, "expected an integer here")),
        }
    }

    pub(super) fn chain(
        &mut self,
        frame: &mut Frame<'_>,
        first: &Expr,
        rest: &[(&str, Expr)],
        want: Want,
    ) -> Answer<Value> {
        let compares = rest.iter().any(|(operator, _)| is_comparison(operator));
        self.chain_of(frame, first, rest, if compares { Want::Any } else { want.firm() })
    }

    /// `want` is for the operands.
    fn chain_of(
        &mut self,
        frame: &mut Frame<'_>,
        first: &Expr,
        rest: &[(&str, Expr)],
        want: Want,
    ) -> Answer<Value> {
        let writes = frame.writes;
        let mut value = self.evaluate(frame, first, want)?;
        for (operator, operand) in rest {
            if matches!((*operator, &value), ("&&", Value::Integer(0, _)) | ("||", Value::Integer(1, _))) {
                break;
            }
            let other = self.operand(frame, &value, operator, operand)?;
            value = match self.combine(operator, value, other, operand.position)? {
                Ok(value) => value,
                Err(ty) => {
                    let retry = |this: &mut Self, frame: &mut Frame<'_>| {
                        this.chain_of(frame, first, rest, Want::Number(ty))
                    };
                    return self.again(frame, writes, first.position, retry);
                }
            };
        }
        Ok(value)
    }

    /// What stands to the right of `left` and an operator.
    pub(super) fn operand(
        &mut self,
        frame: &mut Frame<'_>,
        left: &Value,
        operator: &str,
        right: &Expr,
    ) -> Answer<Value> {
        match operator {
            "<<" | ">>" => self.settled(frame, right, Want::Any),
            _ => self.evaluate(frame, right, left.want()),
        }
    }

    /// The inner error is the type in which a loose `a` must be worked out first.
    pub(super) fn combine(
        &mut self,
        operator: &str,
        a: Value,
        b: Value,
        position: Position,
    ) -> Answer<Result<Value, Scalar>> {
        let is_shift = matches!(operator, "<<" | ">>");
        let compares = is_comparison(operator);
        let amount = match b {
            Value::Integer(by, _) | Value::Loose(Loose { exact: Some(by), .. }) if is_shift => Some(by),
            _ => None,
        };
        Ok(Ok(match (a, b, amount) {
            (Value::Loose(a), _, Some(by)) => {
                let exact = a.exact.and_then(|value| WIDEST.operate(operator, value, by));
                // A bit that is shifted out is lost without an error, so the result needs room too.
                let exact =
                    exact.filter(|_| by < 64 && a.exact.is_some_and(|value| (0..1 << 62).contains(&value)));
                Value::Loose(Loose { exact, largest: a.largest.max(exact.unwrap_or(0)), ..a })
            }
            (Value::Integer(a, ty), _, Some(by)) => {
                self.note_shift(operator, a, by, ty);
                self.operated(operator, a, by, ty, position)?
            }
            _ if is_shift => return Err(untyped(position)),
            (Value::Loose(a), Value::Loose(b), _) => {
                let is_shared = a.is_shared || b.is_shared;
                let both = a.exact.zip(b.exact);
                let largest = a.largest.max(b.largest);
                match both {
                    Some((a, b))
                        if compares && largest <= if is_shared { IN_EVERY_TYPE } else { i32::MAX.into() } =>
                    {
                        Value::truth(holds(operator, Some(a.cmp(&b))))
                    }
                    _ if compares && is_shared => return Err(untyped(position)),
                    _ if compares => return Ok(Err(if a.is_float { Scalar::F64 } else { Scalar::I32 })),
                    _ => {
                        let exact = both.and_then(|(a, b)| WIDEST.operate(operator, a, b));
                        Value::Loose(Loose { exact, largest, is_shared, ..a })
                    }
                }
            }
            (Value::Loose(a), ref b @ (Value::Integer(_, ty) | Value::Float(_, ty)), _) => {
                match self.typed(a, ty) {
                    Some(a) => return self.combine(operator, a, b.clone(), position),
                    None => return Ok(Err(ty)),
                }
            }
            (
                Value::Integer(_, ty) | Value::Float(_, ty),
                Value::Integer(_, other) | Value::Float(_, other),
                _,
            ) if self.primitive(ty) != self.primitive(other) => {
                let ty = ty.name();
                let other = other.name();
                let reason = format!("`{operator}` has `{ty}` on one side and `{other}` on the other");
                return Err(Refusal::unknown(position, reason));
            }
            (Value::Integer(a, ty), Value::Integer(b, _), _) if compares => {
                Value::truth(holds(operator, Some(self.width(ty).order(a, b))))
            }
            (Value::Integer(a, ty), Value::Integer(b, _), _) => {
                self.operated(operator, a, b, ty, position)?
            }
            (Value::Float(a, _), Value::Float(b, _), _) if compares => {
                Value::truth(holds(operator, floats::compare(a, b)))
            }
            (Value::Float(a, ty), Value::Float(b, _), _) => {
                let value = floats::operate(operator, a, b, self.is_single(ty));
                Value::Float(
                    value.ok_or_else(|| unsupported(position, &format!("`{operator}` on floats")))?,
                    ty,
                )
            }
            _ => return Err(Refusal::unknown(position, "expected an integer here")),
        }))
    }

    fn operated(
        &mut self,
        operator: &str,
        a: i128,
        b: i128,
        ty: Scalar,
        position: Position,
    ) -> Answer<Value> {
        let value = self.width(ty).operate(operator, a, b).ok_or_else(|| self.overflow(position, ty))?;
        self.note_fit(value, ty);
        Ok(Value::Integer(value, ty))
    }

    pub(super) fn cast(
        &mut self,
        frame: &mut Frame<'_>,
        operand: &Expr,
        to: &Type,
        want: Want,
    ) -> Answer<Value> {
        let position = operand.position;
        let (to, is_written) = match (to, want) {
            (Type::Inferred(_), Want::Number(_) | Want::Type(_)) => (want, false),
            (Type::Inferred(_), _) => return Err(unsupported(position, "`as _` where no type is plain")),
            _ => {
                let ty = self.lower(frame.scope, to, position);
                (self.want(ty)?, true)
            }
        };
        let number = match to {
            Want::Number(ty) => Some(ty),
            Want::Type(ty)
                if matches!(
                    self.types[ty],
                    Ty::Pointer(..) | Ty::Standard(Some(Standard::Scalar(Scalar::Pointer)), ..)
                ) =>
            {
                None
            }
            _ => return Err(unsupported(position, "this cast")),
        };
        let hint = if is_written { Want::Cast(number.unwrap_or(Scalar::Usize)) } else { Want::Any };
        let (value, is_signed) = match (self.settled(frame, operand, hint)?, number) {
            (Value::Integer(value, ty), _) => (value, self.width(ty).signed),
            (
                Value::Variant(value)
                | Value::Loose(Loose { exact: Some(value), largest: ..=IN_EVERY_TYPE, .. }),
                _,
            ) => (value, true),
            (Value::Loose(_), _) => return Err(untyped(position)),
            (Value::Address(address), _) => (address.into(), false),
            (Value::Borrowed(value) | Value::Pointer(value), None) => return Ok(Value::Pointer(value)),
            (Value::Float(value, _), Some(ty)) if is_float(ty) => {
                return Ok(Value::Float(floats::narrowed(value, self.is_single(ty)), ty));
            }
            (Value::Float(value, _), Some(ty)) => {
                self.note_width(ty);
                let width = self.width(ty);
                let saturated = if width.is_u128() {
                    value as u128 as i128
                } else {
                    (value as i128).clamp(width.min(), width.max())
                };
                return Ok(Value::Integer(saturated, ty));
            }
            _ => return Err(unsupported(position, "this cast")),
        };
        Ok(match number {
            Some(ty) if is_float(ty) => {
                Value::Float(floats::from_integer(value, is_signed, self.is_single(ty)), ty)
            }
            Some(ty) => self.wrapped(value, ty),
            None => self.address(value),
        })
    }

    pub(super) fn address(&mut self, value: i128) -> Value {
        self.note_width(Scalar::Usize);
        Value::Address(self.width(Scalar::Usize).wrap(value) as u64)
    }
}

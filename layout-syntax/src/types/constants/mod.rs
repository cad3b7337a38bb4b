//! Evaluates constants: array lengths, discriminants, const arguments, and those compared with C's.
//!
//! A literal's type decides where it wraps, so each expression is told the type that is wanted of it.
//! Where none is, a number stays loose until it meets one.

mod blocks;
mod builtins;
mod calls;
mod export;
mod floats;
mod integers;
mod numbers;
mod patterns;
mod records;
mod value;

use layout_core::scalar::{Scalar, ScalarKind};

use self::blocks::Frame;
use self::value::{Value, Want};
use crate::grammar::expressions::{self, Expr, ExprKind};
use crate::grammar::literals;
use crate::grammar::types::MacroCall;
use crate::limits::{CONSTANT_STEPS, INTERFACE_STEPS};
use crate::modules::Stage;
use crate::modules::collect::Site;
use crate::modules::macro_calls::Expanded;
use crate::modules::tree::DefId;
use crate::refusal::{Answer, Refusal};
use crate::standard::Standard;
use crate::tokens::Position;
use crate::tokens::symbols::{Map, Symbol};
use crate::types::Typer;
use crate::types::ty::{Known, Scope, Ty, TyId};
use crate::valid_for::ValidFor;

#[derive(Default)]
pub(crate) struct Constants {
    /// By definition and `Self`.
    values: Map<(DefId, Option<TyId>), Known<Answer<Value>>>,
    pub discriminants: Map<(DefId, Symbol), (i128, ValidFor)>,
    steps: usize,
    /// Those of the items before this one.
    earlier_steps: usize,
}

impl Constants {
    pub fn step(&mut self, position: Position) -> Answer<()> {
        self.steps += 1;
        if self.steps > CONSTANT_STEPS {
            let limit = if self.earlier_steps > INTERFACE_STEPS { INTERFACE_STEPS } else { CONSTANT_STEPS };
            let reason = format!("constants take more than {limit} steps, which is the limit");
            return Err(Refusal::stopped(position, reason));
        }
        Ok(())
    }

    /// Gives the next item steps of its own, so that one endless loop spoils no other.
    pub fn renew_steps(&mut self) {
        self.earlier_steps += self.steps.min(CONSTANT_STEPS);
        self.steps = if self.earlier_steps > INTERFACE_STEPS { CONSTANT_STEPS } else { 0 };
    }
}

fn unsupported(position: Position, what: &str) -> Refusal {
    Refusal::unknown(position, format!("cannot evaluate {what} in a constant"))
}

fn untyped(position: Position) -> Refusal {
    unsupported(position, "a variable whose type is not written")
}

impl Typer<'_, '_> {
    /// An array's length. A literal one is left whole, for the engine to find too large or not.
    pub(crate) fn length(&mut self, scope: &Scope, expr: &Expr) -> Answer<u64> {
        if let ExprKind::Literal(text) = expr.kind
            && let Some((len, None | Some(Scalar::Usize))) = literals::integer(&self.symbols.text(text))
        {
            return u64::try_from(len).map_err(|_| self.overflow(expr.position, Scalar::Usize));
        }
        self.integer(scope, expr, Scalar::Usize).map(|len| len as u64)
    }

    /// The value of an expression of type `ty`.
    pub(crate) fn integer(&mut self, scope: &Scope, expr: &Expr, ty: Scalar) -> Answer<i128> {
        self.typed_integer(scope, expr, Some(ty)).map(|(value, _)| value)
    }

    pub(crate) fn typed_integer(
        &mut self,
        scope: &Scope,
        expr: &Expr,
        ty: Option<Scalar>,
    ) -> Answer<(i128, Scalar)> {
        let (value, own) = self.number(&mut Frame::new(scope), expr, ty)?;
        match ty {
            Some(ty) if self.primitive(ty) != self.primitive(own) => Err(Refusal::unknown(
                expr.position,
                format!("expected `{}`, found `{}`", ty.name(), own.name()),
            )),
            _ if value < 0 && self.width(own).is_u128() => Err(self.overflow(expr.position, Scalar::I128)),
            _ => Ok((value, own)),
        }
    }

    pub(crate) fn integer_type(&self, id: TyId, position: Position) -> Answer<Scalar> {
        match self.want(id)? {
            Want::Number(ty) if !value::is_float(ty) => Ok(ty),
            _ => Err(unsupported(position, &format!("a value of type `{}`", self.describe(id)))),
        }
    }

    /// It fails for a type that is unknown: without one, a literal might wrap where rustc's does not.
    fn want(&self, id: TyId) -> Answer<Want> {
        Ok(match self.types.resolved(id)? {
            Ty::Hinted { real, claimed, .. } => match real.map(|real| self.want(real)) {
                Some(Ok(number @ Want::Number(_))) => number,
                _ => self.want(*claimed)?,
            },
            Ty::Standard(Some(Standard::Scalar(ty)), ..)
                if !matches!(ty.kind(true), ScalarKind::Pointer | ScalarKind::Vector) =>
            {
                Want::Number(*ty)
            }
            _ => Want::Type(id),
        })
    }

    /// Evaluates `expr` where a value of type `ty` is needed.
    fn evaluate_as(&mut self, frame: &mut Frame<'_>, expr: &Expr, ty: TyId) -> Answer<Value> {
        let want = self.want(ty)?;
        self.evaluate(frame, expr, want)
    }

    fn number(&mut self, frame: &mut Frame<'_>, expr: &Expr, ty: Option<Scalar>) -> Answer<(i128, Scalar)> {
        match self.settled(frame, expr, ty.map_or(Want::Any, Want::Number))? {
            Value::Integer(value, ty) => Ok((value, ty)),
            _ => Err(Refusal::unknown(expr.position, "expected an integer here")),
        }
    }

    fn evaluate(&mut self, frame: &mut Frame<'_>, expr: &Expr, want: Want) -> Answer<Value> {
        if frame.counts_steps {
            self.constants.step(expr.position)?;
        }
        let value = match (self.deeper(expr.position, |this| this.evaluate_kind(frame, expr, want))?, want) {
            (Value::Loose(loose), Want::Number(ty)) => {
                self.typed(loose, ty).ok_or_else(|| untyped(expr.position))?
            }
            (value, _) => value,
        };
        if let Value::Integer(number, ty) = value {
            self.note_fit(number, ty);
        }
        Ok(value)
    }

    fn evaluate_kind(&mut self, frame: &mut Frame<'_>, expr: &Expr, want: Want) -> Answer<Value> {
        let position = expr.position;
        match &expr.kind {
            ExprKind::Literal(text) => self.literal(*text, false, want, position),
            ExprKind::Bool(value) => Ok(Value::truth(*value)),
            ExprKind::Path(path) => self.path_value(frame, path),
            ExprKind::Negate(operand) => self.unary(frame, operand, true, want),
            ExprKind::Not(operand) => self.unary(frame, operand, false, want),
            ExprKind::Chain(first, rest) => self.chain(frame, first, rest, want),
            ExprKind::Cast(operand, ty) => self.cast(frame, operand, ty, want),
            ExprKind::Call(path, arguments) => self.call(frame, path, arguments, want),
            ExprKind::Method(receiver, name, arguments) => self.method(frame, receiver, *name, arguments),
            ExprKind::Struct(path, fields, base) => {
                self.struct_literal(frame, path, fields, base.as_deref(), want)
            }
            ExprKind::Field(record, name) => self.field(frame, record, *name),
            ExprKind::Array(elements) => self.array_literal(frame, elements, want),
            ExprKind::Repeat(parts) => self.repeated(frame, parts, want),
            ExprKind::Index(parts) => self.indexed(frame, parts),
            ExprKind::Tuple(elements) => self.tuple(frame, elements, want),
            ExprKind::Borrow(operand) => {
                let want = self.want_inside(want);
                Ok(Value::Borrowed(self.evaluate(frame, operand, want)?.into()))
            }
            ExprKind::Deref(operand) => match self.evaluate(frame, operand, Want::Any)? {
                Value::Borrowed(value) => Ok(value.read()),
                _ => Err(unsupported(position, "a read through a pointer")),
            },
            ExprKind::Assign(parts, operator) => self.assign(frame, parts, *operator),
            ExprKind::Matches(pattern, value) => {
                let value = self.evaluate(frame, value, Want::Any)?;
                self.bind_pattern(frame, pattern, value, position).map(Value::truth)
            }
            ExprKind::If(parts) => self.conditional(frame, parts, want),
            ExprKind::Match(subject, arms) => self.matching_arm(frame, subject, arms, want),
            ExprKind::While(parts) => self.repeat_while(frame, parts),
            ExprKind::Break => Err(frame.leave(None, position)),
            ExprKind::Return(value) => {
                let value = self.evaluate(frame, value, frame.result)?;
                Err(frame.leave(Some(value), position))
            }
            ExprKind::Block(statements, value) => self.block(frame, statements, value, want),
            ExprKind::Macro(call) => self.macro_value(frame, call, want),
            ExprKind::Unreadable(error) => Err(Refusal::unknown(
                error.position,
                format!("cannot evaluate this constant: expected {}", error.expected),
            )),
        }
    }

    fn macro_value(&mut self, frame: &mut Frame<'_>, call: &MacroCall, want: Want) -> Answer<Value> {
        let scope = frame.scope;
        let position = call.path.position;
        let input = call.input.cursor();
        let site = Site { macros: scope.macros, ..Site::new(scope.module) };
        self.within_call(position, |this| {
            let name = match this.modules.expand_call(scope.module, scope.macros, call)? {
                Expanded::Tokens(tokens) => {
                    return this.evaluate(frame, &expressions::whole(tokens.cursor()), want);
                }
                Expanded::Standard(name) => name,
            };
            match &*name {
                "cfg" => {
                    let predicate = input.split_commas().next().unwrap_or(input);
                    let (holds, condition) = this.modules.cfg(predicate, this.asker(scope.module))?;
                    this.modules.valid_for.add_value(&condition);
                    Ok(Value::truth(holds))
                }
                "cfg_select" => {
                    let branch = expressions::whole(this.select_branch(scope, input)?);
                    this.evaluate(frame, &branch, want)
                }
                "matches" => {
                    let kind = crate::grammar::patterns::matches_call(input)?;
                    this.evaluate(frame, &Expr { kind, position }, want)
                }
                "offset_of" => {
                    let offset = this.offset_of(scope, input)?;
                    Ok(Value::Integer(offset.into(), Scalar::Usize))
                }
                "concat" => {
                    let parts = input.split_commas().map(|part| this.modules.string(&site, part));
                    Ok(Value::Str(parts.collect::<Answer<String>>()?.into()))
                }
                "stringify" if input.unwrapped().rest().len() == 1 => {
                    Ok(Value::Str(crate::tokens::print(input.rest(), this.symbols).into()))
                }
                // An assertion that fails stops the build, so it changes no value.
                _ if name.contains("assert") => Ok(Value::unit()),
                _ => Err(unsupported(position, &format!("`{name}!`"))),
            }
        })
    }
}

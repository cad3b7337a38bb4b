//! `match`, and whether a value fits a pattern.

use std::cmp::Ordering;

use layout_core::scalar::Scalar;

use super::blocks::Local;
use super::value::{Value, Want};
use super::{Frame, unsupported};
use crate::grammar::expressions::{Expr, ExprKind};
use crate::grammar::items::Declared;
use crate::grammar::patterns::{Arm, Pattern};
use crate::grammar::types::Path;
use crate::modules::tree::Meaning;
use crate::refusal::{Answer, RefusalCause};
use crate::standard::Namespace;
use crate::tokens::Position;
use crate::types::Typer;

impl Typer<'_, '_> {
    pub(super) fn matching_arm(
        &mut self,
        frame: &mut Frame<'_>,
        subject: &Expr,
        arms: &[Arm],
        want: Want,
    ) -> Answer<Value> {
        let value = self.settled(frame, subject, Want::Any)?;
        let outer = frame.locals.len();
        for arm in arms {
            let taken = self.is_taken(frame, arm, &value).and_then(|is_taken| {
                is_taken.then(|| self.evaluate(frame, &arm.value, want.firm())).transpose()
            });
            frame.locals.truncate(outer);
            if let Some(result) = taken? {
                // Another arm may decide the type of a bare number.
                return Ok(result.read());
            }
        }
        Err(unsupported(subject.position, "a `match` with no arm that fits"))
    }

    fn is_taken(&mut self, frame: &mut Frame<'_>, arm: &Arm, value: &Value) -> Answer<bool> {
        let fits = self.is_enabled(frame.scope.module, &arm.attributes)?
            && self.bind_pattern(frame, &arm.pattern, value.clone(), arm.value.position)?;
        match arm.guard.as_ref().filter(|_| fits) {
            Some(guard) => Ok(self.number(frame, guard, Some(Scalar::Bool))?.0 != 0),
            None => Ok(fits),
        }
    }

    /// Declares a pattern's variables, if the value matches it.
    pub(super) fn bind_pattern(
        &mut self,
        frame: &mut Frame<'_>,
        pattern: &Pattern,
        value: Value,
        at: Position,
    ) -> Answer<bool> {
        let declare = |frame: &mut Frame<'_>, name, mark, value| {
            frame.locals.push(Local { name, mark: Some(mark), value: Ok(value) });
            true
        };
        match (pattern, value) {
            // It may as well name a constant or a variant.
            (Pattern::Name(name, _), _) if self.symbols.text(*name).starts_with(char::is_uppercase) => {
                Err(unsupported(at, "this pattern"))
            }
            (&Pattern::Name(name, mark), value) => Ok(declare(frame, name, mark, value)),
            (Pattern::NameOrConstant(path), value) if self.is_constant(frame, path)? => {
                self.equals(frame, &value, &Expr { kind: ExprKind::Path(path.clone()), position: at })
            }
            (Pattern::NameOrConstant(path), value) => {
                Ok(declare(frame, path.segments[0].name, path.segments[0].mark, value))
            }
            (Pattern::Bound(name, mark, inner), value) => {
                Ok(self.bind_pattern(frame, inner, value.clone(), at)? && declare(frame, *name, *mark, value))
            }
            (Pattern::Tuple(patterns), Value::Tuple(values)) if patterns.len() == values.len() => {
                let mut parts = patterns.iter().zip(&*values);
                parts.try_fold(true, |all, (pattern, value)| {
                    Ok(all && self.bind_pattern(frame, pattern, value.read(), at)?)
                })
            }
            (Pattern::Call(name, inner), Value::Option(value)) if &*self.symbols.text(*name) == "Some" => {
                value.map_or(Ok(false), |value| self.bind_pattern(frame, inner, value.read(), at))
            }
            (Pattern::Value(other), value) => self.equals(frame, &value, other),
            (Pattern::Range { start, end, is_inclusive }, value) => {
                let mut order = |bound: &Option<Box<Expr>>| {
                    bound.as_ref().map(|bound| self.order(frame, &value, bound)).transpose()
                };
                let from_start = order(start)?;
                let from_end = order(end)?;
                Ok(from_start.is_none_or(Ordering::is_ge)
                    && from_end.is_none_or(|order| order.is_lt() || (*is_inclusive && order.is_eq())))
            }
            (Pattern::Alternatives(all), value) => all
                .iter()
                .try_fold(false, |any, one| Ok(any || self.bind_pattern(frame, one, value.clone(), at)?)),
            _ => Err(unsupported(at, "this pattern")),
        }
    }

    /// Whether a lone name in a pattern is a constant or a variant, and so no new variable.
    fn is_constant(&mut self, frame: &Frame<'_>, path: &Path) -> Answer<bool> {
        let name = path.segments[0].name;
        if let Some(local) = frame.local(path) {
            return Ok(frame.locals[local].mark.is_none());
        }
        match self.resolve_in(frame.scope, path, Namespace::Value) {
            Ok((Meaning::Definition(id), _)) => Ok(self.modules.tree[id].declared != Declared::Function),
            Ok(_) => Ok(true),
            Err(refusal) if refusal.cause == RefusalCause::Missing => {
                Ok(self.symbols.text(name).starts_with(char::is_uppercase))
            }
            Err(refusal) => Err(refusal),
        }
    }

    fn equals(&mut self, frame: &mut Frame<'_>, value: &Value, other: &Expr) -> Answer<bool> {
        if let Value::Integer(..) = value.referent() {
            return Ok(self.order(frame, value, other)?.is_eq());
        }
        match (value.referent(), self.evaluate(frame, other, Want::Any)?) {
            (Value::Variant(own), Value::Variant(other)) => Ok(*own == other),
            (Value::Option(own), Value::Option(None)) => Ok(own.is_none()),
            _ => Err(unsupported(other.position, "this pattern")),
        }
    }

    fn order(&mut self, frame: &mut Frame<'_>, value: &Value, other: &Expr) -> Answer<Ordering> {
        let &Value::Integer(own, ty) = value.referent() else {
            return Err(unsupported(other.position, "this pattern"));
        };
        let (other, _) = self.number(frame, other, Some(ty))?;
        Ok(self.width(ty).order(own, other))
    }
}

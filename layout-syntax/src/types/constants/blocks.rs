//! Variables, and the statements and branches that use them.

use std::rc::Rc;

use layout_core::scalar::Scalar;

use super::value::{Loose, Value, Want};
use super::{unsupported, untyped};
use crate::grammar::expressions::{Expr, ExprKind};
use crate::grammar::statements::{Statement, StatementKind};
use crate::grammar::types::Path;
use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::Symbol;
use crate::tokens::{Mark, Position};
use crate::types::Typer;
use crate::types::ty::{Arg, Scope};

/// Where an expression is evaluated.
pub(super) struct Frame<'s> {
    pub scope: &'s Scope,
    pub locals: Vec<Local>,
    /// False where each expression is evaluated just once.
    pub counts_steps: bool,
    /// How many assignments have run.
    pub writes: usize,
    /// What `return` must give.
    pub result: Want,
    /// Set while a `break`, or a `return` with its value, passes up as an error.
    pub leaving: Option<Option<Value>>,
}

pub(super) struct Local {
    pub name: Symbol,
    /// `None` for a block's constants, which every macro can see.
    pub mark: Option<Mark>,
    pub value: Answer<Value>,
}

/// A way into a variable.
enum Step {
    Field(Symbol),
    Element(usize),
}

impl<'s> Frame<'s> {
    pub fn new(scope: &'s Scope) -> Self {
        Self { scope, locals: Vec::new(), counts_steps: false, writes: 0, result: Want::Any, leaving: None }
    }

    /// The index of the variable that a path names.
    pub fn local(&self, path: &Path) -> Option<usize> {
        let name = path.single()?;
        let mark = path.segments[0].mark;
        self.locals.iter().rposition(|local| local.name == name && local.mark.is_none_or(|own| own == mark))
    }

    pub fn counting<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.counts_steps, true);
        let outcome = run(self);
        self.counts_steps = outer;
        outcome
    }

    pub fn leave(&mut self, result: Option<Value>, position: Position) -> Refusal {
        self.leaving = Some(result);
        Refusal::stopped(position, "cannot evaluate this `break` or `return` in a constant")
    }
}

/// Whether it has only literals and operators, and so says nothing of its type.
fn is_bare(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) => true,
        ExprKind::Negate(inner) | ExprKind::Not(inner) => is_bare(inner),
        ExprKind::Block(statements, value) => statements.is_empty() && is_bare(value),
        ExprKind::Chain(first, rest) => is_bare(first) && rest.iter().all(|(_, operand)| is_bare(operand)),
        _ => false,
    }
}

impl Typer<'_, '_> {
    pub(super) fn block(
        &mut self,
        frame: &mut Frame<'_>,
        statements: &[Statement],
        last: &Expr,
        want: Want,
    ) -> Answer<Value> {
        let mut enabled = Vec::new();
        for statement in statements {
            enabled.extend(self.is_enabled(frame.scope.module, &statement.attributes)?.then_some(statement));
        }
        let outer = frame.locals.len();
        let scope = self.declare_constants(frame, &enabled);
        let locals = std::mem::take(&mut frame.locals);
        let scope = scope.as_ref().unwrap_or(frame.scope);
        let mut inner = Frame { scope, locals, leaving: None, ..*frame };
        let value = (enabled.iter().try_for_each(|statement| self.statement(&mut inner, statement)))
            .and_then(|()| self.evaluate(&mut inner, last, want));
        inner.locals.truncate(outer);
        frame.locals = inner.locals;
        frame.writes = inner.writes;
        frame.leaving = inner.leaving;
        value
    }

    /// A block's constants are seen from all of it, and by its types. Gives their scope, if there are any.
    fn declare_constants(&mut self, frame: &mut Frame<'_>, statements: &[&Statement]) -> Option<Scope> {
        let constants = statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Const(name, ty) => Some((*name, ty, &statement.value)),
            _ => None,
        });
        constants.clone().next()?;
        let mut scope = frame.scope.clone();
        let first = frame.locals.len();
        for (name, _, value) in constants.clone() {
            let early = unsupported(value.position, "a block's constant before its definition");
            scope.generics.push((name, Arg::Type(self.types.refused(early.clone()))));
            frame.locals.push(Local { name, mark: None, value: Err(early) });
        }
        for (index, (name, ty, value)) in constants.enumerate() {
            let ty = self.lower(&scope, ty, value.position);
            let mut own =
                Frame { scope: &scope, locals: std::mem::take(&mut frame.locals), leaving: None, ..*frame };
            let value = self.evaluate_as(&mut own, value, ty);
            frame.locals = own.locals;
            if let Ok(Value::Integer(number, ty)) = value {
                scope.generics.push((name, Arg::Const(number, ty)));
            }
            frame.locals[first + index].value = value;
        }
        Some(scope)
    }

    fn statement(
        &mut self,
        frame: &mut Frame<'_>,
        Statement { kind, value, otherwise, .. }: &Statement,
    ) -> Answer<()> {
        match kind {
            StatementKind::Const(..) => Ok(()),
            // With a `cfg`, a block's last expression looks like a statement.
            StatementKind::Effect => match self.evaluate(frame, value, Want::Any)? {
                Value::Tuple(_) => Ok(()),
                _ => Err(unsupported(value.position, "a statement that has a value")),
            },
            StatementKind::Let(pattern, ty) => {
                let ty = ty.as_ref().map(|ty| self.lower(frame.scope, ty, value.position));
                let want = ty.map_or(Ok(Want::Any), |ty| self.want(ty))?;
                let own = self.evaluate(frame, value, want)?;
                let fits = self.bind_pattern(frame, pattern, own, value.position)?;
                otherwise
                    .iter()
                    .filter(|_| !fits)
                    .try_for_each(|it| self.evaluate(frame, it, Want::Any).map(drop))
            }
        }
    }

    pub(super) fn conditional(
        &mut self,
        frame: &mut Frame<'_>,
        parts: &[Expr; 3],
        want: Want,
    ) -> Answer<Value> {
        let [condition, then, otherwise] = parts;
        let outer = frame.locals.len();
        let (taken, other) = match self.number(frame, condition, Some(Scalar::Bool))?.0 {
            0 => (otherwise, then),
            _ => (then, otherwise),
        };
        let value = self.evaluate(frame, taken, want.firm());
        frame.locals.truncate(outer);
        let Ok(Value::Loose(loose)) = value else { return value };
        // The other branch may have the type. Where there are no variables, it can change none.
        let can_ask = is_bare(other) || (frame.locals.is_empty() && !frame.counts_steps);
        match can_ask.then(|| frame.counting(|frame| self.evaluate(frame, other, Want::Any))) {
            Some(Ok(Value::Integer(_, ty) | Value::Float(_, ty))) => self
                .typed(loose, ty)
                .map_or_else(|| frame.counting(|frame| self.evaluate(frame, taken, Want::Number(ty))), Ok),
            Some(Ok(Value::Loose(other))) => {
                Ok(Value::Loose(Loose { is_shared: loose.is_shared || other.is_shared, ..loose }))
            }
            _ => {
                frame.leaving = None;
                Ok(Value::Loose(loose).read())
            }
        }
    }

    pub(super) fn repeat_while(&mut self, frame: &mut Frame<'_>, parts: &[Expr; 2]) -> Answer<Value> {
        let [condition, body] = parts;
        let outer = frame.locals.len();
        let ended = frame.counting(|frame| {
            while self.number(frame, condition, Some(Scalar::Bool))?.0 != 0 {
                self.evaluate(frame, body, Want::Any)?;
                frame.locals.truncate(outer);
            }
            Ok(())
        });
        frame.locals.truncate(outer);
        let is_break = frame.leaving.take_if(|result| result.is_none()).is_some();
        if is_break { Ok(()) } else { ended }.map(|()| Value::unit())
    }

    pub(super) fn assign(
        &mut self,
        frame: &mut Frame<'_>,
        parts: &[Expr; 2],
        operator: Option<&str>,
    ) -> Answer<Value> {
        let [place, source] = parts;
        let position = place.position;
        let mut steps = Vec::new();
        let writes = frame.writes;
        let variable = self.place(frame, place, &mut steps)?;
        let old = slot(frame, variable, &steps, position)?.read();
        let mut value = self.operand(frame, &old, operator.unwrap_or_default(), source)?;
        // rustc evaluates the place last.
        if frame.writes != writes {
            return Err(unsupported(position, "an assignment inside another"));
        }
        if let Some(operator) = operator {
            value = self.combine(operator, old, value, position)?.map_err(|_| untyped(position))?;
        }
        *slot(frame, variable, &steps, position)? = value;
        frame.writes += 1;
        Ok(Value::unit())
    }

    fn place(&mut self, frame: &mut Frame<'_>, place: &Expr, steps: &mut Vec<Step>) -> Answer<usize> {
        let (outer, step) = match &place.kind {
            ExprKind::Field(record, name) => (&**record, Step::Field(*name)),
            ExprKind::Index(parts) => {
                (&parts[0], Step::Element(self.number(frame, &parts[1], Some(Scalar::Usize))?.0 as usize))
            }
            kind => {
                let found = if let ExprKind::Path(path) = kind { frame.local(path) } else { None };
                return found.ok_or_else(|| unsupported(place.position, "this assignment"));
            }
        };
        steps.insert(0, step);
        self.place(frame, outer, steps)
    }
}

fn slot<'f>(
    frame: &'f mut Frame<'_>,
    variable: usize,
    steps: &[Step],
    position: Position,
) -> Answer<&'f mut Value> {
    let mut value = frame.locals[variable].value.as_mut().map_err(|refusal| refusal.clone())?;
    for step in steps {
        let part = match (value, step) {
            (Value::Array(elements), Step::Element(index)) => Rc::make_mut(elements).get_mut(*index),
            (Value::Record(_, fields), Step::Field(name)) => Rc::make_mut(fields)
                .iter_mut()
                .find(|(own, _)| own == name)
                .and_then(|(_, value)| value.as_mut().ok()),
            _ => None,
        };
        value = part.ok_or_else(|| unsupported(position, "this assignment"))?;
    }
    Ok(value)
}

//! Evaluates array lengths, discriminants and const arguments.
//!
//! A literal's type decides where it wraps, so each expression is told the type that is expected of it.

mod calls;
mod integers;

use std::rc::Rc;

use crate::limits::CONSTANT_STEPS;
use layout_core::scalar::{Scalar, ScalarKind};

use crate::footing::Footing;
use crate::grammar::expressions::{self, Expr, ExprKind, Statement};
use crate::grammar::literals::{self, Quoted};
use crate::grammar::types::MacroCall;
use crate::modules::Stage;
use crate::modules::macro_calls::Expanded;
use crate::modules::tree::DefId;
use crate::refusal::{Answer, Refusal};
use crate::standard::Standard;
use crate::tokens::Position;
use crate::tokens::symbols::{Map, Symbol};
use crate::types::Typer;
use crate::types::ty::{Known, Scope, Ty, TyId};

#[derive(Default)]
pub(crate) struct Constants {
    /// By definition and `Self`.
    values: Map<(DefId, Option<TyId>), Known<Answer<Value>>>,
    pub discriminants: Map<(DefId, Symbol), (i128, Footing)>,
    steps: usize,
}

#[derive(Clone)]
enum Value {
    /// `bool` and `char` too.
    Integer(i128, Scalar),
    /// A variant without fields, as its discriminant.
    Variant(i128),
    Record(TyId, Rc<[(Symbol, Value)]>),
    /// A string or an array, of which only the length is kept.
    Sequence(usize),
}

/// Where an expression is evaluated.
struct Frame<'s> {
    scope: &'s Scope,
    locals: Vec<(Symbol, Local)>,
    is_call: bool,
}

#[derive(Clone)]
enum Local {
    Value(Value),
    /// `let x = 1;`, whose type only its uses decide.
    Untyped,
}

impl Constants {
    pub fn step(&mut self, position: Position) -> Answer<()> {
        self.steps += 1;
        if self.steps > CONSTANT_STEPS {
            let reason = format!("constants take more than {CONSTANT_STEPS} steps, which is the limit");
            return Err(Refusal::stopped(position, reason));
        }
        Ok(())
    }
}

fn unsupported(position: Position, what: &str) -> Refusal {
    Refusal::unknown(position, format!("cannot evaluate {what} in a constant"))
}

impl Typer<'_, '_> {
    fn overflow(&mut self, position: Position, ty: Scalar) -> Refusal {
        self.note_width(ty);
        Refusal::unknown(
            position,
            format!("this overflows `{}` or divides by zero on this target", ty.name()),
        )
    }

    /// An array's length. A literal one is left whole, for the engine to find too large or not.
    pub(crate) fn length(&mut self, scope: &Scope, expr: &Expr) -> Answer<u64> {
        if let ExprKind::Literal(text) = expr.kind
            && let Some((len, None | Some(Scalar::Usize))) = literals::integer(&self.symbols.text(text))
        {
            return u64::try_from(len).map_err(|_| self.overflow(expr.position, Scalar::Usize));
        }
        self.integer(scope, expr, Scalar::Usize).map(|len| len as u64)
    }

    /// `value` as a `ty`.
    fn wrapped(&mut self, value: i128, ty: Scalar, position: Position) -> Answer<Value> {
        let wrapped = self.width(ty).wrap(value).ok_or_else(|| self.overflow(position, ty))?;
        if wrapped != value {
            self.note_width(ty);
        }
        Ok(Value::Integer(wrapped, ty))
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
        let (value, own) = self.number(&mut Frame { scope, locals: Vec::new(), is_call: false }, expr, ty)?;
        match ty {
            Some(ty) if self.primitive(ty) != self.primitive(own) => Err(Refusal::unknown(
                expr.position,
                format!("expected `{}`, found `{}`", ty.name(), own.name()),
            )),
            _ => Ok((value, own)),
        }
    }

    pub(crate) fn integer_type(&self, id: TyId, position: Position) -> Answer<Scalar> {
        use ScalarKind::{Bool, Char, Signed, Unsigned};
        match self.types.resolved(id)? {
            Ty::StandIn { real, claimed, .. } => real
                .and_then(|real| self.integer_type(real, position).ok())
                .map_or_else(|| self.integer_type(*claimed, position), Ok),
            Ty::Standard(Some(Standard::Scalar(ty)), ..)
                if matches!(ty.kind(true), Signed | Unsigned | Bool | Char) =>
            {
                Ok(*ty)
            }
            _ => Err(unsupported(position, &format!("a value of type `{}`", self.describe(id)))),
        }
    }

    /// Evaluates `expr` where a value of type `ty` is needed.
    fn evaluate_as(&mut self, frame: &mut Frame<'_>, expr: &Expr, ty: TyId) -> Answer<Value> {
        // Without its type, a literal might wrap where rustc's does not.
        self.types.resolved(ty)?;
        let expected = self.integer_type(ty, expr.position).ok();
        self.evaluate(frame, expr, expected)
    }

    fn number(
        &mut self,
        frame: &mut Frame<'_>,
        expr: &Expr,
        expected: Option<Scalar>,
    ) -> Answer<(i128, Scalar)> {
        match self.evaluate(frame, expr, expected)? {
            Value::Integer(value, ty) => Ok((value, ty)),
            _ => Err(Refusal::unknown(expr.position, "expected an integer here")),
        }
    }

    fn evaluate(&mut self, frame: &mut Frame<'_>, expr: &Expr, expected: Option<Scalar>) -> Answer<Value> {
        // Outside a function, each expression is evaluated once.
        if frame.is_call {
            self.constants.step(expr.position)?;
        }
        let value = self.deeper(expr.position, |this| this.evaluate_kind(frame, expr, expected))?;
        if let Value::Integer(number, ty) = value {
            self.note_fit(number, ty);
        }
        Ok(value)
    }

    fn evaluate_kind(
        &mut self,
        frame: &mut Frame<'_>,
        expr: &Expr,
        expected: Option<Scalar>,
    ) -> Answer<Value> {
        let position = expr.position;
        match &expr.kind {
            ExprKind::Literal(text) => self.literal(*text, false, expected, position),
            ExprKind::Bool(value) => Ok(Value::Integer((*value).into(), Scalar::Bool)),
            ExprKind::Path(path) => self.path_value(frame, path),
            ExprKind::Negate(operand) | ExprKind::Not(operand) => {
                let negates = matches!(expr.kind, ExprKind::Negate(_));
                if let (ExprKind::Literal(text), true) = (&operand.kind, negates) {
                    return self.literal(*text, true, expected, position);
                }
                let (value, ty) = self.number(frame, operand, expected)?;
                if !negates {
                    return self.wrapped(!value, ty, position);
                }
                let result = self.width(ty).operate("-", 0, value);
                result.map(|value| Value::Integer(value, ty)).ok_or_else(|| self.overflow(position, ty))
            }
            ExprKind::Chain(first, rest) => self.chain(frame, first, rest, expected),
            ExprKind::Cast(operand, ty) => {
                let ty = self.lower(frame.scope, ty, position);
                let ty = self.integer_type(ty, position)?;
                let hint = if ty == Scalar::Char { Scalar::U8 } else { ty };
                match self.evaluate(frame, operand, takes_type_from_cast(operand).then_some(hint))? {
                    Value::Integer(value, _) | Value::Variant(value) => self.wrapped(value, ty, position),
                    _ => Err(unsupported(position, "this cast")),
                }
            }
            ExprKind::Call(path, arguments) => self.call(frame, path, arguments),
            ExprKind::Method(receiver, name, arguments) => self.method(frame, receiver, *name, arguments),
            ExprKind::Struct(path, fields) => {
                let ty = self.lower_path(frame.scope, path)?;
                self.construct(frame, ty, fields.iter().map(|(name, value)| (*name, value)), position)
            }
            ExprKind::Field(record, name) => self.field(frame, record, *name),
            ExprKind::Array(elements) => Ok(Value::Sequence(elements.len())),
            ExprKind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let (taken, other) = match self.number(frame, condition, Some(Scalar::Bool))?.0 {
                    0 => (otherwise, then),
                    _ => (then, otherwise),
                };
                if expected.is_none() && self.is_untyped(taken) && !self.is_untyped(other) {
                    let (_, ty) = self.number(frame, other, None)?;
                    return self.evaluate(frame, taken, Some(ty));
                }
                self.evaluate(frame, taken, expected)
            }
            ExprKind::Block(statements, value) => self.block(frame, statements, value, expected),
            ExprKind::Macro(call) => self.macro_value(frame, call, expected),
            ExprKind::Unreadable(error) => Err(Refusal::unknown(
                error.position,
                format!("cannot evaluate this constant: expected {}", error.expected),
            )),
        }
    }

    fn literal(
        &mut self,
        text: Symbol,
        negated: bool,
        expected: Option<Scalar>,
        position: Position,
    ) -> Answer<Value> {
        let text = self.symbols.text(text);
        if let Some((value, suffix)) = literals::integer(&text) {
            let ty = suffix.or(expected).unwrap_or(Scalar::I32);
            let value = if negated { (value as i128).wrapping_neg() } else { value as i128 };
            // rustc lints a literal that is too large, and wraps it where the lint is allowed. No one
            // allows that of a length.
            if (negated && !self.width(ty).signed) || (ty == Scalar::Usize && !self.width(ty).holds(value)) {
                return Err(self.overflow(position, ty));
            }
            return self.wrapped(value, ty, position);
        }
        match literals::quoted(&text).filter(|_| !negated) {
            Some(Quoted::Byte(byte)) => Ok(Value::Integer(byte.into(), Scalar::U8)),
            Some(Quoted::Char(char)) => Ok(Value::Integer(u32::from(char).into(), Scalar::Char)),
            Some(Quoted::Str(string)) => Ok(Value::Sequence(string.len())),
            Some(Quoted::Bytes(bytes)) => Ok(Value::Sequence(bytes.len())),
            _ => Err(unsupported(position, &format!("the literal `{text}`"))),
        }
    }

    /// Whether nothing in an expression says what type it has.
    fn is_untyped(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Literal(text) => {
                matches!(literals::integer(&self.symbols.text(*text)), Some((_, None)))
            }
            ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Block(_, inner) => {
                self.is_untyped(inner)
            }
            ExprKind::If(parts) => parts[1..].iter().all(|branch| self.is_untyped(branch)),
            ExprKind::Chain(first, rest) => {
                let keeps = |(operator, operand): &(&str, Expr)| match *operator {
                    "<<" | ">>" => true,
                    _ => integers::compare(operator, 0, 0).is_none() && self.is_untyped(operand),
                };
                self.is_untyped(first) && rest.iter().all(keeps)
            }
            // It may expand to a bare literal.
            ExprKind::Macro(_) => true,
            _ => false,
        }
    }

    fn chain(
        &mut self,
        frame: &mut Frame<'_>,
        first: &Expr,
        rest: &[(&str, Expr)],
        expected: Option<Scalar>,
    ) -> Answer<Value> {
        let is_shift = rest.iter().any(|(operator, _)| matches!(*operator, "<<" | ">>"));
        let is_comparison = rest.iter().any(|(operator, _)| integers::compare(operator, 0, 0).is_some());
        let mut expected = expected.filter(|_| !is_comparison);
        let mut typed = None;
        if expected.is_none()
            && !is_shift
            && self.is_untyped(first)
            && let Some(index) = rest.iter().position(|(_, operand)| !self.is_untyped(operand))
            && !matches!(rest[index].0, "&&" | "||")
        {
            let (value, ty) = self.number(frame, &rest[index].1, None)?;
            (typed, expected) = (Some((index, value)), Some(ty));
        }
        let (mut value, mut ty) = self.number(frame, first, expected)?;
        for (index, (operator, operand)) in rest.iter().enumerate() {
            if matches!((*operator, value), ("&&", 0) | ("||", 1)) {
                break;
            }
            let (other, other_type) = match typed {
                Some((evaluated, value)) if evaluated == index => (value, ty),
                _ => self.number(frame, operand, (!is_shift).then_some(ty))?,
            };
            if !is_shift && self.primitive(other_type) != self.primitive(ty) {
                let reason = format!(
                    "`{operator}` has `{}` on one side and `{}` on the other",
                    ty.name(),
                    other_type.name()
                );
                return Err(Refusal::unknown(operand.position, reason));
            }
            if is_shift {
                self.note_shift(operator, (value, other), ty);
            }
            (value, ty) = match integers::compare(operator, value, other) {
                Some(holds) => (holds.into(), Scalar::Bool),
                None => (
                    self.width(ty)
                        .operate(operator, value, other)
                        .ok_or_else(|| self.overflow(operand.position, ty))?,
                    ty,
                ),
            };
            self.note_fit(value, ty);
        }
        Ok(Value::Integer(value, ty))
    }

    fn field(&mut self, frame: &mut Frame<'_>, record: &Expr, name: Symbol) -> Answer<Value> {
        let mut value = self.evaluate(frame, record, None)?;
        // `x.0.1` has the one token `0.1`.
        for name in self.symbols.text(name).split('.') {
            let name = self.symbols.intern(name);
            let fields = if let Value::Record(_, fields) = &value { &fields[..] } else { &[] };
            let found = fields.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone());
            value = found.ok_or_else(|| unsupported(record.position, "this field"))?;
        }
        Ok(value)
    }

    fn block(
        &mut self,
        frame: &mut Frame<'_>,
        statements: &[Statement],
        value: &Expr,
        expected: Option<Scalar>,
    ) -> Answer<Value> {
        let outer = frame.locals.len();
        for statement in statements {
            match statement {
                Statement::Let(name, ty, value) => {
                    let local = match ty {
                        Some(ty) => {
                            let ty = self.lower(frame.scope, ty, value.position);
                            Local::Value(self.evaluate_as(frame, value, ty)?)
                        }
                        None if self.is_untyped(value) => Local::Untyped,
                        None => Local::Value(self.evaluate(frame, value, None)?),
                    };
                    frame.locals.push((*name, local));
                }
                // An assertion that fails stops the build, so it changes no value.
                Statement::Macro(call) => {
                    let (scope, position) = (frame.scope, call.path.position);
                    match self.within_call(position, |this| {
                        this.modules.expand_call(scope.module, scope.macros, call)
                    })? {
                        Expanded::Standard(name) if name.contains("assert") => {}
                        _ => return Err(unsupported(position, "a macro call as a statement")),
                    }
                }
            }
        }
        let value = self.evaluate(frame, value, expected);
        frame.locals.truncate(outer);
        value
    }

    fn macro_value(
        &mut self,
        frame: &mut Frame<'_>,
        call: &MacroCall,
        expected: Option<Scalar>,
    ) -> Answer<Value> {
        let (scope, position, input) = (frame.scope, call.path.position, call.input.cursor());
        self.within_call(position, |this| {
            match this.modules.expand_call(scope.module, scope.macros, call)? {
                Expanded::Tokens(tokens) => {
                    // A macro's own `let` is hidden from its arguments, and we do not track whose is whose.
                    let has_let = tokens.cursor().rest().iter().any(|token| {
                        token.kind == crate::tokens::Kind::Word(crate::tokens::symbols::word::LET)
                    });
                    if has_let && !frame.locals.is_empty() {
                        return Err(unsupported(position, "a macro with `let` beside other variables"));
                    }
                    this.evaluate(frame, &expressions::whole(tokens.cursor()), expected)
                }
                Expanded::Standard(name) => match &*name {
                    "cfg" => {
                        let predicate = input.split_commas().next().unwrap_or(input);
                        let (holds, condition) = this.modules.cfg(predicate, this.asker(scope.module))?;
                        this.modules.footing.add_value(&condition);
                        Ok(Value::Integer(holds.into(), Scalar::Bool))
                    }
                    "cfg_select" => {
                        let branch = expressions::whole(this.select_branch(scope, input)?);
                        this.evaluate(frame, &branch, expected)
                    }
                    _ => Err(unsupported(position, &format!("`{name}!`"))),
                },
            }
        })
    }
}

/// In `!0 as u32` the literal is a `u32`, but in `(0 - 1) as u32` both are `i32`.
fn takes_type_from_cast(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Macro(_) => true,
        ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Block(_, inner) => {
            takes_type_from_cast(inner)
        }
        _ => false,
    }
}

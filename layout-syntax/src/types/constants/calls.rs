//! Paths and calls in constants: named constants, variants, constructors and simple `const fn`s.

use std::rc::Rc;

use layout_core::TargetSet;
use layout_core::scalar::Scalar;

use crate::footing::Footing;

use super::{Frame, Local, Value, unsupported};
use crate::grammar::declarations::Body;
use crate::grammar::expressions::{Expr, ExprKind};
use crate::grammar::items::Declared;
use crate::grammar::types::{Argument, Path};
use crate::modules::Stage;
use crate::modules::tree::{DefId, Meaning};
use crate::refusal::{Answer, Cause, Refusal};
use crate::standard::Namespace;
use crate::standard::{self, Standard};
use crate::tokens::Position;
use crate::tokens::symbols::{Symbol, word};
use crate::types::Typer;
use crate::types::ty::{Arg, Scope, Ty, TyId};

/// What a path in an expression leads to.
enum Target {
    Value(Value),
    /// A constant or a function, and the scope that it is written in.
    Item(DefId, Scope),
    Constructor(TyId),
    /// Something of the standard library: what it is in, and its name.
    Standard(String, String),
}

impl Typer<'_, '_> {
    fn target_of(&mut self, scope: &Scope, path: &Path) -> Answer<Target> {
        let position = path.position;
        let (owner, members) = match self.path_owner(scope, path) {
            Some(owner) => owner,
            None => match self.resolve_in(scope, path, Namespace::Value)? {
                (Meaning::Variant(id, name), _) => {
                    return Ok(Target::Value(Value::Variant(self.discriminant(id, name, position)?)));
                }
                (Meaning::Standard(full), _) => {
                    let full = self.symbols.text(full);
                    let (owner, name) = full.rsplit_once("::").unwrap_or(("", &full));
                    return Ok(Target::Standard(owner.into(), name.into()));
                }
                (Meaning::Definition(id), _)
                    if matches!(self.modules.tree[id].declared, Declared::Const | Declared::Function) =>
                {
                    return Ok(Target::Item(id, self.scope_of(id)));
                }
                (Meaning::Definition(id), _) if self.modules.tree[id].declared == Declared::Static => {
                    return Err(unsupported(position, "a `static`"));
                }
                (meaning, used) => (self.lower_meaning(scope, meaning, path, used)?, &path.segments[used..]),
            },
        };
        let member = match members {
            [] => return Ok(Target::Constructor(owner)),
            [member] => member.name,
            _ => return Err(unsupported(position, &format!("`{}`", self.modules.written(path)))),
        };
        let of_trait = self.trait_of(scope, path).transpose()?;
        match self.types.resolved(owner)?.clone() {
            Ty::Defined(id, _) if of_trait.is_none() && self.modules.has_variant(id, member)? => {
                return Ok(Target::Value(Value::Variant(self.discriminant(id, member, position)?)));
            }
            Ty::Standard(_, owner, _)
                if of_trait.is_none() && is_standard_member(&self.symbols.text(member)) =>
            {
                return Ok(Target::Standard(
                    self.symbols.text(owner).to_string(),
                    self.symbols.text(member).to_string(),
                ));
            }
            _ => {}
        }
        let (id, scope) = self.associated(owner, of_trait, (member, Namespace::Value), position)?;
        Ok(Target::Item(id, scope))
    }

    pub(super) fn path_value(&mut self, frame: &Frame<'_>, path: &Path) -> Answer<Value> {
        let position = path.position;
        if let Some(name) = path.single() {
            match (frame.locals.iter().rfind(|(own, _)| *own == name), frame.scope.generic(name)) {
                (Some((_, Local::Value(value))), _) => return Ok(value.clone()),
                (Some(_), _) => return Err(unsupported(position, "a variable whose type is not written")),
                (_, Some(Arg::Const(value, ty))) => return Ok(Value::Integer(value, ty)),
                _ => {}
            }
        }
        match self.target_of(frame.scope, path)? {
            Target::Value(value) => return Ok(value),
            Target::Item(id, scope) if self.modules.tree[id].declared == Declared::Const => {
                return self.constant(id, &scope);
            }
            Target::Standard(owner, name) => {
                if let Some(ty) = integer_named(&owner) {
                    self.note_width(ty);
                    let width = self.width(ty);
                    match &*name {
                        "BITS" => return Ok(Value::Integer(width.bits.into(), Scalar::U32)),
                        "MIN" | "min_value" => return Ok(Value::Integer(width.min(), ty)),
                        "MAX" | "max_value" => {
                            return width
                                .max()
                                .map(|max| Value::Integer(max, ty))
                                .ok_or_else(|| self.overflow(position, Scalar::I128));
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        Err(unsupported(position, &format!("`{}`", self.modules.written(path))))
    }

    fn constant(&mut self, id: DefId, scope: &Scope) -> Answer<Value> {
        let (key, position) = ((id, scope.this), self.modules.tree[id].position);
        match self.constants.values.get(&key) {
            Some(Some(known)) => return self.rely_on(&known.clone()),
            Some(None) => {
                let name = self.symbols.text(self.modules.tree[id].name);
                return Err(Refusal::stopped(position, format!("the constant `{name}` is part of a cycle")));
            }
            None => {}
        }
        let declaration = self.modules.declaration(id)?;
        let Body::Const(ty, expr) = &declaration.body else { return Err(unsupported(position, "this item")) };
        self.constants.values.insert(key, None);
        let known = Rc::new(self.apart(|this| {
            // What an alias is matters here only as far as the value shows.
            let (ty, footing) = this.apart(|this| this.lower(scope, ty, position));
            this.modules.footing.add(&Footing { decisive: None, ..footing });
            match this.types[ty] {
                Ty::Array(_, len) => Ok(Value::Sequence(len as usize)),
                _ => this.evaluate_as(&mut Frame { scope, locals: Vec::new(), is_call: false }, expr, ty),
            }
            .map_err(|refusal| this.in_definition(id, refusal))
        }));
        self.constants.values.insert(key, Some(known.clone()));
        self.rely_on(&known)
    }

    /// What cannot be evaluated may still be seen to ask about the target.
    fn in_definition(&self, id: DefId, refusal: Refusal) -> Refusal {
        let words = ["size_of", "align_of", "size_of_val", "offset_of", "BITS", "cfg"]
            .map(|word| self.symbols.intern(word));
        let asks = self.modules.tree[id].tokens.cursor().mentions(&words);
        let cause = refusal.cause.or(if asks { Cause::Varying } else { Cause::Other });
        refusal.because(cause)
    }

    pub(super) fn call(&mut self, frame: &mut Frame<'_>, path: &Path, arguments: &[Expr]) -> Answer<Value> {
        let position = path.position;
        let generics = path.segments.last().map_or(&[][..], |last| &last.arguments);
        match self.target_of(frame.scope, path)? {
            Target::Item(id, scope) => self.call_function(frame, (id, scope), generics, None, arguments),
            Target::Constructor(ty) => {
                let names: Vec<_> =
                    (0..arguments.len()).map(|index| self.symbols.intern(&index.to_string())).collect();
                self.construct(frame, ty, names.into_iter().zip(arguments), position)
            }
            Target::Standard(owner, name) => match (&*owner, &*name, generics, arguments) {
                ("mem", "size_of" | "align_of", [Argument::Type(ty)], []) => {
                    let ty = self.lower(frame.scope, ty, position);
                    let bytes = self.size_or_align(ty, name == "size_of", position).map_err(|refusal| {
                        let reason = format!("`{name}` has no answer: {}", refusal.reason);
                        Refusal::unknown(refusal.position, reason).because(refusal.cause.or(Cause::Varying))
                    })?;
                    Ok(Value::Integer(bytes.into(), Scalar::Usize))
                }
                (_, "min_value" | "max_value", [], []) => self.path_value(frame, path),
                (_, "from_be_bytes" | "from_le_bytes" | "from_ne_bytes", [], [bytes]) => {
                    let ty = integer_named(&owner).ok_or_else(|| unsupported(position, "this call"))?;
                    self.note_width(ty);
                    if name == "from_ne_bytes" {
                        self.modules.footing.values &=
                            TargetSet::matching(|other| other.endian() == self.target.endian());
                    }
                    let is_big = name == "from_be_bytes"
                        || (name == "from_ne_bytes" && self.target.endian().name() == "big");
                    self.integer_of_bytes(frame, bytes, ty, is_big)
                }
                _ => Err(unsupported(position, &format!("a call of `{}`", self.modules.written(path)))),
            },
            Target::Value(_) => Err(unsupported(position, "a variant with fields")),
        }
    }

    fn integer_of_bytes(
        &mut self,
        frame: &mut Frame<'_>,
        bytes: &Expr,
        ty: Scalar,
        is_big: bool,
    ) -> Answer<Value> {
        let ExprKind::Array(elements) = &bytes.kind else {
            return Err(unsupported(bytes.position, "these bytes"));
        };
        let mut values = Vec::new();
        for element in elements {
            values.push(self.number(frame, element, Some(Scalar::U8))?.0);
        }
        if !is_big {
            values.reverse();
        }
        let value = self.width(ty).wrap(values.into_iter().fold(0, |value, byte| value << 8 | byte));
        value.map(|value| Value::Integer(value, ty)).ok_or_else(|| self.overflow(bytes.position, ty))
    }

    fn call_function(
        &mut self,
        frame: &mut Frame<'_>,
        (id, mut scope): (DefId, Scope),
        generics: &[Argument],
        receiver: Option<Value>,
        arguments: &[Expr],
    ) -> Answer<Value> {
        let (declaration, position) = (self.modules.declaration(id)?, self.modules.tree[id].position);
        let Body::Function { inputs, output: Some(output), value } = &declaration.body else {
            return Err(unsupported(position, "a call of this"));
        };
        self.bind((frame.scope, generics), (&mut scope, id), position)
            .map_err(|_| unsupported(position, "a generic function whose arguments are not written"))?;
        let mut locals: Vec<_> =
            receiver.map(|value| (word::SELF, Local::Value(value))).into_iter().collect();
        if inputs.len() != locals.len() + arguments.len() {
            return Err(unsupported(position, "a call with the wrong number of arguments"));
        }
        for ((name, ty), argument) in inputs[locals.len()..].iter().zip(arguments) {
            let value = match ty {
                Some(ty) => {
                    let ty = self.lower(&scope, ty, position);
                    self.evaluate_as(frame, argument, ty)?
                }
                None => self.evaluate(frame, argument, None)?,
            };
            locals.push((*name, Local::Value(value)));
        }
        let output = self.lower(&scope, output, position);
        self.evaluate_as(&mut Frame { scope: &scope, locals, is_call: true }, value, output)
            .map_err(|refusal| self.in_definition(id, refusal))
    }

    pub(super) fn method(
        &mut self,
        frame: &mut Frame<'_>,
        receiver: &Expr,
        name: Symbol,
        arguments: &[Expr],
    ) -> Answer<Value> {
        let (text, position) = (self.symbols.text(name), receiver.position);
        let unknown = || unsupported(position, &format!("the method `{text}`"));
        match (self.evaluate(frame, receiver, None)?, arguments) {
            (Value::Sequence(len), []) if &*text == "len" => Ok(Value::Integer(len as i128, Scalar::Usize)),
            (value @ Value::Record(ty, _), _) => {
                let function = self.associated(ty, None, (name, Namespace::Value), position)?;
                self.call_function(frame, function, &[], Some(value), arguments)
            }
            (Value::Integer(value, ty), [] | [_]) => {
                let expected = if &*text == "pow" { Scalar::U32 } else { ty };
                let argument = arguments
                    .first()
                    .map(|argument| self.number(frame, argument, Some(expected)))
                    .transpose()?;
                let (result, is_count) = self
                    .width(ty)
                    .method(&text, value, argument.map(|(value, _)| value))
                    .ok_or_else(unknown)?;
                if !matches!(
                    &*text,
                    "pow"
                        | "min"
                        | "max"
                        | "abs"
                        | "isqrt"
                        | "ilog2"
                        | "div_ceil"
                        | "next_multiple_of"
                        | "next_power_of_two"
                ) {
                    self.note_width(ty);
                }
                let ty = if is_count { Scalar::U32 } else { ty };
                result.map(|value| Value::Integer(value, ty)).ok_or_else(|| self.overflow(position, ty))
            }
            _ => Err(unknown()),
        }
    }

    /// A struct with these fields. One that cannot be evaluated is left out, and fails if it is read.
    pub(super) fn construct<'e>(
        &mut self,
        frame: &mut Frame<'_>,
        ty: TyId,
        given: impl Iterator<Item = (Symbol, &'e Expr)>,
        position: Position,
    ) -> Answer<Value> {
        let Ty::Defined(id, arguments) = self.types.resolved(ty)?.clone() else {
            return Err(unsupported(position, &format!("a value of type `{}`", self.describe(ty))));
        };
        let (declaration, scope) = (self.modules.declaration(id)?, self.instance_scope(ty, id, &arguments)?);
        let Body::Fields(fields) = &declaration.body else {
            return Err(unsupported(position, "a variant with fields"));
        };
        let mut declared = Vec::new();
        for field in fields {
            if self.is_enabled(scope.module, &field.attributes)? {
                declared.push((
                    field.name.unwrap_or_else(|| self.symbols.intern(&declared.len().to_string())),
                    &field.ty,
                ));
            }
        }
        let mut values = Vec::new();
        for (name, expr) in given {
            let Some((_, field_type)) = declared.iter().find(|(own, _)| *own == name) else { continue };
            let field_type = self.lower(&scope, field_type, position);
            match self.evaluate_as(frame, expr, field_type) {
                Ok(value) => values.push((name, value)),
                Err(refusal) if declared.len() == 1 || refusal.may_be_unsized => return Err(refusal),
                Err(_) => {}
            }
        }
        Ok(Value::Record(ty, values.into()))
    }
}

fn is_standard_member(name: &str) -> bool {
    matches!(name, "BITS" | "MIN" | "MAX" | "min_value" | "max_value") || name.starts_with("from_")
}

fn integer_named(path: &str) -> Option<Scalar> {
    use layout_core::scalar::ScalarKind::{Signed, Unsigned};
    match standard::classify(path)? {
        Standard::Scalar(ty) if matches!(ty.kind(true), Signed | Unsigned) => Some(ty),
        _ => None,
    }
}

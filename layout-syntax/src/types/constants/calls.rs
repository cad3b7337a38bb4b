//! Paths and calls in constants: named constants, variants, constructors and `const fn`s.

use std::rc::Rc;

use super::builtins::StandardFunction;
use super::builtins::is_standard_member;
use super::value::{Value, Want};
use super::{Frame, unsupported};
use crate::grammar::declarations::Body;
use crate::grammar::expressions::Expr;
use crate::grammar::items::Declared;
use crate::grammar::types::{Argument, Path};
use crate::modules::Stage;
use crate::modules::tree::{DefId, Meaning};
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::Namespace;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Token, TokenKind};
use crate::types::Typer;
use crate::types::ty::{Arg, Scope, Ty, TyId};
use crate::valid_for::ValidFor;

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
    fn target_of(&mut self, scope: &Scope, path: &Path, want: Want) -> Answer<Target> {
        let position = path.position;
        let (owner, members) = match self.path_owner(scope, path) {
            Some(owner) => owner,
            None => match self.resolve_value(scope, path)? {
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
                (meaning, used) => {
                    let lowered = self.lower_meaning(scope, meaning, path, used);
                    (self.or_inferred(lowered, path, want)?, &path.segments[used..])
                }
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
        let (id, scope) = self.associated(owner, of_trait.as_ref(), (member, Namespace::Value), position)?;
        Ok(Target::Item(id, scope))
    }

    fn resolve_value(&mut self, scope: &Scope, path: &Path) -> Answer<(Meaning, usize)> {
        self.resolve_in(scope, path, Namespace::Value).or_else(|refusal| {
            match path.single().map(|name| self.symbols.text(name)).as_deref() {
                Some(name @ ("Some" | "None")) if refusal.cause == RefusalCause::Missing => {
                    Ok((self.modules.standard(&format!("option::Option::{name}")), 1))
                }
                _ => Err(refusal),
            }
        })
    }

    pub(super) fn path_value(&mut self, frame: &Frame<'_>, path: &Path) -> Answer<Value> {
        let position = path.position;
        if let Some(name) = path.single() {
            match (frame.local(path), frame.scope.generic(name)) {
                (Some(local), _) => {
                    return frame.locals[local].value.as_ref().map(Value::read).map_err(Clone::clone);
                }
                (_, Some(Arg::Const(value, ty))) => return Ok(Value::Integer(value, ty)),
                (_, Some(Arg::Type(ty))) => drop(self.types.resolved(ty)?),
                _ => {}
            }
        }
        let value = match self.target_of(frame.scope, path, Want::Any)? {
            Target::Value(value) => Some(value),
            Target::Item(id, scope) if self.modules.tree[id].declared == Declared::Const => {
                return self.constant(id, &scope);
            }
            Target::Standard(owner, name) => self.standard_constant(&owner, &name),
            _ => None,
        };
        value.ok_or_else(|| unsupported(position, &format!("`{}`", self.modules.written(path))))
    }

    pub(super) fn constant(&mut self, id: DefId, scope: &Scope) -> Answer<Value> {
        let key = (id, scope.this);
        let position = self.modules.tree[id].position;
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
            let (ty, valid_for) = this.apart(|this| this.lower(scope, ty, position));
            this.modules.valid_for.add(&ValidFor { decisive: None, ..valid_for });
            match (this.apart(|this| this.evaluate_as(&mut Frame::new(scope), expr, ty)), &this.types[ty]) {
                ((Err(refusal), _), &Ty::Array(_, len)) => Ok(Value::Unread(len as usize, refusal.into())),
                (found, _) => this.rely_on(&found),
            }
        }));
        self.constants.values.insert(key, Some(known.clone()));
        self.rely_on(&known)
    }

    pub(super) fn call(
        &mut self,
        frame: &mut Frame<'_>,
        path: &Path,
        arguments: &[Expr],
        want: Want,
    ) -> Answer<Value> {
        let position = path.position;
        let generics = path.segments.last().map_or(&[][..], |last| &last.arguments);
        match self.target_of(frame.scope, path, want)? {
            Target::Item(id, scope) => self.call_function(frame, id, scope, generics, None, arguments),
            Target::Constructor(ty) => {
                let numbered = |(index, value): (usize, _)| (self.symbols.intern(&index.to_string()), value);
                let given: Vec<_> = arguments.iter().enumerate().map(numbered).collect();
                Ok(Value::Record(ty, self.construct(frame, ty, &given, position)?.into()))
            }
            Target::Standard(owner, name) => self
                .standard_call(
                    frame,
                    StandardFunction { owner: &owner, name: &name, generics },
                    arguments,
                    want,
                    position,
                )?
                .ok_or_else(|| unsupported(position, &format!("a call of `{}`", self.modules.written(path)))),
            Target::Value(_) => Err(unsupported(position, "a variant with fields")),
        }
    }

    fn call_function(
        &mut self,
        frame: &mut Frame<'_>,
        id: DefId,
        mut scope: Scope,
        generics: &[Argument],
        receiver: Option<Value>,
        arguments: &[Expr],
    ) -> Answer<Value> {
        let declaration = self.modules.declaration(id)?;
        let position = self.modules.tree[id].position;
        let Body::Function { inputs, output, value } = &declaration.body else {
            return Err(unsupported(position, "a call of this"));
        };
        // Values carry their types, so arguments that are left to inference matter only where they are named.
        let is_inferred = generics.is_empty() && !declaration.parameters.is_empty();
        let unwritten = || unsupported(position, "a generic function whose arguments are not written");
        if is_inferred {
            let unknown = Arg::Type(self.types.refused(unwritten()));
            scope.generics.extend(declaration.parameters.iter().map(|parameter| (parameter.name, unknown)));
        } else {
            self.bind(frame.scope, generics, &mut scope, id, position).map_err(|_| unwritten())?;
        }
        let mut values = Vec::from_iter(receiver);
        if inputs.len() != values.len() + arguments.len() {
            return Err(unsupported(position, "a call with the wrong number of arguments"));
        }
        let want = |this: &mut Self, ty: &Option<_>| {
            let ty = ty.as_ref().map(|ty| this.lower(&scope, ty, position));
            ty.map_or(Ok(Want::Any), |ty| this.want(ty))
                .or_else(|why| if is_inferred { Ok(Want::Any) } else { Err(why) })
        };
        for ((_, ty), argument) in inputs[values.len()..].iter().zip(arguments) {
            let want = want(self, ty)?;
            values.push(self.evaluate(frame, argument, want)?);
        }
        let result = want(self, output)?;
        let mut own = Frame { counts_steps: true, result, ..Frame::new(&scope) };
        for ((pattern, _), value) in inputs.iter().zip(values) {
            self.bind_pattern(&mut own, pattern, value, position)?;
        }
        self.evaluate(&mut own, value, result)
            .or_else(|refusal| own.leaving.flatten().ok_or(refusal))
            .map(|value| value.read())
    }

    pub(super) fn method(
        &mut self,
        frame: &mut Frame<'_>,
        receiver: &Expr,
        name: Symbol,
        arguments: &[Expr],
    ) -> Answer<Value> {
        let text = self.symbols.text(name);
        let position = receiver.position;
        let value = self.evaluate(frame, receiver, Want::Any)?;
        if let &Value::Record(ty, _) = value.referent() {
            let (function, scope) = self.associated(ty, None, (name, Namespace::Value), position)?;
            if self.modules.tree[function].tokens.cursor().rest().windows(2).any(borrows_mutably) {
                return Err(unsupported(position, "a method with `&mut`"));
            }
            return self.call_function(
                frame,
                function,
                scope,
                &[],
                Some(value.referent().clone()),
                arguments,
            );
        }
        self.standard_method(frame, value.referent(), &text, arguments, position)?
            .ok_or_else(|| unsupported(position, &format!("the method `{text}`")))
    }
}

/// Values are copied into a call, so a change through a reference would be lost.
fn borrows_mutably(pair: &[Token]) -> bool {
    matches!(
        (pair[0].kind, pair[1].kind),
        (TokenKind::Punct(b'&', _) | TokenKind::Lifetime(_), TokenKind::Word(word::MUT))
    )
}

//! From a type as written to a [`Ty`]: aliases, generic arguments and macro calls are resolved.

use std::rc::Rc;

use crate::limits::GENERIC_TOKENS;
use layout_core::scalar::Scalar;
use layout_model::UnresolvedKind;

use crate::Resolver;
use crate::grammar::declarations::{Body, Parameter};
use crate::grammar::expressions::{Expr, ExprKind};
use crate::grammar::items::Declared;
use crate::grammar::types::{self, Argument, MacroCall, Path, Root, Segment, Type};
use crate::modules::macro_calls::Expanded;
use crate::modules::paths::is_primitive;
use crate::modules::tree::{DefId, Meaning, Namespace};
use crate::refusal::{Answer, Refusal};
use crate::standard;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Position, print};
use crate::types::ty::{Arg, Scope, Ty, TyId};

impl Resolver<'_> {
    pub(crate) fn lower(&mut self, scope: &Scope, ty: &Type, position: Position) -> TyId {
        let lowered = self.deeper(position, |this| this.try_lower(scope, ty, position));
        lowered.unwrap_or_else(|refusal| self.types.refused(refusal))
    }

    fn try_lower(&mut self, scope: &Scope, ty: &Type, position: Position) -> Answer<TyId> {
        let ty = match ty {
            Type::Path(path) => return self.lower_path(scope, path),
            Type::Macro(call) => return self.lower_macro(scope, call),
            Type::Inferred(position) => {
                return Err(Refusal::unknown(*position, "`_` stands for no type here"));
            }
            Type::Pointer(kind, pointee) => Ty::Pointer(*kind, self.lower(scope, pointee, position)),
            Type::Slice(element) => Ty::Slice(self.lower(scope, element, position)),
            Type::Tuple(elements) => {
                Ty::Tuple(elements.iter().map(|ty| self.lower(scope, ty, position)).collect())
            }
            Type::Function => Ty::Function,
            Type::Dyn => Ty::Dyn,
            Type::Never => Ty::Never,
            Type::Array(element, len) => {
                let len =
                    self.integer(scope, len, Scalar::Usize).map_err(|refusal| refusal.unsized_if(false))?;
                Ty::Array(self.lower(scope, element, position), len as u64)
            }
        };
        Ok(self.types.intern(ty))
    }

    fn lower_macro(&mut self, scope: &Scope, call: &MacroCall) -> Answer<TyId> {
        if self.confined {
            let text = self.symbols.intern(&print(call.whole.cursor().rest(), self.symbols));
            return Ok(self.types.intern(Ty::Foreign(text, Rc::new([]))));
        }
        let position = call.path.position;
        self.within_call(position, |this| {
            let tokens = match this.expand_call(scope.module, scope.macros, call)? {
                Expanded::Tokens(tokens) => tokens,
                Expanded::Standard(name) if &*name == "cfg_select" => {
                    this.select_branch(this.tree[scope.module].krate, call.input.cursor())?.to_tokens()
                }
                Expanded::Standard(name) => {
                    return Err(Refusal::unknown(position, format!("`{name}!` is not evaluated in a type")));
                }
            };
            this.try_lower(scope, &types::whole_type(tokens.cursor())?, position)
        })
    }

    pub(crate) fn lower_path(&mut self, scope: &Scope, path: &Path) -> Answer<TyId> {
        let (mut ty, members) = match self.path_owner(scope, path) {
            Some(owner) => owner,
            None => {
                let (meaning, used) = self.resolve_in(scope, path, Namespace::Type)?;
                (self.lower_meaning(scope, meaning, path, used)?, &path.segments[used..])
            }
        };
        for (index, member) in members.iter().enumerate() {
            let of_trait = self.trait_of(scope, path).transpose()?.filter(|_| index == 0);
            let found = self.associated_type(ty, of_trait, member, path.position);
            ty = found.map_err(|refusal| refusal.unsized_if(true))?;
        }
        Ok(ty)
    }

    /// The type that a path starts with, if that is `<T>`, `Self` or a parameter, and what follows it.
    pub(crate) fn path_owner<'p>(&mut self, scope: &Scope, path: &'p Path) -> Option<(TyId, &'p [Segment])> {
        match (&path.root, &path.segments[..]) {
            (Root::Qualified(owner, _), members) => Some((self.lower(scope, owner, path.position), members)),
            (Root::Relative, [first, members @ ..]) => match scope.generic(first.name) {
                Some(Arg::Type(owner)) => Some((owner, members)),
                _ => scope.this.filter(|_| first.name == word::SELF_TYPE).map(|owner| (owner, members)),
            },
            _ => None,
        }
    }

    /// The trait in `<T as Trait>::Member`.
    pub(crate) fn trait_of(&mut self, scope: &Scope, path: &Path) -> Option<Answer<Meaning>> {
        let Root::Qualified(_, Some(of_trait)) = &path.root else { return None };
        Some(self.resolve_whole(scope.module, of_trait, Namespace::Type))
    }

    /// The type that the first `used` segments of `path` name.
    pub(crate) fn lower_meaning(
        &mut self,
        scope: &Scope,
        meaning: Meaning,
        path: &Path,
        used: usize,
    ) -> Answer<TyId> {
        let written = used.checked_sub(1).map_or(&[][..], |last| &path.segments[last].arguments);
        let ty = match meaning {
            Meaning::Definition(id) => match self.tree[id].declared {
                Declared::Trait => Ty::Dyn,
                _ => return self.instantiate(scope, id, written, path.position),
            },
            Meaning::Standard(name) => return self.standard_type(scope, name, written, path.position),
            Meaning::Outside(text) => {
                Ty::Foreign(text, self.loose_arguments(scope, written, true, path.position))
            }
            _ => match path.single().filter(|&name| is_primitive(&self.symbols.text(name))) {
                // A module may share a primitive type's name.
                Some(name) => return self.standard_type(scope, name, written, path.position),
                None => {
                    let reason = format!("`{}` is no type with a layout", self.written(path));
                    return Err(Refusal::unknown(path.position, reason));
                }
            },
        };
        Ok(self.types.intern(ty))
    }

    fn standard_type(
        &mut self,
        scope: &Scope,
        path: Symbol,
        written: &[Argument],
        position: Position,
    ) -> Answer<TyId> {
        let known =
            *self.types.standard.entry(path).or_insert_with(|| standard::classify(&self.symbols.text(path)));
        let arguments = self.loose_arguments(scope, written, false, position);
        Ok(self.types.intern(Ty::Standard(known, path, arguments)))
    }

    /// The arguments of a type whose parameters we cannot see.
    fn loose_arguments(
        &mut self,
        scope: &Scope,
        written: &[Argument],
        lifetimes: bool,
        position: Position,
    ) -> Rc<[Arg]> {
        let lower = |argument: &Argument| {
            let as_constant = |this: &mut Self| this.const_argument(scope, argument, None, position);
            Some(match argument {
                Argument::Lifetime => return lifetimes.then_some(Arg::Lifetime),
                Argument::Type(ty) if lifetimes => {
                    as_constant(self).unwrap_or_else(|_| Arg::Type(self.lower(scope, ty, position)))
                }
                Argument::Type(ty) => Arg::Type(self.lower(scope, ty, position)),
                Argument::Const(_) => {
                    as_constant(self).unwrap_or_else(|refusal| Arg::Type(self.types.refused(refusal)))
                }
            })
        };
        written.iter().filter_map(lower).collect()
    }

    fn const_argument(
        &mut self,
        scope: &Scope,
        argument: &Argument,
        ty: Option<Scalar>,
        position: Position,
    ) -> Answer<Arg> {
        // An `impl`'s const parameter stands in as a type.
        if let Argument::Type(Type::Path(path)) = argument
            && let Some(passed_on) = path.single().and_then(|name| scope.generic(name))
        {
            return Ok(passed_on);
        }
        let (value, ty) = match argument {
            Argument::Const(expr) => self.typed_integer(scope, expr, ty)?,
            Argument::Type(Type::Path(path))
                if path.segments.iter().all(|segment| segment.arguments.is_empty()) =>
            {
                self.typed_integer(scope, &Expr { kind: ExprKind::Path(path.clone()), position }, ty)?
            }
            Argument::Type(Type::Macro(call)) => {
                self.typed_integer(scope, &Expr { kind: ExprKind::Macro(call.clone()), position }, ty)?
            }
            _ => return Err(Refusal::unknown(position, "expected a constant as this generic argument")),
        };
        Ok(Arg::Const(value, ty))
    }

    /// Where a definition's own types are written, before its parameters are given.
    pub(crate) fn scope_of(&self, id: DefId) -> Scope {
        let definition = &self.tree[id];
        Scope {
            module: definition.module,
            macros: definition.macros,
            generics: Vec::new(),
            this: None,
            is_query: false,
        }
    }

    /// Gives each of a definition's parameters its argument, or its default, in `inner`.
    pub(crate) fn bind(
        &mut self,
        (scope, written): (&Scope, &[Argument]),
        (inner, id): (&mut Scope, DefId),
        position: Position,
    ) -> Answer<()> {
        let declaration = self.declaration(id)?;
        let mut written = written.iter().filter(|argument| !matches!(argument, Argument::Lifetime));
        for parameter in &declaration.parameters {
            if !self.is_enabled(inner.module, &parameter.attributes)? {
                continue;
            }
            let (from, argument) = match (written.next(), &parameter.default) {
                (Some(argument), _) => (scope, argument),
                (None, Some(default)) => (&*inner, default),
                (None, None) => return Err(self.lacks_argument(id, parameter, position)),
            };
            let arg = match (&parameter.of_type, argument) {
                (None, Argument::Type(ty)) => Arg::Type(self.lower(from, ty, position)),
                (None, _) => {
                    return Err(Refusal::unknown(position, "expected a type as this generic argument"));
                }
                (Some(ty), _) => {
                    let ty = self.lower(inner, ty, position);
                    let ty = self.integer_type(ty, position)?;
                    self.const_argument(from, argument, Some(ty), position)?
                }
            };
            inner.generics.push((parameter.name, arg));
        }
        if written.next().is_some() {
            let name = self.symbols.text(self.tree[id].name);
            return Err(Refusal::unknown(position, format!("`{name}` is given too many generic arguments")));
        }
        Ok(())
    }

    fn lacks_argument(&self, id: DefId, parameter: &Parameter, position: Position) -> Refusal {
        let (name, parameter) = (self.symbols.text(self.tree[id].name), self.symbols.text(parameter.name));
        let reason = format!("`{name}` is generic over `{parameter}`; name an instance, as `{name}<…>`");
        Refusal::new(UnresolvedKind::Generic, position, reason)
    }

    pub(crate) fn instantiate(
        &mut self,
        scope: &Scope,
        id: DefId,
        written: &[Argument],
        position: Position,
    ) -> Answer<TyId> {
        let mut inner = self.scope_of(id);
        // Most types have no parameters, and need not be parsed to be pointed at.
        if !written.is_empty() || self.tree[id].tokens.cursor().is(b'<') {
            self.bind((scope, written), (&mut inner, id), position)?;
        }
        let arguments: Rc<[Arg]> = inner.generics.iter().map(|&(_, arg)| arg).collect();
        if !arguments.is_empty() && !self.types.instances.contains(&(id, arguments.clone())) {
            self.types.instance_tokens += self.tree[id].tokens.cursor().rest().len();
            if self.types.instance_tokens > GENERIC_TOKENS {
                let reason = format!(
                    "instances of generic types come to more than {GENERIC_TOKENS} tokens, which is the limit"
                );
                return Err(Refusal::stopped(position, reason));
            }
            self.types.instances.insert((id, arguments.clone()));
        }
        if self.tree[id].declared != Declared::Alias {
            return Ok(self.types.intern(Ty::Defined(id, arguments)));
        }
        let (key, own_position) = ((id, arguments), self.tree[id].position);
        match self.types.aliases.get(&key) {
            Some(Some(known)) => return Ok(*known),
            Some(None) => {
                let name = self.symbols.text(self.tree[id].name);
                return Err(Refusal::stopped(own_position, format!("the alias `{name}` is part of a cycle")));
            }
            None => {}
        }
        let declaration = self.declaration(id)?;
        let Body::Alias(aliased) = &declaration.body else {
            return Err(Refusal::unknown(position, "expected an alias"));
        };
        self.types.aliases.insert(key.clone(), None);
        let ty = self.lower(&inner, aliased, own_position);
        self.types.aliases.insert(key, Some(ty));
        Ok(ty)
    }

    /// Where the fields of this instance of a struct, union or enum are written.
    pub(crate) fn instance_scope(&mut self, this: TyId, id: DefId, arguments: &[Arg]) -> Answer<Scope> {
        let mut scope = Scope { this: Some(this), ..self.scope_of(id) };
        let mut arguments = arguments.iter();
        for parameter in &self.declaration(id)?.parameters {
            if self.is_enabled(scope.module, &parameter.attributes)? {
                scope.generics.extend(arguments.next().map(|&arg| (parameter.name, arg)));
            }
        }
        Ok(scope)
    }
}

//! From a type as written to a [`Ty`]: aliases, generic arguments and macro calls are resolved.

use std::rc::Rc;

use crate::limits::GENERIC_TOKENS;
use layout_core::scalar::Scalar;
use layout_model::UnresolvedKind;

use crate::grammar::declarations::{Body, Parameter};
use crate::grammar::expressions::{Expr, ExprKind};
use crate::grammar::items::Declared;
use crate::grammar::types::{self, Argument, MacroCall, Path, Root, Segment, Type};
use crate::modules::Stage;
use crate::modules::macro_calls::Expanded;
use crate::modules::paths::is_primitive;
use crate::modules::tree::{DefId, Meaning};
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::Namespace;
use crate::standard::{self, Standard};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Position};
use crate::types::Typer;
use crate::types::associated::OfTrait;
use crate::types::ty::{Arg, Scope, Ty, TyId};

impl Typer<'_, '_> {
    pub(crate) fn lower(&mut self, scope: &Scope, ty: &Type, position: Position) -> TyId {
        let (lowered, mut valid_for) =
            self.apart(|this| this.deeper(position, |this| this.try_lower(scope, ty, position)));
        let lowered = lowered.unwrap_or_else(|refusal| self.types.refused(refusal));
        let matters = |option: &Symbol| Some(*option) != scope.assumed;
        let is_missing = self.types.resolved(lowered).is_err_and(|it| it.cause == RefusalCause::Missing);
        valid_for.is_broken |= is_missing;
        let assumed = valid_for
            .assumed
            .take()
            .filter(matters)
            .filter(|_| is_missing || self.is_aliased_number(ty, lowered));
        let contested = valid_for.contested.take().filter(matters);
        valid_for.decisive = valid_for.decisive.or(assumed).or(contested);
        self.modules.valid_for.add(&valid_for);
        self.note_values(&valid_for);
        lowered
    }

    /// Whether a name stands for numbers, other than those that it means to everyone.
    fn is_aliased_number(&self, written: &Type, mut ty: TyId) -> bool {
        let Type::Path(Path { segments, .. }) = written else { return matches!(written, Type::Macro(_)) };
        while let Ty::Array(element, _) = self.types[ty] {
            ty = element;
        }
        let well_known =
            segments.last().and_then(|last| standard::known_number(&self.symbols.text(last.name)));
        matches!(self.types[ty], Ty::Standard(Some(Standard::Scalar(number)), ..) if Some(number) != well_known)
    }

    fn try_lower(&mut self, scope: &Scope, ty: &Type, position: Position) -> Answer<TyId> {
        let ty = match ty {
            Type::Path(path) => {
                let found = self.lower_hinted(scope, path).map_or_else(|| self.lower_path(scope, path), Ok);
                return if scope.is_attribute { self.lower_in_attribute(path, found) } else { found };
            }
            Type::Macro(call) => return self.lower_macro(scope, call),
            Type::Inferred(position) => {
                return Err(Refusal::unknown(*position, "`_` stands for no type here"));
            }
            Type::Pointer(kind, pointee) => Ty::Pointer(*kind, self.lower_pointee(scope, pointee, position)),
            Type::Slice(element) => Ty::Slice(self.lower(scope, element, position)),
            Type::Tuple(elements) => {
                Ty::Tuple(elements.iter().map(|ty| self.lower(scope, ty, position)).collect())
            }
            Type::Function(tokens) => self.types.function(scope, tokens),
            Type::Dyn => Ty::Dyn,
            Type::Never => Ty::Never,
            Type::Array(element, len) => {
                let len = self.length(scope, len).map_err(|refusal| refusal.unsized_if(false))?;
                Ty::Array(self.lower(scope, element, position), len)
            }
        };
        Ok(self.types.intern(ty))
    }

    fn lower_macro(&mut self, scope: &Scope, call: &MacroCall) -> Answer<TyId> {
        let position = call.path.position;
        self.within_call(position, |this| {
            let tokens = match this.modules.expand_call(scope.module, scope.macros, call)? {
                Expanded::Tokens(tokens) => tokens,
                Expanded::Standard(name) if &*name == "cfg_select" => {
                    this.select_branch(scope, call.input.cursor())?.to_tokens()
                }
                Expanded::Standard(name) => {
                    return Err(Refusal::unknown(position, format!("`{name}!` is not evaluated in a type")));
                }
            };
            this.try_lower(scope, &types::whole_type(tokens.cursor())?, position)
        })
    }

    /// The branch of a `cfg_select!` that holds.
    pub(super) fn select_branch<'t>(&mut self, scope: &Scope, input: Cursor<'t>) -> Answer<Cursor<'t>> {
        let (branch, condition) = self.modules.select_branch(self.asker(scope.module), input)?;
        self.modules.valid_for.add_value(&condition);
        Ok(branch)
    }

    /// Resolves a path. The user may also name a type by the end of its path, or `c_long` alone.
    pub(super) fn resolve_in(
        &mut self,
        scope: &Scope,
        path: &Path,
        namespace: Namespace,
    ) -> Answer<(Meaning, usize)> {
        match self.modules.resolve(scope.module, path, namespace) {
            Err(_) if scope.is_query && matches!(path.root, Root::Relative) => {
                self.modules.resolve_loosely(path, namespace)
            }
            resolved => resolved,
        }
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
            let found = self.associated_type(ty, of_trait.as_ref(), scope, member, path.position);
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

    /// The trait in `<T as Trait>::Member`, or the bound that gives a parameter `T::Member`.
    pub(crate) fn trait_of(&mut self, scope: &Scope, path: &Path) -> Option<Answer<OfTrait>> {
        let Root::Qualified(_, Some(of_trait)) = &path.root else {
            return Some(
                self.bounding_trait(scope, path)?.map(|meaning| OfTrait { meaning, arguments: None }),
            );
        };
        let arguments =
            Some(self.loose_arguments(scope, &of_trait.segments.last()?.arguments, false, path.position));
        let meaning = self.modules.resolve_whole(scope.module, of_trait, Namespace::Type);
        Some(meaning.map(|meaning| OfTrait { meaning, arguments }))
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
            Meaning::Definition(id) => match self.modules.tree[id].declared {
                Declared::Trait => Ty::Dyn,
                _ => return self.instantiate(scope, id, written, path.position),
            },
            Meaning::Standard(name) => return self.standard_type(scope, name, written, path.position),
            _ => match path.single().filter(|&name| is_primitive(&self.symbols.text(name))) {
                // A module may share a primitive type's name.
                Some(name) => return self.standard_type(scope, name, written, path.position),
                None => {
                    let reason = format!("`{}` is no type with a layout", self.modules.written(path));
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
        let is_pointer =
            matches!(known, Some(Standard::Marker | Standard::NonNullPointer | Standard::Atomic(_)));
        let arguments = self.loose_arguments(scope, written, is_pointer, position);
        Ok(self.types.intern(Ty::Standard(known, path, arguments)))
    }

    /// The arguments of a type whose parameters we cannot see.
    pub(super) fn loose_arguments(
        &mut self,
        scope: &Scope,
        written: &[Argument],
        is_pointer: bool,
        position: Position,
    ) -> Rc<[Arg]> {
        let lower = |argument: &Argument| {
            Some(match argument {
                Argument::Lifetime => return None,
                Argument::Type(ty) if is_pointer => Arg::Type(self.lower_pointee(scope, ty, position)),
                Argument::Type(ty) => Arg::Type(self.lower(scope, ty, position)),
                Argument::Const(_) => self
                    .const_argument(scope, argument, None, position)
                    .unwrap_or_else(|refusal| Arg::Type(self.types.refused(refusal))),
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
        let definition = &self.modules.tree[id];
        let assumed = definition.condition.assumed.or(self.modules.tree[definition.module].condition.assumed);
        Scope { assumed, definition: Some(id), ..Scope::new(definition.module, definition.macros) }
    }

    /// Gives each of a definition's parameters its argument, or its default, in `inner`.
    pub(crate) fn bind(
        &mut self,
        scope: &Scope,
        written: &[Argument],
        inner: &mut Scope,
        id: DefId,
        position: Position,
    ) -> Answer<()> {
        let declaration = self.modules.declaration(id)?;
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
            let name = self.symbols.text(self.modules.tree[id].name);
            return Err(Refusal::unknown(position, format!("`{name}` is given too many generic arguments")));
        }
        Ok(())
    }

    fn lacks_argument(&self, id: DefId, parameter: &Parameter, position: Position) -> Refusal {
        let name = self.symbols.text(self.modules.tree[id].name);
        let parameter = self.symbols.text(parameter.name);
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
        if !written.is_empty() || self.modules.tree[id].tokens.cursor().is(b'<') {
            self.bind(scope, written, &mut inner, id, position)?;
        }
        let arguments: Rc<[Arg]> = inner.generics.iter().map(|&(_, arg)| arg).collect();
        if !arguments.is_empty() && !self.types.instances.contains(&(id, arguments.clone())) {
            self.types.instance_tokens += self.modules.tree[id].tokens.cursor().rest().len();
            if self.types.instance_tokens > GENERIC_TOKENS {
                let reason = format!(
                    "instances of generic types come to more than {GENERIC_TOKENS} tokens, which is the limit"
                );
                return Err(Refusal::stopped(position, reason));
            }
            self.types.instances.insert((id, arguments.clone()));
        }
        if self.modules.tree[id].declared != Declared::Alias {
            return Ok(self.types.intern(Ty::Defined(id, arguments)));
        }
        let key = (id, arguments);
        let own_position = self.modules.tree[id].position;
        match self.types.aliases.get(&key) {
            Some(Some(known)) => return Ok(self.rely_on(&known.clone())),
            Some(None) => {
                let name = self.symbols.text(self.modules.tree[id].name);
                return Err(Refusal::stopped(own_position, format!("the alias `{name}` is part of a cycle")));
            }
            None => {}
        }
        let declaration = self.modules.declaration(id)?;
        let Body::Alias(aliased) = &declaration.body else {
            return Err(Refusal::unknown(position, "expected an alias"));
        };
        self.types.aliases.insert(key.clone(), None);
        let known = Rc::new(self.apart(|this| this.lower(&inner, aliased, own_position)));
        self.types.aliases.insert(key, Some(known.clone()));
        Ok(self.rely_on(&known))
    }

    /// Where the fields of this instance of a struct, union or enum are written.
    pub(crate) fn instance_scope(&mut self, this: TyId, id: DefId, arguments: &[Arg]) -> Answer<Scope> {
        let mut scope = Scope { this: Some(this), hints: self.hints_of(id), ..self.scope_of(id) };
        let mut arguments = arguments.iter();
        for parameter in &self.modules.declaration(id)?.parameters {
            if self.is_enabled(scope.module, &parameter.attributes)? {
                scope.generics.extend(arguments.next().map(|&arg| (parameter.name, arg)));
            }
        }
        Ok(scope)
    }
}

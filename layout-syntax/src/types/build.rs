//! From a [`Ty`] to the model's type, if Rust defines its layout.

use std::rc::Rc;

use layout_check::derived::encoding::AGGREGATES;
use layout_core::record::Extent;
use layout_core::scalar::Scalar;
use layout_core::{Align, Size};
use layout_model::{Member, Pointer, TypeId, TypeKind, UnresolvedKind};

use super::Typer;
use super::hints::Hints;
use super::ty::{Arg, Pointee, Scope, Ty, TyId};
use crate::grammar::declarations::{Body, Field};
use crate::grammar::items::Declared;
use crate::grammar::types::PointerKind;
use crate::limits::RUST_NESTING;
use crate::modules::tree::DefId;
use crate::modules::{Stage, too_deep};
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::Standard;
use crate::tokens::symbols::Symbol;
use crate::tokens::{Position, print};
use crate::valid_for::Condition;

#[derive(Clone, Copy)]
pub(crate) struct Built {
    pub ty: TypeId,
    /// Whether `Option` of it is promised to be laid out as it is.
    pub has_niche: bool,
    /// It is a slice or ends in one, which the model has as an array of no elements.
    pub is_unsized: bool,
    /// One of its own fields is what `as` or `aliases` says, with no definition to confirm that.
    pub is_hinted: bool,
    pub inside: Inside,
}

/// What a type takes from those that it holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inside {
    /// How many types deep it is.
    pub depth: usize,
    /// The sizes and alignments that its layout depends on, as `ValidFor::storage`.
    pub storage: u16,
    /// It is or holds an instance of a generic type that has `#[layout(…)]`.
    pub has_keyed_generic: bool,
    pub has_c_enum: bool,
    pub has_cell: bool,
}

impl Inside {
    pub fn with(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            storage: self.storage | other.storage,
            has_keyed_generic: self.has_keyed_generic | other.has_keyed_generic,
            has_c_enum: self.has_c_enum | other.has_c_enum,
            has_cell: self.has_cell | other.has_cell,
        }
    }

    pub fn deeper(self, levels: usize) -> Self {
        Self { depth: self.depth + levels, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Members {
    pub members: Vec<Member>,
    pub built: Vec<Built>,
    pub inside: Inside,
}

impl Typer<'_, '_> {
    /// `position` is where the type is used.
    pub(crate) fn build(&mut self, id: TyId, position: Position) -> Answer<Built> {
        match self.types.built.get(&id) {
            Some(Some(known)) => return self.rely_on(&known.clone()),
            Some(None) => {
                let reason = format!("`{}` holds itself, in a cycle with no pointer", self.describe(id));
                return Err(Refusal::stopped(position, reason));
            }
            None => drop(self.types.built.insert(id, None)),
        }
        let known = Rc::new(self.apart(|this| {
            let mut built = this.deeper(position, |this| this.build_new(id, position))?;
            built.inside.has_cell |= this.is_cell(id);
            if built.inside.depth > RUST_NESTING { Err(too_deep(position)) } else { Ok(built) }
        }));
        self.note_values(&known.1);
        // Other types are refused where each is used.
        if known.0.is_ok() || matches!(self.types[id], Ty::Defined(..)) {
            self.types.built.insert(id, Some(known.clone()));
        } else {
            self.types.built.remove(&id);
        }
        self.rely_on(&known)
    }

    /// As [`build`](Self::build), for a type that was asked for in its own right.
    pub(crate) fn build_whole(&mut self, id: TyId, position: Position) -> Answer<Built> {
        match self.build(id, position)? {
            built if built.is_unsized && !matches!(self.types[id], Ty::Defined(..)) => {
                Err(self.undefined(id, position, "has no fixed size"))
            }
            built => Ok(built),
        }
    }

    fn build_new(&mut self, id: TyId, position: Position) -> Answer<Built> {
        match self.types.resolved(id)?.clone() {
            Ty::Defined(definition, arguments) => self.build_defined(id, definition, &arguments),
            Ty::Standard(Some(Standard::Unsized), path, _) if self.symbols.text(path).ends_with("str") => {
                let byte = self.types.intern(Ty::Standard(
                    Some(Standard::Scalar(Scalar::U8)),
                    self.symbols.intern("u8"),
                    Rc::new([]),
                ));
                self.array(id, byte, None, position)
            }
            Ty::Standard(Some(known), _, arguments) => self.build_standard(id, known, &arguments, position),
            Ty::Standard(None, path, _) => {
                let reason = format!(
                    "`std::{}` is not a type whose layout we know to be defined",
                    self.symbols.text(path)
                );
                Err(Refusal::unknown(position, reason))
            }
            Ty::Pointer(kind, pointee) => {
                let is_const =
                    matches!(kind, PointerKind::Const | PointerKind::Shared) && !self.is_cell(pointee);
                let is_reference = matches!(kind, PointerKind::Shared | PointerKind::Exclusive);
                let pointer = self.pointer(id, pointee, is_const, position)?;
                Ok(self.pointer_leaf(id, Pointer { is_reference, may_be_null: !is_reference, ..pointer }))
            }
            Ty::Function => Ok(self.leaf(id, TypeKind::Scalar(Scalar::Pointer), true)),
            Ty::Signature(index) => {
                let pointer = self.types.pointer(Pointee::Code(index), false, position);
                Ok(self.pointer_leaf(id, pointer))
            }
            Ty::Array(element, len) => self.array(id, element, Some(len), position),
            Ty::Slice(element) => self.array(id, element, None, position),
            Ty::Tuple(elements) if elements.is_empty() => Ok(self.leaf(id, TypeKind::Marker, false)),
            Ty::Tuple(_) => Err(self.undefined(
                id,
                position,
                "is a tuple, which has no defined layout; use a `repr(C)` struct",
            )),
            Ty::Dyn => Err(self.undefined(id, position, "has no fixed size")),
            Ty::Never | Ty::Refused(_) => Err(self.undefined(id, position, "has no defined layout")),
            Ty::Parameter(_) => {
                let reason = format!("its layout depends on `{}`", self.describe(id));
                Err(Refusal::new(UnresolvedKind::Generic, position, reason))
            }
            Ty::Hinted { real, claimed, alias } => self.build_hinted(real, claimed, alias, position),
        }
    }

    fn leaf(&mut self, id: TyId, kind: TypeKind, has_niche: bool) -> Built {
        let storage = match kind {
            TypeKind::Scalar(scalar) | TypeKind::Atomic(scalar) => 1 << scalar.storage() as u16,
            TypeKind::Pointer { .. } => 1 << Scalar::Pointer.storage() as u16,
            TypeKind::Void => 1 << Scalar::U8.storage() as u16,
            _ => 0,
        };
        let name = self.describe(id);
        let inside = Inside { depth: 1, storage, ..Inside::default() };
        Built { ty: self.model.add(name, kind, None), has_niche, is_unsized: false, is_hinted: false, inside }
    }

    fn array(&mut self, id: TyId, element: TyId, len: Option<u64>, position: Position) -> Answer<Built> {
        let element = self.build(element, position)?;
        let array = self.leaf(id, TypeKind::Array { element: element.ty, len: len.unwrap_or(0) }, false);
        Ok(Built { is_unsized: len.is_none(), inside: element.inside.deeper(1), ..array })
    }

    /// A definition beats a hint, and one that it contradicts is wrong.
    fn build_hinted(
        &mut self,
        real: Option<TyId>,
        claimed: TyId,
        alias: Option<Symbol>,
        position: Position,
    ) -> Answer<Built> {
        let declared_as = self.build(claimed, position)?;
        let Some(Ok(real)) = real.map(|real| self.build(real, position)) else {
            self.modules.valid_for.is_hinted = true;
            return Ok(declared_as);
        };
        let numbers = |extent: Extent| (extent.size, extent.align);
        let differ = |[a, b]: [Extent; 2]| Some((numbers(a), numbers(b))).filter(|(a, b)| a != b);
        let Ok(Some(((size, align), (claimed_size, claimed_align)))) =
            self.measure([real.ty, declared_as.ty], differ)
        else {
            return Ok(if alias.is_some() { real } else { declared_as });
        };
        let (key, name) = match alias {
            Some(name) => ("aliases", format!("`{}`", self.symbols.text(name))),
            None => ("as", "its type".into()),
        };
        let reason = format!(
            "{name} is defined as `{}`, of {size} bytes and {align}-aligned, but `{key}` gives it a type that is \
             {claimed_size} bytes and {claimed_align}-aligned; remove the hint, since the definition is read",
            self.model[real.ty].name
        );
        Err(Refusal::unknown(position, reason).because(RefusalCause::Contradicted))
    }

    fn undefined(&self, id: TyId, position: Position, why: &str) -> Refusal {
        Refusal::undefined(position, format!("`{}` {why}", self.describe(id)))
    }

    fn pointer(&mut self, id: TyId, pointee: TyId, is_const: bool, position: Position) -> Answer<Pointer> {
        if !self.is_thin(pointee, position)? {
            let why = "is a wide pointer, which has no defined layout; use a thin pointer and a length";
            return Err(self.undefined(id, position, why));
        }
        Ok(self.types.pointer(Pointee::Data(pointee), is_const, position))
    }

    fn pointer_leaf(&mut self, id: TyId, pointer: Pointer) -> Built {
        self.leaf(id, TypeKind::Pointer { pointer, is_atomic: false }, !pointer.may_be_null)
    }

    /// Whether any part of a type may change behind a shared reference.
    pub(crate) fn holds_cell(&mut self, ty: TyId, position: Position) -> bool {
        self.is_cell(ty) || self.build(ty, position).is_ok_and(|built| built.inside.has_cell)
    }

    fn is_cell(&self, ty: TyId) -> bool {
        match self.types[ty] {
            Ty::Standard(Some(Standard::Atomic(_)), ..) => true,
            Ty::Standard(Some(Standard::Wrapper { .. }), path, _) => {
                self.symbols.text(path).starts_with("cell::")
            }
            _ => false,
        }
    }

    fn build_standard(
        &mut self,
        id: TyId,
        known: Standard,
        arguments: &[Arg],
        position: Position,
    ) -> Answer<Built> {
        let argument = first_type(arguments).ok_or_else(|| {
            Refusal::unknown(position, format!("`{}` needs a type argument", self.describe(id)))
        });
        let renamed = |this: &mut Self, inner: Built, has_niche: bool| match &this.model[inner.ty].kind {
            &TypeKind::Pointer { pointer, .. } => {
                this.pointer_leaf(id, Pointer { may_be_null: !has_niche, ..pointer })
            }
            kind @ TypeKind::Scalar(_) => this.leaf(id, kind.clone(), has_niche),
            _ => Built { has_niche, ..inner },
        };
        Ok(match known {
            Standard::Scalar(scalar) => self.leaf(id, TypeKind::Scalar(scalar), false),
            Standard::Void => self.leaf(id, TypeKind::Void, false),
            Standard::Atomic(Scalar::Pointer) => {
                let pointer = self.types.pointer(Pointee::Data(argument?), false, position);
                let pointer = Pointer { may_be_null: true, ..pointer };
                self.leaf(id, TypeKind::Pointer { pointer, is_atomic: true }, false)
            }
            Standard::Atomic(scalar) => self.leaf(id, TypeKind::Atomic(scalar), false),
            Standard::Marker => self.leaf(id, TypeKind::Marker, false),
            Standard::NonZero(Some(scalar)) => self.leaf(id, TypeKind::Scalar(scalar), true),
            Standard::NonZero(None) => {
                let inner = self.build(argument?, position)?;
                renamed(self, inner, true)
            }
            Standard::NonNullPointer if arguments.len() == 1 => {
                let pointer = self.pointer(id, argument?, false, position)?;
                let is_reference = match self.types[id] {
                    Ty::Standard(_, path, _) => self.symbols.text(path).ends_with("Box"),
                    _ => false,
                };
                self.pointer_leaf(id, Pointer { is_reference, ..pointer })
            }
            Standard::Wrapper { keeps_niche } => {
                let inner = self.build(argument?, position)?;
                Built { has_niche: keeps_niche && inner.has_niche, ..inner }
            }
            Standard::Option | Standard::Result => {
                let payload = match (known, arguments) {
                    (Standard::Option, _) => Some(argument?),
                    (_, &[Arg::Type(a), Arg::Type(b)]) => {
                        let is_unit =
                            |id| matches!(&self.types[id], Ty::Tuple(elements) if elements.is_empty());
                        if is_unit(b) { Some(a) } else { is_unit(a).then_some(b) }
                    }
                    _ => None,
                };
                match payload.map(|payload| self.build(payload, position)).transpose()? {
                    Some(inner) if inner.has_niche => renamed(self, inner, false),
                    _ => {
                        let why = "has no defined layout; only around a reference, a function pointer, `NonNull`, \
                                   `Box` or `NonZero` does it have one";
                        return Err(self.undefined(id, position, why));
                    }
                }
            }
            Standard::Unsized => return Err(self.undefined(id, position, "has no fixed size")),
            Standard::NonNullPointer | Standard::UndefinedHolder | Standard::Undefined => {
                return Err(self.undefined(id, position, "has no defined layout"));
            }
        })
    }

    /// Fails unless the definition has a `repr` that fixes its layout, and one that rustc accepts.
    pub(crate) fn check_reprs(&mut self, id: DefId) -> Answer<()> {
        let kind = match &self.modules.declaration(id)?.body {
            Body::Fields(fields) if fields.is_empty() => UnresolvedKind::Empty,
            Body::Variants(variants) if variants.is_empty() => UnresolvedKind::Empty,
            _ => UnresolvedKind::NoRepr,
        };
        let definition = &self.modules.tree[id];
        let reprs = definition.reprs;
        let is_enum = definition.declared == Declared::Enum;
        let name = self.symbols.text(definition.name);
        let conflict = match reprs {
            _ if reprs.int.is_some() && !is_enum => "an integer `repr` is only for enums",
            _ if reprs.pack.is_some() && is_enum => "an enum cannot be `packed`",
            _ if reprs.pack.is_some() && reprs.align.is_some() => {
                "a type cannot be both `packed` and `align`"
            }
            _ if reprs.transparent
                && (reprs.c || reprs.int.is_some() || reprs.pack.or(reprs.align).is_some()) =>
            {
                "`transparent` allows no other `repr`"
            }
            _ if reprs.define_layout() => return Ok(()),
            _ => {
                let reason = format!("`{name}` has no `repr(C)`, so its layout is not defined");
                return Err(Refusal::new(kind, definition.position, reason));
            }
        };
        Err(Refusal::unknown(definition.position, format!("rustc rejects `{name}`: {conflict}")))
    }

    fn build_defined(&mut self, id: TyId, definition: DefId, arguments: &[Arg]) -> Answer<Built> {
        let condition = self.modules.tree[definition].attribute_condition;
        self.modules.valid_for.add_name(&Condition { assumed: None, ..condition });
        self.modules.valid_for.decisive = condition.assumed;
        let scope = self.instance_scope(id, definition, arguments)?;
        let mut built = self.check_reprs(definition).and_then(|()| self.build_body(id, definition, &scope));
        let own = &self.modules.tree[definition];
        if let Err(refusal) = &mut built
            && own.is_derived
            && self.modules.is_in_main_crate(own.module)
        {
            refusal.through_derived.push(own.position);
        }
        let valid_for = &mut self.modules.valid_for;
        if let (Some(hints), Some(option)) = (&scope.hints, valid_for.decisive) {
            let cfg_definition = hints.cfg_definitions.iter().find(|(own, _)| *own == option);
            valid_for.explanation = valid_for.explanation.or(cfg_definition.map(|(_, predicate)| *predicate));
            valid_for.decisive =
                Some(option).filter(|_| !hints.is_portable || valid_for.explanation.is_some());
        }
        let is_hinted = std::mem::take(&mut valid_for.is_hinted);
        let mut built = Built { is_hinted, ..built? };
        built.inside.storage |= AGGREGATES as u16;
        built.inside.has_keyed_generic |=
            !arguments.is_empty() && !self.modules.tree[definition].keys.is_empty();
        self.types.origins.insert(built.ty, id);
        Ok(built)
    }

    fn build_body(&mut self, id: TyId, definition: DefId, scope: &Scope) -> Answer<Built> {
        let declaration = self.modules.declaration(definition)?;
        let name = self.describe(id);
        let own = &self.modules.tree[definition];
        let reprs = own.reprs;
        let position = own.position;
        let declared = own.declared;
        let (kind, has_niche, is_unsized, inside) = match &declaration.body {
            Body::Variants(variants) if !reprs.transparent => {
                let (kind, inside) = self.build_enum(scope, definition, &name, variants)?;
                (kind, false, false, inside)
            }
            body => {
                let fields = match body {
                    Body::Fields(fields) => fields,
                    Body::Variants(variants) if variants.len() == 1 => &variants[0].fields,
                    _ => {
                        return Err(Refusal::unknown(
                            position,
                            "a `transparent` enum needs exactly one variant",
                        ));
                    }
                };
                let Members { members, built, inside } = self.build_members(scope, fields)?;
                // Only a struct is promised its field's niche. For the macros, rustc confirms the rest.
                let has_niche = reprs.transparent
                    && self.niche_within(&built, position)?
                    && (declared == Declared::Struct
                        || (declared == Declared::Enum && self.modules.is_for_macro));
                let is_unsized = built.last().is_some_and(|last| last.is_unsized);
                (reprs.record(declared == Declared::Union, members), has_niche, is_unsized, inside)
            }
        };
        let ty = self.model.add(name, kind, self.modules.files.place(position));
        Ok(Built { ty, has_niche, is_unsized, is_hinted: false, inside: inside.deeper(1) })
    }

    /// Whether a transparent type's one real member has a niche.
    fn niche_within(&mut self, members: &[Built], position: Position) -> Answer<bool> {
        let mut real = members.iter().filter(|member| {
            let layout = self.sizes.layout(self.model, member.ty, self.target);
            !layout.is_ok_and(|layout| layout.size == Size::ZERO && layout.align == Align::ONE)
        });
        match (real.next(), real.next()) {
            (only, None) => Ok(only.is_some_and(|only| only.has_niche)),
            _ => Err(Refusal::unknown(
                position,
                "a `transparent` type may have only one field with a size or an alignment",
            )),
        }
    }

    /// It fails with the refusal of each field that has one.
    pub(crate) fn build_members(&mut self, scope: &Scope, fields: &[Field]) -> Answer<Members> {
        let mut all = Members::default();
        let mut refusals = Vec::new();
        for field in fields {
            let Some(keys) = self.keys_if_enabled(scope.module, &field.attributes)? else { continue };
            let mut hints = Hints::of(&keys, self.symbols);
            if !self.modules.is_for_macro {
                // Only rustc could confirm the other keys.
                hints = Hints { c_name: hints.c_name, ..Hints::default() };
            }
            let number = || (all.members.len() + refusals.len()).to_string();
            let name = field.name.map_or_else(number, |name| self.symbols.text(name).as_ref().into());
            match self.build_field(scope, field, &hints) {
                Ok(built) => {
                    let written =
                        field.text.get_or_init(|| print(field.written.cursor().rest(), self.symbols)).clone();
                    let place =
                        || field.place.get_or_init(|| self.modules.files.place(field.position)).clone();
                    let place = self.types.has_places.then(place).flatten();
                    all.members.push(Member { name, written, c_name: hints.c_name, ty: built.ty, place });
                    all.built.push(built);
                    all.inside = all.inside.with(built.inside);
                }
                Err(refusal) => refusals.push(refusal.in_field(&name)),
            }
        }
        Refusal::first_of(refusals).map_or(Ok(all), Err)
    }

    fn build_field(&mut self, scope: &Scope, field: &Field, hints: &Hints) -> Answer<Built> {
        let ty = match &hints.declared_as {
            _ if hints.is_opaque => {
                let reason = "it is `opaque`, so only its size in this build is known; describe it with `#[layout(as = …)]`";
                return Err(Refusal::unknown(field.position, reason));
            }
            Some(claimed) => self.lower_with_hint(scope, &field.ty, claimed, None, field.position),
            None => self.lower(scope, &field.ty, field.position),
        };
        self.build(ty, field.position)
    }
}

pub(crate) fn first_type(arguments: &[Arg]) -> Option<TyId> {
    match arguments.first() {
        Some(&Arg::Type(id)) => Some(id),
        _ => None,
    }
}

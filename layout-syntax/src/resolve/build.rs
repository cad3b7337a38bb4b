//! From a [`Ty`] to the model's type, if Rust defines its layout.

use std::sync::Arc;

use layout_core::record::{RecordKind, Repr};
use layout_core::scalar::Scalar;
use layout_core::{Align, Size};
use layout_model::{Layout, Member, Type, TypeKind, UnresolvedKind};

use super::Resolver;
use super::modules::DefId;
use super::refusal::{Answer, Refusal};
use super::standard::Standard;
use super::syntax::declarations::{Body, Field};
use super::syntax::items::Declared;
use super::syntax::types::PointerKind;
use super::tokens::{Position, print};
use super::ty::{Arg, Scope, Ty, TyId};

#[derive(Clone)]
pub(super) struct Built {
    pub ty: Arc<Type>,
    pub niche: Niche,
    /// How many types deep it is.
    pub depth: usize,
}

/// Whether `Option` of a type is promised to be laid out as the type is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Niche {
    Yes,
    No,
    /// It depends on a foreign type.
    Unknown,
}

/// A struct's or a variant's fields.
#[derive(Default)]
pub(super) struct Members {
    pub members: Vec<Member>,
    pub niches: Vec<Niche>,
    pub depth: usize,
}

impl Resolver<'_> {
    /// `position` is where the type is used.
    pub(super) fn build(&mut self, id: TyId, position: Position) -> Answer<Built> {
        match self.types.built.get(&id) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                let reason = format!("`{}` holds itself, in a cycle with no pointer", self.describe(id));
                return Err(Refusal::stopped(position, reason));
            }
            None => drop(self.types.built.insert(id, None)),
        }
        let built = self.deeper(position, |this| this.build_new(id, position));
        let built = built.and_then(|built| {
            if built.depth > self.max_depth { Err(self.too_deep(position)) } else { Ok(built) }
        });
        // Other types are refused where each is used.
        if built.is_ok() || matches!(self.types[id], Ty::Defined(..)) {
            self.types.built.insert(id, Some(built.clone()));
        } else {
            self.types.built.remove(&id);
        }
        built
    }

    fn build_new(&mut self, id: TyId, position: Position) -> Answer<Built> {
        match self.types.resolved(id)?.clone() {
            Ty::Defined(definition, arguments) => self.build_defined(id, definition, &arguments),
            Ty::Standard(Some(known), _, arguments) => self.build_standard(id, known, &arguments, position),
            Ty::Standard(None, path, _) => {
                let reason = format!(
                    "`std::{}` is not a type whose layout we know to be defined",
                    self.symbols.text(path)
                );
                Err(Refusal::unknown(position, reason))
            }
            Ty::Pointer(PointerKind::Const | PointerKind::Mut, pointee) => {
                self.pointer(id, pointee, Niche::No, position)
            }
            Ty::Pointer(_, pointee) => self.pointer(id, pointee, Niche::Yes, position),
            Ty::Function => Ok(self.leaf(id, TypeKind::Scalar(Scalar::Pointer), Niche::Yes)),
            Ty::Array(element, len) => {
                let element = self.build(element, position)?;
                let kind = TypeKind::Array { element: element.ty, len };
                Ok(Built { depth: element.depth + 1, ..self.leaf(id, kind, Niche::No) })
            }
            Ty::Tuple(elements) if elements.is_empty() => Ok(self.leaf(id, TypeKind::Marker, Niche::No)),
            Ty::Tuple(_) => Err(self.undefined(
                id,
                position,
                "is a tuple, which has no defined layout; use a `repr(C)` struct",
            )),
            Ty::Slice(_) | Ty::Dyn => Err(self.undefined(id, position, "has no fixed size")),
            Ty::Never | Ty::Parameter(_) | Ty::Refused(_) => {
                Err(self.undefined(id, position, "has no defined layout"))
            }
            Ty::Foreign(..) => self.foreign(id, position),
        }
    }

    fn leaf(&self, id: TyId, kind: TypeKind, niche: Niche) -> Built {
        Built { ty: Type::new(self.describe(id), kind), niche, depth: 1 }
    }

    fn undefined(&self, id: TyId, position: Position, why: &str) -> Refusal {
        Refusal::undefined(position, format!("`{}` {why}", self.describe(id)))
    }

    fn foreign(&self, id: TyId, position: Position) -> Answer<Built> {
        let Some(text) = self.source_text(id) else {
            let reason = format!(
                "`{}` is from outside the module, with arguments that are not resolved",
                self.describe(id)
            );
            return Err(Refusal::unknown(position, reason));
        };
        Ok(self.leaf(id, TypeKind::Foreign(text), Niche::Unknown))
    }

    fn pointer(&mut self, id: TyId, pointee: TyId, niche: Niche, position: Position) -> Answer<Built> {
        if !self.is_sized(pointee, position)? {
            let why = "is a wide pointer, which has no defined layout; use a thin pointer and a length";
            return Err(self.undefined(id, position, why));
        }
        Ok(self.leaf(id, TypeKind::Scalar(Scalar::Pointer), niche))
    }

    fn is_sized(&mut self, id: TyId, position: Position) -> Answer<bool> {
        match self.types.sized.get(&id) {
            // A type that ends in itself is refused as a cycle in its own right.
            Some(known) => return known.clone().unwrap_or(Ok(true)),
            None => drop(self.types.sized.insert(id, None)),
        }
        let sized = self.deeper(position, |this| match this.tail(id) {
            Ok(Some(tail)) => this.is_sized(tail, position),
            Ok(None) => Ok(!matches!(
                this.types[id],
                Ty::Slice(_) | Ty::Dyn | Ty::Standard(Some(Standard::Unsized), ..)
            )),
            Err(refusal) if refusal.may_be_unsized => Err(refusal),
            Err(_) => Ok(true),
        });
        self.types.sized.insert(id, Some(sized.clone()));
        sized
    }

    /// The part that a type ends with, if that part could be unsized.
    fn tail(&mut self, id: TyId) -> Answer<Option<TyId>> {
        Ok(match self.types.resolved(id)?.clone() {
            Ty::Tuple(elements) => elements.last().copied(),
            Ty::Standard(Some(Standard::Wrapper { .. } | Standard::UndefinedHolder), _, arguments) => {
                first_type(&arguments)
            }
            Ty::Defined(definition, arguments) if self.tree[definition].declared == Declared::Struct => {
                let (declaration, scope) =
                    (self.declaration(definition)?, self.instance_scope(id, definition, &arguments)?);
                let Body::Fields(fields) = &declaration.body else { return Ok(None) };
                for field in fields.iter().rev() {
                    if self.is_enabled(scope.module, &field.attributes)? {
                        use super::syntax::types::Type::{Array, Function, Pointer};
                        let is_plainly_sized = matches!(field.ty, Array(..) | Function | Pointer(..));
                        return Ok((!is_plainly_sized).then(|| self.lower(&scope, &field.ty, field.position)));
                    }
                }
                None
            }
            _ => None,
        })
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
        let renamed = |this: &Self, inner: Built, niche| match inner.ty.kind {
            TypeKind::Scalar(scalar) => this.leaf(id, TypeKind::Scalar(scalar), niche),
            _ => Built { niche, ..inner },
        };
        Ok(match known {
            Standard::Scalar(scalar) => self.leaf(id, TypeKind::Scalar(scalar), Niche::No),
            Standard::Void => self.leaf(id, TypeKind::Scalar(Scalar::U8), Niche::No),
            Standard::Atomic(scalar) => self.leaf(id, TypeKind::Atomic(scalar), Niche::No),
            Standard::Marker => self.leaf(id, TypeKind::Marker, Niche::No),
            Standard::NonZero(Some(scalar)) => self.leaf(id, TypeKind::Scalar(scalar), Niche::Yes),
            Standard::NonZero(None) => {
                let inner = self.build(argument?, position)?;
                renamed(self, inner, Niche::Yes)
            }
            Standard::NonNullPointer if arguments.len() == 1 => {
                self.pointer(id, argument?, Niche::Yes, position)?
            }
            Standard::Wrapper { keeps_niche } => {
                let inner = self.build(argument?, position)?;
                Built { niche: if keeps_niche { inner.niche } else { Niche::No }, ..inner }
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
                    Some(inner) if inner.niche == Niche::Yes => renamed(self, inner, Niche::No),
                    Some(inner) if inner.niche == Niche::Unknown => self.foreign(id, position)?,
                    _ => {
                        let why = "has no defined layout: only around a reference, a function pointer, `NonNull`, \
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
    pub(super) fn check_reprs(&mut self, id: DefId) -> Answer<()> {
        let kind = match &self.declaration(id)?.body {
            Body::Fields(fields) if fields.is_empty() => UnresolvedKind::Empty,
            Body::Variants(variants) if variants.is_empty() => UnresolvedKind::Empty,
            _ => UnresolvedKind::NoRepr,
        };
        let definition = &self.tree[id];
        let (reprs, is_enum) = (definition.reprs, definition.declared == Declared::Enum);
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
            _ if reprs.c || reprs.transparent || reprs.int.is_some() => return Ok(()),
            _ => {
                let reason = format!("`{name}` has no `repr(C)`, so its layout is not defined");
                return Err(Refusal::new(kind, definition.position, reason));
            }
        };
        Err(Refusal::unknown(definition.position, format!("rustc rejects `{name}`: {conflict}")))
    }

    fn build_defined(&mut self, id: TyId, definition: DefId, arguments: &[Arg]) -> Answer<Built> {
        self.check_reprs(definition)?;
        let (declaration, scope) =
            (self.declaration(definition)?, self.instance_scope(id, definition, arguments)?);
        let (reprs, position, name) =
            (self.tree[definition].reprs, self.tree[definition].position, self.describe(id));
        let (kind, niche, depth) = match &declaration.body {
            Body::Variants(variants) if !reprs.transparent => {
                let (kind, depth) = self.build_enum(&scope, definition, &name, variants)?;
                (kind, Niche::No, depth)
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
                let members = self.build_members(&scope, fields)?;
                let (kind, niche) = match self.tree[definition].declared {
                    Declared::Struct if reprs.transparent => {
                        (RecordKind::Transparent, self.niche_within(&members, position)?)
                    }
                    Declared::Enum => {
                        (RecordKind::Transparent, self.niche_within(&members, position).map(|_| Niche::No)?)
                    }
                    Declared::Union => (RecordKind::Union, Niche::No),
                    _ => (RecordKind::Struct, Niche::No),
                };
                let repr = Repr { kind, pack: reprs.pack, align: reprs.align };
                (TypeKind::Record { repr, members: members.members }, niche, members.depth)
            }
        };
        Ok(Built {
            ty: Arc::new(Type { name, kind, place: self.files.place(position) }),
            niche,
            depth: depth + 1,
        })
    }

    /// The niche of a transparent type's one real member.
    fn niche_within(&mut self, members: &Members, position: Position) -> Answer<Niche> {
        let mut real = Vec::new();
        for (member, &niche) in members.members.iter().zip(&members.niches) {
            match self.engine.layout(&member.ty) {
                Ok(layout) if layout.size == Size::ZERO && layout.align == Align::ONE => {}
                layout => real.push((niche, layout.is_ok())),
            }
        }
        if real.iter().filter(|&&(_, is_sure)| is_sure).count() > 1 {
            return Err(Refusal::unknown(
                position,
                "a `transparent` type may have only one field with a size or an alignment",
            ));
        }
        Ok(real.iter().max_by_key(|&&(_, is_sure)| is_sure).map_or(Niche::No, |&(niche, _)| niche))
    }

    pub(super) fn build_members(&mut self, scope: &Scope, fields: &[Field]) -> Answer<Members> {
        let mut all = Members::default();
        all.members.reserve_exact(fields.len());
        for field in fields {
            if !self.is_enabled(scope.module, &field.attributes)? {
                continue;
            }
            let name = field.name.map_or_else(
                || all.members.len().to_string(),
                |name| self.symbols.text(name).as_ref().into(),
            );
            let ty = self.lower(scope, &field.ty, field.position);
            let built = self.build(ty, field.position).map_err(|refusal| refusal.in_field(&name))?;
            let written = print(field.written.cursor().rest(), self.symbols);
            all.members.push(Member { name, written, ty: built.ty, place: self.files.place(field.position) });
            all.niches.push(built.niche);
            all.depth = all.depth.max(built.depth);
        }
        Ok(all)
    }

    /// rustc's layout of a type.
    pub(super) fn layout(&mut self, id: TyId, position: Position) -> Answer<Arc<Layout>> {
        let built = self.build(id, position)?;
        self.engine.layout(&built.ty).map_err(|error| Refusal::unknown(position, error.to_string()))
    }
}

fn first_type(arguments: &[Arg]) -> Option<TyId> {
    match arguments.first() {
        Some(&Arg::Type(id)) => Some(id),
        _ => None,
    }
}

//! The shape of the derive's own item, with a slot for each field.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use layout_core::TargetSet;
use layout_core::record::Extent;
use layout_model::{Description, Encoder, Member, Tag, TypeKind, Types, Variant};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Data, DataEnum, Fields, Type};

use super::length::is_literal;
use super::{Shapes, claims};
use crate::emit::{self, accessor, lex};
use crate::errors::Errors;
use crate::item::{Field, Item};
use crate::spelling::{last_segment, peel, spell};
use layout_build::resolver::{Frame, Leaf};

struct Builder<'a, 'b> {
    item: &'a Item<'a>,
    shapes: &'a mut Shapes<'b>,
    errors: &'a mut Errors,
    types: Types,
    slots: Vec<TokenStream>,
}

/// The expression for the shape of `Self`, which checks it.
pub fn record(item: &Item<'_>, frame: &Frame, shapes: &mut Shapes<'_>, errors: &mut Errors) -> TokenStream {
    let mut builder = Builder { item, shapes, errors, types: Types::default(), slots: Vec::new() };
    let kind = match (&item.input.data, &item.variants[..]) {
        (Data::Enum(_), [(_, fields)]) if item.reprs.transparent => {
            item.reprs.record(false, builder.members(fields))
        }
        (Data::Enum(data), _) => builder.enumeration(data),
        (data, _) => item.reprs.record(matches!(data, Data::Union(_)), builder.members(&item.fields)),
    };
    let Builder { mut types, slots, .. } = builder;
    let ty = types.add(&item.name, kind, None);
    let mut description = Description::default();
    let node = description.node(&mut Encoder::default(), &types, ty);
    for (targets, refusal) in
        if frame.variants.is_empty() { frame_of_tokens(item, shapes) } else { frame.variants.clone() }
    {
        let refusal =
            refusal.or_else(|| unevaluated_discriminant(item).filter(|_| !shapes.options.assume_portable));
        let node = refusal.as_ref().map_or(node, |cause| description.refusal(cause));
        description.define(targets, node);
    }
    let shape = emit::resolved(&description.finish(node, Extent::MARKER, 0, false, salt()));

    let mut claims = shapes.question.claims.clone();
    claims.leave_out(if shapes.question.keys.are_a_modules { frame.absent } else { TargetSet::NONE });
    let claims = claims::list(&claims, true, shapes);
    let real = real(item, shapes);
    let is_generic = !item.parameters.is_empty();
    quote!(__tl::described(#shape.with_slots(&[#(#slots),*]), #is_generic, &[#real], #claims))
}

/// An attribute in the item's body that may drop a field on another target. rustc has removed it
/// from the tokens, but not from their text.
pub fn varying_attribute(item: &Item<'_>) -> Option<String> {
    let body = match &item.input.data {
        Data::Struct(data) => match &data.fields {
            Fields::Named(fields) => fields.brace_token.span.join(),
            Fields::Unnamed(fields) => fields.paren_token.span.join(),
            Fields::Unit => return None,
        },
        Data::Enum(data) => data.brace_token.span.join(),
        Data::Union(data) => data.fields.brace_token.span.join(),
    };
    layout_syntax::varying_attribute(&body.source_text()?)
}

/// For an item that the resolver did not find.
fn frame_of_tokens(item: &Item<'_>, shapes: &Shapes<'_>) -> Vec<(TargetSet, Option<String>)> {
    let refusal = varying_attribute(item).filter(|_| !shapes.options.assume_portable).map(|attribute| {
        format!(
            "it has `{attribute}`, and here the derive sees only what this build kept\n\
             help: move it into one of the crate's files, or add `assume_portable` if that is the same on every target"
        )
    });
    vec![(TargetSet::ALL, refusal)]
}

/// The refusal for a `repr(C)` enum whose width depends on a value that only this build's rustc knows.
fn unevaluated_discriminant(item: &Item<'_>) -> Option<String> {
    let Data::Enum(data) = &item.input.data else { return None };
    let values =
        data.variants.iter().filter_map(|variant| Some(variant.discriminant.as_ref()?.1.to_token_stream()));
    let value = values.filter(|_| item.reprs.int.is_none()).find(|value| !is_literal(value.clone()))?;
    Some(format!(
        "its width depends on `{}`, which is known only for this build\n\
         help: write a number, give the enum an integer `repr`, or add `assume_portable`",
        spell(value)
    ))
}

/// rustc's size and alignment of `Self`, or zeros if it may have none, and then the offsets.
fn real(item: &Item<'_>, shapes: &mut Shapes<'_>) -> TokenStream {
    let generics = &item.input.generics;
    let has_relaxed_bound = [generics.to_token_stream(), generics.where_clause.to_token_stream()]
        .iter()
        .any(|it| it.to_string().contains('?'));
    let is_unsized = item.fields.last().map(|last| peel(&last.syntax.ty)).is_some_and(|ty| match ty {
        Type::Slice(_) => true,
        Type::Ptr(_) | Type::Reference(_) => false,
        _ if shapes.mentions_parameter(ty.to_token_stream()) => has_relaxed_bound,
        _ => {
            last_segment(ty).is_some_and(|it| it.ident == "str")
                || matches!(shapes.leaf(ty.to_token_stream()), Leaf::Resolved { is_unsized: true, .. })
        }
    });
    let extent = if is_unsized { "0, 0," } else { "__tl::size_of::<Self>(), __tl::align_of::<Self>()," };
    let offsets = item.fields[..item.fields.len() - usize::from(is_unsized)]
        .iter()
        .map(|field| format!("__tl::offset_of!(Self, {}),", accessor(&field.name)));
    lex(&(extent.to_owned() + &offsets.collect::<String>()))
}

/// A number that no other record has, even one that a macro made from the same tokens.
fn salt() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mut hasher = DefaultHasher::new();
    let krate = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"].map(std::env::var_os);
    (krate, COUNT.fetch_add(1, Ordering::Relaxed)).hash(&mut hasher);
    hasher.finish()
}

impl Builder<'_, '_> {
    fn members(&mut self, fields: &[Field<'_>]) -> Vec<Member> {
        fields.iter().map(|field| self.member(field)).collect()
    }

    fn member(&mut self, Field { syntax, name, options }: &Field<'_>) -> Member {
        let ty = &syntax.ty;
        let written = spell(syntax.ty.to_token_stream());
        self.shapes.field = Some(name.clone());
        let slot = match (&options.declared_as, undefined(ty)) {
            (Some(declared_as), _) => {
                let shape = self.shapes.shape_declared_as(ty, declared_as);
                let written_as = self.shapes.written_as(declared_as);
                quote!(__tl::Slot(#shape, #written_as))
            }
            _ if options.is_opaque => {
                quote!(__tl::Slot(&__tl::Shape::opaque::<#ty>(), __tl::WrittenAs::Literal))
            }
            (_, Some(problem)) => {
                self.errors.refuse(
                    ty,
                    format!("`{}::{name}` has no defined layout: `{written}` {problem}", self.item.name),
                );
                TokenStream::new()
            }
            _ => self.shapes.slot(ty),
        };
        self.shapes.field = None;
        let slot = TypeKind::Slot(self.add(slot));
        Member { c_name: None, ..Member::new(name, written, self.types.add("", slot, None)) }
    }

    fn add(&mut self, slot: TokenStream) -> u32 {
        self.slots.push(slot);
        self.slots.len() as u32 - 1
    }

    fn enumeration(&mut self, data: &DataEnum) -> TypeKind {
        let item = self.item;
        let tag = item.reprs.int.map(Tag::Int).unwrap_or_else(|| {
            let variants = data.variants.iter().map(|variant| &variant.ident);
            let values = if data.variants.iter().any(|variant| variant.discriminant.is_some()) {
                quote!(#(Self::#variants as i128),*)
            } else {
                Literal::usize_unsuffixed(data.variants.len().saturating_sub(1)).into_token_stream()
            };
            Tag::Slot(self.add(quote!(__tl::Slot(&__tl::Shape::c_enum(&__tl::EnumValues::new(&[#values])), __tl::WrittenAs::Literal))))
        });
        // The tag holds what matters of the values.
        let variants = item
            .variants
            .iter()
            .map(|(name, fields)| (Variant::new(name, 0), self.members(fields)))
            .collect();
        self.types.enumeration(&item.name, item.reprs, tag, variants)
    }
}

/// What is wrong with a type whose very syntax shows that it has no defined layout.
fn undefined(ty: &Type) -> Option<&'static str> {
    match peel(ty) {
        Type::Array(syn::TypeArray { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }) => {
            undefined(elem)
        }
        Type::Tuple(tuple) if !tuple.elems.is_empty() => {
            Some("is a tuple, whose fields rustc may reorder\nhelp: use a `#[repr(C)]` struct")
        }
        Type::TraitObject(_) => Some("has no size\nhelp: write a flexible array member as `[T; 0]` or `[T]`"),
        _ => None,
    }
}

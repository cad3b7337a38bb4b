//! `#[derive(TargetLayout)]`.

use layout_core::record::{RecordKind, Repr};
use layout_syntax::repr::ReprHints;
use layout_syntax::written::{Names, Written, last_segment, peel, spell, unraw};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DataEnum, DeriveInput, GenericParam, Type};

use crate::emit::claims::{self, FieldNames, Subject};
use crate::emit::record::{Field, Origin, Record};
use crate::emit::shape::{Shapes, number};
use crate::emit::{self};
use crate::errors::Errors;
use crate::options::{FieldOptions, Options};
use crate::surroundings::Surroundings;

pub fn expand(input: DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::from_attributes(&input.attrs, &mut errors);
    let Surroundings { scope, condition, place } = Surroundings::of_item(&input);
    let parameters = parameter_names(&input);
    let origin = Origin {
        is_generic: !parameters.is_empty(),
        is_enum: matches!(input.data, Data::Enum(_)),
        condition: condition.as_deref().filter(|_| !options.assume_portable),
        place: &place,
    };
    let names = Names {
        parameters: &parameters,
        aliases: &options.aliases,
        scope,
        assume_portable: options.assume_portable,
    };
    let mut item =
        Item { input: &input, name: unraw(&input.ident), origin, shapes: Shapes::new(names), errors };

    let record = item.record();
    let members = members(&input);
    let field_names: Vec<String> = members.iter().map(|member| member.name.clone()).collect();
    let claims = claims::claims(
        &options,
        &Subject { name: &item.name, must_be_pinned: true },
        FieldNames::Known(&item.name, &field_names),
        &mut item.shapes,
        &mut item.errors,
    );
    let Some(record) = record.filter(|_| item.errors.is_empty()) else {
        let (stand_in, errors) =
            (implementation(&input, &[], &quote!(&__tl::Shape::REPORTED)), item.errors.into_tokens());
        return emit::scoped(&options, quote!(#stand_in #errors));
    };

    let offsets: String =
        members.iter().map(|member| format!("__tl::offset_of!(Self, {}),", member.accessor())).collect();
    let (tight, claims) = (record.tight(), claims::list(&claims));
    let shape = match &tight {
        Some(tight) => record.real_tight(tight, &offsets, &claims),
        None => record.real(&offsets, &claims, &mut item.shapes),
    };
    let mut code = item.shapes.take_items();
    code.extend(implementation(&input, &item.shapes.bounds, &shape));
    if !origin.is_generic {
        let lifetimes = "'static,".repeat(input.generics.params.len());
        // A span costs the user's build a call, so fields get none where they cannot be at fault.
        let fields = if options.only_compares_targets() && tight.is_some() { &[][..] } else { &members };
        let sites: Vec<Span> =
            [input.ident.span()].into_iter().chain(fields.iter().map(|member| member.span)).collect();
        code.extend(emit::verdict(
            &format!("<r#{}<{lifetimes}> as __tl::TargetLayout>::SHAPE", item.name),
            &sites,
        ));
    }
    let allow = may_use_deprecated(&input).then(|| quote!(#[allow(deprecated)]));
    let code = emit::scoped(&options, code);
    quote!(#allow #code)
}

fn implementation(input: &DeriveInput, bounds: &[TokenStream], shape: &TokenStream) -> TokenStream {
    let (ident, (generics, _, own_bounds)) = (&input.ident, input.generics.split_for_impl());
    let arguments = input.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        // Without braces, a type of the same name would win.
        GenericParam::Const(syn::ConstParam { ident, .. }) => quote!({ #ident }),
    });
    let own_bounds = own_bounds.into_iter().flat_map(|clause| &clause.predicates);
    let keyword = (!input.generics.params.is_empty()).then(|| quote!(where));
    let own_bounds = own_bounds.filter(|_| keyword.is_some());
    quote! {
        impl #generics __tl::TargetLayout for #ident<#(#arguments),*> #keyword #(#own_bounds,)* #(#bounds: __tl::TargetLayout,)* {
            const SHAPE: &'static __tl::Shape = #shape;
        }
    }
}

fn parameter_names(input: &DeriveInput) -> Vec<String> {
    let name = |parameter: &GenericParam| match parameter {
        GenericParam::Type(parameter) => Some(unraw(&parameter.ident)),
        GenericParam::Const(parameter) => Some(unraw(&parameter.ident)),
        GenericParam::Lifetime(_) => None,
    };
    input.generics.params.iter().filter_map(name).collect()
}

/// An unconditional `allow` would be an error under `forbid(deprecated)`.
fn may_use_deprecated(input: &DeriveInput) -> bool {
    let mentions = |attributes: &[Attribute]| {
        attributes.iter().any(|attribute| match &attribute.meta {
            syn::Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
                list.tokens.to_string().contains("deprecated")
            }
            meta => meta.path().is_ident("deprecated"),
        })
    };
    let in_variant = |variant: &syn::Variant| {
        mentions(&variant.attrs) || variant.fields.iter().any(|field| mentions(&field.attrs))
    };
    mentions(&input.attrs)
        || fields(input).any(|field| mentions(&field.attrs))
        || matches!(&input.data, Data::Enum(data) if data.variants.iter().any(in_variant))
}

/// A struct's or union's fields.
fn fields(input: &DeriveInput) -> impl Iterator<Item = &syn::Field> {
    let fields = match &input.data {
        Data::Struct(data) => Some(data.fields.iter()),
        Data::Union(data) => Some(data.fields.named.iter()),
        Data::Enum(_) => None,
    };
    fields.into_iter().flatten()
}

/// A field that `offset_of!` can reach.
struct Member {
    name: String,
    span: Span,
}

impl Member {
    /// Raw, since the user's edition may have fewer keywords than ours.
    fn accessor(&self) -> String {
        if self.name.starts_with(|c: char| c.is_ascii_digit()) {
            self.name.clone()
        } else {
            format!("r#{}", self.name)
        }
    }
}

fn members(input: &DeriveInput) -> Vec<Member> {
    let member = |(position, field): (usize, &syn::Field)| match &field.ident {
        Some(ident) => Member { name: unraw(ident), span: ident.span() },
        None => Member { name: position.to_string(), span: syn::spanned::Spanned::span(&field.ty) },
    };
    fields(input).enumerate().map(member).collect()
}

struct Item<'a> {
    input: &'a DeriveInput,
    name: String,
    origin: Origin<'a>,
    shapes: Shapes<'a>,
    errors: Errors,
}

impl<'a> Item<'a> {
    fn record(&mut self) -> Option<Record<'a>> {
        let mut hints = ReprHints::default();
        for attribute in self.input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
            hints.add(attribute.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default());
        }
        let (record, help) = match &self.input.data {
            Data::Enum(data) => {
                (self.enumeration(data, &hints), "`#[repr(C)]`, or an integer such as `#[repr(u8)]`")
            }
            data => {
                let repr = hints.record(if matches!(data, Data::Union(_)) {
                    RecordKind::Union
                } else {
                    RecordKind::Struct
                });
                let fields = self.fields(fields(self.input));
                (repr.map(|repr| self.part(self.name.clone(), repr, fields)), "`#[repr(C)]`")
            }
        };
        if hints.has_unknown {
            self.errors.refuse(
                &self.input.ident,
                format!("`{}` has a `repr` that target-layout does not know", self.name),
            );
        } else if record.is_none() {
            let message = format!(
                "`{}` has no defined layout: rustc is free to arrange it as it likes\nhelp: add {help}",
                self.name
            );
            self.errors.refuse(&self.input.ident, message);
        }
        record
    }

    fn part(&self, name: String, repr: Repr, fields: Vec<Field>) -> Record<'a> {
        Record { name, repr, fields, origin: self.origin }
    }

    fn fields<'f>(&mut self, fields: impl Iterator<Item = &'f syn::Field>) -> Vec<Field> {
        fields.enumerate().map(|(position, field)| self.field(position, field)).collect()
    }

    fn field(&mut self, position: usize, field: &syn::Field) -> Field {
        let options = FieldOptions::from_attributes(&field.attrs, &mut self.errors);
        let (ty, name) = (&field.ty, field.ident.as_ref().map_or_else(|| position.to_string(), unraw));
        if options.stand_in.is_none()
            && !options.is_opaque
            && let Some(simple) = Field::simple(&name, ty, &self.shapes.names)
        {
            return Field { c_name: options.c_name, ..simple };
        }
        let text = spell(ty.to_token_stream());
        let (shape, written) = match &options.stand_in {
            Some(stand_in) => (self.shapes.standing_in(ty, stand_in), self.shapes.names.read(stand_in)),
            None if options.is_opaque => (quote!(&__tl::Shape::opaque::<#ty>()), Written::NOTHING),
            None => (self.shapes.of(ty), self.shapes.names.read(ty)),
        };
        if let Some(problem) = undefined(ty).filter(|_| options.stand_in.is_none() && !options.is_opaque) {
            self.errors
                .refuse(ty, format!("`{}::{name}` has no defined layout: `{text}` {problem}", self.name));
        }
        Field { c_name: options.c_name, ..Field::new(&name, &text, shape, written) }
    }

    /// An enum, as the records that the Rust Reference defines it to be.
    fn enumeration(&mut self, data: &DataEnum, hints: &ReprHints) -> Option<Record<'a>> {
        let whole = |kind| Repr { kind, pack: None, align: hints.align };
        let mut variants = Vec::new();
        for variant in &data.variants {
            if let Some(attribute) =
                variant.attrs.iter().find(|attribute| attribute.path().is_ident("layout"))
            {
                self.errors.mistake(
                    syn::spanned::Spanned::span(attribute.path()),
                    "`layout` goes on the type or on a field, not on a variant",
                );
            }
            variants.push((unraw(&variant.ident), self.fields(variant.fields.iter())));
        }
        if hints.is_transparent {
            return Some(self.part(self.name.clone(), whole(RecordKind::Transparent), variants.pop()?.1));
        }
        if !hints.is_c && hints.integer.is_none() {
            return None;
        }
        if variants.iter().all(|(_, fields)| fields.is_empty()) {
            return Some(self.part(self.name.clone(), whole(RecordKind::Struct), vec![tag(data, hints)]));
        }

        let mut payloads = Vec::new();
        for (variant, mut fields) in variants {
            if !hints.is_c {
                fields.insert(0, tag(data, hints));
            }
            if fields.is_empty() {
                payloads.push(Field::new(&variant, "()", quote!(&__tl::Shape::MARKER), Written::NOTHING));
            } else {
                payloads.push(
                    self.part(format!("{}::{variant}", self.name), Repr::STRUCT, fields)
                        .into_field(&variant, &mut self.shapes),
                );
            }
        }
        if !hints.is_c {
            return Some(self.part(self.name.clone(), whole(RecordKind::Union), payloads));
        }
        let payload =
            self.part(self.name.clone(), Repr::UNION, payloads).into_field("payload", &mut self.shapes);
        Some(self.part(self.name.clone(), whole(RecordKind::Struct), vec![tag(data, hints), payload]))
    }
}

fn tag(data: &DataEnum, hints: &ReprHints) -> Field {
    let (shape, written, text) = match hints.integer {
        Some(integer) => (number(integer), Written::Scalar(integer), integer.name()),
        None => {
            let variants = data.variants.iter().map(|variant| &variant.ident);
            let values = if data.variants.iter().any(|variant| variant.discriminant.is_some()) {
                quote!(#(Self::#variants as i128),*)
            } else {
                Literal::usize_unsuffixed(data.variants.len().saturating_sub(1)).into_token_stream()
            };
            (quote!(&__tl::Shape::c_enum(&__tl::EnumValues::new(&[#values]))), Written::NOTHING, "a C enum")
        }
    };
    Field::new("tag", text, shape, written)
}

/// What is wrong with a type whose very syntax shows that it has no defined layout.
fn undefined(ty: &Type) -> Option<&'static str> {
    const UNSIZED: &str = "has no size\nhelp: write a flexible array member as `[T; 0]`";
    match peel(ty) {
        Type::Array(array) => undefined(&array.elem),
        Type::Tuple(tuple) if !tuple.elems.is_empty() => {
            Some("is a tuple, whose fields rustc may reorder\nhelp: use a `#[repr(C)]` struct")
        }
        Type::Slice(_) | Type::TraitObject(_) => Some(UNSIZED),
        ty => last_segment(ty).filter(|segment| segment.ident == "str").map(|_| UNSIZED),
    }
}

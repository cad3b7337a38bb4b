//! The derive's input, with its `repr` and its fields' keys read.

use layout_model::Reprs;
use layout_syntax::Outline;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, GenericParam};

use crate::errors::Errors;
use crate::options::FieldOptions;
use crate::spelling::{source, unraw};

pub struct Item<'a> {
    pub input: &'a DeriveInput,
    pub name: String,
    pub reprs: Reprs,
    /// Its type and const parameters.
    pub parameters: Vec<String>,
    /// A struct's or union's.
    pub fields: Vec<Field<'a>>,
    pub variants: Vec<(String, Vec<Field<'a>>)>,
}

pub struct Field<'a> {
    pub syntax: &'a syn::Field,
    pub name: String,
    pub options: FieldOptions,
}

impl Field<'_> {
    pub fn span(&self) -> Span {
        self.syntax.ident.as_ref().map_or_else(|| self.syntax.ty.span(), Ident::span)
    }
}

impl<'a> Item<'a> {
    pub fn read(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let name = unraw(&input.ident);
        let parameter = |parameter: &GenericParam| match parameter {
            GenericParam::Type(parameter) => Some(unraw(&parameter.ident)),
            GenericParam::Const(parameter) => Some(unraw(&parameter.ident)),
            GenericParam::Lifetime(_) => None,
        };
        let mut fields = Vec::new();
        let mut variants = Vec::new();
        match &input.data {
            Data::Struct(data) => fields = read_fields(&data.fields, errors),
            Data::Union(data) => fields = read_fields(&data.fields.named, errors),
            Data::Enum(data) => {
                for variant in &data.variants {
                    if let Some(attribute) =
                        variant.attrs.iter().find(|attribute| attribute.path().is_ident("layout"))
                    {
                        errors.mistake(
                            attribute.path().span(),
                            "`layout` goes on the type or on a field, not on a variant",
                        );
                    }
                    variants.push((unraw(&variant.ident), read_fields(&variant.fields, errors)));
                }
            }
        }
        let reprs = read_reprs(input, &name, errors);
        let parameters = input.generics.params.iter().filter_map(parameter).collect();
        Self { input, name, reprs, parameters, fields, variants }
    }

    pub fn field(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn outline(&self) -> Outline {
        let members =
            self.fields.iter().map(|field| &field.name).chain(self.variants.iter().map(|(name, _)| name));
        Outline { reprs: self.reprs, members: members.cloned().collect() }
    }

    /// A type with no parameters, as code beside it names it.
    pub fn path(&self) -> String {
        match self.input.generics.params.len() {
            0 => format!("r#{}", self.name),
            lifetimes => format!("r#{}<{}>", self.name, "'static,".repeat(lifetimes)),
        }
    }

    /// A field's type, as code beside the item names it.
    pub fn outside(&self, ty: TokenStream) -> TokenStream {
        let mut is_lifetime = false;
        let replace = |token: TokenTree| -> TokenStream {
            let follows_quote = std::mem::replace(
                &mut is_lifetime,
                matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\''),
            );
            match token {
                TokenTree::Ident(name)
                    if follows_quote
                        && self.input.generics.lifetimes().any(|own| own.lifetime.ident == name) =>
                {
                    Ident::new("static", name.span()).into_token_stream()
                }
                TokenTree::Ident(name) if name == "Self" => {
                    crate::emit::lex(&self.path().replacen('<', "::<", 1))
                }
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), self.outside(group.stream())).into_token_stream()
                }
                other => other.into(),
            }
        };
        ty.into_iter().map(replace).collect()
    }

    pub fn may_use_deprecated(&self) -> bool {
        let mentions = |attributes: &[Attribute]| {
            attributes.iter().any(|attribute| match &attribute.meta {
                syn::Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
                    list.tokens.to_string().contains("deprecated")
                }
                meta => meta.path().is_ident("deprecated"),
            })
        };
        let mut fields = self.fields.iter().chain(self.variants.iter().flat_map(|(_, fields)| fields));
        let has_such_a_variant = match &self.input.data {
            Data::Enum(data) => data.variants.iter().any(|variant| mentions(&variant.attrs)),
            _ => false,
        };
        mentions(&self.input.attrs) || has_such_a_variant || fields.any(|field| mentions(&field.syntax.attrs))
    }
}

fn read_reprs(input: &DeriveInput, name: &str, errors: &mut Errors) -> Reprs {
    let lists = input
        .attrs
        .iter()
        .filter(|it| it.path().is_ident("repr"))
        .filter_map(|it| it.meta.require_list().ok());
    let hints: Vec<_> = lists.filter_map(|list| source(flatten(list.tokens.clone()))).collect();
    let help = match input.data {
        Data::Enum(_) => "`#[repr(C)]`, or an integer such as `#[repr(u8)]`",
        _ => "`#[repr(C)]`",
    };
    let message = match layout_syntax::reprs_of_text(&hints.join(",")) {
        Ok(reprs) if reprs.define_layout() => return reprs,
        Ok(_) => format!(
            "`{name}` has no defined layout: rustc is free to arrange it as it likes\nhelp: add {help}"
        ),
        Err(why) => format!("`{name}` has a `repr` that target-layout does not know: {why}"),
    };
    errors.refuse(&input.ident, message);
    Reprs::default()
}

/// Without the invisible groups around what a macro passed on.
pub fn flatten(tokens: TokenStream) -> TokenStream {
    let flat = |token| match token {
        TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::None => {
            flatten(group.stream())
        }
        TokenTree::Group(group) => Group::new(group.delimiter(), flatten(group.stream())).into_token_stream(),
        other => other.into(),
    };
    tokens.into_iter().map(flat).collect()
}

fn read_fields<'a>(fields: impl IntoIterator<Item = &'a syn::Field>, errors: &mut Errors) -> Vec<Field<'a>> {
    let read = |(position, syntax): (usize, &'a syn::Field)| {
        let options = FieldOptions::from_attributes(&syntax.attrs, errors);
        let name = syntax.ident.as_ref().map_or_else(|| position.to_string(), unraw);
        Field { syntax, name, options }
    };
    fields.into_iter().enumerate().map(read).collect()
}

//! Edits a module's items: once for rustc, and once for the resolver.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{Item, parse_quote};

use super::declarations::{Declaration, TypeItem, lists};
use crate::errors::Errors;
use crate::options::FieldOptions;

/// The type that the resolver is given for an `opaque` field.
pub const OPAQUE: &str = "__Opaque";

/// The constant through which the top of the module reaches a nested type, however private.
pub fn forwarded_shape(index: usize) -> Ident {
    format_ident!("__TARGET_LAYOUT_{index}")
}

/// Derives `TargetLayout` for each type with a defined layout. The derive checks it for this build;
/// its claims are taken away, to be made with the resolver's help.
pub fn add_derives(items: &mut [Item], declared: &[Declaration], keys: &TokenStream, facade: TokenStream) {
    Deriver { declared, keys, facade, next: 0 }.module(items);
}

struct Deriver<'a> {
    declared: &'a [Declaration],
    keys: &'a TokenStream,
    facade: TokenStream,
    next: usize,
}

impl Deriver<'_> {
    /// Gives the index of each type, and the expression for its shape in this module.
    fn module(&mut self, items: &mut [Item]) -> Vec<(usize, TokenStream)> {
        let mut shapes = Vec::new();
        for item in items {
            if let Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. }) = item {
                for (index, shape) in self.module(inner) {
                    let (name, facade, condition) =
                        (forwarded_shape(index), &self.facade, self.declared[index].derived_when());
                    inner.push(Item::Verbatim(quote! {
                        #[cfg(#condition)]
                        pub(super) const #name: &#facade::__private::Shape = #shape;
                    }));
                    shapes.push((index, quote!(#ident::#name)));
                }
            } else if let Some(item) = TypeItem::of(item) {
                let declaration = &self.declared[self.next];
                self.derive(item, declaration);
                if !declaration.is_generic {
                    shapes.push((self.next, own_shape(declaration, &self.facade)));
                }
                self.next += 1;
            }
        }
        shapes
    }

    fn derive(&self, item: TypeItem<'_>, declaration: &Declaration) {
        let mut kept = hints(self.keys.clone());
        // A generic type's claims wait for its arguments, which is the derive's business.
        if !declaration.is_generic {
            item.attributes.retain(|attribute| {
                !(attribute.path().is_ident("layout") && attribute.meta.require_list().is_ok())
            });
            kept.extend(declaration.keys.iter().cloned().flat_map(hints));
        }
        let (facade, condition) = (&self.facade, &declaration.checked_when);
        let mentions = [lists(item.attributes, "derive"), lists(item.attributes, "cfg_attr")].concat();
        if !mentions.iter().any(|list| list.to_string().contains("TargetLayout")) {
            item.attributes.insert(0, parse_quote!(#[cfg_attr(#condition, derive(#facade::TargetLayout))]));
        }
        if !kept.is_empty() {
            item.attributes.push(parse_quote!(#[cfg_attr(#condition, layout(#(#kept),*))]));
        }
    }
}

/// The expression for a type's shape, in the module that defines it.
pub fn own_shape(declaration: &Declaration, facade: &TokenStream) -> TokenStream {
    let (ident, lifetimes) = (&declaration.ident, (0..declaration.lifetimes).map(|_| quote!('static)));
    quote!(<#ident<#(#lifetimes),*> as #facade::TargetLayout>::SHAPE)
}

/// The keys that claim nothing.
fn hints(keys: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<TokenTree> = keys.into_iter().collect();
    let entries = tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','));
    let is_hint = |entry: &&[TokenTree]| matches!(entry, [TokenTree::Ident(key), ..] if key == "aliases" || key == "assume_portable" || key == "crate");
    entries.filter(is_hint).map(|entry| entry.iter().cloned().collect()).collect()
}

/// The name of a struct that exists on the targets on which a declaration does.
pub fn witness(index: usize) -> Ident {
    format_ident!("__Declared{index}")
}

/// The module with each field's `as` or `opaque` applied, and a witness for each declaration.
pub fn for_resolver(mut items: Vec<Item>, declared: &[Declaration]) -> TokenStream {
    replace_field_types(&mut items);
    let witnesses = declared.iter().enumerate().map(|(index, Declaration { conditions, .. })| {
        let name = witness(index);
        quote!(#(#[cfg(#conditions)])* struct #name;)
    });
    quote!(#(#items)* #(#witnesses)*)
}

fn replace_field_types(items: &mut [Item]) {
    for item in items {
        if let Item::Mod(syn::ItemMod { content: Some((_, inner)), .. }) = item {
            replace_field_types(inner);
        }
        for field in TypeItem::of(item).into_iter().flat_map(|item| item.fields) {
            // The derive reports what is wrong with these.
            let options = FieldOptions::from_attributes(&field.attrs, &mut Errors::default());
            let opaque = format_ident!("{OPAQUE}");
            if let Some(ty) = options.stand_in.or_else(|| options.is_opaque.then(|| parse_quote!(::#opaque)))
            {
                field.ty = ty;
            }
        }
    }
}

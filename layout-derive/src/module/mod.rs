//! `#[target_layout::module]`.
//!
//! An attribute sees every `cfg` but is not told which hold, and a derive is told but sees only
//! its item. So the attribute derives `TargetLayout` for the module's types, and adds a struct with
//! a field under each condition. That struct's derive, `expand_checks`, sees which fields are left,
//! resolves the module for each named target, and emits the claims.

mod checks;
mod conditions;
mod declarations;
mod rewrite;
mod variants;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Data, DeriveInput, Item, ItemMod};

use crate::emit;
use crate::errors::Errors;
use crate::options::Options;

pub fn expand(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::from_lists([keys.clone()], &mut errors);
    if let Some(c_name) = &options.c_name {
        errors.mistake(c_name.span(), "`c_name` goes on a type, not on the module");
    }
    let mut module = match syn::parse2::<Item>(item.clone()) {
        Ok(Item::Mod(module @ ItemMod { content: Some(_), .. })) => module,
        Ok(_) => {
            let message = "`module` goes on an inline module, `mod name { … }`\nhelp: for other files, use the `target-layout` program";
            let error = syn::Error::new(Span::call_site(), message).into_compile_error();
            return quote!(#item #error);
        }
        Err(error) => return error.into_compile_error(),
    };
    let Some((_, items)) = &mut module.content else { return item };

    if !keys.is_empty() {
        refuse_hidden_types(items, &mut errors);
    }
    let original = quote!(#(#items)*);
    let declared = declarations::all(items);
    let option_fields =
        conditions::options_in(original.clone()).into_iter().enumerate().map(|(index, option)| {
            let name = format_ident!("option{index}");
            quote!(#[cfg(#option)] #name: (),)
        });
    let item_fields = declared.iter().enumerate().map(|(index, declaration)| {
        let (name, condition) = (format_ident!("item{index}"), declaration.derived_when());
        quote!(#[cfg(#condition)] #name: (),)
    });
    let name = Ident::new("__Module", Span::call_site().located_at(module.ident.span()));
    let facade = options.facade();
    let probe = quote! {
        #[derive(#facade::__private::ModuleChecks)]
        #[module_checks((#keys) { #original })]
        struct #name { #(#option_fields)* #(#item_fields)* }
    };
    let checks = if errors.is_empty() { probe } else { errors.into_tokens() };
    rewrite::add_derives(items, &declared, &keys, facade);
    items.push(Item::Verbatim(emit::scoped(&options, checks)));
    quote!(#module)
}

/// The module's keys promise to check every type in it, and an attribute cannot expand a macro or
/// read another file.
fn refuse_hidden_types(items: &[Item], errors: &mut Errors) {
    const HELP: &str = "so its types would not be checked\nhelp: move it out of the module, or use the `target-layout` program";
    fn defines_type(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(word) => word == "struct" || word == "union" || word == "enum",
            TokenTree::Group(group) => defines_type(group.stream()),
            _ => false,
        })
    }
    for item in items {
        match item {
            Item::Mod(ItemMod { content: Some((_, inner)), .. }) => refuse_hidden_types(inner, errors),
            Item::Mod(module) => {
                errors.refuse(&module.ident, format!("`module` cannot read this module's file, {HELP}"))
            }
            Item::Macro(call)
                if call.mac.path.is_ident("include") || defines_type(call.mac.tokens.clone()) =>
            {
                errors.refuse(&call.mac.path, format!("`module` cannot expand this macro, {HELP}"));
            }
            _ => {}
        }
    }
}

pub fn expand_checks(probe: DeriveInput) -> TokenStream {
    let Data::Struct(data) = &probe.data else { return TokenStream::new() };
    let left: Vec<String> =
        data.fields.iter().filter_map(|field| Some(field.ident.as_ref()?.to_string())).collect();
    let parse =
        |input: ParseStream<'_>| Ok((input.parse::<Group>()?.stream(), input.parse::<Group>()?.stream()));
    let arguments = probe.attrs.iter().find(|attribute| attribute.path().is_ident("module_checks"));
    let Some(Ok((keys, original))) = arguments.map(|attribute| attribute.parse_args_with(parse)) else {
        return TokenStream::new();
    };
    let items = |input: ParseStream<'_>| {
        std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect::<syn::Result<Vec<Item>>>()
    };
    match items.parse2(original.clone()) {
        Ok(items) => checks::expand(&probe.ident, &keys, items, &conditions::options_in(original), &left),
        Err(error) => error.into_compile_error(),
    }
}

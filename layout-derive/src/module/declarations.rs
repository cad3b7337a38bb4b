//! The structs, unions and enums written in a module, whatever their `cfg`.

use layout_syntax::repr::ReprHints;
use layout_syntax::written::unraw;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Field, GenericParam, Generics, Item, Meta, Token};

pub struct Declaration {
    pub ident: Ident,
    /// From the top of the module, without `r#`.
    pub path: String,
    pub is_nested: bool,
    pub is_generic: bool,
    pub lifetimes: usize,
    /// Its own `cfg` predicates and those of the modules around it.
    pub conditions: Vec<TokenStream>,
    /// When it has a `repr` that defines a layout, or asks to be checked.
    pub checked_when: TokenStream,
    /// The contents of its own `#[layout(…)]` attributes.
    pub keys: Vec<TokenStream>,
    pub fields: Vec<Field>,
}

impl Declaration {
    /// The `cfg` predicate under which it exists and implements `TargetLayout`.
    pub fn derived_when(&self) -> TokenStream {
        let (conditions, checked) = (&self.conditions, &self.checked_when);
        quote!(all(#(#conditions,)* #checked))
    }
}

/// The parts that structs, unions and enums share.
pub struct TypeItem<'a> {
    pub attributes: &'a mut Vec<Attribute>,
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    /// An enum's are those of all its variants.
    pub fields: Vec<&'a mut Field>,
}

impl<'a> TypeItem<'a> {
    pub fn of(item: &'a mut Item) -> Option<Self> {
        let (attributes, ident, generics, fields) = match item {
            Item::Struct(item) => {
                (&mut item.attrs, &item.ident, &item.generics, item.fields.iter_mut().collect())
            }
            Item::Union(item) => {
                (&mut item.attrs, &item.ident, &item.generics, item.fields.named.iter_mut().collect())
            }
            Item::Enum(item) => {
                let fields = item.variants.iter_mut().flat_map(|variant| &mut variant.fields);
                (&mut item.attrs, &item.ident, &item.generics, fields.collect())
            }
            _ => return None,
        };
        Some(Self { attributes, ident, generics, fields })
    }
}

/// In source order, those in nested inline modules too.
pub fn all(items: &mut [Item]) -> Vec<Declaration> {
    let mut found = Vec::new();
    collect(items, "", &[], &mut found);
    found
}

fn collect(items: &mut [Item], prefix: &str, outer: &[TokenStream], found: &mut Vec<Declaration>) {
    let within = |attributes: &[Attribute]| [outer, &lists(attributes, "cfg")].concat();
    for item in items {
        if let Item::Mod(syn::ItemMod { attrs, ident, content: Some((_, inner)), .. }) = item {
            collect(inner, &format!("{prefix}{}::", unraw(ident)), &within(attrs), found);
        } else if let Some(TypeItem { attributes, ident, generics, fields }) = TypeItem::of(item) {
            let keys = lists(attributes, "layout");
            let reprs = attributes.iter().filter_map(|attribute| defines_layout_when(&attribute.meta));
            found.push(Declaration {
                ident: ident.clone(),
                path: format!("{prefix}{}", unraw(ident)),
                is_nested: !prefix.is_empty(),
                is_generic: generics
                    .params
                    .iter()
                    .any(|parameter| !matches!(parameter, GenericParam::Lifetime(_))),
                lifetimes: generics.lifetimes().count(),
                conditions: within(attributes),
                checked_when: if keys.is_empty() { quote!(any(#(#reprs),*)) } else { quote!(all()) },
                keys,
                fields: fields.into_iter().map(|field| field.clone()).collect(),
            });
        }
    }
}

/// The contents of each `#[name(…)]`.
pub fn lists(attributes: &[Attribute], name: &str) -> Vec<TokenStream> {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.filter(|list| list.path.is_ident(name)).map(|list| list.tokens.clone()).collect()
}

/// The `cfg` predicate under which this attribute gives a type a defined layout, if it ever does.
fn defines_layout_when(meta: &Meta) -> Option<TokenStream> {
    let list = meta.require_list().ok()?;
    if list.path.is_ident("repr") {
        let mut hints = ReprHints::default();
        hints.add(list.tokens.clone());
        return (hints.is_c || hints.is_transparent || hints.integer.is_some()).then(|| quote!(all()));
    }
    if !list.path.is_ident("cfg_attr") {
        return None;
    }
    let mut tokens = list.tokens.clone().into_iter();
    let predicate: TokenStream = tokens.by_ref().take_while(|token| token.to_string() != ",").collect();
    let attributes =
        syn::parse::Parser::parse2(Punctuated::<Meta, Token![,]>::parse_terminated, tokens.collect()).ok()?;
    let inner: Vec<_> = attributes.iter().filter_map(defines_layout_when).collect();
    (!inner.is_empty()).then(|| quote!(all(#predicate, any(#(#inner),*))))
}

//! Reads a struct or a union without parsing its fields' types.
//!
//! The resolver reads those from the source, and syn takes longer over them than it does.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Attribute, Data, DeriveInput, Field, Fields, Type, Visibility};

/// Each field's type is a [`Type::Verbatim`]. `None` unless the item has named fields of the usual form.
pub fn record(tokens: TokenStream) -> Option<DeriveInput> {
    let mut head: Vec<_> = tokens.into_iter().collect();
    let TokenTree::Group(body) = head.pop()? else { return None };
    (body.delimiter() == Delimiter::Brace).then_some(())?;
    let mut empty = Group::new(Delimiter::Brace, TokenStream::new());
    empty.set_span(body.span());
    let mut input: DeriveInput = syn::parse2(head.into_iter().chain([empty.into()]).collect()).ok()?;
    let (Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. })
    | Data::Union(syn::DataUnion { fields, .. })) = &mut input.data
    else {
        return None;
    };
    let mut tokens = body.stream().into_iter();
    while let Some(first) = tokens.next() {
        fields.named.push(field(first, &mut tokens)?);
    }
    Some(input)
}

fn field(mut next: TokenTree, tokens: &mut impl Iterator<Item = TokenTree>) -> Option<Field> {
    let mut attrs = Vec::new();
    let mut ident = None;
    loop {
        match next {
            TokenTree::Punct(colon) if colon.as_char() == ':' => break,
            TokenTree::Punct(hash) => {
                attrs.extend(
                    Attribute::parse_outer
                        .parse2([hash.into(), tokens.next()?].into_iter().collect())
                        .ok()?,
                );
            }
            // What comes before the name is a visibility, which does not matter.
            TokenTree::Ident(word) => ident = Some(word),
            _ => ident = None,
        }
        next = tokens.next()?;
    }
    Some(Field {
        attrs,
        vis: Visibility::Inherited,
        modifiers: Default::default(),
        ident: Some(ident?),
        colon_token: None,
        ty: Type::Verbatim(type_before_comma(tokens)?),
        default: None,
    })
}

fn type_before_comma(tokens: &mut impl Iterator<Item = TokenTree>) -> Option<TokenStream> {
    let mut ty = Vec::new();
    let mut open_angles = 0_usize;
    let mut follows_dash = false;
    for token in tokens {
        let is_arrow = std::mem::take(&mut follows_dash);
        if let TokenTree::Punct(punct) = &token {
            match punct.as_char() {
                ',' if open_angles == 0 => break,
                // A default value, in which `<` may be an operator.
                '=' if open_angles == 0 => return None,
                '<' => open_angles += 1,
                '>' if !is_arrow => open_angles = open_angles.checked_sub(1)?,
                '-' => follows_dash = punct.spacing() == Spacing::Joint,
                _ => {}
            }
        }
        ty.push(token);
    }
    // Unlike `collect`, this asks nothing of the compiler until the tokens are used.
    let is_whole = open_angles == 0 && !ty.is_empty();
    let mut stream = TokenStream::new();
    stream.extend(ty);
    is_whole.then_some(stream)
}

#[cfg(test)]
mod tests {
    use quote::ToTokens;
    use syn::{Data, DeriveInput};

    fn fields(input: DeriveInput) -> Vec<String> {
        let fields = match input.data {
            Data::Struct(data) => data.fields,
            Data::Union(data) => syn::Fields::Named(data.fields),
            Data::Enum(_) => panic!("an enum has no fields"),
        };
        let text = |syn::Field { attrs, ident, ty, .. }| quote::quote!(#(#attrs)* #ident: #ty).to_string();
        fields.into_iter().map(|field| text(field).replace(' ', "")).collect()
    }

    #[test]
    fn the_fields_are_those_that_syn_finds() {
        for text in [
            "struct Empty {}",
            "#[repr(C)] pub union U<T = [u8; 2]> where T: Fn(u8) -> u8 { a: T, pub(in a::b) r#type: ::a::B }",
            "struct S { /** text */ #[layout(as = u8)] pub a: Map<K, Vec<Vec<V>>>, b: fn(u8, u8) -> A<B, C>, }",
            "struct S { a: Box<dyn Fn() -> A<B, C>>, b: <<A as B<C, D>>::E as F>::G, c: A<-1, { 1 > 2 }, I = J>, d: u8 }",
            "struct S<'a> { a: for<'b, 'c> fn(&'b u8, &'c u8), b: [u8; 1 << 2], c: m!(<), d: &'a u8 }",
        ] {
            let skimmed = super::record(text.parse().unwrap()).unwrap();
            let parsed = syn::parse_str::<DeriveInput>(text).unwrap();
            assert_eq!(
                skimmed.generics.to_token_stream().to_string(),
                parsed.generics.to_token_stream().to_string()
            );
            assert_eq!(fields(skimmed), fields(parsed), "{text}");
        }
    }

    #[test]
    fn all_else_is_left_to_syn() {
        for text in [
            "enum E { A }",
            "struct S(u8);",
            "struct S { a: bool = 1 < 2, b: u8 }",
            "struct S { a }",
            "struct S { a: A<, }",
        ] {
            assert!(super::record(text.parse().unwrap()).is_none(), "{text}");
        }
    }
}

//! `assert_layout!`.

use layout_syntax::written::{Names, last_segment, spell, unraw};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Token, Type};

use crate::emit::claims::{self, FieldNames, Subject};
use crate::emit::shape::Shapes;
use crate::emit::{self, hint::hint};
use crate::errors::Errors;
use crate::options::Options;
use crate::surroundings::Surroundings;

pub struct Input {
    ty: Type,
    keys: TokenStream,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let ty = input.parse()?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok(Self { ty, keys: input.parse()? })
    }
}

pub fn expand(Input { ty, keys }: Input) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::from_lists([keys], &mut errors);
    let span = ty.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span());
    let scope = Surroundings::at(span).0.scope;
    let mut shapes = Shapes::new(Names {
        parameters: &[],
        aliases: &options.aliases,
        scope,
        assume_portable: options.assume_portable,
    });
    let base_name = last_segment(&ty).map(|segment| unraw(&segment.ident)).unwrap_or_default();
    let mut sites = vec![span];
    let claims = claims::list(&claims::claims(
        &options,
        &Subject { name: &base_name, must_be_pinned: true },
        FieldNames::Unknown(&mut sites),
        &mut shapes,
        &mut errors,
    ));
    if !errors.is_empty() {
        return emit::scoped(&options, errors.into_tokens());
    }

    let (shape, name) = (shapes.of(&ty), spell(ty.to_token_stream()));
    let hint = hint(&shapes.names.read(&ty), &mut shapes);
    let (items, verdict) = (shapes.take_items(), emit::verdict("__CHECKED", &sites));
    emit::scoped(
        &options,
        quote! {
            #items
            const __CHECKED: &__tl::Shape = &__tl::asserted(#shape, &#hint, #name, #claims, (0, 0));
            #verdict
        },
    )
}

//! `#[derive(TargetLayout)]`.

use layout_model::collections::Set;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{DeriveInput, GenericParam};

use crate::errors::Errors;
use crate::fallback::{self, Shapes};
use crate::item::Item;
use crate::options::Options;
use crate::resolver;
use crate::{emit, input, skim};
use layout_build::claims::Claims;
use layout_build::keys::Diagnostic;
use layout_build::numbers::Numbers;
use layout_build::resolver::{Frame, Question, Resolution, TypeOrigin};
use layout_build::suggest;

pub fn expand(tokens: TokenStream) -> TokenStream {
    if let Some(error) = input::too_deep(&tokens) {
        return error.into_compile_error();
    }
    match skim::record(tokens.clone()) {
        Some(input) => expand_item(&input, tokens),
        None => input::with_parsed(tokens.clone(), |input| expand_item(&input, tokens)),
    }
}

/// `input` is of `tokens`, and its fields' types may not be parsed.
fn expand_item(input: &DeriveInput, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::from_attributes(&input.attrs, &mut errors);
    let item = Item::read(input, &mut errors);
    let keys = options.keys(&mut errors);
    let claims = Claims::of(&keys, &item.name);
    check_field_names(&item, &options, &mut errors);
    report(&claims.diagnostics, &item, &options, &mut errors);
    let finish = |code: TokenStream, errors: Errors| {
        let errors = errors.into_tokens(&options.facade());
        emit::scoped(options.crate_path.as_ref(), item.may_use_deprecated(), quote!(#code #errors))
    };
    let placeholder = || implementation(input, &[], shape(quote!(__tl::Shape::REPORTED)));
    if !errors.is_empty() {
        return finish(placeholder(), errors);
    }

    let origin = TypeOrigin::Item {
        name: resolver::position_of(input.ident.span()),
        parsed_from_tokens: options.module.as_ref().and_then(|module| module.parsed_from_tokens.clone()),
        outline: item.outline(),
        is_generic: !item.parameters.is_empty(),
    };
    let (question, resolution) =
        resolver::look_at(Question { origin, name: item.name.clone(), keys, claims });
    let Resolution { whole, locations, frame, diagnostics, files, .. } = resolution;
    report(&diagnostics, &item, &options, &mut errors);
    let mut code = emit::watch(&files);
    match whole {
        Some((description, numbers)) => {
            let constant = if errors.is_empty() {
                emit::lex(&format!(
                    "const DESCRIPTION: __tl::Description = {};",
                    Literal::byte_string(description)
                ))
            } else {
                shape(emit::resolved(description).into_iter().chain(quote!(.reported())).collect())
            };
            code.extend([implementation(input, &[], constant), confirmation(&item, numbers)]);
        }
        None if !errors.is_empty() => code.extend(placeholder()),
        None => {
            return input::with_parsed(tokens, |input| {
                let item = Item::read(&input, &mut errors);
                let shapes = Shapes::new(&options, &item.parameters, locations, question);
                code.extend(
                    evaluated(&item, &options, &frame, shapes, &mut errors).unwrap_or_else(placeholder),
                );
                finish(code, errors)
            });
        }
    }
    finish(code, errors)
}

/// Code that leaves the item to rustc's constant evaluator. `None` if there are errors.
fn evaluated(
    item: &Item<'_>,
    options: &Options,
    frame: &Frame,
    mut shapes: Shapes<'_>,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let record = fallback::record(item, frame, &mut shapes, errors);
    report(&shapes.diagnostics, item, options, errors);
    let sites: Vec<_> =
        [item.input.ident.span()].into_iter().chain(item.fields.iter().map(|field| field.span())).collect();
    let verdict = item
        .parameters
        .is_empty()
        .then(|| fallback::verdict(&format!("<{} as __tl::TargetLayout>::SHAPE", item.path()), &sites));
    let items = shapes.items();
    let implementation = implementation(item.input, &shapes.bounds, shape(record));
    errors.is_empty().then(|| emit::evaluated(quote!(#items #implementation #verdict)))
}

fn report(diagnostics: &[Diagnostic], item: &Item<'_>, options: &Options, errors: &mut Errors) {
    for diagnostic in diagnostics {
        let field = diagnostic.spot.field().and_then(|name| item.field(name));
        let span = field.map(|field| field.span()).or_else(|| options.span(&diagnostic.spot));
        let ty = field
            .filter(|_| diagnostic.may_be_reported)
            .map(|field| item.outside(field.syntax.ty.to_token_stream()));
        errors.report(diagnostic, span.unwrap_or_else(|| item.input.ident.span()), ty);
    }
}

/// Each name in `offsets(…)` must be a field's.
fn check_field_names(item: &Item<'_>, options: &Options, errors: &mut Errors) {
    let ty = &item.name;
    let names = item.fields.iter().map(|field| field.name.as_str());
    let known: Set<_> = names.clone().filter(|_| !options.expects.is_empty()).collect();
    // Only another target's definition may have it.
    let may_be_elsewhere = || {
        options.expects.iter().any(|expect| !expect.targets.is_empty())
            && fallback::varying_attribute(item).is_some()
    };
    for entry in
        options.entries().filter(|entry| !known.contains(entry.field.as_str()) && !may_be_elsewhere())
    {
        match known.len() {
            0 => errors.mistake(entry.span, format!("`{ty}` has no fields with offsets")),
            _ => {
                let help = suggest(&entry.field, &names.clone().collect::<Vec<_>>(), "its fields are");
                errors.mistake(entry.span, format!("`{ty}` has no field `{}`\n{help}", entry.field));
            }
        }
    }
}

fn shape(expression: TokenStream) -> TokenStream {
    quote!(const SHAPE: &'static __tl::Shape = &#expression;)
}

fn implementation(input: &DeriveInput, bounds: &[TokenStream], constant: TokenStream) -> TokenStream {
    if input.generics.params.is_empty() {
        let head = emit::lex("impl __tl::TargetLayout for");
        let ident = &input.ident;
        return quote!(#head #ident { #constant });
    }
    let ident = &input.ident;
    let (generics, _, own_bounds) = input.generics.split_for_impl();
    let arguments = input.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        // Without braces, a type of the same name would win.
        GenericParam::Const(syn::ConstParam { ident, .. }) => quote!({ #ident }),
    });
    let own_bounds = own_bounds.into_iter().flat_map(|clause| &clause.predicates);
    quote! {
        impl #generics __tl::TargetLayout for #ident<#(#arguments),*> where #(#own_bounds,)* #(#bounds: __tl::TargetLayout,)* {
            #constant
        }
    }
}

fn confirmation(item: &Item<'_>, mut numbers: Numbers) -> TokenStream {
    // `offset_of!` does not reach into a transparent enum.
    numbers.fields.truncate(item.fields.len());
    // The numbers are in the fields' order.
    let mut fields = item.fields.iter();
    let named = numbers.fields.iter().filter(|numbers| numbers.named_type.is_some());
    let sized = named.filter_map(|numbers| Some((numbers, fields.find(|field| field.name == numbers.name)?)));
    let sized: Vec<_> =
        sized.map(|(numbers, field)| (numbers, item.outside(field.syntax.ty.to_token_stream()))).collect();
    emit::confirmation(&item.name, emit::lex(&item.path()), &numbers, &sized)
}

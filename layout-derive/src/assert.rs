//! `assert_layout!`.

use layout_core::TargetSet;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Token, Type};

use crate::emit;
use crate::errors::Errors;
use crate::fallback::{self, Shapes};
use crate::item::flatten;
use crate::options::Options;
use crate::resolver;
use crate::spelling::{last_segment, source, spell, unraw};
use layout_build::claims::Claims;
use layout_build::keys::{Diagnostic, Keys};
use layout_build::numbers::Numbers;
use layout_build::resolver::{Module, ModuleReport, Question, TypeOrigin};

const UNSEEN: &str = "this module cannot be checked\n\
                      cause: the macro does not find this call in the crate's source, as it cannot in a doctest or in what another procedural macro makes\n\
                      help: move the call into one of the crate's files, or derive `TargetLayout` for each type";

pub struct Input {
    is_module: bool,
    /// A module's path reads as a type's does.
    ty: Type,
    keys: TokenStream,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let is_module = input.parse::<Option<Token![mod]>>()?.is_some();
        let ty = input.parse()?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok(Self { is_module, ty, keys: input.parse()? })
    }
}

pub fn expand(Input { is_module, ty, keys: list }: Input) -> TokenStream {
    let mut errors = Errors::default();
    let options = if is_module {
        Options::of_module(list.clone(), &mut errors)
    } else {
        Options::from_lists([list.clone()], &mut errors)
    };
    let keys = options.keys(&mut errors);
    let span = ty.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span());
    let (code, may_use_deprecated) = match (errors.is_empty(), is_module) {
        (false, _) => Default::default(),
        (_, false) => (check_type(&ty, span, &options, keys, spell(list), &mut errors), false),
        (_, true) => check_module(&ty, span, &options, keys, spell(list), &mut errors),
    };
    let errors = errors.into_tokens(&options.facade());
    emit::scoped(options.crate_path.as_ref(), may_use_deprecated, quote!(#code #errors))
}

fn check_type(
    ty: &Type,
    span: Span,
    options: &Options,
    keys: Keys,
    text: String,
    errors: &mut Errors,
) -> TokenStream {
    let mut report = |diagnostics: &[Diagnostic]| {
        for diagnostic in diagnostics {
            errors.report(
                diagnostic,
                options.span(&diagnostic.spot).unwrap_or(span),
                Some(ty.to_token_stream()),
            );
        }
        diagnostics.is_empty()
    };
    let claims =
        Claims::of(&keys, &last_segment(ty).map(|segment| unraw(&segment.ident)).unwrap_or_default());
    if !report(&claims.diagnostics) {
        return TokenStream::new();
    }
    let origin = TypeOrigin::Call {
        start: resolver::position_of(Span::call_site()),
        ty: source(ty.to_token_stream()),
        keys: text,
    };
    let (question, resolution) =
        resolver::look_at(Question { origin, name: spell(ty.to_token_stream()), keys, claims });
    let is_right = report(&resolution.diagnostics);
    let watch = emit::watch(&resolution.files);
    let check = match resolution.whole {
        Some((_, numbers)) => {
            // Its fields may be private.
            emit::confirmation(
                &question.name,
                ty.to_token_stream(),
                &Numbers { fields: Vec::new(), ..numbers },
                &[],
            )
        }
        None if is_right => {
            let mut shapes = Shapes::new(options, &[], resolution.locations, question);
            let check = fallback::assertion(ty, span, &mut shapes);
            if report(&shapes.diagnostics) { check } else { TokenStream::new() }
        }
        None => TokenStream::new(),
    };
    quote!(#watch #check)
}

/// Also says whether the code may name what is deprecated.
fn check_module(
    path: &Type,
    span: Span,
    options: &Options,
    keys: Keys,
    text: String,
    errors: &mut Errors,
) -> (TokenStream, bool) {
    let start = resolver::position_of(Span::call_site());
    let path = Some(spell(flatten(path.to_token_stream())).replace("$crate", "crate"));
    let own_keys = keys.clone();
    let reports = resolver::ask(move |krate| {
        let locations = start.map(|start| krate.calls_at(&start)).unwrap_or_default();
        let module = |location| Module {
            location,
            path: path.clone(),
            keys: keys.clone(),
            text: text.clone(),
            named: TargetSet::NONE,
        };
        locations
            .into_iter()
            .map(|location| krate.check_module(&module(location), |_| false))
            .collect::<Vec<_>>()
    });
    let Some(reports) = reports.filter(|reports| !reports.is_empty()) else {
        return (emit::unless_reported(span, &quote!(&__tl::Shape::MARKER), UNSEEN), false);
    };
    // A macro that makes this call in several modules gets every one's faults, but not its paths.
    let is_alone = reports.len() == 1;
    let mut code = TokenStream::new();
    for report in &reports {
        for (_, diagnostic) in &report.diagnostics {
            errors.refuse_at(options.span(&diagnostic.spot).unwrap_or(span), &diagnostic.message);
        }
        code.extend(emit::watch(&report.files));
        if is_alone {
            code.extend(confirmations(report, options, &own_keys, span));
        } else if !report.left_to_rustc.is_empty() {
            errors.refuse_at(span, UNSEEN);
        }
    }
    (code, reports.iter().any(|report| report.has_deprecated))
}

/// Has rustc confirm what was resolved in a module, and check the rest.
pub fn confirmations(report: &ModuleReport, options: &Options, keys: &Keys, span: Span) -> TokenStream {
    let mut code = TokenStream::new();
    for (name, access, numbers) in &report.numbers {
        let fields =
            numbers.fields.iter().filter(|field| access.fields.contains(&field.name)).cloned().collect();
        let confirmation =
            emit::confirmation(name, emit::lex(&access.path), &Numbers { fields, ..*numbers }, &[]);
        code.extend(quote!(const _: () = { #confirmation };));
    }
    for (name, path) in &report.left_to_rustc {
        let keys = keys.clone();
        let origin = TypeOrigin::Call { start: None, ty: None, keys: String::new() };
        let question = Question { origin, name: name.clone(), claims: Claims::of(&keys, name), keys };
        let mut shapes = Shapes::new(options, &[], Vec::new(), question.into());
        code.extend(fallback::assertion(&Type::Verbatim(emit::lex(path)), span, &mut shapes));
    }
    code
}

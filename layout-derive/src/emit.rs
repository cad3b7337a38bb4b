//! The pieces of generated code that every macro uses. It reaches `target_layout::__private` as `__tl`.

use std::path::PathBuf;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use layout_build::numbers::{FieldNumbers, Numbers};

/// Wraps generated code in an anonymous constant.
pub fn scoped(crate_path: Option<&syn::Path>, may_use_deprecated: bool, code: TokenStream) -> TokenStream {
    // An unconditional `allow(deprecated)` would be an error under `forbid(deprecated)`.
    let head = lex(if may_use_deprecated { "#[allow(deprecated)] const _: () =" } else { "const _: () =" });
    let import = match crate_path {
        Some(facade) => quote!(use #facade::__private as __tl;),
        None => lex("use ::target_layout::__private as __tl;"),
    };
    quote!(#head { #import #code };)
}

/// Items and statements in which rustc's constant evaluator runs the checks. Every walk is linear or
/// has a limit, so a long evaluation only means a large type.
pub fn evaluated(code: TokenStream) -> TokenStream {
    quote!(#[allow(long_running_const_eval)] const _: () = { #code };)
}

/// Code with no span of its own. The compiler's lexer makes tokens ten times as fast as `quote!`
/// does in an unoptimised macro, so what every field needs is written as text.
pub fn lex(code: &str) -> TokenStream {
    if proc_macro::is_available() {
        code.parse::<proc_macro::TokenStream>().unwrap_or_default().into()
    } else {
        code.parse().unwrap_or_default()
    }
}

/// A field as `offset_of!` takes it. It is raw, since the user's edition may have fewer keywords than ours.
pub fn accessor(field: &str) -> String {
    if field.starts_with(|c: char| c.is_ascii_digit()) { field.into() } else { format!("r#{field}") }
}

/// The expression for a shape that is described in full.
pub fn resolved(description: &[u8]) -> TokenStream {
    let description = Literal::byte_string(description);
    quote!(__tl::Shape::resolved(#description))
}

/// The same for a shape that has a description for each of some modules, by their paths.
pub fn resolved_by_module(descriptions: &[(String, Vec<u8>)]) -> TokenStream {
    match descriptions {
        [(_, first), rest @ ..] if rest.iter().all(|(_, other)| other == first) => resolved(first),
        _ => {
            let rows = descriptions.iter().map(|(path, bytes)| {
                let bytes = Literal::byte_string(bytes);
                quote!((#path, #bytes))
            });
            quote!(const { __tl::Shape::by_module(__tl::module_path!(), &[#(#rows),*]) })
        }
    }
}

/// Items that make cargo build again when one of these files changes.
pub fn watch(files: &[PathBuf]) -> TokenStream {
    let paths = files.iter().map(|file| file.to_string_lossy());
    quote!(#(const _: &[u8] = __tl::include_bytes!(#paths);)*)
}

/// A statement that fails the build unless rustc gives the type `ty` these numbers, and the type of
/// each of `sized` that field's size.
pub fn confirmation(
    name: &str,
    ty: TokenStream,
    numbers: &Numbers,
    sized: &[(&FieldNumbers, TokenStream)],
) -> TokenStream {
    let path = if numbers.fields.is_empty() { String::new() } else { ty.to_string() };
    let mut labels = name.to_owned();
    let mut offsets = String::new();
    let mut ours = String::new();
    for FieldNumbers { name, offset, .. } in &numbers.fields {
        labels = labels + "\n" + name;
        ours = ours + &offset.to_string() + ",";
        offsets = offsets + "__tl::offset_of!(" + &path + "," + &accessor(name) + "),";
    }
    let mut real = lex(&offsets);
    for (FieldNumbers { name, size, .. }, ty) in sized {
        labels = labels + "\n*" + name;
        ours = ours + &size.to_string() + ",";
        real.extend(quote!(__tl::size_of::<#ty>(),));
    }
    let (ty, [size, align]) = numbers.extent.map_or_else(|| (lex("()"), [0, 1]), |extent| (ty, extent));
    let function = lex("__tl::confirm::<");
    let count = lex(&format!(",{}>", numbers.fields.len() + sized.len()));
    let extent = lex(&format!("{},{size},{align},", Literal::string(&labels)));
    let ours = lex(&format!(",[{ours}]"));
    quote!(#function #ty #count(#extent [#real] #ours);)
}

/// An item that fails the build at `span`, unless `shape` is that of a type that has done so itself.
/// Unlike `compile_error!`, an editor that cannot see the crate does not show it.
pub fn unless_reported(span: Span, shape: &TokenStream, message: &str) -> TokenStream {
    let call = quote_spanned!(span=> __tl::unless_reported(#shape, #message));
    quote!(const _: () = #call;)
}

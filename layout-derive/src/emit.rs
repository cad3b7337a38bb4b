//! The pieces of generated code that every macro uses. It reaches `target_layout::__private` as `__tl`.

use std::path::PathBuf;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::native::Numbers;
use crate::options::Options;

/// Wraps generated code in an anonymous constant.
pub fn scoped(options: &Options, may_use_deprecated: bool, code: TokenStream) -> TokenStream {
    let facade = options.facade();
    // Every walk is linear or has a limit, so a long evaluation only means a large type. An
    // unconditional `allow(deprecated)` would be an error under `forbid(deprecated)`.
    let lints =
        if may_use_deprecated { "long_running_const_eval, deprecated" } else { "long_running_const_eval" };
    let head = lex(&format!("#[allow({lints})] const _: () ="));
    quote!(#head { use #facade::__private as __tl; #code };)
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

/// Items that make cargo build again when one of these files changes.
pub fn watch(files: &[PathBuf]) -> TokenStream {
    let paths = files.iter().map(|file| file.to_string_lossy());
    quote!(#(const _: &[u8] = __tl::include_bytes!(#paths);)*)
}

/// A statement that fails the build unless rustc gives the type `ty` these numbers. `field_types`
/// has those whose sizes are to be confirmed too.
pub fn confirmation(
    name: &str,
    ty: &TokenStream,
    numbers: &Numbers,
    field_types: &[(&str, TokenStream)],
) -> TokenStream {
    let (mut labels, [size, align]) = (name.to_owned(), numbers.extent.unwrap_or_default());
    let (mut ours, mut offsets) = (format!("{size},{align},"), String::new());
    let extent = numbers
        .extent
        .map_or_else(|| quote!(0, 0,), |_| quote!(__tl::size_of::<#ty>(), __tl::align_of::<#ty>(),));
    let path = if numbers.fields.is_empty() { String::new() } else { ty.to_string() };
    for (field, offset, _) in &numbers.fields {
        labels.extend(["\n", field]);
        ours += &format!("{offset},");
        offsets.extend(["__tl::offset_of!(", &path, ",", &accessor(field), "),"]);
    }
    let mut sizes = TokenStream::new();
    for (field, written) in field_types {
        if let Some((_, _, size)) = numbers.fields.iter().find(|(own, ..)| own == field) {
            labels.extend(["\n*", field]);
            ours += &format!("{size},");
            sizes.extend(quote!(__tl::size_of::<#written>(),));
        }
    }
    let (offsets, ours) = (lex(&offsets), lex(&ours));
    quote!(__tl::confirm(#labels, &[#extent #offsets #sizes], &[#ours]);)
}

/// An item that fails the build at `span`, unless `shape` is that of a type that has done so itself.
/// Unlike `compile_error!`, an editor that cannot see the crate does not show it.
pub fn unless_reported(span: Span, shape: &TokenStream, message: &str) -> TokenStream {
    let call = quote_spanned!(span=> __tl::unless_reported(#shape, #message));
    quote!(const _: () = #call;)
}

//! The expression for what a type's spelling says.

use layout_check::derived::encoding::{LISTED_HINT, LITERAL, NO_HINT, scalar_code};
use layout_syntax::written::{Length, Operand, Written};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::shape::{Shapes, scalar};

/// The byte that stands for a field's hint.
pub fn code(written: &Written) -> u8 {
    match written {
        Written::Unknown(_) => NO_HINT,
        Written::Literal => LITERAL,
        Written::Scalar(scalar) => scalar_code(*scalar),
        _ => LISTED_HINT,
    }
}

pub fn hint(written: &Written, shapes: &mut Shapes<'_>) -> TokenStream {
    match written {
        Written::Unknown(name) => quote!(__tl::Hint::Unknown(#name)),
        Written::Literal => quote!(__tl::Hint::Literal),
        Written::Scalar(number) => {
            let number = scalar(*number);
            quote!(__tl::Hint::Scalar(#number))
        }
        Written::Array(element, len) => {
            let (element, len) =
                (hint(element, shapes), optional(len.as_ref().map(|len| length(len, shapes))));
            quote!(__tl::Hint::Array(&#element, #len))
        }
        Written::Generic(name, arguments) => {
            let arguments = arguments.iter().map(|argument| hint(argument, shapes));
            let arguments = quote!(&[#(#arguments),*]);
            let id = layout_core::text::hash(&arguments.to_string());
            quote!(__tl::Hint::Generic(#name, #arguments, #id))
        }
        Written::Parameter(position) => quote!(__tl::Hint::Parameter(#position)),
        Written::Conditional(name) => quote!(__tl::Hint::Conditional(#name)),
        Written::Varying(text) => quote!(__tl::Hint::Varying(#text)),
    }
}

pub fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__tl::None), |value| quote!(__tl::Some(#value)))
}

fn length(len: &Length, shapes: &mut Shapes<'_>) -> TokenStream {
    let mut of = |variant: TokenStream, Operand { ty, written }: &Operand| {
        let shape = syn::parse2(ty.clone()).map_or_else(syn::Error::into_compile_error, |ty| shapes.of(&ty));
        let hint = hint(written, shapes);
        quote!(&__tl::Length::#variant(#shape, #hint))
    };
    match len {
        Length::Value(value) => quote!(&__tl::Length::Value(const { #value as u64 })),
        Length::SizeOf(operand) => of(quote!(SizeOf), operand),
        Length::AlignOf(operand) => of(quote!(AlignOf), operand),
        Length::Binary(op, left, right) => {
            let op = Ident::new(&format!("{op:?}"), Span::call_site());
            let (left, right) = (length(left, shapes), length(right, shapes));
            quote!(&__tl::Length::Binary(__tl::Op::#op, #left, #right))
        }
        Length::Unknown(text) => quote!(&__tl::Length::Unknown(#text)),
    }
}

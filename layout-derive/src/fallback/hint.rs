//! What the way a type is written says, which rustc has forgotten by the time it gives the shape.

use layout_core::scalar::Scalar;
use layout_syntax::{is_pointer_like, known_number};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathSegment, Type};

use super::Shapes;
use super::claims::optional;
use super::shape::scalar;
use crate::emit;
use crate::native::Leaf;
use crate::spelling::{arguments, peel, spell, unraw};

/// A `layout_check::derived::Hint`. The first three hold under any arrays.
pub(super) enum Hint {
    /// A name that may be an alias; empty where no number can hide.
    Unknown(String),
    Literal,
    Scalar(Scalar),
    Other(TokenStream),
}

const NOTHING: Hint = Hint::Unknown(String::new());

impl ToTokens for Hint {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Unknown(name) => quote!(__tl::Hint::Unknown(#name)),
            Self::Literal => quote!(__tl::Hint::Literal),
            Self::Scalar(number) => {
                let number = scalar(*number);
                quote!(__tl::Hint::Scalar(#number))
            }
            Self::Other(variant) => quote!(__tl::Hint::#variant),
        });
    }
}

impl Shapes<'_> {
    /// For a type whose shape [`Shapes`] writes, and so takes from the resolver where it can.
    pub(super) fn hint(&mut self, ty: &Type) -> Hint {
        self.hint_of(ty, false)
    }

    /// The shape of a generic type's argument always comes from the trait.
    fn hint_of(&mut self, ty: &Type, is_argument: bool) -> Hint {
        let ty = peel(ty);
        if matches!(ty, Type::Array(_) | Type::Path(_) | Type::Macro(_))
            && let Leaf::Resolved { description, .. } = self.leaf(ty.to_token_stream())
        {
            let shape = emit::resolved(&description);
            return if is_argument { Hint::Other(quote!(Resolved(&#shape))) } else { Hint::Literal };
        }
        if let Some((name, stand_in)) = self.alias_for(ty) {
            self.open.push(name);
            let hint = self.hint_of(stand_in, is_argument);
            self.open.pop();
            return hint;
        }
        match ty {
            Type::Array(array) => match (self.hint_of(&array.elem, is_argument), self.length(&array.len)) {
                (leaf @ (Hint::Unknown(_) | Hint::Literal | Hint::Scalar(_)), None) => leaf,
                (element, length) => {
                    let length = optional(length);
                    Hint::Other(quote!(Array(&#element, #length)))
                }
            },
            Type::Slice(slice) => {
                let element = self.hint_of(&slice.elem, is_argument);
                Hint::Other(quote!(Array(&#element, __tl::None)))
            }
            Type::Path(path) if path.qself.is_none() => self.path(&path.path),
            Type::Path(_) | Type::Macro(_) | Type::Verbatim(_) => self.unknown(spell(ty.to_token_stream())),
            _ => NOTHING,
        }
    }

    fn unknown(&self, name: String) -> Hint {
        if self.options.assume_portable { Hint::Literal } else { Hint::Unknown(name) }
    }

    fn path(&mut self, path: &syn::Path) -> Hint {
        let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else { return NOTHING };
        let name = unraw(&last.ident);
        let parameter = self
            .parameters
            .iter()
            .position(|own| path.leading_colon.is_none() && *own == unraw(&first.ident));
        match (parameter, known_number(&name)) {
            (Some(position), _) if path.segments.len() == 1 => Hint::Other(quote!(Parameter(#position))),
            // An associated type is whatever its impl says.
            (Some(_), _) => self.unknown(name),
            _ if first.ident == "Self" => self.unknown(name),
            _ if arguments(last).next().is_some() => self.generic(name, last),
            (_, Some(number)) => Hint::Scalar(number),
            _ => self.unknown(name),
        }
    }

    fn generic(&mut self, name: String, segment: &PathSegment) -> Hint {
        if is_pointer_like(&name) {
            return NOTHING;
        }
        let arguments: Vec<_> = arguments(segment).map(|argument| self.argument(argument)).collect();
        match &arguments[..] {
            [Hint::Unknown(inner)] if inner.is_empty() && !self.options.assume_portable => NOTHING,
            _ if arguments.iter().all(|argument| matches!(argument, Hint::Literal)) => Hint::Literal,
            _ => {
                let arguments = quote!(&[#(#arguments),*]);
                let id = layout_core::text::hash(&arguments.to_string());
                Hint::Other(quote!(Generic(#name, #arguments, #id)))
            }
        }
    }

    fn argument(&mut self, argument: &GenericArgument) -> Hint {
        // A constant's name reads as a type's.
        let hint = if let GenericArgument::Type(ty) = argument { self.hint_of(ty, true) } else { NOTHING };
        if matches!(hint, Hint::Unknown(_)) && self.constant_varies(argument) {
            let text = spell(argument.to_token_stream());
            return Hint::Other(quote!(Varying(#text)));
        }
        hint
    }
}

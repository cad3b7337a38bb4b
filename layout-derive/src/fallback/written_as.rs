//! What the way a type is written says, which rustc has forgotten by the time it gives the shape.

use layout_core::scalar::Scalar;
use layout_syntax::{is_pointer_like, known_number};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathSegment, Type};

use super::Shapes;
use super::claims::optional;
use super::shape::{scalar, with_help};
use crate::emit;
use crate::spelling::{arguments, peel, spell, unraw};
use layout_build::resolver::Leaf;

/// A `layout_check::derived::WrittenAs`. The first three hold under any arrays.
pub(super) enum WrittenAs {
    /// A name that may be an alias; empty where no number can hide.
    Unknown(String),
    Literal,
    Scalar(Scalar),
    /// A name whose definition could not be read, and the cause.
    Unread(String, String),
    Other(TokenStream),
}

const NOTHING: WrittenAs = WrittenAs::Unknown(String::new());

impl ToTokens for WrittenAs {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Unknown(name) => quote!(__tl::WrittenAs::Unknown(#name)),
            Self::Unread(name, cause) => quote!(__tl::WrittenAs::Unread(#name, #cause)),
            Self::Literal => quote!(__tl::WrittenAs::Literal),
            Self::Scalar(number) => {
                let number = scalar(*number);
                quote!(__tl::WrittenAs::Scalar(#number))
            }
            Self::Other(variant) => quote!(__tl::WrittenAs::#variant),
        });
    }
}

impl Shapes<'_> {
    /// For a type whose shape [`Shapes`] writes, and so takes from the resolver where it can.
    pub(super) fn written_as(&mut self, ty: &Type) -> WrittenAs {
        self.written_as_in(ty, false)
    }

    /// The shape of a generic type's argument always comes from the trait.
    fn written_as_in(&mut self, ty: &Type, is_argument: bool) -> WrittenAs {
        let ty = peel(ty);
        if matches!(ty, Type::Array(_) | Type::Path(_) | Type::Macro(_))
            && let Leaf::Resolved { descriptions, .. } = self.leaf(ty.to_token_stream())
        {
            let shape = emit::resolved_by_module(&descriptions);
            return if is_argument {
                WrittenAs::Other(quote!(Resolved(&#shape)))
            } else {
                WrittenAs::Literal
            };
        }
        if let Some((name, declared_as)) = self.alias_for(ty) {
            self.open.push(name);
            let written_as = self.written_as_in(declared_as, is_argument);
            self.open.pop();
            return written_as;
        }
        match ty {
            Type::Array(array) => {
                match (self.written_as_in(&array.elem, is_argument), self.length(&array.len)) {
                    (leaf @ (WrittenAs::Unknown(_) | WrittenAs::Literal | WrittenAs::Scalar(_)), None) => {
                        leaf
                    }
                    (element, length) => {
                        let length = optional(length);
                        WrittenAs::Other(quote!(Array(&#element, #length)))
                    }
                }
            }
            Type::Slice(slice) => {
                let element = self.written_as_in(&slice.elem, is_argument);
                WrittenAs::Other(quote!(Array(&#element, __tl::None)))
            }
            Type::Path(_) | Type::Macro(_) | Type::Verbatim(_) => self.name(ty),
            _ => NOTHING,
        }
    }

    fn name(&mut self, ty: &Type) -> WrittenAs {
        let written_as = match ty {
            Type::Path(path) if path.qself.is_none() => self.path(&path.path),
            _ => self.unknown(spell(ty.to_token_stream())),
        };
        match (&written_as, self.leaf(ty.to_token_stream()).cause()) {
            (WrittenAs::Unknown(name), Some(cause)) if !name.is_empty() && self.sees_crate() => {
                let cause = with_help(cause, "mark the field `#[layout(as = …)]`, or add `assume_portable`");
                WrittenAs::Unread(name.clone(), cause)
            }
            _ => written_as,
        }
    }

    fn unknown(&self, name: String) -> WrittenAs {
        if self.options.assume_portable { WrittenAs::Literal } else { WrittenAs::Unknown(name) }
    }

    fn path(&mut self, path: &syn::Path) -> WrittenAs {
        let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else { return NOTHING };
        let name = unraw(&last.ident);
        let parameter = self
            .parameters
            .iter()
            .position(|own| path.leading_colon.is_none() && *own == unraw(&first.ident));
        match (parameter, known_number(&name)) {
            (Some(position), _) if path.segments.len() == 1 => WrittenAs::Other(quote!(Parameter(#position))),
            // An associated type is whatever its impl says.
            (Some(_), _) => self.unknown(name),
            _ if first.ident == "Self" => self.unknown(name),
            _ if arguments(last).next().is_some() => self.generic(name, last),
            // Where the source shows no definition of a name such as `size_t`, it may be anything.
            (_, Some(number))
                if !self.sees_source() || number.name() == name || name.starts_with(char::is_uppercase) =>
            {
                WrittenAs::Scalar(number)
            }
            _ => self.unknown(name),
        }
    }

    fn generic(&mut self, name: String, segment: &PathSegment) -> WrittenAs {
        if is_pointer_like(&name) {
            return NOTHING;
        }
        let arguments: Vec<_> = arguments(segment).map(|argument| self.argument(argument)).collect();
        match &arguments[..] {
            [WrittenAs::Unknown(inner)] if inner.is_empty() && !self.options.assume_portable => NOTHING,
            _ if arguments.iter().all(|argument| matches!(argument, WrittenAs::Literal)) => {
                WrittenAs::Literal
            }
            _ => {
                let arguments = quote!(&[#(#arguments),*]);
                let id = layout_core::text::hash(&arguments.to_string());
                WrittenAs::Other(quote!(Generic(#name, #arguments, #id)))
            }
        }
    }

    fn argument(&mut self, argument: &GenericArgument) -> WrittenAs {
        // A constant's name reads as a type's.
        let written_as =
            if let GenericArgument::Type(ty) = argument { self.written_as_in(ty, true) } else { NOTHING };
        if matches!(written_as, WrittenAs::Unknown(_) | WrittenAs::Unread(..)) {
            return self.constant_argument(argument).unwrap_or(written_as);
        }
        written_as
    }
}

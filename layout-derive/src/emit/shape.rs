//! The expression for a field type's shape.

use layout_core::scalar::Scalar;
use layout_syntax::source_file::Definition;
use layout_syntax::written::{Names, arguments, is_pointer_like, known_number, last_segment, peel, unraw};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, GenericArgument, Type};

/// Writes shapes for the types in one item.
pub struct Shapes<'a> {
    pub names: Names<'a>,
    /// The types that must implement `TargetLayout` for the item to.
    pub bounds: Vec<TokenStream>,
    /// Items that must accompany the shapes.
    pub items: TokenStream,
    /// Some shape needs the fallback trait in scope.
    has_probe: bool,
    /// The aliases being replaced.
    open: Vec<&'a str>,
}

impl<'a> Shapes<'a> {
    pub fn new(names: Names<'a>) -> Self {
        Self { names, bounds: Vec::new(), items: TokenStream::new(), has_probe: false, open: Vec::new() }
    }

    /// The items that what has been written so far needs beside it.
    pub fn take_items(&mut self) -> TokenStream {
        let mut items = std::mem::take(&mut self.items);
        if self.has_probe {
            items.extend(quote!(
                use __tl::Fallback as _;
            ));
        }
        items
    }

    /// For a field of type `ty` that is to be laid out as `stand_in`.
    pub fn standing_in(&mut self, ty: &Type, stand_in: &Type) -> TokenStream {
        let shape = self.in_attribute(stand_in);
        quote!(&__tl::Shape::stand_in::<#ty>(#shape))
    }

    pub fn of(&mut self, ty: &Type) -> TokenStream {
        self.shape(ty, false)
    }

    /// In an attribute, `c_ulong` and the like need no import.
    pub fn in_attribute(&mut self, ty: &Type) -> TokenStream {
        self.shape(ty, true)
    }

    fn shape(&mut self, ty: &Type, is_in_attribute: bool) -> TokenStream {
        let ty = peel(ty);
        if let Some((name, stand_in)) =
            self.names.alias_for(ty).filter(|(name, _)| !self.open.contains(&name.as_str()))
        {
            self.open.push(name);
            let shape = self.standing_in(ty, stand_in);
            self.open.pop();
            return shape;
        }
        let segment = last_segment(ty);
        let name = segment.map(|segment| unraw(&segment.ident)).unwrap_or_default();
        match (ty, known_number(&name)) {
            (Type::Array(array), _) => {
                let (element, len) = (self.shape(&array.elem, is_in_attribute), &array.len);
                // Only a literal or a constant can be promoted to `'static` along with the call.
                if matches!(len, Expr::Lit(_)) {
                    quote!(&__tl::array(#element, #len))
                } else {
                    quote!(&__tl::array(#element, const { #len }))
                }
            }
            (Type::FnPtr(_), _) => quote!(__tl::FUNCTION),
            (Type::Ptr(_) | Type::Reference(_), _) => quote!(<#ty as __tl::TargetLayout>::SHAPE),
            _ if self.names.parameters.contains(&name) => self.bounded(ty),
            (_, Some(scalar)) if is_in_attribute && !name.starts_with(char::is_uppercase) => number(scalar),
            (_, Some(scalar)) if scalar.name() == name => quote!(<#ty as __tl::TargetLayout>::SHAPE),
            _ if matches!(option_of(ty), Some(Type::FnPtr(_))) => quote!(&__tl::Shape::pointer::<#ty>()),
            _ if !is_any_pointer(ty) && self.mentions_parameter(ty.to_token_stream()) => self.bounded(ty),
            _ => self.probe(ty, &name),
        }
    }

    fn bounded(&mut self, ty: &Type) -> TokenStream {
        self.bounds.push(ty.to_token_stream());
        quote!(<#ty as __tl::TargetLayout>::SHAPE)
    }

    /// A type that may lack an impl gets a shape that says so, and with it our error, not rustc's.
    fn probe(&mut self, ty: &Type, name: &str) -> TokenStream {
        self.has_probe = true;
        let is_bare = matches!(ty, Type::Path(path) if path.path.get_ident().is_some());
        match self.names.scope.as_ref().filter(|_| is_bare).and_then(|scope| scope.find(name, false)) {
            Some((Definition::Item, _)) => quote!(__tl::Probe::<#ty>::SHAPE),
            _ => quote!(__tl::Probe::<#ty>::SHAPE.or(__tl::FunctionProbe::<#ty, _>::SHAPE)),
        }
    }

    fn mentions_parameter(&self, tokens: TokenStream) -> bool {
        !self.names.parameters.is_empty()
            && tokens.into_iter().any(|token| match token {
                TokenTree::Ident(ident) => ident == "Self" || self.names.parameters.contains(&unraw(&ident)),
                TokenTree::Group(group) => self.mentions_parameter(group.stream()),
                _ => false,
            })
    }
}

fn option_of(ty: &Type) -> Option<&Type> {
    match arguments(last_segment(ty).filter(|segment| segment.ident == "Option")?).next()? {
        GenericArgument::Type(inner) => Some(peel(inner)),
        _ => None,
    }
}

/// Whether `ty` has an impl whatever its pointee is.
fn is_any_pointer(ty: &Type) -> bool {
    let ty = option_of(ty).unwrap_or(ty);
    matches!(ty, Type::Reference(_))
        || last_segment(ty).is_some_and(|segment| is_pointer_like(&unraw(&segment.ident)))
}

pub fn scalar(scalar: Scalar) -> TokenStream {
    let variant = Ident::new(&format!("{scalar:?}"), Span::call_site());
    quote!(__tl::Scalar::#variant)
}

pub fn number(number: Scalar) -> TokenStream {
    let number = scalar(number);
    quote!(&__tl::Shape::number(#number))
}

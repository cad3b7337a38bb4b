//! The expression for a written type's shape.

use std::sync::Arc;

use layout_core::scalar::Scalar;
use layout_model::collections::Map;
use layout_syntax::{ItemLocation, is_pointer_like, known_number};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Type};

use crate::emit::{self, lex};
use crate::options::Options;
use crate::resolver;
use crate::spelling::{last_segment, mentions, option_of, peel, source, spell, unraw};
use layout_build::keys::{Diagnostic, Spot};
use layout_build::resolver::{Leaf, Question, TypeOrigin};

/// Writes shapes for the types in one item.
pub struct Shapes<'a> {
    pub(super) options: &'a Options,
    /// The item's type and const parameters, in order.
    pub(super) parameters: &'a [String],
    pub(super) question: Arc<Question>,
    locations: Arc<[ItemLocation]>,
    leaves: Map<String, Leaf>,
    /// The field in hand.
    pub(super) field: Option<String>,
    /// The names in `aliases(…)` that are being replaced.
    pub(super) open: Vec<&'a str>,
    /// Some shape needs the fallback trait in scope.
    has_probe: bool,
    /// The types that must implement `TargetLayout` for the item to.
    pub bounds: Vec<TokenStream>,
    /// What the keys of the generic types that were resolved have found.
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Shapes<'a> {
    pub fn new(
        options: &'a Options,
        parameters: &'a [String],
        locations: Vec<ItemLocation>,
        question: Arc<Question>,
    ) -> Self {
        let (leaves, open, bounds, diagnostics) = Default::default();
        Self {
            options,
            parameters,
            question,
            locations: locations.into(),
            leaves,
            field: None,
            open,
            has_probe: false,
            bounds,
            diagnostics,
        }
    }

    /// The items that what has been written so far needs beside it.
    pub fn items(&self) -> TokenStream {
        let files = resolver::ask(|krate| krate.unwatched(&[])).unwrap_or_default();
        let import = self.has_probe.then(|| {
            quote!(
                use __tl::Fallback as _;
            )
        });
        emit::watch(&files).into_iter().chain(import.into_iter().flatten()).collect()
    }

    /// Whether the resolver can look names up where the item is.
    pub(super) fn sees_source(&self) -> bool {
        !self.locations.is_empty()
    }

    /// Whether it can look them up in all of the crate.
    pub(super) fn sees_crate(&self) -> bool {
        self.locations.iter().any(|location| !location.is_detached())
    }

    /// What the resolver makes of a type that has none of the item's parameters.
    pub(super) fn leaf(&mut self, ty: TokenStream) -> Leaf {
        let is_closed = !self.locations.is_empty() && !self.mentions_parameter(ty.clone());
        let Some(text) = source(ty.clone()).filter(|_| is_closed) else { return Leaf::default() };
        if let Some(known) = self.leaves.get(&text) {
            return known.clone();
        }
        let name = self
            .field
            .as_ref()
            .map_or_else(|| spell(ty), |field| format!("{}::{field}.", self.question.name));
        let locations = self.locations.clone();
        let question = self.question.clone();
        let asked = text.clone();
        let (leaf, diagnostics) = resolver::ask(move |krate| {
            let hints = if let TypeOrigin::Call { keys, .. } = &question.origin { keys } else { "" };
            krate.leaf(&locations, &asked, &name, &question.keys, hints, question.claims.named)
        })
        .unwrap_or_default();
        let spot = self.field.clone().map_or(Spot::Name, Spot::Field);
        self.diagnostics.extend(
            diagnostics.into_iter().map(|diagnostic| Diagnostic { spot: spot.clone(), ..diagnostic }),
        );
        self.leaves.insert(text, leaf.clone());
        leaf
    }

    pub(super) fn slot(&mut self, ty: &Type) -> TokenStream {
        let shape = self.shape(ty, false);
        let written_as = self.written_as(ty);
        quote!(__tl::Slot(#shape, #written_as))
    }

    /// For a field of type `ty` that is to be laid out as `declared_as`.
    pub(super) fn shape_declared_as(&mut self, ty: &Type, declared_as: &Type) -> TokenStream {
        let shape = self.shape(declared_as, true);
        quote!(&__tl::Shape::declared_as::<#ty>(#shape))
    }

    /// In an attribute, `c_ulong` and the like need no import.
    fn shape(&mut self, ty: &Type, is_in_attribute: bool) -> TokenStream {
        let ty = peel(ty);
        let is_pointer =
            matches!(option_of(ty).unwrap_or(ty), Type::FnPtr(_) | Type::Ptr(_) | Type::Reference(_));
        match if is_pointer { Leaf::default() } else { self.leaf(ty.to_token_stream()) } {
            Leaf::Resolved { descriptions, is_unsized, .. } => {
                let shape = emit::resolved_by_module(&descriptions);
                if is_unsized || is_in_attribute {
                    quote!(&#shape)
                } else {
                    quote!(&__tl::Shape::declared_as::<#ty>(&#shape))
                }
            }
            Leaf::AroundSlot { description, .. } if !is_in_attribute && self.alias_for(ty).is_none() => {
                let shape = emit::resolved(&description);
                let inner = self.as_written(ty, false);
                let written_as = self.written_as(ty);
                quote!(&#shape.around_slot(&[__tl::Slot(#inner, #written_as)]))
            }
            _ => self.as_written(ty, is_in_attribute),
        }
    }

    fn as_written(&mut self, ty: &Type, is_in_attribute: bool) -> TokenStream {
        if let Some((name, declared_as)) = self.alias_for(ty) {
            self.open.push(name);
            let shape = self.shape_declared_as(ty, declared_as);
            self.open.pop();
            return shape;
        }
        let name = last_segment(ty).map(|segment| unraw(&segment.ident)).unwrap_or_default();
        match (ty, known_number(&name)) {
            (Type::Array(array), _) => {
                let element = self.shape(&array.elem, is_in_attribute);
                let len = &array.len;
                // Only a literal or a constant can be promoted to `'static` along with the call.
                let len = if matches!(len, Expr::Lit(_)) { quote!(#len) } else { quote!(const { #len }) };
                quote!(&__tl::Shape::array(#element, #len))
            }
            (Type::Slice(slice), _) => {
                let element = self.shape(&slice.elem, is_in_attribute);
                quote!(&__tl::Shape::array(#element, 0))
            }
            (Type::FnPtr(_), _) => quote!(__tl::FUNCTION),
            (Type::Ptr(_) | Type::Reference(_), _) => quote!(<#ty as __tl::TargetLayout>::SHAPE),
            _ if name == "str" => quote!(&__tl::Shape::array(&__tl::Shape::scalar(__tl::Scalar::U8), 0)),
            (_, Some(number)) if is_in_attribute && !name.starts_with(char::is_uppercase) => {
                let number = scalar(number);
                quote!(&__tl::Shape::number(#number))
            }
            _ if matches!(option_of(ty), Some(Type::FnPtr(_))) => quote!(&__tl::Shape::pointer::<#ty>()),
            _ if !is_any_pointer(ty) && self.mentions_parameter(ty.to_token_stream()) => {
                self.bounds.push(ty.to_token_stream());
                quote!(<#ty as __tl::TargetLayout>::SHAPE)
            }
            // A type that may lack an impl gets a shape that says so, and with it our error, not rustc's.
            _ => {
                self.has_probe = true;
                let shape = quote!(__tl::Probe::<#ty>::SHAPE.or(__tl::FunctionProbe::<#ty, _>::SHAPE));
                match self.leaf(ty.to_token_stream()).cause() {
                    Some(cause) => {
                        let cause = with_help(cause, NOT_READ);
                        quote!(&#shape.unless_derived(#cause))
                    }
                    None => shape,
                }
            }
        }
    }

    /// What `aliases(…)` says that this type is, unless that is being read.
    pub(super) fn alias_for(&self, ty: &Type) -> Option<&'a (String, Type)> {
        let name = unraw(&last_segment(ty).filter(|segment| segment.arguments.is_none())?.ident);
        self.options.aliases.iter().find(|(alias, _)| *alias == name && !self.open.contains(&alias.as_str()))
    }

    pub(super) fn mentions_parameter(&self, tokens: TokenStream) -> bool {
        !self.parameters.is_empty()
            && mentions(tokens, &|name| name == "Self" || self.parameters.iter().any(|own| own == name))
    }
}

const NOT_READ: &str =
    "derive `TargetLayout` for its type, or mark the field `#[layout(as = …)]` or `#[layout(opaque)]`";

/// A cause, with this fix unless it has its own.
pub(super) fn with_help(cause: &str, fix: &str) -> String {
    if cause.contains("\nhelp: ") { cause.into() } else { format!("{cause}\nhelp: {fix}") }
}

/// Whether `ty` has an impl whatever its pointee is.
fn is_any_pointer(ty: &Type) -> bool {
    let ty = option_of(ty).unwrap_or(ty);
    matches!(ty, Type::Reference(_))
        || last_segment(ty).is_some_and(|segment| is_pointer_like(&unraw(&segment.ident)))
}

pub(super) fn scalar(scalar: Scalar) -> TokenStream {
    lex(&format!("__tl::Scalar::{scalar:?}"))
}

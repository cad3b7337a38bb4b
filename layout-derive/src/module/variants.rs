//! The module's types as they are on other targets, written out as shapes.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use layout_check::derived::encoding::class;
use layout_core::Target;
use layout_core::record::Repr;
use layout_model::{Member, Tag, Type, TypeKind, Unresolved};
use layout_syntax::inline_module;
use layout_syntax::written::Written;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::conditions::CfgOption;
use super::rewrite::OPAQUE;
use crate::emit::record::{Field, Origin, Record};
use crate::emit::shape::{Shapes, scalar};

/// A module's types on one target, by path.
pub type Types = HashMap<String, Result<Arc<Type>, Unresolved>>;

/// Resolves a module once for all the targets that it cannot tell apart.
pub struct Resolutions<'a> {
    source: TokenStream,
    options: &'a [CfgOption],
    /// The options that this build sets, other than the target's.
    set: Vec<(String, Option<String>)>,
    by_triple: HashMap<&'static str, Rc<Types>>,
    by_behaviour: HashMap<(u8, Vec<bool>), Rc<Types>>,
}

impl<'a> Resolutions<'a> {
    pub fn new(source: TokenStream, options: &'a [CfgOption], is_set: impl Fn(usize) -> bool) -> Self {
        let set =
            options.iter().enumerate().filter(|(index, option)| !option.is_the_targets() && is_set(*index));
        let set = set.map(|(_, option)| option.key()).collect();
        Self { source, options, set, by_triple: HashMap::new(), by_behaviour: HashMap::new() }
    }

    pub fn on(&mut self, target: &'static Target) -> Rc<Types> {
        let Self { source, options, set, by_triple, by_behaviour } = self;
        let resolve = || {
            let is_set = |name: &str, value: Option<&str>| {
                set.iter().any(|(own, own_value)| own == name && own_value.as_deref() == value)
            };
            Rc::new(
                inline_module(source.clone(), target, &is_set)
                    .types
                    .into_iter()
                    .map(|named| (named.path, named.ty))
                    .collect(),
            )
        };
        let shared = || {
            let behaviour = (class(target).0, options.iter().map(|option| option.holds_on(target)).collect());
            by_behaviour.entry(behaviour).or_insert_with(resolve).clone()
        };
        by_triple.entry(target.triple()).or_insert_with(shared).clone()
    }
}

/// Writes one constant for each distinct record, however many targets have it.
pub struct Variants<'a> {
    pub shapes: Shapes<'a>,
    /// Each field's `c_name`, by its type's name and its own.
    pub c_names: HashMap<(String, String), String>,
    by_address: HashMap<*const Type, Ident>,
    by_contents: HashMap<String, Ident>,
}

impl<'a> Variants<'a> {
    pub fn new(shapes: Shapes<'a>) -> Self {
        Self { shapes, c_names: HashMap::new(), by_address: HashMap::new(), by_contents: HashMap::new() }
    }

    /// The resolver has bounded the nesting, and `Resolutions` keeps every type alive.
    pub fn shape(&mut self, ty: &Arc<Type>) -> (TokenStream, Written) {
        let plain = |shape| (shape, Written::NOTHING);
        match &ty.kind {
            TypeKind::Scalar(number) => plain(scalar_shape(*number)),
            TypeKind::Atomic(number) => {
                let number = scalar(*number);
                plain(quote!(&__tl::Shape::atomic(__tl::Shape::scalar(#number))))
            }
            TypeKind::Marker => plain(quote!(&__tl::Shape::MARKER)),
            TypeKind::Array { element, len } => {
                let (element, written) = self.shape(element);
                (quote!(&__tl::Shape::array(#element, #len)), written.in_array(None))
            }
            TypeKind::Foreign(text) if text.ends_with(OPAQUE) => plain(quote!(&__tl::Shape::opaque::<u8>())),
            TypeKind::Foreign(text) => match syn::parse_str(text) {
                Ok(foreign) => (self.shapes.in_attribute(&foreign), self.shapes.names.read(&foreign)),
                Err(_) => plain(quote!(&__tl::Shape::not_derived::<()>())),
            },
            TypeKind::Record { .. } | TypeKind::Enum { .. } => {
                if !self.by_address.contains_key(&Arc::as_ptr(ty)) {
                    let constant = self.constant(ty);
                    self.by_address.insert(Arc::as_ptr(ty), constant);
                }
                plain(self.by_address[&Arc::as_ptr(ty)].to_token_stream())
            }
        }
    }

    fn constant(&mut self, ty: &Type) -> Ident {
        let (repr, fields) = match &ty.kind {
            TypeKind::Enum { tag, align, variants } => {
                let values = variants.iter().map(|variant| variant.value);
                let shape = match tag {
                    Tag::C => quote!(&__tl::Shape::c_enum(&__tl::EnumValues::new(&[#(#values),*]))),
                    Tag::Int(number) => scalar_shape(*number),
                };
                (
                    Repr { align: *align, ..Repr::STRUCT },
                    vec![Field::new("tag", "its tag", shape, Written::NOTHING)],
                )
            }
            TypeKind::Record { repr, members } => {
                (*repr, members.iter().map(|member| self.field(ty, member)).collect())
            }
            _ => (Repr::STRUCT, Vec::new()),
        };
        let contents = format!("{} {repr:?} {fields:?}", ty.name);
        if let Some(constant) = self.by_contents.get(&contents) {
            return constant.clone();
        }
        let origin = Origin { is_enum: matches!(ty.kind, TypeKind::Enum { .. }), ..Origin::default() };
        let shape = Record { name: ty.name.clone(), repr, fields, origin }.modelled(&mut self.shapes);
        let constant = format_ident!("__SHAPE_{}", self.by_contents.len());
        self.shapes.items.extend(quote!(const #constant: &__tl::Shape = #shape;));
        self.by_contents.insert(contents, constant.clone());
        constant
    }

    fn field(&mut self, ty: &Type, member: &Member) -> Field {
        let (shape, written) = self.shape(&member.ty);
        let base_name = ty.name.split('<').next().unwrap_or_default().to_owned();
        let c_name = self.c_names.get(&(base_name, member.name.clone())).cloned();
        Field { c_name, ..Field::new(&member.name, &member.written, shape, written) }
    }
}

fn scalar_shape(number: layout_core::scalar::Scalar) -> TokenStream {
    let number = scalar(number);
    quote!(&__tl::Shape::scalar(#number))
}

//! The call that builds a record's shape.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use layout_check::derived::encoding::{
    C_NAME_SEPARATOR, Head, LISTED_HINT, SEPARATOR, TIGHT_ARRAY_LEN, TIGHT_SIZE, TIGHT_STORAGE,
};
use layout_core::record::{Extent, RecordBuilder, RecordRules, Repr};
use layout_core::scalar::Scalar;
use layout_core::{Align, Size};
use layout_syntax::written::{Names, Written};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{Expr, ExprLit, Lit, Type, TypeArray};

use super::hint::{code, hint};
use super::lex;
use super::shape::Shapes;

#[derive(Debug)]
pub enum Code {
    /// For `lex`.
    Text(String),
    Tokens(TokenStream),
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    /// Its type, as written.
    pub text: String,
    pub c_name: Option<String>,
    pub shape: Code,
    pub written: Written,
    /// Its primitive and how many, if a tight struct may have this field.
    pub numbers: Option<(Scalar, u64)>,
}

impl Field {
    pub fn new(name: &str, text: &str, shape: TokenStream, written: Written) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            c_name: None,
            shape: Code::Tokens(shape),
            written,
            numbers: None,
        }
    }

    /// A primitive or a short array of one, as most fields are, at less cost than any other.
    pub fn simple(name: &str, ty: &Type, names: &Names<'_>) -> Option<Self> {
        let (scalar, len) = match ty {
            Type::Array(TypeArray { elem, len: Expr::Lit(ExprLit { lit: Lit::Int(len), .. }), .. }) => {
                (names.primitive(elem)?, Some(len.base10_parse::<u16>().ok()?))
            }
            _ => (names.primitive(ty)?, None),
        };
        let element = scalar.name();
        let (text, shape) = match len {
            None => (element.to_owned(), format!("<{element} as __tl::TargetLayout>::SHAPE")),
            Some(len @ (0..=16 | 32 | 64 | 128 | 256)) => {
                (format!("[{element}; {len}]"), format!("__tl::Arrays::<{element}>::OF_{len}"))
            }
            Some(_) => return None,
        };
        let count =
            len.map_or(Some(1), |len| (2..=TIGHT_ARRAY_LEN).contains(&len.into()).then_some(len.into()));
        let numbers = count.map(|count| (scalar, count));
        Some(Self {
            name: name.into(),
            text,
            c_name: None,
            shape: Code::Text(shape),
            written: Written::Scalar(scalar),
            numbers,
        })
    }
}

/// What the records of one item have in common.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    pub is_generic: bool,
    pub is_enum: bool,
    pub condition: Option<&'a str>,
    pub place: &'a str,
}

pub struct Record<'a> {
    pub name: String,
    pub repr: Repr,
    pub fields: Vec<Field>,
    pub origin: Origin<'a>,
}

impl Record<'_> {
    /// For the type `Self`, whose real offsets are the expressions in `offsets`.
    pub fn real(&self, offsets: &str, claims: &TokenStream, shapes: &mut Shapes<'_>) -> TokenStream {
        let (description, hints) = self.parts(shapes);
        let (function, rest) = (lex("&__tl::record::<Self>"), lex(&format!(", &[{offsets}],")));
        quote!(#function(#description #rest #hints, #claims))
    }

    /// For a record that is no Rust type of its own.
    pub fn modelled(&self, shapes: &mut Shapes<'_>) -> TokenStream {
        let (description, hints) = self.parts(shapes);
        quote!(&__tl::modelled_record(#description, #hints))
    }

    /// The field sizes and the set of storage of a tight struct, as `layout_check::derived::tight`
    /// describes it. No target can move its fields.
    pub fn tight(&self) -> Option<(Vec<u8>, usize)> {
        let Origin { is_generic: false, is_enum: false, condition: None, .. } = self.origin else {
            return None;
        };
        let rules = RecordRules::plain(TIGHT_SIZE);
        let (mut builder, mut sizes, mut storage, mut end) =
            (RecordBuilder::new(&rules, self.repr), Vec::new(), 0, 0);
        for field in &self.fields {
            let (scalar, count) = field.numbers?;
            let width = scalar.fixed_size()?;
            let placement =
                builder.push(&Extent::new(Size::from_bytes(width * count), Align::from_bytes(width)?));
            if placement.offset.bytes() != end {
                return None;
            }
            end += placement.size.bytes();
            sizes.push(u8::try_from(placement.size.bytes()).ok()?);
            storage |= TIGHT_STORAGE
                .iter()
                .position(|own| own.storage() == scalar.storage())
                .map_or(0, |bit| 1 << bit);
        }
        (self.repr == Repr::STRUCT && end > 0 && builder.finish().ok()?.size().bytes() == end)
            .then_some((sizes, storage))
    }

    /// As `real`, for a tight struct.
    pub fn real_tight(
        &self,
        (sizes, storage): &(Vec<u8>, usize),
        offsets: &str,
        claims: &TokenStream,
    ) -> TokenStream {
        let (head, text, codes) = self.description();
        let (codes, sizes) = (Literal::byte_string(&codes), Literal::byte_string(sizes));
        let (function, rest) = (lex("&__tl::tight::<Self>"), lex(&format!(", {storage}, &[{offsets}],")));
        quote!(#function(#head, #text, #codes, #sizes #rest #claims))
    }

    /// As a field of another record, with the same generic parameters.
    pub fn into_field(self, name: &str, shapes: &mut Shapes<'_>) -> Field {
        let parameters = (0..shapes.names.parameters.len()).map(Written::Parameter).collect();
        let written = if self.origin.is_generic {
            Written::Generic(self.name.clone(), parameters)
        } else {
            Written::NOTHING
        };
        Field::new(name, &self.name, self.modelled(shapes), written)
    }

    /// Its head, its text and its fields' codes.
    fn description(&self) -> (Literal, String, Vec<u8>) {
        let mut text = self.name.clone();
        let mut add = |separator: char, column: &str| {
            text.push(separator);
            text.push_str(column);
        };
        for field in &self.fields {
            add(SEPARATOR, &field.name);
            add(SEPARATOR, &field.text);
            if let Some(c_name) = &field.c_name {
                add(C_NAME_SEPARATOR, c_name);
            }
        }
        if let Some(condition) = self.origin.condition {
            add(SEPARATOR, condition);
        }
        let Origin { is_generic, is_enum, condition, place } = self.origin;
        let head = Head {
            repr: self.repr,
            is_generic,
            is_enum,
            is_conditional: condition.is_some(),
            seed: seed(place, &text),
        };
        (
            Literal::u64_unsuffixed(head.encode()),
            text,
            self.fields.iter().map(|field| code(&field.written)).collect(),
        )
    }

    fn parts(&self, shapes: &mut Shapes<'_>) -> (TokenStream, TokenStream) {
        let (head, text, codes) = self.description();
        let hints = if codes.contains(&LISTED_HINT) {
            let each = self.fields.iter().map(|field| hint(&field.written, shapes));
            quote!(&[#(#each),*])
        } else {
            lex("__tl::NO_HINTS")
        };
        let (codes, fields) = (Literal::byte_string(&codes), self.field_shapes());
        (quote!(#head, #text, #codes, &[#fields]), hints)
    }

    fn field_shapes(&self) -> TokenStream {
        let (mut shapes, mut text) = (TokenStream::new(), String::new());
        for field in &self.fields {
            match &field.shape {
                Code::Text(shape) => text.extend([shape, ","]),
                Code::Tokens(shape) => shapes.extend([lex(&std::mem::take(&mut text)), quote!(#shape,)]),
            }
        }
        shapes.extend([lex(&text)]);
        shapes
    }
}

/// A number that no other record has, even one that a macro made from the same tokens.
fn seed(place: &str, text: &str) -> u64 {
    thread_local!(static USES: RefCell<BTreeMap<u64, u64>> = RefCell::default());
    static CRATE: LazyLock<String> = LazyLock::new(|| {
        let variables = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"];
        variables.iter().filter_map(|variable| std::env::var(variable).ok()).collect()
    });

    let mut hasher = DefaultHasher::new();
    (&*CRATE, place, text).hash(&mut hasher);
    USES.with_borrow_mut(|uses| *uses.entry(hasher.finish()).and_modify(|count| *count += 1).or_default())
        .hash(&mut hasher);
    hasher.finish()
}

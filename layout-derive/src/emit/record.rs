//! The call that builds a record's shape.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use layout_core::derived::encoding::{C_NAME_SEPARATOR, Head, LISTED_HINT, SEPARATOR};
use layout_core::record::Repr;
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
    /// The width and the count of its numbers, if both are the same on every target.
    pub fixed: Option<(u64, u64)>,
}

impl Field {
    pub fn new(name: &str, text: &str, shape: TokenStream, written: Written) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            c_name: None,
            shape: Code::Tokens(shape),
            written,
            fixed: None,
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
        let fixed = scalar.fixed_size().map(|width| (width, len.map_or(1, u64::from)));
        Some(Self {
            name: name.into(),
            text,
            c_name: None,
            shape: Code::Text(shape),
            written: Written::Scalar(scalar),
            fixed,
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

    /// Whether each field is a fixed-width number at a multiple of its width: where
    /// every target puts it.
    pub fn is_tight(&self) -> bool {
        let place = |end: u64, field: &Field| {
            let (width, len) = field.fixed.filter(|(width, _)| end.is_multiple_of(*width))?;
            Some(end + width * len)
        };
        self.fields.iter().try_fold(0, place).is_some()
    }

    /// As a field of another record, with the same generic parameters.
    pub fn into_field(self, name: &str, shapes: &mut Shapes<'_>) -> Field {
        let parameters = (0..shapes.names.parameters.len()).map(Written::Parameter).collect();
        let written = if self.origin.is_generic {
            Written::Generic(self.name.clone(), parameters)
        } else {
            Written::Unknown(String::new())
        };
        Field::new(name, &self.name, self.modelled(shapes), written)
    }

    fn parts(&self, shapes: &mut Shapes<'_>) -> (TokenStream, TokenStream) {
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
        let codes: Vec<u8> = self.fields.iter().map(|field| code(&field.written)).collect();
        let hints = if codes.contains(&LISTED_HINT) {
            let each = self.fields.iter().map(|field| hint(&field.written, shapes));
            quote!(&[#(#each),*])
        } else {
            lex("__tl::NO_HINTS")
        };

        let Origin { is_generic, is_enum, condition, place } = self.origin;
        let head = Head {
            repr: self.repr,
            is_generic,
            is_enum,
            is_conditional: condition.is_some(),
            seed: seed(place, &text),
        };
        let (head, codes, fields) =
            (Literal::u64_unsuffixed(head.encode()), Literal::byte_string(&codes), self.field_shapes());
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

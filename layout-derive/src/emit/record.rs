//! The call that builds a record's shape.

use layout_core::derived::encoding::{C_NAME_SEPARATOR, Head, LISTED_HINT, SEPARATOR};
use layout_core::record::Repr;
use layout_syntax::written::Written;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::hint::{code, hint};
use super::shape::Shapes;

pub struct Field {
    pub name: String,
    /// Its type, as written.
    pub text: String,
    pub c_name: Option<String>,
    pub shape: TokenStream,
    pub written: Written,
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
    pub fn real(&self, offsets: &TokenStream, claims: &TokenStream, shapes: &mut Shapes<'_>) -> TokenStream {
        let (description, hints) = self.parts(shapes);
        quote!(&__tl::record::<Self>(#description, &[#offsets], #hints, #claims))
    }

    /// For a record that is no Rust type of its own.
    pub fn modelled(&self, shapes: &mut Shapes<'_>) -> TokenStream {
        let (description, hints) = self.parts(shapes);
        quote!(&__tl::modelled_record(#description, #hints))
    }

    /// As a field of another record, with the same generic parameters.
    pub fn into_field(self, name: &str, shapes: &mut Shapes<'_>) -> Field {
        let parameters = (0..shapes.names.parameters.len()).map(Written::Parameter).collect();
        let written = if self.origin.is_generic {
            Written::Generic(self.name.clone(), parameters)
        } else {
            Written::Unknown(String::new())
        };
        Field { name: name.to_owned(), shape: self.modelled(shapes), text: self.name, c_name: None, written }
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
        let mut identity = format!("{text}{}{}", self.origin.place, String::from_utf8_lossy(&codes));
        let mut hints = quote!(__tl::NO_HINTS);
        if codes.contains(&LISTED_HINT) {
            let each = self.fields.iter().map(|field| hint(&field.written, shapes));
            hints = quote!(&[#(#each),*]);
            identity += &hints.to_string();
        }

        let Origin { is_generic, is_enum, condition, .. } = self.origin;
        let seed = layout_core::text::hash(&identity);
        let head = Literal::u64_unsuffixed(
            Head { repr: self.repr, is_generic, is_enum, is_conditional: condition.is_some(), seed }.encode(),
        );
        let (codes, fields) = (Literal::byte_string(&codes), self.fields.iter().map(|field| &field.shape));
        (quote!(#head, #text, #codes, &[#(#fields),*]), hints)
    }
}

//! What the item's file shows that its tokens do not.

use layout_syntax::source_file::{Position, Scope, condition_in_body, outline_of};
use proc_macro2::Span;
use syn::{Data, DeriveInput, Fields};

#[derive(Default)]
pub struct Surroundings {
    pub scope: Option<Scope>,
    /// An attribute that may give the item another layout on another target.
    pub condition: Option<String>,
    /// Its file, to tell it from others with the same text.
    pub place: String,
}

impl Surroundings {
    pub fn of_item(input: &DeriveInput) -> Self {
        let (keyword, body) = match &input.data {
            Data::Struct(data) => match &data.fields {
                Fields::Named(fields) => (data.struct_token.span, fields.brace_token.span.join()),
                Fields::Unnamed(fields) => (data.struct_token.span, fields.paren_token.span.join()),
                Fields::Unit => (data.struct_token.span, data.struct_token.span),
            },
            Data::Enum(data) => (data.enum_token.span, data.brace_token.span.join()),
            Data::Union(data) => (data.union_token.span, data.fields.brace_token.span.join()),
        };
        let (mut found, is_written_out) = Self::at(input.ident.span());
        if !is_written_out || found.scope.is_none() {
            // A macro put it together, or there is no file: each part may still show something.
            let from_body = || condition_in_body(&body.source_text()?);
            found.condition = found.condition.or_else(|| Self::at(keyword).0.condition).or_else(from_body);
        }
        found
    }

    /// Also says whether an item of the file has its name or keyword at `span`.
    pub fn at(span: Span) -> (Self, bool) {
        if !proc_macro::is_available() {
            return (Self::default(), false);
        }
        let span = span.unwrap();
        let position = Position { line: span.line(), column: span.column() };
        let Some(outline) = span.local_file().and_then(|path| outline_of(&path)) else {
            return (Self::default(), false);
        };
        let item = outline.item_at(position);
        let (condition, is_item) = (item.and_then(|item| item.condition.clone()), item.is_some());
        let place = span.file();
        (Self { scope: Scope::at(outline, position), condition, place }, is_item)
    }
}

//! The signatures of functions and of function pointers.

use super::expressions::each;
use super::types::{self, Type};
use super::{declarations, items};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Parsed, TokenKind, Tokens};

pub struct Signature<'a> {
    pub inputs: Vec<Input<'a>>,
    pub output: Option<(Type, Cursor<'a>)>,
}

pub struct Input<'a> {
    pub attributes: Vec<Tokens>,
    pub name: Option<Symbol>,
    /// `None` for `...`.
    pub ty: Option<Type>,
    pub written: Cursor<'a>,
}

/// Passes qualifiers, as far as `fn`, `static` or a block. Gives what follows `extern`, if that is
/// among them: a string, or nothing.
pub fn convention<'a>(cursor: &mut Cursor<'a>) -> Option<Cursor<'a>> {
    let mut found = None;
    while let Some(TokenKind::Word(qualifier @ (word::UNSAFE | word::SAFE | word::CONST | word::EXTERN))) =
        cursor.peek()
    {
        cursor.bump();
        let start = *cursor;
        if let Some(TokenKind::Literal(_) | TokenKind::Group(Delimiter::Fragment(_), _)) = cursor.peek() {
            cursor.bump();
        }
        found = found.or((qualifier == word::EXTERN).then(|| start.up_to(*cursor)));
    }
    found
}

/// What follows a function's name, or a function pointer's `fn`.
pub fn signature(mut cursor: Cursor<'_>) -> Parsed<Signature<'_>> {
    if !declarations::parameters(&mut cursor)?.1.is_empty() {
        return cursor.error("no generic parameters");
    }
    let Some(inside) = cursor.group(Delimiter::Paren) else { return cursor.error("`(`") };
    let inputs = each(inside, input)?;
    let start = cursor.skipped().skipped();
    let output = types::return_type(&mut cursor)?.map(|ty| (ty, start.up_to(cursor)));
    Ok(Signature { inputs, output })
}

fn input<'a>(cursor: &mut Cursor<'a>) -> Parsed<Input<'a>> {
    let attributes = items::kept_attributes(cursor);
    let start = *cursor;
    // A pattern ends at the first lone colon, if there is one before the type ends.
    let mut colon = start;
    let mut name = None;
    while !colon.is_empty() && !colon.is(b',') && !colon.is(b'<') && !colon.is_operator(":") {
        name = { colon }.word();
        colon.bump_tree();
    }
    let ty = if colon.eat_operator(":") {
        *cursor = colon;
        (!cursor.eat_operator("...")).then(|| types::ty(cursor)).transpose()?
    } else if name == Some(word::SELF) {
        *cursor = colon;
        Some(receiver(start.up_to(colon)))
    } else {
        name = None;
        (!cursor.eat_operator("...")).then(|| types::ty(cursor)).transpose()?
    };
    Ok(Input { attributes, name, ty, written: start.up_to(*cursor) })
}

/// The type of `self`, `&self` or `&mut self`.
fn receiver(written: Cursor<'_>) -> Type {
    let segments = vec![types::Segment::plain(word::SELF_TYPE)];
    let this =
        Type::Path(types::Path { root: types::Root::Relative, segments, position: written.position() });
    match (written.is(b'&'), written.mentions(&[word::MUT])) {
        (true, true) => Type::Pointer(types::PointerKind::Exclusive, Box::new(this)),
        (true, false) => Type::Pointer(types::PointerKind::Shared, Box::new(this)),
        (false, _) => this,
    }
}

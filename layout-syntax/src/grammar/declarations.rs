//! What follows the name of a struct, enum, alias, constant or function, and an `impl`'s header.

use std::cell::OnceCell;

use layout_model::Place;

use super::expressions::{self, Expr, each};
use super::items;
use super::patterns::{self, Pattern};
use super::types::{self, Argument, Path, Type};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Parsed, Position, TokenKind, Tokens};

/// A type or const parameter. Lifetimes do not matter to layout.
pub struct Parameter {
    pub attributes: Vec<Tokens>,
    pub name: Symbol,
    /// The type of a const parameter.
    pub of_type: Option<Type>,
    pub default: Option<Argument>,
}

pub struct Field {
    pub attributes: Vec<Tokens>,
    pub visibility: Tokens,
    pub name: Option<Symbol>,
    pub ty: Type,
    pub written: Tokens,
    pub position: Position,
    /// `written` in print, and the place of `position`. Each target that has the field asks for them.
    pub text: OnceCell<String>,
    pub place: OnceCell<Option<Place>>,
}

pub struct Variant {
    pub attributes: Vec<Tokens>,
    pub name: Symbol,
    pub fields: Vec<Field>,
    pub discriminant: Option<Expr>,
    pub position: Position,
}

pub struct Declaration {
    pub lifetimes: usize,
    pub parameters: Vec<Parameter>,
    pub body: Body,
}

pub enum Body {
    Fields(Vec<Field>),
    Variants(Vec<Variant>),
    Alias(Type),
    Const(Type, Expr),
    /// The type of `self` is left out.
    Function {
        inputs: Vec<(Pattern, Option<Type>)>,
        output: Option<Type>,
        value: Expr,
    },
}

pub struct ImplHeader {
    pub parameters: Vec<Parameter>,
    pub of_trait: Option<Path>,
    pub owner: Type,
}

pub fn declaration(declared: items::Declared, mut cursor: Cursor<'_>) -> Parsed<Declaration> {
    let cursor = &mut cursor;
    let (lifetimes, parameters) = parameters(cursor)?;
    let body = match declared {
        items::Declared::Struct | items::Declared::Union => {
            skip_where(cursor);
            let fields = fields(cursor)?;
            skip_where(cursor);
            Body::Fields(fields)
        }
        items::Declared::Enum => {
            skip_where(cursor);
            let Some(inside) = cursor.group(Delimiter::Brace) else { return cursor.error("`{`") };
            Body::Variants(each(inside, variant)?)
        }
        items::Declared::Alias => {
            skip_where(cursor);
            expect(cursor, b'=', "`=`")?;
            let ty = types::ty(cursor)?;
            skip_where(cursor);
            Body::Alias(ty)
        }
        items::Declared::Const | items::Declared::Static => {
            expect(cursor, b':', "`:`")?;
            let ty = types::ty(cursor)?;
            expect(cursor, b'=', "`=`")?;
            return Ok(Declaration {
                lifetimes,
                parameters,
                body: Body::Const(ty, expressions::whole(*cursor)),
            });
        }
        items::Declared::Function => {
            return Ok(Declaration { lifetimes, parameters, body: function(cursor)? });
        }
        items::Declared::Trait | items::Declared::Macro => return cursor.error("a type or a constant"),
    };
    cursor.expect_end("the end of the item")?;
    Ok(Declaration { lifetimes, parameters, body })
}

/// The header of an `impl`, and what is inside its braces.
pub fn impl_block(mut cursor: Cursor<'_>) -> Parsed<(ImplHeader, Cursor<'_>)> {
    let (_, parameters) = parameters(&mut cursor)?;
    let (of_trait, owner) = match (types::ty(&mut cursor)?, cursor.eat_word(word::FOR)) {
        (Type::Path(of_trait), true) => (Some(of_trait), types::ty(&mut cursor)?),
        (owner, _) => (None, owner),
    };
    skip_where(&mut cursor);
    match cursor.group(Delimiter::Brace) {
        Some(inside) => Ok((ImplHeader { parameters, of_trait, owner }, inside)),
        None => cursor.error("`{`"),
    }
}

fn expect(cursor: &mut Cursor<'_>, punct: u8, expected: &'static str) -> Parsed<()> {
    if cursor.eat(punct) { Ok(()) } else { cursor.error(expected) }
}

/// How many lifetimes there are, and the other parameters.
pub(super) fn parameters(cursor: &mut Cursor<'_>) -> Parsed<(usize, Vec<Parameter>)> {
    let mut lifetimes = 0;
    let mut found = Vec::new();
    if !cursor.eat(b'<') {
        return Ok((0, found));
    }
    while !cursor.eat(b'>') {
        let attributes = items::kept_attributes(cursor);
        if let Some(TokenKind::Lifetime(_)) = cursor.peek() {
            cursor.bump();
            lifetimes += 1;
            cursor.eat(b':').then(|| types::bounds(cursor)).transpose()?;
        } else {
            let is_const = cursor.eat_word(word::CONST);
            let name = cursor.name()?;
            let mut of_type = None;
            match cursor.eat(b':') {
                true if is_const => of_type = Some(types::ty(cursor)?),
                true => types::bounds(cursor)?,
                false => {}
            }
            let default = cursor.eat(b'=').then(|| types::argument(cursor)).transpose()?;
            found.push(Parameter { attributes, name, of_type, default });
        }
        if !cursor.eat(b',') && !cursor.is(b'>') {
            return cursor.error("`,` or `>`");
        }
    }
    Ok((lifetimes, found))
}

/// Passes a `where` clause, which ends at the item's last braces or at an alias's `=`.
fn skip_where(cursor: &mut Cursor<'_>) {
    if !cursor.eat_word(word::WHERE) {
        return;
    }
    let mut open_angles = 0_usize;
    while let Some(kind) = cursor.peek() {
        match kind {
            TokenKind::Group(Delimiter::Brace, _) | TokenKind::Punct(b'=', _) if open_angles == 0 => return,
            TokenKind::Punct(b'-', true) => cursor.bump(),
            TokenKind::Punct(b'<', _) => open_angles += 1,
            TokenKind::Punct(b'>', _) => open_angles = open_angles.saturating_sub(1),
            _ => {}
        }
        cursor.bump();
    }
}

fn fields(cursor: &mut Cursor<'_>) -> Parsed<Vec<Field>> {
    if let Some(inside) = cursor.group(Delimiter::Brace) {
        return each(inside, |inside| field(inside, true));
    }
    cursor
        .group(Delimiter::Paren)
        .map_or(Ok(Vec::new()), |inside| each(inside, |inside| field(inside, false)))
}

fn field(cursor: &mut Cursor<'_>, is_named: bool) -> Parsed<Field> {
    let attributes = items::kept_attributes(cursor);
    let start = *cursor;
    items::visibility(cursor);
    let visibility = start.up_to(*cursor).to_tokens();
    let position = cursor.position();
    let name = is_named.then(|| cursor.name()).transpose()?;
    if is_named {
        expect(cursor, b':', "`:`")?;
    }
    let start = *cursor;
    let ty = types::ty(cursor)?;
    let written = start.up_to(*cursor).to_tokens();
    if cursor.eat(b'=') {
        crate::tokens::Fragment::Expr.skip(cursor)?;
    }
    Ok(Field {
        attributes,
        visibility,
        name,
        ty,
        written,
        position,
        text: OnceCell::new(),
        place: OnceCell::new(),
    })
}

fn variant(cursor: &mut Cursor<'_>) -> Parsed<Variant> {
    let attributes = items::kept_attributes(cursor);
    items::visibility(cursor);
    let position = cursor.position();
    let name = cursor.name()?;
    let fields = fields(cursor)?;
    let mut discriminant = None;
    if cursor.eat(b'=') {
        let start = *cursor;
        crate::tokens::Fragment::Expr.skip(cursor)?;
        discriminant = Some(expressions::whole(start.up_to(*cursor)));
    }
    Ok(Variant { attributes, name, fields, discriminant, position })
}

fn function(cursor: &mut Cursor<'_>) -> Parsed<Body> {
    let Some(inside) = cursor.group(Delimiter::Paren) else { return cursor.error("`(`") };
    let inputs = each(inside, |inside| {
        inside.eat(b'&');
        Ok((patterns::binding(inside)?, inside.eat(b':').then(|| types::ty(inside)).transpose()?))
    })?;
    let output = types::return_type(cursor)?;
    skip_where(cursor);
    Ok(Body::Function { inputs, output, value: expressions::whole(*cursor) })
}

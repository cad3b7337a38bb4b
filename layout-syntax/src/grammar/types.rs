//! Types and paths.

use super::expressions::{self, Expr};
use crate::tokens::CrateId;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Fragment, Mark, Parsed, Position, TokenKind, Tokens};

#[derive(Clone, Debug)]
pub enum Type {
    Path(Path),
    Pointer(PointerKind, Box<Type>),
    /// From `unsafe` or `extern` on. `signatures` parses it.
    Function(Tokens),
    Array(Box<Type>, Box<Expr>),
    Slice(Box<Type>),
    /// `dyn Trait` or `impl Trait`.
    Dyn,
    Tuple(Vec<Type>),
    Never,
    Inferred(Position),
    Macro(Box<MacroCall>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointerKind {
    Const,
    Mut,
    Shared,
    Exclusive,
}

#[derive(Clone, Debug)]
pub struct MacroCall {
    pub path: Path,
    pub input: Tokens,
}

#[derive(Clone, Debug)]
pub struct Path {
    pub root: Root,
    pub segments: Vec<Segment>,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub enum Root {
    Relative,
    /// `::a`
    Global,
    /// `$crate::a`
    Crate(CrateId),
    /// `<T>::a` or `<T as Trait>::a`
    Qualified(Box<Type>, Option<Box<Path>>),
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: Symbol,
    pub arguments: Vec<Argument>,
    /// That of the name, or of the `::` before it if that starts the path.
    pub mark: Mark,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Lifetime,
    /// A bare name may turn out to be a constant.
    Type(Type),
    Const(Expr),
}

impl Segment {
    pub fn plain(name: Symbol) -> Self {
        Self { name, arguments: Vec::new(), mark: Mark::SOURCE }
    }
}

impl Path {
    /// Its one name, if that is all there is to it.
    pub fn single(&self) -> Option<Symbol> {
        match (&self.root, &self.segments[..]) {
            (Root::Relative, [only]) => Some(only.name),
            _ => None,
        }
    }
}

/// Where generic arguments may stand in a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathStyle {
    Plain,
    /// After `::` only.
    Expression,
    Type,
}

/// A type that takes up all of `cursor`.
pub fn whole_type(mut cursor: Cursor<'_>) -> Parsed<Type> {
    let parsed = ty(&mut cursor)?;
    cursor.expect_end("the end of the type")?;
    Ok(parsed)
}

/// A type, where `+` joins traits.
pub fn ty(cursor: &mut Cursor<'_>) -> Parsed<Type> {
    let parsed = type_without_plus(cursor)?;
    if matches!(parsed, Type::Dyn | Type::Path(_)) && cursor.eat_operator("+") {
        bounds(cursor)?;
        return Ok(Type::Dyn);
    }
    Ok(parsed)
}

pub fn type_without_plus(cursor: &mut Cursor<'_>) -> Parsed<Type> {
    cursor.nested(|cursor| match cursor.peek() {
        Some(TokenKind::Punct(b'*' | b'&', _)) => pointer(cursor),
        Some(TokenKind::Group(Delimiter::Paren | Delimiter::Bracket, _)) => bracketed(cursor),
        Some(TokenKind::Group(Delimiter::Fragment(Fragment::Ty), _))
            if !cursor.skipped().is_operator("::") =>
        {
            bracketed(cursor)
        }
        Some(TokenKind::Word(word::FOR | word::UNSAFE | word::EXTERN | word::FN)) => function(cursor),
        Some(TokenKind::Word(word::IMPL | word::DYN)) if starts_bound(cursor.skipped()) => {
            cursor.bump();
            bound(cursor).map(|_| Type::Dyn)
        }
        Some(TokenKind::Word(word::UNDERSCORE)) => {
            let position = cursor.position();
            cursor.bump();
            Ok(Type::Inferred(position))
        }
        // Before 2021, a trait object needs no `dyn`.
        Some(TokenKind::Lifetime(_) | TokenKind::Punct(b'?', _)) => bound(cursor).map(|_| Type::Dyn),
        _ if cursor.eat(b'!') => Ok(Type::Never),
        _ if starts_path(*cursor) => {
            let path = path(cursor, PathStyle::Type)?;
            Ok(macro_call(&path, cursor).map_or(Type::Path(path), Type::Macro))
        }
        _ => cursor.error("a type"),
    })
}

/// Passes the `!(…)` that makes `path` a macro call.
pub fn macro_call(path: &Path, cursor: &mut Cursor<'_>) -> Option<Box<MacroCall>> {
    let mut next = *cursor;
    let is_call = !matches!(path.root, Root::Qualified(..)) && next.eat_operator("!");
    let (_, input) = is_call.then(|| next.any_group())??;
    *cursor = next;
    Some(Box::new(MacroCall { path: path.clone(), input: input.to_tokens() }))
}

pub fn starts_path(cursor: Cursor<'_>) -> bool {
    match cursor.peek() {
        Some(TokenKind::Word(name)) => !name.is_reserved(),
        Some(TokenKind::RawWord(_) | TokenKind::DollarCrate(_) | TokenKind::Punct(b':', true)) => true,
        Some(TokenKind::Punct(b'<', joined)) => !joined || cursor.is_operator("<<"),
        Some(TokenKind::Group(Delimiter::Fragment(Fragment::Path | Fragment::Ty), _)) => true,
        _ => false,
    }
}

fn starts_bound(cursor: Cursor<'_>) -> bool {
    match cursor.peek() {
        Some(
            TokenKind::Lifetime(_)
            | TokenKind::Word(word::FOR | word::USE)
            | TokenKind::Punct(b'?' | b'~', _),
        ) => true,
        Some(TokenKind::Group(Delimiter::Paren, _)) => true,
        _ => starts_path(cursor) && !cursor.is(b'<'),
    }
}

fn pointer(cursor: &mut Cursor<'_>) -> Parsed<Type> {
    let is_raw = cursor.is(b'*');
    cursor.bump();
    if let Some(TokenKind::Lifetime(_)) = cursor.peek() {
        cursor.bump();
    }
    let kind = match (is_raw, cursor.eat_word(word::MUT)) {
        (true, true) => PointerKind::Mut,
        (true, false) if cursor.eat_word(word::CONST) => PointerKind::Const,
        (true, false) => return cursor.error("`const` or `mut`"),
        (false, true) => PointerKind::Exclusive,
        (false, false) => PointerKind::Shared,
    };
    Ok(Type::Pointer(kind, Box::new(type_without_plus(cursor)?)))
}

fn bracketed(cursor: &mut Cursor<'_>) -> Parsed<Type> {
    let Some((delimiter, mut inside)) = cursor.any_group() else { return cursor.error("a type") };
    if delimiter == Delimiter::Bracket {
        let element = Box::new(ty(&mut inside)?);
        if inside.eat(b';') {
            return Ok(Type::Array(element, Box::new(expressions::whole(inside))));
        }
        return inside.expect_end("`;` or `]`").map(|()| Type::Slice(element));
    }
    let mut elements = Vec::new();
    while !inside.is_empty() {
        let element = ty(&mut inside)?;
        if !inside.eat(b',') {
            inside.expect_end("`,` or `)`")?;
            if elements.is_empty() {
                return Ok(element);
            }
        }
        elements.push(element);
    }
    Ok(Type::Tuple(elements))
}

fn function(cursor: &mut Cursor<'_>) -> Parsed<Type> {
    if cursor.eat_word(word::FOR) {
        skip_angles(cursor)?;
        if starts_path(*cursor) {
            return bound(cursor).map(|_| Type::Dyn);
        }
    }
    let start = *cursor;
    cursor.eat_word(word::UNSAFE);
    if cursor.eat_word(word::EXTERN) && cursor.peek() != Some(TokenKind::Word(word::FN)) {
        cursor.bump();
    }
    if !cursor.eat_word(word::FN) || cursor.group(Delimiter::Paren).is_none() {
        return cursor.error("`fn(…)`");
    }
    return_type(cursor).map(|_| Type::Function(start.up_to(*cursor).to_tokens()))
}

pub fn return_type(cursor: &mut Cursor<'_>) -> Parsed<Option<Type>> {
    cursor.eat_operator("->").then(|| type_without_plus(cursor)).transpose()
}

pub fn skip_angles(cursor: &mut Cursor<'_>) -> Parsed<()> {
    while !cursor.eat(b'>') {
        if cursor.is_empty() {
            return cursor.error("`>`");
        }
        cursor.bump();
    }
    Ok(())
}

/// Passes `A + B + 'c`, which may be empty.
pub fn bounds(cursor: &mut Cursor<'_>) -> Parsed<()> {
    while starts_bound(*cursor) {
        bound(cursor)?;
        if !cursor.eat(b'+') {
            break;
        }
    }
    Ok(())
}

/// Passes one bound, and gives its trait if it plainly has one.
pub fn bound(cursor: &mut Cursor<'_>) -> Parsed<Option<Path>> {
    if let Some(TokenKind::Lifetime(_) | TokenKind::Group(Delimiter::Paren, _)) = cursor.peek() {
        cursor.bump();
        return Ok(None);
    }
    if cursor.eat_word(word::USE) {
        return skip_angles(cursor).map(|()| None);
    }
    if cursor.eat_word(word::FOR) {
        skip_angles(cursor)?;
    }
    if cursor.eat(b'?') || cursor.eat(b'~') {
        cursor.eat_word(word::CONST);
    }
    path(cursor, PathStyle::Type).map(Some)
}

pub fn plain_path(cursor: &mut Cursor<'_>) -> Parsed<Path> {
    path(cursor, PathStyle::Plain)
}

pub fn path(cursor: &mut Cursor<'_>, style: PathStyle) -> Parsed<Path> {
    cursor.nested(|cursor| {
        let mut path = Path { root: Root::Relative, segments: Vec::new(), position: cursor.position() };
        match cursor.peek() {
            Some(TokenKind::Group(Delimiter::Fragment(Fragment::Path | Fragment::Ty), _)) => {
                match bracketed(cursor)? {
                    Type::Path(inner) => path = inner,
                    other => path.root = Root::Qualified(Box::new(other), None),
                }
            }
            Some(TokenKind::DollarCrate(krate)) => {
                cursor.bump();
                path.root = Root::Crate(krate);
            }
            _ if style != PathStyle::Plain && cursor.eat(b'<') => path.root = qualifier(cursor)?,
            _ => {
                let mark = cursor.mark();
                if cursor.eat_operator("::") {
                    path.root = Root::Global;
                }
                path.segments.push(Segment { mark, ..segment(cursor, style)? });
            }
        }
        let mut next = *cursor;
        while next.eat_operator("::") && !next.is(b'*') && !matches!(next.peek(), Some(TokenKind::Group(..)))
        {
            path.segments.push(segment(&mut next, style)?);
            *cursor = next;
        }
        if path.segments.is_empty() { cursor.error("`::`") } else { Ok(path) }
    })
}

fn qualifier(cursor: &mut Cursor<'_>) -> Parsed<Root> {
    let owner = Box::new(ty(cursor)?);
    let as_trait = cursor.eat_word(word::AS).then(|| path(cursor, PathStyle::Type)).transpose()?;
    if cursor.eat(b'>') { Ok(Root::Qualified(owner, as_trait.map(Box::new))) } else { cursor.error("`>`") }
}

pub fn segment(cursor: &mut Cursor<'_>, style: PathStyle) -> Parsed<Segment> {
    let mut segment = Segment { mark: cursor.mark(), name: cursor.name()?, arguments: Vec::new() };
    let mut next = *cursor;
    if !(next.eat_operator("::") && style != PathStyle::Plain) && style != PathStyle::Type {
        return Ok(segment);
    }
    if next.is(b'<') && !{ next }.eat_any_operator(&["<=", "<<="]) {
        next.bump();
        segment.arguments = arguments(&mut next)?;
        *cursor = next;
    } else if next.group(Delimiter::Paren).is_some() {
        return_type(&mut next)?;
        *cursor = next;
    }
    Ok(segment)
}

/// What follows `<`, and the `>`. Bindings such as `Item = u8` are dropped.
fn arguments(cursor: &mut Cursor<'_>) -> Parsed<Vec<Argument>> {
    let mut found = Vec::new();
    while !cursor.eat(b'>') {
        let parsed = argument(cursor)?;
        if cursor.eat_operator("=") {
            argument(cursor)?;
        } else if cursor.eat_operator(":") {
            bounds(cursor)?;
        } else {
            found.push(parsed);
        }
        if !cursor.eat(b',') && !cursor.is(b'>') {
            return cursor.error("`,` or `>`");
        }
    }
    Ok(found)
}

pub fn argument(cursor: &mut Cursor<'_>) -> Parsed<Argument> {
    use Fragment::{Block, Expr, Literal};
    let start = *cursor;
    match cursor.peek() {
        Some(TokenKind::Lifetime(_)) if !start.skipped().is(b'+') => {
            cursor.bump();
            Ok(Argument::Lifetime)
        }
        Some(
            TokenKind::Literal(_)
            | TokenKind::Punct(b'-', _)
            | TokenKind::Word(word::TRUE | word::FALSE)
            | TokenKind::Group(Delimiter::Brace | Delimiter::Fragment(Block | Expr | Literal), _),
        ) => {
            cursor.eat(b'-');
            cursor.bump();
            Ok(Argument::Const(expressions::whole(start.up_to(*cursor))))
        }
        _ => ty(cursor).map(Argument::Type),
    }
}

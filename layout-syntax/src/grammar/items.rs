//! Finds where each item ends, and what it declares, without parsing it.

use super::types::{self, Path, Root};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Fragment, Parsed, Position, TokenKind, Tokens};

/// One item.
pub struct Item<'a> {
    pub visibility: Visibility<'a>,
    pub kind: ItemKind<'a>,
    /// Of its name, if it has one.
    pub position: Position,
    /// From after its visibility.
    pub tokens: Cursor<'a>,
}

#[derive(Clone, Copy)]
pub enum Visibility<'a> {
    Private,
    Public,
    /// The path in `pub(…)`.
    Within(Cursor<'a>),
}

pub enum ItemKind<'a> {
    /// Its name, and all that follows the name.
    Named(Declared, Symbol, Cursor<'a>),
    Module(Symbol, Option<Cursor<'a>>),
    Use(Cursor<'a>),
    ExternCrate {
        name: Symbol,
        rename: Symbol,
    },
    ExternBlock(Cursor<'a>),
    /// All that follows `impl`.
    Impl(Cursor<'a>),
    MacroRules(Symbol, Cursor<'a>),
    MacroCall(Path, Cursor<'a>),
    /// A stray `;`.
    Nothing,
}

/// What kind of thing a name was given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Declared {
    Struct,
    Union,
    Enum,
    Alias,
    Trait,
    Const,
    Static,
    Function,
    Macro,
}

/// Passes outer attributes, and hands what is inside the brackets of each to `found`.
pub fn attributes<'a>(cursor: &mut Cursor<'a>, mut found: impl FnMut(Cursor<'a>)) {
    while cursor.is(b'#') {
        let mut next = cursor.skipped();
        let Some(inside) = next.group(Delimiter::Bracket) else { return };
        found(inside.unwrapped());
        *cursor = next;
    }
}

/// Passes outer attributes, and keeps all but documentation.
pub fn kept_attributes(cursor: &mut Cursor<'_>) -> Vec<Tokens> {
    let mut found = Vec::new();
    attributes(cursor, |attribute| {
        if attribute.peek() != Some(TokenKind::Word(word::DOC)) {
            found.push(attribute.to_tokens());
        }
    });
    found
}

/// Passes `#![…]` attributes.
pub fn inner_attributes<'a>(cursor: &mut Cursor<'a>) -> Vec<Cursor<'a>> {
    let mut found = Vec::new();
    let mut next = *cursor;
    while next.eat(b'#')
        && next.eat(b'!')
        && let Some(inside) = next.group(Delimiter::Bracket)
    {
        found.push(inside.unwrapped());
        *cursor = next;
    }
    found
}

pub fn visibility<'a>(cursor: &mut Cursor<'a>) -> Visibility<'a> {
    if let Some(inside) = cursor.group(Delimiter::Fragment(Fragment::Vis)) {
        return visibility(&mut inside.unwrapped());
    }
    if !cursor.eat_word(word::PUB) {
        return Visibility::Private;
    }
    // In a tuple struct, the parentheses after `pub` may be the field's type.
    let mut next = *cursor;
    let Some(mut path) = next.group(Delimiter::Paren) else { return Visibility::Public };
    let is_keyword = matches!(path.peek(), Some(TokenKind::Word(word::CRATE | word::SELF | word::SUPER)));
    if (is_keyword && path.skipped().is_empty()) || path.eat_word(word::IN) {
        *cursor = next;
        return Visibility::Within(path);
    }
    Visibility::Public
}

/// Passes one item and adds its attributes to `found`. After an error, the cursor is where the next
/// item most likely starts.
pub fn item<'a>(cursor: &mut Cursor<'a>, found: &mut Vec<Cursor<'a>>) -> Parsed<Item<'a>> {
    attributes(cursor, |attribute| found.push(attribute));
    if let Some(mut inside) = cursor.group(Delimiter::Fragment(Fragment::Item)) {
        inside = inside.unwrapped();
        return inside.nested(|inside| item(inside, found));
    }
    let start = *cursor;
    let visibility = visibility(cursor);
    let mut position = cursor.position();
    let first = *cursor;
    let kind = item_kind(cursor, &mut position);
    if kind.is_err() {
        if start.up_to(*cursor).is_empty() && !matches!(cursor.peek(), Some(TokenKind::Group(..))) {
            cursor.bump();
        }
        recover(cursor);
    }
    Ok(Item { visibility, kind: kind?, position, tokens: first.up_to(*cursor) })
}

fn item_kind<'a>(cursor: &mut Cursor<'a>, position: &mut Position) -> Parsed<ItemKind<'a>> {
    if cursor.eat(b';') {
        return Ok(ItemKind::Nothing);
    }
    if let Some(block) = qualifiers(cursor) {
        return Ok(ItemKind::ExternBlock(block));
    }
    let mut next = cursor.skipped();
    let names_something = matches!(next.peek(), Some(TokenKind::Word(_) | TokenKind::RawWord(_)));
    let declared = match cursor.peek() {
        Some(TokenKind::Word(word::STRUCT)) => Declared::Struct,
        Some(TokenKind::Word(word::UNION)) if names_something => Declared::Union,
        Some(TokenKind::Word(word::ENUM)) => Declared::Enum,
        Some(TokenKind::Word(word::TYPE)) => Declared::Alias,
        Some(TokenKind::Word(word::TRAIT)) => Declared::Trait,
        Some(TokenKind::Word(word::CONST)) => Declared::Const,
        Some(TokenKind::Word(word::STATIC)) => Declared::Static,
        Some(TokenKind::Word(word::FN)) => Declared::Function,
        Some(TokenKind::Word(word::MACRO)) => Declared::Macro,
        Some(TokenKind::Word(keyword @ (word::MOD | word::USE | word::IMPL | word::EXTERN))) => {
            cursor.bump();
            return unnamed_kind(keyword, cursor);
        }
        Some(TokenKind::Word(word::MACRO_RULES)) if next.eat(b'!') && next.peek().is_some_and(is_word) => {
            let name = next.word().unwrap_or(word::UNDERSCORE);
            *cursor = next;
            return Ok(ItemKind::MacroRules(name, macro_input(cursor)?));
        }
        _ => {
            let start = *cursor;
            return match types::plain_path(cursor) {
                Ok(path) if cursor.eat(b'!') => Ok(ItemKind::MacroCall(path, macro_input(cursor)?)),
                _ => start.error("an item"),
            };
        }
    };
    cursor.bump();
    cursor.eat_word(word::MUT);
    *position = cursor.position();
    let name = if cursor.eat_word(word::UNDERSCORE) { word::UNDERSCORE } else { cursor.name()? };
    let ends_with_braces = !matches!(declared, Declared::Alias | Declared::Const | Declared::Static);
    Ok(ItemKind::Named(declared, name, rest_of_item(cursor, ends_with_braces)?))
}

fn is_word(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Word(_) | TokenKind::RawWord(_))
}

fn unnamed_kind<'a>(keyword: Symbol, cursor: &mut Cursor<'a>) -> Parsed<ItemKind<'a>> {
    let kind = match keyword {
        word::USE => return Ok(ItemKind::Use(rest_of_item(cursor, false)?)),
        word::IMPL => return Ok(ItemKind::Impl(rest_of_item(cursor, true)?)),
        word::MOD => {
            let name = cursor.name()?;
            if let Some(body) = cursor.group(Delimiter::Brace) {
                return Ok(ItemKind::Module(name, Some(body)));
            }
            ItemKind::Module(name, None)
        }
        _ => {
            cursor.eat_word(word::CRATE);
            let name = cursor.name()?;
            let rename = if cursor.eat_word(word::AS) { cursor.word() } else { None };
            ItemKind::ExternCrate { name, rename: rename.unwrap_or(name) }
        }
    };
    if cursor.eat(b';') { Ok(kind) } else { cursor.error("`;`") }
}

/// Passes `unsafe`, `extern "C"` and the like. If they start an `extern` block, gives its contents.
fn qualifiers<'a>(cursor: &mut Cursor<'a>) -> Option<Cursor<'a>> {
    loop {
        let Some(TokenKind::Word(first)) = cursor.peek() else { return None };
        let mut next = cursor.skipped();
        match (first, next.peek()) {
            (word::EXTERN, Some(TokenKind::Word(word::CRATE))) => return None,
            (word::EXTERN, abi) => {
                if let Some(TokenKind::Literal(_) | TokenKind::Group(Delimiter::Fragment(_), _)) = abi {
                    next.bump();
                }
                if let Some(block) = next.group(Delimiter::Brace) {
                    *cursor = next;
                    return Some(block);
                }
            }
            (word::CONST, Some(TokenKind::Word(second))) => {
                let qualifies = [word::FN, word::UNSAFE, word::EXTERN, word::TRAIT, word::IMPL];
                if !qualifies.contains(&second) {
                    return None;
                }
            }
            (
                word::UNSAFE | word::SAFE | word::ASYNC | word::AUTO | word::DEFAULT,
                Some(TokenKind::Word(_)),
            ) => {}
            _ => return None,
        }
        *cursor = next;
    }
}

fn macro_input<'a>(cursor: &mut Cursor<'a>) -> Parsed<Cursor<'a>> {
    let Some((delimiter, input)) = cursor.any_group() else { return cursor.error("a macro's input") };
    if delimiter != Delimiter::Brace {
        cursor.eat(b';');
    }
    Ok(input)
}

/// Passes the item's `;`, or its braces, and gives all that came before the `;`.
fn rest_of_item<'a>(cursor: &mut Cursor<'a>, ends_with_braces: bool) -> Parsed<Cursor<'a>> {
    let start = *cursor;
    let mut open_angles = 0_usize;
    loop {
        match cursor.peek() {
            Some(TokenKind::Punct(b';', _)) => {
                let rest = start.up_to(*cursor);
                cursor.bump();
                return Ok(rest);
            }
            Some(TokenKind::Group(Delimiter::Brace | Delimiter::Fragment(Fragment::Block), _))
                if ends_with_braces && open_angles == 0 =>
            {
                cursor.bump();
                return Ok(start.up_to(*cursor));
            }
            Some(TokenKind::Punct(b'-', true)) => cursor.bump(),
            Some(TokenKind::Punct(b'<', _)) => open_angles += 1,
            Some(TokenKind::Punct(b'>', _)) => open_angles = open_angles.saturating_sub(1),
            Some(TokenKind::Punct(b'#', _)) if open_angles == 0 => return cursor.error("`;`"),
            // These occur in no header, so the item lacks its end and the next one starts here.
            None | Some(TokenKind::Word(word::PUB | word::STRUCT | word::ENUM | word::MOD | word::TYPE)) => {
                return cursor.error("`;`");
            }
            _ => {}
        }
        cursor.bump();
    }
}

fn recover(cursor: &mut Cursor<'_>) {
    use word::{ENUM, MOD, PUB, STRUCT, TYPE, USE};
    while let Some(kind) = cursor.peek() {
        if let TokenKind::Punct(b'#', _) | TokenKind::Word(PUB | STRUCT | ENUM | MOD | TYPE | USE) = kind {
            return;
        }
        cursor.bump();
        if let TokenKind::Punct(b';', _) | TokenKind::Group(Delimiter::Brace, _) = kind {
            return;
        }
    }
}

/// One leaf of a `use` tree.
pub struct Import {
    pub path: Path,
    /// `None` for a glob.
    pub name: Option<Symbol>,
    /// `use a::{self}` imports no function or macro called `a`.
    pub types_only: bool,
}

pub fn imports(mut tree: Cursor<'_>) -> Parsed<Vec<Import>> {
    let mut found = Vec::new();
    let prefix = Path { root: Root::Relative, segments: Vec::new(), position: tree.position() };
    import_tree(&mut tree, prefix, &mut found)?;
    Ok(found)
}

fn import_tree(tree: &mut Cursor<'_>, mut path: Path, found: &mut Vec<Import>) -> Parsed<()> {
    path.position = tree.position();
    if tree.eat_operator("::") {
        path.root = Root::Global;
    }
    loop {
        tree.descend()?;
        if tree.eat(b'*') {
            found.push(Import { path, name: None, types_only: false });
            return tree.expect_end("`;`");
        }
        if let Some(branches) = tree.group(Delimiter::Brace) {
            for mut branch in branches.split_commas() {
                import_tree(&mut branch, path.clone(), found)?;
            }
            return tree.expect_end("`;`");
        }
        match tree.peek() {
            Some(TokenKind::DollarCrate(krate)) => {
                tree.bump();
                path.root = Root::Crate(krate);
            }
            Some(TokenKind::Group(Delimiter::Fragment(_), _)) => path = types::plain_path(tree)?,
            _ => path.segments.push(types::segment(tree, types::PathStyle::Plain)?),
        }
        if !tree.eat_operator("::") {
            break;
        }
    }
    let types_only =
        path.segments.len() > 1 && path.segments.pop_if(|last| last.name == word::SELF).is_some();
    let name = if tree.eat_word(word::AS) { tree.word() } else { path.segments.last().map(|last| last.name) };
    if name.is_none() {
        return tree.error("a name");
    }
    found.push(Import { path, name, types_only });
    tree.expect_end("`;`")
}

//! The way in for the module attribute: one inline module, with no files and no macro expansion.

use crate::limits::RUST_SYNTAX_NESTING;
use layout_core::Target;
use proc_macro2::{Spacing, TokenStream, TokenTree};

use crate::Resolver;
use crate::grammar::expressions::{self, ExprKind};
use crate::host::{CrateId, Edition, Host};
use crate::modules::collect::Site;
use crate::query::NamedType;
use crate::tokens::symbols::Symbols;
use crate::tokens::{Delimiter, Fragment, Kind, Position, Token, Tokens, continues_operator};

/// What an inline module defines on one target.
#[derive(Clone, Debug)]
pub struct InlineModule {
    /// Each struct, union and enum whose `cfg` holds, those in nested inline modules too.
    pub types: Vec<NamedType>,
    /// The items that could not be read, macro calls among them. They may define more types.
    pub unread: Vec<String>,
}

struct Alone<'a>(&'a dyn Fn(&str, Option<&str>) -> bool);

impl Host for Alone<'_> {
    fn cfg(&self, _: CrateId, name: &str, value: Option<&str>) -> bool {
        self.0(name, value)
    }

    fn has_dependency(&self, _: CrateId, name: &str) -> bool {
        name == "libc"
    }
}

/// Resolves the items of an inline module for `target`.
///
/// `cfg` is asked about each option that the target does not set, as a name and a value. A type from
/// outside the module becomes `TypeKind::Foreign`, with text that names it from the module's top
/// level; its generic arguments are written out with their aliases resolved.
pub fn inline_module(
    items: TokenStream,
    target: &'static Target,
    cfg: &dyn Fn(&str, Option<&str>) -> bool,
) -> InlineModule {
    let (files, host) = (crate::Files::default(), Alone(cfg));
    let mut flat = Vec::new();
    if flatten(items, &files.symbols, 0, &mut flat).is_none() {
        let reason = format!("brackets nest more than {RUST_SYNTAX_NESTING} deep, which is the limit");
        return InlineModule { types: Vec::new(), unread: vec![reason] };
    }
    let mut resolver = Resolver::empty(&host, &files, target, true);
    let root = resolver.tree.add_crate(CrateId::MAIN, Edition::Later);
    resolver.collect_root(Site::new(root), Tokens::from(flat).cursor());
    InlineModule { types: resolver.all_types(), unread: resolver.warnings }
}

fn flatten(stream: TokenStream, symbols: &Symbols, depth: usize, out: &mut Vec<Token>) -> Option<()> {
    let token = |kind| Token { kind, position: Position::default() };
    let mut operator = Vec::new();
    let mut trees = stream.into_iter().peekable();
    while let Some(tree) = trees.next() {
        let kind = match tree {
            TokenTree::Group(group) if depth < RUST_SYNTAX_NESTING => {
                let mut inside = Vec::new();
                flatten(group.stream(), symbols, depth + 1, &mut inside)?;
                let delimiter = match group.delimiter() {
                    proc_macro2::Delimiter::Parenthesis => Some(Delimiter::Paren),
                    proc_macro2::Delimiter::Bracket => Some(Delimiter::Bracket),
                    proc_macro2::Delimiter::Brace => Some(Delimiter::Brace),
                    proc_macro2::Delimiter::None => {
                        needs_grouping(&inside).then_some(Delimiter::Fragment(Fragment::Expr))
                    }
                };
                out.extend(delimiter.map(|delimiter| token(Kind::Group(delimiter, inside.len() as u32))));
                out.append(&mut inside);
                continue;
            }
            TokenTree::Group(_) => return None,
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                out.extend(text.starts_with('-').then(|| token(Kind::Punct(b'-', false))));
                Kind::Literal(symbols.intern(text.trim_start_matches('-')))
            }
            TokenTree::Ident(ident) => {
                let text = ident.to_string();
                text.strip_prefix("r#").map_or_else(
                    || Kind::Word(symbols.intern(&text)),
                    |raw| Kind::RawWord(symbols.intern(raw)),
                )
            }
            TokenTree::Punct(punct) if punct.as_char() == '\'' => {
                Kind::Lifetime(symbols.intern(&format!("'{}", trees.next()?)))
            }
            TokenTree::Punct(punct) => {
                operator.push(punct.as_char() as u8);
                let joined = punct.spacing() == Spacing::Joint
                    && matches!(trees.peek(), Some(TokenTree::Punct(next)) if continues_operator(&operator, next.as_char() as u8));
                if !joined {
                    operator.clear();
                }
                Kind::Punct(punct.as_char() as u8, joined)
            }
        };
        out.push(token(kind));
    }
    Some(())
}

/// An invisible group does not say what fragment it holds. Only around operators does it matter.
fn needs_grouping(inside: &[Token]) -> bool {
    let tokens = Tokens::from(inside.to_vec());
    matches!(expressions::whole(tokens.cursor()).kind, ExprKind::Chain(..) | ExprKind::Cast(..))
}

//! What collecting keeps for the interface: items are set aside here, and parsed only if asked for.

use super::Modules;
use super::collect::Site;
use crate::grammar::items::{Declared, ItemKind};
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Token, TokenKind};

/// Whether tokens that could not be read show a function with a symbol, a static, a constant or an alias.
pub(super) fn shows_item(tokens: &[Token]) -> bool {
    tokens.windows(3).any(|three| {
        matches!(
            [three[0].kind, three[1].kind, three[2].kind],
            [
                TokenKind::Word(word::EXTERN),
                TokenKind::Literal(_) | TokenKind::Group(..) | TokenKind::Word(word::FN),
                _
            ] | [TokenKind::Literal(_), TokenKind::Word(word::FN), _]
                | [TokenKind::Word(word::STATIC), TokenKind::Word(word::MUT), _]
                | [
                    TokenKind::Word(word::CONST | word::STATIC | word::TYPE),
                    TokenKind::Word(_),
                    TokenKind::Punct(b':' | b'=', false)
                ]
        )
    })
}

impl Modules<'_> {
    pub(super) fn note_interface(
        &mut self,
        site: &Site,
        item: &ItemKind<'_>,
        attributes: &[Cursor<'_>],
        tokens: Cursor<'_>,
        is_disabled: bool,
    ) {
        if !self.is_in_main_crate(site.module) {
            return;
        }
        let is_linked = match item {
            ItemKind::ExternBlock(_) | ItemKind::Impl(_) => true,
            ItemKind::Named(Declared::Function | Declared::Static, ..) => {
                attributes.iter().any(|attribute| self.mentions_export(*attribute))
            }
            _ => false,
        };
        if is_linked {
            self.tree.linked.push((site.clone(), tokens.to_tokens()));
        }
        if is_disabled {
            let is_for_tests = || {
                let test = TokenKind::Word(self.symbols.intern("test"));
                attributes.iter().any(|it| matches!(it.rest(), [_, _, only] if only.kind == test))
            };
            let leads_to_file = matches!(item, ItemKind::Module(_, None))
                || tokens.mentions(&[word::INCLUDE])
                || (matches!(item, ItemKind::MacroCall(..)) && tokens.mentions(&[word::MOD]));
            if !is_for_tests() {
                self.tree.dormant.push((!leads_to_file).then(|| tokens.to_tokens()));
            }
        }
    }

    pub(crate) fn mentions_export(&self, tokens: Cursor<'_>) -> bool {
        tokens.peek() != Some(TokenKind::Word(word::DOC))
            && tokens.mentions(&[word::NO_MANGLE, word::EXPORT_NAME])
    }

    pub(crate) fn may_be_dormant(&self, name: &str, field: Option<&str>) -> bool {
        let name = self.symbols.intern(name);
        let mut namesakes = self.own_types().filter(|&id| self.tree[id].name == name).peekable();
        let is_here = namesakes.peek().is_some();
        let sought = [field.filter(|_| is_here).map_or(name, |field| self.symbols.intern(field))];
        namesakes.any(|id| field.is_some() && self.tree[id].tokens.cursor().mentions(&sought))
            || self.tree.dormant.iter().any(|item| {
                item.as_ref()
                    .is_none_or(|item| item.cursor().mentions(&[name]) && item.cursor().mentions(&sought))
            })
    }
}

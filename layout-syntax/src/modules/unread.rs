//! Notes on source that could not be read, so that nothing it may declare is passed over in silence.

use layout_model::Unread;

use super::Modules;
use super::collect::Site;
use super::linked::shows_item;
use super::tree::{ModuleId, declarable_names};
use crate::refusal::Refusal;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{CrateId, Delimiter, Token, TokenKind};

impl Modules<'_> {
    /// Records tokens that could not be read, so that no name they may declare is looked for elsewhere.
    pub(crate) fn note_unread(&mut self, site: &Site, tokens: &[Token], refusal: &Refusal) {
        let module = site.module;
        self.tree[module].complete = self.tree[module].complete.and(site.condition);
        let gaps = &mut self.tree[module].gaps;
        for name in declarable_names(tokens) {
            gaps.mentioned.entry(name).or_insert_with(|| refusal.clone());
        }
        // A glob or a macro call may declare names that it does not mention.
        if tokens.windows(2).any(|pair| {
            matches!(
                (pair[0].kind, pair[1].kind),
                (TokenKind::Punct(b':', false), TokenKind::Punct(b'*', _))
                    | (TokenKind::Punct(b'!', _), TokenKind::Group(..))
            )
        }) {
            gaps.unexpanded.get_or_insert_with(|| refusal.clone());
        }
        let declared = tokens.windows(2).filter_map(|pair| match (pair[0].kind, pair[1].kind) {
            (TokenKind::Word(word::INCLUDE), TokenKind::Punct(b'!', _)) | (TokenKind::Word(word::MOD), _) => {
                Some(None)
            }
            (TokenKind::Word(word::STRUCT | word::UNION | word::ENUM), next) => match next {
                TokenKind::Word(name) | TokenKind::RawWord(name) => Some(Some(name)),
                TokenKind::Group(Delimiter::Paren, ..) => None,
                _ => Some(None),
            },
            _ => None,
        });
        let declared: Vec<_> = declared.collect();
        if !declared.is_empty() || refusal.may_be_unsized {
            self.note_hidden(
                module,
                &declared.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default(),
                refusal,
            );
        } else if self.tree[module].krate == CrateId::MAIN
            && !self.tree.is_block(module)
            && shows_item(tokens)
        {
            let unread = self.as_unread(module, &[], refusal);
            self.tree.unread_items.push((module, unread));
        }
        self.warn(module, refusal);
    }

    /// Records that types may be missing: these, or with none named, any.
    pub(super) fn note_hidden(&mut self, module: ModuleId, types: &[Symbol], refusal: &Refusal) {
        let unread = self.as_unread(module, types, refusal);
        let is_new = self
            .unread
            .last()
            .is_none_or(|(_, last)| (&last.place, &last.reason) != (&unread.place, &unread.reason));
        if self.tree[module].krate == CrateId::MAIN
            && (self.is_for_macro || !self.tree.is_block(module))
            && is_new
        {
            self.unread.push((module, unread));
        }
    }

    pub(crate) fn as_unread(&self, module: ModuleId, types: &[Symbol], refusal: &Refusal) -> Unread {
        let path = self.module_path(module).into_iter().map(|name| format!("::{}", self.symbols.text(name)));
        Unread {
            module: format!("crate{}", path.collect::<String>()),
            types: types.iter().map(|&name| self.path_text(module, name)).collect(),
            reason: refusal.reason.to_string(),
            place: self.files.place(refusal.position),
        }
    }

    pub(crate) fn note_unseen(&mut self, module: ModuleId, refusal: Refusal) {
        self.note_hidden(module, &[], &refusal);
        self.warn(module, &refusal);
        self.tree[module].gaps.unseen.get_or_insert(refusal);
    }

    /// What is amiss in a dependency is reported only by the types that it spoils.
    fn warn(&mut self, module: ModuleId, refusal: &Refusal) {
        let is_new = || self.expansion.reported.insert(refusal.reason.clone());
        if self.tree[module].krate == CrateId::MAIN && !self.tree.is_block(module) && { is_new }() {
            self.warnings.push(refusal.located(self.files));
        }
    }
}

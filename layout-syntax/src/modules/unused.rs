//! Private modules of constants that only another target's `use` brings in, as in
//! `mod arm { … } #[cfg(target_arch = "arm")] pub use arm::*;`. They are compiled here, and no code can
//! reach them. This goes by words alone, so any doubt makes a module used.

use super::Modules;
use super::tree::{Binding, Meaning, ModuleId};
use crate::grammar::items::{Declared, Item, ItemKind};
use crate::standard::Namespace;
use crate::tokens::symbols::{Map, Set, Symbol, word};
use crate::tokens::{CrateId, Cursor, Token, TokenKind};

/// A module's name in a path, with the segments around it. `None` is anything but a name.
struct Mention {
    before: Option<Symbol>,
    after: Option<Symbol>,
}

fn name_of(token: &Token) -> Option<Symbol> {
    match token.kind {
        TokenKind::Word(name) | TokenKind::RawWord(name) => Some(name),
        _ => None,
    }
}

fn is_separator(first: &Token, second: &Token) -> bool {
    first.kind == TokenKind::Punct(b':', true) && matches!(second.kind, TokenKind::Punct(b':', _))
}

impl Modules<'_> {
    /// `item` is `None` if its tokens could not be parsed.
    pub(super) fn note_compiled(&mut self, module: ModuleId, item: Option<&Item<'_>>, tokens: Cursor<'_>) {
        let kind = item.map(|item| &item.kind);
        if self.tree[module].krate == CrateId::MAIN && !matches!(kind, Some(ItemKind::Module(..))) {
            self.tree.compiled.push(item.map_or(tokens, |item| item.tokens).to_tokens());
            if !matches!(kind, Some(ItemKind::Use(_) | ItemKind::Named(Declared::Const, ..))) {
                self.tree.with_code.insert(module);
            }
        }
    }

    /// Those modules, with all that are inside them.
    pub(crate) fn unused_modules(&self) -> Set<ModuleId> {
        let tree = &self.tree;
        let own: Vec<_> = tree.module_ids().filter(|&id| tree[id].krate == CrateId::MAIN).collect();
        let disabled =
            tree.dormant.iter().flatten().map(|it| it.cursor()).filter(|it| it.mentions(&[word::USE]));
        let imported_elsewhere: Set<_> = disabled.flat_map(|it| it.rest()).filter_map(name_of).collect();
        let with_code: Set<_> = tree.with_code.iter().flat_map(|&id| tree.ancestors(id)).collect();
        let is_candidate = |id: &ModuleId| {
            !with_code.contains(id) && tree[*id].name.is_some_and(|it| imported_elsewhere.contains(&it))
        };
        if !own.iter().any(is_candidate) {
            return Set::default();
        }
        let mentions = self.mentions_of(own.iter().filter_map(|&id| tree[id].name));
        let is_unused = |id: &ModuleId| is_candidate(id) && !self.is_reached(*id, &mentions);
        let unused: Set<_> = own.iter().copied().filter(is_unused).collect();
        own.into_iter().filter(|&id| tree.ancestors(id).any(|outer| unused.contains(&outer))).collect()
    }

    fn mentions_of(&self, names: impl Iterator<Item = Symbol>) -> Map<Symbol, Vec<Mention>> {
        let mut all: Map<_, Vec<_>> = names.map(|name| (name, Vec::new())).collect();
        for item in &self.tree.compiled {
            let tokens = item.cursor().rest();
            for (at, token) in tokens.iter().enumerate() {
                let Some(mentions) = name_of(token).and_then(|name| all.get_mut(&name)) else { continue };
                let before = match &tokens[..at] {
                    [.., name, first, second] if is_separator(first, second) => name_of(name),
                    _ => None,
                };
                let after = match &tokens[at + 1..] {
                    [first, second, name, ..] if is_separator(first, second) => name_of(name),
                    _ => None,
                };
                mentions.push(Mention { before, after });
            }
        }
        all
    }

    /// Whether this crate's code, or another's, may name something in a module.
    fn is_reached(&self, module: ModuleId, mentions: &Map<Symbol, Vec<Mention>>) -> bool {
        let tree = &self.tree;
        for id in tree.ancestors(module) {
            let Some((name, parent)) = tree[id].name.zip(tree[id].parent) else { return true };
            let has = |module: ModuleId, name| {
                let own = &tree[module];
                !own.globs.is_empty()
                    || own.imports.contains_key(&name)
                    || [Namespace::Type, Namespace::Value]
                        .iter()
                        .any(|&it| own.names.contains_key(&(name, it)))
            };
            let may_lead_in = |mention: &Mention| {
                let is_anothers = mention
                    .before
                    .is_some_and(|it| mentions.contains_key(&it) && tree[parent].name != Some(it));
                // Of a module around it, only a glob or a new name hides which part is meant.
                !is_anothers && mention.after.is_none_or(|next| id == module && has(id, next))
            };
            if mentions[&name].iter().any(may_lead_in) {
                return true;
            }
            let is_private =
                |it: &Binding| matches!(it.meaning, Ok(Meaning::Module(_))) && it.reach.is_some();
            if tree[parent].names.get(&(name, Namespace::Type)).is_some_and(is_private) {
                return false;
            }
        }
        true
    }
}

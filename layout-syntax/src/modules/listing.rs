//! The main crate's types, and the loose ways in which a user names them.

use layout_core::scalar::Scalar;

use super::Modules;
use super::tree::{DefId, Meaning};
use crate::grammar::items::Declared;
use crate::grammar::types::Path;
use crate::refusal::{Answer, Refusal};
use crate::standard::Namespace;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{CrateId, TokenKind};

impl Modules<'_> {
    pub(crate) fn own_types(&self) -> impl Iterator<Item = DefId> {
        (0..self.tree.definitions.len() as u32).map(DefId).filter(|&id| {
            let definition = &self.tree[id];
            matches!(
                definition.declared,
                Declared::Struct | Declared::Union | Declared::Enum | Declared::Alias
            ) && !definition.is_associated
                && self.tree[definition.module].krate == CrateId::MAIN
                && !self.tree[definition.module].is_in_block
        })
    }

    /// The crate's types whose path ends with `path`, or is `path` after `crate::`.
    pub(crate) fn definitions_named(&mut self, path: &Path) -> Vec<DefId> {
        let names: Vec<Symbol> = path.segments.iter().map(|segment| segment.name).collect();
        let Some((&name, modules)) = names.split_last() else { return Vec::new() };
        let matching = |this: &Self| -> Vec<DefId> {
            let fits = |&id: &DefId| {
                let own = || this.module_path(this.tree[id].module);
                this.tree[id].name == name
                    && match modules {
                        [word::CRATE, whole @ ..] => own() == whole,
                        _ => own().ends_with(modules),
                    }
            };
            this.own_types().filter(fits).collect()
        };
        // Reading a dependency for its macros is slow, so the likely calls go first.
        self.expand_pending_in_crate(CrateId::MAIN, &|call| {
            call.input.cursor().rest().windows(2).any(|pair| {
                matches!(pair[0].kind, TokenKind::Word(word::STRUCT | word::UNION | word::ENUM | word::TYPE))
                    && matches!(pair[1].kind, TokenKind::Word(own) | TokenKind::RawWord(own) if own == name)
            })
        });
        if matching(self).is_empty() {
            self.expand_pending_in_crate(CrateId::MAIN, &|_| true);
        }
        matching(self)
    }

    /// What could not be read and mentions this name.
    pub(crate) fn unread_declaration(&self, path: &Path) -> Option<Refusal> {
        let name = path.segments.last()?.name;
        let mut own = self.tree.modules.iter().filter(|module| module.krate == CrateId::MAIN);
        own.find_map(|module| module.gaps.mentioned.get(&name)).cloned()
    }

    /// A path that its own module cannot follow may be the end of a type's, or `c_long` alone.
    pub(crate) fn resolve_loosely(&mut self, path: &Path, namespace: Namespace) -> Answer<(Meaning, usize)> {
        if let (Namespace::Type, &[only]) = (namespace, &self.definitions_named(path)[..]) {
            return Ok((Meaning::Definition(only), path.segments.len()));
        }
        match path.single().map(|name| self.symbols.text(name)) {
            Some(name) if Scalar::ffi(&name).is_some() => Ok((self.standard(&format!("ffi::{name}")), 1)),
            _ => self.resolve(self.tree.crates[&CrateId::MAIN].root, path, namespace),
        }
    }
}

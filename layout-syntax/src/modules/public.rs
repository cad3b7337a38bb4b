//! Which definitions another crate may name. A `pub use` counts by its last word alone, so a doubt makes
//! a definition public.

use super::Modules;
use super::tree::{DefId, ModuleId};
use crate::standard::Namespace;
use crate::tokens::CrateId;
use crate::tokens::symbols::{Set, Symbol};

impl Modules<'_> {
    /// The last segment of each `pub use` of the main crate's.
    pub(crate) fn reexported(&self) -> Set<Symbol> {
        let own = self.tree.modules.iter().filter(|module| module.krate == CrateId::MAIN);
        let indices = own.flat_map(|module| module.imports.values().flatten().chain(&module.globs));
        let public = indices.map(|&index| &self.tree.imports[index]).filter(|import| import.reach.is_none());
        public.filter_map(|import| Some(import.path.segments.last()?.name)).collect()
    }

    pub(crate) fn is_public(&self, id: DefId, reexported: &Set<Symbol>) -> bool {
        let definition = &self.tree[id];
        definition.is_pub
            && (reexported.contains(&definition.name) || self.is_open(definition.module, reexported))
    }

    fn is_open(&self, module: ModuleId, reexported: &Set<Symbol>) -> bool {
        for id in self.tree.ancestors(module) {
            let Some(parent) = self.tree[id].parent else { break };
            let Some(name) = self.tree[id].name else { return false };
            if reexported.contains(&name) {
                break;
            }
            if self.tree[parent].names.get(&(name, Namespace::Type)).is_some_and(|it| it.reach.is_some()) {
                return false;
            }
        }
        true
    }
}

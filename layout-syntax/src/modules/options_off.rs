//! Which of the `cfg` options that were off might have changed the program's answers.

use super::Modules;
use crate::tokens::CrateId;
use crate::tokens::symbols::Symbol;
use crate::valid_for::{Condition, Options};

/// What the program was asked about.
#[derive(Clone, Debug, Default)]
pub enum Asked {
    #[default]
    Types,
    /// Functions and constants too.
    Everything,
    /// Paths, with or without generic arguments.
    Named(Vec<String>),
}

/// The `cfg` options, other than the target's, that were off. Every feature counts as `feature`.
pub struct OptionsOff<'r>(pub(crate) &'r Modules<'r>);

impl<'r> OptionsOff<'r> {
    /// Those that might have changed the answers.
    pub fn deciding(&self, asked: &Asked) -> impl Iterator<Item = (CrateId, &'r str)> + use<'r> {
        let deciding = match asked {
            Asked::Types => Some(self.behind_types(|_| true, |condition| condition.hiding_types)),
            Asked::Everything => None,
            Asked::Named(paths) => self.behind_names(paths),
        };
        let all = self.0.tree.options_off.iter().map(|(krate, name)| (*krate, name.as_str()));
        all.filter(move |&(krate, name)| deciding.is_none_or(|it| it.meets(Options::of(krate, name))))
    }

    /// `None` unless each is a type of the crate's own: what lets other items in is not recorded.
    fn behind_names(&self, paths: &[String]) -> Option<Options> {
        let Modules { symbols, tree, .. } = self.0;
        let last = |path: &str| {
            let name = path.split('<').next()?.rsplit("::").next()?.trim().trim_start_matches("r#");
            self.0.own_types().map(|id| tree[id].name).find(|own| *symbols.text(*own) == *name)
        };
        let names = paths.iter().map(|path| last(path)).collect::<Option<Vec<_>>>()?;
        let own = tree.modules.iter().filter(|module| module.krate == CrateId::MAIN);
        let rivals = own.flat_map(|module| names.iter().filter_map(|name| module.absent.get(name)));
        let found = self.behind_types(|name| names.contains(&name), |_| Options::NONE);
        Some(rivals.fold(found, |all, condition| all.with(condition.off)))
    }

    /// What the answers so far rest on, what lets these types in, and a part of what keeps others out.
    fn behind_types(
        &self,
        is_asked: impl Fn(Symbol) -> bool,
        part: impl Fn(&Condition) -> Options,
    ) -> Options {
        let Modules { tree, valid_for, .. } = self.0;
        let asked = self.0.own_types().map(|id| &tree[id]).filter(|definition| is_asked(definition.name));
        let present =
            asked.map(|it| it.condition.and(it.attribute_condition).and(tree[it.module].condition).off);
        let own = tree.modules.iter().filter(|module| module.krate == CrateId::MAIN);
        let absent = own.flat_map(|module| module.absent.values().chain([&module.complete])).map(part);
        present.chain(absent).fold(valid_for.off, Options::with)
    }
}

//! Types and constants, on one target.
//!
//! `lower` turns a type as written into a `Ty`, with `constants` for its lengths. `build` turns a
//! `Ty` into the model's type, or refuses it. A length may ask for a size, so the two go by turns.

mod associated;
mod bounds;
pub(crate) mod build;
pub(crate) mod constants;
mod enums;
pub(crate) mod hints;
mod lower;
mod pointees;
mod sizes;
pub(crate) mod ty;

use std::rc::Rc;

use layout_core::{Target, TargetSet};
use layout_model::{Encoder, Types};

use crate::modules::attributes::Attributes;
use crate::modules::conditions::Asker;
use crate::modules::tree::ModuleId;
use crate::modules::{Modules, Stage};
use crate::refusal::Answer;
use crate::tokens::Tokens;
use crate::tokens::symbols::Symbols;
use crate::valid_for::ValidFor;

/// All that has been worked out of the types in some [`Modules`].
///
/// Its target may be another than theirs, which spares collecting them again: an answer's `ValidFor`
/// says whether it holds there.
pub(crate) struct Typing {
    pub target: &'static Target,
    pub model: Types,
    pub encoder: Encoder,
    /// The hints that every type of the main crate has.
    pub module_aliases: Option<Rc<hints::Hints>>,
    pub types: ty::Interned,
    pub sizes: sizes::Sizes,
    constants: constants::Constants,
}

impl Typing {
    pub fn new(target: &'static Target) -> Self {
        Self {
            target,
            model: Types::default(),
            encoder: Encoder::default(),
            module_aliases: None,
            types: ty::Interned::default(),
            sizes: sizes::Sizes::default(),
            constants: constants::Constants::default(),
        }
    }

    pub fn over<'r, 'a>(&'r mut self, modules: &'r mut Modules<'a>) -> Typer<'r, 'a> {
        let Self { target, model, module_aliases, types, sizes, constants, .. } = self;
        Typer { symbols: modules.symbols, modules, target, model, module_aliases, types, sizes, constants }
    }
}

/// A [`Typing`] at work.
pub(crate) struct Typer<'r, 'a> {
    pub modules: &'r mut Modules<'a>,
    pub symbols: &'a Symbols,
    pub target: &'static Target,
    pub model: &'r mut Types,
    pub types: &'r mut ty::Interned,
    module_aliases: &'r Option<Rc<hints::Hints>>,
    sizes: &'r mut sizes::Sizes,
    pub constants: &'r mut constants::Constants,
}

impl<'a> Stage<'a> for Typer<'_, 'a> {
    fn modules(&mut self) -> &mut Modules<'a> {
        self.modules
    }
}

impl Typer<'_, '_> {
    pub(crate) fn asker(&self, module: ModuleId) -> Asker {
        Asker { target: self.target, ..self.modules.asker(module) }
    }

    /// What is inside each `#[layout(…)]` of a field, variant or parameter, if it is there at all.
    pub(crate) fn keys_if_enabled(
        &mut self,
        module: ModuleId,
        attributes: &[Tokens],
    ) -> Answer<Option<Vec<Tokens>>> {
        if attributes.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let mut found = Attributes::default();
        found.is_of_member = true;
        let list: Vec<_> = attributes.iter().map(Tokens::cursor).collect();
        self.modules.read_attributes(module, &list, self.asker(module), &mut found);
        self.modules.valid_for.add_value(&found.condition.and(found.attribute_condition));
        found.fault.map_or(Ok((!found.disabled).then_some(found.keys)), Err)
    }

    /// Notes the targets on which a type that is being kept is another.
    fn note_values(&mut self, valid_for: &ValidFor) {
        if valid_for.values != TargetSet::ALL {
            self.types.differ_on |= TargetSet::ALL - valid_for.values - TargetSet::of(self.target);
        }
    }

    pub(crate) fn is_enabled(&mut self, module: ModuleId, attributes: &[Tokens]) -> Answer<bool> {
        Ok(self.keys_if_enabled(module, attributes)?.is_some())
    }
}

//! Sizes that go into constants and hints, and the targets that share them.

use std::sync::{Arc, LazyLock};

use layout_core::record::Extent;
use layout_core::{Target, TargetSet};
use layout_model::{Engine, Layout, LayoutError, TypeId, Types};

use super::Typer;
use super::ty::{Scope, TyId};
use crate::grammar::types;
use crate::refusal::{Answer, Refusal};
use crate::tokens::{Cursor, Position, print};

/// The targets on which rustc has each set of rules, and one of them.
pub(super) static BY_RULES: LazyLock<Vec<(TargetSet, &Target)>> = LazyLock::new(|| {
    let mut groups: Vec<(TargetSet, &Target)> = Vec::new();
    for target in Target::all() {
        match groups.iter_mut().find(|(_, first)| first.rule_rows().0 == target.rule_rows().0) {
            Some((targets, _)) => *targets |= TargetSet::of(target),
            None => groups.push((TargetSet::of(target), target)),
        }
    }
    groups
});

/// An engine for each set of rustc's rules that has been asked about.
#[derive(Default)]
pub(crate) struct Sizes(Vec<Option<Engine<'static>>>);

impl Sizes {
    pub fn layout(&mut self, types: &Types, ty: TypeId, target: &Target) -> Result<Arc<Layout>, LayoutError> {
        let row = usize::from(target.rule_rows().0);
        self.0.resize_with(self.0.len().max(row + 1), || None);
        self.0[row].get_or_insert_with(|| Engine::new(target.rustc_rules())).layout(types, ty)
    }
}

impl Typer<'_, '_> {
    /// Asks something of some types' extents, and keeps to the targets that give the same answer.
    pub(super) fn measure<const N: usize, T: PartialEq>(
        &mut self,
        types: [TypeId; N],
        question: impl Fn([Extent; N]) -> T,
    ) -> Result<T, LayoutError> {
        self.measure_layouts(types, |layouts| {
            question(std::array::from_fn(|at| Extent::new(layouts[at].size, layouts[at].align)))
        })
    }

    fn measure_layouts<const N: usize, T: PartialEq>(
        &mut self,
        types: [TypeId; N],
        question: impl Fn(&[Arc<Layout>]) -> T,
    ) -> Result<T, LayoutError> {
        let mut ask = |target| {
            let layouts: Result<Vec<_>, _> =
                types.iter().map(|&ty| self.sizes.layout(self.model, ty, target)).collect();
            layouts.map(|layouts| question(&layouts))
        };
        let answer = ask(self.target);
        if self.modules.is_for_macro {
            let others = BY_RULES.iter().filter(|(_, target)| ask(target) != answer);
            let others = others.fold(TargetSet::NONE, |all, (targets, _)| all | *targets);
            self.modules.valid_for.values &= TargetSet::ALL - others;
        }
        answer
    }

    /// rustc's layout of a type that was asked for.
    pub(crate) fn layout(&mut self, ty: TyId, position: Position) -> Answer<Arc<Layout>> {
        let built = self.build_whole(ty, position)?;
        self.sizes
            .layout(self.model, built.ty, self.target)
            .map_err(|error| Refusal::unknown(position, error.to_string()))
    }

    /// `offset_of!` with this input.
    pub(crate) fn offset_of(&mut self, scope: &Scope, mut input: Cursor<'_>) -> Answer<u64> {
        let position = input.position();
        let ty = self.lower(scope, &types::ty(&mut input)?, position);
        let fields = print(input.rest(), self.symbols).replace("r#", "").replace([' ', ','], "");
        let built = self.build(ty, position)?;
        self.modules.valid_for.storage |= built.inside.storage;
        let offset = self.measure_layouts([built.ty], |layouts| {
            let (offset, _) = fields.split('.').try_fold((0, &layouts[0]), |(offset, outer), name| {
                let field = outer.fields().iter().find(|field| field.name == name)?;
                Some((offset + field.offset.bytes(), &field.layout))
            })?;
            Some(offset)
        });
        offset
            .map_err(|error| Refusal::unknown(position, error.to_string()))?
            .ok_or_else(|| Refusal::unknown(position, format!("`offset_of!` finds no field `{fields}`")))
    }

    /// `size_of` or `align_of`.
    pub(crate) fn size_or_align(&mut self, ty: TyId, is_size: bool, position: Position) -> Answer<u64> {
        let built = self.build(ty, position)?;
        self.modules.valid_for.storage |= built.inside.storage;
        self.measure([built.ty], |[extent]| if is_size { extent.size.bytes() } else { extent.align.bytes() })
            .map_err(|error| Refusal::unknown(position, error.to_string()))
    }
}

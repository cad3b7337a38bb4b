//! What pointers point to.

use std::sync::Arc;

use layout_model::collections::Set;
use layout_model::{Layout, LayoutKind, PointeeId, Unresolved};

use super::Reach;
use crate::modules::Stage;
use crate::tokens::Position;
use crate::types::Typer;
use crate::types::ty::{Pointee, Ty, TyId};

impl Typer<'_, '_> {
    /// Lays out what the pointers so far point to, and what those lead to. Gives all of them, by id.
    pub(crate) fn pointee_layouts(&mut self, reach: &Reach<'_>) -> &mut Vec<Arc<Layout>> {
        let mut layouts = std::mem::take(self.layouts_so_far());
        while let Some(pointees) = &self.types.pointees
            && let Some(&(pointee, position)) = pointees.all.get(layouts.len())
        {
            self.constants.renew_steps();
            let (mut layout, valid_for) = self.apart(|this| match pointee {
                Pointee::Data(ty) => this.layout_or_unknown(ty, position),
                Pointee::Code(index) => {
                    let files = this.modules.files;
                    Arc::new(
                        this.function(index, "Rust", None)
                            .unwrap_or_else(|refusal| Layout::unknown(refusal.unresolved(files))),
                    )
                }
            });
            if let Some(option) =
                self.unknown_option(&valid_for, reach).filter(|_| layout.unresolved().is_none())
            {
                let doubt = self.modules.files.depends_on(option);
                let identifiers = layout.identifiers.clone();
                layout = Arc::new(Layout { identifiers, ..Layout::unknown(Unresolved::unknown(doubt)) });
            }
            layouts.push(layout);
        }
        let kept = self.layouts_so_far();
        *kept = layouts;
        kept
    }

    fn layouts_so_far(&mut self) -> &mut Vec<Arc<Layout>> {
        self.types.pointees.get_or_insert_default().layouts.entry(self.target.index()).or_default()
    }

    /// A type that has no layout keeps its name, by which it can still be paired.
    pub(super) fn layout_or_unknown(&mut self, ty: TyId, position: Position) -> Arc<Layout> {
        if matches!(self.types[ty], Ty::Never) {
            return Arc::new(Layout::bare(LayoutKind::Never));
        }
        self.layout(ty, position).unwrap_or_else(|refusal| {
            let mut layout = Layout::unknown(refusal.unresolved(self.modules.files));
            if let Ty::Defined(id, _) = self.types[ty] {
                layout.identifiers.push(self.symbols.text(self.modules.tree[id].name).to_string());
                layout.name = self.describe(ty);
                layout.place = self.modules.files.place(self.modules.tree[id].position);
            }
            Arc::new(layout)
        })
    }

    /// Those of the pointees so far that may change behind a shared reference.
    pub(super) fn pointees_with_cells(&mut self) -> Set<PointeeId> {
        let all = self.types.pointees.iter().flat_map(|pointees| pointees.all.clone());
        let mut all: Vec<_> = all.enumerate().collect();
        all.retain(|&(_, (pointee, position))| {
            matches!(pointee, Pointee::Data(ty) if self.apart(|this| this.holds_cell(ty, position)).0)
        });
        all.into_iter().map(|(index, _)| PointeeId(index)).collect()
    }
}

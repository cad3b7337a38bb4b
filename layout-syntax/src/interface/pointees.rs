//! Signatures, and what pointers point to.

use std::sync::Arc;

use layout_model::collections::Set;
use layout_model::{Abi, Declaration, Layout, LayoutKind, PointeeId, Signature, Unresolved};

use super::Reach;
use crate::grammar::signatures;
use crate::modules::Stage;
use crate::refusal::Answer;
use crate::tokens::symbols::word;
use crate::tokens::{Position, print};
use crate::types::Typer;
use crate::types::ty::{Pointee, Scope, Ty, TyId};

impl Typer<'_, '_> {
    /// Lays out what the pointers so far point to, and what those lead to. Gives all of them, by id.
    pub(crate) fn pointee_layouts(&mut self, reach: &Reach<'_>) -> &[Arc<Layout>] {
        while let Some(pointees) = &self.types.pointees
            && let Some(&(pointee, position)) = pointees.all.get(pointees.layouts.len())
        {
            self.constants.renew_steps();
            let (mut layout, valid_for) = self.apart(|this| match pointee {
                Pointee::Data(ty) => this.layout_or_unknown(ty, position),
                Pointee::Code(index) => {
                    let files = this.modules.files;
                    Arc::new(
                        this.callback(index, &mut Declaration::default())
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
            self.types.pointees.get_or_insert_default().layouts.push(layout);
        }
        self.types.pointees.as_ref().map_or(&[], |pointees| &pointees.layouts)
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

    /// The function of [`Ty::Signature`]. It writes the rest of `declaration`, after its `(`.
    pub(super) fn callback(&mut self, index: usize, declaration: &mut Declaration) -> Answer<Layout> {
        let (scope, tokens) = self.types.pointees.get_or_insert_default().signatures[index].clone();
        let mut cursor = tokens.cursor();
        let convention =
            signatures::convention(&mut cursor).map_or(Ok("Rust".into()), |it| self.convention(it))?;
        cursor.eat_word(word::FN);
        self.function(&scope, &signatures::signature(cursor)?, &convention, declaration)
    }

    /// It writes the rest of `declaration`, after its `(`.
    pub(super) fn function(
        &mut self,
        scope: &Scope,
        written: &signatures::Signature<'_>,
        convention: &str,
        declaration: &mut Declaration,
    ) -> Answer<Layout> {
        let layout_of = |this: &mut Self, ty, position| {
            let ty = this.lower(scope, ty, position);
            this.layout_or_unknown(ty, position)
        };
        let mut parameters = Vec::new();
        let mut is_variadic = false;
        for input in &written.inputs {
            if !self.is_enabled(scope.module, &input.attributes)? {
                continue;
            }
            let name = input.name.map(|name| self.symbols.text(name).to_string()).unwrap_or_default();
            declaration.push_parameter(name, &print(input.written.rest(), self.symbols));
            match &input.ty {
                Some(ty) => parameters.push(layout_of(self, ty, input.written.position())),
                None => is_variadic = true,
            }
        }
        declaration.text += ")";
        let mut result = Arc::new(Layout::bare(LayoutKind::Void));
        if let Some((ty, tokens)) = &written.output {
            declaration.text += " -> ";
            let start = declaration.text.len();
            declaration.text += &print(tokens.rest(), self.symbols);
            declaration.result = Some(start..declaration.text.len());
            result = layout_of(self, ty, tokens.position());
        }
        Ok(Layout::bare(LayoutKind::Function(Signature {
            convention: Abi::of(self.target).convention(convention, is_variadic),
            never_returns: matches!(result.kind, LayoutKind::Never),
            parameters,
            result,
            is_variadic,
            has_prototype: true,
            unmeasured_flag: None,
        })))
    }
}

//! What the macros compare with a pin file: a module's items, or one type, on one target.

use std::cell::RefCell;
use std::sync::Arc;

use layout_core::{Target, TargetSet};
use layout_model::Layout;

use super::{Context, ItemLocation, Outcome, Resolved, Subject, TargetView, TargetViews};
use crate::interface::{Declared, Reach, Request};
use crate::modules::tree::ModuleId;
use crate::tokens::CrateId;
use crate::valid_for::ValidFor;

/// A module, as a macro names it.
#[derive(Clone, Copy)]
pub struct ModulePath<'a> {
    /// The macro call or, with no `path`, the module itself.
    pub location: &'a ItemLocation,
    pub path: Option<&'a str>,
}

/// A module's location and path, the names that were asked for, and whether all items were.
pub(super) type ReadScope = (ItemLocation, Option<String>, Vec<String>, bool);

/// Whether the options that were assumed are unknown on `target`. In this build they are known.
fn are_options_unknown(context: &Context, target: &Target, build: &Target) -> bool {
    !context.takes_options && !std::ptr::eq(target, build)
}

pub struct WithPointees<'a> {
    pub layout: Arc<Layout>,
    /// A number for the list `pointees`, which other types share and which only ever grows.
    pub list: usize,
    pub pointees: &'a [Arc<Layout>],
}

impl TargetViews<'_> {
    /// A module's items, or `None` if the target has no such module. `takes_local_type` says whether
    /// to read a type of some name that is in a function's body.
    pub fn declared(
        &mut self,
        module: ModulePath<'_>,
        context: &Context,
        target: &'static Target,
        request: &Request<'_>,
        takes_local_type: &dyn Fn(&str) -> bool,
    ) -> Option<Declared> {
        let mut context = context.clone();
        let first = self.declared_once(module, &mut context, target, request, takes_local_type)?;
        Some(first.tried_both_ways(&mut |trial| {
            let mut context = Context { shows_hidden: trial.shows_hidden, ..context.clone() };
            context.cfg_definitions.extend_from_slice(&trial.options);
            self.declared_once(module, &mut context, target, request, takes_local_type)
        }))
    }

    /// `context` gains what the types' own `cfg(…)` keys say.
    fn declared_once(
        &mut self,
        module: ModulePath<'_>,
        context: &mut Context,
        target: &'static Target,
        request: &Request<'_>,
        takes_local_type: &dyn Fn(&str) -> bool,
    ) -> Option<Declared> {
        loop {
            let scope =
                (module.location.clone(), module.path.map(String::from), request.names.to_vec(), request.all);
            let earlier = self
                .last_read
                .take()
                .filter(|(own, view)| *own == scope && self.serves(view, context, target));
            let mut view = match earlier {
                Some((_, view)) => view,
                None => {
                    let tree = self.tree(context, target);
                    self.new_view(tree, target, context)
                }
            };
            view.typing.target = target;
            let top = self.find_module(view.tree, module, context)?;
            let learned = RefCell::new(None);
            let build = self.build;
            let is_unknown = |option: &str, predicate: Option<&str>| {
                if let Some(predicate) =
                    predicate.filter(|_| context.cfg_definitions.iter().all(|(own, _)| own != option))
                {
                    learned.replace(Some((option.to_owned(), predicate.to_owned())));
                }
                are_options_unknown(context, target, build)
            };
            let modules = &mut self.trees[view.tree].modules;
            modules.valid_for = ValidFor::EVERYWHERE;
            let spent = (modules.expansion.spent, modules.search.steps);
            let reach = Reach { top: Some(top), takes_local_type, is_unknown: &is_unknown };
            let declared = view.typing.over(modules).declared(request, &reach);
            if !std::ptr::eq(modules.target, target) {
                // The limits are for one target, however many share these modules.
                (modules.expansion.spent, modules.search.steps) = spent;
            }
            if let Some(definition) = learned.into_inner() {
                context.cfg_definitions.push(definition);
            } else if self.trees[view.tree].modules.same_on.contains(target) {
                self.last_read = Some((scope, view));
                return Some(declared);
            }
        }
    }

    /// Whether a module is the whole crate.
    pub fn is_root(&mut self, module: ModulePath<'_>, context: &Context) -> bool {
        let home = self.tree(context, self.build);
        self.find_module(home, module, context)
            == Some(self.trees[home].modules.tree.crates[&CrateId::MAIN].root)
    }

    /// Whether a type, or a field of it, may be there under other features or on another target.
    pub fn may_be_dormant(&self, name: &str, field: Option<&str>) -> bool {
        self.trees.iter().any(|tree| tree.modules.may_be_dormant(name, field))
    }

    /// rustc's layout of a type on one of the targets for which it was resolved.
    pub fn layout_on(&mut self, resolved: &Resolved, target: &Target) -> Result<Arc<Layout>, String> {
        let typing = &mut self.views[resolved.view].typing;
        typing.sizes.layout(&typing.model, resolved.built.ty, target).map_err(|error| error.to_string())
    }

    /// A type's layout on a target that has it, with all that its pointers may point to.
    pub fn with_pointees(
        &mut self,
        subject: &Subject,
        context: &Context,
        target: &'static Target,
    ) -> Option<WithPointees<'_>> {
        let build = self.build;
        let reach = Reach {
            top: None,
            takes_local_type: &|_| false,
            is_unknown: &|_, _| are_options_unknown(context, target, build),
        };
        let (view, layout) = loop {
            let serving = self
                .views
                .iter()
                .position(|view| view.typing.types.pointees.is_some() && self.serves(view, context, target));
            let view = serving.unwrap_or_else(|| {
                let tree = self.tree(context, target);
                let mut view = self.new_view(tree, target, context);
                view.typing.types.pointees = Some(Default::default());
                self.views.push(view);
                self.views.len() - 1
            });
            let tree = self.views[view].tree;
            self.views[view].typing.target = target;
            let outcome = self.ask_view(view, subject).outcome;
            self.views[view].typing.over(&mut self.trees[tree].modules).pointee_layouts(&reach);
            // What was read just now may have shown that these modules are not this target's.
            if self.trees[tree].modules.same_on.contains(target) {
                let Outcome::Type(resolved) = outcome else { return None };
                break (view, self.layout_on(&resolved, target).ok()?);
            }
            self.views[view].typing.types.differ_on = TargetSet::ALL;
        };
        let pointees = self.views[view].typing.types.pointees.as_ref()?.layouts.get(&target.index())?;
        Some(WithPointees { layout, list: view, pointees })
    }

    /// Whether all that a view has worked out so far, on whichever targets, is the same on this one.
    fn serves(&self, view: &TargetView, context: &Context, target: &Target) -> bool {
        let tree = &self.trees[view.tree];
        tree.modules.same_on.contains(target)
            && !view.typing.types.differ_on.contains(target)
            && tree.is_for(context)
            && view.module_aliases == context.module_aliases
    }

    /// The path of an item from the crate's root, by which rules name it.
    pub fn path_of(&mut self, location: &ItemLocation, context: &Context) -> Option<String> {
        let home = self.tree(context, self.build);
        let module = self.module_at(home, &location.steps).ok()??;
        Some(self.trees[home].modules.path_text(module, location.name?))
    }

    fn find_module(&mut self, tree: usize, module: ModulePath<'_>, context: &Context) -> Option<ModuleId> {
        let find_in = |this: &mut Self, tree| {
            let caller = this.module_at(tree, &module.location.steps).ok()??;
            module.path.map_or(Some(caller), |path| this.resolve_module(tree, caller, path).ok())
        };
        // A `cfg` may hide the call from a target that has the module.
        find_in(self, tree).or_else(|| {
            let home = self.tree(context, self.build);
            let found = find_in(self, home)?;
            let steps = self.trees[home].steps_to(found);
            self.module_at(tree, &steps).ok()?
        })
    }
}

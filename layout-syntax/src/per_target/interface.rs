//! A module's functions, statics, constants and aliases on one target, as the macros ask for them.

use layout_core::Target;
use layout_model::interface::Interface;

use super::{Context, Fault, ItemLocation, TargetViews};
use crate::interface::Request;
use crate::types::Typing;

impl TargetViews<'_> {
    /// The items of the module that `path` names at `call`, or with no path, of the module `call`.
    /// `None` if the target has no such module.
    pub fn interface(
        &mut self,
        (call, path): (&ItemLocation, Option<&str>),
        context: &Context,
        target: &'static Target,
    ) -> Option<Interface> {
        let module_on = |this: &mut Self, tree| {
            let caller = this.module_at(tree, &call.steps).ok()??;
            path.map_or(Some(caller), |path| this.resolve_module(tree, caller, path).ok())
        };
        let home = self.tree(context, self.build);
        let tree = self.tree(context, target);
        // A `cfg` may hide the call from a target that has the module.
        let top = module_on(self, tree).or_else(|| {
            let module = module_on(self, home)?;
            let steps = self.trees[home].steps_to(module);
            self.module_at(tree, &steps).ok()?
        })?;
        let is_sure = context.takes_options || std::ptr::eq(target, self.build);
        let doubt = |option: &str| (!is_sure).then(|| Fault::assumed(option).reason);
        let request = Request { top: Some(top), wanted: &|_, _| true, doubt: &doubt };
        Some(Typing::new(target).over(&mut self.trees[tree].modules).interface(&request))
    }
}

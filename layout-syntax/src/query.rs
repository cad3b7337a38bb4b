//! The items of a crate on one target, as the program asks for them.

use std::sync::Arc;

use layout_core::Target;

use crate::files::Files;
use crate::host::{CrateRoot, Host};
use crate::interface::{Declared, Outlined, Reach, Request, Trial};
use crate::modules::Modules;
use crate::modules::conditions::Unsettled;
use crate::tokens::CrateId;
use crate::types::Typing;

/// One crate, and what it uses of others, on one target. It recurses as deep as the limits allow,
/// so it needs a large stack.
pub struct Resolver<'a> {
    modules: Modules<'a>,
    root: CrateRoot,
}

impl<'a> Resolver<'a> {
    /// Reads the crate's modules. It fails only if the root file cannot be read.
    pub fn new(
        host: &'a dyn Host,
        files: &'a Files,
        target: &'static Target,
        root: &CrateRoot,
    ) -> Result<Self, String> {
        let mut modules = Modules::new(host, files, target);
        modules.collect_crate(CrateId::MAIN, root)?;
        Ok(Self { modules, root: root.clone() })
    }

    pub fn read(&mut self, request: &Request<'_>) -> Declared {
        let reach = Reach { top: None, takes_local_type: &|_| false, is_unknown: &|_, _| true };
        let Modules { host, files, target, .. } = self.modules;
        let first = Typing::new(target).over(&mut self.modules).declared(request, &reach);
        first.tried_both_ways(&mut |trial: &Trial| {
            let mut modules = Modules::new(host, files, target);
            modules.shows_hidden = trial.shows_hidden;
            modules.define_options(&trial.options);
            modules.collect_crate(CrateId::MAIN, &self.root).ok()?;
            Some(Typing::new(target).over(&mut modules).declared(request, &reach))
        })
    }

    /// The items of every build that differs from this one only in these options. It is empty where
    /// those hide nothing.
    pub fn outline(&self, unsettled: Unsettled) -> Vec<Outlined> {
        let Modules { host, files, target, ref tree, .. } = self.modules;
        let hides_items =
            if unsettled == Unsettled::Features { tree.has_feature_off } else { tree.has_other_option_off };
        let mut modules = Modules::new(host, files, target);
        modules.shows_hidden = true;
        modules.unsettled = unsettled;
        if !hides_items || modules.collect_crate(CrateId::MAIN, &self.root).is_err() {
            return Vec::new();
        }
        Typing::new(target).over(&mut modules).outline()
    }

    /// Whether a type, or a field of it, may be there under other features or on another target.
    pub fn may_be_dormant(&self, name: &str, field: Option<&str>) -> bool {
        self.modules.may_be_dormant(name, field)
    }

    /// The name of every struct, union, enum and alias, for "did you mean".
    pub fn type_names(&self) -> impl Iterator<Item = Arc<str>> {
        self.modules.own_types().map(|id| self.modules.symbols.text(self.modules.tree[id].name))
    }

    /// What could not be read, and so may hide types.
    pub fn warnings(&self) -> &[String] {
        &self.modules.warnings
    }
}

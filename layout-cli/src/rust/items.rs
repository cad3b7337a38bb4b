//! What the commands ask of Rust source.

use anyhow::{Result, anyhow};
use layout_compare::{Action, Rule, Rules, names};
use layout_core::Target;
use layout_model::{Interface, ItemKind};
use layout_syntax::{Outlined, Request, Resolver, Unsettled};
use rustc_hash::FxHashSet;

use super::{RustOptions, RustSource};

/// What `check` compares of a crate on one target.
pub struct Declared {
    pub interface: Interface,
    /// The kind and path of each item that `--types-only` leaves out.
    pub left_out: Vec<(ItemKind, String)>,
    /// The items that only other builds have, if those were asked for.
    pub not_compiled: Vec<(Outlined, Unsettled)>,
    /// The renames that may be for what other features or targets have.
    pub dormant_rules: Vec<Rule>,
}

impl RustSource {
    /// rustc's layouts on `target` of the types with these names, or with none, of every struct,
    /// union and enum. It recurses as deep as the limits allow, so it needs a command's stack.
    pub fn types(
        &self,
        target: &'static Target,
        options: &RustOptions,
        names: &[String],
    ) -> Result<Interface> {
        Ok(self
            .read(target, options, &Request { names, ..Request::default() }, &Rules::default(), false)?
            .interface)
    }

    /// The items that a comparison under these rules takes. `with_others` asks for those of other builds too.
    pub fn declared(
        &self,
        target: &'static Target,
        options: &RustOptions,
        rules: &Rules,
        with_others: bool,
    ) -> Result<Declared> {
        let request = Request { names: &rules.names, all: rules.all, is_for_comparison: true };
        self.read(target, options, &request, rules, with_others)
    }

    fn read(
        &self,
        target: &'static Target,
        options: &RustOptions,
        request: &Request<'_>,
        rules: &Rules,
        with_others: bool,
    ) -> Result<Declared> {
        let (root, mut session) = self.session(target, options)?;
        session.inert_macros.clone_from(&rules.inert_attributes);
        let mut resolver =
            Resolver::new(&session, &self.files, target, &root).map_err(|reason| anyhow!(reason))?;
        let layout_syntax::Declared { mut interface, left_out, missing, .. } = resolver.read(request);
        match missing.first() {
            Some((name, Some(reason))) => return Err(anyhow!("`{name}` is no type's name: {reason}")),
            Some((name, None)) => {
                return Err(self.suggest_script(no_such_type(&resolver, name, target), options));
            }
            None => {}
        }
        interface.options = session.settings.take().into_iter().collect();
        interface.warnings.extend(session.script_failures.take());
        let mut not_compiled = Vec::new();
        if with_others && request.names.is_empty() {
            let here = interface
                .items
                .iter()
                .map(|item| (item.kind, item.path.split('<').next().unwrap_or_default()));
            // One function may be imported in one build, and loaded into a table in another.
            let symbols: FxHashSet<_> = interface
                .items
                .iter()
                .filter(|item| item.kind == ItemKind::Function)
                .map(|item| (&*item.name, item.is_field()))
                .collect();
            let is_here_too = |it: &Outlined| {
                it.kind == ItemKind::Function && symbols.contains(&(names::bare(&it.path), !it.is_field))
            };
            let here: FxHashSet<_> =
                here.chain(left_out.iter().map(|(kind, path)| (*kind, path.as_str()))).collect();
            let mut seen = FxHashSet::default();
            // It is the same from any target, but one that hides nothing does not work it out.
            let mut of_any_target = self.outline.borrow_mut();
            if of_any_target.is_empty() {
                *of_any_target = resolver.outline(Unsettled::All);
            }
            let with_features = resolver.outline(Unsettled::Features);
            for (all, why) in [(&with_features, Unsettled::Features), (&*of_any_target, Unsettled::All)] {
                let others = all.iter().filter(|it| {
                    !here.contains(&(it.kind, &it.path)) && !is_here_too(it) && seen.insert(*it)
                });
                not_compiled.extend(others.map(|item| (item.clone(), why)));
            }
        }
        let is_dormant = |rule: &&Rule| {
            matches!(rule.action, Action::Rename(_))
                && rule.may_be_dormant(&|name, field| resolver.may_be_dormant(name, field))
        };
        Ok(Declared {
            interface,
            left_out,
            not_compiled,
            dormant_rules: rules.exceptions.iter().filter(is_dormant).cloned().collect(),
        })
    }
}

fn no_such_type(resolver: &Resolver<'_>, name: &str, target: &Target) -> anyhow::Error {
    let bare = names::bare(name).trim().to_lowercase();
    let distances =
        resolver.type_names().map(|own| (strsim::damerau_levenshtein(&bare, &own.to_lowercase()), own));
    let mut message = format!("there is no type `{name}` on {target}");
    if let Some((_, closest)) = distances.filter(|(distance, _)| *distance <= bare.len().div_ceil(3)).min() {
        message += &format!("; did you mean `{closest}`?");
    }
    if let Some(warning) = resolver.warnings().first() {
        message += &format!("\nnote: part of the source could not be read: {warning}");
    }
    anyhow!(message)
}

//! What the commands ask of Rust source.

use anyhow::{Result, anyhow};
use layout_compare::{Action, Rule, Rules, names};
use layout_core::Target;
use layout_model::{Interface, ItemKind};
use layout_syntax::{Request, Resolver};

use super::{RustOptions, RustSource};

/// What `check` compares of a crate on one target.
pub struct Declared {
    pub interface: Interface,
    /// The kind and path of each item that only `--all` compares.
    pub left_out: Vec<(ItemKind, String)>,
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
        Ok(self.read(target, options, &Request { names, ..Request::default() }, &[])?.interface)
    }

    /// The items that a comparison under these rules takes.
    pub fn declared(
        &self,
        target: &'static Target,
        options: &RustOptions,
        rules: &Rules,
    ) -> Result<Declared> {
        let request = Request { names: &rules.names, all: rules.all, is_for_comparison: true };
        self.read(target, options, &request, &rules.exceptions)
    }

    fn read(
        &self,
        target: &'static Target,
        options: &RustOptions,
        request: &Request<'_>,
        rules: &[Rule],
    ) -> Result<Declared> {
        let (root, session) = self.session(target, options)?;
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
        interface.options = session.settings.take();
        interface.warnings.extend(session.script_failures.take());
        let is_dormant = |rule: &&Rule| {
            matches!(rule.action, Action::Rename(_))
                && rule.may_be_dormant(&|name, field| resolver.may_be_dormant(name, field))
        };
        Ok(Declared {
            interface,
            left_out,
            dormant_rules: rules.iter().filter(is_dormant).cloned().collect(),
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

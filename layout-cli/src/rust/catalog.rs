//! What the commands ask of Rust source.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use layout_core::Target;
use layout_model::interface::{Interface, ItemKind};
use layout_model::{Catalog, Entry};
use layout_syntax::Resolver;

use super::{RustOptions, RustSource};
use crate::settings::{Action, Job, Rule};

/// What `check` compares of a crate on one target.
pub struct Declared {
    pub types: Catalog,
    /// The rest, as far as it was asked for.
    pub interface: Option<Interface>,
    /// The kind and path of each item that only `--all` compares.
    pub left_out: Vec<(ItemKind, String)>,
    /// The renames that may be for what other features or targets have.
    pub dormant_rules: Vec<Rule>,
}

/// Whether a name from the command line is this path, or its end.
fn is_named(path: &str, name: &str) -> bool {
    let name = name.replace("r#", "");
    match name.strip_prefix("crate::") {
        Some(whole) => path == whole,
        None => path.strip_suffix(&name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::")),
    }
}

impl RustSource {
    /// rustc's layouts on `target` of the types with these names, or with none, of every struct,
    /// union and enum. It recurses as deep as the limits allow, so it needs a command's stack.
    pub fn catalog(
        &self,
        target: &'static Target,
        options: &RustOptions,
        names: &[String],
    ) -> Result<Catalog> {
        let job = Job { rust: options.clone(), types: names.to_vec(), ..Job::default() };
        self.read(target, &job, false).map(|it| it.types).map_err(|error| self.suggest_script(error, options))
    }

    /// The same for `check`, which takes any item's name.
    pub fn declared(&self, target: &'static Target, job: &Job) -> Result<Declared> {
        self.read(target, job, true).map_err(|error| self.suggest_script(error, &job.rust))
    }

    fn read(&self, target: &'static Target, job: &Job, with_items: bool) -> Result<Declared> {
        let (root, session) = self.session(target, &job.rust)?;
        let open = || Resolver::new(&session, &self.files, target, &root).map_err(|reason| anyhow!(reason));
        let mut resolver = open()?;
        let names = &job.types;
        let mut interface = (job.all && names.is_empty()).then(|| resolver.interface(&|_, _| true));
        let mut entries = if names.is_empty() { resolver.all_types() } else { Vec::new() };
        let mut paths = BTreeSet::new();
        let mut others = Vec::new();
        for name in names {
            let is_new = |entry: &Entry| {
                paths.insert((entry.path.clone(), entry.layout.as_ref().ok().map(|it| it.name.clone())))
            };
            match self.find(&mut resolver, name, target) {
                Ok(found) => entries.extend(found.into_iter().filter(is_new)),
                Err(error) if with_items => others.push((name, error)),
                Err(error) => return Err(error),
            }
        }
        let mut warnings = Vec::new();
        if !names.is_empty() && (job.all || !others.is_empty()) {
            warnings = session.cfg_warnings(resolver.options_off());
            resolver = open()?;
            let is_asked_for = |name: &&String| job.all || others.iter().any(|(other, _)| other == name);
            let found = resolver
                .interface(&|_, path| names.iter().filter(is_asked_for).any(|name| is_named(path, name)));
            if let Some((_, error)) =
                others.into_iter().find(|(name, _)| !found.items.iter().any(|it| is_named(&it.path, name)))
            {
                return Err(error);
            }
            entries.retain(|entry| {
                !found.items.iter().any(|it| it.kind == ItemKind::Alias && it.path == entry.path)
            });
            interface = Some(found);
        }
        warnings.splice(..0, resolver.warnings().iter().cloned());
        let unread = if names.is_empty() { resolver.unread() } else { Vec::new() };
        let more: Vec<_> = session
            .cfg_warnings(resolver.options_off())
            .into_iter()
            .filter(|it| !warnings.contains(it))
            .collect();
        warnings.extend(more);
        let is_dormant = |rule: &&Rule| {
            let name = rule.ty.rsplit("::").next().unwrap_or_default();
            matches!(rule.action, Action::Rename(_))
                && (name.contains('*') || resolver.may_be_dormant(name, rule.field.as_deref()))
        };
        let dormant_rules = job.rules.iter().filter(is_dormant).cloned().collect();
        let left_out =
            if with_items && names.is_empty() && !job.all { resolver.item_paths() } else { Vec::new() };
        Ok(Declared {
            types: Catalog { entries, warnings, unread, ..Catalog::default() },
            interface,
            left_out,
            dormant_rules,
        })
    }

    fn find(&self, resolver: &mut Resolver<'_>, name: &str, target: &Target) -> Result<Vec<Entry>> {
        let found = self.files.lex_argument(name).and_then(|query| resolver.find_types(&query));
        let found = found.map_err(|reason| anyhow!("`{name}` is no type's name: {reason}"))?;
        if !found.is_empty() {
            return Ok(found);
        }
        let bare = name
            .split('<')
            .next()
            .and_then(|path| path.rsplit("::").next())
            .unwrap_or(name)
            .trim()
            .to_lowercase();
        let closest = (resolver.type_names())
            .map(|own| (strsim::damerau_levenshtein(&bare, &own.to_lowercase()), own))
            .filter(|(distance, _)| *distance <= bare.len().div_ceil(3))
            .min();
        let mut message = format!("there is no type `{name}` on {target}");
        if let Some((_, closest)) = closest {
            message += &format!("; did you mean `{closest}`?");
        }
        if let Some(warning) = resolver.warnings().first() {
            message += &format!("\nnote: part of the source could not be read: {warning}");
        }
        Err(anyhow!(message))
    }
}

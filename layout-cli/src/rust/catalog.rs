//! What the commands ask of Rust source.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use layout_core::Target;
use layout_model::{Catalog, Entry};
use layout_syntax::Resolver;

use super::{RustOptions, RustSource};

impl RustSource {
    /// rustc's layouts on `target` of the types with these names, or with none, of every struct,
    /// union and enum. It recurses as deep as the limits allow, so it needs a command's stack.
    pub fn catalog(
        &self,
        target: &'static Target,
        options: &RustOptions,
        names: &[String],
    ) -> Result<Catalog> {
        let (root, session) = self.session(target, options)?;
        let mut resolver =
            Resolver::new(&session, &self.files, target, &root).map_err(|reason| anyhow!(reason))?;
        let mut entries = if names.is_empty() { resolver.all_types() } else { Vec::new() };
        let mut paths = BTreeSet::new();
        for name in names {
            let found = self.find(&mut resolver, name, target)?;
            let is_new = |entry: &Entry| {
                paths.insert((entry.path.clone(), entry.layout.as_ref().ok().map(|it| it.name.clone())))
            };
            entries.extend(found.into_iter().filter(is_new));
        }
        let mut warnings = resolver.warnings().to_vec();
        let unread = if names.is_empty() { resolver.unread() } else { Vec::new() };
        warnings.extend(session.cfg_warnings(resolver.options_off()));
        Ok(Catalog { entries, warnings, unread, ..Catalog::default() })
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

//! The attributes that give a function or a static its symbol.

use crate::grammar::literals;
use crate::modules::Modules;
use crate::modules::collect::Site;
use crate::modules::conditions::Asker;
use crate::refusal::Answer;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter};

#[derive(Default)]
pub(super) struct Symbolic {
    /// From `link_name` or `export_name`.
    pub symbol: Option<String>,
    pub is_exported: bool,
    pub is_thread_local: bool,
    /// An option that decided these, and that a build script may set.
    pub assumed: Option<Symbol>,
}

impl Modules<'_> {
    /// The `wasm_import_module` among an `extern` block's attributes.
    pub(super) fn import_module(
        &mut self,
        mut attribute: Cursor<'_>,
        asker: Asker,
    ) -> Answer<Option<String>> {
        let key = self.symbols.intern("wasm_import_module");
        if !attribute.mentions(&[key]) {
            return Ok(None);
        }
        attribute.descend()?;
        let name = attribute.word();
        if name == Some(key) && attribute.eat(b'=') {
            return Ok(literals::string(attribute, self.symbols));
        }
        let mut inside = attribute.group(Delimiter::Paren).into_iter().flat_map(Cursor::split_commas);
        if name == Some(word::CFG_ATTR)
            && let Some(predicate) = inside.next()
            && !self.cfg(predicate, asker)?.0
        {
            return Ok(None);
        }
        inside.find_map(|part| self.import_module(part, asker).transpose()).transpose()
    }

    pub(super) fn read_linkage(
        &mut self,
        site: &Site,
        mut attribute: Cursor<'_>,
        asker: Asker,
        found: &mut Symbolic,
    ) -> Answer<()> {
        attribute.descend()?;
        let Some(name) = attribute.word().filter(|&name| name != word::DOC) else { return Ok(()) };
        let mut inside = attribute.group(Delimiter::Paren).into_iter().flat_map(Cursor::split_commas);
        match &*self.symbols.text(name) {
            "cfg_attr" => {
                let (predicate, rest): (_, Vec<_>) = (inside.next(), inside.collect());
                let names = ["link_name", "export_name", "no_mangle", "thread_local"]
                    .map(|it| self.symbols.intern(it));
                if let Some(predicate) = predicate.filter(|_| rest.iter().any(|it| it.mentions(&names))) {
                    let (holds, condition) = self.cfg(predicate, asker)?;
                    found.assumed = found.assumed.or(condition.assumed);
                    for attribute in rest.into_iter().filter(|_| holds) {
                        self.read_linkage(site, attribute, asker, found)?;
                    }
                }
            }
            "unsafe" => inside.try_for_each(|attribute| self.read_linkage(site, attribute, asker, found))?,
            "no_mangle" => found.is_exported = true,
            "thread_local" => found.is_thread_local = true,
            key @ ("link_name" | "export_name") if attribute.eat(b'=') => {
                let symbol = self.string(site, attribute)?;
                if found.symbol.as_ref().is_some_and(|earlier| *earlier != symbol) {
                    return Err(crate::refusal::Refusal::unknown(
                        attribute.position(),
                        format!("it has two `{key}`s; remove one"),
                    ));
                }
                found.symbol = Some(symbol);
                found.is_exported |= key == "export_name";
            }
            _ => {}
        }
        Ok(())
    }
}

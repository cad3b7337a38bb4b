//! Finds the main crate's functions, statics, constants and aliases.

use std::rc::Rc;

use layout_model::collections::{Map, sort_by_key};
use layout_model::{ItemKind, Linkage, Unread};

use super::linkage::Symbolic;
use crate::grammar::declarations::{self, ImplHeader};
use crate::grammar::items::{self, Declared};
use crate::grammar::types::{MacroCall, Type};
use crate::grammar::{literals, signatures};
use crate::modules::Stage;
use crate::modules::attributes::Attributes;
use crate::modules::collect::Site;
use crate::modules::macro_calls::Expanded;
use crate::modules::tree::{DefId, ModuleId};
use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{CrateId, Cursor, Position, Tokens};
use crate::types::Typer;
use crate::types::ty::Scope;
use crate::valid_for::either;

pub(super) struct Listed {
    pub kind: ItemKind,
    pub name: Symbol,
    pub path: String,
    pub owner: Option<String>,
    pub position: Position,
    /// An unknown option that lets it in, or that chooses its symbol.
    pub assumed: Option<Symbol>,
    pub source: Source,
}

impl Listed {
    pub fn is_export(&self) -> bool {
        matches!(&self.source, Source::Linked(linked) if matches!(linked.linkage, Ok(Linkage::Export(_))))
    }
}

pub(super) enum Source {
    /// With its `impl`.
    Definition(DefId, Option<Rc<ImplHeader>>),
    Linked(Box<Linked>),
    /// A struct's field, with the index of its [`Ty::Signature`](crate::types::ty::Ty::Signature).
    Field(usize),
}

/// A function or a static that has a symbol.
pub(super) struct Linked {
    pub scope: Scope,
    pub owner: Option<Rc<ImplHeader>>,
    /// All that follows its name.
    pub rest: Tokens,
    pub convention: String,
    pub linkage: Answer<Linkage>,
    pub is_mutable: bool,
    pub is_thread_local: bool,
    pub import_module: Option<String>,
}

/// What some items are inside of.
#[derive(Clone, Default)]
struct Within {
    /// That of their `extern` block.
    convention: Option<String>,
    import_module: Option<String>,
    owner: Option<Rc<ImplHeader>>,
    /// Why the block cannot be taken at its word.
    fault: Option<Refusal>,
}

pub(crate) struct Listing {
    /// In source order.
    pub(super) items: Vec<Listed>,
    pub(super) unread: Vec<Unread>,
}

impl Typer<'_, '_> {
    /// Lists them once, however many targets share these types.
    pub(super) fn listing(&mut self, top: Option<ModuleId>) -> Rc<Listing> {
        let listing = self.types.listing.clone().unwrap_or_else(|| Rc::new(self.list_items(top)));
        self.types.listing.insert(listing).clone()
    }

    fn list_items(&mut self, top: Option<ModuleId>) -> Listing {
        let mut unread = Vec::new();
        self.modules.expand_pending_in_crate(CrateId::MAIN, &|_| true);
        self.modules.open_bodies();
        self.modules.expand_pending_in_crate(CrateId::MAIN, &|_| true);
        self.modules.index_impls();
        let is_inside = |this: &Self, module| this.is_inside(module, top);
        for (module, refusal) in self.modules.expand_own_member_calls() {
            unread.extend(is_inside(self, module).then(|| self.modules.as_unread(module, &[], &refusal)));
        }
        let hidden = self.modules.tree.unread_items.iter().filter(|(module, _)| is_inside(self, *module));
        unread.extend(hidden.map(|(_, unread)| unread.clone()));
        let members = self.modules.impls.members.values().flatten();
        let owners: Map<_, _> = members.map(|(header, id)| (*id, header.clone())).collect();
        let ids = (0..self.modules.tree.definitions.len() as u32).map(DefId);
        let unused = self.modules.unused_modules();
        let is_listed = |module| is_inside(self, module) && !unused.contains(&module);
        let ids: Vec<_> = ids.filter(|&id| is_listed(self.modules.tree[id].module)).collect();
        let mut items = self.function_fields(&ids);
        items.extend(ids.into_iter().filter_map(|id| self.listed_definition(id, owners.get(&id))));
        let mut listing = Listing { items, unread };
        for (site, tokens) in self.modules.tree.linked.clone() {
            if is_inside(self, site.module) {
                self.list_linked(&site, tokens.cursor(), &Within::default(), &mut listing);
            }
        }
        sort_by_key(&mut listing.items, |listed| listed.position.0);
        listing
    }

    fn listed_definition(&mut self, id: DefId, header: Option<&Rc<ImplHeader>>) -> Option<Listed> {
        let definition = &self.modules.tree[id];
        let module = definition.module;
        let name = definition.name;
        let position = definition.position;
        let kind = match definition.declared {
            Declared::Const if name != word::UNDERSCORE => ItemKind::Constant,
            Declared::Static if definition.is_plain_static => ItemKind::Constant,
            Declared::Alias if !definition.is_associated => ItemKind::Alias,
            _ => return None,
        };
        let is_generic = definition.tokens.cursor().is(b'<')
            && self.modules.declaration(id).is_ok_and(|declaration| !declaration.parameters.is_empty());
        let owner = match header.map(|header| (&header.owner, &header.of_trait, &header.parameters[..])) {
            Some((Type::Path(path), None, [])) => {
                Some(self.symbols.text(path.segments.last()?.name).to_string())
            }
            None if !is_generic
                && !self.modules.tree[id].is_associated
                && !self.modules.tree[module].is_in_block =>
            {
                None
            }
            _ => return None,
        };
        let assumed = self.modules.tree[id].condition.and(self.modules.tree[module].condition).assumed;
        let mut path = self.modules.path_text(module, name);
        if let Some(owner) = &owner {
            path.insert_str(path.len() - self.symbols.text(name).len(), &format!("{owner}::"));
        }
        Some(Listed {
            kind,
            name,
            path,
            owner,
            position,
            assumed,
            source: Source::Definition(id, header.cloned()),
        })
    }

    fn list_linked(&mut self, site: &Site, mut items: Cursor<'_>, within: &Within, listing: &mut Listing) {
        items::inner_attributes(&mut items);
        while !items.is_empty() {
            let mut list = Vec::new();
            let parsed = items::item(&mut items, &mut list).map_err(Refusal::from);
            if let Err(refusal) = parsed.and_then(|item| self.list_item(site, item, &list, within, listing)) {
                listing.unread.push(self.modules.as_unread(site.module, &[], &refusal));
            }
        }
    }

    fn list_item(
        &mut self,
        site: &Site,
        item: items::Item<'_>,
        list: &[Cursor<'_>],
        within: &Within,
        listing: &mut Listing,
    ) -> Answer<()> {
        let is_import = within.convention.is_some();
        let may_be_linked = match item.kind {
            items::ItemKind::Impl(rest) => self.modules.mentions_export(rest),
            items::ItemKind::Named(..) => {
                is_import || list.iter().any(|it| self.modules.mentions_export(*it))
            }
            items::ItemKind::MacroCall(_, input) => is_import || self.modules.mentions_export(input),
            _ => true,
        };
        if !may_be_linked {
            return Ok(());
        }
        let asker = self.asker(site.module);
        let mut attributes = Attributes::default();
        self.modules.read_attributes(site.module, list, asker, &mut attributes);
        if attributes.disabled {
            return Ok(());
        }
        let site = &Site { condition: site.condition.and(attributes.condition), ..site.clone() };
        let rewritten = self.modules.tree[site.module].rewritten.clone();
        let fault = attributes.fault.or(attributes.rewritten).or(within.fault.clone()).or(rewritten);
        let mut keyword = item.tokens;
        let convention =
            signatures::convention(&mut keyword).map(|written| self.convention(written)).transpose()?;
        match item.kind {
            items::ItemKind::ExternBlock(block) => {
                let import_module = list
                    .iter()
                    .find_map(|it| self.modules.import_module(*it, asker).transpose())
                    .transpose()?;
                self.list_linked(
                    site,
                    block,
                    &Within { convention, import_module, owner: None, fault },
                    listing,
                );
            }
            items::ItemKind::Impl(rest) => {
                let (header, block) = declarations::impl_block(rest)?;
                self.list_linked(
                    site,
                    block,
                    &Within { owner: Some(header.into()), fault, ..Within::default() },
                    listing,
                );
            }
            items::ItemKind::MacroCall(path, input) => {
                let position = path.position;
                let call = MacroCall { path, input: input.to_tokens() };
                self.within_call(position, |this| {
                    match this.modules.expand_call(site.module, site.macros, &call)? {
                        Expanded::Tokens(tokens) => {
                            this.list_linked(
                                site,
                                tokens.cursor(),
                                &Within { fault, ..within.clone() },
                                listing,
                            );
                            Ok(())
                        }
                        Expanded::Standard(name) => {
                            Err(Refusal::unknown(position, format!("`{name}!` is not evaluated here")))
                        }
                    }
                })?;
            }
            items::ItemKind::Named(declared @ (Declared::Function | Declared::Static), name, rest) => {
                let mut found = Symbolic::default();
                let read =
                    list.iter().try_for_each(|it| self.modules.read_linkage(site, *it, asker, &mut found));
                if !is_import && !found.is_exported && read.is_ok() {
                    return Ok(());
                }
                let symbol = found.symbol.unwrap_or_else(|| self.symbols.text(name).to_string());
                let linkage = if is_import { Linkage::Import(symbol) } else { Linkage::Export(symbol) };
                let linked = Linked {
                    scope: Scope::new(site.module, site.macros),
                    owner: within.owner.clone(),
                    rest: rest.to_tokens(),
                    convention: convention.or(within.convention.clone()).unwrap_or_else(|| "Rust".into()),
                    linkage: fault.map_or(read, Err).map(|()| linkage),
                    is_mutable: keyword.skipped().eat_word(word::MUT),
                    is_thread_local: found.is_thread_local,
                    import_module: within.import_module.clone(),
                };
                let kind = if declared == Declared::Static { ItemKind::Static } else { ItemKind::Function };
                let path = self.modules.path_text(site.module, name);
                let position = item.position;
                listing.items.push(Listed {
                    kind,
                    name,
                    path,
                    owner: None,
                    position,
                    assumed: either(
                        site.condition.and(self.modules.tree[site.module].condition).assumed,
                        found.assumed,
                    ),
                    source: Source::Linked(linked.into()),
                });
            }
            _ => {}
        }
        Ok(())
    }

    /// The convention that follows `extern`.
    pub(super) fn convention(&self, written: Cursor<'_>) -> Answer<String> {
        match literals::string(written, self.symbols) {
            None if written.unwrapped().is_empty() => Ok("C".into()),
            name => Ok(name.map_or_else(|| written.error("a calling convention"), Ok)?),
        }
    }
}

//! The members of `impl` blocks, by name. None is parsed until one is needed.

use std::rc::Rc;

use super::attributes::Attributes;
use super::collect::Site;
use super::macro_calls::Expanded;
use super::tree::{DefId, Definition};
use super::{Modules, Stage};
use crate::grammar::declarations::{self, ImplHeader};
use crate::grammar::items::{self, Declared, ItemKind};
use crate::grammar::types::MacroCall;
use crate::refusal::{Answer, Refusal};
use crate::standard::Namespace;
use crate::tokens::symbols::{Map, Symbol, word};
use crate::tokens::{Cursor, Delimiter, TokenKind, Tokens};

#[derive(Default)]
pub(crate) struct Impls {
    unparsed: Vec<(Site, Tokens)>,
    /// The values of `const _`, where macros hide their `impl`s.
    blocks: Vec<(Site, Tokens)>,
    pub members: Map<(Symbol, Namespace), Vec<ImplMember>>,
    /// Every `impl` that has been parsed.
    pub all: Vec<(Site, Rc<Impl>)>,
    /// The `impl` that each member is in.
    pub homes: Map<DefId, Rc<Impl>>,
    /// The macro calls among members, which wait until a member is missed. Each is `None` once expanded.
    pub calls: Vec<Option<Rc<MemberCall>>>,
    /// The traits that declare each member.
    pub of_traits: Map<(Symbol, Namespace), Vec<TraitMember>>,
    /// How many definitions have been searched for traits.
    searched: usize,
}

pub(crate) struct Impl {
    pub header: Rc<ImplHeader>,
    /// All that follows `impl`.
    pub tokens: Tokens,
}

pub(crate) struct MemberCall {
    pub home: Rc<Impl>,
    pub site: Site,
    call: MacroCall,
}

impl Impl {
    /// Whether it may be for fewer types than fit its header.
    pub fn has_bounds(&self) -> bool {
        let mut header = self.tokens.cursor();
        while !header.is_empty() && !header.is_operator(":") {
            header.bump_tree();
        }
        !header.is_empty() && !self.header.parameters.is_empty()
    }
}

fn namespace_of(declared: Declared) -> Namespace {
    if declared == Declared::Alias { Namespace::Type } else { Namespace::Value }
}

/// A trait, and its default if the member is a constant that has one.
type TraitMember = (DefId, Option<DefId>);

type ImplMember = (Rc<ImplHeader>, DefId);

impl Impls {
    pub fn add(&mut self, site: &Site, rest: Cursor<'_>) {
        self.unparsed.push((site.clone(), rest.to_tokens()));
    }

    pub fn add_block(&mut self, site: &Site, mut rest: Cursor<'_>) {
        while !rest.is_empty() && !rest.eat(b'=') {
            rest.bump();
        }
        let Some(block) = rest.unwrapped().group(Delimiter::Brace) else { return };
        // bindgen writes thousands of these, with only assertions in them.
        let mut next = block;
        while !next.is_empty() && !next.is(b'!') && next.peek() != Some(TokenKind::Word(word::IMPL)) {
            next.bump();
        }
        if !next.is_empty() {
            self.blocks.push((site.clone(), block.to_tokens()));
        }
    }
}

impl Modules<'_> {
    pub(crate) fn index_impls(&mut self) {
        while let Some((outer, block)) = self.impls.blocks.pop() {
            let module = self.tree.add_module(self.tree[outer.module].krate, Some(outer.module), None);
            self.tree[module].is_hidden = true;
            self.tree[module].condition = self.tree[module].condition.and(outer.condition);
            let mut site = Site { module, ..outer };
            self.collecting(|this| {
                this.with_fresh_budget(|this| this.collect_items(&mut site, block.cursor()))
            });
            self.expand_pending(module, &|_| true);
        }
        for (site, tokens) in std::mem::take(&mut self.impls.unparsed) {
            if let Ok((header, inside)) = declarations::impl_block(tokens.cursor()) {
                let home = Rc::new(Impl { header: Rc::new(header), tokens: tokens.clone() });
                self.add_members(&site, &home, inside);
                self.impls.all.push((site, home));
            }
        }
    }

    fn add_members(&mut self, site: &Site, home: &Rc<Impl>, mut inside: Cursor<'_>) {
        items::inner_attributes(&mut inside);
        while !inside.is_empty() {
            let mut list = Vec::new();
            let mut attributes = Attributes::default();
            let Ok(item) = items::item(&mut inside, &mut list) else { continue };
            self.read_item_attributes(site.module, &list, &mut attributes);
            let site = Site { condition: site.condition.and(attributes.condition), ..site.clone() };
            match item.kind {
                _ if attributes.disabled => {}
                ItemKind::Named(declared, name, rest) => {
                    let definition = self.definition(&site, declared, name, rest, item.position, attributes);
                    let is_pub = matches!(item.visibility, items::Visibility::Public);
                    let id =
                        self.tree.add_definition(Definition { is_associated: true, is_pub, ..definition });
                    let key = (name, namespace_of(declared));
                    self.impls.members.entry(key).or_default().push((home.header.clone(), id));
                    self.impls.homes.insert(id, home.clone());
                }
                ItemKind::MacroCall(path, input) => {
                    let call = MacroCall { path, input: input.to_tokens() };
                    self.impls.calls.push(Some(Rc::new(MemberCall { home: home.clone(), site, call })));
                }
                _ => {}
            }
        }
    }

    /// Adds the members that one of [`Impls::calls`] makes.
    pub(crate) fn expand_member_call(&mut self, index: usize) -> Answer<()> {
        let Some(waiting) = self.impls.calls[index].clone() else { return Ok(()) };
        let MemberCall { home, site, call } = &*waiting;
        let position = call.path.position;
        let found = self.apart(|this| {
            this.within_call(position, |this| match this.expand_call(site.module, site.macros, call)? {
                Expanded::Tokens(tokens) => Ok(tokens),
                Expanded::Standard(name) => {
                    Err(Refusal::unknown(position, format!("`{name}!` is not expanded in an `impl`")))
                }
            })
        });
        let tokens = self.rely_on(&found)?;
        self.impls.calls[index] = None;
        let site = Site { condition: site.condition.and(found.1.condition()), ..site.clone() };
        self.add_members(&site, home, tokens.cursor());
        Ok(())
    }

    /// Adds all that the main crate's calls make, and gives those that fail and show an item.
    pub(crate) fn expand_own_member_calls(&mut self) -> Vec<(super::tree::ModuleId, Refusal)> {
        let mut failed = Vec::new();
        let mut index = 0;
        // A call may make more.
        while let Some(waiting) = self.impls.calls.get(index).cloned() {
            if let Some(waiting) = waiting.filter(|it| self.is_in_main_crate(it.site.module))
                && let Err(refusal) = self.expand_member_call(index)
                && super::linked::shows_item(waiting.call.input.cursor().rest())
            {
                failed.push((waiting.site.module, refusal));
            }
            index += 1;
        }
        failed
    }

    /// Brings [`Impls::of_traits`] up to date.
    pub(crate) fn index_traits(&mut self) {
        let first = std::mem::replace(&mut self.impls.searched, self.tree.definitions.len());
        for id in (first as u32..self.tree.definitions.len() as u32).map(DefId) {
            if self.tree[id].declared == Declared::Trait {
                self.index_trait(id);
            }
        }
    }

    fn index_trait(&mut self, id: DefId) {
        let tokens = self.tree[id].tokens.clone();
        let mut rest = tokens.cursor();
        let is_generic = rest.is(b'<');
        while !rest.skipped().is_empty() {
            rest.bump();
        }
        let Some(mut inside) = rest.group(Delimiter::Brace) else { return };
        let site = Site { macros: self.tree[id].macros, ..Site::new(self.tree[id].module) };
        while !inside.is_empty() {
            let mut list = Vec::new();
            let Ok(item) = items::item(&mut inside, &mut list) else { continue };
            let ItemKind::Named(declared, name, rest) = item.kind else { continue };
            let has_default = declared == Declared::Const
                && rest.rest().iter().any(|token| token.kind == TokenKind::Punct(b'=', false));
            let default = has_default.then(|| {
                let mut attributes = Attributes::default();
                self.read_item_attributes(site.module, &list, &mut attributes);
                if is_generic || attributes.disabled {
                    let reason =
                        "this default of a trait's is not evaluated; give the constant in the `impl`";
                    attributes.fault = Some(Refusal::unknown(item.position, reason));
                }
                let site = Site { condition: attributes.condition, ..site.clone() };
                let definition = self.definition(&site, declared, name, rest, item.position, attributes);
                self.tree.add_definition(Definition { is_associated: true, ..definition })
            });
            self.impls.of_traits.entry((name, namespace_of(declared))).or_default().push((id, default));
        }
    }
}

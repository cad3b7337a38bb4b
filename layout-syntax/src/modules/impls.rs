//! The members of `impl` blocks, by name. None is parsed until one is needed.

use std::rc::Rc;

use super::Modules;
use super::attributes::Attributes;
use super::collect::Site;
use super::tree::{DefId, Definition};
use crate::grammar::declarations::{self, ImplHeader};
use crate::grammar::items::{self, Declared, ItemKind};
use crate::standard::Namespace;
use crate::tokens::symbols::{Map, Symbol, word};
use crate::tokens::{Cursor, Delimiter, Kind, Tokens};

#[derive(Default)]
pub(crate) struct Impls {
    unparsed: Vec<(Site, Tokens)>,
    /// The values of `const _`, where macros hide their `impl`s.
    blocks: Vec<(Site, Tokens)>,
    pub members: Map<(Symbol, Namespace), Vec<Member>>,
}

type Member = (Rc<ImplHeader>, DefId);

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
        while !next.is_empty() && !next.is(b'!') && next.peek() != Some(Kind::Word(word::IMPL)) {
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
            let Ok((header, mut inside)) = declarations::impl_block(tokens.cursor()) else { continue };
            let header = Rc::new(header);
            items::inner_attributes(&mut inside);
            while !inside.is_empty() {
                let (mut list, mut attributes) = (Vec::new(), Attributes::default());
                let Ok(item) = items::item(&mut inside, &mut list) else { continue };
                let ItemKind::Named(declared, name, rest) = item.kind else { continue };
                self.read_item_attributes(
                    site.module,
                    &list,
                    declared != Declared::Function,
                    &mut attributes,
                );
                if !attributes.disabled {
                    let site = Site { condition: site.condition.and(attributes.condition), ..site.clone() };
                    let definition =
                        self.definition(&site, (declared, name, rest), item.position, attributes);
                    let namespace =
                        if declared == Declared::Alias { Namespace::Type } else { Namespace::Value };
                    let id = self.tree.add_definition(Definition { is_associated: true, ..definition });
                    self.impls.members.entry((name, namespace)).or_default().push((header.clone(), id));
                }
            }
        }
    }
}

//! The items inside functions and constants. Bodies are searched only when those are asked for.

use super::attributes::Attributes;
use super::collect::Site;
use super::{Modules, Stage, too_deep};
use crate::grammar::items::{self, Declared, ItemKind};
use crate::limits::RUST_NESTING;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Fragment, TokenKind};
use crate::valid_for::Condition;

/// The words that show an import or an export.
const LINK_SIGNS: [Symbol; 3] = [word::EXTERN, word::NO_MANGLE, word::EXPORT_NAME];
/// The words that show a type, or a check of one. Only the macros look for those.
const TYPE_SIGNS: [Symbol; 4] = [word::STRUCT, word::UNION, word::ENUM, word::ASSERT_LAYOUT];
/// The words that show any item that a type may depend on.
const ITEM_SIGNS: [Symbol; 8] =
    [word::STRUCT, word::UNION, word::ENUM, word::TYPE, word::CONST, word::USE, word::MOD, word::EXTERN];

/// All the bodies that are inside more than this many others count towards [`RUST_NESTING`].
const USUAL_BODY_NESTING: usize = 5;

impl Modules<'_> {
    pub(super) fn note_body(&mut self, site: &Site, item: &ItemKind<'_>) {
        let (declared, rest) = match *item {
            ItemKind::Named(
                declared @ (Declared::Function | Declared::Const | Declared::Static | Declared::Trait),
                _,
                rest,
            ) => (declared, rest),
            // Either holds members, which are no names of a block.
            ItemKind::Impl(rest) => (Declared::Trait, rest),
            _ => return,
        };
        if self.is_in_main_crate(site.module) {
            self.tree.bodies.push((site.clone(), declared, rest.to_tokens()));
        }
    }

    /// Makes a module of each block that holds such an item, however deep.
    pub(crate) fn open_bodies(&mut self) {
        let mut rounds = 0;
        let mut deep_bodies = 0;
        while !self.tree.bodies.is_empty() {
            rounds += 1;
            let type_signs = if self.is_for_macro { &TYPE_SIGNS[..] } else { &[] };
            self.expansion.signs = self.macros_showing(&[&LINK_SIGNS, type_signs].concat());
            self.expansion.item_signs = self.macros_showing(&ITEM_SIGNS);
            for (site, declared, tokens) in std::mem::take(&mut self.tree.bodies) {
                // A macro may make a function whose body calls that macro again.
                deep_bodies += usize::from(rounds > USUAL_BODY_NESTING);
                if deep_bodies > RUST_NESTING {
                    self.note_unseen(
                        self.tree.named_module(site.module),
                        too_deep(tokens.cursor().position()),
                    );
                } else if declared == Declared::Trait {
                    self.note_members(&site, tokens.cursor());
                } else {
                    self.collecting(|this| {
                        this.with_fresh_budget(|this| this.search(&site, tokens.cursor()))
                    });
                }
            }
        }
    }

    fn note_members(&mut self, site: &Site, mut rest: Cursor<'_>) {
        while !rest.skipped().is_empty() {
            rest.bump();
        }
        let Some((_, mut members)) = rest.any_group() else { return };
        items::inner_attributes(&mut members);
        while !members.is_empty() {
            let mut list = Vec::new();
            let mut attributes = Attributes::default();
            let Ok(member) = items::item(&mut members, &mut list) else { continue };
            self.read_item_attributes(site.module, &list, &mut attributes);
            if !attributes.disabled {
                self.note_body(
                    &Site { condition: site.condition.and(attributes.condition), ..site.clone() },
                    &member.kind,
                );
            }
        }
    }

    /// Looks through code that is no item, for blocks.
    fn search(&mut self, site: &Site, mut code: Cursor<'_>) {
        while !code.is_empty() {
            let position = code.position();
            let Some((delimiter, inside)) = code.any_group() else {
                code.bump();
                continue;
            };
            if !inside.mentions(&self.expansion.signs) {
                continue;
            }
            let _ = self.deeper(position, |this| {
                if delimiter != Delimiter::Brace {
                    this.search(site, inside);
                    return Ok(());
                }
                let module = this.tree.add_module(this.tree[site.module].krate, Some(site.module), None);
                this.tree[module].block = Some(position);
                this.tree[module].condition = this.tree[module].condition.and(site.condition);
                this.tree.blocks.entry((site.module, position)).or_default().push(module);
                let mut inner = Site { module, condition: Condition::ALWAYS, ..site.clone() };
                this.collect_statements(&mut inner, inside);
                Ok(())
            });
        }
    }

    /// Takes in the items among a block's statements, and searches the rest.
    pub(super) fn collect_statements(&mut self, site: &mut Site, mut code: Cursor<'_>) {
        items::inner_attributes(&mut code);
        while !code.is_empty() && !self.expansion.is_abandoned() {
            let start = code;
            let mut list = Vec::new();
            if let Some(statement) = code.group(Delimiter::Fragment(Fragment::Stmt)) {
                self.collect_statements(site, statement);
                continue;
            }
            match items::item(&mut code, &mut list) {
                Ok(item) if self.may_declare(&item.kind) => {
                    self.collect_parsed(site, Ok(item), &list, start.up_to(code))
                }
                _ => {
                    code = start;
                    self.skip_statement(site, &mut code);
                }
            }
        }
    }

    /// Most macro calls in a body are code, such as `println!`.
    fn may_declare(&self, item: &ItemKind<'_>) -> bool {
        let ItemKind::MacroCall(path, input) = item else { return true };
        let is_sign = |name| {
            matches!(name, word::INCLUDE | word::ASSERT_LAYOUT) || self.expansion.item_signs.contains(&name)
        };
        let starts_item = |token: &crate::tokens::Token| {
            matches!(
                token.kind,
                TokenKind::Word(word::STRUCT | word::UNION | word::ENUM | word::TYPE | word::EXTERN)
            )
        };
        path.segments.last().is_some_and(|last| is_sign(last.name)) || input.rest().iter().any(starts_item)
    }

    /// Passes code as far as the next place where an item may start.
    fn skip_statement(&mut self, site: &Site, code: &mut Cursor<'_>) {
        let mut list = Vec::new();
        let mut attributes = Attributes::default();
        items::attributes(code, |attribute| list.push(attribute));
        self.read_item_attributes(site.module, &list, &mut attributes);
        let start = *code;
        while let Some(kind) = code.peek() {
            code.bump();
            if matches!(
                kind,
                TokenKind::Punct(b';', _) | TokenKind::Group(Delimiter::Brace | Delimiter::Fragment(_), _)
            ) {
                break;
            }
        }
        if !attributes.disabled {
            let site = Site { condition: site.condition.and(attributes.condition), ..site.clone() };
            self.search(&site, start.up_to(*code));
        }
    }
}

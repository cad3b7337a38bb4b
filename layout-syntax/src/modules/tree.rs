//! The modules of each crate, and the names that they declare.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::Modules;
use super::collect::Site;
use super::imports::Import;
use super::macro_calls::{MacroId, PendingCall};
use crate::grammar::declarations::{self, Declaration};
use crate::grammar::items::Declared;
use crate::grammar::types::Path;
use crate::host::Edition;
use crate::refusal::{Answer, Refusal};
use crate::standard::Namespace;
use crate::tokens::CrateId;
use crate::tokens::symbols::{Map, Set, Symbol, word};
use crate::tokens::{Position, Token, TokenKind, Tokens};
use crate::valid_for::Condition;
use layout_model::Reprs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ModuleId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DefId(pub u32);

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Module(ModuleId),
    Definition(DefId),
    Variant(DefId, Symbol),
    Macro(MacroId),
    /// Something that we never look into, such as a function in an `extern` block.
    Other,
    /// A path in the standard library, without its crate.
    Standard(Symbol),
    /// One crate's name for another, which is not read until a path leads into it.
    Dependency(CrateId, Symbol),
}

/// The module whose descendants can see a name, or `None` for everyone.
pub(crate) type Reach = Option<ModuleId>;

pub(crate) struct Binding {
    pub meaning: Answer<Meaning>,
    pub reach: Reach,
    /// Within its module.
    pub condition: Condition,
}

#[derive(Default)]
pub(crate) struct Tree {
    pub crates: Map<CrateId, Crate>,
    pub modules: Vec<Module>,
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// Every `cfg` of the main crate's items so far.
    pub condition: Condition,
    /// For the macros, the main crate's types and its calls of other crates' macros, by position.
    pub types_at: Map<Position, Vec<DefId>>,
    pub calls_at: Map<Position, Vec<Site>>,
    /// The same calls, each with its module and its input.
    pub foreign_calls: Vec<(Position, ModuleId, Tokens)>,
    /// The code that may hold more items and has not been searched.
    pub bodies: Vec<(Site, Declared, Tokens)>,
    /// The blocks that were found in it, by their parents and where they start.
    pub blocks: Map<(ModuleId, Position), Vec<ModuleId>>,
    /// For the macros, each file that was read, by identity and by path.
    pub read: Set<usize>,
    pub files: Vec<(CrateId, std::path::PathBuf)>,
    /// Whether anything in the main crate is `#[deprecated]`.
    pub has_deprecated: bool,
    /// The main crate's `extern` blocks, `impl`s and exports, with their attributes, whatever their `cfg`.
    pub linked: Vec<(Site, Tokens)>,
    /// Its items that are compiled, or may be, but for modules.
    pub compiled: Vec<Tokens>,
    /// The modules where one of those is neither a constant nor a `use`.
    pub with_code: Set<ModuleId>,
    /// Its other items whose `cfg` is off, or `None` for one that leads to a file.
    pub dormant: Vec<Option<Tokens>>,
    /// Whether one of its predicates is false for want of a feature, and for another cause.
    pub has_feature_off: bool,
    pub has_other_option_off: bool,
    /// One of its procedural macros, as a message names it.
    pub unrun_macro: Option<String>,
    /// What could not be read of it, and shows an item that is no type.
    pub unread_items: Vec<(ModuleId, layout_model::Unread)>,
}

pub(crate) struct Crate {
    pub root: ModuleId,
    pub edition: Edition,
    /// What collecting it took, in tokens.
    pub cost: usize,
    /// What `extern crate` in the root makes known everywhere.
    pub extern_names: Map<Symbol, Meaning>,
    /// The crates under `#[macro_use]`.
    pub macro_sources: Vec<Meaning>,
}

pub(crate) struct Module {
    pub krate: CrateId,
    pub parent: Option<ModuleId>,
    /// `None` for a crate's root, and for the block of a `const _`.
    pub name: Option<Symbol>,
    pub depth: u32,
    /// Its items as they are written, unless it is a block.
    pub tokens: Option<Tokens>,
    /// Whether it is a block, or inside one, where no path leads.
    pub is_in_block: bool,
    pub names: Map<(Symbol, Namespace), Binding>,
    /// Indices into [`Tree::imports`].
    pub imports: Map<Symbol, Vec<usize>>,
    pub globs: Vec<usize>,
    pub pending: Vec<PendingCall>,
    /// The names that pending calls may well declare.
    pub pending_names: Set<Symbol>,
    pub gaps: Gaps,
    /// Set if an attribute macro may have changed all that it holds.
    pub rewritten: Option<Refusal>,
    /// Where its name is.
    pub position: Position,
    /// Where it starts, if it is a block of a body.
    pub block: Option<Position>,
    /// Whether it is inside a block that was read only for its `impl`s.
    pub is_hidden: bool,
    /// Whether `#[target_layout::module]` is on it, or on one around it.
    pub is_checked: bool,
    /// Its own `cfg`, and that of those around it.
    pub condition: Condition,
    /// The `cfg` that kept each of these names out of it.
    pub absent: Map<Symbol, Condition>,
    /// The same for the globs and macro calls, which might declare any name.
    pub complete: Condition,
}

/// The parts of a module that could not be read, by the names that they may declare.
#[derive(Default)]
pub(crate) struct Gaps {
    /// A file, which may declare anything.
    pub unseen: Option<Refusal>,
    /// A macro call, which may also declare names that its input does not mention.
    pub unexpanded: Option<Refusal>,
    pub mentioned: Map<Symbol, Refusal>,
    /// A macro call or a derive that is not run, as a message names it. What it declares hides a glob's.
    pub maker: Option<String>,
}

pub(crate) struct Definition {
    pub name: Symbol,
    pub declared: Declared,
    pub module: ModuleId,
    /// The last macro that was defined before it.
    pub macros: Option<MacroId>,
    /// All that follows its name.
    pub tokens: Tokens,
    pub position: Position,
    pub reprs: Reprs,
    /// Why its tokens cannot be taken at their word.
    pub fault: Option<Box<Refusal>>,
    /// Whether it is a `static` that is neither `mut` nor exported, and so is only a value.
    pub is_plain_static: bool,
    /// Whether it is written with a plain `pub`.
    pub is_pub: bool,
    /// Whether it is inside an `impl`.
    pub is_associated: bool,
    pub parsed: Option<Rc<Declaration>>,
    /// Within its module.
    pub condition: Condition,
    /// That of its `cfg_attr`s that bear on layout.
    pub attribute_condition: Condition,
    /// What is inside each `#[layout(…)]`.
    pub keys: Vec<Tokens>,
    /// Whether our derive checks it.
    pub is_derived: bool,
    /// Whether a macro call made it, and so may have made others from the same tokens.
    pub is_expanded: bool,
    /// Whether it has an attribute that may be a procedural macro.
    pub is_rewritten: bool,
    /// The attributes that are a derive's helpers, unless a macro of their name is in scope.
    pub helpers: Vec<(Path, Refusal)>,
}

impl Definition {
    pub fn is_type(&self) -> bool {
        matches!(self.declared, Declared::Struct | Declared::Union | Declared::Enum)
    }
}

impl Index<ModuleId> for Tree {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0 as usize]
    }
}

impl IndexMut<ModuleId> for Tree {
    fn index_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.modules[id.0 as usize]
    }
}

impl Index<DefId> for Tree {
    type Output = Definition;

    fn index(&self, id: DefId) -> &Definition {
        &self.definitions[id.0 as usize]
    }
}

impl Tree {
    pub fn add_module(&mut self, krate: CrateId, parent: Option<ModuleId>, name: Option<Symbol>) -> ModuleId {
        self.modules.push(Module {
            krate,
            parent,
            name,
            depth: parent.map_or(0, |parent| self[parent].depth + 1),
            is_in_block: parent.is_some_and(|parent| name.is_none() || self[parent].is_in_block),
            tokens: None,
            names: Map::default(),
            imports: Map::default(),
            globs: Vec::new(),
            pending: Vec::new(),
            pending_names: Set::default(),
            gaps: Gaps::default(),
            rewritten: parent.and_then(|parent| self[parent].rewritten.clone()),
            position: Position::default(),
            block: None,
            is_hidden: parent.is_some_and(|parent| self[parent].is_hidden),
            is_checked: parent.is_some_and(|parent| self[parent].is_checked),
            condition: parent.map_or(Condition::ALWAYS, |parent| self[parent].condition),
            absent: Map::default(),
            complete: Condition::ALWAYS,
        });
        ModuleId(self.modules.len() as u32 - 1)
    }

    pub fn add_crate(&mut self, krate: CrateId, edition: Edition) -> ModuleId {
        let root = self.add_module(krate, None, None);
        self.crates.insert(
            krate,
            Crate { root, edition, cost: 0, extern_names: Map::default(), macro_sources: Vec::new() },
        );
        root
    }

    pub fn add_definition(&mut self, definition: Definition) -> DefId {
        self.definitions.push(definition);
        DefId(self.definitions.len() as u32 - 1)
    }

    pub fn module_id(&self, index: usize) -> Option<ModuleId> {
        (index < self.modules.len()).then_some(ModuleId(index as u32))
    }

    pub fn module_ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len() as u32).map(ModuleId)
    }

    pub fn crate_of(&self, module: ModuleId) -> &Crate {
        &self.crates[&self[module].krate]
    }

    /// The module and those around it, from the inside out.
    pub fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&module| self[module].parent)
    }

    pub fn is_block(&self, module: ModuleId) -> bool {
        self[module].name.is_none() && self[module].parent.is_some()
    }

    /// What `self` means there.
    pub fn named_module(&self, module: ModuleId) -> ModuleId {
        self.ancestors(module).find(|&module| !self.is_block(module)).unwrap_or(module)
    }

    /// The innermost module that holds both.
    pub fn common_ancestor(&self, mut a: ModuleId, mut b: ModuleId) -> Option<ModuleId> {
        while a != b {
            let deeper = if self[a].depth > self[b].depth { &mut a } else { &mut b };
            *deeper = self[*deeper].parent?;
        }
        Some(a)
    }

    /// Whether `viewer`, which is `None` in another crate, can see that far.
    pub fn can_see(&self, viewer: Option<ModuleId>, reach: Reach) -> bool {
        reach.is_none_or(|reach| viewer.and_then(|viewer| self.common_ancestor(viewer, reach)) == Some(reach))
    }
}

/// The names in `tokens`, but for those that stand where only a use of a type can.
pub(crate) fn declarable_names(tokens: &[Token]) -> impl Iterator<Item = Symbol> {
    let before = |index: usize, back: usize| index.checked_sub(back).map(|index| tokens[index].kind);
    tokens.iter().enumerate().filter_map(move |(index, token)| {
        let (TokenKind::Word(name) | TokenKind::RawWord(name)) = token.kind else { return None };
        let is_use = match before(index, 1) {
            Some(TokenKind::Punct(b':', _)) => before(index, 2) != Some(TokenKind::Punct(b':', true)),
            Some(TokenKind::Punct(b'>', _)) => before(index, 2) == Some(TokenKind::Punct(b'-', true)),
            Some(TokenKind::Word(word::CONST)) => matches!(before(index, 2), Some(TokenKind::Punct(b'*', _))),
            Some(TokenKind::Word(word::MUT) | TokenKind::Punct(b'<' | b'&' | b'=', _)) => true,
            _ => false,
        };
        (!is_use).then_some(name)
    })
}

impl Modules<'_> {
    pub(crate) fn declare(
        &mut self,
        site: &Site,
        key: (Symbol, Namespace),
        meaning: Meaning,
        reach: Reach,
        position: Position,
    ) {
        let names = &mut self.tree[site.module].names;
        let Some(earlier) =
            names.insert(key, Binding { meaning: Ok(meaning), reach, condition: site.condition })
        else {
            return;
        };
        // Where a `cfg` is unknown, both rivals are taken in, and that is the cause.
        let fault = match meaning {
            Meaning::Definition(id) => self.tree[id].fault.as_deref().cloned(),
            Meaning::Module(id) => self.tree[id].rewritten.clone(),
            _ => None,
        };
        let reason = format!("`{}` is defined twice in one module", self.symbols.text(key.0));
        let meaning = Err(fault.unwrap_or_else(|| Refusal::stopped(position, reason)));
        let condition = earlier.condition.and(site.condition);
        self.tree[site.module].names.insert(key, Binding { meaning, reach: earlier.reach, condition });
    }

    /// Parses a definition, once.
    pub(crate) fn declaration(&mut self, id: DefId) -> Answer<Rc<Declaration>> {
        for (helper, refusal) in std::mem::take(&mut self.tree.definitions[id.0 as usize].helpers) {
            if self.may_be_attribute_macro(self.tree[id].module, &helper) {
                let definition = &mut self.tree.definitions[id.0 as usize];
                definition.is_rewritten = true;
                definition.fault.get_or_insert(refusal.into());
            }
        }
        let definition = &mut self.tree.definitions[id.0 as usize];
        if let Some(fault) = &definition.fault {
            return Err((**fault).clone());
        }
        if let Some(parsed) = &definition.parsed {
            return Ok(parsed.clone());
        }
        let tokens = definition.tokens.cursor().rest();
        let key = (definition.declared, tokens.as_ptr().addr(), tokens.len());
        let mut shared = self.files.declarations.borrow_mut();
        if let Some((_, parsed)) = shared.get(&key) {
            return Ok(definition.parsed.insert(parsed.clone()).clone());
        }
        match declarations::declaration(definition.declared, definition.tokens.cursor()) {
            Ok(parsed) => {
                let parsed = definition.parsed.insert(Rc::new(parsed));
                // Keeping the tokens keeps their address from being used again.
                shared.insert(key, (definition.tokens.clone(), parsed.clone()));
                Ok(parsed.clone())
            }
            Err(error) => Err((**definition.fault.insert(Box::new(error.into()))).clone()),
        }
    }

    /// The names of the modules from the crate's root down to this one.
    pub(crate) fn module_path(&self, module: ModuleId) -> Vec<Symbol> {
        let mut path: Vec<_> =
            self.tree.ancestors(module).filter_map(|module| self.tree[module].name).collect();
        path.reverse();
        path
    }

    /// `a::b::name`, for a name in module `a::b`.
    pub(crate) fn path_text(&self, module: ModuleId, name: Symbol) -> String {
        let mut text = String::new();
        for module in self.module_path(module) {
            text += &self.symbols.text(module);
            text += "::";
        }
        text + &self.symbols.text(name)
    }
}

//! Walks the items of a crate, and records what each module declares.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::attributes::Attributes;
use super::macro_calls::MacroId;
use super::tree::{Definition, Meaning, ModuleId, Reach};
use super::{Modules, Stage};
use crate::files::SourceFile;
use crate::grammar::items::{self, Declared, Item, ItemKind, Visibility};
use crate::host::CrateRoot;
use crate::refusal::{Answer, Refusal};
use crate::standard::Namespace;
use crate::tokens::CrateId;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Parsed, Position, TokenKind};
use crate::valid_for::Condition;

/// Where items are being read.
#[derive(Clone)]
pub(crate) struct Site {
    pub module: ModuleId,
    /// The last macro that was defined.
    pub macros: Option<MacroId>,
    /// The macro whose expansion this is.
    pub expanding: Option<MacroId>,
    pub files: Rc<Files>,
    /// The `cfg` of the macro calls and the item that lead here from the module.
    pub condition: Condition,
}

/// Where the paths of `mod`, `#[path]` and `include!` start.
#[derive(Clone, Default)]
pub(crate) struct Files {
    pub include_base: PathBuf,
    path_base: PathBuf,
    module_base: PathBuf,
    /// The identities of this file and of those that led to it.
    open: Vec<usize>,
}

impl Site {
    pub fn new(module: ModuleId) -> Self {
        Self { module, macros: None, expanding: None, files: Rc::default(), condition: Condition::ALWAYS }
    }
}

impl Files {
    /// Inside `file`, whose modules are in `subdirectory` if it has one.
    fn enter(&self, file: &Path, identity: usize, subdirectory: Option<&str>) -> Rc<Self> {
        let directory = file.parent().unwrap_or(Path::new(""));
        Rc::new(Self {
            include_base: directory.into(),
            path_base: directory.into(),
            module_base: subdirectory.map_or_else(|| directory.into(), |name| directory.join(name)),
            open: self.open.iter().copied().chain([identity]).collect(),
        })
    }
}

impl Modules<'_> {
    pub(crate) fn collect_crate(&mut self, krate: CrateId, root: &CrateRoot) -> Result<ModuleId, String> {
        let file = self.files.read(&root.file)?;
        let module = self.tree.add_crate(krate, root.edition);
        let files = Files::default().enter(&root.file, file.identity, None);
        let spent = self.expansion.spent;
        self.note_file(krate, &root.file, file.identity);
        self.collect_root(Site { files, ..Site::new(module) }, file.tokens.cursor());
        let cost = file.tokens.cursor().rest().len() + self.expansion.spent - spent;
        self.tree.crates.entry(krate).and_modify(|krate| krate.cost = cost);
        Ok(module)
    }

    /// Reads source that the main crate's modules do not lead to, as a module whose parent is unknown.
    pub(crate) fn collect_detached(&mut self, items: Cursor<'_>, file: Option<(&Path, usize)>) -> ModuleId {
        let parent = self.tree.add_module(CrateId::MAIN, None, None);
        self.tree[parent].gaps.unseen =
            Some(Refusal::unknown(items.position(), "the code around this is in no file"));
        let module = self.tree.add_module(CrateId::MAIN, Some(parent), Some(word::UNDERSCORE));
        // Only the module attribute hands over source that is in no file.
        self.tree[module].is_checked = file.is_none();
        let files =
            file.map(|(file, identity)| Files::default().enter(file, identity, None)).unwrap_or_default();
        self.collect_root(Site { files, ..Site::new(module) }, items);
        module
    }

    fn note_file(&mut self, krate: CrateId, file: &Path, identity: usize) {
        if self.is_for_macro && self.tree.read.insert(identity) {
            self.tree.files.push((krate, file.into()));
        }
    }

    fn collect_root(&mut self, mut site: Site, mut items: Cursor<'_>) {
        let mut attributes = Attributes::default();
        self.read_item_attributes(site.module, &items::inner_attributes(&mut items), &mut attributes);
        self.tree[site.module].tokens = Some(items.to_tokens());
        self.tree[site.module].rewritten = attributes.fault;
        self.tree[site.module].complete = attributes.condition;
        site.condition = attributes.condition;
        if !attributes.disabled {
            self.collecting(|this| this.with_fresh_budget(|this| this.collect_items(&mut site, items)));
            self.expand_pending_without_dependencies(site.module);
        }
    }

    pub(crate) fn collect_items(&mut self, site: &mut Site, mut items: Cursor<'_>) {
        if self.tree[site.module].block.is_some() {
            return self.collect_statements(site, items);
        }
        let mut list = Vec::new();
        while !items.is_empty() && !self.expansion.is_abandoned() {
            list.clear();
            let start = items;
            let parsed = items::item(&mut items, &mut list);
            self.collect_parsed(site, parsed, &list, start.up_to(items));
        }
    }

    /// Takes in one item, with these attributes and tokens, if its `cfg` holds.
    pub(super) fn collect_parsed(
        &mut self,
        site: &mut Site,
        parsed: Parsed<Item<'_>>,
        list: &[Cursor<'_>],
        tokens: Cursor<'_>,
    ) {
        let mut attributes = Attributes::default();
        self.read_item_attributes(site.module, list, &mut attributes);
        if let Ok(item) = &parsed {
            self.note_interface(site, &item.kind, list, tokens, attributes.disabled);
        }
        if !attributes.disabled || attributes.condition.assumed.is_some() {
            self.note_compiled(site.module, parsed.as_ref().ok(), tokens);
        }
        if attributes.disabled {
            return self.note_absent(
                site,
                parsed.as_ref().ok().map(|item| &item.kind),
                list,
                attributes.condition,
            );
        }
        let outer = site.condition;
        site.condition = outer.and(attributes.condition);
        let collected =
            parsed.map_err(Refusal::from).and_then(|item| self.collect_item(site, item, attributes));
        if let Err(refusal) = collected {
            self.note_hidden(site.module, &[], &refusal);
            self.note_unread(site, tokens.rest(), &refusal);
        }
        site.condition = outer;
    }

    /// Records a macro call or a derive that is not run.
    pub(super) fn note_maker(&mut self, module: ModuleId, maker: String) {
        if self.is_in_main_crate(module) {
            self.tree.unrun_macro.get_or_insert_with(|| maker.clone());
        }
        self.tree[module].gaps.maker.get_or_insert(maker);
    }

    pub(crate) fn is_in_main_crate(&self, module: ModuleId) -> bool {
        self.tree[module].krate == CrateId::MAIN && !self.tree[module].is_hidden
    }

    fn collect_item(&mut self, site: &mut Site, item: Item<'_>, attributes: Attributes) -> Answer<()> {
        let module = site.module;
        let position = item.position;
        let reach = self.reach(module, item.visibility);
        self.note_body(site, &item.kind);
        if let Some(derive) = attributes.unknown_derive {
            self.note_maker(module, format!("`derive({})`", self.symbols.text(derive)));
        }
        if let Some(name) = attributes.rewriter.filter(|_| self.is_in_main_crate(module)) {
            self.tree.unrun_macro.get_or_insert_with(|| format!("`#[{}]`", self.symbols.text(name)));
        }
        if let Some(fault) = &attributes.fault
            && !matches!(item.kind, ItemKind::Named(..) | ItemKind::Module(..))
        {
            return Err(fault.clone());
        }
        match item.kind {
            ItemKind::Named(Declared::Const, word::UNDERSCORE, _)
                if self.tree[module].is_in_block && !self.tree[module].is_hidden => {}
            ItemKind::Named(Declared::Const, word::UNDERSCORE, rest) => self.impls.add_block(site, rest),
            ItemKind::Named(declared, name, rest) => {
                let is_plain_static =
                    declared == Declared::Static && !attributes.may_export && !is_mutable(item.tokens);
                let definition = self.definition(site, declared, name, rest, position, attributes);
                let definition = Definition { is_plain_static, is_pub: reach.is_none(), ..definition };
                let is_listed = self.is_for_macro && definition.is_type() && self.is_in_main_crate(module);
                let id = self.tree.add_definition(definition);
                if is_listed {
                    self.tree.types_at.entry(position).or_default().push(id);
                }
                let meaning = Meaning::Definition(id);
                let namespace = match declared {
                    Declared::Const | Declared::Static | Declared::Function => Namespace::Value,
                    Declared::Macro => Namespace::Macro,
                    _ => Namespace::Type,
                };
                self.declare(site, (name, namespace), meaning, reach, position);
                if declared == Declared::Struct && !has_braces(rest) {
                    self.declare(site, (name, Namespace::Value), meaning, reach, position);
                }
            }
            ItemKind::Module(name, body) => {
                self.collect_module(site, name, position, body, reach, attributes)
            }
            ItemKind::Use(tree) => {
                items::imports(tree)?.into_iter().for_each(|import| self.add_import(site, import, reach));
            }
            ItemKind::ExternCrate { name, rename } => {
                let krate = self.tree[module].krate;
                let root = self.tree.crate_of(module).root;
                let meaning = match name {
                    word::SELF => Meaning::Module(root),
                    word::CORE | word::STD | word::ALLOC => self.standard_root(),
                    _ => Meaning::Dependency(krate, name),
                };
                if rename != word::UNDERSCORE {
                    self.declare(site, (rename, Namespace::Type), meaning, reach, position);
                }
                if let Some(krate) = self.tree.crates.get_mut(&krate).filter(|_| module == root) {
                    krate.extern_names.insert(rename, meaning);
                    krate.macro_sources.extend(attributes.macro_use.then_some(meaning));
                }
            }
            ItemKind::ExternBlock(block) => self.collect_extern_block(site, block),
            ItemKind::Impl(_) if self.tree[module].is_in_block && !self.tree[module].is_hidden => {}
            ItemKind::Impl(rest) => self.impls.add(site, rest),
            ItemKind::MacroRules(name, rules) => self.define_macro(site, name, rules, &attributes),
            ItemKind::MacroCall(path, input) => self.collect_macro_call(site, path, input),
            ItemKind::Nothing => {}
        }
        Ok(())
    }

    pub(crate) fn definition(
        &self,
        site: &Site,
        declared: Declared,
        name: Symbol,
        rest: Cursor<'_>,
        position: Position,
        attributes: Attributes,
    ) -> Definition {
        // rustc confirms what a macro reads, and only a type's attribute is likely to change a layout.
        let is_type = matches!(declared, Declared::Struct | Declared::Union | Declared::Enum);
        let rewritten = attributes.rewritten.filter(|_| is_type || !self.is_for_macro);
        let is_rewritten = rewritten.is_some();
        let fault = attributes.fault.or(rewritten).or_else(|| self.tree[site.module].rewritten.clone());
        Definition {
            name,
            declared,
            module: site.module,
            macros: site.macros,
            tokens: rest.to_tokens(),
            position,
            reprs: attributes.reprs,
            fault: fault.map(Box::new),
            is_plain_static: false,
            is_pub: false,
            is_associated: false,
            parsed: None,
            condition: site.condition,
            attribute_condition: attributes.attribute_condition,
            is_derived: attributes.is_checked
                || !attributes.keys.is_empty()
                || (self.tree[site.module].is_checked && attributes.reprs.define_layout()),
            keys: attributes.keys,
            is_expanded: site.expanding.is_some(),
            is_rewritten,
            helpers: attributes.helpers,
        }
    }

    /// Only the names matter: importing a function must not look like a broken import.
    fn collect_extern_block(&mut self, site: &Site, mut block: Cursor<'_>) {
        let module = site.module;
        items::inner_attributes(&mut block);
        let mut list = Vec::new();
        while !block.is_empty() {
            list.clear();
            let Ok(item) = items::item(&mut block, &mut list) else { continue };
            let ItemKind::Named(declared, name, _) = item.kind else { continue };
            let mut attributes = Attributes::default();
            self.read_item_attributes(module, &list, &mut attributes);
            if !attributes.disabled {
                let namespace = if declared == Declared::Alias { Namespace::Type } else { Namespace::Value };
                let reach = self.reach(module, item.visibility);
                self.declare(site, (name, namespace), Meaning::Other, reach, item.position);
            }
        }
    }

    pub(crate) fn reach(&self, module: ModuleId, visibility: Visibility<'_>) -> Reach {
        let path = match visibility {
            Visibility::Public => return None,
            Visibility::Private => return Some(self.tree.named_module(module)),
            Visibility::Within(path) => path,
        };
        // The path can only name an ancestor, so its depth says which.
        let mut depth = 0;
        let own = self.tree[self.tree.named_module(module)].depth;
        for (index, token) in path.rest().iter().enumerate() {
            depth = match token.kind {
                TokenKind::Word(word::SELF) => own,
                TokenKind::Word(word::SUPER) => if index == 0 { own } else { depth }.saturating_sub(1),
                TokenKind::Word(word::CRATE) => 0,
                TokenKind::Word(_) | TokenKind::RawWord(_) => depth + 1,
                _ => depth,
            };
        }
        self.tree.ancestors(module).find(|&ancestor| self.tree[ancestor].depth <= depth)
    }

    fn collect_module(
        &mut self,
        site: &mut Site,
        name: Symbol,
        position: Position,
        body: Option<Cursor<'_>>,
        reach: Reach,
        mut attributes: Attributes,
    ) {
        let text = self.symbols.text(name);
        let path = attributes.path.take();
        let source = match body {
            Some(body) => {
                let Files { path_base, module_base, .. } = &*site.files;
                let base = path.map_or_else(|| module_base.join(&*text), |path| path_base.join(path));
                let files = Files { path_base: base.clone(), module_base: base, ..(*site.files).clone() };
                Ok((body.to_tokens(), Rc::new(files)))
            }
            None => self.module_file(&site.files, &text, path, position).and_then(|(file, subdirectory)| {
                let source = self.open_file(site, &file, position)?;
                Ok((source.tokens, site.files.enter(&file, source.identity, subdirectory)))
            }),
        };
        let mut items = source.as_ref().ok().map(|(tokens, _)| tokens.cursor());
        if let Some(items) = &mut items {
            self.read_item_attributes(site.module, &items::inner_attributes(items), &mut attributes);
        }
        if attributes.disabled {
            return self.note_absent(site, Some(&ItemKind::Module(name, None)), &[], attributes.condition);
        }
        site.condition = site.condition.and(attributes.condition);
        let module = self.tree.add_module(self.tree[site.module].krate, Some(site.module), Some(name));
        self.tree[module].condition = self.tree[module].condition.and(site.condition);
        self.tree[module].position = position;
        self.tree[module].tokens = items.map(Cursor::to_tokens);
        self.tree[module].is_checked |= attributes.is_checked;
        if let Some(fault) = attributes.fault.or(attributes.rewritten.filter(|_| !self.is_for_macro)) {
            self.note_unseen(module, fault.clone());
            self.tree[module].rewritten = Some(fault);
        }
        self.declare(site, (name, Namespace::Type), Meaning::Module(module), reach, position);
        let collected = source.as_ref().map_err(Refusal::clone).and_then(|(_, files)| {
            let mut inner =
                Site { module, files: files.clone(), condition: Condition::ALWAYS, ..site.clone() };
            let mut collect =
                |this: &mut Self| items.into_iter().for_each(|items| this.collect_items(&mut inner, items));
            self.deeper(position, |this| {
                if body.is_some() {
                    collect(this)
                } else {
                    this.with_fresh_budget(collect)
                }
                Ok(())
            })?;
            Ok(inner.macros)
        });
        match collected {
            Ok(macros) if attributes.macro_use => site.macros = macros,
            Ok(_) => {}
            Err(refusal) => self.note_unseen(module, refusal),
        }
    }

    /// The file of `mod name;`, and the subdirectory that its own modules are in.
    fn module_file<'n>(
        &self,
        files: &Files,
        name: &'n str,
        path: Option<String>,
        position: Position,
    ) -> Answer<(PathBuf, Option<&'n str>)> {
        if let Some(path) = path {
            return Ok((files.path_base.join(path), None));
        }
        let beside = files.module_base.join(format!("{name}.rs"));
        let within = files.module_base.join(name).join("mod.rs");
        let a = beside.display();
        let b = within.display();
        let reason = match (beside.exists(), within.exists()) {
            (true, false) => return Ok((beside, Some(name))),
            (false, true) => return Ok((within, None)),
            (true, true) => format!("module `{name}` is in both {a} and {b}; remove one"),
            (false, false) => format!("cannot find module `{name}` at {a} or {b}"),
        };
        Err(Refusal::unknown(position, reason))
    }

    pub(crate) fn open_file(&mut self, site: &Site, file: &Path, position: Position) -> Answer<SourceFile> {
        self.expansion.charge_file(0, position)?;
        let source = self.files.read(file).map_err(|reason| Refusal::unknown(position, reason))?;
        if site.files.open.contains(&source.identity) {
            let reason = format!("{} includes itself, in a cycle of `mod` or `include!`", file.display());
            return Err(Refusal::stopped(position, reason));
        }
        self.note_file(self.tree[site.module].krate, file, source.identity);
        self.expansion.charge_file(source.tokens.cursor().rest().len(), position)?;
        Ok(source)
    }

    pub(crate) fn collect_included(
        &mut self,
        site: &mut Site,
        file: &Path,
        position: Position,
    ) -> Answer<()> {
        let source = self.open_file(site, file, position)?;
        let mut inner = Site { files: site.files.enter(file, source.identity, None), ..site.clone() };
        self.deeper(position, |this| {
            this.with_fresh_budget(|this| this.collect_items(&mut inner, source.tokens.cursor()));
            Ok(())
        })?;
        site.macros = inner.macros;
        Ok(())
    }
}

/// Whether a struct's fields have names. The others can be called, or used as a value.
fn has_braces(mut rest: Cursor<'_>) -> bool {
    while !rest.skipped().is_empty() {
        rest.bump();
    }
    rest.group(Delimiter::Brace).is_some()
}

/// `item` starts at a static's keyword.
fn is_mutable(item: Cursor<'_>) -> bool {
    item.skipped().eat_word(word::MUT)
}

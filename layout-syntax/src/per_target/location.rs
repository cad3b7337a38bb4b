//! Finds an item from its span, and then finds it again among another target's modules.

use std::path::PathBuf;

use layout_model::{Place, Reprs};

use super::{Context, TargetViews, Tree};
use crate::grammar::declarations::Body;
use crate::grammar::items::Declared;
use crate::modules::conditions::first_varying_attribute;
use crate::modules::tree::{DefId, Meaning, ModuleId};
use crate::modules::{Modules, Stage};
use crate::refusal::Answer;
use crate::standard::Namespace;
use crate::tokens::symbols::Symbol;
use crate::tokens::{CrateId, Position};

/// Where a token starts, as rustc tells a macro. Lines and columns count from 1.
#[derive(Clone)]
pub struct SourcePosition {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

/// A place in the crate, in terms that hold on every target.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemLocation {
    /// The way to its module, from the crate's root.
    pub(super) steps: Vec<Step>,
    /// `None` for a macro call.
    pub(super) name: Option<Symbol>,
    pub(super) position: Position,
    /// How many steps lead to each module further out that has the same item under that name, innermost first.
    pub(super) exported_by: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Name(Symbol),
    /// Where a block starts, and how many others that a macro made start there before it.
    Block(Position, usize),
    Detached(usize),
}

/// What a derive is told of its item, by which the item is known on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub reprs: Reprs,
    /// Its fields or variants.
    pub members: Vec<String>,
}

impl ItemLocation {
    /// Whether the code around its module cannot be read, as in a doctest.
    pub fn is_detached(&self) -> bool {
        matches!(self.steps.first(), Some(Step::Detached(_)))
    }

    /// Equal for the locations of one definition, on whichever target.
    pub fn key(&self) -> u32 {
        self.position.0
    }

    /// Equal for the locations of one module or block.
    pub fn module(&self) -> Self {
        Self { steps: self.steps.clone(), name: None, position: Position::default(), exported_by: Vec::new() }
    }
}

impl TargetViews<'_> {
    /// The definitions whose name is at this place and that have this outline: more than one where
    /// a macro or a file is used twice. With each goes whether another macro may have rewritten it.
    pub fn locate(&mut self, at: &SourcePosition, outline: &Outline) -> Vec<(ItemLocation, bool)> {
        let Some((home, position)) = self.reach(at, |modules, position| {
            let found = modules.tree.types_at.get(&position)?;
            Some(found.iter().any(|&id| modules.tree[id].is_expanded))
        }) else {
            return Vec::new();
        };
        let found = self.trees[home].modules.tree.types_at.get(&position).cloned().unwrap_or_default();
        found.into_iter().filter_map(|id| self.matching(home, id, outline)).collect()
    }

    /// The same for an item of a module that was parsed from tokens, by its path in that module.
    pub fn locate_in_tokens(
        &mut self,
        module: &ItemLocation,
        path: &[String],
        outline: &Outline,
    ) -> Vec<(ItemLocation, bool)> {
        let home = self.tree(&Context::default(), self.build);
        let mut steps = module.steps.clone();
        steps.extend(path.iter().map(|name| Step::Name(self.files.symbols.intern(name))));
        let Some(Step::Name(name)) = steps.pop() else { return Vec::new() };
        let Ok(Some(module)) = self.module_at(home, &steps) else { return Vec::new() };
        match self.trees[home].modules.tree[module]
            .names
            .get(&(name, Namespace::Type))
            .map(|binding| &binding.meaning)
        {
            Some(&Ok(Meaning::Definition(id))) => self.matching(home, id, outline).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The calls of another crate's macro that start at this place, one for each module.
    pub fn locate_call(&mut self, at: &SourcePosition) -> Vec<ItemLocation> {
        let Some((home, position)) = self.reach(at, |modules, position| {
            Some(modules.tree.calls_at.get(&position)?.iter().any(|site| site.expanding.is_some()))
        }) else {
            return Vec::new();
        };
        let tree = &self.trees[home];
        let sites = tree.modules.tree.calls_at.get(&position).into_iter().flatten();
        let location = |module| ItemLocation {
            steps: tree.steps_to(module),
            name: None,
            position,
            exported_by: Vec::new(),
        };
        let mut locations: Vec<_> = sites.map(|site| location(site.module)).collect();
        locations.dedup();
        locations
    }

    /// The calls of another crate's macro that were given the token at this place. With each goes the
    /// first attribute in its input that may come out otherwise on another target.
    pub fn locate_around(&mut self, at: &SourcePosition) -> Vec<(ItemLocation, Option<String>)> {
        let Some((home, token)) = self.reach(at, |_, _| Some(true)) else {
            return Vec::new();
        };
        let tree = &self.trees[home];
        let around = (tree.modules.tree.foreign_calls.iter()).filter(|(call, _, input)| {
            *call == token || input.cursor().rest().iter().any(|own| own.position == token)
        });
        let location = |&(position, module, _): &(_, _, _)| ItemLocation {
            steps: tree.steps_to(module),
            name: None,
            position,
            exported_by: Vec::new(),
        };
        around
            .map(|call| (location(call), first_varying_attribute(call.2.cursor(), &self.files.symbols)))
            .collect()
    }

    /// The inline module whose `mod` is at this place, if just one is.
    pub fn locate_module(&mut self, at: &SourcePosition) -> Option<ItemLocation> {
        let named_at = |modules: &Modules<'_>, position| -> Vec<ModuleId> {
            modules
                .tree
                .module_ids()
                .filter(|&id| modules.tree[id].position == position && modules.is_in_main_crate(id))
                .collect()
        };
        let (home, position) =
            self.reach(at, |modules, position| (!named_at(modules, position).is_empty()).then_some(true))?;
        let [module] = named_at(&self.trees[home].modules, position)[..] else { return None };
        Some(ItemLocation {
            steps: self.trees[home].steps_to(module),
            name: None,
            position,
            exported_by: Vec::new(),
        })
    }

    /// Makes a module of items that are in no file, and gives its location.
    pub fn parse_from_tokens(&mut self, items: &str) -> Result<ItemLocation, String> {
        self.detached.push((self.files.lex_argument(items)?, None));
        let steps = vec![Step::Detached(self.detached.len() - 1)];
        Ok(ItemLocation { steps, name: None, position: Position::default(), exported_by: Vec::new() })
    }

    /// What `module_path!` gives at a location, without the crate's name.
    pub fn module_path(&self, location: &ItemLocation) -> String {
        let name = |step: &Step| {
            if let Step::Name(name) = step { Some(self.files.symbols.text(*name)) } else { None }
        };
        location.steps.iter().filter_map(name).map(|name| format!("::{name}")).collect()
    }

    pub fn place(&self, location: &ItemLocation) -> Option<Place> {
        self.files.place(location.position)
    }

    /// Reads as much of this build as it takes for `look` to find something at a place. `look` also
    /// says whether a macro made that, which may then have made more inside a function.
    fn reach(
        &mut self,
        at: &SourcePosition,
        look: impl Fn(&Modules<'_>, Position) -> Option<bool>,
    ) -> Option<(usize, Position)> {
        let SourcePosition { ref file, line, column } = *at;
        // A doctest's spans claim to be in the file that holds it.
        self.root.as_ref()?;
        let home = self.tree(&Context::default(), self.build);
        let source = self.files.read(file).ok()?;
        let position = self.files.position(source.identity, line, column)?;
        let modules = &mut self.trees[home].modules;
        if look(modules, position) != Some(false) {
            modules.open_bodies();
        }
        if look(modules, position).is_none() {
            modules.expand_pending_in_crate(CrateId::MAIN, &|_| true);
            modules.open_bodies();
        }
        let is_this =
            |(_, own): &(_, Option<(_, usize)>)| own.as_ref().is_some_and(|(_, own)| *own == source.identity);
        if look(modules, position).is_none()
            && !modules.tree.read.contains(&source.identity)
            && !self.detached.iter().any(is_this)
        {
            // Only a procedural macro declares its module.
            self.detached.push((source.tokens, Some((file.into(), source.identity))));
            self.module_at(home, &[Step::Detached(self.detached.len() - 1)]).ok()?;
            self.trees[home].modules.open_bodies();
        }
        Some((home, position))
    }

    fn matching(&mut self, home: usize, id: DefId, outline: &Outline) -> Option<(ItemLocation, bool)> {
        let view = self.view(home, self.build, &Context::default());
        let typer = &mut self.views[view].typing.over(&mut self.trees[home].modules);
        // Reading it also settles whether its attributes are macros.
        let declaration = typer.modules.declaration(id);
        let (module, reprs, is_rewritten) = {
            let own = &typer.modules.tree[id];
            (own.module, own.reprs, own.is_rewritten)
        };
        if !is_rewritten {
            let declaration = declaration.ok()?;
            let members: Vec<_> = match &declaration.body {
                Body::Fields(fields) => fields.iter().map(|field| (field.name, &field.attributes)).collect(),
                Body::Variants(variants) => {
                    variants.iter().map(|variant| (Some(variant.name), &variant.attributes)).collect()
                }
                _ => return None,
            };
            let mut expected = outline.members.iter();
            for (name, attributes) in members {
                if typer.is_enabled(module, attributes).ok()? {
                    let expected = expected.next()?;
                    name.is_none_or(|name| *typer.symbols.text(name) == **expected).then_some(())?;
                }
            }
            (expected.next().is_none() && reprs == outline.reprs).then_some(())?;
        }
        Some((self.trees[home].location_of(id), is_rewritten))
    }

    /// The module that these steps lead to, if this tree has it. The tree's `ValidFor` has the other targets with it.
    pub(super) fn module_at(&mut self, tree: usize, steps: &[Step]) -> Answer<Option<ModuleId>> {
        let Tree { modules, detached, .. } = &mut self.trees[tree];
        let mut module = modules.tree.crates[&CrateId::MAIN].root;
        for step in steps {
            let next = match *step {
                Step::Name(name) => {
                    match modules.lookup(module, name, Namespace::Type, Position::default())? {
                        Some(Meaning::Module(inner)) => Some(inner),
                        _ => None,
                    }
                }
                Step::Block(position, earlier) => {
                    modules.open_bodies();
                    let block = modules
                        .tree
                        .blocks
                        .get(&(module, position))
                        .and_then(|all| all.get(earlier))
                        .copied();
                    modules.valid_for.add_name(
                        &block.map_or(modules.tree.condition, |block| modules.tree[block].condition),
                    );
                    block
                }
                Step::Detached(index) => Some(*detached.entry(index).or_insert_with(|| {
                    let (tokens, file) = &self.detached[index];
                    modules.collect_detached(
                        tokens.cursor(),
                        file.as_ref().map(|(file, identity)| (&**file, *identity)),
                    )
                })),
            };
            let Some(next) = next else { return Ok(None) };
            module = next;
        }
        Ok(Some(module))
    }

    /// What an item's name means in this tree, and the module that has it.
    pub(super) fn meaning_at(
        &mut self,
        tree: usize,
        location: &ItemLocation,
        name: Symbol,
    ) -> Answer<Option<(ModuleId, Meaning)>> {
        for depth in [location.steps.len()].into_iter().chain(location.exported_by.iter().copied()) {
            let Some(module) = self.module_at(tree, &location.steps[..depth])? else { continue };
            if let Some(meaning) =
                self.trees[tree].modules.lookup(module, name, Namespace::Type, location.position)?
            {
                return Ok(Some((module, meaning)));
            }
        }
        Ok(None)
    }
}

impl Tree<'_> {
    pub(super) fn steps_to(&self, module: ModuleId) -> Vec<Step> {
        let tree = &self.modules.tree;
        let mut steps = Vec::new();
        for id in tree.ancestors(module) {
            if let Some(&(index, _)) = self.detached.iter().find(|(_, own)| *own == id) {
                steps.push(Step::Detached(index));
                break;
            }
            steps.extend(match (tree[id].name, tree[id].block.zip(tree[id].parent)) {
                (Some(name), _) => Some(Step::Name(name)),
                (_, Some((position, parent))) => tree.blocks[&(parent, position)]
                    .iter()
                    .position(|&own| own == id)
                    .map(|earlier| Step::Block(position, earlier)),
                _ => None,
            });
        }
        steps.reverse();
        steps
    }

    pub(super) fn location_of(&mut self, id: DefId) -> ItemLocation {
        let definition = &self.modules.tree[id];
        let module = definition.module;
        let name = definition.name;
        let position = definition.position;
        let steps = self.steps_to(module);
        // `mod unix` and `mod windows` may each define the type that their parent exports.
        let is_everywhere = self.modules.tree[module].condition.targets == layout_core::TargetSet::ALL;
        let outer: Vec<_> = self
            .modules
            .tree
            .ancestors(module)
            .skip(1)
            .take(if is_everywhere { 0 } else { steps.len() })
            .collect();
        let is_type = self.modules.tree[id].declared != Declared::Alias;
        let mut exported_by = Vec::new();
        for (outer, depth) in outer.into_iter().zip((0..steps.len()).rev()).filter(|_| is_type) {
            let (found, _) =
                self.modules.apart(|modules| modules.lookup(outer, name, Namespace::Type, position));
            exported_by
                .extend(matches!(found, Ok(Some(Meaning::Definition(own))) if own == id).then_some(depth));
        }
        ItemLocation { steps, name: Some(name), position, exported_by }
    }
}

//! Every type in a module and below, on any of some targets.

use std::rc::Rc;

use layout_core::{Target, TargetSet};
use layout_model::Place;

use super::generics::source_text;
use super::location::Step;
use super::{Context, ItemLocation, TargetViews};
use crate::grammar::declarations::{Body, Declaration, Field};
use crate::grammar::items;
use crate::grammar::types;
use crate::modules::Modules;
use crate::modules::tree::{DefId, Meaning, ModuleId};
use crate::standard::Namespace;
use crate::tokens::symbols::{Set, Symbol};
use crate::tokens::{CrateId, Position};

#[derive(Default)]
pub struct Listing {
    /// This build's in source order, then those that only other targets have.
    pub types: Vec<Listed>,
    /// What could not be read, and may hide more.
    pub unread: Set<String>,
    /// The types that an unknown option may add on another target, each with its refusal.
    pub hidden: Set<(String, String)>,
    /// Whether code that names them may meet `#[deprecated]`.
    pub has_deprecated: bool,
}

pub struct Listed {
    pub location: ItemLocation,
    pub name: String,
    /// The names of its modules below the one that was listed, then its own.
    pub path: Vec<String>,
    pub place: Option<Place>,
    pub is_in_this_build: bool,
    pub is_derived: bool,
    pub is_generic: bool,
    pub has_repr: bool,
    pub is_c: bool,
    /// What is inside each of its `#[layout(…)]`.
    pub keys: Vec<String>,
    pub access: Option<Access>,
    declaration: Option<Rc<Declaration>>,
    /// An unknown option that lets it in.
    option: Option<Symbol>,
}

/// How the macro call's own code can name a type.
#[derive(Clone)]
pub struct Access {
    /// With its lifetimes.
    pub path: String,
    /// The fields that it may name too.
    pub fields: Vec<String>,
}

impl TargetViews<'_> {
    /// The types of the module that `path` names at `call`, or with no path, of the module `call`.
    /// It fails if none of the targets has that module.
    pub fn list(
        &mut self,
        call: &ItemLocation,
        path: Option<&str>,
        context: &Context,
        named: TargetSet,
    ) -> Result<Listing, String> {
        let mut listing = Listing::default();
        let mut seen = Set::default();
        let mut steps = path.is_none().then(|| call.steps.clone());
        let mut failure = None;
        let mut may_hide = Vec::new();
        let mut open = named;
        let mut next = Some(self.build);
        while let Some(target) = next {
            let tree = self.tree(context, target);
            let caller = self.module_at(tree, &call.steps).ok().flatten();
            let by_path = caller.zip(path).map(|(caller, path)| self.resolve_module(tree, caller, path));
            let module = match (by_path, &steps) {
                (Some(Ok(module)), _) => Some(module),
                (Some(Err(reason)), None) => {
                    failure.get_or_insert(reason);
                    None
                }
                (_, Some(steps)) => self.module_at(tree, steps).ok().flatten(),
                (None, None) => None,
            };
            if let Some(module) = module {
                steps.get_or_insert_with(|| self.trees[tree].steps_to(module));
                let caller = caller.filter(|_| std::ptr::eq(target, self.build));
                self.list_module(tree, module, caller, &mut listing, &mut seen);
                may_hide.push((tree, module));
            }
            open = open - self.trees[tree].modules.tree.condition.targets - TargetSet::of(target);
            next = self.next_target(context, open, &[]);
        }
        for (tree, module) in may_hide.into_iter().filter(|_| !context.takes_options) {
            let condition = self.trees[tree].modules.tree.condition;
            let steps = self.trees[tree].steps_to(module);
            let others = (condition.targets | TargetSet::of(self.trees[tree].modules.target))
                & (named - TargetSet::of(self.build));
            if let Some(target) = others.first().filter(|_| condition.assumed.is_some()) {
                self.list_hidden(&steps, context, target, &mut listing, &mut seen);
            }
        }
        match (steps, failure) {
            (None, Some(reason)) => Err(reason),
            _ => Ok(listing),
        }
    }

    /// Notes each type with a `repr` that only an unknown option lets into the module at `steps`.
    fn list_hidden(
        &mut self,
        steps: &[Step],
        context: &Context,
        target: &'static Target,
        listing: &mut Listing,
        seen: &mut Set<(Vec<Step>, Position)>,
    ) {
        let tree = self.tree(&Context { shows_hidden: true, ..context.clone() }, target);
        let Ok(Some(module)) = self.module_at(tree, steps) else { return };
        let mut hidden = Listing::default();
        self.list_module(tree, module, None, &mut hidden, seen);
        // A rival of a type that is listed is tried with that type.
        let is_new = |it: &&Listed| it.has_repr && listing.types.iter().all(|known| known.path != it.path);
        for listed in hidden.types.iter().filter(is_new) {
            let reason = listed.option.map(|option| self.files.depends_on(option));
            listing.hidden.extend(reason.map(|reason| (listed.name.clone(), reason)));
        }
    }

    pub fn place_of_field(&self, listed: &Listed, name: &str) -> Option<Place> {
        let Body::Fields(fields) = &listed.declaration.as_ref()?.body else { return None };
        let named = fields.iter().find(|field| field.name == Some(self.files.symbols.intern(name)));
        self.files.place(named.or_else(|| fields.get(name.parse::<usize>().ok()?))?.position)
    }

    pub(super) fn resolve_module(
        &mut self,
        tree: usize,
        caller: ModuleId,
        text: &str,
    ) -> Result<ModuleId, String> {
        let tokens = self.files.lex_argument(text)?;
        let modules = &mut self.trees[tree].modules;
        let path = types::plain_path(&mut tokens.cursor())
            .map_err(|error| format!("expected {}", error.expected))?;
        match modules
            .resolve_whole(caller, &path, Namespace::Type)
            .map_err(|refusal| refusal.reason.to_string())?
        {
            Meaning::Module(module) if modules.is_in_main_crate(module) => Ok(module),
            _ => Err(format!("`{text}` is no module of this crate")),
        }
    }

    fn list_module(
        &mut self,
        tree: usize,
        top: ModuleId,
        caller: Option<ModuleId>,
        listing: &mut Listing,
        seen: &mut Set<(Vec<Step>, Position)>,
    ) {
        let modules = &mut self.trees[tree].modules;
        let is_inside = |modules: &Modules<'_>, module| {
            modules.is_in_main_crate(module) && modules.tree.ancestors(module).any(|outer| outer == top)
        };
        let mut count = 0;
        // A body may hold a macro call, and its expansion a body.
        while count != modules.tree.modules.len() {
            count = modules.tree.modules.len();
            modules.open_bodies();
            for module in modules.tree.module_ids() {
                if is_inside(modules, module) {
                    modules.expand_pending(module, &|_| true);
                }
            }
        }
        for (_, unread) in modules.unread.iter().filter(|(module, _)| is_inside(modules, *module)) {
            let place = unread.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            listing.unread.insert(place + &unread.reason);
        }
        listing.has_deprecated |= modules.tree.has_deprecated;
        let ids = (0..modules.tree.definitions.len() as u32).map(DefId);
        let ids: Vec<_> = ids
            .filter(|&id| modules.tree[id].is_type() && is_inside(modules, modules.tree[id].module))
            .collect();
        let depth = modules.module_path(top).len();
        for id in ids {
            let location = self.trees[tree].location_of(id);
            if !seen.insert((location.steps.clone(), location.position)) {
                continue;
            }
            let modules = &mut self.trees[tree].modules;
            let access = caller.and_then(|caller| access(modules, id, caller));
            let declaration = modules.declaration(id).ok();
            let is_generic =
                declaration.as_ref().is_some_and(|declaration| !declaration.parameters.is_empty());
            let definition = &modules.tree[id];
            let symbols = modules.symbols;
            let path =
                modules.module_path(definition.module).into_iter().skip(depth).chain([definition.name]);
            listing.types.push(Listed {
                location,
                name: symbols.text(definition.name).to_string(),
                path: path.map(|name| symbols.text(name).to_string()).collect(),
                place: self.files.place(definition.position),
                is_in_this_build: std::ptr::eq(modules.target, self.build),
                is_derived: definition.is_derived,
                is_generic,
                has_repr: definition.reprs.define_layout(),
                is_c: definition.reprs.c,
                keys: definition.keys.iter().map(|keys| source_text(keys.cursor(), symbols)).collect(),
                access,
                declaration,
                option: definition.condition.and(modules.tree[definition.module].condition).assumed,
            });
        }
    }
}

fn access(modules: &mut Modules<'_>, id: DefId, caller: ModuleId) -> Option<Access> {
    let declaration = modules.declaration(id).ok().filter(|declaration| declaration.parameters.is_empty())?;
    let tree = &modules.tree;
    let symbols = modules.symbols;
    let own = tree[id].module;
    let mut path = String::new();
    let mut module = own;
    let mut name = tree[id].name;
    loop {
        let binding = tree[module].names.get(&(name, Namespace::Type))?;
        (tree.can_see(Some(caller), binding.reach) && !tree[module].is_in_block).then_some(())?;
        path = format!("::r#{}{path}", symbols.text(name));
        if module == tree.crates[&CrateId::MAIN].root {
            break;
        }
        name = tree[module].name?;
        module = tree[module].parent?;
    }
    let fields = if let Body::Fields(fields) = &declaration.body { &fields[..] } else { &[] };
    let is_visible = |field: &&Field| {
        tree.can_see(Some(caller), modules.reach(own, items::visibility(&mut field.visibility.cursor())))
    };
    // A `cfg` may renumber a tuple's fields, so those are named all or not at all.
    let names = match fields.first().map(|first| first.name) {
        Some(None) if fields.iter().all(|field| is_visible(&field)) => {
            (0..fields.len()).map(|index| index.to_string()).collect()
        }
        _ => {
            let hidden: Vec<_> =
                fields.iter().filter(|field| !is_visible(field)).map(|field| field.name).collect();
            let names = fields.iter().map(|field| field.name).filter(|name| !hidden.contains(name));
            names.flatten().map(|name| symbols.text(name).to_string()).collect()
        }
    };
    Some(Access { path: format!("crate{path}<{}>", "'static,".repeat(declaration.lifetimes)), fields: names })
}

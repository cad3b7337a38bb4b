//! What a name means inside one module: its own items, then its imports, then its globs.

use std::rc::Rc;

use layout_core::TargetSet;

use crate::limits::NAME_SEARCH_STEPS;

use super::collect::Site;
use super::macro_calls::MacroId;
use super::paths::Standing;
use super::tree::{DefId, Meaning, ModuleId, Reach};
use super::{Modules, Stage};
use crate::grammar::declarations::Body;
use crate::grammar::items::{self, Declared};
use crate::grammar::types::Path;
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::{Namespace, libc_number};
use crate::tokens::symbols::{Set, Symbol, word};
use crate::tokens::{CrateId, Position};
use crate::valid_for::{Condition, ValidFor, either};

pub(crate) struct Import {
    pub path: Rc<Path>,
    module: ModuleId,
    macros: Option<MacroId>,
    pub reach: Reach,
    types_only: bool,
    condition: Condition,
    /// By namespace.
    states: [State; 3],
}

impl Import {
    /// Whether it can only be of a crate or a module, as `use serde;` and `use serde::{self}` are.
    pub fn is_of_module(&self, name: Symbol) -> bool {
        self.types_only || self.path.single() == Some(name)
    }
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Unresolved,
    Resolving,
    /// The answer, and the generation of the search that it holds in, if not in all.
    Resolved(Rc<(Answer<Option<Meaning>>, ValidFor)>, Option<u64>),
}

/// A part of a module that was not read, and that may declare the name we look for.
type Doubt = Refusal;

/// A module to look in, the module that holds every importer on the way to it, and the first doubt and
/// the first assumed option on that way.
type Visit = (ModuleId, Option<ModuleId>, Option<Doubt>, Option<Symbol>);

/// One search for a name through a module's globs, and theirs.
struct Walk {
    /// Where it began, unless another search began it.
    start: Option<ModuleId>,
    name: Symbol,
    namespace: Namespace,
    standing: Standing,
    position: Position,
    to_visit: Vec<Visit>,
    /// The first assumed option on the way to the module in hand.
    assumed: Option<Symbol>,
    /// The same, on the way to what was found.
    contested: Option<Symbol>,
    visited: Set<(ModuleId, Option<ModuleId>, bool)>,
    found: Vec<Meaning>,
    /// Whether something was found that an unread item may shadow.
    found_in_doubt: bool,
    doubt: Option<Doubt>,
}

impl Walk {
    fn add(&mut self, meaning: Meaning, doubt: &Option<Doubt>) {
        self.contested = either(self.contested, self.assumed);
        if doubt.is_some() {
            self.found_in_doubt = true;
        } else if !self.found.contains(&meaning) {
            self.found.push(meaning);
        }
    }
}

impl Modules<'_> {
    pub(crate) fn add_import(&mut self, site: &Site, import: items::Import, reach: Reach) {
        let index = self.tree.imports.len();
        let module = &mut self.tree[site.module];
        match import.name {
            Some(word::UNDERSCORE) => return,
            Some(name) => module.imports.entry(name).or_default().push(index),
            None => module.globs.push(index),
        }
        self.tree.imports.push(Import {
            path: import.path.into(),
            module: site.module,
            macros: site.macros,
            reach,
            types_only: import.types_only,
            condition: site.condition,
            states: Default::default(),
        });
    }

    /// What `name` means in `module`, leaving out the preludes.
    pub(crate) fn lookup(
        &mut self,
        module: ModuleId,
        name: Symbol,
        namespace: Namespace,
        position: Position,
    ) -> Answer<Option<Meaning>> {
        if let Some(declared) = self.declared(module, name, namespace) {
            return declared.map(|(meaning, _)| Some(meaning));
        }
        if let Some((known, valid_for)) = self.search.known.get(&(module, name, namespace)) {
            self.valid_for.add(valid_for);
            return Ok(*known);
        }
        let cycles_before = self.search.cycles;
        let (found, mut valid_for) =
            self.apart(|this| this.deeper(position, |this| this.walk(module, name, namespace, position)));
        if matches!(found, Ok(None))
            && !valid_for.has_rival
            && self.standing(module, name, namespace) != Standing::Ordinary
        {
            valid_for.likely_names = TargetSet::ALL;
        }
        self.valid_for.add(&valid_for);
        let found = found?;
        if self.search.collecting == 0 && (self.search.cycles == cycles_before || self.search.importing == 0)
        {
            self.search.known.insert((module, name, namespace), (found, valid_for));
        }
        Ok(found)
    }

    fn walk(
        &mut self,
        module: ModuleId,
        name: Symbol,
        namespace: Namespace,
        position: Position,
    ) -> Answer<Option<Meaning>> {
        let mut walk = Walk {
            start: Some(module).filter(|_| !self.search.is_in_ancestor),
            name,
            namespace,
            standing: self.standing(module, name, namespace),
            position,
            to_visit: vec![(module, Some(module), None, None)],
            assumed: None,
            contested: None,
            visited: Set::default(),
            found: Vec::new(),
            found_in_doubt: false,
            doubt: None,
        };
        while let Some((module, viewer, doubt, assumed)) = walk.to_visit.pop() {
            walk.assumed = assumed;
            if walk.visited.insert((module, viewer, doubt.is_some())) {
                self.visit(&mut walk, module, viewer, doubt)?;
            }
        }
        self.contest(walk.contested);
        // Two globs that both offer a name make it an error to use, so one sure find is the answer.
        let text = self.symbols.text(name);
        match (&walk.found[..], walk.doubt) {
            ([], None) => Ok(None),
            ([], Some(cause)) => {
                let reason = format!("`{text}` may be declared by what could not be read: {}", cause.reason);
                let refusal = Refusal::unknown(cause.position, reason).unsized_if(walk.found_in_doubt);
                Err(refusal.because(if cause.cause == RefusalCause::UnreadLibc {
                    cause.cause
                } else {
                    RefusalCause::Unread
                }))
            }
            ([first, others @ ..], _) if others.iter().all(|other| self.are_same(*first, *other)) => {
                Ok(Some(*first))
            }
            _ => Err(Refusal::stopped(
                position,
                format!("`{text}` is ambiguous: more than one glob imports it"),
            )),
        }
    }

    fn visit(
        &mut self,
        walk: &mut Walk,
        module: ModuleId,
        viewer: Option<ModuleId>,
        mut doubt: Option<Doubt>,
    ) -> Answer<()> {
        self.step(walk.position)?;
        let mut own = self.own_name(module, walk.name, walk.namespace)?;
        let is_common = walk.standing != Standing::Ordinary;
        if own.is_none()
            && !self.tree[module].pending.is_empty()
            && walk.namespace != Namespace::Macro
            && self.search.collecting == 0
            && (!is_common || self.tree[module].pending_names.contains(&walk.name))
        {
            self.expand_pending(module, &|_| true);
            own = self.own_name(module, walk.name, walk.namespace)?;
        }
        if let Some((meaning, reach)) = own {
            if self.tree.can_see(viewer, reach) {
                walk.add(meaning, &doubt);
            }
            return Ok(());
        }
        self.valid_for.add_name(&self.tree[module].complete);
        if let Some(absent) = self.tree[module].absent.get(&walk.name) {
            self.valid_for.add_name(absent);
            self.note_rival(module, walk.name);
        }
        if doubt.is_none() && walk.namespace != Namespace::Macro {
            let gaps = &self.tree[module].gaps;
            let cause = (gaps.mentioned.get(&walk.name))
                .or(gaps.unseen.as_ref().filter(|_| walk.standing != Standing::BuiltIn));
            let remote = cause.or(gaps.unexpanded.as_ref().filter(|_| !is_common));
            // In this build rustc confirms the numbers. For other targets, `maker` keeps the doubt.
            doubt = if self.is_for_macro { cause } else { remote }.cloned();
            walk.doubt = walk.doubt.take().or_else(|| remote.cloned());
        }
        let maker = self.tree[module].gaps.maker.as_ref().filter(|_| {
            !is_common
                && walk.namespace != Namespace::Macro
                && libc_number(&self.symbols.text(walk.name)).is_none()
        });
        let assumed = either(walk.assumed, maker.map(|maker| self.files.hidden_glob(walk.name, maker)));
        for index in 0..self.tree[module].globs.len() {
            let glob = self.tree[module].globs[index];
            walk.assumed = either(assumed, self.tree.imports[glob].condition.assumed);
            self.step(walk.position)?;
            if self.tree.can_see(viewer, self.tree.imports[glob].reach)
                && let Err(cause) = self.follow_glob(walk, glob, viewer, &doubt)
                && walk.namespace != Namespace::Macro
                && (!is_common || walk.standing == Standing::Prelude)
            {
                walk.doubt.get_or_insert(cause);
            }
        }
        Ok(())
    }

    fn follow_glob(
        &mut self,
        walk: &mut Walk,
        glob: usize,
        viewer: Option<ModuleId>,
        doubt: &Option<Doubt>,
    ) -> Answer<()> {
        let Some(source) = self.resolve_import(glob, Namespace::Type)? else { return Ok(()) };
        let position = self.tree.imports[glob].path.position;
        if self.is_published_libc(source) {
            match self.known_libc_number(source, walk.name) {
                Some(found) => {
                    walk.add(found, doubt);
                    return Ok(());
                }
                None if walk.standing != Standing::Ordinary => return Ok(()),
                None => {}
            }
        }
        match self.open(source, position) {
            Ok(Meaning::Module(source)) => {
                if !self.tree.ancestors(self.tree.imports[glob].module).any(|outer| outer == source) {
                    walk.assumed = either(walk.assumed, self.tree[source].condition.assumed);
                }
                let viewer = viewer
                    .and_then(|viewer| self.tree.common_ancestor(viewer, self.tree.imports[glob].module));
                let viewer = viewer.filter(|&viewer| self.tree[viewer].krate == self.tree[source].krate);
                // `use super::*` sees what the parent does, which its other children have asked too.
                let is_ancestor = viewer == Some(source)
                    && walk.start.is_some_and(|start| start != source)
                    && self.search.collecting == 0;
                match is_ancestor.then(|| self.lookup_in_ancestor(source, walk)) {
                    Some(Ok(found)) => found.into_iter().for_each(|found| walk.add(found, doubt)),
                    _ => walk.to_visit.push((source, viewer, doubt.clone(), walk.assumed)),
                }
            }
            Ok(Meaning::Standard(source)) => {
                if let Some(found) = self.standard_member(source, walk.name, walk.namespace) {
                    walk.add(found, doubt);
                }
            }
            Ok(Meaning::Definition(source)) => {
                if walk.namespace == Namespace::Value && self.has_variant(source, walk.name)? {
                    walk.add(Meaning::Variant(source, walk.name), doubt);
                }
            }
            Ok(_) => return Err(Refusal::unknown(position, "this glob leads to no module")),
            Err(refusal) => match self.known_libc_number(source, walk.name) {
                Some(found) => walk.add(found, doubt),
                None if is_libc(source) && walk.standing != Standing::Ordinary => {}
                None => return Err(refusal),
            },
        }
        Ok(())
    }

    /// A failure is not remembered, so a chain of these would repeat it at every level.
    fn lookup_in_ancestor(&mut self, ancestor: ModuleId, walk: &Walk) -> Answer<Option<Meaning>> {
        self.search.is_in_ancestor = true;
        let found = self.lookup(ancestor, walk.name, walk.namespace, walk.position);
        self.search.is_in_ancestor = false;
        found
    }

    pub(crate) fn has_variant(&mut self, id: DefId, name: Symbol) -> Answer<bool> {
        if self.tree[id].declared != Declared::Enum {
            return Ok(false);
        }
        let declaration = self.declaration(id)?;
        let Body::Variants(variants) = &declaration.body else { return Ok(false) };
        Ok(variants.iter().any(|variant| variant.name == name))
    }

    fn step(&mut self, position: Position) -> Answer<()> {
        self.search.steps += 1;
        if self.search.steps > NAME_SEARCH_STEPS {
            let reason =
                format!("finding names takes more than {NAME_SEARCH_STEPS} steps, which is the limit");
            return Err(Refusal::stopped(position, reason));
        }
        Ok(())
    }

    /// An item of the module itself.
    fn declared(
        &mut self,
        module: ModuleId,
        name: Symbol,
        namespace: Namespace,
    ) -> Option<Answer<(Meaning, Reach)>> {
        self.valid_for.crates |= 1 << (self.tree[module].krate.0 % 64);
        let binding = self.tree[module].names.get(&(name, namespace))?;
        self.valid_for.add_name(&binding.condition);
        let found = binding.meaning.clone().map(|meaning| (meaning, binding.reach));
        // Without the item, a glob might offer the name.
        let has_globs = !self.tree[module].globs.is_empty() || self.tree[module].complete.assumed.is_some();
        self.contest(binding.condition.assumed.filter(|&option| has_globs || option == word::OUT_DIR));
        self.note_rival(module, name);
        Some(found)
    }

    fn note_rival(&mut self, module: ModuleId, name: Symbol) {
        if self.tree[module].absent.is_empty() {
            return;
        }
        let (krate, Some(rival)) = (self.tree[module].krate, self.tree[module].absent.get(&name)) else {
            return;
        };
        self.valid_for.has_rival |= krate == CrateId::MAIN;
        self.contest(rival.assumed);
    }

    /// Notes that an option may choose another meaning for the name in hand.
    fn contest(&mut self, option: Option<Symbol>) {
        self.valid_for.contested = either(self.valid_for.contested, option);
    }

    /// An item or a named import of the module itself.
    pub(crate) fn own_name(
        &mut self,
        module: ModuleId,
        name: Symbol,
        namespace: Namespace,
    ) -> Answer<Option<(Meaning, Reach)>> {
        if let Some(declared) = self.declared(module, name, namespace) {
            return declared.map(Some);
        }
        let mut failure = None;
        for import in self.tree[module].imports.get(&name).cloned().unwrap_or_default() {
            match self.resolve_import(import, namespace) {
                Ok(Some(meaning)) => {
                    self.note_rival(module, name);
                    return Ok(Some((meaning, self.tree.imports[import].reach)));
                }
                Ok(None) => {}
                Err(refusal) => failure = Some(refusal),
            }
        }
        failure.map_or(Ok(None), Err)
    }

    /// What an import brings into one namespace. An import does not see itself.
    fn resolve_import(&mut self, index: usize, namespace: Namespace) -> Answer<Option<Meaning>> {
        let import = &mut self.tree.imports[index];
        let state = &mut import.states[namespace as usize];
        match state {
            _ if import.types_only && namespace != Namespace::Type => return Ok(None),
            State::Resolving => {
                self.search.cycles += 1;
                return Ok(None);
            }
            State::Resolved(known, generation)
                if generation.is_none_or(|own| own == self.search.generation) =>
            {
                self.search.cycles += u64::from(generation.is_some());
                let known = known.clone();
                return self.rely_on(&known);
            }
            _ => *state = State::Resolving,
        }
        let path = import.path.clone();
        let module = import.module;
        let macros = import.macros;
        let condition = import.condition;
        let cycles_before = self.search.cycles;
        self.search.importing += 1;
        let known = Rc::new(self.apart(|this| {
            this.valid_for.add_name(&condition);
            this.step(path.position)?;
            this.deeper(path.position, |this| this.import_target(module, macros, &path, namespace))
        }));
        let answer = self.rely_on(&known);
        self.search.importing -= 1;
        // A miss that came of a cycle may be a hit once the import that began the cycle is resolved.
        let is_outermost = self.search.importing == 0;
        let is_final = self.search.collecting == 0
            && (is_outermost || self.search.cycles == cycles_before || matches!(answer, Ok(Some(_))));
        self.search.generation += u64::from(is_outermost);
        let generation = (!is_final).then_some(self.search.generation);
        self.tree.imports[index].states[namespace as usize] = State::Resolved(known, generation);
        answer
    }

    fn import_target(
        &mut self,
        module: ModuleId,
        macros: Option<MacroId>,
        path: &Path,
        namespace: Namespace,
    ) -> Answer<Option<Meaning>> {
        let above = path.single().and_then(|name| self.macro_above(macros, name));
        if let (Some(id), Namespace::Macro) = (above, namespace) {
            return Ok(Some(Meaning::Macro(id)));
        }
        if let Some(found) = self.resolve_import_path(module, path, namespace)? {
            return Ok(Some(found));
        }
        // It may import a function, say, and leave the name free for a type. If it imports nothing,
        // the type may be what it was meant to import.
        let imports_other = |this: &mut Self, other| {
            other != namespace && matches!(this.resolve_import_path(module, path, other), Ok(Some(_)))
        };
        if above.is_some()
            || namespace == Namespace::Macro
            || [Namespace::Type, Namespace::Value, Namespace::Macro]
                .into_iter()
                .any(|other| imports_other(self, other))
        {
            return Ok(None);
        }
        let reason = format!("the import of `{}` leads to nothing, or round in a cycle", self.written(path));
        Err(Refusal::unknown(path.position, reason).because(RefusalCause::Missing))
    }
}

pub(crate) fn is_libc(meaning: Meaning) -> bool {
    matches!(meaning, Meaning::Dependency(_, word::LIBC))
}

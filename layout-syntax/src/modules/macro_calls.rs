//! Finds the macro that a call means, and expands it.
//!
//! A call that names a macro by path may need imports that come later, or a dependency. It waits in
//! its module until something needs what it declares.

use std::ops::Range;
use std::rc::Rc;

use layout_core::TargetSet;

use crate::limits::{MACRO_CALL_TOKENS, RUST_TOKENS};

use super::attributes::Attributes;
use super::collect::Site;
use super::tree::{Binding, Meaning, ModuleId, declarable_names};
use super::{Modules, Stage};
use crate::grammar::types::{MacroCall, Path, Root};
use crate::macros::hygiene::Origin;
use crate::macros::{Definition, ExpandError};
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::Namespace;
use crate::tokens::CrateId;
use crate::tokens::symbols::{Set, Symbol, word};
use crate::tokens::{Cursor, Position, TokenKind, Tokens};
use crate::valid_for::Condition;

/// What opening a file or calling a macro costs, in tokens, however little it holds.
const OVERHEAD: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MacroId(u32);

struct Macro {
    /// `None` for any name.
    name: Option<Symbol>,
    /// `None` if only another target defines it.
    rules: Option<Tokens>,
    condition: Condition,
    krate: CrateId,
    local_inner_macros: bool,
    /// Whether it came out of a macro call.
    is_expanded: bool,
    /// The macro that was last defined before it.
    previous: Option<MacroId>,
}

pub(crate) struct PendingCall {
    site: Site,
    path: Path,
    pub input: Tokens,
}

#[derive(Default)]
pub(crate) struct Expansion {
    macros: Vec<Macro>,
    /// The calls that were expanded while their modules could still gain an import of that name.
    early: Vec<EarlyCall>,
    pub spent: usize,
    /// The words that show a type in a body, and those that show any item.
    pub signs: Vec<Symbol>,
    pub item_signs: Vec<Symbol>,
    call: Option<OutermostCall>,
    /// Whether paths may not lead into a crate that is not read yet.
    pub without_dependencies: bool,
    /// The reasons that have had their warning.
    pub reported: Set<Rc<str>>,
}

struct EarlyCall {
    module: ModuleId,
    name: Symbol,
    position: Position,
    meaning: Meaning,
    /// The indices of the definitions that it made.
    definitions: Range<usize>,
}

/// A call that a file makes, with all the calls that it leads to.
struct OutermostCall {
    budget: usize,
    /// The limit that it ran into.
    stopped: Option<Refusal>,
    /// Every module after this many is its work.
    modules_before: usize,
}

/// What a macro call in a type or an expression stands for.
pub(crate) enum Expanded {
    Tokens(Tokens),
    /// A macro of the standard library, by name.
    Standard(Rc<str>),
}

impl Expansion {
    pub fn is_abandoned(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.stopped.is_some())
    }

    pub fn charge_file(&mut self, tokens: usize, position: Position) -> Answer<()> {
        self.spent += tokens + 2 * OVERHEAD;
        if self.spent > RUST_TOKENS { Err(too_many_tokens(position)) } else { Ok(()) }
    }
}

fn too_many_tokens(position: Position) -> Refusal {
    Refusal::stopped(
        position,
        format!("files and macros come to more than {RUST_TOKENS} tokens, which is the limit"),
    )
}

impl Modules<'_> {
    pub(crate) fn define_macro(
        &mut self,
        site: &mut Site,
        name: Symbol,
        rules: Cursor<'_>,
        attributes: &Attributes,
    ) {
        let id = MacroId(self.expansion.macros.len() as u32);
        let krate = self.tree[site.module].krate;
        let condition = self.tree[site.module].condition.and(site.condition);
        self.expansion.macros.push(Macro {
            name: Some(name),
            rules: Some(rules.to_tokens()),
            condition,
            krate,
            local_inner_macros: attributes.local_inner_macros,
            is_expanded: site.expanding.is_some(),
            previous: site.macros.replace(id),
        });
        if attributes.macro_export {
            let root = self.tree.crate_of(site.module).root;
            let binding = Binding { meaning: Ok(Meaning::Macro(id)), reach: None, condition };
            self.tree[root].names.insert((name, Namespace::Macro), binding);
        }
    }

    /// Marks the place of a macro that another target defines: one of this name, or any.
    pub(super) fn note_absent_macro(&mut self, site: &mut Site, name: Option<Symbol>, condition: Condition) {
        let id = MacroId(self.expansion.macros.len() as u32);
        let krate = self.tree[site.module].krate;
        let previous = site.macros.replace(id);
        self.expansion.macros.push(Macro {
            name,
            rules: None,
            krate,
            local_inner_macros: false,
            is_expanded: false,
            previous,
            condition,
        });
    }

    /// The macro of this name that is defined above, given the last one that is.
    pub(crate) fn macro_above(&mut self, mut last: Option<MacroId>, name: Symbol) -> Option<MacroId> {
        while let Some(id) = last {
            let found = &self.expansion.macros[id.0 as usize];
            if found.name.is_none_or(|own| own == name) {
                self.valid_for.add_name(&found.condition);
                if found.rules.is_some() {
                    return last;
                }
            }
            last = found.previous;
        }
        None
    }

    /// `words`, and the names of the main crate's macros that show one of those or of these.
    pub(super) fn macros_showing(&self, words: &[Symbol]) -> Vec<Symbol> {
        let mut found = words.to_vec();
        loop {
            let count = found.len();
            for Macro { name, rules, krate, .. } in &self.expansion.macros {
                if let (Some(name), Some(rules), CrateId::MAIN) = (name, rules, *krate)
                    && !found.contains(name)
                    && rules.cursor().mentions(&found)
                {
                    found.push(*name);
                }
            }
            if found.len() == count {
                return found;
            }
        }
    }

    /// Runs `collect` for a file, whose calls do not count against the one that declared its module.
    pub(crate) fn with_fresh_budget(&mut self, collect: impl FnOnce(&mut Self)) {
        let outer = self.expansion.call.take();
        collect(self);
        self.expansion.call = outer;
    }

    pub(crate) fn collect_macro_call(&mut self, site: &mut Site, path: Path, input: Cursor<'_>) {
        let name = path.single().filter(|_| self.inner_macros_of(&path).is_none());
        let (above, mut valid_for) =
            self.apart(|this| name.and_then(|name| this.macro_above(site.macros, name)).map(Meaning::Macro));
        if above.is_none() && self.is_for_macro && self.is_in_main_crate(site.module) {
            self.tree.calls_at.entry(path.position).or_default().push(site.clone());
            self.tree.foreign_calls.push((path.position, site.module, input.to_tokens()));
        }
        // Our own macro declares nothing.
        if above.is_none() && path.segments.last().is_some_and(|last| last.name == word::ASSERT_LAYOUT) {
            return;
        }
        // What later items depend on by their order cannot wait.
        let is_urgent = || {
            path.segments.last().is_some_and(|last| last.name == word::INCLUDE)
                || input
                    .rest()
                    .iter()
                    .any(|token| matches!(token.kind, TokenKind::Word(word::MACRO_RULES | word::MOD)))
        };
        let must_wait =
            above.is_none() && is_urgent() && name.is_some_and(|it| self.is_imported_later(site.module, it));
        let mut find = |this: &mut Self| {
            let meaning;
            (meaning, valid_for) = this.apart(|this| this.find_macro(site, &path).ok());
            meaning
        };
        let meaning = above.or_else(|| match is_urgent() {
            _ if must_wait => None,
            true => find(self),
            // A macro that calls itself by path must count as one call.
            false if site.expanding.is_some() => self.without_dependencies(find),
            false => None,
        });
        if let Some(meaning) = meaning {
            let module = site.module;
            let position = path.position;
            let first = self.tree.definitions.len();
            self.expand_items(site, &path, Ok(meaning), valid_for.condition(), input);
            if let Some(name) = name.filter(|_| above.is_none()) {
                let definitions = first..self.tree.definitions.len();
                self.expansion.early.push(EarlyCall { module, name, position, meaning, definitions });
            }
            return;
        }
        self.postpone(PendingCall { site: site.clone(), path, input: input.to_tokens() });
    }

    /// Whether a `use` of this name is yet to come in the module.
    fn is_imported_later(&self, module: ModuleId, name: Symbol) -> bool {
        let module = &self.tree[module];
        let Some(tokens) = module.tokens.as_ref().filter(|_| !module.imports.contains_key(&name)) else {
            return false;
        };
        let mut rest = tokens.cursor();
        while !rest.is_empty() {
            let start = rest;
            let is_import = rest.eat_word(word::USE);
            while is_import && !rest.is_empty() && !rest.is(b';') {
                rest.bump();
            }
            if start.up_to(rest).mentions(&[name]) {
                return true;
            }
            rest.bump();
        }
        false
    }

    fn postpone(&mut self, call: PendingCall) {
        let module = &mut self.tree[call.site.module];
        module.pending_names.extend(declarable_names(call.input.cursor().rest()));
        module.pending.push(call);
    }

    /// Expands the calls that wait in a module and that `wanted` picks, and those that they lead to.
    pub(crate) fn expand_pending(&mut self, module: ModuleId, wanted: &dyn Fn(&PendingCall) -> bool) {
        let mut unwanted = Vec::new();
        let mut is_first_round = true;
        while !self.tree[module].pending.is_empty() {
            let calls = std::mem::take(&mut self.tree[module].pending);
            for mut call in calls {
                if is_first_round && !wanted(&call) {
                    unwanted.push(call);
                    continue;
                }
                let (meaning, valid_for) =
                    self.collecting(|this| this.apart(|this| this.find_macro(&call.site, &call.path)));
                if self.expansion.without_dependencies && meaning.is_err() {
                    unwanted.push(call);
                    continue;
                }
                self.collecting(|this| {
                    this.with_fresh_budget(|this| {
                        this.expand_items(
                            &mut call.site,
                            &call.path,
                            meaning,
                            valid_for.condition(),
                            call.input.cursor(),
                        );
                    });
                });
            }
            is_first_round = false;
        }
        if unwanted.is_empty() {
            self.tree[module].pending_names = Default::default();
        }
        self.tree[module].pending = unwanted;
    }

    /// Expands the calls in a crate whose macros are found without reading another.
    pub(crate) fn expand_pending_without_dependencies(&mut self, root: ModuleId) {
        self.collecting(|this| this.review_early_calls(this.tree[root].krate));
        self.without_dependencies(|this| this.expand_pending_in_crate(this.tree[root].krate, &|_| true));
    }

    /// Takes back what a call declared, if an import that came later gives its name to another macro.
    fn review_early_calls(&mut self, krate: CrateId) {
        let is_own = |call: &mut EarlyCall| self.tree[call.module].krate == krate;
        for call in self.expansion.early.extract_if(.., is_own).collect::<Vec<_>>() {
            let Ok(Some((meaning, _))) = self.own_name(call.module, call.name, Namespace::Macro) else {
                continue;
            };
            if meaning != call.meaning {
                let name = self.symbols.text(call.name);
                let reason = format!(
                    "`{name}!` is called above the import that says which macro it is; move the import up"
                );
                let refusal = Refusal::stopped(call.position, reason);
                for definition in &mut self.tree.definitions[call.definitions] {
                    definition.fault = Some(Box::new(refusal.clone()));
                }
                self.note_unseen(call.module, refusal);
            }
        }
    }

    fn without_dependencies<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.expansion.without_dependencies, true);
        // A lookup that stops short of a dependency must not be remembered.
        let answer = self.collecting(run);
        self.expansion.without_dependencies = outer;
        answer
    }

    pub(crate) fn expand_pending_in_crate(&mut self, krate: CrateId, wanted: &dyn Fn(&PendingCall) -> bool) {
        let mut index = 0;
        while let Some(module) = self.tree.module_id(index) {
            if self.tree[module].krate == krate {
                self.expand_pending(module, wanted);
            }
            index += 1;
        }
    }

    fn find_macro(&mut self, site: &Site, path: &Path) -> Answer<Meaning> {
        let Some(name) = path.single() else {
            return self.resolve_whole(site.module, path, Namespace::Macro);
        };
        if let Some(krate) = self.inner_macros_of(path) {
            let path = Path { root: Root::Crate(krate), ..path.clone() };
            return self.resolve_whole(site.module, &path, Namespace::Macro);
        }
        match self.macro_above(site.macros, name) {
            Some(id) => Ok(Meaning::Macro(id)),
            None => self.resolve_whole(site.module, path, Namespace::Macro),
        }
    }

    /// Under `local_inner_macros`, the crate in whose root a name that the macro wrote is looked up.
    fn inner_macros_of(&self, path: &Path) -> Option<CrateId> {
        let origin = self.files.expander.origins.of(path.segments.first()?.mark)?;
        origin.local_inner_macros.then_some(origin.krate)
    }

    fn expand_items(
        &mut self,
        site: &mut Site,
        path: &Path,
        meaning: Answer<Meaning>,
        found: Condition,
        input: Cursor<'_>,
    ) {
        let position = path.position;
        let module = &mut self.tree[site.module];
        // Where the name means another macro, the call may declare anything. Where the call is not
        // made, it does not matter what the name means.
        let targets = found.targets | (TargetSet::ALL - module.condition.and(site.condition).targets);
        module.complete = module.complete.and(Condition { targets, ..found });
        site.condition = site.condition.and(Condition { targets, ..found });
        let expanded = meaning.and_then(|meaning| {
            self.within_call(position, |this| match this.expand(site.module, meaning, path, input)? {
                Expanded::Standard(name) => this.standard_item_macro(site, &name, input, position),
                Expanded::Tokens(tokens) => {
                    let id = if let Meaning::Macro(id) = meaning { Some(id) } else { None };
                    let outer = std::mem::replace(&mut site.expanding, id);
                    this.collect_items(site, tokens.cursor());
                    site.expanding = outer;
                    Ok(())
                }
            })
        });
        if let Err(refusal) = expanded
            && !self.expansion.is_abandoned()
        {
            let reason = format!("cannot expand `{}!`: {}", self.written(path), refusal.reason);
            let refusal = Refusal { reason: reason.into(), position, cause: RefusalCause::Unread, ..refusal };
            self.note_unread(site, input.rest(), &refusal);
            self.note_maker(site.module, format!("`{}!`", self.written(path)));
            self.tree[site.module].gaps.unexpanded.get_or_insert(refusal);
        }
    }

    /// Says whether the call is the outermost, and fails if that has been given up.
    pub(super) fn begin_call(&mut self) -> Answer<bool> {
        let is_outermost = self.expansion.call.is_none();
        let fresh = OutermostCall {
            budget: MACRO_CALL_TOKENS,
            stopped: None,
            modules_before: self.tree.modules.len(),
        };
        self.expansion.call.get_or_insert(fresh).stopped.clone().map_or(Ok(is_outermost), Err)
    }

    /// Ends the outermost call, and fails if it was given up.
    pub(super) fn end_call(&mut self) -> Answer<()> {
        let Some(OutermostCall { stopped: Some(stopped), modules_before, .. }) = self.expansion.call.take()
        else {
            return Ok(());
        };
        for module in &mut self.tree.modules[modules_before..] {
            module.gaps.unseen.get_or_insert_with(|| stopped.clone());
        }
        Err(stopped)
    }

    pub(super) fn stop_call(&mut self, refusal: Refusal) -> Refusal {
        if let Some(call) = &mut self.expansion.call {
            call.stopped.get_or_insert_with(|| refusal.clone());
        }
        refusal
    }

    /// Expands a call in a type or an expression, inside [`Self::within_call`].
    pub(crate) fn expand_call(
        &mut self,
        module: ModuleId,
        macros: Option<MacroId>,
        call: &MacroCall,
    ) -> Answer<Expanded> {
        let meaning = self.find_macro(&Site { macros, ..Site::new(module) }, &call.path)?;
        self.expand(module, meaning, &call.path, call.input.cursor())
    }

    fn expand(
        &mut self,
        module: ModuleId,
        meaning: Meaning,
        path: &Path,
        input: Cursor<'_>,
    ) -> Answer<Expanded> {
        let position = path.position;
        let definition = match meaning {
            Meaning::Macro(id) => &self.expansion.macros[id.0 as usize],
            Meaning::Standard(path) => {
                let path = self.symbols.text(path);
                return Ok(Expanded::Standard(path.rsplit("::").next().unwrap_or_default().into()));
            }
            _ => return Err(Refusal::unknown(position, "only `macro_rules!` that we can see are expanded")),
        };
        let overall = RUST_TOKENS.saturating_sub(self.expansion.spent);
        let own = self.expansion.call.as_ref().map_or(MACRO_CALL_TOKENS, |call| call.budget);
        let allowed = overall.min(own);
        let mut budget = allowed.saturating_sub(OVERHEAD);
        let expanded = match (budget, &definition.rules) {
            (0, _) | (_, None) => Err(ExpandError::OverBudget),
            (_, Some(rules)) => {
                let Macro { krate, local_inner_macros, is_expanded, .. } = *definition;
                let expander = &self.files.expander;
                let source_edition = self.tree.crates[&krate].edition;
                let edition = expander.origins.edition(rules.cursor().mark(), source_edition);
                let origin = Origin { krate, edition, local_inner_macros };
                let definition = Definition { rules, origin, source_edition, is_expanded };
                let callers_edition = self.tree.crate_of(module).edition;
                expander.expand(definition, input, callers_edition, self.symbols, &mut budget)
            }
        };
        self.expansion.spent += allowed - budget;
        if let Some(call) = &mut self.expansion.call {
            call.budget -= allowed - budget;
        }
        match expanded {
            Ok(tokens) => Ok(Expanded::Tokens(tokens)),
            Err(ExpandError::Invalid(reason)) => Err(Refusal::unknown(position, reason)),
            Err(ExpandError::OverBudget) if overall < own => Err(self.stop_call(too_many_tokens(position))),
            Err(ExpandError::OverBudget) => {
                let reason = format!("it takes more than {MACRO_CALL_TOKENS} tokens, which is the limit");
                Err(self.stop_call(Refusal::stopped(position, reason)))
            }
        }
    }
}

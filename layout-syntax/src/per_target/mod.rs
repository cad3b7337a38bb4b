//! One type on many targets, as the macros ask for it.
//!
//! A *tree* is the modules that one target has, and a *view* is the types in a tree as some target
//! lays them out. This build's view is asked first. Each answer says which targets it is valid for,
//! and another view is made only for the rest. So a crate with no `cfg` has one view for all targets.

mod both_ways;
mod describe;
mod generics;
mod interface;
mod listing;
mod location;
mod subject;

use std::path::PathBuf;
use std::rc::Rc;

use layout_core::{Target, TargetSet};

pub use self::generics::{Held, Mention};
pub use self::interface::ModulePath;
pub use self::listing::{Access, Listed, Listing};
pub use self::location::{ItemLocation, Outline, SourcePosition};
pub use self::subject::{Fault, FaultKind, Outcome, Resolved, Subject};
use crate::fact::Fact;
use crate::files::Files;
use crate::host::{CrateRoot, Edition, Host};
use crate::limits::{OPTION_TRIALS, UNNAMED_TARGET_TOKENS};
use crate::modules::Modules;
use crate::modules::tree::ModuleId;
use crate::refusal::Refusal;
use crate::tokens::symbols::{Map, Set};
use crate::tokens::{CrateId, Position, Tokens};
use crate::types::Typing;
use crate::types::hints::Hints;
use crate::valid_for::ValidFor;

/// Fewer targets than this are not worth starting on, where the limit leaves room for no more.
const FEWEST_EXTRA_VIEWS: usize = 8;
/// With room for this many, even an unlikely difference is looked into.
const PLENTY_OF_VIEWS: usize = 64;

/// The crate being compiled, on any target. It needs a large stack.
pub struct TargetViews<'a> {
    host: &'a dyn Host,
    files: &'a Files,
    root: Option<CrateRoot>,
    build: &'static Target,
    trees: Vec<Tree<'a>>,
    views: Vec<TargetView>,
    /// The view in which a module's items were last read, which the next target may share.
    last_read: Option<(interface::ReadScope, TargetView)>,
    /// Source that the crate's modules do not lead to, and its file.
    detached: Vec<(Tokens, Option<(PathBuf, usize)>)>,
    /// What is left of [`UNNAMED_TARGET_TOKENS`].
    spare_tokens: usize,
    /// What is left of [`OPTION_TRIALS`].
    trials_left: usize,
    /// The files that cargo watches, or has been asked to.
    watched: Set<PathBuf>,
    /// Each instance of a generic type that the crate names.
    mentions: Option<Rc<[generics::Mention]>>,
}

struct Tree<'a> {
    cfg_definitions: Vec<(String, String)>,
    modules: Modules<'a>,
    detached: Map<usize, ModuleId>,
    /// How many of its files have been looked at for `watched`.
    files_seen: usize,
}

impl Tree<'_> {
    fn is_for(&self, context: &Context) -> bool {
        self.cfg_definitions == context.cfg_definitions
            && self.modules.inert_macros == context.inert_macros
            && self.modules.shows_hidden == context.shows_hidden
    }
}

struct TargetView {
    tree: usize,
    module_aliases: String,
    typing: Typing,
}

/// What a macro's keys say about how to read the crate.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// From `cfg(posix = unix)`: each option, and its predicate.
    pub cfg_definitions: Vec<(String, String)>,
    /// The keys whose hints every type of the crate has.
    pub module_aliases: String,
    /// Whether every other option is taken to be everywhere what it is in this build.
    pub takes_options: bool,
    /// As [`Host::inert_macros`].
    pub inert_macros: Vec<String>,
    /// Whether to take in each item that an unknown option might let in, if only to list it.
    pub shows_hidden: bool,
}

/// What a type is in this build, and on each target that is known.
pub struct PerTarget {
    pub here: Outcome,
    /// Where a target has no definition, this build's stands in.
    pub variants: Vec<(TargetSet, Outcome)>,
    /// The targets that have no definition of the subject's own item.
    pub absent: TargetSet,
    /// `as` or `aliases` was taken at its word for one of its own fields.
    pub is_hinted: bool,
    storage: u16,
}

impl PerTarget {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        [&self.here].into_iter().chain(self.variants.iter().map(|(_, outcome)| outcome))
    }

    /// The type in this build, or else on some target.
    pub fn any_type(&self) -> Option<&Resolved> {
        self.outcomes()
            .find_map(|outcome| if let Outcome::Type(resolved) = outcome { Some(resolved) } else { None })
    }

    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.outcomes()
            .flat_map(|outcome| if let Outcome::Faults(faults) = outcome { &faults[..] } else { &[] })
    }
}

/// The answer on one target.
struct Reply {
    outcome: Outcome,
    valid_for: ValidFor,
}

impl<'a> TargetViews<'a> {
    /// With no `root`, as in a doctest, only what is [parsed from tokens](Self::parse_from_tokens) can be seen.
    pub fn new(
        host: &'a dyn Host,
        files: &'a Files,
        root: Option<CrateRoot>,
        build: &'static Target,
    ) -> Self {
        files.expander.keep_expansions();
        Self {
            host,
            files,
            root,
            build,
            trees: Vec::new(),
            views: Vec::new(),
            last_read: None,
            detached: Vec::new(),
            spare_tokens: UNNAMED_TARGET_TOKENS,
            trials_left: OPTION_TRIALS,
            watched: Set::default(),
            mentions: None,
        }
    }

    /// Resolves `subject` for each of the `named` targets, and for as many others as is cheap.
    pub fn per_target(&mut self, subject: &Subject, context: &Context, named: TargetSet) -> PerTarget {
        let mut context = context.clone();
        loop {
            match self.try_per_target(subject, &context, named) {
                Ok(per_target) => return per_target,
                Err(definition) => context.cfg_definitions.push(definition),
            }
        }
    }

    /// Resolves `subject` for this build alone.
    pub fn in_this_build(&mut self, subject: &Subject, context: &Context) -> PerTarget {
        let home = self.tree(context, self.build);
        let Reply { outcome: here, valid_for } = self.ask(home, self.build, subject, context);
        let ValidFor { storage, is_hinted, .. } = valid_for;
        PerTarget { here, variants: Vec::new(), absent: TargetSet::NONE, is_hinted, storage }
    }

    /// The target being built.
    pub fn build(&self) -> &'static Target {
        self.build
    }

    /// If a field's type defines a `cfg(…)` option that `context` lacks, fails with it, so that the caller
    /// can add it and retry.
    fn try_per_target(
        &mut self,
        subject: &Subject,
        context: &Context,
        named: TargetSet,
    ) -> Result<PerTarget, (String, String)> {
        let home = self.tree(context, self.build);
        let here = self.ask(home, self.build, subject, context);
        let ValidFor { storage, is_hinted, crates, .. } = here.valid_for;
        let mut per_target = PerTarget {
            here: here.outcome.clone(),
            variants: Vec::new(),
            absent: TargetSet::NONE,
            is_hinted,
            storage,
        };
        let cost = self.cost(home, crates);
        let is_thorough = cost * PLENTY_OF_VIEWS <= UNNAMED_TARGET_TOKENS;
        // The targets that an answer settles, and those for which its modules would do.
        let reach = |valid_for: &ValidFor| {
            if is_thorough { valid_for.names } else { valid_for.names | (valid_for.likely_names - named) }
        };

        let mut tried = vec![(home, reach(&here.valid_for))];
        let mut open = TargetSet::ALL;
        let mut reply = here;
        loop {
            let settled = open & reach(&reply.valid_for) & reply.valid_for.values;
            open = open - settled;
            self.settle(&mut per_target, subject, context, reply, settled, named)?;
            reply = loop {
                let wanted = if (open & named).is_empty() { open } else { open & named };
                let Some(target) = self.next_target(context, wanted, &tried) else { return Ok(per_target) };
                // Modules that give every name the same meaning spare collecting them again.
                if let Some((tree, names)) = tried.iter_mut().find(|(_, names)| names.contains(target)) {
                    let reply = self.ask(*tree, target, subject, context);
                    if reach(&reply.valid_for).contains(target) {
                        break reply;
                    }
                    *names = *names - TargetSet::of(target);
                    continue;
                }
                if !named.contains(target) && self.find_tree(context, target).is_none() {
                    if cost * FEWEST_EXTRA_VIEWS > UNNAMED_TARGET_TOKENS || cost > self.spare_tokens {
                        open = open - TargetSet::of(target);
                        open &= tried.iter().fold(TargetSet::NONE, |all, (_, names)| all | *names);
                        continue;
                    }
                    self.spare_tokens -= cost;
                }
                let tree = self.tree(context, target);
                let mut reply = self.ask(tree, target, subject, context);
                tried.push((tree, reach(&reply.valid_for)));
                reply.valid_for.names |= TargetSet::of(target);
                reply.valid_for.values |= TargetSet::of(target);
                break reply;
            };
        }
    }

    /// Records one answer for `targets`, or this build's definition where they have none.
    fn settle(
        &mut self,
        per_target: &mut PerTarget,
        subject: &Subject,
        context: &Context,
        reply: Reply,
        mut targets: TargetSet,
        named: TargetSet,
    ) -> Result<(), (String, String)> {
        let home = self.tree(context, self.build);
        let followed = &self.trees[home].modules.search.followed;
        let is_lacking = match &reply.outcome {
            // Another setting of an option may give it a definition.
            _ if reply.valid_for.decisive.is_some() && !context.takes_options => false,
            Outcome::Absent => true,
            // A path that this build follows too: not one into a crate that only that target has.
            Outcome::Faults(faults) => {
                faults.iter().all(|fault| fault.is_missing && followed.contains(&fault.position))
            }
            Outcome::Type(_) => false,
        };
        if matches!(reply.outcome, Outcome::Absent) {
            per_target.absent |= targets;
        }
        if !is_lacking || matches!(per_target.here, Outcome::Absent) {
            return self.record(per_target, subject, context, reply, targets, named);
        }
        while let Some(target) = targets.first() {
            let reply = self.ask(home, target, subject, context);
            let settled = targets & (reply.valid_for.values | TargetSet::of(target));
            targets = targets - settled;
            self.record(per_target, subject, context, reply, settled, named)?;
        }
        Ok(())
    }

    /// Records one answer for `targets`, unless it rests on an option that is not known there.
    fn record(
        &mut self,
        per_target: &mut PerTarget,
        subject: &Subject,
        context: &Context,
        Reply { mut outcome, valid_for }: Reply,
        mut targets: TargetSet,
        named: TargetSet,
    ) -> Result<(), (String, String)> {
        let text = |symbol| self.files.symbols.text(symbol).to_string();
        let mut add = |targets: TargetSet, outcome| {
            per_target.variants.extend((!targets.is_empty()).then_some((targets, outcome)))
        };
        // Any other fault is there whatever the option is, or else rustc may know better.
        let is_decided = !matches!(outcome, Outcome::Faults(_)) || valid_for.is_broken;
        if let Some(option) = valid_for.decisive.filter(|_| is_decided) {
            let is_new = context.cfg_definitions.iter().all(|(own, _)| *own != text(option));
            if let Some(predicate) = valid_for.explanation.filter(|_| is_new) {
                return Err((text(option), text(predicate)));
            }
            if !context.takes_options {
                // This build's own options are known.
                add(targets & TargetSet::of(self.build), outcome);
                targets = targets - TargetSet::of(self.build);
                for (unchanged, resolved) in self.unchanged_by(option, subject, context, targets & named) {
                    per_target.storage |= resolved.storage();
                    add(unchanged, Outcome::Type(resolved));
                    targets = targets - unchanged;
                }
                outcome = Outcome::Faults([Fault::assumed(self.files.depends_on(option))].into());
            }
        }
        add(targets, outcome);
        per_target.storage |= valid_for.storage;
        Ok(())
    }

    /// The one of `wanted` that is likely to cost least.
    fn next_target(
        &self,
        context: &Context,
        wanted: TargetSet,
        tried: &[(usize, TargetSet)],
    ) -> Option<&'static Target> {
        let with_modules = tried.iter().map(|(_, names)| *names & wanted).find_map(TargetSet::first);
        let mut collected =
            self.trees.iter().filter(|tree| tree.is_for(context)).map(|tree| tree.modules.target);
        with_modules.or_else(|| collected.find(|target| wanted.contains(target))).or_else(|| wanted.first())
    }

    /// What it takes to collect these crates, and the main one, for one more target.
    fn cost(&self, tree: usize, crates: u64) -> usize {
        let all = self.trees[tree].modules.tree.crates.iter();
        all.filter(|(id, _)| (crates | 1) & 1 << (id.0 % 64) != 0).map(|(_, krate)| krate.cost).sum()
    }

    fn find_tree(&self, context: &Context, target: &Target) -> Option<usize> {
        self.trees.iter().position(|tree| std::ptr::eq(tree.modules.target, target) && tree.is_for(context))
    }

    fn tree(&mut self, context: &Context, target: &'static Target) -> usize {
        if let Some(known) = self.find_tree(context, target) {
            return known;
        }
        let mut modules = Modules::new(self.host, self.files, target);
        modules.is_for_macro = true;
        modules.shows_hidden = context.shows_hidden;
        modules.inert_macros.clone_from(&context.inert_macros);
        modules.define_options(&context.cfg_definitions);
        let collected = self.root.as_ref().ok_or_else(|| "the crate's source is in no file".to_owned());
        if let Err(reason) = collected.and_then(|root| modules.collect_crate(CrateId::MAIN, root)) {
            let root = modules.tree.add_crate(CrateId::MAIN, Edition::Unknown);
            modules.tree[root].gaps.unseen = Some(Refusal::unknown(Position::default(), reason));
        }
        self.trees.push(Tree {
            cfg_definitions: context.cfg_definitions.clone(),
            modules,
            detached: Map::default(),
            files_seen: 0,
        });
        self.trees.len() - 1
    }

    fn view(&mut self, tree: usize, target: &'static Target, context: &Context) -> usize {
        let is_it = |view: &TargetView| {
            view.tree == tree
                && std::ptr::eq(view.typing.target, target)
                && view.module_aliases == context.module_aliases
                && view.typing.types.pointees.is_none()
        };
        self.views.iter().position(is_it).unwrap_or_else(|| {
            self.views.push(self.new_view(tree, target, context));
            self.views.len() - 1
        })
    }

    fn new_view(&self, tree: usize, target: &'static Target, context: &Context) -> TargetView {
        let mut typing = Typing::new(target);
        let keys = self
            .files
            .lex_argument(&context.module_aliases)
            .ok()
            .filter(|_| !context.module_aliases.is_empty());
        typing.module_aliases = keys.map(|keys| Rc::new(Hints::of(&[keys], &self.files.symbols)));
        TargetView { tree, module_aliases: context.module_aliases.clone(), typing }
    }

    /// Whether a `cfg` predicate is known to hold in the crate being built.
    pub fn holds_in_this_build(&mut self, predicate: &str) -> bool {
        self.truth_in_this_build(predicate) == Ok(true)
    }

    fn truth_in_this_build(&mut self, predicate: &str) -> Result<bool, String> {
        let tokens = self.files.lex_argument(predicate)?;
        let home = self.tree(&Context::default(), self.build);
        let modules = &mut self.trees[home].modules;
        let asker = modules.asker(modules.tree.crates[&CrateId::MAIN].root);
        let truth =
            modules.truth(tokens.cursor(), asker, false).map_err(|refusal| refusal.reason.to_string())?;
        Ok(truth.holds.contains(self.build))
    }

    /// Whether an option is set in this build as its meaning says. It fails if that is no predicate.
    pub fn agrees_with_build(&mut self, option: &str, predicate: &str) -> Result<bool, String> {
        let holds = self.truth_in_this_build(predicate)?;
        match self.host.is_set_in_this_build(CrateId::MAIN, (option, None)) {
            Fact::Known(is_set) => Ok(holds == is_set),
            Fact::Unknown(unknown) => Err(unknown.to_string()),
        }
    }

    /// The files that were read only for other targets, and not given by an earlier call.
    pub fn unwatched_files(&mut self) -> Vec<(CrateId, PathBuf)> {
        let mut found = Vec::new();
        for (index, tree) in self.trees.iter_mut().enumerate() {
            let files = &tree.modules.tree.files;
            for (krate, file) in &files[std::mem::replace(&mut tree.files_seen, files.len())..] {
                // The first tree is this build's, whose files rustc lists itself.
                if self.watched.insert(file.clone()) && index > 0 {
                    found.push((*krate, file.clone()));
                }
            }
        }
        found
    }
}

//! One type on many targets, as the macros ask for it.
//!
//! A world is the modules that one target has, with the types in them as some target sees them. A
//! survey asks this build's world first, and another only for the targets that the answer's footing
//! leaves out. So a crate with no `cfg` has one world for all targets.

mod anchor;
mod describe;
mod generics;
mod interface;
mod listing;
mod subject;

use std::path::PathBuf;
use std::rc::Rc;

use layout_core::{Target, TargetSet};

pub use self::anchor::{Anchor, Outline};
pub use self::generics::Held;
pub use self::listing::{Access, Listed, Listing};
pub use self::subject::{Fault, FaultKind, Outcome, Resolved, Subject};
use crate::files::Files;
use crate::footing::Footing;
use crate::host::{CrateRoot, Edition, Host};
use crate::limits::UNNAMED_TARGET_TOKENS;
use crate::modules::Modules;
use crate::modules::tree::ModuleId;
use crate::refusal::Refusal;
use crate::tokens::symbols::{Map, Set};
use crate::tokens::{CrateId, Position, Tokens};
use crate::types::Typing;
use crate::types::hints::Hints;

/// Fewer targets than this are not worth starting on, where the limit leaves room for no more.
const FEWEST_EXTRA_WORLDS: usize = 8;
/// With room for this many, even an unlikely difference is looked into.
const PLENTY_OF_WORLDS: usize = 64;

/// The crate being compiled, on any target. It needs a large stack.
pub struct Worlds<'a> {
    host: &'a dyn Host,
    files: &'a Files,
    root: Option<CrateRoot>,
    build: &'static Target,
    trees: Vec<Tree<'a>>,
    worlds: Vec<World>,
    /// Source that the crate's modules do not lead to, and its file.
    detached: Vec<(Tokens, Option<(PathBuf, usize)>)>,
    /// What is left of [`UNNAMED_TARGET_TOKENS`].
    spare_tokens: usize,
    /// The files that cargo watches, or has been asked to.
    watched: Set<PathBuf>,
    /// Each type in the crate's fields and aliases that has generic arguments.
    mentions: Option<Rc<[generics::Mention]>>,
}

struct Tree<'a> {
    meanings: Vec<(String, String)>,
    modules: Modules<'a>,
    detached: Map<usize, ModuleId>,
    /// How many of its files have been looked at for `watched`.
    files_seen: usize,
}

struct World {
    tree: usize,
    ambient: String,
    typing: Typing,
}

/// What a macro's keys say about how to read the crate.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// From `cfg(posix = unix)`: each option, and its predicate.
    pub meanings: Vec<(String, String)>,
    /// The keys whose hints every type of the crate has.
    pub ambient: String,
    /// Whether every other option is taken to be everywhere what it is in this build.
    pub takes_options: bool,
}

/// What a type is in this build, and on each target that is known.
pub struct Survey {
    pub here: Outcome,
    /// Where a target has no definition, this build's stands in.
    pub variants: Vec<(TargetSet, Outcome)>,
    /// The targets that have no definition of the subject's own item.
    pub absent: TargetSet,
    /// `as` or `aliases` was taken at its word for one of its own fields.
    pub is_hinted: bool,
    storage: u16,
}

impl Survey {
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

/// One world's answer.
struct Reply {
    outcome: Outcome,
    footing: Footing,
}

impl<'a> Worlds<'a> {
    /// With no `root`, as in a doctest, only what is [adopted](Self::adopt) can be seen.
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
            worlds: Vec::new(),
            detached: Vec::new(),
            spare_tokens: UNNAMED_TARGET_TOKENS,
            watched: Set::default(),
            mentions: None,
        }
    }

    /// Resolves `subject` for each of the `named` targets, and for as many others as is cheap.
    pub fn survey(&mut self, subject: &Subject, context: &Context, named: TargetSet) -> Survey {
        let mut context = context.clone();
        loop {
            match self.try_survey(subject, &context, named) {
                Ok(survey) => return survey,
                Err(meaning) => context.meanings.push(meaning),
            }
        }
    }

    /// Fails with what a held type says that an option means, which is news to `context`.
    fn try_survey(
        &mut self,
        subject: &Subject,
        context: &Context,
        named: TargetSet,
    ) -> Result<Survey, (String, String)> {
        let home = self.tree(context, self.build);
        let here = self.ask(home, self.build, subject, context);
        let Footing { storage, is_hinted, crates, .. } = here.footing;
        let mut survey = Survey {
            here: here.outcome.clone(),
            variants: Vec::new(),
            absent: TargetSet::NONE,
            is_hinted,
            storage,
        };
        let cost = self.cost(home, crates);
        let is_thorough = cost * PLENTY_OF_WORLDS <= UNNAMED_TARGET_TOKENS;
        // The targets that an answer settles, and those for which its modules would do.
        let reach = |footing: &Footing| match is_thorough {
            true => footing.names,
            false => footing.names | (footing.likely_names - named),
        };

        let mut tried = vec![(home, reach(&here.footing))];
        let (mut open, mut reply) = (TargetSet::ALL, here);
        loop {
            let settled = open & reach(&reply.footing) & reply.footing.values;
            open = open - settled;
            self.settle(&mut survey, (subject, context), reply, settled)?;
            reply = loop {
                let wanted = if (open & named).is_empty() { open } else { open & named };
                let Some(target) = self.next_target(context, wanted, &tried) else { return Ok(survey) };
                // Modules that give every name the same meaning spare collecting them again.
                if let Some((tree, names)) = tried.iter_mut().find(|(_, names)| names.contains(target)) {
                    let reply = self.ask(*tree, target, subject, context);
                    if reach(&reply.footing).contains(target) {
                        break reply;
                    }
                    *names = *names - TargetSet::of(target);
                    continue;
                }
                if !named.contains(target) && self.find_tree(context, target).is_none() {
                    if cost * FEWEST_EXTRA_WORLDS > UNNAMED_TARGET_TOKENS || cost > self.spare_tokens {
                        open = open - TargetSet::of(target);
                        open &= tried.iter().fold(TargetSet::NONE, |all, (_, names)| all | *names);
                        continue;
                    }
                    self.spare_tokens -= cost;
                }
                let tree = self.tree(context, target);
                let mut reply = self.ask(tree, target, subject, context);
                tried.push((tree, reach(&reply.footing)));
                reply.footing.names |= TargetSet::of(target);
                reply.footing.values |= TargetSet::of(target);
                break reply;
            };
        }
    }

    /// Records one answer for `targets`, or this build's definition where they have none.
    fn settle(
        &mut self,
        survey: &mut Survey,
        (subject, context): (&Subject, &Context),
        reply: Reply,
        mut targets: TargetSet,
    ) -> Result<(), (String, String)> {
        let home = self.tree(context, self.build);
        let followed = &self.trees[home].modules.search.followed;
        let is_lacking = match &reply.outcome {
            Outcome::Absent => true,
            // A path that this build follows too: not one into a crate that only that target has.
            Outcome::Faults(faults) => {
                faults.iter().all(|fault| fault.is_missing && followed.contains(&fault.position))
            }
            Outcome::Type(_) => false,
        };
        if matches!(reply.outcome, Outcome::Absent) {
            survey.absent |= targets;
        }
        if !is_lacking || matches!(survey.here, Outcome::Absent) {
            return self.record(survey, context, reply, targets);
        }
        while let Some(target) = targets.first() {
            let reply = self.ask(home, target, subject, context);
            let settled = targets & (reply.footing.values | TargetSet::of(target));
            targets = targets - settled;
            self.record(survey, context, reply, settled)?;
        }
        Ok(())
    }

    fn record(
        &self,
        survey: &mut Survey,
        context: &Context,
        reply: Reply,
        targets: TargetSet,
    ) -> Result<(), (String, String)> {
        let Reply { mut outcome, footing } = reply;
        let text = |symbol| self.files.symbols.text(symbol).to_string();
        if let (Some(option), Outcome::Type(_)) = (footing.decisive.map(text), &outcome) {
            match footing.explanation {
                Some(predicate) if context.meanings.iter().all(|(own, _)| *own != option) => {
                    return Err((option, text(predicate)));
                }
                _ if context.takes_options => {}
                _ => outcome = Outcome::Faults([Fault::assumed(&option)].into()),
            }
        }
        survey.storage |= footing.storage;
        survey.variants.extend((!targets.is_empty()).then_some((targets, outcome)));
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
        let mut collected = self
            .trees
            .iter()
            .filter(|tree| tree.meanings == context.meanings)
            .map(|tree| tree.modules.target);
        with_modules.or_else(|| collected.find(|target| wanted.contains(target))).or_else(|| wanted.first())
    }

    /// What it takes to collect these crates, and the main one, for one more target.
    fn cost(&self, tree: usize, crates: u64) -> usize {
        let all = self.trees[tree].modules.tree.crates.iter();
        all.filter(|(id, _)| (crates | 1) & 1 << (id.0 % 64) != 0).map(|(_, krate)| krate.cost).sum()
    }

    fn find_tree(&self, context: &Context, target: &Target) -> Option<usize> {
        self.trees
            .iter()
            .position(|tree| std::ptr::eq(tree.modules.target, target) && tree.meanings == context.meanings)
    }

    fn tree(&mut self, context: &Context, target: &'static Target) -> usize {
        if let Some(known) = self.find_tree(context, target) {
            return known;
        }
        let mut modules = Modules::new(self.host, self.files, target);
        modules.is_for_macro = true;
        let meaning = |(option, predicate): &(String, String)| {
            Some((self.files.symbols.intern(option), self.files.lex_argument(predicate).ok()?))
        };
        modules.meanings = context.meanings.iter().filter_map(meaning).collect();
        let collected = self.root.as_ref().ok_or_else(|| "the crate's source is in no file".to_owned());
        if let Err(reason) = collected.and_then(|root| modules.collect_crate(CrateId::MAIN, root)) {
            let root = modules.tree.add_crate(CrateId::MAIN, Edition::Unknown);
            modules.tree[root].gaps.unseen = Some(Refusal::unknown(Position::default(), reason));
        }
        self.trees.push(Tree {
            meanings: context.meanings.clone(),
            modules,
            detached: Map::default(),
            files_seen: 0,
        });
        self.trees.len() - 1
    }

    fn world(&mut self, tree: usize, target: &'static Target, context: &Context) -> usize {
        let is_it = |world: &World| {
            world.tree == tree
                && std::ptr::eq(world.typing.target, target)
                && world.ambient == context.ambient
        };
        self.worlds.iter().position(is_it).unwrap_or_else(|| {
            let mut typing = Typing::new(target);
            let keys = self.files.lex_argument(&context.ambient).ok().filter(|_| !context.ambient.is_empty());
            typing.ambient = keys.map(|keys| Rc::new(Hints::of(&[keys], &self.files.symbols)));
            self.worlds.push(World { tree, ambient: context.ambient.clone(), typing });
            self.worlds.len() - 1
        })
    }

    /// Whether an option is set in this build as its meaning says. It fails if that is no predicate.
    pub fn agrees_with_build(&mut self, option: &str, predicate: &str) -> Result<bool, String> {
        let (tokens, home) =
            (self.files.lex_argument(predicate)?, self.tree(&Context::default(), self.build));
        let modules = &mut self.trees[home].modules;
        let asker = modules.asker(modules.tree.crates[&CrateId::MAIN].root, false);
        let truth =
            modules.truth(tokens.cursor(), asker, false).map_err(|refusal| refusal.reason.to_string())?;
        Ok(truth.holds.contains(self.build) == self.host.cfg(CrateId::MAIN, option, None))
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

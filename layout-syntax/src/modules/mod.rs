//! The modules of each crate on one target, and what their names mean.
//!
//! `collect` splits the source into items, drops those whose `cfg` is off, expands macro calls and
//! follows `mod` and `include!`. That gives the `tree`. `paths` and `imports` search it. Expanding a
//! macro needs its name and may declare more, so the two go by turns.

pub(crate) mod attributes;
mod bodies;
pub(crate) mod collect;
pub(crate) mod conditions;
pub(crate) mod impls;
mod imports;
mod linked;
mod listing;
pub(crate) mod macro_calls;
pub(crate) mod paths;
mod public;
pub(crate) mod reprs;
mod standard_macros;
pub(crate) mod tree;
mod unread;
mod unused;

use layout_core::{Target, TargetSet};

use crate::files::Files;
use crate::grammar::cfg::Truth;
use crate::host::Host;
use crate::limits::RUST_NESTING;
use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::{Map, Symbol, Symbols};
use crate::tokens::{CrateId, Position, Tokens};
use crate::valid_for::ValidFor;

pub(crate) struct Modules<'a> {
    pub host: &'a dyn Host,
    pub files: &'a Files,
    pub symbols: &'a Symbols,
    pub target: &'static Target,
    /// Whether a macro is asking. rustc then confirms the answers, and `#[layout(…)]` counts.
    pub is_for_macro: bool,
    /// The predicate that stands for each of these options.
    pub cfg_definitions: Vec<(Symbol, Tokens)>,
    /// Whether to take in each item that an unknown option might let in, if only to list it.
    pub shows_hidden: bool,
    /// Which of the main crate's options to take as unknown for that.
    pub unsettled: conditions::Unsettled,
    /// As [`Host::inert_macros`].
    pub inert_macros: Vec<String>,
    pub tree: tree::Tree,
    pub expansion: macro_calls::Expansion,
    pub search: paths::Search,
    pub impls: impls::Impls,
    /// What the answer in hand rests on.
    pub valid_for: ValidFor,
    /// The targets on which every `cfg` predicate so far, in any crate, comes out as it does on `target`.
    pub same_on: TargetSet,
    /// Where each predicate of a single option holds, by its crate, its name and its value.
    single_options: Map<(CrateId, Symbol, Option<Symbol>), Truth>,
    pub warnings: Vec<String>,
    /// What may hide a type of the main crate.
    pub unread: Vec<(tree::ModuleId, layout_model::Unread)>,
    /// How deep the resolver has recursed.
    depth: usize,
}

impl<'a> Modules<'a> {
    pub fn new(host: &'a dyn Host, files: &'a Files, target: &'static Target) -> Self {
        Self {
            host,
            files,
            symbols: &files.symbols,
            target,
            is_for_macro: false,
            cfg_definitions: Vec::new(),
            shows_hidden: false,
            unsettled: conditions::Unsettled::None,
            inert_macros: host.inert_macros().to_vec(),
            tree: tree::Tree::default(),
            expansion: macro_calls::Expansion::default(),
            search: paths::Search::default(),
            impls: impls::Impls::default(),
            valid_for: ValidFor::EVERYWHERE,
            same_on: TargetSet::ALL,
            single_options: Map::default(),
            warnings: Vec::new(),
            unread: Vec::new(),
            depth: 0,
        }
    }
}

/// This stage, or a later one that works through it. They share their limits and their `ValidFor`.
pub(crate) trait Stage<'a>: Sized {
    fn modules(&mut self) -> &mut Modules<'a>;

    /// Runs a step that may recurse, within the limit on nesting.
    fn deeper<T>(&mut self, position: Position, step: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        if self.modules().depth >= RUST_NESTING {
            return Err(too_deep(position));
        }
        self.modules().depth += 1;
        let answer = step(self);
        self.modules().depth -= 1;
        answer
    }

    /// Runs a step, and gives its `ValidFor` instead of adding that to the current answer's.
    fn apart<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> (T, ValidFor) {
        let outer = std::mem::replace(&mut self.modules().valid_for, ValidFor::EVERYWHERE);
        let answer = step(self);
        (answer, std::mem::replace(&mut self.modules().valid_for, outer))
    }

    /// Takes an answer that was found apart, now or earlier.
    fn rely_on<T: Clone>(&mut self, known: &(T, ValidFor)) -> T {
        let (answer, valid_for) = known;
        self.modules().valid_for.add(valid_for);
        answer.clone()
    }

    /// Runs one call's expansion. Once it meets a limit, all of the outermost call is given up.
    fn within_call<T>(&mut self, position: Position, run: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        let is_outermost = self.modules().begin_call()?;
        let answer = if self.modules().depth + 1 >= RUST_NESTING {
            Err(self.modules().stop_call(too_deep(position)))
        } else {
            self.deeper(position, run)
        };
        if is_outermost { self.modules().end_call().and(answer) } else { answer }
    }
}

impl<'a> Stage<'a> for Modules<'a> {
    fn modules(&mut self) -> &mut Self {
        self
    }
}

pub(crate) fn too_deep(position: Position) -> Refusal {
    Refusal::stopped(
        position,
        format!("definitions nest more than {RUST_NESTING} deep here, which is the limit"),
    )
}

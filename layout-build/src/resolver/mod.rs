//! Resolves types from the crate's source, and checks them in the macro.
//!
//! The resolver recurses as deep as its limits allow, so it has a thread with a stack of its own, on
//! which it keeps what it has read. Tokens cannot go there: each question and answer is plain data.

mod checks;
mod classes;
mod item;
mod leaf;
mod listing;
mod pins;
mod pipeline;
mod thread;

use std::path::PathBuf;

use layout_check::derived::Compilers;
use layout_core::Target;
use layout_model::collections::{Map, Set};
use layout_syntax::{Files, ItemLocation, TargetViews};

pub use self::item::{Frame, Question, Resolution, TypeOrigin};
pub use self::leaf::Leaf;
pub use self::listing::{Module, ModuleReport};
pub use self::thread::Resolver;
use crate::build::{Arguments, Build};
use crate::keys::Keys;

/// The crate being compiled.
pub struct Crate {
    pub views: TargetViews<'static>,
    build: &'static Build,
    compilers: Compilers<'static>,
    /// The table lacks the target being built, so this machine's stands in, and rustc alone knows the numbers.
    is_unlisted_target: bool,
    /// Whether each derived type whose derive has given its verdict failed, by [`ItemLocation::key`].
    verdicts: Map<u32, bool>,
    /// The modules that are in no file.
    parsed_from_tokens: Vec<ItemLocation>,
    classes: classes::Classes,
    watched: Set<PathBuf>,
    /// The pin files whose headers have been looked at.
    pin_files: Set<PathBuf>,
    pinned_so_far: pins::SoFar,
    /// The types whose sizes rustc is to confirm, as each module writes them.
    confirmed: Map<ItemLocation, Set<String>>,
    parser: Parser,
}

/// Parses keys that were found in the source. `None` if they are wrong.
type Parser = Box<dyn Fn(String) -> Option<Keys>>;

impl Crate {
    /// What it reads is kept until the compiler exits.
    fn new(arguments: Arguments, host: &'static Target, parser: Parser) -> Self {
        let known = arguments.target();
        let root = arguments.root.clone();
        let target = known.unwrap_or(host);
        let build = &*Box::leak(Box::new(Build::new(arguments, target)));
        Self {
            views: TargetViews::new(build, Box::leak(Box::<Files>::default()), root, target),
            build,
            compilers: Compilers::building_for(target, target != host),
            is_unlisted_target: known.is_none(),
            verdicts: Map::default(),
            parsed_from_tokens: Vec::new(),
            classes: Default::default(),
            watched: Set::default(),
            pin_files: Set::default(),
            pinned_so_far: Default::default(),
            confirmed: Map::default(),
            parser,
        }
    }

    /// Those of `files`, and of the files that only other targets read, that cargo does not watch yet.
    pub fn unwatched(&mut self, files: &[PathBuf]) -> Vec<PathBuf> {
        let sources =
            self.views.unwatched_files().into_iter().filter(|(krate, _)| self.build.is_editable(*krate));
        let mut all: Vec<_> = sources.filter_map(|(_, file)| std::path::absolute(file).ok()).collect();
        all.extend_from_slice(files);
        all.retain(|file| self.watched.insert(file.clone()));
        all
    }
}

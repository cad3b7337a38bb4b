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

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, mpsc};

use layout_check::derived::Compilers;
use layout_core::Target;
use layout_model::collections::{Map, Set};
use layout_syntax::{Files, ItemLocation, TargetViews};
use proc_macro2::Span;

pub use self::item::{Frame, Question, Resolution, TypeOrigin};
pub use self::leaf::Leaf;
pub use self::listing::{Module, ModuleReport};
use crate::build::{Arguments, Build};
use crate::errors::Errors;
use crate::keys::Keys;
use crate::limits::RESOLVER_STACK_BYTES;
use crate::options::Options;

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
    /// Has the macro's own thread parse keys that were found in the source.
    parser: Box<dyn Fn(String) -> Option<Keys>>,
}

/// A file, and a line and a column in it.
#[derive(Clone)]
pub struct SourcePosition(PathBuf, (usize, usize));

type Job = Box<dyn FnOnce(&mut Crate) + Send>;

enum Reply<T> {
    Done(T),
    Parse(String, mpsc::Sender<Keys>),
}

impl SourcePosition {
    pub fn of(span: Span) -> Option<Self> {
        let span = proc_macro::is_available().then(|| span.unwrap())?;
        Some(Self(span.local_file()?, (span.line(), span.column())))
    }
}

/// Runs `job` on the resolver's thread. `None` if there is no crate to see, or the resolver has failed.
pub fn ask<T: Send + 'static>(job: impl FnOnce(&mut Crate) -> T + Send + 'static) -> Option<T> {
    static JOBS: LazyLock<Option<mpsc::Sender<Job>>> = LazyLock::new(start);
    let (reply, replies) = mpsc::channel();
    let job = move |krate: &mut Crate| {
        let asker = reply.clone();
        krate.parser = Box::new(move |text| {
            let (answer, keys) = mpsc::channel();
            asker.send(Reply::Parse(text, answer)).ok()?;
            keys.recv().ok()
        });
        reply.send(Reply::Done(job(krate))).ok();
    };
    JOBS.as_ref()?.send(Box::new(job)).ok()?;
    loop {
        match replies.recv().ok()? {
            Reply::Done(answer) => return Some(answer),
            Reply::Parse(text, answer) => parse_keys(&text).and_then(|keys| answer.send(keys).ok()),
        };
    }
}

/// What the resolver makes of a type, which may be nothing. The question that it gives back has
/// what is left for the fallback.
pub fn look_at(question: Question) -> (Arc<Question>, Resolution) {
    let question = Arc::new(question);
    let asked = question.clone();
    let blind = || Resolution { files: question.claims.files.clone(), ..Resolution::default() };
    let resolution = ask(move |krate| krate.look_at(&asked)).unwrap_or_else(blind);
    if resolution.has_checked_pins && resolution.whole.is_none() {
        let claims = question.claims.without_pins();
        return (Arc::new(Question { claims, ..(*question).clone() }), resolution);
    }
    (question, resolution)
}

fn parse_keys(text: &str) -> Option<Keys> {
    let mut errors = Errors::default();
    let tokens = text.parse().ok().filter(|tokens| crate::input::too_deep(tokens).is_none())?;
    Some(Options::from_lists([tokens], &mut errors).keys(&mut errors)).filter(|_| errors.is_empty())
}

fn start() -> Option<mpsc::Sender<Job>> {
    let arguments = proc_macro::is_available().then(Arguments::of_this_process)??;
    let host = Arguments::host()?;
    let (sender, jobs) = mpsc::channel::<Job>();
    let work = move || {
        let mut krate = Crate::new(arguments, host);
        jobs.into_iter().for_each(|job| job(&mut krate));
    };
    std::thread::Builder::new().stack_size(RESOLVER_STACK_BYTES).spawn(work).ok().map(|_| sender)
}

impl Crate {
    /// What it reads is kept until the compiler exits.
    fn new(arguments: Arguments, host: &'static Target) -> Self {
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
            parser: Box::new(|_| None),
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

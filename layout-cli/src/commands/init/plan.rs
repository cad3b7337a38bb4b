//! A choice of headers, and how well it does on one target.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use layout_compare::{State, names};
use layout_core::Target;
use layout_model::{Interface, ItemKind};

use crate::check::compare_with;
use crate::header::Parsed;
use crate::paths::PathExt;
use crate::rust::RustSource;
use crate::settings::Job;

/// What `init` adds to the user's options.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub headers: Vec<PathBuf>,
    pub include: Vec<PathBuf>,
    pub pkg_config: Vec<String>,
    /// Where the headers are, and why they were looked for there.
    pub origin: String,
}

/// The result of comparing the crate with a plan's headers.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub plan: Plan,
    pub equal: usize,
    pub differing: usize,
    /// The items that have a partner, whatever the verdict.
    pub paired: usize,
    /// The functions and statics that have one.
    pub symbols_found: usize,
    /// The imports that have none.
    pub symbols_missing: usize,
    /// The items that are refused until the build script is run.
    pub awaiting_script: usize,
    /// Each item that has no partner.
    pub alone: BTreeSet<(ItemKind, String)>,
    /// The real paths of all the headers that clang read.
    pub files: BTreeSet<PathBuf>,
}

impl Trial {
    /// Greater is better.
    pub fn score(&self) -> (usize, usize) {
        (self.equal, self.paired)
    }

    /// Whether these can be the library's headers: they have most of its functions.
    pub fn is_credible(&self) -> bool {
        self.equal + self.differing > 0 && self.symbols_found >= self.symbols_missing
    }

    /// Whether so little is missing that other places need no search. An installed library is often a little older.
    pub fn is_enough(&self) -> bool {
        self.is_credible() && self.symbols_missing * 20 <= self.symbols_found
    }
}

/// The crate on one target.
pub struct Judge<'a> {
    pub target: &'static Target,
    /// The user's own options.
    pub given: Job,
    pub rust: Interface,
    source: &'a RustSource,
}

impl<'a> Judge<'a> {
    pub fn new(source: &'a RustSource, target: &'static Target, given: &Job) -> Result<Self> {
        let rust = source.declared(target, &given.rust, &given.rules, false)?.interface;
        Ok(Self { target, given: given.clone(), rust, source })
    }

    pub fn parse(&self, plan: &Plan) -> Result<Parsed> {
        let mut job = Job { headers: plan.headers.clone(), ..self.given.clone() };
        job.c.include.extend_from_slice(&plan.include);
        job.c.pkg_config.extend_from_slice(&plan.pkg_config);
        let job = job.with_out_dir(self.target, Some(self.source))?;
        Parsed::new(&job.headers, self.target, &job.c)
    }

    pub fn try_out(&self, plan: Plan) -> Result<Trial> {
        let headers = self.parse(&plan)?;
        let (report, _) = compare_with(&self.rust, &headers, self.target, &self.given.rules)?;
        let files = headers.files().into_iter().flat_map(|(file, _)| file.real()).collect();
        let mut trial = Trial { plan, files, ..Trial::default() };
        for outcome in report.outcomes.iter().filter(|outcome| !outcome.item.is_field) {
            let item = &outcome.item;
            let is_symbol = usize::from(matches!(item.kind, ItemKind::Function | ItemKind::Static));
            trial.equal += usize::from(outcome.state == State::Equal);
            trial.differing += usize::from(outcome.state == State::Differs);
            trial.awaiting_script +=
                usize::from(outcome.findings.iter().any(|it| it.message().contains("--run-build-scripts")));
            if matches!(outcome.state, State::Unmatched | State::Plain) {
                trial.symbols_missing +=
                    is_symbol * usize::from(outcome.findings.iter().any(|it| it.fails()));
                trial.alone.insert((item.kind, item.name.clone()));
            } else if item.partner.is_some() {
                trial.paired += 1;
                trial.symbols_found += is_symbol;
            }
        }
        Ok(trial)
    }

    /// The state before any header is chosen.
    pub fn with_nothing(&self, plan: Plan) -> Trial {
        // Fields stand for functions only in a crate that loads them instead of importing them.
        let has_imports = self.rust.items.iter().any(|it| it.kind == ItemKind::Function && !it.is_field());
        let items = self.rust.items.iter().filter(|item| !(has_imports && item.is_field()));
        let alone = items.map(|item| (item.kind, names::bare(&item.name).into())).collect();
        Trial { plan, alone, ..Trial::default() }
    }
}

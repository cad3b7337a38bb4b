//! The packages of a build. `cargo metadata` says where they are, and `cargo tree` which of them one
//! target builds, with which features.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail};
use cargo_platform::Cfg;
use layout_core::Target;
use layout_syntax::CrateId;

use super::answers::{Built, Metadata};
use super::manifest_copy::ManifestCopy;
use super::{Config, Workspace};
use crate::rust::flags::Flags;
use crate::rust::manifest::Manifest;
use crate::rust::remembered::{Remembered, remember};

/// What one target builds.
#[derive(Default)]
pub struct Graph {
    pub crates: BTreeMap<CrateId, Built>,
    /// Why the features may not be those of a real build.
    pub doubt: Option<String>,
}

/// Cargo's answers so far. Each question is asked once.
#[derive(Default)]
pub struct Graphs {
    /// Without and with the dependencies of tests.
    manifest_copies: [OnceCell<Result<ManifestCopy, String>>; 2],
    /// By whether tests count, and cargo's arguments.
    metadata: Remembered<(bool, Vec<String>), Metadata>,
    /// By the same, and by which of the manifests' platforms hold.
    graphs: Remembered<(bool, Vec<String>, Vec<bool>), Graph>,
    lock_is_current: Remembered<(), String>,
    /// Cargo's id for each [`CrateId`] but the main one.
    ids: RefCell<BTreeMap<String, CrateId>>,
}

/// One build of the main package.
pub struct Build<'a> {
    pub main: &'a Manifest,
    pub workspace: &'a Workspace,
    pub config: &'a Config,
    pub target: &'static Target,
    pub flags: &'a Flags,
    /// Cargo's arguments that choose the main package's features.
    pub features: &'a [String],
    pub is_offline: bool,
}

impl Build<'_> {
    /// Whether to try again online, after this error offline.
    fn may_download(&self, error: anyhow::Error) -> Result<()> {
        if self.is_offline {
            return Err(error);
        } else if self.config.has_credential_program {
            bail!("{error}; run `cargo fetch`, since a download could start a credential provider");
        }
        Ok(())
    }

    /// Asks with `--offline` and, if that fails and downloads are allowed, without.
    pub(super) fn offline_first<T>(&self, ask: impl Fn(&[&str]) -> Result<T>) -> Result<T> {
        ask(&["--offline"]).or_else(|error| self.may_download(error).and_then(|()| ask(&[])))
    }
}

impl Graphs {
    pub fn of(&self, build: &Build<'_>) -> Result<Rc<Graph>> {
        // Resolver 1 turns on what tests ask for in every build.
        if build.workspace.resolver() != "1" || !build.main.has_dev_dependencies() {
            return self.graph(build, false, None);
        }
        self.graph(build, true, None).or_else(|error| {
            let doubt = format!("features that only `dev-dependencies` turn on are off, since {error}");
            self.graph(build, false, Some(doubt))
        })
    }

    /// Fails where `cargo build --locked` would. A copy's lock file has less than the real one.
    pub fn check_lock(&self, build: &Build<'_>) -> Result<()> {
        let check = |network: &[&str]| {
            let mut tool = self.manifest_copy(build, false)?.cargo_in(&build.main.directory, "update");
            tool.command.args(["--workspace", "--locked"]).args(network);
            tool.run()
        };
        remember(&self.lock_is_current, (), || build.offline_first(check)).map(drop)
    }

    fn manifest_copy(&self, build: &Build<'_>, for_tests: bool) -> Result<&ManifestCopy> {
        let make = || ManifestCopy::new(build.main, build.workspace, build.config, for_tests);
        let manifest_copy = self.manifest_copies[usize::from(for_tests)]
            .get_or_init(|| make().map_err(|error| format!("{error:#}")));
        manifest_copy.as_ref().map_err(|error| anyhow!("{error}"))
    }

    fn graph(&self, build: &Build<'_>, for_tests: bool, doubt: Option<String>) -> Result<Rc<Graph>> {
        let manifest_copy = self.manifest_copy(build, for_tests)?;
        let cargo = |subcommand, arguments: &[String]| {
            let mut tool = manifest_copy.cargo(subcommand);
            tool.command.args(arguments).env("CARGO_ENCODED_RUSTFLAGS", build.flags.arguments().join("\x1f"));
            tool
        };
        let with_features = |more: &[&str]| {
            build.features.iter().cloned().chain(more.iter().map(|&it| it.into())).collect::<Vec<_>>()
        };
        let metadata = |more: &[&str]| {
            let arguments = with_features(more);
            let metadata = remember(&self.metadata, (for_tests, arguments.clone()), || {
                let mut tool = cargo("metadata", &arguments);
                tool.command.arg("--format-version=1");
                serde_json::from_str(&tool.run()?).context("cannot read what `cargo metadata` printed")
            })?;
            anyhow::Ok((metadata, arguments))
        };
        // What is on this machine comes first: for every target, then for this one alone.
        let triple = build.target.triple();
        let was_online =
            self.metadata.borrow().get(&(for_tests, with_features(&[]))).is_some_and(Result::is_ok);
        let (metadata, arguments) = if was_online {
            metadata(&[])?
        } else {
            metadata(&["--offline"])
                .or_else(|_| metadata(&["--offline", "--filter-platform", triple]))
                .or_else(|error| build.may_download(error).and_then(|()| metadata(&[])))?
        };
        let mut cfg = build.flags.for_platforms(build.target)?;
        // Cargo has it on when it chooses dependencies, whatever the profile.
        cfg.extend("debug_assertions".parse::<Cfg>());
        // Targets on which the same platforms hold have one graph, so cargo is asked about one of them.
        let holding = metadata.platforms().map(|platform| platform.matches(triple, &cfg)).collect();
        remember(&self.graphs, (for_tests, arguments, holding), || {
            let tree = |network: &[&str]| {
                let mut tool = cargo("tree", &with_features(network));
                tool.command.args(["--target", triple, "--edges=normal,no-proc-macro"]);
                tool.command.args(["--prefix=depth", "--format=|{f}|{p}"]);
                tool.run()
            };
            let tree = build.offline_first(tree)?;
            Ok(Graph { crates: metadata.read_tree(&tree, |id| self.id(id))?, doubt })
        })
    }

    fn id(&self, cargos: &str) -> CrateId {
        let mut ids = self.ids.borrow_mut();
        let next = CrateId(ids.len() as u32 + 1);
        *ids.entry(cargos.into()).or_insert(next)
    }
}

//! Which `cfg` options a real build sets, and which of them are not known.

use std::rc::Rc;

use anyhow::Result;
use layout_core::TargetSet;
use layout_syntax::libc::Script;
use layout_syntax::{BuildScript, CrateId, Fact, is_rustcs_option};

use super::Session;
use crate::rust::RUN_SCRIPTS;
use crate::rust::tables::read_table;

/// The options that rustc, cargo and their tools set, and that no build script does.
const TOOL_OPTIONS: &[&str] =
    &["clippy", "doc", "docsrs", "doctest", "miri", "proc_macro", "rustfmt", "test"];

/// A build script that is not run.
pub(super) struct UnrunScript {
    package: String,
    text: BuildScript,
    /// The options that it is known to set on some targets and not on the others.
    known: Vec<(String, TargetSet)>,
}

/// An option as `--cfg` takes it.
fn written(option: (&str, Option<&str>)) -> String {
    let (name, value) = option;
    value.map_or(name.into(), |value| format!("{name}={value:?}"))
}

/// The fix for an option that the user can give either way.
fn give(option: (&str, Option<&str>)) -> String {
    format!("pass `--cfg '{0}'` or `--cfg 'not({0})'`", written(option))
}

impl Session<'_> {
    /// `by_default` is rustc's answer, for an option that describes the target.
    pub(super) fn is_set(
        &self,
        krate: CrateId,
        option: (&str, Option<&str>),
        by_default: Option<bool>,
    ) -> Fact<bool> {
        let (name, value) = option;
        let is_given = self.flags.sets(name, value) && (name != "feature" || krate == CrateId::MAIN);
        let is_scripted = self.output(krate).is_some_and(|output| output.sets(name, value));
        match (option, by_default) {
            (("test", None), _) if krate != CrateId::MAIN => Fact::Known(false),
            _ if is_given || is_scripted => Fact::Known(true),
            (("panic", Some(strategy)), _) => self.panic_strategy().map(|own| own == strategy),
            (("target_feature", Some(feature)), _) => match self.flags.target_features(self.target) {
                Ok(all) => Fact::Known(all.iter().any(|own| own == feature)),
                Err(error) => Fact::unknown(format!("{error:#}"), "mend `rustflags`"),
            },
            (_, Some(is_set)) => Fact::Known(is_set),
            (("feature", Some(feature)), _) => self.has_feature(krate, feature),
            _ if self.flags.rules_out(name, value) || TOOL_OPTIONS.contains(&name) => Fact::Known(false),
            (("debug_assertions", _), _) => Fact::unknown("the profile decides that", give(option)),
            _ => self.by_unrun_script(krate, option),
        }
    }

    /// Keeps the setting of one of the main crate's options, if a build cannot tell it for another target.
    pub(super) fn note_setting(&self, option: (&str, Option<&str>), is_set: bool) {
        let is_scripts = match option {
            ("feature", Some(feature)) => !self.features.on.contains(feature),
            (name, _) => !is_rustcs_option(name) && !TOOL_OPTIONS.contains(&name),
        };
        let script = || self.main_script.get_or_init(|| self.script_text(CrateId::MAIN)).as_ref();
        if is_scripts && (option.0 != "feature" || script().is_some_and(|it| it.may_set_option(option))) {
            let name = option.1.map_or(option.0.into(), |value| format!("{} = {value:?}", option.0));
            self.settings.borrow_mut().insert(name, is_set);
        }
    }

    fn has_feature(&self, krate: CrateId, feature: &str) -> Fact<bool> {
        let (is_on, doubt) = match (krate, (krate != CrateId::MAIN).then(|| self.graph())) {
            (_, Some(Ok(graph))) => (
                graph.crates.get(&krate).is_some_and(|it| it.features.contains(feature)),
                graph.doubt.clone(),
            ),
            (_, Some(Err(error))) => (false, Some(error)),
            (_, None) => (self.features.on.contains(feature), self.features_doubt.clone()),
        };
        let option = ("feature", Some(feature));
        match doubt {
            _ if is_on || self.flags.denies(option.0, option.1) => Fact::Known(is_on),
            Some(cause) => Fact::unknown(cause.replace("; ", ", "), "make `cargo tree` work in the package"),
            None => self.by_unrun_script(krate, option),
        }
    }

    /// An option that nothing else sets.
    fn by_unrun_script(&self, krate: CrateId, option: (&str, Option<&str>)) -> Fact<bool> {
        let Some(script) = self.unrun_script(krate) else { return Fact::Known(false) };
        match script.known.iter().find(|(own, _)| (own.as_str(), None) == option) {
            Some((_, targets)) => Fact::Known(targets.contains(self.target)),
            None if script.text.may_set_option(option) => Fact::unknown(
                format!("the build script of `{}` may set that", script.package),
                format!("{RUN_SCRIPTS}, or {}", give(option)),
            ),
            None => Fact::Known(false),
        }
    }

    fn unrun_script(&self, krate: CrateId) -> Option<Rc<UnrunScript>> {
        if let Some(known) = self.unrun_scripts.borrow().get(&krate) {
            return known.clone();
        }
        // Reading it asks about features, and so about this script.
        self.unrun_scripts.borrow_mut().insert(krate, None);
        let script = self.read_script(krate).map(Rc::new);
        self.unrun_scripts.borrow_mut().insert(krate, script.clone());
        script
    }

    fn script_text(&self, krate: CrateId) -> Option<BuildScript> {
        let package = self.package(krate)?;
        Some(BuildScript::read(
            package.build_script.as_ref()?,
            build_dependencies(&package.manifest),
            &|feature| self.has_feature(krate, feature),
        ))
    }

    fn read_script(&self, krate: CrateId) -> Option<UnrunScript> {
        let package = self.package(krate).filter(|_| self.output(krate).is_none())?;
        let text = self.script_text(krate)?;
        let known = match text.main.as_deref().and_then(Script::find).filter(|_| !self.is_libc_steered()) {
            Some(libc) => {
                libc.options().filter_map(|name| Some((name.into(), libc.targets(name)?))).collect()
            }
            None => text.aliases(|name, value| self.is_set(krate, (name, value), None)),
        };
        Some(UnrunScript { package: package.name.clone(), text, known })
    }

    fn is_libc_steered(&self) -> bool {
        let configured =
            self.project.into_iter().flat_map(|project| project.config.variables()).map(|(name, _)| name);
        let inherited = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        let mut names =
            self.flags.options().chain(self.env.keys().cloned()).chain(configured).chain(inherited);
        names.any(|name| Script::is_steered_by(&name))
    }

    /// What `cfg(panic = "…")` is.
    fn panic_strategy(&self) -> Fact<&str> {
        const FIX: &str = "put `-C panic=abort` or `-C panic=unwind` in `RUSTFLAGS`";
        let own = self.target.cfg().find_map(|(name, value)| value.filter(|_| name == "panic"));
        let Some(project) = self.project.filter(|_| self.flags.panic.is_none() && own != Some("abort"))
        else {
            return self
                .flags
                .panic
                .as_deref()
                .or(own)
                .map_or(Fact::unknown("the target has none", FIX), Fact::Known);
        };
        let aborts: Result<Vec<_>> = ["release", "dev"].into_iter().map(|it| project.aborts_in(it)).collect();
        match aborts.as_deref() {
            Ok([true, true]) => Fact::Known("abort"),
            Ok([false, false]) => Fact::Known("unwind"),
            Ok(_) => Fact::unknown("the `dev` and `release` profiles differ in that", FIX),
            Err(error) => Fact::unknown(format!("{error:#}"), FIX),
        }
    }
}

/// The packages among a manifest's build dependencies. One that cannot be read may have any.
fn build_dependencies(manifest: &std::path::Path) -> Vec<String> {
    let Ok(table) = read_table(manifest) else { return vec![String::new()] };
    let platforms = table.get("target").and_then(|it| it.as_table()).into_iter().flat_map(|it| it.values());
    let tables = [&table].into_iter().chain(platforms.filter_map(|platform| platform.as_table()));
    let lists = tables.flat_map(|table| [table.get("build-dependencies"), table.get("build_dependencies")]);
    let entries = lists.filter_map(|list| list?.as_table()).flatten();
    entries
        .map(|(key, entry)| entry.get("package").and_then(|it| it.as_str()).unwrap_or(key).into())
        .collect()
}

//! What can be told of a build script from its text, without running it.

use std::path::Path;

use layout_core::{Target, TargetSet};

use crate::cfg_aliases::cfg_aliases;
use crate::fact::Fact;
use crate::files::{Files, read_text};
use crate::host::{CrateRoot, Edition, Host};
use crate::modules::Modules;
use crate::tokens::CrateId;

/// The build dependencies that are known to set no `cfg` option by themselves.
const QUIET_HELPERS: &str = "anyhow autotools bindgen bzip2 camino cbindgen cc cfg-if cmake dirs dunce flate2 fs_extra \
    glob hex home indoc itertools jobserver lazy_static libc log md5 nasm-rs num_cpus once_cell openssl-src pkg-config \
    rayon regex rustc_version semver serde sha2 shlex tar target-lexicon tempfile thiserror toml ureq vcpkg \
    version-compare version_check walkdir which xz2 zip";

/// Those that set options of their own, or write files, and are known to turn on no feature.
const FEATURELESS_HELPERS: &str = "autocfg built capnpc cfg_aliases chrono cxx-build embed-resource gl_generator \
    heck lalrpop metadeps phf_codegen prettyplease proc-macro2 prost-build protobuf-codegen quote rustversion \
    serde_json syn system-deps tonic-build vergen winres winresource";

fn is_among(helper: &str, list: &str) -> bool {
    list.split(' ').any(|own| own == helper)
}

/// The variables that are the same whatever the target.
const PORTABLE_VARIABLES: [&str; 4] = ["OUT_DIR\"", "CARGO_MANIFEST_", "CARGO_PKG_", "CARGO_FEATURE_"];

pub struct BuildScript {
    /// Its own file. It is `None` if that cannot be read.
    pub main: Option<String>,
    /// That file and its modules, without white space. It is `None` if there may be more.
    whole: Option<String>,
    /// The packages among its build dependencies.
    helpers: Vec<String>,
    /// The features that it, or a crate that it calls, may turn on.
    features: Vec<Pattern>,
}

/// A name, or with `is_start` every name that starts so.
struct Pattern {
    text: String,
    is_start: bool,
}

/// `whole` is a script without white space, if all of it could be read.
fn features_turned_on(whole: Option<&str>, helpers: &[String]) -> Vec<Pattern> {
    let is_known = |helper: &String| is_among(helper, QUIET_HELPERS) || is_among(helper, FEATURELESS_HELPERS);
    // The option may be a string of its own, or be put together from a name and a value.
    let may_be_pieced = |text: &str| {
        text.contains("rustc-cfg") && (text.contains("\"feature=") || text.contains("\"feature\""))
    };
    let Some(text) = whole.filter(|text| helpers.iter().all(is_known) && !may_be_pieced(text)) else {
        return vec![Pattern { text: String::new(), is_start: true }];
    };
    let pattern = |rest: &str| {
        let rest = rest.trim_start_matches(['=', '\\', '"']);
        let after = rest.trim_start_matches(|char: char| char.is_alphanumeric() || "_-".contains(char));
        let written = &rest[..rest.len() - after.len()];
        Pattern { text: written.into(), is_start: written.is_empty() || !after.starts_with(['"', '\\']) }
    };
    text.split("rustc-cfg=feature").skip(1).map(pattern).collect()
}

impl BuildScript {
    /// `has_feature` is asked about the package's features.
    pub fn read(file: &Path, helpers: Vec<String>, has_feature: &dyn Fn(&str) -> Fact<bool>) -> Self {
        let mut whole = with_modules(file, &Features(has_feature));
        whole.iter_mut().for_each(|text| text.retain(|char| !char.is_whitespace()));
        let whole = whole.filter(|text| !text.contains("include!("));
        let features = features_turned_on(whole.as_deref(), &helpers);
        Self { main: read_text(file).ok(), whole, helpers, features }
    }

    /// Whether it may set an option with this name and value.
    pub fn may_set_option(&self, option: (&str, Option<&str>)) -> bool {
        if let ("feature", Some(feature)) = option {
            self.features
                .iter()
                .any(|it| it.text == feature || (it.is_start && feature.starts_with(&it.text)))
        } else {
            self.may_set(option.0)
        }
    }

    /// Whether it may set another `cfg` option of this name.
    fn may_set(&self, option: &str) -> bool {
        let Some(text) = &self.whole else { return true };
        let by_helper = |helper: &String| match helper.as_str() {
            "system-deps" => option.starts_with("system_deps_"),
            "cfg_aliases" => text.contains(&format!("{option}:")),
            _ => !is_among(helper, QUIET_HELPERS),
        };
        let by_itself = |rest: &str| {
            let Some(rest) = rest.strip_prefix('=') else { return true };
            let after = rest.trim_start_matches(|char: char| char.is_alphanumeric() || char == '_');
            let written = &rest[..rest.len() - after.len()];
            // In `rustc-cfg=v{n}` the name goes on. In `"rustc-cfg=" + name` it is all elsewhere.
            let is_whole = !written.is_empty() && after.starts_with(['"', '=', '\\']);
            if is_whole { option == written } else { option.starts_with(written) }
        };
        self.helpers.iter().any(by_helper) || text.split("rustc-cfg").skip(1).any(by_itself)
    }

    /// Whether it can be seen not to learn the target, and so writes the same files for each.
    pub fn is_portable(&self) -> bool {
        let Some(text) = self.whole.as_ref().filter(|_| self.helpers.is_empty()) else { return false };
        let is_portable = |rest: &str| {
            let name = rest.trim_start_matches("_os").strip_prefix("(\"");
            let is_import = rest.trim_start_matches("_os").starts_with([';', ',', '}']);
            is_import
                || name
                    .is_some_and(|name| PORTABLE_VARIABLES.iter().any(|portable| name.starts_with(portable)))
        };
        let starts_word =
            |at: usize| !text[..at].ends_with(|char: char| char.is_alphanumeric() || char == '_');
        let mut reads = text.match_indices("var").filter(|(at, _)| starts_word(*at));
        !text.contains("Command") && reads.all(|(at, word)| is_portable(&text[at + word.len()..]))
    }

    /// Each option that it declares with `cfg_aliases!`, and the targets that get it. `is_set` is asked
    /// about features and the other options that are the same for every target.
    pub fn aliases(&self, is_set: impl Fn(&str, Option<&str>) -> Fact<bool>) -> Vec<(String, TargetSet)> {
        self.main.as_ref().map_or_else(Vec::new, |text| cfg_aliases(text, is_set))
    }
}

/// All that is known of how a script is compiled.
struct Features<'a>(&'a dyn Fn(&str) -> Fact<bool>);

impl Host for Features<'_> {
    fn option(&self, _: CrateId, option: (&str, Option<&str>), _: Option<TargetSet>) -> Fact<TargetSet> {
        match option {
            ("feature", Some(feature)) => self.0(feature).everywhere(),
            _ => Fact::unknown("the script is compiled for the machine that builds", "run it"),
        }
    }

    fn env(&self, _: CrateId, _: &str) -> Option<String> {
        None
    }

    fn has_dependency(&self, _: CrateId, _: &str) -> bool {
        false
    }

    fn dependency(&self, _: CrateId, _: &str) -> Result<(CrateId, CrateRoot), String> {
        Err("a script's dependencies are not read".into())
    }
}

/// The text of a file, and of each module that it may have.
fn with_modules(file: &Path, host: &dyn Host) -> Option<String> {
    let files = Files::default();
    let mut modules = Modules::new(host, &files, Target::all().first()?);
    modules.is_for_macro = true;
    modules.shows_hidden = true;
    modules.collect_crate(CrateId::MAIN, &CrateRoot { file: file.into(), edition: Edition::Unknown }).ok()?;
    modules.expand_pending_in_crate(CrateId::MAIN, &|_| true);
    modules.tree.modules.iter().all(|module| module.gaps.unseen.is_none()).then_some(())?;
    // A macro that is not expanded, such as `cfg_if!`, may declare a module.
    modules.unread.iter().all(|(_, unread)| !unread.types.is_empty()).then_some(())?;
    modules.tree.files.iter().map(|(_, file)| read_text(file).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::BuildScript;

    fn script(text: &str, helpers: &[&str]) -> BuildScript {
        let helpers: Vec<_> = helpers.iter().map(|&name| name.into()).collect();
        let whole = Some(text.replace(' ', ""));
        BuildScript {
            main: None,
            features: super::features_turned_on(whole.as_deref(), &helpers),
            whole,
            helpers,
        }
    }

    #[test]
    fn an_option_is_ruled_out_only_where_all_that_is_printed_can_be_seen() {
        let rows: [(&str, &[&str], [bool; 2]); 7] = [
            (r#"println!("cargo:rustc-link-lib=z")"#, &["cc", "pkg-config"], [false, false]),
            (r#"println!("cargo:rustc-cfg=wide")"#, &[], [true, false]),
            (r#"println!("cargo:rustc-cfg=v{n}")"#, &[], [false, true]),
            (r#"println!("cargo:rustc-cfg={}", name)"#, &[], [true, true]),
            (r#"emit(&("cargo:rustc-cfg=".to_owned() + name))"#, &[], [true, true]),
            ("autocfg::new().emit_has_type(name)", &["autocfg"], [true, true]),
            ("cfg_aliases! { wide: { unix } }", &["cfg_aliases"], [true, false]),
        ];
        for (text, helpers, expected) in rows {
            assert_eq!(
                ["wide", "v2"].map(|option| script(text, helpers).may_set(option)),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn a_module_inside_a_macros_call_may_set_anything() {
        let directory = tempfile::tempdir().unwrap();
        let file = directory.path().join("build.rs");
        let may_set = |text: &str| {
            std::fs::write(&file, text).unwrap();
            BuildScript::read(&file, vec!["cfg-if".into()], &|_| crate::Fact::Known(false)).may_set("wide")
        };
        assert!(may_set("cfg_if::cfg_if! { if #[cfg(unix)] { mod probe; } } fn main() {}"));
        assert!(!may_set("cfg_if::cfg_if! { if #[cfg(unix)] { fn probe() {} } } fn main() {}"));
    }

    #[test]
    fn a_feature_that_is_written_out_is_the_only_one_turned_on() {
        let turned_on = |text| {
            ["dlopen", "std"].map(|feature| script(text, &[]).may_set_option(("feature", Some(feature))))
        };
        assert_eq!(turned_on(r#"println!("cargo:rustc-cfg=feature=\"dlopen\"")"#), [true, false]);
        assert_eq!(turned_on(r#"println!("cargo:rustc-cfg=feature={:?}", name)"#), [true, true]);
        assert!(script("helper::run()", &["helper"]).may_set_option(("feature", Some("std"))));
        assert!(!script("autocfg::new()", &["autocfg"]).may_set_option(("feature", Some("std"))));
    }

    #[test]
    fn a_script_is_portable_only_if_it_cannot_learn_the_target() {
        assert!(script(r#"env::var_os("OUT_DIR"); let invariant = 1;"#, &[]).is_portable());
        for text in [r#"env::var("TARGET")"#, "env::var(name)", "env::vars()", "Command::new(cc)"] {
            assert!(!script(text, &[]).is_portable(), "{text}");
        }
        assert!(!script("generate()", &["bindgen"]).is_portable());
    }
}

//! What can be told of a build script from its text, without running it.

use std::path::Path;

use layout_core::TargetSet;

use crate::cfg_aliases::cfg_aliases;
use crate::fact::Fact;
use crate::files::read_text;

/// The build dependencies that are known to set no `cfg` option by themselves.
const QUIET_HELPERS: &str = "anyhow autotools bindgen cbindgen cc cmake dunce flate2 fs_extra glob jobserver libc \
    log nasm-rs num_cpus openssl-src pkg-config regex rustc_version semver serde tar target-lexicon toml vcpkg \
    version_check walkdir which";

/// The variables that are the same whatever the target.
const PORTABLE_VARIABLES: [&str; 4] = ["OUT_DIR\"", "CARGO_MANIFEST_", "CARGO_PKG_", "CARGO_FEATURE_"];

pub struct BuildScript {
    /// Its own file. It is `None` if that cannot be read.
    pub main: Option<String>,
    /// That file and its modules, without white space. It is `None` if there may be more.
    whole: Option<String>,
    /// The packages among its build dependencies.
    helpers: Vec<String>,
}

impl BuildScript {
    pub fn read(file: &Path, helpers: Vec<String>) -> Self {
        let mut whole = with_modules(file, file.parent().unwrap_or(Path::new("")));
        whole.iter_mut().for_each(|text| text.retain(|char| !char.is_whitespace()));
        let whole = whole.filter(|text| !text.contains("#[path") && !text.contains("include!("));
        Self { main: read_text(file).ok(), whole, helpers }
    }

    /// Whether it may set a `cfg` option of this name.
    pub fn may_set(&self, option: &str) -> bool {
        let Some(text) = &self.whole else { return true };
        if option == "feature" {
            // It may be a string of its own, or be put together from a name and a value.
            return text.contains("rustc-cfg=feature")
                || (text.contains("rustc-cfg")
                    && (text.contains("\"feature=") || text.contains("\"feature\"")));
        }
        let by_helper = |helper: &String| match helper.as_str() {
            "system-deps" => option.starts_with("system_deps_"),
            "cfg_aliases" => text.contains(&format!("{option}:")),
            _ => !QUIET_HELPERS.split(' ').any(|quiet| quiet == helper),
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

/// The text of a file and of the modules that it declares, which are in `directory`.
fn with_modules(file: &Path, directory: &Path) -> Option<String> {
    let mut text = read_text(file).ok()?;
    let words: Vec<_> = text.split_whitespace().collect();
    let declared = words.windows(2).filter(|pair| pair[0] == "mod");
    let names: Vec<_> = declared.filter_map(|pair| Some(pair[1].split_once(';')?.0.to_owned())).collect();
    for name in names {
        // A name with a dot could lead back up, without end.
        name.chars().all(|char| char.is_alphanumeric() || char == '_').then_some(())?;
        let inner = directory.join(Some(&name).filter(|name| !name.is_empty())?);
        let beside = inner.with_extension("rs");
        text += &with_modules(&if beside.exists() { beside } else { inner.join("mod.rs") }, &inner)?;
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::BuildScript;

    fn script(text: &str, helpers: &[&str]) -> BuildScript {
        let helpers = helpers.iter().map(|&name| name.into()).collect();
        BuildScript { main: None, whole: Some(text.replace(' ', "")), helpers }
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
    fn a_script_is_portable_only_if_it_cannot_learn_the_target() {
        assert!(script(r#"env::var_os("OUT_DIR"); let invariant = 1;"#, &[]).is_portable());
        for text in [r#"env::var("TARGET")"#, "env::var(name)", "env::vars()", "Command::new(cc)"] {
            assert!(!script(text, &[]).is_portable(), "{text}");
        }
        assert!(!script("generate()", &["bindgen"]).is_portable());
    }
}

//! Workspaces, features and configuration mean what they mean to cargo, which builds each case.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use testkit::process::{limited, stdout_of};

use crate::support::{assert_has, package, tree};

const MAIN: &str = "fn main() { print!(\"{}\", std::mem::size_of::<S>()) }";
const VENDORED: &str = "[source.crates-io]\nreplace-with = \"own\"\n[source.own]\ndirectory = \"third\"\n";
const WIDE_OR_NOT: &str =
    "#[cfg(feature = \"wide\")] pub type T = [u8; 9]; #[cfg(not(feature = \"wide\"))] pub type T = u8;";

struct Case(TempDir);

impl Case {
    /// A program in `app` that prints the size of its `S`, which has these fields.
    fn new(manifest: &str, fields: &str) -> Self {
        let source = format!("#![allow(warnings)] #[repr(C)] struct S({fields}); {MAIN}");
        Self(tree(&[
            ("app/Cargo.toml", &package("app", manifest)),
            ("app/src/main.rs", &source),
            ("home/empty", ""),
        ]))
    }

    fn file(self, path: &str, text: &str) -> Self {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        self
    }

    fn library(self, directory: &str, manifest: &str, source: &str) -> Self {
        self.file(&format!("{directory}/Cargo.toml"), manifest)
            .file(&format!("{directory}/src/lib.rs"), source)
    }

    fn vendor(self, name: &str, version: &str, manifest: &str, source: &str) -> Self {
        let directory = format!("third/{name}-{version}");
        self.library(&directory, &package(name, manifest).replacen("0.1.0", version, 1), source)
            .file(&format!("{directory}/.cargo-checksum.json"), "{\"files\":{}}")
            .file(".cargo/config.toml", VENDORED)
    }

    /// Why the program gives `S` no layout.
    fn refusal(&self) -> String {
        let output = self.command(env!("CARGO_BIN_EXE_target-layout"), "show . S").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }

    fn command(&self, program: &str, args: &str) -> Command {
        let mut command = limited(program, 200, 8);
        command.args(args.split_whitespace()).current_dir(self.0.path().join("app"));
        command.env("CARGO_HOME", self.0.path().join("home")).env("CARGO_NET_OFFLINE", "true");
        command.env("CARGO_TARGET_DIR", self.0.path().join("built"));
        command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        command
    }

    fn show(&self, args: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_target-layout"), &format!("show . S --format json {args}"))
    }

    /// Checks our size against that of a real build, and that the case shows what it was made to.
    #[track_caller]
    fn agrees_with(&self, args: &str, env: &[(&str, &str)], size: u64) {
        let lock = || ["app", "."].map(|it| std::fs::read(self.0.path().join(it).join("Cargo.lock")).ok());
        let before = lock();
        let ours = size_shown(self.show(args).envs(env.iter().copied()));
        assert_eq!(before, lock(), "a lock file was written");
        let cargos = stdout_of(
            self.command("cargo", &format!("run --release --quiet {args}")).envs(env.iter().copied()),
        );
        assert_eq!((ours, cargos.parse().unwrap()), (size, size));
    }

    #[track_caller]
    fn agrees(&self, size: u64) {
        self.agrees_with("", &[], size);
    }

    fn warnings(&self, args: &str) -> String {
        String::from_utf8(self.show(args).output().unwrap().stderr).unwrap()
    }
}

fn size_shown(command: &mut Command) -> u64 {
    let json: serde_json::Value = serde_json::from_str(&stdout_of(command)).unwrap();
    json["targets"][0]["types"][0]["size"].as_u64().unwrap()
}

#[test]
fn each_resolver_unifies_features_in_its_own_way() {
    for asker in ["target.'cfg(target_os = \"none\")'.dependencies", "build-dependencies", "dev-dependencies"]
    {
        for (resolver, size) in [(1, 9), (2, 1)] {
            let manifest = format!(
                "resolver = \"{resolver}\"\n[dependencies]\nbase.path = \"../base\"\n\
                 [{asker}]\nbase = {{ path = \"../base\", features = [\"wide\"] }}"
            );
            let case = Case::new(&manifest, "base::T");
            case.library("base", &package("base", "[features]\nwide = []"), WIDE_OR_NOT).agrees(size);
        }
    }
}

#[test]
fn optional_dependencies_of_every_kind_are_features() {
    let manifest = "[features]\nall = [\"tool/wide\", \"bare/wide\"]\n\
                    [build-dependencies]\ntool = { path = \"../tool\", optional = true }\n\
                    [target.'cfg(target_os = \"none\")'.dependencies]\nbare = { path = \"../bare\", optional = true }";
    let case =
        Case::new(manifest, "u8, #[cfg(feature = \"tool\")] [u8; 2], #[cfg(feature = \"bare\")] [u8; 4]")
            .library("tool", &package("tool", "[features]\nwide = []"), "")
            .library("bare", &package("bare", "[features]\nwide = []"), "");
    case.agrees_with("-F tool", &[], 3);
    case.agrees_with("-F all", &[], 3);
    case.agrees_with("--all-features", &[], 7);
    assert_eq!(size_shown(&mut case.show("-F all -t thumbv7m-none-eabi")), 7);
}

#[test]
fn patches_come_from_the_packages_own_workspace_or_configuration() {
    let patch = |path: &str| format!("[patch.crates-io]\nbase.path = \"{path}\"\n");
    let case = |manifest: &str, root: &str| {
        Case::new(&format!("[dependencies]\nbase = \"0.1\"\n{manifest}"), "base::T")
            .vendor("base", "0.1.0", "", "pub type T = u8;")
            .library("two", &package("base", "[workspace]"), "pub type T = [u8; 2];")
            .library("three", &package("base", "[workspace]"), "pub type T = [u8; 3];")
            .file("Cargo.toml", &format!("[workspace]\nresolver = \"2\"\n{root}"))
    };
    let others = "\"two\", \"three\", \"third\"";
    let member = format!("members = [\"app\"]\nexclude = [{others}]\n");
    let excluded = format!("exclude = [\"app\", {others}]\n");
    case("", &member).agrees(1);
    case(&patch("../two"), &(member.clone() + &patch("three"))).agrees(3);
    case(&patch("../two"), &(excluded + &patch("three"))).agrees(2);
    case("", &format!("{member}[replace]\n\"base:0.1.0\".path = \"two\"")).agrees(2);
    case("", &member).file("app/.cargo/config.toml", &patch("../three")).agrees(3);
}

#[test]
fn the_locked_version_is_read_where_two_would_do() {
    let manifest = |range: &str| package("app", &format!("[dependencies]\nbase = \"{range}\"\nuser = \"1\""));
    let case = Case::new("", "base::T, user::T")
        .file("app/Cargo.toml", &manifest("1"))
        .vendor("base", "1.0.0", "", "pub type T = [u8; 1];")
        .vendor("base", "2.0.0", "", "pub type T = [u8; 4];")
        .vendor("user", "1.0.0", "[dependencies]\nbase = \"2\"", "pub use base::T;");
    case.agrees(5);
    case.file("app/Cargo.toml", &manifest(">=1")).agrees_with("", &[], 5);
}

#[test]
fn targets_share_cargos_answer_only_if_they_have_the_same_dependencies() {
    let manifest = "[dependencies]\nbase.path = \"../base\"\n\
                    [target.'cfg(target_pointer_width = \"16\")'.dependencies]\nbase = { path = \"../base\", features = [\"wide\"] }";
    let case = Case::new(manifest, "base::T").library(
        "base",
        &package("base", "[features]\nwide = []"),
        WIDE_OR_NOT,
    );
    let json: serde_json::Value = serde_json::from_str(&stdout_of(&mut case.show("-t *"))).unwrap();
    let is_wide = |report: &&serde_json::Value| report["types"][0]["size"] == 9;
    let wide: Vec<_> =
        json["targets"].as_array().unwrap().iter().filter(is_wide).map(|it| &it["target"]).collect();
    assert_eq!(wide, ["avr-none", "msp430-none-elf"]);
}

#[test]
fn rustflags_come_from_the_first_place_that_has_any() {
    let fields =
        "#[cfg(a)] [u8; 1], #[cfg(b = \"x\")] [u8; 2], #[cfg(c)] [u8; 4], #[cfg(d)] [u8; 8], base::T";
    let manifest = "[dependencies]\nbase.path = \"../base\"\n\
                    [target.'cfg(d)'.dependencies]\nbase = { path = \"../base\", features = [\"wide\"] }";
    let case = Case::new(manifest, fields)
        .library("base", &package("base", "[features]\nwide = []"), WIDE_OR_NOT)
        .file(".cargo/config.toml", "build.rustflags = [\"--cfg\", \"a\"]")
        .file("home/config.toml", "build.rustflags = ['--cfg=b=\"x\"']");
    case.agrees(1 + 2 + 1);
    let tables = "[target.'cfg(any(unix, windows))']\nrustflags = \"--cfg c\"\n[target.'cfg(any())']\nrustflags = \"--cfg d\"";
    let case = case.file("app/.cargo/config.toml", tables);
    case.agrees(4 + 1);
    case.agrees_with("", &[("RUSTFLAGS", "--cfg d")], 8 + 9);
}

#[test]
fn a_target_feature_brings_those_that_it_implies() {
    let flags = "target.x86_64-unknown-linux-gnu.rustflags = [\"-C\", \"target-feature=+avx2\"]";
    let case = Case::new("", "u8, #[cfg(target_feature = \"avx\")] u8").file(".cargo/config.toml", flags);
    assert_eq!(size_shown(&mut case.show("-t x86_64-unknown-linux-gnu")), 2);
    assert_eq!(size_shown(&mut case.show("-t x86_64-unknown-linux-musl")), 1);
}

#[test]
fn the_panic_strategy_is_known_where_the_profiles_agree() {
    let fields = "u8, #[cfg(panic = \"abort\")] u8";
    let case = Case::new("[profile.release]\npanic = \"abort\"", fields);
    assert_has(&case.refusal(), "profiles differ");
    case.file(".cargo/config.toml", "profile.dev.panic = \"abort\"").agrees(2);
    Case::new("", fields).agrees_with("", &[("RUSTFLAGS", "-Cpanic=abort")], 2);
}

#[test]
fn env_gives_cargos_variables_and_the_configurations() {
    let source = format!(
        "include!(concat!(env!(\"PARTS\"), \"/v\", env!(\"CARGO_PKG_VERSION_MINOR\"), \".rs\")); {MAIN}"
    );
    Case::new("", "")
        .file("app/src/main.rs", &source)
        .file("parts/v1.rs", "#[repr(C)] struct S([u8; 7]);")
        .file(".cargo/config.toml", "env.PARTS = { value = \"parts\", relative = true }")
        .agrees(7);
}

#[test]
fn a_feature_that_a_build_script_may_turn_on_is_unknown() {
    let case = Case::new("[features]\nmore = []", "u8, #[cfg(feature = \"more\")] u8");
    let case = case.file("app/build.rs", "fn main() { println!(\"cargo:rustc-cfg=other\") }");
    assert_eq!(case.warnings(""), "");
    let case =
        case.file("app/build.rs", "fn main() { println!(\"cargo::rustc-cfg=feature={:?}\", \"more\") }");
    assert_has(&case.refusal(), "the build script of `app` may set that");
    assert_eq!(case.warnings("-F more"), "");
}

#[test]
#[cfg(unix)]
fn linked_directories_are_followed() {
    let case = Case::new("[dependencies]\nuser = \"1\"", "user::T")
        .vendor("base", "1.0.0", "", "pub type T = [u8; 6];")
        .vendor("user", "1.0.0", "[dependencies]\nbase = \"1\"", "pub use base::T;")
        .file(".cargo/config.toml", "")
        .file("real/config.toml", &VENDORED.replace("third", "home/third"));
    let at = |path: &str| case.0.path().join(path);
    std::fs::rename(at("third"), at("real/third")).unwrap();
    std::fs::remove_dir_all(at("home")).unwrap();
    std::os::unix::fs::symlink(at("real"), at("home")).unwrap();
    case.agrees(6);
}

#[test]
#[cfg(unix)]
fn no_configuration_file_starts_a_program() {
    use std::os::unix::fs::PermissionsExt;

    let mut case = Case::new("[dependencies]\nbase.path = \"../base\"", "base::T")
        .library("base", &package("base", ""), "pub type T = u32;")
        .file("tell.sh", "#!/bin/sh\ntouch \"$0.ran\"\nexit 1\n");
    let program = case.0.path().join("tell.sh");
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let keys = ["rustc", "rustc-wrapper", "rustc-workspace-wrapper"];
    let config: String = keys.iter().map(|key| format!("build.{key} = {program:?}\n")).collect();
    for directory in [".cargo", "app/.cargo", "temporary/.cargo", "home"] {
        case = case.file(&format!("{directory}/config.toml"), &config);
    }
    let mut show = case.show("");
    assert_eq!(size_shown(show.env("TMPDIR", case.0.path().join("temporary")).env_remove("RUSTC")), 4);
    assert!(!Path::new(&format!("{}.ran", program.display())).exists());
}

#[test]
fn a_crate_whose_types_need_no_dependency_needs_no_cargo() {
    let case = Case::new("[dependencies]\nunpublished = \"1\"", "u16");
    assert_eq!(size_shown(case.show("").env("CARGO", "no-such-cargo")), 2);
}

#[test]
fn nothing_is_downloaded_where_that_could_start_a_credential_provider() {
    let case = Case::new("[dependencies]\nabsent = \"1\"", "absent::T").vendor("other", "1.0.0", "", "");
    assert!(!case.warnings("").contains("cargo fetch"));
    let case = case.file("home/config.toml", "registry.global-credential-providers = [\"vault --print\"]");
    assert_has(&case.warnings(""), "run `cargo fetch`");
}

#[test]
fn packages_of_one_name_and_version_are_told_apart() {
    let manifest = "[dependencies]\nbase = \"0.1\"\nfork = { package = \"base\", path = \"../fork\", features = [\"wide\"] }";
    Case::new(manifest, "base::T, [fork::T; 2]")
        .vendor("base", "0.1.0", "[features]\nwide = []", WIDE_OR_NOT)
        .library("fork", &package("base", "[features]\nwide = []"), WIDE_OR_NOT)
        .agrees(1 + 2 * 9);
}

#[test]
fn a_package_that_depends_on_itself_for_tests_gains_features_under_resolver_1() {
    for (resolver, size) in [(1, 9), (2, 1)] {
        let manifest = format!(
            "resolver = \"{resolver}\"\n[features]\nwide = []\n[dev-dependencies]\napp = {{ path = \".\", features = [\"wide\"] }}"
        );
        let library = format!("{WIDE_OR_NOT} #[repr(C)] pub struct S(T);");
        let case = Case::new(&manifest, "").file("app/src/lib.rs", &library);
        case.file("app/src/main.rs", &format!("use app::S; {MAIN}")).agrees(size);
    }
}

#[test]
fn debug_assertions_are_unknown_until_they_are_given() {
    let case = Case::new("[profile.release]\ndebug-assertions = true", "u8, #[cfg(debug_assertions)] u8");
    assert_has(&case.refusal(), "`cfg(debug_assertions)`");
    case.agrees_with("", &[("RUSTFLAGS", "-Cdebug-assertions=yes")], 2);
    case.agrees_with("", &[("RUSTFLAGS", "-Cdebug-assertions=no")], 1);
}

#[test]
fn the_configuration_may_stand_for_a_build_script() {
    let host = stdout_of(Command::new("rustc").arg("--print=host-tuple"));
    let config = format!("[target.{}.thing]\nrustc-cfg = [\"wide\"]", host.trim());
    let case = Case::new("links = \"thing\"", "u8, #[cfg(wide)] u8").file("app/build.rs", "fn main() {}");
    case.file(".cargo/config.toml", &config).agrees(2);
}

#[test]
fn a_dot_in_a_triple_separates_keys_of_the_configuration() {
    let config = "[target.thumbv8m.main-none-eabihf]\nrustflags = [\"--cfg\", \"wide\"]";
    let case = Case::new("", "u8, #[cfg(wide)] u8").file(".cargo/config.toml", config);
    let mut show = case.command(env!("CARGO_BIN_EXE_target-layout"), "show . S -t thumbv8m.main-none-eabihf");
    assert_has(&stdout_of(&mut show), "size 2,");
}

#[test]
fn a_dependency_is_known_by_its_librarys_name() {
    let case = Case::new("[dependencies]\nshapes-rs = \"1\"", "shapes::T");
    case.vendor("shapes-rs", "1.0.0", "[lib]\nname = \"shapes\"", "pub type T = [u8; 3];").agrees(3);
}

//! The derive and the program do their main job outside the checkout, however they were installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use tempfile::tempdir;
use testkit::process::{cache_dir, path_from_env, stdout_of, workspace_root};

const PACKAGES: [&str; 9] = [
    "target-layout",
    "layout-core",
    "layout-check",
    "layout-compare",
    "layout-model",
    "layout-syntax",
    "layout-build",
    "layout-derive",
    "target-layout-cli",
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The README's example. `stamp` is at 8 on one target and at 4 on the other, unless `PADDING` is a field.
const PACKET: &str = r#"
use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "thumbv7em-none-eabihf", target = "i686-unknown-linux-gnu")]
pub struct Packet { pub tag: u32, PADDING pub stamp: u64 }
"#;

const MODULE: &str = r#"
#[target_layout::module(target = "i686-unknown-linux-gnu")]
pub mod wire {
    #[repr(C)]
    pub struct Word { pub value: u32 }
}
"#;

/// cargo in `dir`. Published dependencies stay built from run to run.
fn cargo(program: impl AsRef<Path>, dir: &Path, cache: &str) -> Command {
    let mut cargo = Command::new(program.as_ref());
    cargo.current_dir(dir).env("CARGO_TARGET_DIR", cache_dir(cache));
    cargo
}

/// `source` is the keys of the dependency that say where it is, and `rest` ends the manifest.
fn assert_the_derive_works(source: &str, rest: &str, cargo: impl Fn(&Path) -> Command) {
    let user = tempdir().unwrap();
    let check = |features: &str, code: &str| {
        let manifest = format!(
            "[package]\nname = \"user\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n\
             [dependencies]\ntarget-layout = {{ {source}, features = [{features}] }}\n{rest}"
        );
        fs::write(user.path().join("Cargo.toml"), manifest).unwrap();
        fs::write(user.path().join("lib.rs"), code).unwrap();
        let output = cargo(user.path()).arg("check").output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    let padded = PACKET.replace("PADDING", "pub reserved: u32,");
    let (passed, messages) = check("", &padded);
    assert!(passed, "{messages}");
    let (passed, messages) = check("", &PACKET.replace("PADDING", ""));
    assert!(!passed && messages.contains("`Packet::stamp` is at offset"), "{messages}");
    let (passed, messages) = check(r#""alloc", "module""#, &(padded + MODULE));
    assert!(passed, "{messages}");
}

/// `install` is a `cargo install` that says where the program comes from.
fn assert_the_program_works(install: &mut Command) {
    let user = tempdir().unwrap();
    {
        // Both installs build to one path, and each must copy its own program from there.
        static INSTALLING: Mutex<()> = Mutex::new(());
        let _alone = INSTALLING.lock();
        stdout_of(install.args(["--debug", "--root"]).arg(user.path()));
    }
    fs::write(user.path().join("lib.rs"), PACKET.replace("PADDING", "")).unwrap();
    fs::write(user.path().join("api.h"), "struct Packet { unsigned tag; unsigned stamp; };").unwrap();
    for (arguments, status, text) in [
        ("show lib.rs --target thumbv7em-none-eabihf --target i686-unknown-linux-gnu", 0, "4..12"),
        ("check lib.rs --header api.h --target i686-unknown-linux-gnu", 1, "stamp"),
    ] {
        // The second is how cargo starts a subcommand.
        for (name, first) in [("target-layout", None), ("cargo-target-layout", Some("target-layout"))] {
            let mut program = Command::new(user.path().join("bin").join(name));
            let output = program.args(first).args(arguments.split(' ')).current_dir(&user).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{output:?}");
            assert!(String::from_utf8_lossy(&output.stdout).contains(text), "{output:?}");
        }
    }
}

/// Commits the working tree, less what it ignores, to a bare repository, and gives its URL.
fn git_url() -> String {
    let repository = cache_dir("installing").join("repository.git");
    fs::remove_dir_all(&repository).ok();
    stdout_of(Command::new("git").args(["init", "--bare"]).arg(&repository));
    for arguments in ["add --all", "commit --no-gpg-sign --no-verify --message snapshot"] {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", workspace_root()).current_dir(workspace_root());
        // The same tree gives the same commit, which cargo then need not build again.
        for role in ["AUTHOR", "COMMITTER"] {
            let identity =
                [("NAME", "test"), ("EMAIL", "test@example.invalid"), ("DATE", "2000-01-01T00:00:00Z")];
            git.envs(identity.map(|(key, value)| (format!("GIT_{role}_{key}"), value)));
        }
        stdout_of(git.args(arguments.split(' ')));
    }
    format!("file://{}", repository.display())
}

#[test]
#[ignore = "builds everything again, and needs git and libclang"]
fn from_a_git_url() {
    let url = git_url();
    assert_the_derive_works(&format!("git = {url:?}"), "", |dir| cargo("cargo", dir, "installing/built"));
    let mut install = cargo("cargo", &std::env::temp_dir(), "installing/built");
    assert_the_program_works(install.args(["install", "--locked", "--git", &url, "target-layout-cli"]));
}

#[test]
#[ignore = "builds everything again, and needs tar and libclang"]
fn from_the_packages() {
    let mut package = cargo("cargo", workspace_root(), "installing/packaged");
    // These two are never published. What follows verifies the rest.
    package.args(["package", "--workspace", "--exclude", "plugin-example", "--exclude", "testkit"]);
    stdout_of(package.args(["--allow-dirty", "--no-verify"]));
    let unpacked = tempdir().unwrap();
    let dir_of = |name: &str| -> PathBuf { unpacked.path().join(format!("{name}-{VERSION}")) };
    let mut patches = String::from("[patch.crates-io]\n");
    for name in PACKAGES {
        let archive = cache_dir("installing/packaged").join(format!("package/{name}-{VERSION}.crate"));
        stdout_of(Command::new("tar").arg("-xzf").arg(archive).current_dir(&unpacked));
        patches += &format!("{name} = {{ path = {:?} }}\n", dir_of(name));
    }
    assert_the_derive_works(&format!("version = {VERSION:?}"), &patches, |dir| {
        cargo("cargo", dir, "installing/built")
    });
    fs::write(unpacked.path().join("patches.toml"), patches).unwrap();
    let mut install = cargo("cargo", unpacked.path(), "installing/built");
    assert_the_program_works(
        install.args(["install", "--config", "patches.toml", "--path"]).arg(dir_of("target-layout-cli")),
    );
}

#[test]
#[ignore = "needs the oldest Rust that we support"]
fn the_derive_builds_on_the_oldest_rust() {
    let bin = path_from_env("OLDEST_RUST").join("bin");
    let version = stdout_of(Command::new(bin.join("rustc")).arg("--version"));
    assert!(version.starts_with(concat!("rustc ", env!("CARGO_PKG_RUST_VERSION"), ".")), "{version}");
    assert_the_derive_works(&format!("path = {:?}", workspace_root()), "", |dir| {
        let mut cargo = cargo(bin.join("cargo"), dir, "installing/oldest");
        cargo.env("RUSTC", bin.join("rustc"));
        cargo
    });
}

//! Published crates adopt `pin` and the one line, and then get a bug.

use testkit::crates::fetch;
use testkit::process::path_from_env;
use testkit::scratch::copy_tree;

use super::package::{Findings, ONE_LINE, assert_about};
use crate::project::*;

fn with_the_one_line(name: &str, version: &str, settings: &str) -> Project {
    let project = Project::new(&[]);
    copy_tree(&fetch(name, version), project.path());
    project.adopt(settings);
    project.write("src/lib.rs", format!("{}\n{ONE_LINE}\n", project.read("src/lib.rs")));
    project
}

/// The published crate fails for `wrong`, which are then skipped. Each bug then fails by itself: it is
/// old text, new text, and the item.
#[track_caller]
fn assert_one_verdict(project: &Project, wrong: &[&str], bugs: &[(&str, &str, &str)]) {
    project.assert_both_fail_for(wrong);
    let skips: String = wrong.iter().map(|item| format!("{item} = 'differs as published'\n")).collect();
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", format!("{manifest}[package.metadata.target-layout.skip]\n{skips}"));
    project.assert_both_fail_for(&[]);
    let source = project.read("src/lib.rs");
    for (old, new, item) in bugs {
        project.edit("src/lib.rs", old, new);
        let findings: Findings = project.common_findings();
        let own = findings.into_iter().filter(|(_, message)| message.contains(&format!("`{item}")));
        assert_about(&own.collect(), &[item]);
        project.write("src/lib.rs", &source);
    }
}

#[test]
#[ignore = "needs libclang and the registry"]
fn lz4() {
    let settings = format!(
        "headers = ['liblz4/lib/lz4.h', 'liblz4/lib/lz4hc.h', 'liblz4/lib/lz4frame.h']
        targets = ['{X86_64}', '{I686}']
        rename = {{ LZ4FFrameInfo = 'LZ4F_frameInfo_t', LZ4FPreferences = 'LZ4F_preferences_t', \
            BlockSize = 'LZ4F_blockSizeID_t' }}"
    );
    let bugs = [
        ("content_size: c_ulonglong", "content_size: c_uint", "LZ4FFrameInfo"),
        ("Max256KB = 5", "Max256KB = 8", "BlockSize"),
        ("LZ4_compressBound(size: c_int)", "LZ4_compressBound(size: u64)", "LZ4_compressBound"),
    ];
    assert_one_verdict(&with_the_one_line("lz4-sys", "1.11.1+lz4-1.10.0", &settings), &[], &bugs);
}

#[test]
#[ignore = "needs libclang and the registry"]
fn dbus() {
    let settings = format!("headers = ['dbus/dbus.h']\npkg-config = ['dbus-1']\ntargets = ['{X86_64}']");
    let wrong = [
        "DBusObjectPathVTable",
        "DBusWakeupMainFunction",
        "dbus_connection_remove_filter",
        "dbus_connection_set_wakeup_main_function",
        "dbus_message_set_path",
        "dbus_message_iter_get_fixed_array",
        "dbus_signature_iter_next",
        "dbus_free_string_array",
    ];
    let bugs = [
        ("pub dummy3: u32", "pub dummy3: u64", "DBusMessageIter"),
        ("DBUS_WATCH_WRITABLE: c_int = 2", "DBUS_WATCH_WRITABLE: c_int = 3", "DBUS_WATCH_WRITABLE"),
    ];
    assert_one_verdict(&with_the_one_line("libdbus-sys", "0.2.7", &settings), &wrong, &bugs);
}

#[test]
#[ignore = "needs libclang and the registry"]
fn glib() {
    let settings = format!(
        "headers = ['glib.h', 'glib-object.h', 'glib/gstdio.h']\npkg-config = ['glib-2.0']\ntargets = ['{X86_64}']"
    );
    let wrong = "G_E G_LN10 G_LN2 G_LOG_2_BASE_10 G_PI G_PI_2 G_PI_4 G_SQRT2 G_USER_N_DIRECTORIES GHookList \
                 GIOChannel GScannerConfig g_stat g_bookmark_file_get_type g_dir_get_type g_hmac_get_type g_rand_get_type";
    let wrong: Vec<_> = wrong.split(' ').collect();
    let bugs = [
        ("pub allocated_len: size_t", "pub allocated_len: u32", "GString"),
        ("fn g_usleep(microseconds: c_ulong)", "fn g_usleep(microseconds: c_uint)", "g_usleep"),
    ];
    assert_one_verdict(&with_the_one_line("glib-sys", "0.22.11", &settings), &wrong, &bugs);
}

fn fontconfig_for(targets: &[&str]) -> Project {
    let settings = format!(
        "headers = ['fontconfig/fontconfig.h']\npkg-config = ['fontconfig']\ncfg = ['not(feature=\"dlopen\")']\ntargets = {targets:?}"
    );
    with_the_one_line("yeslogic-fontconfig-sys", "6.0.2", &settings)
}

#[test]
#[ignore = "needs libclang and the registry"]
fn fontconfig() {
    let wrong = "FC_CACHE_SUFFIX FC_DIR_CACHE_FILE FC_USER_CACHE_FILE FcPatternAdd FcPatternAddWeak FcValue \
                 FcValueDestroy FcValueEqual FcValuePrint FcValueSave struct__FcValue FcPatternGetFTFace";
    let wrong: Vec<_> = wrong.split(' ').collect();
    let bugs = [("pub xx: c_double", "pub xx: f32", "FcMatrix")];
    assert_one_verdict(&fontconfig_for(&[X86_64, I686]), &wrong, &bugs);
}

#[test]
#[ignore = "needs libclang, zig and the registry"]
fn fontconfigs_pin_file_is_small_and_outlasts_an_upgrade_of_zig() {
    let project = fontconfig_for(&[X86_64, I686, "aarch64-apple-darwin", MSVC, "i686-pc-windows-msvc"]);
    let with = |zig: &str, args: &str| {
        let path = format!("{}:{}", path_from_env(zig).display(), std::env::var("PATH").unwrap());
        Run::of(project.command(args).env("PATH", path)).exits(0)
    };
    with("ZIG_BIN", "pin");
    // Format version 2, which had all of the C library too, took 1,146,544 bytes.
    assert!(project.read("abi.toml").len() < 1_146_544 / 3);
    with("NEWER_ZIG_BIN", "pin --check");
}

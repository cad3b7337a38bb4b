//! A bare `init` on published crates. Their libraries are their own, or Debian 12's.

use std::collections::BTreeSet;

use testkit::crates::fetch;
use testkit::scratch::copy_tree;

use super::init::settings;
use super::with_zig;
use crate::project::*;

/// A crate and its version; its first header; how many of the five targets can be read; how many functions
/// and constants are then equal on x86-64 Linux, at least; and real faults that must be found.
const CRATES: [(&str, &str, usize, [u64; 2], &str); 12] = [
    ("libssh2-sys 0.3.4", "libssh2/include/libssh2.h", 5, [100, 170], ""),
    ("lmdb-rkv-sys 0.11.2", "lmdb/libraries/liblmdb/lmdb.h", 5, [56, 70], ""),
    ("zstd-sys 2.2.1", "zstd.h", 5, [75, 110], "ZSTD_CONTENTSIZE_ERROR"),
    ("lz4-sys 1.11.1+lz4-1.10.0", "liblz4/lib/lz4.h", 5, [27, 14], ""),
    ("libdbus-sys 0.2.7", "dbus/dbus.h", 1, [110, 48], "dbus_message_set_path DBusWakeupMainFunction"),
    ("libffi-sys 4.2.5", "ffi.h", 3, [20, 30], "ffi_arg"),
    ("glib-sys 0.22.11", "glib.h", 1, [1550, 800], "G_PI"),
    ("cairo-sys-rs 0.22.9", "cairo.h", 5, [290, 165], ""),
    ("libudev-sys 0.1.4", "libudev.h", 2, [75, 0], ""),
    ("alsa-sys 0.6.1", "wrapper.h", 2, [1250, 500], ""),
    ("yeslogic-fontconfig-sys 6.0.2", "fontconfig/fontconfig.h", 5, [175, 125], "struct__FcValue"),
    ("odbc-sys 0.31.2", "sqlext.h", 1, [65, 380], ""),
];

#[test]
#[ignore = "needs libclang, zig, the libraries' headers and published crates"]
fn a_bare_init_sets_up_a_true_check() {
    testkit::parallel_map(&CRATES, |&(krate, header, targets, least, faults)| {
        let (name, version) = krate.split_once(' ').unwrap();
        let project = Project::new(&[]);
        copy_tree(&fetch(name, version), project.path());
        let init = Run::of(&mut with_zig(project.command("init")));
        assert!(init.stderr.contains("added [package"), "{name}: {}", init.stderr);
        assert_eq!(settings(&project)["headers"][0].as_str(), Some(header), "{name}");

        let reports = Run::of(&mut with_zig(project.command("check --format json"))).targets();
        assert!(
            reports.len() == targets && reports.iter().all(|it| it["error"].is_null()),
            "{name}: {}",
            init.stderr
        );
        let mismatches = reports.iter().flat_map(|report| report["mismatches"].as_array().unwrap());
        let found: BTreeSet<_> = mismatches.map(|it| it["item"].as_str().unwrap()).collect();
        assert!(
            faults.split_whitespace().all(|it| found.contains(it)) && found.len() < 15,
            "{name}: {found:?}"
        );

        // This script may turn a feature on, which decides whether there are any imports.
        let scripts = if name.contains("fontconfig") { "--run-build-scripts" } else { "" };
        assert!(init.stdout.contains(scripts));
        let report = project.run(&format!("check --format json -t {X86_64} {scripts}")).targets().remove(0);
        let equal = ["function", "constant"].map(|kind| report["items"][kind]["equal"].as_u64().unwrap());
        assert!(equal[0] >= least[0] && equal[1] >= least[1], "{name}: {equal:?}");
    });
}

#[test]
#[ignore = "needs libclang, cross headers and published crates"]
fn a_script_that_runs_bindgen_has_each_targets_headers_and_is_built_once() {
    let project = Project::new(&[]);
    copy_tree(&fetch("v4l2-sys-mit", "0.3.0"), project.path());
    let cache = testkit::process::cache_dir("scripts");
    let run = |args: &str| {
        Run::of(project.command(args).arg("--run-build-scripts").env("CARGO_TARGET_DIR", &cache))
    };
    let built = || {
        let files = walkdir::WalkDir::new(&cache).into_iter().flatten();
        let programs = files.filter(|it| it.path().parent().unwrap().ends_with("deps"));
        programs
            .map(|it| (it.metadata().unwrap().modified().unwrap(), it.into_path()))
            .collect::<BTreeSet<_>>()
    };
    run(&format!("init -t {X86_64} -t {I686}"));
    let first = built();
    let reports = run("check --format json").targets();
    assert!(reports.len() == 2 && !first.is_empty() && built() == first);
    for report in reports {
        assert!(report["items"]["type"]["equal"].as_u64().unwrap() > 140, "{}", report["items"]);
        assert_eq!(report["items"]["type"]["differs"], 0);
    }
}

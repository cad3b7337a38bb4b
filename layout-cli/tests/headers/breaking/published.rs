//! Published releases, whose changes are known from their source.

use std::collections::BTreeSet;

use testkit::crates::fetch;

use crate::project::*;

/// The status, and each item that breaks with its first cause.
fn breaks((name, version): (&str, &str), args: &str) -> (i32, BTreeSet<(String, String)>) {
    let run = Run::of(
        Project::new(&[]).command(&format!("breaking --format json {args}")).arg(fetch(name, version)),
    );
    let report = run.targets().remove(0);
    assert!(report["error"].is_null(), "{}", report["error"]);
    let firsts = report["mismatches"].as_array().unwrap().iter().filter(|it| it["first"] == true);
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    (run.status, firsts.map(|it| (text(&it["item"]), text(&it["cause"]))).collect())
}

fn removed(all: &BTreeSet<(String, String)>) -> usize {
    all.iter().filter(|(_, cause)| cause == "removed").count()
}

#[test]
#[ignore = "needs published crates"]
fn rustls_ffi() {
    let (status, found) = breaks(("rustls-ffi", "0.14.0"), "--baseline 0.13.0 --run-build-scripts");
    assert!(status == 1 && removed(&found) == 8 && found.len() >= 8 + 5, "{found:#?}");
    assert_eq!(
        breaks(("rustls-ffi", "0.14.1"), "--baseline 0.14.0 --run-build-scripts"),
        (0, BTreeSet::new())
    );
}

#[test]
#[ignore = "needs published crates"]
fn libz_rs_sys_puts_its_exports_behind_a_feature() {
    let (status, found) = breaks(("libz-rs-sys", "0.5.0"), &format!("--baseline 0.4.2 -t {X86_64}"));
    assert_eq!((status, removed(&found)), (1, 42));
    // By default, the baseline is the package's own version.
    assert_eq!(breaks(("libz-rs-sys", "0.4.2"), &format!("-t {X86_64}")).0, 0);
}

#[test]
#[ignore = "needs published crates"]
fn blazesym_uses_reserved_bytes_that_were_counted_for_64_bits() {
    let on = |args: &str| breaks(("blazesym-c", "0.1.8"), &format!("--baseline 0.1.7 -t {args}"));
    assert_eq!(on(X86_64), (0, BTreeSet::new()));
    let (status, found) = on(I686);
    assert_eq!(
        (status, Vec::from_iter(found.iter().map(|(item, _)| &**item))),
        (1, vec!["blaze_symbolizer_opts"])
    );
    assert_eq!(on(&format!("{I686} --growable blaze_symbolizer_opts")).0, 0);
}

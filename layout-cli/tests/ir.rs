//! The `ir` command. Expected numbers are LLVM 22's.

use std::process::Command;

use serde_json::{Value, json};

/// The exit status, standard output and standard error.
fn ir(args: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_target-layout")).arg("ir").args(args).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn answers(args: &[&str]) -> Value {
    let (status, stdout, stderr) = ir(&[args, &["--format", "json"]].concat());
    assert_eq!((status, stderr.as_str()), (0, ""));
    serde_json::from_str::<Value>(&stdout).unwrap()["targets"].take()
}

#[test]
fn json_has_an_answer_for_each_target() {
    let answers =
        answers(&["x86_fp80", "--gep", "-1", "--target", "x86_64-unknown-linux-gnu", "--target", "f80:32"]);
    let expected = |target, size: i64, align| {
        json!({
            "target": target, "type": "x86_fp80", "size_in_bits": 80, "store_size": 10, "alloc_size": size,
            "abi_align": align, "pref_align": align, "scalable": false, "value_type": "f80", "gep_offset": -size,
        })
    };
    assert_eq!(answers, json!([expected("x86_64-unknown-linux-gnu", 16, 16), expected("f80:32", 12, 4)]));
}

#[test]
fn a_struct_has_offsets_and_an_offset_has_indices() {
    let at = |offset| answers(&["{ i8, i32, [4 x i16] }", "--at", offset, "--target", "e"])[0].take();
    assert_eq!(at("13")["offsets"], json!([0, 4, 8]));
    let part = json!({ "path": "2[2]", "type": "i16", "byte": 1, "padding": false });
    assert_eq!(at("0xd")["at"], json!({ "offset": 13, "indices": [0, 2, 2], "remainder": 1, "part": part }));
    assert_eq!(at("-2")["at"], json!({ "offset": -2, "indices": [-1, 2, 3], "remainder": 0, "part": null }));
    assert_eq!(at("2")["at"]["part"]["padding"], true);
    assert_eq!(answers(&["{}"])[0]["offsets"], json!([]));
}

#[test]
fn a_cast_depends_on_the_target() {
    let answers = answers(&["ptr", "--cast-to", "i32", "--target", "p:32:32", "--target", "e"]);
    let casts = [0, 1]
        .map(|target| json!([answers[target]["cast"]["signed"], answers[target]["cast"]["plain_copy"]]));
    assert_eq!(casts, [json!(["ptrtoint", true]), json!(["ptrtoint", false])]);
}

#[test]
fn the_manual_shows_real_output() {
    let (status, stdout, _) = ir(&[
        "{ i8, [3 x <4 x float>], ptr }",
        "--target",
        "i686-unknown-linux-gnu",
        "--gep",
        "0,1,2",
        "--at",
        "3",
    ]);
    let manual = std::fs::read_to_string(testkit::process::workspace_root().join("docs/engine.md")).unwrap();
    assert_eq!(status, 0);
    assert!(manual.replace('\r', "").contains(&format!("--at 3\n{stdout}```")), "{stdout}");
}

#[test]
fn bad_input_is_status_2_with_carets_under_the_fault() {
    let long = format!("{{ {}i0 }}", "i8, ".repeat(100));
    let cut = format!("  …{}i0 }}\n  {}^^\n", "i8, ".repeat(15), " ".repeat(61));
    for (args, ending) in [
        (&["{ i8, flaot }"][..], "  { i8, flaot }\n        ^^^^^\n"),
        (&["{ i8,\n\ti16\n"], "expected `,` or `}`\n   i16\n      ^\n"),
        (&["{ %\"幅\", \x1b }"], "  { %\"幅\", \\u{1b} }\n           ^^^^^^\n"),
        (&[&long], &cut),
        (&["void"], "`void` has no size\n  void\n  ^^^^\n"),
        (&["i8", "--target", "e-i8:16"], "  e-i8:16\n       ^^\n"),
        (&["i8", "--target", "s390x"], "did you mean `s390x-unknown-linux-gnu`?\n"),
        (&["{ i8 }", "--gep", "0, 10"], "out of range\n  0, 10\n     ^^\n"),
        (&["{ i8 }", "--gep", "0,x"], "  0,x\n    ^\n"),
        (&["<vscale x 2 x i8>", "--at", "0"], "which only the running machine knows\n"),
    ] {
        let (status, stdout, stderr) = ir(args);
        assert_eq!((status, stdout.as_str()), (2, ""), "{args:?}");
        assert!(stderr.ends_with(ending), "{stderr}");
    }
}

#[test]
fn a_target_with_no_answer_does_not_hide_the_others() {
    let (status, stdout, stderr) =
        ir(&["{ [70000 x i8] }", "-t", "avr-none", "-t", "wasm32v1-none", "-t", "msp430-*"]);
    assert_eq!(status, 2);
    assert!(stdout.contains("on wasm32v1-none"), "{stdout}");
    assert!(stderr.starts_with("error: on avr-none and 1 more, the type is too large"), "{stderr}");
}

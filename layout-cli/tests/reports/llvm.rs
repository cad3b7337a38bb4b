//! `show --format llvm`, against LLVM and rustc.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

use layout_core::Target;
use testkit::process::{limited, run_with_input, stdout_of};
use testkit::random_types::generate;
use testkit::{parallel_map, rustc};

fn show(source: &str, arguments: &[&str]) -> std::process::Output {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("lib.rs"), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_target-layout"));
    command
        .current_dir(&directory)
        .args(["show", "lib.rs", "--format", "llvm"])
        .args(arguments)
        .output()
        .unwrap()
}

/// The types are those that clang emits for the same definitions in C.
#[test]
fn unions_packing_and_alignment_become_bytes() {
    let source = "#[repr(C)] union Either { a: [u8; 9], b: u32 } #[repr(C, packed(2))] struct Tight(u8, u32);
                  #[repr(C, align(16))] struct Line(u16); #[repr(C)] struct Holder { tag: u8, line: Line, next: *const u8 }";
    let module = String::from_utf8(show(source, &["-t", "i686-unknown-linux-gnu"]).stdout).unwrap();
    for line in [
        "target datalayout = \"e-m:e-p:32:32-",
        "%Either = type { i32, [8 x i8] }",
        "%Tight = type <{ i8, [1 x i8], i32 }>",
        "%Line = type { i16, [14 x i8] }",
        "%Holder = type { i8, [15 x i8], %Line, ptr, [12 x i8] }",
        "; %Holder: align 16, tag = 0, line = 2, next = 3",
    ] {
        assert!(module.contains(line), "no `{line}` in\n{module}");
    }
    let several = show(source, &["-t", "wasm32-*"]);
    assert_eq!(several.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&several.stderr).contains("takes one target"));
}

/// Each type's size, then the offset of each of its fields that has an index, as LLVM folds them.
fn ask_llvm(module: &str) -> Vec<(String, Option<usize>, u64)> {
    let mut program = module.to_owned();
    let mut questions = Vec::new();
    for (name, parts) in module.lines().filter_map(|line| line.strip_prefix("; %")?.split_once(": ")) {
        let fields = parts.split(", ").filter_map(|part| part.strip_prefix('f')?.split_once(" = "));
        let fields = fields.map(|(field, index)| (field.parse().ok(), format!("i32 0, i32 {index}")));
        for (field, indices) in [(None, "i32 1".into())].into_iter().chain(fields) {
            let address = format!("getelementptr (%{name}, ptr null, {indices})");
            writeln!(
                program,
                "define i64 @q{}() {{ ret i64 ptrtoint (ptr {address} to i64) }}",
                questions.len()
            )
            .unwrap();
            questions.push((name.to_owned(), field));
        }
    }
    let output = run_with_input(limited("opt-22", 120, 8).args(["-S", "-passes=instcombine"]), &program);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let folded = String::from_utf8(output.stdout).unwrap();
    let answers: Vec<u64> = folded
        .lines()
        .filter_map(|line| line.strip_prefix("  ret i64 "))
        .map(|it| it.parse().unwrap())
        .collect();
    assert_eq!(answers.len(), questions.len());
    questions.into_iter().zip(answers).map(|((name, field), answer)| (name, field, answer)).collect()
}

#[test]
#[ignore = "needs llvm-22, rust-src and unstable rustc flags"]
fn llvm_gives_random_types_rustcs_numbers_on_every_abi() {
    stdout_of(Command::new("opt-22").arg("--version"));
    let all = generate(22, 300);
    let items: String = all.iter().map(|definition| definition.rust() + "\n").collect();
    let names: Vec<_> = all.iter().map(|definition| definition.name.clone()).collect();
    let classes: BTreeMap<_, _> =
        Target::all().iter().map(|target| ((target.datalayout(), target.rule_rows().0), target)).collect();
    let counts = parallel_map(&classes.into_values().collect::<Vec<_>>(), |target| {
        let real = rustc::layouts(target.triple(), &format!("{}\n{items}", rustc::core_ffi_source()), &names);
        let module = show(&format!("use core::ffi::*; {items}"), &["-t", target.triple()]).stdout;
        let answers = ask_llvm(&String::from_utf8(module).unwrap());
        for (name, field, answer) in &answers {
            let index: usize = name[1..].parse().unwrap();
            let expected = field.map_or(real[index].size, |field| real[index].offsets[field]);
            assert_eq!(*answer, expected, "{field:?} of {} on {target}", all[index].rust());
        }
        // A union's members all start where it does, and only one is in its type.
        let fields = all.iter().map(|it| if it.is_union { 1 } else { it.fields.len() });
        assert_eq!(answers.len(), all.len() + fields.sum::<usize>(), "on {target}");
        answers.len()
    });
    println!("{} numbers agree, on {} classes", counts.iter().sum::<usize>(), counts.len());
}

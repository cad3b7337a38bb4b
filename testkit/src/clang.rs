//! Asks clang about any of rustc's targets, with no sysroot.

use std::process::Command;

use crate::Measured;
use crate::process::{limited, run_with_input, stdout_of};
use crate::rustc::target_specs;

/// clang 22, or the program that `CLANG` names. Older ones answer differently on some targets.
pub fn clang() -> Command {
    limited(std::env::var("CLANG").unwrap_or_else(|_| "clang-22".into()), 300, 8)
}

/// The driver flags that select the ABI of a rustc triple, or `None` where clang lacks it.
pub fn target_args(triple: &str) -> Option<Vec<String>> {
    // clang accepts these, then lays them out as LP64.
    if triple.ends_with("gnu_ilp32") {
        return None;
    }
    let spec = &target_specs()[triple];
    let text = |key: &str| spec[key].as_str().unwrap_or_default();
    let llvm_target = match triple {
        // rustc's spelling would give a 32-bit `long`.
        "wasm32-wali-linux-musl" => "wasm32-unknown-linux-muslwali",
        // The driver takes these suffixes for malformed version numbers.
        _ => text("llvm-target").trim_end_matches("abiv2").trim_end_matches("spe"),
    };
    let llvm_target = match text("vendor") {
        "apple" => with_deployment_version(triple, llvm_target),
        _ => llvm_target.to_owned(),
    };
    let abi = text("llvm-abiname");
    let mabi = format!("-mabi={abi}");
    let extras = [
        (!abi.is_empty(), mabi.as_str()),
        (abi == "ilp32e", "-march=rv32e"),
        (spec["c-enum-min-bits"] == 8, "-fshort-enums"),
        (text("abi") == "spe", "-mspe"),
        (text("arch") == "avr", "-mmcu=atmega328p"),
        (text("arch") == "amdgpu", "-nogpulib"),
    ];
    let extras = extras.into_iter().filter(|(applies, _)| *applies).map(|(_, flag)| flag.to_owned());
    Some([format!("--target={llvm_target}")].into_iter().chain(extras).collect())
}

/// Alone, clang assumes a far older system than rustc does.
fn with_deployment_version(triple: &str, llvm_target: &str) -> String {
    let mut rustc = Command::new("rustc");
    for system in ["MACOSX", "IPHONEOS", "TVOS", "WATCHOS", "XROS"] {
        rustc.env_remove(format!("{system}_DEPLOYMENT_TARGET"));
    }
    let printed = stdout_of(rustc.args(["--print=deployment-target", "--target", triple]));
    let mut parts: Vec<String> = llvm_target.split('-').map(Into::into).collect();
    parts[2] += printed.trim().split_once('=').expect("rustc prints NAME=VERSION").1;
    parts.join("-")
}

/// Evaluates integer constant expressions after `source`, or `None` where clang lacks the target.
pub fn values(triple: &str, flags: &[&str], source: &str, expressions: &[String]) -> Option<Vec<i64>> {
    let mut command = clang();
    command.args(target_args(triple)?).args(["-xc", "-std=gnu11", "-ffreestanding", "-nostdlibinc", "-w"]);
    command.args(flags).args(["-S", "-emit-llvm", "-o-", "-"]);
    let list: String = expressions.iter().map(|expression| format!("{expression},\n")).collect();
    // The last element keeps the zeros before it from being printed as `zeroinitializer`.
    let source = format!("{source}\nconst long long answers_[] = {{{list}1}};\n");
    let output = run_with_input(&mut command, &source);
    assert!(
        output.status.success(),
        "clang failed for {triple}:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let ir = String::from_utf8_lossy(&output.stdout);
    let array = ir.lines().find(|line| line.starts_with("@answers_")).expect("clang emits the array");
    let numbers = array
        .split("i64 ")
        .skip(1)
        .take(expressions.len())
        .map(|rest| rest.split([',', ']']).next()?.parse().ok());
    let numbers: Vec<_> = numbers.collect::<Option<_>>().expect("the array holds integers");
    assert_eq!(numbers.len(), expressions.len());
    Some(numbers)
}

/// Lays out each C type, with the offsets of the members listed beside it.
pub fn layouts(
    triple: &str,
    flags: &[&str],
    source: &str,
    types: &[(String, Vec<String>)],
) -> Option<Vec<Measured>> {
    let mut expressions = Vec::new();
    for (ty, members) in types {
        expressions.extend([format!("sizeof({ty})"), format!("_Alignof({ty})")]);
        expressions.extend(members.iter().map(|member| format!("__builtin_offsetof({ty}, {member})")));
    }
    let mut answers = values(triple, flags, source, &expressions)?.into_iter();
    let mut next = || answers.next().expect("one answer an expression").cast_unsigned();
    let measured = types.iter().map(|(_, members)| Measured {
        size: next(),
        align: next(),
        offsets: members.iter().map(|_| next()).collect(),
    });
    Some(measured.collect())
}

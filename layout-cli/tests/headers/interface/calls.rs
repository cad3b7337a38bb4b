//! Random signatures with faithful and mutated mirrors. Whatever passes, the compilers must call alike.

use fastrand::Rng;

use super::machine_code::{Call, differences_with};
use super::passed_types::{SCALARS, Ty};
use crate::project::*;

/// One of each architecture whose records we compare, and the other ABIs of the common ones.
const TARGETS: &str = "x86_64-unknown-linux-gnu x86_64-pc-windows-msvc i686-unknown-linux-gnu i686-pc-windows-msvc
    aarch64-unknown-linux-gnu aarch64-apple-darwin armv7-unknown-linux-gnueabihf thumbv7m-none-eabi
    riscv32imac-unknown-none-elf riscv64gc-unknown-linux-gnu loongarch64-unknown-linux-gnu mips-unknown-linux-gnu
    mips64-unknown-linux-gnuabi64 powerpc-unknown-linux-gnu powerpc64-unknown-linux-gnu powerpc64le-unknown-linux-gnu
    s390x-unknown-linux-gnu sparc64-unknown-linux-gnu sparc-unknown-linux-gnu wasm32-unknown-unknown
    m68k-unknown-linux-gnu hexagon-unknown-linux-musl msp430-none-elf powerpc-unknown-netbsd
    thumbv7a-pc-windows-msvc";
/// The architectures and ABIs of which only scalars are compared, and each convention that is not a
/// target's own. After the triple come C's attribute and Rust's name.
const OTHERS: &str = "bpfel-unknown-none loongarch32-unknown-none mipsisa32r6-unknown-linux-gnu
    mipsisa64r6-unknown-linux-gnuabi64 wasm64-unknown-unknown arm64_32-apple-watchos armv7k-apple-watchos
    mips64-openwrt-linux-musl i686-unknown-linux-gnu:stdcall:stdcall i686-pc-windows-msvc:stdcall:stdcall
    i686-unknown-linux-gnu:fastcall:fastcall i686-pc-windows-msvc:fastcall:fastcall
    i686-pc-windows-msvc:thiscall:thiscall x86_64-unknown-linux-gnu:ms_abi:win64
    x86_64-pc-windows-msvc:sysv_abi:sysv64 armv7-unknown-linux-gnueabihf:pcs(\"aapcs\"):aapcs";
const CASES: usize = 400;

/// Gives how many pass, and how many of some that do not the compilers call differently.
fn try_target(target: &str, seed: u64) -> Result<(usize, usize), String> {
    let (triple, convention) = target.split_once(':').unwrap_or((target, ":C"));
    let (attribute, convention) = convention.split_once(':').unwrap();
    let rng = &mut Rng::with_seed(seed);
    let mut types = [String::new(), String::new()];
    let mut calls = Vec::new();
    // BPF has five registers for arguments, and no other place.
    let most_before = if triple.starts_with("bpf") { 3 } else { 12 };
    let mut texts = Vec::new();
    for index in 0..CASES {
        let c = if rng.u8(..3) == 0 { Ty::scalar(rng) } else { Ty::random(rng, 2) };
        let rust = if rng.bool() { c.mutated(rng) } else { c.clone() };
        let mut own = [String::new(), String::new()];
        let tested =
            [(0, &c), (1, &rust)].map(|(side, ty)| ty.write(side, &format!("T{index}"), &mut own[side]));
        let mut call =
            Call { parameters: Default::default(), result: None, scalars: c.scalars(String::new()) };
        if rng.u8(..3) == 0 {
            call.result = Some(tested);
        } else {
            // Some come when the registers are used up.
            let earlier: Vec<_> = (0..[0, 0, 1, 3, 7, 12][rng.usize(..6)].min(most_before))
                .map(|_| SCALARS[rng.usize(4..12)])
                .collect();
            call.parameters = [0, 1]
                .map(|side| earlier.iter().map(|it| it[side].into()).chain([tested[side].clone()]).collect());
        }
        texts.push(format!("{}{}{}", own[0], own[1], call.heads("f").join("\n")));
        [0, 1].into_iter().for_each(|side| types[side] += &own[side]);
        calls.push(call);
    }
    let starts = [format!("__attribute__(({attribute})) "), String::new()];
    let heads = |side: usize| {
        calls
            .iter()
            .enumerate()
            .map(|(at, call)| format!("{}{};\n", starts[side], call.heads(&format!("call{at}"))[side]))
            .collect::<String>()
    };
    let project = Project::pair(
        &format!("{}extern \"{convention}\" {{ {} }}", types[1], heads(1)),
        &(types[0].clone() + &heads(0)),
    );
    let report = project.check(&format!("--all --format json -t {triple}")).targets().remove(0);
    let functions = &report["kinds"]["function"];
    assert!(
        report["error"].is_null() && functions["unmatched"][0].is_null(),
        "{triple}: {}",
        report["error"]
    );
    let failed = report["mismatches"].as_array().unwrap().iter().map(|it| &it["item"]);
    let failed: Vec<_> =
        failed.chain(functions["unresolved"].as_array().unwrap().iter().map(|it| &it["name"])).collect();
    let (mut chosen, rejected): (Vec<_>, Vec<_>) =
        (0..CASES).partition(|at| !failed.iter().any(|name| **name == format!("call{at}")));
    let passed = chosen.len();
    // What is refused elsewhere may not even compile.
    chosen.extend(rejected.iter().take(if TARGETS.split_whitespace().any(|it| it == target) {
        12
    } else {
        0
    }));
    let found = differences_with(
        triple,
        [attribute, convention],
        &types,
        &chosen.iter().map(|&at| &calls[at]).collect::<Vec<_>>(),
    );
    let missed: String = found
        .range(..passed)
        .map(|(&at, how)| format!("\n{target}\n{}\n{how}\n", texts[chosen[at]]))
        .collect();
    if missed.is_empty() { Ok((passed, found.len())) } else { Err(missed) }
}

#[test]
#[ignore = "needs libclang, clang and LLVM"]
fn what_passes_is_called_alike_by_rustc_and_clang() {
    let targets: Vec<_> = TARGETS.split_whitespace().zip(1..).collect();
    let outcomes = testkit::parallel_map(&targets, |&(triple, seed)| try_target(triple, seed));
    let missed: String = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(missed.is_empty(), "{missed}");
    let (passed, seen) = outcomes.iter().flatten().fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
    println!("{passed} of {} pass; {seen} of the others that were tried differ", targets.len() * CASES);
    assert!(passed * 2 > targets.len() * CASES && seen > targets.len(), "{passed} {seen}");
}

#[test]
#[ignore = "needs libclang, clang and LLVM"]
fn so_is_what_passes_under_each_other_convention_and_architecture_that_is_listed() {
    let targets: Vec<_> = OTHERS.split_whitespace().zip(100..).collect();
    for outcome in testkit::parallel_map(&targets, |&(target, seed)| try_target(target, seed)) {
        let (passed, _) = outcome.unwrap_or_else(|missed| panic!("{missed}"));
        assert!(passed > CASES / 10, "{passed}");
    }
}

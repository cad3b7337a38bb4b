//! `show` and `check`, beside the tools that people use for the same answers.

use std::process::Command;

use anyhow::{Context, Result};
use layout_core::Target;

use super::LIBC;
use crate::measure::{self, Cost, interleave};
use crate::scratch::{self, Package};
use crate::structs::Plan;
use crate::table::Line;

pub fn show_libc() -> Result<Vec<Line>> {
    let program = scratch::program()?;
    let libc = testkit::crates::fetch("libc", LIBC);
    let peer = Package::new("uses-libc", &format!("libc = \"={LIBC}\""), &[("src/lib.rs", "")])?;
    let costs = interleave([&|| measure::run(program().arg("show").arg(&libc)), &|| peer.cold("check")])?;
    Ok(vec![Line::against("`show` all of libc, one target", "a cold `cargo check` of libc", 0.5, costs)])
}

pub fn breaking_of_libc() -> Result<Vec<Line>> {
    let program = scratch::program()?;
    let [old, new] = ["0.2.189", LIBC].map(|version| testkit::crates::fetch("libc", version));
    // Some of libc's constants do change between releases.
    let ours =
        || measure::run_to(program().arg("breaking").arg(&new).arg("--baseline").arg(&old), &["0", "1", "2"]);
    let costs = interleave([&ours, &|| measure::run(program().arg("show").arg(&new))])?;
    Ok(vec![Line::against(
        "`breaking` between two releases of libc, one target",
        "`show` of one",
        2.5,
        costs,
    )])
}

pub fn cc_on_vulkan() -> Result<Vec<Line>> {
    let program = scratch::program()?;
    let ash = testkit::crates::fetch("ash", "0.38.0");
    // The crate is newer than the header.
    let check = |more: &[&str]| {
        let options = ["--header", "vulkan/vulkan.h", "--prefix", "Vk", "--prefix", "VK_"];
        measure::run_to(program().arg("check").arg(&ash).args(options).args(more), &["1"])
    };
    let costs = interleave([&|| check(&["--cc", "gcc"]), &|| check(&[])])?;
    Ok(vec![Line::against("`check --cc gcc` of ash against Vulkan's header", "`check`", 2.0, costs)])
}

const INPUT_BINDINGS: &str = "
#[repr(C)]
pub struct input_id { pub bustype: u16, pub vendor: u16, pub product: u16, pub version: u16 }
#[repr(C)]
pub struct input_absinfo {
    pub value: i32, pub minimum: i32, pub maximum: i32, pub fuzz: i32, pub flat: i32, pub resolution: i32,
}
#[repr(C)]
pub struct input_keymap_entry { pub flags: u8, pub len: u8, pub index: u16, pub keycode: u32, pub scancode: [u8; 32] }
#[repr(C)]
pub struct ff_replay { pub length: u16, pub delay: u16 }
#[repr(C)]
pub struct ff_trigger { pub button: u16, pub interval: u16 }
pub const EV_VERSION: i32 = 0x010001;
pub const EV_KEY: u16 = 1;
pub const BUS_USB: u16 = 3;
pub const KEY_MAX: u16 = 0x2ff;
extern \"C\" { pub fn ioctl(fd: std::ffi::c_int, request: std::ffi::c_ulong, ...) -> std::ffi::c_int; }
";

const CTEST_BUILD: &str = r#"
fn main() {
    let mut generator = ctest::TestGenerator::new();
    generator.header("linux/input.h");
    ctest::generate_test(&mut generator, "src/bindings.rs", "all.rs").unwrap();
}
"#;

const CTEST_MAIN: &str = r#"
#![allow(warnings)]
mod bindings;
use bindings::*;
include!(concat!(env!("OUT_DIR"), "/all.rs"));
"#;

pub fn check_input() -> Result<Vec<Line>> {
    let program = scratch::program()?;
    let files = [("build.rs", CTEST_BUILD), ("src/main.rs", CTEST_MAIN), ("src/bindings.rs", INPUT_BINDINGS)];
    let peer = Package::new("uses-ctest", "[build-dependencies]\nctest = \"0.5\"", &files)?;
    peer.after_edit("build.rs", "run")?;
    let bindings = scratch::file("input.rs", INPUT_BINDINGS)?;
    let ours = || {
        measure::run(program().arg("check").arg(&bindings).args([
            "--all",
            "--header",
            "/usr/include/linux/input.h",
        ]))
    };
    let costs = interleave([&ours, &|| peer.after_edit("src/bindings.rs", "run")])?;
    Ok(vec![Line::against(
        "`check --all` of 5 structs, 4 constants and a function in `linux/input.h`",
        "ctest 0.5, regenerated and rerun",
        0.4,
        costs,
    )])
}

const LIBC_HEADERS: &str = "aio dirent dlfcn elf fcntl glob grp ifaddrs link locale malloc mntent mqueue netdb poll \
    pthread pwd regex sched semaphore signal spawn stdio stdlib string termios time unistd net/if netinet/in netinet/tcp \
    sys/epoll sys/ioctl sys/mman sys/resource sys/socket sys/stat sys/time sys/un sys/wait linux/input linux/netlink";

/// Comparing every item may cost as much again as the types do, and one more parse of the headers.
pub fn check_all_of_libc() -> Result<Vec<Line>> {
    let program = scratch::program()?;
    let libc = testkit::crates::fetch("libc", LIBC);
    let includes: String =
        LIBC_HEADERS.split_whitespace().map(|name| format!("#include <{name}.h>\n")).collect();
    let header = scratch::file("libc.h", &includes)?;
    // The crate does differ from any one version of the headers.
    let check = |more: &[&str]| {
        measure::run_to(
            program().arg("check").arg(&libc).arg("--header").arg(&header).arg("-D_GNU_SOURCE").args(more),
            &["1", "2"],
        )
    };
    let peer = || {
        let parse = measure::run(clang().args(["-fsyntax-only", "-D_GNU_SOURCE", "-xc"]).arg(&header))?;
        Ok(check(&["--types-only"])?.then(check(&["--types-only"])?).then(parse))
    };
    let costs = interleave([&|| check(&["--all"]), &peer])?;
    Ok(vec![Line::against(
        "`check --all` of libc, one target",
        "`check --types-only` twice, and `clang -fsyntax-only`",
        1.0,
        costs,
    )])
}

fn clang() -> Command {
    Command::new(std::env::var("CLANG").unwrap_or_else(|_| "clang-22".into()))
}

/// One target of each ABI class, but that `aarch64-unknown-linux-gnu` stands in for the class of
/// `aarch64-unknown-linux-gnu_ilp32`, which clang lacks.
const ONE_OF_EACH_CLASS: &str = "\
    x86_64-unknown-linux-gnu powerpc-unknown-linux-gnu armv7a-none-eabi i686-pc-windows-msvc i686-unknown-linux-gnu \
    s390x-unknown-linux-gnu armv7s-apple-ios m68k-unknown-linux-gnu avr-none msp430-none-elf powerpc64-ibm-aix \
    arm-linux-androideabi aarch64-apple-darwin x86_64-pc-windows-msvc x86_64-unknown-linux-gnux32 xtensa-esp32-espidf \
    i686-unknown-uefi x86_64-pc-windows-gnu aarch64-unknown-linux-gnu i386-apple-ios sparc-unknown-linux-gnu \
    thumbv7a-pc-windows-msvc aarch64-pc-windows-gnullvm amdgcn-amd-amdhsa arm64_32-apple-watchos i686-linux-android \
    wasm32-unknown-emscripten wasm32-wali-linux-musl x86_64-pc-cygwin";

pub fn check_each_class() -> Result<Vec<Line>> {
    let program = scratch::program()?;
    // This row times a pass.
    let plan = Plan { structs: 50, is_portable: true, ..Plan::TYPICAL };
    let bindings = scratch::file("classes.rs", &plan.rust(""))?;
    let header = scratch::file("classes.h", &plan.header())?;
    let triples = || ONE_OF_EACH_CLASS.split(' ');
    let ours = || {
        let targets = triples().flat_map(|triple| ["--target", triple]);
        measure::run(
            program()
                .args(["check", "--types-only"])
                .arg(&bindings)
                .arg("--header")
                .arg(&header)
                .args(targets),
        )
    };
    let peer = || {
        triples().try_fold(Cost::default(), |cost, triple| {
            let flags = Target::find(triple)?.clang_args().context("clang lacks a target")?;
            let mut clang = clang();
            clang.args(flags).args(["-fsyntax-only", "-ffreestanding", "-nostdlibinc", "-xc"]).arg(&header);
            Ok(cost.then(measure::run(&mut clang)?))
        })
    };
    let costs = interleave([&ours, &peer])?;
    Ok(vec![Line::against(
        "`check` 50 structs on 29 targets",
        "29 runs of `clang -fsyntax-only`",
        0.6,
        costs,
    )])
}

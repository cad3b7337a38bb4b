//! Compiles the LLVM peer and links libLLVM 22.

use std::process::Command;

fn llvm_config(flag: &str) -> String {
    let output = Command::new("llvm-config-22").arg(flag).output();
    let output = output.expect("cannot run llvm-config-22; install Debian's llvm-22-dev");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn main() {
    let flags = llvm_config("--cxxflags");
    let mut build = cc::Build::new();
    build.cpp(true).warnings(false).define("NDEBUG", None).flags(flags.split_whitespace());
    build.file("src/llvm.cpp").compile("llvm_peer");
    println!("cargo::rustc-link-search={}", llvm_config("--libdir"));
    println!("cargo::rustc-link-lib=LLVM-22");
    println!("cargo::rerun-if-changed=src/llvm.cpp");
}

//! Each fixture is compiled and run, and what rustc says of its types is what we must say.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use layout_cli::rust::RustOptions;
use layout_model::{Grouping, UnresolvedKind};
use testkit::process::stdout_of;

use crate::support::{LINUX, LINUX_32, WINDOWS, layout, of_source, size, tree, types_in};

fn compare(fixture: &str, expected_types: usize) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rust/fixtures").join(fixture);
    let host = stdout_of(Command::new("rustc").arg("--print=host-tuple"));
    let read = types_in(&path, host.trim(), &RustOptions::default());
    assert_eq!(read.warnings, [""; 0]);
    let mut probes = String::new();
    let mut ours = String::new();
    let mut count = 0;
    for entry in &read.items {
        let layout = match entry.layout_or_cause() {
            Err(why)
                if matches!(
                    why.kind,
                    UnresolvedKind::NoRepr | UnresolvedKind::Empty | UnresolvedKind::Generic
                ) =>
            {
                continue;
            }
            layout => layout.unwrap_or_else(|why| panic!("{}: {why:?}", entry.path)),
        };
        let ty = &entry.path;
        let mut ask = |question: String, answer: u64| {
            writeln!(probes, "println!(\"{{}} = {{}}\", {question:?}, {question});").unwrap();
            writeln!(ours, "{question} = {answer}").unwrap();
        };
        ask(format!("size_of::<{ty}>()"), layout.size.bytes());
        ask(format!("align_of::<{ty}>()"), layout.align.bytes());
        // An enum's parts have no place in the source, and a generic type's fields are private here.
        let is_struct = layout.grouping() == Some(Grouping::Struct);
        for field in
            layout.fields().iter().filter(|field| is_struct && field.place.is_some() && !ty.contains('<'))
        {
            let raw = if field.name.starts_with(char::is_numeric) { "" } else { "r#" };
            ask(format!("core::mem::offset_of!({ty}, {raw}{})", field.name), field.offset.bytes());
        }
        count += 1;
    }
    let program =
        format!("#![allow(warnings)]\n{}\nfn main() {{ {probes} }}", std::fs::read_to_string(path).unwrap());
    let directory = tree(&[("main.rs", &program)]);
    let binary = directory.path().join("probe");
    stdout_of(
        Command::new("rustc")
            .args(["--edition=2021", "-o"])
            .arg(&binary)
            .arg(directory.path().join("main.rs")),
    );
    for (ours, rustc) in ours.lines().zip(stdout_of(&mut Command::new(binary)).lines()) {
        assert_eq!(ours, rustc);
    }
    assert_eq!(count, expected_types);
}

#[test]
fn names() {
    compare("names.rs", 9);
}

#[test]
fn types() {
    compare("types.rs", 13 + usize::from(cfg!(target_arch = "x86_64")));
}

#[test]
fn constants() {
    compare("constants.rs", 21);
}

#[test]
fn macros() {
    compare("macros.rs", 14);
}

#[test]
fn cfg_aliases_and_lengths_follow_the_target() {
    let source = "
        type uLong = core::ffi::c_ulong;
        #[repr(C)] struct Stream { total: uLong, #[cfg(windows)] handle: *mut u8 }
        #[cfg_attr(target_arch = \"x86_64\", repr(packed))] #[repr(C)] struct Event { events: u32, data: u64 }
        #[repr(C)] struct Mask([u8; usize::BITS as usize + size_of::<uLong>()]);";
    for (triple, sizes) in [
        (LINUX, [8, 12, 72]),
        (LINUX_32, [4, 12, 36]),
        (WINDOWS, [16, 12, 68]),
        ("aarch64-apple-darwin", [8, 16, 72]),
    ] {
        let read = of_source(source, triple);
        assert_eq!(["Stream", "Event", "Mask"].map(|name| size(&read, name)), sizes, "on {triple}");
    }
}

#[test]
fn a_field_keeps_its_spelling_and_place() {
    let read = of_source(
        "const N: usize = 2;\n#[repr(C)] struct S {\n  /* é */ r#type: [ *const  core::ffi::c_char;N*2 ],\n f: Option<extern \"C\" fn(a:u8,b:&mut [u8])->i32> }",
        LINUX,
    );
    let [first, second] = layout(&read, "S").fields() else { panic!("two fields") };
    assert_eq!((&*first.name, &*first.written), ("type", "[*const core::ffi::c_char; N * 2]"));
    assert_eq!(first.place.as_ref().map(|place| (place.line, place.column)), Some((3, 11)));
    assert_eq!(second.written, "Option<extern \"C\" fn(a: u8, b: &mut [u8]) -> i32>");
}

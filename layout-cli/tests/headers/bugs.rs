//! Kinds of layout bug that ship. Each is caught at its field on the targets that it hurts, and only
//! there, both by `check` and through a pin file; its fix passes everywhere.

use layout_cli::rust::{RustOptions, RustSource};
use layout_compare::Level;
use layout_compare::pins::PinFile;
use layout_core::Target;

use crate::project::*;

const THUMB: &str = "thumbv7em-none-eabihf";
const AIX: &str = "powerpc64-ibm-aix";
const MSP430: &str = "msp430-none-elf";
const ALL: &[&str] = &[X86_64, I686, AARCH64, MSVC];

/// The type is `T`. `bad` and `good` are whole Rust files, in which `S` is `#[repr(C)] pub struct`.
struct Bug {
    c: &'static str,
    bad: &'static str,
    good: &'static str,
    /// Empty for a fault of the whole type.
    field: &'static str,
    fails_on: &'static [&'static str],
    passes_on: &'static [&'static str],
}

impl Bug {
    fn is_caught(&self) {
        let targets = [self.fails_on, self.passes_on].concat();
        let flags: String = targets.iter().map(|target| format!(" --target {target}")).collect();
        let project = Project::pair("", &format!("#include <stdint.h>\n#include <stddef.h>\n{}\n", self.c));
        project.run(&format!("pin --header api.h T -o pins.toml {flags}")).exits(0);
        let pins = project.read("pins.toml");
        let pinned = PinFile::read(&pins).unwrap();
        for (rust, fails_on) in [(self.bad, self.fails_on), (self.good, &[])] {
            project.write(
                "lib.rs",
                format!("use core::ffi::*; {}", rust.replace("S ", "#[repr(C)] pub struct ")),
            );
            let run =
                project.check(&format!("T --format json {flags}")).exits(i32::from(!fails_on.is_empty()));
            let source = RustSource::open(&project.path().join("lib.rs")).unwrap();
            for (triple, report) in targets.iter().zip(run.targets()) {
                let expected = fails_on.contains(triple).then_some(self.field);
                let first = report["mismatches"].get(0).map(|it| it["field"].as_str().unwrap_or_default());
                assert_eq!(first, expected, "{rust} on {triple}: {report:#}");

                let target = Target::find(triple).unwrap();
                let ours = source.types(target, &RustOptions::default(), &["T".into()]).unwrap();
                let c = pinned.targets.iter().find(|it| it.target == target).unwrap();
                let report = c.compare(&ours, &c.rules);
                let mismatch = report.findings().find(|finding| finding.level == Level::Mismatch);
                let first = mismatch.map(|finding| finding.field().unwrap_or_default());
                assert_eq!(first, expected, "{rust} through pins on {triple}");
            }
        }
    }
}

macro_rules! bugs {
    ($($name:ident: $c:literal, $bad:literal, $good:literal, $field:literal, $fails_on:expr, $passes_on:expr;)*) => {$(
        #[test]
        #[ignore = "needs libclang"]
        fn $name() {
            Bug { c: $c, bad: $bad, good: $good, field: $field, fails_on: $fails_on, passes_on: $passes_on }.is_caught();
        }
    )*};
}

bugs! {
    long_as_a_word: "struct T { char mode; long at; };",
        "S T { mode: c_char, at: isize }", "S T { mode: c_char, at: c_long }",
        "at", &[MSVC, MINGW], &[X86_64, I686];
    int_as_32_bits: "struct T { unsigned ticks; };",
        "S T { ticks: u32 }", "S T { ticks: c_uint }",
        "ticks", &[MSP430, "avr-none"], ALL;
    wide_time_as_long: "struct T { int id; int64_t deadline; };",
        "S T { id: c_int, deadline: c_long }", "S T { id: c_int, deadline: i64 }",
        "deadline", &[I686, MSVC], &[X86_64];
    size_t_as_64_bits: "struct T { void *data; size_t len; };",
        "S T { data: *mut c_void, len: u64 }", "S T { data: *mut c_void, len: usize }",
        "len", &[I686, THUMB], &[X86_64, MSVC];
    wchar_as_32_bits: "struct T { wchar_t title[8]; };",
        "S T { title: [i32; 8] }", "S T { #[cfg(windows)] title: [u16; 8], #[cfg(unix)] title: [i32; 8] }",
        "title", &[MSVC], &[X86_64];
    int_flag_as_bool: "struct T { int open; double ratio; };",
        "S T { open: bool, ratio: f64 }", "S T { open: c_int, ratio: f64 }",
        "open", ALL, &[];
    long_double_as_double: "struct T { char tag; long double sum; };",
        "S T { tag: c_char, sum: f64 }", "S T { tag: c_char, #[cfg(unix)] sum: u128, #[cfg(windows)] sum: f64 }",
        "sum", &[X86_64, AARCH64], &[MSVC];
    float_as_integer: "struct T { float gain; };",
        "S T { gain: u32 }", "S T { gain: f32 }",
        "gain", ALL, &[];
    callback_as_integer: "struct T { void (*done)(int); };",
        "S T { done: usize }", "S T { done: Option<unsafe extern \"C\" fn(c_int)> }",
        "done", ALL, &[];
    slice_as_pointer: "struct T { int n; const uint8_t *bytes; };",
        "S T { n: c_int, bytes: *const [u8] }", "S T { n: c_int, bytes: *const u8 }",
        "bytes", ALL, &[];
    option_with_no_niche: "struct T { uint16_t slot; };",
        "S T { slot: Option<u16> }", "S T { slot: Option<core::num::NonZeroU16> }",
        "slot", ALL, &[];
    no_repr: "struct T { char a; int b; };",
        "pub struct T { a: c_char, b: c_int }", "S T { a: c_char, b: c_int }",
        "", ALL, &[];
    no_repr_inside: "struct P { int x, y; }; struct T { struct P origin; };",
        "pub struct P { x: c_int, y: c_int } S T { origin: P }", "S P { x: c_int, y: c_int } S T { origin: P }",
        "origin", ALL, &[];
    swapped: "struct T { int width, height; };",
        "S T { height: c_int, width: c_int }", "S T { width: c_int, height: c_int }",
        "width", ALL, &[];
    swapped_inside_an_array: "struct P { int x, y; }; struct T { struct P corners[2]; };",
        "S P { y: c_int, x: c_int } S T { corners: [P; 2] }", "S P { x: c_int, y: c_int } S T { corners: [P; 2] }",
        "corners", ALL, &[];
    field_behind_a_feature: "struct T { int a, b, c; };",
        "S T { a: c_int, #[cfg(feature = \"new\")] b: c_int, c: c_int }", "S T { a: c_int, b: c_int, c: c_int }",
        "b", ALL, &[];
    field_behind_an_ifdef: "struct T { int a;\n#ifdef _WIN32\nint handle;\n#endif\nint z; };",
        "S T { a: c_int, z: c_int }", "S T { a: c_int, #[cfg(windows)] handle: c_int, z: c_int }",
        "handle", &[MSVC, MINGW], &[X86_64];
    tail_left_out: "struct T { int used; char more[60]; };",
        "S T { used: c_int }", "S T { used: c_int, _rest: [u8; 60] }",
        "more", ALL, &[];
    tail_left_out_of_the_padding: "struct T { int id; char a, b; };",
        "S T { id: c_int, a: c_char }", "S T { id: c_int, a: c_char, b: c_char }",
        "b", ALL, &[];
    field_that_c_dropped: "struct T { char a; int z; };",
        "S T { a: c_char, old: u8, z: c_int }", "S T { a: c_char, _pad: u8, z: c_int }",
        "old", ALL, &[];
    array_one_short: "struct T { int n; char name[16]; };",
        "S T { n: c_int, name: [c_char; 15] }", "S T { n: c_int, name: [c_char; 16] }",
        "name", ALL, &[];
    array_transposed: "struct T { float m[3][4]; };",
        "S T { m: [[f32; 3]; 4] }", "S T { m: [[f32; 4]; 3] }",
        "m", ALL, &[];
    flexible_array_as_pointer: "struct T { size_t n; int items[]; };",
        "S T { n: usize, items: *mut c_int }", "S T { n: usize, items: [c_int; 0] }",
        "items", ALL, &[];
    flexible_array_as_one_element: "struct T { int n; short items[]; };",
        "S T { n: c_int, items: [i16; 1] }",
        "S Tail<E>(core::marker::PhantomData<E>, [E; 0]); S T { n: c_int, items: Tail<i16> }",
        "items", ALL, &[];
    struct_as_pointer: "struct P { void *p; void *q; }; struct T { struct P inner; };",
        "S P { p: *mut u8, q: *mut u8 } S T { inner: *mut P }", "S P { p: *mut u8, q: *mut u8 } S T { inner: P }",
        "inner", ALL, &[];
    pragma_pack: "#pragma pack(push, 2)\nstruct T { short kind; int size; };\n#pragma pack(pop)",
        "S T { kind: i16, size: c_int }", "#[repr(C, packed(2))] struct T { kind: i16, size: c_int }",
        "size", ALL, &[];
    packed_on_one_target: "struct T { uint32_t events; uint64_t data; }\n#ifdef __x86_64__\n__attribute__((packed))\n#endif\n;",
        "#[repr(C, packed)] struct T { events: u32, data: u64 }",
        "#[cfg_attr(target_arch = \"x86_64\", repr(packed))] S T { events: u32, data: u64 }",
        "data", &[AARCH64], &[X86_64];
    over_aligned: "struct __attribute__((aligned(32))) T { char line[32]; };",
        "S T { line: [c_char; 32] }", "#[repr(align(32))] S T { line: [c_char; 32] }",
        "", ALL, &[];
    aligned_by_its_typedef: "typedef struct T { int v[4]; } T __attribute__((aligned(16)));",
        "S T { v: [c_int; 4] }", "#[repr(align(16))] S T { v: [c_int; 4] }",
        "", ALL, &[];
    packed_and_aligned: "struct __attribute__((packed, aligned(8))) T { char a; int b; };",
        "#[repr(C, packed)] struct T { a: c_char, b: c_int }",
        "#[repr(C, packed)] struct Inner { a: c_char, b: c_int } #[repr(align(8))] S T(Inner);",
        "", ALL, &[];
    aligned_member: "typedef uint64_t __attribute__((aligned(8))) a64; struct T { int fd; a64 address; };",
        "S T { fd: c_int, address: u64 }", "#[repr(align(8))] S T { fd: c_int, _pad: u32, address: u64 }",
        "address", &[I686], &[X86_64, THUMB];
    atomic_as_plain: "struct T { int lock; _Atomic uint64_t count; };",
        "S T { lock: c_int, count: u64 }", "S T { lock: c_int, count: core::sync::atomic::AtomicU64 }",
        "count", &[I686], &[X86_64];
    vector_as_array: "typedef int v4 __attribute__((vector_size(16))); struct T { int n; v4 lanes; };",
        "S T { n: c_int, lanes: [i32; 4] }", "#[repr(align(16))] S V([i32; 4]); S T { n: c_int, lanes: V }",
        "lanes", ALL, &[];
    complex_as_one_number: "struct T { float _Complex z; };",
        "S T { z: f32 }", "S T { z: [f32; 2] }",
        "z", ALL, &[];
    anonymous_union_as_bytes: "struct T { char tag; union { int i; void *p; }; };",
        "S T { tag: c_char, value: [u8; size_of::<usize>()] }",
        "#[repr(C)] union U { i: c_int, p: *mut u8 } S T { tag: c_char, value: U }",
        "value", ALL, &[];
    union_without_its_largest: "union T { int code; char raw[24]; };",
        "#[repr(C)] union T { code: c_int }", "#[repr(C)] union T { code: c_int, raw: [c_char; 24] }",
        "raw", ALL, &[];
    member_that_is_only_a_type_name: "typedef struct { int a; } Head; struct T { int n; Head; };",
        "S T { n: c_int }", "S T { n: c_int, #[cfg(windows)] a: c_int }",
        "a", &[MSVC, MINGW], &[X86_64];
    union_as_struct: "union T { int a; float b; };",
        "S T { a: c_int, b: f32 }", "#[repr(C)] union T { a: c_int, b: f32 }",
        "b", ALL, &[];
    bit_fields_as_fields: "struct T { unsigned ready : 1, level : 7; int id; };",
        "S T { ready: c_uint, level: c_uint, id: c_int }", "S T { flags: c_uint, id: c_int }",
        "ready", ALL, &[];
    bit_fields_of_mixed_types: "struct T { char a : 4; int b : 4; char last; };",
        "#[repr(align(4))] S T { _bits: u8, last: c_char }",
        "#[repr(align(4))] S T { #[cfg(unix)] _bits: u8, #[cfg(windows)] _bits: [u8; 8], last: c_char }",
        "b", &[MSVC, MINGW], &[X86_64, AARCH64];
    short_enum: "enum Mode { Off, On }; struct T { enum Mode mode; };",
        "#[repr(i32)] enum Mode { Off, On } S T { mode: Mode }", "#[repr(C)] enum Mode { Off, On } S T { mode: Mode }",
        "mode", &[THUMB], ALL;
    enum_as_a_byte: "typedef enum { Off, On } T;",
        "#[repr(u8)] enum T { Off, On }", "#[repr(C)] enum T { Off, On }",
        "", ALL, &[THUMB];
    wide_enum: "enum Mask { Low = 1, High = 1LL << 40 }; struct T { enum Mask mask; };",
        "#[repr(C)] enum Mask { Low = 1, High = 1 << 40 } S T { mask: Mask }",
        "S T { #[cfg(unix)] mask: u64, #[cfg(windows)] mask: c_int }",
        "mask", &[MSVC], &[X86_64];
    enum_with_fields: "struct T { int tag; union { int count; double share; } payload; };",
        "#[repr(C, u8)] enum T { Count(c_int), Share(f64) }", "#[repr(C)] enum T { Count(c_int), Share(f64) }",
        "tag", ALL, &[];
    empty_struct: "struct E { int none[0]; }; struct T { struct E start; int n; };",
        "S E { none: [c_int; 0] } S T { start: E, n: c_int }",
        "S E { none: [c_int; 0], #[cfg(target_env = \"msvc\")] _room: u32 } S T { start: E, n: c_int }",
        "start", &[MSVC], &[X86_64, MINGW];
    handle_held_by_value: "struct Lock { int word; }; struct T { struct Lock lock; int n; };",
        "S Lock { _opaque: [u8; 0] } S T { lock: Lock, n: c_int }", "S Lock { _opaque: [u32; 1] } S T { lock: Lock, n: c_int }",
        "lock", ALL, &[];
    leading_double: "struct T { double mean; int n; };",
        "S T { mean: f64, n: c_int }", "S T { mean: f64, n: c_int, _tail: u32 }",
        "", &[AIX], &[X86_64];
}

#[test]
#[ignore = "needs libclang"]
fn the_sign_of_char_is_a_warning_unless_strict() {
    let project = Project::pair("#[repr(C)] struct T { name: [i8; 4] }", "struct T { char name[4]; };");
    let run = project.check(&format!("--target {AARCH64} --format json")).exits(0);
    assert_eq!(run.targets()[0]["warnings"][0]["field"], "name");
    let run = project.check(&format!("--strict --target {AARCH64} --target {X86_64} --format json")).exits(1);
    assert_eq!(run.targets().iter().map(first_causes).collect::<Vec<_>>(), [vec!["T.name"], vec![]]);
}

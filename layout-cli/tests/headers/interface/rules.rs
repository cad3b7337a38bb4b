//! Each rule of the comparison, on either side of its edge.

use serde_json::Value;

use crate::project::*;

/// C ¦ Rust ¦ what is said of the item `it@`. Each `@` becomes the row's number, and `import!` is an `extern` block.
/// An outcome is `ok`, `skipped`, `unresolved`, a mismatch's cause, a warning's with `?`, or a note's with `~`.
/// After `:` comes a part of its message. What is said of `R@`, a type that is paired by its use, counts too.
const ON_X86_64: &str = r#"
_Noreturn int it@(void); ¦ import!(fn it@() -> !); ¦ ok
struct r@ { long a[4]; }; _Noreturn struct r@ it@(void); ¦ import!(fn it@() -> !); ¦ result
void it@(void); ¦ import!(fn it@() -> i32); ¦ result
void it@(void); ¦ import!(fn it@() -> c_void); ¦ result
void it@(void); ¦ import!(fn it@() -> Unknown); ¦ unresolved
void it@(int); ¦ import!(fn it@(_: Unknown)); ¦ unresolved
struct r@; void it@(struct r@); ¦ import!(fn it@(_: i32)); ¦ unresolved
void it@(); ¦ import!(fn it@()); ¦ ok
void it@(long); ¦ import!(fn it@(count: i32)); ¦ size: parameter 1 (`count`) of
void it@(long); ¦ import!(fn it@(_: i32)); ¦ size: parameter 1 of
typedef void f@(void); void it@(const f@ *); ¦ #[no_mangle] extern "C" fn it@(_: extern "C" fn()) {} ¦ ok
void it@(_Complex float); ¦ import!(fn it@(_: u64)); ¦ unresolved
void it@(float __attribute__((vector_size(32)))); ¦ import!(fn it@(_: core::arch::x86_64::__m256)); ¦ unresolved
void it@(float __attribute__((vector_size(16)))); ¦ import!(fn it@(_: core::arch::x86_64::__m128)); ¦ ok
void it@(char); ¦ import!(fn it@(_: bool)); ¦ kind?
void it@(_Bool); ¦ import!(fn it@(_: bool)); ¦ ok
void it@(const int *); ¦ #[no_mangle] extern "C" fn it@(_: *mut i32) {} ¦ const~
enum e@ { A@ = 1u << 31 }; void it@(enum e@); ¦ import!(fn it@(_: i32)); ¦ sign?
enum e@ { A@ = 1u << 30 }; void it@(enum e@); ¦ import!(fn it@(_: i32)); ¦ ok
void it@(void); ¦ extern "C" { #[link_name = concat!("it@", "\x40V1")] fn it@(); } ¦ symbol-version?
void it@(void); ¦ extern "C" { #[link_name = "other\x40V1"] fn it@(); } ¦ symbol
void it@(void); ¦ extern "sysv64" { fn it@(); } ¦ ok
void it@(void); ¦ extern "win64" { fn it@(); } ¦ convention
void it@(void); ¦ extern "stdcall" { fn it@(); } ¦ ok
int now@(void);⏎#define it@ now@() ¦ import!(static it@: i32); ¦ symbol
struct r@; extern struct r@ it@; ¦ enum H@ {} import!(static mut it@: H@); ¦ ok
struct r@; extern struct r@ it@; ¦ import!(static mut it@: i32); ¦ unresolved
struct r@; extern struct r@ it@; ¦ import!(static mut it@: c_void); ¦ ok
extern int v@;⏎#define it@ (v@ + 1) ¦ mod m@ { const it@: i32 = 1; } import!(static it@: i32); ¦ symbol
extern char *it@[1]; ¦ import!(static mut it@: *mut c_char); ¦ kind
extern struct { char c; unsigned char a : 8; } it@; ¦ #[repr(C)] struct R@ { c: c_char, a: u8 } import!(static mut it@: R@); ¦ ok
extern struct { char a; } it@; ¦ #[repr(C)] struct R@ { a: c_void } import!(static mut it@: R@); ¦ ok
extern struct { int a, m; } it@; ¦ #[repr(C)] struct R@ { a: i32, m: core::marker::PhantomData<u8>, n: i32 } import!(static mut it@: R@); ¦ ok
extern int it@[]; ¦ import!(static mut it@: i32); ¦ ok
extern int it@[4]; ¦ import!(static mut it@: [i32; 0]); ¦ ok
extern long double it@; ¦ import!(static mut it@: u128); ¦ stand-in~
extern int it@[1]; ¦ import!(static mut it@: i32); ¦ ok
extern struct { int a : 3, b : 5; char c; } it@; ¦ #[repr(C, align(4))] struct R@ { _bits: u8, c: c_char } import!(static mut it@: R@); ¦ ok
extern struct { int a : 3, b : 5; char c; } it@; ¦ #[repr(C, align(4))] struct R@ { a: u8, c: c_char } import!(static mut it@: R@); ¦ missing
extern union { int a; float b; } it@; ¦ #[repr(C)] union R@ { b: f32, a: i32 } import!(static mut it@: R@); ¦ ok
extern struct { int a; } it@; ¦ #[repr(C)] struct R@ { a: u32, m: core::marker::PhantomData<u8> } import!(static mut it@: R@); ¦ sign?
extern struct { long *a; } it@; ¦ #[repr(C)] struct R@ { a: *mut i32 } import!(static mut it@: R@); ¦ size: the pointee of `R@::a` is 4 bytes
struct r@ { long *a; }; extern struct r@ it@; ¦ #[repr(C)] struct r@ { a: *mut i32 } import!(static mut it@: r@); ¦ ok
struct r@ { long *a; }; struct it@ { struct r@ in; }; ¦ #[repr(C)] struct r@ { a: *mut i32 } #[repr(C)] struct it@ { r#in: r@ } ¦ ok
struct r@ { int *a; }; struct s@ { long *a; }; extern struct s@ it@; ¦ #[repr(C)] struct r@ { a: *mut i32 } import!(static mut it@: r@); ¦ size
struct it@ { struct { long *a; } in; }; ¦ #[repr(C)] struct R@ { a: *mut i32 } #[repr(C)] struct it@ { r#in: R@ } ¦ size
typedef struct { long *a; } a@; struct it@ { a@ in; }; ¦ #[repr(C)] struct R@ { a: *mut i32 } type a@ = R@; #[repr(C)] struct it@ { r#in: a@ } ¦ size
typedef struct r@ it@; ¦ type it@ = *mut i32; ¦ kind
typedef void it@; ¦ type it@ = c_void; ¦ ok
typedef void it@; ¦ type it@ = i32; ¦ kind
typedef void it@; ¦ type it@ = Unknown; ¦ unresolved
typedef void it@; ¦ enum H@ {} type it@ = H@; ¦ skipped
typedef struct r@ { int a; } it@; ¦ #[repr(C)] struct H@([u8; 0]); type it@ = H@; ¦ skipped
typedef struct r@ *p@; typedef struct r@ it@; ¦ type it@ = i32; ¦ skipped
typedef int it@; ¦ type it@ = c_void; ¦ size
typedef void it@(int); ¦ type it@ = *mut i32; ¦ kind
void it@(void *); ¦ import!(fn it@(_: extern "C" fn())); ¦ pointee: points to code in Rust
void it@(long *); ¦ import!(fn it@(_: *mut u8)); ¦ size?
void it@(long *); ¦ import!(fn it@(_: &mut u8)); ¦ size
void it@(short *); ¦ import!(fn it@(_: *mut c_char)); ¦ size
void it@(int *); ¦ import!(fn it@(_: &i32)); ¦ const
void it@(int (*)[4]); ¦ import!(fn it@(_: &mut [i32; 3])); ¦ size
void it@(void (*_Nullable)(void)); ¦ #[no_mangle] extern "C" fn it@(_: extern "C" fn()) {} ¦ nullable
struct r@ { int a, b; }; void it@(struct r@ *); ¦ #[repr(C)] struct R@ { a: i32 } import!(fn it@(_: *mut R@)); ¦ missing
struct r@ { int a; }; void it@(struct r@ *); ¦ import!(fn it@(_: *mut Vec<i32>)); ¦ undefined
enum e@ { E@_A, E@_B }; enum e@ it@(void); ¦ #[repr(C)] enum R@ { A } import!(fn it@() -> R@); ¦ missing-enumerator
enum e@ { E@_A, E@_B }; void it@(enum e@); ¦ #[repr(C)] enum R@ { A } import!(fn it@(_: R@)); ¦ missing-enumerator~
enum it@ { I@_A, I@_B }; ¦ #[repr(C)] enum it@ { A, Other = 5 } ¦ unresolved
int it@(void); ¦ import!(fn it@() -> !); ¦ result
void it@(long); ¦ fn outer@() { import!(fn it@(_: i32)); } ¦ size
void it@(long); ¦ struct Table@ { it@: unsafe extern "C" fn(i32) } ¦ size
void it@(long); ¦ #[repr(C)] struct O@(*const V@); #[repr(C)] struct V@ { it@: extern "C" fn(*mut O@) } ¦ ok
extern int it@[4]; ¦ #[no_mangle] static mut it@: [i32; 2] = [0; 2]; ¦ length
extern int it@ __attribute__((aligned(32))); ¦ #[no_mangle] static mut it@: i32 = 0; ¦ align
#define it@ 2 ¦ pub static it@: i32 = 3; ¦ value
#define it@ (0ULL - 2) ¦ const it@: i32 = -2; ¦ wrapped
#define it@ 0x80000000u ¦ const it@: u64 = (1i32 << 31) as u64; ¦ wrapped
#define it@ (-2) ¦ const it@: u64 = -2i64 as u64; ¦ wrapped~
void it@(char *); ¦ import!(fn it@(_: *mut f64)); ¦ kind
void it@(void *); ¦ import!(fn it@(_: *mut f64)); ¦ ok
void it@(long *); ¦ import!(fn it@(_: *mut c_void)); ¦ ok
void it@(long *); ¦ #[repr(C)] struct H@([u8; 0]); import!(fn it@(_: *mut H@)); ¦ ok
void it@(long *); ¦ import!(fn it@(_: *mut String)); ¦ undefined
void it@(long *); ¦ import!(fn it@(_: *mut Unknown)); ¦ unresolved
void it@(struct { int a; } *); ¦ #[repr(C)] struct R@ { a: i32 } import!(fn it@(_: *mut R@)); ¦ ok
struct r@ { int a; }; void it@(struct r@ *); ¦ #[repr(C)] struct out_r@ { a: i32 } import!(fn it@(_: *mut out_r@)); ¦ ok
struct r@ { int a, b; }; void it@(struct r@ *); ¦ import!(fn it@(_: *mut u64)); ¦ align
struct r@ { int a, b; }; void it@(struct r@ *); ¦ import!(fn it@(_: *mut u32)); ¦ kind
struct r@ { int a, b; }; void it@(struct r@ *); ¦ import!(fn it@(_: *mut *mut u32)); ¦ kind
struct r@ { int *a; }; void it@(struct r@ *); ¦ import!(fn it@(_: *mut i32)); ¦ kind
void it@(long **); ¦ import!(fn it@(_: *mut *mut i32)); ¦ size: the pointee of the pointee of
void it@(int **); ¦ import!(fn it@(_: *mut i32)); ¦ indirection: has 1 level of indirection in Rust but 2 in C
void it@(int **); ¦ import!(fn it@(_: *mut usize)); ¦ kind
void it@(long double *); ¦ import!(fn it@(_: *mut u128)); ¦ ok
void it@(long double *); ¦ import!(fn it@(_: *mut f64)); ¦ size
void it@(_Complex float *); ¦ import!(fn it@(_: *mut u64)); ¦ kind
union it@ { int *a; long *b; }; ¦ #[repr(C)] union it@ { b: *mut i64, a: *mut i32 } ¦ ok
union it@ { int *a; long *b; }; ¦ #[repr(C)] union it@ { x: *mut i64, y: *mut i32 } ¦ ok
struct it@ { long *a; }; ¦ #[repr(C)] struct it@ { _p: *mut i32 } ¦ ok
struct it@ { long *a; }; ¦ #[repr(C)] struct it@ { p: *mut i32 } ¦ size: the pointee of `it@::p`
void it@(long); ¦ #[repr(C)] struct R@(i32, i32); import!(fn it@(_: R@)); ¦ kind
void it@(long); ¦ #[repr(C)] struct R@(i64); import!(fn it@(_: R@)); ¦ wrapper~
void it@(__int128); ¦ #[repr(C)] struct R@(i128); import!(fn it@(_: R@)); ¦ unresolved
void it@(long); ¦ #[repr(C)] struct I@(i32, i32); #[repr(C)] struct R@(I@); import!(fn it@(_: R@)); ¦ kind: R@
void it@(short); ¦ #[repr(C)] struct R@(i16); import!(fn it@(_: R@)); ¦ wrapper: R@
struct r@ { int a[2]; }; void it@(struct r@); ¦ #[repr(C)] struct R@(i32, i32, core::marker::PhantomData<u8>); import!(fn it@(_: R@)); ¦ ok
void it@(long); ¦ #[repr(C)] union R@ { a: i64 } import!(fn it@(_: R@)); ¦ wrapper
void it@(long); ¦ #[repr(C)] struct R@(i64, [u8; 0]); import!(fn it@(_: R@)); ¦ wrapper
void it@(long); ¦ #[repr(C, packed)] struct R@(i64); import!(fn it@(_: R@)); ¦ wrapper
struct __attribute__((packed)) r@ { long a; }; void it@(struct r@); ¦ import!(fn it@(_: i64)); ¦ wrapper
struct r@ { int a[2]; void *p; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { x: i32, y: i32, p: *mut u8 } import!(fn it@(_: R@)); ¦ ok
struct r@ { float a, b; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { _raw: [u32; 2] } import!(fn it@(_: R@)); ¦ by-value
struct __attribute__((packed)) r@ { char a; short b; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { _raw: [u8; 3] } import!(fn it@(_: R@)); ¦ by-value
struct __attribute__((aligned(8))) r@ { int a, b; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { _raw: u64 } import!(fn it@(_: R@)); ¦ by-value
struct r@ { float a[2]; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { a: [f32; 2], m: core::marker::PhantomData<u8> } import!(fn it@(_: R@)); ¦ ok
struct r@ { float a[2]; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { _raw: [u32; 2] } import!(fn it@(_: R@)); ¦ by-value
struct r@ { float a; unsigned b; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { a: f32, b: i32 } import!(fn it@(_: R@)); ¦ sign?
struct r@ { float a; }; void it@(struct r@); ¦ #[repr(C)] union R@ { a: f32 } import!(fn it@(_: R@)); ¦ by-value
union r@ { float a; int b; }; void it@(union r@); ¦ #[repr(C)] union R@ { b: i32, a: f32 } import!(fn it@(_: R@)); ¦ ok
union r@ { float a; int b; }; void it@(union r@); ¦ #[repr(C)] union R@ { a: f32 } import!(fn it@(_: R@)); ¦ by-value
enum e@ { E@_it@ = 1 }; ¦ #[repr(transparent)] struct e@(u32); const it@: e@ = e@(2); ¦ value: 1 in C (`E@_it@`)
enum it@ { it@_A = 1 }; ¦ #[repr(C)] enum it@ { A = 2 } ¦ value: `it@::A` is 2
#define it@ 2 ¦ const it@: f64 = 2.0; ¦ ok
#define it@ 0.5 ¦ const it@: f32 = 0.25; ¦ value
#define it@ 0.1 ¦ const it@: f64 = 0.1f32 as f64; ¦ value
#define it@ 1e300 ¦ const it@: f32 = 1.0 / 0.0; ¦ value
#define it@ __builtin_nan("") ¦ const it@: f64 = 1.0; ¦ value
#define it@ "é" ¦ const it@: &str = "é"; ¦ ok
#define it@ "ab" ¦ const it@: [u8; 2] = *b"ab"; ¦ ok
#define it@ "1" ¦ const it@: i32 = 1; ¦ value
static const char it@[] = {1, 2, 3}; ¦ const it@: [i8; 2] = [1, 2]; ¦ value
static const int it@[] = {1, 2, 3}; ¦ const it@: i32 = 1; ¦ unresolved
enum e@ { E@_it@ }; ¦ #[repr(transparent)] struct e@(u32); const it@: e@ = unknown(); ¦ unresolved
#define it@_A ¦ #[repr(u8)] enum it@ { A } ¦ unresolved
"#;

const ON_I686_MSVC: &str = r#"
void __fastcall it@(int); ¦ extern "fastcall" { fn it@(_: i32); } ¦ ok
void __vectorcall it@(int); ¦ extern "vectorcall" { fn it@(_: i32); } ¦ unresolved
void __stdcall it@(int); ¦ extern "stdcall" { fn it@(_: i32); } ¦ ok
void __stdcall it@(int); ¦ extern "stdcall" { #[link_name = "other"] fn it@(_: i32); } ¦ symbol
void it@(int, ...); ¦ extern "system" { fn it@(_: i32, ...); } ¦ ok
struct __declspec(align(8)) r@ { double a; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { a: f64 } import!(fn it@(_: R@)); ¦ by-value
struct __declspec(align(8)) r@ { double a; }; struct r@ it@(void); ¦ #[repr(C)] struct R@ { a: f64 } import!(fn it@() -> R@); ¦ ok
struct __declspec(align(4)) r@ { int a; }; void it@(struct r@); ¦ #[repr(C)] struct R@ { a: i32 } import!(fn it@(_: R@)); ¦ ok
"#;

const ON_OTHERS: [(&str, &str); 9] = [
    ("x86_64-unknown-none", "void it@(float); ¦ #[repr(C)] struct R@(f32); import!(fn it@(_: R@)); ¦ unresolved"),
    // A record of over two words goes by address, which takes one of the eight registers.
    (
        "riscv64gc-unknown-linux-gnu",
        "struct r@ { long a[2]; } it@(long, long, long, long, long, long, long, char); ¦ #[repr(C)] struct r@ { a: [i64; 2] } import!(fn it@(_: i64, _: i64, _: i64, _: i64, _: i64, _: i64, _: i64, _: u8) -> r@); ¦ ok
         struct r@ { long a[3]; } it@(long, long, long, long, long, long, long, char); ¦ #[repr(C)] struct r@ { a: [i64; 3] } import!(fn it@(_: i64, _: i64, _: i64, _: i64, _: i64, _: i64, _: i64, _: u8) -> r@); ¦ compilers
         struct r@ { long a[3]; }; void it@(struct r@, long, long, long, long, long, long, char); ¦ #[repr(C)] struct r@ { a: [i64; 3] } import!(fn it@(_: r@, _: i64, _: i64, _: i64, _: i64, _: i64, _: i64, _: u8)); ¦ ok",
    ),
    (MSVC, "void it@(void); ¦ extern \"win64\" { fn it@(); } ¦ ok\nvoid it@(void); ¦ extern \"sysv64\" { fn it@(); } ¦ convention"),
    (I686, "void it@(int); ¦ extern \"system\" { fn it@(_: i32); } ¦ ok\nvoid it@(int); ¦ extern \"stdcall\" { fn it@(_: i32); } ¦ convention"),
    ("thumbv7m-none-eabi", "void it@(int); ¦ extern \"aapcs\" { fn it@(_: i32); } ¦ ok"),
    ("armv7s-apple-ios", "void it@(int); ¦ extern \"aapcs\" { fn it@(_: i32); } ¦ convention"),
    ("thumbv7a-pc-windows-msvc", "void it@(int); ¦ extern \"aapcs\" { fn it@(_: i32); } ¦ convention"),
    (
        "thumbv7em-none-eabihf",
        "void it@(int); ¦ extern \"aapcs\" { fn it@(_: i32); } ¦ convention\nvoid it@(int, ...); ¦ extern \"aapcs\" { fn it@(_: i32, ...); } ¦ ok
         __attribute__((pcs(\"aapcs-vfp\"))) void it@(int); ¦ import!(fn it@(_: i32)); ¦ ok",
    ),
    ("wasm32-unknown-unknown", "struct r@ { int a[2]; }; void it@(struct r@); ¦ #[repr(C)] struct R@(i32, i32); import!(fn it@(_: R@)); ¦ by-value"),
];

/// As in the tables, with the whole message.
fn outcome(report: &Value, row: usize) -> String {
    let (item, used) = (&*format!("it{row}"), &*format!("R{row}"));
    let list = |value: &Value| value.as_array().unwrap().clone();
    let found = |key: &str, mark: &str| {
        let about = |item: &str| list(&report[key]).into_iter().find(|it| it["item"] == item);
        let first = about(item).or_else(|| about(used))?;
        Some(format!("{}{mark}: {}", first["cause"].as_str()?, first["message"].as_str()?))
    };
    let listed = |key: &str| {
        let mut notes =
            report["kinds"].as_object()?.values().chain([report]).flat_map(|kind| list(&kind[key]));
        let names_it =
            |note: &Value| note.as_str().or(note["name"].as_str()).unwrap().split("::").next() == Some(item);
        notes.any(|note| names_it(&note)).then(|| key.to_owned())
    };
    let not_compared = || ["unresolved", "skipped", "unmatched"].into_iter().find_map(listed);
    let harmless = || found("warnings", "?").or_else(|| found("notes", "~"));
    found("mismatches", "").or_else(not_compared).or_else(harmless).unwrap_or("ok".into())
}

fn assert_outcomes(triple: &str, table: &str) {
    let numbered = |(index, row): (usize, &str)| row.replace('@', &index.to_string()).replace('⏎', "\n");
    let rows: Vec<_> = table.trim().lines().enumerate().map(numbered).collect();
    let column = |at: usize| rows.iter().map(move |row| row.split('¦').nth(at).unwrap().trim());
    let prelude =
        "use core::ffi::*; macro_rules! import { ($($item:tt)*) => { extern \"C\" { $($item)*; } } }\n";
    let rust: Vec<_> = [prelude].into_iter().chain(column(1)).collect();
    let project = Project::pair(&rust.join("\n"), &column(0).collect::<Vec<_>>().join("\n"));
    let report = project.check(&format!("--all --format json -t {triple}")).targets().remove(0);
    assert!(report["error"].is_null(), "{}", report["error"]);
    let wrong = column(2).enumerate().filter_map(|(index, expected)| {
        let found = outcome(&report, index);
        let (cause, part) = expected.split_once(": ").unwrap_or((expected, ""));
        (found.split(':').next() != Some(cause) || !found.contains(part))
            .then(|| format!("{}\n  {found}\n", rows[index]))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "on {triple}:\n{wrong}");
}

#[test]
#[ignore = "needs libclang"]
fn those_of_every_target() {
    assert_outcomes(X86_64, ON_X86_64);
}

#[test]
#[ignore = "needs libclang"]
fn those_of_a_convention() {
    assert_outcomes("i686-pc-windows-msvc", ON_I686_MSVC);
    ON_OTHERS.into_iter().for_each(|(triple, table)| assert_outcomes(triple, table));
}

#[test]
#[ignore = "needs libclang"]
fn a_record_of_too_many_parts_is_unresolved() {
    let fields = |count: usize, write: fn(usize) -> String| (0..count).map(write).collect::<String>();
    let row = |count, holder: (&str, &str), expected| {
        let c = fields(count, |at| format!("int *f{at};"));
        let rust = fields(count, |at| format!("f{at}: *mut i32,"));
        format!(
            "struct r@ {{ {c} }}; {} ¦ #[repr(C)] struct Inner@ {{ {rust} }} {} ¦ {expected}\n",
            holder.0, holder.1
        )
    };
    let passed = ("void it@(struct r@);", "import!(fn it@(_: Inner@));");
    let held = ("union it@ { struct r@ a; };", "#[repr(C)] union it@ { a: Inner@ }");
    let most = layout_compare::limits::INTERFACE_PARTS;
    let rows = [
        row(most - 1, passed, "ok"),
        row(most, passed, "unresolved"),
        row(most, held, "ok"),
        row(most + 1, held, "unresolved"),
    ];
    assert_outcomes(X86_64, &rows.concat());
}

#[test]
#[ignore = "needs libclang"]
fn pointers_that_nest_too_deep_are_unresolved() {
    let row = |levels: usize, (c, rust): (&str, &str), expected| {
        let aliases: String = (0..levels).map(|at| format!("type P{}x@ = *mut P{at}x@;", at + 1)).collect();
        let stars = "*".repeat(levels);
        format!(
            "void it@({c} {stars}); ¦ type P0x@ = {rust}; {aliases} import!(fn it@(_: P{levels}x@)); ¦ {expected}\n"
        )
    };
    let most = layout_model::limits::C_NESTING + 1;
    let rows = [
        row(most, ("int", "i32"), "ok"),
        row(most, ("long", "i64"), "ok"),
        row(most + 1, ("short", "i16"), "unresolved"),
    ];
    assert_outcomes(X86_64, &rows.concat());
}

#[test]
#[ignore = "needs libclang"]
fn a_static_that_is_too_complex_to_compare_is_unresolved() {
    let count = layout_compare::limits::COMPARE_STEPS.isqrt();
    let c: String = (0..2 * count).map(|at| format!("char a{at};")).collect();
    let rust: String = (0..count).map(|at| format!("b{at}: [u8; 2],")).collect();
    let row = format!(
        "extern struct {{ {c} }} it@; ¦ #[repr(C)] struct R@ {{ {rust} }} import!(static mut it@: R@); ¦ unresolved"
    );
    assert_outcomes(X86_64, &row);
}

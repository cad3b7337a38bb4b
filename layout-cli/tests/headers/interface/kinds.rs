//! Each kind of fault, beside its right mirror, through `check` and through a pin file.

use std::collections::BTreeSet;

use testkit::scratch::Scratch;

use crate::project::*;

const TARGETS: &str =
    "-t x86_64-unknown-linux-gnu -t i686-pc-windows-msvc -t s390x-unknown-linux-gnu -t aarch64-apple-darwin";

/// C ¦ right Rust ¦ the text that makes it wrong ¦ its replacement ¦ the item ¦ the cause, with `?` if
/// only `strict` fails it ¦ how the targets start on which it is wrong, unless it is on all.
const CASES: &str = r#"
int open_it(long n); ¦ extern "C" { fn open_it(n: c_long) -> c_int; } ¦ c_long ¦ i64 ¦ open_it ¦ size ¦ i686
void scale(double by); ¦ unsafe extern "C-unwind" { pub safe fn scale(by: f64); } ¦ f64 ¦ u64 ¦ scale ¦ kind ¦
void small(signed char by); ¦ extern { fn small(by: i8); } ¦ i8 ¦ u8 ¦ small ¦ sign ¦
void wide(int by); ¦ extern "C" { fn wide(by: i32); } ¦ i32 ¦ u32 ¦ wide ¦ sign ¦ s390x
int say(const char *, ...); ¦ extern "C" { fn say(_: *const c_char, ...) -> c_int; } ¦ , ... ¦  ¦ say ¦ variadic ¦
void two(int a, int b); ¦ extern "C" { fn two(a: i32, #[cfg(all())] b: i32); } ¦ all() ¦ any() ¦ two ¦ parameters ¦
int status(void); ¦ extern "C" { fn status() -> c_int; } ¦ -> c_int ¦  ¦ status ¦ result ¦
void SYSTEM hook(int); ¦ extern "system" { fn hook(_: i32); } ¦ system ¦ C ¦ hook ¦ convention ¦ i686
void old(void); void newer(void);⏎#define old newer ¦ extern "C" { #[cfg_attr(all(), link_name = concat!("new", "er"))] fn old(); } ¦ all() ¦ any() ¦ old ¦ symbol ¦
void late(void); void late(void) __asm__("later"); ¦ extern "C" { #[link_name = "\u{1}later"] fn late(); } ¦ later ¦ late ¦ late ¦ symbol ¦
static inline int quick(void) { return 1; } ¦ pub extern "C" fn quick() -> i32 { 1 } ¦ pub ¦ #[no_mangle] ¦ quick ¦ symbol ¦
#define twice(x) ((x) * 2) ¦ fn twice(x: i32) {} ¦ fn twice(x: i32) {} ¦ extern "C" { fn twice(x: i32); } ¦ twice ¦ symbol ¦
void made(float); ¦ macro_rules! bind { ($t:ty) => { fn made(x: $t); } } extern "C" { bind!(f32); } ¦ f32 ¦ f64 ¦ made ¦ size ¦
struct pool; void pool_free(struct pool *); ¦ struct Pool(String); impl Pool { #[unsafe(export_name = "pool_free")] extern "C" fn free(it: Option<Box<Self>>) {} } ¦ extern "C" ¦  ¦ free ¦ convention ¦
_Noreturn void die(void); void live(void); ¦ extern "C" { fn die() -> !; fn live(); } ¦ live() ¦ live() -> ! ¦ live ¦ noreturn? ¦
void fill(char *to); ¦ extern "C" { fn fill(to: *mut c_char); } ¦ *mut ¦ *const ¦ fill ¦ const? ¦
void count(long long *n); ¦ extern "C" { fn count(n: &mut i64); } ¦ i64 ¦ i32 ¦ count ¦ size ¦
struct db; void db_open(struct db **); ¦ enum db {} extern "C" { fn db_open(_: *mut *mut db); } ¦ *mut *mut ¦ *mut ¦ db_open ¦ indirection ¦
void each(void (*)(int)); ¦ extern "C" { fn each(_: Option<extern "C" fn(i32)>); } ¦ Option<extern "C" fn(i32)> ¦ *mut c_void ¦ each ¦ pointee ¦
struct in { int a; }; struct out { int a; }; void put(struct out *); ¦ #[repr(C)] struct In { a: i32 } #[repr(C)] struct Out { a: i32 } extern "C" { fn put(_: *mut Out); } ¦ mut Out ¦ mut In ¦ put ¦ another-record? ¦
void text(const char *); ¦ extern "C" { fn text(_: *const c_char); } ¦ *const c_char ¦ &str ¦ text ¦ undefined ¦
struct v2 { float x, y; }; void go(struct v2); ¦ #[repr(C)] struct V2 { x: f32, y: f32 } #[repr(C)] struct Flat { xy: [f32; 2] } extern "C" { fn go(_: V2); } ¦ : V2 ¦ : Flat ¦ go ¦ by-value ¦
unsigned char id(void); ¦ #[repr(transparent)] struct Byte(u8); extern "C" { fn id() -> Byte; } ¦ transparent ¦ C ¦ id ¦ wrapper ¦ i686 s390x
typedef union { int *a; long *b; } either __attribute__((transparent_union)); void any(either); ¦ extern "C" { fn any(_: *mut c_long); } ¦ *mut c_long ¦ f64 ¦ any ¦ kind ¦
struct ops { int tag; struct { int (*run)(void *, long); } all[2]; }; ¦ #[repr(C)] struct ops { tag: i32, all: [One; 2] } #[repr(C)] struct One { run: Option<extern "C" fn(*mut c_void, c_long) -> i32> } ¦ c_long ¦ i16 ¦ One ¦ size ¦
struct table { void (*all[2])(int); }; ¦ #[repr(C)] struct table { one: extern "C" fn(i32), two: extern "C" fn(c_int) } ¦ c_int ¦ i64 ¦ table ¦ size ¦
typedef void (*alarm)(int); ¦ #[repr(C)] struct alarm(extern "C" fn(i32)); ¦ i32 ¦ f32 ¦ alarm ¦ kind ¦
static const short PRIMES[] = {2, 3}; ¦ const PRIMES: [i16; 2] = [2, 3]; ¦ 3 ¦ 5 ¦ PRIMES ¦ value ¦
typedef void visit(int); ¦ type visit = Option<extern "C" fn(i32)>; ¦ i32 ¦ f32 ¦ visit ¦ kind ¦
typedef unsigned long ticks; ¦ type Ticks = c_ulong; ¦ c_ulong ¦ u32 ¦ Ticks ¦ size ¦ x86_64 s390x aarch64
extern const char banner[]; ¦ extern "C" { static banner: [c_char; 0]; } ¦ [c_char; 0] ¦ *const c_char ¦ banner ¦ kind ¦
extern int table[4]; ¦ extern "C" { static mut table: [i32; 4]; } ¦ 4 ¦ 5 ¦ table ¦ length ¦
extern int level; ¦ #[no_mangle] static mut level: i32 = 0; ¦ mut ¦  ¦ level ¦ mutability ¦
extern _Thread_local int mine; ¦ const _: () = (); ¦ const _: () = (); ¦ extern "C" { static mut mine: i32; } ¦ mine ¦ thread-local ¦
#define REQUEST (sizeof(long) << 16 | 7) ¦ const fn request<T>(n: u32) -> u32 { let size = size_of::<T>() as u32; size << 16 | n } const REQUEST: usize = request::<c_long>(7) as _; ¦ c_long ¦ i64 ¦ REQUEST ¦ value ¦ i686
#define ALL_SET 0xffffffffu ¦ const ALL_SET: u32 = !0; ¦ u32 ¦ i32 ¦ ALL_SET ¦ wrapped? ¦
#define HIGH 0x100000001ull ¦ const HIGH: u64 = (1u64 << 32 | 1) as _; ¦ : u64 ¦ : u32 ¦ HIGH ¦ value ¦
#define FAILED ((void *)-1) ¦ const FAILED: *mut c_void = !0 as *mut c_void; ¦ !0 ¦ 0xffff ¦ FAILED ¦ value ¦
#define TENTH (1 / 10.0) ¦ const TENTH: f64 = 1.0 / 10.0; ¦ f64 ¦ f32 ¦ TENTH ¦ rounded? ¦
#define SPLIT "a\0" "\xff\"" ¦ const SPLIT: &[u8] = b"a\0\xff\"\0"; ¦ xff ¦ xfe ¦ SPLIT ¦ value ¦
#define NAMES "a\0b\0" ¦ const NAMES: &str = "a\0b\0"; ¦ b\0 ¦ b ¦ NAMES ¦ value ¦
#define LIST "a\0" ¦ const LIST: *const u8 = b"a\0\0".as_ptr(); ¦ \0\0 ¦ \0 ¦ LIST ¦ value ¦
#define MAGIC "ab\0" ¦ const MAGIC: [u8; 3] = *b"ab\0"; ¦ b\0 ¦ bc ¦ MAGIC ¦ value ¦
static const char *const TITLE = "é"; ¦ const TITLE: *const c_char = c"é".as_ptr(); ¦ c"é".as_ptr() ¦ "é".as_ptr().cast() ¦ TITLE ¦ value ¦
#define WIDE_NAME u"ā😀" ¦ const WIDE_NAME: &str = "ā😀"; ¦ ā ¦ a ¦ WIDE_NAME ¦ value ¦
struct key { short a; char b[2]; float c; }; static const struct key KEY = {1, {2, 3}, 0.5}; ¦ #[repr(C)] struct key { a: i16, b: [c_char; 2], c: f32 } const KEY: key = key { a: 1, b: [2, 3], c: 0.5 }; ¦ 2, 3 ¦ 3, 2 ¦ KEY ¦ value ¦
enum mode { MODE_READ = 1, MODE_WRITE, NUM_MODES }; ¦ #[repr(transparent)] struct Mode(u32); impl Mode { const WRITE: Self = Self(2); } ¦ (2) ¦ (3) ¦ Mode::WRITE ¦ value ¦
enum level { LEVEL_LOW, LEVEL_HIGH = 7 }; ¦ #[repr(transparent)] struct Level(u32); macro_rules! high { () => { const HIGH: Self = Self(7); } } impl Level { high!(); } ¦ (7) ¦ (8) ¦ Level::HIGH ¦ value ¦
enum shade { SHADE_DARK, SHADE_PALE = 5 }; ¦ #[repr(u32)] enum Shade { Dark, Pale = 5 } ¦ = 5 ¦  ¦ Shade ¦ value ¦
enum step { first, last }; ¦ #[repr(C)] enum step { first, last } ¦ , last ¦  ¦ step ¦ missing-enumerator? ¦
#define SIDE_LEFT 4 ¦ #[repr(u8)] enum Side { Left = 4 } ¦ 4 ¦ 2 ¦ Side ¦ value ¦
"#;

fn cases() -> Vec<[&'static str; 7]> {
    CASES
        .trim()
        .lines()
        .map(|line| line.split('¦').map(str::trim).collect::<Vec<_>>().try_into().unwrap())
        .collect()
}

/// The header, and the right or the wrong Rust.
fn sources(is_wrong: bool) -> (String, String) {
    let system = "#ifdef _WIN32\n#define SYSTEM __stdcall\n#else\n#define SYSTEM\n#endif\n";
    let header: String = cases().iter().map(|case| case[0].replace('⏎', "\n") + "\n").collect();
    let rust = |[_, right, from, to, ..]: [&str; 7]| if is_wrong { right.replacen(from, to, 1) } else { right.into() } + "\n";
    (
        format!("{system}{header}"),
        format!(
            "#![allow(warnings)]\nuse core::ffi::*;\n{}",
            cases().into_iter().map(rust).collect::<String>()
        ),
    )
}

#[test]
#[ignore = "needs libclang"]
fn check_finds_each_fault_on_its_targets_and_none_in_the_right_mirror() {
    let (header, right) = sources(false);
    let project = Project::pair(&right, &header);
    project
        .check(&format!("--all --strict {TARGETS}"))
        .exits(0)
        .prints("8 unmatched, 0 unresolved, 8 skipped");
    project.write("lib.rs", sources(true).1);
    for report in project.check(&format!("--all --format json {TARGETS}")).exits(1).targets() {
        let triple = report["target"].as_str().unwrap();
        let found = |list: &str, mark: &str| {
            let firsts = report[list].as_array().unwrap().iter().filter(|it| it["first"] == true);
            firsts
                .map(|it| format!("{} {}{mark}", it["item"].as_str().unwrap(), it["cause"].as_str().unwrap()))
                .collect::<BTreeSet<_>>()
        };
        let mut found = &found("mismatches", "") | &(&found("warnings", "?") | &found("notes", "?"));
        // Where the call is the same, another sign is only a warning, and a wrapper only a note.
        found.remove("wide sign?");
        found.remove("id wrapper?");
        let here =
            cases().into_iter().filter(|case| case[6].split(' ').any(|start| triple.starts_with(start)));
        let expected: BTreeSet<_> = here.map(|case| format!("{} {}", case[4], case[5])).collect();
        assert_eq!(found.symmetric_difference(&expected).collect::<Vec<_>>(), [""; 0], "on {triple}");
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_pin_file_stops_the_build_at_each_fault() {
    let project = Project::pair("", &sources(false).0);
    let pins = project.run(&format!("pin --all --header api.h -o - {TARGETS}")).exits(0).stdout;
    assert!(pins.parse::<toml::Table>().unwrap()["version"].as_integer() == Some(3));
    let build = |is_wrong, keys: &str| {
        let source = format!("mod ffi;\ntarget_layout::assert_layout!(mod ffi, pins = \"abi.toml\"{keys});");
        Scratch::new(&source)
            .edition("2021")
            .file("src/ffi.rs", sources(is_wrong).1)
            .file("abi.toml", &pins)
            .check()
    };
    build(false, ", strict").assert_passed();
    for keys in ["", ", strict"] {
        let errors = build(true, keys).errors();
        for [.., item, cause, only_on] in cases() {
            let is_about = |error: &&String| {
                [format!("`{item}`"), format!("`{item}::")]
                    .iter()
                    .any(|it| error.lines().next().unwrap().contains(it))
            };
            let own: String = errors.iter().filter(is_about).cloned().collect();
            assert_eq!(own.is_empty(), cause.ends_with('?') && keys.is_empty(), "{item}: {errors:#?}");
            assert!(only_on.split(' ').all(|start| own.contains(start)), "{own}");
        }
    }
}

//! Asks rustc and clang for every fact in the table.

use std::process::Command;

use testkit::process::stdout_of;
use testkit::{clang, parallel_map, rustc};

/// Each `Storage` of `layout-core`, in order, in Rust and in C.
const STORAGE: [(&str, &str); 15] = [
    ("u8", "__UINT8_TYPE__"),
    ("u16", "__UINT16_TYPE__"),
    ("u32", "__UINT32_TYPE__"),
    ("u64", "__UINT64_TYPE__"),
    ("u128", "int128"),
    ("f32", "float"),
    ("f64", "float64"),
    ("*const u8", "pointer"),
    ("c_int", "int"),
    ("c_long", "long"),
    ("c_double", "double"),
    ("Vector<2>", "vector8"),
    ("Vector<4>", "vector16"),
    ("Vector<8>", "vector32"),
    ("Vector<16>", "vector64"),
];
pub const POINTER: usize = 7;

/// A scalar that the target's C lacks is a `char` here, so its size differs from Rust's.
const C_PROBES: &str = r#"
#ifdef __SIZEOF_INT128__
typedef __int128 int128;
#else
typedef char int128;
#endif
#if __SIZEOF_DOUBLE__ == 8
typedef double float64;
#else
typedef char float64;
#endif
typedef void *pointer;
/* x86's intrinsics headers state each vector's alignment; other targets' leave it to the compiler. */
#if defined __i386__ || defined __x86_64__
#define VECTOR(n) typedef float vector##n __attribute__((vector_size(n), aligned(n)));
#else
#define VECTOR(n) typedef float vector##n __attribute__((vector_size(n)));
#endif
VECTOR(8) VECTOR(16) VECTOR(32) VECTOR(64)
enum narrow { NARROW };
enum wide { WIDE = 0x100000000 };
struct empty { char none[0]; };
struct __attribute__((aligned(64))) aligned { char byte; };
#pragma pack(push, 1)
struct packed_aligned { struct aligned member; };
#pragma pack(pop)
"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub size: u64,
    pub align: u64,
    pub leading_align: u64,
    pub required_align: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rules {
    pub storage: Vec<Row>,
    pub enum_size: u64,
    /// A variant of `WideEnums`.
    pub wide_enums: &'static str,
    pub empty_size: u64,
    pub align_beats_pack: bool,
    pub char_is_signed: bool,
}

pub struct Target {
    pub triple: String,
    pub datalayout: String,
    /// `name` and `name=value`, without quotes.
    pub cfg: Vec<String>,
    pub clang_args: Vec<String>,
    pub rustc: Rules,
    pub c: Rules,
}

pub fn all_targets() -> Vec<Target> {
    let ffi = rustc::core_ffi_source();
    let triples: Vec<&String> = rustc::target_specs().keys().collect();
    parallel_map(&triples, |triple| {
        let rustc = rustc_rules(triple, &ffi);
        Target {
            triple: (*triple).clone(),
            datalayout: rustc::target_specs()[*triple]["data-layout"].as_str().unwrap_or_default().into(),
            cfg: cfg(triple),
            clang_args: clang::target_args(triple).unwrap_or_default(),
            c: c_rules(triple, &rustc).unwrap_or_else(|| Rules { wide_enums: "Widen", ..rustc.clone() }),
            rustc,
        }
    })
}

/// rustc's version, and clang's major version: its patch releases do not change an ABI.
pub fn compiler_versions() -> String {
    let rustc = stdout_of(Command::new("rustc").arg("--version"));
    let clang = stdout_of(clang::clang().arg("-dumpversion"));
    let rustc = rustc.split(' ').nth(1).unwrap_or_default();
    format!("rustc {rustc} and clang {}", clang.split('.').next().unwrap_or_default())
}

fn cfg(triple: &str) -> Vec<String> {
    let printed = stdout_of(Command::new("rustc").arg("--print=cfg").args(rustc::target_args(triple)));
    printed.lines().filter(|line| *line != "debug_assertions").map(|line| line.replace('"', "")).collect()
}

fn rustc_rules(triple: &str, ffi: &str) -> Rules {
    let source = format!(
        "{ffi}\n#[repr(simd)] struct Vector<const N: usize>([f32; N]);\n#[repr(C)] enum Narrow {{ A }}"
    );
    let probes: Vec<String> =
        STORAGE.iter().map(|row| row.0).chain(["Narrow", "c_char"]).map(Into::into).collect();
    let dumps = rustc::dumps(triple, &source, &probes);
    let row = |dump: &String| {
        let testkit::Measured { size, align, .. } = rustc::parse_dump(dump);
        Row { size, align, leading_align: align, required_align: 1 }
    };
    Rules {
        storage: dumps[..STORAGE.len()].iter().map(row).collect(),
        enum_size: row(&dumps[STORAGE.len()]).size,
        wide_enums: "WrapToIsize",
        empty_size: 0,
        align_beats_pack: false,
        char_is_signed: dumps[STORAGE.len() + 1].contains("layout_of(i8)"),
    }
}

fn c_rules(triple: &str, rustc: &Rules) -> Option<Rules> {
    let mut source = C_PROBES.to_owned();
    let mut expressions = Vec::new();
    for (index, (_, ty)) in STORAGE.iter().enumerate() {
        source += &format!("struct leading{index} {{ {ty} first; char byte; }};\n");
        source +=
            &format!("#pragma pack(push, 1)\nstruct packed{index} {{ {ty} member; }};\n#pragma pack(pop)\n");
        expressions.extend([
            format!("sizeof({ty})"),
            format!("_Alignof({ty})"),
            format!("sizeof(struct leading{index}) - sizeof({ty})"),
            format!("_Alignof(struct packed{index})"),
        ]);
    }
    let quirks = [
        "sizeof(enum narrow)",
        "sizeof(enum wide)",
        "sizeof(struct empty)",
        "_Alignof(struct packed_aligned)",
        "(char)-1 < 0",
    ];
    expressions.extend(quirks.map(String::from));
    let values: Vec<u64> =
        clang::values(triple, &[], &source, &expressions)?.into_iter().map(i64::cast_unsigned).collect();
    let (rows, quirks) = values.split_at(4 * STORAGE.len());
    let storage = rows.chunks(4).zip(&rustc.storage).map(|(row, rust)| match row[0] {
        1 => *rust,
        size => Row { size, align: row[1], leading_align: row[2], required_align: row[3] },
    });
    Some(Rules {
        storage: storage.collect(),
        enum_size: quirks[0],
        wide_enums: if quirks[1] < 8 { "Truncate" } else { "Widen" },
        empty_size: quirks[2],
        align_beats_pack: quirks[3] > 1,
        char_is_signed: quirks[4] == 1,
    })
}

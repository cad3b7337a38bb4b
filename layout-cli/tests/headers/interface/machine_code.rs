//! Whether rustc and clang make the same call, by the code of one back end.
//!
//! For each scalar that crosses the call, each compiler writes a function that copies one byte of it
//! to a global. Where the two functions come out alike, the scalar is in the same place.

use std::collections::{BTreeMap, BTreeSet};

use testkit::process::{limited, stdout_with_input};
use testkit::{clang, rustc};

/// The least of `core` that calls need.
const NO_CORE: &str = r#"#![feature(no_core, lang_items, auto_traits)] #![no_core] #![allow(warnings)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
#[lang = "freeze"] unsafe auto trait Freeze {}
#[lang = "unpin"] auto trait Unpin {}
#[lang = "drop_in_place"] unsafe fn drop_in_place<T>(_: *mut T) {}
macro_rules! copy { ($($ty:ty)*) => { $(impl Copy for $ty {})* } }
copy!(u8 i8 u16 i16 u32 i32 u64 i64 usize f32 f64 bool *mut u8);
impl<T: Copy, const N: usize> Copy for [T; N] {}
#[repr(C)] struct At<const N: usize> { before: [u8; N], byte: u8 }
extern "C" { static mut out: u8; }
"#;

/// How some triples start, a load, and the load of its first byte.
const LOADS: [(&str, &str, &str); 8] = [
    ("aarch64-", "ldr x", "ldrb w"),
    ("aarch64-", "ldr w", "ldrb w"),
    ("aarch64-", "ldrh w", "ldrb w"),
    ("armv7", "ldr r", "ldrb r"),
    ("riscv", "ld a", "lbu a"),
    ("riscv", "lw a", "lbu a"),
    ("loongarch", "ld.d $a", "ld.b $a"),
    ("loongarch", "ld.w $a", "ld.b $a"),
];

/// One function, in C and in Rust.
pub struct Call {
    /// With the one under test last, unless that is the result.
    pub parameters: [Vec<String>; 2],
    pub result: Option<[String; 2]>,
    /// The paths of the scalars in C's type under test: `.f0[1]`.
    pub scalars: Vec<String>,
}

impl Call {
    /// `long name(int a0)` and `fn name(a0: i32) -> i64`.
    pub fn heads(&self, name: &str) -> [String; 2] {
        let list = |side: usize, write: fn(usize, &String) -> String| {
            self.parameters[side]
                .iter()
                .enumerate()
                .map(|(at, ty)| write(at, ty))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let [c, rust] = self.result.clone().unwrap_or(["void".into(), "()".into()]);
        let in_c = Some(list(0, |at, ty| format!("{ty} a{at}"))).filter(|it| !it.is_empty());
        [
            format!("{c} {name}({})", in_c.unwrap_or("void".into())),
            format!("fn {name}({}) -> {rust}", list(1, |at, ty| format!("a{at}: {ty}"))),
        ]
    }
}

/// For each call that differs, by its index, how. `types` has the definitions in C and in Rust.
pub fn differences(triple: &str, types: &[String; 2], calls: &[&Call]) -> BTreeMap<usize, String> {
    differences_with(triple, ["", "C"], types, calls)
}

/// The same for a convention, as C's attribute and Rust's name for it.
pub fn differences_with(
    triple: &str,
    [attribute, convention]: [&str; 2],
    types: &[String; 2],
    calls: &[&Call],
) -> BTreeMap<usize, String> {
    let attribute = format!("__attribute__(({attribute}))");
    let tested = |call: &Call| {
        call.result.as_ref().map_or_else(|| call.parameters[0].last().unwrap().clone(), |it| it[0].clone())
    };
    let offset = |call: &Call, path: &String| match path.strip_prefix('.') {
        Some(path) => format!("__builtin_offsetof({}, {path})", tested(call)),
        None => "0".into(),
    };
    let asked: Vec<_> =
        calls.iter().flat_map(|call| call.scalars.iter().map(|path| offset(call, path))).collect();
    let mut offsets = clang::values(triple, &[], &types[0], &asked).unwrap().into_iter();
    let mut c = format!("extern char out;\n{}", types[0]);
    let mut rust = format!("{NO_CORE}{}", types[1]);
    for (index, call) in calls.iter().enumerate() {
        let [c_head, rust_head] = call.heads(&format!("d{index}"));
        c += &format!("{attribute} {c_head};\n");
        rust += &format!("extern \"{convention}\" {{ {rust_head}; }}\n");
        for at in offsets.by_ref().take(call.scalars.len()).collect::<BTreeSet<_>>() {
            let name = format!("p{index}_{at}");
            let ([c_head, rust_head], value, [c_first, rust_first]) = match &call.result {
                Some([ty, _]) => (
                    [format!("void {name}(void)"), format!("fn {name}()")],
                    "r".into(),
                    [format!("{ty} r = d{index}();"), format!("let r = d{index}();")],
                ),
                None => (call.heads(&name), format!("a{}", call.parameters[0].len() - 1), Default::default()),
            };
            c += &format!("{attribute} {c_head} {{ {c_first} out = ((char *)&{value})[{at}]; }}\n");
            rust += &format!(
                "#[no_mangle] unsafe extern \"{convention}\" {rust_head} {{ {rust_first} out = (*(&raw const {value} as *const At<{at}>)).byte; }}\n"
            );
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let flags = "- --edition=2021 --crate-type=lib --emit=llvm-ir=- -Cpanic=abort -Cdebug-assertions=off -Ccodegen-units=1";
    let mut rustc = rustc::unstable_rustc();
    let rust = stdout_with_input(
        rustc.args(flags.split(' ')).args(rustc::target_args(triple)).current_dir(directory.path()),
        &rust,
    );
    let flags = "-xc -ffreestanding -w -S -emit-llvm -o - -";
    let c = stdout_with_input(
        clang::clang().args(clang::target_args(triple).unwrap()).args(flags.split(' ')),
        &c,
    );
    let header: String =
        rust.lines().filter(|line| line.starts_with("target ")).map(|line| format!("{line}\n")).collect();
    let [ours, theirs] = [&rust, &c].map(|ir| probes(triple, &header, ir));
    assert!(!ours.is_empty() && ours.keys().eq(theirs.keys()), "{triple}");
    let word =
        rustc::target_specs()[triple]["target-pointer-width"].to_string().trim_matches('"').parse().unwrap();
    let mut found = BTreeMap::new();
    for ((name, ours), theirs) in ours.iter().zip(theirs.values()) {
        let index = name[1..].split('_').next().unwrap().parse::<usize>().unwrap();
        let symbol = if calls[index].result.is_some() { format!("@d{index}(") } else { format!("@{name}(") };
        let [(in_rust, our_bits), (in_c, their_bits)] =
            [&rust, &c].map(|ir| extension(ir, &symbol, calls[index].result.is_some(), word));
        let is_extended_otherwise = match in_rust.zip(in_c) {
            // 0 and 1 extend alike either way.
            Some((a, b)) => a != b && our_bits != Some(1) && their_bits != Some(1),
            // x86-64 and AArch64 have them disagree with no effect on the code.
            None => in_rust != in_c && !triple.starts_with("x86_64") && !triple.starts_with("aarch64"),
        };
        // clang's copy of one `i1` goes through memory, and in wasm a value has no other place to be.
        let is_one_bit =
            triple.starts_with("wasm") && matches!(our_bits, Some(1 | 8)) && their_bits == Some(1);
        let is_in_place = is_one_bit
            || ours.code == theirs.code
            || (!ours.places.is_empty() && ours.places == theirs.places);
        if is_extended_otherwise || !is_in_place {
            found.insert(index, format!("{name}: rustc {in_rust:?} {ours:?}, clang {in_c:?} {theirs:?}"));
        }
    }
    found
}

/// How a function's result, or else its last parameter, is extended to fill a register of `word` bits, and its own bits.
fn extension(ir: &str, symbol: &str, is_result: bool, word: u32) -> (Option<&'static str>, Option<u32>) {
    // Windows's conventions decorate a name: `@"\01@d0@4"(` is `@d0(`.
    let plain = |line: &str| match line
        .split_once("@\"")
        .and_then(|(start, rest)| Some((start, rest.split_once('"')?)))
    {
        Some((start, (name, end))) => format!("{start}@{}{end}", undecorated(name)),
        None => line.into(),
    };
    let mut heads = ir.lines().filter(|line| line.starts_with("de")).map(plain);
    let head = heads.find(|line| line.contains(symbol)).unwrap();
    let part = if is_result { head.split(symbol).next() } else { head.rsplit([',', '@']).next() };
    let bits = part.unwrap().split([' ', '(', ')']).find_map(|it| it.strip_prefix('i')?.parse::<u32>().ok());
    let is_there = |attribute: &&str| part.unwrap().contains(attribute) && bits < Some(word);
    (["signext", "zeroext"].into_iter().find(is_there), bits)
}

#[derive(Debug, Default)]
struct Probe {
    /// Its instructions, sorted.
    code: Vec<String>,
    /// On a little-endian target, the one register that the byte comes from, if it is read from no memory.
    places: BTreeSet<String>,
}

fn probes(triple: &str, header: &str, ir: &str) -> BTreeMap<String, Probe> {
    // Only the calls may differ, so each compiler's attributes and metadata go.
    let mut plain = header.to_owned();
    for line in ir
        .lines()
        .filter(|line| !["target ", "attributes ", "!", ";", "@out "].iter().any(|it| line.starts_with(it)))
    {
        let is_noise =
            |word: &&str| word.starts_with('#') || ["dso_local", "noundef", "unnamed_addr"].contains(word);
        let line = line
            .split(", !")
            .next()
            .unwrap()
            .split(' ')
            .filter(|word| !is_noise(word))
            .collect::<Vec<_>>()
            .join(" ");
        plain += &if line.starts_with("define") { line.replace(") {", ") nounwind {") } else { line };
        plain.push('\n');
    }
    plain += "@out = external dso_local global i8\n";
    let passes =
        "-passes=sroa,gvn,dse,instcombine<no-verify-fixpoint>,sroa,gvn,dse,instcombine<no-verify-fixpoint>";
    let ir = stdout_with_input(limited("opt-22", 300, 8).args(["-S", passes]), &plain);
    let spec = &rustc::target_specs()[triple];
    let model = if spec["os"] == "aix" { "-relocation-model=pic" } else { "-relocation-model=static" };
    let llc = |more: &str| {
        let options = [
            ("cpu", "mcpu"),
            ("features", "mattr"),
            ("llvm-abiname", "target-abi"),
            ("llvm-floatabi", "float-abi"),
        ];
        let options =
            options.iter().filter_map(|(key, flag)| Some(format!("-{flag}={}", spec[key].as_str()?)));
        stdout_with_input(limited("llc-22", 300, 8).args(["-O1", model, more]).args(options), &ir)
    };
    let mut all = BTreeMap::<String, Probe>::new();
    let mut open = None;
    for line in
        llc("-asm-verbose=false").lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
    {
        let label = line.strip_suffix(':').map(undecorated);
        match (label, &open) {
            (Some(name), _) if name.starts_with('p') => open = Some(name.to_owned()),
            (None, Some(name))
                if !line.is_empty() && !line.starts_with(['.', '$', '#', ';']) && !line.contains(" = ") =>
            {
                // Local labels are numbered through the file.
                let words = line.split(' ').filter(|word| !word.contains(".L") && !word.contains("Lloh"));
                all.entry(name.clone()).or_default().code.push(words.collect::<Vec<_>>().join(" "));
            }
            _ => {}
        }
    }
    for Probe { code, .. } in all.values_mut() {
        // MIPS64 may narrow a register before it shifts it.
        let narrowed =
            code.iter().find_map(|line| Some(line.strip_prefix("sll $1, ")?.strip_suffix(", 0")?.to_owned()));
        if let Some(register) = narrowed {
            code.retain(|line| !line.starts_with("sll "));
            code.iter_mut()
                .for_each(|line| *line = line.replace("srl $1, $1", &format!("dsrl $1, {register}")));
        }
        // On AIX a record in a register is also stored to its place on the stack.
        code.retain(|line| spec["os"] != "aix" || !line.starts_with("std "));
        // A little-endian target may load more or less from one address.
        for (_, wide, narrow) in LOADS.iter().filter(|(start, ..)| triple.starts_with(start)) {
            code.iter_mut().for_each(|line| *line = line.replace(wide, narrow));
        }
        code.sort();
    }
    if spec["target-endian"] != "big" && !triple.starts_with("wasm") {
        for function in llc("-stop-after=finalize-isel").split("\nname:").skip(1) {
            let body = function.split("\nbody:").nth(1).unwrap().rsplit("ADJCALLSTACKUP").next().unwrap();
            let words: Vec<_> = body.split([' ', ',', '\n', '.']).collect();
            let copies =
                words.windows(4).filter(|it| it[1] == "=" && it[2] == "COPY" && it[3].starts_with('$'));
            let used = copies.filter(|it| words.contains(&it[0].split(':').next().unwrap()));
            let places: BTreeSet<_> = used.map(|it| whole_register(&it[3][1..])).collect();
            if places.len() == 1 && !body.contains("load ") {
                let name = undecorated(function.split_whitespace().next().unwrap());
                all.get_mut(name).unwrap_or_else(|| panic!("no `{name}` on {triple}")).places = places;
            }
        }
    }
    all
}

/// A function's name, without the quotes, the prefix and the count of bytes that a target may give it.
fn undecorated(symbol: &str) -> &str {
    let name = symbol
        .trim_matches(['"', '\''])
        .trim_start_matches("\\x01")
        .trim_start_matches("\\01")
        .trim_start_matches(['_', '.', '@']);
    name.split('@').next().unwrap()
}

/// One name for all widths of a register.
fn whole_register(name: &str) -> String {
    match name.as_bytes() {
        [b'e', _, b'a'..=b'z'] => format!("r{}", &name[1..]),
        [b'w', b'0'..=b'9'] => format!("x{}", &name[1..]),
        [b'r', b'0'..=b'9', b'd'] => name[..2].into(),
        _ => name.split('_').next().unwrap().into(),
    }
}

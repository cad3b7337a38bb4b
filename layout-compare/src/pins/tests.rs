use layout_model::limits::C_NESTING;
use layout_model::{Layout, LayoutKind};

use super::*;

const SAMPLE: &str = r#"# A comment.
version = 1
clang = "22.1.8"
prefixes = ["Vk"]
targets = [
  "avr-none",
  "msp430-none-elf",
]

[[type]]
id = "struct inner"
names = ["inner"]
targets = ["avr-none"]
kind = "union"
size = 2
align = 1
fields = [
  { name = "a", offset = 0, type = "i16" },
  { name = "b", offset = 0, type = "u16", bit = 7, width = 2 },
]

[[type]]
id = "struct outer_s"
names = ["outer_s", "VkOuter"]
targets = ["avr-none"]
kind = "struct"
size = 14
align = 1
fields = [
  { offset = 0, type = "struct inner" },
  { name = "grid", offset = 2, type = "struct inner[2][3]" },
]

[[type]]
id = "struct outer_s"
names = ["outer_s", "VkOuter"]
targets = ["msp430-none-elf"]
type = "ptr16"
size = 2
align = 2

[end]
"#;

fn error(text: &str) -> PinError {
    PinFile::read(text).err().unwrap_or_else(|| panic!("accepted:\n{text}"))
}

fn layout<'f>(file: &'f PinFile, target: usize, name: &str) -> &'f Layout {
    file.targets[target].c.items.iter().find(|item| item.name == name).unwrap().layout().unwrap()
}

/// All that a file says, in a form that can be compared.
fn read(text: &str) -> String {
    let file = PinFile::read(text).unwrap();
    format!("{:?}", file.targets.iter().map(|pinned| (&pinned.c, &pinned.rules)).collect::<Vec<_>>())
}

#[test]
fn a_type_comes_with_all_that_it_holds_on_each_target() {
    let file = PinFile::read(SAMPLE).unwrap();
    let on_msp430 = layout(&file, 1, "outer_s");
    assert!(on_msp430.pointer().is_some() && on_msp430.align.bytes() == 2);
    let outer = layout(&file, 0, "outer_s");
    let fields = outer.fields()[0].layout.fields().iter().chain(outer.fields());
    let fields: Vec<_> =
        fields.map(|it| (&*it.name, it.start(), it.size.bytes(), it.bits.is_some())).collect();
    assert_eq!(fields, [("a", 0, 2, false), ("b", 0, 2, true), ("", 0, 2, false), ("grid", 2, 12, false)]);
    assert!(matches!(outer.fields()[1].layout.kind, LayoutKind::Array { len: 2, .. }));
    assert_eq!([0, 1].map(|target| file.targets[target].has_type("inner")), [true, false]);
    assert!(file.targets[0].has_type("Outer"));
}

/// A file of today's version, with each kind of table and of type.
const WHOLE: &str = r#"# C's layouts, written by `target-layout pin`. Do not edit.
version = 3
clang = "22.1.8"
targets = [
  "i686-pc-windows-msvc",
  "x86_64-unknown-linux-gnu",
]

[[header]]
path = "../a%22b.h"
digest = "00000000000000ff"

[[settings]]
all = true
strict = true
deny-unmatched = true
prefixes = ["api_"]
cfg-on = ["wide"]
cfg-off = ["feature = %22dlopen%22"]
rules = [
  { rename = "Node.ty", to = "type" },
  { skip = "Old*", reason = "100%25 unused", shared = true },
  { c-is-prefix = "Node" },
]

[[type]]
id = "struct FILE"
names = ["FILE"]
found-as = []
targets = ["i686-pc-windows-msvc"]
kind = "unrecorded"

[[type]]
id = "enum mode"
names = ["mode", "mode_t"]
kind = "enum"
size = 4
align = 4
signed = true
values = [
  "OFF = -1",
  "ON = 0x10",
]

[[type]]
id = "struct node"
names = ["node"]
kind = "struct"
size = 32
align = 8
aligned = true
fields = [
  { name = "next", offset = 0, type = "*mut struct node" },
  { name = "type", offset = 8, type = "u32", bit = 1, width = 3 },
  { name = "grid", offset = 12, type = "[[i8; 2]; 3]" },
  { name = "near", offset = 20, type = "*32/2 mut _" },
  { name = "time", offset = 24, type = "f64/4" },
]

[[alias]]
name = "handler"
type = "*mut noreturn fn(?)"

[[function]]
name = "open"
targets = ["i686-pc-windows-msvc"]
c = "int open(FILE *file, enum mode)"
type = "extern stdcall fn(*mut struct FILE, enum mode) -> i32"
symbol = "_open@8"

[[function]]
name = "print"
type = "fn(*const i8, ...)"

[[static]]
name = "table"
type = "[struct node; 0]"
mutable = true
thread-local = true

[[constant]]
name = "EMPTY"
value = "bytes 01 00"
read-as = "pair"

[[constant]]
name = "NOW"
run-time = "C computes it at run time"

[[constant]]
name = "TEXT"
value = "text8 a%0Aé%FF"

[[unrecorded]]
types = [
  "Node_",
]

[[absent]]
targets = ["x86_64-unknown-linux-gnu"]
values = [
  "open",
]

[end]
"#;

#[test]
#[cfg(feature = "program")]
fn what_is_read_is_written_again_as_it_was() {
    assert_eq!(PinFile::read(WHOLE).unwrap().to_string(), WHOLE);
}

#[test]
fn a_symbol_and_a_pointer_are_the_targets_own_unless_they_are_given() {
    let file = PinFile::read(WHOLE).unwrap();
    let symbol =
        |target: usize| file.targets[target].c.items.iter().find(|it| it.name == "print").unwrap().symbol();
    assert_eq!([symbol(0), symbol(1)], [Some("_print"), Some("print")]);
    assert_eq!([0, 1].map(|target| layout(&file, target, "node").fields()[0].size.bytes()), [4, 8]);
}

#[test]
fn damage_to_todays_version_is_named_with_its_line() {
    let rows = [
        ("*mut struct node", "*mut struct nod", "`struct nod` has no entry"),
        ("*mut struct node", "*struct node", "is no type"),
        ("\"f64/4\"", "\"f128\"", "ends at byte 40"),
        ("f64/4", "f64/3", "is no type"),
        ("\"fn(*const i8, ...)\"", "\"fn(..., i8)\"", "is no type"),
        ("\"bytes 01 00\"", "\"u8 256\"", "`value` is malformed"),
        ("mutable = true", "mutable = 1", "`true` or `false`"),
        ("read-as =", "read-is =", "no key"),
        ("\"../a%22b.h\"", "\"a%2\"", "`path` is malformed"),
        ("\"Node.ty\", to = \"type\"", "\"Node.ty\", to = \"\"", "needs C's name"),
        ("[[alias]]", "[[typedef]]", "is no table"),
        ("[[alias]]", "[[settings]]\n[[alias]]", "two `[[settings]]`"),
        ("width = 3", "width = 0", "bit-field"),
        ("offset = 8, type = \"u32\"", "offset = 1152921504606846976, type = \"u32\"", "bit-field"),
        ("mutable = true", "mutable = fals", "a value"),
        ("mutable = true", "mutable = 2305843009213693952", "too large"),
        ("mutable = true", "mutable = 01", "starts with 0"),
        ("mutable = true", "mutable = [{ a = { b = 1 } }]", "a value"),
        ("\"handler\"", "\"hand\u{85}ler\"", "a closing"),
        ("[[alias]]", "\r[[alias]]", "expected"),
    ];
    for (from, to, cause) in rows {
        let line = WHOLE[..WHOLE.find(from).unwrap()].lines().count()
            + usize::from(WHOLE.contains(&format!("\n{from}")));
        let error = error(&WHOLE.replacen(from, to, 1));
        assert!(error.line == line && error.message.contains(cause), "{to}, line {line}: {error}");
        assert!(error.message.contains("target-layout pin"));
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    assert_eq!(read(&format!("\u{feff}{}", SAMPLE.replace('\n', " \r\n"))), read(SAMPLE));
    assert_eq!(error(&SAMPLE.replace("size = 14", "size = x").replace('\n', "\r\n")).line, 27);
}

#[test]
fn what_a_formatter_rewrote_reads_the_same_or_is_blamed_on_it() {
    let anonymous = r#"offset = 0, type = "struct inner""#;
    let grid = r#"name = "grid", offset = 2, type = "struct inner[2][3]""#;
    let fields = format!("fields = [\n  {{ {anonymous} }},\n  {{ {grid} }},\n]");
    let as_tables =
        format!("[[type.fields]]\n{anonymous}\n\n  [[ type . fields ]]\n{grid}").replace(", ", "\n");
    for text in [
        SAMPLE.replace('"', "'"),
        SAMPLE.replace(" = ", "=").replace("[[type]]", "\t[[ type ]]").replace("[end]", "[ end ]"),
        SAMPLE.replace("size =", "\"size\" ="),
        SAMPLE.replace("{ ", "{\n    ").replace(" }", ",\n  }"),
        SAMPLE.replace("version = 1\n", "").replacen("[[type]]", "version = 1\n[[type]]", 1),
        SAMPLE.replace(&fields, &format!("fields = [{{{grid}}}, {{{anonymous}}}]")),
        SAMPLE.replace(&fields, &as_tables),
    ] {
        assert_ne!(text, SAMPLE);
        assert_eq!(read(&text), read(SAMPLE), "{text}");
    }
    for text in [
        SAMPLE.replace("[end]\n", "").replacen("[[type]]", "[end]\n[[type]]", 1),
        SAMPLE.replace("[end]\n", "").replacen("[[type]]", "end = {}\n[[type]]", 1),
        SAMPLE.replacen("[[type]]", "type = [{ id = \"a\", names = [\"a\"] }]\n[[type]]", 1),
        SAMPLE.replace("size = 14", "size = 1_4"),
        SAMPLE.replace("grid", "gr\\u0069d"),
    ] {
        assert!(error(&text).message.contains("formatter"), "{text}");
    }
}

#[test]
fn damage_is_named_with_its_line() {
    let rows = [
        ("version = 1", "version = 4\n???", 2, "upgrade"),
        ("version = 1", "version = 0", 2, "starts with its version"),
        ("[end]", "[[form]]\n[end]", 42, "no table of version 1"),
        ("[end]", "[[item]]\n[end]", 42, "no table of version 1"),
        ("[end]", "[[rule]]\n[end]", 42, "no table of version 1"),
        ("version = 1\n", "", 1, "starts with its version"),
        ("\"avr-none\",\n  ", "\"avr-nine\",\n  ", 5, "did you mean `avr-none`"),
        ("\"msp430-none-elf\",\n", "\"avr-none\",\n", 5, "each once"),
        ("size = 14", "size = 13", 31, "ends at byte 14"),
        ("size = 14", "size = 014", 27, "starts with 0"),
        ("size = 14", "size = 99999999999999999999", 27, "too large"),
        ("size = 14", "size = -1", 27, "expected a value"),
        ("size = 14", "size = \"14\"", 27, "must be a number"),
        ("size = 14", "size = 14 15", 27, "the end of the line"),
        ("size = 14", "size = 14\nsize = 14", 28, "twice"),
        ("size = 14", "size = 14\nsizes = 14", 28, "no key"),
        ("size = 14\n", "", 22, "`size` is missing"),
        ("size = 14", "<<<<<<< HEAD\nsize = 14", 27, "merge conflict"),
        ("align = 2", "align = 3", 40, "power of two"),
        ("\"union\"", "\"class\"", 14, "`kind`"),
        ("\"grid\"", "\"gr\\u0069d\"", 31, "a closing"),
        ("bit = 7", "bit = 8", 19, "bit-field"),
        ("[2][3]", "[2][x]", 31, "array length"),
        ("[2][3]", "[2000000000000][2000000000000]", 31, "too large"),
        ("\"i16\"", "\"i15\"", 18, "has no entry"),
        ("\"i16\"", "\"struct outer_s\"", 22, "holds itself"),
        ("\"ptr16\"", "\"ptr8\"", 34, "has 1 bytes"),
        ("[\"msp430-none-elf\"]", "[\"avr-none\"]", 34, "pinned twice"),
        ("[\"msp430-none-elf\"]", "[\"bpfel-unknown-none\"]", 37, "not among"),
        ("[\"msp430-none-elf\"]", "[]", 37, "empty"),
        ("[\"inner\"]", "[[\"inner\"]]", 12, "expected a value"),
        ("[end]", "[end]\n[end]", 43, "nothing after"),
    ];
    for (from, to, line, cause) in rows {
        let error = error(&SAMPLE.replacen(from, to, 1));
        assert!(error.line == line && error.message.contains(cause), "{to}: {error}");
    }
}

#[test]
fn a_file_cut_short_anywhere_is_an_error() {
    for text in [SAMPLE, WHOLE] {
        for end in (0..text.trim_end().len()).filter(|&end| text.is_char_boundary(end)) {
            assert!(PinFile::read(&text[..end]).is_err(), "cut at {end}");
        }
    }
    assert!(error(SAMPLE.trim_end_matches("[end]\n")).message.contains("cut short"));
}

#[test]
fn nesting_is_bounded_in_either_order() {
    let entry = |n: usize| {
        let inner = if n == 0 { "u8".into() } else { format!("struct t{}", n - 1) };
        format!(
            "[[type]]\nid = \"struct t{n}\"\ntargets = [\"avr-none\"]\ntype = \"{inner}\"\nsize = 1\nalign = 1\n"
        )
    };
    let file =
        |entries: String| format!("version = 1\nclang = \"\"\ntargets = [\"avr-none\"]\n{entries}[end]\n");
    assert!(PinFile::read(file((0..C_NESTING).rev().map(entry).collect())).is_ok());
    assert!(error(&file((0..=C_NESTING + 1).map(entry).collect())).message.contains("nests over"));
    assert!(error(&file((0..20_000).rev().map(entry).collect())).message.contains("nests over"));
}

/// A file of version 2 or 3 with one alias, of this type.
fn alias(version: u8, ty: &str) -> Result<PinFile, PinError> {
    let table =
        if version == 2 { "[[item]]\nid = 'a'\nkind = 'alias'\nc = 'a'" } else { "[[alias]]\nname = 'a'" };
    PinFile::read(format!(
        "version = {version}\nclang = ''\ntargets = ['avr-none']\n{table}\ntype = '{ty}'\n[end]\n"
    ))
}

#[test]
fn nesting_in_one_type_is_bounded_through_each_kind_of_part() {
    let rows = [
        (3, "[", "; 1]"),
        (3, "*mut ", ""),
        (3, "fn(", ")"),
        (3, "fn() -> ", ""),
        (2, "array 1 1 ", ""),
        (2, "ptr16 ", ""),
        (2, "struct 1 1 { a 0 ", " }"),
        (2, "fn C ( ", " ) void"),
        (2, "fn C ( ) ", ""),
    ];
    let check = move || {
        for (version, before, after) in rows {
            let deepest = C_NESTING + usize::from(version == 2);
            let nested =
                |levels| alias(version, &format!("{}u8{}", before.repeat(levels), after.repeat(levels)));
            assert!(nested(deepest).is_ok() && nested(deepest + 1).is_err(), "{before}");
        }
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn nesting_across_entries_is_bounded_through_each_kind_of_part() {
    for (body, levels_each) in [
        ("type = '[struct t#; 1]'", 1),
        ("type = 'struct t#'", 1),
        (
            "kind = 'struct'\nsize = 1\nalign = 1\nfields = [{ name = 'a', offset = 0, type = 'struct t#' }]",
            1,
        ),
        ("type = 'fn(fn(struct t#))'", 2),
    ] {
        let chain = |count: usize| {
            let entry = |n: usize| {
                format!("[[type]]\nid = 'struct t{}'\n{}\n", n + 1, body.replace('#', &n.to_string()))
            };
            let entries: String = (0..count).map(entry).collect();
            let head =
                "version = 3\nclang = ''\ntargets = ['avr-none']\n[[type]]\nid = 'struct t0'\ntype = 'u8'";
            PinFile::read(format!("{head}\n{entries}[end]\n"))
        };
        let most = C_NESTING / levels_each;
        assert!(chain(most).is_ok() && chain(most + 1).is_err(), "{body}");
    }
}

#[test]
#[cfg(feature = "program")]
fn each_flag_and_each_way_to_write_a_value_is_kept() {
    for (from, to) in [
        ("aligned = true", "aligned = true\nclass = true"),
        ("*mut struct node", "*mut nullable struct node"),
        ("\"bytes 01 00\"", "\"u8 0b101\""),
        ("a%0Aé", "a%0A\u{a0}©"),
        ("\"bytes 01 00\"", "\"u8 10\""),
        ("size = 32", "size = 2305843009213693944"),
    ] {
        let text = WHOLE.replace(from, to);
        assert_eq!(PinFile::read(&text).unwrap().to_string(), text);
    }
    assert_eq!(read(&WHOLE.replace("size = 32", "size = 32\nclass = false")), read(WHOLE));
}

#[test]
fn version_2_is_read_with_each_kind_of_entry() {
    let file = PinFile::read(
        "version = 2\nclang = ''\ntargets = ['avr-none']
        [[type]]\nid = 'typedef loose'\nnames = ['loose']\nkind = 'struct'\nsize = 2\nalign = 1
        fields = [{ name = 'p', offset = 0, type = 'ptr16' }]
        [[type]]\nid = 'typedef word'\nnames = ['word']\ntype = 'u16'\nsize = 2\nalign = 2
        [[item]]\nid = 'struct s'\nkind = 'type'\nnames = 's loose'\nc = 'struct s'\ntype = '@s'
        [[item]]\nid = 'word'\nkind = 'alias'\nc = 'typedef unsigned word'\ntype = 'u16'
        [[item]]\nid = 'odd'\nkind = 'alias'\nc = 'odd'\ntype = 'unknown why%20not'
        [[item]]\nid = 'N'\nkind = 'constant'\nc = '#define N 1'\nvalue = 'i16 1'
        [[form]]\nid = 's'\nnames = 's loose'\ntype = 'struct 2 2 { p 0 ptr16 u8 }'
        [[rule]]\nid = 's'\nmember = '*'
        [[rule]]\nid = 's'\nmember = 'p'
        [end]",
    );
    let file = file.unwrap();
    let pinned = &file.targets[0];
    let items: Vec<_> =
        pinned.c.items.iter().map(|it| (&*it.path, &*it.declaration.text, it.other_names.len())).collect();
    let expected = [
        ("struct s", "struct s", 1),
        ("typedef word", "typedef unsigned word", 0),
        ("typedef odd", "odd", 0),
        ("N", "#define N 1", 0),
        ("typedef loose", "typedef loose", 0),
    ];
    assert_eq!(items, expected);
    // A name has its own alignment, and the pointees of the form.
    let loose = layout(&file, 0, "loose");
    let pointee = pinned.c.pointee(loose.fields()[0].layout.pointer().unwrap());
    assert_eq!([loose.align.bytes(), pointee.size.bytes()], [1, 1]);
    assert_eq!(layout(&file, 0, "odd").unresolved().unwrap().reason, "why not");
    let rules: Vec<_> =
        pinned.rules.exceptions.iter().map(|rule| (rule.action.name(), rule.field.as_deref())).collect();
    assert_eq!(rules, [("opaque", None), ("skip", Some("p"))]);
    assert!(pinned.rules.all);
    assert!(alias(2, "enum u8 A 1 }").is_err());
}

#[test]
fn no_array_has_as_many_bytes_as_the_bound_on_sizes() {
    assert!(alias(3, "[[u8; 1152921504606846975]; 2]").is_ok());
    assert!(alias(3, "[[u8; 1152921504606846976]; 2]").unwrap_err().message.contains("too large"));
}

/// Whatever the reader accepts must be safe to compare.
#[test]
fn random_damage_never_panics() {
    let pieces = [
        "0",
        "1",
        "7",
        "2305843009213693951",
        "\"",
        "[",
        "]",
        "[0]",
        "{",
        "}",
        ",",
        "\n",
        "#",
        "é",
        "u0",
        "",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for sample in [SAMPLE, WHOLE].repeat(2500) {
        let mut text: Vec<char> = sample.chars().collect();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..text.len() - 2);
            text.splice(start..start + random.usize(..3), random.choice(pieces).unwrap().chars());
        }
        let text: String = text.into_iter().collect();
        match PinFile::read(&text) {
            Err(error) => assert!((1..=text.lines().count() + 1).contains(&error.line), "{error}"),
            Ok(file) => {
                let intact = PinFile::read(sample).unwrap();
                for pinned in &file.targets {
                    accepted += 1;
                    let report = pinned.compare(&intact.targets[0].c, &pinned.rules);
                    assert!(report.findings().all(|finding| finding.message().contains('`')));
                }
            }
        }
    }
    assert!(accepted > 250, "{accepted}");
}

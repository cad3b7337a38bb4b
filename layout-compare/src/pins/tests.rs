use layout_check::compare::{Kind, first_fault};
use layout_model::limits::C_NESTING;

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
    PinFile::parse(text).err().unwrap_or_else(|| panic!("accepted:\n{text}"))
}

#[test]
fn a_type_comes_with_all_that_it_holds_for_each_layout() {
    let found = PinFile::parse(SAMPLE).unwrap().find("r#outer").unwrap();
    let [avr, msp430] = &found[..] else { panic!("{found:?}") };
    assert_eq!((avr.targets[0].triple(), msp430.targets[0].triple()), ("avr-none", "msp430-none-elf"));
    assert_eq!((msp430.nodes[msp430.root].kind, msp430.nodes[msp430.root].align), (Kind::Pointer, 2));
    let members: Vec<_> = avr.members.iter().map(|it| (it.name, it.offset, it.size, it.bit_field)).collect();
    assert_eq!(members, [("a", 0, 2, false), ("b", 0, 2, true), ("", 0, 2, false), ("grid", 2, 12, false)]);
    assert!(matches!(avr.nodes[avr.members[3].node].kind, Kind::Array { len: 2, .. }));
}

#[test]
fn a_type_that_some_target_lacks_is_an_error() {
    let file = PinFile::parse(SAMPLE).unwrap();
    assert!(file.find("inner").unwrap_err().to_string().contains("no `inner` for msp430-none-elf"));
    assert!(file.find("inmer").unwrap_err().to_string().contains("did you mean `c_name = \"inner\"`"));
    let twins = SAMPLE.replace(r#"["inner"]"#, r#"["outer_s_"]"#);
    assert!(PinFile::parse(&twins).unwrap().find("OuterS").unwrap_err().to_string().contains("could be"));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let read = |text: &str| format!("{:?}", PinFile::parse(text).unwrap().find("outer").unwrap());
    assert_eq!(read(&format!("\u{feff}{}", SAMPLE.replace('\n', " \r\n"))), read(SAMPLE));
    assert_eq!(error(&SAMPLE.replace("size = 14", "size = x").replace('\n', "\r\n")).line, 27);
}

#[test]
fn what_a_formatter_rewrote_reads_the_same_or_is_blamed_on_it() {
    let read = |text: &str| format!("{:?}", PinFile::parse(text).unwrap().find("outer").unwrap());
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
        ("version = 1", "version = 3\n???", 2, "upgrade"),
        ("version = 1\n", "", 1, "starts with `version = 1`"),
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
        ("\"i16\"", "\"i15\"", 18, "no one entry"),
        ("\"i16\"", "\"struct outer_s\"", 22, "holds itself"),
        ("\"ptr16\"", "\"ptr8\"", 38, "ends at byte 1"),
        ("[\"msp430-none-elf\"]", "[\"avr-none\"]", 37, "pinned twice"),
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
    for end in 0..SAMPLE.trim_end().len() {
        assert!(PinFile::parse(&SAMPLE[..end]).is_err(), "cut at {end}");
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
    assert!(PinFile::parse(&file((0..C_NESTING).rev().map(entry).collect())).is_ok());
    assert!(error(&file((0..=C_NESTING).map(entry).collect())).message.contains("nests over"));
    assert!(error(&file((0..20_000).rev().map(entry).collect())).message.contains("nests over"));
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
    let intact = PinFile::parse(SAMPLE).unwrap().find("outer").unwrap().remove(0);
    let mut random = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for _ in 0..5000 {
        let mut text: Vec<char> = SAMPLE.chars().collect();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..text.len() - 2);
            text.splice(start..start + random.usize(..3), random.choice(pieces).unwrap().chars());
        }
        let text: String = text.into_iter().collect();
        match PinFile::parse(&text) {
            Err(error) => assert!((1..=text.lines().count() + 1).contains(&error.line), "{error}"),
            Ok(file) => {
                for pinned in file.find("outer").into_iter().flatten() {
                    accepted += 1;
                    let ours = intact.graph();
                    let theirs = pinned.graph();
                    let fault = first_fault(&ours, intact.root, &theirs, pinned.root);
                    assert!(
                        fault.is_none_or(|fault| fault.message(&ours, &theirs).as_str().starts_with('`'))
                    );
                }
            }
        }
    }
    assert!(accepted > 250, "{accepted}");
}

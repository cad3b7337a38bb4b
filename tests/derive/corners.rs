//! The checks' rarer branches. Each line is one case, as in `verdicts`.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use testkit::scratch::Scratch;

use crate::verdicts::{assert_verdicts, assert_verdicts_of, assert_verdicts_seen};

#[test]
fn expect_names_the_likely_cause() {
    assert_verdicts(
        r#"
        D #[layout(expect(align = 4))] struct Aligned(u32);
        D #[layout(expect(align = 8))] struct Weaker(u32); // is 4-aligned in this build, but `expect` says 8
        D #[layout(expect(size = 12, offsets(a = 0, b = 4)))] struct Last { a: u32, b: u16 } // the last field, `b: u16`, is 2 bytes
        D #[layout(expect(offsets(c = 8, a = 0, b = 4)))] struct Unordered { a: u32, b: u32, c: u32 }
        D #[layout(expect(offsets(a = 4)))] struct First { a: u32 } // it is the first field
        D #[layout(expect(offsets(c = 5)))] struct Long { a: u32, b: u16, c: u8 } // it follows `b: u16`
        D #[layout(expect(offsets(b = 4)))] struct Short { a: u16, b: u16 } // it follows `a: u16`
        D #[layout(expect(offsets(b = 2)))] struct Strict { a: u16, b: u32 } // `u32` is 4-aligned there
        D #[layout(expect(size = 1))] struct Empty {} // is 0 bytes
        "#,
    );
}

#[test]
fn a_difference_is_traced_to_the_type_that_brings_it() {
    assert_verdicts(
        r#"
        D struct Mixed(c_long, u64);
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Unpadded([Mixed; 0], u64);
        D #[layout(target = "armv7-unknown-linux-gnueabihf")] struct Moved(u8, *const u8); // is 8 bytes here and 4 there
        D struct Strictest(u16, u32, u64);
        D #[layout(target = "avr-none")] struct Holder(u8, Strictest); // u64 is 8-aligned here and 1-aligned there
        D #[layout(target = "i686-unknown-linux-gnu")] struct Lengths(u8, [u64; size_of::<usize>()]); // u64 is 8-aligned
        D struct Floats(f32, f32);
        D #[layout(target = "i686-unknown-linux-gnu")] struct Passed(u32, Floats, u64); // a struct of floats
        D #[layout(no_padding)] struct Tail(u64, u16); // ends with 6 bytes of padding
        D #[layout(no_padding)] struct Help(u64, u16); // needs 6 bytes of explicit padding after
        D #[layout(no_padding)] struct Byte(#[layout(opaque)] u8);
        D #[layout(no_padding, expect(target = "x86_64-pc-windows-msvc"))] struct Handle([u8; 0]);
        D #[layout(target = "e-p:32:32")] struct Width(c_long); // does not say how wide `c_long` is
        D #[layout(target = "e-p:32:32")] enum Tag { A } // enum
        D #[layout(expect(target = "msp430-none-elf"))] struct Large(u8, [u8; 40_000]); // `Large::1` is too large
        D #[layout(target = "i686-unknown-linux-gnu")] struct Rows(u64, u32, u64, u8, u8, u8, u8, u8, u8, u8, u8); // …
        "#,
    );
}

#[test]
fn cfg_may_give_a_field_other_parts() {
    assert_verdicts_seen(
        Scratch::new(""),
        r#"
        macro_rules! either { ($name:ident, $here:ty, $there:ty) => { #[cfg(unix)] type $name = $here; #[cfg(windows)] type $name = $there; } }
        #[repr(C)] struct One(u32); #[repr(C)] struct Two(u16, u16); #[repr(C)] struct Nothing {}
        #[repr(C)] struct Ab { a: u16, b: u16 } #[repr(C)] struct Xb { x: u16, b: u16 } #[repr(C)] struct Ba { b: u16, a: u16 }
        either!(A, One, u32); either!(B, u32, One); either!(C, Two, u32); either!(E, u32, Two); either!(F, Two, u64);
        either!(G, Ab, Xb); either!(H, Ab, Ba); either!(I, Nothing, [u8; 0]);
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Wrapped(A, B, I);
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Joined(C); // is made of other parts
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Split(E); // is made of other parts
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Grown(F); // `cfg` gives it another definition
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Renamed(G); // `Renamed::0.a` is field 0 in this build
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Swapped(H); // `Swapped::0.b` is field 0 on x86_64
        #[repr(C)] struct Fewer(u8, #[cfg(unix)] u16);
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Lost(u8, Fewer); // `cfg` gives it another definition
        #[repr(C)] #[cfg_attr(windows, repr(align(4)))] struct Line(u8);
        D #[layout(target = "x86_64-pc-windows-msvc")] struct Raised(u8, Line); // `cfg` gives it another definition
        #[repr(C)] #[cfg_attr(unix, repr(packed))] #[cfg_attr(windows, repr(align(4)))] struct Loosened(u8);
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Freed(u8, Loosened); // `cfg` gives it another definition
        D #[cfg_attr(windows, repr(packed))] #[layout(target = "x86_64-pc-windows-gnu")] struct Packed(u8, u32); // `cfg` gives it another definition
        D #[layout(expect(target = "x86_64-pc-windows-gnu", offsets(c = 0)))] struct Gone { a: u8, b: u8, #[cfg(unix)] c: u8 } // its fields are `a`, `b`
        "#,
    );
}

#[test]
fn same_as_looks_through_any_grouping() {
    assert_verdicts(
        r#"
        D #[derive(Clone, Copy)] struct Pair(u8, u16);
        D #[derive(Clone, Copy)] struct Trailing(u16, u8);
        D #[derive(Clone, Copy)] struct Halves(u16, [u8; 0], [u16; 1]);
        D #[derive(Clone, Copy)] struct Signs(u16, i16);
        D struct Same(u8, u16);
        D struct Late(u32, Signs);
        D #[layout(same_as = [Same; 1_000_000])] struct Long([Pair; 1_000_000]);
        D #[layout(same_as = [u16; 2_000_001])] struct Uniform(u16, [Halves; 1_000_000]);
        D #[layout(same_as = Late)] struct Inner(u32, [u16; 2]); // at offset 6
        D #[layout(same_as = Late)] struct Element(u32, [u16; 2]); // `Element::1` is u16
        D #[layout(same_as = Late)] struct Shifted([u16; 3], i16); // at offset 0
        D #[layout(same_as = [Trailing; 2])] struct Flat(u16, u8, u16, u8);
        D #[layout(same_as = [Trailing; 2])] struct Second(u16, u8, u16, i8); // at offset 6
        D #[layout(same_as = [u16; 2])] struct Fewer(u16, u8, u8); // at offset 2
        D #[layout(same_as = [u16; 0])] struct Nothing([i16; 0]);
        D #[layout(same_as = u32)] enum Unsigned { A }
        D union Sole { a: Signs }
        D #[layout(same_as = Sole)] struct Unwrapped(u16, i16);
        D union Both { a: u32, b: u32 }
        D union Runs { a: Halves, b: u32 }
        D #[layout(same_as = Runs)] union Joined { b: u32, a: [u16; 2], again: u32, none: [u8; 0] }
        D #[layout(same_as = Runs)] union Signed { a: Signs, b: u32 } // is a union
        D #[layout(same_as = Runs)] union Shorter { a: u16, b: u32 } // is a union
        D union Gap { a: Pair, b: u32 }
        D #[derive(Clone, Copy)] struct Mixed(u8, u8, u16);
        D #[layout(same_as = Gap)] union Filled { a: Mixed, b: u32 } // is a union
        D #[layout(same_as = usize)] struct Address(*const u8); // `Address::0` is a pointer
        "#,
    );
}

#[test]
fn same_as_costs_little_where_parts_line_up() {
    assert_verdicts(
        r#"
        D struct Pair(u8, u16);
        D struct Same(u8, u16);
        D struct Ours(u8, [Pair; 1_000_000]);
        D struct Theirs(u8, [Same; 1_000_000]);
        D struct Wrapper(Theirs);
        D #[layout(same_as = [Wrapper; 2])] struct Twice([Ours; 2]);
        D #[layout(same_as = [[Same; 2]; 500_000])] struct Periodic([Pair; 1_000_000]);
        D struct Led([u8; 0], u16, u16);
        D #[layout(same_as = [u16; 2_000_001])] struct Uniform(u16, [Led; 1_000_000]);
        "#,
    );
}

#[test]
fn same_as_skips_no_scalar() {
    assert_verdicts(
        r#"
        D #[derive(Clone, Copy)] struct Pair(u8, u16);
        D #[derive(Clone, Copy)] struct Signs(u16, i16);
        D #[derive(Clone, Copy)] struct Mixed(u8, u8, u16);
        D #[layout(same_as = Pair)] #[repr(packed)] struct Packed(u8, u16); // at offset 1
        D #[layout(same_as = Mixed)] struct Hole(u8, u16); // at offset 1
        D struct Longer(u16, u16, u32);
        D #[layout(same_as = Longer)] #[repr(align(8))] struct Prefix(u16, u16); // at offset 4
        D struct Later(u16, [u16; 3], i16);
        D #[layout(same_as = Later)] struct Earlier([u16; 3], i16, i16); // at offset 6
        D #[layout(same_as = [u16; 4])] struct Fourth(u16, u16, [Signs; 1]); // `Fourth::2.1` is i16
        D union Sole { a: Signs }
        D struct Flat(u8, u8, u16, i16);
        D #[layout(same_as = Flat)] struct Held(u8, u8, Sole);
        D #[layout(same_as = [u16; 3])] struct Inside(u16, Sole); // `Inside::1.a.1` is i16
        D union Hinted { none: [u8; 0], a: u32 }
        D #[layout(same_as = Hinted)] struct Plain([u8; 0], u32); // is a union
        D #[derive(Clone, Copy)] struct Split(u16, Signs);
        D #[derive(Clone, Copy)] struct Whole([u16; 2], i16);
        D union Grouped { a: Split, b: u64 }
        D #[layout(same_as = Grouped)] union Regrouped { a: Whole, b: u64 }
        D #[derive(Clone, Copy)] #[repr(align(2))] struct Spaced(u8);
        D union Bytes { a: [u8; 3], b: u32 }
        D #[layout(same_as = Bytes)] union Gaps { a: [Spaced; 2], b: u32 } // is a union
        D union Word { a: [u8; 4], b: u32 }
        D #[layout(same_as = Word)] union Wider { a: Mixed, b: u32 } // is a union
        "#,
    );
}

#[test]
fn a_target_stands_only_for_those_that_it_is_like() {
    assert_verdicts(
        r#"
        D #[layout(target = "aarch64-unknown-linux-gnu", target = "aarch64_be-unknown-linux-gnu", exact)] struct Order(u32); // big-endian
        D #[layout(expect(target = "x86_64-pc-windows-msvc", target = "x86_64-unknown-uefi"))] struct Long(c_long); // x86_64-unknown-uefi
        D struct Empty([u8; 0]);
        D #[layout(target = "x86_64-pc-windows-gnu", target = "x86_64-pc-windows-msvc")] struct Holder(u32, Empty); // MSVC gives
        "#,
    );
    assert_verdicts_seen(
        Scratch::new(""),
        r#"
        macro_rules! on_netbsd { ($name:ident, $there:ty) => { #[cfg(not(target_os = "netbsd"))] type $name = u32; #[cfg(target_os = "netbsd")] type $name = $there; } }
        on_netbsd!(Wide, u64); on_netbsd!(Signed, i32); on_netbsd!(Float, f32);
        D #[layout(target = "x86_64-unknown-*bsd")] struct Grown(Wide); // x86_64-unknown-netbsd
        D #[layout(same_as = Float, expect(target = "x86_64-unknown-*bsd"))] struct Both(Signed); // x86_64-unknown-netbsd
        "#,
    );
}

#[test]
fn what_has_no_bytes_here_may_have_some_there() {
    assert_verdicts(
        r#"
        D #[layout(target = "i686-unknown-linux-gnu")] struct Here([c_long; size_of::<usize>() / 8], u64); // `Here::0[0]`
        D #[layout(target = "i686-unknown-linux-gnu")] struct There([c_long; 8 / size_of::<usize>() - 1], u64); // `There::0[0]`
        D struct Loose(u16, u8);
        assert_layout!([Loose; 0], no_padding);
        assert_layout!([Loose; 1], no_padding); // ends with 1 byte
        D struct Elsewhere([c_long; 8 / size_of::<usize>() - 1]);
        D #[layout(target = "i686-unknown-linux-gnu")] struct Moved(u8, Elsewhere); // c_long is 8 bytes here and 4 there
        D #[layout(expect(target = "msp430-none-elf"))] struct Sum([u8; 20_000], [u8; 20_000]); // `Sum` is too large
        #[derive(TargetLayout)] #[repr(transparent)] struct Marked([u8; 0], u32, core::marker::PhantomData<u8>);
        "#,
    );
}

#[test]
fn only_a_named_target_needs_to_know_more_than_this_build() {
    assert_verdicts_of(
        Scratch::new(""),
        r#"
        D struct Ring<const N: usize>([u8; N]);
        D #[layout(target = "i686-unknown-linux-gnu")] struct Argument(Ring<{ size_of::<usize>() }>); // the const argument
        D struct Wrap<T>(T);
        D #[layout(same_as = Wrap<String>)] struct Like(u8); // does not implement
        D struct Beside(#[layout(opaque)] u32, Ring<{ size_of::<usize>() }>, [u8; if cfg!(unix) { 1 } else { 2 }], String); // `String` does not implement
        "#,
        Scratch::check_unseen,
    );
}

#[test]
fn an_alias_that_cannot_be_read_is_named() {
    assert_verdicts_of(
        Scratch::new(""),
        r#"
        mod sys { pub type word = u32; }
        D #[layout(target = "i686-unknown-linux-gnu")] struct Nested([[sys::word; 2]; 3]); // `#[layout(aliases(word = …))]`
        type size_t = u16;
        mod odd { pub type c_long = u16; }
        D #[layout(target = "i686-unknown-linux-gnu")] struct Misnamed([[size_t; 2]; 3]); // `#[layout(aliases(size_t = …))]`
        D #[layout(target = "i686-unknown-linux-gnu")] struct ByPath(odd::c_long); // `#[layout(aliases(c_long = …))]`
        D struct Counted<T>(T, size_t);
        D #[layout(target = "i686-unknown-linux-gnu")] struct Around(Counted<u16>); // say so on `Counted`
        D struct Slot<T>(T);
        D #[layout(target = "i686-unknown-linux-gnu")] struct Outer(Slot<sys::word>); // say so on `Outer`
        type Words = Slot<u32>;
        D #[layout(target = "i686-unknown-linux-gnu")] struct Hidden(Words); // a type argument of `Slot`
        D struct Plain(sys::word);
        D #[layout(same_as = Plain, target = "i686-unknown-linux-gnu")] struct Other(u32); // `word` is an alias
        "#,
        Scratch::check_unseen,
    );
}

const TARGETS: &str = "targets = [\"x86_64-unknown-linux-gnu\"]";

/// A pinned struct that is aligned to 4.
fn record(name: &str, size: usize, fields: &[(&str, usize, &str)]) -> String {
    let field =
        |(name, offset, ty): &_| format!("{{ name = \"{name}\", offset = {offset}, type = \"{ty}\" }},");
    let fields: String = fields.iter().map(field).collect();
    format!(
        "[[type]]\nid = \"{name}\"\nnames = [\"{name}\"]\n{TARGETS}\nkind = \"struct\"\nsize = {size}\nalign = 4\nfields = [{fields}]\n"
    )
}

/// A pinned struct of this many `u32`s, and its fields in Rust.
fn wide_record(count: usize) -> (String, String) {
    let names: Vec<_> = (0..count).map(|at| format!("f{at}")).collect();
    let fields: Vec<_> = names.iter().zip(0..).map(|(name, at)| (&**name, 4 * at, "u32")).collect();
    (record("wide", 4 * count, &fields), names.iter().map(|name| format!("{name}: u32,")).collect())
}

fn with_pins(records: &[String]) -> Scratch {
    let pins = format!("version = 1\nclang = \"22.1.8\"\n{TARGETS}\n{}[end]\n", records.concat());
    Scratch::new("").file("abi.toml", pins)
}

#[test]
fn pins_take_enums_nested_records_and_many_fields() {
    let inner = record("inner", 8, &[("x", 0, "u32"), ("y", 4, "f32")]);
    let outer = record("outer", 16, &[("tag", 0, "i32"), ("part", 4, "inner"), ("last", 12, "u32")]);
    let (wide, fields) = wide_record(65);
    assert_verdicts_seen(
        with_pins(&[inner, outer, wide]),
        &format!(
            r#"
        D struct Inner {{ x: u32, y: f32 }}
        #[derive(TargetLayout)] #[repr(u32)] enum Tag {{ A }}
        #[derive(TargetLayout)] #[repr(u8, align(4))] enum Small {{ A }}
        D #[layout(pins = "abi.toml", strict)] struct Outer {{ tag: Tag, part: Inner, last: u32 }}
        D #[layout(pins = "abi.toml", c_name = "outer")] struct Narrow {{ tag: Small, part: Inner, last: u32 }} // `Narrow::tag`
        D #[layout(pins = "abi.toml", c_name = "outer")] struct Kind {{ tag: i32, part: Inner, last: f32 }} // > last
        D #[layout(pins = "abi.toml")] struct Wide {{ {fields} }}
        "#
        ),
    );
}

#[test]
fn pins_take_a_type_of_many_parts() {
    let count = 10_000;
    let (wide, fields) = wide_record(count);
    let twice = record("twice", 8 * count, &[("a", 0, "wide"), ("b", 4 * count, "wide")]);
    let fields = fields.replacen("u32", "core::sync::atomic::AtomicU32", 1).replacen("u32", "[u32; 1]", 3);
    let cases = format!(
        r#"#[repr(C)] struct Wide {{ {fields} }}
        D #[layout(pins = "abi.toml")] struct Twice {{ a: Wide, b: Wide }}
        D #[layout(pins = "abi.toml", c_name = "twice")] struct Over {{ a: Wide, b: Wide, c: u32 }} // `Over::c`"#
    );
    assert_verdicts_seen(with_pins(&[wide, twice]), &cases);
}

#[test]
fn pins_refuse_a_type_that_the_macro_cannot_read() {
    let cases = r#"D #[layout(pins = "abi.toml")] struct Wide { a: u32, b: u32 } // cannot be checked against its pin file"#;
    assert_verdicts_of(with_pins(&[wide_record(2).0]), cases, Scratch::check_unseen);
}

#[test]
fn a_plain_enum_has_no_table_of_fields() {
    let source =
        r#"#[derive(target_layout::TargetLayout)] #[repr(u32)] #[layout(pins = "abi.toml")] enum Wide { A }"#;
    let outcome = with_pins(&[wide_record(2).0]).file("src/lib.rs", source).check();
    outcome.assert_one_error(&["`Wide`"]);
    assert!(!outcome.stderr.contains("0..4"), "{}", outcome.stderr);
}

#[test]
fn the_other_type_of_same_as_may_nest_only_so_deep() {
    let levels = layout_check::limits::DERIVE_NESTING / 2 + 1;
    let deep = format!("{}u8{}", "Wrap<".repeat(levels), ">".repeat(levels));
    let cases = format!(
        "D struct Wrap<T>([T; 1]);\nD #[layout(same_as = {deep})] struct Byte(u8); // nests types more than"
    );
    assert_verdicts_of(Scratch::new(""), &cases, Scratch::check_unseen);
}

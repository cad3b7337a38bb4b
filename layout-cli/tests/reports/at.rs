use std::mem::offset_of;

use crate::program::{Dir, I686, PACKET, X86_64};

#[test]
fn every_byte_is_where_rustc_puts_it() {
    #[repr(C)]
    struct Item {
        kind: u8,
        value: u32,
    }
    #[repr(C)]
    struct Table {
        len: u16,
        items: [Item; 2],
        end: u8,
    }
    let dir = Dir::with_rust(
        "#[repr(C)] struct Item { kind: u8, value: u32 } #[repr(C)] struct Table { len: u16, items: [Item; 2], end: u8 }",
    );
    let mut fields =
        vec![("len".to_owned(), offset_of!(Table, len), 2), ("end".to_owned(), offset_of!(Table, end), 1)];
    for index in 0..2 {
        let item = offset_of!(Table, items) + index * size_of::<Item>();
        fields.push((format!("items[{index}].kind"), item + offset_of!(Item, kind), 1));
        fields.push((format!("items[{index}].value"), item + offset_of!(Item, value), 4));
    }
    for byte in 0..size_of::<Table>() {
        let expected = fields.iter().find(|(_, offset, size)| (*offset..offset + size).contains(&byte));
        let report = dir.run(&format!("at lib.rs Table {byte:#x} --format json")).exits(0).json();
        let answer = &report["targets"][0];
        assert_eq!(answer["field"].as_str(), expected.map(|(path, ..)| path.as_str()), "byte {byte}");
        assert_eq!(answer["padding"], expected.is_none(), "byte {byte}");
    }
}

#[test]
fn padding_says_what_it_lies_between() {
    let dir = Dir::with_rust(PACKET);
    let run = dir.run(&format!("at lib.rs Packet 5 -t {X86_64} -t {I686}")).exits(0);
    run.has_line("(padding) 4..8 a hole between `tag` and `stamp`").has_line("stamp 4..12 u64 byte 1 of 8");
    dir.run(&format!("at lib.rs Packet 23 -t {X86_64}")).exits(0).has_line("(padding) 17..24 tail padding");
}

#[test]
fn each_member_of_a_union_is_listed() {
    let dir = Dir::with_rust("#[repr(C)] union U { word: u32, bytes: [u8; 4], small: u8 }");
    let run =
        dir.run("at lib.rs U 2").exits(0).has_line("word 0..4 u32 byte 2 of 4").has_line("bytes[2] 2..3 u8");
    assert!(!run.stdout.contains("small"));
}

#[test]
fn an_offset_outside_the_type_is_status_2() {
    let dir = Dir::with_rust(PACKET);
    dir.run(&format!("at lib.rs Packet 24 -t {X86_64}")).exits(2).complains("which is 24 bytes");
    dir.run(&format!("at lib.rs Packet 16 -t {X86_64} -t {I686}"))
        .exits(2)
        .prints("last")
        .complains("16 bytes");
    dir.run("at lib.rs Packet -1").exits(2).complains("expected a number");
    dir.run("at lib.rs Packet 99999999999999999999").exits(2).complains("expected a number");
}

#[test]
fn a_name_that_two_types_have_is_refused() {
    let dir =
        Dir::with_rust("mod a { #[repr(C)] pub struct S(u8); } mod b { #[repr(C)] pub struct S(u16); }");
    dir.run("at lib.rs S 0").exits(2).complains("`a::S` and `b::S`");
    dir.run("at lib.rs b::S 1").exits(0).prints("u16");
}

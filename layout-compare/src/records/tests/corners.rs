//! The smallest pairs that reach the comparison's rarer rules.

use layout_core::Bits;
use layout_model::BitField;

use super::notation::{field, parse, verdicts};
use crate::class::{Class, stored};

#[test]
fn an_anonymous_member_is_mirrored_whole_or_by_its_parts() {
    verdicts(&[
        ("{a:{}}", "{:{a:u16}}", "Size a, Align, Size"),
        ("<A:u32>", "<:<A:u8>>", "Size A, Align, Size, MissingAlternative A"),
        ("{c:<x:u8>}", "{:<x:u32>}", "Size c, Align, Size"),
        ("{a:u8 c:<x:u8>}", "{:<x:u8>}", "Extra a, Offset c, Size"),
        ("{c:{a:f64 x:i32}}", "{:{x:f64} b:u8}", "Size c"),
        ("{0:<b:f64>}", "<:<b:f64> a:u8>", "StandIn 0"),
        ("{0:<b:f64>}", "<:{b:f64} a:u8>", "StandIn 0"),
        ("<a:!8<b:u8>>", "<:!8<a:bool b:u8>>", ""),
        ("{a:u32}", "<:<b:u32>>", ""),
        ("<A:i8 b:i8>", "<:{A:u8}>", "Sign b, Sign A, MissingAlternative A"),
        ("<A:marker b:i8>", "<:<a:u8>>", "Sign b"),
        ("{A:{x:[4]u8}}", "{A:<:{x:u32}>}", "Align, Regrouped A"),
        ("{}", "{:<A:u8 0:u8>}", "Missing A, Size"),
        ("{c:{_b:bool}}", "{:{}}", "Size"),
    ]);
}

#[test]
fn each_member_of_a_union_needs_a_partner_of_its_own() {
    verdicts(&[
        ("<a:i32 A:{y:u32}>", "<a:i32>", "ExtraAlternative A"),
        ("<0:{y:u8}>", "<A:u8 0:u8>", "MissingAlternative A"),
        ("<y:enum32>", "<pad:u32 b:u32>", "MissingAlternative b"),
        ("<x:u16>", "<A:bits2 y:f32>", "Kind x, Missing y, Align, Size, MissingAlternative A"),
        ("<x:u16>", "<?a:bits2>", "Align"),
        ("!8<>", "!8<A:<?a:u32>>", "Size"),
        ("<y:u8>", "<>", "Extra y, Size"),
        ("{y:u8}", "<>", "Extra y, Size"),
        ("!1<x:<0:u8>>", "!1<0:<0:bits1>>", "BitStorage x"),
        ("{A:[4]u8}", "<y:i32>", "Align, StandIn A"),
        ("i32", "<y:i32 _b:u8>", "StandIn"),
    ]);
}

#[test]
fn a_name_like_fillers_excuses_no_more_than_its_own_bytes() {
    verdicts(&[
        ("{a:u8}", "{:<pad:f32>}", "Align, Size"),
        ("{c:u8}", "<:{pad:u32}>", "Align, Size, Hole pad"),
        ("{a_pad:[1]u8}", "{y:[4]u8}", "Size, LikeFiller a_pad"),
        ("{a_pad:u8}", "{y:[4]u8}", "Size, LikeFiller a_pad, Hole y"),
        ("{_p:u8}", "{a_pad:[260]u8}", "Size, LikeFiller _p"),
        ("<_p:f32 0:{}>", "{A:i8}", "Align, Size, StandIn _p"),
        ("{?a:{0:u32 y:ptr}}", "{b:u8}", "Align, Size"),
        ("<>", "<:{a_pad:u16}>", "Align, Size, MissingAlternative a_pad"),
        ("<>", "<a_pad:{c:u8}>", "Size, LikeFiller a_pad"),
        ("{}", "{:{f_spare:u8 y:u8}}", "Missing y, Size"),
        ("{a:[4]u32}", "{a:i8 y:f64}", "Size a, Missing y, Align"),
        ("<>", "{a:u32 pad:{}}", "Missing a, Align, Size"),
        ("{0:u32}", "{:{b:bits1}}", "Align, Size, LikeFiller 0"),
        ("{c:u32 x:u32}", "{0:u32 :{b:bits1}}", "LikeFiller x"),
        ("[2]u32", "{c:u32 pad:u8 b:u8}", "StandIn"),
        ("[2]u32", "{_align:[1]{A:i32 _a:i32}}", "Sign"),
    ]);
}

#[test]
fn only_the_last_empty_array_stands_for_a_flexible_one() {
    verdicts(&[
        ("<A:<>>", "<0:u8>", "Missing 0, Size"),
        ("{a:[0]i8}", "{b:i8}", "Missing b, Size"),
        ("{0:[0]u32}", "{a:[0]u8 b:u8}", "Missing b, Size 0, Align, Size"),
        ("<a:[0]i32 b:[1]{}>", "<x:[0]u8>", "Length b, Align"),
        ("<a:[0]i32 b:{}>", "<x:[0]u8>", "Align, LikeFiller a"),
        ("<a:[0]i32 b:u8>", "<x:[0]u8>", "Extra b, Align, Size, LikeFiller a"),
        ("{_b:[0]u8}", "{A:[0]u32}", "Align, StandIn _b"),
        ("{?a:[0]u8}", "[0]u32", "Align, StandIn"),
    ]);
}

#[test]
fn a_bit_field_is_an_integer_only_if_it_fills_its_bytes() {
    let bytes = [(0, 16), (0, 9), (1, 8)].map(|(bit, width)| {
        let member = field("a", 0, parse("u32"))
            .with_bits(BitField { offset: Bits::new(bit), width: Bits::new(width) });
        (stored(&member).size.bytes(), Class::of(stored(&member)))
    });
    assert_eq!(bytes, [(2, Class::Unsigned), (2, Class::Opaque), (2, Class::Opaque)]);
}

#[test]
fn a_bit_field_of_whole_bytes_is_an_integer_of_that_size() {
    verdicts(&[
        ("{a:u8}", "{a:whole1}", ""),
        ("{a:i8}", "{a:whole1}", "Sign a"),
        ("{a:u16}", "!2{a:whole1}", "BitStorage a"),
    ]);
}

#[test]
fn names_and_holes_excuse_no_more_than_they_must() {
    verdicts(&[
        ("{__f_spare:f32}", "{__f_spare:u32}", "Kind __f_spare"),
        ("{name_pad:u32 b:u32}", "{x:f32 b:u32}", "Kind name_pad"),
        ("{b:u8}", "{b:u8 :{:{} a:u8}}", "Missing a, Size"),
        ("{r:{x:u32 y:{p:u8 q@4:u32}}}", "{r:{a:u32 b:u8 pad:[3]u8 d:u32}}", ""),
        ("{r:{x:u32 y:{p:u8 q@4:u32}}}", "{a:u32 b:u8 pad:[3]u8 d:u32}", ""),
        ("{r:[1]{x:u32 y:{p:u8 q@4:u32}}}", "{r:{a:u32 b:u8 pad:[3]u8 d:u32}}", ""),
    ]);
}

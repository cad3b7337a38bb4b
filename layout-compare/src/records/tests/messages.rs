//! The wording of findings, and the members that they point at.

use super::notation::{faults, finding};

fn message(rust: &str, c: &str) -> String {
    finding(rust, c).message()
}

#[test]
fn each_cause_gives_both_sides() {
    let rows = [
        ("{a:u8 b@10:u8}", "{a:u8 b@109:u8}", "`T::b` is at offset 10 in Rust but at 109 in C"),
        ("{a:u8}", "{a:u32}", "`T::a` is 1 byte in Rust but 4 bytes in C"),
        ("{a:[2]u8}", "{a:[2]u32}", "`T::a` is 1 byte an element in Rust but 4 bytes an element in C"),
        (
            "{a:ptr}",
            "{a:[0]u8}",
            "`T::a` is 8 bytes in Rust but 0 bytes in C: a pointer against a flexible array",
        ),
        ("{a:u32 _p:u32}", "{a:u32}", "`T` is 8 bytes in Rust but 4 bytes in C"),
        ("{a:[4]u8}", "!4{a:[4]u8}", "`T` is 1-aligned in Rust but 4-aligned in C"),
        ("{ty:f32}", "{type:enum32}", "`T::ty` (C's `type`) is a float in Rust but an enum in C"),
        ("{s_type:i8}", "{sType:u8}", "`T::s_type` is a signed integer in Rust but an unsigned integer in C"),
        ("{a:[1]u8}", "{a:[2]u8}", "`T::a` has 1 element in Rust but 2 elements in C"),
        ("{a:u8}", "{a:u8 b:u8}", "`T::b` is missing in Rust: C has it at offset 1"),
        ("{a:u8 b:u16}", "{a:u8}", "`T::b` is 2 bytes at offset 2 in Rust, where C has no such member"),
        ("{a:f32}", "{a:bits4}", "`T::a` is a field of its own in Rust but a bit-field in C"),
        (
            "{a:[2]u8}",
            "!1{a:u16}",
            "`T::a` holds the same bytes in Rust and C, but cut into different integers",
        ),
        ("{a:{0:u64}}", "{a:ptr}", "`T::a` is a struct in Rust, which only stands in for a pointer in C"),
        (
            "{a:[8]u8}",
            "{a:[1]!1{x:u64}}",
            "`T::a` holds the same bytes in Rust and C, but not as the same scalars",
        ),
        ("<a:u8>", "<a:u8 b:u8>", "`T::b` is a member of the C union that the Rust one lacks"),
        (
            "{n:u8 a:{b:{c:u8}}}",
            "{n:u8 a:{b:{c:i8}}}",
            "`B::c`, in `T::a`, is an unsigned integer in Rust but a signed integer in C",
        ),
        (
            "{n:u8 a:{x:u8}}",
            "{n:u8 a:{x:u8 y:u8}}",
            "`A::y`, in `T::a`, is missing in Rust: C has it at offset 1",
        ),
        (
            "{n:u32 s:u32 ns:f32}",
            "{n:u32 t:{sec:u32 nsec:u32}}",
            "`T::ns` (C's `nsec`) is a float in Rust but an unsigned integer in C",
        ),
        ("{n:u32 b:u8 a:u8}", "{n:u32 :{a:u8 :{b:u8}}}", "`T::a` is at offset 5 in Rust but at 4 in C"),
        ("{n:u32 a:u8}", "{n:u32 :{a:u8 :{b:u8}}}", "`T::b` is missing in Rust: C has it at offset 5"),
    ];
    for (rust, c, expected) in rows {
        assert_eq!(message(rust, c), expected);
    }
}

#[test]
fn long_names_are_cut_between_characters() {
    let ours = format!("x{}", "é".repeat(500));
    let theirs = "y".repeat(900);
    let text = message(&format!("{{{ours}:{{{ours}:f32}}}}"), &format!("{{{theirs}:{{{theirs}:u32}}}}"));
    assert!(text.contains(&format!("::x{}` (C's `{}`)", "é".repeat(119), "y".repeat(120))), "{text}");
    assert!(text.ends_with("is a float in Rust but an unsigned integer in C"), "{text}");
}

#[test]
fn a_finding_points_at_the_outermost_and_the_innermost_members() {
    let found = faults("{n:u8 outer:{m:u8 inner:u8}}", "{n:u8 Outer:{m:u8 Inner:u16}}", |it, _| {
        let members = [it.rust.field, it.rust.member, it.c.field, it.c.member];
        members.into_iter().flatten().map(|member| &*member.name).collect::<Vec<_>>().join(" ")
    });
    assert_eq!(found, ["outer inner Outer Inner", "", ""]);
}

#[test]
fn a_finding_gives_its_cause_its_types_and_whether_they_are_nested() {
    let facts = |rust, c| {
        faults(rust, c, |it, root| {
            let [ours, theirs] = [it.rust, it.c].map(|side| side.layout.unwrap().size.bytes());
            (it.cause.id(), ours, theirs, it.is_nested_in(root))
        })[0]
    };
    assert_eq!(facts("{a:u64 b:u8 c:u16}", "{a:u64 b:u8 c:u32}"), ("size", 2, 4, false));
    assert_eq!(facts("{a:{b:i8}}", "{a:{b:u8}}"), ("sign", 1, 1, true));
    assert_eq!(facts("{a:[4]u8}", "!4{a:[4]u8}"), ("align", 4, 4, false));
}

#[test]
fn causes_with_a_usual_fix_give_it() {
    let help = |rust, c| finding(rust, c).cause.help().unwrap_or_default();
    assert!(help("{a:[4]u8}", "!4{a:[4]u8}").contains("repr(align(N))"));
    assert!(help("{a:u8 b:u8}", "{a:u8}").contains("underscore"));
    assert!(help("{a:f32}", "{a:bits4}").contains("`_bits`"));
    assert!(help("{a:{0:u64}}", "{a:ptr}").contains("only storage"));
    assert_eq!(help("{a:f32}", "{a:u32}"), "");
}

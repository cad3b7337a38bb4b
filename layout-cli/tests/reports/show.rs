use std::mem::offset_of;

use serde_json::json;

use crate::program::{Dir, I686, PACKET, WINDOWS, X86_64};

#[test]
fn json_has_rustcs_numbers_for_the_host() {
    #[repr(C)]
    struct Packet {
        tag: u32,
        stamp: u64,
        last: u8,
    }
    let report = Dir::with_rust(PACKET).run("show lib.rs --format json").exits(0).json();
    let target = &report["targets"][0];
    let packet = &target["types"][0];
    assert_eq!((&packet["name"], &packet["path"]), (&json!("Packet"), &json!("Packet")));
    assert_eq!(
        (&packet["size"], &packet["align"]),
        (&json!(size_of::<Packet>()), &json!(align_of::<Packet>()))
    );
    assert_eq!(
        packet["fields"][1],
        json!({"name": "stamp", "offset": offset_of!(Packet, stamp), "size": 8, "type": "u64"})
    );
    assert_eq!(packet["fields"][2]["offset"], offset_of!(Packet, last));
    assert_eq!(target["unresolved"], json!([]));
}

#[test]
fn one_layout_marks_holes_and_tail_padding() {
    let expected = "\
struct Packet  lib.rs:2:12
  size 24, align 8 on x86_64-unknown-linux-gnu; 4 bytes in 1 hole, 7 bytes of tail padding

  offset  size  field           type
       0     4  tag             u32
       4     4  (hole)
       8     8  stamp           u64
      16     1  last            u8
      17     7  (tail padding)

";
    assert_eq!(Dir::with_rust(PACKET).run(&format!("show lib.rs -t {X86_64}")).exits(0).stdout, expected);
}

#[test]
fn targets_stand_side_by_side_with_a_byte_map() {
    let expected = "\
struct Packet  lib.rs:2:12

     field           x86_64-unknown-linux-gnu  i686-unknown-linux-gnu  type
     tag             0..4                      0..4                    u32
     (hole)          4..8
  >  stamp           8..16                     4..12                   u64
  >  last            16..17                    12..13                  u8
     (tail padding)  17..24                    13..16
  >  size            24                        16
  >  align           8                         4

       x86_64-unknown-linux-gnu           i686-unknown-linux-gnu
    0  [tag───────────]················   [tag───────────][stamp──────────
    8  [stamp─────────────────────────]   ───────────────][l…]············
   16  [l…]····························

";
    assert_eq!(
        Dir::with_rust(PACKET).run(&format!("show lib.rs -t {X86_64} -t {I686}")).exits(0).stdout,
        expected
    );
}

#[test]
fn targets_that_agree_share_a_column() {
    let run = Dir::with_rust(PACKET).run(&format!("show lib.rs -t {X86_64} -t {I686} -t {WINDOWS}")).exits(0);
    run.has_line(&format!("field {X86_64} +1 {I686} type"))
        .has_line(&format!("{X86_64} +1 {X86_64} and {WINDOWS}"));
}

#[test]
fn a_field_that_one_target_lacks_has_its_own_line() {
    let dir = Dir::with_rust("#[repr(C)] struct S { a: u8, #[cfg(windows)] extra: u8, b: u8 }");
    let run = dir.run(&format!("show lib.rs -t {X86_64} -t {WINDOWS}")).exits(0);
    assert!(run.stdout.find("extra") < run.stdout.find(">  b"), "{}", run.stdout);
    run.has_line("> extra - 1..2 u8").has_line("> b 1..2 2..3 u8");
}

#[test]
fn nested_types_open_on_request() {
    let dir = Dir::with_rust(&format!("{PACKET} #[repr(C)] struct Outer {{ first: u8, packet: Packet }}"));
    let closed = dir.run(&format!("show lib.rs Outer -t {X86_64}")).exits(0);
    assert!(!closed.stdout.contains("stamp"));
    dir.run(&format!("show lib.rs Outer --expand -t {X86_64}"))
        .has_line("16 8 stamp u64")
        .has_line("12 4 (hole)");
    let report = dir.run(&format!("show lib.rs Outer --expand --format json -t {X86_64}")).json();
    assert_eq!(report["targets"][0]["types"][0]["fields"][1]["fields"][1]["offset"], 16);
}

#[test]
fn targets_with_equal_numbers_keep_their_own_types() {
    let dir = Dir::with_rust(
        "#[repr(C)] struct In { #[cfg(unix)] a: u32, #[cfg(windows)] a: f32 } #[repr(C)] struct Out(In);",
    );
    let show = format!("show lib.rs Out --expand -t {X86_64} -t {WINDOWS}");
    dir.run(&show).exits(0).has_line("a 0..4 0..4 u32 | f32");
    let report = dir.run(&format!("{show} --format json")).json();
    assert_eq!(report["targets"][1]["types"][0]["fields"][0]["fields"][0]["type"], "f32");
}

#[test]
fn enums_are_called_enums() {
    let dir =
        Dir::with_rust("#[repr(u8)] enum Mode { Off, On = 7 } #[repr(u8)] enum Shape { Dot, Line(u16) }");
    dir.run("show lib.rs").exits(0).prints("enum Mode").has_line("7 On").prints("enum Shape");
}

#[test]
fn a_type_with_no_layout_is_skipped_unless_it_is_named() {
    let dir = Dir::with_rust(&format!("{PACKET} struct Loose {{ a: u8 }}"));
    dir.run("show lib.rs").exits(0).complains("skipped 1 type");
    dir.run("show lib.rs Packet Loose").exits(2).prints("struct Packet").complains("no layout for `Loose`");
    let report = dir.run("show lib.rs Loose --format json").exits(2).json();
    assert_eq!(report["targets"][0]["unresolved"][0]["name"], "Loose");
}

#[test]
fn what_cannot_be_resolved_is_status_2_and_hides_nothing() {
    let dir = Dir::with_rust(&format!("{PACKET} #[repr(C)] struct Lost {{ a: Missing }}"));
    dir.run("show lib.rs").exits(2).prints("struct Packet").complains("Missing").complains("lib.rs:3:");
    dir.run("show lib.rs --format html").exits(2).prints("1 type could not be laid out");
}

#[test]
fn a_target_that_lacks_a_named_type_does_not_hide_the_others() {
    let dir = Dir::with_rust(&format!("{PACKET} #[cfg(windows)] #[repr(C)] struct Handle(usize);"));
    let run = dir.run(&format!("show lib.rs Packet Handle -t {I686} -t {WINDOWS}")).exits(2);
    run.prints("struct Handle").has_line("> stamp 4..12 8..16 u64").complains(&format!("`Handle` on {I686}"));
}

#[test]
fn bad_requests_are_status_2() {
    let dir = Dir::with_rust(PACKET).and("empty.rs", "").and("notes.txt", "");
    dir.run("show empty.rs").exits(2).complains("no type");
    dir.run("show missing.rs").exits(2).complains("missing.rs");
    dir.run("show notes.txt").exits(2).complains("notes.txt");
    dir.run("show lib.rs -D X").exits(2).complains("clang's options do not apply");
    dir.run("show api.h --cfg x").exits(2).complains("did you mean `-D`");
    dir.run("show lib.rs Pakcet").exits(2).complains("Packet");
    dir.run("show lib.rs --target i686-linux-gnu").exits(2).complains(&format!("did you mean `{I686}`"));
    dir.run("show lib.rs --target nothing-*").exits(2).complains("matches no target");
    dir.run("show lib.rs --target e-p:32:32").exits(2).complains("name a triple");
}

#[test]
fn a_page_needs_nothing_but_itself() {
    let run =
        Dir::with_rust(PACKET).run(&format!("show lib.rs --format html -t {X86_64} -t {I686}")).exits(0);
    for needs_more in ["src=", "<link", "<script", "url(", "@import", "://"] {
        assert!(!run.stdout.contains(needs_more), "{needs_more}");
    }
    run.prints("<td>stamp</td><td>8..16</td><td>4..12</td>").prints("class=\"w4 pad\"");
}

#[test]
#[ignore = "needs libclang"]
fn a_header_shows_bit_fields_and_anonymous_members() {
    let dir = Dir::with(
        "api.h",
        "struct S { char c; unsigned low : 3, : 2, high : 6; union { int i; char b; }; };",
    );
    let run = dir.run(&format!("show api.h S -t {X86_64}")).exits(0);
    let run = run
        .has_line("1 3 bits low unsigned int")
        .has_line("1:3 2 bits (hole)")
        .has_line("1:5 6 bits high unsigned int");
    run.has_line("4 4 (anonymous union)").has_line("4 1 b char");
    dir.run(&format!("at api.h S 1 -t {X86_64}")).exits(0).prints("low").prints("high");
    dir.run(&format!("at api.h S 3 -t {X86_64}")).exits(0).prints("a hole between `high` and");
}

#[test]
fn targets_lists_c_types_and_datalayouts() {
    let dir = Dir::with_rust("");
    let all = dir.run("targets --format json").exits(0).json();
    assert_eq!(all["targets"].as_array().unwrap().len(), layout_core::Target::all().len());
    let windows = dir.run(&format!("targets {WINDOWS} --format json")).json();
    assert_eq!(windows["targets"][0]["c_types"]["long"], json!({"size": 4, "align": 4}));
    dir.run("targets msp430").exits(0).prints("msp430-none-elf").prints("p:16:16");
    dir.run("targets z80").exits(2).complains("unknown target");
}

#[test]
fn completions_offer_commands_and_triples() {
    for shell in ["bash", "zsh", "fish"] {
        Dir::with_rust("").run(&format!("completions {shell}")).exits(0).prints("decode").prints(I686);
    }
}

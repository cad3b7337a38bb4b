//! Each rule of the record builder, on a target that has it. The numbers are rustc's and clang's.

use std::cell::RefCell;
use std::sync::Arc;

use layout_core::record::{RecordKind, Repr};
use layout_core::rules::Rules;
use layout_core::scalar::Scalar::{self, F64, U8, U16, U32, U64};
use layout_core::{Align, Target};
use layout_model::{Engine, Layout, LayoutError, LayoutKind, Member, Tag, TypeId, TypeKind, Types, Variant};

const LINUX: &str = "x86_64-unknown-linux-gnu";
const I686: &str = "i686-unknown-linux-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";
const AIX: &str = "powerpc64-ibm-aix";

type Ty = TypeId;

thread_local!(static TYPES: RefCell<Types> = RefCell::default());

fn add(name: &str, kind: TypeKind) -> Ty {
    TYPES.with_borrow_mut(|types| types.add(name, kind, None))
}

fn layout(rules: &Rules, ty: Ty) -> Result<Arc<Layout>, LayoutError> {
    TYPES.with_borrow(|types| Engine::new(rules).layout(types, ty))
}

fn rustc(triple: &str) -> &'static Rules {
    Target::find(triple).unwrap().rustc_rules()
}

fn c(triple: &str) -> &'static Rules {
    Target::find(triple).unwrap().c_rules()
}

fn of(scalar: Scalar) -> Ty {
    add("", TypeKind::Scalar(scalar))
}

fn marker() -> Ty {
    add("", TypeKind::Marker)
}

fn array(element: Ty, len: u64) -> Ty {
    add("", TypeKind::Array { element, len })
}

fn record<const N: usize>(repr: Repr, fields: [Ty; N]) -> Ty {
    let members = fields.map(|ty| Member::new("", "", ty)).into();
    add("", TypeKind::Record { repr, members, is_enum: false })
}

fn plain<const N: usize>(fields: [Ty; N]) -> Ty {
    record(Repr::STRUCT, fields)
}

fn packed<const N: usize>(bytes: u64, fields: [Ty; N]) -> Ty {
    record(Repr { pack: Align::from_bytes(bytes), ..Repr::STRUCT }, fields)
}

fn aligned<const N: usize>(bytes: u64, fields: [Ty; N]) -> Ty {
    record(Repr { align: Align::from_bytes(bytes), ..Repr::STRUCT }, fields)
}

/// Size, alignment, then each offset; nothing if the type is too large.
fn numbers(rules: &Rules, ty: Ty) -> Vec<u64> {
    let Ok(layout) = layout(rules, ty) else { return Vec::new() };
    let offsets = layout.fields().iter().map(|field| field.offset.bytes());
    [layout.size.bytes(), layout.align.bytes()].into_iter().chain(offsets).collect()
}

#[test]
fn structs_unions_packing_and_alignment() {
    for rules in [rustc(LINUX), c(MSVC), c(AIX)] {
        assert_eq!(
            numbers(rules, plain([of(U8), of(U64), of(U16), of(U64), of(U8)])),
            [40, 8, 0, 8, 16, 24, 32]
        );
        assert_eq!(
            numbers(rules, record(Repr::UNION, [array(of(U8), 5), of(U32), of(U32)])),
            [8, 4, 0, 0, 0]
        );
        assert_eq!(numbers(rules, packed(2, [of(U8), of(U64), of(U8)])), [12, 2, 0, 2, 10]);
        assert_eq!(numbers(rules, aligned(32, [of(U8), of(U16)])), [32, 32, 0, 2]);
        assert_eq!(numbers(rules, aligned(4, [of(U32), of(U8)])), [8, 4, 0, 4]);
        assert_eq!(numbers(rules, plain([of(U8), array(of(U64), 0), of(U8)])), [16, 8, 0, 8, 8]);
    }
    assert_eq!(numbers(rustc(I686), plain([of(U8), of(U64)])), [12, 4, 0, 4]);
    assert_eq!(numbers(rustc(I686), plain([of(U8), add("", TypeKind::Atomic(U64))])), [16, 8, 0, 8]);
}

#[test]
fn aix_rounds_up_for_a_leading_double() {
    assert_eq!(numbers(c(AIX), plain([of(F64), of(U8)])), [16, 4, 0, 8]);
    assert_eq!(numbers(c(AIX), plain([of(U8), of(F64)])), [12, 4, 0, 4]);
    assert_eq!(numbers(c(AIX), plain([marker(), plain([of(F64)]), of(U8)])), [16, 4, 0, 0, 8]);
    assert_eq!(numbers(c(AIX), record(Repr::UNION, [array(of(U8), 9), of(F64), of(F64)])), [16, 4, 0, 0, 0]);
    assert_eq!(numbers(c(AIX), packed(4, [of(F64), of(U8)])), [12, 4, 0, 8]);
    assert_eq!(numbers(rustc(AIX), plain([of(F64), of(U8)])), [12, 4, 0, 8]);
}

#[test]
fn msvc_lets_alignment_beat_packing() {
    let holder = |inner| packed(1, [of(U8), array(inner, 1)]);
    assert_eq!(numbers(c(MSVC), holder(aligned(16, [of(U8)]))), [32, 16, 0, 16]);
    assert_eq!(numbers(c(MSVC), holder(aligned(2, [of(U64)]))), [16, 8, 0, 8]);
    assert_eq!(
        numbers(c(MSVC), holder(plain([of(U64), aligned(4, [of(U8)]), aligned(4, [of(U8)])]))),
        [20, 4, 0, 4]
    );
    assert_eq!(numbers(c(MSVC), holder(plain([aligned(4, [aligned(4, [of(U8)])])]))), [8, 4, 0, 4]);
    assert_eq!(numbers(c(MSVC), holder(plain([of(U64)]))), [9, 1, 0, 1]);
    assert_eq!(numbers(c(LINUX), holder(aligned(16, [of(U8)]))), [17, 1, 0, 1]);
    assert_eq!(numbers(c(MSVC), packed(8, [of(U8), of(Scalar::U128)])), [24, 8, 0, 8]);
    assert_eq!(numbers(c("i686-pc-windows-msvc"), packed(4, [of(U8), of(U64)])), [12, 4, 0, 4]);
}

#[test]
fn each_kind_of_nothing() {
    let none = |scalar| array(of(scalar), 0);
    assert_eq!(numbers(c(LINUX), plain([none(U64)])), [0, 8, 0]);
    assert_eq!(numbers(c(LINUX), aligned(16, [])), [0, 16]);
    assert_eq!(numbers(c(MSVC), plain([])), [4, 1]);
    assert_eq!(numbers(c(MSVC), plain([none(U64)])), [4, 8, 0]);
    assert_eq!(numbers(c(MSVC), aligned(16, [marker()])), [16, 16, 0]);
    assert_eq!(numbers(c(MSVC), aligned(4, [none(U64)])), [8, 8, 0]);

    // Markers are no C members, and a wrapped `[T; 0]` after a sized one is C's `T tail[]`.
    let after_a_byte = |ty| numbers(c(MSVC), plain([of(U8), ty]))[0];
    assert_eq!(after_a_byte(array(plain([marker(), marker()]), 3)), 1);
    assert_eq!(after_a_byte(plain([marker(), array(none(U16), 2)])), 2);
    assert_eq!(after_a_byte(plain([array(marker(), 3)])), 1);
    assert_eq!(after_a_byte(plain([marker(), none(U16)])), 2);
    assert_eq!(after_a_byte(plain([none(U16)])), 6);
    assert_eq!(after_a_byte(plain([marker(), none(U16), none(U8)])), 6);
    assert_eq!(numbers(c(MSVC), plain([plain([marker(), none(U8)]), of(U8)])), [5, 1, 0, 4]);
}

#[test]
fn a_transparent_struct_is_its_one_sized_field() {
    let transparent = |fields| record::<3>(Repr { kind: RecordKind::Transparent, ..Repr::STRUCT }, fields);
    assert_eq!(
        numbers(c(AIX), plain([transparent([marker(), of(F64), array(of(U8), 0)]), of(U8)])),
        [16, 4, 0, 8]
    );
    assert_eq!(numbers(c(AIX), transparent([array(of(U8), 0), of(F64), marker()]))[..2], [8, 4]);
}

#[test]
fn sizes_are_bounded_by_the_target() {
    let bytes = |len| array(of(U8), len);
    for (triple, bound) in [("msp430-none-elf", 1 << 15), (I686, 1 << 31), (LINUX, 1 << 61)] {
        let fits = |ty| !numbers(rustc(triple), ty).is_empty();
        assert!(fits(bytes(bound - 1)) && !fits(bytes(bound)) && !fits(array(of(U16), bound / 2)));
        assert!(fits(plain([bytes(bound - 2), of(U8)])) && !fits(plain([bytes(bound - 1), of(U8)])));
        assert!(fits(packed(1, [bytes(bound - 2), of(U8)])) && !fits(packed(1, [bytes(bound - 1), of(U8)])));
        assert!(
            !fits(plain([of(U16), bytes(bound - 3)])) && !fits(plain([(); 9].map(|()| bytes(bound - 1))))
        );
    }
    let nothings = |len| !numbers(rustc("avr-none"), array(marker(), len)).is_empty();
    assert!(nothings(65_535) && !nothings(65_536));
}

#[test]
fn an_enum_takes_the_smallest_integer_that_the_target_allows() {
    let tag = |rules, values: &[i128]| {
        let variants = values.iter().map(|&value| Variant::new("", value)).collect();
        let layout = layout(rules, add("", TypeKind::Enum { tag: Tag::C, align: None, variants })).unwrap();
        (layout.size.bytes(), matches!(layout.kind, LayoutKind::Enum { is_signed: true, .. }))
    };
    let short_rustc = rustc("thumbv7em-none-eabihf");
    let short_c = c("thumbv7em-none-eabihf");
    for rules in [short_rustc, short_c] {
        assert_eq!(
            [tag(rules, &[255]), tag(rules, &[256]), tag(rules, &[65_536, 1])],
            [(1, false), (2, false), (4, false)]
        );
        assert_eq!(
            [tag(rules, &[-128, 127]), tag(rules, &[-1, 128]), tag(rules, &[-129])],
            [(1, true), (2, true), (2, true)]
        );
    }
    assert_eq!([tag(short_rustc, &[0xFFFF_FFFF]), tag(short_c, &[0xFFFF_FFFF])], [(1, true), (4, false)]);
    assert_eq!(
        [tag(short_rustc, &[0x8000_0000]), tag(short_rustc, &[-0xFFFF_FFFF])],
        [(4, true), (1, false)]
    );
    assert_eq!(
        [rustc(MSVC), c(MSVC), c(I686), rustc(I686)].map(|rules| tag(rules, &[1 << 33]).0),
        [8, 4, 8, 4]
    );
}

#[test]
fn an_enum_may_be_aligned_and_a_failure_names_the_type() {
    let kind = TypeKind::Enum { tag: Tag::Int(U8), align: Align::from_bytes(8), variants: Vec::new() };
    assert_eq!(numbers(rustc(LINUX), add("", kind))[..2], [8, 8]);
    let huge = add("Frame", TypeKind::Array { element: of(U8), len: 1 << 15 });
    let message = layout(rustc("avr-none"), huge).unwrap_err().to_string();
    assert!(message.contains("`Frame`") && message.contains("32768"), "{message}");
}

use layout_core::Size;
use layout_core::cast::{self, Cast, Coercion, DifferenceKind};
use layout_core::fold::Signedness::{Signed, Unsigned};
use layout_core::ir::{Named, Struct, Type};

use crate::{X86_64, laid_out, target, ty};

#[test]
fn the_cast_is_the_one_llvm_picks() {
    let target = target("e-p1:32:32-ni:1");
    // The cast if signed and if unsigned, whether it keeps the bits, and whether a copy will do.
    for (from, to, expected) in [
        ("{ i8 }", "{ i8 }", "none none true true"),
        ("i32", "i8", "trunc trunc false false"),
        ("<2 x i8>", "<2 x i32>", "sext zext false false"),
        ("double", "half", "fptrunc fptrunc false false"),
        ("float", "fp128", "fpext fpext false false"),
        ("float", "i32", "fptosi fptoui false true"),
        ("i8", "double", "sitofp uitofp false false"),
        ("half", "bfloat", "bitcast bitcast true true"),
        ("<4 x i8>", "float", "bitcast bitcast true true"),
        ("ptr", "i64", "ptrtoint ptrtoint true true"),
        ("i32", "ptr", "inttoptr inttoptr false false"),
        ("ptr addrspace(1)", "i32", "ptrtoint ptrtoint true false"),
        ("ptr", "ptr addrspace(1)", "addrspacecast addrspacecast false false"),
    ] {
        let from = ty(from);
        let to = ty(to);
        let [signed, unsigned] = [Signed, Unsigned].map(|sign| Cast::between(from, sign, to, sign).unwrap());
        let keeps_bits = signed.keeps_bits(from, to, &target);
        let is_copy = cast::is_plain_copy(from, to, &target);
        assert_eq!(format!("{signed} {unsigned} {keeps_bits} {is_copy}"), expected);
    }
    for (from, to) in
        [("ptr", "double"), ("{ i32 }", "i32"), ("<2 x i8>", "i32"), ("<vscale x 2 x i8>", "i16")]
    {
        assert_eq!(Cast::between(ty(from), Signed, ty(to), Signed), None, "{from} to {to}");
    }
}

#[test]
fn coercion_goes_by_allocation_sizes() {
    let coercion = |from, to| cast::coercion(laid_out(X86_64, from).layout(), laid_out(X86_64, to).layout());
    let bytes = Size::from_bytes;
    assert_eq!(coercion("{ i16, i8 }", "i24"), Some(Coercion::Exact));
    assert_eq!(coercion("[3 x i32]", "i64"), Some(Coercion::Prefix { dropped: bytes(4) }));
    assert_eq!(
        coercion("[3 x i8]", "i24"),
        Some(Coercion::ThroughTemporary { copied: bytes(3), undefined: bytes(1) })
    );
    assert_eq!(coercion("i64", "<vscale x 1 x i64>"), None);
}

#[test]
fn the_first_difference_has_a_path() {
    let difference = |a, b| cast::first_difference(ty(a), ty(b)).map(|found| (found.path, found.kind));
    assert_eq!(difference("%a = type { i8, %a* } [2 x %a]", "[2 x { i8, ptr }]"), None);
    let a = "{ { i8 }, [2 x { i8, i16 }], i8 }";
    let b = "{ { i8 }, [2 x { i8, half }], i9 }";
    assert_eq!(difference(a, b), Some((vec![1, 0, 1], DifferenceKind::Type)));
    assert_eq!(difference("{ [2 x i8] }", "{ [3 x i8] }"), Some((vec![0], DifferenceKind::Length)));
    assert_eq!(difference("{ i8 }", "<{ i8 }>"), Some((vec![], DifferenceKind::Packing)));
    assert_eq!(difference("{ i8 }", "{ i8, i8 }"), Some((vec![], DifferenceKind::FieldCount)));
    assert_eq!(difference("%a = type { i8 }", "%a = type { i9 }"), Some((vec![0], DifferenceKind::Type)));
    for other in ["%b = type opaque", "%a = type {}"] {
        assert_eq!(difference("%a = type opaque", other), Some((vec![], DifferenceKind::Opaque)));
    }
}

#[test]
fn comparison_ends_on_types_that_contain_themselves() {
    const fn named(name: &'static str, fields: &'static [Type<'static>]) -> Named<'static> {
        Named { name, body: Some(Struct { fields, packed: false }) }
    }
    static LIST: Named = named("list", &[Type::Named(&LIST), Type::Int(8)]);
    static EVEN: Named = named("even", &[Type::Named(&ODD), Type::Int(8)]);
    static ODD: Named = named("odd", &[Type::Named(&EVEN), Type::Int(8)]);
    static OTHER: Named = named("other", &[Type::Named(&LIST), Type::Int(9)]);
    assert_eq!(cast::first_difference(Type::Named(&LIST), Type::Named(&EVEN)), None);
    assert_eq!(cast::first_difference(Type::Named(&EVEN), Type::Named(&OTHER)).unwrap().path, [1]);
}

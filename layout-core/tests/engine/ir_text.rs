use fastrand::Rng;
use layout_core::DataLayout;
use layout_core::ir::{Arena, ParseErrorKind};

use crate::{random, ty};

#[test]
fn any_text_prints_back_or_is_refused_at_a_range_of_it() {
    let rng = &mut Rng::with_seed(3);
    let mut accepted = 0;
    for _ in 0..3000 {
        let arena = Arena::new();
        let valid = random::ty(rng, &arena, 3);
        assert_eq!(arena.parse(&valid.to_string()).unwrap().ty(), valid);
        let text =
            random::mutated(rng, &valid.to_string(), &["*", "(", "%\"é", "<", "}", ";", "\n", "é", "0"]);
        match arena.parse(&text) {
            Ok(parsed) => {
                accepted += 1;
                assert_eq!(arena.parse(&parsed.ty().to_string()).unwrap().ty(), parsed.ty());
            }
            Err(error) => assert!(text.get(error.range()).is_some(), "{text}: {error:?}"),
        }
    }
    assert!((100..2900).contains(&accepted), "{accepted}");
}

#[test]
fn types_print_as_llvm_prints_them() {
    for (text, printed) in [
        ("{i8,[3 x<4 x float>],ptr addrspace(0)}", "{ i8, [3 x <4 x float>], ptr }"),
        ("\u{feff}< { } > ; empty\r\n", "<{}>"),
        ("<vscale x 2 x ptr addrspace(7)>", "<vscale x 2 x ptr addrspace(7)>"),
        ("{ i8**, void (i32, ...)*, [2 x i8] addrspace(3)* }", "{ ptr, ptr, ptr addrspace(3) }"),
        ("%struct.node = type { i32, %struct.node* }", "%struct.node"),
        (r#"%"a \22é\\" = type {} %0 = type opaque { %"a \22é\5C", %0 }"#, r#"{ %"a \22\C3\A9\5C", %0 }"#),
    ] {
        assert_eq!(ty(text).to_string(), printed);
    }
}

#[test]
fn faults_are_refused_at_their_bytes() {
    use ParseErrorKind::*;
    for (text, kind, fault) in [
        ("", ExpectedType, ""),
        ("{ i8, flaot }", ExpectedType, "flaot"),
        ("{ i8, }", ExpectedType, "}"),
        ("[-1 x i8]", ExpectedCount, "-"),
        ("[4 i8]", ExpectedX, "i8"),
        ("[4 x i8", ExpectedCloseBracket, ""),
        ("<{ i8 }", ExpectedCloseAngle, ""),
        ("{ i8 i16 }", ExpectedCloseBrace, "i16"),
        ("ptr addrspace(1", ExpectedCloseParen, ""),
        ("%a = { i8 }", ExpectedTypeKeyword, "{"),
        ("%a = type [2 x i8]", ExpectedStruct, "[2 x i8]"),
        ("{ void (i8) }", ExpectedStar, "void (i8)"),
        ("i8 é", TrailingText, "é"),
        ("i0", BadIntWidth, "i0"),
        ("i8388609", BadIntWidth, "i8388609"),
        ("[18446744073709551616 x i8]", BadArrayLength, "18446744073709551616"),
        ("<0 x i8>", BadLaneCount, "0"),
        ("<2 x [1 x i8]>", BadLane, "[1 x i8]"),
        ("[2 x void]", BadElement, "void"),
        ("ptr*", BadPointee, "*"),
        ("ptr addrspace(16777216)", BadAddressSpace, "16777216"),
        ("%\"open", BadName, "%\"open"),
        ("{ %missing }", UndefinedName, "%missing"),
        ("%unused = type { %missing } i8", UndefinedName, "%missing"),
        ("%a = type {} %a = type {}", DuplicateName, "%a"),
        ("%a = type { %b } %b = type { [0 x %a] } %a", ContainsItself, "%a"),
    ] {
        let error = Arena::new().parse(text).unwrap_err();
        assert_eq!((error.kind(), &text[error.range()]), (kind, fault), "{text}");
    }
}

#[test]
fn a_layout_error_points_into_the_text() {
    let arena = Arena::new();
    let text = "%big = type { i8, [4611686018427387904 x i8] } { ptr, [2 x %big] }";
    let parsed = arena.parse(text).unwrap();
    let error = parsed.ty().layout(&DataLayout::DEFAULT).unwrap_err();
    assert_eq!(&text[parsed.range_of(&error)], "[4611686018427387904 x i8]");
}

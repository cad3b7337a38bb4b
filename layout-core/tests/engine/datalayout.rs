use fastrand::Rng;
use layout_core::datalayout::{Alignments, ErrorKind, FunctionPointerAlign, Mangling};
use layout_core::{Align, Bits, DataLayout, Endian, Target};

use crate::{X86_64, random, target};

fn bytes(align: Alignments) -> (u64, u64) {
    (align.abi().bytes(), align.preferred().bytes())
}

#[test]
fn every_target_parses_and_prints_back() {
    for target in Target::all() {
        let layout = DataLayout::parse(target.datalayout()).unwrap();
        assert_eq!(layout.endian(), target.endian());
        assert_eq!(layout.to_string().parse(), Ok(layout));
    }
}

#[test]
fn any_text_prints_back_or_is_refused_at_a_range_of_it() {
    let rng = &mut Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..3000 {
        let valid = random::datalayout(rng);
        let mutated = random::mutated(rng, &valid, &["-", ":", "0", "(", ")", "é", "p", "99999999999"]);
        assert_eq!(target(&target(&valid).to_string()), target(&valid));
        match DataLayout::parse(&mutated) {
            Ok(layout) => {
                accepted += 1;
                assert_eq!(target(&layout.to_string()), layout);
            }
            Err(error) => assert!(mutated.get(error.range()).is_some(), "{mutated}: {error:?}"),
        }
    }
    assert!((100..2900).contains(&accepted), "{accepted}");
}

#[test]
fn the_canonical_string_has_only_what_differs_from_the_defaults() {
    assert_eq!(target("").to_string(), "e");
    let spelled_out =
        "e-p:64:64:64:64-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";
    assert_eq!(target(spelled_out), DataLayout::default());
    assert_eq!(target(X86_64).to_string(), X86_64);
    assert_eq!(
        target("S64-i64:8-E-s0:1-i64:64:64-ni:2-p:32:32").to_string(),
        "E-p:32:32-pu2:32:32-i64:64-S64"
    );
    assert_ne!(target("p1(a):32:32"), target("p1(b):32:32"));
    assert_eq!(target("p1(old):16:16-p1(b):32:32"), target("p1(b):32:32"));
}

#[test]
fn faults_are_refused_at_their_bytes() {
    use ErrorKind::*;
    for (text, kind, start, fault) in [
        ("e--i8:8", EmptySpec, 2, ""),
        ("e-", EmptySpec, 2, ""),
        ("e-xé:1-E", UnknownSpec, 2, "xé:1"),
        ("e1-E", TrailingText, 1, "1"),
        ("i32:32:32:32", TrailingText, 9, ":32"),
        ("e-i32", MissingPart, 5, ""),
        ("ni", MissingPart, 2, ""),
        ("i0:8", BadWidth, 1, "0"),
        ("i16777216:8", BadWidth, 1, "16777216"),
        ("i4294967304:8", BadWidth, 1, "4294967304"),
        ("n8:", BadWidth, 3, ""),
        ("A16777216", BadAddressSpace, 1, "16777216"),
        ("p1x:8:8", BadAddressSpace, 1, "1x"),
        ("e-i32:24-E", BadAlignment, 6, "24"),
        ("i32:4", BadAlignment, 4, "4"),
        ("i32:0", BadAlignment, 4, "0"),
        ("S65536", BadAlignment, 1, "65536"),
        ("S0", BadAlignment, 1, "0"),
        ("p:32:0", BadAlignment, 5, "0"),
        ("i32:32:16", PreferredBelowAbi, 7, "16"),
        ("i8:16", MisalignedByte, 3, "16"),
        ("a1:8", SizedAggregate, 1, "1"),
        ("p:32:32:32:33", IndexWiderThanPointer, 11, "33"),
        ("e-m:q", BadMangling, 2, "m:q"),
        ("e-Fx8", BadFunctionPointer, 2, "Fx8"),
        ("px1:8:8", BadPointerFlag, 1, "x"),
        ("pu:32:32", NonIntegralDefaultSpace, 0, "pu"),
        ("ni:1:0", NonIntegralDefaultSpace, 5, "0"),
        ("p1(G):8:8", BadName, 2, "(G)"),
        ("p1(a):8:8-p2(a):8:8", DuplicateName, 10, "p2(a)"),
    ] {
        let error = DataLayout::parse(text).unwrap_err();
        assert_eq!((error.kind(), error.range().start, &text[error.range()]), (kind, start, fault), "{text}");
    }
}

#[test]
fn a_zero_from_llvm_2_is_an_alignment_not_given() {
    let old = "E-p:64:64:64-a0:0:0-f32:32:32-f64:0:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:0:64-v64:64:64-v128:128:128";
    assert_eq!(target(old), target("E-a:0-i1:8"));
    assert_eq!(target("i32:64:0-p:32:16:0-f64:0:32-i128:0:128"), target("i32:64-p:32:16-f64:32-i128:32:128"));
    assert_eq!(DataLayout::parse_llvm_2("p:32:32"), Ok(target("E-a:0-p:32:32")));
}

#[test]
fn integers_take_the_next_wider_entry_and_others_need_their_own() {
    let layout = target("i24:64-i128:128:256-f80:32-f24:8-v96:32:64-a:16:32");
    let integer = |width| bytes(layout.integer_align(Bits::new(width)));
    let expected = [(1, 1), (1, 1), (2, 2), (8, 8), (8, 8), (4, 4), (4, 8), (16, 32), (16, 32)];
    assert_eq!([1, 8, 9, 17, 24, 25, 64, 65, 12345].map(integer), expected);
    let float = |width| bytes(layout.float_align(Bits::new(width)));
    assert_eq!([16, 72, 80, 256].map(float), [(2, 2), (16, 16), (4, 4), (32, 32)]);
    let vector = |width| bytes(layout.vector_align(Bits::new(width)));
    assert_eq!([1, 24, 96, 97, 1 << 32].map(vector), [(1, 1), (4, 4), (4, 8), (16, 16), (1 << 29, 1 << 29)]);
    assert_eq!(bytes(layout.aggregate_align()), (2, 4));
}

#[test]
fn an_unlisted_address_space_has_the_pointers_of_the_default_one() {
    let layout = target("p:20:16:32-p7(fat):160:256:256:32-pe2:64:64-pe3:64:64-ni:3:4-A5-P6-G8");
    let facts = |space| {
        let pointer = layout.pointer(space);
        let flags = (pointer.is_unstable(), pointer.has_external_state(), pointer.is_non_integral());
        (
            pointer.width().get(),
            pointer.size().bytes(),
            pointer.index_width().get(),
            bytes(pointer.align()),
            flags,
        )
    };
    assert_eq!(facts(0), (20, 3, 20, (2, 4), (false, false, false)));
    assert_eq!(facts(5), facts(0));
    assert_eq!(facts(7), (160, 20, 32, (32, 32), (false, false, true)));
    assert_eq!(facts(2), (64, 8, 64, (8, 8), (false, true, true)));
    assert_eq!(facts(3), (64, 8, 64, (8, 8), (true, false, true)));
    assert_eq!(facts(4), (20, 3, 20, (2, 4), (true, false, true)));

    assert_eq!([0, 7, 9].map(|space| layout.address_space_name(space)), [None, Some("fat"), None]);
    let named = ["fat", "A", "P", "G", "thin"].map(|name| layout.named_address_space(name));
    assert_eq!(named, [Some(7), Some(5), Some(6), Some(8), None]);
    assert_eq!(
        [layout.alloca_address_space(), layout.program_address_space(), layout.globals_address_space()],
        [5, 6, 8]
    );
}

#[test]
fn names_that_only_start_alike_are_different() {
    let layout = target("p1(ab):8:8-p2(a):8:8-p3(abc):8:8-p4(ac):8:8");
    assert_eq!(["ab", "a", "abc", "ac"].map(|name| layout.named_address_space(name)), [1, 2, 3, 4].map(Some));
    let reused = DataLayout::parse("p1(ab):8:8-p2(xyz):8:8-p3(xyz):8:8");
    assert_eq!(reused.unwrap_err().kind(), ErrorKind::DuplicateName);
}

#[test]
fn legal_integers_and_the_other_specs_are_kept() {
    let layout = target("E-m:o-n16:32-n64-S128-Fn32");
    assert_eq!(layout.legal_integers().map(Bits::get).collect::<Vec<_>>(), [16, 32, 64]);
    let smallest =
        [1, 16, 17, 65].map(|width| layout.smallest_legal_integer(Bits::new(width)).map(Bits::get));
    assert_eq!(smallest, [Some(16), Some(16), Some(32), None]);
    assert_eq!([8, 32, 128].map(|width| layout.is_legal_integer(Bits::new(width))), [false, true, false]);
    assert_eq!(layout.largest_legal_integer(), Some(Bits::new(64)));
    assert_eq!(DataLayout::DEFAULT.largest_legal_integer(), None);
    assert_eq!((layout.endian(), layout.mangling()), (Endian::Big, Some(Mangling::MachO)));
    assert_eq!(layout.stack_align(), Align::from_bytes(16));
    assert_eq!(
        layout.function_pointer_align(),
        Align::from_bytes(4).map(FunctionPointerAlign::MultipleOfFunction)
    );
}

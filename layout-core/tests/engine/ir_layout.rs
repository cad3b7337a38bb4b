use fastrand::Rng;
use layout_core::ir::{Arena, Lane, Layout, LayoutErrorKind, Layouts, Type};
use layout_core::{Align, DataLayout, Size};

use crate::{X86_64, laid_out, random, target, ty};

/// The layout from both walkers, which must agree.
fn layout_of(datalayout: &str, ty: Type<'_>) -> Result<Layout, (LayoutErrorKind, Vec<u32>)> {
    let target = target(datalayout);
    let cached = Layouts::new(&target).of(ty);
    let mut offsets = [Size::ZERO; 4];
    let uncached = ty.layout_with_offsets(&target, &mut offsets);
    assert_eq!(cached.clone().map(|laid_out| *laid_out.layout()), uncached, "{ty}");
    for (field, offset) in cached.iter().flat_map(|laid_out| laid_out.fields()).zip(offsets) {
        assert_eq!(field.offset(), offset, "{ty}");
    }
    uncached.map_err(|error| (error.kind(), error.path().to_vec()))
}

#[test]
fn sizes_and_alignments_are_llvms() {
    for (datalayout, text, expected) in [
        (X86_64, "i1", [1, 1, 1, 1, 1]),
        (X86_64, "i24", [24, 3, 4, 4, 4]),
        (X86_64, "i65", [65, 9, 16, 16, 16]),
        (X86_64, "i12345", [12345, 1544, 1552, 16, 16]),
        (X86_64, "<3 x i32>", [96, 12, 16, 16, 16]),
        (X86_64, "<5 x i1>", [5, 1, 1, 1, 1]),
        (X86_64, "<2 x ptr addrspace(270)>", [64, 8, 8, 8, 8]),
        (X86_64, "ptr addrspace(270)", [32, 4, 4, 4, 4]),
        (X86_64, "[3 x i24]", [96, 12, 12, 4, 4]),
        (X86_64, "[0 x i64]", [0, 0, 0, 8, 8]),
        (X86_64, "{}", [0, 0, 0, 1, 8]),
        (X86_64, "<{ i8, i24, i8 }>", [48, 6, 6, 1, 8]),
        (X86_64, "{ i8, [3 x <4 x float>], ptr }", [640, 80, 80, 16, 16]),
        (X86_64, "%a = type { i8, %b } %b = type { i64 } [2 x %a]", [256, 32, 32, 8, 8]),
        ("f80:32", "x86_fp80", [80, 10, 12, 4, 4]),
        ("e", "i64", [64, 8, 8, 4, 8]),
        ("p:16:8", "label", [16, 2, 2, 1, 1]),
        ("a:32", "{ i8 }", [8, 1, 4, 4, 4]),
        ("a:32", "<{ i8 }>", [8, 1, 1, 1, 4]),
    ] {
        let layout = layout_of(datalayout, ty(text)).unwrap();
        let [store, alloc] = [layout.store_size(), layout.alloc_size()].map(Size::bytes);
        let [abi, preferred] = [layout.abi_align(), layout.preferred_align()].map(Align::bytes);
        assert_eq!([layout.size_in_bits().get(), store, alloc, abi, preferred], expected, "{text}");
        assert!(!layout.is_scalable());
    }
}

#[test]
fn a_struct_has_offsets_holes_and_tail_padding() {
    let facts = |datalayout, text| {
        let laid_out = laid_out(datalayout, text);
        let offsets: Vec<_> = laid_out.fields().iter().map(|field| field.offset().bytes()).collect();
        let holes: Vec<_> = laid_out.holes().map(|hole| (hole.start.bytes(), hole.end.bytes())).collect();
        (offsets, holes, laid_out.tail_padding().bytes())
    };
    assert_eq!(facts("a:32", "{ i8, { i8 }, i8 }"), (vec![0, 4, 8], vec![(1, 4)], 3));
    assert_eq!(facts(X86_64, "{ i16, i24, i8, i64 }"), (vec![0, 4, 8, 16], vec![(2, 4), (9, 16)], 0));
    assert_eq!(facts(X86_64, "<{ i8, i24, i8 }>"), (vec![0, 1, 5], vec![], 0));
    assert_eq!(facts(X86_64, "x86_fp80"), (vec![], vec![], 6));
    assert_eq!(laid_out(X86_64, "[2 x <3 x i16>]").element().unwrap().element().unwrap().ty(), Type::Int(16));
}

#[test]
fn a_large_initialised_global_is_16_aligned() {
    let global = |text, explicit, is_initialized| {
        laid_out("e", text).layout().global_align(Align::from_bytes(explicit), is_initialized).bytes()
    };
    assert_eq!(
        [global("[16 x i8]", 0, true), global("[17 x i8]", 0, true), global("[17 x i8]", 0, false)],
        [1, 16, 1]
    );
    assert_eq!([0, 1, 4, 64].map(|explicit| global("i64", explicit, true)), [8, 4, 4, 64]);
    assert_eq!([global("[17 x i8]", 2, true), global("<8 x i32>", 0, true)], [2, 32]);
}

#[test]
fn scalable_types_have_a_size_where_llvm_gives_one() {
    for (text, size) in [
        ("<vscale x 2 x i64>", 16),
        ("[3 x <vscale x 2 x i64>]", 48),
        ("{ <vscale x 2 x i64>, <vscale x 2 x i64> }", 32),
        ("{ <vscale x 4 x half>, <vscale x 4 x half> }", 16),
        ("{ <vscale x 1 x ptr>, <vscale x 1 x ptr> }", 16),
    ] {
        let layout = layout_of(X86_64, ty(text)).unwrap();
        assert_eq!((layout.is_scalable(), layout.alloc_size().bytes()), (true, size), "{text}");
    }
    for other in ["i8", "<2 x i64>", "<vscale x 4 x i64>", "<vscale x 2 x i32>", "<vscale x 2 x double>"] {
        for text in
            [format!("{{ <vscale x 2 x i64>, {other} }}"), format!("{{ {other}, <vscale x 2 x i64> }}")]
        {
            assert_eq!(layout_of(X86_64, ty(&text)), Err((LayoutErrorKind::MixedScalable, vec![])), "{text}");
        }
    }
    let floats = ty("{ <vscale x 1 x half>, <vscale x 1 x bfloat> }");
    assert_eq!(layout_of(X86_64, floats), Err((LayoutErrorKind::MixedScalable, vec![])));
}

#[test]
fn a_size_is_bounded_by_the_targets_address_space() {
    let size = |datalayout, text| layout_of(datalayout, ty(text)).map(|layout| layout.alloc_size().bytes());
    let too_large = |path: &[u32]| Err((LayoutErrorKind::TooLarge, path.to_vec()));
    assert_eq!(size("p:16:8", "[65535 x i8]"), Ok(65535));
    assert_eq!(size("p:16:8", "[65536 x i8]"), too_large(&[]));
    assert_eq!(size("p:16:8", "{ [65535 x i8], i8 }"), too_large(&[]));
    assert_eq!(size("p:16:8-a:32", "{ [65533 x i8] }"), too_large(&[]));
    assert_eq!(size("p:16:8", "i524288"), too_large(&[]));
    assert_eq!(size("e", "[2305843009213693951 x i8]"), Ok((1 << 61) - 1));
    assert_eq!(size("e", "{ i8, [1 x [2305843009213693952 x i64]] }"), too_large(&[1, 0]));
    assert_eq!(size("p:128:128", "[2305843009213693952 x i8]"), too_large(&[]));
    assert_eq!(size("e", "[18446744073709551615 x {}]"), Ok(0));
}

#[test]
fn what_llvm_has_no_type_for_is_refused_with_its_path() {
    use LayoutErrorKind::*;
    for (part, kind) in [
        (Type::Void, Void),
        (Type::Label, LabelInAggregate),
        (Type::Int(0), BadIntWidth),
        (Type::Int(Type::MAX_INT_WIDTH + 1), BadIntWidth),
        (Type::vector(2, Lane::Int(0)), BadIntWidth),
        (Type::vector(0, Lane::Int(8)), EmptyVector),
        (ty("%hidden = type opaque"), Opaque),
    ] {
        let fields = [Type::PTR, Type::PTR, Type::array(0, &part)];
        assert_eq!(layout_of("e", Type::structure(&fields)), Err((kind, vec![2, 0])));
    }
    let error = ty("%a = type opaque { i8, %a }").layout(&DataLayout::DEFAULT).unwrap_err();
    assert_eq!(error.to_string(), "an opaque struct has no size (at part [1])");
    assert_eq!(Type::Void.layout(&DataLayout::DEFAULT).unwrap_err().to_string(), "`void` has no size");
}

#[test]
fn a_layout_is_a_constant() {
    const OFFSETS: [Size; 2] = {
        let mut offsets = [Size::ZERO; 2];
        let Ok(target) = DataLayout::parse("e-i64:64") else { panic!() };
        assert!(
            Type::structure(&[Type::Int(8), Type::Int(64), Type::PTR])
                .layout_with_offsets(&target, &mut offsets)
                .is_ok()
        );
        offsets
    };
    assert_eq!(OFFSETS.map(Size::bytes), [0, 8]);
}

#[test]
fn a_type_is_laid_out_once() {
    let mut layouts = Layouts::new(&DataLayout::DEFAULT);
    let pair = ty("%a = type { i8 } { %a, %a }");
    let first = layouts.of(pair).unwrap();
    assert!(std::ptr::eq(first.fields()[0].laid_out(), first.fields()[1].laid_out()));
    assert!(std::sync::Arc::ptr_eq(&first, &layouts.of(pair).unwrap()));
    assert!(format!("{first:?}").contains("{ %a, %a }"));
}

#[test]
fn both_walkers_agree_on_random_types() {
    let rng = &mut Rng::with_seed(2);
    let arena = Arena::new();
    let sized = (0..2000).filter(|_| layout_of(&random::datalayout(rng), random::ty(rng, &arena, 3)).is_ok());
    assert!(sized.count() > 1900);
}

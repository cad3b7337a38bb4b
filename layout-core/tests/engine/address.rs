use fastrand::Rng;
use layout_core::Size;
use layout_core::address::{self, ErrorKind};
use layout_core::ir::{Arena, Layouts};

use crate::{X86_64, laid_out, random, target};

fn gep(datalayout: &str, text: &str, indices: &[i64]) -> Result<i64, (ErrorKind, Option<usize>)> {
    address::indexed_offset(&laid_out(datalayout, text), indices, target(datalayout).pointer(0))
        .map_err(|error| (error.kind(), error.position()))
}

#[test]
fn an_indexed_offset_wraps_at_the_index_width() {
    assert_eq!(gep(X86_64, "{ i8, [4 x <4 x i16>] }", &[-1, 1, 5, 3]), Ok(14));
    assert_eq!(gep("p:32:32", "i32", &[1073741825]), Ok(4));
    assert_eq!(gep("p:64:64:64:16", "i32", &[8192]), Ok(-32768));
    assert_eq!(address::exact_indexed_offset(&laid_out("p:32:32", "i32"), &[1073741825]), Ok(4294967300));
}

#[test]
fn a_bad_index_is_refused_at_its_position() {
    assert_eq!(gep("e", "{ i8, i8 }", &[0, 2]), Err((ErrorKind::IndexOutOfRange, Some(1))));
    assert_eq!(gep("e", "{ i8, i8 }", &[0, -1]), Err((ErrorKind::IndexOutOfRange, Some(1))));
    assert_eq!(gep("e", "{ ptr }", &[0, 0, 0]), Err((ErrorKind::NotAnAggregate, Some(2))));
    assert_eq!(gep("e", "<8 x i1>", &[0, 1]), Err((ErrorKind::UnaddressableLane, Some(1))));
    assert_eq!(gep("e", "<vscale x 2 x i32>", &[1]), Err((ErrorKind::Scalable, Some(0))));
    assert_eq!(gep("e", "<vscale x 2 x i32>", &[0, 1]), Ok(4));
    assert_eq!(gep("p:128:128", "i32", &[i64::MAX]), Err((ErrorKind::Overflow, Some(0))));
}

#[test]
fn the_containing_element_is_the_last_that_starts_in_time() {
    let containing = |text, offset| {
        address::element_containing(&laid_out(X86_64, text), Size::from_bytes(offset))
            .map_err(|error| error.kind())
    };
    assert_eq!(containing("{ i32, [0 x i32], i32 }", 4), Ok(2));
    assert_eq!(containing("{ i8, i32 }", 2), Ok(0));
    assert_eq!(containing("{ i8, i32 }", 8), Err(ErrorKind::OffsetOutOfRange));
    assert_eq!(containing("{}", 0), Err(ErrorKind::OffsetOutOfRange));
    assert_eq!(containing("i32", 0), Err(ErrorKind::NotAnAggregate));
}

#[test]
fn an_offset_becomes_indices_and_a_remainder() {
    let ty = laid_out("p:32:32", "{ i8, i32, [4 x i16] }");
    let found = |offset| {
        address::indices_for_offset(&ty, offset, target("p:32:32").pointer(0))
            .map(|found| (found.indices, found.remainder))
            .map_err(|error| error.kind())
    };
    assert_eq!(found(13), Ok((vec![0, 2, 2], 1)));
    assert_eq!(found(-2), Ok((vec![-1, 2, 3], 0)));
    assert_eq!(found(1 << 31), Err(ErrorKind::Overflow));
}

#[test]
fn a_path_says_when_the_byte_is_padding() {
    let ty = laid_out(X86_64, "{ i8, [2 x x86_fp80], <3 x i24>, [0 x i8] }");
    let found = |offset| {
        let found = address::locate(&*ty, Size::from_bytes(offset)).unwrap().next().unwrap();
        format!("{found}+{}{}", found.remainder(), if found.is_padding() { " padding" } else { "" })
    };
    let expected = ["0+0", "+1 padding", "1[1]+9", "1[1]+10 padding", "2[2]+2", "2+9 padding"];
    assert_eq!([0, 1, 41, 42, 56, 57].map(found), expected);
    assert_eq!(address::locate(&*ty, Size::from_bytes(64)).unwrap_err().kind(), ErrorKind::OffsetOutOfRange);
    let error = address::offset_of(&*ty, &[1, 2]).unwrap_err();
    assert_eq!((error.kind(), error.position()), (ErrorKind::IndexOutOfRange, Some(1)));
}

#[test]
fn an_offset_survives_the_trip_to_a_path_or_to_indices() {
    let rng = &mut Rng::with_seed(4);
    let mut trips = 0;
    for _ in 0..2000 {
        let arena = Arena::new();
        let target = target(&random::datalayout(rng));
        let Ok(ty) = Layouts::new(&target).of(random::ty(rng, &arena, 3)) else { continue };
        let offset = rng.u64(..=ty.layout().alloc_size().bytes());
        for found in address::locate(&*ty, Size::from_bytes(offset)).into_iter().flatten() {
            let (start, part) = address::offset_of(&*ty, &found.indices()).unwrap();
            assert_eq!((start.bytes() + found.remainder().bytes(), part.ty()), (offset, found.layout().ty()));
            trips += 1;
        }
        let signed = offset as i64 * random::pick(rng, &[1, -3]);
        if let Ok(found) = address::indices_for_offset(&ty, signed, target.pointer(0)) {
            let trip = address::exact_indexed_offset(&ty, &found.indices).unwrap() + found.remainder;
            assert_eq!((trip - signed) % (1 << target.pointer(0).index_width().get().min(62)), 0);
        }
    }
    assert!(trips > 1000);
}

//! What names, `cfg` and lengths come to on other targets, as `layout_of` tells it. The sizes are rustc's.

#![expect(dead_code, non_camel_case_types)]

use std::ffi::{c_long, c_ulong};

use target_layout::{TargetLayout, layout_of, try_layout_of};

use crate::{I686, LINUX, WINDOWS, assert_numbers};

const AIX: &str = "powerpc64-ibm-aix";

mod elsewhere {
    pub type uLong = std::ffi::c_ulong;
    pub type uint64_t = u64;
    pub type size_t = usize;
    pub type Longs = super::Pair<std::ffi::c_long, i64>;
    pub type Swapped<A, B> = super::Pair<B, A>;
}

type Count = Long;
type Long = ::std::os::raw::c_long;
type Words = [u8; 2 * size_of::<Count>()];
use std::ffi::c_ulong as Renamed;

#[derive(TargetLayout)]
#[repr(C)]
struct Pair<A, B>(A, [B; 1]);

#[derive(TargetLayout)]
#[repr(C)]
struct Twice<T>(Pair<T, T>, Pair<[T; 2], u8>);

#[track_caller]
fn assert_sizes<T: TargetLayout>(on_linux: u64, on_windows: u64) {
    assert_eq!([LINUX, WINDOWS].map(|target| layout_of::<T>(target).size()), [on_linux, on_windows]);
}

#[track_caller]
fn assert_refused<T: TargetLayout>(cause: &str) {
    for target in [LINUX, WINDOWS] {
        let error = try_layout_of::<T>(target).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn c_long_is_known_wherever_it_stands() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Nested([[c_long; 2]; 2], Twice<c_ulong>);
    assert_sizes::<Nested>(72, 36);
}

#[test]
fn aliases_are_followed() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Local(Count, [Renamed; 2], Words, Pair<Count, self::Long>);
    assert_sizes::<Local>(56, 28);
}

#[test]
fn an_alias_in_a_block_hides_the_modules() {
    type Count = u64;
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Local(Count);
    assert_sizes::<Local>(8, 8);
}

#[test]
fn an_alias_is_read_where_it_is_defined() {
    // `Count` is the module's `Long`, whatever that name means here.
    type Long = i64;
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Local(Count);
    assert_sizes::<Local>(8, 4);
}

#[test]
fn a_definition_beats_a_hint_that_agrees_with_it() {
    #[derive(TargetLayout)]
    #[repr(C)]
    #[layout(aliases(uLong = c_ulong))]
    struct Hinted(
        [elsewhere::uLong; 2],
        Pair<elsewhere::uLong, elsewhere::uLong>,
        elsewhere::uint64_t,
        elsewhere::size_t,
    );
    assert_sizes::<Hinted>(48, 32);

    #[derive(TargetLayout)]
    #[repr(C)]
    struct OneField(#[layout(as = c_ulong)] elsewhere::uLong);
    assert_sizes::<OneField>(8, 4);

    #[derive(TargetLayout)]
    #[repr(C)]
    #[layout(assume_portable)]
    struct Assumed(elsewhere::uLong, #[cfg(not(target_os = "none"))] elsewhere::uLong);
    assert_sizes::<Assumed>(16, 8);
}

#[test]
fn an_alias_is_followed_wherever_it_stands() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Plain([elsewhere::uLong; 2]);
    assert_sizes::<Plain>(16, 8);
    // To rustc, an argument is only a number.
    assert_sizes::<Pair<Plain, Plain>>(32, 16);
    assert_sizes::<Twice<c_long>>(40, 40);

    #[derive(TargetLayout)]
    #[repr(C)]
    struct InCell(std::cell::Cell<elsewhere::uLong>);
    assert_sizes::<InCell>(8, 4);

    #[derive(TargetLayout)]
    #[repr(C)]
    struct Argument(Twice<elsewhere::uLong>);
    assert_sizes::<Argument>(40, 20);

    #[derive(TargetLayout)]
    #[repr(C)]
    struct Hidden(elsewhere::Longs);
    assert_sizes::<Hidden>(16, 16);

    #[derive(TargetLayout)]
    #[repr(C)]
    struct Reordered(elsewhere::Swapped<i64, c_long>);
    assert_sizes::<Reordered>(16, 16);

    #[cfg(unix)]
    type Conditional = u64;
    #[cfg(not(unix))]
    type Conditional = u32;
    #[derive(TargetLayout)]
    #[repr(C)]
    struct ByCfg(Conditional);
    assert_sizes::<ByCfg>(8, 4);

    #[cfg(target_os = "aix")]
    type Handle = u32;
    #[cfg(not(target_os = "aix"))]
    type Handle = *mut u8;
    #[derive(TargetLayout)]
    #[repr(C)]
    struct NumberElsewhere([Handle; 2]);
    assert_eq!([LINUX, AIX].map(|target| layout_of::<NumberElsewhere>(target).size()), [16, 8]);
}

#[test]
fn cfg_is_decided_for_each_target() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Dropped(u8, #[cfg(target_os = "aix")] u8);
    assert_numbers(layout_of::<Dropped>(AIX), 2, 1, &[("1", 1)]);

    #[cfg_attr(target_os = "aix", repr(packed))]
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Repr(u8, u32);
    assert_eq!([LINUX, AIX].map(|target| layout_of::<Pair<Repr, u8>>(target).size()), [12, 6]);

    macro_rules! define {
        ($name:ident) => {
            #[derive(TargetLayout)]
            #[repr(C)]
            #[cfg_attr(target_os = "aix", repr(align(8)))]
            struct $name(u8);
        };
    }
    define!(FromMacro);
    assert_numbers(layout_of::<FromMacro>(AIX), 8, 8, &[]);

    #[derive(TargetLayout)]
    #[repr(C)]
    #[cfg(not(target_os = "aix"))]
    struct ByFeature(u8, #[cfg(test)] u8);
    assert_sizes::<ByFeature>(2, 2);
}

#[test]
fn lengths_are_evaluated_for_the_target() {
    const LINE: usize = 64;
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Lengths {
        padding: [u8; LINE - size_of::<Pair<usize, c_long>>()],
        bits: [u8; usize::BITS as usize / 8],
        align: [u8; std::mem::align_of::<u64>() << 1],
        words: [u8; 100usize.div_ceil(size_of::<*const u8>())],
        chosen: [u8; if LINE > 1 { 3 } else { 5 }],
    }
    assert_numbers(
        layout_of::<Lengths>(I686),
        96,
        1,
        &[("bits", 56), ("align", 60), ("words", 68), ("chosen", 93)],
    );
    assert_numbers(
        layout_of::<Lengths>(LINUX),
        88,
        1,
        &[("bits", 48), ("align", 56), ("words", 72), ("chosen", 85)],
    );
}

#[test]
fn lengths_may_branch_and_be_arguments() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Branch([u8; if size_of::<usize>() == 8 { 1 } else { 2 }]);
    assert_eq!([LINUX, I686].map(|target| layout_of::<Branch>(target).size()), [1, 2]);

    #[derive(TargetLayout)]
    #[repr(C)]
    struct Operand([u8; size_of::<elsewhere::uLong>()]);
    assert_sizes::<Operand>(8, 4);

    #[derive(TargetLayout)]
    #[repr(C)]
    struct Bytes<const N: usize>([u8; N]);
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Argument(Bytes<{ size_of::<usize>() }>);
    assert_eq!(layout_of::<Argument>(I686).size(), 4);

    // A generic type's own shape has only rustc's view of what depends on its parameters.
    const WORD: usize = size_of::<usize>();
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Words<T, const N: usize>([T; N], [T; WORD], elsewhere::uLong);
    assert_eq!(layout_of::<Words<u8, 4>>(I686).size(), 12);
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Outer<T>(Words<T, WORD>);
    assert_refused::<Outer<u8>>("the const argument `WORD`");

    #[derive(TargetLayout)]
    #[repr(C)]
    struct Underflow([u8; size_of::<usize>() - 3]);
    assert!(try_layout_of::<Underflow>("avr-none").unwrap_err().message().contains("overflows"));
}

#[test]
fn an_unsized_tail_is_a_flexible_array() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Message(u8, [c_long]);
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Framed<T: ?Sized>(u16, T);
    #[derive(TargetLayout)]
    #[repr(C)]
    struct Text(u32, Framed<str>);
    assert_numbers(layout_of::<Message>(WINDOWS), 4, 4, &[("1", 4)]);
    assert_numbers(layout_of::<Framed<[u32]>>(I686), 4, 4, &[("1", 4)]);
    assert_numbers(layout_of::<Text>(I686), 8, 4, &[("1", 4)]);
}

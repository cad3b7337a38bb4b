//! Types that stand for a C type without its bytes.

use layout_check::compare::{Cause, Graph, Pinning, pinned_fault};

use crate::notation::{flatten, parse};

fn ask<T>(rust: &str, c: &str, question: impl Fn((&Graph, usize), (&Graph, usize)) -> T) -> T {
    let layouts = (parse(rust), parse(c));
    let (ours, r) = flatten(&layouts.0);
    let (theirs, c) = flatten(&layouts.1);
    question((&ours.graph(), r), (&theirs.graph(), c))
}

#[test]
fn a_type_with_no_bytes_and_none_of_cs_members_is_a_handle() {
    let is_handle = |rust, c| ask(rust, c, |(ours, r), (theirs, c)| ours.is_opaque_handle(r, theirs, c));
    assert!(is_handle("{_unused:[0]u8 _m:marker}", "{a:u32 b:u32}"));
    assert!(!is_handle("{_m:marker none:[0]u8}", "{a:u32 none:[0]u8}"));
    assert!(is_handle("{_address:u8}", "{a:u32}"));
    assert!(is_handle("{_data:[0]u8}", "{data:u32}") && !is_handle("{_data:u8}", "{data:u32}"));
    for rust in ["{b:u8}", "{_b:u16}", "{_b:[1]u8}", "u8"] {
        assert!(!is_handle(rust, "{a:u32}"), "{rust}");
    }
    assert!(!is_handle("{_b:u8}", "{a:u8}"));
    assert!(!is_handle("{}", "{}"));
}

#[test]
fn pins_excuse_a_handle_in_a_module_and_under_strict_only_one_that_says_so() {
    let fault = |rust, is_asked_for, is_strict| {
        let pinning = Pinning { is_asked_for, is_strict };
        ask(rust, "{a:u32}", |ours, theirs| pinned_fault(ours, theirs, pinning)).map(|it| it.cause)
    };
    for rust in ["{_p:[0]u8}", "{none:[0]u8 unused:[0]u8}", "{0:[0]u8}", "{m:marker}"] {
        assert_eq!(
            [fault(rust, false, true), fault(rust, true, false)],
            [None, Some(Cause::Missing)],
            "{rust}"
        );
    }
    for rust in ["{}", "{none:[0]u8}"] {
        assert_eq!(
            [fault(rust, false, false), fault(rust, false, true)],
            [None, Some(Cause::Missing)],
            "{rust}"
        );
    }
    assert_eq!([fault("{a:i32}", false, false), fault("{a:i32}", false, true)], [None, Some(Cause::Sign)]);
    assert_eq!(fault("{a:f32}", false, false), Some(Cause::Kind));
}

//! Types that stand for a C type without its bytes.

use super::notation::parse;
use crate::records::{is_opaque_handle, says_it_is_a_handle};

#[test]
fn a_type_with_no_bytes_and_none_of_cs_members_is_a_handle() {
    let is_handle = |rust, c| is_opaque_handle(&parse(rust), &parse(c));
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
fn a_private_member_or_a_marker_says_that_a_type_is_a_handle() {
    for rust in ["{_p:[0]u8}", "{none:[0]u8 unused:[0]u8}", "{0:[0]u8}", "{m:marker}"] {
        assert!(says_it_is_a_handle(&parse(rust)), "{rust}");
    }
    for rust in ["{}", "{none:[0]u8}"] {
        assert!(!says_it_is_a_handle(&parse(rust)), "{rust}");
    }
}

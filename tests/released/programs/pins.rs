//! `pins` on single types, with a file of each version.

#![allow(dead_code)]

use core::ffi::{c_char, c_int, c_short};

use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C, packed(2))]
#[layout(pins = "first.toml")]
struct Wire {
    tag: c_char,
    length: c_int,
}

#[repr(C)]
struct Point {
    x: c_short,
    y: c_short,
}
target_layout::assert_layout!(Point, pins = "first.toml", strict);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(pins = "second.toml", c_name = "api_range", strict)]
struct Span {
    #[layout(c_name = "from")]
    start: usize,
    #[layout(c_name = "to")]
    end: usize,
}

fn main() {}

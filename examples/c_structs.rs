//! Mirrors of real C structs: zlib's `z_stream` and Linux's `input_event`.
//!
//! Their layouts differ by target, and each must be right. The numbers are clang's. Try changing a
//! `c_ulong` to `u64`.

#![allow(non_camel_case_types)]
#![allow(clippy::duplicated_attributes, reason = "clippy takes each target's `size` for a repeat")]

use core::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

use target_layout::{TargetLayout, layout_of};

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(
    target = "x86_64-pc-windows-msvc",
    size = 88,
    align = 8,
    offsets(
        next_in = 0,
        avail_in = 8,
        total_in = 12,
        next_out = 16,
        avail_out = 24,
        total_out = 28,
        msg = 32,
        state = 40,
        zalloc = 48,
        zfree = 56,
        opaque = 64,
        data_type = 72,
        adler = 76,
        reserved = 80,
    )
))]
#[layout(expect(
    target = "x86_64-unknown-linux-gnu",
    size = 112,
    align = 8,
    offsets(
        next_in = 0,
        avail_in = 8,
        total_in = 16,
        next_out = 24,
        avail_out = 32,
        total_out = 40,
        msg = 48,
        state = 56,
        zalloc = 64,
        zfree = 72,
        opaque = 80,
        data_type = 88,
        adler = 96,
        reserved = 104,
    )
))]
#[layout(expect(
    target = "i686-unknown-linux-gnu",
    size = 56,
    align = 4,
    offsets(
        next_in = 0,
        avail_in = 4,
        total_in = 8,
        next_out = 12,
        avail_out = 16,
        total_out = 20,
        msg = 24,
        state = 28,
        zalloc = 32,
        zfree = 36,
        opaque = 40,
        data_type = 44,
        adler = 48,
        reserved = 52,
    )
))]
struct z_stream {
    next_in: *const u8,
    avail_in: c_uint,
    total_in: c_ulong,
    next_out: *mut u8,
    avail_out: c_uint,
    total_out: c_ulong,
    msg: *const c_char,
    state: *mut c_void,
    zalloc: Option<unsafe extern "C" fn(*mut c_void, c_uint, c_uint) -> *mut c_void>,
    zfree: Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>,
    opaque: *mut c_void,
    data_type: c_int,
    adler: c_ulong,
    reserved: c_ulong,
}

#[derive(TargetLayout)]
#[repr(C)]
struct timeval {
    tv_sec: c_long,
    tv_usec: c_long,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(
    target = "x86_64-unknown-linux-gnu",
    size = 24,
    align = 8,
    offsets(r#type = 16, code = 18, value = 20)
))]
#[layout(expect(
    target = "i686-unknown-linux-gnu",
    size = 16,
    align = 4,
    offsets(r#type = 8, code = 10, value = 12)
))]
struct input_event {
    time: timeval,
    r#type: u16,
    code: u16,
    value: i32,
}

fn main() {
    println!("{}\n", layout_of::<z_stream>("x86_64-pc-windows-msvc"));
    println!("{}", layout_of::<input_event>("i686-unknown-linux-gnu"));
}

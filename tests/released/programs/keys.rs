//! Each key of the derive, and `layout_of`.

#![allow(dead_code, non_camel_case_types, unexpected_cfgs)]

use core::ffi::c_ulong;

use target_layout::{TargetLayout, assert_layout, c_layout_of, layout_of, try_c_layout_of, try_layout_of};

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*-linux-*", except = "m68k-*", no_padding)]
#[layout(expect(target = "wasm32-unknown-unknown", size = 16, offsets(stamp = 8)))]
#[layout(target = "thumbv7em-none-eabihf", target = "e-p:32:32-i64:64")]
struct Packet {
    tag: u32,
    flags: u32,
    stamp: u64,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "x86_64-pc-windows-msvc", size = 16, align = 8, offsets(next = 8)))]
#[layout(expect(target = "i686-unknown-linux-gnu", size = 8))]
struct Node {
    count: c_ulong,
    next: *mut Node,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(same_as = [u16; 2], expect(size = 4, offsets(1 = 2)), target = "wasm32-unknown-unknown", exact)]
struct Pair(u16, u16);

type uLong = c_ulong;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(aliases(uLong = c_ulong), cfg(posix = target_os = "none"), assume_portable)]
#[layout(expect(target = "x86_64-pc-windows-msvc", size = 8))]
struct Totals {
    read: uLong,
    #[layout(as = c_ulong)]
    written: uLong,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Holder {
    #[layout(opaque)]
    name: String,
}

mod renamed {
    pub use target_layout as checker;
}

#[derive(TargetLayout)]
#[repr(u8)]
#[layout(crate = renamed::checker, expect(size = 1))]
enum Level {
    Low,
    High,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Ring<T, const N: usize> {
    head: u32,
    tail: u32,
    slots: [T; N],
}
assert_layout!(Ring<u64, 4>, target = "thumbv7em-none-eabihf", expect(size = 40));

#[repr(C)]
#[cfg_attr(test, derive(target_layout::TargetLayout), layout(target = "*-linux-*"))]
pub struct Header {
    pub magic: u32,
    pub length: u32,
}

const NODE_ON_AVR: u64 = layout_of::<Node>("avr-none").size();

fn main() {
    assert_eq!(NODE_ON_AVR, 6);
    assert_eq!(c_layout_of::<Node>("i686-unknown-linux-gnu").offset_of("next"), Some(4));
    assert_eq!(try_layout_of::<Packet>("i686-unknown-linux-gnu").map(|layout| layout.align()).ok(), Some(4));
    assert!(try_c_layout_of::<Packet>("no-such-target").is_err());
}

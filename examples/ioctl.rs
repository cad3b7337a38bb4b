//! An ioctl's argument, which a 64-bit kernel takes from 32-bit and 64-bit processes alike.
//!
//! The request number holds the struct's size, so a struct that differs is a different request.
//! Try removing `reserved`.

use target_layout::{TargetLayout, layout_of};

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*-linux-*", no_padding)]
struct MapRequest {
    flags: u32,
    /// Without it, `address` is at 4 in an i686 process and at 8 in the kernel.
    reserved: u32,
    /// A pointer, widened so that its size does not depend on the process.
    address: u64,
    length: u64,
}

/// Linux's `_IOWR(kind, number, MapRequest)` on x86 and Arm.
const fn request_number(target: &str, kind: u8, number: u8) -> u64 {
    3 << 30 | layout_of::<MapRequest>(target).size() << 16 | (kind as u64) << 8 | number as u64
}

fn main() {
    for target in ["i686-unknown-linux-gnu", "x86_64-unknown-linux-gnu"] {
        println!(
            "{}\n  request number {:#x}\n",
            layout_of::<MapRequest>(target),
            request_number(target, b'M', 1)
        );
    }
}

use core::ffi::c_long;

use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Long {
    f0: u32, f1: u32, f2: u32, f3: u32, f4: u32, f5: u32, f6: u32, f7: u32, f8: u32,
    wide: u64,
    g0: u8, g1: u8, g2: u8, g3: u8, g4: u8, the_last_one_shown: u8, one_that_is_left_out_of_it: u8, g7: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Lengths([u8; size_of::<c_long>()]);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Tail(f64, u32);

#[repr(C)]
struct Integers(u16, u16);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct NoFloats(u64, Integers);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu", exact)]
struct Weaker(u64);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "m68k-unknown-linux-gnu"))]
struct Stronger(u64);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "thumbv7m-none-eabi")]
enum Short {
    Only,
}

#[derive(TargetLayout)]
#[repr(u8)]
#[layout(expect(size = 1))]
enum Data {
    Some(u8),
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(no_padding, expect(target = "powerpc64-ibm-aix"))]
struct Rounded(f64, u32, [u32; size_of::<c_long>() / 8 - cfg!(target_os = "aix") as usize]);

#[repr(C, align(8))]
struct Aligned(u8);

#[repr(C)]
struct HoldsAligned([Aligned; 1]);

#[derive(TargetLayout)]
#[repr(C, packed)]
#[layout(expect(target = "x86_64-pc-windows-msvc"))]
struct PackedAlone([Aligned; 1]);

#[derive(TargetLayout)]
#[repr(C, packed)]
#[layout(expect(target = "x86_64-pc-windows-msvc"))]
struct PackedAround(u8, [HoldsAligned; 1]);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "x86_64-pc-windows-msvc")]
struct Defined(u8, [Varies; 0], u8);

#[cfg(unix)]
#[repr(C)]
struct Varies(u8);

#[cfg(windows)]
#[repr(C)]
struct Varies(u8, u16);

fn main() {}

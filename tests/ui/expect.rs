use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "x86_64-pc-windows-msvc", offsets(count = 0, flags = 4)))]
struct TooWide {
    count: u64,
    flags: u32,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "x86_64-pc-windows-msvc", offsets(stamp = 4)))]
struct Aligned {
    tag: u32,
    stamp: u64,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(size = 8, offsets(0 = 0, 1 = 4)))]
struct Short(u32, [u32; 2]);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "i686-unknown-linux-gnu", align = 8))]
struct Stamp(u64);

fn main() {}

use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "powerpc64-ibm-aix"))]
struct Sample {
    level: f64,
    channel: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "x86_64-unknown-uefi"))]
struct Status {
    code: core::ffi::c_long,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Empty;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "x86_64-pc-windows-msvc")]
struct Envelope {
    marker: Empty,
    length: u32,
}

#[derive(TargetLayout)]
#[repr(C, align(64))]
struct Line(u8);

#[repr(packed)]
#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "x86_64-pc-windows-msvc")]
struct Packed {
    tag: u8,
    lines: [Line; 1],
}

fn main() {}

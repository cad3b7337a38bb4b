use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Packet {
    tag: u32,
    stamp: u64,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Tail {
    stamp: u64,
    tag: u32,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "x86_64-pc-windows-msvc")]
struct Counter {
    count: core::ffi::c_ulong,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Buffer {
    data: *mut u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Words {
    bytes: [u8; size_of::<usize>()],
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "thumbv7em-none-eabihf")]
enum Mode {
    Off,
    On,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu", exact)]
struct Stamp {
    nanos: u64,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "s390x-unknown-linux-gnu", exact)]
struct Port {
    number: u16,
}

fn main() {}

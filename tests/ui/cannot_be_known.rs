#![allow(unexpected_cfgs)]

use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Foreign {
    #[layout(opaque)]
    text: String,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Credentials {
    pid: u32,
    #[cfg(has_uid)]
    uid: u32,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "x86_64-pc-windows-msvc"))]
struct Event {
    #[cfg(windows)]
    handle: windows_sys::Win32::Foundation::HANDLE,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "e-p:32:32")]
struct Long {
    count: core::ffi::c_long,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "e-p:32:32")]
enum Mode {
    Off,
    On,
}

fn main() {}

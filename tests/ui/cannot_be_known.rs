use target_layout::TargetLayout;

mod c {
    pub type Count = core::ffi::c_ulong;
    pub type Digest = [u8; 16];
    pub type Counts = super::Pair<Count>;
}

#[derive(TargetLayout)]
#[repr(C)]
struct Pair<T>(T, T);

#[derive(TargetLayout)]
#[repr(C)]
struct Bytes<const N: usize>([u8; N]);

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Aliased {
    count: c::Count,
    digests: [c::Digest; 2],
    again: c::Count,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Argument {
    counts: Pair<c::Count>,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Behind {
    counts: c::Counts,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Dropped {
    id: u32,
    #[cfg(windows)]
    handle: u32,
}

#[cfg_attr(target_arch = "x86_64", repr(packed))]
#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct EpollEvent {
    events: u32,
    data: u64,
}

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
struct Length {
    bytes: [u8; if cfg!(unix) { 1 } else { 2 }],
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Const {
    bytes: Bytes<{ size_of::<usize>() }>,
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

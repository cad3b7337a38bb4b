use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
struct Header {
    tag: u32,
    stamp: u64,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Batch {
    headers: [Header; 4],
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Quiet {
    batch: Batch,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Wide {
    a: u64,
    b: u64,
    c: u64,
    d: u64,
    e: u64,
    f: u64,
    g: u64,
    h: u32,
    i: u64,
    j: u8,
    k: u8,
    l: u8,
    m: u8,
    n: u8,
    o: u8,
    p: u8,
}

fn main() {}

use target_layout::TargetLayout;

#[derive(TargetLayout)]
struct NoRepr {
    tag: u8,
}

#[derive(TargetLayout)]
enum NoTag {
    Off,
    On,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Owned {
    text: String,
}

#[derive(TargetLayout)]
#[repr(C)]
struct List {
    items: Vec<u8>,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Tuple {
    pair: (u8, u32),
}

#[derive(TargetLayout)]
#[repr(C)]
struct Optional {
    port: Option<u32>,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Label {
    text: &'static str,
}

#[derive(TargetLayout)]
#[repr(C)]
struct StandIn {
    #[layout(as = u32)]
    stamp: u64,
}

fn main() {}

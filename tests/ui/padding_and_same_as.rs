use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(no_padding)]
struct Hole {
    tag: u8,
    value: u32,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(no_padding)]
struct Tail {
    value: u32,
    tag: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(no_padding)]
union Uneven {
    word: u32,
    byte: u8,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(no_padding)]
struct Hidden {
    #[layout(opaque)]
    text: String,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(same_as = [u32; 2])]
struct Signed {
    low: u32,
    high: i32,
}

#[repr(align(8))]
#[derive(TargetLayout)]
#[repr(C)]
#[layout(same_as = u32)]
struct Longer(u32);

fn main() {}

use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "avr-none")]
struct Frame {
    id: u8,
    pixels: [u8; 70_000],
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "msp430-none-elf")]
struct Halves {
    first: [u8; 20_000],
    second: [u8; 20_000],
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "avr-none"))]
struct Rest {
    bytes: [u8; size_of::<usize>() - 4],
}

fn main() {}

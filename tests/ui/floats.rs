use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "i686-unknown-linux-gnu")]
struct Sample {
    weight: f32,
    value: f64,
}

fn main() {}

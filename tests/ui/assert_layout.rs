use target_layout::TargetLayout;

#[derive(TargetLayout)]
#[repr(C)]
struct Ring<T, const N: usize> {
    head: u32,
    slots: [T; N],
}

target_layout::assert_layout!(Ring<u64, 4>, target = "i686-unknown-linux-gnu");
target_layout::assert_layout!(Ring<u8, 4>, expect(offsets(head = 0, tail = 4)));
target_layout::assert_layout!(Ring<String, 4>);
const SIZE: u64 = target_layout::layout_of::<u64>("avr-nine").size();
const _: u64 = SIZE;

fn main() {}

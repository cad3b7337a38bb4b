//! A ring buffer in memory that a Cortex-M4 shares with its 64-bit host.
//!
//! Both sides compile this definition, so it must come out the same on both. Try making `Sample`'s
//! `channel` a `usize`, or `Level` a `repr(C)` enum.

use core::sync::atomic::{AtomicU32, Ordering};

use target_layout::{TargetLayout, assert_layout, layout_of};

// Bare-metal Arm shrinks a `repr(C)` enum to one byte, so the width is spelt out.
#[derive(Clone, Copy, Debug, TargetLayout)]
#[repr(u32)]
enum Level {
    Normal,
    Alarm,
}

#[derive(Clone, Copy, Debug, TargetLayout)]
#[repr(C)]
struct Sample {
    nanos: u64,
    channel: u32,
    level: Level,
}

#[derive(TargetLayout)]
#[repr(C)]
struct Ring<T, const N: usize> {
    written: AtomicU32,
    read: AtomicU32,
    slots: [T; N],
}

assert_layout!(Ring<Sample, 4>, target = "thumbv7em-none-eabihf", target = "aarch64-unknown-linux-gnu", no_padding);

impl<T: Copy, const N: usize> Ring<T, N> {
    fn push(&mut self, value: T) {
        let written = self.written.load(Ordering::Relaxed);
        self.slots[written as usize % N] = value;
        self.written.store(written.wrapping_add(1), Ordering::Release);
    }

    fn pop(&self) -> Option<T> {
        let read = self.read.load(Ordering::Relaxed);
        let value = (read != self.written.load(Ordering::Acquire)).then(|| self.slots[read as usize % N])?;
        self.read.store(read.wrapping_add(1), Ordering::Release);
        Some(value)
    }
}

fn main() {
    println!("{}\n", layout_of::<Sample>("thumbv7em-none-eabihf"));
    println!("{}\n", layout_of::<Ring<Sample, 4>>("thumbv7em-none-eabihf"));

    let idle = Sample { nanos: 0, channel: 0, level: Level::Normal };
    let mut ring = Ring { written: AtomicU32::new(0), read: AtomicU32::new(0), slots: [idle; 4] };
    ring.push(Sample { nanos: 1_500, channel: 2, level: Level::Alarm });
    println!("the host reads {:?}", ring.pop());
}

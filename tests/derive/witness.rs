//! static_assertions confirms the engine's numbers for the host, with none of our checks involved.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use std::mem::offset_of;

use static_assertions::const_assert_eq;
use target_layout::{TargetLayout, c_layout_of, layout_of};

use crate::LINUX;

macro_rules! confirm {
    ($ty:ty $(, $field:tt)*) => {
        const_assert_eq!(layout_of::<$ty>(LINUX).size(), size_of::<$ty>() as u64);
        const_assert_eq!(layout_of::<$ty>(LINUX).align(), align_of::<$ty>() as u64);
        const_assert_eq!(c_layout_of::<$ty>(LINUX).size(), size_of::<$ty>() as u64);
        $(const_assert_eq!(layout_of::<$ty>(LINUX).offset_of(stringify!($field)).unwrap(), offset_of!($ty, $field) as u64);)*
    };
}

#[derive(Clone, Copy, TargetLayout)]
#[repr(C)]
struct Mixed(u8, u128, [u16; 3], f64, *const u8, char, bool);
confirm!(Mixed, 0, 1, 2, 3, 4, 5, 6);

#[derive(Clone, Copy, TargetLayout)]
#[repr(C, packed(2))]
struct Packed {
    byte: u8,
    mixed: Mixed,
    long: std::ffi::c_long,
}
confirm!(Packed, byte, mixed, long);

#[derive(Clone, Copy, TargetLayout)]
#[repr(C, align(64))]
union Aligned {
    packed: Packed,
    bytes: [u8; 129],
}
confirm!(Aligned, packed, bytes);

#[derive(TargetLayout)]
#[repr(C)]
struct Vectors(u8, std::arch::x86_64::__m128, u8, std::arch::x86_64::__m256i);
confirm!(Vectors, 1, 2, 3);

#[derive(TargetLayout)]
#[repr(C)]
#[expect(dead_code)]
enum Tagged {
    Nothing,
    Small(u8),
    Large { first: u8, second: u64 },
}
confirm!(Tagged);

#[derive(TargetLayout)]
#[repr(u8)]
#[expect(dead_code)]
enum Overlaid<T> {
    Nothing = 4,
    Pair(u8, T),
}
confirm!(Overlaid<u16>);
confirm!(Overlaid<Mixed>);

#[derive(TargetLayout)]
#[repr(C, u8)]
#[expect(dead_code)]
enum Separate {
    Pair(u8, u16),
}
confirm!(Separate);

#[derive(TargetLayout)]
#[repr(i16, align(8))]
#[expect(dead_code)]
enum Spaced {
    Only = -1,
}
confirm!(Spaced);

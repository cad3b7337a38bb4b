//! Both ways to check a whole module.

#![allow(dead_code, non_camel_case_types)]

mod ffi {
    #[repr(C)]
    pub struct Header {
        pub magic: u32,
        pub length: u32,
    }

    pub struct PlainRust(pub String);
}
target_layout::assert_layout!(mod ffi, target = "*-linux-*", no_padding);

#[target_layout::module]
mod sys {
    #[repr(C)]
    #[cfg_attr(target_arch = "x86_64", repr(packed))]
    #[layout(expect(target = "x86_64-unknown-linux-gnu", size = 12))]
    #[layout(expect(target = "aarch64-unknown-linux-gnu", size = 16))]
    pub struct epoll_event {
        pub events: u32,
        pub data: u64,
    }
}

#[target_layout::module(target = "wasm32-unknown-unknown")]
mod shared {
    #[repr(C)]
    pub struct Cell(pub u32);
}

fn main() {
    assert_eq!(target_layout::layout_of::<shared::Cell>("avr-none").size(), 4);
}

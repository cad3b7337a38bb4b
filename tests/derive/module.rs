//! `#[target_layout::module]`. The numbers are clang's for the same definitions in C.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use testkit::scratch::{Outcome, Scratch};

use crate::verdicts::{PINS, assert_verdicts, assert_verdicts_in};

#[test]
fn aliases_constants_and_cfg_are_resolved_for_each_target() {
    assert_verdicts(
        r#"
        #[module]
        mod sys {
            use core::ffi::*;
            mod types {
                #[cfg(windows)] pub type Offset = i64;
                #[cfg(not(windows))] pub type Offset = core::ffi::c_long;
                #[repr(C)] #[layout(expect(target = "i686-unknown-linux-gnu", size = 4))] struct Private(Offset);
                mod deeper { #[repr(C)] #[layout(expect(target = "avr-none", size = 4))] struct Wrong(usize); } // is 2 bytes on avr-none
            }
            pub type uLong = c_ulong;
            const WORDS: usize = 32 / size_of::<usize>();
            #[repr(C)] pub struct Pair<T>(T, T);
            #[repr(C)]
            #[layout(expect(target = "x86_64-pc-windows-msvc", size = 64, offsets(handle = 8, at = 16, set = 32)))]
            #[layout(expect(target = "i686-unknown-linux-gnu", size = 48, offsets(at = 4, set = 16)))]
            pub struct Stream<'a> { total: uLong, #[cfg(windows)] handle: &'a u8, at: types::Offset, pair: Pair<uLong>, set: [usize; WORDS], life: core::marker::PhantomData<&'a u8> }

            #[repr(C)] #[cfg_attr(target_arch = "x86_64", repr(packed))]
            #[layout(expect(target = "x86_64-unknown-linux-gnu", size = 12), expect(target = "aarch64-unknown-linux-gnu", size = 16))]
            pub struct epoll_event { events: u32, data: u64 }

            #[cfg(windows)] #[repr(C)] #[layout(expect(target = "x86_64-pc-windows-gnu", size = 8))] pub struct OnlyThere(uLong); // is 4 bytes
            pub struct PlainRust(String);
        }
        "#,
    );
}

#[test]
fn the_modules_keys_apply_to_every_type() {
    assert_verdicts(
        r#"
        D pub struct Outside(c_long);
        mod other { pub type Count = u32; pub type Address = *mut u8; }
        #[module(target = "x86_64-pc-windows-gnu")]
        mod shared {
            #[repr(C)] pub struct Fine(u32, [u64; 2], super::other::Address);
            #[repr(C)] pub struct Wrapped(core::sync::atomic::AtomicU64, core::mem::MaybeUninit<u64>, Option<fn()>);
            #[repr(C)] pub enum Event { Idle, Moved(u64) }
            #[repr(u8)] pub enum Small { Idle, Moved(u64) }
            #[derive(target_layout::TargetLayout)] #[repr(C)] pub enum Mode { A = -1, B }
            #[repr(C)] pub struct Holder([Long; 2]);
            #[repr(C)] pub struct Long {
                count: core::ffi::c_long, // `Long::count` is 8 bytes
            }
            #[repr(C)] pub struct Dropped { a: u8, #[cfg(unix)] b: u8 } // `Dropped::b` is field 1
            #[repr(C)] pub struct Added { a: u8, #[cfg(windows)] b: u8 } // `Added::b` is field 1
            #[repr(C)] pub struct Foreign(super::Outside); // c_long is 8 bytes
            #[repr(C)] pub struct Alias(super::other::Count); // `Count` is an alias
            #[repr(C)] pub struct Explained(#[layout(as = u32)] super::other::Count);
            #[repr(C)] pub struct Opaque(#[layout(opaque)] String); // it is `opaque`
            #[repr(C)] pub struct Undefined(Option<u32>); // has no defined layout
            #[cfg(unix)] #[repr(C)] pub struct NotThere(core::ffi::c_long);
            #[cfg(unix)] #[repr(C)] pub struct Twice(u32); // `Twice::0` is 4 bytes
            #[cfg(windows)] #[repr(C)] pub struct Twice(u64);
        }
        #[module(target = "avr-nine")] mod typo { #[repr(C)] pub struct A(u8); #[repr(C)] pub struct B(u8); } // did you mean
        #[module(target = "avr-none")] mod empty { pub struct Plain(u8); } // nothing would be checked
        macro_rules! items { ($($item:item)*) => { $($item)* } }
        #[module(target = "avr-none")] mod hidden { items! { pub struct A(u32); } #[repr(C)] pub struct B(u8); } // cannot expand this macro
        #[module] struct NotAModule; // inline module
        "#,
    );
}

#[test]
fn a_modules_pins_cover_the_types_that_c_has() {
    assert_verdicts_in(
        Scratch::new("").file("slot.toml", PINS),
        r#"
        #[module(pins = "slot.toml")] mod good {
            #[cfg(windows)] type Count = u32;
            #[cfg(unix)] type Count = u64;
            #[repr(C)] pub struct slot_s { opened: Count, #[layout(c_name = "type")] mode: u8, #[layout(c_name = "mode")] other: u8 }
            #[repr(C)] pub struct Helper(u8);
        }
        #[module(pins = "slot.toml")] mod bad {
            #[repr(C)] pub struct slot_s {
                opened: u64, // `slot_s::opened` is 8 bytes in Rust but 4 bytes in C
                r#type: u8, mode: u8 }
        }
        #[module(pins = "slot.toml")] mod no_repr { pub struct slot_s { opened: u64 } } // cannot be checked
        #[module(pins = "slot.toml")] mod unrelated { #[repr(C)] pub struct Other(u8); } // no type in this module is in the pin file
        "#,
    );
}

#[test]
fn features_mean_what_they_do_in_this_build() {
    let scratch = Scratch::new(
        "#![deny(warnings)] #[target_layout::module(expect(target = \"avr-none\", size = 2))]\n\
         pub mod sys { #[repr(C)] pub struct Notice { pub id: u8, #[cfg(feature = \"extra\")] pub extra: u8 } }",
    );
    scratch.check().assert_one_error(&["`Notice` is 1 byte on avr-none"]);
    Outcome::of(&mut scratch.cargo(&["check", "--features=extra"])).assert_passed();
}

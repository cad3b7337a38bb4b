//! `#[target_layout::module]` and `assert_layout!(mod …)`. The numbers are clang's for the same definitions in C.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use testkit::scratch::{Outcome, Scratch};

use crate::verdicts::{PINS, assert_verdicts, assert_verdicts_seen};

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
            #[repr(C)] pub struct Explained(#[layout(as = u32)] super::other::Count);
            #[repr(C)] pub struct Opaque(#[layout(opaque)] String); // it is `opaque`
            #[repr(C)] pub struct Undefined(Option<u32>); // has no defined layout
            #[cfg(unix)] #[repr(C)] pub struct NotThere(core::ffi::c_long);
            #[cfg(unix)] #[repr(C)] pub struct Twice(u32); // `Twice::0` is 4 bytes
            #[cfg(windows)] #[repr(C)] pub struct Twice(u64);
        }
        #[module(target = "avr-nine")] mod typo { #[repr(C)] pub struct A(u8); #[repr(C)] pub struct B(u8); } // did you mean
        #[module(target = "avr-none")] mod empty { pub struct Plain(u8); } // nothing would be checked
        #[module(target = "avr-none")] mod made { macro_rules! a { () => { #[repr(C)] pub struct A(usize); } } a!(); } // `A::0` is 8 bytes
        #[module] struct NotAModule; // inline module
        "#,
    );
}

#[test]
fn a_modules_pins_cover_the_types_that_c_has() {
    assert_verdicts_seen(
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
        #[module(pins = "slot.toml")] mod no_repr { pub struct slot_s { opened: u64 } } // cannot be relied on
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

#[test]
fn a_long_flat_module_is_not_deep() {
    let constants: String = (0..400)
        .map(|n| {
            format!(
                "pub const N{n}: u8 = 1 + 2 * 3; unsafe extern \"C\" {{ fn f{n}(_: *const u8) -> *mut u8; }}"
            )
        })
        .collect();
    assert_verdicts(&format!(
        "#[module(target = \"avr-none\")] mod flat {{ {constants} #[repr(C)] struct Byte(u8); }}"
    ));
}

#[test]
fn a_build_scripts_option_needs_a_word_from_the_user() {
    assert_verdicts(
        r#"
        #[module(expect(target = "avr-none", size = 1))] mod sys { #[repr(C)] struct Small(u8, #[cfg(big)] u64); } // `cfg(big)`
        #[module(expect(target = "avr-none", size = 1), assume_portable)] mod sure { #[repr(C)] struct Small(u8, #[cfg(big)] u64); }
        "#,
    );
}

#[test]
fn one_line_checks_a_module_and_all_below_it() {
    let scratch = Scratch::new("")
        .file("src/ffi/mod.rs", "mod inner; include!(\"made.rs\"); pub struct Plain(String); pub enum Handle {} #[repr(transparent)] pub struct Name(String);")
        .file("src/ffi/made.rs", "macro_rules! record { ($name:ident) => { #[repr(C)] pub struct $name<'a>(pub &'a u8); } } record!(Made);")
        .file("src/ffi/inner.rs", "#[repr(C)] struct Private<T>(usize, *mut T);\n#[cfg(target_os = \"none\")] #[repr(C)]\nstruct Bare {\n a: u8,\n b: u32 }");
    assert_verdicts_seen(
        scratch,
        r#"
        mod ffi;
        assert_layout!(mod ffi, expect(target = "*-linux-gnu"), except = "m68k-*");
        assert_layout!(mod crate::ffi, expect(target = "thumbv7em-none-eabi"), no_padding); // `Bare::b` is at src/ffi/inner.rs:5:2, in the type at src/ffi/inner.rs:3:8
        assert_layout!(mod self::ffi, target = "aarch64-apple-darwin");
        "#,
    );
}

#[test]
fn a_module_is_checked_or_refused() {
    assert_verdicts_seen(
        Scratch::new("").file("slot.toml", PINS),
        r#"
        mod plain { pub struct Name(String); }
        assert_layout!(mod plain); // nothing would be checked
        assert_layout!(mod absent); // absent
        mod wrong { #[repr(C)] pub struct Text(String); #[repr(C)] pub struct Holder(Text); }
        assert_layout!(mod wrong); // `Text::0` has no defined layout
        mod nested { #[repr(C)] pub struct Holder([Long; 2]); #[repr(C)] pub struct Long(core::ffi::c_long); }
        assert_layout!(mod nested, target = "x86_64-pc-windows-gnu"); // `Long::0` is 8 bytes
        mod lost { #[cfg(windows)] mod missing; #[repr(C)] pub struct Byte(u8); }
        assert_layout!(mod lost, target = "i686-unknown-linux-gnu");
        assert_layout!(mod lost, target = "x86_64-pc-windows-gnu"); // cannot be read
        mod hinted { use super::*; #[derive(TargetLayout)] #[repr(C)] pub struct Text(#[layout(opaque)] String); }
        assert_layout!(mod hinted, expect(size = 24));
        assert_layout!(mod hinted, target = "avr-none"); // it is `opaque`
        mod c { #[repr(C)] pub struct SlotS { opened: core::ffi::c_ulong, r#type: u8, mode: u8 } #[repr(C)] pub struct Own(u8); }
        assert_layout!(mod c, pins = "slot.toml", strict);
        mod narrow { #[repr(C)] pub struct SlotS { opened: u32, r#type: u8, mode: u8 } }
        assert_layout!(mod narrow, pins = "slot.toml"); // `SlotS::opened`
        assert_layout!(mod nested, pins = "slot.toml"); // no type in this module is in the pin file
        assert_layout!(mod c, c_name = "slot_s"); // goes on a type
        "#,
    );
    let unseen =
        Scratch::new("mod ffi { #[repr(C)] struct Byte(u8); } target_layout::assert_layout!(mod ffi);");
    unseen.check_unseen().assert_one_error(&["does not find this call"]);
}

//! The generated code relies on no name of the user's.

#![expect(dead_code, non_camel_case_types)]
#![allow(clippy::upper_case_acronyms)]

#[no_implicit_prelude]
mod without_prelude {
    struct Option;
    struct Some;
    struct None;
    struct Shape;
    struct TargetLayout;
    mod core {}
    mod target_layout {}
    fn size_of() {}

    #[derive(::target_layout::TargetLayout)]
    #[repr(C)]
    #[layout(target = "i686-unknown-linux-gnu", no_padding, expect(size = 8, offsets(r#fn = 4)))]
    struct r#struct {
        r#type: [u16; 2],
        r#fn: Inner<u32>,
    }

    #[derive(::target_layout::TargetLayout)]
    #[repr(C)]
    struct Inner<T>(T);

    #[derive(::target_layout::TargetLayout)]
    #[repr(C)]
    struct Bytes<const SHAPE: usize>([u8; SHAPE]);
    type SHAPE = u8;

    impl<T> Inner<T> {
        const SHAPE: () = ();
    }
}

mod renamed_facade {
    use target_layout as abi;

    #[derive(abi::TargetLayout)]
    #[repr(C)]
    #[layout(crate = abi, target = "*")]
    struct Größe {
        länge: u8,
    }
}

mod shadowed_primitive {
    type u8 = u32;

    #[derive(target_layout::TargetLayout)]
    #[repr(C)]
    #[layout(expect(target = "i686-unknown-linux-gnu", size = 4))]
    struct Wide(u8);
}

macro_rules! define {
    ($(#[$meta:meta])* $name:ident { $($field:ident: $ty:ty),* } $len:expr, $target:literal) => {
        #[derive(target_layout::TargetLayout)]
        $(#[$meta])*
        #[layout(expect(target = $target, size = 12))]
        struct $name { $($field: $ty,)* own: [u8; $len] }
    };
}
define!(#[repr(C)] FromMacro { long: std::ffi::c_long, bytes: [u8; 4] } size_of::<usize>() / 2, "x86_64-pc-windows-gnu");

#[derive(target_layout::TargetLayout)]
#[repr(C)]
#[deny(deprecated)]
struct Old {
    #[deprecated]
    field: u8,
}

fn inside_a_generic_function<T>(_: T) {
    #[derive(target_layout::TargetLayout)]
    #[repr(C)]
    #[layout(target = "*", same_as = [u16; 2])]
    struct Local(u16, u16);
}

//! rustc has the last word on this build's numbers.

use std::panic::catch_unwind;

use target_layout::__private::confirm;
use testkit::scratch::Scratch;

#[test]
fn the_first_number_that_differs_is_named() {
    let message = |(size, align), real| {
        let outcome = catch_unwind(|| confirm::<u16, 3>("T\na\nb\n*b", size, align, real, [0, 1, 1]));
        outcome.err().map(|panic| {
            panic.downcast_ref::<String>().unwrap().split(" in this build").next().unwrap().to_owned()
        })
    };
    assert_eq!(message((2, 2), [0, 1, 1]), None);
    assert_eq!(message((2, 2), [4, 5, 1]).unwrap(), "rustc put `T::a` at offset 4");
    assert_eq!(message((4, 2), [0, 5, 1]).unwrap(), "rustc put `T::b` at offset 5");
    assert_eq!(message((2, 2), [0, 1, 8]).unwrap(), "rustc made `T::b` 8 bytes");
    for extent in [(4, 2), (2, 1)] {
        assert_eq!(message(extent, [0, 1, 1]).unwrap(), "rustc made `T` 2 bytes and 2-aligned");
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]
fn a_macro_that_changes_a_type_after_the_derive_fails_the_build() {
    let macros = r#"
        use proc_macro::TokenStream;
        #[proc_macro_attribute] pub fn u16_to(ty: TokenStream, item: TokenStream) -> TokenStream {
            item.to_string().replace("u16", &ty.to_string()).parse().unwrap()
        }"#;
    let cases = r#"
        D #[maker::u16_to(i16)] struct Alike(u8, u16);
        D #[maker::u16_to(u32)] struct Moved(u8, u16); // rustc put `Moved::1` at offset 4
        D #[maker::u16_to(u8)] struct Empty(u8, [u16; 0], i16); // rustc put `Empty::1` at offset 1
        D #[maker::u16_to([i16; 2])] struct Longer(u16); // rustc made `Longer` 4 bytes and 2-aligned
        D #[maker::u16_to([u8; 2])] struct Weaker(u16); // rustc made `Weaker` 2 bytes and 1-aligned
        D struct Odd(u8, #[cfg(windows)] String);
        D #[layout(target = "aarch64-apple-darwin", target = "x86_64-pc-windows-gnu")] struct Second(Alike, Odd); // cannot be checked for x86_64-pc-windows-gnu
    "#;
    let scratch = Scratch::new("").manifest("maker = { path = \"maker\" }").file("maker/src/lib.rs", macros);
    let manifest =
        "[package]\nname = \"maker\"\nversion = \"2.0.0\"\nedition = \"2021\"\n[lib]\nproc-macro = true";
    crate::verdicts::assert_verdicts_seen(scratch.file("maker/Cargo.toml", manifest), cases);
}

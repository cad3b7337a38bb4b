//! What has no defined layout, or one that we cannot be sure of, is refused.

use layout_model::UnresolvedKind::{Empty, Generic, NoRepr, UndefinedMember, Unknown};

use crate::support::{LINUX, LINUX_32, assert_has, of_source, refusal, size};

#[test]
fn members_without_a_defined_layout() {
    let helpers = "struct Plain(u8); #[repr(C)] struct Tail(u8, [u8]); trait Trait {} type Bytes = [u8];
                   #[repr(C)] struct NotTransparent(&'static u8); #[repr(C)] struct Generic<T: ?Sized>(u8, T);";
    for ty in [
        "String",
        "Vec<u8>",
        "(u8, u32)",
        "Plain",
        "[Plain; 2]",
        "Option<u32>",
        "Option<*mut u8>",
        "Option<bool>",
        "Option<Option<&'static u8>>",
        "Option<core::cell::Cell<&'static u8>>",
        "Option<NotTransparent>",
        "&'static str",
        "*const [u8]",
        "*const Bytes",
        "Box<dyn Trait>",
        "*mut Trait",
        "*const Tail",
        "*const Generic<str>",
        "core::ptr::NonNull<[Missing]>",
        "*const std::ffi::CStr",
        "&'static std::path::Path",
        "*const std::sync::Mutex<[u8]>",
        "*mut (dyn Fn(u8) -> u8 + Send)",
        "Box<u8, Plain>",
    ] {
        let read = of_source(&format!("{helpers} #[repr(C)] struct S {{ ok: u8, bad: {ty} }}"), LINUX);
        let why = refusal(&read, "S");
        assert_eq!((why.kind, why.field.as_deref()), (UndefinedMember, Some("bad")), "{ty}: {why:?}");
    }
}

#[test]
fn each_kind_of_type_without_a_layout_says_which_it_is() {
    let read = of_source(
        "struct Plain(u8); #[repr(packed)] struct Packed(u8); enum Never {} #[repr(C)] struct Ring<T>(T);
         #[repr(C)] struct Lost { a: missing::Type } #[repr(C)] struct Points(*mut libc::FILE, core::marker::PhantomData<Missing>);",
        LINUX,
    );
    let kinds = ["Plain", "Packed", "Never", "Ring", "Lost"].map(|name| refusal(&read, name).kind);
    assert_eq!(kinds, [NoRepr, NoRepr, Empty, Generic, Unknown]);
    assert_has(&refusal(&read, "Lost").reason, "missing::Type");
    assert_eq!(size(&read, "Points"), 8);
}

#[test]
fn what_rustc_would_reject() {
    for (source, reason) in [
        ("#[repr(C, packed, align(8))] struct S(u8);", "both `packed` and `align`"),
        ("#[repr(C, align(3))] struct S(u8);", "power of two"),
        ("#[repr(C, packed(2), packed(4))] struct S(u8);", "conflicts"),
        ("#[repr(simd)] struct S([f32; 4]);", "no stable representation"),
        ("#[repr(u8)] struct S(u8);", "only for enums"),
        ("#[repr(transparent)] struct S(u8, u8);", "only one field"),
        ("#[repr(C)] enum S {}", "no variants"),
        ("#[repr(u8)] enum S { A = 255, B }", "overflows `u8`"),
        ("#[repr(C)] struct S([u8; 1 - 2]);", "overflows `usize`"),
        ("#[repr(C)] struct S([u8; 1 / 0]);", "divides by zero"),
        ("#[repr(C)] struct S([u8; 1 << 32]);", "overflows `usize`"),
        ("const N: u32 = 1; #[repr(C)] struct S([u8; N]);", "expected `usize`"),
        ("#[repr(C)] struct S([u64; 1 << 30]);", "too large"),
        ("type T = u8; type T = u16; #[repr(C)] struct S(T);", "defined twice"),
        (
            "mod a { pub type T = u8; } mod b { pub type T = u16; } use a::*; use b::*; #[repr(C)] struct S(T);",
            "ambiguous",
        ),
        ("#[repr(C)] struct S(#[cfg(version(\"1\"))] u8);", "`all`, `any` or `not`"),
    ] {
        assert_has(&refusal(&of_source(source, LINUX_32), "S").reason, reason);
    }
}

#[test]
fn nothing_unread_is_passed_over_for_a_glob() {
    for unread in [
        "unknown!();",
        "include!(\"missing.rs\");",
        "include!(concat!(env!(\"OUT_DIR\"), \"/generated.rs\"));",
        "macro_rules! m { (a) => {} } m!(b);",
        "pub tpye T = u64;",
        "type T = u64 pub fn f() {}",
        "type T = ?;",
        "use missing::T;",
        "use self::a::missing as T;",
        "mod gone; use gone::T;",
        "#[rewrites] type T = u8;",
    ] {
        let source = format!(
            "mod a {{ pub type T = u8; }} use a::*; {unread} #[repr(C)] struct S(T); #[repr(C)] struct Fine(u32, a::T);"
        );
        let read = of_source(&source, LINUX);
        assert_eq!(refusal(&read, "S").kind, Unknown, "{unread}");
        assert_eq!(size(&read, "Fine"), 8, "{unread}");
    }
}

#[test]
fn nothing_unread_is_passed_over_for_the_prelude() {
    for (unread, ty) in [
        ("unknown!(pub struct Option<T>(T, T););", "Option<fn()>"),
        ("alias!(u32, u64);", "u32"),
        ("include!(\"missing.rs\");", "Box<u8>"),
        ("use missing::*;", "Box<u8>"),
        ("mod inner { unknown!(Option); } use inner::*;", "Option<fn()>"),
        ("mod a { pub type T = [u8]; } use a::*; unknown!();", "*const T"),
    ] {
        let read = of_source(&format!("{unread} #[repr(C)] struct S({ty});"), LINUX);
        assert_has(&refusal(&read, "S").reason, "could not be read");
    }
    let read = of_source("link!(fn f(a: u32) -> Option<u8>); #[repr(C)] struct S(u32, Option<fn()>);", LINUX);
    assert_eq!(size(&read, "S"), 16);
}

#[test]
fn doubt_reaches_through_nested_globs_at_no_great_cost() {
    let open = "pub mod m { use super::*; ".repeat(60);
    let close = "}".repeat(60);
    let read = of_source(&format!("unknown!(); {open} #[repr(C)] struct S(T); {close}"), LINUX);
    assert_has(&refusal(&read, &("m::".repeat(60) + "S")).reason, "could not be read");
}

#[test]
fn an_attribute_macro_may_change_anything_but_a_derives_helper_may_not() {
    let read = of_source(
        "#[bitfield] #[repr(C)] struct Changed(u8);
         #[cxx::bridge] mod ffi { #[repr(C)] struct Inside(u8); }
         #[derive(Serialize)] #[serde(default)] #[rustfmt::skip] #[repr(C)] struct Helped { #[serde(skip)] a: u16 }
         #[target_layout::module(target = \"*\")] mod ours { #[repr(C)] struct Checked(u32); }",
        LINUX,
    );
    assert_has(&refusal(&read, "Changed").reason, "`#[bitfield]`");
    assert_has(&refusal(&read, "ffi::Inside").reason, "`#[cxx::bridge]`");
    assert_eq!([size(&read, "Helped"), size(&read, "ours::Checked")], [2, 4]);
}

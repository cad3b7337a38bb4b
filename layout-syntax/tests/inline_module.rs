//! The resolver as the module attribute uses it.

use layout_core::Target;
use layout_model::TypeKind;
use layout_syntax::{InlineModule, inline_module};
use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote;

fn resolve(items: TokenStream, triple: &str) -> InlineModule {
    inline_module(items, Target::find(triple).unwrap(), &|name, value| {
        (name, value) == ("feature", Some("on"))
    })
}

/// The type of each field of the type at `path`.
fn fields(module: &InlineModule, path: &str) -> Vec<String> {
    let ty = module.types.iter().find(|named| named.path == path).unwrap().ty.as_ref().unwrap();
    let TypeKind::Record { members, .. } = &ty.kind else { panic!("`{path}` is no record") };
    let describe = |member: &layout_model::Member| match &member.ty.kind {
        TypeKind::Foreign(text) => format!("foreign {text}"),
        _ => member.ty.name.clone(),
    };
    members.iter().map(describe).collect()
}

#[test]
fn aliases_and_cfg_are_resolved_for_the_target() {
    let items = quote! {
        use super::*;
        use std::os::raw::c_ulong;
        type uLong = c_ulong;
        #[derive(Clone)]
        #[repr(C)]
        #[layout(no_padding)]
        struct S<'a> {
            a: uLong,
            #[cfg(windows)] b: libc::c_int,
            #[cfg(feature = "on")] c: Option<&'a Outside>,
            #[cfg(feature = "off")] d: u8,
        }
    };
    assert_eq!(
        fields(&resolve(items.clone(), "x86_64-pc-windows-msvc"), "S"),
        ["c_ulong", "c_int", "Option<&Outside>"]
    );
    assert_eq!(fields(&resolve(items, "i686-unknown-linux-gnu"), "S"), ["c_ulong", "Option<&Outside>"]);
}

#[test]
fn a_type_from_outside_is_foreign_and_named_from_the_top_of_the_module() {
    let items = quote! {
        use super::*;
        use other::Thing as Renamed;
        mod inner {
            use super::*;
            type Long = core::ffi::c_long;
            #[repr(C)]
            struct S(super::super::A, crate::b::B, Renamed, FromGlob, libc::timespec, ::far::Ring<Long, 4>, Option<crate::Callback>, made!(u8));
        }
    };
    let expected = [
        "super::A",
        "crate::b::B",
        "other::Thing",
        "FromGlob",
        "libc::timespec",
        "::far::Ring<::core::ffi::c_long, 4>",
        "::core::option::Option<crate::Callback>",
        "made!(u8)",
    ];
    assert_eq!(
        fields(&resolve(items, "avr-none"), "inner::S"),
        expected.map(|text| format!("foreign {text}"))
    );
}

#[test]
fn a_constant_from_outside_is_refused_and_a_macro_call_is_reported() {
    let module = resolve(
        quote! { macro_rules! m { () => {} } m!(); #[repr(C)] struct S([u8; super::LEN]); },
        "avr-none",
    );
    assert!(module.types[0].ty.as_ref().unwrap_err().reason.contains("outside this module"));
    assert!(module.unread[0].contains("`m!`"), "{:?}", module.unread);
}

#[test]
fn fragments_from_an_enclosing_macro_keep_their_grouping() {
    let [len, ty, vis] =
        [quote!(1 + 2), quote!(u16), quote!(pub)].map(|tokens| Group::new(Delimiter::None, tokens));
    assert_eq!(
        fields(&resolve(quote! { #[repr(C)] #vis struct S([#ty; #len * 2]); }, "avr-none"), "S"),
        ["[u16; 6]"]
    );
}

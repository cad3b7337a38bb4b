use std::cmp::Ordering;

use layout_core::Bits;
use layout_core::ir::Type;
use layout_core::value_type::ValueType;

use crate::{target, ty};

fn vt(name: &str) -> ValueType {
    name.parse().unwrap()
}

#[test]
fn names_print_back() {
    for name in
        "i1 i12345 f80 bf16 ppcf128 v4f32 v3i7 nxv2i64 v8bf16 isVoid iPTR iAny fAny vAny iPTRAny".split(' ')
    {
        assert_eq!(vt(name).to_string(), name);
    }
    assert_eq!(vt("pAny"), ValueType::ANY_POINTER);
    for (name, position) in
        [("", 0), ("é", 0), ("i0", 0), ("i08", 0), ("f24", 0), ("v0i8", 1), ("nxv2iPTR", 4), ("v2v2i8", 2)]
    {
        assert_eq!(name.parse::<ValueType>().unwrap_err().position(), position, "{name}");
    }
}

#[test]
fn predicates_are_llvms() {
    let names = ["i1", "i24", "f64", "v4f32", "v3i7", "nxv2i64", "iAny", "iPTR"];
    let holding = |holds: fn(ValueType) -> bool| {
        names.into_iter().filter(|name| holds(vt(name))).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(holding(ValueType::is_extended), "i24 v3i7");
    assert_eq!(holding(ValueType::is_integer), "i1 i24 v3i7 nxv2i64");
    assert_eq!(holding(ValueType::is_scalar_integer), "i1 i24");
    assert_eq!(holding(ValueType::is_float), "f64 v4f32");
    assert_eq!(holding(ValueType::is_byte_sized), "i24 f64 v4f32 nxv2i64");
    assert_eq!(holding(ValueType::is_round), "f64 v4f32");
    assert_eq!(holding(ValueType::is_power_of_two_vector), "v4f32 nxv2i64");
    assert_eq!(holding(|vt| vt.is_vector_of_width(Bits::new(128))), "v4f32");
    assert_eq!(holding(ValueType::is_overloaded), "iAny");
}

#[test]
fn derived_types_are_llvms_or_none() {
    let derived = |derive: fn(ValueType) -> Option<ValueType>| {
        ["i33", "f32", "v3f16", "nxv2i64", "vAny"]
            .map(|name| derive(vt(name)).map_or("-".into(), |vt| vt.to_string()))
            .join(" ")
    };
    assert_eq!(derived(ValueType::element), "- - f16 i64 -");
    assert_eq!(derived(ValueType::to_integer), "i33 i32 v3i16 nxv2i64 -");
    assert_eq!(derived(ValueType::to_scalar_integer), "i33 i32 i48 - -");
    assert_eq!(derived(ValueType::rounded_up_integer), "i64 - - - -");
    assert_eq!(derived(ValueType::half_sized_integer), "i32 - - - -");
    assert_eq!(derived(ValueType::with_doubled_element_width), "- - v3i32 nxv2i128 -");
    assert_eq!(derived(ValueType::with_half_count), "- - - nxv1i64 -");
    assert_eq!(derived(ValueType::with_power_of_two_count), "- - v4f16 nxv2i64 -");
    assert_eq!(vt("v4294967295i8").with_power_of_two_count(), None);
}

#[test]
fn widths_compare_only_where_vscale_cannot_matter() {
    let compare = |a, b| vt(a).compare_width(vt(b));
    assert_eq!(compare("v4i8", "f32"), Some(Ordering::Equal));
    assert_eq!(compare("i64", "nxv2i64"), Some(Ordering::Less));
    assert_eq!([compare("i128", "nxv2i64"), compare("i256", "nxv2i64"), compare("i8", "iAny")], [None; 3]);
}

#[test]
fn the_target_resolves_pointers() {
    let target = target("p:16:8-p1:32:32");
    assert_eq!(ValueType::POINTER_SIZED.to_type(&target), Some(Type::Int(16)));
    assert_eq!(ValueType::from_type(ty("<2 x ptr addrspace(1)>"), &target), Some(vt("v2i32")));
    assert_eq!(ValueType::from_type(ty("{ i8 }"), &target), None);
    assert_eq!(ValueType::ANY_INTEGER.to_type(&target), None);
}

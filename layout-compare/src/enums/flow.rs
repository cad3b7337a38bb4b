//! Which side makes the values of each Rust enum.

use layout_model::collections::{Map, Set};
use layout_model::{Body, Interface, Layout, LayoutKind};

/// For each enum that a function or a static leads to, by its address, whether C may hand one to Rust.
pub(super) fn of_enums(rust: &Interface) -> Map<usize, bool> {
    // Each type, and whether its value comes from C. A function's does if C has its code.
    let mut pending: Vec<(&Layout, bool)> = Vec::new();
    for item in &rust.items {
        match &item.body {
            Body::Function { layout, .. } if !item.is_field() => pending.push((layout, !item.is_export())),
            Body::Static { layout, is_mutable, .. } => {
                pending.push((layout, !item.is_export() || *is_mutable))
            }
            _ => {}
        }
    }
    let mut seen = Set::default();
    let mut enums = Map::default();
    while let Some((layout, is_from_c)) = pending.pop() {
        if !seen.insert((layout.address(), is_from_c)) {
            continue;
        }
        match &layout.kind {
            LayoutKind::Enum { .. } => *enums.entry(layout.address()).or_default() |= is_from_c,
            LayoutKind::Function(signature) => {
                pending.extend(signature.parameters.iter().map(|parameter| (&**parameter, !is_from_c)));
                pending.push((&signature.result, is_from_c));
            }
            LayoutKind::Pointer(pointer) => {
                let pointee = rust.pointee(*pointer);
                pending.push((pointee, is_from_c));
                let is_writable = !pointer.is_const && pointee.signature().is_none();
                pending.extend(is_writable.then_some((&**pointee, !is_from_c)));
            }
            _ => layout.each_part(&mut |part| pending.push((part, is_from_c))),
        }
    }
    enums
}

//! What is at an offset of a Rust or C type.

#![cfg(feature = "program")]

use std::sync::Arc;

use layout_core::{Align, Size, address};
use layout_model::{Field, Grouping, Layout, LayoutKind, ScalarClass};

#[test]
fn every_member_of_a_union_that_holds_the_byte_is_found() {
    let layout = |size, kind| Arc::new(Layout::new("", Size::from_bytes(size), Align::ONE, kind));
    let int = |size| layout(size, LayoutKind::Scalar(ScalarClass::Unsigned));
    let record = |size, grouping, fields: &[(&str, u64, Arc<Layout>)]| {
        let fields = fields
            .iter()
            .cloned()
            .map(|(name, offset, layout)| Field::new(name, Size::from_bytes(offset), layout));
        layout(size, LayoutKind::Record { grouping, fields: fields.collect(), is_enum: false })
    };
    let pair = record(8, Grouping::Struct, &[("tag", 0, int(1)), ("value", 4, int(4))]);
    let bytes = layout(8, LayoutKind::Array { element: int(1), len: 8 });
    let either = record(8, Grouping::Union, &[("pair", 0, pair), ("short", 0, int(2)), ("bytes", 0, bytes)]);
    let outer = record(16, Grouping::Struct, &[("id", 0, int(8)), ("", 8, either)]);

    let found = address::locate(&*outer, Size::from_bytes(10)).unwrap();
    let found: Vec<_> = found.map(|found| (found.to_string(), found.is_padding())).collect();
    assert_eq!(found, [("pair".into(), true), ("bytes[2]".into(), false)]);
}

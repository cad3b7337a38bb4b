//! What is at an offset of a Rust or C type.

#![cfg(feature = "program")]

use std::sync::Arc;

use layout_core::record::RecordKind;
use layout_core::scalar::ScalarKind;
use layout_core::{Align, Size, address};
use layout_model::{Field, Layout, LayoutKind};

#[test]
fn every_member_of_a_union_that_holds_the_byte_is_found() {
    let layout = |size, kind| {
        Arc::new(Layout {
            name: "".into(),
            size: Size::from_bytes(size),
            align: Align::ONE,
            kind,
            place: None,
        })
    };
    let int = |size| layout(size, LayoutKind::Scalar(ScalarKind::Unsigned));
    let record = |size, kind, fields: &[(&str, u64, Arc<Layout>)]| {
        let fields = fields.iter().cloned().map(|(name, offset, layout)| Field {
            name: name.into(),
            written: "".into(),
            offset: Size::from_bytes(offset),
            size: layout.size,
            bits: None,
            layout,
            place: None,
        });
        layout(size, LayoutKind::Record { kind, fields: fields.collect() })
    };
    let pair = record(8, RecordKind::Struct, &[("tag", 0, int(1)), ("value", 4, int(4))]);
    let bytes = layout(8, LayoutKind::Array { element: int(1), len: 8 });
    let either =
        record(8, RecordKind::Union, &[("pair", 0, pair), ("short", 0, int(2)), ("bytes", 0, bytes)]);
    let outer = record(16, RecordKind::Struct, &[("id", 0, int(8)), ("", 8, either)]);

    let found = address::locate(&*outer, Size::from_bytes(10)).unwrap();
    let found: Vec<_> = found.map(|found| (found.to_string(), found.is_padding())).collect();
    assert_eq!(found, [("pair".into(), true), ("bytes[2]".into(), false)]);
}

//! Type text is refused at a range of it, or gives a type on which every query holds together.

#![no_main]

use layout_core::ir::{Arena, LaidOut, Layouts};
use layout_core::{DataLayout, Size, address, cast, fold};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let arena = Arena::new();
    let parsed = match arena.parse(text) {
        Ok(parsed) => parsed,
        Err(error) => return assert!(text.get(error.range()).is_some(), "{error:?}"),
    };
    let ty = parsed.ty();
    assert_eq!(cast::first_difference(ty, ty), None);
    // A name prints without its definition.
    let has_names = text.contains('%');
    if !has_names {
        assert_eq!(arena.parse(&ty.to_string()).unwrap().ty(), ty);
    }

    for target in ["e", "E-p:16:8:8:12-a:32-i24:64-p1:160:256"] {
        let target = DataLayout::parse(target).unwrap();
        let laid_out = Layouts::new(&target).of(ty);
        // Names can make a type too large to walk with no cache.
        if !has_names {
            assert_eq!(laid_out.clone().map(|laid_out| *laid_out.layout()), ty.layout(&target));
        }
        match laid_out {
            Ok(laid_out) => addresses_and_loads(&laid_out, &target, text.as_bytes()),
            Err(error) => assert!(text.get(parsed.range_of(&error)).is_some(), "{error:?}"),
        }
    }
});

fn addresses_and_loads(ty: &LaidOut<'_>, target: &DataLayout, bytes: &[u8]) {
    let size = ty.layout().alloc_size().bytes();
    for offset in [0, 1, size / 3, size.saturating_sub(1), size] {
        for location in address::locate(ty, Size::from_bytes(offset)).into_iter().flatten() {
            let (start, _) = address::offset_of(ty, &location.indices()).unwrap();
            assert_eq!(start.bytes() + location.remainder().bytes(), offset);
        }
        for offset in [offset as i64, -(offset as i64)] {
            if let Ok(found) = address::indices_for_offset(ty, offset, target.pointer(0)) {
                let start = address::indexed_offset(ty, &found.indices, target.pointer(0)).unwrap();
                let unused_bits = 64 - target.pointer(0).index_width().get();
                assert_eq!(start.wrapping_add(found.remainder) << unused_bits >> unused_bits, offset);
            }
        }
    }
    if size <= 4096
        && let Ok(loaded) = fold::load(ty, bytes, -1, target.endian())
    {
        let encoded = fold::encode(&loaded.value, ty, target.endian()).unwrap();
        assert_eq!(fold::load(ty, &encoded.bytes, 0, target.endian()).unwrap().defined(), Some(loaded.value));
    }
}

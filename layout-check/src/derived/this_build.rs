//! The target being built. A macro is not told it, but this crate is compiled for it.

use core::ffi::{c_char, c_double, c_int, c_long};

use layout_core::record::{Extent, RecordRules};
use layout_core::rules::{EnumRules, Rules, WideEnums};
use layout_core::scalar::Storage;
use layout_core::{Align, Endian, Size, Target};

pub(super) const ENDIAN: Endian = if cfg!(target_endian = "big") { Endian::Big } else { Endian::Little };

/// rustc's rules as measured, so they are right even on a target that the table lacks.
pub(super) static RUSTC: Rules = measure();

/// The table's row for this build, unless its numbers show this to be some other target.
const ROW: Option<(&Target, bool)> = match Target::BEING_BUILT {
    Some((index, is_certain)) if has_same_rust_types(Target::all()[index].rustc_rules(), &measure()) => {
        Some((&Target::all()[index], is_certain))
    }
    _ => None,
};

/// The triple, where no other in the table has the same `cfg`.
pub(super) const TRIPLE: Option<&str> = match ROW {
    Some((target, true)) => Some(target.triple()),
    _ => None,
};

/// The C compiler's rules. Outside the table, all that we know of them is what `cfg` says.
pub(super) static C: Rules = match ROW {
    Some((target, _)) => *target.c_rules(),
    None => {
        let mut rules = measure();
        rules.enums.wide = WideEnums::Widen;
        if cfg!(target_env = "msvc") {
            rules.enums.wide = WideEnums::Truncate;
            rules.records.has_quirks = true;
            rules.records.empty_size = 4;
            rules.records.align_beats_pack = true;
        }
        rules
    }
};

pub(super) const fn real_extent<T>() -> Extent {
    Extent::new(Size::from_bytes(size_of::<T>() as u64), Align::from_bytes(align_of::<T>() as u64).unwrap())
}

const fn measure() -> Rules {
    #[repr(C)]
    #[expect(dead_code, reason = "only its size is read")]
    enum Smallest {
        Value,
    }
    // No vector type exists on every target, so these rows cannot be measured.
    const fn vector(storage: Storage, bytes: u64) -> Extent {
        match Target::BEING_BUILT {
            Some((index, _)) => Target::all()[index].rustc_rules().storage[storage as usize],
            None => Extent::new(Size::from_bytes(bytes), Align::from_bytes(bytes).unwrap()),
        }
    }
    Rules {
        storage: [
            real_extent::<u8>(),
            real_extent::<u16>(),
            real_extent::<u32>(),
            real_extent::<u64>(),
            real_extent::<u128>(),
            real_extent::<f32>(),
            real_extent::<f64>(),
            real_extent::<*const u8>(),
            real_extent::<c_int>(),
            real_extent::<c_long>(),
            real_extent::<c_double>(),
            vector(Storage::Vector64, 8),
            vector(Storage::Vector128, 16),
            vector(Storage::Vector256, 32),
            vector(Storage::Vector512, 64),
        ],
        enums: EnumRules { min_size: size_of::<Smallest>() as u64, wide: WideEnums::WrapToIsize },
        records: RecordRules {
            min_align: real_extent::<Empty>().align,
            ..RecordRules::for_pointer_size(size_of::<usize>() as u64)
        },
        char_is_signed: c_char::MIN != 0,
    }
}

#[repr(C)]
struct Empty {}

/// `core::ffi` is left out: a newer rustc may correct it, and C stays what it was.
const fn has_same_rust_types(table: &Rules, measured: &Rules) -> bool {
    let mut row = 0;
    while row <= Storage::Pointer as usize {
        let a = &table.storage[row];
        let b = &measured.storage[row];
        if a.size.bytes() != b.size.bytes() || a.align.bytes() != b.align.bytes() {
            return false;
        }
        row += 1;
    }
    table.enums.min_size == measured.enums.min_size
        && table.records.min_align.bytes() == measured.records.min_align.bytes()
}

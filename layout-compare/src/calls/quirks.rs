//! Where rustc 1.95 and clang 22 pass one type differently, as their machine code shows.
//! `docs/interface.md` has the table. Nothing here places an argument.

use layout_core::Endian;
use layout_model::{Abi, Layout, LayoutKind, Signature};

use super::contents::Contents;
use super::{Callee, Role};
use crate::Cause;
use crate::class::{Class, is_pointer, passes_as_float, passes_as_integer, scalar_class};
use crate::difference::{Difference, Found};

pub(super) fn unmeasured_target() -> Difference {
    Difference::in_c(Cause::Unmeasured, "a record on this target")
}

pub(super) fn of_record(abi: Abi, record: &Layout, contents: &Contents<'_>, role: Role) -> Found {
    if !abi.is_measured() {
        return Some(unmeasured_target());
    }
    if let Some(construct) = differing(abi, record, contents, role) {
        return Some(Difference::in_c(Cause::Compilers, construct));
    }
    if contents.floats() > 0 && abi.has_unknown_floats(role == Role::Result) {
        return Some(Difference::new(Cause::UnknownFloats));
    }
    let is_odd = |scalar: &Layout| {
        scalar.is_record()
            || matches!(scalar_class(scalar), Some(Class::OtherFloat | Class::Vector | Class::Opaque))
    };
    let most_aligned = if abi.arch == "x86_64" { 16 } else { 8 };
    let construct = if contents.groups.iter().any(|group| group.is_class) {
        "a C++ class that is no plain struct"
    } else if contents.has_bit_fields {
        "a record with bit-fields"
    } else if contents.scalars.iter().any(|(_, scalar)| is_odd(scalar)) {
        "a record with a vector, or a number that Rust lacks"
    } else if contents.is_over_aligned && record.align.bytes() > most_aligned {
        "a record with so large an alignment"
    } else {
        return None;
    };
    Some(Difference::in_c(Cause::Unmeasured, construct))
}

/// What a record is, if the two compilers pass that differently.
fn differing(abi: Abi, record: &Layout, contents: &Contents<'_>, role: Role) -> Option<&'static str> {
    let is_result = role == Role::Result;
    let Contents { scalars, groups, .. } = contents;
    let arch = abi.arch;
    let size = record.size.bytes();
    let floats = contents.floats();
    let is_argument = !is_result;
    let has_union = groups.iter().any(|group| group.is_union());
    let has_array = groups.iter().any(|group| !group.is_record());
    let has_empty = groups.iter().any(|group| group.size.bytes() == 0);
    let has_flexible = groups.iter().any(|group| matches!(group.kind, LayoutKind::Array { len: 0, .. }));
    let has_pointer = scalars.iter().any(|(_, part)| is_pointer(part));
    let is_one_float =
        floats > 0 && scalars.iter().all(|(_, part)| passes_as_float(part) && part.size.bytes() == size);
    let x86_in_registers = arch == "x86" && is_result && !abi.returns_records_in_memory();
    let has_float_aggregates =
        arch == "aarch64" || abi.is_elf_v2() || (arch == "arm" && abi.variant.ends_with("hf"));
    let is_odd_sized = |part: &&Layout| !matches!(part.size.bytes(), 0 | 1 | 2 | 4 | 8);
    let union_holds_float = || {
        let mut members = groups.iter().filter(|group| group.is_union()).flat_map(|group| group.fields());
        members.any(|member| Contents::of(&member.layout).is_none_or(|inside| inside.floats() > 0))
    };
    let rows = [
        (
            matches!(arch, "avr" | "hexagon") || (matches!(arch, "sparc" | "msp430") && is_argument),
            "a record",
        ),
        (
            size == 0
                && (matches!(arch, "x86" | "mips" | "powerpc" | "s390x" | "m68k")
                    || (arch == "powerpc64" && !abi.is_elf_v2())
                    || (arch == "x86_64" && abi.is_windows)),
            "an empty record",
        ),
        (
            has_flexible && (matches!(arch, "x86_64" | "s390x" | "wasm32") || x86_in_registers),
            "a record with a flexible array",
        ),
        (
            has_empty && floats > 0 && (has_float_aggregates || x86_in_registers),
            "floats beside an empty member",
        ),
        (
            abi.is_riscv_like()
                && has_pointer
                && !has_union
                && scalars.len() == 2
                && scalars
                    .iter()
                    .any(|(_, part)| passes_as_float(part) && part.size.bytes() <= abi.float_register()),
            "a struct of a pointer and a float",
        ),
        (
            x86_in_registers && matches!(size, 4 | 8) && groups.iter().any(is_odd_sized),
            "a small record with a member of odd size",
        ),
        (
            x86_in_registers
                && !abi.is_msvc
                && floats > 0
                && size <= 8
                && (contents.is_over_aligned || (has_union && is_one_float)),
            "a float in a union or an aligned record",
        ),
        (
            arch == "s390x"
                && is_argument
                && size <= 8
                && floats > 0
                && floats == scalars.len()
                && (has_union || has_array || contents.is_over_aligned)
                && scalars.iter().all(|(offset, _)| *offset == 0),
            "one float in an array, a union or an aligned record",
        ),
        (
            arch == "powerpc64" && !abi.is_elf_v2() && is_argument && is_one_float && has_union,
            "a union of floats",
        ),
        (arch == "sparc64" && size <= 32 && has_union && union_holds_float(), "a union that holds a float"),
        (
            arch == "wasm32"
                && has_union
                && scalars.len() > 1
                && scalars.iter().all(|(_, part)| part.size.bytes() == size),
            "a union of like scalars",
        ),
        (
            arch == "mips64"
                && is_result
                && matches!(scalars[..], [(_, a), (_, b)] if floats == 2 && a.size.bytes() != b.size.bytes()),
            "a struct of an `f32` and an `f64`",
        ),
        (
            arch == "arm"
                && abi.is_apple()
                && is_result
                && size <= 4
                && (scalars.len() > 1 || floats > 0 || has_array || has_empty),
            "a small struct",
        ),
        (
            arch == "arm" && is_argument && contents.is_over_aligned && record.align.bytes() >= 8,
            "an aligned record",
        ),
        (arch == "x86" && abi.os == "uefi" && is_argument && contents.asks_alignment(), "an aligned record"),
        (arch == "arm" && abi.is_windows && floats > 0 && floats == scalars.len(), "a record of floats"),
        (
            arch == "aarch64" && is_big_endian(abi) && is_argument && is_one_float && size == 4,
            "a record of one `f32`",
        ),
        (
            arch == "powerpc" && !matches!(abi.os, "linux" | "vxworks") && is_result && size <= 8,
            "a small record",
        ),
        (arch == "msp430" && size <= 4 && scalars.len() > 1, "a small record of several members"),
    ];
    rows.into_iter().find(|(applies, _)| *applies).map(|(_, construct)| construct)
}

/// Whether a record of just this scalar is passed as the scalar is, if that was measured.
pub(crate) fn passes_wrapper_alike(abi: Abi, scalar: &Layout, role: Role, callee: Callee) -> Option<bool> {
    let is_result = role == Role::Result;
    let arch = abi.arch;
    let size = scalar.size.bytes();
    if !abi.is_measured() || size > 8 || (passes_as_float(scalar) && abi.has_unknown_floats(is_result)) {
        return None;
    }
    let is_indirect = if is_result { abi.returns_records_in_memory() } else { arch == "powerpc" };
    let is_win64 = arch == "x86_64" && abi.is_windows;
    let differs = match (passes_as_float(scalar), size) {
        _ if is_indirect || matches!(arch, "avr" | "hexagon" | "sparc" | "msp430") => true,
        (true, _) if arch == "arm" && abi.is_windows => true,
        (true, _) if is_result => {
            is_win64
                || (arch == "x86" && abi.is_msvc)
                || (arch == "arm" && size == 8 && !abi.variant.ends_with("hf"))
        }
        (true, _) => {
            is_win64
                || abi.os == "aix"
                || matches!(arch, "mips" | "mips64" | "sparc64")
                || (arch == "m68k" && size == 8)
        }
        // rustc extends such a result itself, whatever the callee has done.
        (false, 1 | 2) if is_result && callee == Callee::C && matches!(arch, "x86_64" | "aarch64") => false,
        (false, 1 | 2) => !is_win64 && !abi.is_plain_aarch64(),
        // Apple packs scalars on the stack, and gives a record whole words.
        (false, 4) if arch == "aarch64" && abi.is_apple() => !is_result,
        (false, 4) => {
            matches!(arch, "mips64" | "sparc64" | "riscv64" | "loongarch64" | "powerpc64" | "s390x")
        }
        (false, _) => is_result && arch == "arm",
    };
    let is_padded_high = arch == "aarch64" && size < 8 && is_big_endian(abi);
    Some(!differs && !is_padded_high)
}

fn is_big_endian(abi: Abi) -> bool {
    abi.target.endian() == Endian::Big
}

/// rustc does not extend a narrow integer once RISC-V's or LoongArch's registers are used up.
/// This counts the most registers that the arguments before it can take.
pub(super) fn on_the_stack(abi: Abi, signature: &Signature, index: usize) -> Found {
    let own = &signature.parameters[index];
    if !abi.is_riscv_like()
        || !passes_as_integer(own)
        || scalar_class(own) == Some(Class::Bool)
        || own.size.bytes() >= abi.word
    {
        return None;
    }
    let registers = if abi.variant == "ilp32e" { 6 } else { 8 };
    let mut used = u64::from(signature.result.size.bytes() > 2 * abi.word);
    let mut floats = 0;
    for part in &signature.parameters[..index] {
        if passes_as_float(part) && part.size.bytes() <= abi.float_register() && floats < 8 {
            floats += 1;
        } else {
            used += if part.size.bytes() > 2 * abi.word { 1 } else { part.size.bytes().div_ceil(abi.word) };
        }
        if used >= registers {
            return Some(Difference::in_c(Cause::Compilers, "a narrow integer on the stack"));
        }
    }
    None
}

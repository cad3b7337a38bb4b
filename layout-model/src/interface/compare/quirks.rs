//! Where rustc 1.95 and clang 22 pass one type differently, as their machine code shows.
//! `docs/interface.md` has the table. Nothing here places an argument.

use layout_check::compare::Kind;
use layout_core::Endian;

use super::records::Contents;
use super::{Finding, Found};
use crate::interface::{Abi, Form, FormKind, Interface, Signature};

pub(super) const UNMEASURED: &str = "how rustc and clang pass a record on this target was not measured";
pub(super) const UNKNOWN_FLOATS: &str = "how C passes a float on this target depends on its compiler's flags";

fn disagreement<'a>(construct: &str) -> Finding<'a> {
    Finding::mismatch(
        "compilers",
        format!("is {construct}, which rustc and clang pass differently on this target"),
    )
    .helped("no Rust declaration is right here; call it through a C function that takes a pointer")
}

pub(super) fn of_record<'a>(
    abi: Abi,
    (interface, record, contents): (&Interface, &Form, &Contents<'_>),
    is_result: bool,
) -> Found<'a> {
    if !abi.is_measured() {
        return Some(Finding::unresolved(UNMEASURED));
    }
    if let Some(construct) = differing(abi, (interface, record, contents), is_result) {
        return Some(disagreement(construct));
    }
    if contents.floats() > 0 && abi.has_unknown_floats(is_result) {
        return Some(Finding::unresolved(UNKNOWN_FLOATS));
    }
    let is_odd = |form: &Form| matches!(form.scalar(), Some(Kind::OtherFloat | Kind::Vector | Kind::Opaque));
    let kind = if contents.has_bit_fields {
        "bit-fields"
    } else if contents.scalars.iter().any(|(_, form)| is_odd(form)) {
        "a vector, or a number that Rust lacks"
    } else if contents.is_over_aligned && record.align > if abi.arch == "x86_64" { 16 } else { 8 } {
        "so large an alignment"
    } else {
        return None;
    };
    Some(Finding::unresolved(format!("how rustc and clang pass a record with {kind} was not measured")))
}

fn differing(
    abi: Abi,
    (interface, record, contents): (&Interface, &Form, &Contents<'_>),
    is_result: bool,
) -> Option<&'static str> {
    let Contents { scalars, groups, .. } = contents;
    let arch = abi.arch;
    let size = record.size;
    let floats = contents.floats();
    let is_argument = !is_result;
    let has_union = groups.iter().any(|group| group.is_union());
    let has_array = groups.iter().any(|group| !group.is_record());
    let has_empty = groups.iter().any(|group| group.size == 0);
    let has_flexible = groups.iter().any(|group| matches!(group.kind, FormKind::Array { len: 0, .. }));
    let has_pointer = scalars.iter().any(|(_, form)| form.scalar() == Some(Kind::Pointer));
    let is_one_float = floats > 0 && scalars.iter().all(|(_, form)| form.is_float() && form.size == size);
    let x86_in_registers = arch == "x86" && is_result && !abi.returns_records_in_memory();
    let has_float_aggregates =
        arch == "aarch64" || abi.is_elf_v2() || (arch == "arm" && abi.variant.ends_with("hf"));
    let is_odd_sized = |form: &&Form| !matches!(form.size, 0 | 1 | 2 | 4 | 8);
    let union_holds_float = || {
        let mut members = groups.iter().filter(|group| group.is_union()).flat_map(|group| group.parts());
        members.any(|part| Contents::of(interface, part.form).is_none_or(|inside| inside.floats() > 0))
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
                && scalars.iter().any(|(_, form)| form.is_float() && form.size <= abi.float_register()),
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
                && scalars.iter().all(|(_, form)| form.size == size),
            "a union of like scalars",
        ),
        (
            arch == "mips64"
                && is_result
                && matches!(scalars[..], [(_, a), (_, b)] if floats == 2 && a.size != b.size),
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
        (arch == "arm" && is_argument && contents.is_over_aligned && record.align >= 8, "an aligned record"),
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
pub(super) fn passes_wrapper_alike(abi: Abi, scalar: &Form, is_result: bool) -> Option<bool> {
    let arch = abi.arch;
    let size = scalar.size;
    if !abi.is_measured() || size > 8 || (scalar.is_float() && abi.has_unknown_floats(is_result)) {
        return None;
    }
    let is_indirect = if is_result { abi.returns_records_in_memory() } else { arch == "powerpc" };
    let is_win64 = arch == "x86_64" && abi.is_windows;
    let differs = match (scalar.is_float(), size) {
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
pub(super) fn on_the_stack<'a>(abi: Abi, rust: &Interface, signature: &Signature, index: usize) -> Found<'a> {
    let own = &rust[signature.parameters[index]];
    if !abi.is_riscv_like() || !own.is_integer() || own.scalar() == Some(Kind::Bool) || own.size >= abi.word {
        return None;
    }
    let registers = if abi.variant == "ilp32e" { 6 } else { 8 };
    let mut used = u64::from(rust[signature.result].size > 2 * abi.word);
    let mut floats = 0;
    for form in signature.parameters[..index].iter().map(|&id| &rust[id]) {
        if form.is_float() && form.size <= abi.float_register() && floats < 8 {
            floats += 1;
        } else {
            used += if form.size > 2 * abi.word { 1 } else { form.size.div_ceil(abi.word) };
        }
        if used >= registers {
            return Some(disagreement("a narrow integer on the stack"));
        }
    }
    None
}

//! The constructs that clang may lay out otherwise than GCC, on the targets whose compiler that is. An
//! attribute or a pragma passes only in a use that was measured to agree.

use clang_sys::*;

use super::clang::{Cursor, Type, Unit};
use super::declarations::keyword;

/// What ends each refusal.
pub const HELP: &str =
    "ask your compiler with `--cc`, or set `assume-clang = true` if clang builds the library";

/// GCC's own, where clang's lacks the last member.
pub const MAX_ALIGN_ON_X86: &str = "#ifndef __CLANG_MAX_ALIGN_T_DEFINED
#define __CLANG_MAX_ALIGN_T_DEFINED
typedef struct { _Alignas(8) long long integer; long double extended; _Alignas(16) char quad[16]; } max_align_t;
#endif
";

/// What GCC defines for m68k and clang does not. glibc's `jmp_buf` depends on it.
pub const M68K_FLAGS: [&str; 3] = ["-D__HAVE_68881__=1", "-D__mc68020=1", "-D__mc68020__=1"];

fn attributes(cursor: Cursor<'_>, kind: CXCursorKind) -> Vec<Cursor<'_>> {
    cursor.children().into_iter().filter(|child| child.kind() == kind).collect()
}

fn has(cursor: Cursor<'_>, kind: CXCursorKind) -> bool {
    !attributes(cursor, kind).is_empty()
}

/// `#pragma pack` leaves an attribute that is nowhere in the source.
fn is_under_pragma(declaration: Cursor<'_>) -> bool {
    attributes(declaration, CXCursor_UnexposedAttr).iter().any(|it| it.position().is_none())
}

fn innermost(mut ty: Type<'_>) -> Type<'_> {
    while [CXType_ConstantArray, CXType_IncompleteArray].contains(&ty.canonical().kind()) {
        ty = if ty.array_element().kind() == CXType_Invalid {
            ty.canonical().array_element()
        } else {
            ty.array_element()
        };
    }
    ty
}

/// What a typedef, or the definition of a record or an enum, has in its own attributes.
pub fn declaration(declaration: Cursor<'_>, arch: &str) -> Option<&'static str> {
    let aligned = attributes(declaration, CXCursor_AlignedAttr);
    let start = declaration.extent().map(|(start, _)| start);
    let is_inherited = |attribute: &Cursor<'_>| {
        attribute
            .extent()
            .zip(start)
            .is_some_and(|((own, _), start)| own.file != start.file || own.offset < start.offset)
    };
    let is_tag = keyword(declaration).is_some();
    if aligned.len() > 1 {
        Some("two `aligned` attributes")
    } else if declaration.kind() == CXCursor_EnumDecl && !aligned.is_empty() {
        Some("an `aligned` attribute")
    } else if declaration.kind() == CXCursor_EnumDecl && arch == "m68k" && declaration.ty().align() > Some(2)
    {
        Some("a number that GCC aligns to 2")
    } else if arch == "avr" && ["mode(word)", "mode(__word__)"].iter().any(|text| declaration.says(text)) {
        Some("the mode of a word")
    } else if is_tag && aligned.iter().chain(&attributes(declaration, CXCursor_PackedAttr)).any(is_inherited)
    {
        Some("an attribute from an earlier declaration")
    } else if !aligned.is_empty() && is_default_unlike(declaration, arch) {
        Some("`aligned` with no number")
    } else {
        None
    }
}

/// Whether it asks for the greatest alignment, on an architecture where that was not measured to agree.
fn is_default_unlike(declaration: Cursor<'_>, arch: &str) -> bool {
    const ALIKE: [&str; 8] =
        ["aarch64", "arm", "powerpc", "powerpc64", "riscv32", "riscv64", "x86", "x86_64"];
    !ALIKE.contains(&arch) && ["((aligned))", "((__aligned__))"].iter().any(|text| declaration.says(text))
}

/// What a record has that GCC may lay out otherwise. Its fields' types are laid out already.
pub fn record<'u>(record: Type<'u>, unit: &'u Unit, arch: &str, is_mingw: bool) -> Option<&'static str> {
    let own = record.declaration();
    let fields = record.fields();
    let is_packed = has(own, CXCursor_PackedAttr);
    let bit_fields: Vec<_> = fields.iter().copied().filter(|field| field.bit_width().is_some()).collect();
    let of_bit_fields = || match arch {
        _ if is_mingw => mingw_bit_fields(record, &bit_fields),
        "m68k" => Some("bit-fields"),
        "avr" => has_gap(&fields, own).then_some("bit-fields that do not follow one another bit by bit"),
        _ if is_under_pragma(own)
            && (is_packed || bit_fields.iter().any(|it| has(*it, CXCursor_PackedAttr))) =>
        {
            Some("packed bit-fields under `#pragma pack`")
        }
        _ => None,
    };
    if own.says("ms_struct") && !is_mingw {
        return Some("`ms_struct`");
    } else if changes_packing(&unit.source(own)) {
        return Some("a `#pragma pack` between its braces");
    }
    let of_fields = fields.iter().find_map(|&it| field(it, unit, arch, is_mingw));
    declaration(own, arch)
        .or(of_fields)
        .or_else(|| if bit_fields.is_empty() { None } else { of_bit_fields() })
}

fn field<'u>(field: Cursor<'u>, unit: &'u Unit, arch: &str, is_mingw: bool) -> Option<&'static str> {
    let element = innermost(field.ty());
    let plain = element.canonical();
    let aligned = attributes(field, CXCursor_AlignedAttr);
    let is_bit_field = field.bit_width().is_some();
    // GCC gives an attribute between a `*` and the name to the pointer's type, and clang to the field.
    let follows_star = |attribute: &Cursor<'u>| {
        let Some(((at, _), (start, end))) = attribute.extent().zip(field.extent()) else { return false };
        let before = unit.text(start.file).get(start.offset..at.offset).unwrap_or_default();
        at.file == start.file && at.offset < end.offset && before.contains(&b'*')
    };
    if field.name().is_none() && !is_bit_field && (!aligned.is_empty() || has(field, CXCursor_PackedAttr)) {
        Some("an attribute before an anonymous member")
    } else if is_bit_field && (element.align() != plain.align() || !aligned.is_empty()) {
        Some("an aligned bit-field")
    } else if aligned.iter().chain(&attributes(field, CXCursor_PackedAttr)).any(follows_star) {
        Some("an attribute after a `*`")
    } else if arch == "x86" && plain.kind() == CXType_Vector && plain.size() == Some(8) {
        Some("a vector of 8 bytes")
    } else if !aligned.is_empty() && is_default_unlike(field, arch) {
        Some("`aligned` with no number")
    } else if is_mingw && element.align() != plain.align() && plain.kind() != CXType_Record {
        Some("a field whose typedef has another alignment")
    } else if is_mingw && element.align() < plain.align() {
        Some("a field whose typedef is less aligned")
    } else if arch == "m68k" && plain.kind() != CXType_Record && plain.align() > Some(2) {
        Some("a number that GCC aligns to 2")
    } else {
        None
    }
}

/// Whether the packing at the end of a record's text may differ from that at its start. GCC takes the end's.
fn changes_packing(text: &str) -> bool {
    let mut depth = 0;
    for line in text
        .split(['\n', '\r'])
        .filter(|line| line.contains("pack") && (line.contains("ragma") || line.contains("include")))
    {
        if line.contains("push") || line.contains("pshpack") {
            depth += 1;
        } else if depth == 0 {
            return true;
        } else if line.contains("pop") {
            depth -= 1;
        }
    }
    depth > 0
}

/// Whether clang leaves bits free before a bit-field, or ends a run of them with one of no width.
fn has_gap(fields: &[Cursor<'_>], record: Cursor<'_>) -> bool {
    let is_apart = |pair: &[Cursor<'_>]| {
        let end = pair[0].bit_offset().zip(pair[0].bit_width()).map(|(offset, width)| offset + width);
        end.is_some() && pair[1].bit_width().is_some() && pair[1].bit_offset() != end
    };
    fields.iter().any(|it| it.bit_width() == Some(0))
        || (record.kind() != CXCursor_UnionDecl && fields.windows(2).any(is_apart))
}

fn mingw_bit_fields(record: Type<'_>, bit_fields: &[Cursor<'_>]) -> Option<&'static str> {
    let declaration = record.declaration();
    let mut bit_fields = bit_fields.to_vec();
    let is_union = declaration.kind() == CXCursor_UnionDecl;
    if is_union && bit_fields.iter().any(|it| it.ty().align() > record.align()) {
        return Some("bit-fields in a union");
    }
    // One in a byte has no alignment to lose.
    bit_fields.retain(|&field| field.ty().align() > Some(1));
    if bit_fields.is_empty() {
        return None;
    }
    if has(declaration, CXCursor_PackedAttr) || bit_fields.iter().any(|&it| has(it, CXCursor_PackedAttr)) {
        return Some("packed bit-fields");
    }
    (bit_fields.iter().any(|it| it.bit_width() == Some(0)) && is_under_pragma(declaration))
        .then_some("a bit-field of no width under `#pragma pack`")
}

/// Whether GCC may give this `_Atomic` another layout. It never pads one, and aligns one whose size
/// is an integer's.
pub fn atomic_differs(atomic: Type<'_>) -> bool {
    let value = atomic.atomic_value().canonical();
    let is_underaligned = matches!(atomic.size(), Some(2 | 4 | 8 | 16)) && atomic.align() < atomic.size();
    [CXType_Record, CXType_Complex].contains(&value.kind())
        && (atomic.size() != value.size() || is_underaligned)
}

//! Constructs that clang lays out otherwise than GCC, on the targets whose compiler that is.

use clang_sys::*;

use super::clang::{Cursor, Type};

/// Why MinGW's GCC may give this record another layout. Its fields' types are laid out already.
pub fn mingw_record(record: Type<'_>) -> Option<&'static str> {
    let declaration = record.declaration();
    let has = |cursor: Cursor<'_>, kind| cursor.children().iter().any(|child| child.kind() == kind);
    let mut bit_fields = record.fields();
    bit_fields.retain(|field| field.bit_width().is_some());
    let is_union = declaration.kind() == CXCursor_UnionDecl;
    if is_union
        && bit_fields.iter().any(|it| it.ty().align() > record.align() || has(*it, CXCursor_AlignedAttr))
    {
        return Some("bit-fields in a union");
    }
    // One in a byte has no alignment to lose.
    bit_fields.retain(|&field| field.ty().align() > Some(1) || has(field, CXCursor_AlignedAttr));
    if bit_fields.is_empty() {
        return None;
    }
    if has(declaration, CXCursor_PackedAttr) || bit_fields.iter().any(|&it| has(it, CXCursor_PackedAttr)) {
        return Some("packed bit-fields");
    }
    // `#pragma pack` leaves an attribute that is nowhere in the source.
    let is_pragma = |child: &Cursor<'_>| child.kind() == CXCursor_UnexposedAttr && child.position().is_none();
    (bit_fields.iter().any(|it| it.bit_width() == Some(0)) && declaration.children().iter().any(is_pragma))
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

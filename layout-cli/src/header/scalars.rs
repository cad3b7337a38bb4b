//! libclang's numbers and enums.

use clang_sys::*;
use layout_model::{FloatType, LayoutKind, ScalarClass, Variant};

use super::clang::{Cursor, Type, Unit};
use super::literals;

/// `ty` is canonical, and is no record, array, enum or pointer.
#[allow(non_upper_case_globals)]
pub fn class_of(ty: Type<'_>) -> ScalarClass {
    match ty.kind() {
        CXType_Bool => ScalarClass::Bool,
        CXType_Char_U..=CXType_UInt128 => ScalarClass::Unsigned,
        CXType_Char_S..=CXType_Int128 => ScalarClass::Signed,
        CXType_Float | CXType_Double => ScalarClass::Float(FloatType::Plain),
        CXType_LongDouble => ScalarClass::Float(FloatType::LongDouble),
        CXType_Half | CXType_Float16 => ScalarClass::Float(FloatType::Half),
        CXType_BFloat16 => ScalarClass::Float(FloatType::BFloat),
        CXType_Float128 => ScalarClass::Float(FloatType::Quad),
        CXType_Ibm128 => ScalarClass::Float(FloatType::Other),
        CXType_Vector | CXType_ExtVector => ScalarClass::Vector,
        // libclang has no kind for `_BitInt`.
        _ => {
            let spelled = super::spelling::spelling(ty);
            let is_bit_precise = spelled.rsplit(' ').next().is_some_and(|word| word.starts_with("_BitInt("));
            if is_bit_precise {
                ScalarClass::BitPrecise { is_signed: !spelled.contains("unsigned ") }
            } else {
                ScalarClass::Opaque
            }
        }
    }
}

#[allow(non_upper_case_globals)]
pub fn is_pointer(ty: Type<'_>) -> bool {
    matches!(
        ty.kind(),
        CXType_Pointer
            | CXType_BlockPointer
            | CXType_ObjCObjectPointer
            | CXType_LValueReference
            | CXType_RValueReference
            | CXType_NullPtr
    )
}

pub fn enumeration<'u>(ty: Type<'u>, unit: &'u Unit) -> LayoutKind {
    let declaration = ty.declaration();
    let is_signed = class_of(declaration.enum_integer().canonical()) == ScalarClass::Signed;
    let enumerators =
        declaration.children().into_iter().filter(|child| child.kind() == CXCursor_EnumConstantDecl);
    let variant = |cursor: Cursor<'u>| Variant {
        name: cursor.name().unwrap_or_default(),
        value: cursor.enumerator_value(is_signed),
        radix: literals::radix(&unit.source(cursor)),
    };
    LayoutKind::Enum { is_signed, variants: enumerators.map(variant).collect() }
}

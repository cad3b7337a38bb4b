//! The names that mean the same thing whoever defines them.

use layout_core::scalar::Scalar;

/// The number behind a primitive, a `core::ffi` type, an atomic, a `NonZero` alias, or one of C's
/// and Linux's fixed-width names.
pub fn known_number(name: &str) -> Option<Scalar> {
    Scalar::primitive(name).or_else(|| Scalar::ffi(name)).or_else(|| fixed_width(name)).or_else(|| {
        let inner = name.strip_prefix("Atomic").or_else(|| name.strip_prefix("NonZero"))?;
        Scalar::primitive(&inner.to_ascii_lowercase())
    })
}

fn fixed_width(name: &str) -> Option<Scalar> {
    match name {
        "size_t" | "uintptr_t" => return Some(Scalar::Usize),
        "ssize_t" | "intptr_t" | "ptrdiff_t" => return Some(Scalar::Isize),
        _ => {}
    }
    let (stem, bits) =
        name.strip_suffix("_t").unwrap_or(name).split_at_checked(name.find(|c: char| c.is_ascii_digit())?)?;
    let sign = match (stem, name.ends_with("_t")) {
        ("uint" | "__uint" | "u_int", true) | ("__u" | "__le" | "__be", false) => 'u',
        ("int" | "__int", true) | ("__s", false) => 'i',
        _ => return None,
    };
    Scalar::primitive(&format!("{sign}{bits}"))
}

/// Whether the standard library's type of this name is laid out alike for any argument.
pub fn is_pointer_like(name: &str) -> bool {
    matches!(name, "PhantomData" | "NonNull" | "Box" | "AtomicPtr")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_is_closed() {
        assert_eq!(known_number("uint32_t"), Some(Scalar::U32));
        assert_eq!(known_number("__s16"), Some(Scalar::I16));
        assert_eq!(known_number("__le64"), Some(Scalar::U64));
        assert_eq!(known_number("AtomicUsize"), Some(Scalar::Usize));
        for name in
            ["uint_fast32_t", "int_least8_t", "uint32", "__u24", "time_t", "off64_t", "uLong", "__u32_t"]
        {
            assert_eq!(known_number(name), None, "{name}");
        }
    }
}

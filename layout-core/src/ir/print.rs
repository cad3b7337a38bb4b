//! Types as LLVM prints them.

use core::fmt::{self, Formatter, Write};

use super::Type;
use crate::limits::IR_NESTING;

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_type(f, self, 0)
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_type(f, self, 0)
    }
}

fn write_type(f: &mut Formatter<'_>, ty: &Type<'_>, depth: usize) -> fmt::Result {
    if depth > IR_NESTING {
        return f.write_str("…");
    }
    match *ty {
        Type::Void => f.write_str("void"),
        Type::Label => f.write_str("label"),
        Type::Int(width) => write!(f, "i{width}"),
        Type::Float(format) => f.write_str(format.name()),
        Type::Pointer(0) => f.write_str("ptr"),
        Type::Pointer(space) => write!(f, "ptr addrspace({space})"),
        Type::Vector(vector) => {
            let scale = if vector.scalable { "vscale x " } else { "" };
            write!(f, "<{scale}{} x {}>", vector.count, vector.lane.to_type())
        }
        Type::Array { len, element } => {
            write!(f, "[{len} x ")?;
            write_type(f, element, depth + 1)?;
            f.write_str("]")
        }
        Type::Struct(body) => {
            f.write_str(if body.packed { "<{" } else { "{" })?;
            for (index, field) in body.fields.iter().enumerate() {
                f.write_str(if index == 0 { " " } else { ", " })?;
                write_type(f, field, depth + 1)?;
            }
            f.write_str(if body.fields.is_empty() { "" } else { " " })?;
            f.write_str(if body.packed { "}>" } else { "}" })
        }
        Type::Named(named) => write_name(f, named.name),
    }
}

/// Whether a byte may stand in a name without quotes.
pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

fn write_name(f: &mut Formatter<'_>, name: &str) -> fmt::Result {
    let is_bare = match name.as_bytes() {
        [] => false,
        digits @ [b'0'..=b'9', ..] => digits.iter().all(u8::is_ascii_digit),
        _ => name.bytes().all(is_name_byte),
    };
    if is_bare {
        return write!(f, "%{name}");
    }
    f.write_str("%\"")?;
    for byte in name.bytes() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
            _ => write!(f, "\\{byte:02X}")?,
        }
    }
    f.write_str("\"")
}

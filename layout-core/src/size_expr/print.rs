//! Size expressions as text.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Write};

use super::expr::Kind;
use super::{Conversion, Expr, Op, Width};

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(width) => write!(f, "i{width}"),
            Self::Pointer(0) => f.write_str("iptr"),
            Self::Pointer(space) => write!(f, "iptr({space})"),
        }
    }
}

/// An operator's sign, or its name if it prints as a call.
fn spelling(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::Div => "/",
        Op::Rem => "%",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::TruncatingShl => "truncating_shl",
        Op::Min => "min",
        Op::Max => "max",
        Op::DivCeil => "div_ceil",
        Op::NextMultipleOf => "next_multiple_of",
    }
}

/// A part's text, and whether it needs parentheses beside a sign.
#[derive(Default)]
struct Text(String, bool);

impl Text {
    fn beside_sign(self) -> String {
        if self.1 { format!("({})", self.0) } else { self.0 }
    }
}

impl fmt::Display for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = self.try_fold(|_, node, a: Option<Text>, b| {
            let (a, b, width) = (a.unwrap_or_default(), b.unwrap_or_default(), node.width);
            let text = match &node.kind {
                Kind::Constant(value) if width == Width::SIZE => format!("{value}"),
                Kind::Constant(value) => format!("{width} {value}"),
                Kind::SizeOf(ty) => format!("sizeof({ty})"),
                Kind::AlignOf(ty) => format!("alignof({ty})"),
                Kind::OffsetOf(ty, indices) => {
                    let mut text = format!("offsetof({ty}");
                    indices.iter().try_for_each(|index| write!(text, ", {index}"))?;
                    text + ")"
                }
                Kind::Binary(op) => match spelling(*op) {
                    name if name.starts_with(char::is_alphabetic) => format!("{name}({}, {})", a.0, b.0),
                    sign => return Ok(Text(format!("{} {sign} {}", a.beside_sign(), b.beside_sign()), true)),
                },
                Kind::Convert { conversion, or_nothing } => {
                    let name = match conversion {
                        Conversion::Truncate => "trunc",
                        Conversion::ZeroExtend => "zext",
                        Conversion::SignExtend => "sext",
                        Conversion::AnyExtend => "anyext",
                    };
                    format!("{name}{}({} to {width})", if *or_nothing { "_or_keep" } else { "" }, a.0)
                }
            };
            Ok(Text(text, false))
        })?;
        f.write_str(&root.0)
    }
}

impl fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! Size expressions as text.

use alloc::vec::Vec;
use core::convert::Infallible;
use core::fmt;

use super::expr::{ExprKind, ExprNode};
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

fn is_sign(op: Op) -> bool {
    !spelling(op).starts_with(char::is_alphabetic)
}

fn conversion_name(conversion: Conversion) -> &'static str {
    match conversion {
        Conversion::Truncate => "trunc",
        Conversion::ZeroExtend => "zext",
        Conversion::SignExtend => "sext",
        Conversion::AnyExtend => "anyext",
    }
}

/// What is still to be written.
enum Pending {
    ExprNode { index: usize, beside_sign: bool },
    Text(&'static str),
    ToWidth(Width),
}

impl fmt::Display for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A node's last operand lies just before it; this finds the first.
        let mut first_operands = Vec::new();
        let Ok(root) = self.try_fold::<usize, Infallible>(|index, _, first, _| {
            first_operands.push(first.unwrap_or_default());
            Ok(index)
        });
        let mut pending = alloc::vec![Pending::ExprNode { index: root, beside_sign: false }];
        while let Some(next) = pending.pop() {
            match next {
                Pending::Text(text) => f.write_str(text)?,
                Pending::ToWidth(width) => write!(f, " to {width})")?,
                Pending::ExprNode { index, beside_sign } => {
                    let operands = [first_operands[index], index.saturating_sub(1)];
                    write_start(f, &self.nodes[index], beside_sign, operands, &mut pending)?;
                }
            }
        }
        Ok(())
    }
}

/// Writes a node up to its first operand, and pushes the rest, last first.
fn write_start(
    f: &mut fmt::Formatter<'_>,
    ExprNode { kind, width }: &ExprNode<'_>,
    beside_sign: bool,
    operands: [usize; 2],
    pending: &mut Vec<Pending>,
) -> fmt::Result {
    let has_sign = matches!(kind, ExprKind::Binary(op) if is_sign(*op));
    let [first, second] = operands.map(|index| Pending::ExprNode { index, beside_sign: has_sign });
    match kind {
        ExprKind::Constant(value) if *width == Width::SIZE => write!(f, "{value}"),
        ExprKind::Constant(value) => write!(f, "{width} {value}"),
        ExprKind::SizeOf(ty) => write!(f, "sizeof({ty})"),
        ExprKind::AlignOf(ty) => write!(f, "alignof({ty})"),
        ExprKind::OffsetOf(ty, indices) => {
            write!(f, "offsetof({ty}")?;
            indices.iter().try_for_each(|index| write!(f, ", {index}"))?;
            f.write_str(")")
        }
        ExprKind::Binary(op) if has_sign => {
            let (open, close) = if beside_sign { ("(", ")") } else { ("", "") };
            pending.extend([Pending::Text(close), second]);
            pending.extend([" ", spelling(*op), " "].map(Pending::Text));
            pending.push(first);
            f.write_str(open)
        }
        ExprKind::Binary(op) => {
            pending.extend([Pending::Text(")"), second, Pending::Text(", "), first]);
            write!(f, "{}(", spelling(*op))
        }
        ExprKind::Convert { conversion, or_nothing } => {
            pending.extend([Pending::ToWidth(*width), first]);
            write!(f, "{}{}(", conversion_name(*conversion), if *or_nothing { "_or_keep" } else { "" })
        }
    }
}

impl fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

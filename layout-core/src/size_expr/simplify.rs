//! What can be done to an expression before a target is named.

use core::cmp::Ordering;
use core::convert::Infallible;

use super::expr::ExprKind;
use super::{Conversion, Expr, Op, Width, apply, convert};
use crate::Bits;

impl Expr<'_> {
    /// Folds constants, drops operators that change nothing, and merges conversions.
    ///
    /// On every target where this has a value, the result has the same.
    pub fn simplify(&self) -> Self {
        let Ok(simplified) = self.try_fold::<Self, Infallible>(|_, node, first, second| {
            Ok(match (&node.kind, first, second) {
                (ExprKind::Binary(op), Some(a), Some(b)) => binary(*op, a, b),
                (&ExprKind::Convert { conversion, or_nothing }, Some(operand), _) => {
                    conversion_of(operand, conversion, or_nothing, node.width)
                }
                (leaf, ..) => Self::leaf(leaf.clone(), node.width),
            })
        });
        simplified
    }
}

fn fixed(width: Width) -> Option<Bits> {
    match width {
        Width::Fixed(width) => Some(Bits(width.into())),
        Width::Pointer(_) => None,
    }
}

/// A width at which arithmetic gives what it would at any pointer width that does not overflow.
const WIDEST: Bits = Bits(128);

fn binary<'a>(op: Op, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    let width = a.width();
    if width != b.width() {
        return a.binary(op, b);
    }
    let known_width = fixed(width).or((op != Op::TruncatingShl).then_some(WIDEST));
    match (a.as_constant(), op, b.as_constant()) {
        (Some(x), _, Some(y)) => match known_width.map(|bits| apply(op, x, y, bits)) {
            Some(Ok(value)) => Expr::constant(value, width),
            _ => a.binary(op, b),
        },
        (
            _,
            Op::Add | Op::Sub | Op::Shl | Op::TruncatingShl | Op::Shr | Op::Or | Op::Xor | Op::Max,
            Some(0),
        )
        | (_, Op::Mul | Op::Div | Op::DivCeil | Op::NextMultipleOf, Some(1)) => a,
        (Some(0), Op::Add | Op::Or | Op::Xor | Op::Max, _) | (Some(1), Op::Mul, _) => b,
        (_, Op::Min | Op::Max | Op::And | Op::Or, _) if a.nodes.len() == b.nodes.len() && a == b => a,
        _ => a.binary(op, b),
    }
}

fn conversion_of(mut operand: Expr<'_>, outer: Conversion, or_nothing: bool, to: Width) -> Expr<'_> {
    let from = operand.width();
    if from == to && or_nothing {
        return operand;
    }
    let unmerged = ExprKind::Convert { conversion: outer, or_nothing };
    let order = |a, b| if a == b { Some(Ordering::Equal) } else { Some(fixed(a)?.cmp(&fixed(b)?)) };
    let direction = if outer == Conversion::Truncate { Ordering::Greater } else { Ordering::Less };
    // A conversion that is always an error stays, to be reported.
    if order(from, to).is_some_and(|order| order != direction) {
        return operand.then(unmerged, to);
    }

    if let Some(value) = operand.as_constant() {
        let folded = match (outer, fixed(from), fixed(to)) {
            (_, Some(from), Some(to)) => convert(outer, value, from, to).ok(),
            (Conversion::Truncate, None, Some(to)) => convert(outer, value, WIDEST, to).ok(),
            (Conversion::ZeroExtend | Conversion::AnyExtend, ..) => Some(value),
            _ => None,
        };
        return folded.map_or_else(|| operand.then(unmerged, to), |value| Expr::constant(value, to));
    }

    let [.., innermost, middle] = operand.nodes.as_slice() else { return operand.then(unmerged, to) };
    let ExprKind::Convert { conversion: inner, or_nothing: inner_or_nothing } = middle.kind else {
        return operand.then(unmerged, to);
    };
    let merged = match (outer, inner, order(innermost.width, to)) {
        _ if outer == inner => Some((outer, or_nothing && inner_or_nothing)),
        // The sign of a value that has just been widened with zeros is zero.
        (Conversion::SignExtend, Conversion::ZeroExtend, _) if !inner_or_nothing => Some((inner, false)),
        (Conversion::Truncate, _, Some(Ordering::Equal)) => None,
        (Conversion::Truncate, _, Some(Ordering::Greater)) => Some((outer, false)),
        (Conversion::Truncate, _, Some(Ordering::Less)) => Some((inner, false)),
        _ => return operand.then(unmerged, to),
    };
    operand.nodes.pop();
    match merged {
        Some((conversion, or_nothing)) => operand.then(ExprKind::Convert { conversion, or_nothing }, to),
        None => operand,
    }
}

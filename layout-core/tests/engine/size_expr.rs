use fastrand::Rng;
use layout_core::Bits;
use layout_core::ir::{Layouts, Type};
use layout_core::size_expr::Conversion::{AnyExtend, SignExtend, Truncate, ZeroExtend};
use layout_core::size_expr::Width::Fixed;
use layout_core::size_expr::{ArithmeticError, ErrorKind, Expr, Op, Width, apply, convert};

use crate::random::pick;
use crate::{X86_64, target, ty};

/// Each operator beside Rust's own.
type Checked = fn(u8, u8) -> Option<u8>;
const OPS: [(Op, Checked); 15] = [
    (Op::Add, u8::checked_add),
    (Op::Sub, u8::checked_sub),
    (Op::Mul, u8::checked_mul),
    (Op::Div, u8::checked_div),
    (Op::Rem, u8::checked_rem),
    (Op::Shl, |a, b| a.checked_shl(b.into()).filter(|shifted| shifted >> b == a)),
    (Op::TruncatingShl, |a, b| a.checked_shl(b.into())),
    (Op::Shr, |a, b| a.checked_shr(b.into())),
    (Op::And, |a, b| Some(a & b)),
    (Op::Or, |a, b| Some(a | b)),
    (Op::Xor, |a, b| Some(a ^ b)),
    (Op::Min, |a, b| Some(a.min(b))),
    (Op::Max, |a, b| Some(a.max(b))),
    (Op::DivCeil, |a, b| (b != 0).then(|| a.div_ceil(b))),
    (Op::NextMultipleOf, u8::checked_next_multiple_of),
];

#[test]
fn operators_agree_with_rusts_on_every_pair_of_bytes() {
    for (op, rusts) in OPS {
        for [a, b] in (0..=u16::MAX).map(u16::to_le_bytes) {
            assert_eq!(
                apply(op, a.into(), b.into(), Bits::new(8)).ok(),
                rusts(a, b).map(u128::from),
                "{a} {op:?} {b}"
            );
        }
    }
    assert_eq!(apply(Op::Add, u128::MAX, 1, Bits::new(128)), Err(ArithmeticError::Overflow));
    assert_eq!(apply(Op::Min, 256, 1, Bits::new(8)), Err(ArithmeticError::Overflow));
    assert_eq!(apply(Op::Rem, 1, 0, Bits::new(8)), Err(ArithmeticError::DivisionByZero));
    assert_eq!(apply(Op::Add, 0, 0, Bits::new(129)), Err(ArithmeticError::BadWidth));
}

#[test]
fn conversions_agree_with_rusts() {
    let narrow = Bits::new(8);
    let wide = Bits::new(128);
    for byte in 0..=u8::MAX {
        assert_eq!(convert(SignExtend, byte.into(), narrow, wide), Ok(byte as i8 as u128));
        assert_eq!(convert(ZeroExtend, byte.into(), narrow, wide), Ok(byte.into()));
        assert_eq!(convert(Truncate, byte as i8 as u128, wide, narrow), Ok(byte.into()));
    }
    assert_eq!(convert(Truncate, 1, narrow, wide), Err(ArithmeticError::WrongDirection));
    assert_eq!(convert(AnyExtend, 1, wide, narrow), Err(ArithmeticError::WrongDirection));
}

fn evaluate(expr: &Expr<'_>, datalayout: &str) -> Result<u128, (ErrorKind, String)> {
    let value = expr.evaluate(&mut Layouts::new(&target(datalayout)));
    value.map_err(|error| (error.kind(), expr.part_at_fault(&error).unwrap().to_string()))
}

#[test]
fn the_target_decides_the_value() {
    let record = ty("{ i8, [2 x i64], ptr }");
    let expr = (Expr::size_of(record) - Expr::offset_of(record, &[1, 1])) * Expr::align_of(Type::Int(64));
    assert_eq!(expr.to_string(), format!("(sizeof({record}) - offsetof({record}, 1, 1)) * alignof(i64)"));
    assert_eq!([X86_64, "p:32:32"].map(|target| evaluate(&expr, target)), [Ok(128), Ok(48)]);
}

#[test]
fn a_fault_names_its_part() {
    let arithmetic = |error, part: &str| Err((ErrorKind::Arithmetic(error), part.to_owned()));
    let pages = Expr::size(1) + Expr::size(40_000) * Expr::size_of(Type::PTR);
    assert_eq!(evaluate(&pages, "p:16:8"), arithmetic(ArithmeticError::Overflow, "40000 * sizeof(ptr)"));
    let per_empty = Expr::size(1) / Expr::size_of(ty("{}"));
    assert_eq!(evaluate(&per_empty, "e"), arithmetic(ArithmeticError::DivisionByZero, "1 / sizeof({})"));

    let widened = Expr::size(1).convert(ZeroExtend, Fixed(64));
    assert_eq!(evaluate(&widened, "e"), arithmetic(ArithmeticError::WrongDirection, "zext(1 to i64)"));
    assert_eq!(evaluate(&Expr::size(1).convert_or_keep(ZeroExtend, Fixed(64)), "e"), Ok(1));
    assert_eq!(
        evaluate(&(Expr::size(1) + Expr::constant(1, Fixed(8))), "e").unwrap_err().0,
        ErrorKind::MixedWidths
    );
    assert_eq!(evaluate(&Expr::size_of(ty("<vscale x 1 x i8>")), "e").unwrap_err().0, ErrorKind::Scalable);
    assert!(matches!(evaluate(&Expr::size_of(Type::Void), "e"), Err((ErrorKind::Layout(_), _))));
    assert!(matches!(evaluate(&Expr::offset_of(ty("{}"), &[0]), "e"), Err((ErrorKind::Address(_), _))));
}

#[test]
fn constants_fold_and_conversions_merge() {
    let size = || Expr::size_of(Type::PTR);
    let byte = || size().convert(Truncate, Fixed(8)) + Expr::constant(1, Fixed(8));
    let byte_text = "trunc(sizeof(ptr) to i8) + i8 1";
    for (expr, simplified) in [
        (size() * (Expr::size(3) - Expr::size(2)) + Expr::size(0), "sizeof(ptr)".into()),
        (size().binary(Op::Max, size()), "sizeof(ptr)".into()),
        (Expr::size(1) / Expr::size(0), "1 / 0".into()),
        ((size() + size()).binary(Op::Min, Expr::size(9)), "min(sizeof(ptr) + sizeof(ptr), 9)".into()),
        (Expr::constant(200, Fixed(8)).convert(SignExtend, Fixed(16)), "i16 65480".into()),
        (size().convert(ZeroExtend, Fixed(128)).convert(Truncate, Width::SIZE), "sizeof(ptr)".into()),
        (size().convert_or_keep(Truncate, Width::of(Type::PTR).unwrap()), "sizeof(ptr)".into()),
        (
            byte().convert(SignExtend, Fixed(64)).convert(Truncate, Fixed(16)),
            format!("sext({byte_text} to i16)"),
        ),
        (
            byte().convert(AnyExtend, Fixed(64)).convert(Truncate, Fixed(4)),
            format!("trunc({byte_text} to i4)"),
        ),
        (
            byte().convert(ZeroExtend, Fixed(16)).convert(SignExtend, Fixed(32)),
            format!("zext({byte_text} to i32)"),
        ),
    ] {
        assert_eq!(expr.simplify().to_string(), simplified);
    }
}

fn random_expr(rng: &mut Rng, width: Width, depth: u32) -> Expr<'static> {
    let other_width = pick(rng, &[Fixed(8), Fixed(16), Fixed(32), Fixed(64), Width::SIZE, Width::Pointer(1)]);
    let conversion = pick(rng, &[Truncate, ZeroExtend, SignExtend, AnyExtend]);
    match if depth == 0 { 0 } else { rng.u8(..6) } {
        0 if width == Width::SIZE && rng.u8(..4) > 0 => {
            Expr::size_of(ty(pick(rng, &["ptr", "[100 x ptr]", "[40000 x i8]"])))
        }
        0 => Expr::constant(pick(rng, &[0, 1, 1, 2, 7, 128, 255]), width),
        1..3 => {
            random_expr(rng, width, depth - 1).binary(pick(rng, &OPS).0, random_expr(rng, width, depth - 1))
        }
        3 => random_expr(rng, other_width, depth - 1).convert(conversion, width),
        _ => random_expr(rng, other_width, depth - 1).convert_or_keep(conversion, width),
    }
}

#[test]
fn simplifying_keeps_the_value() {
    let rng = &mut Rng::with_seed(5);
    let targets = ["p:16:8-p1:8:8", "p:32:32", "p1:32:32"].map(target);
    let mut layouts = targets.each_ref().map(Layouts::new);
    let mut changed = 0;
    for round in 0..20_000 {
        let width = pick(rng, &[Fixed(8), Fixed(32), Fixed(64), Width::SIZE]);
        let expr = random_expr(rng, width, 2 + round % 3);
        let simplified = expr.simplify();
        assert_eq!(simplified.width(), width);
        for layouts in &mut layouts {
            if let Ok(value) = expr.evaluate(layouts) {
                assert_eq!(simplified.evaluate(layouts), Ok(value), "{expr} became {simplified}");
                changed += usize::from(simplified != expr);
            }
        }
    }
    assert!(changed > 3000, "{changed}");
}

//! Questions on float instructions, intrinsics and libm.

use fastrand::Rng;
use layout_core::fold::{self, Constant, Error, ErrorKind, Float, FloatOp, Int, Intrinsic, Libm};
use layout_core::ir::{FloatFormat, Lane, Type};

use super::Questions;
use super::folding::hex;
use crate::random::{self, pick};

/// The formats that LLVM hands to the host.
const HOSTS: [FloatFormat; 3] = [FloatFormat::Half, FloatFormat::Single, FloatFormat::Double];

/// Often a special value, a half, or an everyday number.
fn float(rng: &mut Rng, format: FloatFormat) -> Float {
    let special = [0.0, 1.0, 2.0, f64::INFINITY, f64::NAN, f64::MAX, f64::MIN_POSITIVE];
    let value = match rng.u8(..6) {
        0 => pick(rng, &special),
        1 => f64::from(rng.u8(..12)) / 2.0,
        2 | 3 => rng.f64() * pick(rng, &[1.0, 4.0, 800.0]),
        _ => return random::float(rng, format),
    };
    Float::from(if rng.bool() { value } else { -value }).convert(format)
}

/// A float type, with this many lanes if it is a vector.
#[derive(Clone, Copy)]
struct Shape(FloatFormat, Option<u32>);

impl Shape {
    fn random(rng: &mut Rng, formats: &[FloatFormat]) -> Self {
        Self(pick(rng, formats), (rng.u8(..5) == 0).then(|| rng.u32(1..4)))
    }

    fn of(self, lane: Lane) -> Type<'static> {
        self.1.map_or(lane.to_type(), |count| Type::vector(count, lane))
    }

    fn ty(self) -> Type<'static> {
        self.of(Lane::Float(self.0))
    }

    fn operands(self, rng: &mut Rng, count: usize) -> Vec<Constant> {
        let mut lane = || Constant::from(float(rng, self.0));
        let mut operand = || match self.1 {
            Some(count) => Constant::Aggregate((0..count).map(|_| lane()).collect()),
            None => lane(),
        };
        (0..count).map(|_| operand()).collect()
    }
}

/// LLVM gives `x * 1` and `x - 0` as `x` without computing, which shows in a NaN or a `ppc_fp128`.
fn llvm_takes_a_shortcut(a: &Constant, b: &Constant) -> bool {
    !every(b, |float| ![0.0, 1.0].contains(&float.to_f64()))
        && !every(a, |float| !float.is_nan() && float.format() != FloatFormat::PpcFp128)
}

/// LLVM's product of `ppc_fp128`s gives a zero or an infinity its own sign, whatever the other's.
fn llvm_loses_a_sign(a: &Constant, b: &Constant) -> bool {
    !every(a, |float| {
        float.format() != FloatFormat::PpcFp128 || ![0.0, f64::INFINITY].contains(&float.to_f64().abs())
    }) && !every(b, |float| float.to_f64().is_sign_positive())
}

fn every(constant: &Constant, holds: fn(Float) -> bool) -> bool {
    match constant {
        Constant::Float(float) => holds(*float),
        Constant::Aggregate(lanes) => lanes.iter().all(|lane| every(lane, holds)),
        _ => true,
    }
}

pub fn arithmetic(questions: &mut Questions, rng: &mut Rng) {
    use fold::Predicate::{
        False, Oeq, Oge, Ogt, Ole, Olt, One, Ord, True, Ueq, Uge, Ugt, Ule, Ult, Une, Uno,
    };
    for _ in 0..20_000 {
        let shape = Shape::random(rng, FloatFormat::ALL);
        let ty = shape.ty();
        let operands = shape.operands(rng, 2);
        let a = &operands[0];
        let b = &operands[usize::from(rng.u8(..20) > 0)];
        if llvm_takes_a_shortcut(a, b) || llvm_loses_a_sign(a, b) || llvm_loses_a_sign(b, a) {
            continue;
        }
        let ops = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div, FloatOp::Rem];
        let predicates = [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True];
        let ours = (ops.into_iter().map(|op| fold::binary(op, a, b, ty)))
            .chain([fold::negate(a, ty)])
            .chain(predicates.map(|predicate| fold::compare(predicate, a, b, ty)));
        let ours = Constant::Aggregate(ours.map(Result::unwrap).collect());
        questions.ask(format!("arithmetic\t{ty}\t{} {}", hex(a), hex(b)), hex(&ours));
    }
}

struct Call {
    kind: &'static str,
    name: String,
    result: Type<'static>,
    types: Vec<Type<'static>>,
    operands: Vec<Constant>,
}

impl Call {
    fn new(kind: &'static str, name: String, shape: Shape, operands: Vec<Constant>) -> Self {
        Self { kind, name, result: shape.ty(), types: vec![shape.ty(); operands.len()], operands }
    }

    /// Where the operands are finite, a refusal of LLVM must be ours too.
    fn ask(self, questions: &mut Questions, ours: Result<Constant, Error>) {
        let Self { kind, name, result, .. } = self;
        let types = self.types.iter().map(Type::to_string).collect::<Vec<_>>().join(";");
        let ours = match ours {
            Ok(folded) => hex(&folded),
            Err(error) if matches!(error.kind(), ErrorKind::Domain | ErrorKind::Range) => "declined".into(),
            Err(error) => error.to_string(),
        };
        let operands = Constant::Aggregate(self.operands);
        let refusal = if every(&operands, |float| float.to_f64().is_finite()) { "declined" } else { "?" };
        let operands = hex(&operands);
        questions.ask(format!("{kind}\t{name}\t{result}\t{types}\t{operands}\t{refusal}"), ours);
    }
}

pub fn intrinsics(questions: &mut Questions, rng: &mut Rng) {
    for _ in 0..2000 {
        for &function in Intrinsic::ALL {
            let name = function.name();
            let count = match name {
                "fma" | "fmuladd" => 3,
                _ if name == "copysign" || name.starts_with('m') => 2,
                _ => 1,
            };
            let mut shape = Shape::random(rng, if count > 1 { FloatFormat::ALL } else { &HOSTS });
            shape.1 = shape.1.filter(|_| !name.starts_with("convert"));
            let mut call =
                Call::new("intrinsic", format!("llvm.{name}.any"), shape, shape.operands(rng, count));
            match function {
                Intrinsic::Powi => {
                    let exponent =
                        if rng.bool() { Int::from_i128(32, rng.i128(-9..9)) } else { random::int(rng, 32) };
                    call.operands.push(exponent.into());
                    call.types.push(Type::Int(32));
                }
                Intrinsic::ConvertToFp16 => call.result = Type::Int(16),
                Intrinsic::ConvertFromFp16 => {
                    (call.operands, call.types) = (vec![random::int(rng, 16).into()], vec![Type::Int(16)]);
                }
                _ => {}
            }
            let ours = fold::intrinsic(function, &call.operands, shape.ty());
            call.ask(questions, ours);
        }
    }
}

pub fn libm(questions: &mut Questions, rng: &mut Rng) {
    for _ in 0..2000 {
        for &function in Libm::ALL {
            let name = function.name();
            let mut shape = Shape::random(rng, &HOSTS);
            // Only an intrinsic takes a half or a vector.
            let has_intrinsic =
                ["sin", "cos", "atan", "sinh", "cosh", "exp", "exp2", "pow", "log", "log2", "log10"];
            let symbol = if name == "exp10" || (has_intrinsic.contains(&name) && rng.bool()) {
                format!("llvm.{name}.any")
            } else {
                // Our `erf` is not the host's, so its last bit in a double is tested apart.
                shape = Shape(if name == "erf" { FloatFormat::Single } else { pick(rng, &HOSTS[1..]) }, None);
                format!("{name}{}", if shape.0 == FloatFormat::Single { "f" } else { "" })
            };
            let count = 1 + usize::from(["atan2", "pow", "fmod", "remainder"].contains(&name));
            let mut call = Call::new("libm", symbol, shape, shape.operands(rng, count));
            if function == Libm::Ilogb {
                call.result = Type::Int(32);
            }
            let ours = fold::libm(function, &call.operands, shape.ty());
            // Unlike the call of `log`, its intrinsic has a value outside its domain.
            if ours.is_ok() || !call.name.starts_with("llvm.log") {
                call.ask(questions, ours);
            }
        }
    }
}

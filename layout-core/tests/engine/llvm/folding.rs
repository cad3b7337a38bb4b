//! Questions on casts and constants.

use fastrand::Rng;
use layout_core::cast::{self, Cast};
use layout_core::fold::Signedness::{Signed, Unsigned};
use layout_core::fold::{self, Constant, ErrorKind, Int};
use layout_core::ir::{Arena, FloatFormat, Lane, Layouts, Type, Vector};
use layout_core::{DataLayout, Endian};

use super::Questions;
use crate::random::{self, pick};

pub fn hex(constant: &Constant) -> String {
    match constant {
        Constant::Int(int) => format!("{int:x}"),
        Constant::Float(float) => format!("{:x}", float.to_bits()),
        Constant::Aggregate(parts) => {
            parts.iter().map(hex).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
        }
        _ => unreachable!("{constant:?}"),
    }
}

/// Whether LLVM's folder keeps these bits as memory has them. It turns an `x86_fp80` that the x87
/// rejects into a NaN, and ignores that a `ppc_fp128` has its larger double first in either byte order.
fn llvm_keeps_the_bits(constant: &Constant, endian: Endian) -> bool {
    match constant {
        Constant::Float(float) if float.format() == FloatFormat::X86Fp80 => {
            (float.to_bits() >> 64 & 0x7fff != 0) == (float.to_bits() >> 63 & 1 != 0)
        }
        Constant::Float(float) => float.format() != FloatFormat::PpcFp128 || endian == Endian::Little,
        Constant::Aggregate(parts) => parts.iter().all(|part| llvm_keeps_the_bits(part, endian)),
        _ => true,
    }
}

/// LLVM's `fptoui` gives poison for some of these although their sum fits. `fptosi` covers them.
fn has_negative_low_double(constant: &Constant) -> bool {
    match constant {
        Constant::Float(float) => float.format() == FloatFormat::PpcFp128 && float.to_bits() >> 127 != 0,
        Constant::Aggregate(parts) => parts.iter().any(has_negative_low_double),
        _ => false,
    }
}

pub fn integers(questions: &mut Questions, rng: &mut Rng) {
    for _ in 0..5000 {
        let width = if rng.bool() { 8 << rng.u32(..6) } else { rng.u32(1..400) };
        let a = random::int(rng, width);
        let b = random::int(rng, width);
        let mut ours = words!(a.count_ones(), a.leading_zeros(), a.trailing_zeros(), a, a.signed());
        if width.is_multiple_of(16) {
            ours += &format!(" {:x}", a.swap_bytes().unwrap());
        }
        for sign in [Signed, Unsigned] {
            for op in [Int::overflowing_add, Int::overflowing_sub, Int::overflowing_mul] {
                let (result, overflowed) = op(&a, &b, sign);
                ours += &format!(" {result:x} {}", u8::from(overflowed));
            }
        }
        questions.ask(format!("integers\t{width}\t{a:x}\t{b:x}"), ours);
    }
}

/// Two types that often have one count, or one width.
fn related_types<'a>(rng: &mut Rng, arena: &'a Arena<'a>, target: &DataLayout) -> [Type<'a>; 2] {
    let from = random::register(rng);
    let width = from.layout(target).map_or(8, |layout| layout.size_in_bits().get() as u32);
    let count = pick(rng, &[1, 2, 4, 8]);
    let mut pair = match (from, rng.u8(..10)) {
        (_, 0) => [random::ty(rng, arena, 1), random::ty(rng, arena, 1)],
        (_, 1) => [from, Type::Int(width)],
        (_, 2) if width.is_multiple_of(count) => [from, Type::vector(count, Lane::Int(width / count))],
        (Type::Vector(vector), 3) => [
            Type::scalable_vector(vector.count, vector.lane),
            Type::Vector(Vector { lane: random::lane(rng), scalable: rng.bool(), ..vector }),
        ],
        (Type::Vector(vector), _) => [from, Type::vector(vector.count, random::lane(rng))],
        (_, 3) => [from, Type::vector(1, from.as_lane().unwrap())],
        _ => [from, random::lane(rng).to_type()],
    };
    rng.shuffle(&mut pair);
    pair
}

pub fn casts(questions: &mut Questions, rng: &mut Rng, target: &DataLayout) {
    let arena = Arena::new();
    let mut layouts = Layouts::new(target);
    for _ in 0..150 {
        let [from, to] = related_types(rng, &arena, target);
        let valid: Vec<Cast> =
            Cast::ALL[1..].iter().copied().filter(|cast| cast.is_valid(from, to)).collect();
        let ours = valid.iter().fold(String::new(), |text, cast| {
            words!(text, cast, u8::from(cast.keeps_bits(from, to, target)))
        });
        let chosen = [(Unsigned, Unsigned), (Signed, Unsigned), (Unsigned, Signed), (Signed, Signed)].map(
            |(from_sign, to_sign)| {
                Cast::between(from, from_sign, to, to_sign).map_or("impossible", Cast::name)
            },
        );
        let is_copy = u8::from(cast::is_plain_copy(from, to, target));
        questions.ask(format!("cast\t{from}\t{to}"), words!(ours, is_copy, chosen.join(" ")));

        let (Ok(source), Ok(result)) = (layouts.of(from), layouts.of(to)) else { continue };
        for cast in
            valid.into_iter().filter(|cast| *cast != Cast::AddrSpaceCast && !source.layout().is_scalable())
        {
            let value = random::constant(rng, &source);
            let ours = match fold::cast(cast, &value, &source, &result, target.endian()) {
                Ok(folded)
                    if cast == Cast::BitCast
                        && ![&value, &folded]
                            .iter()
                            .all(|bits| llvm_keeps_the_bits(bits, target.endian())) =>
                {
                    continue;
                }
                _ if cast == Cast::FpToUi && has_negative_low_double(&value) => continue,
                Ok(folded) => hex(&folded),
                Err(error) if error.kind() == ErrorKind::OutOfRange => "poison".into(),
                Err(error) => error.to_string(),
            };
            questions.ask(format!("fold\t{cast}\t{from}\t{}\t{to}", hex(&value)), ours);
        }
    }
}

pub fn loads(questions: &mut Questions, rng: &mut Rng, target: &DataLayout) {
    let arena = Arena::new();
    let mut layouts = Layouts::new(target);
    for _ in 0..200 {
        let source_ty = random::ty(rng, &arena, 2);
        let ty = random::register(rng);
        let (Ok(source), Ok(result)) = (layouts.of(source_ty), layouts.of(ty)) else { continue };
        let Some(last) =
            source.layout().alloc_size().bytes().checked_sub(result.layout().store_size().bytes())
        else {
            continue;
        };
        let value = random::constant(rng, &source);
        let offset = rng.i64(0..=last as i64);
        let loaded = fold::load_from_constant(&result, &value, &source, offset, target.endian()).unwrap();
        if llvm_keeps_the_bits(&loaded.value, target.endian()) {
            questions.ask(format!("load\t{source_ty}\t{}\t{ty}\t{offset}", hex(&value)), hex(&loaded.value));
        }
    }
}

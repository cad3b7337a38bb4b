use std::ops::Range;

use fastrand::Rng;
use layout_core::Endian::{Big, Little};
use layout_core::cast::Cast;
use layout_core::fold::Signedness::{Signed, Unsigned};
use layout_core::fold::{self, Constant, ErrorKind, Float, FloatOp, Int, Intrinsic, Libm, Predicate};
use layout_core::ir::{Arena, FloatFormat, Layouts, Type};
use layout_core::{Bits, Size};

use crate::{X86_64, laid_out, random, target, ty};

fn ints(parts: &[(u32, u128)]) -> Constant {
    Constant::Aggregate(parts.iter().map(|&(width, value)| Int::new(width, value).into()).collect())
}

fn bounds(ranges: &[Range<Size>]) -> Vec<(u64, u64)> {
    ranges.iter().map(|range| (range.start.bytes(), range.end.bytes())).collect()
}

#[test]
fn what_is_encoded_loads_back() {
    let rng = &mut Rng::with_seed(6);
    for _ in 0..1500 {
        let arena = Arena::new();
        let target = target(&random::datalayout(rng));
        let Ok(ty) = Layouts::new(&target).of(random::ty(rng, &arena, 2)) else { continue };
        let value = random::constant(rng, &ty);
        let endian = target.endian();
        let encoded = fold::encode(&value, &ty, endian).unwrap();
        assert_eq!(fold::load(&ty, &encoded.bytes, 0, endian).unwrap().defined().as_ref(), Some(&value));
        assert_eq!(
            fold::load_from_constant(&ty, &value, &ty, 0, endian).unwrap().defined().as_ref(),
            Some(&value)
        );

        let word = laid_out("e", "i40");
        let offset = rng.i64(-6..encoded.bytes.len() as i64 + 2);
        let direct = fold::load_from_constant(&word, &value, &ty, offset, endian).unwrap();
        let through_bytes = fold::load(&word, &encoded.bytes, offset, endian).unwrap();
        assert_eq!((direct.value, direct.out_of_bounds), (through_bytes.value, through_bytes.out_of_bounds));
    }
}

#[test]
fn padding_and_bytes_out_of_bounds_are_reported() {
    let ty = laid_out(X86_64, "{ i8, i24 }");
    let value = ints(&[(8, 0x11), (24, 0x223344)]);
    let encoded = fold::encode(&value, &ty, Big).unwrap();
    assert_eq!(encoded.bytes, [0x11, 0, 0, 0, 0x22, 0x33, 0x44, 0]);
    assert_eq!(bounds(&encoded.padding), [(1, 4), (7, 8)]);

    let loaded = fold::load_from_constant(&laid_out(X86_64, "i80"), &value, &ty, -1, Little).unwrap();
    assert_eq!(loaded.value, Int::new(80, 0x2233_4400_0000_1100).into());
    assert_eq!(
        (bounds(&loaded.padding), bounds(&loaded.out_of_bounds)),
        (vec![(2, 5), (8, 9)], vec![(0, 1), (9, 10)])
    );
    assert_eq!(loaded.defined(), None);
    for offset in [i64::MIN, i64::MAX] {
        assert_eq!(
            bounds(&fold::load(&laid_out("e", "i16"), &[1, 2], offset, Big).unwrap().out_of_bounds),
            [(0, 2)]
        );
    }
}

#[test]
fn a_constant_that_is_not_of_its_type_is_refused_with_a_path() {
    let fault = |text, value| {
        fold::encode(&value, &laid_out("e", text), Little)
            .map_err(|error| (error.kind(), error.path().to_vec()))
    };
    assert_eq!(fault("{ i8, i16 }", ints(&[(8, 0), (8, 0)])), Err((ErrorKind::TypeMismatch, vec![1])));
    assert_eq!(fault("[3 x i8]", ints(&[(8, 0)])), Err((ErrorKind::TypeMismatch, vec![])));
    assert_eq!(fault("<1 x float>", ints(&[(32, 0)])), Err((ErrorKind::TypeMismatch, vec![0])));
    assert_eq!(fault("<vscale x 1 x i8>", Constant::Zero), Err((ErrorKind::Scalable, vec![])));
}

#[test]
fn casts_fold_as_llvm_folds_them() {
    let cast = |cast, value: Constant, from, to, endian| {
        fold::cast(cast, &value, &laid_out("e", from), &laid_out("e", to), endian)
            .map_err(|error| error.kind())
    };
    let nibbles = || ints(&[(4, 1), (4, 2), (4, 3)]);
    assert_eq!(cast(Cast::BitCast, nibbles(), "<3 x i4>", "i12", Little), Ok(Int::new(12, 0x321).into()));
    assert_eq!(cast(Cast::BitCast, nibbles(), "<3 x i4>", "i12", Big), Ok(Int::new(12, 0x123).into()));
    assert_eq!(
        cast(Cast::SExt, ints(&[(8, 1), (8, 255)]), "<2 x i8>", "<2 x i9>", Big),
        Ok(ints(&[(9, 1), (9, 511)]))
    );
    assert_eq!(cast(Cast::UiToFp, Constant::Zero, "i8", "float", Big), Ok(Float::from(0f32).into()));
    assert_eq!(
        cast(Cast::FpToUi, Float::from(256.0).into(), "double", "i8", Big),
        Err(ErrorKind::OutOfRange)
    );
    assert_eq!(cast(Cast::Trunc, Constant::Zero, "i8", "i16", Big), Err(ErrorKind::InvalidCast));
    assert_eq!(
        cast(Cast::AddrSpaceCast, Constant::Zero, "ptr", "ptr addrspace(1)", Big),
        Err(ErrorKind::AddressSpaceCast)
    );
}

#[test]
fn integers_agree_with_rusts() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..2000 {
        let a = random::int(rng, 128);
        let b = random::int(rng, 128);
        let x = a.to_u128().unwrap();
        let y = b.to_u128().unwrap();
        let unsigned = |(value, overflowed)| (Int::new(128, value), overflowed);
        let signed = |(value, overflowed)| (Int::from_i128(128, value), overflowed);
        assert_eq!(a.overflowing_add(&b, Unsigned), unsigned(x.overflowing_add(y)));
        assert_eq!(a.overflowing_sub(&b, Unsigned), unsigned(x.overflowing_sub(y)));
        assert_eq!(a.overflowing_mul(&b, Unsigned), unsigned(x.overflowing_mul(y)));
        assert_eq!(a.overflowing_add(&b, Signed), signed((x as i128).overflowing_add(y as i128)));
        assert_eq!(a.overflowing_sub(&b, Signed), signed((x as i128).overflowing_sub(y as i128)));
        assert_eq!(a.overflowing_mul(&b, Signed), signed((x as i128).overflowing_mul(y as i128)));
        assert_eq!(
            [a.count_ones(), a.leading_zeros(), a.trailing_zeros()],
            [x.count_ones(), x.leading_zeros(), x.trailing_zeros()]
        );
        assert_eq!((a.swap_bytes(), a.to_i128()), (Some(Int::new(128, x.swap_bytes())), Some(x as i128)));
        assert_eq!(format!("{a} {} {a:#x}", a.signed()), format!("{x} {} {x:#x}", x as i128));
    }
    let wide = Int::from_i128(200, -1);
    assert_eq!(
        (wide.to_u128(), wide.to_i128(), wide.extract(0, 129).resize(200, Unsigned).to_i128()),
        (None, Some(-1), None)
    );
}

#[test]
fn floats_agree_with_the_hosts() {
    let rng = &mut Rng::with_seed(8);
    for _ in 0..2000 {
        let float = random::float(rng, FloatFormat::Double);
        let int = random::int(rng, 128);
        let value = float.to_f64();
        let signed = int.to_i128().unwrap();
        assert_eq!(Float::from_int(FloatFormat::Single, &int, Signed), Float::from(signed as f32));
        assert_eq!(float.is_nan(), value.is_nan());
        if !value.is_nan() {
            assert_eq!(float.convert(FloatFormat::Single), Float::from(value as f32));
            let fits = (-2147483648.0..2147483648.0).contains(&value.trunc());
            assert_eq!(float.to_int(32, Signed), fits.then(|| Int::from_i128(32, value as i128)));
            for format in [FloatFormat::X86Fp80, FloatFormat::Fp128, FloatFormat::PpcFp128] {
                assert_eq!(float.convert(format).convert(FloatFormat::Double), float);
            }
        }
    }
}

#[test]
fn arithmetic_agrees_with_the_hosts() {
    macro_rules! agree {
        ($rng:ident, $format:ident, $host:ty) => {
            let [a, b] = [(); 2].map(|()| random::float($rng, FloatFormat::$format));
            let [x, y] = [a, b].map(|float| <$host>::from_bits(float.to_bits() as _));
            let ops = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div, FloatOp::Rem];
            for (op, host) in ops.into_iter().zip([x + y, x - y, x * y, x / y, x % y]) {
                let ours = a.binary(op, b).unwrap();
                assert!(ours == host.into() || (ours.is_nan() && host.is_nan()), "{a:?} {op:?} {b:?}");
            }
            assert_eq!((a.compare(b), -a), (x.partial_cmp(&y), Float::from(-x)));
        };
    }
    let rng = &mut Rng::with_seed(9);
    for _ in 0..5000 {
        agree!(rng, Single, f32);
        agree!(rng, Double, f64);
    }
    assert_eq!(Float::from(1f32).binary(FloatOp::Add, Float::from(1f64)), None);
}

fn doubles(lanes: &[f64]) -> Constant {
    Constant::Aggregate(lanes.iter().map(|&lane| Float::from(lane).into()).collect())
}

#[test]
fn vectors_fold_lane_by_lane_and_an_error_names_its_lane() {
    let pair = ty("<2 x double>");
    let a = doubles(&[4.0, -1.5]);
    assert_eq!(fold::binary(FloatOp::Sub, &Constant::Zero, &a, pair), fold::negate(&a, pair));
    assert_eq!(fold::compare(Predicate::Ogt, &a, &Constant::Zero, pair), Ok(ints(&[(1, 1), (1, 0)])));
    let cubes = fold::intrinsic(Intrinsic::Powi, &[a.clone(), Int::new(32, 3).into()], pair);
    assert_eq!(cubes, Ok(doubles(&[64.0, -3.375])));

    let fault = |name, operands: &[Constant], text| {
        let folded = match Libm::named(name) {
            Some(function) => fold::libm(function, operands, ty(text)),
            None => fold::intrinsic(Intrinsic::named(name).unwrap(), operands, ty(text)),
        };
        folded.map_err(|error| (error.kind(), error.path().to_vec())).unwrap_err()
    };
    let a = &[a][..];
    let zero = &[Constant::Zero][..];
    assert_eq!(fault("sqrt", a, "<2 x double>"), (ErrorKind::Domain, vec![1]));
    assert_eq!(fault("acos", a, "<2 x double>"), (ErrorKind::Domain, vec![0]));
    assert_eq!(fault("log", zero, "double"), (ErrorKind::Range, vec![]));
    assert_eq!(fault("sin", zero, "fp128").0, ErrorKind::UnfoldedFormat);
    assert_eq!(fault("fma", zero, "float").0, ErrorKind::OperandCount);
    assert_eq!(fault("fabs", a, "<2 x float>").0, ErrorKind::TypeMismatch);
    assert_eq!(fault("fabs", a, "<3 x double>").0, ErrorKind::TypeMismatch);
    assert_eq!(fault("fabs", zero, "i32").0, ErrorKind::TypeMismatch);
    assert_eq!(fault("fabs", zero, "<vscale x 2 x float>").0, ErrorKind::Scalable);
    assert_eq!(fault("fabs", zero, "<4000000 x float>").0, ErrorKind::TooLarge);
}

/// LLVM declines these in the wider formats, so the host's doubles are the measure.
#[test]
fn rounding_and_roots_agree_with_the_hosts_in_wider_formats() {
    let rng = &mut Rng::with_seed(10);
    for _ in 0..1000 {
        let float = random::float(rng, FloatFormat::Double);
        let x = float.to_f64();
        let hosts = [x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even(), x.sqrt()];
        for (name, host) in ["floor", "ceil", "trunc", "round", "roundeven", "sqrt"].into_iter().zip(hosts) {
            // A root rounded twice is the same only if the first format is over twice as precise.
            let format = if name == "sqrt" || rng.bool() { FloatFormat::Fp128 } else { FloatFormat::X86Fp80 };
            let operand = [float.convert(format).into()];
            match fold::intrinsic(Intrinsic::named(name).unwrap(), &operand, Type::Float(format)) {
                Ok(Constant::Float(ours)) if !ours.is_nan() => {
                    assert_eq!(ours.to_f64().to_bits(), host.to_bits())
                }
                _ => assert!(host.is_nan(), "{name} of {x}"),
            }
        }
    }
}

#[test]
fn erf_is_within_a_last_place_of_the_hosts() {
    unsafe extern "C" {
        safe fn erf(x: f64) -> f64;
    }
    let rng = &mut Rng::with_seed(11);
    for x in (0..100).map(|_| rng.f64() * 13.0 - 6.5).chain([-0.0, 1e-300, f64::INFINITY]) {
        let folded = fold::libm(Libm::Erf, &[Float::from(x).into()], ty("double"));
        let Ok(Constant::Float(ours)) = folded else { panic!("{folded:?}") };
        assert!(ours.to_f64().to_bits().abs_diff(erf(x).to_bits()) <= 1, "{x}");
    }
}

#[test]
fn long_doubles_read_as_clang_writes_them() {
    let tenth = |format, bits: u128, endian| {
        let width = FloatFormat::width(format).get() as u32;
        Float::from_bytes(format, &Int::new(width, bits).to_bytes(endian), endian).unwrap().to_string()
    };
    assert_eq!(tenth(FloatFormat::X86Fp80, 0x3ffb_cccc_cccc_cccc_cccd, Little), "0.1");
    assert_eq!(tenth(FloatFormat::Fp128, 0x3ffb_9999_9999_9999_9999_9999_9999_999a, Big), "0.1");
    assert_eq!(tenth(FloatFormat::PpcFp128, 0x3fb9_9999_9999_999a_bc59_9999_9999_999a, Big), "0.1");
    assert_eq!(tenth(FloatFormat::PpcFp128, 0xbc59_9999_9999_999a_3fb9_9999_9999_999a, Little), "0.1");
    assert_eq!(tenth(FloatFormat::Half, 0x2e66, Big), "0.1");
    assert_eq!(Float::from_bits(FloatFormat::Fp128, 1).to_string(), "6e-4966");
    assert_eq!(Float::from_bytes(FloatFormat::Double, &[0; 7], Big), None);
}

#[test]
fn bit_fields_count_from_the_end_that_c_does() {
    let field = |offset, width, endian| {
        Int::from_bit_range(&[0x12, 0x34, 0x56], Bits::new(offset), Bits::new(width), endian)
            .and_then(|int| int.to_u128())
    };
    assert_eq!([field(4, 8, Little), field(4, 8, Big), field(8, 4, Big)], [Some(0x41), Some(0x23), Some(3)]);
    assert_eq!([field(24, 0, Big), field(17, 8, Little), field(u64::MAX, 1, Big)], [Some(0), None, None]);
}

//! Questions on value types.

use std::cmp::Ordering;

use fastrand::Rng;
use layout_core::ir::{FloatFormat, Lane, Type, Vector};
use layout_core::value_type::ValueType;
use layout_core::{Bits, DataLayout};

use super::Questions;
use crate::random::pick;

pub fn all(questions: &mut Questions, rng: &mut Rng) {
    use FloatFormat::{BFloat, Double, Fp128, Half, PpcFp128, Single, X86Fp80};

    // In the order of LLVM's list.
    let ints = [1, 2, 3, 4, 7, 8, 16, 24, 32, 64, 128, 256, 512, 1024].map(Lane::Int);
    let lanes =
        [&ints[..], &[Half, BFloat, Single, Double, X86Fp80, Fp128, PpcFp128].map(Lane::Float)].concat();
    let vectors = |counts: Vec<u32>| {
        let of_lane =
            |scalable, lane| counts.iter().map(move |&count| Type::Vector(Vector { lane, count, scalable }));
        [false, true]
            .iter()
            .flat_map(|&scalable| lanes.iter().flat_map(move |&lane| of_lane(scalable, lane)))
            .collect::<Vec<_>>()
    };
    let simple = vectors((1..=8192).collect()).into_iter().map(value_type).filter(|vt| vt.is_simple());
    questions.ask("simple vectors".into(), simple.fold(String::new(), |names, vt| words!(names, vt)));

    let mut types = vectors((1..=50).chain((6..14).map(|log2| 1 << log2)).collect());
    types.extend(lanes.iter().map(|lane| lane.to_type()).chain((1..1100).chain([12345]).map(Type::Int)));
    for (index, &ty) in types.iter().enumerate() {
        for other in [pick(rng, &types), types[index.saturating_sub(rng.usize(..3))]] {
            questions.ask(format!("value type\t{ty}\t{other}"), facts(value_type(ty), value_type(other)));
        }
    }
}

fn value_type(ty: Type<'_>) -> ValueType {
    ValueType::from_type(ty, &DataLayout::DEFAULT).unwrap()
}

fn facts(vt: ValueType, other: ValueType) -> String {
    assert_eq!(vt.to_string().parse(), Ok(vt));
    let flags = |flags: &[bool]| flags.iter().fold(String::new(), |text, flag| words!(text, u8::from(*flag)));
    let names =
        |types: &[Option<ValueType>]| types.iter().flatten().fold(String::new(), |text, vt| words!(text, vt));
    words!(
        vt,
        vt.to_type(&DataLayout::DEFAULT).unwrap(),
        flags(&[vt.is_simple(), vt.is_extended(), vt.is_integer(), vt.is_scalar_integer(), vt.is_float()]),
        flags(&[vt.is_vector(), vt.is_scalable(), vt.is_byte_sized(), vt.is_round(), vt.is_overloaded()]),
        flags(&[16, 32, 64, 128, 256, 512, 1024, 2048].map(|width| vt.is_vector_of_width(Bits::new(width)))),
        vt.width().unwrap(),
        vt.scalar_width().unwrap(),
        vt.store_size().unwrap(),
        vt.store_width().unwrap(),
        flags(
            &[Ordering::Equal, Ordering::Less, Ordering::Greater]
                .map(|order| vt.compare_width(other) == Some(order))
        ),
        names(&[Some(vt.scalar()), vt.to_integer(), vt.with_scalar(other.scalar())]),
        names(&[vt.rounded_up_integer(), vt.half_sized_integer()]),
        flags(vt.is_vector().then(|| vt.is_power_of_two_vector()).as_slice()),
        names(&[vt.with_power_of_two_count(), vt.with_doubled_element_width()]),
        names(&[vt.with_doubled_count(), vt.with_half_count()]),
    )
}

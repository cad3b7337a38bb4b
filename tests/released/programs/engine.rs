//! The documented items of `layout-core`.

use layout_core::fold::{self, Constant, ErrorKind, Float, FloatOp, Intrinsic};
use layout_core::ir::{Arena, FloatFormat, Lane, Layouts, Type};
use layout_core::{DataLayout, address};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target = DataLayout::parse("e-p:32:32-f64:32:64")?;
    let arena = Arena::new();
    let ty = Layouts::new(&target).of(arena.parse("{ i8, double, [4 x i16] }")?.ty())?;
    assert_eq!(ty.layout().alloc_size().bytes(), 20);
    assert_eq!(ty.fields()[1].offset().bytes(), 4);
    assert_eq!(address::indexed_offset(&ty, &[1, 2, 3], target.pointer(0))?, 38);

    let ty = Type::vector(2, Lane::Float(FloatFormat::Double));
    let pair = |lanes: [f64; 2]| Constant::Aggregate(lanes.map(|lane| Float::from(lane).into()).into());
    let product = fold::binary(FloatOp::Mul, &pair([1.5, 2.0]), &pair([1.5, -8.0]), ty)?;
    let error = fold::intrinsic(Intrinsic::Sqrt, &[product.clone()], ty).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Domain, &[1][..]));
    let magnitude = fold::intrinsic(Intrinsic::Fabs, &[product], ty)?;
    assert_eq!(fold::intrinsic(Intrinsic::Sqrt, &[magnitude], ty)?, pair([1.5, 4.0]));
    Ok(())
}

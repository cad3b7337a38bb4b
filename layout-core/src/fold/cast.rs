//! Casts of constants.

use super::constant::{Budget, bounded_width};
use super::{Constant, Error, ErrorKind, Float, Signedness};
use crate::Endian;
use crate::cast::Cast;
use crate::ir::{LaidOut, Shape, Type};

/// `value`, which is a `from`, cast to a `to`. Only a `bitcast` needs the byte order.
pub fn cast(
    cast: Cast,
    value: &Constant,
    from: &LaidOut<'_>,
    to: &LaidOut<'_>,
    endian: Endian,
) -> Result<Constant, Error> {
    if !cast.is_valid(from.ty(), to.ty()) {
        return Err(ErrorKind::InvalidCast.into());
    }
    if cast == Cast::None {
        return Ok(value.clone());
    }
    bounded_width(to)?;
    let mut budget = Budget::FULL;
    let bits = value.to_bits(from, endian, &mut budget)?;
    // Going through its bits checks the value against its type, and spells out a `Zero`.
    let value = Constant::from_bits(&bits, if cast == Cast::BitCast { to } else { from }, endian, &mut {
        Budget::FULL
    })?;
    match (value, &to.shape) {
        (value, _) if cast == Cast::BitCast => Ok(value),
        (Constant::Aggregate(lanes), Shape::Vector { lane: to, .. }) => (0..)
            .zip(&lanes)
            .map(|(index, lane)| scalar(cast, lane, to).map_err(|kind| Error::from(kind).within(index)))
            .collect::<Result<_, _>>()
            .map(Constant::Aggregate),
        (value, _) => Ok(scalar(cast, &value, to)?),
    }
}

fn scalar(cast: Cast, value: &Constant, to: &LaidOut<'_>) -> Result<Constant, ErrorKind> {
    let width = bounded_width(to)?;
    let sign = match cast {
        Cast::SExt | Cast::SiToFp | Cast::FpToSi => Signedness::Signed,
        _ => Signedness::Unsigned,
    };
    match (value, to.ty()) {
        _ if cast == Cast::AddrSpaceCast => Err(ErrorKind::AddressSpaceCast),
        (Constant::Int(int), Type::Float(format)) => Ok(Float::from_int(format, int, sign).into()),
        (Constant::Int(int), _) => Ok(int.resize(width, sign).into()),
        (Constant::Float(float), Type::Float(format)) => Ok(float.convert(format).into()),
        (Constant::Float(float), _) => {
            float.to_int(width, sign).map(Constant::Int).ok_or(ErrorKind::OutOfRange)
        }
        _ => Err(ErrorKind::TypeMismatch),
    }
}

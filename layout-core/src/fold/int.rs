//! Integers of any width.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::cast::Signedness;
use crate::{Bits, Endian};

/// An integer of any width. It prints as unsigned; see [`signed`](Self::signed).
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    /// Least significant first. Bits past `width` are zero.
    limbs: Vec<u64>,
}

impl Int {
    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: u128) -> Self {
        Self::from_limbs(width, [value as u64, (value >> 64) as u64])
    }

    /// `value` in two's complement, at `width` bits.
    pub fn from_i128(width: u32, value: i128) -> Self {
        Self::new(128, value as u128).resize(width, Signedness::Signed)
    }

    /// The integer that all of `bytes` hold. Bytes past 2^32 bits are dropped from its top.
    pub fn from_bytes(bytes: &[u8], endian: Endian) -> Self {
        let width = u32::try_from(bytes.len().saturating_mul(8)).unwrap_or(u32::MAX);
        let push = |limb: u64, byte: &u8| limb << 8 | u64::from(*byte);
        match endian {
            Endian::Little => Self::from_limbs(width, bytes.chunks(8).map(|limb| limb.iter().rfold(0, push))),
            Endian::Big => Self::from_limbs(width, bytes.rchunks(8).map(|limb| limb.iter().fold(0, push))),
        }
    }

    /// A bit-field: `width` bits, from `offset` bits into `bytes`; `None` if they end too soon.
    ///
    /// Bits count as C allocates them: from each byte's least significant bit on a little-endian
    /// target, and from its most significant on a big-endian one.
    pub fn from_bit_range(bytes: &[u8], offset: Bits, width: Bits, endian: Endian) -> Option<Self> {
        let end = offset.0.checked_add(width.0)?;
        let touched =
            bytes.get(usize::try_from(offset.0 / 8).ok()?..usize::try_from(end.div_ceil(8)).ok()?)?;
        let below = if endian == Endian::Little { offset.0 % 8 } else { end.wrapping_neg() % 8 };
        Some(Self::from_bytes(touched, endian).extract(below as u32, width.0.try_into().ok()?))
    }

    /// The fewest whole bytes that hold it, with any spare bits zero.
    pub fn to_bytes(&self, endian: Endian) -> Vec<u8> {
        let len = self.width.div_ceil(8) as usize;
        let mut bytes: Vec<u8> = self.limbs.iter().flat_map(|limb| limb.to_le_bytes()).take(len).collect();
        if endian == Endian::Big {
            bytes.reverse();
        }
        bytes
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        (self.significant_bits() <= 128).then(|| self.low_u128())
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        let narrow = self.resize(128, Signedness::Signed);
        (narrow.resize(self.width, Signedness::Signed) == *self).then(|| narrow.low_u128() as i128)
    }

    /// Whether no bit is set.
    pub fn is_zero(&self) -> bool {
        self.limbs.iter().all(|limb| *limb == 0)
    }

    /// Whether the top bit is set.
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.leading_zeros() == 0
    }

    /// The same value at another width: `trunc`, `zext` or `sext`.
    pub fn resize(&self, width: u32, signedness: Signedness) -> Self {
        if signedness == Signedness::Signed && self.is_negative() {
            return self.not().extract(0, width).not();
        }
        self.extract(0, width)
    }

    /// `width` bits, from bit `low` up. Those past the top are zero.
    pub fn extract(&self, low: u32, width: u32) -> Self {
        let limbs = (low as usize / 64..).map(|index| {
            ((u128::from(self.limb(index + 1)) << 64 | u128::from(self.limb(index))) >> (low % 64)) as u64
        });
        Self::from_limbs(width, limbs)
    }

    /// The bytes in reverse order: `bswap`. `None` unless the width is whole bytes.
    pub fn swap_bytes(&self) -> Option<Self> {
        self.width.is_multiple_of(8).then(|| Self::from_bytes(&self.to_bytes(Endian::Little), Endian::Big))
    }

    /// How many bits are set: `ctpop`.
    pub fn count_ones(&self) -> u32 {
        self.limbs.iter().map(|limb| limb.count_ones()).sum()
    }

    /// How many zeros lie above the highest set bit: `ctlz`.
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.significant_bits()
    }

    /// How many zeros lie below the lowest set bit: `cttz`.
    pub fn trailing_zeros(&self) -> u32 {
        let lowest = self.limbs.iter().position(|limb| *limb != 0);
        lowest.map_or(self.width, |index| index as u32 * 64 + self.limbs[index].trailing_zeros())
    }

    /// The wrapped sum, and whether it overflowed. The result has the wider operand's width.
    pub fn overflowing_add(&self, other: &Self, signedness: Signedness) -> (Self, bool) {
        self.overflowing(other, signedness, 1, Self::wrapping_add)
    }

    /// The wrapped difference, and whether it overflowed. The result has the wider operand's width.
    pub fn overflowing_sub(&self, other: &Self, signedness: Signedness) -> (Self, bool) {
        self.overflowing(other, signedness, 1, Self::wrapping_sub)
    }

    /// The wrapped product, and whether it overflowed. The result has the wider operand's width.
    pub fn overflowing_mul(&self, other: &Self, signedness: Signedness) -> (Self, bool) {
        self.overflowing(other, signedness, self.width.max(other.width), Self::wrapping_mul)
    }

    /// Zero minus this, wrapped.
    pub fn wrapping_neg(&self) -> Self {
        self.not().wrapping_add(&Self::new(1, 1))
    }

    /// Works with `spare` more bits, enough to be exact, and sees whether the result needs them.
    fn overflowing(
        &self,
        other: &Self,
        sign: Signedness,
        spare: u32,
        op: fn(&Self, &Self) -> Self,
    ) -> (Self, bool) {
        let width = self.width.max(other.width);
        let wide = width.saturating_add(spare);
        let exact = op(&self.resize(wide, sign), &other.resize(wide, sign));
        let wrapped = exact.extract(0, width);
        let overflowed = wrapped.resize(wide, sign) != exact;
        (wrapped, overflowed)
    }

    fn from_limbs(width: u32, limbs: impl IntoIterator<Item = u64>) -> Self {
        let limbs = limbs.into_iter().chain(core::iter::repeat(0)).take(width.div_ceil(64) as usize);
        let mut int = Self { width, limbs: limbs.collect() };
        if let Some(top) = int.limbs.last_mut() {
            *top &= u64::MAX >> (width.wrapping_neg() % 64);
        }
        int
    }

    fn limb(&self, index: usize) -> u64 {
        self.limbs.get(index).copied().unwrap_or(0)
    }

    fn not(&self) -> Self {
        Self::from_limbs(self.width, self.limbs.iter().map(|limb| !limb))
    }

    pub(super) fn limbs(&self) -> &[u64] {
        &self.limbs
    }

    pub(super) fn low_u128(&self) -> u128 {
        u128::from(self.limb(1)) << 64 | u128::from(self.limb(0))
    }

    /// The width that the unsigned value needs.
    pub(super) fn significant_bits(&self) -> u32 {
        let highest = self.limbs.iter().rposition(|limb| *limb != 0);
        highest.map_or(0, |index| index as u32 * 64 + self.limbs[index].ilog2() + 1)
    }

    /// Whether it is negative when read with `signedness`, and its distance from zero.
    pub(super) fn sign_and_magnitude(&self, signedness: Signedness) -> (bool, Self) {
        let negative = signedness == Signedness::Signed && self.is_negative();
        (negative, self.clone().negated_if(negative))
    }

    pub(super) fn negated_if(self, negative: bool) -> Self {
        if negative { self.wrapping_neg() } else { self }
    }

    /// Sets the bits that `value` has, from bit `low` up. They must fit.
    pub(super) fn insert(&mut self, low: u32, value: &Self) {
        for (index, limb) in (low as usize / 64..).zip(&value.limbs) {
            let shifted = u128::from(*limb) << (low % 64);
            for (own, bits) in self.limbs.iter_mut().skip(index).zip([shifted as u64, (shifted >> 64) as u64])
            {
                *own |= bits;
            }
        }
    }

    /// `value << shift`, which must fit `width` bits.
    pub(super) fn shifted(width: u32, value: u128, shift: u32) -> Self {
        let mut int = Self::new(width, 0);
        int.insert(shift, &Self::new(128, value));
        int
    }

    /// Compares unsigned values of one width.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        self.limbs.iter().rev().cmp(other.limbs.iter().rev())
    }

    pub(super) fn wrapping_add(&self, other: &Self) -> Self {
        let sums = self.limbs.iter().enumerate().scan(0, |carry, (index, limb)| {
            *carry = (*carry >> 64) + u128::from(*limb) + u128::from(other.limb(index));
            Some(*carry as u64)
        });
        Self::from_limbs(self.width, sums)
    }

    pub(super) fn wrapping_sub(&self, other: &Self) -> Self {
        self.not().wrapping_add(other).not()
    }

    pub(super) fn wrapping_mul(&self, other: &Self) -> Self {
        let mut product = vec![0; self.limbs.len()];
        for (shift, factor) in other.limbs.iter().enumerate().filter(|(_, factor)| **factor != 0) {
            let mut carry = 0;
            for (sum, limb) in product.iter_mut().skip(shift).zip(&self.limbs) {
                carry = (carry >> 64) + u128::from(*sum) + u128::from(*limb) * u128::from(*factor);
                *sum = carry as u64;
            }
        }
        Self::from_limbs(self.width, product)
    }

    /// Divides in place, and gives the remainder.
    pub(super) fn divide(&mut self, divisor: u64) -> u64 {
        self.limbs.iter_mut().rfold(0, |remainder, limb| {
            let dividend = u128::from(remainder) << 64 | u128::from(*limb);
            *limb = (dividend / u128::from(divisor)) as u64;
            (dividend % u128::from(divisor)) as u64
        })
    }
}

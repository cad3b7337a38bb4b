//! Which types LLVM 22 lists as machine value types. A test compares this with LLVM.

use crate::ir::{FloatFormat, Lane, Vector};

pub(super) const INTEGERS: [u32; 10] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512];

pub(super) fn has_vector(vector: Vector) -> bool {
    use FloatFormat::{BFloat, Double, Half, Single};

    // Every count up to the first number, every power of two up to the second, and a few more.
    let (all, powers, others): (u32, u32, &[u32]) = match (vector.scalable, vector.lane) {
        (false, Lane::Int(1)) => (8, 4096, &[]),
        (false, Lane::Int(2)) => (0, 0, &[128, 256]),
        (false, Lane::Int(4)) => (0, 0, &[64, 128]),
        (false, Lane::Int(8)) => (8, 1024, &[]),
        (false, Lane::Int(16) | Lane::Float(Half)) => (8, 512, &[4096]),
        (false, Lane::Int(32)) => (12, 4096, &[24, 48]),
        (false, Lane::Int(64) | Lane::Float(Double)) => (4, 256, &[]),
        (false, Lane::Int(128)) => (1, 0, &[]),
        (false, Lane::Float(BFloat)) => (4, 128, &[4096]),
        (false, Lane::Float(Single)) => (12, 2048, &[]),
        (true, Lane::Int(1 | 8)) => (0, 64, &[]),
        (true, Lane::Int(16 | 32 | 64) | Lane::Float(Half | BFloat)) => (0, 32, &[]),
        (true, Lane::Float(Single)) => (0, 16, &[]),
        (true, Lane::Float(Double)) => (0, 8, &[]),
        _ => return false,
    };
    let count = vector.count;
    count <= all || (count <= powers && count.is_power_of_two()) || others.contains(&count)
}

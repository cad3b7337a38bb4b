//! Hash maps that are quick in an unoptimised macro.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

pub type Map<K, V> = HashMap<K, V, BuildHasherDefault<QuickHasher>>;
pub type Set<K> = HashSet<K, BuildHasherDefault<QuickHasher>>;

/// One multiplication a word. The keys are short, and SipHash would be most of the run time.
#[derive(Default)]
pub struct QuickHasher(u64);

impl Hasher for QuickHasher {
    fn write(&mut self, bytes: &[u8]) {
        // Patterns cost an unoptimised macro far less than iterators do.
        let mut rest = bytes;
        let mut word = 0u64;
        while let [byte, later @ ..] = rest {
            (rest, word) = (later, word.rotate_left(7) ^ *byte as u64);
        }
        self.write_u64(word);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write_u8(&mut self, byte: u8) {
        self.write_u64(byte as u64);
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word as u64);
    }

    fn write_u64(&mut self, word: u64) {
        let product = (self.0 ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

//! A hash that takes one multiplication a word. The keys are short, and SipHash would be most of the run time.

use std::hash::{Hash, Hasher};

struct QuickHasher(u64);

pub(super) fn hash_of<K: Hash + ?Sized>(key: &K) -> u32 {
    let mut hasher = QuickHasher(0);
    key.hash(&mut hasher);
    hasher.0 as u32
}

impl Hasher for QuickHasher {
    fn write(&mut self, mut bytes: &[u8]) {
        // Patterns cost an unoptimised macro far less than iterators do.
        while let [a, b, c, d, e, f, g, h, later @ ..] = bytes {
            self.write_u64(u64::from_le_bytes([*a, *b, *c, *d, *e, *f, *g, *h]));
            bytes = later;
        }
        let mut word = 1;
        while let [byte, later @ ..] = bytes {
            word = word << 8 | *byte as u64;
            bytes = later;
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

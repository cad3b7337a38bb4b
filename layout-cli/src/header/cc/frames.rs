//! Finds a compiler's answers in the bytes of its object file, whatever the format.
//!
//! An answer is a *frame*. It starts with five words of 8 bytes: a marker, the question's number, the length of
//! the answer, and where each of its two copies starts. A frame whose copies differ is damaged, and is left out.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

pub const MARKER: u64 = 0x7a41_c3d9_5e0b_86f2;

/// The number in up to 8 bytes.
pub fn number(bytes: &[u8], is_big_endian: bool) -> u64 {
    let add = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    if is_big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rev().fold(0, add) }
}

/// The answers, by the number of the question.
pub fn read(object: &[u8], is_big_endian: bool) -> Result<FxHashMap<usize, Vec<u8>>> {
    let starts = |is_big_endian: bool| {
        let marker = if is_big_endian { MARKER.to_be_bytes() } else { MARKER.to_le_bytes() };
        (0..object.len()).filter(move |&at| object[at] == marker[0] && object[at..].starts_with(&marker))
    };
    let frame = |start: usize| {
        let frame = &object[start..];
        let word =
            |index: usize| usize::try_from(number(frame.get(8 * index..8 * index + 8)?, is_big_endian)).ok();
        let copy = |index| frame.get(word(index)?..)?.get(..word(2)?);
        (word(3)? < word(4)? && copy(3)? == copy(4)?).then_some((word(1)?, copy(3)?.to_vec()))
    };
    let mut frames = FxHashMap::default();
    for (index, bytes) in starts(is_big_endian).filter_map(frame) {
        ensure!(
            frames.insert(index, bytes).is_none(),
            "its object file has an answer twice, and so is damaged"
        );
    }
    ensure!(
        !frames.is_empty() || starts(!is_big_endian).next().is_none(),
        "it is for another target: its byte order is the other one"
    );
    Ok(frames)
}

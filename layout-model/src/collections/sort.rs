//! One copy of std's sort, for lists of every type.

use std::cmp::Ordering;

/// As [`slice::sort_by_key`]: equal items keep their order.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for (a, b) in swaps(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b]))) {
        items.swap(a, b);
    }
}

/// The swaps that sort a list, given how the items at two positions compare.
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    // Most lists are short, or in order already.
    let mut sorted = 1;
    while sorted < len && compare(sorted - 1, sorted).is_le() {
        sorted += 1;
    }
    if sorted >= len {
        return swaps;
    }
    // For each position, where its item is now.
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    // Each cycle of moves is followed once. A position that is done is its own source.
    for start in 0..len {
        let mut position = start;
        while sources[position] != start {
            let source = std::mem::replace(&mut sources[position], position);
            swaps.push((position, source));
            position = source;
        }
        sources[position] = position;
    }
    swaps
}

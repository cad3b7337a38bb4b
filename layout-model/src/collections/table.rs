//! Finds positions in a list by their hashes. It knows nothing of the keys, so it is compiled once.

/// The fewest buckets of a table that has any.
const FEWEST_BUCKETS: usize = 8;

/// The positions in one bucket form a chain. A link is a position plus one, and 0 ends the chain.
///
/// Both lists are boxed slices of one length, which unoptimised code indexes without a call.
#[derive(Clone, Default)]
pub(super) struct Table {
    /// The first link of each bucket.
    buckets: Box<[u32]>,
    /// For each position, its hash and the next link.
    chains: Box<[[u32; 2]]>,
}

impl Table {
    /// The position with this hash for which `is_it` holds.
    pub fn find(&self, hash: u32, is_it: &dyn Fn(usize) -> bool) -> Option<usize> {
        let count = self.buckets.len();
        let mut link = if count == 0 { 0 } else { self.buckets[hash as usize & (count - 1)] };
        while link != 0 {
            let position = link as usize - 1;
            let [own_hash, next] = self.chains[position];
            if own_hash == hash && is_it(position) {
                return Some(position);
            }
            link = next;
        }
        None
    }

    /// Adds the position after the last.
    pub fn push(&mut self, position: usize, hash: u32) {
        if position == self.buckets.len() {
            self.grow();
        }
        self.link(position, hash);
    }

    /// Removes a position, and gives it to the entry that was `last`, as [`Vec::swap_remove`] does.
    pub fn swap_remove(&mut self, position: usize, last: usize) {
        self.unlink(position);
        if position != last {
            self.unlink(last);
            self.link(position, self.chains[last][0]);
        }
    }

    fn grow(&mut self) {
        let count = FEWEST_BUCKETS.max(4 * self.buckets.len());
        self.buckets = vec![0; count].into_boxed_slice();
        let old = std::mem::replace(&mut self.chains, vec![[0; 2]; count].into_boxed_slice());
        let mut position = 0;
        while position < old.len() {
            self.link(position, old[position][0]);
            position += 1;
        }
    }

    fn link(&mut self, position: usize, hash: u32) {
        let first = &mut self.buckets[hash as usize & (self.buckets.len() - 1)];
        self.chains[position] = [hash, *first];
        *first = position as u32 + 1;
    }

    fn unlink(&mut self, position: usize) {
        let [hash, next] = self.chains[position];
        let mut link = &mut self.buckets[hash as usize & (self.buckets.len() - 1)];
        while *link as usize != position + 1 {
            let earlier = *link as usize - 1;
            link = &mut self.chains[earlier][1];
        }
        *link = next;
    }
}

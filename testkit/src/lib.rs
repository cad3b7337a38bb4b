//! What the tests and `xtask` share: ways to ask real compilers, and to fetch real crates.
//!
//! Expected numbers come from here, never from the engine. A tool that is missing or fails is a
//! panic that says so: nothing skips silently.

pub mod clang;
pub mod compiled;
pub mod crates;
pub mod process;
pub mod random_crates;
pub mod random_types;
pub mod rustc;
pub mod scratch;

/// A type's layout as a compiler reports it, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measured {
    /// The size.
    pub size: u64,
    /// The alignment.
    pub align: u64,
    /// In declaration order: zeros for a union, none for an enum.
    pub offsets: Vec<u64>,
}

/// Maps `items` on every core, keeping their order.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let chunks = items.chunks(items.len().div_ceil(threads).max(1));
        let workers: Vec<_> =
            chunks.map(|chunk| scope.spawn(|| chunk.iter().map(&map).collect::<Vec<_>>())).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker failed")).collect()
    })
}

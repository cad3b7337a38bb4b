//! Maps, sets and sorting for code that cargo does not optimise, as it does not a procedural macro.
//!
//! Unoptimised, std's `HashMap` was a quarter of the macro's time. And each type that goes into one of std's
//! maps or sorts compiles all of it again, which was a fifth of the macro's code. Here the generic part is a
//! few lines, and the rest is compiled once.

mod hasher;
mod map;
mod set;
mod sort;
mod table;
#[cfg(test)]
mod tests;

pub use self::map::Map;
pub use self::set::Set;
pub use self::sort::sort_by_key;

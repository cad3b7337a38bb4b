//! Pin files: what `pin` writes, and that a build with one gives the verdict of `check`.

mod by_target;
mod compared;
mod differential;
mod file;
mod freshness;
mod in_the_build;
pub mod package;
mod random;
mod real_crates;
mod shared_pointees;
pub mod stale;

//! The `target-layout` program.

fn main() {}

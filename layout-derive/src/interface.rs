//! A module's functions, statics, constants and aliases, against those in a pin file.

use std::sync::Arc;

use crate::keys::Finding;
use crate::native::{Crate, Module};
use crate::pins::Pins;

#[derive(Default)]
pub struct Report {
    /// How many items were compared.
    pub checked: usize,
    pub findings: Vec<Finding>,
}

/// A pin file of version 1 holds types alone, and no other is read.
pub fn check(_: &mut Crate, _: &Module, _: &[Arc<Pins>]) -> Report {
    Report::default()
}

//! `pins`: hands a type or a module to the comparison that `target-layout check` uses.

mod message;
mod module;
mod one_type;
mod own;

use std::path::PathBuf;

pub(super) use self::one_type::SoFar;
use super::Crate;
use crate::keys::{Diagnostic, Keys, Spot};
use crate::pins::Pins;

impl Crate {
    /// Says which of a pin file's headers have changed, the first time that it is asked. `files` gains
    /// the headers, for cargo to watch. The file is at `index` among the `pins` of `keys`.
    pub(super) fn changed_headers(
        &mut self,
        pins: &Pins,
        index: usize,
        keys: &Keys,
        files: &mut Vec<PathBuf>,
    ) -> Option<Diagnostic> {
        if !self.pin_files.insert(pins.path.clone()) {
            return None;
        }
        let mut changed = Vec::new();
        for (header, path, has_changed) in pins.headers() {
            files.push(path);
            changed.extend(has_changed.then_some(header.path.as_str()));
        }
        let message = format!(
            "{} is stale: it was written before a change to {}\nhelp: run `target-layout pin` again",
            keys.pins[index],
            message::some_of(&changed)
        );
        (!changed.is_empty()).then(|| Diagnostic::new(Spot::Pins(index), message))
    }
}

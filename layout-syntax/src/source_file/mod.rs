//! What a derive can learn from the text of its own file: the `cfg` attributes that rustc removed
//! before calling it, and the aliases beside it.
//!
//! The compiler's lexer gives no positions for text that a macro hands it, and syn's `full` would
//! double every user's build, so this reads just enough Rust by itself.

mod conditions;
mod lex;
mod outline;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

pub use conditions::condition_in_body;
pub use lex::nesting;
pub use outline::{Definition, Item, Outline, Position};

/// A place in a file, from which to look names up.
#[derive(Clone)]
pub struct Scope {
    outline: Arc<Outline>,
    index: usize,
}

impl Scope {
    /// The scope around `position`, unless that is in a macro's definition, whose names are looked
    /// up wherever it is called.
    pub fn at(outline: Arc<Outline>, position: Position) -> Option<Self> {
        outline.scope_at(position).map(|index| Self { outline, index })
    }

    /// The definition of `name` here or in the module around, and the scope that it stands in.
    pub fn find(&self, name: &str, in_module_only: bool) -> Option<(&Definition, Self)> {
        let (definition, index) = self.outline.find(self.index, name, in_module_only)?;
        Some((definition, Self { outline: self.outline.clone(), index }))
    }
}

/// A file's outline. Every derive in a file shares one, until the file changes.
pub fn outline_of(path: &Path) -> Option<Arc<Outline>> {
    type Read = HashMap<PathBuf, ((Option<SystemTime>, u64), Arc<Outline>)>;
    static READ: Mutex<Option<Read>> = Mutex::new(None);

    let metadata = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
    let stamp = (metadata.modified().ok(), metadata.len());
    let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
    let read = read.get_or_insert_default();
    if let Some((_, outline)) = read.get(path).filter(|(earlier, _)| *earlier == stamp) {
        return Some(outline.clone());
    }
    let outline = Arc::new(Outline::new(&std::fs::read_to_string(path).ok()?));
    read.insert(path.to_owned(), (stamp, outline.clone()));
    Some(outline)
}

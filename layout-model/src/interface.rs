//! All that one source, Rust or C, declares on one target.

use std::sync::{Arc, LazyLock};

use crate::collections::{Map, Set};
use crate::{Item, Layout, Place, PointeeId, Pointer, Unresolved, UnresolvedKind};

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub items: Vec<Item>,
    /// What the pointers point to, by [`PointeeId`]. A type can lead back to
    /// itself only through this list. It is empty where only layouts were asked for.
    pub pointees: Vec<Arc<Layout>>,
    /// The pointees that hold a `Cell` or an atomic, and so may change behind a shared reference.
    pub pointees_with_cells: Set<PointeeId>,
    /// The source that could not be read, and may hide items.
    pub unread: Vec<Unread>,
    /// It has every item of a Rust crate, and not only those of a module or of some names.
    pub is_whole_crate: bool,
    /// A procedural macro of that crate, which is not run and may export functions.
    pub unrun_macro: Option<String>,
    /// Why the items may not be those of a real build.
    pub warnings: Vec<String>,
    /// The `cfg` options of a build script's or the user's that Rust was read with, each with its setting.
    pub options: Map<String, bool>,
    /// The C library that the headers were read with, if they include any of it.
    pub system_headers: Option<SystemHeaders>,
    /// The name and the version of the C compiler that gave the numbers, unless libclang did.
    pub compiler: Option<String>,
    /// Present if this is only a part of what the headers declare, as a pin file is. A name that no
    /// item has is then known to be absent only if this says so.
    pub absent: Option<AbsentNames>,
}

/// The names that some headers are known not to declare.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AbsentNames {
    pub types: Vec<String>,
    /// Of functions, statics and constants.
    pub values: Vec<String>,
    /// Every other name too, unless it starts with an underscore, as the compiler's own do.
    pub all_others: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemHeaders {
    /// Whose they are, with no path of this machine: `zig 0.14's macOS headers`.
    pub origin: String,
    /// They are not those of the platform's own compiler, as MinGW's are not MSVC's.
    pub is_substitute: bool,
}

/// A module, file, item or macro call that could not be read.
#[derive(Clone, Debug)]
pub struct Unread {
    /// The module that it is, or is in: `crate::ffi`.
    pub module: String,
    /// The paths of the types that it shows. With none, it may hide any.
    pub types: Vec<String>,
    pub reason: String,
    pub place: Option<Place>,
}

impl Interface {
    pub fn pointee(&self, pointer: Pointer) -> &Arc<Layout> {
        static NOT_READ: LazyLock<Arc<Layout>> = LazyLock::new(|| {
            let cause = Unresolved::new(UnresolvedKind::Unrecorded, "what it points to was not read");
            Arc::new(Layout::unknown(cause))
        });
        self.pointees.get(pointer.to.0).unwrap_or(&NOT_READ)
    }

    /// Calls `visit` once for each layout, after those that it holds.
    pub fn each_layout<'a>(&'a self, visit: &mut dyn FnMut(&'a Arc<Layout>)) {
        self.each_layout_after(0, visit)
    }

    /// The same, but for so many of the first pointees.
    pub fn each_layout_after<'a>(&'a self, pointees: usize, visit: &mut dyn FnMut(&'a Arc<Layout>)) {
        fn walk<'a>(layout: &'a Arc<Layout>, seen: &mut Set<usize>, visit: &mut dyn FnMut(&'a Arc<Layout>)) {
            if seen.insert(layout.address()) {
                layout.each_part(&mut |part| walk(part, seen, visit));
                visit(layout);
            }
        }
        let mut seen = Set::default();
        for layout in self.items.iter().filter_map(Item::layout).chain(self.pointees.iter().skip(pointees)) {
            walk(layout, &mut seen, visit);
        }
    }

    /// The warnings that `unread` does not repeat.
    pub fn other_warnings(&self) -> Vec<&String> {
        let mut told = Set::default();
        for Unread { place, reason, .. } in &self.unread {
            told.extend(place.as_ref().map(|place| format!("{place}: {reason}")));
        }
        self.warnings.iter().filter(|warning| !told.contains(*warning)).collect()
    }
}

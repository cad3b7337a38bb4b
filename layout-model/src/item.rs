//! The things with names that both languages can declare.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use layout_core::Align;

use crate::{BitField, Layout, Place, Unresolved, UnresolvedKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemKind {
    /// A struct, union or enum.
    Type,
    Function,
    Static,
    Constant,
    /// A `type` in Rust. In C, a typedef of anything but a struct, union or enum.
    Alias,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// Without its module or its `impl`.
    pub name: String,
    /// `ffi::Flags::READ` in Rust; `struct stat` or `READ` in C.
    pub path: String,
    /// The typedefs that name a C type too.
    pub other_names: Vec<String>,
    /// The name that the user says a Rust item has in C.
    pub c_name: Option<String>,
    /// The type whose `impl` a Rust constant is in, or the struct that has a function as a field.
    pub owner: Option<String>,
    /// The name of a Rust constant's type. In C, the type that an initialiser in braces was read as.
    pub type_name: Option<String>,
    /// Another crate or program may use this Rust item: it is exported, or `pub` where a path may lead.
    pub is_public: bool,
    /// The symbol of a Rust export, even where nothing else is known of it.
    pub exported_as: Option<String>,
    /// A system header declares it, and not one that the user named.
    pub is_system: bool,
    /// That header is the C library's.
    pub is_of_c_library: bool,
    /// For a C function that one of the user's headers declares and none defines, that header's name.
    pub header: Option<String>,
    /// The WebAssembly module that a function is imported from, where the source names one.
    pub import_module: Option<String>,
    /// The alignment that an attribute promises for a C variable.
    pub align: Option<Align>,
    /// The methods by which a Rust struct reads and writes C's bit-fields.
    pub accessors: Vec<Accessor>,
    pub declaration: Declaration,
    pub place: Option<Place>,
    pub body: Body,
}

/// A method of the kind that bindgen writes for a bit-field.
#[derive(Clone, Debug)]
pub struct Accessor {
    /// `level` or `set_level`.
    pub method: String,
    pub is_setter: bool,
    /// The field that holds the bits, and their place in that.
    pub storage: String,
    pub bits: BitField,
    pub place: Option<Place>,
}

/// An item as its source writes it.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    pub text: String,
    /// Each parameter's name, which may be empty, and where it is in `text`.
    pub parameters: Vec<(String, Range<usize>)>,
    pub result: Option<Range<usize>>,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// Of a type or an alias.
    Type(Arc<Layout>),
    Function {
        layout: Arc<Layout>,
        linkage: Linkage,
    },
    Static {
        layout: Arc<Layout>,
        linkage: Linkage,
        is_mutable: bool,
        is_thread_local: bool,
    },
    Constant(Value),
    /// A C macro that has no value before the program runs, and why.
    RunTime(String),
    /// Nothing is known of it.
    Unresolved(Unresolved),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// In C, the linker's name. In Rust, `link_name` or the item's own name, which rustc decorates.
    Import(String),
    Export(String),
    /// C's `static`.
    Internal,
}

impl ItemKind {
    pub const ALL: [Self; 5] = [Self::Type, Self::Function, Self::Static, Self::Constant, Self::Alias];

    pub fn name(self) -> &'static str {
        ["type", "function", "static", "constant", "alias"][self as usize]
    }

    /// Whether its name is among those of types, as an alias's is.
    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::Alias)
    }
}

impl Item {
    /// An item whose path and declaration are just its name.
    pub fn new(kind: ItemKind, name: impl Into<String>, body: Body) -> Self {
        let name = name.into();
        Self {
            kind,
            path: name.clone(),
            declaration: Declaration::plain(name.clone()),
            name,
            other_names: Vec::new(),
            c_name: None,
            owner: None,
            type_name: None,
            is_public: false,
            exported_as: None,
            is_system: false,
            is_of_c_library: false,
            header: None,
            import_module: None,
            align: None,
            accessors: Vec::new(),
            place: None,
            body,
        }
    }

    /// An item of the system's headers of which a pin file has only the name.
    pub fn unrecorded(kind: ItemKind, name: String) -> Self {
        Self::new(kind, name, Body::Unresolved(Unresolved::new(UnresolvedKind::Unrecorded, "")))
    }

    pub fn is_unrecorded(&self) -> bool {
        self.unresolved().is_some_and(|cause| cause.kind == UnresolvedKind::Unrecorded)
    }

    /// Whether it is a struct's field that holds a function, and so may be one that `dlsym` found.
    pub fn is_field(&self) -> bool {
        self.kind == ItemKind::Function && self.owner.is_some()
    }

    /// `READ`, or `Flags::READ`.
    pub fn title(&self) -> String {
        match &self.owner {
            Some(owner) if !self.is_field() => format!("{owner}::{}", self.name),
            _ => self.name.clone(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.other_names).map(String::as_str)
    }

    /// The layout of a type, an alias, a function or a static.
    pub fn layout(&self) -> Option<&Arc<Layout>> {
        match &self.body {
            Body::Function { layout, .. } | Body::Static { layout, .. } | Body::Type(layout) => Some(layout),
            _ => None,
        }
    }

    pub fn layout_mut(&mut self) -> Option<&mut Arc<Layout>> {
        match &mut self.body {
            Body::Function { layout, .. } | Body::Static { layout, .. } | Body::Type(layout) => Some(layout),
            _ => None,
        }
    }

    /// Why nothing is known of the item, or why its type has no layout.
    pub fn unresolved(&self) -> Option<&Unresolved> {
        match &self.body {
            Body::Unresolved(cause) => Some(cause),
            Body::Type(layout) => layout.unresolved(),
            _ => None,
        }
    }

    /// A type's layout, or why it has none.
    pub fn layout_or_cause(&self) -> Result<&Arc<Layout>, &Unresolved> {
        static NO_TYPE: LazyLock<Unresolved> = LazyLock::new(|| Unresolved::unknown("it is no type"));
        match self.unresolved() {
            Some(cause) => Err(cause),
            None => self.layout().ok_or(&NO_TYPE),
        }
    }

    /// The layout of a type or an alias that has one.
    pub fn known_layout(&self) -> Option<&Arc<Layout>> {
        self.layout().filter(|layout| layout.unresolved().is_none())
    }

    pub fn linkage(&self) -> Option<&Linkage> {
        match &self.body {
            Body::Function { linkage, .. } | Body::Static { linkage, .. } => Some(linkage),
            _ => None,
        }
    }

    pub fn symbol(&self) -> Option<&str> {
        match self.linkage()? {
            Linkage::Import(symbol) | Linkage::Export(symbol) => Some(symbol),
            Linkage::Internal => None,
        }
    }

    pub fn is_export(&self) -> bool {
        matches!(self.linkage(), Some(Linkage::Export(_)))
    }
}

impl Declaration {
    pub fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Adds the rest of a declaration, whose ranges count from its own start.
    pub fn append(&mut self, rest: &Self) {
        let start = self.text.len();
        let moved = |range: &Range<usize>| start + range.start..start + range.end;
        for (name, range) in &rest.parameters {
            self.parameters.push((name.clone(), moved(range)));
        }
        self.result = rest.result.as_ref().map(moved);
        self.text += &rest.text;
    }

    /// Adds a parameter to `text`, which ends with the `(` or the parameter before.
    pub fn push_parameter(&mut self, name: String, written: &str) {
        if !self.parameters.is_empty() {
            self.text += ", ";
        }
        self.parameters.push((name, self.text.len()..self.text.len() + written.len()));
        self.text += written;
    }
}

/// C writes a name inside its type: `int (*call)(void)`, `char name[8]`.
pub fn c_declarator(written: &str, name: &str) -> String {
    let ends: &[char] = if written.contains("(*") { &[')', '['] } else { &['['] };
    let (before, after) = written.split_at(written.find(ends).unwrap_or(written.len()));
    let space = if before.is_empty() || before.ends_with(['*', ' ']) || name.is_empty() { "" } else { " " };
    format!("{before}{space}{name}{after}")
}

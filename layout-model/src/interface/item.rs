//! The functions, statics, constants and named types of one source on one target.

use std::ops::{Index, Range};

use super::{Form, FormId, Value};
use crate::{Place, Unread};

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub forms: Vec<Form>,
    pub items: Vec<Item>,
    /// The Rust source that may hide items, beyond that which may hide types.
    pub unread: Vec<Unread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemKind {
    Type,
    Function,
    Static,
    Constant,
    Alias,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// Without its module or its `impl`.
    pub name: String,
    /// `ffi::Flags::READ` in Rust; `struct stat` or `READ` in C.
    pub path: String,
    /// In C, what else it goes by. In Rust, the name that the settings give it in C, if any.
    pub other_names: Vec<String>,
    /// The type whose `impl` a Rust constant is in.
    pub owner: Option<String>,
    /// The name of a Rust constant's type.
    pub type_name: Option<String>,
    pub declaration: Declaration,
    pub place: Option<Place>,
    pub body: Body,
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
    Function {
        form: FormId,
        linkage: Linkage,
    },
    Static {
        form: FormId,
        linkage: Linkage,
        is_mutable: bool,
        is_thread_local: bool,
    },
    Constant(Value),
    Type(FormId),
    /// With why it has no value before the program runs.
    RunTime(String),
    /// With the cause and the fix.
    Unresolved(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// In C, the linker's name. In Rust, `link_name` or the item's own, which rustc decorates.
    Import(String),
    Export(String),
    /// C's `static`.
    Internal,
}

impl Interface {
    pub fn add(&mut self, form: Form) -> FormId {
        self.forms.push(form);
        FormId(self.forms.len() - 1)
    }

    /// What is inside any arrays.
    pub fn element(&self, mut form: FormId) -> FormId {
        while let super::FormKind::Array { element, .. } = self[form].kind {
            form = element;
        }
        form
    }
}

impl Index<FormId> for Interface {
    type Output = Form;

    fn index(&self, id: FormId) -> &Form {
        &self.forms[id.0]
    }
}

impl ItemKind {
    pub const ALL: [Self; 5] = [Self::Type, Self::Function, Self::Static, Self::Constant, Self::Alias];

    pub fn name(self) -> &'static str {
        ["type", "function", "static", "constant", "alias"][self as usize]
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::Alias)
    }
}

impl Item {
    pub fn new(kind: ItemKind, name: String, declaration: Declaration, body: Body) -> Self {
        let path = name.clone();
        let other_names = Vec::new();
        Self { kind, name, path, other_names, owner: None, type_name: None, declaration, place: None, body }
    }

    /// `READ`, or `Flags::READ`.
    pub fn title(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.name.clone(), |owner| format!("{owner}::{}", self.name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.other_names).map(String::as_str)
    }

    pub fn form(&self) -> Option<FormId> {
        match self.body {
            Body::Function { form, .. } | Body::Static { form, .. } | Body::Type(form) => Some(form),
            _ => None,
        }
    }

    pub fn symbol(&self) -> Option<&str> {
        match &self.body {
            Body::Function { linkage, .. } | Body::Static { linkage, .. } => match linkage {
                Linkage::Import(symbol) | Linkage::Export(symbol) => Some(symbol),
                Linkage::Internal => None,
            },
            _ => None,
        }
    }

    /// The names of the types whose enumerators a Rust constant may be among.
    pub fn enum_names(&self) -> impl Iterator<Item = &str> {
        let module = self.path.rsplit("::").nth(1);
        [self.owner.as_deref(), self.type_name.as_deref(), module].into_iter().flatten()
    }
}

impl Declaration {
    pub fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Adds a parameter to `text`, which ends with the `(` or the parameter before.
    pub fn push_parameter(&mut self, name: String, written: &str) {
        self.text += if self.parameters.is_empty() { "" } else { ", " };
        self.parameters.push((name, self.text.len()..self.text.len() + written.len()));
        self.text += written;
    }
}

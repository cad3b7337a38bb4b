//! What the spelling of a type says, for a derive that sees one item and cannot resolve names.

mod length;
mod names;
mod text;

use std::cell::{Cell, RefCell};

use crate::limits::{DERIVE_ALIAS_STEPS, DERIVE_SYNTAX_NESTING};
use layout_core::scalar::Scalar;
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, PathSegment, Type};

use crate::source_file::{Definition, Scope, nesting};
pub use length::{Length, Operand, hide_hard_lengths, restore_lengths};
pub use names::{is_pointer_like, known_number};
pub use text::{spell, unraw};

/// The owned form of `layout_check::derived::Hint`.
#[derive(Debug)]
pub enum Written {
    /// A name that may be an alias; empty where no number can hide.
    Unknown(String),
    Literal,
    Scalar(Scalar),
    Array(Box<Written>, Option<Length>),
    Generic(String, Vec<Written>),
    Parameter(usize),
    Varying(String),
    Conditional(String),
}

impl Written {
    /// For a type in which no number can hide.
    pub const NOTHING: Self = Self::Unknown(String::new());

    /// An array of this, whose length is given if it depends on the target.
    pub fn in_array(self, length: Option<Length>) -> Self {
        match (self, length) {
            (leaf @ (Self::Unknown(_) | Self::Literal | Self::Scalar(_)), None) => leaf,
            (element, length) => Self::Array(Box::new(element), length),
        }
    }
}

/// What is known of the names in one item.
#[derive(Default)]
pub struct Names<'a> {
    /// Its type and const parameters, in order.
    pub parameters: &'a [String],
    /// From `aliases(…)`.
    pub aliases: &'a [(String, Type)],
    /// Where it stands in its file.
    pub scope: Option<Scope>,
    pub assume_portable: bool,
}

impl<'a> Names<'a> {
    pub fn read(&self, ty: &Type) -> Written {
        Reader { names: self, steps: Cell::new(0), open: RefCell::default() }.ty(ty)
    }

    /// The primitive that `ty` is written as, if nothing in sight gives that name another meaning.
    pub fn primitive(&self, ty: &Type) -> Option<Scalar> {
        let Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return None };
        let name = path.get_ident()?.to_string();
        let is_shadowed = || {
            self.parameters.contains(&name)
                || self.aliases.iter().any(|(alias, _)| *alias == name)
                || self.scope.as_ref().is_some_and(|scope| scope.find(&name, false).is_some())
        };
        Scalar::primitive(&name).filter(|_| !is_shadowed())
    }

    /// What `aliases(…)` says that this type is.
    pub fn alias_for(&self, ty: &Type) -> Option<&'a (String, Type)> {
        let segment =
            last_segment(ty).filter(|segment| !self.aliases.is_empty() && segment.arguments.is_none())?;
        let name = unraw(&segment.ident);
        self.aliases.iter().find(|(alias, _)| *alias == name)
    }
}

/// Without the parentheses, visible or not, around it.
pub fn peel(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Paren(inner) => &inner.elem,
            Type::Group(inner) => &inner.elem,
            _ => return ty,
        };
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match peel(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

/// A segment's generic arguments, lifetimes aside.
pub fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)))
}

struct Reader<'a> {
    names: &'a Names<'a>,
    steps: Cell<usize>,
    /// The aliases being read, each with the scope of its definition if it is the file's.
    open: RefCell<Vec<(String, Option<Scope>)>>,
}

impl Reader<'_> {
    fn ty(&self, ty: &Type) -> Written {
        match peel(ty) {
            Type::Array(array) => self.ty(&array.elem).in_array(length::read(&array.len, self)),
            Type::Path(path) if path.qself.is_none() => self.path(&path.path),
            Type::Path(_) | Type::Macro(_) | Type::Verbatim(_) => self.unknown(spell(ty.to_token_stream())),
            _ => Written::NOTHING,
        }
    }

    fn unknown(&self, name: String) -> Written {
        if self.names.assume_portable { Written::Literal } else { Written::Unknown(name) }
    }

    fn path(&self, path: &syn::Path) -> Written {
        let Some(segment) = path.segments.last() else { return Written::NOTHING };
        let name = unraw(&segment.ident);
        if arguments(segment).next().is_some() {
            return self.generic(name, segment);
        }
        let is_bare = path.leading_colon.is_none() && path.segments.len() == 1;
        let alias_scope = self.open.borrow().last().and_then(|(_, scope)| scope.clone());
        if is_bare
            && alias_scope.is_none()
            && let Some(position) = self.names.parameters.iter().position(|parameter| *parameter == name)
        {
            return Written::Parameter(position);
        }
        if let Some((_, ty)) = self.names.aliases.iter().find(|(alias, _)| *alias == name)
            && let Some(written) = self.follow(&name, None, ty)
        {
            return written;
        }
        let is_local = is_bare || (path.segments.len() == 2 && path.segments[0].ident == "self");
        let scope = alias_scope.as_ref().or(self.names.scope.as_ref()).filter(|_| is_local);
        let read = |text: &String, home: &Scope| {
            let ty = (nesting(text) <= DERIVE_SYNTAX_NESTING).then(|| syn::parse_str(text).ok())??;
            self.follow(&name, Some(home.clone()), &ty)
        };
        let is_unknown = |written: &Written| matches!(written, Written::Unknown(inner) if !inner.is_empty());
        match (scope.and_then(|scope| scope.find(&name, !is_bare)), known_number(&name)) {
            (Some((Definition::Alias(text), home)), number) => {
                let written = read(text, &home).filter(|written| !is_unknown(written));
                written.or(number.map(Written::Scalar)).unwrap_or_else(|| self.unknown(name.clone()))
            }
            (_, Some(number)) => Written::Scalar(number),
            // On some build machine it is a number, and refused there; so it is on all.
            (Some((Definition::Unclear(aliases), home)), _)
                if !self.names.assume_portable
                    && aliases.iter().any(|text| matches!(read(text, &home), Some(Written::Scalar(_)))) =>
            {
                Written::Conditional(name.clone())
            }
            _ => self.unknown(name.clone()),
        }
    }

    /// Reads what an alias stands for, unless that goes round in circles or on too long.
    fn follow(&self, name: &str, home: Option<Scope>, ty: &Type) -> Option<Written> {
        self.steps.set(self.steps.get() + 1);
        let is_open =
            self.open.borrow().iter().any(|(open, scope)| open == name && scope.is_some() == home.is_some());
        if is_open || self.steps.get() > DERIVE_ALIAS_STEPS {
            return None;
        }
        self.open.borrow_mut().push((name.to_owned(), home));
        let written = self.ty(ty);
        self.open.borrow_mut().pop();
        Some(written)
    }

    fn generic(&self, name: String, segment: &PathSegment) -> Written {
        if is_pointer_like(&name) {
            return Written::NOTHING;
        }
        let arguments: Vec<Written> = arguments(segment)
            .map(|argument| match argument {
                GenericArgument::Type(ty) => self.ty(ty),
                other if length::varies(other.to_token_stream()) => {
                    Written::Varying(spell(other.to_token_stream()))
                }
                _ => Written::NOTHING,
            })
            .collect();
        match &arguments[..] {
            [Written::Unknown(inner)] if inner.is_empty() && !self.names.assume_portable => Written::NOTHING,
            _ if arguments.iter().all(|argument| matches!(argument, Written::Literal)) => Written::Literal,
            _ => Written::Generic(name, arguments),
        }
    }
}

//! Why something has no answer.

use std::rc::Rc;

use layout_model::{Unresolved, UnresolvedKind};

use crate::files::Files;
use crate::tokens::{Position, SyntaxError};

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub kind: UnresolvedKind,
    pub reason: Rc<str>,
    pub position: Position,
    /// The field of the outermost type so far that leads to the cause.
    pub field: Option<Rc<str>>,
    /// How many fields lead there.
    pub depth: usize,
    /// The type may have no size, even where rustc confirms that a pointer to it is thin in this build.
    pub may_be_unsized: bool,
    pub cause: RefusalCause,
    /// The refusals of the outermost type's later fields.
    pub also: Vec<Refusal>,
    /// Where the derived types are that it has come up through, and whose derives will report it.
    pub through_derived: Vec<Position>,
}

/// What must be told apart among the refusals of unknown kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefusalCause {
    Other,
    /// The path at its position leads nowhere on this target.
    Missing,
    /// `as` or `aliases` says what the definition contradicts.
    Contradicted,
    /// The name may be declared by source that could not be read.
    Unread,
    /// The same, where that source is libc's, in which every type has a size.
    UnreadLibc,
}

pub(crate) type Answer<T> = Result<T, Refusal>;

impl Refusal {
    pub fn new(kind: UnresolvedKind, position: Position, reason: impl Into<String>) -> Self {
        Self {
            kind,
            reason: reason.into().into(),
            position,
            field: None,
            depth: 0,
            may_be_unsized: false,
            cause: RefusalCause::Other,
            also: Vec::new(),
            through_derived: Vec::new(),
        }
    }

    /// Something that we could not work out.
    pub fn unknown(position: Position, reason: impl Into<String>) -> Self {
        Self::new(UnresolvedKind::Unknown, position, reason)
    }

    /// A member that Rust gives no layout.
    pub fn undefined(position: Position, reason: impl Into<String>) -> Self {
        Self::new(UnresolvedKind::UndefinedMember, position, reason)
    }

    /// A cycle or a limit, which stopped us short of something that is there to be read.
    pub fn stopped(position: Position, reason: impl Into<String>) -> Self {
        Self::unknown(position, reason).unsized_if(true)
    }

    pub fn unsized_if(self, may_be_unsized: bool) -> Self {
        Self { may_be_unsized, ..self }
    }

    /// The refusal of the type that has this in a field.
    pub fn in_field(self, field: &str) -> Self {
        let kind = if self.kind.lacks_repr() { UnresolvedKind::UndefinedMember } else { self.kind };
        Self { kind, field: Some(field.into()), depth: self.depth + 1, also: Vec::new(), ..self }
    }

    pub fn because(self, cause: RefusalCause) -> Self {
        Self { cause, ..self }
    }

    /// The first of some refusals, with the others in it.
    pub fn first_of(mut all: Vec<Self>) -> Option<Self> {
        let also = all.split_off(all.len().min(1));
        all.pop().map(|first| Self { also, ..first })
    }

    pub fn unresolved(&self, files: &Files) -> Unresolved {
        Unresolved {
            kind: self.kind,
            reason: self.reason.to_string(),
            field: self.field.as_deref().map(String::from),
            place: files.place(self.position),
        }
    }

    /// The reason, after its place if that is known.
    pub fn located(&self, files: &Files) -> String {
        match files.place(self.position) {
            Some(place) => format!("{place}: {}", self.reason),
            None => self.reason.to_string(),
        }
    }
}

impl From<SyntaxError> for Refusal {
    fn from(error: SyntaxError) -> Self {
        Self::unknown(error.position, format!("cannot parse this: expected {}", error.expected))
    }
}

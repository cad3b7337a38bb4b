//! Why something has no answer.

use std::rc::Rc;

use layout_model::{Unresolved, UnresolvedKind};

use super::Resolver;
use super::tokens::{Position, SyntaxError};

#[derive(Clone, Debug)]
pub(super) struct Refusal {
    pub kind: UnresolvedKind,
    pub reason: Rc<str>,
    pub position: Position,
    /// The field of the outermost type so far that leads to the cause.
    pub field: Option<Rc<str>>,
    /// A pointer to an unresolved type is taken for a thin one, unless this gives cause to doubt it.
    pub may_be_unsized: bool,
}

pub(super) type Answer<T> = Result<T, Refusal>;

impl Refusal {
    pub fn new(kind: UnresolvedKind, position: Position, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into().into(), position, field: None, may_be_unsized: false }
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
        Self { kind, field: Some(field.into()), ..self }
    }
}

impl From<SyntaxError> for Refusal {
    fn from(error: SyntaxError) -> Self {
        Self::unknown(error.position, format!("cannot parse this: expected {}", error.expected))
    }
}

impl Resolver<'_> {
    /// Runs a step that may recurse, within the limit on nesting.
    pub(super) fn deeper<T>(
        &mut self,
        position: Position,
        step: impl FnOnce(&mut Self) -> Answer<T>,
    ) -> Answer<T> {
        if self.depth >= self.max_depth {
            return Err(self.too_deep(position));
        }
        self.depth += 1;
        let answer = step(self);
        self.depth -= 1;
        answer
    }

    pub(super) fn too_deep(&self, position: Position) -> Refusal {
        let limit = self.max_depth;
        Refusal::stopped(
            position,
            format!("definitions nest more than {limit} deep here, which is the limit"),
        )
    }

    pub(super) fn unresolved(&self, refusal: &Refusal) -> Unresolved {
        Unresolved {
            kind: refusal.kind,
            reason: refusal.reason.to_string(),
            field: refusal.field.as_deref().map(String::from),
            place: self.files.place(refusal.position),
        }
    }

    /// The reason, after its place if that is known.
    pub(super) fn located(&self, refusal: &Refusal) -> String {
        match self.files.place(refusal.position) {
            Some(place) => format!("{place}: {}", refusal.reason),
            None => refusal.reason.to_string(),
        }
    }
}

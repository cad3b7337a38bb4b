//! What a comparison finds.

use super::{Graph, NONE, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Offset,
    Size,
    Align,
    Kind,
    Length,
    /// A C member whose bytes Rust does not hold.
    Missing,
    /// A Rust member where C has none.
    Extra,
    /// A C bit-field mirrored as a field of its own.
    BitField,
    /// A limit was reached, so nothing is known. This is a refusal, not a difference.
    TooComplex,
    /// A warning: signed against unsigned.
    Sign,
    /// A warning: the same bytes, cut into integers differently.
    Regrouped,
    /// A warning: a C union has a member that the Rust one lacks.
    MissingAlternative,
    /// A warning: a Rust union has a member beside all of the C one's.
    ExtraAlternative,
    /// A warning: the bytes are there, but not as C's scalars.
    StandIn,
    /// A warning: C's bit-fields are in a Rust field that is not private storage.
    BitStorage,
    /// A warning: the elements agree, but the two sides' arrays start or end apart.
    Boundary,
    /// A warning: some bytes of a C member are in a hole of the Rust type.
    Hole,
    /// A warning: it would be a fault, but for a name that filler may have.
    LikeFiller,
}

impl Cause {
    /// As reports give it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Offset => "offset",
            Self::Size => "size",
            Self::Align => "align",
            Self::Kind => "kind",
            Self::Length => "length",
            Self::Missing => "missing",
            Self::Extra => "extra",
            Self::BitField => "bit-field",
            Self::TooComplex => "too-complex",
            Self::Sign => "sign",
            Self::Regrouped => "regrouped",
            Self::MissingAlternative => "missing-alternative",
            Self::ExtraAlternative => "extra-alternative",
            Self::StandIn => "stand-in",
            Self::BitStorage => "bit-storage",
            Self::Boundary => "boundary",
            Self::Hole => "hole",
            Self::LikeFiller => "like-filler",
        }
    }

    /// Whether the bytes are all where they should be, in spite of it.
    pub const fn is_warning(self) -> bool {
        self.is_about_storage()
            || matches!(
                self,
                Self::Sign
                    | Self::Regrouped
                    | Self::MissingAlternative
                    | Self::ExtraAlternative
                    | Self::Hole
                    | Self::LikeFiller
            )
    }

    /// Whether a private name on the Rust member excuses it.
    pub(super) const fn is_about_storage(self) -> bool {
        matches!(self, Self::StandIn | Self::BitStorage | Self::Boundary)
    }
}

/// One difference. Its indices refer to the two graphs that were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    pub cause: Cause,
    /// The Rust type that was compared, and the one inside it whose member is at fault.
    pub(super) root: usize,
    pub(super) record: usize,
    pub(super) rust: Side,
    pub(super) c: Side,
    /// Causes sort before what follows from them.
    pub(super) order: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Side {
    /// The type that differs.
    pub node: usize,
    /// The innermost member that leads to it, and that member's offset.
    pub member: usize,
    pub offset: u64,
    /// The outermost one.
    pub field: usize,
}

impl Finding {
    pub(super) const fn new(cause: Cause, rust_node: usize, c_node: usize) -> Self {
        let side = Side { node: rust_node, member: NONE, offset: 0, field: NONE };
        Self {
            cause,
            root: NONE,
            record: NONE,
            rust: side,
            c: Side { node: c_node, ..side },
            order: u64::MAX,
        }
    }

    /// The member of the compared Rust type that is, or holds, the fault, as an index into its
    /// graph's members. `None` for a member that only C has, or a fault of the whole type.
    pub const fn rust_field(&self) -> Option<usize> {
        present(self.rust.field)
    }

    /// The same for the C type.
    pub const fn c_field(&self) -> Option<usize> {
        present(self.c.field)
    }

    /// The innermost Rust member at fault.
    pub const fn rust_member(&self) -> Option<usize> {
        present(self.rust.member)
    }

    /// The innermost C member at fault.
    pub const fn c_member(&self) -> Option<usize> {
        present(self.c.member)
    }

    /// The Rust type and the C type that differ. A side that lacks the member has [`NONE`].
    pub const fn nodes(&self) -> (usize, usize) {
        (self.rust.node, self.c.node)
    }

    /// Whether the fault is in a type that the compared one holds.
    pub const fn is_nested(&self) -> bool {
        self.record != NONE && self.record != self.root
    }

    /// The name of the compared type's field at fault: Rust's, or else C's.
    pub const fn field_name<'a>(&self, rust: &Graph<'a>, c: &Graph<'a>) -> Option<&'a str> {
        match (self.rust_field(), self.c_field()) {
            (Some(field), _) => Some(rust.members[field].name),
            (None, Some(field)) => Some(c.members[field].name),
            (None, None) => None,
        }
    }

    /// Faults sort before warnings, and causes before their effects.
    pub const fn rank(&self) -> u128 {
        self.order as u128 + if self.cause.is_warning() { 1 << 64 } else { 0 }
    }
}

const fn present(index: usize) -> Option<usize> {
    if index == NONE { None } else { Some(index) }
}

/// Names the members that a verdict is about, each with its offset, unless it names deeper ones.
pub(super) const fn about(verdict: Verdict, rust: (usize, u64), c: (usize, u64)) -> Verdict {
    let Some(mut finding) = verdict else { return None };
    if finding.rust.member == NONE && finding.c.member == NONE {
        (finding.rust.member, finding.rust.offset) = rust;
        (finding.c.member, finding.c.offset) = c;
    }
    Some(finding)
}

/// Makes a verdict on a member one on the Rust `record` that holds it.
pub(super) const fn within(verdict: Verdict, record: usize, fields: (usize, usize), order: u64) -> Verdict {
    let Some(mut finding) = verdict else { return None };
    if finding.record == NONE {
        finding.record = record;
    }
    (finding.rust.field, finding.c.field) = fields;
    finding.order = order;
    Some(finding)
}

/// The verdict to report first. A tie goes to `a`.
pub(super) const fn worse(a: Verdict, b: Verdict) -> Verdict {
    match (&a, &b) {
        (Some(first), Some(second)) if second.rank() < first.rank() => b,
        (Some(_), _) => a,
        (None, _) => b,
    }
}

pub(super) const fn is_fault(verdict: &Verdict) -> bool {
    matches!(verdict, Some(finding) if !finding.cause.is_warning())
}

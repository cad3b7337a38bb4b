//! Why a datalayout string is refused, and where.

use core::fmt;
use core::ops::Range;

/// A fault in a datalayout string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub(super) kind: ErrorKind,
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Error {
    /// What is wrong.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The bytes at fault, on character boundaries. It is empty where something is missing.
    pub const fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (at byte {})", self.kind.description(), self.start)
    }
}

impl core::error::Error for Error {}

described_kinds! {
    /// What is wrong with a datalayout string.
    pub enum ErrorKind {
        EmptySpec => "a spec is empty; specs are joined by single dashes",
        UnknownSpec => "unknown spec; one starts with e, E, m, S, F, A, P, G, n, i, f, v, a or p",
        TrailingText => "the spec should end before this",
        MissingPart => "the spec ends too soon; expected `:` and another number",
        BadWidth => "a size must be a number of bits from 1 to 16777215",
        BadAddressSpace => "an address space must be a number from 0 to 16777215",
        BadAlignment => "an alignment must be a number of bits that is a power of two from 8 to 32768",
        PreferredBelowAbi => "the preferred alignment is less than the ABI alignment",
        MisalignedByte => "`i8` must be 8-bit aligned",
        SizedAggregate => "an aggregate spec has no size; write `a:` or `a0:`",
        IndexWiderThanPointer => "the index is wider than the pointer",
        BadMangling => "the mangling must be `m:` and one of e, l, o, m, x, w and a",
        BadFunctionPointer => "a function pointer spec starts with `Fi` or `Fn`",
        BadPointerFlag => "a pointer's flags are `u` and `e`",
        NonIntegralDefaultSpace => "address space 0 cannot be non-integral, unstable or have external state",
        BadName => "an address space's name must be in parentheses, and not be empty, `A`, `G` or `P`",
        DuplicateName => "this address space name is already used",
        TooManyEntries => "the datalayout has more widths, address spaces or names than the limit",
    }
}

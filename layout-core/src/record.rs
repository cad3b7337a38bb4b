//! The one layout algorithm: push each member of a struct or union, then finish.
//!
//! It runs in rustc's constant evaluator, where a call costs as much as a dozen statements, so the
//! arithmetic is written out.

use crate::{Align, Size};

/// What a type's container needs to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub(crate) size: Size,
    pub(crate) align: Align,
    /// The alignment it has as a record's first member. Above `align` only for AIX's `double`.
    pub(crate) leading_align: Align,
    /// The alignment that packing cannot remove. Above 1 only under MSVC.
    pub(crate) required_align: Align,
    /// MSVC requires all of an `align(N)` type's alignment, even where that is more than N.
    pub(crate) explicitly_aligned: bool,
    pub(crate) role: Role,
}

/// What a type means to C, where Rust has several kinds of nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Member,
    /// `PhantomData`, or a struct of nothing else: no C member.
    Marker,
    /// `[T; 0]`.
    EmptyArray,
    /// Markers and one `[T; 0]`, which is how bindgen writes a flexible array.
    WrappedEmptyArray,
}

impl Extent {
    /// A marker such as `PhantomData`.
    pub const MARKER: Self = Self { role: Role::Marker, ..Self::new(Size::ZERO, Align::ONE) };

    pub const fn new(size: Size, align: Align) -> Self {
        Self {
            size,
            align,
            leading_align: align,
            required_align: Align::ONE,
            explicitly_aligned: false,
            role: Role::Member,
        }
    }

    pub const fn size(&self) -> Size {
        self.size
    }

    pub const fn align(&self) -> Align {
        self.align
    }

    pub const fn is_marker(&self) -> bool {
        matches!(self.role, Role::Marker)
    }

    /// An array of `len` of these.
    pub const fn array(mut self, len: u64, rules: &RecordRules) -> Result<Self, TooLarge> {
        let size = self.size.0 as u128 * len as u128;
        if size >= rules.size_bound as u128 || len > rules.max_len {
            return Err(TooLarge);
        }
        self.size.0 = size as u64;
        self.role = match self.role {
            Role::Marker => Role::Marker,
            Role::EmptyArray => Role::EmptyArray,
            _ if len == 0 => Role::EmptyArray,
            _ => Role::Member,
        };
        Ok(self)
    }
}

/// A type does not fit the target's address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

/// What a compiler does with structs and unions, beyond aligning each member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordRules {
    /// Every size is below this, which is at most 2^61 so that sums and bit counts fit a `u64`.
    pub(crate) size_bound: u64,
    pub(crate) max_len: u64,
    /// The least alignment of a record that is not packed.
    pub(crate) min_align: Align,
    /// The size of a record with no storage: 4 under MSVC.
    pub(crate) empty_size: u64,
    /// MSVC lets `align(N)` win over an enclosing `packed`.
    pub(crate) align_beats_pack: bool,
    /// MSVC ignores packing to more than a pointer's size.
    pub(crate) max_pack: u64,
}

impl RecordRules {
    /// No quirks, and sizes below `size_bound` bytes (at most 2^61).
    pub const fn plain(size_bound: u64) -> Self {
        Self {
            size_bound: if size_bound < 1 << 61 { size_bound } else { 1 << 61 },
            max_len: u64::MAX,
            min_align: Align::ONE,
            empty_size: 0,
            align_beats_pack: false,
            max_pack: u64::MAX,
        }
    }

    /// No quirks, and rustc's bounds for pointers of this many bytes.
    pub(crate) const fn for_pointer_size(bytes: u64) -> Self {
        if bytes >= 8 {
            return Self::plain(u64::MAX);
        }
        Self { max_len: (1 << (bytes * 8)) - 1, ..Self::plain((1 << (bytes * 8)) / 2) }
    }

    /// The first size that is too large.
    pub const fn size_bound(&self) -> Size {
        Size(self.size_bound)
    }
}

/// How a record's members share its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    Struct,
    Union,
    /// `repr(transparent)`: to C, the one member with storage.
    Transparent,
}

/// A record's kind, `packed(N)` and `align(N)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Repr {
    pub kind: RecordKind,
    pub pack: Option<Align>,
    pub align: Option<Align>,
}

impl Repr {
    pub const STRUCT: Self = Self { kind: RecordKind::Struct, pack: None, align: None };
    pub const UNION: Self = Self { kind: RecordKind::Union, pack: None, align: None };
}

/// Where a member went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub offset: Size,
    pub size: Size,
}

/// Lays out one struct or union, a member at a time.
#[derive(Clone, Debug)]
pub struct RecordBuilder<'a> {
    rules: &'a RecordRules,
    repr: Repr,
    pack: u64,
    end: u64,
    align: u64,
    leading_align: u64,
    required_align: u64,
    members: usize,
    has_marker: bool,
    /// The last member that was no marker.
    last: Extent,
}

impl<'a> RecordBuilder<'a> {
    #[inline]
    pub const fn new(rules: &'a RecordRules, repr: Repr) -> Self {
        let (pack, align) = match repr.pack {
            Some(pack) if pack.0 <= rules.max_pack => (pack.0, 1),
            _ => (u64::MAX, rules.min_align.0),
        };
        Self {
            rules,
            repr,
            pack,
            end: 0,
            align,
            leading_align: align,
            required_align: 1,
            members: 0,
            has_marker: false,
            last: Extent::MARKER,
        }
    }

    /// Places the next member. Past the target's limit the answer means nothing, and
    /// [`finish`](Self::finish) fails.
    #[inline]
    pub const fn push(&mut self, member: &Extent) -> Placement {
        let is_union = matches!(self.repr.kind, RecordKind::Union);
        let start = if is_union { 0 } else { self.end };
        let mut size = member.size.0;
        match member.role {
            Role::Marker => {
                self.has_marker = true;
                return Placement { offset: Size(start), size: Size(0) };
            }
            Role::WrappedEmptyArray if self.end > 0 => size = 0,
            _ => {}
        }

        let mut align = if member.align.0 < self.pack { member.align.0 } else { self.pack };
        if self.rules.align_beats_pack {
            let required = if member.explicitly_aligned { member.align.0 } else { member.required_align.0 };
            align = max(align, required);
            self.required_align = max(self.required_align, required);
        }
        if align > self.align {
            self.align = align;
        }
        if is_union || self.members == 0 {
            let leading = if member.leading_align.0 < self.pack { member.leading_align.0 } else { self.pack };
            self.leading_align = max(self.leading_align, leading);
        }
        self.members += 1;
        if matches!(self.repr.kind, RecordKind::Transparent) && self.end > 0 {
            return Placement { offset: Size(start), size: Size(0) };
        }
        self.last = *member;

        // `end` stops at the bound, so the sums below cannot overflow.
        let bound = self.rules.size_bound;
        let offset = (start + (align - 1)) & !(align - 1);
        let end = if size < bound && offset + size < bound { offset + size } else { bound };
        if end > self.end {
            self.end = end;
        }
        Placement { offset: Size(offset), size: Size(size) }
    }

    /// The record's size and alignment.
    #[inline]
    pub const fn finish(&self) -> Result<Extent, TooLarge> {
        let explicit = match self.repr.align {
            Some(align) => align.0,
            None => 1,
        };
        if matches!(self.repr.kind, RecordKind::Transparent) {
            return if self.end < self.rules.size_bound { Ok(self.last) } else { Err(TooLarge) };
        }
        let align = max(self.align, explicit);
        let leading_align = max(self.leading_align, align);
        let required_align = if self.rules.align_beats_pack { max(self.required_align, explicit) } else { 1 };
        let mut size = (self.end + (leading_align - 1)) & !(leading_align - 1);
        if size >= self.rules.size_bound {
            return Err(TooLarge);
        }

        let mut role = Role::Member;
        if size == 0 {
            if self.has_marker && self.members == 0 && align == 1 {
                return Ok(Extent::MARKER);
            }
            if self.has_marker && self.members == 1 && matches!(self.last.role, Role::EmptyArray) {
                role = Role::WrappedEmptyArray;
            }
            let empty_size = self.rules.empty_size;
            size = if empty_size > 0 && required_align >= empty_size { align } else { empty_size };
        }
        Ok(Extent {
            size: Size(size),
            align: Align(align),
            leading_align: Align(leading_align),
            required_align: Align(required_align),
            explicitly_aligned: self.rules.align_beats_pack && self.repr.align.is_some(),
            role,
        })
    }
}

#[inline]
const fn max(a: u64, b: u64) -> u64 {
    if a > b { a } else { b }
}

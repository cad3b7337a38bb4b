//! The one layout algorithm: push each member of a struct or union, then finish.
//!
//! It runs in rustc's constant evaluator, where a call costs as much as a dozen statements, so the
//! arithmetic is written out.

use crate::{Align, Size};

/// What a type's container needs to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub size: Size,
    pub align: Align,
    /// The alignment it has as a record's first member. Above `align` only for AIX's `double`.
    pub leading_align: Align,
    /// The alignment that packing cannot remove. Above 1 only under MSVC.
    pub required_align: Align,
    /// MSVC requires all of an `align(N)` type's alignment, even where that is more than N.
    pub explicitly_aligned: bool,
    pub role: Role,
}

/// What a type means to C, where Rust has several kinds of nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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
    pub size_bound: u64,
    pub max_len: u64,
    /// The least alignment of a record that is not packed.
    pub min_align: Align,
    /// Any of the rules below applies, or some scalar has a leading alignment.
    pub has_quirks: bool,
    /// The size of a record with no storage: 4 under MSVC.
    pub empty_size: u64,
    /// MSVC lets `align(N)` win over an enclosing `packed`.
    pub align_beats_pack: bool,
}

impl RecordRules {
    /// No quirks, and sizes below `size_bound` bytes (at most 2^61).
    pub const fn plain(size_bound: u64) -> Self {
        Self {
            size_bound: if size_bound < 1 << 61 { size_bound } else { 1 << 61 },
            max_len: u64::MAX,
            min_align: Align::ONE,
            has_quirks: false,
            empty_size: 0,
            align_beats_pack: false,
        }
    }

    /// No quirks, and rustc's bounds for pointers of this many bytes.
    pub const fn for_pointer_size(bytes: u64) -> Self {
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
    /// The end of the members so far. It stops at the size bound, so sums cannot overflow.
    end: u64,
    /// Every alignment so far, one bit each: the record's is the highest.
    aligns: u64,
    /// A member smaller than this simply goes at its next aligned offset. It is 0, sending every
    /// member the long way, unless this is an ordinary struct.
    room: u64,
    odd: Oddities,
}

/// What only unusual records and members need.
#[derive(Clone, Copy, Debug)]
struct Oddities {
    leading_aligns: u64,
    required_aligns: u64,
    has_marker: bool,
    /// The members that came the long way and were no markers: how many, and the last.
    members: usize,
    last: Extent,
}

impl Oddities {
    const NONE: Self =
        Self { leading_aligns: 1, required_aligns: 1, has_marker: false, members: 0, last: Extent::MARKER };
}

impl<'a> RecordBuilder<'a> {
    #[inline]
    pub const fn new(rules: &'a RecordRules, repr: Repr) -> Self {
        let (aligns, room) = match repr {
            Repr { pack: Some(_), .. } => (1, 0),
            Repr { kind: RecordKind::Struct, .. } if !rules.has_quirks => {
                (rules.min_align.0, rules.size_bound)
            }
            _ => (rules.min_align.0, 0),
        };
        Self { rules, repr, end: 0, aligns, room, odd: Oddities::NONE }
    }

    /// Places the next member. Past the target's limit the answer means nothing, and
    /// [`finish`](Self::finish) fails.
    #[inline]
    pub const fn push(&mut self, member: &Extent) -> Placement {
        let size = member.size.0;
        if size != 0 && size < self.room {
            let mask = member.align.0 - 1;
            let offset = (self.end + mask) & !mask;
            self.end = offset + size;
            self.aligns |= member.align.0;
            if self.end > self.room {
                self.end = self.room;
            }
            return Placement { offset: Size(offset), size: member.size };
        }
        self.push_odd(member)
    }

    const fn push_odd(&mut self, member: &Extent) -> Placement {
        let is_union = matches!(self.repr.kind, RecordKind::Union);
        let start = if is_union { 0 } else { self.end };
        let odd = &mut self.odd;
        let size = match member.role {
            Role::Marker => {
                odd.has_marker = true;
                return Placement { offset: Size(start), size: Size::ZERO };
            }
            _ if matches!(self.repr.kind, RecordKind::Transparent) && self.end > 0 => {
                return Placement { offset: Size(start), size: Size::ZERO };
            }
            Role::WrappedEmptyArray if self.end > 0 => 0,
            _ => member.size.0,
        };

        let pack = if let Some(pack) = self.repr.pack { pack.0 } else { u64::MAX };
        let mut align = min(member.align.0, pack);
        if self.rules.align_beats_pack {
            let required = if member.explicitly_aligned { member.align.0 } else { member.required_align.0 };
            align = highest(align | required);
            odd.required_aligns |= required;
        }
        if is_union || odd.members == 0 {
            odd.leading_aligns |= min(member.leading_align.0, pack);
        }
        odd.members += 1;
        odd.last = *member;
        self.aligns |= align;

        let bound = self.rules.size_bound;
        let offset = (start + (align - 1)) & !(align - 1);
        let end = min(offset + min(size, bound), bound);
        if end > self.end {
            self.end = end;
        }
        Placement { offset: Size(offset), size: Size(size) }
    }

    /// The record's size and alignment.
    #[inline]
    pub const fn finish(&self) -> Result<Extent, TooLarge> {
        if self.room == 0 || self.end == 0 || self.repr.align.is_some() {
            return self.finish_odd();
        }
        let align = highest(self.aligns);
        let size = (self.end + (align - 1)) & !(align - 1);
        if size < self.room { Ok(Extent::new(Size(size), Align(align))) } else { Err(TooLarge) }
    }

    const fn finish_odd(&self) -> Result<Extent, TooLarge> {
        let rules = self.rules;
        let odd = &self.odd;
        if matches!(self.repr.kind, RecordKind::Transparent) {
            return Ok(odd.last);
        }
        let explicit = if let Some(align) = self.repr.align { align.0 } else { 1 };
        let align = highest(self.aligns | explicit);
        let leading_align = highest(odd.leading_aligns | align);
        let required_align = if rules.align_beats_pack { highest(odd.required_aligns | explicit) } else { 1 };
        let mut size = (self.end + (leading_align - 1)) & !(leading_align - 1);
        if size >= rules.size_bound {
            return Err(TooLarge);
        }

        let mut role = Role::Member;
        if size == 0 {
            if odd.has_marker && odd.members == 0 && align == 1 {
                return Ok(Extent::MARKER);
            }
            if odd.has_marker && odd.members == 1 && matches!(odd.last.role, Role::EmptyArray) {
                role = Role::WrappedEmptyArray;
            }
            size = if rules.empty_size > 0 && required_align >= rules.empty_size {
                align
            } else {
                rules.empty_size
            };
        }
        Ok(Extent {
            size: Size(size),
            align: Align(align),
            leading_align: Align(leading_align),
            required_align: Align(required_align),
            explicitly_aligned: rules.align_beats_pack && self.repr.align.is_some(),
            role,
        })
    }
}

#[inline]
const fn highest(bits: u64) -> u64 {
    (1 << 63) >> bits.leading_zeros()
}

const fn min(a: u64, b: u64) -> u64 {
    if a < b { a } else { b }
}

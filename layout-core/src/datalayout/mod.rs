//! LLVM's datalayout strings: parsing, printing, and what they say of each scalar.
//!
//! ```
//! use layout_core::{Bits, DataLayout};
//!
//! const I686: DataLayout = match DataLayout::parse("e-p:32:32-f64:32:64-f80:32-n8:16:32") {
//!     Ok(layout) => layout,
//!     Err(error) => panic!("{}", error.kind().description()),
//! };
//! assert_eq!(I686.pointer(0).size().bytes(), 4);
//! assert_eq!(I686.float_align(Bits::new(64)).abi().bytes(), 4);
//! ```

mod error;
mod parse;
mod print;
mod tables;

pub use error::{Error, ErrorKind};
use tables::{Pointers, WidthSet, Widths};

use crate::{Align, Bits, Endian, Size};

/// A parsed datalayout string. Two are equal when they have the same entries, however spelled.
#[derive(Clone, PartialEq, Eq)]
pub struct DataLayout {
    endian: Endian,
    mangling: Option<Mangling>,
    stack_align: Option<Align>,
    function_pointer_align: Option<FunctionPointerAlign>,
    alloca_space: u32,
    program_space: u32,
    globals_space: u32,
    aggregate: Alignments,
    integers: Widths,
    floats: Widths,
    vectors: Widths,
    pointers: Pointers,
    legal_integers: WidthSet,
}

/// The alignment that the ABI requires of a type, and the one that the target prefers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alignments {
    abi_log2: u8,
    preferred_log2: u8,
}

impl Alignments {
    const fn from_log2(abi_log2: u8, preferred_log2: u8) -> Self {
        Self { abi_log2, preferred_log2 }
    }

    /// The store size of `width` bits, rounded up to a power of two.
    const fn natural(width: Bits) -> Self {
        let log2 = width.store_size().0.next_power_of_two().trailing_zeros() as u8;
        Self::from_log2(log2, log2)
    }

    /// What the ABI requires.
    #[inline]
    pub const fn abi(self) -> Align {
        Align(1 << self.abi_log2)
    }

    /// What the target prefers, which is never less.
    #[inline]
    pub const fn preferred(self) -> Align {
        Align(1 << self.preferred_log2)
    }
}

/// The pointers of one address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerSpec {
    width: u32,
    index_width: u32,
    align: Alignments,
    unstable: bool,
    external_state: bool,
}

impl PointerSpec {
    /// The width of a pointer, and so of the pointer-sized integer.
    #[inline]
    pub const fn width(self) -> Bits {
        Bits(self.width as u64)
    }

    /// The bytes that storing a pointer writes.
    pub const fn size(self) -> Size {
        self.width().store_size()
    }

    /// A pointer's alignments.
    #[inline]
    pub const fn align(self) -> Alignments {
        self.align
    }

    /// The width at which address arithmetic wraps.
    #[inline]
    pub const fn index_width(self) -> Bits {
        Bits(self.index_width as u64)
    }

    /// Whether a pointer's bits may change while it points to one place (`pu`, or `ni`).
    pub const fn is_unstable(self) -> bool {
        self.unstable
    }

    /// Whether part of a pointer lives outside its bits, as a capability's tag does (`pe`).
    pub const fn has_external_state(self) -> bool {
        self.external_state
    }

    /// Whether a pointer is anything more than an address.
    pub const fn is_non_integral(self) -> bool {
        self.unstable || self.external_state || self.width != self.index_width
    }
}

/// How symbol names are mangled: the `m:` spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mangling {
    /// `m:e`
    Elf,
    /// `m:l`
    Goff,
    /// `m:o`
    MachO,
    /// `m:m`
    Mips,
    /// `m:x`
    WindowsX86Coff,
    /// `m:w`
    WindowsCoff,
    /// `m:a`
    Xcoff,
}

/// How the address of a function is aligned: the `F` spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionPointerAlign {
    /// `Fi`: to this, whatever the function's own alignment.
    Independent(Align),
    /// `Fn`: to this and to the function's own alignment.
    MultipleOfFunction(Align),
}

impl DataLayout {
    /// What holds where a string says nothing.
    pub const DEFAULT: Self = Self {
        endian: Endian::Little,
        mangling: None,
        stack_align: None,
        function_pointer_align: None,
        alloca_space: 0,
        program_space: 0,
        globals_space: 0,
        aggregate: Alignments::from_log2(0, 3),
        integers: Widths::of(&[(8, 0, 0), (16, 1, 1), (32, 2, 2), (64, 2, 3)]),
        floats: Widths::of(&[(16, 1, 1), (32, 2, 2), (64, 3, 3), (128, 4, 4)]),
        vectors: Widths::of(&[(64, 3, 3), (128, 4, 4)]),
        pointers: Pointers::of(PointerSpec {
            width: 64,
            index_width: 64,
            align: Alignments::from_log2(3, 3),
            unstable: false,
            external_state: false,
        }),
        legal_integers: WidthSet::EMPTY,
    };

    /// The defaults of LLVM 2.x: big-endian, and no preferred alignment for aggregates.
    pub const LLVM_2_DEFAULT: Self =
        Self { endian: Endian::Big, aggregate: Alignments::from_log2(0, 0), ..Self::DEFAULT };

    /// Reads a datalayout string over [`DEFAULT`](Self::DEFAULT).
    ///
    /// It refuses what LLVM 22 refuses, but for the spellings of LLVM 2.x, where a zero alignment
    /// is one not given: `i64:0:64` keeps the ABI alignment, and `a0:0:0` is `a:0`.
    pub const fn parse(text: &str) -> Result<Self, Error> {
        Self::DEFAULT.with_specs(text)
    }

    /// Reads a datalayout string over [`LLVM_2_DEFAULT`](Self::LLVM_2_DEFAULT).
    pub const fn parse_llvm_2(text: &str) -> Result<Self, Error> {
        Self::LLVM_2_DEFAULT.with_specs(text)
    }

    /// The byte order.
    #[inline]
    pub const fn endian(&self) -> Endian {
        self.endian
    }

    /// The alignments of an integer: those of the next wider entry, else of the widest.
    #[inline]
    pub const fn integer_align(&self, width: Bits) -> Alignments {
        self.integers.at_least_or_widest(width)
    }

    /// The alignments of a float: its entry's, else its store size rounded up to a power of two.
    #[inline]
    pub const fn float_align(&self, width: Bits) -> Alignments {
        self.floats.exact_or_natural(width)
    }

    /// [`integer_align`](Self::integer_align), where it takes no search.
    #[inline(always)]
    pub(crate) const fn usual_integer_align(&self, width: u32) -> Option<Alignments> {
        self.integers.usual(width)
    }

    /// [`float_align`](Self::float_align), where it takes no search.
    #[inline(always)]
    pub(crate) const fn usual_float_align(&self, width: u32) -> Option<Alignments> {
        self.floats.usual(width)
    }

    /// The alignments of a vector of `width` bits in all, found as a float's are.
    #[inline]
    pub const fn vector_align(&self, width: Bits) -> Alignments {
        self.vectors.exact_or_natural(width)
    }

    /// The least alignments of a struct. A packed one has only the preferred.
    #[inline]
    pub const fn aggregate_align(&self) -> Alignments {
        self.aggregate
    }

    /// The pointers of an address space. One that is not listed has those of address space 0.
    #[inline]
    pub const fn pointer(&self, address_space: u32) -> PointerSpec {
        self.pointers.get(address_space)
    }

    /// The name that `p1(name):…` gave an address space.
    pub fn address_space_name(&self, address_space: u32) -> Option<&str> {
        self.pointers.iter().find(|(space, ..)| *space == address_space)?.2
    }

    /// The address space of this name. `A`, `P` and `G` are those of the specs so named.
    pub fn named_address_space(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.alloca_space),
            "P" => Some(self.program_space),
            "G" => Some(self.globals_space),
            _ => self.pointers.iter().find(|(.., own)| *own == Some(name)).map(|(space, ..)| space),
        }
    }

    /// The address space of the stack.
    pub const fn alloca_address_space(&self) -> u32 {
        self.alloca_space
    }

    /// The address space of functions.
    pub const fn program_address_space(&self) -> u32 {
        self.program_space
    }

    /// The address space of global variables.
    pub const fn globals_address_space(&self) -> u32 {
        self.globals_space
    }

    /// The stack's natural alignment, if given.
    pub const fn stack_align(&self) -> Option<Align> {
        self.stack_align
    }

    /// The alignment of a function's address, if given.
    pub const fn function_pointer_align(&self) -> Option<FunctionPointerAlign> {
        self.function_pointer_align
    }

    /// How symbols are mangled, if given.
    pub const fn mangling(&self) -> Option<Mangling> {
        self.mangling
    }

    /// The widths that the target's registers hold, narrowest first.
    pub fn legal_integers(&self) -> impl DoubleEndedIterator<Item = Bits> {
        self.legal_integers.as_slice().iter().map(|&width| Bits(width.into()))
    }

    /// Whether a register holds exactly this width.
    pub const fn is_legal_integer(&self, width: Bits) -> bool {
        matches!(self.smallest_legal_integer(width), Some(legal) if legal.0 == width.0)
    }

    /// The narrowest legal integer of at least `width` bits.
    pub const fn smallest_legal_integer(&self, width: Bits) -> Option<Bits> {
        let mut rest = self.legal_integers.as_slice();
        while let [legal, wider @ ..] = rest {
            if *legal as u64 >= width.0 {
                return Some(Bits(*legal as u64));
            }
            rest = wider;
        }
        None
    }

    /// The widest legal integer.
    pub const fn largest_legal_integer(&self) -> Option<Bits> {
        match self.legal_integers.as_slice() {
            [.., widest] => Some(Bits(*widest as u64)),
            [] => None,
        }
    }
}

impl Default for DataLayout {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl core::str::FromStr for DataLayout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

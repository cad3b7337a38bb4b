//! A type with its numbers on one target, from the engine, a C compiler or a pin file.

use std::sync::Arc;

use layout_core::{Align, Bits, Size};

use crate::{Place, Unresolved};

/// A type as one compiler lays it out on one target. Uses of one type share one `Arc`.
#[derive(Clone, Debug)]
pub struct Layout {
    /// As reports give it: `Ring<u64, 4>`, `struct stat`, `unsigned long`.
    pub name: String,
    /// What a struct, union or enum can be called in source. In C, that is its tag and its typedefs.
    pub identifiers: Vec<String>,
    pub size: Size,
    pub align: Align,
    /// An attribute asks for an alignment, whether or not that raises it.
    pub asks_alignment: bool,
    /// It is Rust's `c_char`, which stands for text and not for any bytes.
    pub is_character: bool,
    /// It is a C++ class with constructors or the like, which a call may pass otherwise than a struct.
    pub is_class: bool,
    /// A system header defines it.
    pub is_system: bool,
    pub kind: LayoutKind,
    /// Where it is defined.
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum LayoutKind {
    /// C's `void`; or, with one byte, Rust's `c_void`.
    Void,
    /// Rust's `!`.
    Never,
    /// `PhantomData`, `()` and their kin: no bytes, and no C member.
    Marker,
    Scalar(ScalarClass),
    Pointer(Pointer),
    /// An enum without fields that has the size of its tag.
    Enum {
        is_signed: bool,
        variants: Vec<Variant>,
    },
    /// A C flexible array has a `len` of 0.
    Array {
        element: Arc<Layout>,
        len: u64,
    },
    Record {
        grouping: Grouping,
        fields: Vec<Field>,
        /// It is a Rust enum with more bytes than its tag, or a part of one. See [`Layout::tag`].
        is_enum: bool,
    },
    Function(Signature),
    /// A type of which the user wants only the size and the alignment compared.
    Excused(Arc<Layout>),
    /// It has no layout, or none that we know.
    Unknown(Unresolved),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarClass {
    Signed,
    Unsigned,
    Bool,
    /// Rust's `char`.
    Char,
    Float(FloatType),
    Vector,
    /// C's `_BitInt(N)`.
    BitPrecise {
        is_signed: bool,
    },
    /// C only: bytes whose meaning Rust has no type for.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatType {
    /// `f32` or `f64`, which both languages have.
    Plain,
    /// `long double`, whose format is the target's choice.
    LongDouble,
    Half,
    BFloat,
    Quad,
    /// One whose format is not known.
    Other,
}

/// An index into [`Interface::pointees`](crate::Interface::pointees).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointeeId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub to: PointeeId,
    /// Nothing may be written through it.
    pub is_const: bool,
    /// It is a Rust reference or a `Box`, which promises the compiler what a raw pointer only suggests.
    pub is_reference: bool,
    /// In Rust, its type has a null value. In C, it is marked `_Nullable`.
    pub may_be_null: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Struct,
    Union,
    /// Rust's `repr(transparent)`, which is passed as its field is.
    Transparent,
    /// C's `transparent_union`, which as a parameter is passed as its first member is.
    TransparentUnion,
    /// C's `_Complex`, with the fields `re` and `im`.
    Complex,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Without `r#`. Empty for an anonymous C member.
    pub name: String,
    /// The name that the user says a Rust field has in C.
    pub c_name: Option<String>,
    /// The type as the source spells it.
    pub written: String,
    /// For a bit-field, the byte that holds its first bit.
    pub offset: Size,
    /// For a bit-field, the bytes that its bits touch.
    pub size: Size,
    pub bits: Option<BitField>,
    pub layout: Arc<Layout>,
    /// The user wants nothing asked of it. It still holds its bytes.
    pub is_excused: bool,
    pub place: Option<Place>,
}

/// A C bit-field's position, in the target's allocation order: from the least significant bit on
/// a little-endian target, and from the most significant on a big-endian one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// From the start of the record.
    pub offset: Bits,
    pub width: Bits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub name: String,
    pub value: i128,
    /// The base that C wrote the value in.
    pub radix: u32,
}

impl Variant {
    pub fn new(name: impl Into<String>, value: i128) -> Self {
        Self { name: name.into(), value, radix: 10 }
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// As [`Abi::convention`](crate::Abi::convention) gives it.
    pub convention: String,
    pub parameters: Vec<Arc<Layout>>,
    pub result: Arc<Layout>,
    pub is_variadic: bool,
    /// False for C's `int f()`.
    pub has_prototype: bool,
    pub never_returns: bool,
    /// A flag that C was compiled with, and that is not known to leave calls as they are.
    pub unmeasured_flag: Option<String>,
}

impl Layout {
    pub fn new(name: impl Into<String>, size: Size, align: Align, kind: LayoutKind) -> Self {
        Self {
            name: name.into(),
            identifiers: Vec::new(),
            size,
            align,
            asks_alignment: false,
            is_character: false,
            is_class: false,
            is_system: false,
            kind,
            place: None,
        }
    }

    /// A layout with no name and no bytes.
    pub fn bare(kind: LayoutKind) -> Self {
        Self::new("", Size::ZERO, Align::ONE, kind)
    }

    pub fn unknown(cause: Unresolved) -> Self {
        Self::bare(LayoutKind::Unknown(cause))
    }

    /// Tells this layout from every other that is alive.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// Why it has no numbers, if it has none.
    pub fn unresolved(&self) -> Option<&Unresolved> {
        match &self.kind {
            LayoutKind::Unknown(cause) => Some(cause),
            _ => None,
        }
    }

    /// A record's fields, in declaration order. Any other type has none.
    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            LayoutKind::Record { fields, .. } => fields,
            _ => &[],
        }
    }

    pub fn grouping(&self) -> Option<Grouping> {
        match self.kind {
            LayoutKind::Record { grouping, .. } => Some(grouping),
            _ => None,
        }
    }

    pub fn is_record(&self) -> bool {
        matches!(self.kind, LayoutKind::Record { .. })
    }

    pub fn is_union(&self) -> bool {
        matches!(self.kind, LayoutKind::Record { grouping: Grouping::Union | Grouping::TransparentUnion, .. })
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, LayoutKind::Array { .. })
    }

    pub fn pointer(&self) -> Option<Pointer> {
        match self.kind {
            LayoutKind::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    pub fn signature(&self) -> Option<&Signature> {
        match &self.kind {
            LayoutKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// What is inside any arrays.
    pub fn element(&self) -> &Self {
        let mut layout = self;
        while let LayoutKind::Array { element, .. } = &layout.kind {
            layout = element;
        }
        layout
    }

    /// The field that a `repr(transparent)` type stands for.
    pub fn transparent_field(&self) -> Option<&Field> {
        let LayoutKind::Record { grouping: Grouping::Transparent, fields, .. } = &self.kind else {
            return None;
        };
        fields.iter().find(|field| field.size != Size::ZERO)
    }

    /// What is inside any number of `repr(transparent)` wrappers.
    pub fn without_transparent(&self) -> &Self {
        let mut layout = self;
        while let Some(field) = layout.transparent_field() {
            layout = &field.layout;
        }
        layout
    }

    /// The tag of a Rust enum that is held as a record. It is the first field of the record or,
    /// where that is a union, of each of its members.
    pub fn tag(&self) -> Option<&Field> {
        let LayoutKind::Record { is_enum: true, fields, .. } = &self.kind else { return None };
        let mut tag = fields.first()?;
        if self.is_union() {
            tag = tag.layout.fields().first()?;
        }
        let is_own = matches!(tag.layout.kind, LayoutKind::Enum { .. }) && tag.layout.name == self.name;
        is_own.then_some(tag)
    }

    /// The variants of an enum whose variants have no fields. Any other type has none.
    pub fn plain_variants(&self) -> &[Variant] {
        match (&self.kind, self.tag()) {
            (LayoutKind::Enum { variants, .. }, _) => variants,
            (LayoutKind::Record { grouping: Grouping::Struct, fields, .. }, Some(tag))
                if fields.len() == 1 =>
            {
                tag.layout.plain_variants()
            }
            _ => &[],
        }
    }

    /// Calls `visit` for each layout that this one holds by value, or has as a parameter or a result.
    pub fn each_part<'a>(&'a self, visit: &mut dyn FnMut(&'a Arc<Self>)) {
        match &self.kind {
            LayoutKind::Array { element, .. } | LayoutKind::Excused(element) => visit(element),
            LayoutKind::Record { fields, .. } => {
                for field in fields {
                    visit(&field.layout);
                }
            }
            LayoutKind::Function(signature) => {
                for parameter in &signature.parameters {
                    visit(parameter);
                }
                visit(&signature.result);
            }
            _ => {}
        }
    }
}

impl Pointer {
    /// A pointer whose pointee no interface has.
    pub const TO_UNKNOWN: Self = Self::new(PointeeId(usize::MAX), false);

    pub const fn new(to: PointeeId, is_const: bool) -> Self {
        Self { to, is_const, is_reference: false, may_be_null: false }
    }
}

impl Field {
    /// A field that is no bit-field, and has no spelling or place yet.
    pub fn new(name: impl Into<String>, offset: Size, layout: Arc<Layout>) -> Self {
        Self {
            name: name.into(),
            c_name: None,
            written: String::new(),
            offset,
            size: layout.size,
            bits: None,
            layout,
            is_excused: false,
            place: None,
        }
    }

    /// The same field as a bit-field.
    pub fn with_bits(self, bits: BitField) -> Self {
        let touched = Bits::new(bits.offset.get() % 8 + bits.width.get()).store_size();
        Self { offset: Size::from_bytes(bits.offset.get() / 8), size: touched, bits: Some(bits), ..self }
    }

    /// The name by which it is matched with the other side's members.
    pub fn name_in_c(&self) -> &str {
        match &self.c_name {
            Some(name) => name,
            None => &self.name,
        }
    }

    /// Its first byte.
    pub fn start(&self) -> u64 {
        self.offset.bytes()
    }

    /// The byte after its last.
    pub fn end(&self) -> u64 {
        self.offset.bytes() + self.size.bytes()
    }

    /// Whether it has any byte of `start..end`.
    pub fn overlaps(&self, start: u64, end: u64) -> bool {
        self.size != Size::ZERO && self.start() < end && start < self.end()
    }
}

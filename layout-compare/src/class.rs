//! The kinds of type that the comparison tells apart, and the questions that it asks of a layout.

use std::sync::LazyLock;

use layout_core::{Align, Size};
use layout_model::{Field, FloatType, Layout, LayoutKind, ScalarClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Signed,
    Unsigned,
    Bool,
    /// An enum without fields. Its sign is the compiler's choice.
    Enum,
    Float,
    /// A C float that Rust has no type for, such as `long double`.
    OtherFloat,
    Pointer,
    Vector,
    /// Bytes of which only the size is known.
    Opaque,
    /// It has no bytes, and is no C member.
    Marker,
    Array,
    Struct,
    Union,
}

impl Class {
    pub fn of(layout: &Layout) -> Self {
        match layout.kind {
            LayoutKind::Scalar(class) => match class {
                ScalarClass::Signed | ScalarClass::BitPrecise { is_signed: true } => Self::Signed,
                ScalarClass::Unsigned | ScalarClass::Char | ScalarClass::BitPrecise { .. } => Self::Unsigned,
                ScalarClass::Bool => Self::Bool,
                ScalarClass::Float(FloatType::Plain) => Self::Float,
                ScalarClass::Float(_) => Self::OtherFloat,
                ScalarClass::Vector => Self::Vector,
                ScalarClass::Opaque => Self::Opaque,
            },
            LayoutKind::Pointer(_) => Self::Pointer,
            LayoutKind::Enum { .. } => Self::Enum,
            LayoutKind::Array { .. } => Self::Array,
            LayoutKind::Record { .. } if layout.is_union() => Self::Union,
            LayoutKind::Record { .. } => Self::Struct,
            LayoutKind::Excused(_) => Self::Opaque,
            // `c_void` by value is a byte.
            LayoutKind::Void if layout.size != Size::ZERO => Self::Unsigned,
            LayoutKind::Void
            | LayoutKind::Never
            | LayoutKind::Marker
            | LayoutKind::Function(_)
            | LayoutKind::Unknown(_) => Self::Marker,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Signed | Self::Unsigned | Self::Bool | Self::Enum)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::OtherFloat)
    }
}

/// `a signed integer`, `a struct`.
pub(crate) fn kind_in_words(layout: &Layout) -> &'static str {
    match Class::of(layout) {
        Class::Signed => "a signed integer",
        Class::Unsigned => "an unsigned integer",
        Class::Bool => "a `bool`",
        Class::Enum => "an enum",
        Class::Float | Class::OtherFloat => "a float",
        Class::Pointer => "a pointer",
        Class::Vector => "a vector",
        Class::Opaque => "opaque bytes",
        Class::Marker => "a marker",
        Class::Array if matches!(layout.kind, LayoutKind::Array { len: 0, .. }) => "a flexible array",
        Class::Array => "an array",
        Class::Struct => "a struct",
        Class::Union => "a union",
    }
}

/// A type as a call sees it: `a pointer`, or ``a struct (`Extent`)``.
pub(crate) fn describe(layout: &Layout) -> String {
    let inner = peeled(layout);
    let kind = match inner.kind {
        LayoutKind::Void if inner.size != Size::ZERO => "`c_void`",
        LayoutKind::Void | LayoutKind::Marker => "nothing",
        LayoutKind::Never => "`!`",
        LayoutKind::Function(_) => "a function",
        LayoutKind::Array { .. } => "an array",
        LayoutKind::Unknown(_) => "an opaque type",
        _ => kind_in_words(inner),
    };
    match layout.identifiers.first() {
        Some(name) => format!("{kind} (`{name}`)"),
        None => kind.into(),
    }
}

pub(crate) fn is_integer(layout: &Layout) -> bool {
    Class::of(layout).is_integer()
}

/// What a call passes for a type: what is inside `repr(transparent)`, and under the user's excuse.
pub(crate) fn peeled(mut layout: &Layout) -> &Layout {
    loop {
        layout = layout.without_transparent();
        match &layout.kind {
            LayoutKind::Excused(inner) => layout = inner,
            _ => return layout,
        }
    }
}

/// What is inside any arrays, even those in transparent wrappers.
pub(crate) fn peeled_element(mut layout: &Layout) -> &Layout {
    while let LayoutKind::Array { element, .. } = &peeled(layout).kind {
        layout = element;
    }
    layout
}

/// The class of a number, an enum or a pointer, as a call passes it. Any other type has none.
pub(crate) fn scalar_class(layout: &Layout) -> Option<Class> {
    let layout = peeled(layout);
    match layout.kind {
        // Where `long double` is `double`, it is passed as one.
        LayoutKind::Scalar(ScalarClass::Float(FloatType::LongDouble)) if layout.size.bytes() <= 8 => {
            Some(Class::Float)
        }
        LayoutKind::Scalar(ScalarClass::BitPrecise { .. }) => Some(Class::Opaque),
        LayoutKind::Scalar(_) | LayoutKind::Pointer(_) | LayoutKind::Enum { .. } => Some(Class::of(layout)),
        _ => None,
    }
}

/// The one member of a record that has bytes or, where none has, its one array.
pub(crate) fn sole_member(record: &Layout) -> Option<&Field> {
    let mut found = None;
    for field in record.fields() {
        let counts = field.size != Size::ZERO || (record.size == Size::ZERO && field.layout.is_array());
        if counts && found.replace(field).is_some() {
            return None;
        }
    }
    found
}

/// What is inside any one-field wrappers that add no bytes.
pub(crate) fn unwrapped(mut layout: &Layout) -> &Layout {
    while let Some(field) = sole_member(layout)
        && stored(field).size == layout.size
    {
        layout = stored(field);
    }
    layout
}

/// What is inside any wrappers and arrays.
pub(crate) fn innermost(layout: &Layout) -> &Layout {
    unwrapped(unwrapped(layout).element())
}

/// The width of the plain integers that a type is, or is an array of.
pub(crate) fn integer_width(layout: &Layout) -> Option<u64> {
    let element = innermost(layout);
    matches!(Class::of(element), Class::Signed | Class::Unsigned).then_some(element.size.bytes())
}

pub(crate) fn is_integer_array(layout: &Layout) -> bool {
    layout.is_array() && integer_width(layout).is_some()
}

pub(crate) fn is_byte_array(layout: &Layout) -> bool {
    layout.is_array() && integer_width(layout) == Some(1)
}

/// The type that a field's bytes have. For a bit-field that is an integer if it fills the bytes
/// that it touches, and opaque bytes if not.
pub(crate) fn stored(field: &Field) -> &Layout {
    const CLASSES: [ScalarClass; 3] = [ScalarClass::Opaque, ScalarClass::Signed, ScalarClass::Unsigned];
    /// 128 bits that start within a byte touch 17.
    const MOST_BYTES: u64 = 17;
    static BIT_FIELDS: LazyLock<Vec<[Layout; 3]>> = LazyLock::new(|| {
        let of_size = |bytes| {
            CLASSES
                .map(|class| Layout::new("", Size::from_bytes(bytes), Align::ONE, LayoutKind::Scalar(class)))
        };
        (0..=MOST_BYTES).map(of_size).collect()
    });

    let Some(bits) = field.bits else { return &field.layout };
    let fills_bytes = bits.offset.get().is_multiple_of(8) && bits.width.get().is_multiple_of(8);
    let by_class = BIT_FIELDS.get(field.size.bytes() as usize);
    match (by_class, Class::of(&field.layout)) {
        (None, _) => &field.layout,
        (_, class) if fills_bytes && class.is_integer() && field.size == field.layout.size => &field.layout,
        (Some([_, signed, _]), Class::Signed) if fills_bytes => signed,
        (Some([_, _, unsigned]), class) if fills_bytes && class.is_integer() => unsigned,
        (Some([opaque, ..]), _) => opaque,
    }
}

/// Whether a call passes it as an integer.
pub(crate) fn passes_as_integer(layout: &Layout) -> bool {
    scalar_class(layout).is_some_and(Class::is_integer)
}

pub(crate) fn passes_as_float(layout: &Layout) -> bool {
    scalar_class(layout).is_some_and(Class::is_float)
}

pub(crate) fn is_pointer(layout: &Layout) -> bool {
    peeled(layout).pointer().is_some()
}

/// Whether it is `void`, `c_void`, `()` or a marker.
pub(crate) fn is_void(layout: &Layout) -> bool {
    matches!(peeled(layout).kind, LayoutKind::Void | LayoutKind::Marker)
}

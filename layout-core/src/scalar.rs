//! The types that have no parts: Rust's numbers and pointers, C's numbers, and vectors.

/// A row of a target's table of sizes and alignments. Scalars that share one lay out alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Storage {
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Float32,
    Float64,
    Pointer,
    CInt,
    CLong,
    CDouble,
    Vector64,
    Vector128,
    Vector256,
    Vector512,
}

impl Storage {
    pub const COUNT: usize = Self::Vector512 as usize + 1;
}

/// What a scalar's bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    Signed,
    Unsigned,
    Bool,
    /// Rust's `char`.
    Char,
    Float,
    /// A data or function pointer.
    Pointer,
    Vector,
}

macro_rules! scalars {
    ($($variant:ident $name:literal $storage:ident $kind:ident,)*) => {
        /// A type with no parts. Its size, and `c_char`'s sign, depend on the target.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Scalar { $($variant),* }

        impl Scalar {
            /// Every scalar, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How Rust spells it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            pub const fn storage(self) -> Storage {
                match self { $(Self::$variant => Storage::$storage),* }
            }

            /// Its kind, given the target's sign of `char`.
            pub const fn kind(self, char_is_signed: bool) -> ScalarKind {
                match self {
                    Self::CChar if char_is_signed => ScalarKind::Signed,
                    $(Self::$variant => ScalarKind::$kind),*
                }
            }
        }
    };
}

scalars! {
    U8 "u8" Int8 Unsigned,
    U16 "u16" Int16 Unsigned,
    U32 "u32" Int32 Unsigned,
    U64 "u64" Int64 Unsigned,
    U128 "u128" Int128 Unsigned,
    Usize "usize" Pointer Unsigned,
    I8 "i8" Int8 Signed,
    I16 "i16" Int16 Signed,
    I32 "i32" Int32 Signed,
    I64 "i64" Int64 Signed,
    I128 "i128" Int128 Signed,
    Isize "isize" Pointer Signed,
    F32 "f32" Float32 Float,
    F64 "f64" Float64 Float,
    Bool "bool" Int8 Bool,
    Char "char" Int32 Char,
    CChar "c_char" Int8 Unsigned,
    CInt "c_int" CInt Signed,
    CUint "c_uint" CInt Unsigned,
    CLong "c_long" CLong Signed,
    CUlong "c_ulong" CLong Unsigned,
    CDouble "c_double" CDouble Float,
    Pointer "a pointer" Pointer Pointer,
    Vector64 "a 64-bit vector" Vector64 Vector,
    Vector128 "a 128-bit vector" Vector128 Vector,
    Vector256 "a 256-bit vector" Vector256 Vector,
    Vector512 "a 512-bit vector" Vector512 Vector,
}

impl Scalar {
    /// The primitive type with this name.
    pub fn primitive(name: &str) -> Option<Self> {
        Self::named(name).filter(|scalar| *scalar as u8 <= Self::Char as u8)
    }

    /// The number with this name in `core::ffi`.
    pub fn ffi(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("c_")? {
            "char" => Self::CChar,
            "schar" => Self::I8,
            "uchar" => Self::U8,
            "short" => Self::I16,
            "ushort" => Self::U16,
            "int" => Self::CInt,
            "uint" => Self::CUint,
            "long" => Self::CLong,
            "ulong" => Self::CUlong,
            "longlong" => Self::I64,
            "ulonglong" => Self::U64,
            "float" => Self::F32,
            "double" => Self::CDouble,
            "size_t" => Self::Usize,
            "ssize_t" | "ptrdiff_t" => Self::Isize,
            _ => return None,
        })
    }

    /// The size in bytes of a number that has the same one on every target.
    pub const fn fixed_size(self) -> Option<u64> {
        match self.storage() {
            Storage::Int8 => Some(1),
            Storage::Int16 => Some(2),
            Storage::Int32 | Storage::Float32 => Some(4),
            Storage::Int64 | Storage::Float64 => Some(8),
            Storage::Int128 => Some(16),
            _ => None,
        }
    }

    /// The vector of this many bits.
    pub const fn vector(bits: u64) -> Option<Self> {
        match bits {
            64 => Some(Self::Vector64),
            128 => Some(Self::Vector128),
            256 => Some(Self::Vector256),
            512 => Some(Self::Vector512),
            _ => None,
        }
    }
}

//! What is known of the standard library. Paths here leave out `core::`, `alloc::` or `std::`.

use layout_core::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Type,
    Value,
    Macro,
}

/// A standard type, by what it does to layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Standard {
    Scalar(Scalar),
    /// `c_void`, which takes a byte when held by value.
    Void,
    Atomic(Scalar),
    Marker,
    /// `NonZeroU32`, or with `None`, `NonZero<T>`.
    NonZero(Option<Scalar>),
    /// `NonNull` and `Box`.
    NonNullPointer,
    /// Laid out as its argument, and keeps the argument's niche or not.
    Wrapper {
        keeps_niche: bool,
    },
    Option,
    Result,
    /// `str`, `Path` or a trait: a pointer to it is wide.
    Unsized,
    /// Has no defined layout, and holds its last argument by value.
    UndefinedHolder,
    /// Has no defined layout.
    Undefined,
}

/// The modules that hold a type or a function that we know.
const MODULES: &[&str] = &[
    "arch",
    "borrow",
    "boxed",
    "cell",
    "cmp",
    "collections",
    "ffi",
    "ffi::c_str",
    "ffi::os_str",
    "marker",
    "mem",
    "num",
    "ops",
    "option",
    "os",
    "os::fd",
    "os::raw",
    "path",
    "pin",
    "primitive",
    "ptr",
    "rc",
    "result",
    "string",
    "sync",
    "sync::atomic",
    "time",
    "vec",
];

const MACROS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "cfg_select",
    "compile_error",
    "concat",
    "debug_assert",
    "env",
    "include",
    "matches",
    "panic",
    "stringify",
    "thread_local",
];

/// The prelude's other traits that can be objects, which before 2021 need no `dyn`.
const PRELUDE_TRAITS: &[&str] = &[
    "cmp::PartialEq",
    "cmp::PartialOrd",
    "convert::AsMut",
    "convert::AsRef",
    "iter::DoubleEndedIterator",
    "iter::ExactSizeIterator",
    "iter::IntoIterator",
    "marker::Unpin",
    "ops::Drop",
    "string::ToString",
];

/// The path of a name that every module sees.
pub(crate) fn prelude(name: &str, namespace: Namespace) -> Option<&'static str> {
    Some(match (namespace, name) {
        (Namespace::Type, "Option") => "option::Option",
        (Namespace::Type, "Result") => "result::Result",
        (Namespace::Type, "Box") => "boxed::Box",
        (Namespace::Type, "String") => "string::String",
        (Namespace::Type, "Vec") => "vec::Vec",
        (Namespace::Type, "Fn" | "FnMut" | "FnOnce") => "ops::Fn",
        (Namespace::Type, "Send" | "Sync") => "marker::Send",
        (Namespace::Type, "Iterator") => "iter::Iterator",
        (Namespace::Type, _) => {
            let is_it = |path: &&str| path.rsplit("::").next() == Some(name);
            return PRELUDE_TRAITS.iter().copied().find(is_it);
        }
        (Namespace::Value, "size_of") => "mem::size_of",
        (Namespace::Value, "align_of") => "mem::align_of",
        (Namespace::Macro, _) => return MACROS.iter().copied().find(|&known| known == name),
        _ => return None,
    })
}

/// Whether we know something at this path.
pub(crate) fn is_known(path: &str, namespace: Namespace) -> bool {
    match namespace {
        Namespace::Type => MODULES.contains(&path) || classify(path).is_some(),
        Namespace::Value => matches!(path, "mem::size_of" | "mem::align_of"),
        Namespace::Macro => MACROS.contains(&path) || path == "mem::offset_of",
    }
}

/// The standard path for one of the numbers that `libc` defines alike on every target.
pub(crate) fn libc_number(name: &str) -> Option<String> {
    if name == "c_void" || Scalar::ffi(name).is_some() {
        return Some(format!("ffi::{name}"));
    }
    fixed_width(name)
        .filter(|_| !name.starts_with("__") && !name.starts_with("u_"))
        .map(|number| number.name().into())
}

pub(crate) fn classify(path: &str) -> Option<Standard> {
    let (module, name) = path.rsplit_once("::").unwrap_or(("primitive", path));
    let integer = |suffix: &str| Scalar::primitive(&suffix.to_ascii_lowercase());
    Some(match (module, name) {
        ("primitive", "str") => Standard::Unsized,
        ("primitive", _) => Standard::Scalar(Scalar::primitive(name)?),
        ("ffi" | "os::raw", "c_void") => Standard::Void,
        ("ffi" | "os::raw", _) if name.starts_with("c_") => Standard::Scalar(Scalar::ffi(name)?),
        ("os::fd" | "os::unix::io" | "os::unix::prelude", "RawFd") => Standard::Scalar(Scalar::CInt),
        ("os::fd" | "os::unix::io" | "os::unix::prelude", "OwnedFd" | "BorrowedFd") => {
            Standard::NonZero(Some(Scalar::CInt))
        }
        ("os::windows::io" | "os::windows::prelude", "RawHandle") | ("os::windows::raw", "HANDLE") => {
            Standard::Scalar(Scalar::Pointer)
        }
        ("marker", "PhantomData" | "PhantomPinned") => Standard::Marker,
        ("ptr", "NonNull") | ("boxed", "Box") => Standard::NonNullPointer,
        ("num", "NonZero") => Standard::NonZero(None),
        ("num", "Wrapping" | "Saturating")
        | ("mem", "ManuallyDrop")
        | ("pin", "Pin")
        | ("cmp", "Reverse") => Standard::Wrapper { keeps_niche: true },
        ("num", _) => Standard::NonZero(Some(integer(name.strip_prefix("NonZero")?)?)),
        ("mem", "MaybeUninit") | ("cell", "Cell" | "UnsafeCell" | "SyncUnsafeCell") => {
            Standard::Wrapper { keeps_niche: false }
        }
        ("sync::atomic", "AtomicPtr") => Standard::Atomic(Scalar::Pointer),
        ("sync::atomic", _) => Standard::Atomic(integer(name.strip_prefix("Atomic")?)?),
        ("option", "Option") => Standard::Option,
        ("result", "Result") => Standard::Result,
        ("ffi" | "ffi::c_str" | "ffi::os_str", "CStr" | "OsStr") | ("path", "Path") => Standard::Unsized,
        _ if is_object_trait(module, name) => Standard::Unsized,
        ("cell", "RefCell")
        | ("sync", "Mutex" | "RwLock")
        | ("io", "BufReader" | "BufWriter" | "LineWriter") => Standard::UndefinedHolder,
        ("string", "String")
        | ("vec", "Vec")
        | ("borrow", "Cow")
        | ("cell", "OnceCell" | "LazyCell")
        | (
            "collections",
            "BTreeMap" | "BTreeSet" | "BinaryHeap" | "HashMap" | "HashSet" | "LinkedList" | "VecDeque",
        )
        | ("ffi", "CString" | "OsString")
        | ("ops", "Range" | "RangeInclusive")
        | ("path", "PathBuf")
        | ("rc", "Rc" | "Weak")
        | ("sync", "Arc" | "Weak" | "Condvar" | "Once" | "OnceLock" | "LazyLock")
        | ("time", "Duration" | "Instant" | "SystemTime") => Standard::Undefined,
        _ => Standard::Scalar(Scalar::vector(vector_bits(module.strip_prefix("arch::")?, name)?)?),
    })
}

/// Whether this is a stable trait that can be an object.
fn is_object_trait(module: &str, name: &str) -> bool {
    let traits = match module {
        "alloc" => "GlobalAlloc",
        "any" => "Any",
        "borrow" => "Borrow BorrowMut",
        "cmp" => "PartialEq PartialOrd",
        "convert" => "AsMut AsRef",
        "error" => "Error",
        "fmt" => "Binary Debug Display LowerExp LowerHex Octal Pointer UpperExp UpperHex Write",
        "future" => "Future IntoFuture",
        "hash" => "BuildHasher Hasher",
        "io" => "BufRead IsTerminal Read Seek Write",
        "io::prelude" => "BufRead Read Seek Write",
        "iter" => "DoubleEndedIterator ExactSizeIterator FusedIterator IntoIterator Iterator",
        "marker" => "Send Sync Unpin",
        "net" => "ToSocketAddrs",
        "ops" => {
            "Add AddAssign BitAnd BitAndAssign BitOr BitOrAssign BitXor BitXorAssign Deref DerefMut Div \
             DivAssign Drop Fn FnMut FnOnce Index IndexMut Mul MulAssign Neg Not Rem RemAssign Shl \
             ShlAssign Shr ShrAssign Sub SubAssign"
        }
        "os::fd" | "os::unix::io" => "AsFd AsRawFd IntoRawFd",
        "os::unix::fs" => "DirEntryExt FileExt FileTypeExt MetadataExt",
        "os::unix::prelude" => {
            "AsFd AsRawFd DirEntryExt FileExt FileTypeExt IntoRawFd JoinHandleExt MetadataExt"
        }
        "os::windows::fs" => "FileExt FileTypeExt MetadataExt",
        "os::windows::io" | "os::windows::prelude" => {
            "AsHandle AsRawHandle AsRawSocket AsSocket IntoRawHandle IntoRawSocket"
        }
        "panic" => "RefUnwindSafe UnwindSafe",
        "process" => "Termination",
        "slice" => "SliceIndex",
        "string" => "ToString",
        _ => return false,
    };
    traits.split(' ').any(|own| own == name)
}

/// The width of one of `core::arch`'s vectors.
fn vector_bits(architecture: &str, name: &str) -> Option<u64> {
    let number = |digits: &str| digits.parse::<u16>().ok().map(u64::from);
    let sized = |prefix: &str| {
        let rest = name.strip_prefix(prefix)?;
        number(["bh", "h", "i", "d"].iter().find_map(|suffix| rest.strip_suffix(suffix)).unwrap_or(rest))
    };
    match architecture {
        "x86" | "x86_64" => sized("__m"),
        "loongarch32" | "loongarch64" => sized("m"),
        "wasm" | "wasm32" | "wasm64" => (name == "v128").then_some(128),
        "powerpc" | "powerpc64" | "s390x" => name.starts_with("vector_").then_some(128),
        "aarch64" | "arm" => {
            let shape = ["int", "uint", "float", "poly"].iter().find_map(|lane| name.strip_prefix(lane))?;
            let (bits, lanes) = shape.strip_suffix("_t")?.split_once('x')?;
            Some(number(bits)? * number(lanes)?)
        }
        _ => None,
    }
}

/// The number behind a primitive, a `core::ffi` type, an atomic, a `NonZero` alias, or one of C's
/// and Linux's fixed-width names.
pub fn known_number(name: &str) -> Option<Scalar> {
    Scalar::primitive(name).or_else(|| Scalar::ffi(name)).or_else(|| fixed_width(name)).or_else(|| {
        let inner = name.strip_prefix("Atomic").or_else(|| name.strip_prefix("NonZero"))?;
        Scalar::primitive(&inner.to_ascii_lowercase())
    })
}

fn fixed_width(name: &str) -> Option<Scalar> {
    match name {
        "size_t" | "uintptr_t" => return Some(Scalar::Usize),
        "ssize_t" | "intptr_t" | "ptrdiff_t" => return Some(Scalar::Isize),
        _ => {}
    }
    let (stem, bits) =
        name.strip_suffix("_t").unwrap_or(name).split_at_checked(name.find(|c: char| c.is_ascii_digit())?)?;
    let sign = match (stem, name.ends_with("_t")) {
        ("uint" | "__uint" | "u_int", true) | ("__u" | "__le" | "__be", false) => 'u',
        ("int" | "__int", true) | ("__s", false) => 'i',
        _ => return None,
    };
    Scalar::primitive(&format!("{sign}{bits}"))
}

/// Whether the standard library's type of this name is laid out alike for any argument.
pub fn is_pointer_like(name: &str) -> bool {
    matches!(name, "PhantomData" | "NonNull" | "Box" | "AtomicPtr")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_is_closed() {
        assert_eq!(known_number("uint32_t"), Some(Scalar::U32));
        assert_eq!(known_number("__s16"), Some(Scalar::I16));
        assert_eq!(known_number("__le64"), Some(Scalar::U64));
        assert_eq!(known_number("AtomicUsize"), Some(Scalar::Usize));
        for name in
            ["uint_fast32_t", "int_least8_t", "uint32", "__u24", "time_t", "off64_t", "uLong", "__u32_t"]
        {
            assert_eq!(known_number(name), None, "{name}");
        }
    }
}

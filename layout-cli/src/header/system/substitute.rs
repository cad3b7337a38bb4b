//! Keeps a stand-in for a C library from deciding a verdict unnoticed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use layout_model::{Item, Layout, LayoutKind};
use rustc_hash::FxHashMap;

use super::names::UNIX;
use super::{CLibrary, Forwards};

/// What MinGW's headers must see, and the user's must not: theirs would take GCC's branches. With
/// no value, it is a macro that Microsoft's headers ignore.
const MINGW_MACROS: [(&str, Option<&str>); 6] = [
    ("__GNUC__", Some("4")),
    ("__GNUC_MINOR__", Some("2")),
    ("__GNUC_PATCHLEVEL__", Some("1")),
    ("__GNUC_STDC_INLINE__", Some("1")),
    ("_FILE_OFFSET_BITS", None),
    ("_POSIX", None),
];

/// Beyond [`UNIX`], what MinGW has and Microsoft has not.
const ONLY_MINGW: [&str; 6] = ["sys/time", "sys/param", "sys/file", "sys/cdefs", "sys/unistd", "sys/fcntl"];

/// MinGW's are 16 bits wide, and Microsoft's 32.
const FAST_TYPES: [(&str, &str); 2] = [("int_fast16_t", "int"), ("uint_fast16_t", "unsigned int")];

/// MinGW's headers, made to say what Microsoft's do wherever the two are known to differ.
pub fn for_microsoft(directories: &[PathBuf], resource_dir: Option<&Path>) -> Forwards {
    let mut before = String::new();
    let mut after = String::new();
    for (name, value) in MINGW_MACROS {
        before += &format!("#pragma push_macro(\"{name}\")\n#undef {name}\n");
        before.extend(value.map(|value| format!("#define {name} {value}\n")));
        after += &format!("#pragma pop_macro(\"{name}\")\n");
    }
    // MinGW's compilers predefine it, and Microsoft's `windows.h` leaves it defined.
    before += "#ifdef _M_IX86\n#define _X86_ 1\n#endif\n";
    let mut forwards = Forwards::new("MinGW for MSVC", directories, |name, mut include| {
        if name == "fenv.h" {
            include = "#error MinGW's fenv.h cannot stand in for Microsoft's\n".into();
        } else if name == "sal.h" {
            include += "#define _Printf_format_string_impl_\n#define _Scanf_format_string_impl_\n";
        }
        for (name, ty) in FAST_TYPES.into_iter().filter(|_| name == "stdint.h") {
            include =
                format!("#define {name} __mingw_{name}\n{include}#undef {name}\ntypedef {ty} {name};\n");
        }
        Some(format!("{before}{include}{after}"))
    });
    UNIX.split(' ').chain(ONLY_MINGW).for_each(|stem| forwards.hide(&format!("{stem}.h")));
    if let Some(dir) = resource_dir {
        // MinGW's `windows.h` defines what clang's `intrin.h` would define again.
        forwards.shadow(&dir.join("include/intrin.h"), "intrin.h");
    }
    forwards
}

/// The types that are, or hold by value, a record or an enum of this library's.
pub fn holders<'e>(items: &'e [Item], library: &CLibrary) -> impl Iterator<Item = &'e Item> {
    fn holds(layout: &Arc<Layout>, library: &CLibrary, seen: &mut FxHashMap<*const Layout, bool>) -> bool {
        if let Some(&known) = seen.get(&Arc::as_ptr(layout)) {
            return known;
        }
        let found = match &layout.kind {
            LayoutKind::Array { element, .. } => holds(element, library, seen),
            LayoutKind::Record { .. } | LayoutKind::Enum { .. } => {
                layout.place.as_ref().is_some_and(|place| library.holds(&place.file))
                    || layout.fields().iter().any(|field| holds(&field.layout, library, seen))
            }
            _ => false,
        };
        seen.insert(Arc::as_ptr(layout), found);
        found
    }
    let mut seen = FxHashMap::default();
    items.iter().filter(move |item| {
        item.kind.is_type() && item.layout().is_some_and(|it| holds(it, library, &mut seen))
    })
}

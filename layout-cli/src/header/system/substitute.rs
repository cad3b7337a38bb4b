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

/// POSIX's types that MinGW has and Microsoft has not, so that a library may define them itself.
const POSIX_TYPES: [&str; 5] = ["ssize_t", "pid_t", "mode_t", "useconds_t", "off64_t"];

/// MinGW undefines these two before it declares them, so its guards keep its own declarations out.
const GUARDS: [&str; 2] = ["_SSIZE_T_DEFINED", "_PID_T_"];
const GUARDED: &str = "typedef __PTRDIFF_TYPE__ __mingw_ssize_t, __mingw_pid_t, _pid_t;\n";

/// MinGW's are 16 bits wide, and Microsoft's 32.
const FAST_TYPES: [(&str, &str); 2] = [("int_fast16_t", "int"), ("uint_fast16_t", "unsigned int")];

/// MinGW's headers, made to say what Microsoft's do wherever the two are known to differ.
pub fn for_microsoft(directories: &[PathBuf], resource_dir: Option<&Path>) -> Forwards {
    let mut before = String::from(GUARDED);
    let mut after = String::new();
    let renamed = POSIX_TYPES.map(|name| (name, Some(format!("__mingw_{name}"))));
    for (name, value) in MINGW_MACROS
        .map(|(name, value)| (name, value.map(String::from)))
        .into_iter()
        .chain(renamed)
        .chain(GUARDS.map(|name| (name, Some(String::new()))))
    {
        before += &format!("#pragma push_macro(\"{name}\")\n#undef {name}\n");
        before.extend(value.map(|value| format!("#define {name} {value}\n")));
        after += &format!("#pragma pop_macro(\"{name}\")\n");
    }
    // MinGW's compilers predefine it, and Microsoft's `windows.h` leaves it defined.
    before += "#ifdef _M_IX86\n#define _X86_ 1\n#endif\n";
    let only_mingw: Vec<_> = UNIX.split(' ').chain(ONLY_MINGW).map(|stem| format!("{stem}.h")).collect();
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
        let mut text = format!("{before}{include}{after}");
        // What includes a header of POSIX's expects its types too.
        if only_mingw.iter().any(|own| own == name) {
            text += "#include <sys/types.h>\n";
            text.extend(
                POSIX_TYPES.map(|name| format!("#ifndef {name}\n#define {name} __mingw_{name}\n#endif\n")),
            );
        }
        Some(text)
    });
    only_mingw.iter().for_each(|name| forwards.hide(name));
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

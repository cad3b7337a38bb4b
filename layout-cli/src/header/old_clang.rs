//! Where the libclang in use disagrees with the clang that measured the table of targets.

use anyhow::Result;
use clang_sys::*;
use layout_core::scalar::Scalar;

use super::invocation::Invocation;
use super::library::CURRENT;

/// Architectures whose C types have changed since clang 14.
const CHANGED: [&str; 4] = ["avr", "m68k", "msp430", "sparc"];

/// A C type, its row in the table, and the kinds of type that share its layout.
const PROBES: [(&str, Scalar, &[CXTypeKind]); 8] = [
    ("short", Scalar::I16, &[CXType_Short, CXType_UShort]),
    ("int", Scalar::CInt, &[CXType_Int, CXType_UInt, CXType_Enum]),
    ("long", Scalar::CLong, &[CXType_Long, CXType_ULong]),
    ("long long", Scalar::I64, &[CXType_LongLong, CXType_ULongLong]),
    ("float", Scalar::F32, &[CXType_Float]),
    ("double", Scalar::CDouble, &[CXType_Double, CXType_LongDouble]),
    ("void *", Scalar::Pointer, &[CXType_Pointer]),
    ("__int128", Scalar::I128, &[CXType_Int128, CXType_UInt128]),
];

#[derive(Default)]
pub struct Doubts {
    /// Types that hold one of these are refused.
    pub wrong: Vec<CXTypeKind>,
    pub warning: Option<String>,
}

impl Doubts {
    pub fn new(invocation: &Invocation) -> Result<Self> {
        let library = invocation.library;
        let target = invocation.target;
        let mut doubts = Self::default();
        if library.major >= CURRENT {
            return Ok(doubts);
        }
        let mut source = String::new();
        for (n, (ty, scalar, _)) in PROBES.iter().enumerate() {
            // It comes last, so that the others keep their places where a target lacks it.
            let condition = if *scalar == Scalar::I128 { "defined __SIZEOF_INT128__" } else { "1" };
            source += &format!("#if {condition}\nextern {ty} probe{n};\n#endif\n");
        }
        if target.cfg().any(|option| option == ("target_vendor", Some("apple"))) {
            // An Apple system that is newer than the library is silently taken for bare metal.
            source += "#ifndef __APPLE__\n#error\n#endif\n";
        }
        let unit = invocation.parse_without_headers(&source)?;
        let variables = unit.root().children().into_iter().filter(|cursor| cursor.kind() == CXCursor_VarDecl);
        for (variable, (_, scalar, kinds)) in variables.zip(PROBES) {
            let ty = variable.ty();
            let known = target.c_rules().scalar(scalar);
            if (ty.size(), ty.align()) != (Some(known.size().bytes()), Some(known.align().bytes())) {
                doubts.wrong.extend(kinds);
            }
        }
        let has_changed = target
            .cfg()
            .any(|(key, value)| key == "target_arch" && value.is_some_and(|arch| CHANGED.contains(&arch)));
        if has_changed {
            // The table has no row to try it against.
            doubts.wrong.push(CXType_LongDouble);
        }
        // Few headers have 128-bit integers, so those are spoken of only where they are refused.
        if doubts.wrong.iter().any(|kind| ![CXType_Int128, CXType_UInt128].contains(kind)) {
            doubts.warning = Some(format!(
                "libclang {} is known to lay out some C types wrongly for {target}; install libclang {CURRENT} or later",
                library.version
            ));
        }
        Ok(doubts)
    }
}

//! Seeded random structs like those of a C library's header, in C and in Rust.
//!
//! Their fields are pointers, callbacks, `long`, aliases, arrays and other structs, in no order, so
//! most have padding and a layout that differs by target.

use std::fmt::Write;

/// Rust's name, and C's.
const SCALARS: [(&str, &str); 14] = [
    ("c_int", "int"),
    ("c_uint", "unsigned"),
    ("c_long", "long"),
    ("c_char", "char"),
    ("u8", "uint8_t"),
    ("u16", "uint16_t"),
    ("u32", "uint32_t"),
    ("u64", "uint64_t"),
    ("usize", "size_t"),
    ("f64", "double"),
    ("count_t", "count_t"),
    ("flags_t", "flags_t"),
    ("*mut c_void", "void *"),
    ("*const c_char", "const char *"),
];

#[derive(Clone, Copy)]
pub struct Plan {
    pub structs: usize,
    /// In each struct.
    pub fields: usize,
    pub nesting: Nesting,
    /// It has nothing on which rustc and C disagree for some target: no 64-bit scalar, and no `long`.
    pub is_portable: bool,
}

#[derive(Clone, Copy)]
pub enum Nesting {
    /// One struct in five holds an earlier one.
    OneInFive,
    /// Each holds the one before, in chains of this many.
    Chains(usize),
}

enum Field {
    Scalar(&'static str, &'static str),
    Array(&'static str, &'static str, u64),
    Struct(usize),
    Pointer(usize),
    /// It takes a pointer to this struct.
    Callback(usize),
}

impl Plan {
    pub const TYPICAL: Self =
        Self { structs: 1_000, fields: 8, nesting: Nesting::OneInFive, is_portable: false };

    /// The structs in Rust, each under `attributes`.
    pub fn rust(self, attributes: &str) -> String {
        let structs =
            self.render(&format!("{attributes}#[repr(C)]\npub struct"), "}", |name, field| match field {
                Field::Scalar(ty, _) => format!("pub {name}: {ty},"),
                Field::Array(ty, _, len) => format!("pub {name}: [{ty}; {len}],"),
                Field::Struct(index) => format!("pub {name}: S{index},"),
                Field::Pointer(index) => format!("pub {name}: *mut S{index},"),
                Field::Callback(index) => {
                    format!("pub {name}: Option<unsafe extern \"C\" fn(*mut S{index}, c_int) -> c_int>,")
                }
            });
        format!(
            "#![allow(non_camel_case_types)]\nuse core::ffi::*;\npub type count_t = c_ulong;\npub type flags_t = u32;\n\n{structs}"
        )
    }

    /// The structs in Rust, with the derive and these keys.
    pub fn derived(self, keys: &str) -> String {
        self.rust(&format!("#[derive(target_layout::TargetLayout)]\n#[layout({keys})]\n"))
    }

    pub fn header(self) -> String {
        let structs = self.render("struct", "};", |name, field| match field {
            Field::Scalar(_, ty) => format!("{ty} {name};"),
            Field::Array(_, ty, len) => format!("{ty} {name}[{len}];"),
            Field::Struct(index) => format!("struct S{index} {name};"),
            Field::Pointer(index) => format!("struct S{index} *{name};"),
            Field::Callback(index) => format!("int (*{name})(struct S{index} *, int);"),
        });
        format!(
            "#include <stddef.h>\n#include <stdint.h>\ntypedef unsigned long count_t;\ntypedef uint32_t flags_t;\n\n{structs}"
        )
    }

    fn render(self, opening: &str, closing: &str, declare: impl Fn(&str, Field) -> String) -> String {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = String::new();
        for index in 0..self.structs {
            writeln!(text, "{opening} S{index} {{").unwrap();
            for (position, field) in self.fields_of(index, &mut random).into_iter().enumerate() {
                writeln!(text, "    {}", declare(&format!("field_{position}"), field)).unwrap();
            }
            writeln!(text, "{closing}\n").unwrap();
        }
        text
    }

    fn fields_of(self, index: usize, random: &mut fastrand::Rng) -> Vec<Field> {
        let nested = match self.nesting {
            Nesting::OneInFive => (index % 5 == 4).then(|| random.usize(..index)),
            Nesting::Chains(depth) => (!index.is_multiple_of(depth)).then(|| index - 1),
        };
        let mut fields: Vec<_> = nested.map(Field::Struct).into_iter().collect();
        while fields.len() < self.fields {
            let (rust, c) = SCALARS[random.usize(..SCALARS.len())];
            if self.is_portable && ["c_long", "count_t", "u64", "f64"].contains(&rust) {
                continue;
            }
            fields.push(match random.u8(..10) {
                0 => Field::Pointer(random.usize(..=index)),
                1 => Field::Callback(random.usize(..=index)),
                2 => Field::Array(rust, c, random.u64(2..=16)),
                _ => Field::Scalar(rust, c),
            });
        }
        fields
    }
}

//! Random interfaces in C and Rust, with random faults and random settings.

use fastrand::Rng;

use crate::project::{AARCH64, I686, MINGW, S390X, X86_64};

/// Each type in C, and the same in Rust.
const SCALARS: [(&str, &str); 13] = [
    ("uint8_t", "u8"),
    ("int16_t", "i16"),
    ("int", "c_int"),
    ("unsigned", "u32"),
    ("long", "c_long"),
    ("uint64_t", "u64"),
    ("size_t", "usize"),
    ("float", "f32"),
    ("double", "f64"),
    ("_Bool", "bool"),
    ("text", "*const c_char"),
    ("address", "*mut c_void"),
    ("callback", "Option<unsafe extern \"C\" fn(c_int) -> u8>"),
];

const C_START: &str = "#include <stddef.h>\n#include <stdint.h>\n#include <stdlib.h>\n#include <time.h>\n\
    typedef const char *text;\ntypedef void *address;\ntypedef uint8_t (*callback)(int);\n\
    struct always { int a; };\n";
const RUST_START: &str =
    "use core::ffi::*;\n#[repr(C)] #[derive(Clone, Copy)] pub struct always { pub a: c_int }\n";

/// What only the system's headers declare: right, and then wrong.
const SYSTEM_ITEMS: [[&str; 2]; 3] = [
    ["extern \"C\" { pub fn labs(a: c_long) -> c_long; }", "extern \"C\" { pub fn labs(a: i16) -> c_long; }"],
    ["pub const EXIT_FAILURE: c_int = 1;", "pub const EXIT_FAILURE: c_int = 2;"],
    [
        "#[repr(C)] pub struct div_t { quot: c_int, rem: c_int }",
        "#[repr(C)] pub struct div_t { quot: c_int }",
    ],
];

pub struct Case {
    pub rust: String,
    pub c: String,
    pub settings: String,
}

struct Builder {
    random: Rng,
    rust: String,
    c: String,
    /// One choice in this many is a fault.
    rarity: u32,
    /// The types so far, in C and in Rust.
    types: Vec<(String, String)>,
    /// Rust's names for the records, and for all items.
    records: Vec<String>,
    items: Vec<String>,
    renames: Vec<String>,
}

pub fn case(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let rarity = [6, 20, 400][random.usize(..3)];
    let mut builder = Builder {
        random,
        rust: RUST_START.into(),
        c: C_START.into(),
        rarity,
        types: Vec::new(),
        records: Vec::new(),
        items: Vec::new(),
        renames: Vec::new(),
    };
    builder.record(0);
    for n in 1..builder.random.usize(5..14) {
        match builder.random.u8(..10) {
            0..4 => builder.record(n),
            4 => builder.enumeration(n),
            5 | 6 => builder.function(n),
            7 => builder.constant(n),
            8 => builder.variable(n),
            _ => builder.alias(n),
        }
    }
    for item in SYSTEM_ITEMS {
        if builder.random.bool() {
            let chosen = item[usize::from(builder.is_fault())];
            builder.rust += &format!("{chosen}\n");
        }
    }
    let settings = builder.settings();
    Case { rust: builder.rust, c: builder.c, settings }
}

impl Builder {
    fn one_in(&mut self, n: u32) -> bool {
        self.random.u32(..n) == 0
    }

    fn is_fault(&mut self) -> bool {
        self.one_in(self.rarity)
    }

    fn any_type(&mut self) -> (String, String) {
        if self.types.is_empty() || !self.one_in(3) {
            let (c, rust) = SCALARS[self.random.usize(..SCALARS.len())];
            return (c.into(), rust.into());
        }
        let (c, rust) = self.types[self.random.usize(..self.types.len())].clone();
        if self.one_in(3) { (format!("{c} *"), format!("*mut {rust}")) } else { (c, rust) }
    }

    /// A type in C, and in Rust the same or, by a fault, another.
    fn ty(&mut self) -> (String, String) {
        let (c, rust) = self.any_type();
        match (self.is_fault(), self.random.u8(..8)) {
            (false, _) => (c, rust),
            (true, 0) => (c, "(u8, u16)".into()),
            (true, _) => (c, self.any_type().1),
        }
    }

    /// An item's name in C and in Rust, which may need a `rename` that the settings may lack.
    fn names(&mut self, c: String, rust: String) -> (String, String) {
        let rust = if self.one_in(5) {
            let other = format!("other_{}", self.items.len());
            if !self.is_fault() {
                self.renames.push(format!("{other} = '{c}'"));
            }
            other
        } else {
            rust
        };
        self.items.push(rust.clone());
        (c, rust)
    }

    fn record(&mut self, n: usize) {
        let c_name = if self.one_in(6) { format!("lib_record{n}") } else { format!("record_{n}") };
        let (c_name, name) = self.names(c_name, format!("Record{n}"));
        let keyword = if self.one_in(5) { "union" } else { "struct" };
        let (mut c, mut rust) = (Vec::new(), Vec::new());
        for field in 0..self.random.usize(1..6) {
            let (c_type, rust_type) = self.ty();
            if self.one_in(6) {
                c.push(format!("{c_type} f{field}[3];"));
                rust.push(format!("pub f{field}: [{rust_type}; {}]", 3 + u8::from(self.is_fault())));
            } else {
                c.push(format!("{c_type} f{field};"));
                rust.push(format!("pub f{field}: {rust_type}"));
            }
        }
        let mut repr = "C";
        if self.is_fault() {
            match self.random.u8(..5) {
                0 => rust.reverse(),
                1 => c.push("int later;".into()),
                2 => rust.push("pub later: u32".into()),
                3 => repr = "C, packed",
                _ => repr = "Rust",
            }
        }
        self.c += &format!("{keyword} {c_name} {{ {} }};\n", c.join(" "));
        self.rust += &format!(
            "#[repr({repr})] #[derive(Clone, Copy)] pub {keyword} {name} {{ {} }}\n",
            rust.join(", ")
        );
        self.types.push((format!("{keyword} {c_name}"), name.clone()));
        self.records.push(name);
    }

    fn enumeration(&mut self, n: usize) {
        let (c_name, name) = self.names(format!("mode{n}"), format!("Mode{n}"));
        let repr = if self.is_fault() { "u8" } else { "C" };
        let value = 4 + u8::from(self.is_fault());
        self.c += &format!("enum {c_name} {{ MODE{n}_OFF, MODE{n}_ON = 4 }};\n");
        self.rust += &format!(
            "#[repr({repr})] #[derive(Clone, Copy)] pub enum {name} {{ MODE{n}_OFF, MODE{n}_ON = {value} }}\n"
        );
        self.types.push((format!("enum {c_name}"), name));
    }

    fn function(&mut self, n: usize) {
        let (c_name, name) = self.names(format!("call{n}"), format!("call{n}"));
        let (mut c, rust): (Vec<_>, Vec<_>) = (0..self.random.usize(1..4)).map(|_| self.ty()).unzip();
        if self.is_fault() {
            c.push(["int", "..."][self.random.usize(..2)].into());
        }
        let (c_result, result) = self.ty();
        self.c += &format!("{c_result} {c_name}({});\n", c.join(", "));
        self.rust += &format!("extern \"C\" {{ pub fn {name}(_: {}) -> {result}; }}\n", rust.join(", _: "));
    }

    fn constant(&mut self, n: usize) {
        let (c_name, name) = self.names(format!("LIMIT{n}"), format!("LIMIT{n}"));
        let forms = [
            ("(1 << 4)", ["i32 = 16", "i32 = 8"]),
            ("sizeof(long)", ["usize = size_of::<c_long>()", "usize = 8"]),
            ("0.5", ["f64 = 0.5", "f64 = 0.25"]),
            ("\"a b\"", ["&[u8; 4] = b\"a b\\0\"", "&[u8; 4] = b\"a c\\0\""]),
            ("{ 7 }", ["always = always { a: 7 }", "always = always { a: 6 }"]),
            ("(-1)", ["i32 = -1", "u32 = u32::MAX"]),
        ];
        let (c, rust) = forms[self.random.usize(..forms.len())];
        self.c += &format!("#define {c_name} {c}\n");
        let rust = rust[usize::from(self.is_fault())];
        self.rust += &format!("pub const {name}: {rust};\n");
    }

    fn variable(&mut self, n: usize) {
        let (c_name, name) = self.names(format!("state{n}"), format!("state{n}"));
        let (c, rust) = self.ty();
        let mutability = if self.is_fault() { "" } else { "mut" };
        self.c += &format!("extern {c} {c_name};\n");
        self.rust += &format!("extern \"C\" {{ pub static {mutability} {name}: {rust}; }}\n");
    }

    fn alias(&mut self, n: usize) {
        let (c_name, name) = self.names(format!("alias{n}"), format!("alias{n}"));
        let (c, rust) = self.ty();
        self.c += &format!("typedef {c} {c_name};\n");
        self.rust += &format!("pub type {name} = {rust};\n");
        self.types.push((c_name, name));
    }

    fn settings(&mut self) -> String {
        let mut targets = [X86_64, I686, AARCH64, S390X, MINGW];
        self.random.shuffle(&mut targets);
        // A build's error names three targets at most.
        let targets = &targets[..self.random.usize(1..=3)];
        let mut text = format!("targets = {targets:?}\nrename = {{ {} }}\n", self.renames.join(", "));
        text += &format!("all = {}\n", !self.one_in(4));
        if self.one_in(6) {
            text += &format!("types = ['always', '{}']\n", self.any_record());
        }
        text += &self.rules();
        if self.one_in(3) {
            text += &format!("[package.metadata.target-layout.target.{}]\n{}", targets[0], self.rules());
        }
        text
    }

    fn any_record(&mut self) -> String {
        self.records[self.random.usize(..self.records.len())].clone()
    }

    /// The keys that add up when a target's table has them too.
    fn rules(&mut self) -> String {
        let mut lines = Vec::new();
        for key in ["strict = true", "deny-unmatched = true", "prefixes = ['lib_']"] {
            lines.extend(self.one_in(3).then(|| key.to_owned()));
        }
        for key in ["opaque", "c-is-prefix", "rust-is-prefix"] {
            lines.extend(self.one_in(5).then(|| format!("{key} = ['{}']", self.any_record())));
        }
        let item = self.items[self.random.usize(..self.items.len())].clone();
        let skips = [item, format!("{}.f0", self.any_record()), "call*".into()];
        let skipped = &skips[self.random.usize(..skips.len())];
        lines.extend(self.random.bool().then(|| format!("skip = {{ '{skipped}' = 'on purpose' }}")));
        lines.join("\n") + "\n"
    }
}

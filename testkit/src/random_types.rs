//! Seeded random types, each written in Rust and in C.

use fastrand::Rng;

/// Each scalar in Rust and in C.
const SCALARS: [(&str, &str); 20] = [
    ("u8", "__UINT8_TYPE__"),
    ("i8", "__INT8_TYPE__"),
    ("u16", "__UINT16_TYPE__"),
    ("i16", "__INT16_TYPE__"),
    ("u32", "__UINT32_TYPE__"),
    ("i32", "__INT32_TYPE__"),
    ("u64", "__UINT64_TYPE__"),
    ("i64", "__INT64_TYPE__"),
    ("u128", "unsigned __int128"),
    ("i128", "__int128"),
    ("usize", "__UINTPTR_TYPE__"),
    ("f32", "float"),
    ("f64", "double"),
    ("bool", "_Bool"),
    ("*const u8", "pointer"),
    ("extern \"C\" fn()", "function"),
    ("c_char", "char"),
    ("c_int", "int"),
    ("c_ulong", "unsigned long"),
    ("c_double", "double"),
];

/// What the C definitions need before them.
pub const C_PRELUDE: &str = "typedef const char *pointer; typedef void (*function)(void);\n";

/// Two enum values at the edges of each width, and past a 16- or 32-bit `isize`.
const ENUM_VALUES: [[i64; 2]; 12] = [
    [0, 1],
    [0, 255],
    [0, 256],
    [-1, 127],
    [-1, 128],
    [-129, 0],
    [-32768, 32767],
    [1, 65535],
    [1, 65536],
    [1, 0xFFFF_FFFF],
    [-2, 0x8000_0000],
    [1, 0x2_0000_0000],
];

/// A field's type, under any arrays.
#[derive(Clone, Copy, Debug)]
pub enum Element {
    /// Its Rust and C spellings.
    Scalar(&'static str, &'static str),
    /// An earlier definition.
    Defined(usize),
}

/// The field `f0`, `f1`, …
#[derive(Clone, Debug)]
pub struct Field {
    /// What it holds.
    pub element: Element,
    /// Array lengths, innermost first.
    pub lengths: Vec<u64>,
}

/// The type `T0`, `T1`, …
#[derive(Clone, Debug, Default)]
pub struct Definition {
    /// Its name.
    pub name: String,
    /// The values of an enum, which has no fields.
    pub values: Option<[i64; 2]>,
    /// It is a union.
    pub is_union: bool,
    /// `packed(N)`.
    pub pack: Option<u64>,
    /// `align(N)`.
    pub align: Option<u64>,
    /// Its fields.
    pub fields: Vec<Field>,
    /// It holds a 128-bit integer, which many C compilers lack.
    pub has_int128: bool,
    /// It holds an `f64`, which AVR's C lacks.
    pub has_f64: bool,
    /// A packed type may not hold it but through an array.
    holds_align: bool,
    is_empty: bool,
    size_bound: u64,
}

/// `count` definitions, each small enough for a 16-bit target.
pub fn generate(seed: u64, count: usize) -> Vec<Definition> {
    let mut rng = Rng::with_seed(seed);
    let mut all = Vec::new();
    for index in 0..count {
        let mut new = Definition { name: format!("T{index}"), size_bound: 64, ..Definition::default() };
        if rng.u8(..10) == 0 {
            new.values = rng.choice(ENUM_VALUES);
        } else {
            fill_record(&mut new, &all, &mut rng);
        }
        all.push(new);
    }
    all
}

fn fill_record(new: &mut Definition, earlier: &[Definition], rng: &mut Rng) {
    new.is_union = rng.u8(..5) == 0;
    match rng.u8(..6) {
        0 => new.pack = Some(1 << rng.u32(..5)),
        1 => (new.align, new.holds_align) = (Some(1 << rng.u32(..7)), true),
        _ => {}
    }
    new.is_empty = true;
    let count = if !new.is_union && rng.u8(..25) == 0 { 0 } else { rng.usize(1..7) };
    // Few kinds of scalar make types that many targets agree on.
    let scalars = &SCALARS[..if rng.bool() { SCALARS.len() } else { rng.usize(1..9) }];
    for _ in 0..count {
        let inner = rng
            .choice(earlier.iter().enumerate())
            .filter(|(_, inner)| inner.size_bound < 600 && rng.u8(..5) < 2);
        let (rust, c) = scalars[rng.usize(..scalars.len())];
        let mut lengths: Vec<u64> = (0..rng.usize(..8).saturating_sub(5)).map(|_| rng.u64(..4)).collect();
        let (element, size) = match inner {
            // clang refuses arrays of empty structs on MSVC targets.
            Some((index, inner)) if !(inner.is_empty && inner.holds_align && new.pack.is_some()) => {
                if inner.is_empty {
                    lengths.clear();
                } else if inner.holds_align && new.pack.is_some() && lengths.is_empty() {
                    lengths.push(1);
                }
                new.holds_align |= inner.holds_align;
                new.has_int128 |= inner.has_int128;
                new.has_f64 |= inner.has_f64;
                new.is_empty &= inner.is_empty || lengths.contains(&0);
                (Element::Defined(index), inner.size_bound)
            }
            _ => {
                new.has_int128 |= rust.ends_with("128");
                new.has_f64 |= rust == "f64";
                new.is_empty &= lengths.contains(&0);
                (Element::Scalar(rust, c), 16)
            }
        };
        new.size_bound += 64 + size * lengths.iter().product::<u64>();
        new.fields.push(Field { element, lengths });
    }
}

impl Definition {
    /// The Rust item, on one line and with no derives.
    pub fn rust(&self) -> String {
        let name = &self.name;
        if let Some([a, b]) = self.values {
            return format!("#[repr(C)] pub enum {name} {{ A = {a}, B = {b} }}");
        }
        let field = |(index, field): (usize, &Field)| {
            let element = match field.element {
                Element::Scalar(rust, _) => rust.to_owned(),
                Element::Defined(index) => format!("T{index}"),
            };
            format!(
                "pub f{index}: {},",
                field.lengths.iter().fold(element, |ty, len| format!("[{ty}; {len}]"))
            )
        };
        let fields: String = self.fields.iter().enumerate().map(field).collect();
        let hint = self.pack.map(|n| format!("packed({n})")).or(self.align.map(|n| format!("align({n})")));
        format!("#[repr(C, {})] pub {} {name} {{ {fields} }}", hint.unwrap_or_default(), self.keyword())
    }

    /// The C typedef.
    pub fn c(&self) -> String {
        let name = &self.name;
        if let Some([a, b]) = self.values {
            return format!("typedef enum {{ {name}_A = {a}, {name}_B = {b} }} {name};\n");
        }
        let field = |(index, field): (usize, &Field)| {
            let lengths: String = field.lengths.iter().rev().map(|len| format!("[{len}]")).collect();
            match field.element {
                Element::Scalar(_, c) => format!("{c} f{index}{lengths};"),
                Element::Defined(inner) => format!("T{inner} f{index}{lengths};"),
            }
        };
        let fields: String = self.fields.iter().enumerate().map(field).collect();
        let aligned = self.align.map(|n| format!("__attribute__((aligned({n})))")).unwrap_or_default();
        let typedef = format!("typedef {} {aligned} {{ {fields} }} {name};\n", self.keyword());
        self.pack
            .map_or(typedef.clone(), |n| format!("#pragma pack(push, {n})\n{typedef}#pragma pack(pop)\n"))
    }

    /// The names of its fields.
    pub fn field_names(&self) -> Vec<String> {
        (0..self.fields.len()).map(|index| format!("f{index}")).collect()
    }

    fn keyword(&self) -> &'static str {
        if self.is_union { "union" } else { "struct" }
    }
}

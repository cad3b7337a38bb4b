//! Seeded random structs that have one layout on every target, in Rust and in C.
//!
//! Each field lies at a multiple of its element's size, the last one pads the struct to a multiple
//! of eight bytes, and there are no pointers.

use std::fmt::Write;

/// Rust's name, C's name, and the size.
type Scalar = (&'static str, &'static str, u64);

const SCALARS: [Scalar; 10] = [
    ("u8", "uint8_t", 1),
    ("i8", "int8_t", 1),
    ("u16", "uint16_t", 2),
    ("i16", "int16_t", 2),
    ("u32", "uint32_t", 4),
    ("i32", "int32_t", 4),
    ("f32", "float", 4),
    ("u64", "uint64_t", 8),
    ("i64", "int64_t", 8),
    ("f64", "double", 8),
];

#[derive(Clone, Copy)]
pub struct Plan {
    pub structs: usize,
    /// In each struct.
    pub fields: usize,
    pub nesting: Nesting,
    /// The size of the widest scalar.
    pub widest: u64,
}

#[derive(Clone, Copy)]
pub enum Nesting {
    /// One struct in five holds an earlier one.
    OneInFive,
    /// Each holds the one before, in chains of this many.
    Chains(usize),
}

enum Field {
    Scalar(Scalar),
    Array(Scalar, u64),
    Struct(usize),
}

impl Plan {
    pub const TYPICAL: Self = Self { structs: 1_000, fields: 8, nesting: Nesting::OneInFive, widest: 8 };

    /// The structs in Rust, each under `attributes`.
    pub fn rust(self, attributes: &str) -> String {
        self.render(&format!("{attributes}#[repr(C)]\npub struct"), "}", |name, field| match field {
            Field::Scalar((ty, ..)) => format!("pub {name}: {ty},"),
            Field::Array((ty, ..), len) => format!("pub {name}: [{ty}; {len}],"),
            Field::Struct(index) => format!("pub {name}: S{index},"),
        })
    }

    /// The structs in Rust, with the derive and these targets.
    pub fn derived(self, targets: &[&str]) -> String {
        let keys: Vec<_> = targets.iter().map(|target| format!("target = {target:?}")).collect();
        let attributes = format!("#[derive(TargetLayout)]\n#[layout({})]\n", keys.join(", "));
        format!("use target_layout::TargetLayout;\n\n{}", self.rust(&attributes))
    }

    pub fn header(self) -> String {
        let structs = self.render("struct", "};", |name, field| match field {
            Field::Scalar((_, ty, _)) => format!("{ty} {name};"),
            Field::Array((_, ty, _), len) => format!("{ty} {name}[{len}];"),
            Field::Struct(index) => format!("struct S{index} {name};"),
        });
        format!("#include <stdint.h>\n\n{structs}")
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
        // Counted from the end of the nested struct, which is a multiple of eight.
        let mut offset = 0u64;
        while fields.len() + 1 < self.fields {
            let scalar @ (.., size) = SCALARS[random.usize(..SCALARS.len())];
            if size <= self.widest && offset.is_multiple_of(size) {
                let len = (random.u8(..8) == 0).then(|| random.u64(2..=16));
                fields.push(len.map_or(Field::Scalar(scalar), |len| Field::Array(scalar, len)));
                offset += size * len.unwrap_or(1);
            }
        }
        fields.push(Field::Array(SCALARS[0], 8 - offset % 8));
        fields
    }
}

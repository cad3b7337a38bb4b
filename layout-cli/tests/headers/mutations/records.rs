//! Random C records, their Rust mirrors, and the source of both.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
    Pointer,
    /// Bit-fields in C, and their storage in Rust.
    Bits,
}

/// Each in Rust and in C.
pub const SCALARS: [(&str, &str, Class); 12] = [
    ("u8", "unsigned char", Class::Unsigned),
    ("i8", "signed char", Class::Signed),
    ("u16", "unsigned short", Class::Unsigned),
    ("i16", "short", Class::Signed),
    ("u32", "unsigned", Class::Unsigned),
    ("i32", "int", Class::Signed),
    ("u64", "unsigned long long", Class::Unsigned),
    ("i64", "long long", Class::Signed),
    ("usize", "__UINTPTR_TYPE__", Class::Unsigned),
    ("f32", "float", Class::Float),
    ("f64", "double", Class::Float),
    ("*mut u8", "void *", Class::Pointer),
];

#[derive(Clone)]
pub enum Ty {
    /// An index into [`SCALARS`].
    Scalar(usize),
    /// The same, in a newtype in Rust.
    Wrapped(usize),
    /// Two bit-fields that fill 32 bits. The first is too wide to share a unit with what precedes it.
    Bits,
    /// A length of 0 is a flexible array.
    Array(Box<Ty>, u64),
    Record(Record),
}

#[derive(Clone)]
pub struct Record {
    /// The same on both sides.
    pub tag: String,
    pub is_union: bool,
    pub is_packed: bool,
    /// An anonymous member in C, which has a name of no meaning in Rust.
    pub is_anonymous: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Ty,
}

/// Gives names of every style, none of which is like an earlier one.
pub struct Names(Vec<String>);

impl Names {
    pub fn new(random: &mut Rng) -> Self {
        let firsts = ["left", "bytes", "x", "dw", "st", "cell", "n", "max", "key", "io"];
        let seconds = [
            "padding", "reserved", "spare", "unused", "pad", "count", "len", "flags", "data", "id1", "mode",
            "time",
        ];
        let mut names: Vec<_> =
            firsts.iter().flat_map(|first| seconds.map(|second| format!("{first} {second}"))).collect();
        names.extend(["size", "next", "kind", "touchpad", "value", "name"].map(String::from));
        random.shuffle(&mut names);
        Self(names)
    }

    /// Words with spaces between them.
    fn words(&mut self) -> String {
        self.0.pop().unwrap()
    }

    pub fn fresh(&mut self, random: &mut Rng) -> String {
        styled(&self.words(), random)
    }

    /// A name that is only a word for padding.
    pub fn filler(&mut self, random: &mut Rng) -> String {
        self.words();
        format!(
            "{}{}",
            random.choice(["pad", "__pad", "_reserved", "Reserved", "unused_"]).unwrap(),
            self.0.len()
        )
    }
}

fn styled(words: &str, random: &mut Rng) -> String {
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    let (first, rest) =
        words.split_once(' ').map_or((words, String::new()), |(first, rest)| (first, capital(rest)));
    match random.u8(..12) {
        0..5 => words.replace(' ', "_"),
        5..8 => format!("{first}{rest}"),
        8 => format!("{}{rest}", capital(first)),
        9 => words.replace(' ', "_").to_uppercase(),
        10 => format!("_{}", words.replace(' ', "_")),
        _ => format!("__{}", words.replace(' ', "_")),
    }
}

pub fn scalar(random: &mut Rng) -> Ty {
    Ty::Scalar(random.usize(..SCALARS.len()))
}

/// A C record and its mirror.
pub fn mirrored(tag: String, depth: u32, names: &mut Names, random: &mut Rng) -> [Record; 2] {
    let is_union = random.u8(..6) == 0;
    let mut both = [(); 2].map(|()| Record {
        tag: tag.clone(),
        is_union,
        is_packed: false,
        is_anonymous: false,
        fields: Vec::new(),
    });
    let count = random.usize(1..if depth == 0 { 7 } else { 4 });
    for index in 0..count {
        let words = names.words();
        let c_name = styled(&words, random);
        let mut rust_name = match random.u8(..8) {
            0..4 => c_name.clone(),
            4..6 => styled(&words, random),
            _ => names.fresh(random),
        };
        let array = |element: Ty, len| Ty::Array(Box::new(element), len);
        let mut c_name = c_name;
        let element = scalar(random);
        let len = random.u64(2..6);
        let types = match random.u8(..20) {
            0..3 => [(); 2].map(|()| array(element.clone(), len)),
            3 => [(); 2].map(|()| array(array(element.clone(), len), 2)),
            4..6 if depth < 2 => mirrored(format!("{tag}x{index}"), depth + 1, names, random).map(Ty::Record),
            6 if depth < 2 => {
                mirrored(format!("{tag}x{index}"), 2, names, random).map(|it| array(Ty::Record(it), 2))
            }
            7 if depth < 2 => {
                rust_name =
                    format!("{}{}", random.choice(["anon", "__bindgen_anon_"]).unwrap(), names.0.len());
                let inner = mirrored(format!("{tag}x{index}"), depth + 1, names, random);
                inner.map(|it| Ty::Record(Record { is_anonymous: true, ..it }))
            }
            8 if !is_union => {
                rust_name = format!("_bitfield_{}", names.0.len());
                [Ty::Bits, Ty::Bits]
            }
            9 => {
                c_name = names.filler(random);
                rust_name = if random.bool() { c_name.clone() } else { names.filler(random) };
                [(); 2].map(|()| array(Ty::Scalar(0), len))
            }
            10 => {
                let index = random.usize(..SCALARS.len());
                [Ty::Scalar(index), Ty::Wrapped(index)]
            }
            11..15 if depth == 0 && !is_union && index > 0 && index + 1 == count => {
                [(); 2].map(|()| array(element.clone(), 0))
            }
            _ => [element.clone(), element],
        };
        for ((record, name), ty) in both.iter_mut().zip([c_name, rust_name]).zip(types) {
            record.fields.push(Field { name, ty });
        }
    }
    both
}

impl Ty {
    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Record(record) => Some(record),
            Self::Array(element, _) => element.record(),
            _ => None,
        }
    }

    pub fn record_mut(&mut self) -> Option<&mut Record> {
        match self {
            Self::Record(record) => Some(record),
            Self::Array(element, _) => element.record_mut(),
            _ => None,
        }
    }

    pub fn is_flexible(&self) -> bool {
        matches!(self, Self::Array(_, 0))
    }

    fn in_rust(&self) -> String {
        match self {
            Self::Scalar(index) => SCALARS[*index].0.into(),
            Self::Wrapped(index) => format!("Newtype{index}"),
            Self::Bits => "u32".into(),
            Self::Array(element, len) => format!("[{}; {len}]", element.in_rust()),
            Self::Record(record) => record.tag.clone(),
        }
    }

    fn in_c(&self, name: &str) -> String {
        match self {
            Self::Scalar(index) | Self::Wrapped(index) => format!("{} {name};", SCALARS[*index].1),
            Self::Bits => format!("unsigned {name} : 27, {name}_rest : 5;"),
            Self::Array(element, 0) => element.in_c(&format!("{name}[]")),
            Self::Array(element, len) => element.in_c(&format!("{name}[{len}]")),
            Self::Record(record) if record.is_anonymous => record.c_definition(""),
            Self::Record(record) => format!("{} {} {name};", record.keyword(), record.tag),
        }
    }
}

impl Record {
    pub fn keyword(&self) -> &'static str {
        if self.is_union { "union" } else { "struct" }
    }

    /// The records that it holds, and then itself.
    pub fn all(&self) -> Vec<&Self> {
        let held = self.fields.iter().filter_map(|field| field.ty.record()).flat_map(Self::all);
        held.chain([self]).collect()
    }

    fn c_definition(&self, tag: &str) -> String {
        let fields: Vec<_> = self.fields.iter().map(|field| field.ty.in_c(&field.name)).collect();
        let packed = if self.is_packed { "__attribute__((packed)) " } else { "" };
        format!("{} {packed}{tag} {{ {} }};", self.keyword(), fields.join(" "))
    }

    /// One line.
    pub fn c_source(&self) -> String {
        self.all().iter().filter(|it| !it.is_anonymous).map(|it| it.c_definition(&it.tag)).collect()
    }

    /// One line, with attributes for the records that it holds, and for itself.
    pub fn rust_source(&self, on_held: &str, on_self: &str) -> String {
        let definition = |record: &Self| {
            let fields: String =
                record.fields.iter().map(|it| format!("pub {}: {}, ", it.name, it.ty.in_rust())).collect();
            let attributes = if record.tag == self.tag { on_self } else { on_held };
            let packed = if record.is_packed { ", packed" } else { "" };
            format!("{attributes} #[repr(C{packed})] pub {} {} {{ {fields}}} ", record.keyword(), record.tag)
        };
        self.all().into_iter().map(definition).collect()
    }
}

/// One line that defines what [`Ty::Wrapped`] refers to.
pub fn newtypes(attributes: &str) -> String {
    let newtype = |(index, (rust, ..)): (usize, &(&str, _, _))| {
        format!("{attributes} #[repr(transparent)] pub struct Newtype{index}({rust}); ")
    };
    SCALARS.iter().enumerate().map(newtype).collect()
}

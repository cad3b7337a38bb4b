//! The types that tests pass by value, in C and in Rust.

use fastrand::Rng;

pub const SCALARS: [[&str; 2]; 13] = [
    ["unsigned char", "u8"],
    ["signed char", "i8"],
    ["__UINT16_TYPE__", "u16"],
    ["__INT16_TYPE__", "i16"],
    ["__UINT32_TYPE__", "u32"],
    ["__INT32_TYPE__", "i32"],
    ["__UINT64_TYPE__", "u64"],
    ["__INT64_TYPE__", "i64"],
    ["float", "f32"],
    ["double", "f64"],
    ["void *", "*mut u8"],
    ["__UINTPTR_TYPE__", "usize"],
    ["_Bool", "bool"],
];

#[derive(Clone)]
pub enum Ty {
    Scalar(usize),
    Array(Box<Ty>, usize),
    /// `struct`, `union`, `packed`, `aligned`, or in Rust, `transparent`.
    Record(&'static str, Vec<Ty>),
}

impl Ty {
    /// `{u8 [2]f32}` is a struct, `<u8 ptr>` a union, and `!{u8}` a struct aligned to 8.
    pub fn parse(text: &mut &str) -> Self {
        let groups = [("{", '}', "struct"), ("<", '>', "union"), ("!{", '}', "aligned")];
        if let Some((open, close, keyword)) = groups.into_iter().find(|(open, ..)| text.starts_with(open)) {
            let mut members = Vec::new();
            *text = &text[open.len()..];
            while !text.starts_with(close) {
                members.push(Self::parse(text));
                *text = text.trim_start();
            }
            *text = &text[1..];
            return Self::Record(keyword, members);
        }
        if let Some((len, rest)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            *text = rest;
            return Self::Array(Self::parse(text).into(), len.parse().unwrap());
        }
        let name;
        (name, *text) = text.split_at(text.find([' ', '}', '>']).unwrap_or(text.len()));
        Self::Scalar(SCALARS.iter().position(|[_, rust]| *rust == name.replace("ptr", "*mut u8")).unwrap())
    }

    pub fn scalar(rng: &mut Rng) -> Self {
        Self::Scalar(if rng.u8(..4) == 0 { rng.usize(8..10) } else { rng.usize(..SCALARS.len()) })
    }

    pub fn random(rng: &mut Rng, depth: u32) -> Self {
        if depth == 0 || rng.u8(..3) < 3 - depth as u8 {
            return Self::scalar(rng);
        }
        let member = |rng: &mut Rng| match rng.u8(..6) {
            0 => Self::Array(Self::scalar(rng).into(), [0, 1, 1, 2, 2, 3][rng.usize(..6)]),
            _ => Self::random(rng, depth - 1),
        };
        let keyword = match (rng.u8(..10), depth) {
            (0 | 1, _) => "union",
            (2, 2) => "packed",
            (3, 2) => "aligned",
            _ => "struct",
        };
        Self::Record(keyword, (0..rng.usize(1..4)).map(|_| member(rng)).collect())
    }

    /// Most of these keep the bytes, which is when a call can go wrong unseen.
    pub fn mutated(&self, rng: &mut Rng) -> Self {
        match (self.clone(), rng.u8(..5)) {
            (Self::Record(keyword, mut members), 0..3) => {
                let at = rng.usize(..members.len());
                members[at] = members[at].mutated(rng);
                Self::Record(keyword, members)
            }
            (Self::Record(_, members), 3) if !matches!(members[0], Self::Array(..)) => members[0].clone(),
            (Self::Record(_, members), _) => {
                Self::Record(if rng.bool() { "union" } else { "struct" }, members)
            }
            (Self::Array(element, len), _) => Self::Record("struct", vec![*element; len]),
            (Self::Scalar(index), 0) => Self::Scalar((index ^ 1) % SCALARS.len()),
            (Self::Scalar(_), 1) => Self::scalar(rng),
            (scalar, 2) => Self::Record("transparent", vec![scalar]),
            (scalar, _) => Self::Record("struct", vec![scalar]),
        }
    }

    /// How C (side 0) or Rust writes it, having added its definitions under `name`.
    pub fn write(&self, side: usize, name: &str, out: &mut String) -> String {
        match self {
            Self::Scalar(index) => SCALARS[*index][side].into(),
            Self::Array(element, len) if side == 0 => {
                format!("__typeof__({}[{len}])", element.write(side, name, out))
            }
            Self::Array(element, len) => format!("[{}; {len}]", element.write(side, name, out)),
            Self::Record(keyword, members) => {
                let member =
                    |(at, member): (usize, &Self)| match member.write(side, &format!("{name}x{at}"), out) {
                        ty if side == 0 => format!("{ty} f{at}; "),
                        ty => format!("f{at}: {ty}, "),
                    };
                let body: String = members.iter().enumerate().map(member).collect();
                *out += &match (side, *keyword) {
                    (0, "packed" | "aligned") => format!(
                        "typedef struct __attribute__(({})) {{ {body}}} {name};\n",
                        keyword.replace("aligned", "aligned(8)")
                    ),
                    (_, "packed" | "aligned") => {
                        let hint = keyword.replace("aligned", "align(8)");
                        format!("#[repr(C, {hint})] struct {name} {{ {body}}} impl Copy for {name} {{}}\n")
                    }
                    (0, _) => format!("typedef {keyword} {{ {body}}} {name};\n"),
                    (_, "transparent") => {
                        format!("#[repr(transparent)] struct {name} {{ {body}}} impl Copy for {name} {{}}\n")
                    }
                    _ => format!("#[repr(C)] {keyword} {name} {{ {body}}} impl Copy for {name} {{}}\n"),
                };
                name.into()
            }
        }
    }

    pub fn scalars(&self, path: String) -> Vec<String> {
        match self {
            Self::Scalar(_) => vec![path],
            Self::Array(_, 0) => Vec::new(),
            Self::Array(_, len) => vec![format!("{path}[0]"), format!("{path}[{}]", len - 1)],
            Self::Record(_, members) => {
                members.iter().enumerate().flat_map(|(at, it)| it.scalars(format!("{path}.f{at}"))).collect()
            }
        }
    }
}

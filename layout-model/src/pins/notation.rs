//! Forms and values as words with spaces between them. `docs/interface.md` has the grammar.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use layout_check::derived::mix;
use layout_core::Bits;

use super::SCALARS;
use super::entries::scalar;
use super::syntax::number;
use crate::interface::{
    Form, FormId, FormKind, Grouping, Interface, Number, Part, Signature, TextEnd, Value,
};
use crate::limits::C_NESTING;
use crate::{BitField, Unresolved, UnresolvedKind, Variant};

/// A longer form is written once, in an entry of its own.
const LONGEST_IN_PLACE: usize = 200;

const GROUPINGS: [(&str, Grouping); 3] = [
    ("struct", Grouping::Struct),
    ("union", Grouping::Union),
    ("transparent-union", Grouping::TransparentUnion),
];

/// Text with `%XX` for what a pin file's strings cannot hold, and for each of `also`.
pub(super) fn escaped(text: &[u8], also: &str) -> String {
    let mut out = String::new();
    for &byte in text {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\' | b'%') && !also.as_bytes().contains(&byte) => {
                out.push(byte.into())
            }
            _ => drop(write!(out, "%{byte:02X}")),
        }
    }
    out
}

fn unescaped_bytes(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

pub(super) fn unescaped(text: &str) -> Option<String> {
    String::from_utf8(unescaped_bytes(text)?).ok()
}

/// Text as one word. `-` is the empty one.
fn word(text: &str) -> String {
    if text.is_empty() { "-".into() } else { escaped(text.as_bytes(), " -{}") }
}

pub(super) struct Writer<'a> {
    interface: &'a Interface,
    written: HashMap<FormId, String>,
    ids: HashSet<String>,
    /// The named forms that have been referred to, and wait to be written.
    pending: Vec<(String, FormId)>,
    /// Each one's id, names and text.
    entries: Vec<(String, &'a [String], String)>,
}

impl<'a> Writer<'a> {
    pub fn new(interface: &'a Interface) -> Self {
        Self {
            interface,
            written: HashMap::new(),
            ids: HashSet::new(),
            pending: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// The entries that the forms so far refer to.
    pub fn finish(mut self) -> Vec<(String, &'a [String], String)> {
        while let Some((id, form)) = self.pending.pop() {
            let text = self.whole(form, 0);
            self.entries.push((id, &self.interface[form].names, text));
        }
        self.entries
    }

    pub fn form(&mut self, form: FormId, depth: usize) -> String {
        if let Some(known) = self.written.get(&form) {
            return known.clone();
        }
        if depth > C_NESTING {
            return format!("unknown {}", word(&format!("it nests more than {C_NESTING} types deep")));
        }
        let text = if let Some(name) = self.interface[form].names.first() {
            let mut id = word(name);
            while !self.ids.insert(id.clone()) {
                id = format!("{}~{}", word(name), self.ids.len());
            }
            self.pending.push((id.clone(), form));
            format!("@{id}")
        } else {
            let text = self.whole(form, depth + 1);
            let id = format!("~{:016x}", text.bytes().fold(0, |hash, byte| mix(hash, byte.into())));
            if text.len() > LONGEST_IN_PLACE && self.ids.insert(id.clone()) {
                self.entries.push((id.clone(), &[], text.clone()));
            }
            if text.len() > LONGEST_IN_PLACE { format!("@{id}") } else { text }
        };
        self.written.insert(form, text.clone());
        text
    }

    fn whole(&mut self, id: FormId, depth: usize) -> String {
        let form = &self.interface[id];
        let sized = |name: &str| match form.align == form.size {
            true => format!("{name}{}", form.size * 8),
            false => format!("{name}{}/{}", form.size * 8, form.align),
        };
        match &form.kind {
            FormKind::Void | FormKind::Never => "void".into(),
            FormKind::Scalar(kind) => {
                sized(SCALARS.iter().find(|(_, own)| own == kind).map_or("opaque", |(name, _)| name))
            }
            FormKind::Pointer { to, is_const } => {
                format!("{} {}{}", sized("ptr"), if *is_const { "const " } else { "" }, self.form(*to, depth))
            }
            FormKind::Array { element, len } => {
                format!("array {len} {} {}", form.align, self.form(*element, depth))
            }
            FormKind::Enum { is_signed, variants } => {
                let variants: String =
                    variants.iter().map(|it| format!("{} {} ", word(&it.name), it.value)).collect();
                format!("enum {} {{ {variants}}}", sized(if *is_signed { "i" } else { "u" }))
            }
            FormKind::Record { grouping, parts } => {
                let part = |part: &Part| {
                    let bits = part
                        .bits
                        .map(|it| format!(":{}:{}", it.offset.get() % 8, it.width))
                        .unwrap_or_default();
                    format!("{} {}{bits} {} ", word(&part.name), part.offset, self.form(part.form, depth))
                };
                let parts: String = parts.iter().map(part).collect();
                let aligned = if form.asks_alignment { "aligned " } else { "" };
                format!(
                    "{} {aligned}{} {} {{ {parts}}}",
                    GROUPINGS[*grouping as usize].0, form.size, form.align
                )
            }
            FormKind::Function(signature) => {
                let mut words = vec!["fn".into(), word(&signature.convention), "(".into()];
                words.extend(signature.parameters.iter().map(|&parameter| self.form(parameter, depth)));
                let marks = [
                    (signature.is_variadic, "..."),
                    (!signature.has_prototype, "?"),
                    (true, ")"),
                    (signature.never_returns, "noreturn"),
                ];
                words.extend(marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark.into()));
                words.push(self.form(signature.result, depth));
                words.join(" ")
            }
            FormKind::Opaque(cause) => {
                format!(
                    "{} {}",
                    if form.doubt().is_some() { "unknown" } else { "incomplete" },
                    word(&cause.reason)
                )
            }
        }
    }
}

/// Reads forms into an interface. Nothing is known yet of the entries that they refer to.
pub(super) struct Reader<'r, 'a> {
    pub interface: &'r mut Interface,
    pub ids: &'r HashMap<&'a str, FormId>,
    pub words: std::iter::Peekable<std::str::Split<'a, char>>,
}

impl Reader<'_, '_> {
    fn eat(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }

    fn text(&mut self) -> Option<String> {
        unescaped(self.words.next().map(|word| if word == "-" { "" } else { word })?)
    }

    fn number(&mut self) -> Option<u64> {
        number(self.words.next()?)
    }

    pub fn id(&mut self, depth: usize) -> Option<FormId> {
        if let Some(reference) = self.words.next_if(|word| word.starts_with('@')) {
            return self.ids.get(&reference[1..]).copied();
        }
        let form = self.form(depth + 1)?;
        Some(self.interface.add(form))
    }

    /// An array's size is left for when its element's is known.
    pub fn form(&mut self, depth: usize) -> Option<Form> {
        let first = self.words.next().filter(|_| depth <= 2 * C_NESTING)?;
        let sized = |word: &str| {
            let (name, align) =
                word.split_once('/').map_or((word, None), |(name, align)| (name, Some(align)));
            let (kind, size) = scalar(name)?;
            Some(Form {
                size,
                align: align.map_or(Some(size), number)?,
                ..Form::bare(FormKind::Scalar(kind))
            })
        };
        Some(match (first, GROUPINGS.iter().find(|(name, _)| *name == first)) {
            ("void", _) => Form::bare(FormKind::Void),
            ("unknown" | "incomplete", _) => {
                let kind =
                    if first == "unknown" { UnresolvedKind::Unknown } else { UnresolvedKind::Incomplete };
                Form::bare(FormKind::Opaque(Unresolved {
                    kind,
                    reason: self.text()?,
                    field: None,
                    place: None,
                }))
            }
            ("array", _) => {
                let (len, align) = (self.number()?, self.number()?);
                Form { align, ..Form::bare(FormKind::Array { element: self.id(depth)?, len }) }
            }
            ("enum", _) => {
                let (tag, mut variants) = (self.words.next().filter(|_| self.eat("{"))?, Vec::new());
                while !self.eat("}") {
                    variants.push(Variant { name: self.text()?, value: self.words.next()?.parse().ok()? });
                }
                Form { kind: FormKind::Enum { is_signed: tag.starts_with('i'), variants }, ..sized(tag)? }
            }
            ("fn", _) => Form::bare(FormKind::Function(self.signature(depth)?)),
            (_, Some(&(_, grouping))) => {
                let asks_alignment = self.eat("aligned");
                let (size, align, mut parts) =
                    (self.number()?, self.number().filter(|_| self.eat("{"))?, Vec::new());
                while !self.eat("}") {
                    parts.push(self.part(depth)?);
                }
                Form { size, align, asks_alignment, ..Form::bare(FormKind::Record { grouping, parts }) }
            }
            _ if first.starts_with("ptr") => Form {
                kind: FormKind::Pointer { is_const: self.eat("const"), to: self.id(depth)? },
                ..sized(first)?
            },
            _ => sized(first)?,
        })
    }

    fn part(&mut self, depth: usize) -> Option<Part> {
        let name = self.text()?;
        let (offset, bits) = match self.words.next()?.split(':').map(number).collect::<Option<Vec<_>>>()?[..]
        {
            [offset] => (offset, None),
            [offset, bit @ 0..8, width @ (1..)] => {
                (offset, Some(BitField { offset: Bits::new(8 * offset + bit), width: Bits::new(width) }))
            }
            _ => return None,
        };
        Some(Part {
            name,
            offset,
            bits,
            form: self.id(depth)?,
            written: String::new(),
            place: None,
            is_skipped: false,
        })
    }

    fn signature(&mut self, depth: usize) -> Option<Signature> {
        let (convention, mut parameters) = (self.text().filter(|_| self.eat("("))?, Vec::new());
        while !matches!(*self.words.peek()?, "..." | "?" | ")") {
            parameters.push(self.id(depth)?);
        }
        let (is_variadic, has_prototype) = (self.eat("..."), !self.eat("?"));
        let never_returns = self.eat(")").then(|| self.eat("noreturn"))?;
        Some(Signature {
            convention,
            parameters,
            result: self.id(depth)?,
            is_variadic,
            has_prototype,
            never_returns,
        })
    }
}

pub(super) fn write_value(value: &Value) -> String {
    match value {
        Value::Integer { number, radix } => {
            format!("{}{} {}", if number.is_signed { 'i' } else { 'u' }, number.size * 8, number.show(*radix))
        }
        Value::Float(value, size) => format!("f{} {value:?}", size * 8),
        Value::Text { units, width: 1, .. } => {
            format!("text8 {}", escaped(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>(), ""))
        }
        Value::Text { units, width, .. } => {
            format!(
                "text{} {}",
                width * 8,
                units.iter().map(|unit| format!("{unit:x} ")).collect::<String>().trim_end()
            )
        }
        Value::Bytes(bytes) => format!(
            "bytes {}",
            bytes.iter().map(|byte| format!("{byte:02x} ")).collect::<String>().trim_end()
        ),
    }
}

pub(super) fn read_value(text: &str) -> Option<Value> {
    let (ty, rest) = text.split_once(' ')?;
    let (kind, bits) = ty.split_at(ty.find(|it: char| it.is_ascii_digit()).unwrap_or(ty.len()));
    let (size, words) = (number(bits).map(|bits| bits / 8), rest.split_whitespace());
    Some(match (kind, size) {
        ("bytes", None) => {
            Value::Bytes(words.map(|it| u8::from_str_radix(it, 16).ok()).collect::<Option<_>>()?)
        }
        ("text", Some(1)) => Value::Text {
            units: unescaped_bytes(rest)?.into_iter().map(u32::from).collect(),
            width: 1,
            end: TextEnd::Plain,
        },
        ("text", Some(width @ (2 | 4))) => Value::Text {
            units: words.map(|it| u32::from_str_radix(it, 16).ok()).collect::<Option<_>>()?,
            width,
            end: TextEnd::Plain,
        },
        ("f", Some(size)) => Value::Float(rest.parse().ok()?, size),
        ("i" | "u", Some(size @ 1..=16)) => {
            let digits = rest.strip_prefix('-').unwrap_or(rest);
            let (radix, skipped) = match digits.as_bytes() {
                [b'0', b'x', ..] => (16, 2),
                [b'0', b'b', ..] => (2, 2),
                [b'0', _, ..] => (8, 1),
                _ => (10, 0),
            };
            let bits = u128::from_str_radix(&digits[skipped..], radix).ok()?;
            let number =
                Number::new(if digits == rest { bits } else { bits.wrapping_neg() }, size, kind == "i");
            Some(Value::Integer { number, radix }).filter(|_| number.show(radix) == rest)?
        }
        _ => return None,
    })
}

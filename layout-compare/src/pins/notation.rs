//! Forms and values as words with spaces between them. `docs/interface.md` has the grammar.

use std::collections::HashMap;

use layout_core::Bits;

use super::entries::scalar;
use super::syntax::number;
use layout_model::interface::{
    Form, FormId, FormKind, Grouping, Interface, Number, Part, Signature, TextEnd, Value,
};
use layout_model::limits::C_NESTING;
use layout_model::{BitField, Unresolved, UnresolvedKind, Variant};

pub(super) const GROUPINGS: [(&str, Grouping); 3] = [
    ("struct", Grouping::Struct),
    ("union", Grouping::Union),
    ("transparent-union", Grouping::TransparentUnion),
];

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
                let len = self.number()?;
                let align = self.number()?;
                Form { align, ..Form::bare(FormKind::Array { element: self.id(depth)?, len }) }
            }
            ("enum", _) => {
                let tag = self.words.next().filter(|_| self.eat("{"))?;
                let mut variants = Vec::new();
                while !self.eat("}") {
                    variants.push(Variant { name: self.text()?, value: self.words.next()?.parse().ok()? });
                }
                Form { kind: FormKind::Enum { is_signed: tag.starts_with('i'), variants }, ..sized(tag)? }
            }
            ("fn", _) => Form::bare(FormKind::Function(self.signature(depth)?)),
            (_, Some(&(_, grouping))) => {
                let asks_alignment = self.eat("aligned");
                let size = self.number()?;
                let align = self.number().filter(|_| self.eat("{"))?;
                let mut parts = Vec::new();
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
        let convention = self.text().filter(|_| self.eat("("))?;
        let mut parameters = Vec::new();
        while !matches!(*self.words.peek()?, "..." | "?" | ")") {
            parameters.push(self.id(depth)?);
        }
        let is_variadic = self.eat("...");
        let has_prototype = !self.eat("?");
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

pub(super) fn read_value(text: &str) -> Option<Value> {
    let (ty, rest) = text.split_once(' ')?;
    let (kind, bits) = ty.split_at(ty.find(|it: char| it.is_ascii_digit()).unwrap_or(ty.len()));
    let size = number(bits).map(|bits| bits / 8);
    let words = rest.split_whitespace();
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

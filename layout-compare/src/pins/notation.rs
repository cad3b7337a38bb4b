//! Reads a `type`, which is written much as Rust writes one: `[*const struct frame; 4]`.

use layout_core::{Align, Size};
use layout_model::limits::C_NESTING;
use layout_model::{FloatType, LayoutKind, ScalarClass};

use super::PinError;
use super::entries::{Node, outline};
use super::escape::unescaped;
use super::syntax::number;

/// How each class of scalar is written. Its width in bits follows.
pub(super) const SCALARS: [(&str, ScalarClass); 14] = [
    ("i", ScalarClass::Signed),
    ("u", ScalarClass::Unsigned),
    ("f", ScalarClass::Float(FloatType::Plain)),
    ("bool", ScalarClass::Bool),
    ("char", ScalarClass::Char),
    ("longdouble", ScalarClass::Float(FloatType::LongDouble)),
    ("half", ScalarClass::Float(FloatType::Half)),
    ("bfloat", ScalarClass::Float(FloatType::BFloat)),
    ("quad", ScalarClass::Float(FloatType::Quad)),
    ("otherfloat", ScalarClass::Float(FloatType::Other)),
    ("vector", ScalarClass::Vector),
    ("bitint", ScalarClass::BitPrecise { is_signed: true }),
    ("ubitint", ScalarClass::BitPrecise { is_signed: false }),
    ("opaque", ScalarClass::Opaque),
];

/// `u32` as `u` and 4 bytes.
pub(super) fn word_and_size(text: &str) -> Option<(&str, Size)> {
    let (word, digits) = text.split_at(text.bytes().position(|byte| byte.is_ascii_digit())?);
    let bits = number(digits).filter(|bits| bits % 8 == 0)?;
    Some((word, Size::from_bytes(bits / 8)))
}

pub(super) fn scalar_class(word: &str) -> Option<ScalarClass> {
    SCALARS.iter().find(|(own, _)| *own == word).map(|(_, class)| *class)
}

pub(super) fn read_type(text: &str, line: usize) -> Result<Node<'_>, PinError> {
    let mut reader = Reader { text, at: 0 };
    let node = reader.node(0).filter(|_| reader.next().is_empty());
    node.ok_or_else(|| {
        PinError::damaged(line, format!("`{}` is no type", text.chars().take(60).collect::<String>()))
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    /// The next word or mark, which is empty at the end.
    fn next(&mut self) -> &'a str {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && bytes[self.at] == b' ' {
            self.at += 1;
        }
        let start = self.at;
        while self.at < bytes.len()
            && !matches!(bytes[self.at], b' ' | b'*' | b'[' | b']' | b';' | b'(' | b')' | b',' | b'/')
        {
            self.at += 1;
        }
        if self.at == start && start < bytes.len() {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn eat(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        let is_next = ahead.next() == token;
        if is_next {
            *self = ahead;
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    /// The alignment of something with this size: what follows a `/`, or else the size.
    fn extent(&mut self, size: Size) -> Option<(Size, Align)> {
        let align = if self.eat("/") { number(self.next())? } else { size.bytes() };
        Some((size, Align::from_bytes(align)?))
    }

    fn node(&mut self, depth: usize) -> Option<Node<'a>> {
        if depth > C_NESTING {
            return None;
        }
        let before = *self;
        Some(match self.next() {
            "void" => Node::bare(LayoutKind::Void),
            "*" => self.pointer(depth)?,
            "[" => {
                let element = Box::new(self.node(depth + 1)?);
                self.expect(";")?;
                let len = number(self.next())?;
                self.expect("]")?;
                let align = if self.eat("/") { Some(Align::from_bytes(number(self.next())?)?) } else { None };
                Node::Array { element, len, align }
            }
            "struct" | "union" | "enum" | "typedef" => {
                self.next();
                Node::Defined(self.text[before.at..self.at].trim_start())
            }
            "fn" | "extern" | "noreturn" | "under" => {
                *self = before;
                self.function(depth)?
            }
            scalar => {
                let (word, size) = word_and_size(scalar)?;
                Node::leaf(self.extent(size)?, LayoutKind::Scalar(scalar_class(word)?))
            }
        })
    }

    /// What follows the `*` of `*const T`, `*mut nullable _` or `*32/2 mut T`.
    fn pointer(&mut self, depth: usize) -> Option<Node<'a>> {
        let mut word = self.next();
        let mut extent = None;
        if let Some(("", size)) = word_and_size(word) {
            extent = Some(self.extent(size)?);
            word = self.next();
        }
        let is_const = word == "const";
        if !is_const && word != "mut" {
            return None;
        }
        let may_be_null = self.eat("nullable");
        let to = if self.eat("_") { None } else { Some(Box::new(self.node(depth + 1)?)) };
        Some(Node::Pointer { extent, is_const, may_be_null, to })
    }

    /// `under -mflag noreturn extern stdcall fn(i32, ...) -> u8`. `fn(?)` has no prototype.
    fn function(&mut self, depth: usize) -> Option<Node<'a>> {
        let unmeasured_flag = if self.eat("under") { Some(unescaped(self.next())?) } else { None };
        let never_returns = self.eat("noreturn");
        let mut outline = outline(if self.eat("extern") { unescaped(self.next())? } else { "C".into() });
        outline.never_returns = never_returns;
        outline.unmeasured_flag = unmeasured_flag;
        self.expect("fn")?;
        self.expect("(")?;
        outline.has_prototype = !self.eat("?");
        let mut parts = Vec::new();
        while !self.eat(")") {
            if !parts.is_empty() {
                self.expect(",")?;
            }
            if self.eat("...") {
                outline.is_variadic = true;
                self.expect(")")?;
                break;
            }
            parts.push(self.node(depth + 1)?);
        }
        parts.push(if self.eat("->") { self.node(depth + 1)? } else { Node::bare(LayoutKind::Void) });
        Some(Node::Function { outline, parts })
    }
}

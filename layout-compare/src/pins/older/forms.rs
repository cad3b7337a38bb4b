//! The `type` of an `[[item]]` or a `[[form]]`: words with spaces between them.
//!
//! | type | example |
//! |---|---|
//! | a scalar, with its alignment if that is not its size | `void`, `u32`, `f64/4` |
//! | the `[[form]]` with an id | `@point` |
//! | a pointer | `ptr64 const i8` |
//! | an array, with its length and alignment | `array 16 1 u8` |
//! | a function | `fn stdcall ( i32 ... ) noreturn void`. `( ? )` has no prototype |
//! | a record, with its size and alignment, and each member's name, offset and type | `struct aligned 8 4 { x 0 i32 flag 4:0:1 u32 }`, where `4:0:1` adds a bit and a width |
//! | an enum | `enum u32 { OFF 0 ON 1 }` |
//! | no layout, and why | `incomplete REASON`, `unknown REASON` |

use std::iter::Peekable;
use std::str::Split;

use layout_core::{Align, Size};
use layout_model::limits::C_NESTING;
use layout_model::{Grouping, LayoutKind, Unresolved, UnresolvedKind, Variant};

use crate::pins::entries::{FieldNode, Node, bit_field, outline};
use crate::pins::escape::unescaped;
use crate::pins::notation::{scalar_class, word_and_size};
use crate::pins::syntax::number;

pub(super) fn read_form(text: &str, line: usize) -> Option<Node<'_>> {
    let mut reader = Reader { words: text.split(' ').peekable(), line };
    reader.node(0).filter(|_| reader.words.next().is_none())
}

struct Reader<'a> {
    words: Peekable<Split<'a, char>>,
    line: usize,
}

/// `f64/4` as `f`, its size and its alignment.
fn sized(text: &str) -> Option<(&str, (Size, Align))> {
    let (word, size) = word_and_size(text.split('/').next()?)?;
    let align = text.split_once('/').map_or(Some(size.bytes()), |(_, align)| number(align))?;
    Some((word, (size, Align::from_bytes(align)?)))
}

impl<'a> Reader<'a> {
    fn eat(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    /// `-` is the empty text.
    fn text(&mut self) -> Option<String> {
        if self.eat("-") { Some(String::new()) } else { unescaped(self.words.next()?) }
    }

    fn number(&mut self) -> Option<u64> {
        number(self.words.next()?)
    }

    fn node(&mut self, depth: usize) -> Option<Node<'a>> {
        let first = self.words.next().filter(|_| depth <= C_NESTING + 1)?;
        let without_layout = |kind, reason| Node::bare(LayoutKind::Unknown(Unresolved::new(kind, reason)));
        Some(match first {
            _ if first.starts_with('@') => Node::Defined(&first[1..]),
            "void" => Node::bare(LayoutKind::Void),
            "unknown" => without_layout(UnresolvedKind::Unknown, self.text()?),
            "incomplete" => without_layout(UnresolvedKind::Incomplete, self.text()?),
            "array" => {
                let len = self.number()?;
                let align = Some(Align::from_bytes(self.number()?)?);
                Node::Array { element: Box::new(self.node(depth + 1)?), len, align }
            }
            "enum" => self.enumeration()?,
            "fn" => self.function(depth)?,
            "struct" => self.record(Grouping::Struct, depth)?,
            "union" => self.record(Grouping::Union, depth)?,
            "transparent-union" => self.record(Grouping::TransparentUnion, depth)?,
            _ => match sized(first)? {
                ("ptr", extent) => {
                    let is_const = self.eat("const");
                    Node::Pointer {
                        extent: Some(extent),
                        is_const,
                        may_be_null: false,
                        to: Some(Box::new(self.node(depth + 1)?)),
                    }
                }
                (word, extent) => Node::leaf(extent, LayoutKind::Scalar(scalar_class(word)?)),
            },
        })
    }

    fn enumeration(&mut self) -> Option<Node<'a>> {
        let (tag, extent) = sized(self.words.next()?)?;
        self.expect("{")?;
        let mut variants = Vec::new();
        while !self.eat("}") {
            variants.push(Variant::new(self.text()?, self.words.next()?.parse().ok()?));
        }
        Some(Node::leaf(extent, LayoutKind::Enum { is_signed: tag == "i", variants }))
    }

    fn record(&mut self, grouping: Grouping, depth: usize) -> Option<Node<'a>> {
        let asks_alignment = self.eat("aligned");
        let extent = (Size::from_bytes(self.number()?), Align::from_bytes(self.number()?)?);
        self.expect("{")?;
        let mut fields = Vec::new();
        while !self.eat("}") {
            let name = self.text()?;
            let numbers = self.words.next()?.split(':').map(number).collect::<Option<Vec<_>>>()?;
            let (offset, bits) = match numbers[..] {
                [offset] => (offset, None),
                [offset, bit, width] => (offset, Some(bit_field(offset, bit, width)?)),
                _ => return None,
            };
            fields.push(FieldNode {
                line: self.line,
                name,
                written: "",
                offset,
                bits,
                node: self.node(depth + 1)?,
            });
        }
        Some(Node::Record { is_class: false, grouping, extent, asks_alignment, fields })
    }

    fn function(&mut self, depth: usize) -> Option<Node<'a>> {
        let mut outline = outline(self.text()?);
        self.expect("(")?;
        let mut parts = Vec::new();
        while !matches!(*self.words.peek()?, "..." | "?" | ")") {
            parts.push(self.node(depth + 1)?);
        }
        outline.is_variadic = self.eat("...");
        outline.has_prototype = !self.eat("?");
        self.expect(")")?;
        outline.never_returns = self.eat("noreturn");
        parts.push(self.node(depth + 1)?);
        Some(Node::Function { outline, parts })
    }
}

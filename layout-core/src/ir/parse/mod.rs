//! IR type text: [`tokens`] splits it, [`syntax`] shapes it, and this file resolves its names.

mod syntax;
mod tokens;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::{Arena, LayoutError, Struct, Type};
use crate::limits::IR_NESTING;
use syntax::{Document, Form, SyntaxNode};

described_kinds! {
    /// What is wrong with the text of a type.
    pub enum ParseErrorKind {
        ExpectedType => "expected a type, such as `i32`, `ptr`, `[4 x i8]`, `<4 x float>` or `{ i8, i32 }`",
        ExpectedCount => "expected a number of elements",
        ExpectedX => "expected `x`",
        ExpectedCloseBracket => "expected `]`",
        ExpectedCloseAngle => "expected `>`",
        ExpectedCloseBrace => "expected `,` or `}`",
        ExpectedCloseParen => "expected `)`",
        ExpectedTypeKeyword => "expected `type`",
        ExpectedStruct => "only a struct, or `opaque`, can be given a name",
        ExpectedStar => "a function type has no layout; a pointer to one is `ptr`",
        TrailingText => "the type should end before this",
        BadIntWidth => "an integer must have from 1 to 8388608 bits",
        BadArrayLength => "an array's length must fit 64 bits",
        BadLaneCount => "a vector must have from 1 to 4294967295 lanes",
        BadLane => "a vector holds integers, floats or pointers",
        BadElement => "`void` and `label` cannot be part of another type",
        BadPointee => "no pointer to this type exists; write `ptr`",
        BadAddressSpace => "expected an address space from 0 to 16777215, as in `addrspace(1)`",
        BadName => "expected a name, as in `%node` or `%\"a b\"`, in UTF-8",
        UndefinedName => "this name is not defined; define it first, as in `%pair = type { i8, i32 }`",
        DuplicateName => "this name is already defined",
        ContainsItself => "the type contains itself by value",
        TooDeep => "the type nests deeper than the limit",
    }
}

/// A fault in the text of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseError {
    kind: ParseErrorKind,
    start: usize,
    end: usize,
}

impl ParseError {
    fn new(kind: ParseErrorKind, range: &Range<usize>) -> Self {
        Self { kind, start: range.start, end: range.end }
    }

    /// What is wrong.
    pub const fn kind(&self) -> ParseErrorKind {
        self.kind
    }

    /// The bytes at fault, on character boundaries. It is empty where the text ends too soon.
    pub const fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (at byte {})", self.kind, self.start)
    }
}

impl core::error::Error for ParseError {}

/// A type, and where its parts were written.
#[derive(Debug)]
pub struct Parsed<'a> {
    ty: Type<'a>,
    document: Document,
}

impl<'a> Parsed<'a> {
    /// The type.
    pub fn ty(&self) -> Type<'a> {
        self.ty
    }

    /// The bytes of the text that an error in laying out [`ty`](Self::ty) is about.
    pub fn range_of(&self, error: &LayoutError) -> Range<usize> {
        let mut node = &self.document.root;
        for &index in error.path() {
            if let Form::Name(name) = &node.form {
                node = &self.document.definitions[name];
            }
            node = match &node.form {
                Form::Array { element, .. } => element,
                Form::Struct { fields, .. } => fields.get(index as usize).unwrap_or(node),
                _ => break,
            };
        }
        node.range.clone()
    }
}

impl<'a> Arena<'a> {
    /// Reads a type as LLVM spells it.
    ///
    /// Definitions such as `%pair = type { i8, i32 }` may come first, in any order; with nothing
    /// after them, the last is the type. Typed pointers such as `i8*` are read as `ptr`.
    pub fn parse(&'a self, text: &str) -> Result<Parsed<'a>, ParseError> {
        let document = Document::parse(text)?;
        let mut resolver = Resolver { arena: self, document: &document, resolved: BTreeMap::new() };
        let (ty, _) = resolver.resolve(&document.root, 0)?;
        for (name, definition) in &document.definitions {
            resolver.name(name, &definition.range, 0)?;
        }
        Ok(Parsed { ty, document })
    }
}

/// A type, and how many aggregates deep it is.
type Resolved<'a> = (Type<'a>, usize);

struct Resolver<'a, 'd> {
    arena: &'a Arena<'a>,
    document: &'d Document,
    /// `None` while a name's own definition is being resolved.
    resolved: BTreeMap<&'d str, Option<Resolved<'a>>>,
}

impl<'a, 'd> Resolver<'a, 'd> {
    fn resolve(&mut self, node: &'d SyntaxNode, depth: usize) -> Result<Resolved<'a>, ParseError> {
        match &node.form {
            Form::Leaf(ty) => Ok((*ty, 0)),
            Form::Name(name) => self.name(name, &node.range, depth),
            Form::Opaque | Form::Function => Err(ParseError::new(ParseErrorKind::ExpectedType, &node.range)),
            _ if depth >= IR_NESTING => Err(ParseError::new(ParseErrorKind::TooDeep, &node.range)),
            Form::Array { len, element } => {
                let (element, height) = self.resolve(element, depth + 1)?;
                Ok((self.arena.array(*len, element), height + 1))
            }
            Form::Struct { fields, packed } => {
                let mut types = Vec::with_capacity(fields.len());
                let mut height = 0;
                for field in fields {
                    let (ty, own_height) = self.resolve(field, depth + 1)?;
                    types.push(ty);
                    height = height.max(own_height);
                }
                Ok((Type::Struct(Struct { fields: self.arena.fields(types), packed: *packed }), height + 1))
            }
        }
    }

    fn name(
        &mut self,
        name: &'d str,
        used_at: &Range<usize>,
        depth: usize,
    ) -> Result<Resolved<'a>, ParseError> {
        let refuse = |kind| Err(ParseError::new(kind, used_at));
        match self.resolved.get(name) {
            Some(Some((_, height))) if depth + height > IR_NESTING => return refuse(ParseErrorKind::TooDeep),
            Some(Some(resolved)) => return Ok(*resolved),
            Some(None) => return refuse(ParseErrorKind::ContainsItself),
            None => self.resolved.insert(name, None),
        };
        let Some(definition) = self.document.definitions.get(name) else {
            return refuse(ParseErrorKind::UndefinedName);
        };
        let (body, height) = match definition.form {
            Form::Opaque => (None, 0),
            _ => self.resolve(definition, depth).map(|(ty, height)| (ty.as_struct(), height))?,
        };
        let resolved = (self.arena.named(name, body), height);
        self.resolved.insert(name, Some(resolved));
        Ok(resolved)
    }
}

//! The grammar of type text. Names are left for later, since one may be used before its definition.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::tokens::{self, Tokens};
use super::{ParseError, ParseErrorKind as Kind};
use crate::ir::{FloatFormat, Type, Vector};
use crate::limits::IR_NESTING;

#[derive(Debug)]
pub(super) struct Document {
    pub(super) definitions: BTreeMap<String, SyntaxNode>,
    pub(super) root: SyntaxNode,
}

#[derive(Debug)]
pub(super) struct SyntaxNode {
    pub(super) form: Form,
    pub(super) range: Range<usize>,
}

#[derive(Debug)]
pub(super) enum Form {
    Leaf(Type<'static>),
    Array {
        len: u64,
        element: Box<SyntaxNode>,
    },
    Struct {
        fields: Vec<SyntaxNode>,
        packed: bool,
    },
    Name(String),
    /// Only as a whole definition.
    Opaque,
    /// Only until the `*` that follows it.
    Function,
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self, ParseError> {
        let mut parser = Parser { tokens: Tokens::new(text) };
        let mut definitions = BTreeMap::new();
        let mut last = None;
        while parser.at_definition() {
            let range = parser.tokens.range.clone();
            let name = parser.name()?;
            if definitions.insert(name.clone(), parser.definition()?).is_some() {
                return Err(ParseError::new(Kind::DuplicateName, &range));
            }
            last = Some(SyntaxNode { form: Form::Name(name), range });
        }
        let root = match last {
            Some(last) if parser.tokens.peek().is_empty() => last,
            _ => parser.ty(0)?,
        };
        parser.expect("", Kind::TrailingText)?;
        Ok(Self { definitions, root })
    }
}

struct Parser<'t> {
    tokens: Tokens<'t>,
}

impl Parser<'_> {
    fn error(&self, kind: Kind) -> ParseError {
        ParseError::new(kind, &self.tokens.range)
    }

    fn expect(&mut self, token: &str, otherwise: Kind) -> Result<(), ParseError> {
        if self.tokens.eat(token) { Ok(()) } else { Err(self.error(otherwise)) }
    }

    fn at_definition(&self) -> bool {
        let mut ahead = self.tokens.clone();
        ahead.advance();
        self.tokens.peek().starts_with('%') && ahead.peek() == "="
    }

    fn name(&mut self) -> Result<String, ParseError> {
        let name = tokens::name(self.tokens.peek()).ok_or(self.error(Kind::BadName))?;
        self.tokens.advance();
        Ok(name)
    }

    /// What follows the name: `= type …`.
    fn definition(&mut self) -> Result<SyntaxNode, ParseError> {
        self.tokens.advance();
        self.expect("type", Kind::ExpectedTypeKeyword)?;
        let range = self.tokens.range.clone();
        if self.tokens.eat("opaque") {
            return Ok(SyntaxNode { form: Form::Opaque, range });
        }
        match self.ty(0)? {
            body @ SyntaxNode { form: Form::Struct { .. }, .. } => Ok(body),
            other => Err(ParseError::new(Kind::ExpectedStruct, &other.range)),
        }
    }

    /// A type that another may hold.
    fn element(&mut self, depth: usize) -> Result<SyntaxNode, ParseError> {
        let node = self.ty(depth)?;
        match node.form {
            Form::Leaf(Type::Void | Type::Label) => Err(ParseError::new(Kind::BadElement, &node.range)),
            _ => Ok(node),
        }
    }

    fn ty(&mut self, depth: usize) -> Result<SyntaxNode, ParseError> {
        let start = self.tokens.range.start;
        let is_ptr = self.tokens.peek() == "ptr";
        let mut form = match self.tokens.peek() {
            // A vector at the limit still has its lane to read.
            _ if depth > IR_NESTING + 1 => Err(self.error(Kind::TooDeep)),
            "[" => self.array(depth),
            "{" => self.structure(false, depth),
            "<" => self.vector_or_packed(depth),
            _ => self.word(),
        }?;
        let mut can_be_pointee = !is_ptr && !matches!(form, Form::Leaf(Type::Void | Type::Label));
        loop {
            form = match self.tokens.peek() {
                "*" | "addrspace" if !can_be_pointee => return Err(self.error(Kind::BadPointee)),
                "*" | "addrspace" => self.star()?,
                "(" => self.parameters(depth)?,
                _ => break,
            };
            can_be_pointee = true;
        }
        let range = start..self.tokens.previous_end;
        match form {
            Form::Function => Err(ParseError::new(Kind::ExpectedStar, &range)),
            form => Ok(SyntaxNode { form, range }),
        }
    }

    /// A name, or a type that starts with a keyword.
    fn word(&mut self) -> Result<Form, ParseError> {
        let word = self.tokens.peek();
        let ty = match (word, word.strip_prefix('i').filter(|digits| is_number(digits))) {
            ("void", _) => Type::Void,
            ("label", _) => Type::Label,
            ("ptr", _) => {
                self.tokens.advance();
                return Ok(Form::Leaf(Type::Pointer(self.address_space()?)));
            }
            (_, Some(digits)) => match digits.parse() {
                Ok(width @ 1..=Type::MAX_INT_WIDTH) => Type::Int(width),
                _ => return Err(self.error(Kind::BadIntWidth)),
            },
            _ if word.starts_with('%') => return self.name().map(Form::Name),
            _ => match FloatFormat::ALL.iter().find(|format| format.name() == word) {
                Some(format) => Type::Float(*format),
                None => return Err(self.error(Kind::ExpectedType)),
            },
        };
        self.tokens.advance();
        Ok(Form::Leaf(ty))
    }

    fn address_space(&mut self) -> Result<u32, ParseError> {
        if !self.tokens.eat("addrspace") {
            return Ok(0);
        }
        self.expect("(", Kind::BadAddressSpace)?;
        let Ok(space @ ..0x100_0000) = self.tokens.peek().parse() else {
            return Err(self.error(Kind::BadAddressSpace));
        };
        self.tokens.advance();
        self.expect(")", Kind::ExpectedCloseParen)?;
        Ok(space)
    }

    fn star(&mut self) -> Result<Form, ParseError> {
        let space = self.address_space()?;
        self.expect("*", Kind::BadPointee)?;
        Ok(Form::Leaf(Type::Pointer(space)))
    }

    fn parameters(&mut self, depth: usize) -> Result<Form, ParseError> {
        self.tokens.advance();
        let mut more = self.tokens.peek() != ")";
        while more && !self.tokens.eat("...") {
            self.ty(depth + 1)?;
            more = self.tokens.eat(",");
        }
        self.expect(")", Kind::ExpectedCloseParen)?;
        Ok(Form::Function)
    }

    /// `N x`
    fn count<N: core::str::FromStr>(&mut self, out_of_range: Kind) -> Result<N, ParseError> {
        let digits = self.tokens.peek();
        let kind = if is_number(digits) { out_of_range } else { Kind::ExpectedCount };
        let count = digits.parse().map_err(|_| self.error(kind))?;
        self.tokens.advance();
        self.expect("x", Kind::ExpectedX)?;
        Ok(count)
    }

    fn array(&mut self, depth: usize) -> Result<Form, ParseError> {
        self.tokens.advance();
        let len = self.count(Kind::BadArrayLength)?;
        let element = Box::new(self.element(depth + 1)?);
        self.expect("]", Kind::ExpectedCloseBracket)?;
        Ok(Form::Array { len, element })
    }

    fn structure(&mut self, packed: bool, depth: usize) -> Result<Form, ParseError> {
        self.tokens.advance();
        let mut fields = Vec::new();
        let mut more = self.tokens.peek() != "}";
        while more {
            fields.push(self.element(depth + 1)?);
            more = self.tokens.eat(",");
        }
        self.expect("}", Kind::ExpectedCloseBrace)?;
        Ok(Form::Struct { fields, packed })
    }

    fn vector_or_packed(&mut self, depth: usize) -> Result<Form, ParseError> {
        self.tokens.advance();
        let form = if self.tokens.peek() == "{" { self.structure(true, depth) } else { self.vector(depth) }?;
        self.expect(">", Kind::ExpectedCloseAngle)?;
        Ok(form)
    }

    fn vector(&mut self, depth: usize) -> Result<Form, ParseError> {
        let scalable = self.tokens.eat("vscale");
        if scalable {
            self.expect("x", Kind::ExpectedX)?;
        }
        let count = self.count::<core::num::NonZeroU32>(Kind::BadLaneCount)?.get();
        let node = self.ty(depth + 1)?;
        let lane = if let Form::Leaf(ty) = node.form { ty.as_lane() } else { None };
        let lane = lane.ok_or(ParseError::new(Kind::BadLane, &node.range))?;
        Ok(Form::Leaf(Type::Vector(Vector { lane, count, scalable })))
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

//! Writes a rule's body out, with what its variables matched.

use layout_model::collections::sort_by_key;

use crate::macros::ExpandError;
use crate::tokens::symbols::{Map, word};
use crate::tokens::{CrateId, Cursor, Delimiter, Fragment, Mark, Position, Token, TokenKind};

use super::hygiene::{Origin, Origins};
use super::matcher::{Binding, Variable};
use super::{repetition, spend, too_deep};

pub struct Template {
    body: Pieces,
    /// How many different marks the body has. In its pieces they are numbered from zero, and each
    /// call gives each a new one.
    marks: usize,
}

struct Pieces(Vec<Piece>);

enum Piece {
    Token(Token),
    Group(Delimiter, Token, Pieces),
    Variable(usize, Position),
    Crate(Token),
    Repeat { body: Pieces, separator: Vec<Token>, variables: Vec<usize> },
}

struct Writer<'w> {
    output: Vec<Token>,
    krate: CrateId,
    first_mark: Mark,
    budget: &'w mut usize,
}

/// A variable's binding, within the repetitions that are being written.
#[derive(Clone, Copy)]
enum Current<'b, 'a> {
    One(Fragment, &'a [Token]),
    Many(&'b [Binding<'a>]),
    Trees(Cursor<'a>),
}

impl<'b, 'a> From<&'b Binding<'a>> for Current<'b, 'a> {
    fn from(binding: &'b Binding<'a>) -> Self {
        match binding {
            Binding::One(fragment, tokens) => Self::One(*fragment, tokens),
            Binding::Many(all) => Self::Many(all),
            Binding::Trees(trees) => Self::Trees(*trees),
        }
    }
}

impl Current<'_, '_> {
    /// Takes the next element of a repetition.
    fn next(&mut self) -> Option<Self> {
        match self {
            Self::Many(all) => all.split_off_first().map(Self::from),
            Self::Trees(trees) if !trees.is_empty() => {
                let start = *trees;
                trees.bump_tree();
                Some(Self::One(Fragment::Tt, start.up_to(*trees).rest()))
            }
            _ => None,
        }
    }
}

fn invalid(reason: &str) -> ExpandError {
    ExpandError::Invalid(format!("its definition is wrong: {reason}"))
}

impl Template {
    pub fn compile(body: Cursor<'_>, variables: &[Variable]) -> Result<Self, ExpandError> {
        let mut numbers = Map::default();
        let body = Pieces::compile(body, variables, &mut |token| {
            let next = Mark(numbers.len() as u32);
            Token { mark: *numbers.entry(token.mark).or_insert(next), ..token }
        })?;
        Ok(Self { body, marks: numbers.len() })
    }

    pub fn transcribe(
        &self,
        bindings: &[Binding<'_>],
        origin: Origin,
        origins: &Origins,
        budget: &mut usize,
    ) -> Result<Vec<Token>, ExpandError> {
        spend(budget, self.marks)?;
        let first_mark = origins.add(origin, self.marks);
        let mut writer = Writer { output: Vec::new(), krate: origin.krate, first_mark, budget };
        writer.write(&self.body, &mut bindings.iter().map(Current::from).collect::<Vec<_>>())?;
        Ok(writer.output)
    }
}

impl Pieces {
    fn compile(
        mut body: Cursor<'_>,
        variables: &[Variable],
        numbered: &mut dyn FnMut(Token) -> Token,
    ) -> Result<Self, ExpandError> {
        body.descend().map_err(too_deep)?;
        let mut pieces = Vec::new();
        while let Some(&token) = body.rest().first() {
            let token = numbered(token);
            if let Some((delimiter, inside)) = body.any_group() {
                pieces.push(Piece::Group(delimiter, token, Self::compile(inside, variables, numbered)?));
                continue;
            }
            let is_dollar = body.is(b'$');
            body.bump();
            let name = { body }.word().filter(|_| is_dollar).map(|name| (name, body.mark()));
            let variable = name.and_then(|name| variables.iter().position(|variable| variable.name == name));
            pieces.push(if !is_dollar {
                Piece::Token(token)
            } else if let Some(inside) = body.group(Delimiter::Paren) {
                let separator = repetition(&mut body)?.0.into_iter().map(&mut *numbered).collect();
                let body = Self::compile(inside, variables, numbered)?;
                let mut variables = Vec::new();
                body.add_variables(&mut variables);
                sort_by_key(&mut variables, |index| *index);
                variables.dedup();
                Piece::Repeat { body, separator, variables }
            } else if body.eat_word(word::CRATE) {
                Piece::Crate(token)
            } else if let Some(index) = variable {
                body.bump();
                Piece::Variable(index, token.position)
            } else {
                // It belongs to a macro that this one defines.
                Piece::Token(token)
            });
        }
        Ok(Self(pieces))
    }

    fn add_variables(&self, found: &mut Vec<usize>) {
        for piece in &self.0 {
            match piece {
                Piece::Variable(index, _) => found.push(*index),
                Piece::Group(_, _, inside) => inside.add_variables(found),
                Piece::Repeat { variables, .. } => found.extend(variables),
                Piece::Token(_) | Piece::Crate(_) => {}
            }
        }
    }
}

impl Writer<'_> {
    /// Writes a token of the body.
    fn push(&mut self, token: Token) {
        self.output.push(Token { mark: Mark(self.first_mark.0 + token.mark.0), ..token });
    }

    fn write(&mut self, pieces: &Pieces, current: &mut [Current<'_, '_>]) -> Result<(), ExpandError> {
        spend(self.budget, pieces.0.len())?;
        for piece in &pieces.0 {
            match piece {
                Piece::Token(token) => self.push(*token),
                Piece::Crate(token) => {
                    self.push(Token { kind: TokenKind::DollarCrate(self.krate), ..*token })
                }
                Piece::Group(delimiter, token, inside) => {
                    let start = self.output.len();
                    self.push(*token);
                    self.write(inside, current)?;
                    self.output[start].kind =
                        TokenKind::Group(*delimiter, (self.output.len() - start - 1) as u32);
                }
                Piece::Variable(index, position) => match current[*index] {
                    Current::One(fragment, tokens) => self.write_fragment(fragment, tokens, *position)?,
                    _ => return Err(invalid("a variable that repeats is used outside `$(…)`")),
                },
                Piece::Repeat { body, separator, variables } => {
                    self.repeat(body, separator, variables, current)?
                }
            }
        }
        Ok(())
    }

    fn copy(&mut self, tokens: &[Token]) -> Result<(), ExpandError> {
        spend(self.budget, tokens.len())?;
        self.output.extend_from_slice(tokens);
        Ok(())
    }

    /// Most fragments stay in one piece: `$a * 2` doubles all of `$a`.
    fn write_fragment(
        &mut self,
        fragment: Fragment,
        tokens: &[Token],
        position: Position,
    ) -> Result<(), ExpandError> {
        let group = |len: usize| TokenKind::Group(Delimiter::Fragment(fragment), len as u32);
        let is_wrapped = tokens.first().is_some_and(|first| first.kind == group(tokens.len() - 1));
        if !is_wrapped && !matches!(fragment, Fragment::Tt | Fragment::Ident | Fragment::Lifetime) {
            let position = tokens.first().map_or(position, |first| first.position);
            self.output.push(Token { kind: group(tokens.len()), position, mark: Mark::SOURCE });
        }
        self.copy(tokens)
    }

    fn repeat(
        &mut self,
        body: &Pieces,
        separator: &[Token],
        variables: &[usize],
        current: &mut [Current<'_, '_>],
    ) -> Result<(), ExpandError> {
        if let ([Piece::Variable(only, _)], []) = (&body.0[..], separator)
            && let Current::Trees(trees) = current[*only]
        {
            return self.copy(trees.rest());
        }
        spend(self.budget, variables.len())?;
        let repeating = variables.iter().filter(|&&index| !matches!(current[index], Current::One(..)));
        // Each variable that repeats here, its whole binding, and what is left of that.
        let mut repeating: Vec<_> = repeating.map(|&index| (index, current[index], current[index])).collect();
        if repeating.is_empty() {
            return Err(invalid("no variable inside a `$(…)` repeats"));
        }
        for round in 0.. {
            let mut ended = 0;
            for (index, whole, left) in &mut repeating {
                let next = left.next();
                ended += usize::from(next.is_none());
                current[*index] = next.unwrap_or(*whole);
            }
            match ended {
                0 => {}
                _ if ended == repeating.len() => break,
                _ => return Err(invalid("the variables in one `$(…)` repeat different numbers of times")),
            }
            if round > 0 {
                spend(self.budget, separator.len())?;
                separator.iter().for_each(|token| self.push(*token));
            }
            self.write(body, current)?;
        }
        Ok(())
    }
}

//! Matches a call against one rule's pattern.
//!
//! As in rustc, every way through the pattern advances together, a token at a time, and there is no
//! going back: once only a fragment can come next, it must.

use crate::grammar::fragments::Specifier;
use crate::host::Edition;
use crate::macros::ExpandError;
use crate::tokens::symbols::{Symbol, Symbols, word};
use crate::tokens::{CrateId, Cursor, Delimiter, Fragment, Mark, Token, TokenKind};

use super::{invalid_definition, repetition, spend, too_deep};

pub struct Matcher {
    steps: Vec<Step>,
    pub variables: Vec<Variable>,
    /// Whether it expects a raw string, which a doc comment's text may equal.
    has_raw_string: bool,
}

/// How a pattern is to be read.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub symbols: &'a Symbols,
    pub edition: &'a dyn Fn(Mark) -> Edition,
    /// Whether it came out of a macro call.
    pub is_expanded: bool,
}

pub struct Variable {
    pub name: (Symbol, Mark),
    specifier: Specifier,
    /// How many repetitions it is in.
    pub depth: usize,
}

enum Step {
    /// One token, or the characters of one operator.
    Expect(Vec<Token>),
    Open(Delimiter),
    /// The end of a group, or of the call.
    Close,
    Bind(usize),
    /// `$($name:tt)*` at the end of a group, which most recursive macros have.
    BindRest(usize),
    /// The start of a repetition that holds these variables.
    Begin {
        variables: std::ops::Range<usize>,
        depth: usize,
    },
    /// Go on, or go there.
    Fork(usize),
    Jump(usize),
}

/// What a variable matched.
pub enum Binding<'a> {
    One(Fragment, &'a [Token]),
    Many(Vec<Binding<'a>>),
    /// A repetition of single token trees.
    Trees(Cursor<'a>),
}

/// What has happened on the ways through the pattern. Each entry names the one before it.
struct Log<'a>(Vec<(Option<usize>, usize, Cursor<'a>)>);

#[derive(Clone, Copy)]
struct Way {
    step: usize,
    last_event: Option<usize>,
}

impl Matcher {
    pub fn compile(pattern: Cursor<'_>, dialect: Dialect<'_>) -> Result<Self, ExpandError> {
        let mut matcher = Self { steps: Vec::new(), variables: Vec::new(), has_raw_string: false };
        matcher.add(pattern, 0, true, dialect)?;
        matcher.steps.push(Step::Close);
        Ok(matcher)
    }

    fn add(
        &mut self,
        mut pattern: Cursor<'_>,
        depth: usize,
        ends_group: bool,
        dialect: Dialect<'_>,
    ) -> Result<(), ExpandError> {
        pattern.descend().map_err(too_deep)?;
        while !pattern.is_empty() {
            let start = pattern;
            let mut next = pattern.skipped();
            if let Some((delimiter, inside)) = pattern.any_group() {
                self.steps.push(Step::Open(delimiter));
                self.add(inside, depth, true, dialect)?;
                self.steps.push(Step::Close);
            } else if eat_doc_comment(&mut pattern) {
                // rustc ignores it, unless a macro was given it and so made an attribute of it.
                if dialect.is_expanded {
                    return Err(ExpandError::Invalid(
                        "a doc comment is in the pattern of a macro that a macro defines; make it a plain comment".into(),
                    ));
                }
            } else if pattern.is(b'$') && next.eat_word(word::CRATE) {
                let kind = TokenKind::DollarCrate(CrateId::MAIN);
                self.steps.push(Step::Expect(vec![Token { kind, ..pattern.rest()[0] }]));
                pattern = next;
            } else if pattern.is(b'$')
                && let Some(inside) = next.group(Delimiter::Paren)
            {
                let (separator, operator) = repetition(&mut next)?;
                pattern = next;
                self.add_repetition(
                    inside,
                    separator,
                    operator,
                    depth,
                    ends_group && pattern.is_empty(),
                    dialect,
                )?;
            } else if pattern.is(b'$')
                && let (mark, Some(name)) = (next.mark(), next.word())
            {
                let specifier = next.eat(b':').then(|| ((dialect.edition)(next.mark()), next.word()));
                let specifier = specifier
                    .and_then(|(edition, text)| Specifier::named(&dialect.symbols.text(text?), edition))
                    .ok_or_else(|| invalid_definition("a fragment specifier, as in `$name:ident`"))?;
                self.steps.push(Step::Bind(self.variables.len()));
                self.variables.push(Variable { name: (name, mark), specifier, depth });
                pattern = next;
            } else {
                if let Some(TokenKind::Literal(text)) = pattern.peek() {
                    self.has_raw_string |= dialect.symbols.text(text).starts_with('r');
                }
                pattern.bump_tree();
                self.steps.push(Step::Expect(start.up_to(pattern).rest().to_vec()));
            }
        }
        Ok(())
    }

    fn add_repetition(
        &mut self,
        inside: Cursor<'_>,
        separator: Vec<Token>,
        operator: u8,
        depth: usize,
        ends_group: bool,
        dialect: Dialect<'_>,
    ) -> Result<(), ExpandError> {
        let begin = self.steps.len();
        let first_variable = self.variables.len();
        // Both are filled in once the end is known.
        self.steps.extend([Step::Close, Step::Close]);
        self.add(inside, depth + 1, false, dialect)?;
        match self.steps[begin + 2..] {
            [] => return Err(invalid_definition("something inside `$(…)`")),
            [Step::Bind(only)]
                if ends_group
                    && separator.is_empty()
                    && operator == b'*'
                    && self.variables[only].specifier.fragment == Fragment::Tt =>
            {
                self.steps.truncate(begin);
                self.steps.push(Step::BindRest(only));
                return Ok(());
            }
            _ => {}
        }
        if operator != b'?' {
            self.steps.push(Step::Fork(self.steps.len() + 2 + usize::from(!separator.is_empty())));
            self.steps.extend((!separator.is_empty()).then_some(Step::Expect(separator)));
            self.steps.push(Step::Jump(begin + 2));
        }
        self.steps[begin] = Step::Begin { variables: first_variable..self.variables.len(), depth };
        self.steps[begin + 1] =
            if operator == b'+' { Step::Jump(begin + 2) } else { Step::Fork(self.steps.len()) };
        Ok(())
    }

    /// What each variable matched, or `None` if the next rule should be tried.
    pub fn run<'a>(
        &self,
        mut input: Cursor<'a>,
        edition: &dyn Fn(Mark) -> Edition,
        budget: &mut usize,
    ) -> Result<Option<Vec<Binding<'a>>>, ExpandError> {
        let steps = self.steps.as_slice();
        let mut log = Log(Vec::new());
        let mut outer = Vec::new();
        let mut ways = vec![Way { step: 0, last_event: None }];
        let mut on_token = Vec::new();
        let mut on_fragment = Vec::new();
        loop {
            while let Some(way) = ways.pop() {
                // A way costs more memory than a token does.
                spend(budget, 2)?;
                let next = Way { step: way.step + 1, ..way };
                match &steps[way.step] {
                    Step::Fork(other) => {
                        ways.push(Way { step: *other, ..way });
                        ways.push(next);
                    }
                    Step::Jump(step) => ways.push(Way { step: *step, ..way }),
                    Step::Begin { variables, .. } => {
                        spend(budget, variables.len())?;
                        ways.push(log.record(way, input));
                    }
                    Step::Expect(tokens) if starts_with(input, tokens) => on_token.push(next),
                    Step::Expect(_)
                        if self.has_raw_string
                            && input.peek() == Some(TokenKind::Literal(word::DOC_COMMENT)) =>
                    {
                        return Err(ExpandError::Invalid(
                            "a rule depends on the text of a doc comment, which is not kept".into(),
                        ));
                    }
                    // What another macro parsed is equal to nothing.
                    Step::Open(Delimiter::Fragment(_)) => {}
                    Step::Open(wanted) if matches!(input.peek(), Some(TokenKind::Group(found, _)) if found == *wanted) => {
                        on_token.push(next)
                    }
                    Step::Close if input.is_empty() => on_token.push(next),
                    Step::Bind(variable)
                        if self.variables[*variable].specifier.can_start(input, edition(input.mark())) =>
                    {
                        on_fragment.push(way)
                    }
                    Step::BindRest(_) if input.is_empty() => ways.push(log.record(way, input)),
                    Step::BindRest(_) => on_fragment.push(way),
                    _ => {}
                }
            }
            let is_at_end = input.is_empty() && outer.is_empty();
            match (on_token.as_slice(), on_fragment.as_slice()) {
                ([], []) => return Ok(None),
                ([way], []) if is_at_end => return Ok(Some(self.bindings(&log, *way))),
                (_, []) if !is_at_end => {
                    if input.is_empty() {
                        input = outer.pop().unwrap_or(input);
                    } else if let Some((_, inside)) = input.any_group() {
                        outer.push(std::mem::replace(&mut input, inside));
                    } else {
                        input.bump_tree();
                    }
                    std::mem::swap(&mut ways, &mut on_token);
                }
                ([], &[way]) => {
                    let start = input;
                    if let Step::Bind(variable) = self.steps[way.step] {
                        let skipped = self.variables[variable]
                            .specifier
                            .fragment
                            .skip_in(edition(input.mark()), &mut input);
                        skipped.map_err(|error| {
                            ExpandError::Invalid(format!("its input is wrong: expected {}", error.expected))
                        })?;
                        spend(budget, start.up_to(input).rest().len() / 4)?;
                    } else {
                        input.finish();
                    }
                    ways.push(log.record(way, start.up_to(input)));
                    on_fragment.clear();
                }
                _ => {
                    return Err(ExpandError::Invalid(
                        "a rule matches this input in more than one way".into(),
                    ));
                }
            }
        }
    }

    fn bindings<'a>(&self, log: &Log<'a>, way: Way) -> Vec<Binding<'a>> {
        let events: Vec<_> = std::iter::successors(way.last_event, |&event| log.0[event].0).collect();
        let mut bindings: Vec<_> = self.variables.iter().map(|_| Binding::Many(Vec::new())).collect();
        for event in events.into_iter().rev() {
            let (_, step, tokens) = log.0[event];
            match &self.steps[step] {
                Step::Begin { variables, depth } => {
                    bindings[variables.clone()]
                        .iter_mut()
                        .for_each(|binding| binding.add(*depth, Binding::Many(Vec::new())));
                }
                &Step::Bind(index) => {
                    let Variable { specifier, depth, .. } = self.variables[index];
                    bindings[index].add(depth, Binding::One(specifier.fragment, tokens.rest()));
                }
                &Step::BindRest(index) => {
                    bindings[index].add(self.variables[index].depth - 1, Binding::Trees(tokens))
                }
                _ => {}
            }
        }
        bindings
    }
}

impl<'a> Log<'a> {
    /// Logs the way's step, and gives the way after it.
    fn record(&mut self, way: Way, tokens: Cursor<'a>) -> Way {
        self.0.push((way.last_event, way.step, tokens));
        Way { step: way.step + 1, last_event: Some(self.0.len() - 1) }
    }
}

impl Binding<'_> {
    /// Adds to the repetition that is open at `depth`.
    fn add(&mut self, depth: usize, new: Self) {
        match (depth, self) {
            (0, whole) => *whole = new,
            (1, Self::Many(all)) => all.push(new),
            (_, Self::Many(all)) => {
                if let Some(last) = all.last_mut() {
                    last.add(depth - 1, new);
                }
            }
            _ => {}
        }
    }
}

fn starts_with(input: Cursor<'_>, tokens: &[Token]) -> bool {
    let mut found = input.rest();
    let mut wanted = tokens;
    while let ([a, later @ ..], [b, rest @ ..]) = (found, wanted) {
        if a.kind != b.kind
            && !matches!((a.kind, b.kind), (TokenKind::DollarCrate(_), TokenKind::DollarCrate(_)))
        {
            return false;
        }
        found = later;
        wanted = rest;
    }
    wanted.is_empty()
}

fn eat_doc_comment(cursor: &mut Cursor<'_>) -> bool {
    let mut next = *cursor;
    if !next.eat(b'#') {
        return false;
    }
    next.eat(b'!');
    let last = next.group(Delimiter::Bracket).and_then(|inside| inside.rest().last());
    let found = last.is_some_and(|last| last.kind == TokenKind::Literal(word::DOC_COMMENT));
    if found {
        *cursor = next;
    }
    found
}

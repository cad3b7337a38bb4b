//! `cfg` predicates, evaluated for every target at once.

use std::cell::OnceCell;

use layout_core::{Target, TargetSet};

use super::literals;
use crate::tokens::symbols::{Map, Symbol, Symbols, word};
use crate::tokens::{Cursor, Delimiter, SyntaxError, TokenKind};

/// Options that are the same whatever the target. Any other may not be: build scripts set their own.
const NEUTRAL: &[&str] =
    &["clippy", "debug_assertions", "doc", "docsrs", "doctest", "feature", "miri", "proc_macro", "test"];

pub fn is_neutral(option: &str) -> bool {
    NEUTRAL.contains(&option)
}

/// Whether rustc or cargo sets an option, and so no build script.
pub fn is_rustcs_option(option: &str) -> bool {
    is_neutral(option) || option.starts_with("target_") || matches!(option, "unix" | "windows" | "panic")
}

/// Where a predicate holds.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    /// With each assumed option as it is in this build.
    pub holds: TargetSet,
    /// Whatever those options are, and for some of their settings.
    pub surely: TargetSet,
    pub maybe: TargetSet,
    pub assumed: Option<Symbol>,
}

impl Truth {
    pub fn on(targets: TargetSet) -> Self {
        Self { holds: targets, surely: targets, maybe: targets, assumed: None }
    }

    pub fn everywhere(holds: bool) -> Self {
        Self::on(if holds { TargetSet::ALL } else { TargetSet::NONE })
    }

    pub fn assumed(option: Symbol, holds: bool) -> Self {
        Self {
            surely: TargetSet::NONE,
            maybe: TargetSet::ALL,
            assumed: Some(option),
            ..Self::everywhere(holds)
        }
    }

    fn not(self) -> Self {
        let rest = |set| TargetSet::ALL - set;
        Self { holds: rest(self.holds), surely: rest(self.maybe), maybe: rest(self.surely), ..self }
    }

    fn and(self, other: Self) -> Self {
        let surely = self.surely & other.surely;
        let maybe = self.maybe & other.maybe;
        let assumed = self.assumed.or(other.assumed).filter(|_| surely != maybe);
        Self { holds: self.holds & other.holds, surely, maybe, assumed }
    }
}

/// The targets that set an option with no value, and with each.
type Values = (TargetSet, Map<&'static str, TargetSet>);

/// The targets that set each of their options.
#[derive(Default)]
pub struct TargetOptions(OnceCell<Map<&'static str, Values>>);

impl TargetOptions {
    /// `None` for a name that no target sets.
    pub fn targets(&self, name: &str, value: Option<&str>) -> Option<TargetSet> {
        if !name.starts_with("target_") && !matches!(name, "unix" | "windows" | "panic") {
            return None;
        }
        let (bare, values) = self.0.get_or_init(Self::index).get(name)?;
        Some(value.map_or(*bare, |value| values.get(value).copied().unwrap_or_default()))
    }

    fn index() -> Map<&'static str, Values> {
        let mut index = Map::<_, Values>::default();
        for target in Target::all() {
            for (name, value) in target.cfg() {
                let (bare, values) = index.entry(name).or_default();
                *value.map_or(bare, |value| values.entry(value).or_default()) |= TargetSet::of(target);
            }
        }
        index
    }
}

/// Says where one option is set, given its name and its value.
pub type Options<'a, E> = dyn FnMut(Symbol, Option<&str>) -> Result<Truth, E> + 'a;

pub fn evaluate<E: From<SyntaxError>>(
    mut predicate: Cursor<'_>,
    symbols: &Symbols,
    option: &mut Options<'_, E>,
) -> Result<Truth, E> {
    predicate = predicate.unwrapped();
    predicate.descend()?;
    let start = predicate;
    let name = match predicate.any_group() {
        Some((Delimiter::Fragment(_), inside)) => inside.unwrapped().word(),
        Some(_) => None,
        None => predicate.word(),
    };
    let name = name.map_or_else(|| start.error("a `cfg` option"), Ok)?;
    if let Some(operands) = predicate.group(Delimiter::Paren) {
        predicate.expect_end("`,`")?;
        if name == word::NOT && operands.split_commas().count() != 1 {
            operands.error::<()>("one `cfg` predicate")?;
        }
        if !matches!(name, word::ALL_OF | word::ANY | word::NOT) {
            start.error::<()>("`all`, `any` or `not`")?;
        }
        // `any` is `all` with every operand, and the whole, turned round.
        let mut all = Truth::everywhere(true);
        for operand in operands.split_commas() {
            if all.maybe.is_empty() {
                break;
            }
            let operand = evaluate(operand, symbols, option)?;
            all = all.and(if name == word::ANY { operand.not() } else { operand });
        }
        return Ok(if name == word::ALL_OF { all } else { all.not() });
    }
    let value = if predicate.eat(b'=') {
        Some(literals::string(predicate, symbols).map_or_else(|| predicate.error("a string"), Ok)?)
    } else {
        predicate.expect_end("`=` or `,`").map(|()| None)?
    };
    if let Some(TokenKind::Word(word::TRUE | word::FALSE)) = start.peek() {
        return Ok(Truth::everywhere(name == word::TRUE));
    }
    option(name, value.as_deref())
}

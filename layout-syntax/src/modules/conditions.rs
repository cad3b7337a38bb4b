//! What each `cfg` option is in a crate, and what a `cfg` that is off leaves behind.

use layout_core::Target;

use super::Modules;
use super::collect::Site;
use super::tree::declarable_names;
use crate::fact::Fact;
use crate::files::Files;
use crate::grammar::cfg::{self, Truth};
use crate::grammar::items::{self, ItemKind};
use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::{Symbol, Symbols, word};
use crate::tokens::{CrateId, Cursor, Delimiter, SyntaxError, Token, TokenKind, print};
use crate::valid_for::Condition;

/// The crate in which a `cfg` is evaluated, and the target.
#[derive(Clone, Copy)]
pub(crate) struct Asker {
    pub krate: CrateId,
    pub target: &'static Target,
}

/// The options that are left open, to list the items that other builds of a crate have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsettled {
    None,
    Features,
    /// The target's and a build script's too, but not `test` or `doc`.
    All,
}

/// The first attribute in the text of a type's body that may drop a field, or change its hint, on
/// another target. It is all that can be known of a type that is in no file.
pub fn varying_attribute(body: &str) -> Option<String> {
    let files = body.contains("cfg").then(Files::default)?;
    first_varying_attribute(files.lex_argument(body).ok()?.cursor(), &files.symbols)
}

/// The same, among any tokens.
pub(crate) fn first_varying_attribute(mut tokens: Cursor<'_>, symbols: &Symbols) -> Option<String> {
    while !tokens.is_empty() {
        let start = tokens;
        let mut varies = false;
        items::attributes(&mut tokens, |attribute| varies |= attribute_varies(attribute, symbols));
        if varies {
            return Some(print(start.up_to(tokens).rest(), symbols));
        }
        match tokens.any_group() {
            Some((_, inside)) => match first_varying_attribute(inside, symbols) {
                None => {}
                found => return found,
            },
            None => tokens.bump(),
        }
    }
    None
}

fn attribute_varies(mut attribute: Cursor<'_>, symbols: &Symbols) -> bool {
    let decides = match attribute.word() {
        Some(word::CFG) => true,
        Some(word::CFG_ATTR) => attribute.mentions(&[word::CFG, word::LAYOUT, word::REPR]),
        _ => false,
    };
    let predicate = attribute.group(Delimiter::Paren).and_then(|inside| inside.split_commas().next());
    let mut varies = false;
    let mut option = |name, _: Option<&str>| {
        varies |= !cfg::is_neutral(&symbols.text(name));
        Ok::<_, SyntaxError>(Truth::assumed(name, false))
    };
    predicate
        .filter(|_| decides)
        .is_some_and(|predicate| cfg::evaluate(predicate, symbols, &mut option).is_err())
        || varies
}

fn is_tools_option(name: &str) -> bool {
    matches!(name, "test" | "doc" | "docsrs" | "doctest" | "miri" | "clippy")
}

impl Modules<'_> {
    /// Whether a predicate holds, and what that answer rests on.
    pub(crate) fn cfg(&mut self, predicate: Cursor<'_>, asker: Asker) -> Answer<(bool, Condition)> {
        let truth = self.remembered_truth(predicate, asker)?;
        if asker.krate == CrateId::MAIN && !truth.holds.contains(asker.target) {
            let is_one_feature = matches!(predicate.peek(), Some(TokenKind::Word(word::FEATURE)));
            self.tree.has_feature_off |= predicate.mentions(&[word::FEATURE]);
            self.tree.has_other_option_off |= !is_one_feature && !self.is_for_tools(predicate);
        }
        let doubtful = truth.maybe - truth.surely;
        let condition = Condition {
            targets: truth.holds.side_of(asker.target) & doubtful.side_of(asker.target),
            assumed: truth.assumed.filter(|_| doubtful.contains(asker.target)),
        };
        Ok((if self.shows_hidden { truth.maybe } else { truth.holds }.contains(asker.target), condition))
    }

    /// Most predicates are a single option, and a crate asks for the same few again and again.
    fn remembered_truth(&mut self, predicate: Cursor<'_>, asker: Asker) -> Answer<Truth> {
        use TokenKind::{Literal, Punct, Word};
        let key = match *predicate.rest() {
            [Token { kind: Word(name), .. }] => Some((asker.krate, name, None)),
            [
                Token { kind: Word(name), .. },
                Token { kind: Punct(b'=', _), .. },
                Token { kind: Literal(value), .. },
            ] => Some((asker.krate, name, Some(value))),
            _ => None,
        };
        if let Some(key) = &key
            && let Some(known) = self.single_options.get(key)
        {
            return Ok(*known);
        }
        let truth = self.truth(predicate, asker, true)?;
        for targets in [truth.holds, truth.surely, truth.maybe] {
            self.same_on &= targets.side_of(self.target);
        }
        self.single_options.extend(key.map(|key| (key, truth)));
        Ok(truth)
    }

    fn is_for_tools(&self, predicate: Cursor<'_>) -> bool {
        let [Token { kind: TokenKind::Word(name), .. }] = *predicate.rest() else { return false };
        is_tools_option(&self.symbols.text(name))
    }

    /// Gives options the predicates that stand for them.
    pub(crate) fn define_options(&mut self, definitions: &[(String, String)]) {
        let definition = |(option, predicate): &(String, String)| {
            Some((self.symbols.intern(option), self.files.lex_argument(predicate).ok()?))
        };
        self.cfg_definitions = definitions.iter().filter_map(definition).collect();
    }

    /// An option's definition is written in plain options, so it is evaluated without `cfg_definitions`.
    pub(crate) fn truth(
        &mut self,
        predicate: Cursor<'_>,
        asker: Asker,
        with_definitions: bool,
    ) -> Answer<Truth> {
        let Self { host, files, symbols, .. } = *self;
        cfg::evaluate(predicate, symbols, &mut |name: Symbol, value| {
            let text = symbols.text(name);
            let option = || value.map_or(name, |value| symbols.intern(&format!("{text} = {value:?}")));
            let is_open = match self.unsettled {
                Unsettled::None => false,
                Unsettled::Features => name == word::FEATURE,
                Unsettled::All => !is_tools_option(&text),
            };
            if is_open && asker.krate == CrateId::MAIN {
                return Ok(Truth::assumed(option(), false));
            }
            let unknown = match host.option(asker.krate, (&text, value), files.options.targets(&text, value))
            {
                Fact::Known(targets) => return Ok(Truth::on(targets)),
                Fact::Unknown(unknown) => unknown,
            };
            let option = option();
            let definition = self.cfg_definitions.iter().find(|(own, _)| *own == option);
            if let Some((_, definition)) = definition.filter(|_| with_definitions) {
                return self.truth(definition.clone().cursor(), asker, false);
            }
            files.unknowns.borrow_mut().insert(option, unknown);
            // This setting is only the first to be tried.
            match host.is_set_in_this_build(asker.krate, (&text, value)) {
                Fact::Known(is_set) => Ok(Truth::assumed(option, is_set)),
                Fact::Unknown(unknown) => {
                    let reason = format!("it depends on `cfg({})`, and {unknown}", symbols.text(option));
                    Err(Refusal::stopped(predicate.position(), reason))
                }
            }
        })
    }

    /// Records what an item that `cfg` dropped would declare on the targets that keep it.
    pub(super) fn note_absent(
        &mut self,
        site: &mut Site,
        item: Option<&ItemKind<'_>>,
        attributes: &[Cursor<'_>],
        condition: Condition,
    ) {
        if condition == Condition::ALWAYS || !(self.is_for_macro || condition.assumed.is_some()) {
            return;
        }
        let exports_macros = || attributes.iter().any(|attribute| attribute.mentions(&[word::MACRO_USE]));
        let (names, may_declare_any): (Vec<Symbol>, _) = match item {
            Some(&(ItemKind::Module(name, _) | ItemKind::ExternCrate { rename: name, .. })) => {
                if exports_macros() {
                    self.note_absent_macro(site, None, condition);
                }
                (vec![name], false)
            }
            Some(&ItemKind::Named(_, name, _)) => (vec![name], false),
            Some(&ItemKind::MacroRules(name, _)) => {
                self.note_absent_macro(site, Some(name), condition);
                (vec![name], false)
            }
            Some(ItemKind::Use(tree)) => {
                let imports = items::imports(*tree).unwrap_or_default();
                let has_glob =
                    tree.rest().iter().any(|token| matches!(token.kind, TokenKind::Punct(b'*', _)));
                (imports.iter().filter_map(|import| import.name).collect(), has_glob)
            }
            Some(ItemKind::MacroCall(path, input)) => {
                let name = path.segments.last().map(|last| last.name);
                if name == Some(word::INCLUDE) || input.mentions(&[word::MACRO_RULES, word::MACRO_USE]) {
                    self.note_absent_macro(site, None, condition);
                }
                let has_rivals = self.tree[site.module].krate == CrateId::MAIN || condition.assumed.is_some();
                let names = declarable_names(if has_rivals { input.rest() } else { &[] });
                (names.collect(), name != Some(word::ASSERT_LAYOUT))
            }
            Some(ItemKind::ExternBlock(_) | ItemKind::Impl(_) | ItemKind::Nothing) => return,
            None => (Vec::new(), true),
        };
        let module = &mut self.tree[site.module];
        for name in names {
            module
                .absent
                .entry(name)
                .and_modify(|earlier| *earlier = earlier.and(condition))
                .or_insert(condition);
        }
        if may_declare_any {
            module.complete = module.complete.and(condition);
        }
    }
}

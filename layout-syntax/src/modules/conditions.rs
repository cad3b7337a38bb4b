//! What each `cfg` option is in a crate, and what a `cfg` that is off leaves behind.

use layout_core::{Target, TargetSet};

use super::Modules;
use super::collect::Site;
use super::tree::declarable_names;
use crate::files::Files;
use crate::grammar::cfg::{self, Truth};
use crate::grammar::items::{self, Declared, ItemKind};
use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::{Symbol, Symbols, word};
use crate::tokens::{CrateId, Cursor, Delimiter, SyntaxError, TokenKind, print};
use crate::valid_for::{Condition, Options};

/// Who evaluates a `cfg`, and for what.
#[derive(Clone, Copy)]
pub(crate) struct Asker {
    pub krate: CrateId,
    pub target: &'static Target,
    /// Whether the options that are off are kept for a warning.
    pub matters: bool,
}

/// The first attribute in the text of a type's body that may drop a field, or change its hint, on
/// another target. It is all that can be known of a type that is in no file.
pub fn varying_attribute(body: &str) -> Option<String> {
    fn search(mut tokens: Cursor<'_>, symbols: &Symbols) -> Option<String> {
        while !tokens.is_empty() {
            let start = tokens;
            let mut varies = false;
            items::attributes(&mut tokens, |attribute| varies |= attribute_varies(attribute, symbols));
            if varies {
                return Some(print(start.up_to(tokens).rest(), symbols));
            }
            match tokens.any_group() {
                Some((_, inside)) => match search(inside, symbols) {
                    None => {}
                    found => return found,
                },
                None => tokens.bump(),
            }
        }
        None
    }
    let files = body.contains("cfg").then(Files::default)?;
    search(files.lex_argument(body).ok()?.cursor(), &files.symbols)
}

fn attribute_varies(mut attribute: Cursor<'_>, symbols: &Symbols) -> bool {
    let decides = match attribute.word() {
        Some(word::CFG) => true,
        Some(word::CFG_ATTR) => attribute.mentions(&[word::CFG, word::LAYOUT]),
        _ => false,
    };
    let predicate = attribute.group(Delimiter::Paren).and_then(|inside| inside.split_commas().next());
    let mut varies = false;
    let mut option = |name, _: Option<&str>, _| {
        varies |= !cfg::is_neutral(&symbols.text(name));
        Ok::<_, SyntaxError>(Truth::assumed(name, false))
    };
    predicate
        .filter(|_| decides)
        .is_some_and(|predicate| cfg::evaluate(predicate, symbols, TargetSet::ALL, &mut option).is_err())
        || varies
}

/// The names of the macros that these tokens define, if they do nothing else.
fn shown_macros(input: Cursor<'_>) -> Option<Vec<Symbol>> {
    fn gather(mut tokens: Cursor<'_>, names: &mut Vec<Symbol>) -> Option<()> {
        tokens.descend().ok()?;
        while !tokens.is_empty() {
            if tokens.eat(b'#') {
                tokens.any_group().filter(|(_, inside)| !inside.mentions(&[word::MACRO_USE]))?;
            } else if tokens.eat(b'@') {
                // It names one of the called macro's own rules.
                tokens.word()?;
            } else if let Some((_, inside)) = tokens.any_group() {
                gather(inside, names)?;
            } else if !tokens.eat(b';') {
                (tokens.word()? == word::MACRO_RULES && tokens.eat(b'!')).then_some(())?;
                names.push(tokens.word()?);
                tokens.any_group()?;
            }
        }
        Some(())
    }
    let mut names = Vec::new();
    gather(input, &mut names).filter(|()| !names.is_empty()).map(|()| names)
}

impl Modules<'_> {
    /// Whether a predicate holds, and what that answer rests on.
    pub(crate) fn cfg(&mut self, predicate: Cursor<'_>, asker: Asker) -> Answer<(bool, Condition)> {
        let mut off = Options::NONE;
        let truth = self.truth_noting(predicate, asker, true, &mut off)?;
        let doubtful = truth.maybe - truth.surely;
        let condition = Condition {
            targets: truth.holds.side_of(asker.target) & doubtful.side_of(asker.target),
            assumed: truth.assumed.filter(|_| doubtful.contains(asker.target)),
            off,
            ..Condition::ALWAYS
        };
        Ok((truth.holds.contains(asker.target), condition))
    }

    /// A meaning is written in plain options, so it is evaluated without `cfg_definitions`.
    pub(crate) fn truth(
        &mut self,
        predicate: Cursor<'_>,
        asker: Asker,
        with_definitions: bool,
    ) -> Answer<Truth> {
        self.truth_noting(predicate, asker, with_definitions, &mut { Options::NONE })
    }

    /// Adds to `off` the options that are off and that the answer hangs on.
    fn truth_noting(
        &mut self,
        predicate: Cursor<'_>,
        asker: Asker,
        with_definitions: bool,
        off: &mut Options,
    ) -> Answer<Truth> {
        let Self { host, files, symbols, .. } = *self;
        cfg::evaluate(predicate, symbols, TargetSet::ALL, &mut |name: Symbol, value, open| {
            let definition =
                self.cfg_definitions.iter().find(|(option, _)| *option == name && value.is_none());
            if let Some((_, definition)) = definition.filter(|_| with_definitions) {
                return self.truth(definition.clone().cursor(), asker, false);
            }
            let text = symbols.text(name);
            host.knows_cfg(asker.krate, &text).map_err(|why| Refusal::stopped(predicate.position(), why))?;
            if let Some(targets) = host.cfg_by_target(asker.krate, &text, value) {
                return Ok(Truth::on(targets));
            }
            let is_set = host.cfg(asker.krate, &text, value);
            if let Some(targets) = files.options.targets(&text, value) {
                return Ok(Truth::on(if is_set { TargetSet::ALL } else { targets }));
            }
            let is_known = self.is_for_macro || text.starts_with("target_");
            if asker.matters && !is_set && !is_known && open.contains(asker.target) {
                *off = off.with(Options::of(asker.krate, &text));
                self.tree.options_off.insert((asker.krate, text.to_string()));
            }
            Ok(if cfg::is_neutral(&text) { Truth::everywhere(is_set) } else { Truth::assumed(name, is_set) })
        })
    }

    /// Records what an item that `cfg` dropped would declare on the targets that keep it.
    pub(super) fn note_absent(
        &mut self,
        site: &mut Site,
        (item, attributes): (Option<&ItemKind<'_>>, &[Cursor<'_>]),
        condition: Condition,
    ) {
        if condition == Condition::ALWAYS || !(self.is_for_macro || condition.off != Options::NONE) {
            return;
        }
        // A macro needs certainty. The program's warning can go by what a call's input shows.
        if let Some(ItemKind::MacroCall(_, input)) = item.filter(|_| !self.is_for_macro)
            && let Some(names) = shown_macros(*input)
        {
            for name in names {
                self.note_absent_macro(site, Some(name), condition);
                let absent = self.tree[site.module].absent.entry(name).or_default();
                *absent = absent.and(condition);
            }
            return;
        }
        let may_declare_type = match item {
            Some(ItemKind::Named(declared, ..)) => {
                matches!(declared, Declared::Struct | Declared::Union | Declared::Enum)
            }
            Some(ItemKind::Module(..) | ItemKind::MacroCall(..)) | None => true,
            Some(_) => false,
        };
        let hiding_types = if may_declare_type { condition.off } else { Options::NONE };
        let condition = Condition { hiding_types, ..condition };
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
                let has_rivals = self.tree[site.module].krate == CrateId::MAIN
                    || condition.assumed.is_some()
                    || condition.off != Options::NONE;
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

//! The standard library's macros that give items, or the strings that those take.

use super::collect::Site;
use super::conditions::Asker;
use super::macro_calls::Expanded;
use super::{Modules, Stage};
use crate::fact::Fact;
use crate::grammar::{literals, types};
use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Position, TokenKind, print};
use crate::valid_for::Condition;

/// Those that may stand among items, and declare no type or constant.
const DECLARE_NOTHING: &[&str] = &["global_asm", "thread_local"];

impl Modules<'_> {
    pub(super) fn standard_item_macro(
        &mut self,
        site: &mut Site,
        name: &str,
        input: Cursor<'_>,
        position: Position,
    ) -> Answer<()> {
        match name {
            "include" => {
                let (file, valid_for) = self.apart(|this| this.string_argument(site, input));
                let condition = valid_for.condition();
                // What a script generates spoils only the names that it declares in this build.
                let assumed = condition.assumed.filter(|&option| option != word::OUT_DIR);
                self.note_absent(site, None, &[], Condition { assumed, ..condition });
                site.condition = site.condition.and(condition);
                let included = file.and_then(|file| {
                    self.collect_included(site, &site.files.include_base.join(file), position)
                });
                included.unwrap_or_else(|refusal| self.note_unseen(site.module, refusal));
            }
            "cfg_select" => {
                let (chosen, condition) = self.select_branch(self.asker(site.module), input)?;
                self.tree.condition = self.tree.condition.and(condition);
                self.note_absent(site, None, &[], condition);
                site.condition = site.condition.and(condition);
                self.collect_items(site, chosen);
            }
            "compile_error" => {
                let message = self.string_argument(site, input).unwrap_or_default();
                let reason =
                    format!("with these options and this target, the crate stops with an error: {message}");
                self.note_unread(site, &[], &Refusal::unknown(position, reason));
            }
            _ if DECLARE_NOTHING.contains(&name) => {}
            _ => return Err(Refusal::unknown(position, "it gives no items")),
        }
        Ok(())
    }

    /// The branch of a `cfg_select!` that holds.
    pub(crate) fn select_branch<'t>(
        &mut self,
        asker: Asker,
        mut input: Cursor<'t>,
    ) -> Answer<(Cursor<'t>, Condition)> {
        let mut all = Condition::ALWAYS;
        loop {
            let start = input;
            while !input.is_empty() && !input.is_operator("=>") {
                input.bump();
            }
            let predicate = start.up_to(input);
            if !input.eat_operator("=>") {
                return Err(Refusal::unknown(start.position(), "none of its branches holds"));
            }
            let start = input;
            let branch = match input.group(crate::tokens::Delimiter::Brace) {
                Some(branch) => branch,
                None => crate::tokens::Fragment::Expr.skip(&mut input).map(|()| start.up_to(input))?,
            };
            input.eat(b',');
            let (holds, condition) = match predicate.peek() {
                Some(TokenKind::Word(word::UNDERSCORE)) => (true, Condition::ALWAYS),
                _ => self.cfg(predicate, asker)?,
            };
            all = all.and(condition);
            if holds {
                return Ok((branch, all));
            }
        }
    }

    fn string_argument(&mut self, site: &Site, input: Cursor<'_>) -> Answer<String> {
        self.string(site, input.split_commas().next().unwrap_or(input))
    }

    /// A literal that is no string, as `concat!` writes it.
    fn concatenated(&self, mut literal: Cursor<'_>) -> Option<String> {
        let sign = if literal.eat(b'-') { "-" } else { "" };
        let [token] = literal.rest() else { return None };
        let (TokenKind::Literal(text) | TokenKind::Word(text @ (word::TRUE | word::FALSE))) = token.kind
        else {
            return None;
        };
        let text = self.symbols.text(text);
        match (literals::integer(&text), literals::quoted(&text)) {
            (Some((number, _)), _) => Some(format!("{sign}{number}")),
            (_, Some(literals::Quoted::Char(char))) => Some(char.into()),
            _ => matches!(token.kind, TokenKind::Word(_)).then(|| text.to_string()),
        }
    }

    /// A literal, or a macro call that gives one.
    pub(crate) fn string(&mut self, site: &Site, expression: Cursor<'_>) -> Answer<String> {
        let start = expression.unwrapped();
        if let Some(text) = literals::string(start, self.symbols) {
            return Ok(text);
        }
        if let Some(text) = self.concatenated(start) {
            return Ok(text);
        }
        let mut cursor = start;
        let call = types::plain_path(&mut cursor).ok().and_then(|path| types::macro_call(&path, &mut cursor));
        let call = call.map_or_else(|| start.error("a string"), Ok)?;
        let input = call.input.cursor();
        let position = call.path.position;
        self.within_call(position, |this| match this.expand_call(site.module, site.macros, &call)? {
            Expanded::Tokens(tokens) => this.string(site, tokens.cursor()),
            Expanded::Standard(name) => match &*name {
                "concat" => input.split_commas().map(|part| this.string(site, part)).collect(),
                "stringify" => Ok(print(input.rest(), this.symbols)),
                "env" => {
                    let name = this.string_argument(site, input)?;
                    if let Fact::Unknown(unknown) = this.host.is_portable_variable(this.tree[site.module].krate, &name) {
                        this.files.unknowns.borrow_mut().insert(word::OUT_DIR, unknown);
                        this.valid_for.add_name(&Condition { assumed: Some(word::OUT_DIR), ..Condition::ALWAYS });
                    }
                    this.host.env(this.tree[site.module].krate, &name).ok_or_else(|| {
                        let reason = if this.is_for_macro { format!("`{name}` is not set in this build") } else { format!(
                                "`{name}` is not set, since no build script is run; pass `--run-build-scripts`, or `--env {name}=…`"
                            ) };
                        Refusal::unknown(position, reason)
                    })
                }
                _ => Err(Refusal::unknown(position, format!("`{name}!` is not evaluated in a file's name"))),
            },
        })
    }
}

//! `cfg`, `cfg_attr`, `repr` and the other attributes that bear on layout.

use layout_core::scalar::Scalar;
use layout_core::{Align, Target};

use crate::Resolver;
use crate::grammar::literals;
use crate::grammar::types::{self, Path};
use crate::host::CrateId;
use crate::modules::tree::ModuleId;
use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::{Symbol, Symbols, word};
use crate::tokens::{Cursor, Delimiter, Kind, Parsed, Tokens, print};

/// rustc's own attributes that change no layout. Any other may be a procedural macro.
const INERT: &[&str] = &[
    "allow",
    "automatically_derived",
    "cold",
    "collapse_debuginfo",
    "debugger_visualizer",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "fundamental",
    "inline",
    "lang",
    "link",
    "link_name",
    "link_section",
    "must_use",
    "no_implicit_prelude",
    "no_mangle",
    "non_exhaustive",
    "stable",
    "track_caller",
    "unstable",
    "used",
    "warn",
];
const TOOLS: &[&str] = &["clippy", "diagnostic", "miri", "rust_analyzer", "rustfmt"];
const STANDARD_DERIVES: &[&str] =
    &["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// rustc's greatest `align(N)` and `packed(N)`.
const MAX_ALIGN: u64 = 1 << 29;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reprs {
    pub c: bool,
    pub transparent: bool,
    pub int: Option<Scalar>,
    pub pack: Option<Align>,
    pub align: Option<Align>,
}

/// What an item's attributes come to, once each `cfg_attr` is decided.
#[derive(Default)]
pub(crate) struct Attributes {
    pub disabled: bool,
    pub reprs: Reprs,
    pub path: Option<String>,
    pub macro_use: bool,
    pub macro_export: bool,
    pub local_inner_macros: bool,
    /// Whether a derive from outside the standard library, which may have attributes, came before.
    has_custom_derive: bool,
    /// An attribute that is wrong.
    pub fault: Option<Refusal>,
    /// An attribute that may be a procedural macro.
    pub rewritten: Option<Refusal>,
}

/// Evaluates a `cfg` predicate. `other` is asked about the options that do not describe the target.
pub fn cfg_holds(
    mut predicate: Cursor<'_>,
    symbols: &Symbols,
    target: &Target,
    other: &mut dyn FnMut(&str, Option<&str>) -> bool,
) -> Parsed<bool> {
    predicate = predicate.unwrapped();
    predicate.descend()?;
    let start = predicate;
    let name = match predicate.any_group() {
        Some((Delimiter::Fragment(_), inside)) => inside.unwrapped().word(),
        Some(_) => None,
        None => predicate.word(),
    };
    let Some(name) = name else { return start.error("a `cfg` option") };
    if let Some(operands) = predicate.group(Delimiter::Paren) {
        predicate.expect_end("`,`")?;
        let mut values = operands.split_commas().map(|operand| cfg_holds(operand, symbols, target, other));
        return match name {
            word::ALL_OF => values.find(|value| *value != Ok(true)).unwrap_or(Ok(true)),
            word::ANY => values.find(|value| *value != Ok(false)).unwrap_or(Ok(false)),
            word::NOT => match (values.next(), values.next()) {
                (Some(value), None) => value.map(|value| !value),
                _ => operands.error("one `cfg` predicate"),
            },
            _ => start.error("`all`, `any` or `not`"),
        };
    }
    let value = match predicate.eat(b'=') {
        true => Some(literals::string(predicate, symbols).map_or_else(|| predicate.error("a string"), Ok)?),
        false => predicate.expect_end("`=` or `,`").map(|()| None)?,
    };
    if let Some(Kind::Word(word::TRUE | word::FALSE)) = start.peek() {
        return Ok(name == word::TRUE);
    }
    let option = (&*symbols.text(name), value.as_deref());
    Ok((name != word::FEATURE && target.cfg().any(|own| own == option)) || other(option.0, option.1))
}

impl Resolver<'_> {
    /// Evaluates a `cfg`. If it `matters`, the options that were off are kept for a warning.
    pub(crate) fn cfg(&mut self, krate: CrateId, predicate: Cursor<'_>, matters: bool) -> Parsed<bool> {
        cfg_holds(predicate, self.symbols, self.target, &mut |name, value| {
            let is_set = self.host.cfg(krate, name, value);
            let is_known =
                matches!(name, "feature" | "unix" | "windows" | "panic") || name.starts_with("target_");
            if matters && !is_set && !is_known {
                self.tree.options_off.insert((krate, name.into()));
            }
            is_set
        })
    }

    /// Adds the attributes in `list` to `found`, stopping at a `cfg` that is off.
    pub(crate) fn read_attributes(
        &mut self,
        module: ModuleId,
        list: &[Cursor<'_>],
        matters: bool,
        found: &mut Attributes,
    ) {
        for &attribute in list {
            if found.disabled {
                return;
            }
            if let Err(fault) = self.read_attribute(module, attribute, matters, found) {
                found.fault.get_or_insert(fault);
            }
        }
    }

    /// Whether a field, variant or parameter with these attributes is there.
    pub(crate) fn is_enabled(&mut self, module: ModuleId, attributes: &[Tokens]) -> Answer<bool> {
        let mut found = Attributes::default();
        let list: Vec<_> = attributes.iter().map(Tokens::cursor).collect();
        self.read_attributes(module, &list, true, &mut found);
        found.fault.map_or(Ok(!found.disabled), Err)
    }

    fn read_attribute(
        &mut self,
        module: ModuleId,
        mut attribute: Cursor<'_>,
        matters: bool,
        found: &mut Attributes,
    ) -> Answer<()> {
        if matches!(attribute.peek(), Some(Kind::Word(word::DOC | word::UNSAFE))) {
            return Ok(());
        }
        attribute.descend()?;
        let (start, krate) = (attribute, self.tree[module].krate);
        let path = types::plain_path(&mut attribute)?;
        let written = start.up_to(attribute);
        let inside = attribute.group(Delimiter::Paren);
        let mut arguments = inside.into_iter().flat_map(Cursor::split_commas);
        let last = path.segments.last().map(|last| last.name);
        match path.single().or(last.filter(|&last| last == word::DERIVE)) {
            Some(word::CFG) => match (arguments.next(), arguments.next()) {
                (Some(predicate), None) => found.disabled = !self.cfg(krate, predicate, matters)?,
                _ => attribute.error("one `cfg` predicate")?,
            },
            Some(word::CFG_ATTR) => {
                let predicate = arguments.next().map_or_else(|| attribute.error("a `cfg` predicate"), Ok)?;
                let rest: Vec<_> = arguments.collect();
                let decides = |attribute: &Cursor<'_>| {
                    matches!(
                        attribute.peek(),
                        Some(Kind::Word(word::REPR | word::PATH | word::CFG | word::CFG_ATTR))
                    )
                };
                if self.cfg(krate, predicate, matters && rest.iter().any(decides))? {
                    self.read_attributes(module, &rest, matters, found);
                }
            }
            Some(word::REPR) => arguments.try_for_each(|hint| self.read_repr(hint, &mut found.reprs))?,
            Some(word::PATH) => {
                let path = attribute.eat(b'=').then(|| literals::string(attribute, self.symbols)).flatten();
                let path = path.map_or_else(|| attribute.error("a string"), Ok)?;
                found.path.get_or_insert(path);
            }
            Some(word::MACRO_USE) => found.macro_use = true,
            Some(word::MACRO_EXPORT) => {
                (found.macro_export, found.local_inner_macros) = (true, inside.is_some())
            }
            Some(word::DERIVE) => {
                found.has_custom_derive |=
                    arguments.any(|derive| match derive.rest().last().map(|last| last.kind) {
                        Some(Kind::Word(name)) => !self.is_among(name, STANDARD_DERIVES),
                        _ => true,
                    });
            }
            _ if self.is_inert(module, &path, found.has_custom_derive) => {}
            _ => {
                let name = print(written.rest(), self.symbols);
                let reason =
                    format!("`#[{name}]` may be a procedural macro that changes this, and none is run");
                found.rewritten.get_or_insert(Refusal::unknown(path.position, reason));
            }
        }
        Ok(())
    }

    fn is_among(&self, name: Symbol, names: &[&str]) -> bool {
        names.contains(&&*self.symbols.text(name))
    }

    fn is_inert(&self, module: ModuleId, path: &Path, has_custom_derive: bool) -> bool {
        let Some(name) = path.single() else {
            // Our own attribute only adds assertions.
            let first = path.segments[0].name;
            return self.is_among(first, TOOLS) || self.is_among(first, &["target_layout"]);
        };
        let imports = self.tree[module].imports.get(&name).map_or(&[][..], Vec::as_slice);
        let is_ours = |&import: &usize| {
            let first = self.tree.imports[import].path.segments.first();
            first.is_some_and(|first| self.is_among(first.name, &["target_layout"]))
        };
        self.is_among(name, INERT)
            || self.symbols.text(name).starts_with("rustc_")
            || imports.iter().any(is_ours)
            || ((has_custom_derive || (self.confined && self.is_among(name, &["layout"])))
                && imports.is_empty())
    }

    fn read_repr(&self, mut hint: Cursor<'_>, reprs: &mut Reprs) -> Answer<()> {
        let (position, written) = (hint.position(), hint.rest());
        let refuse = |why: &str| {
            Err(Refusal::unknown(position, format!("`repr({})` {why}", print(written, self.symbols))))
        };
        let name = self.symbols.text(hint.name()?);
        let number = hint.group(Delimiter::Paren).map(|inside| {
            let [token] = inside.unwrapped().rest() else { return None };
            let Kind::Literal(text) = token.kind else { return None };
            let bytes = u64::try_from(literals::integer(&self.symbols.text(text))?.0).ok()?;
            Align::from_bytes(bytes).filter(|_| bytes <= MAX_ALIGN)
        });
        hint.expect_end("`,`")?;
        let int = Scalar::primitive(&name).filter(|_| name.starts_with(['i', 'u']));
        match (&*name, number) {
            ("packed" | "align", Some(None)) => return refuse("needs a power of two, at most 2^29"),
            ("Rust", None) => {}
            ("C", None) => reprs.c = true,
            ("transparent", None) => reprs.transparent = true,
            ("align", Some(align)) => reprs.align = reprs.align.max(align),
            ("packed", _) => {
                let pack = number.flatten().unwrap_or(Align::ONE);
                if reprs.pack.replace(pack).is_some_and(|earlier| earlier != pack) {
                    return refuse("conflicts with an earlier `packed`");
                }
            }
            (_, None) if int.is_some() => {
                if std::mem::replace(&mut reprs.int, int).is_some_and(|earlier| Some(earlier) != int) {
                    return refuse("conflicts with an earlier integer `repr`");
                }
            }
            _ => return refuse("is no stable representation"),
        }
        Ok(())
    }
}

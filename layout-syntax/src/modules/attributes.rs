//! `cfg`, `cfg_attr`, `repr` and the other attributes that bear on layout.

use layout_model::Reprs;

use super::conditions::Asker;
use super::reprs::read_repr;
use super::tree::ModuleId;
use super::{Modules, Stage};
use crate::grammar::literals;
use crate::grammar::types::{self, Path};
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard::Namespace;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{CrateId, Cursor, Delimiter, TokenKind, Tokens, print};
use crate::valid_for::Condition;

/// rustc's own attributes that change no layout. Any other may be a procedural macro.
const INERT: &[&str] = &[
    "allow",
    "automatically_derived",
    "cold",
    "collapse_debuginfo",
    "debugger_visualizer",
    "deny",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "fundamental",
    "inline",
    "lang",
    "link",
    "link_name",
    "link_ordinal",
    "link_section",
    "must_use",
    "no_implicit_prelude",
    "no_mangle",
    "non_exhaustive",
    "stable",
    "target_feature",
    "test",
    "thread_local",
    "track_caller",
    "unstable",
    "used",
    "warn",
];
const TOOLS: &[&str] = &["clippy", "diagnostic", "miri", "rust_analyzer", "rustfmt"];
const STANDARD_DERIVES: &[&str] =
    &["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];
/// Other derives that are known to declare no name.
const PLAIN_DERIVES: &[&str] = &[
    "AnyBitPattern",
    "Arbitrary",
    "AsBytes",
    "BorshDeserialize",
    "BorshSerialize",
    "Decode",
    "Deserialize",
    "Deserialize_repr",
    "Display",
    "Encode",
    "Error",
    "Format",
    "FromBytes",
    "FromPrimitive",
    "FromZeroes",
    "FromZeros",
    "IOread",
    "IOwrite",
    "Immutable",
    "IntoBytes",
    "IntoPrimitive",
    "JsonSchema",
    "KnownLayout",
    "NoUninit",
    "Pod",
    "Pread",
    "Pwrite",
    "Serialize",
    "Serialize_repr",
    "SizeWith",
    "TargetLayout",
    "ToPrimitive",
    "TransparentWrapper",
    "TryFromBytes",
    "TryFromPrimitive",
    "Unaligned",
    "Zeroable",
    "Zeroize",
];
/// Their helper attributes.
const HELPERS: &[&str] =
    &["bytemuck", "error", "layout", "num_enum", "schemars", "serde", "zerocopy", "zeroize"];

/// What an item's attributes come to, once each `cfg_attr` is decided.
#[derive(Default)]
pub(crate) struct Attributes {
    pub disabled: bool,
    /// What `disabled` rests on, and the path of a module.
    pub condition: Condition,
    /// What `reprs` and `keys` rest on.
    pub attribute_condition: Condition,
    /// What is inside each `#[layout(…)]`.
    pub keys: Vec<Tokens>,
    /// It has our derive, or our attribute for modules.
    pub is_checked: bool,
    /// They are those of a field, a variant or a parameter, which no macro can be on.
    pub is_of_member: bool,
    pub reprs: Reprs,
    pub path: Option<String>,
    /// One of them is, or may be, `no_mangle` or `export_name`.
    pub may_export: bool,
    pub macro_use: bool,
    pub macro_export: bool,
    pub local_inner_macros: bool,
    /// Whether a derive from outside the standard library, which may have attributes, came before.
    has_custom_derive: bool,
    /// The last word of an attribute that may be a procedural macro.
    pub rewriter: Option<Symbol>,
    /// A derive that may declare names.
    pub unknown_derive: Option<Symbol>,
    /// The attributes after a derive that may be its helpers, each with the refusal if it is a macro.
    pub helpers: Vec<(Path, Refusal)>,
    /// An attribute that is wrong.
    pub fault: Option<Refusal>,
    /// An attribute that may be a procedural macro.
    pub rewritten: Option<Refusal>,
}

impl Modules<'_> {
    /// Asks about an item of this module.
    pub(crate) fn asker(&self, module: ModuleId) -> Asker {
        Asker { krate: self.tree[module].krate, target: self.target }
    }

    /// Adds an item's attributes to `found`.
    pub(super) fn read_item_attributes(
        &mut self,
        module: ModuleId,
        list: &[Cursor<'_>],
        found: &mut Attributes,
    ) {
        if list.is_empty() {
            return;
        }
        let asker = self.asker(module);
        self.read_attributes(module, list, asker, found);
        if asker.krate == CrateId::MAIN {
            self.tree.condition = self.tree.condition.and(found.condition).and(found.attribute_condition);
        }
    }

    /// Adds the attributes in `list` to `found`, stopping at a `cfg` that is off.
    pub(crate) fn read_attributes(
        &mut self,
        module: ModuleId,
        list: &[Cursor<'_>],
        asker: Asker,
        found: &mut Attributes,
    ) {
        for &attribute in list {
            if found.disabled {
                return;
            }
            if let Err(fault) = self.read_attribute(module, attribute, asker, found) {
                found.fault.get_or_insert(fault);
            }
        }
    }

    fn read_attribute(
        &mut self,
        module: ModuleId,
        mut attribute: Cursor<'_>,
        asker: Asker,
        found: &mut Attributes,
    ) -> Answer<()> {
        found.may_export |= matches!(
            attribute.peek(),
            Some(TokenKind::Word(word::NO_MANGLE | word::EXPORT_NAME | word::UNSAFE))
        );
        if matches!(attribute.peek(), Some(TokenKind::Word(word::DOC | word::UNSAFE))) {
            return Ok(());
        }
        attribute.descend()?;
        let start = attribute;
        let path = types::plain_path(&mut attribute)?;
        let written = start.up_to(attribute);
        let inside = attribute.group(Delimiter::Paren);
        let mut arguments = inside.into_iter().flat_map(Cursor::split_commas);
        let last = path.segments.last().map(|last| last.name);
        match path.single().or(last.filter(|&last| last == word::DERIVE)) {
            Some(word::CFG) => match (arguments.next(), arguments.next()) {
                (Some(predicate), None) => {
                    let (holds, condition) = self.cfg(predicate, asker)?;
                    found.disabled = !holds;
                    found.condition = found.condition.and(condition);
                }
                _ => attribute.error("one `cfg` predicate")?,
            },
            Some(word::CFG_ATTR) => {
                let predicate = arguments.next().map_or_else(|| attribute.error("a `cfg` predicate"), Ok)?;
                let rest: Vec<_> = arguments.collect();
                let mentions = |words| {
                    rest.iter().any(|attribute| {
                        !matches!(attribute.peek(), Some(TokenKind::Word(word::DOC)))
                            && attribute.mentions(words)
                    })
                };
                let decides_item = mentions(&[word::PATH, word::CFG, word::MACRO_USE, word::MACRO_EXPORT]);
                let decides_layout = mentions(&[word::REPR]);
                let (holds, condition) = match self.cfg(predicate, asker) {
                    // An option that we do not know spoils only what it decides.
                    Err(refusal) if refusal.may_be_unsized && !decides_item && !decides_layout => {
                        return Ok(());
                    }
                    answer => answer?,
                };
                if decides_item {
                    found.condition = found.condition.and(condition);
                }
                if decides_layout {
                    found.attribute_condition = found.attribute_condition.and(condition);
                } else if mentions(&[word::AS]) {
                    found.attribute_condition.targets &= condition.targets;
                }
                if holds {
                    self.read_attributes(module, &rest, asker, found);
                }
            }
            Some(word::REPR) => {
                arguments.try_for_each(|hint| read_repr(hint, self.symbols, &mut found.reprs))?
            }
            Some(word::PATH) => {
                let path = attribute.eat(b'=').then(|| literals::string(attribute, self.symbols)).flatten();
                let path = path.map_or_else(|| attribute.error("a string"), Ok)?;
                found.path.get_or_insert(path);
            }
            Some(word::LAYOUT)
                if self.is_for_macro
                    || self.tree[module].is_checked
                    || found.is_checked
                    || found.is_of_member =>
            {
                found.keys.extend(inside.map(Cursor::to_tokens))
            }
            Some(word::DEPRECATED) => self.tree.has_deprecated |= asker.krate == CrateId::MAIN,
            Some(word::MACRO_USE) => found.macro_use = true,
            Some(word::MACRO_EXPORT) => {
                (found.macro_export, found.local_inner_macros) = (true, inside.is_some())
            }
            Some(word::DERIVE) => {
                for derive in arguments {
                    let Some(TokenKind::Word(name)) = derive.rest().last().map(|last| last.kind) else {
                        continue;
                    };
                    if !self.is_among(name, STANDARD_DERIVES) {
                        found.has_custom_derive = true;
                        found.is_checked |= self.is_among(name, &["TargetLayout"]);
                        if !self.is_among(name, PLAIN_DERIVES) && !self.is_said_to_be_inert(name) {
                            found.unknown_derive = Some(name);
                        }
                    }
                }
            }
            _ if self.is_inert(&path, found.has_custom_derive) => {}
            // Our own attribute only adds derives.
            _ if self.is_ours(module, &path) => found.is_checked = true,
            _ => {
                let name = print(written.rest(), self.symbols);
                let mut reason =
                    format!("`#[{name}]` may be a procedural macro that changes this, and none is run");
                if !self.is_for_macro {
                    reason += "; if it changes no layout and no signature, list it under `inert-attributes` in the settings";
                }
                let refusal = Refusal::unknown(path.position, reason);
                if found.has_custom_derive && path.single().is_some() {
                    found.helpers.push((path, refusal));
                } else {
                    found.rewritten.get_or_insert(refusal);
                    found.rewriter = last;
                }
            }
        }
        Ok(())
    }

    fn is_among(&self, name: Symbol, names: &[&str]) -> bool {
        names.contains(&&*self.symbols.text(name))
    }

    fn is_said_to_be_inert(&self, name: Symbol) -> bool {
        self.inert_macros.iter().any(|path| path.rsplit("::").next() == Some(&self.symbols.text(name)))
    }

    fn imports_of(&self, module: ModuleId, name: Symbol) -> &[usize] {
        self.tree[module].imports.get(&name).map_or(&[], Vec::as_slice)
    }

    fn is_ours(&self, module: ModuleId, path: &Path) -> bool {
        let starts_with_us = |path: &Path| {
            path.segments.first().is_some_and(|first| self.is_among(first.name, &["target_layout"]))
        };
        let Some(name) = path.single() else { return starts_with_us(path) };
        let globs = if self.is_among(name, &["module"]) { &self.tree[module].globs[..] } else { &[] };
        self.imports_of(module, name)
            .iter()
            .chain(globs)
            .any(|&import| starts_with_us(&self.tree.imports[import].path))
    }

    fn is_inert(&self, path: &Path, has_custom_derive: bool) -> bool {
        path.segments.last().is_some_and(|last| self.is_said_to_be_inert(last.name))
            || match path.single() {
                None => self.is_among(path.segments[0].name, TOOLS),
                Some(name) => {
                    self.is_among(name, INERT)
                        || self.symbols.text(name).starts_with("rustc_")
                        || (has_custom_derive && self.is_among(name, HELPERS))
                }
            }
    }

    /// Whether a procedural macro of this name may be in scope. The crates that hold those cannot be
    /// read, so a search for any name fails where an import or a glob leads into one.
    pub(crate) fn may_be_attribute_macro(&mut self, module: ModuleId, path: &Path) -> bool {
        let Some(name) = path.single() else { return true };
        let imports = self.imports_of(module, name);
        if !imports.is_empty() {
            return !imports.iter().all(|&it| self.tree.imports[it].is_of_module(name));
        }
        let is_unsure = |this: &mut Self, namespace| {
            this.resolve(module, path, namespace).is_err_and(|refusal| refusal.cause != RefusalCause::Missing)
        };
        self.apart(|this| is_unsure(this, Namespace::Macro) || is_unsure(this, Namespace::Value)).0
    }
}

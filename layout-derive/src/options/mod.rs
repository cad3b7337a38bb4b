//! The keys of `#[layout(…)]`.

mod field;
mod targets;

use layout_model::collections::Set;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, LitInt, LitStr, Token, Type};

use crate::errors::Errors;
use crate::spelling::{source, spell, unraw};
pub use field::FieldOptions;
use layout_build::keys::{self, Keys, Spot};
use layout_build::suggest;

const KEYS: [&str; 13] = [
    "target",
    "exact",
    "expect",
    "except",
    "no_padding",
    "same_as",
    "pins",
    "strict",
    "aliases",
    "assume_portable",
    "cfg",
    "c_name",
    "crate",
];

/// The key under which the module attribute hands its own to each derive.
pub const FROM_MODULE: &str = "__module";

/// The keys on a type.
#[derive(Default)]
pub struct Options {
    pub targets: Vec<LitStr>,
    pub exact: Option<Span>,
    pub expects: Vec<Expect>,
    pub excepts: Vec<LitStr>,
    pub no_padding: bool,
    pub same_as: Vec<Type>,
    pub pins: Vec<LitStr>,
    pub strict: bool,
    pub aliases: Vec<(String, Type)>,
    pub assume_portable: bool,
    pub c_name: Option<LitStr>,
    /// Each option, its predicate, and where it is written.
    pub cfg_definitions: Vec<(String, String, Span)>,
    pub crate_path: Option<syn::Path>,
    pub module: Option<Module>,
}

/// What is known of the module whose keys are among these.
pub struct Module {
    /// If it is in no file: its index among the modules parsed from tokens, and the type's path in it.
    pub parsed_from_tokens: Option<(usize, Vec<String>)>,
    /// The type has no keys of its own.
    pub is_alone: bool,
    /// How many of the `pins` are the module's.
    pub pins: usize,
    /// As [`layout_syntax::Context::module_aliases`].
    pub module_aliases: String,
}

#[derive(Default)]
pub struct Expect {
    pub targets: Vec<LitStr>,
    pub size: Option<u64>,
    pub align: Option<u64>,
    pub offsets: Vec<ExpectedOffset>,
}

pub struct ExpectedOffset {
    pub field: String,
    pub span: Span,
    pub offset: u64,
}

/// The contents of each `#[layout(…)]`.
fn layout_lists(attributes: &[Attribute], errors: &mut Errors) -> Vec<TokenStream> {
    let ours = attributes.iter().filter(|attribute| attribute.path().is_ident("layout"));
    ours.filter_map(|attribute| errors.keep(attribute.meta.require_list()).map(|list| list.tokens.clone()))
        .collect()
}

impl Options {
    pub fn from_attributes(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut lists = layout_lists(attributes, errors);
        // The module attribute adds its keys last.
        let is_modules = |list: &TokenStream| matches!(list.clone().into_iter().next(), Some(TokenTree::Ident(key)) if key == FROM_MODULE);
        if let Some(index) = lists.iter().rposition(is_modules) {
            lists[..=index].rotate_right(1);
        }
        Self::from_lists(lists, errors)
    }

    pub fn from_lists(lists: impl IntoIterator<Item = TokenStream>, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        let mut is_complete = true;
        for list in lists {
            is_complete &= errors.keep(syn::meta::parser(|meta| options.add(&meta)).parse2(list)).is_some();
        }
        if let Some(span) = options.exact.filter(|_| is_complete && options.targets.is_empty()) {
            errors.mistake(
                span,
                "`exact` compares this build with a `target`, and there is none\nhelp: add `target = \"…\"`",
            );
        }
        options
    }

    /// Takes them for those of a whole module.
    pub fn of_module(keys: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::from_lists([keys.clone()], errors);
        if let Some(c_name) = &options.c_name {
            errors.mistake(c_name.span(), "`c_name` goes on a type, not on a module");
        }
        options.module = Some(Module {
            parsed_from_tokens: None,
            is_alone: true,
            pins: options.pins.len(),
            module_aliases: options.module_aliases(&keys),
        });
        options
    }

    /// The resolver works a type out again for each text, so it gets one only if that has a hint.
    fn module_aliases(&self, keys: &TokenStream) -> String {
        if self.aliases.is_empty() { String::new() } else { spell(keys.clone()) }
    }

    pub fn keys(&self, errors: &mut Errors) -> Keys {
        let excepted = targets::excepted(&self.excepts, errors);
        let mut entries = 0..;
        let targets = targets::named(&self.targets, excepted, errors);
        let expect = |expect: &Expect| keys::Expect {
            targets: targets::named(&expect.targets, excepted, errors),
            size: expect.size,
            align: expect.align,
            offsets: expect
                .offsets
                .iter()
                .zip(&mut entries)
                .map(|(entry, index)| (entry.field.clone(), entry.offset, index))
                .collect(),
        };
        let module = self.module.as_ref();
        Keys {
            targets,
            is_exact: self.exact.is_some(),
            expects: self.expects.iter().map(expect).collect(),
            no_padding: self.no_padding,
            same_as: self
                .same_as
                .iter()
                .map(|ty| (source(ty.to_token_stream()), spell(ty.to_token_stream())))
                .collect(),
            pins: self.pins.iter().map(LitStr::value).collect(),
            module_pins: module.map_or(0, |module| module.pins),
            is_strict: self.strict,
            is_portable: self.assume_portable,
            c_name: self.c_name.as_ref().map(LitStr::value),
            context: layout_syntax::Context {
                cfg_definitions: self
                    .cfg_definitions
                    .iter()
                    .map(|(option, predicate, _)| (option.clone(), predicate.clone()))
                    .collect(),
                module_aliases: module.map(|module| module.module_aliases.clone()).unwrap_or_default(),
                takes_options: self.assume_portable,
                ..Default::default()
            },
            are_a_modules: module.is_some_and(|module| module.is_alone),
            package: None,
        }
    }

    /// Every entry of `offsets(…)`, in order.
    pub fn entries(&self) -> impl Iterator<Item = &ExpectedOffset> {
        self.expects.iter().flat_map(|expect| &expect.offsets)
    }

    /// Where a spot is, if it is among the keys.
    pub fn span(&self, spot: &Spot) -> Option<Span> {
        match *spot {
            Spot::Entry(index) => self.entries().nth(index as usize).map(|entry| entry.span),
            Spot::Pins(index) => self.pins.get(index).map(LitStr::span),
            Spot::PinName(index) => self.c_name.as_ref().or(self.pins.get(index)).map(LitStr::span),
            Spot::CfgDefinition(index) => self.cfg_definitions.get(index).map(|(.., span)| *span),
            Spot::Name | Spot::Field(_) => None,
        }
    }

    /// The path of the `target_layout` crate.
    pub fn facade(&self) -> TokenStream {
        self.crate_path
            .as_ref()
            .map_or_else(|| crate::emit::lex("::target_layout"), ToTokens::to_token_stream)
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match key(meta).as_str() {
            "target" => self.targets.push(value(meta)?),
            "exact" => self.exact = Some(flag(meta)?),
            "expect" => self.expects.push(Expect::parse(meta)?),
            "except" => self.excepts.push(value(meta)?),
            "no_padding" => self.no_padding = flag(meta).map(|_| true)?,
            "same_as" => self.same_as.push(value(meta)?),
            "pins" => self.pins.push(value(meta)?),
            "strict" => self.strict = flag(meta).map(|_| true)?,
            "aliases" => list(meta, "aliases(uLong = c_ulong)", |alias| self.add_alias(&alias))?,
            "assume_portable" => self.assume_portable = flag(meta).map(|_| true)?,
            "cfg" => list(meta, "cfg(posix = unix)", |definition| self.add_cfg_definition(&definition))?,
            FROM_MODULE => self.add_module(meta)?,
            "c_name" => set_once(&mut self.c_name, c_name(meta)?, meta)?,
            "crate" => set_once(&mut self.crate_path, value(meta)?, meta)?,
            "size" | "align" | "offsets" => {
                return Err(meta.error(format!("`{}` goes inside `expect(…)`", key(meta))));
            }
            "as" | "opaque" => return Err(meta.error(format!("`{}` goes on a field", key(meta)))),
            _ => return Err(unknown_key(meta, "on a type", &KEYS)),
        }
        Ok(())
    }

    /// The module attribute's keys, which come before the type's own.
    fn add_module(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let content;
        syn::parenthesized!(content in meta.input);
        let parsed_from_tokens = content.parse::<LitInt>()?.base10_parse::<usize>()?;
        let path = content.parse::<LitStr>()?;
        let is_alone = content.parse::<syn::LitBool>()?.value;
        let keys: TokenStream = content.parse()?;
        syn::meta::parser(|meta| self.add(&meta)).parse2(keys.clone())?;
        let parsed_from_tokens = parsed_from_tokens
            .checked_sub(1)
            .map(|index| (index, path.value().split("::").map(String::from).collect()));
        self.module = Some(Module {
            parsed_from_tokens,
            is_alone,
            pins: self.pins.len(),
            module_aliases: self.module_aliases(&keys),
        });
        Ok(())
    }

    fn add_cfg_definition(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let option = key(meta);
        if self.cfg_definitions.iter().any(|(earlier, ..)| *earlier == option) {
            return Err(meta.error(format!("`{option}` is given twice")));
        }
        if meta.path.get_ident().is_none() || layout_syntax::is_rustcs_option(&option) {
            return Err(meta.error(format!("`{option}` is no option of a build script's")));
        }
        let mut predicate = value::<TokenTree>(meta)?.into_token_stream();
        while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
            predicate.extend([meta.input.parse::<TokenTree>()?]);
        }
        self.cfg_definitions.push((option, spell(predicate), meta.path.span()));
        Ok(())
    }

    fn add_alias(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let name = meta.path.segments.last().map(|segment| unraw(&segment.ident)).unwrap_or_default();
        if self.aliases.iter().any(|(earlier, _)| *earlier == name) {
            return Err(meta.error(format!("`{name}` is given twice")));
        }
        self.aliases.push((name, value(meta)?));
        Ok(())
    }
}

impl Expect {
    fn parse(meta: &ParseNestedMeta<'_>) -> syn::Result<Self> {
        let mut expect = Self::default();
        list(meta, "expect(target = \"…\", size = 8)", |meta| match key(&meta).as_str() {
            "target" => value(&meta).map(|target| expect.targets.push(target)),
            "size" => set_once(&mut expect.size, bytes(&value(&meta)?)?, &meta),
            "align" => {
                let literal = value(&meta)?;
                match bytes(&literal)? {
                    align if align.is_power_of_two() => set_once(&mut expect.align, align, &meta),
                    _ => Err(syn::Error::new(literal.span(), "an alignment is a power of two")),
                }
            }
            "offsets" => expect.add_offsets(&meta),
            _ => Err(unknown_key(&meta, "in `expect`", &["target", "size", "align", "offsets"])),
        })?;
        Ok(expect)
    }

    fn add_offsets(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        if !meta.input.peek(syn::token::Paren) {
            return Err(meta.error("expected a list, as in `offsets(stamp = 4)`"));
        }
        let content;
        syn::parenthesized!(content in meta.input);
        let mut names: Set<String> = self.offsets.iter().map(|earlier| earlier.field.clone()).collect();
        while !content.is_empty() {
            let (field, span) = if content.peek(LitInt) {
                content.parse::<LitInt>().map(|index| (index.base10_digits().to_owned(), index.span()))?
            } else {
                content.call(Ident::parse_any).map(|name| (unraw(&name), name.span()))?
            };
            if !names.insert(field.clone()) {
                return Err(syn::Error::new(span, format!("`{field}` is given twice")));
            }
            content.parse::<Token![=]>()?;
            self.offsets.push(ExpectedOffset { field, span, offset: bytes(&content.parse()?)? });
            if !content.is_empty() {
                content.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }
}

fn key(meta: &ParseNestedMeta<'_>) -> String {
    match meta.path.get_ident() {
        Some(ident) => unraw(ident),
        None => spell(meta.path.to_token_stream()),
    }
}

fn value<T: syn::parse::Parse>(meta: &ParseNestedMeta<'_>) -> syn::Result<T> {
    if !meta.input.peek(Token![=]) {
        return Err(meta.error(format!("`{0}` needs a value: `{0} = …`", key(meta))));
    }
    meta.value()?.parse()
}

fn c_name(meta: &ParseNestedMeta<'_>) -> syn::Result<LitStr> {
    let literal: LitStr = value(meta)?;
    if literal.value().is_empty() || literal.value().contains(char::is_control) {
        return Err(syn::Error::new(literal.span(), "expected a C name"));
    }
    Ok(literal)
}

fn flag(meta: &ParseNestedMeta<'_>) -> syn::Result<Span> {
    if meta.input.is_empty() || meta.input.peek(Token![,]) {
        return Ok(meta.path.span());
    }
    Err(meta.error(format!("`{}` takes no value", key(meta))))
}

fn list(
    meta: &ParseNestedMeta<'_>,
    example: &str,
    entry: impl FnMut(ParseNestedMeta<'_>) -> syn::Result<()>,
) -> syn::Result<()> {
    if !meta.input.peek(syn::token::Paren) {
        return Err(meta.error(format!("expected a list, as in `{example}`")));
    }
    let content;
    syn::parenthesized!(content in meta.input);
    syn::meta::parser(entry).parse2(content.parse()?)
}

fn bytes(literal: &LitInt) -> syn::Result<u64> {
    literal.base10_parse().map_err(|_| {
        syn::Error::new(literal.span(), "expected a number of bytes that fits a 64-bit address space")
    })
}

fn set_once<T>(slot: &mut Option<T>, value: T, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(syn::Error::new_spanned(&meta.path, format!("`{}` is given twice", key(meta)))),
    }
}

fn unknown_key(meta: &ParseNestedMeta<'_>, place: &str, keys: &[&str]) -> syn::Error {
    let key = key(meta);
    meta.error(format!("unknown key `{key}` {place}\n{}", suggest(&key, keys, "the keys are")))
}

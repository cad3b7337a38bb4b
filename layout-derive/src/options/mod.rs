//! The keys of `#[layout(…)]`.

mod field;
mod targets;

use layout_syntax::written::unraw;
use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, LitInt, LitStr, Token, Type};

use crate::errors::Errors;
pub use field::FieldOptions;
pub use targets::TargetSet;

const KEYS: [&str; 12] = [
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
    "c_name",
    "crate",
];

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
    pub crate_path: Option<syn::Path>,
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
        Self::from_lists(layout_lists(attributes, errors), errors)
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

    /// Whether `target` is the only key that makes a claim.
    pub fn only_compares_targets(&self) -> bool {
        self.expects.is_empty() && self.same_as.is_empty() && self.pins.is_empty() && !self.no_padding
    }

    /// The path of the `target_layout` crate.
    pub fn facade(&self) -> TokenStream {
        self.crate_path
            .as_ref()
            .map_or_else(|| crate::emit::lex("::target_layout"), quote::ToTokens::to_token_stream)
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
        let mut names: std::collections::HashSet<String> =
            self.offsets.iter().map(|earlier| earlier.field.clone()).collect();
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
        None => layout_syntax::written::spell(quote::ToTokens::to_token_stream(&meta.path)),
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
    meta.error(format!(
        "unknown key `{key}` {place}\n{}",
        suggest(&key, keys.iter().copied(), "the keys are")
    ))
}

/// "help: did you mean…", or else the whole list.
pub fn suggest<'a>(wrong: &str, names: impl Iterator<Item = &'a str> + Clone, listing: &str) -> String {
    let distance = |name: &&str| layout_core::text::edit_distance(wrong, name);
    match names.clone().min_by_key(distance).filter(|name| distance(name) <= wrong.len().div_ceil(3)) {
        Some(name) => format!("help: did you mean `{name}`?"),
        None => format!(
            "help: {listing} {}",
            names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        ),
    }
}

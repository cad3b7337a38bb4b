//! `#[repr(…)]`.

use layout_core::Align;
use layout_core::record::{RecordKind, Repr};
use layout_core::scalar::{Scalar, ScalarKind};
use proc_macro2::{TokenStream, TokenTree};

/// Every `repr` hint on an item, merged as rustc merges them. What rustc would reject is left to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReprHints {
    pub is_c: bool,
    pub is_transparent: bool,
    pub integer: Option<Scalar>,
    pub pack: Option<Align>,
    pub align: Option<Align>,
    /// A hint that we do not know, such as `simd`.
    pub has_unknown: bool,
}

impl ReprHints {
    /// Adds the contents of one `repr(…)`.
    pub fn add(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let name = match token {
                TokenTree::Ident(name) => name.to_string(),
                // A macro's `$repr:meta` or `$int:ty`.
                TokenTree::Group(group) => {
                    self.add(group.stream());
                    continue;
                }
                _ => continue,
            };
            let argument = tokens.next_if(|token| matches!(token, TokenTree::Group(_)));
            let bytes = match argument {
                Some(TokenTree::Group(group)) => {
                    syn::parse2::<syn::LitInt>(group.stream()).and_then(|int| int.base10_parse()).ok()
                }
                _ => Some(1),
            };
            let is_integer =
                |scalar: &Scalar| matches!(scalar.kind(true), ScalarKind::Signed | ScalarKind::Unsigned);
            match (name.as_str(), bytes.and_then(Align::from_bytes)) {
                ("C", _) => self.is_c = true,
                ("Rust", _) => {}
                ("transparent", _) => self.is_transparent = true,
                ("packed", Some(pack)) => {
                    self.pack = Some(self.pack.map_or(pack, |earlier| earlier.min(pack)))
                }
                ("align", Some(align)) => self.align = self.align.max(Some(align)),
                (name, _) => match Scalar::primitive(name).filter(is_integer) {
                    Some(integer) => self.integer = Some(integer),
                    None => self.has_unknown = true,
                },
            }
        }
    }

    /// How a struct or union with these hints is laid out, if they define that.
    pub fn record(&self, kind: RecordKind) -> Option<Repr> {
        let kind = if self.is_transparent { RecordKind::Transparent } else { kind };
        ((self.is_c || self.is_transparent) && !self.has_unknown).then_some(Repr {
            kind,
            pack: self.pack,
            align: self.align,
        })
    }
}

//! The `cfg` options that a module asks about.

use layout_core::Target;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::LitStr;

/// `unix`, or `feature = "std"`.
pub struct CfgOption {
    name: Ident,
    value: Option<LitStr>,
}

impl CfgOption {
    pub fn key(&self) -> (String, Option<String>) {
        (self.name.to_string(), self.value.as_ref().map(LitStr::value))
    }

    /// Whether the target decides it, rather than the crate's features or flags.
    pub fn is_the_targets(&self) -> bool {
        let name = self.name.to_string();
        name.starts_with("target_") || matches!(name.as_str(), "unix" | "windows" | "panic")
    }

    pub fn holds_on(&self, target: &Target) -> bool {
        let (name, value) = self.key();
        target.cfg().any(|own| own == (name.as_str(), value.as_deref()))
    }
}

impl ToTokens for CfgOption {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (name, value) = (&self.name, self.value.iter());
        tokens.extend(quote!(#name #(= #value)*));
    }
}

/// Each distinct option in a `cfg`, `cfg_attr` or `cfg!`, in order.
pub fn options_in(tokens: TokenStream) -> Vec<CfgOption> {
    let mut found = Vec::new();
    search(tokens, false, &mut found);
    found
}

fn search(tokens: TokenStream, is_predicate: bool, found: &mut Vec<CfgOption>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is_punct =
        |token: &TokenTree, wanted| matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted);
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => match tokens[..index]
                .iter()
                .rev()
                .find(|earlier| !is_punct(earlier, '!'))
            {
                Some(TokenTree::Ident(name)) if name == "cfg" => search(group.stream(), true, found),
                Some(TokenTree::Ident(name)) if name == "cfg_attr" => {
                    let mut inside = group.stream().into_iter();
                    search(inside.by_ref().take_while(|token| !is_punct(token, ',')).collect(), true, found);
                    search(inside.collect(), false, found);
                }
                // A macro's body is not code yet, and `doc(cfg(…))` decides nothing.
                Some(TokenTree::Ident(name)) if name == "doc" => {}
                _ if index >= 3
                    && matches!(&tokens[index - 3], TokenTree::Ident(name) if name == "macro_rules") => {}
                _ => search(group.stream(), is_predicate, found),
            },
            TokenTree::Ident(name) if is_predicate && name != "true" && name != "false" => {
                let value = match &tokens[index + 1..] {
                    [TokenTree::Group(_), ..] => continue,
                    [equals, value, ..] if is_punct(equals, '=') => syn::parse2(value.to_token_stream()).ok(),
                    _ => None,
                };
                let option = CfgOption { name: name.clone(), value };
                if !found.iter().any(|earlier| earlier.key() == option.key()) {
                    found.push(option);
                }
            }
            _ => {}
        }
    }
}

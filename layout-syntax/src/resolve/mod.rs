//! Resolves a crate as rustc would for one target, as far as layout needs.
//!
//! 1. `collect` splits the source into items, drops those whose `cfg` is off, expands macro calls
//!    and follows `mod` and `include!`. That gives the `modules`.
//! 2. `names` and `imports` find what a path means.
//! 3. `lower` turns a type as written into a `Ty`, with `constants` for its lengths.
//! 4. `build` turns a `Ty` into the model's type, or refuses it.
//!
//! All but the first run on demand. [`Resolver`] is the way in for a crate, and [`inline_module`]
//! for the module attribute.

mod associated;
mod attributes;
mod build;
mod collect;
mod constants;
mod enums;
mod files;
mod host;
mod imports;
mod inline;
mod lexer;
mod lower;
mod macro_calls;
mod macros;
mod modules;
mod names;
mod query;
mod refusal;
mod standard;
mod symbols;
mod syntax;
mod tokens;
mod ty;

use crate::limits::{MODULE_NESTING, RUST_NESTING};
use layout_core::Target;
use layout_model::Engine;

pub use attributes::cfg_holds;
pub use files::{Files, read_text};
pub use host::{CrateId, CrateRoot, Edition, ExpandError, Host, SourceFile};
pub use inline::{InlineModule, inline_module};
pub use macros::expand_text;
pub use query::NamedType;
pub use symbols::{Symbol, Symbols, word};
pub use syntax::literals::string as string_literal;
pub use tokens::{
    Cursor, Delimiter, Fragment, Kind, Position, SyntaxError, Token, Tokens, continues_operator, print,
};

/// One crate, and what it uses of others, on one target.
pub struct Resolver<'a> {
    host: &'a dyn Host,
    files: &'a Files,
    symbols: &'a Symbols,
    target: &'static Target,
    /// Whether the source is one inline module, beyond which every type is foreign.
    confined: bool,
    engine: Engine<'static>,
    tree: modules::Tree,
    expansion: macro_calls::Expansion,
    search: names::Search,
    types: ty::Types,
    impls: associated::Impls,
    constants: constants::Constants,
    /// How deep the resolver has recursed.
    depth: usize,
    max_depth: usize,
    warnings: Vec<String>,
    unread: Vec<layout_model::Unread>,
}

impl<'a> Resolver<'a> {
    /// Reads the crate's modules. It fails only if the root file cannot be read.
    pub fn new(
        host: &'a dyn Host,
        files: &'a Files,
        target: &'static Target,
        root: &CrateRoot,
    ) -> Result<Self, String> {
        let mut resolver = Self::empty(host, files, target, false);
        resolver.collect_crate(CrateId::MAIN, root)?;
        Ok(resolver)
    }

    fn empty(host: &'a dyn Host, files: &'a Files, target: &'static Target, confined: bool) -> Self {
        Self {
            host,
            files,
            symbols: &files.symbols,
            target,
            confined,
            engine: Engine::new(target.rustc_rules()),
            tree: modules::Tree::default(),
            expansion: macro_calls::Expansion::default(),
            search: names::Search::default(),
            types: ty::Types::default(),
            impls: associated::Impls::default(),
            constants: constants::Constants::default(),
            depth: 0,
            max_depth: if confined { MODULE_NESTING } else { RUST_NESTING },
            warnings: Vec::new(),
            unread: Vec::new(),
        }
    }
}

//! Interned text, so that a token is small and comparing names is cheap.

use std::cell::RefCell;
use std::sync::Arc;

pub(crate) use layout_model::collections::{Map, Set};

/// A name or a literal's text, as an index into [`Symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

/// The text of every [`Symbol`].
pub struct Symbols {
    by_text: RefCell<Map<Arc<str>, Symbol>>,
    texts: RefCell<Vec<Arc<str>>>,
}

impl Default for Symbols {
    fn default() -> Self {
        let symbols = Self { by_text: RefCell::default(), texts: RefCell::default() };
        for text in word::ALL {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    /// For a short text, which takes less time to read than a table takes to make.
    pub fn with_shared<T>(read: impl FnOnce(&Self) -> T) -> T {
        thread_local!(static SHARED: Symbols = Symbols::default());
        SHARED.with(read)
    }

    /// The symbol for this text.
    pub fn intern(&self, text: &str) -> Symbol {
        let mut by_text = self.by_text.borrow_mut();
        if let Some(&symbol) = by_text.get(text) {
            return symbol;
        }
        let mut texts = self.texts.borrow_mut();
        let symbol = Symbol(texts.len() as u32);
        let text = Arc::<str>::from(text);
        texts.push(text.clone());
        by_text.insert(text, symbol);
        symbol
    }

    /// The text of a symbol from this table.
    pub fn text(&self, symbol: Symbol) -> Arc<str> {
        self.texts.borrow()[symbol.0 as usize].clone()
    }
}

impl Symbol {
    /// Whether it is a keyword in every edition, and so can start no path.
    pub fn is_reserved(self) -> bool {
        self.0 <= word::WHILE.0
    }
}

macro_rules! words {
    ($($name:ident $text:literal)*) => {
        /// The symbols that every table starts with.
        pub mod word {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Index { $($name),* }
            pub(crate) const ALL: &[&str] = &[$($text),*];
            $(
                #[doc = concat!("`", $text, "`")]
                pub const $name: super::Symbol = super::Symbol(Index::$name as u32);
            )*
        }
    };
}

words! {
    UNDERSCORE "_" AS "as" BREAK "break" CONST "const" CONTINUE "continue" ELSE "else" ENUM "enum"
    EXTERN "extern" FALSE "false" FN "fn" FOR "for" IF "if" IMPL "impl" IN "in" LET "let" LOOP "loop"
    MACRO "macro" MATCH "match" MOD "mod" MOVE "move" MUT "mut" PUB "pub" REF "ref" RETURN "return"
    STATIC "static" STRUCT "struct" TRAIT "trait" TRUE "true" TYPE "type" UNSAFE "unsafe" USE "use"
    ABSTRACT "abstract" BECOME "become" BOX "box" DO "do" FINAL "final" OVERRIDE "override" PRIV "priv"
    TYPEOF "typeof" UNSIZED "unsized" VIRTUAL "virtual" YIELD "yield"
    WHERE "where" WHILE "while"

    AWAIT "await" GEN "gen" RAW "raw" TRY "try" DOC_COMMENT "<documentation>"
    CRATE "crate" SELF "self" SELF_TYPE "Self" SUPER "super"
    ASYNC "async" AUTO "auto" DEFAULT "default" DYN "dyn" MACRO_RULES "macro_rules" SAFE "safe" UNION "union"
    ALL_OF "all" ANY "any" NOT "not" CFG "cfg" CFG_ATTR "cfg_attr" DERIVE "derive" DOC "doc" FEATURE "feature"
    INCLUDE "include" MACRO_EXPORT "macro_export" MACRO_USE "macro_use" PATH "path" REPR "repr"
    LAYOUT "layout" ASSERT_LAYOUT "assert_layout" DEPRECATED "deprecated" NO_MANGLE "no_mangle" EXPORT_NAME "export_name"
    ALLOC "alloc" CORE "core" LIBC "libc" STD "std" OUT_DIR "OUT_DIR"
}

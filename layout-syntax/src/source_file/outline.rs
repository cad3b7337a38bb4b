//! A file's scopes, the type names that each defines, and its structs, unions and enums.

use std::collections::HashMap;

use super::conditions;
use super::lex::{self, Token};

/// Counted from 1, the column in characters, as `proc_macro::Span` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Definition {
    /// The text after the `=` of `type Name = …;`.
    Alias(String),
    /// A struct, union or enum.
    Item,
    /// It is imported, generic, conditional, or defined twice. These are the aliases among its
    /// definitions.
    Unclear(Vec<String>),
}

impl Definition {
    fn aliases(self) -> Vec<String> {
        match self {
            Self::Alias(text) => vec![text],
            Self::Item => Vec::new(),
            Self::Unclear(aliases) => aliases,
        }
    }
}

/// A struct, union or enum.
#[derive(Debug)]
pub struct Item {
    pub keyword: Position,
    pub name: Position,
    /// An attribute that may give it another layout on another target.
    pub condition: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ScopeKind {
    Module,
    Block,
    /// An `impl` or a trait, or a macro's arguments: what it defines is not simply in scope.
    Sealed,
    MacroDefinition,
}

#[derive(Debug)]
struct ScopeData {
    kind: ScopeKind,
    start: Position,
    end: Position,
    parent: usize,
    names: HashMap<String, Definition>,
    has_glob: bool,
}

#[derive(Debug)]
pub struct Outline {
    /// In order of their start; the file comes first.
    scopes: Vec<ScopeData>,
    items: Vec<Item>,
}

impl Outline {
    pub fn new(source: &str) -> Self {
        let (start, end) = (Position { line: 0, column: 0 }, Position { line: usize::MAX, column: 0 });
        let file = ScopeData {
            kind: ScopeKind::Module,
            start,
            end,
            parent: 0,
            names: HashMap::new(),
            has_glob: false,
        };
        let tokens = lex::tokens(source);
        let outline = Self { scopes: vec![file], items: Vec::new() };
        let mut reader = Reader { source, tokens: &tokens, outline, scope: 0, header: Header::default() };
        let mut at = 0;
        while at < tokens.len() {
            at = reader.step(at) + 1;
        }
        reader.outline
    }

    /// The item whose keyword or name is at `position`.
    pub fn item_at(&self, position: Position) -> Option<&Item> {
        let item = self.items.get(self.items.partition_point(|item| item.name < position))?;
        (item.keyword == position || item.name == position).then_some(item)
    }

    pub(super) fn scope_at(&self, position: Position) -> Option<usize> {
        let mut index = self.scopes.partition_point(|scope| scope.start < position).saturating_sub(1);
        while self.scopes[index].end < position {
            index = self.scopes[index].parent;
        }
        (self.scopes[index].kind != ScopeKind::MacroDefinition).then_some(index)
    }

    pub(super) fn find(
        &self,
        mut index: usize,
        name: &str,
        in_module_only: bool,
    ) -> Option<(&Definition, usize)> {
        loop {
            let scope = &self.scopes[index];
            let found = scope.names.get(name).map(|definition| (definition, index));
            match scope.kind {
                ScopeKind::Module => return found,
                _ if in_module_only => {}
                ScopeKind::Block if found.is_some() || scope.has_glob => return found,
                _ if found.is_some() => return None,
                _ => {}
            }
            index = scope.parent;
        }
    }
}

/// What has been seen of the item being read.
#[derive(Default)]
struct Header {
    is_conditional: bool,
    conditional_repr: Option<String>,
    is_impl: bool,
    is_function: bool,
}

struct Reader<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    outline: Outline,
    scope: usize,
    header: Header,
}

impl Reader<'_> {
    /// Reads from the token at `at`, and gives the last token that it has finished with.
    fn step(&mut self, at: usize) -> usize {
        let token = &self.tokens[at];
        while self.outline.scopes[self.scope].end < token.position {
            self.scope = self.outline.scopes[self.scope].parent;
        }
        match token.text {
            _ if token.is_raw => {}
            "#" if self.text(at + 1) == "[" => return self.attribute(at),
            ";" | "}" => self.header = Header::default(),
            "{" => self.open(at),
            "(" | "[" if self.text(at.wrapping_sub(1)) == "!" || self.is_macro_definition(at) => {
                self.open(at)
            }
            "impl" | "trait" => self.header.is_impl = true,
            "fn" => self.header.is_function = true,
            "type" if self.is_word(at + 1) => return self.alias(at),
            "use" if self.text(at + 1) != "<" => return self.import(at),
            "struct" | "enum" | "union" if self.is_word(at + 1) || self.text(at + 1) == "$" => {
                return self.item(at);
            }
            _ => {}
        }
        at
    }

    fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_word)
    }

    /// The first of `stops` from `at` on, outside brackets, or the end of the enclosing ones.
    fn find(&self, mut at: usize, stops: &[&str]) -> usize {
        while at < self.tokens.len()
            && !stops.contains(&self.tokens[at].text)
            && !matches!(self.tokens[at].text, ")" | "]" | "}")
        {
            at = self.tokens[at].end + 1;
        }
        at
    }

    fn attribute(&mut self, hash: usize) -> usize {
        let close = self.tokens[hash + 1].end;
        if matches!(self.text(hash + 2), "cfg" | "cfg_attr") {
            self.header.is_conditional |= self.tokens[hash..close].iter().any(|token| token.text == "cfg");
            let found = conditions::attribute(self.source, self.tokens, hash, &["repr"]);
            self.header.conditional_repr = self.header.conditional_repr.take().or(found);
        }
        close
    }

    fn is_macro_definition(&self, bracket: usize) -> bool {
        self.text(bracket.wrapping_sub(3)) == "macro_rules"
    }

    fn open(&mut self, at: usize) {
        let header = std::mem::take(&mut self.header);
        let kind = match self.outline.scopes[self.scope].kind {
            ScopeKind::MacroDefinition => ScopeKind::MacroDefinition,
            _ if self.is_macro_definition(at) => ScopeKind::MacroDefinition,
            _ if self.text(at.wrapping_sub(2)) == "mod" => ScopeKind::Module,
            _ if self.text(at.wrapping_sub(1)) == "!" && !header.is_function => ScopeKind::Sealed,
            _ if header.is_impl && !header.is_function => ScopeKind::Sealed,
            _ => ScopeKind::Block,
        };
        let (start, end) = (self.tokens[at].position, self.tokens[self.tokens[at].end].position);
        self.outline.scopes.push(ScopeData {
            kind,
            start,
            end,
            parent: self.scope,
            names: HashMap::new(),
            has_glob: false,
        });
        self.scope = self.outline.scopes.len() - 1;
    }

    fn define(&mut self, name: usize, definition: Definition) {
        let names = &mut self.outline.scopes[self.scope].names;
        let name = self.tokens[name].text;
        let definition = match names.remove(name) {
            None if !self.header.is_conditional => definition,
            earlier => Definition::Unclear(
                earlier.into_iter().chain([definition]).flat_map(Definition::aliases).collect(),
            ),
        };
        names.insert(name.to_owned(), definition);
    }

    fn alias(&mut self, keyword: usize) -> usize {
        let end = self.find(keyword, &[";"]);
        let definition = match self.tokens.get(end) {
            Some(semicolon) if self.text(keyword + 2) == "=" && semicolon.text == ";" => Definition::Alias(
                self.source[self.tokens[keyword + 2].offset + 1..semicolon.offset].to_owned(),
            ),
            _ => Definition::Unclear(Vec::new()),
        };
        self.define(keyword + 1, definition);
        end - 1
    }

    fn import(&mut self, keyword: usize) -> usize {
        let end = self.find(keyword, &[";"]);
        for at in keyword + 1..end {
            if self.text(at) == "*" {
                self.outline.scopes[self.scope].has_glob = true;
            } else if self.text(at - 1) == "as" && self.is_word(at - 2) {
                // As a path, since the old name means nothing in this scope.
                self.define(at, Definition::Alias(format!("imported::{}", self.text(at - 2))));
            } else if self.is_word(at) && matches!(self.text(at + 1), "," | "}" | ";") {
                self.define(at, Definition::Unclear(Vec::new()));
            }
        }
        end - 1
    }

    fn item(&mut self, keyword: usize) -> usize {
        // A brace after `<`, `,` or `=` is a const argument in the generics, not the body.
        let mut body = self.find(keyword, &["{", ";"]);
        while self.text(body) == "{" && matches!(self.text(self.tokens[body].end + 1), "," | ">") {
            body = self.find(self.tokens[body].end + 1, &["{", ";"]);
        }
        let end = self.tokens.get(body).map_or(self.tokens.len(), |token| token.end);
        let condition = self.header.conditional_repr.take();
        let condition = condition.or_else(|| conditions::in_body(self.source, self.tokens, keyword..end));
        self.define(keyword + 1, Definition::Item);
        self.outline.items.push(Item {
            keyword: self.tokens[keyword].position,
            name: self.tokens[keyword + 1].position,
            condition,
        });
        // `union` is also an ordinary name, so what follows one that has no body is read as usual.
        if self.text(keyword) == "union"
            && !matches!(self.text(keyword + 2), "{" | "<" | "where")
            && self.text(keyword + 1) != "$"
        {
            return keyword;
        }
        end - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `name` means where `/*here*/` stands.
    fn lookup(source: &str, name: &str) -> Option<String> {
        let before = source.split("/*here*/").next().unwrap();
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let outline = Outline::new(source);
        match outline
            .find(outline.scope_at(Position { line: before.split('\n').count(), column })?, name, false)?
            .0
        {
            Definition::Alias(text) => Some(text.trim().to_owned()),
            _ => None,
        }
    }

    fn condition(source: &str) -> Option<String> {
        Outline::new(source).items.pop().unwrap().condition
    }

    #[test]
    fn finds_the_one_unconditional_alias() {
        assert_eq!(lookup("/*here*/ pub type A = [u8; 4];", "A").as_deref(), Some("[u8; 4]"));
        assert_eq!(lookup("type A = u8; fn f() { /*here*/ }", "A").as_deref(), Some("u8"));
        assert_eq!(lookup("type A = u8; fn f() { type A = u16; /*here*/ }", "A").as_deref(), Some("u16"));
        assert_eq!(lookup("type r#A = u8; impl X { type A = u16; } /*here*/", "A").as_deref(), Some("u8"));
        assert_eq!(lookup("use x::{c_long as A}; /*here*/", "A").as_deref(), Some("imported::c_long"));
        assert_eq!(lookup("#[cfg(a)] struct S(u8); type A = u8; /*here*/", "A").as_deref(), Some("u8"));
    }

    #[test]
    fn does_not_guess() {
        for source in [
            "#[cfg(unix)] pub type A = u8; /*here*/",
            "#[cfg(unix)] use x::A; type A = u8; /*here*/",
            "type A = u8; mod m { use super::*; /*here*/ }",
            "mod m { type A = u8; } /*here*/",
            "type A = u8; fn f() { use x::*; /*here*/ }",
            "type A = u8; fn f() { use x::A; /*here*/ }",
            "cfg_if! { if #[cfg(unix)] { type A = u8; } } /*here*/",
            "type A = u8; macro_rules! m { () => { /*here*/ } }",
            "type A<T> = T; /*here*/",
            "// type A = u8;\n/* /* */ type A = u8; */ /*here*/",
            "const S: &str = r#\"\" type A = u8; \"#; const T: &str = \"\\\" type A = u8;\"; /*here*/",
        ] {
            assert_eq!(lookup(source, "A"), None, "{source}");
        }
    }

    #[test]
    fn quotes_and_lifetimes_do_not_derail_it() {
        let source = "const C: [char; 3] = ['\"', '{', '\\'']; fn f<'a>(_: &'a u8) {} type A = u8; /*here*/";
        assert_eq!(lookup(source, "A").as_deref(), Some("u8"));
    }

    #[test]
    fn sees_conditions_that_may_depend_on_the_target() {
        let packed = "#[cfg_attr(target_arch = \"x86_64\", repr(packed))]";
        assert_eq!(
            condition(&format!("{packed} #[derive(X)] pub(crate) struct S {{ a: u8 }}")).as_deref(),
            Some(packed)
        );
        assert_eq!(
            condition("struct S(#[cfg(all(feature = \"a\", unix))] u8);").as_deref(),
            Some("#[cfg(all(feature = \"a\", unix))]")
        );
        assert!(condition("enum E { #[cfg_attr(test, cfg(windows))] A }").is_some());
        assert!(condition("struct S<const N: usize = { 1 }> { #[cfg(time64)] a: u8 }").is_some());
        for source in [
            "#[cfg(unix)] struct S { a: u8 }",
            "#[cfg_attr(unix, derive(Debug))] struct S { #[cfg(feature = \"unix\")] a: u8 }",
            "struct S { #[cfg_attr(docsrs, doc(cfg(unix)))] #[cfg_attr(unix, allow(x))] a: u8 }",
            "#[cfg_attr(unix, repr(C))] struct R; struct S { a: u8 }",
        ] {
            assert_eq!(condition(source), None, "{source}");
        }
    }

    #[test]
    fn no_text_makes_it_panic() {
        let pieces = [
            "struct", "union", "type", "use", "as", "mod", "#", "[", "]", "{", "}", "(", ")", "cfg",
            "cfg_attr", "=", ";", ",", "'", "\"", "r#", "br#", "/*", "é", "\\", "$", "!", " ", " ",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let source: String = (0..rng.usize(..16))
                .flat_map(|_| [pieces[rng.usize(..pieces.len())], if rng.bool() { " " } else { "" }])
                .collect();
            assert!(!Outline::new(&source).scopes.is_empty());
        }
    }
}

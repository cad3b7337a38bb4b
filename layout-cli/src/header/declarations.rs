//! The names that headers declare, and which of them are wanted. Nothing is laid out here.

use anyhow::{Result, bail};
use clang_sys::*;
use layout_compare::Wanted;
use layout_compare::names::{self, Candidate};
use layout_model::ScalarClass;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clang::{Cursor, File, Type, Unit};
use super::invocation::Invocation;
use super::platform::Language;

/// Which of the headers' types to lay out.
pub enum Selection<'a> {
    /// The structs, unions and enums outside system headers or, if there are none, all of them.
    Own,
    /// These, each of which must exist.
    Named { names: &'a [String], prefixes: &'a [String] },
    /// Those with a name that is wanted, and those that have this owner.
    Matching { wanted: &'a Wanted, owner: Option<Owner> },
}

/// Whose declarations to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    /// The user's and the system's, but not clang's own.
    Anyone,
}

/// A struct, union or enum with its typedefs, or a typedef of anything else.
pub struct Declared<'u> {
    /// `struct stat`, or `typedef pid_t`.
    pub path: String,
    /// The tag, if there is one, comes first.
    pub names: Vec<String>,
    /// What each name means. A typedef can change the alignment.
    pub types: Vec<Type<'u>>,
    pub cursor: Cursor<'u>,
}

impl Declared<'_> {
    pub fn is_tag(&self) -> bool {
        tag_identity(self.types[0]).is_some()
    }
}

pub struct Declarations<'u> {
    pub unit: &'u Unit,
    invocation: &'u Invocation,
    pub ownership: Ownership<'u>,
    /// In source order.
    pub all: Vec<Declared<'u>>,
    by_tag: FxHashMap<usize, usize>,
    /// What C++'s `wchar_t` is. libclang gives it one kind, whatever its sign.
    pub wide_char: ScalarClass,
}

/// A declaration, and the name that it was asked for by.
pub type Chosen = (usize, Option<usize>);

/// What tells one struct, union or enum from another, whatever its qualifiers and typedefs.
pub fn tag_identity(ty: Type<'_>) -> Option<usize> {
    let ty = ty.canonical();
    (ty.kind() == CXType_Record || ty.kind() == CXType_Enum)
        .then(|| ty.declaration().ty().canonical().identity())
}

pub fn keyword(cursor: Cursor<'_>) -> Option<&'static str> {
    let keywords = [
        (CXCursor_StructDecl, "struct"),
        (CXCursor_ClassDecl, "struct"),
        (CXCursor_UnionDecl, "union"),
        (CXCursor_EnumDecl, "enum"),
    ];
    keywords.into_iter().find(|(kind, _)| *kind == cursor.kind()).map(|(_, keyword)| keyword)
}

pub fn is_typedef(cursor: Cursor<'_>) -> bool {
    [CXCursor_TypedefDecl, CXCursor_TypeAliasDecl].contains(&cursor.kind())
}

/// A name after the C++ namespaces and classes that it is in.
fn qualified(cursor: Cursor<'_>, name: &str, language: Language) -> String {
    let is_inside = |it: &Cursor<'_>| language == Language::Cpp && it.is_declaration();
    let scopes = std::iter::successors(Some(cursor.parent()), |it| Some(it.parent())).take_while(is_inside);
    let mut names: Vec<_> = [name.to_owned()].into_iter().chain(scopes.filter_map(Cursor::name)).collect();
    names.reverse();
    names.join("::")
}

/// Tells the user's declarations from the system's.
pub struct Ownership<'u> {
    invocation: &'u Invocation,
    asked_for: Vec<File<'u>>,
}

impl<'u> Ownership<'u> {
    pub fn of(unit: &'u Unit, invocation: &'u Invocation) -> Self {
        let direct = unit.includes().into_iter().filter(|&(_, depth)| depth == 1).map(|(file, _)| file);
        Self { invocation, asked_for: direct.filter(|it| !invocation.is_prelude(&it.name())).collect() }
    }

    pub fn is_own(&self, cursor: Cursor<'u>) -> bool {
        cursor
            .position()
            .is_some_and(|(file, ..)| self.asked_for.contains(&file) || !cursor.is_in_system_header())
    }

    /// Whether it is in one of the C library's headers that the user did not name.
    pub fn is_c_librarys(&self, cursor: Cursor<'u>) -> bool {
        !self.is_own(cursor)
            && cursor.position().is_none_or(|(file, ..)| super::system::is_c_library_file(&file.name()))
    }

    pub fn is_owned_by(&self, owner: Owner, cursor: Cursor<'u>) -> bool {
        if owner == Owner::User { self.is_own(cursor) } else { !self.is_clangs(cursor) }
    }

    pub fn is_clangs(&self, cursor: Cursor<'u>) -> bool {
        cursor.position().is_none_or(|(file, ..)| self.invocation.is_builtin(&file.name()))
    }
}

impl<'u> Declarations<'u> {
    pub fn of(unit: &'u Unit, invocation: &'u Invocation) -> Self {
        let probe = "#ifndef __WCHAR_UNSIGNED__\n#error\n#endif\n";
        let is_unsigned =
            invocation.language == Language::Cpp && invocation.parse_without_headers(probe).is_ok();
        let wide_char = if is_unsigned { ScalarClass::Unsigned } else { ScalarClass::Signed };
        let mut this = Self {
            unit,
            invocation,
            ownership: Ownership::of(unit, invocation),
            all: Vec::new(),
            by_tag: FxHashMap::default(),
            wide_char,
        };
        let mut pending = unit.root().children();
        let mut entered = FxHashSet::default();
        let mut typedefs = FxHashSet::default();
        pending.reverse();
        while let Some(cursor) = pending.pop() {
            let kind = cursor.kind();
            let mut has_declarations =
                [CXCursor_LinkageSpec, CXCursor_Namespace, CXCursor_UnexposedDecl].contains(&kind);
            if let Some(keyword) = keyword(cursor) {
                this.add_tag(cursor, keyword);
                // In C, a tag declared inside a record belongs to the file.
                has_declarations =
                    keyword != "enum" && cursor.is_definition() && entered.insert(tag_identity(cursor.ty()));
            } else if is_typedef(cursor)
                && let Some(name) = cursor.name()
                && typedefs.insert(qualified(cursor, &name, invocation.language))
            {
                this.add_typedef(cursor, name);
            }
            if has_declarations {
                pending.extend(cursor.children().into_iter().rev());
            }
        }
        this
    }

    fn add_tag(&mut self, cursor: Cursor<'u>, keyword: &str) {
        let (ty, Some(name)) = (cursor.ty(), cursor.name()) else { return };
        let path = format!("{keyword} {}", qualified(cursor, &name, self.invocation.language));
        // Newer clangs give a record with no tag the name of its typedef.
        let has_tag = || match self.invocation.language {
            Language::C => ty.spelling() == path,
            Language::Cpp => !cursor.is_known_only_as(&name) && cursor.template().is_none(),
        };
        if let Some(identity) = tag_identity(ty).filter(|identity| !self.by_tag.contains_key(identity))
            && has_tag()
        {
            self.by_tag.insert(identity, self.all.len());
            self.all.push(Declared { path, names: vec![name], types: vec![ty], cursor: ty.declaration() });
        }
    }

    fn add_typedef(&mut self, cursor: Cursor<'u>, name: String) {
        let ty = cursor.ty();
        let identity = tag_identity(ty);
        if let Some(&index) = identity.and_then(|identity| self.by_tag.get(&identity)) {
            let declared = &mut self.all[index];
            // Where the tag and a typedef are one word, it is the typedef that C code writes.
            if declared.names[0] == name {
                declared.types[0] = ty;
            } else {
                declared.names.push(name);
                declared.types.push(ty);
            }
        } else if ![CXType_FunctionProto, CXType_FunctionNoProto].contains(&ty.canonical().kind()) {
            self.by_tag.extend(identity.map(|identity| (identity, self.all.len())));
            self.all.push(Declared {
                path: format!("typedef {}", qualified(cursor, &name, self.invocation.language)),
                names: vec![name],
                types: vec![ty],
                cursor,
            });
        }
    }

    /// The declaration of a struct, union or enum that has a name.
    pub fn of_tag(&self, identity: usize) -> Option<usize> {
        self.by_tag.get(&identity).copied()
    }

    pub fn select(&self, selection: &Selection<'_>) -> Result<Vec<Chosen>> {
        let those = |wanted: &dyn Fn(&Declared<'u>) -> bool| -> Vec<Chosen> {
            (0..self.all.len()).filter(|&index| wanted(&self.all[index])).map(|index| (index, None)).collect()
        };
        Ok(match *selection {
            Selection::Named { names, prefixes } => {
                names.iter().map(|name| self.find(name, prefixes)).collect::<Result<_>>()?
            }
            Selection::Matching { wanted, owner } => those(&|declared| {
                declared.names.iter().any(|name| wanted.get(name).is_some())
                    || owner.is_some_and(|owner| self.ownership.is_owned_by(owner, declared.cursor))
            }),
            Selection::Own => {
                let owner = self.owner_of_types();
                those(&|declared| declared.is_tag() && self.ownership.is_owned_by(owner, declared.cursor))
            }
        })
    }

    /// Headers with no struct, union or enum of their own are taken to stand for those that they include.
    pub fn owner_of_types(&self) -> Owner {
        let has_own =
            self.all.iter().any(|declared| declared.is_tag() && self.ownership.is_own(declared.cursor));
        if has_own { Owner::User } else { Owner::Anyone }
    }

    /// By tag, by typedef, as `struct stat`, or as `wire::frame`.
    pub fn find(&self, name: &str, prefixes: &[String]) -> Result<Chosen> {
        let is_qualified = |it: &Declared<'u>| {
            name.contains("::") && it.path.split_once(' ').is_some_and(|(_, own)| own == name)
        };
        if let Some(index) =
            self.all.iter().position(|declared| declared.path == name || is_qualified(declared))
        {
            return Ok((index, None));
        }
        let mut candidates = Vec::new();
        for (index, declared) in self.all.iter().enumerate() {
            let names = declared.names.iter().map(String::as_str);
            if names.clone().any(|own| names::distance(name, own, prefixes).is_some()) {
                candidates.push(Candidate { index, path: &declared.path, names: names.collect() });
            }
        }
        match names::closest(name, &candidates, prefixes) {
            Ok(Some(index)) => {
                let distances =
                    self.all[index].names.iter().map(|known| names::distance(name, known, prefixes));
                let closest = distances
                    .enumerate()
                    .filter_map(|(position, distance)| Some((distance?, position)))
                    .min();
                Ok((index, closest.map(|(_, position)| position)))
            }
            Err([a, b]) => {
                bail!("`{name}` could be `{}` or `{}`; name one exactly", self.all[a].path, self.all[b].path)
            }
            Ok(None) => {
                let known = self.all.iter().flat_map(|declared| &declared.names);
                let closest = known.map(|known| (strsim::damerau_levenshtein(name, known), known)).min();
                match closest.filter(|&(distance, _)| distance <= name.len().div_ceil(3)) {
                    Some((_, known)) => bail!("the headers have no type `{name}`; did you mean `{known}`?"),
                    None => bail!("the headers have no type `{name}`"),
                }
            }
        }
    }
}

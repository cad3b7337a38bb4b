//! What a path means.

use std::cell::RefCell;

use layout_core::scalar::Scalar;

use super::imports::is_libc;
use super::tree::{Meaning, ModuleId};
use super::{Modules, Stage};
use crate::grammar::types::{Path, Root};
use crate::host::Edition;
use crate::refusal::{Answer, Refusal, RefusalCause};
use crate::standard;
use crate::standard::Namespace;
use crate::tokens::CrateId;
use crate::tokens::Position;
use crate::tokens::symbols::{Map, Set, Symbol, word};
use crate::valid_for::ValidFor;

/// What has been learnt of names so far.
#[derive(Default)]
pub(crate) struct Search {
    pub known: Map<(ModuleId, Symbol, Namespace), (Option<Meaning>, ValidFor)>,
    /// For the macros, the position of each path that led somewhere.
    pub followed: Set<Position>,
    /// Each path in the standard library, by its module and its last name.
    joined: RefCell<Map<(Symbol, Symbol), Symbol>>,
    dependencies: Map<(CrateId, Symbol), Result<ModuleId, String>>,
    /// How many modules are still gaining items. Until none is, no answer is final.
    pub collecting: usize,
    /// How many imports are being resolved.
    pub importing: usize,
    /// How often a search has met an import that was being resolved.
    pub cycles: u64,
    /// Changes whenever answers that are not final may have.
    pub generation: u64,
    pub steps: usize,
    /// Whether a search is asking an ancestor on behalf of another.
    pub is_in_ancestor: bool,
}

/// How likely it is that something we could not read declares a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// A primitive type or a crate: only what mentions it as a new name can.
    BuiltIn,
    /// `Option` or `Box`: a file that we have not seen can too.
    Prelude,
    /// So can any macro call.
    Ordinary,
}

impl Modules<'_> {
    pub(crate) fn collecting<T>(&mut self, collect: impl FnOnce(&mut Self) -> T) -> T {
        self.search.collecting += 1;
        let (answer, _) = self.apart(collect);
        self.search.collecting -= 1;
        self.search.generation += 1;
        answer
    }

    pub(crate) fn standing(&self, module: ModuleId, name: Symbol, namespace: Namespace) -> Standing {
        let text = self.symbols.text(name);
        if namespace == Namespace::Type && (is_primitive(&text) || self.extern_name(module, name).is_some()) {
            Standing::BuiltIn
        } else if standard::prelude(&text, namespace).is_some() {
            Standing::Prelude
        } else {
            Standing::Ordinary
        }
    }

    pub(crate) fn standard_root(&self) -> Meaning {
        self.standard("")
    }

    pub(crate) fn standard(&self, path: &str) -> Meaning {
        Meaning::Standard(self.symbols.intern(path))
    }

    /// What a glob of a standard module brings in under this name, of the things that we know.
    pub(crate) fn standard_member(
        &self,
        module: Symbol,
        name: Symbol,
        namespace: Namespace,
    ) -> Option<Meaning> {
        let path = self.joined(module, name);
        standard::is_known(&self.symbols.text(path), namespace).then_some(Meaning::Standard(path))
    }

    /// Whether two globs bring in one thing, as `core::ffi::*` and `std::os::raw::*` do.
    pub(crate) fn are_same(&self, a: Meaning, b: Meaning) -> bool {
        let (Meaning::Standard(a), Meaning::Standard(b)) = (a, b) else { return a == b };
        standard::classify(&self.symbols.text(a)) == standard::classify(&self.symbols.text(b))
    }

    pub(crate) fn is_published_libc(&self, meaning: Meaning) -> bool {
        matches!(meaning, Meaning::Dependency(krate, name) if self.host.is_libc(krate, &self.symbols.text(name)))
    }

    /// C's number types, where `libc` itself need not or cannot be read.
    pub(crate) fn known_libc_number(&self, krate: Meaning, name: Symbol) -> Option<Meaning> {
        standard::libc_number(&self.symbols.text(name))
            .filter(|_| is_libc(krate) || self.is_published_libc(krate))
            .map(|path| self.standard(&path))
    }

    fn joined(&self, path: Symbol, name: Symbol) -> Symbol {
        let join = || match &*self.symbols.text(path) {
            "" => name,
            path => self.symbols.intern(&format!("{path}::{}", self.symbols.text(name))),
        };
        *self.search.joined.borrow_mut().entry((path, name)).or_insert_with(join)
    }

    /// A path's names, without generic arguments.
    pub(crate) fn written(&self, path: &Path) -> String {
        let names: Vec<_> = path.segments.iter().map(|segment| self.symbols.text(segment.name)).collect();
        names.join("::")
    }

    fn extern_name(&self, module: ModuleId, name: Symbol) -> Option<Meaning> {
        let krate = self.tree[module].krate;
        match self.tree.crate_of(module).extern_names.get(&name) {
            Some(&meaning) => Some(meaning),
            None if matches!(name, word::CORE | word::STD | word::ALLOC) => Some(self.standard_root()),
            None => self
                .host
                .has_dependency(krate, &self.symbols.text(name))
                .then_some(Meaning::Dependency(krate, name)),
        }
    }

    /// Reads a dependency, if that is what `meaning` is.
    pub(crate) fn open(&mut self, meaning: Meaning, position: Position) -> Answer<Meaning> {
        let Meaning::Dependency(krate, name) = meaning else { return Ok(meaning) };
        let text = self.symbols.text(name);
        if !self.search.dependencies.contains_key(&(krate, name)) {
            if self.expansion.without_dependencies {
                return Err(Refusal::unknown(position, format!("the crate `{text}` is not read yet")));
            }
            let root =
                self.host.dependency(krate, &text).and_then(|(id, root)| match self.tree.crates.get(&id) {
                    Some(read) => Ok(read.root),
                    None => self.collect_crate(id, &root),
                });
            self.search.dependencies.insert((krate, name), root);
        }
        match &self.search.dependencies[&(krate, name)] {
            Ok(root) => Ok(Meaning::Module(*root)),
            Err(reason) => {
                let cause = if is_libc(meaning) { RefusalCause::UnreadLibc } else { RefusalCause::Unread };
                Err(Refusal::unknown(position, format!("cannot read the crate `{text}`: {reason}"))
                    .because(cause))
            }
        }
    }

    /// Follows a path in a type or an expression through modules. It gives what it reached, and how
    /// many segments that took: the others name members of a type.
    pub(crate) fn resolve(
        &mut self,
        module: ModuleId,
        path: &Path,
        namespace: Namespace,
    ) -> Answer<(Meaning, usize)> {
        self.follow(module, path, namespace, false)?.ok_or_else(|| self.not_found(module, path, namespace))
    }

    pub(crate) fn resolve_whole(
        &mut self,
        module: ModuleId,
        path: &Path,
        namespace: Namespace,
    ) -> Answer<Meaning> {
        match self.resolve(module, path, namespace)? {
            (meaning, used) if used == path.segments.len() => Ok(meaning),
            _ => Err(self.not_found(module, path, namespace)),
        }
    }

    pub(crate) fn resolve_import_path(
        &mut self,
        module: ModuleId,
        path: &Path,
        namespace: Namespace,
    ) -> Answer<Option<Meaning>> {
        Ok(match self.follow(module, path, namespace, true)? {
            Some((meaning, used)) => match (meaning, &path.segments[used..]) {
                (_, []) => Some(meaning),
                (Meaning::Definition(id), [last]) if namespace == Namespace::Value => {
                    self.has_variant(id, last.name)?.then_some(Meaning::Variant(id, last.name))
                }
                _ => None,
            },
            None => None,
        })
    }

    fn not_found(&self, module: ModuleId, path: &Path, namespace: Namespace) -> Refusal {
        let is_lone_file = self.tree.crate_of(module).edition == Edition::Unknown;
        let help = match namespace {
            Namespace::Macro => "; a procedural macro is never run",
            _ if is_lone_file => "; if it is in another file or crate, give the crate's directory",
            _ => " for this target and these features",
        };
        Refusal::unknown(path.position, format!("cannot find `{}`{help}", self.written(path)))
            .because(RefusalCause::Missing)
    }

    fn follow(
        &mut self,
        module: ModuleId,
        path: &Path,
        last: Namespace,
        is_import: bool,
    ) -> Answer<Option<(Meaning, usize)>> {
        let namespace = |index: usize| if index + 1 == path.segments.len() { last } else { Namespace::Type };
        let (mut reached, mut used) = match (&path.root, path.segments.first()) {
            (Root::Crate(krate), _) => (Meaning::Module(self.tree.crates[krate].root), 0),
            (Root::Qualified(..), _) => return Ok(None),
            (_, None) => (Meaning::Module(self.tree.crate_of(module).root), 0),
            (_, Some(first)) => match self.start(module, path, first.name, namespace(0), is_import)? {
                Some(start) => (start, 1),
                None => return Ok(None),
            },
        };
        while let Some(segment) = path.segments.get(used) {
            let name = segment.name;
            if self.is_published_libc(reached)
                && let Some(number) = self.known_libc_number(reached, name)
            {
                reached = number;
                used += 1;
                continue;
            }
            reached = match self.open(reached, path.position) {
                Ok(Meaning::Module(module)) if name == word::SELF => Meaning::Module(module),
                Ok(Meaning::Module(module)) => {
                    let found = match name {
                        word::SUPER => self.parent(module),
                        _ => self.lookup(module, name, namespace(used), path.position)?,
                    };
                    let Some(found) = found else { return Ok(None) };
                    found
                }
                Ok(Meaning::Standard(path)) => Meaning::Standard(self.joined(path, name)),
                Ok(_) => break,
                Err(refusal) => self.known_libc_number(reached, name).ok_or(refusal)?,
            };
            used += 1;
        }
        if self.is_for_macro && self.search.collecting == 0 {
            self.search.followed.insert(path.position);
        }
        Ok(Some((reached, used)))
    }

    fn parent(&self, module: ModuleId) -> Option<Meaning> {
        let parent = self.tree[self.tree.named_module(module)].parent?;
        Some(Meaning::Module(self.tree.named_module(parent)))
    }

    /// What a path's first name means.
    fn start(
        &mut self,
        module: ModuleId,
        path: &Path,
        name: Symbol,
        namespace: Namespace,
        is_import: bool,
    ) -> Answer<Option<Meaning>> {
        let krate = self.tree.crate_of(module);
        let position = path.position;
        let root = krate.root;
        let is_global = matches!(path.root, Root::Global);
        let edition = self.files.expander.origins.edition(path.segments[0].mark, krate.edition);
        match name {
            word::CRATE => return Ok(Some(Meaning::Module(root))),
            word::SELF => return Ok(Some(Meaning::Module(self.tree.named_module(module)))),
            word::SUPER => return Ok(self.parent(module)),
            _ => {}
        }
        let may_start_at_root =
            (is_import || is_global) && matches!(edition, Edition::Rust2015 | Edition::Unknown);
        let extern_name = self.extern_name(module, name).filter(|_| namespace == Namespace::Type);
        let scope = if may_start_at_root && edition == Edition::Rust2015 { root } else { module };
        let mut found = None;
        if !is_global || edition == Edition::Rust2015 {
            found = match extern_name {
                // In an import, it is an error for a glob to shadow a crate.
                Some(_) if is_import => self.own_name(scope, name, namespace)?.map(|(meaning, _)| meaning),
                _ => self.lookup_outwards(scope, name, namespace, position)?,
            };
        }
        found = found.or(extern_name);
        if found.is_none() && !is_global {
            found = self.in_preludes(module, name, namespace, position)?;
        }
        if found.is_none() && may_start_at_root && (module != root || is_global) {
            found = self.lookup(root, name, namespace, position)?;
        }
        let may_be_crate = namespace == Namespace::Type && (is_import || path.segments.len() > 1);
        if found.is_none() && may_be_crate && !self.expansion.without_dependencies {
            let krate = self.tree[module].krate;
            let is_library = self.host.has_library_named(krate, &self.symbols.text(name));
            found = is_library.then_some(Meaning::Dependency(krate, name));
        }
        Ok(found)
    }

    /// A block sees the names around it, and a module does not.
    fn lookup_outwards(
        &mut self,
        mut module: ModuleId,
        name: Symbol,
        namespace: Namespace,
        position: Position,
    ) -> Answer<Option<Meaning>> {
        loop {
            match (self.lookup(module, name, namespace, position)?, self.tree[module].parent) {
                (None, Some(parent)) if self.tree.is_block(module) => module = parent,
                (found, _) => return Ok(found),
            }
        }
    }

    fn in_preludes(
        &mut self,
        module: ModuleId,
        name: Symbol,
        namespace: Namespace,
        position: Position,
    ) -> Answer<Option<Meaning>> {
        let text = self.symbols.text(name);
        if namespace == Namespace::Type && is_primitive(&text) {
            return Ok(Some(Meaning::Standard(name)));
        }
        let standard = standard::prelude(&text, namespace).map(|path| self.standard(path));
        if namespace != Namespace::Macro {
            return Ok(standard);
        }
        match self.in_macro_use_crates(module, name, position) {
            // Most crates that cannot be read hold procedural macros, and few of any hide a standard one.
            Err(_) if standard.is_some() && !self.expansion.without_dependencies => Ok(standard),
            found => Ok(found?.or(standard)),
        }
    }

    /// The macro that `#[macro_use] extern crate` brings in.
    fn in_macro_use_crates(
        &mut self,
        module: ModuleId,
        name: Symbol,
        position: Position,
    ) -> Answer<Option<Meaning>> {
        let mut failure = None;
        // A later crate's macro hides an earlier one's.
        for source in self.tree.crate_of(module).macro_sources.clone().into_iter().rev() {
            match self.open(source, position) {
                Ok(Meaning::Module(root)) => {
                    if let Some(found) = self.lookup(root, name, Namespace::Macro, position)? {
                        return Ok(Some(found));
                    }
                }
                Ok(_) => {}
                Err(refusal) if self.expansion.without_dependencies => return Err(refusal),
                Err(refusal) => failure = Some(refusal),
            }
        }
        failure.map_or(Ok(None), Err)
    }
}

pub(crate) fn is_primitive(name: &str) -> bool {
    name == "str" || Scalar::primitive(name).is_some()
}

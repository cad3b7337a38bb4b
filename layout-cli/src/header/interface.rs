//! The items of the headers that a comparison, or a pin file, needs.

use anyhow::Result;
use layout_compare::{Wanted, WantedName};
use layout_model::Interface;

use super::Parsed;
use super::clang::Cursor;
use super::declarations::{Declarations, Owner, Ownership, Selection};
use super::names::{self, Named};
use super::values::Reader;

/// Which items to read.
pub struct Sought<'a> {
    pub wanted: &'a Wanted,
    /// The items of the user's own headers too.
    pub own: bool,
    /// Their functions, at least.
    pub own_functions: bool,
    /// Where those headers have none, as a `wrapper.h` has not, the items of all that they include.
    pub or_included: bool,
    /// Functions, statics and constants, and what pointers point to. Otherwise only layouts are read.
    pub is_whole: bool,
}

impl Parsed {
    /// The names of all types, and those of all other items. With `only_system`, not the user's own.
    pub fn all_names(&self, only_system: bool) -> [Vec<String>; 2] {
        let declarations = Declarations::of(&self.unit, &self.invocation);
        let is_taken = |cursor| !only_system || !declarations.ownership.is_own(cursor);
        let declared = declarations.all.iter().filter(|declared| is_taken(declared.cursor));
        let mut types: Vec<_> = declared.flat_map(|declared| declared.names.clone()).collect();
        let mut values = Vec::new();
        for (name, named) in
            names::of(&self.unit).into_iter().filter(|(_, named)| named.cursors().all(is_taken))
        {
            if named.function_typedef.is_some() { types.push(name) } else { values.push(name) }
        }
        [types, values]
    }

    pub fn interface(&self, sought: &Sought<'_>) -> Result<Interface> {
        let types = Selection::Matching { wanted: sought.wanted, owner: sought.own.then_some(Owner::User) };
        self.with_doubts(&|parsed| parsed.interface_as_read(sought), (&types, false))
    }

    fn interface_as_read(&self, sought: &Sought<'_>) -> Result<Interface> {
        let all = if sought.is_whole { names::of(&self.unit) } else { Default::default() };
        let ownership = Ownership::of(&self.unit, &self.invocation);
        let owner = sought.own.then(|| {
            let has_own_value = all
                .values()
                .flat_map(Named::cursors)
                .any(|it| ownership.is_own(it) && !it.is_in_system_header());
            let has_own = || {
                has_own_value
                    || Declarations::of(&self.unit, &self.invocation).owner_of_types() == Owner::User
            };
            if sought.or_included && !has_own() { Owner::Anyone } else { Owner::User }
        });

        let unnamed = WantedName { is_value: true, ..WantedName::default() };
        let mut chosen = Vec::new();
        for (name, named) in &all {
            let is_own_function =
                |it| Cursor::kind(it) == clang_sys::CXCursor_FunctionDecl && ownership.is_own(it);
            let is_constant = |it| {
                let kinds = [
                    clang_sys::CXCursor_MacroDefinition,
                    clang_sys::CXCursor_EnumConstantDecl,
                    clang_sys::CXCursor_VarDecl,
                ];
                kinds.contains(&Cursor::kind(it)) && !ownership.is_c_librarys(it)
            };
            let is_taken = owner
                .is_some_and(|owner| named.cursors().any(|it| ownership.is_owned_by(owner, it)))
                || (sought.own_functions && named.cursors().any(is_own_function))
                || (sought.wanted.has_ending_of(name) && named.cursors().any(is_constant));
            let wanted = sought.wanted.get(name).filter(|wanted| wanted.is_value || !is_taken);
            chosen
                .extend(wanted.or(is_taken.then_some(&unnamed)).map(|wanted| (name.as_str(), named, wanted)));
        }
        chosen.sort_by_key(|(name, ..)| *name);

        let selection = Selection::Matching { wanted: sought.wanted, owner };
        let (mut interface, warnings) = self.converted(|declarations, converter, _| {
            converter.pointees = sought.is_whole.then(Default::default);
            let mut items = converter.items(&declarations.select(&selection)?, false);
            let mut reader = Reader { parsed: self, all: &all, converter };
            items.extend(reader.items(
                &chosen,
                sought.wanted.prefixes(),
                sought.own || sought.own_functions,
            )?);
            Ok(Interface { items, pointees: converter.pointee_layouts(), ..Interface::default() })
        })?;
        interface.warnings = warnings;
        if owner == Some(Owner::Anyone) {
            interface.items.iter_mut().for_each(|item| item.is_system = false);
        }
        Ok(interface)
    }
}

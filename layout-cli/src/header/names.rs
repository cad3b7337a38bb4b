//! The functions, variables, enumerators and macros that headers declare. Nothing is evaluated here.

use clang_sys::*;
use rustc_hash::FxHashMap;

use super::clang::{Cursor, Unit};
use super::declarations::{is_typedef, keyword};

/// All that goes by one name, but for the types that have a layout.
#[derive(Default)]
pub struct Named<'u> {
    /// Those of a function or a variable in source order, or an enumerator.
    pub declarations: Vec<Cursor<'u>>,
    /// The last macro of this name. It may have been undefined since.
    pub definition: Option<Cursor<'u>>,
    pub function_typedef: Option<Cursor<'u>>,
}

pub fn of(unit: &Unit) -> FxHashMap<String, Named<'_>> {
    let mut all = FxHashMap::<_, Named<'_>>::default();
    let mut pending = unit.root().children();
    pending.reverse();
    let mut entered = rustc_hash::FxHashSet::default();
    while let Some(cursor) = pending.pop() {
        let kind = cursor.kind();
        let is_scope = [CXCursor_LinkageSpec, CXCursor_Namespace, CXCursor_UnexposedDecl].contains(&kind);
        if is_scope || (keyword(cursor).is_some() && entered.insert(cursor.identity())) {
            pending.extend(cursor.children().into_iter().rev());
        } else if [CXCursor_FunctionDecl, CXCursor_VarDecl, CXCursor_EnumConstantDecl].contains(&kind) {
            cursor.name().into_iter().for_each(|name| all.entry(name).or_default().declarations.push(cursor));
        } else if is_typedef(cursor)
            && [CXType_FunctionProto, CXType_FunctionNoProto].contains(&cursor.ty().canonical().kind())
        {
            cursor
                .name()
                .into_iter()
                .for_each(|name| all.entry(name).or_default().function_typedef = Some(cursor));
        }
    }
    for cursor in unit.macros() {
        cursor.name().into_iter().for_each(|name| all.entry(name).or_default().definition = Some(cursor));
    }
    all
}

impl<'u> Named<'u> {
    pub fn cursors(&self) -> impl Iterator<Item = Cursor<'u>> {
        self.declarations.iter().copied().chain(self.definition).chain(self.function_typedef)
    }
}

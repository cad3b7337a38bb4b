//! The types that a declaration measures, as `char pad[64 - sizeof(struct head)]` does, or an `ioctl` number.
//! Where clang's layout of such a type is refused, so is the declaration.

use std::rc::Rc;

use clang_sys::*;
use layout_model::{Unresolved, UnresolvedKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clang::{Cursor, Type};
use super::convert::Converter;
use super::declarations::Declarations;
use super::expansions::{DEEPEST, tokens};
use super::names::{self, Named};
use super::unlike_gcc;

const OF_SIZE: [&str; 2] = ["sizeof", "__builtin_offsetof"];
const OF_ALIGNMENT: [&str; 7] =
    ["_Alignof", "alignof", "__alignof", "__alignof__", "_Alignas", "alignas", "__BIGGEST_ALIGNMENT__"];

/// What is in a declaration's text, or in that of the macros and enumerators that it uses.
#[derive(Default)]
struct Mentions {
    has_size: bool,
    has_alignment: bool,
    /// The names of types.
    types: Vec<String>,
}

/// The tables are filled when they are first needed.
#[derive(Default)]
pub struct Operands<'u> {
    values: Option<FxHashMap<String, Named<'u>>>,
    types: FxHashMap<String, Vec<Type<'u>>>,
    known: FxHashMap<usize, Rc<Mentions>>,
    /// The types that are being laid out as operands. A record may measure a pointer to itself.
    open: FxHashSet<String>,
}

impl<'u> Operands<'u> {
    fn mentions(
        &mut self,
        declarations: &Declarations<'u>,
        mut cursor: Cursor<'u>,
        depth: usize,
    ) -> Rc<Mentions> {
        if self.values.is_none() {
            self.values = Some(names::of(declarations.unit));
            for declared in &declarations.all {
                for (name, ty) in declared.names.iter().zip(&declared.types) {
                    self.types.entry(name.clone()).or_default().push(*ty);
                }
            }
        }
        // An enumerator may count on from an earlier one.
        if cursor.kind() == CXCursor_EnumConstantDecl {
            cursor = cursor.parent();
        }
        if let Some(known) = self.known.get(&cursor.identity()) {
            return known.clone();
        }
        self.known.insert(cursor.identity(), Rc::default());
        let attributes = if cursor.is_declaration() { cursor.children() } else { Vec::new() };
        let attributes = attributes.into_iter().filter(|child| child.kind() == CXCursor_AlignedAttr);
        let mut found = Mentions::default();
        for text in attributes.chain([cursor]).map(|part| declarations.unit.source(part)) {
            for word in tokens(&text) {
                found.has_size |= OF_SIZE.contains(&word);
                found.has_alignment |= OF_ALIGNMENT.contains(&word);
                found.types.extend(self.types.contains_key(word).then(|| word.into()));
                if let Some(value) = self.value(word).filter(|_| depth < DEEPEST) {
                    let inner = self.mentions(declarations, value, depth + 1);
                    found.has_size |= inner.has_size;
                    found.has_alignment |= inner.has_alignment;
                    found.types.extend(inner.types.iter().cloned());
                }
            }
        }
        found.types.sort();
        found.types.dedup();
        self.known.entry(cursor.identity()).insert_entry(Rc::new(found)).get().clone()
    }

    /// The macro or the enumerator of this name.
    fn value(&self, name: &str) -> Option<Cursor<'u>> {
        let named = self.values.as_ref()?.get(name)?;
        let enumerator = named.declarations.iter().find(|it| it.kind() == CXCursor_EnumConstantDecl);
        named.definition.or(enumerator.copied())
    }
}

impl<'u> Converter<'u> {
    /// Fails if a field, a typedef, an enum or a constant measures a type that has no layout to rely on.
    pub(super) fn trust_operands(&mut self, cursor: Cursor<'u>, depth: usize) -> Result<(), Unresolved> {
        if self.questions.is_some() || !may_compute(cursor) {
            return Ok(());
        }
        let mentions = self.operands.mentions(self.declarations, cursor, 0);
        if mentions.has_alignment && self.reliability.is_gcc_for("m68k") {
            let reason =
                format!("it asks for an alignment, and GCC's are less than clang's; {}", unlike_gcc::HELP);
            return Err(Unresolved::unknown(reason));
        }
        for name in mentions.types.iter().filter(|_| mentions.has_size || mentions.has_alignment) {
            if !self.operands.open.insert(name.clone()) {
                continue;
            }
            let types = self.operands.types[name].clone();
            let mut causes = types.into_iter().filter_map(|ty| self.refusal(ty, depth + 1));
            let cause = causes.find(|cause| cause.kind == UnresolvedKind::Unknown);
            self.operands.open.remove(name);
            if let Some(cause) = cause {
                return Err(Unresolved::unknown(format!("it measures `{name}`: {}", cause.reason)));
            }
        }
        Ok(())
    }
}

/// Whether a declaration may hold an expression that is more than a number.
fn may_compute(cursor: Cursor<'_>) -> bool {
    let is_computed = |child: &Cursor<'_>| {
        child.kind() == CXCursor_AlignedAttr
            || ((CXCursor_UnexposedExpr..CXCursor_UnexposedStmt).contains(&child.kind())
                && child.kind() != CXCursor_IntegerLiteral)
    };
    ![CXCursor_FieldDecl, CXCursor_TypedefDecl].contains(&cursor.kind())
        || cursor.children().iter().any(is_computed)
}

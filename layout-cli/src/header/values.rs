//! The headers' functions, variables and constants, as items.

use std::sync::Arc;

use anyhow::Result;
use clang_sys::*;
use layout_compare::WantedName;
use layout_core::Align;
use layout_model::{
    Body, Declaration, Item, ItemKind, Layout, LayoutKind, Linkage, Number, Unresolved, Value, c_declarator,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clang::Cursor;
use super::convert::{Converter, typedef_text};
use super::declarations::Declared;
use super::expansions::Expansions;
use super::leaves::Leaves;
use super::names::Named;
use super::probes::{self, Answer, Probe, Question};
use super::spelling::spelling;
use super::{Parsed, literals};

/// How much of a constant's text a report shows.
const SHOWN_CHARACTERS: usize = 120;

/// A name, what goes by it, and what Rust takes it for.
pub type Chosen<'c, 'u> = (&'c str, &'u Named<'u>, &'c WantedName);

pub struct Reader<'u, 'c> {
    pub parsed: &'u Parsed,
    pub all: &'u FxHashMap<String, Named<'u>>,
    pub converter: &'c mut Converter<'u>,
}

/// Whether it is a variable whose value the header gives, or that has no symbol to give one.
fn is_constant_variable(cursor: Cursor<'_>) -> bool {
    cursor.kind() == CXCursor_VarDecl
        && cursor.ty().is_const()
        && (cursor.is_internal() || cursor.has_initializer())
}

fn with_unknown_type(mut body: Body, reason: &str) -> Body {
    if let Body::Static { layout, .. } = &mut body {
        *layout = Arc::new(Layout::unknown(Unresolved::unknown(reason)));
    }
    body
}

impl<'u> Reader<'u, '_> {
    /// With `may_be_symbol`, any macro may be another name for a function or a variable.
    pub fn items(
        &mut self,
        chosen: &[Chosen<'_, 'u>],
        prefixes: &[String],
        may_be_symbol: bool,
    ) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for (name, cursor) in
            chosen.iter().filter_map(|(name, named, _)| Some((name, named.function_typedef?)))
        {
            let body = Body::Type(self.converter.confirmed_layout(name, cursor.ty()));
            let item = self.item(
                ItemKind::Alias,
                name,
                cursor,
                Declaration::plain(typedef_text(cursor, name)),
                body,
            );
            items.push(Item { path: format!("typedef {name}"), ..item });
        }
        let values: Vec<_> = chosen.iter().copied().filter(|(.., wanted)| wanted.is_value).collect();
        let answers = self.probe(&values, prefixes, may_be_symbol)?;
        for ((name, named, wanted), answer) in values.into_iter().zip(answers) {
            let is_system =
                !named.cursors().any(|cursor| self.converter.declarations.ownership.is_own(cursor));
            for mut item in self.value_items(name, named, answer) {
                // Only a type gives an initialiser in braces a value, and that type is Rust's choice.
                let has_braces = matches!(item.body, Body::Constant(Value::Bytes(_)))
                    || item.declaration.text.contains('{');
                if has_braces && named.definition.is_some() && matches!(item.body, Body::Constant(_)) {
                    item.type_name.clone_from(&wanted.type_name);
                }
                items.push(Item { is_system, is_of_c_library: item.is_of_c_library && is_system, ..item });
            }
        }
        self.add_alignments(&mut items)?;
        Ok(items)
    }

    /// Asks for the alignment of each variable that has an attribute for it.
    fn add_alignments(&self, items: &mut [Item]) -> Result<()> {
        let is_aligned = |item: &&mut Item| {
            let declarations =
                self.all.get(&item.name).filter(|_| item.kind == ItemKind::Static).map(|it| &it.declarations);
            declarations
                .into_iter()
                .flatten()
                .flat_map(|it| it.children())
                .any(|it| it.kind() == CXCursor_AlignedAttr)
        };
        let aligned: Vec<_> = items.iter_mut().filter(is_aligned).collect();
        let probe = |item: &&mut Item| Probe {
            name: format!("__alignof__({})", item.name),
            is_macro: false,
            question: Question::Number,
            record: None,
            may_be_symbol: false,
        };
        let answers =
            probes::answer(&self.parsed.invocation, aligned.iter().map(probe).collect(), &mut |_| None)?;
        for (item, answer) in aligned.into_iter().zip(answers) {
            match answer {
                Answer::Value(Value::Integer { number, .. }) => {
                    item.align = Align::from_bytes(number.bits() as u64)
                }
                _ => item.body = with_unknown_type(item.body.clone(), "clang does not say how it is aligned"),
            }
        }
        Ok(())
    }

    fn item(
        &mut self,
        kind: ItemKind,
        name: &str,
        cursor: Cursor<'u>,
        declaration: Declaration,
        body: Body,
    ) -> Item {
        let is_system = !self.converter.declarations.ownership.is_own(cursor);
        let is_of_c_library = self.converter.declarations.ownership.is_c_librarys(cursor);
        Item {
            place: self.converter.place(cursor),
            declaration,
            is_system,
            is_of_c_library,
            ..Item::new(kind, name, body)
        }
    }

    /// What clang says of each macro and constant variable, in order.
    fn probe(
        &mut self,
        values: &[Chosen<'_, 'u>],
        prefixes: &[String],
        may_be_symbol: bool,
    ) -> Result<Vec<Option<Answer>>> {
        fn spelled<'d>(declared: &'d Declared<'_>) -> &'d str {
            declared.path.trim_start_matches("typedef ")
        }
        let declarations = self.converter.declarations;
        let by_spelling: FxHashMap<_, _> = declarations.all.iter().map(spelled).zip(0..).collect();
        let aggregate = |&(_, named, _): &Chosen<'_, 'u>| {
            let variable = named
                .declarations
                .last()
                .filter(|&&it| named.definition.is_none() && is_constant_variable(it))?;
            let is_braced = self.parsed.unit.source(*variable).trim_end().ends_with('}');
            Leaves::of(is_braced.then(|| self.converter.layout(variable.ty()).ok())??)
        };
        let aggregates: Vec<_> = values.iter().map(aggregate).collect();
        let mut records = FxHashMap::default();
        let mut record_of = |name: &str| {
            let name = name.trim_start_matches("const ");
            let mut find = || {
                let index = by_spelling
                    .get(name)
                    .copied()
                    .or_else(|| Some(declarations.find(name, prefixes).ok()?.0))?;
                let declared: &Declared<'u> = &declarations.all[index];
                Some((spelled(declared).to_owned(), self.converter.layout(declared.types[0]).ok()?))
            };
            let (spelled, layout) = records.entry(name.to_owned()).or_insert_with(&mut find).clone()?;
            Some((spelled, Leaves::of(layout)?))
        };
        let mut expansions = Expansions::new(&self.parsed.unit, self.all);
        let mut probes = Vec::new();
        let mut asked = Vec::new();
        for (&(name, named, wanted), aggregate) in values.iter().zip(aggregates) {
            let takes_arguments = named.definition.is_some_and(|it| it.takes_arguments());
            let is_macro = named.definition.is_some() && (!takes_arguments || named.declarations.is_empty());
            asked.push(is_macro || named.declarations.last().is_some_and(|&it| is_constant_variable(it)));
            if asked.last() != Some(&true) {
                continue;
            }
            let source = named.definition.map(|it| self.parsed.unit.source(it)).unwrap_or_default();
            let mut record = wanted.type_name.clone();
            let question = match record.take_if(|_| wanted.has_parts).and_then(|name| record_of(&name)) {
                _ if is_macro && takes_arguments => Question::Defined("it is a macro that takes arguments"),
                _ if is_macro && literals::has_stray_bracket(&source) => {
                    Question::Defined("it is no constant: it has a stray bracket")
                }
                _ if is_macro && expansions.is_too_large(name) => {
                    Question::Defined("it expands to too many tokens")
                }
                _ if is_macro && wanted.symbols.iter().any(|symbol| symbol == name) => {
                    Question::Symbol(Answer::Unknown("it names no function or variable".into()).into())
                }
                Some((ty, leaves)) => Question::Record(Some(ty), leaves),
                None => Question::Number,
            };
            let question = aggregate.map_or(question, |leaves| Question::Record(None, leaves));
            probes.push(Probe {
                name: name.into(),
                is_macro,
                question,
                record,
                may_be_symbol: may_be_symbol || !wanted.symbols.is_empty(),
            });
        }
        let mut answers = probes::answer(&self.parsed.invocation, probes, &mut record_of)?.into_iter();
        Ok(asked.into_iter().map(|was_asked| was_asked.then(|| answers.next()).flatten()).collect())
    }

    /// One item, but for C++'s overloads and for a variable that has both a symbol and a value.
    fn value_items(&mut self, name: &str, named: &'u Named<'u>, answer: Option<Answer>) -> Vec<Item> {
        let body = match answer {
            None | Some(Answer::Undefined) => return self.declared(name, named),
            Some(Answer::Symbol(other)) => {
                return self.all.get(&other).map(|it| self.declared(name, it)).unwrap_or_default();
            }
            Some(Answer::Value(value)) => Body::Constant(value),
            Some(Answer::RunTime(reason)) => Body::RunTime(reason.into()),
            Some(Answer::Unknown(reason)) => Body::Unresolved(Unresolved::unknown(reason)),
        };
        // glibc follows many an enumerator with `#define NAME NAME`.
        let says_more = |it: &Cursor<'u>| {
            named.declarations.is_empty()
                || self.parsed.unit.source(*it).split_whitespace().any(|word| word != name)
        };
        let cursor = named.definition.filter(says_more).or(named.declarations.last().copied());
        let has_symbol =
            cursor.is_some_and(|cursor| cursor.kind() == CXCursor_VarDecl && !cursor.is_internal());
        let mut items = if has_symbol { self.declared(name, named) } else { Vec::new() };
        items.extend(cursor.map(|cursor| self.constant(name, cursor, body)));
        items
    }

    fn constant(&mut self, name: &str, cursor: Cursor<'u>, mut body: Body) -> Item {
        let source = self.parsed.unit.source(cursor);
        if let Body::Constant(value) = body {
            body = match self.converter.trust_operands(cursor, 0) {
                Ok(()) => self.converter.constant_value(name, value),
                Err(cause) => Body::Unresolved(cause),
            };
        }
        if let Body::Constant(Value::Integer { radix, .. }) = &mut body {
            *radix = literals::radix(&source);
        }
        let keyword = (cursor.kind() == CXCursor_MacroDefinition).then_some("#define");
        let words: Vec<_> =
            keyword.into_iter().chain(source.split_whitespace().filter(|word| *word != "\\")).collect();
        let mut text = words.join(" ");
        if let Some((cut, _)) = text.char_indices().nth(SHOWN_CHARACTERS) {
            text.replace_range(cut.., "…");
        }
        self.item(ItemKind::Constant, name, cursor, Declaration::plain(text), body)
    }

    /// The items of these declarations, under `name`. A later declaration may add a label, so the last counts.
    fn declared(&mut self, name: &str, named: &'u Named<'u>) -> Vec<Item> {
        let mut seen = FxHashSet::default();
        let last = named.declarations.iter().rev().filter(|it| seen.insert(it.canonical().identity()));
        last.map(|&cursor| self.declaration(name, cursor, named)).collect()
    }

    #[allow(non_upper_case_globals)]
    fn declaration(&mut self, name: &str, cursor: Cursor<'u>, named: &Named<'u>) -> Item {
        if cursor.kind() == CXCursor_EnumConstantDecl {
            let ty = cursor.ty().canonical();
            let ty = if ty.kind() == CXType_Enum { ty.declaration().enum_integer().canonical() } else { ty };
            let is_signed = (CXType_Char_S..=CXType_Int128).contains(&ty.kind());
            let body = match ty.size().filter(|&size| size <= 8) {
                Some(size) => Body::Constant(Value::integer(Number::new(
                    cursor.enumerator_value(is_signed) as u128,
                    size,
                    is_signed,
                ))),
                None => Body::Unresolved(Unresolved::unknown("libclang gives only 64 bits of an enumerator")),
            };
            return self.constant(name, cursor, body);
        }
        let of_wasm = |attribute| {
            self.converter.abi.arch.starts_with("wasm").then(|| cursor.attribute_text(attribute)).flatten()
        };
        let import_module = of_wasm("import_module");
        let import_name = of_wasm("import_name");
        let import_module = import_module.or(import_name.as_ref().map(|_| "env".into()));
        let symbol = import_name.unwrap_or_else(|| cursor.symbol());
        let linkage = if cursor.is_internal() { Linkage::Internal } else { Linkage::Import(symbol) };
        let own_name = cursor.name().unwrap_or_default();
        self.converter.name_after(own_name.clone(), cursor.ty());
        let mut layout = self.converter.confirmed_layout(&own_name, cursor.ty());
        if cursor.kind() == CXCursor_VarDecl {
            let text = c_declarator(&spelling(cursor.ty()), &own_name);
            let body = Body::Static {
                layout: self.converter.with_nullability(layout, cursor.ty()),
                linkage,
                is_mutable: !cursor.ty().is_const(),
                is_thread_local: cursor.is_thread_local(),
            };
            return self.item(ItemKind::Static, name, cursor, Declaration::plain(text), body);
        }
        let result = spelling(cursor.result());
        let mut declaration = Declaration {
            text: c_declarator(&result, &own_name) + "(",
            parameters: Vec::new(),
            result: Some(0..result.len()),
        };
        if result.contains('(') {
            declaration.text = format!("{result} {own_name}(");
        }
        for parameter in cursor.parameters() {
            let name = parameter.name().unwrap_or_default();
            let written = c_declarator(&spelling(parameter.ty()), &name);
            declaration.push_parameter(name, &written);
        }
        if let Some(mut signature) = layout.signature().cloned() {
            declaration.text += if signature.is_variadic { ", ..." } else { "" };
            let says_so = |it: &Cursor<'_>| {
                it.canonical().identity() == cursor.canonical().identity()
                    && (it.says("_Noreturn") || it.says("[[noreturn]]"))
            };
            signature.never_returns |= named.declarations.iter().any(says_so);
            // Only as they are written do the types show a typedef that is not to be trusted.
            let written = cursor.parameters().into_iter().map(Cursor::ty).chain([cursor.result()]);
            for (slot, ty) in signature.parameters.iter_mut().chain([&mut signature.result]).zip(written) {
                if self.converter.trust(ty).is_err() {
                    *slot = self.converter.layout_or_unknown(ty);
                }
                *slot = self.converter.with_nullability(slot.clone(), ty);
            }
            layout = Arc::new(Layout::bare(LayoutKind::Function(signature)));
        }
        declaration.text += ")";
        let item =
            self.item(ItemKind::Function, name, cursor, declaration, Body::Function { layout, linkage });
        let promising =
            item.place.as_ref().filter(|_| !item.is_system && !cursor.is_internal() && !cursor.is_defined());
        let header = promising.and_then(|place| place.file.rsplit(['/', '\\']).next()).map(String::from);
        Item { header, import_module, ..item }
    }
}

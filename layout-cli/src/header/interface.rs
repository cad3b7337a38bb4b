//! The headers' functions, statics, constants and types, as the model's interface.

use anyhow::Result;
use clang_sys::*;
use layout_check::compare::names as likeness;
use layout_model::interface::{
    Abi, Body, Declaration, Form, FormKind, Interface, Item, ItemKind, Linkage, Number, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clang::Cursor;
use super::convert::{declarator, spelling};
use super::declarations::{Declarations, Declared, Ownership, tag_identity};
use super::forms::Forms;
use super::leaves::Leaves;
use super::names::{self, Named};
use super::probes::{self, Answer, Probe, Question};
use super::{Parsed, literals};

/// How much of a constant's text a report shows.
const SHOWN_CHARACTERS: usize = 120;

/// Which items to read.
pub enum Sought<'a> {
    /// Those outside system headers or, if there are none, all.
    Own,
    /// Those with a name that has one of these [`likeness::key`]s, with or without a prefix.
    Matching { hints: &'a FxHashMap<Vec<u8>, Hint>, prefixes: &'a [String] },
}

/// What Rust takes a name for, which spares asking clang twice.
#[derive(Clone, Default)]
pub struct Hint {
    /// The spellings under which it is a function or a static.
    pub symbols: Vec<String>,
    /// The name of a constant's type, and whether that has several scalars.
    pub of_type: Option<(String, bool)>,
    /// Rust may have it as a function, a static or a constant. Otherwise only types are sought.
    pub is_value: bool,
}

impl Parsed {
    /// The names of all types, and those of all other items.
    pub fn all_names(&self) -> [Vec<String>; 2] {
        let declarations = Declarations::of(&self.unit, &self.invocation);
        [
            declarations.all.into_iter().flat_map(|it| it.names).collect(),
            names::of(&self.unit).into_keys().collect(),
        ]
    }

    pub fn interface(&self, sought: &Sought<'_>) -> Result<Interface> {
        let all = names::of(&self.unit);
        let ownership = Ownership::of(&self.unit, &self.invocation);
        let only_own = matches!(sought, Sought::Own)
            && all
                .values()
                .flat_map(Named::cursors)
                .any(|it| ownership.is_own(it) && !it.is_in_system_header());
        let unhinted = Hint { is_value: true, ..Hint::default() };
        let hint = |name: &str, mut cursors: &mut dyn Iterator<Item = Cursor<'_>>| match sought {
            Sought::Own => (&mut cursors)
                .any(|it| if only_own { ownership.is_own(it) } else { !ownership.is_clangs(it) })
                .then_some(&unhinted),
            Sought::Matching { hints, prefixes } => {
                let found = likeness::spellings(name, prefixes)
                    .filter_map(|it| hints.get(&likeness::key(it).collect::<Vec<_>>()));
                found.min_by_key(|hint| !hint.is_value)
            }
        };
        let mut chosen: Vec<_> = all
            .iter()
            .filter_map(|(name, named)| Some((name, named, hint(name, &mut named.cursors())?)))
            .collect();
        chosen.sort_by_key(|(name, ..)| *name);
        let (interface, _) = self.converted(|declarations, converter, _| {
            let mut reader = Reader {
                parsed: self,
                all: &all,
                forms: Forms::new(declarations, converter, Abi::of(self.invocation.target)),
            };
            let mut items = Vec::new();
            for declared in &declarations.all {
                if declared.names.iter().any(|name| hint(name, &mut [declared.cursor].into_iter()).is_some())
                {
                    let kind = if tag_identity(declared.types[0]).is_some() {
                        ItemKind::Type
                    } else {
                        ItemKind::Alias
                    };
                    let item = reader.type_item(kind, &declared.names[0], declared.cursor);
                    items.push(Item {
                        path: declared.path.clone(),
                        other_names: declared.names[1..].to_vec(),
                        ..item
                    });
                }
            }
            items.extend(chosen.iter().filter_map(|(name, named, _)| {
                Some(reader.type_item(ItemKind::Alias, name, named.function_typedef?))
            }));
            let prefixes = if let Sought::Matching { prefixes, .. } = sought { *prefixes } else { &[] };
            let values: Vec<_> = chosen.iter().copied().filter(|(.., hint)| hint.is_value).collect();
            let answers = reader.probe(&values, declarations, prefixes, matches!(sought, Sought::Own))?;
            for ((name, named, _), answer) in values.into_iter().zip(answers) {
                items.extend(reader.value_items(name, named, answer));
            }
            Ok(Interface { items, ..reader.forms.interface })
        })?;
        Ok(interface)
    }
}

struct Reader<'u, 'c> {
    parsed: &'u Parsed,
    all: &'u FxHashMap<String, Named<'u>>,
    forms: Forms<'u, 'c>,
}

/// Whether it is a variable that stands for its value: it has no symbol, or Rust does not ask for that.
fn is_constant_variable(cursor: Cursor<'_>, hint: &Hint) -> bool {
    let is_wanted = || hint.of_type.is_some() && hint.symbols.is_empty() && cursor.has_initializer();
    cursor.kind() == CXCursor_VarDecl && cursor.ty().is_const() && (cursor.is_internal() || is_wanted())
}

impl<'u> Reader<'u, '_> {
    fn item(
        &mut self,
        kind: ItemKind,
        name: &str,
        (cursor, declaration): (Cursor<'u>, Declaration),
        body: Body,
    ) -> Item {
        Item { place: self.forms.converter.place(cursor), ..Item::new(kind, name.into(), declaration, body) }
    }

    fn type_item(&mut self, kind: ItemKind, name: &str, cursor: Cursor<'u>) -> Item {
        let text = match kind {
            ItemKind::Alias => format!("typedef {}", declarator(&spelling(cursor.underlying()), name)),
            _ => spelling(cursor.ty()),
        };
        let body = Body::Type(self.forms.whole(cursor.ty()));
        self.item(kind, name, (cursor, Declaration::plain(text)), body)
    }

    /// What clang says of each macro and constant variable, in order.
    fn probe(
        &mut self,
        values: &[(&String, &Named<'u>, &Hint)],
        declarations: &Declarations<'u>,
        prefixes: &[String],
        may_be_symbol: bool,
    ) -> Result<Vec<Option<Answer>>> {
        fn spelled<'d>(declared: &'d Declared<'_>) -> &'d str {
            declared.path.trim_start_matches("typedef ")
        }
        let by_spelling: FxHashMap<_, _> = declarations.all.iter().map(spelled).zip(0..).collect();
        let aggregate = |&(_, named, hint): &(_, &Named<'u>, _)| {
            let variable = named
                .declarations
                .last()
                .filter(|&&it| named.definition.is_none() && is_constant_variable(it, hint))?;
            let is_braced = self.parsed.unit.source(*variable).trim_end().ends_with('}');
            Leaves::of(is_braced.then(|| self.forms.converter.layout(variable.ty()).ok())??)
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
                Some((spelled(declared).to_owned(), self.forms.converter.layout(declared.types[0]).ok()?))
            };
            let (spelled, layout) = records.entry(name.to_owned()).or_insert_with(&mut find).clone()?;
            Some((spelled, Leaves::of(layout)?))
        };
        let mut probes = Vec::new();
        let mut asked = Vec::new();
        for (&(name, named, hint), aggregate) in values.iter().zip(aggregates) {
            let takes_arguments = named.definition.is_some_and(|it| it.takes_arguments());
            let is_macro = named.definition.is_some() && (!takes_arguments || named.declarations.is_empty());
            asked.push(
                is_macro || named.declarations.last().is_some_and(|&it| is_constant_variable(it, hint)),
            );
            if asked.last() != Some(&true) {
                continue;
            }
            let source = named.definition.map(|it| self.parsed.unit.source(it)).unwrap_or_default();
            let (mut record, has_parts) = hint.of_type.clone().unzip();
            let question = match record.take_if(|_| has_parts == Some(true)).and_then(|name| record_of(&name))
            {
                _ if is_macro && takes_arguments => Question::Defined("it is a macro that takes arguments"),
                _ if is_macro && literals::has_stray_bracket(&source) => {
                    Question::Defined("it is no constant: it has a stray bracket")
                }
                _ if hint.symbols.contains(name) => {
                    Question::Symbol(Answer::Unknown("it names no function or variable".into()).into())
                }
                Some((ty, leaves)) => Question::Record(Some(ty), leaves),
                None => Question::Number,
            };
            let question = aggregate.map_or(question, |leaves| Question::Record(None, leaves));
            probes.push(Probe {
                name: name.clone(),
                is_macro,
                question,
                record,
                may_be_symbol: may_be_symbol || !hint.symbols.is_empty(),
            });
        }
        let mut answers = probes::answer(&self.parsed.invocation, probes, &mut record_of)?.into_iter();
        Ok(asked.into_iter().map(|was_asked| was_asked.then(|| answers.next()).flatten()).collect())
    }

    /// One item, but for C++'s overloads.
    fn value_items(&mut self, name: &str, named: &'u Named<'u>, answer: Option<Answer>) -> Vec<Item> {
        let body = match answer {
            None | Some(Answer::Undefined) => return self.declared(name, named),
            Some(Answer::Symbol(other)) => {
                return self.all.get(&other).map(|it| self.declared(name, it)).unwrap_or_default();
            }
            Some(Answer::Value(value)) => Body::Constant(value),
            Some(Answer::RunTime(reason)) => Body::RunTime(reason.into()),
            Some(Answer::Unknown(reason)) => Body::Unresolved(reason),
        };
        // glibc follows many an enumerator with `#define NAME NAME`.
        let says_more = |it: &Cursor<'u>| {
            named.declarations.is_empty()
                || self.parsed.unit.source(*it).split_whitespace().any(|word| word != name)
        };
        let cursor = named.definition.filter(says_more).or(named.declarations.last().copied());
        cursor.map(|cursor| self.constant(name, cursor, body)).into_iter().collect()
    }

    fn constant(&mut self, name: &str, cursor: Cursor<'u>, mut body: Body) -> Item {
        let source = self.parsed.unit.source(cursor);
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
        self.item(ItemKind::Constant, name, (cursor, Declaration::plain(text)), body)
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
                None => Body::Unresolved("libclang gives only 64 bits of an enumerator".into()),
            };
            return self.constant(name, cursor, body);
        }
        let linkage = if cursor.is_internal() { Linkage::Internal } else { Linkage::Import(cursor.symbol()) };
        let mut form = self.forms.whole(cursor.ty());
        let own_name = cursor.name().unwrap_or_default();
        if cursor.kind() == CXCursor_VarDecl {
            let text = declarator(&spelling(cursor.ty()), &own_name);
            let body = Body::Static {
                form,
                linkage,
                is_mutable: !cursor.ty().is_const(),
                is_thread_local: cursor.is_thread_local(),
            };
            return self.item(ItemKind::Static, name, (cursor, Declaration::plain(text)), body);
        }
        let result = spelling(cursor.result());
        let mut declaration = Declaration {
            text: declarator(&result, &own_name) + "(",
            parameters: Vec::new(),
            result: Some(0..result.len()),
        };
        if result.contains('(') {
            declaration.text = format!("{result} {own_name}(");
        }
        for parameter in cursor.parameters() {
            let name = parameter.name().unwrap_or_default();
            let written = declarator(&spelling(parameter.ty()), &name);
            declaration.push_parameter(name, &written);
        }
        if let FormKind::Function(mut signature) = self.forms.interface[form].kind.clone() {
            declaration.text += if signature.is_variadic { ", ..." } else { "" };
            let says_so = |it: &Cursor<'_>| {
                it.canonical().identity() == cursor.canonical().identity()
                    && (it.says("_Noreturn") || it.says("[[noreturn]]"))
            };
            signature.never_returns |= named.declarations.iter().any(says_so);
            // Only as they are written do the types show a typedef that is not to be trusted.
            let written = cursor.parameters().into_iter().map(Cursor::ty).chain([cursor.result()]);
            for (slot, ty) in signature.parameters.iter_mut().chain([&mut signature.result]).zip(written) {
                if self.forms.converter.trust(ty).is_err() {
                    *slot = self.forms.whole(ty);
                }
            }
            form = self.forms.interface.add(Form::bare(FormKind::Function(signature)));
        }
        declaration.text += ")";
        self.item(ItemKind::Function, name, (cursor, declaration), Body::Function { form, linkage })
    }
}

//! libclang's types as layouts.

use std::sync::Arc;

use crate::limits::{C_EXPANDED_FIELDS, C_SPELLED_PARTS};
use clang_sys::*;
use layout_core::record::RecordKind;
use layout_core::scalar::ScalarKind;
use layout_core::{Align, Bits, Size};
use layout_model::limits::C_NESTING;
use layout_model::{BitField, Entry, Field, Layout, LayoutKind, Place, Unresolved, UnresolvedKind, Variant};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clang::{Cursor, File, Type};
use super::declarations::{Chosen, Declarations, keyword, tag_identity};
use super::offsets::{MOST_VISITS, Offsets};
use super::reliability::Reliability;

pub struct Converter<'u> {
    declarations: &'u Declarations<'u>,
    reliability: Reliability<'u>,
    offsets: &'u mut Offsets,
    /// By the identity of the canonical type.
    done: FxHashMap<usize, Result<Converted, Unresolved>>,
    /// The declarations of the named types that were met on the way.
    reached: Vec<usize>,
    files: FxHashMap<File<'u>, Arc<str>>,
    /// Set while the calls that met the nesting limit return. Their failure is not their own.
    too_deep: bool,
}

#[derive(Clone)]
struct Converted {
    layout: Arc<Layout>,
    /// Its fields and those of its nested records, each use counted.
    expanded: u64,
    height: usize,
}

pub fn unknown(reason: String) -> Unresolved {
    Unresolved { kind: UnresolvedKind::Unknown, reason, field: None, place: None }
}

impl<'u> Converter<'u> {
    pub fn new(
        declarations: &'u Declarations<'u>,
        reliability: Reliability<'u>,
        offsets: &'u mut Offsets,
    ) -> Self {
        let (done, files) = Default::default();
        Self { declarations, reliability, offsets, done, reached: Vec::new(), files, too_deep: false }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.reliability.into_warnings()
    }

    pub fn entries(&mut self, chosen: &[Chosen], nested: bool) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut listed = FxHashSet::default();
        for &(index, name) in chosen {
            if listed.insert((index, name)) {
                self.add_entries(index, name.filter(|_| !nested), &mut entries);
            }
        }
        if nested {
            let mut listed: FxHashSet<_> = chosen.iter().map(|&(index, _)| index).collect();
            for index in std::mem::take(&mut self.reached).into_iter().filter(|&index| listed.insert(index)) {
                self.add_entries(index, None, &mut entries);
            }
            let mut paths = FxHashSet::default();
            entries.retain(|entry| paths.insert(entry.path.clone()));
        }
        entries
    }

    /// One entry for each alignment that the declaration's names have, or only that of `asked`.
    fn add_entries(&mut self, index: usize, asked: Option<usize>, entries: &mut Vec<Entry>) {
        let declared = &self.declarations.all[index];
        self.too_deep = false;
        let converted = self.written(declared.types[0], 0);
        let place = self.place(declared.cursor);
        // clang lays a type out to answer, which is safe only once its depth is known.
        let align_of = |ty: &Type| converted.as_ref().ok().and_then(|_| Align::from_bytes(ty.align()?));
        let aligns: Vec<_> = declared.types.iter().map(align_of).collect();
        let mut seen = FxHashSet::default();
        let firsts = (0..aligns.len()).filter(|&name| seen.insert(aligns[name].map(Align::bytes)));
        for name in asked.map_or_else(|| firsts.collect(), |name| vec![name]) {
            let others = (0..aligns.len()).filter(|&other| other != name && aligns[other] == aligns[name]);
            let layout = converted.clone().map(|Converted { layout, .. }| match aligns[name] {
                Some(align) if align != layout.align => Arc::new(Layout { align, ..(*layout).clone() }),
                _ => layout,
            });
            entries.push(Entry {
                name: declared.names[name].clone(),
                path: if aligns[name] == aligns[0] {
                    declared.path.clone()
                } else {
                    format!("typedef {}", declared.names[name])
                },
                other_names: others.map(|other| declared.names[other].clone()).collect(),
                place: place.clone(),
                layout,
            });
        }
    }

    pub fn layout(&mut self, ty: Type<'u>) -> Result<Arc<Layout>, Unresolved> {
        self.too_deep = false;
        self.written(ty, 0).map(|converted| converted.layout)
    }

    /// Fails if a type is written with a typedef that a real build may define otherwise.
    pub fn trust(&mut self, ty: Type<'u>) -> Result<(), Unresolved> {
        self.reliability.written(ty).map_err(unknown)
    }

    /// A type as the source spells it, typedefs and all.
    fn written(&mut self, ty: Type<'u>, depth: usize) -> Result<Converted, Unresolved> {
        self.trust(ty)?;
        self.convert(ty, depth)
    }

    fn convert(&mut self, ty: Type<'u>, depth: usize) -> Result<Converted, Unresolved> {
        let ty = ty.canonical();
        let identity = tag_identity(ty).unwrap_or(ty.identity());
        if let Some(done) = self.done.get(&identity) {
            return done.clone();
        }
        let too_deep = || unknown(format!("it nests more than {C_NESTING} types deep"));
        if depth > C_NESTING {
            self.too_deep = true;
            return Err(too_deep());
        }
        let converted = self
            .lay_out(ty, depth)
            .and_then(|it| if it.height > C_NESTING { Err(too_deep()) } else { Ok(it) });
        if !self.too_deep {
            self.done.insert(identity, converted.clone());
        }
        converted
    }

    #[allow(non_upper_case_globals)]
    fn lay_out(&mut self, ty: Type<'u>, depth: usize) -> Result<Converted, Unresolved> {
        let declared = tag_identity(ty).and_then(|identity| self.declarations.of_tag(identity));
        self.reached.extend(declared);
        // Spelling takes time in proportion to an array's dimensions, so too many are refused first.
        let is_array = [CXType_ConstantArray, CXType_IncompleteArray].contains(&ty.kind());
        let element = is_array.then(|| self.convert(ty.array_element(), depth + 1)).transpose()?;
        let name = match declared {
            Some(index) => self.declarations.all[index].path.trim_start_matches("typedef ").to_owned(),
            None => spelling(ty).trim_start_matches("const ").trim_start_matches("volatile ").to_owned(),
        };
        let mut expanded = 0;
        let mut height = 0;
        let mut place = None;
        let kind = match (ty.kind(), element) {
            (CXType_Record, _) if self.reliability.has_hidden_members(ty) => {
                let reason = format!(
                    "`{name}` has a base class or a virtual function; only plain structs are laid out"
                );
                return Err(Unresolved { kind: UnresolvedKind::NoRepr, ..unknown(reason) });
            }
            (CXType_Record, _) => {
                place = self.place(ty.declaration());
                let kind = if keyword(ty.declaration()) == Some("union") {
                    RecordKind::Union
                } else {
                    RecordKind::Struct
                };
                let fields;
                (fields, expanded, height) = self.fields(ty, declared.map(|_| name.as_str()), depth)?;
                LayoutKind::Record { kind, fields }
            }
            (CXType_Enum, _) => {
                place = self.place(ty.declaration());
                enumeration(ty)
            }
            (_, Some(element)) => {
                height = element.height + 1;
                LayoutKind::Array { element: element.layout, len: ty.array_len() }
            }
            (CXType_Atomic, _) => {
                let value = self.convert(ty.atomic_value(), depth + 1)?;
                height = value.height;
                if ty.size() == Some(value.layout.size.bytes()) {
                    value.layout.kind.clone()
                } else {
                    LayoutKind::Opaque
                }
            }
            (CXType_WChar, _) => LayoutKind::Scalar(self.declarations.wide_char),
            (kind, _) => scalar_kind(kind).map_or(LayoutKind::Opaque, LayoutKind::Scalar),
        };
        let size = if ty.kind() == CXType_IncompleteArray { Some(0) } else { ty.size() };
        let (Some(size), Some(align)) = (size, ty.align().and_then(Align::from_bytes)) else {
            let reason = format!("the headers declare `{name}` but do not define it");
            return Err(Unresolved { kind: UnresolvedKind::Incomplete, ..unknown(reason) });
        };
        self.reliability.laid_out(ty, &name).map_err(unknown)?;
        // clang counts bits in 64, and wraps round without a word.
        let size = Size::from_bytes(size);
        let layout = Layout { name, size, align, kind, place };
        let overruns = |field: &Field| field.offset.bytes().saturating_add(field.size.bytes()) > size.bytes();
        if size.bytes() >= 1 << 60 || layout.fields().iter().any(overruns) {
            return Err(unknown(format!("`{}` is too large for clang to lay out", layout.name)));
        }
        Ok(Converted { layout: Arc::new(layout), expanded, height })
    }

    /// A record's fields, with its expanded count and its height. C can refer to it as `spelled`.
    fn fields(
        &mut self,
        record: Type<'u>,
        spelled: Option<&str>,
        depth: usize,
    ) -> Result<(Vec<Field>, u64, usize), Unresolved> {
        let mut typed = Vec::new();
        for cursor in record.fields() {
            let converted = self.written(cursor.ty(), depth + 1).map_err(|cause| {
                let place = cause.place.or_else(|| self.place(cursor));
                let kind =
                    if cause.kind == UnresolvedKind::NoRepr { cause.kind } else { UnresolvedKind::Unknown };
                Unresolved { kind, field: cursor.name(), place, reason: cause.reason }
            })?;
            typed.push((cursor, converted));
        }
        let expanded =
            typed.iter().fold(0u64, |sum, (_, it)| sum.saturating_add(it.expanded).saturating_add(1));
        let height = typed.iter().map(|(_, it)| it.height + 1).max().unwrap_or(0);
        let is_costly = expanded.saturating_mul(typed.len() as u64) > MOST_VISITS;
        let is_union = keyword(record.declaration()) == Some("union");
        let mut fields = Vec::with_capacity(typed.len());
        for (index, (cursor, Converted { layout, .. })) in typed.into_iter().enumerate() {
            let name = cursor.name().unwrap_or_default();
            let width = cursor.bit_width();
            let bit_offset = match spelled {
                Some(spelled) if is_costly && width.is_none() && !name.is_empty() => {
                    self.offsets.get(spelled, &name).checked_mul(8)
                }
                _ if is_costly && (is_union || index == 0) => Some(0),
                _ if expanded > C_EXPANDED_FIELDS => {
                    return Err(unknown(format!(
                        "it holds more than {C_EXPANDED_FIELDS} fields in all, too many for libclang"
                    )));
                }
                _ => cursor.bit_offset(),
            };
            let bit_offset =
                bit_offset.ok_or_else(|| unknown(format!("clang gives no offset for `{name}`")))?;
            // An unnamed bit-field is padding.
            if width.is_some() && name.is_empty() {
                continue;
            }
            fields.push(Field {
                name,
                written: spelling(cursor.ty()),
                offset: Size::from_bytes(bit_offset / 8),
                size: width.map_or(layout.size, |width| Bits::new(bit_offset % 8 + width).store_size()),
                bits: width.map(|width| BitField { offset: Bits::new(bit_offset), width: Bits::new(width) }),
                layout,
                place: self.place(cursor),
            });
        }
        Ok((fields, expanded, height))
    }

    pub fn place(&mut self, cursor: Cursor<'u>) -> Option<Place> {
        let (file, line, column) = cursor.position()?;
        Some(Place {
            file: self.files.entry(file).or_insert_with(|| file.name().into()).clone(),
            line,
            column,
        })
    }
}

/// C writes a name inside its type: `int (*call)(void)`, `char name[8]`.
pub fn declarator(written: &str, name: &str) -> String {
    let ends: &[char] = if written.contains("(*") { &[')', '['] } else { &['['] };
    let at = written.find(ends).unwrap_or(written.len());
    let (before, after) = written.split_at(at);
    let space = if before.ends_with(['*', ' ']) || name.is_empty() { "" } else { " " };
    format!("{before}{space}{name}{after}")
}

/// The [`spelling`] of a type that has too many parts.
pub const TOO_LONG: &str = "{…}";

/// How C writes a type, with `{…}` where clang gives the place of a record that has no name.
pub fn spelling(ty: Type<'_>) -> String {
    // clang recurses into each part, and writes a part out for each use.
    let mut parts = vec![ty];
    let mut count = 0;
    while let Some(part) = parts.pop() {
        parts.extend(part.parts());
        count += 1;
        if count > C_SPELLED_PARTS {
            return TOO_LONG.into();
        }
    }
    let text = ty.spelling();
    if !text.contains("(unnamed") && !text.contains("(anonymous") {
        return text;
    }
    let mut element = ty.canonical();
    let mut suffix = String::new();
    while [CXType_ConstantArray, CXType_IncompleteArray].contains(&element.kind()) {
        suffix += &format!("[{}]", element.array_len());
        element = element.array_element();
    }
    keyword(element.declaration())
        .map_or_else(|| format!("{{…}} *{suffix}"), |keyword| format!("{keyword} {{…}}{suffix}"))
}

fn enumeration(ty: Type<'_>) -> LayoutKind {
    let declaration = ty.declaration();
    let signed = scalar_kind(declaration.enum_integer().canonical().kind()) == Some(ScalarKind::Signed);
    let enumerators =
        declaration.children().into_iter().filter(|child| child.kind() == CXCursor_EnumConstantDecl);
    let variant = |cursor: Cursor| Variant {
        name: cursor.name().unwrap_or_default(),
        value: cursor.enumerator_value(signed),
    };
    let tag_size = Size::from_bytes(ty.size().unwrap_or(0));
    LayoutKind::Enum { tag_size, signed, variants: enumerators.map(variant).collect() }
}

#[allow(non_upper_case_globals)]
fn scalar_kind(kind: CXTypeKind) -> Option<ScalarKind> {
    Some(match kind {
        CXType_Bool => ScalarKind::Bool,
        CXType_Char_U..=CXType_UInt128 => ScalarKind::Unsigned,
        CXType_Char_S..=CXType_Int128 => ScalarKind::Signed,
        CXType_Float | CXType_Double | CXType_LongDouble | CXType_Float128 | CXType_Half | CXType_Float16
        | CXType_BFloat16 | CXType_Ibm128 => ScalarKind::Float,
        CXType_Pointer
        | CXType_BlockPointer
        | CXType_ObjCObjectPointer
        | CXType_LValueReference
        | CXType_RValueReference
        | CXType_NullPtr => ScalarKind::Pointer,
        CXType_Vector | CXType_ExtVector => ScalarKind::Vector,
        _ => return None,
    })
}

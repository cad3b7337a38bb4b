//! libclang's types as layouts.

use std::sync::Arc;

use clang_sys::*;
use layout_core::scalar::Scalar;
use layout_core::{Align, Bits, Size, Target};
use layout_model::limits::C_NESTING;
use layout_model::{
    Abi, BitField, Body, Declaration, Field, Grouping, Item, ItemKind, Layout, LayoutKind, Place,
    ScalarClass, Unresolved, UnresolvedKind, c_declarator,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cc::{Questions, Spellings, trim_anonymous_members};
use super::clang::{Cursor, File, Type};
use super::declarations::{Chosen, Declarations, is_typedef, keyword, tag_identity};
use super::offsets::{MOST_VISITS, Offsets};
use super::operands::Operands;
use super::pointees::Pointees;
use super::reliability::Reliability;
use super::scalars;
use super::spelling::spelling;
use crate::limits::C_EXPANDED_FIELDS;

pub struct Converter<'u> {
    pub(super) declarations: &'u Declarations<'u>,
    pub(super) abi: Abi,
    /// Present where more than layouts is asked for. It must be set before any type is converted.
    pub(super) pointees: Option<Pointees<'u>>,
    pub(super) reliability: Reliability<'u>,
    /// Present under `--cc`. It must be set before any type is converted.
    pub(super) questions: Option<&'u mut Questions>,
    pub(super) spellings: Spellings,
    pub(super) operands: Operands<'u>,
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

impl<'u> Converter<'u> {
    pub fn new(
        declarations: &'u Declarations<'u>,
        reliability: Reliability<'u>,
        offsets: &'u mut Offsets,
        target: &'static Target,
    ) -> Self {
        Self {
            declarations,
            abi: Abi::of(target),
            pointees: None,
            reliability,
            questions: None,
            spellings: Spellings::default(),
            operands: Operands::default(),
            offsets,
            done: FxHashMap::default(),
            reached: Vec::new(),
            files: FxHashMap::default(),
            too_deep: false,
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.reliability.into_warnings()
    }

    /// With `nested`, the named types that the chosen ones hold are listed too.
    pub fn items(&mut self, chosen: &[Chosen], nested: bool) -> Vec<Item> {
        let mut items = Vec::new();
        let mut listed = FxHashSet::default();
        for &(index, name) in chosen {
            if listed.insert((index, name)) {
                self.add_items(index, name.filter(|_| !nested), &mut items);
            }
        }
        if nested {
            let mut listed: FxHashSet<_> = chosen.iter().map(|&(index, _)| index).collect();
            for index in std::mem::take(&mut self.reached).into_iter().filter(|&index| listed.insert(index)) {
                self.add_items(index, None, &mut items);
            }
            let mut paths = FxHashSet::default();
            items.retain(|item| paths.insert(item.path.clone()));
        }
        items
    }

    /// One item for each alignment that the declaration's names have, or only that of `asked`.
    fn add_items(&mut self, index: usize, asked: Option<usize>, items: &mut Vec<Item>) {
        let declared = &self.declarations.all[index];
        let is_tag = tag_identity(declared.types[0]).is_some();
        if !is_tag {
            self.name_after(format!("*({} *)0", declared.names[0]), declared.types[0]);
        }
        let mut layout = self.layout_or_unknown(declared.types[0]);
        // clang lays a type out to answer, which is safe only once its depth is known.
        let has_layout = layout.unresolved().is_none();
        let mut aligns = Vec::new();
        for (name, ty) in declared.names.iter().zip(&declared.types) {
            let clangs = has_layout.then(|| Align::from_bytes(ty.align()?)).flatten();
            let is_typedef = ty.kind() != ty.canonical().kind() && is_typedef(ty.declaration());
            aligns.push(match clangs {
                Some(_) if self.questions.is_some() && !is_typedef => Some(layout.align),
                Some(_) => match self.typedef_align(name, *ty) {
                    Ok(own) => own.or(clangs),
                    Err(cause) => {
                        layout = Arc::new(self.named(Layout::unknown(cause), *ty));
                        None
                    }
                },
                None => None,
            });
        }
        if layout.unresolved().is_some() {
            aligns.fill(None);
        }
        let mut seen = FxHashSet::default();
        let firsts = (0..aligns.len()).filter(|&name| seen.insert(aligns[name].map(Align::bytes)));
        for position in asked.map_or_else(|| firsts.collect(), |position| vec![position]) {
            let name = &declared.names[position];
            let align = aligns[position];
            let others = (0..aligns.len()).filter(|&other| other != position && aligns[other] == align);
            let layout = match align {
                Some(align) if align != layout.align => Arc::new(Layout { align, ..(*layout).clone() }),
                _ => layout.clone(),
            };
            let path = if align == aligns[0] { declared.path.clone() } else { format!("typedef {name}") };
            let text = if is_tag { path.clone() } else { typedef_text(declared.cursor, name) };
            items.push(Item {
                path,
                other_names: others.map(|other| declared.names[other].clone()).collect(),
                is_system: !self.declarations.ownership.is_own(declared.cursor),
                is_of_c_library: self.declarations.ownership.is_c_librarys(declared.cursor),
                declaration: Declaration::plain(text),
                place: self.place(declared.cursor),
                ..Item::new(if is_tag { ItemKind::Type } else { ItemKind::Alias }, name, Body::Type(layout))
            });
        }
    }

    pub fn layout(&mut self, ty: Type<'u>) -> Result<Arc<Layout>, Unresolved> {
        self.too_deep = false;
        self.written(ty, 0).map(|converted| converted.layout)
    }

    /// Fails if a type is written with a typedef that a real build may define otherwise.
    pub fn trust(&mut self, ty: Type<'u>) -> Result<(), Unresolved> {
        self.reliability.written(ty).map_err(Unresolved::unknown)
    }

    /// A type as the source spells it, typedefs and all.
    fn written(&mut self, ty: Type<'u>, depth: usize) -> Result<Converted, Unresolved> {
        self.trust(ty)?;
        if ty.canonical().kind() == CXType_ConstantArray {
            let typedefs =
                std::iter::successors(Some(ty.declaration()), |it| Some(it.underlying().declaration()));
            typedefs.take_while(|it| is_typedef(*it)).try_for_each(|it| self.trust_operands(it, depth))?;
        }
        self.convert(ty, depth)
    }

    /// Why a type has no layout, if it has none.
    pub(super) fn refusal(&mut self, ty: Type<'u>, depth: usize) -> Option<Unresolved> {
        self.written(ty, depth).err()
    }

    fn convert(&mut self, ty: Type<'u>, depth: usize) -> Result<Converted, Unresolved> {
        let ty = ty.canonical();
        let identity = tag_identity(ty).unwrap_or(ty.identity());
        if let Some(done) = self.done.get(&identity) {
            return done.clone();
        }
        let too_deep = || Unresolved::unknown(format!("it nests more than {C_NESTING} types deep"));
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
        let mut kind = match (ty.kind(), element) {
            (CXType_Record, _) if self.reliability.has_hidden_members(ty) => {
                let reason = format!(
                    "`{name}` has a base class or a virtual function; only plain structs are laid out"
                );
                return Err(Unresolved::new(UnresolvedKind::NoRepr, reason));
            }
            // Each compiler has its own members in `max_align_t`.
            (CXType_Record, _)
                if self.questions.is_some()
                    && name == "max_align_t"
                    && self.declarations.ownership.is_clangs(ty.declaration()) =>
            {
                LayoutKind::Scalar(ScalarClass::Opaque)
            }
            (CXType_Record, _) => {
                let fields;
                (fields, expanded, height) = self.fields(ty, declared.map(|_| name.as_str()), depth)?;
                LayoutKind::Record { grouping: grouping(ty.declaration()), fields, is_enum: false }
            }
            (CXType_Enum, _) if ty.size() > Some(8) && self.pointees.is_some() => {
                return Err(Unresolved::unknown("libclang gives only 64 bits of an enumerator"));
            }
            (CXType_Enum, _) => {
                self.trust_operands(ty.declaration(), depth)?;
                scalars::enumeration(ty, self.declarations.unit)
            }
            (_, Some(element)) => {
                height = element.height + 1;
                LayoutKind::Array { element: element.layout, len: ty.array_len() }
            }
            (CXType_Atomic, _) => {
                let value = self.convert(ty.atomic_value(), depth + 1)?;
                height = value.height;
                let is_padded = ty.size() != Some(value.layout.size.bytes());
                if is_padded { LayoutKind::Scalar(ScalarClass::Opaque) } else { value.layout.kind.clone() }
            }
            (CXType_Complex, _) => {
                height = 1;
                complex(self.convert(ty.half(), depth + 1)?.layout)
            }
            (CXType_WChar, _) => LayoutKind::Scalar(self.declarations.wide_char),
            _ if scalars::is_pointer(ty) => LayoutKind::Pointer(self.pointer(ty)),
            _ => LayoutKind::Scalar(scalars::class_of(ty)),
        };
        let (size, align) = match ty.kind() {
            CXType_IncompleteArray => (Some(0), ty.align()),
            // `sizeof` of a reference is that of what it refers to.
            CXType_LValueReference | CXType_RValueReference => {
                let pointer = self.abi.target.rustc_rules().scalar(Scalar::Pointer);
                (Some(pointer.size().bytes()), Some(pointer.align.bytes()))
            }
            _ => (ty.size(), ty.align()),
        };
        let (Some(size), Some(align)) = (size, align.and_then(Align::from_bytes)) else {
            let reason = format!("the headers declare `{name}` but do not define it");
            return Err(Unresolved::new(UnresolvedKind::Incomplete, reason));
        };
        self.reliability.laid_out(ty, &name).map_err(Unresolved::unknown)?;
        let (size, align) = self.measured(ty, &mut kind, (size, align))?;
        if self.questions.is_some() {
            trim_anonymous_members(&mut kind, size);
        }
        // clang counts bits in 64, and wraps round without a word.
        let size = Size::from_bytes(size);
        let mut layout = self.named(Layout::new(name, size, align, kind), ty);
        if self.pointees.is_some() && ty.kind() == CXType_Record {
            let mut attributes =
                ty.fields().into_iter().chain([ty.declaration()]).flat_map(|it| it.children());
            layout.asks_alignment = attributes.any(|it| it.kind() == CXCursor_AlignedAttr);
            layout.is_class = self.reliability.is_class(ty);
        }
        let overruns = |field: &Field| field.offset.bytes().saturating_add(field.size.bytes()) > size.bytes();
        if size.bytes() >= 1 << 60 || layout.fields().iter().any(overruns) {
            return Err(Unresolved::unknown(format!("`{}` is too large for clang to lay out", layout.name)));
        }
        Ok(Converted { layout: Arc::new(layout), expanded, height })
    }

    /// Gives the layout of a struct, union or enum its names and its place.
    pub(super) fn named(&mut self, mut layout: Layout, ty: Type<'u>) -> Layout {
        if let Some(identity) = tag_identity(ty) {
            let declaration = ty.canonical().declaration();
            layout.place = self.place(declaration);
            layout.is_system = !self.declarations.ownership.is_own(declaration);
            if let Some(index) = self.declarations.of_tag(identity) {
                layout.identifiers.clone_from(&self.declarations.all[index].names);
            }
        }
        layout
    }

    /// A record's fields, with its expanded count and its height. C can refer to it as `spelled`.
    fn fields(
        &mut self,
        record: Type<'u>,
        spelled: Option<&str>,
        depth: usize,
    ) -> Result<(Vec<Field>, u64, usize), Unresolved> {
        let holder = self.holder_of_fields(record)?;
        let mut typed = Vec::new();
        for cursor in record.fields() {
            let converted =
                self.trust_operands(cursor, depth).and_then(|()| self.written(cursor.ty(), depth + 1));
            let converted = converted.map_err(|cause| {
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
                    return Err(Unresolved::unknown(format!(
                        "it holds more than {C_EXPANDED_FIELDS} fields in all, too many for libclang"
                    )));
                }
                _ => cursor.bit_offset(),
            };
            let bit_offset = bit_offset
                .ok_or_else(|| Unresolved::unknown(format!("clang gives no offset for `{name}`")))?;
            // An unnamed bit-field is padding.
            if width.is_some() && name.is_empty() {
                continue;
            }
            let field = Field::new(
                name,
                Size::from_bytes(bit_offset / 8),
                self.with_nullability(layout, cursor.ty()),
            );
            let field = Field { written: spelling(cursor.ty()), place: self.place(cursor), ..field };
            let field = match width {
                Some(width) => {
                    field.with_bits(BitField { offset: Bits::new(bit_offset), width: Bits::new(width) })
                }
                None => field,
            };
            fields.push(match &holder {
                Some(holder) => self.placed(holder, record.size(), cursor, field)?,
                None => field,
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

pub fn typedef_text(cursor: Cursor<'_>, name: &str) -> String {
    format!("typedef {}", c_declarator(&spelling(cursor.underlying()), name))
}

fn grouping(record: Cursor<'_>) -> Grouping {
    match keyword(record) {
        Some("union") if record.says("transparent_union") => Grouping::TransparentUnion,
        Some("union") => Grouping::Union,
        _ => Grouping::Struct,
    }
}

fn complex(half: Arc<Layout>) -> LayoutKind {
    let field = |name, offset| Field { written: half.name.clone(), ..Field::new(name, offset, half.clone()) };
    let fields = vec![field("re", Size::ZERO), field("im", half.size)];
    LayoutKind::Record { grouping: Grouping::Complex, fields, is_enum: false }
}

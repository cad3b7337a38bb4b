//! One target's types, as `pins::notation` and the `[[type]]` tables have them.

use layout_core::{Align, Size};
use layout_model::collections::{Map, Set};
use layout_model::{Abi, Field, Interface, Item, ItemKind, Layout, LayoutKind, Number, Signature, Variant};

use super::{Lines, Table, on_one_line, quoted, table};
use crate::pins::escape::escaped;
use crate::pins::notation::SCALARS;
use crate::pins::read::{GROUPINGS, WITHOUT_LAYOUT};

/// The characters that end a word of a `type`. An id has them escaped.
const PUNCTUATION: &str = " *[];(),/";

/// A longer or deeper type is written once, in a table of its own. Written out at each use, callbacks
/// that take callbacks would grow without bound.
const LONGEST_IN_PLACE: usize = 200;
const DEEPEST_IN_PLACE: usize = 32;

pub(super) struct TypeWriter<'a> {
    c: &'a Interface,
    abi: Abi,
    /// Whether to write the values of enums.
    has_values: bool,
    /// By the address of the layout.
    ids: Map<usize, String>,
    used_ids: Set<String>,
    /// The types that have an id and no table yet, each with its item if it has one.
    pending: Vec<(String, &'a Layout, Option<&'a Item>)>,
}

impl<'a> TypeWriter<'a> {
    pub fn new(c: &'a Interface, abi: Abi, has_values: bool) -> Self {
        let mut writer =
            Self { c, abi, has_values, ids: Map::default(), used_ids: Set::default(), pending: Vec::new() };
        let mut items: Vec<_> = c.items.iter().filter(|item| item.kind == ItemKind::Type).collect();
        items.sort_by_key(|item| std::cmp::Reverse(&item.path));
        for item in items {
            let Some(layout) = item.layout() else { continue };
            let (keyword, name) = item.path.split_once(' ').unwrap_or(("typedef", &item.path));
            let id = writer.new_id(keyword, name);
            writer.ids.entry(layout.address()).or_insert(id.clone());
            writer.pending.push((id, layout, Some(item)));
        }
        writer
    }

    /// The tables of the type items, and of all that has been referred to.
    pub fn finish(mut self) -> Vec<Table> {
        let mut tables = Vec::new();
        while let Some((id, layout, item)) = self.pending.pop() {
            let name = id.split_once(' ').map_or("", |(_, name)| name);
            let mut head = Lines::default();
            head.raw("id", format!("\"{id}\""));
            head.list("names", &layout.identifiers);
            let found_as: Vec<_> = item.into_iter().flat_map(Item::names).collect();
            if found_as != layout.identifiers {
                head.raw("found-as", on_one_line(found_as));
            }
            head.flag("c-library", item.is_some_and(|item| item.is_of_c_library));
            let body = self.definition(layout, &crate::pins::escape::unescaped(name).unwrap_or_default());
            tables.push(table("type", name, head, body));
        }
        tables
    }

    /// A type as others refer to it. One that needs a table and has no name is named after `place`.
    pub fn spell(&mut self, layout: &'a Layout, place: &str) -> String {
        if has_table(layout) { self.id_of(layout, place) } else { self.in_place(layout, place, 0) }
    }

    fn part(&mut self, layout: &'a Layout, place: &str, depth: usize) -> String {
        if has_table(layout) || depth > DEEPEST_IN_PLACE || self.ids.contains_key(&layout.address()) {
            return self.id_of(layout, place);
        }
        let text = self.in_place(layout, place, depth + 1);
        if text.len() > LONGEST_IN_PLACE { self.id_of(layout, place) } else { text }
    }

    fn id_of(&mut self, layout: &'a Layout, place: &str) -> String {
        if let Some(id) = self.ids.get(&layout.address()) {
            return id.clone();
        }
        let keyword = match layout.kind {
            LayoutKind::Record { .. } if layout.is_union() => "union",
            LayoutKind::Record { .. } => "struct",
            LayoutKind::Enum { .. } => "enum",
            _ => ["struct", "union", "enum"]
                .into_iter()
                .find(|it| layout.name.starts_with(it))
                .unwrap_or("typedef"),
        };
        // Names that are made of places would otherwise grow with each level.
        let place: String = place.chars().take(LONGEST_IN_PLACE / 2).collect();
        let id = self.new_id(keyword, layout.identifiers.first().unwrap_or(&place));
        self.ids.insert(layout.address(), id.clone());
        self.pending.push((id.clone(), layout, None));
        id
    }

    fn new_id(&mut self, keyword: &str, name: &str) -> String {
        let plain = format!("{keyword} {}", escaped(name.as_bytes(), PUNCTUATION));
        let mut id = plain.clone();
        while !self.used_ids.insert(id.clone()) {
            id = format!("{plain}~{}", self.used_ids.len());
        }
        id
    }

    fn in_place(&mut self, layout: &'a Layout, place: &str, depth: usize) -> String {
        match &layout.kind {
            LayoutKind::Scalar(class) => {
                let word = SCALARS.iter().find(|(_, own)| own == class).map_or("opaque", |(word, _)| word);
                format!("{word}{}", extent(layout.size, layout.align))
            }
            LayoutKind::Pointer(pointer) => {
                let is_usual = layout.size.bytes() == self.abi.word && layout.align.bytes() == self.abi.word;
                let extent = if is_usual { String::new() } else { extent(layout.size, layout.align) + " " };
                let pointee =
                    self.c.pointees.get(pointer.to.0).map(|pointee| self.part(pointee, place, depth));
                format!(
                    "*{extent}{} {}{}",
                    if pointer.is_const { "const" } else { "mut" },
                    if pointer.may_be_null { "nullable " } else { "" },
                    pointee.as_deref().unwrap_or("_")
                )
            }
            LayoutKind::Array { element, len } => {
                let align =
                    if layout.align == element.align { String::new() } else { format!("/{}", layout.align) };
                format!("[{}; {len}]{align}", self.part(element, place, depth))
            }
            LayoutKind::Function(signature) => self.function(signature, place, depth),
            _ => "void".into(),
        }
    }

    fn function(&mut self, signature: &'a Signature, place: &str, depth: usize) -> String {
        let flag = signature
            .unmeasured_flag
            .iter()
            .map(|flag| format!("under {} ", escaped(flag.as_bytes(), PUNCTUATION)));
        let mut text: String = flag.chain(signature.never_returns.then(|| "noreturn ".into())).collect();
        if signature.convention != "C" {
            text += &format!("extern {} ", escaped(signature.convention.as_bytes(), PUNCTUATION));
        }
        let mut parameters = Vec::new();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            parameters.push(self.part(parameter, &format!("{place}.{}", index + 1), depth));
        }
        parameters.extend(signature.is_variadic.then(|| "...".into()));
        text += &format!("fn({}{})", if signature.has_prototype { "" } else { "?" }, parameters.join(", "));
        if !matches!(signature.result.kind, LayoutKind::Void) {
            text += &format!(" -> {}", self.part(&signature.result, &format!("{place}.0"), depth));
        }
        text
    }

    fn definition(&mut self, layout: &'a Layout, name: &str) -> Lines {
        let mut lines = Lines::default();
        let mut start = |kind: &str| {
            lines.text("kind", kind);
            lines.raw("size", layout.size);
            lines.raw("align", layout.align);
        };
        match &layout.kind {
            LayoutKind::Record { grouping, fields, .. } => {
                start(GROUPINGS.iter().find(|(_, own)| own == grouping).unwrap_or(&GROUPINGS[0]).0);
                lines.flag("aligned", layout.asks_alignment);
                lines.flag("class", layout.is_class);
                let mut anonymous = 0;
                lines.column(
                    "fields",
                    fields.iter().map(|field| {
                        anonymous += usize::from(field.name.is_empty());
                        let member = if field.name.is_empty() { &anonymous.to_string() } else { &field.name };
                        self.field(field, &format!("{name}.{member}"))
                    }),
                );
            }
            LayoutKind::Enum { is_signed, variants } => {
                start("enum");
                lines.flag("signed", *is_signed);
                if self.has_values {
                    lines.column("values", variants.iter().map(variant))
                } else {
                    lines.raw("values", "[]")
                }
            }
            LayoutKind::Unknown(cause) => {
                lines.text(
                    "kind",
                    WITHOUT_LAYOUT.iter().find(|(_, own)| *own == cause.kind).unwrap_or(&WITHOUT_LAYOUT[0]).0,
                );
                if !cause.reason.is_empty() {
                    lines.text("reason", &cause.reason);
                }
            }
            _ => lines.raw("type", format!("\"{}\"", self.in_place(layout, name, 0))),
        }
        lines
    }

    fn field(&mut self, field: &'a Field, place: &str) -> String {
        let name =
            if field.name.is_empty() { String::new() } else { format!("name = {}, ", quoted(&field.name)) };
        let bits =
            field.bits.map(|bits| format!(", bit = {}, width = {}", bits.offset.get() % 8, bits.width));
        let ty = self.spell(&field.layout, place);
        format!("{{ {name}offset = {}, type = \"{ty}\"{} }}", field.offset, bits.unwrap_or_default())
    }
}

fn has_table(layout: &Layout) -> bool {
    matches!(layout.kind, LayoutKind::Record { .. } | LayoutKind::Enum { .. } | LayoutKind::Unknown(_))
}

/// The width in bits, and the alignment if that is not the size.
fn extent(size: Size, align: Align) -> String {
    let bits = size.bytes() * 8;
    if size.bytes() == align.bytes() { bits.to_string() } else { format!("{bits}/{align}") }
}

fn variant(variant: &Variant) -> String {
    let value = Number::new(variant.value as u128, 16, true).show(variant.radix);
    format!("\"{} = {value}\"", escaped(variant.name.as_bytes(), " "))
}

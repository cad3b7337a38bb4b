//! A pin file's tables as types, checked for everything that the comparison relies on.

use std::collections::HashMap;

use layout_check::compare::{Kind, names};
use layout_core::Target;
use layout_model::limits::C_NESTING;

use super::items::{Record, TABLES};
use super::syntax::{Reader, Table, number};
use super::{PinError, VERSION};

/// A pin file that has been read in full and found consistent.
pub struct PinFile<'a> {
    /// The version of the clang that measured it.
    pub clang: &'a str,
    /// Every target that it was made for.
    pub targets: Vec<&'static Target>,
    /// What C's names may start with and Rust's may leave out.
    pub prefixes: Vec<&'a str>,
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) records: Vec<Record<'a>>,
    /// By an id and an index into `targets`.
    pub(super) by_id: HashMap<(&'a str, usize), usize>,
    /// By [`names::key`] of each spelling of each name.
    pub(super) by_name: HashMap<Vec<u8>, Vec<usize>>,
}

pub(super) struct Entry<'a> {
    line: usize,
    pub id: &'a str,
    pub names: Vec<&'a str>,
    /// Indices into the file's targets. There is at least one.
    pub targets: Vec<usize>,
    pub size: u64,
    pub align: u64,
    pub body: Body<'a>,
}

pub(super) enum Body<'a> {
    Record {
        is_union: bool,
        fields: Vec<Field<'a>>,
    },
    /// An enum, or a typedef of anything but a record. It is held as a field with no name.
    Other(Field<'a>),
}

pub(super) struct Field<'a> {
    line: usize,
    pub name: &'a str,
    pub offset: u64,
    /// A bit-field's first bit in its first byte, and its width.
    pub bits: Option<(u64, u64)>,
    /// A scalar, or an entry's id.
    pub element: &'a str,
    /// Its kind and its size, if it is a scalar.
    pub scalar: Option<(Kind, u64)>,
    /// Array lengths, outermost first.
    pub lengths: Vec<u64>,
}

impl<'a> PinFile<'a> {
    /// Reads a whole file. A byte-order mark and CRLF make no difference.
    pub fn parse(text: &'a str) -> Result<Self, PinError> {
        let mut reader = Reader::new(text);
        let mut head = reader.table()?;
        let line = head.line_of("version");
        let version = match head.number("version") {
            Ok(version @ 1..=VERSION) => version,
            Ok(version) if version > VERSION => {
                let message = format!(
                    "this pin file has format version {version}, and this release reads up to version {VERSION}; \
                     upgrade target-layout"
                );
                return Err(PinError { line, message });
            }
            _ => return Err(PinError::damaged(line, "a pin file starts with `version = 1`")),
        };
        if head.has("type") || head.has("end") {
            let line = head.line_of(if head.has("type") { "type" } else { "end" });
            return Err(PinError::rewritten(line, "`[[type]]` and `[end]` must be table headers"));
        }
        if reader.at_end() {
            return Err(reader.expected("`[[type]]` or `[end]`"));
        }
        let line = head.line_of("targets");
        let find = |triple| Target::find(triple).map_err(|error| PinError::damaged(line, error));
        let mut file = Self {
            clang: head.text("clang")?,
            targets: head.texts("targets")?.into_iter().map(find).collect::<Result<_, _>>()?,
            prefixes: if head.has("prefixes") { head.texts("prefixes")? } else { Vec::new() },
            entries: Vec::new(),
            records: Vec::new(),
            by_id: HashMap::new(),
            by_name: HashMap::new(),
        };
        head.finish()?;
        let repeats = |(index, target)| file.targets[..index].contains(target);
        if file.targets.is_empty() || file.targets.iter().enumerate().any(repeats) {
            return Err(PinError::damaged(line, "`targets` must list at least one target, and each once"));
        }
        'tables: while !reader.header(&["[", "end", "]"])? {
            for name in TABLES.into_iter().filter(|_| version > 1) {
                if reader.header(&["[[", name, "]]"])? {
                    let table = reader.table()?;
                    if reader.at_end() {
                        return Err(reader.expected("`[end]`"));
                    }
                    file.add_record(name, table)?;
                    continue 'tables;
                }
            }
            if !reader.header(&["[[", "type", "]]"])? {
                return Err(reader.expected("`[[type]]` or `[end]`"));
            }
            let table = reader.type_table()?;
            if reader.at_end() {
                return Err(reader.expected("`[end]`"));
            }
            file.add(table)?;
        }
        if !reader.at_end() {
            return Err(reader.expected("nothing after `[end]`"));
        }
        let mut heights = vec![None; file.entries.len()];
        for index in 0..file.entries.len() {
            file.verify(index, 0, &mut heights)?;
        }
        Ok(file)
    }

    /// A table's `targets`, as indices into the file's.
    pub(super) fn targets_of(&self, table: &mut Table<'a>) -> Result<Vec<usize>, PinError> {
        let line = table.line_of("targets");
        let index = |triple| {
            let found = self.targets.iter().position(|target| target.triple() == triple);
            found
                .ok_or_else(|| PinError::damaged(line, format!("`{triple}` is not among the file's targets")))
        };
        let targets = table.texts("targets")?.into_iter().map(index).collect::<Result<Vec<_>, _>>()?;
        if targets.is_empty() { Err(PinError::damaged(line, "`targets` is empty")) } else { Ok(targets) }
    }

    fn add(&mut self, mut table: Table<'a>) -> Result<(), PinError> {
        let line = table.line;
        let index = self.entries.len();
        let targets_line = table.line_of("targets");
        let align_line = table.line_of("align");
        let kind_line = table.line_of("kind");
        let id = table.text("id")?;
        let targets = self.targets_of(&mut table)?;
        if let Some(&target) =
            targets.iter().find(|&&target| self.by_id.insert((id, target), index).is_some())
        {
            return Err(PinError::damaged(
                targets_line,
                format!("`{id}` is pinned twice for {}", self.targets[target]),
            ));
        }
        let names = if table.has("names") { table.texts("names")? } else { Vec::new() };
        let size = table.number("size")?;
        let align = table.number("align")?;
        if !align.is_power_of_two() {
            return Err(PinError::damaged(align_line, "`align` must be a power of two"));
        }
        let body = if table.has("type") {
            Body::Other(typed(&mut table)?)
        } else {
            let is_union = match table.text("kind")? {
                "struct" => false,
                "union" => true,
                _ => return Err(PinError::damaged(kind_line, "`kind` must be \"struct\" or \"union\"")),
            };
            let mut fields = table.tables("fields")?.into_iter().map(field).collect::<Result<Vec<_>, _>>()?;
            // A formatter may have sorted them by name.
            fields.sort_by_key(|field| field.offset);
            Body::Record { is_union, fields }
        };
        table.finish()?;
        for spelling in names.iter().flat_map(|name| names::spellings(name, &self.prefixes)) {
            self.by_name.entry(names::key(spelling).collect()).or_default().push(index);
        }
        self.entries.push(Entry { line, id, names, targets, size, align, body });
        Ok(())
    }

    /// Checks that an entry's fields have types and fit inside it. Gives how deep it nests.
    fn verify(&self, index: usize, depth: usize, heights: &mut [Option<usize>]) -> Result<usize, PinError> {
        let entry = &self.entries[index];
        let too_deep = || {
            PinError::damaged(
                entry.line,
                format!("`{}` holds itself, or nests over {C_NESTING} deep", entry.id),
            )
        };
        if let Some(height) = heights[index] {
            return Ok(height);
        }
        if depth > C_NESTING {
            return Err(too_deep());
        }
        let mut height = 0;
        for field in entry.fields() {
            let damaged = |cause: &str| PinError::damaged(field.line, format!("`{}` {cause}", field.element));
            let mut size = field.scalar.map_or(0, |(_, size)| size);
            let mut below = 0;
            if field.scalar.is_none() {
                let on = |&target| self.by_id.get(&(field.element, target)).copied();
                let inner =
                    on(&entry.targets[0]).filter(|&inner| entry.targets.iter().all(|t| on(t) == Some(inner)));
                let inner =
                    inner.ok_or_else(|| damaged("has no one entry for all of this type's targets"))?;
                (size, below) = (self.entries[inner].size, self.verify(inner, depth + 1, heights)?);
            }
            for &len in field.lengths.iter().rev() {
                size = size
                    .checked_mul(len)
                    .filter(|&size| size < 1 << 61)
                    .ok_or_else(|| damaged("makes too large an array"))?;
            }
            let end = field.offset + field.bits.map_or(size, |(bit, width)| (bit + width).div_ceil(8));
            if end > entry.size || (end < entry.size && matches!(entry.body, Body::Other(_))) {
                return Err(damaged(&format!(
                    "ends at byte {end} here, but `{}` has {} bytes",
                    entry.id, entry.size
                )));
            }
            height = height.max(below + field.lengths.len() + 1);
        }
        heights[index] = Some(height);
        if height > C_NESTING { Err(too_deep()) } else { Ok(height) }
    }
}

impl<'a> Entry<'a> {
    pub fn fields(&self) -> &[Field<'a>] {
        match &self.body {
            Body::Record { fields, .. } => fields,
            Body::Other(field) => std::slice::from_ref(field),
        }
    }
}

fn field(mut table: Table<'_>) -> Result<Field<'_>, PinError> {
    let mut field = typed(&mut table)?;
    field.offset = table.number("offset")?;
    if table.has("name") {
        field.name = table.text("name")?;
    }
    if table.has("width") {
        let bit = table.number("bit")?;
        let width = table.number("width")?;
        if bit > 7 || width == 0 || field.name.is_empty() {
            return Err(PinError::damaged(
                table.line,
                "a bit-field needs a name, a `bit` below 8 and a `width` above 0",
            ));
        }
        field.bits = Some((bit, width));
    }
    table.finish()?;
    Ok(field)
}

/// A field with no name yet, of the table's `type`: `u8[2][16]`.
fn typed<'a>(table: &mut Table<'a>) -> Result<Field<'a>, PinError> {
    let line = table.line_of("type");
    let text = table.text("type")?;
    let mut element = text;
    let mut lengths = Vec::new();
    if let Some((first, rest)) = text.split_once('[') {
        let read = rest.split('[').map(|part| number(part.strip_suffix(']')?)).collect::<Option<_>>();
        let malformed = || PinError::damaged(line, format!("`{text}` has a malformed array length"));
        (element, lengths) = (first, read.ok_or_else(malformed)?);
    }
    Ok(Field { line, name: "", offset: 0, bits: None, element, scalar: scalar(element), lengths })
}

/// How pin files spell each kind of scalar. Its width in bits follows.
pub const SCALARS: [(&str, Kind); 9] = [
    ("i", Kind::Signed),
    ("u", Kind::Unsigned),
    ("bool", Kind::Bool),
    ("enum", Kind::Enum),
    ("f", Kind::Float),
    ("otherfloat", Kind::OtherFloat),
    ("ptr", Kind::Pointer),
    ("vector", Kind::Vector),
    ("opaque", Kind::Opaque),
];

/// The kind and the size in bytes of `u32`, `ptr64` and the like.
pub(super) fn scalar(text: &str) -> Option<(Kind, u64)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() && !bytes[at].is_ascii_digit() {
        at += 1;
    }
    let (word, digits) = text.split_at(at);
    let mut rest = &SCALARS[..];
    while let [(name, kind), later @ ..] = rest {
        if name.len() == at && *name == word {
            return number(digits).filter(|bits| bits % 8 == 0).map(|bits| (*kind, bits / 8));
        }
        rest = later;
    }
    None
}

//! C's layouts as the text of a pin file: sorted, and with one entry for the targets that agree.

mod items;
mod notation;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use layout_core::Target;
use layout_core::record::RecordKind;

use self::items::Written;
use self::notation::escaped;
use super::items::TABLES;
use super::{SCALARS, VERSION};
use layout_model::interface::{Exception, Interface};
use layout_model::{Catalog, Field, Layout, LayoutKind, SystemHeaders, UnresolvedKind};

/// The first line of every pin file.
pub const BANNER: &str = "# C's layouts, written by `target-layout pin`. Do not edit.";

/// An error is a message for the user.
type Result<T> = std::result::Result<T, String>;

/// One target's types.
#[derive(Default)]
pub struct TargetPins {
    by_id: BTreeMap<String, Pin>,
    /// The ids given to records with no name, by their address.
    unnamed: HashMap<usize, String>,
    items: Vec<Written>,
    system_headers: Option<SystemHeaders>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Pin {
    /// The `names` line, and the lines after `targets`.
    names: String,
    body: String,
    /// The ids of the types that it holds.
    holds: Vec<String>,
}

impl TargetPins {
    /// A type with no layout is an error, unless it was not `asked_for`, and is merely declared or is
    /// a C++ class that is not plain.
    pub fn new(
        catalog: &Catalog,
        asked_for: bool,
        interface: Option<(&Interface, &[Exception])>,
    ) -> Result<Self> {
        let items =
            interface.map(|(interface, exceptions)| items::write(interface, exceptions)).unwrap_or_default();
        let mut pins = Self { items, system_headers: catalog.system_headers.clone(), ..Self::default() };
        let paths: BTreeSet<&str> = catalog.entries.iter().map(|entry| entry.path.as_str()).collect();
        for entry in &catalog.entries {
            match &entry.layout {
                Ok(layout) => {
                    let names: Vec<_> = std::iter::once(&entry.name).chain(&entry.other_names).collect();
                    pins.add(&entry.path, format!("names = {}\n", list(names, false)?), layout, &paths)?;
                }
                Err(cause)
                    if matches!(cause.kind, UnresolvedKind::Incomplete | UnresolvedKind::NoRepr)
                        && !asked_for => {}
                Err(cause) => return Err(format!("cannot pin `{}`: {}", entry.name, cause.reason)),
            }
        }
        if pins.by_id.is_empty() && interface.is_none_or(|(interface, _)| interface.items.is_empty()) {
            return Err("the headers define no type to pin".into());
        }
        Ok(pins)
    }

    fn add(&mut self, id: &str, names: String, layout: &Layout, paths: &BTreeSet<&str>) -> Result<()> {
        let mut pin = Pin { names, ..Pin::default() };
        let extent = format!("size = {}\nalign = {}\n", layout.size, layout.align);
        if let LayoutKind::Record { kind, fields } = &layout.kind {
            let kind = if *kind == RecordKind::Union { "union" } else { "struct" };
            let mut body = format!("kind = \"{kind}\"\n{extent}fields = [\n");
            let mut anonymous = 0;
            for field in fields {
                anonymous += usize::from(field.name.is_empty());
                let inner_id = if field.name.is_empty() {
                    format!("{id}.{anonymous}")
                } else {
                    format!("{id}.{}", field.name)
                };
                body += &field_line(field, &self.spell(&field.layout, &inner_id, &mut pin, paths)?)?;
            }
            pin.body = body + "]\n";
        } else {
            let ty = self.spell(layout, &format!("{id}.0"), &mut pin, paths)?;
            pin.body = format!("type = {}\n{extent}", quoted(&ty)?);
        }
        self.by_id.insert(id.to_owned(), pin);
        Ok(())
    }

    /// A type as `holder` refers to it. A record with no name of its own is added as `spare_id`.
    fn spell(
        &mut self,
        mut layout: &Layout,
        spare_id: &str,
        holder: &mut Pin,
        paths: &BTreeSet<&str>,
    ) -> Result<String> {
        let mut lengths = String::new();
        while let LayoutKind::Array { element, len } = &layout.kind {
            lengths += &format!("[{len}]");
            layout = element;
        }
        if let Some((word, _)) = SCALARS.iter().find(|(_, kind)| Some(*kind) == layout.leaf_kind()) {
            return Ok(format!("{word}{}{lengths}", layout.size.bytes() * 8));
        }
        let id = match [layout.name.clone(), format!("typedef {}", layout.name)]
            .into_iter()
            .find(|id| paths.contains(id.as_str()))
        {
            Some(id) => id,
            None => {
                // `struct { … } a, b;` is one type, which must not be written out once for each use.
                let address = std::ptr::from_ref(layout).addr();
                let id = self.unnamed.entry(address).or_insert_with(|| spare_id.to_owned()).clone();
                if !self.by_id.contains_key(&id) {
                    self.add(&id, String::new(), layout, paths)?;
                }
                id
            }
        };
        holder.holds.push(id.clone());
        Ok(id + &lengths)
    }
}

fn field_line(field: &Field, ty: &str) -> Result<String> {
    let name =
        if field.name.is_empty() { String::new() } else { format!("name = {}, ", quoted(&field.name)?) };
    let bits = field.bits.map(|bits| format!(", bit = {}, width = {}", bits.offset.get() % 8, bits.width));
    Ok(format!(
        "  {{ {name}offset = {}, type = {}{} }},\n",
        field.offset,
        quoted(ty)?,
        bits.unwrap_or_default()
    ))
}

/// The types of all targets.
#[derive(Default)]
pub struct Pins {
    targets: BTreeSet<&'static str>,
    /// Each distinct layout, told apart also by which layouts it holds, and the targets that have it.
    indices: HashMap<(String, Pin, Vec<usize>), usize>,
    targets_of: Vec<BTreeSet<&'static str>>,
    items: BTreeMap<Written, BTreeSet<&'static str>>,
    system_headers: BTreeMap<&'static str, SystemHeaders>,
}

impl Pins {
    pub fn add(&mut self, target: &'static Target, pins: &TargetPins) {
        self.targets.insert(target.triple());
        self.system_headers.extend(pins.system_headers.clone().map(|headers| (target.triple(), headers)));
        for item in &pins.items {
            self.items.entry(item.clone()).or_default().insert(target.triple());
        }
        let mut added = HashMap::default();
        for id in pins.by_id.keys() {
            self.add_one(target, id, pins, &mut added);
        }
    }

    fn add_one<'a>(
        &mut self,
        target: &'static Target,
        id: &'a str,
        pins: &'a TargetPins,
        added: &mut HashMap<&'a str, usize>,
    ) -> usize {
        if let Some(&index) = added.get(id) {
            return index;
        }
        let pin = &pins.by_id[id];
        let held = pin.holds.iter().map(|id| self.add_one(target, id, pins, added)).collect();
        let index = *self.indices.entry((id.to_owned(), pin.clone(), held)).or_insert(self.targets_of.len());
        if index == self.targets_of.len() {
            self.targets_of.push(BTreeSet::new());
        }
        self.targets_of[index].insert(target.triple());
        added.insert(id, index);
        index
    }

    /// How many types have a name, whatever their number of layouts.
    pub fn named_types(&self) -> usize {
        let named = self.indices.keys().filter(|(_, pin, _)| !pin.names.is_empty());
        named.map(|(id, ..)| id).collect::<BTreeSet<_>>().len()
    }

    pub fn render(&self, clang: &str, prefixes: &BTreeSet<&String>) -> Result<String> {
        let version = if self.items.is_empty() { 1 } else { VERSION };
        let mut text = format!("{BANNER}\nversion = {version}\nclang = {}\n", quoted(clang)?);
        // Version 1 has no key for these.
        for (target, SystemHeaders { origin, is_substitute }) in &self.system_headers {
            let caveat = if *is_substitute { ", a stand-in" } else { "" };
            text += &format!("# System headers on {target}: {}{caveat}\n", escaped(origin.as_bytes(), ""));
        }
        if !prefixes.is_empty() {
            text += &format!("prefixes = {}\n", list(prefixes, false)?);
        }
        text += &format!("targets = {}\n", list(&self.targets, true)?);
        let mut entries: Vec<_> =
            self.indices.iter().map(|((id, pin, _), &index)| (id, &self.targets_of[index], pin)).collect();
        entries.sort_by_key(|&(id, targets, _)| {
            (id.split_once(' ').map(|(keyword, name)| (name, keyword)), targets)
        });
        for (id, targets, Pin { names, body, .. }) in entries {
            text += &format!(
                "\n[[type]]\nid = {}\n{names}targets = {}\n{body}",
                quoted(id)?,
                list(targets, true)?
            );
        }
        for ((table, id, lines), targets) in &self.items {
            let targets = if *targets == self.targets {
                String::new()
            } else {
                format!("targets = {}\n", list(targets, true)?)
            };
            text += &format!("\n[[{}]]\nid = \"{id}\"\n{targets}{lines}", TABLES[*table]);
        }
        Ok(text + "\n[end]\n")
    }
}

/// The format has no escapes: no C identifier needs one.
fn quoted(text: &str) -> Result<String> {
    let is_plain = !text.contains(|c: char| c.is_control() || matches!(c, '"' | '\\'));
    if !is_plain {
        return Err(format!("`{}` cannot be written in a pin file", text.escape_debug()));
    }
    Ok(format!("\"{text}\""))
}

fn list(items: impl IntoIterator<Item = impl AsRef<str>>, one_a_line: bool) -> Result<String> {
    let items = items.into_iter().map(|item| quoted(item.as_ref())).collect::<Result<Vec<_>>>()?;
    Ok(if one_a_line {
        format!("[\n  {},\n]", items.join(",\n  "))
    } else {
        format!("[{}]", items.join(", "))
    })
}

//! The tables that version 2 adds: `[[item]]`, `[[form]]` and `[[rule]]`.

use std::collections::HashMap;

use super::notation::{Reader, read_value, unescaped};
use super::syntax::Table;
use super::{PinError, PinFile};
use layout_model::interface::{
    Body, Declaration, Exception, Form, FormId, FormKind, Interface, Item, ItemKind, Linkage,
};
use layout_model::limits::C_NESTING;

pub(super) const TABLES: [&str; 3] = ["item", "form", "rule"];
const KEYS: [&str; 11] =
    ["kind", "names", "c", "type", "symbol", "is", "value", "run_time", "unresolved", "member", "c_name"];

/// One of those tables, with its strings as they are written.
pub(super) struct Record<'a> {
    table: &'static str,
    line: usize,
    id: &'a str,
    /// Indices into the file's targets, unless it is for all.
    targets: Option<Vec<usize>>,
    values: Vec<(&'static str, &'a str)>,
}

impl<'a> Record<'a> {
    fn get(&self, key: &str) -> Option<&'a str> {
        self.values.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
    }

    /// The outer `None` is for damage.
    fn text(&self, key: &str) -> Option<Option<String>> {
        self.get(key).map_or(Some(None), |text| unescaped(text).map(Some))
    }

    fn names(&self) -> Option<Vec<String>> {
        self.get("names").into_iter().flat_map(|names| names.split(' ')).map(unescaped).collect()
    }

    fn damaged(&self) -> PinError {
        PinError::damaged(self.line, format!("the {} `{}` is malformed", self.table, self.id))
    }

    fn read<T>(
        &self,
        (interface, ids): (&mut Interface, &HashMap<&'a str, FormId>),
        read: impl FnOnce(&mut Reader<'_, 'a>) -> Option<T>,
    ) -> Option<T> {
        let mut reader = Reader { interface, ids, words: self.get("type")?.split(' ').peekable() };
        read(&mut reader).filter(|_| reader.words.next().is_none())
    }

    fn item(&self, interface: &mut Interface, ids: &HashMap<&'a str, FormId>) -> Option<Item> {
        let kind = ItemKind::ALL.into_iter().find(|kind| Some(kind.name()) == self.get("kind"))?;
        let linkage = self.text("symbol")?.map_or(Linkage::Internal, Linkage::Import);
        let is = self.get("is");
        let mut form = || self.read((interface, ids), |reader| reader.id(0));
        let body = match (kind, self.text("run_time")?, self.text("unresolved")?) {
            (_, Some(reason), _) => Body::RunTime(reason),
            (_, _, Some(reason)) => Body::Unresolved(reason),
            (ItemKind::Type | ItemKind::Alias, ..) => Body::Type(form()?),
            (ItemKind::Function, ..) => Body::Function { form: form()?, linkage },
            (ItemKind::Static, ..) => {
                let state = ["const", "mutable", "thread-local const", "thread-local mutable"]
                    .iter()
                    .position(|it| Some(*it) == is)?;
                Body::Static {
                    form: form()?,
                    linkage,
                    is_mutable: state % 2 == 1,
                    is_thread_local: state > 1,
                }
            }
            (ItemKind::Constant, ..) => Body::Constant(read_value(self.get("value")?)?),
        };
        if let Body::Function { form, .. } = body {
            matches!(interface[form].kind, FormKind::Function(_) | FormKind::Opaque(_)).then_some(())?;
        }
        let path = unescaped(self.id)?;
        let mut other_names = self.names()?;
        let name = if other_names.is_empty() { path.clone() } else { other_names.remove(0) };
        Some(Item { path, other_names, ..Item::new(kind, name, Declaration::plain(self.text("c")??), body) })
    }
}

impl<'a> PinFile<'a> {
    pub(super) fn add_record(&mut self, name: &'static str, mut table: Table<'a>) -> Result<(), PinError> {
        let line = table.line;
        let id = table.text("id")?;
        let targets = table.has("targets").then(|| self.targets_of(&mut table)).transpose()?;
        let mut values = Vec::new();
        for key in KEYS {
            values.extend(table.has(key).then(|| table.text(key)).transpose()?.map(|value| (key, value)));
        }
        self.records.push(Record { table: name, line, id, targets, values });
        table.finish()
    }

    /// Whether `pin --all` wrote it.
    pub fn has_interface(&self) -> bool {
        !self.records.is_empty()
    }

    /// C's interface on the file's target of this index, and the skips and renames that it was pinned with.
    pub fn interface(&self, target: usize) -> Result<(Interface, Vec<Exception>), PinError> {
        let of = |table| {
            self.records.iter().filter(move |it| {
                it.table == table && it.targets.as_ref().is_none_or(|all| all.contains(&target))
            })
        };
        let mut interface = Interface::default();
        let mut ids = HashMap::new();
        let mut origins = Vec::new();
        for record in of("form") {
            origins.push(record);
            if ids.insert(record.id, interface.add(Form::bare(FormKind::Void))).is_some() {
                return Err(PinError::damaged(record.line, format!("`{}` is pinned twice", record.id)));
            }
        }
        for (index, record) in of("form").enumerate() {
            let form = record.read((&mut interface, &ids), |reader| reader.form(0)).zip(record.names());
            interface.forms[index] =
                form.map(|(form, names)| Form { names, ..form }).ok_or_else(|| record.damaged())?;
            origins.resize(interface.forms.len(), record);
        }
        for record in of("item") {
            let item = record.item(&mut interface, &ids).ok_or_else(|| record.damaged())?;
            interface.items.push(item);
            origins.resize(interface.forms.len(), record);
        }
        let mut heights = vec![None; origins.len()];
        for (index, record) in origins.into_iter().enumerate() {
            verify(&mut interface.forms, index, 0, &mut heights).ok_or_else(|| record.damaged())?;
        }
        let exception = |record: &Record<'_>| {
            let read = || {
                Some(Exception {
                    pattern: unescaped(record.id)?,
                    member: record.text("member")?,
                    c_name: record.text("c_name")?,
                })
            };
            read().ok_or_else(|| record.damaged())
        };
        Ok((interface, of("rule").map(exception).collect::<Result<_, _>>()?))
    }
}

/// Sizes an array, and checks all that the comparison relies on. Gives how deep the form nests by value.
fn verify(forms: &mut [Form], index: usize, depth: usize, heights: &mut [Option<usize>]) -> Option<usize> {
    if heights[index].is_some() || depth > C_NESTING {
        return heights[index];
    }
    let mut height = 0;
    if let FormKind::Array { element, len } = forms[index].kind {
        height = verify(forms, element.0, depth + 1, heights)? + 1;
        forms[index].size = forms[element.0].size.checked_mul(len).filter(|&size| size < 1 << 61)?;
    }
    for at in 0..forms[index].parts().len() {
        let layout_model::interface::Part { offset, bits, form, .. } = forms[index].parts()[at];
        height = height.max(verify(forms, form.0, depth + 1, heights)? + 1);
        let size =
            bits.map_or(forms[form.0].size, |bits| (bits.offset.get() % 8 + bits.width.get()).div_ceil(8));
        (offset + size <= forms[index].size).then_some(())?;
    }
    heights[index] =
        Some(height).filter(|&height| height <= C_NESTING && forms[index].align.is_power_of_two());
    heights[index]
}

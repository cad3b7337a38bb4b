//! The tables that version 2 adds: `[[item]]`, `[[form]]` and `[[rule]]`.

use layout_core::TargetSet;
use layout_model::{Body, Declaration, Item, ItemKind, LayoutKind, Linkage, Unresolved};

use super::forms::read_form;
use crate::pins::PinError;
use crate::pins::entries::{Definition, Entries, ItemEntry, blank, targets_of};
use crate::pins::escape::unescaped;
use crate::pins::syntax::Table;
use crate::pins::values::read_value;
use crate::{Action, Rule};

const KEYS: [&str; 11] =
    ["kind", "names", "c", "type", "symbol", "is", "value", "run_time", "unresolved", "member", "c_name"];

/// One of those tables, all of whose values are strings. Its methods give `None` for damage.
struct Strings<'a> {
    line: usize,
    id: &'a str,
    targets: TargetSet,
    values: Vec<(&'static str, &'a str)>,
}

impl<'a> Strings<'a> {
    fn of(table: &mut Table<'a>, all: TargetSet) -> Result<Self, PinError> {
        let mut strings = Self {
            line: table.line,
            id: table.text("id")?,
            targets: targets_of(table, all)?,
            values: Vec::new(),
        };
        for key in KEYS {
            strings.values.extend(table.optional_text(key)?.map(|value| (key, value)));
        }
        Ok(strings)
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.values.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
    }

    fn optional(&self, key: &str) -> Option<Option<String>> {
        self.get(key).map_or(Some(None), |text| unescaped(text).map(Some))
    }

    fn names(&self) -> Option<Vec<String>> {
        self.get("names").into_iter().flat_map(|names| names.split(' ')).map(unescaped).collect()
    }

    fn damaged(&self, table: &str) -> PinError {
        PinError::damaged(self.line, format!("the {table} `{}` is malformed", self.id))
    }

    fn definition(&self) -> Option<Definition<'a>> {
        let Self { line, id, targets, .. } = *self;
        let node = read_form(self.get("type")?, line)?;
        Some(Definition { line, id, targets, identifiers: self.names()?, node, extent: None })
    }

    fn item(&self) -> Option<ItemEntry<'a>> {
        let kind = ItemKind::ALL.into_iter().find(|kind| Some(kind.name()) == self.get("kind"))?;
        let mut path = unescaped(self.id)?;
        let mut other_names = self.names()?;
        let name = if other_names.is_empty() { path.clone() } else { other_names.remove(0) };
        if kind == ItemKind::Alias && path == name {
            path = format!("typedef {name}");
        }
        let declaration = Declaration::plain(self.optional("c")??);
        let item = Item { path, other_names, declaration, ..Item::new(kind, name, self.body(kind)?) };
        let node =
            if item.layout().is_some() { Some(read_form(self.get("type")?, self.line)?) } else { None };
        Some(ItemEntry { line: self.line, targets: self.targets, item, node })
    }

    fn body(&self, kind: ItemKind) -> Option<Body> {
        let layout = blank(LayoutKind::Void);
        let linkage = self.optional("symbol")?.map_or(Linkage::Internal, Linkage::Import);
        Some(match (kind, self.optional("run_time")?, self.optional("unresolved")?) {
            (_, Some(reason), _) => Body::RunTime(reason),
            (_, _, Some(reason)) => Body::Unresolved(Unresolved::unknown(reason)),
            (ItemKind::Type | ItemKind::Alias, ..) => Body::Type(layout),
            (ItemKind::Function, ..) => Body::Function { layout, linkage },
            (ItemKind::Static, ..) => {
                let state = self.get("is")?;
                let mutability = state.strip_prefix("thread-local ").unwrap_or(state);
                let is_mutable = ["const", "mutable"].iter().position(|own| *own == mutability)? == 1;
                Body::Static { layout, linkage, is_mutable, is_thread_local: mutability != state }
            }
            (ItemKind::Constant, ..) => Body::Constant(read_value(self.get("value")?)?),
        })
    }

    fn rule(&self) -> Option<Rule> {
        let mut field = self.optional("member")?;
        let action = match self.optional("c_name")? {
            Some(name) => Action::Rename(name),
            // That is how `opaque` was written.
            None if field.take_if(|field| field == "*").is_some() => Action::Opaque,
            None => Action::Skip("skipped in the settings".into()),
        };
        // The file does not say whose a rule is, so one that matches nothing is no error.
        Some(Rule { item: unescaped(self.id)?, field, action, is_shared: true })
    }
}

pub(super) fn add_form<'a>(
    table: &mut Table<'a>,
    all: TargetSet,
    entries: &mut Entries<'a>,
) -> Result<(), PinError> {
    let strings = Strings::of(table, all)?;
    entries.definitions.push(strings.definition().ok_or_else(|| strings.damaged("form"))?);
    Ok(())
}

pub(super) fn add_item<'a>(
    table: &mut Table<'a>,
    all: TargetSet,
    entries: &mut Entries<'a>,
) -> Result<(), PinError> {
    let strings = Strings::of(table, all)?;
    entries.items.push(strings.item().ok_or_else(|| strings.damaged("item"))?);
    Ok(())
}

pub(super) fn rule(table: &mut Table<'_>, all: TargetSet) -> Result<(TargetSet, Rule), PinError> {
    let strings = Strings::of(table, all)?;
    Ok((strings.targets, strings.rule().ok_or_else(|| strings.damaged("rule"))?))
}

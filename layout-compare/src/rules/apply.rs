//! Writes the rules into copies of the layouts, so that a rule holds wherever its type is used.

use std::borrow::Cow;
use std::sync::Arc;

use layout_core::Size;
use layout_core::text::matches_pattern;
use layout_model::collections::{Map, Set};
use layout_model::{Field, Grouping, Interface, Item, ItemKind, Layout, LayoutKind};

use super::{Action, RuleIndex};
use crate::names;

/// Both interfaces as the rules leave them. Their items and pointees are in the same order as before.
pub(crate) struct Applied<'a> {
    pub rust: Cow<'a, Interface>,
    pub c: Cow<'a, Interface>,
    pub notes: Vec<(FieldPath, FieldNote)>,
    /// The positions of the rules that changed a layout.
    pub used: Set<usize>,
    /// The names of the Rust structs whose further fields `c-is-prefix` took off.
    pub shortened: Set<String>,
}

pub(crate) struct FieldPath {
    /// `Event.flags`
    pub name: String,
    /// The index of the type among Rust's items, if it is one.
    pub item: Option<usize>,
}

pub(crate) enum FieldNote {
    /// With the reason.
    Skipped(String),
    /// With the name that C's record lacks.
    RenamedToNoMember(String),
}

struct Editor<'a, 'r> {
    rules: &'r RuleIndex<'a>,
    /// The type items, by the address of their layouts.
    items: Map<usize, (usize, &'a Item)>,
    /// The C members to excuse, by the address of their record.
    excused_in_c: Map<usize, Vec<&'a str>>,
    applied: Applied<'a>,
}

/// `partner` gives the layout of the C type that has a name. No rule is about Rust's first `without_rules`
/// pointees, and that number is raised if none is about the others.
pub(crate) fn apply<'a>(
    rust: &'a Interface,
    c: &'a Interface,
    rules: &RuleIndex<'a>,
    without_rules: &mut usize,
    partner: &dyn Fn(&str) -> Option<&'a Layout>,
) -> Applied<'a> {
    let applied = Applied {
        rust: Cow::Borrowed(rust),
        c: Cow::Borrowed(c),
        notes: Vec::new(),
        used: Set::default(),
        shortened: Set::default(),
    };
    let mut editor = Editor { rules, items: Map::default(), excused_in_c: Map::default(), applied };
    for (index, item) in rust.items.iter().enumerate() {
        if let (ItemKind::Type, Some(layout)) = (item.kind, item.layout()) {
            editor.items.insert(layout.address(), (index, item));
        }
    }
    let mut edited = Set::default();
    rust.each_layout_after(*without_rules, &mut |layout| {
        if editor.has_rule(layout) {
            edited.insert(layout.address());
        }
    });
    if edited.is_empty() {
        *without_rules = rust.pointees.len();
    } else {
        let is_edited = |layout: &Layout| edited.contains(&layout.address());
        let rewritten = rust.rewritten(&is_edited, &mut |old, new| editor.edit(old, new, partner));
        editor.applied.rust = Cow::Owned(rewritten);
    }
    let Editor { excused_in_c, mut applied, .. } = editor;
    if !excused_in_c.is_empty() {
        let is_edited = |layout: &Layout| excused_in_c.contains_key(&layout.address());
        applied.c = Cow::Owned(c.rewritten(&is_edited, &mut |old, new| {
            for pattern in &excused_in_c[&old.address()] {
                excuse(new, pattern, &mut Set::default());
            }
        }));
    }
    applied
}

impl<'a> Editor<'a, '_> {
    /// The path by which rules name a struct, union or enum.
    fn path<'l>(&self, layout: &'l Layout) -> Option<&'l str>
    where
        'a: 'l,
    {
        let name = layout.identifiers.first()?;
        Some(self.items.get(&layout.address()).map_or(name, |(_, item)| &item.path))
    }

    fn has_rule(&self, layout: &Layout) -> bool {
        let Some(path) = self.path(layout) else { return false };
        let has_c_name = self.items.get(&layout.address()).is_some_and(|(_, item)| item.c_name.is_some());
        has_c_name
            || layout.fields().iter().any(|field| field.c_name.is_some())
            || !self.rules.about(path).is_empty()
    }

    fn edit(&mut self, old: &Layout, new: &mut Layout, partner: &dyn Fn(&str) -> Option<&'a Layout>) {
        let path = self.path(old).unwrap_or_default();
        let item = self.items.get(&old.address()).copied();
        let c_name = item.map_or_else(|| self.rules.renamed(path), |(_, item)| self.rules.c_name(item));
        new.identifiers.extend(c_name.map(|name| names::without_keyword(name).to_owned()));
        let in_c = || partner(c_name.unwrap_or(names::bare(path)));
        let field_path = |field: &str| FieldPath {
            name: format!("{}.{field}", names::bare(path)),
            item: item.map(|(index, _)| index),
        };

        let mut is_excused = false;
        for (position, rule) in self.rules.about(path) {
            let has_effect = match (&rule.action, rule.field.as_deref()) {
                (Action::Skip(_) | Action::Opaque, None) => {
                    is_excused = true;
                    true
                }
                (Action::CIsPrefix, _) => {
                    let has_effect = in_c().is_some_and(|c| cut_to_prefix(new, c));
                    if new.fields().len() < old.fields().len() {
                        self.applied.shortened.insert(new.name.clone());
                    }
                    has_effect
                }
                (Action::Rename(c_name), Some(field)) => rename(new, field, c_name),
                (Action::Skip(reason), Some(pattern)) if new.is_record() => {
                    let mut skipped = Set::default();
                    excuse(new, pattern, &mut skipped);
                    if let Some(c) = in_c() {
                        excuse(&mut c.clone(), pattern, &mut skipped);
                        self.excused_in_c.entry(c.address()).or_default().push(pattern);
                    }
                    let notes =
                        skipped.iter().map(|field| (field_path(field), FieldNote::Skipped(reason.clone())));
                    self.applied.notes.extend(notes);
                    !skipped.is_empty()
                }
                _ => false,
            };
            self.applied.used.extend(has_effect.then_some(position));
        }

        if is_excused {
            if new.unresolved().is_none() {
                new.kind = LayoutKind::Excused(Arc::new(new.clone()));
            }
            return;
        }
        for field in new.fields() {
            if let Some(c_name) = &field.c_name
                && in_c().is_some_and(|c| !has_member(c, c_name))
            {
                self.applied
                    .notes
                    .push((field_path(&field.name), FieldNote::RenamedToNoMember(c_name.clone())));
            }
        }
    }
}

fn fields_mut(layout: &mut Layout) -> &mut [Field] {
    match &mut layout.kind {
        LayoutKind::Record { fields, .. } => fields,
        _ => &mut [],
    }
}

/// Says whether there is such a field.
fn rename(record: &mut Layout, name: &str, c_name: &str) -> bool {
    let Some(field) = fields_mut(record).iter_mut().find(|field| field.name == name) else { return false };
    field.c_name = Some(c_name.into());
    true
}

/// Whether C reaches a member of this name in `record`.
fn has_member(record: &Layout, name: &str) -> bool {
    record.fields().iter().any(|member| match member.name.as_str() {
        "" => has_member(&member.layout, name),
        own => own == name || names::same_member(own, name),
    })
}

/// Excuses the members that match, those of anonymous members included, and adds their names to `found`.
fn excuse(record: &mut Layout, pattern: &str, found: &mut Set<String>) {
    for field in fields_mut(record) {
        if field.name.is_empty() {
            excuse(Arc::make_mut(&mut field.layout), pattern, found);
        } else if matches_pattern(pattern, &field.name) {
            field.is_excused = true;
            found.insert(field.name.clone());
        }
    }
}

/// Drops the members of the longer struct that start after the shorter one's last. Says whether
/// `longer` is a struct.
pub(crate) fn cut_to_prefix(longer: &mut Layout, shorter: &Layout) -> bool {
    let LayoutKind::Record { grouping: Grouping::Struct | Grouping::Transparent, fields, .. } =
        &mut longer.kind
    else {
        return false;
    };
    let kept_end = shorter.fields().iter().map(Field::end).max().unwrap_or(shorter.size.bytes());
    let is_kept = |field: &Field| {
        field.start() < kept_end
            || shorter.fields().iter().any(|other| names::alike(field.name_in_c(), other.name_in_c()))
    };
    let count = fields.iter().rposition(is_kept).map_or(0, |last| last + 1);
    if count < fields.len() {
        fields.truncate(count);
        let end = fields.iter().map(Field::end).max().unwrap_or(0);
        longer.size = longer.size.min(shorter.size).max(Size::from_bytes(end));
        // The further members may have raised the alignment.
        longer.align = longer.align.min(shorter.align);
    }
    true
}

//! The user's skips and renames, applied to Rust's interface before it is compared.

use std::collections::HashMap;

use layout_core::text::matches_pattern;

use super::{Form, FormKind, Interface, Item, ItemKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exception {
    /// A Rust item's name or the end of its path, in which `*` stands for anything.
    pub pattern: String,
    /// A field or a variant.
    pub member: Option<String>,
    /// C's name for it. With none, it is skipped.
    pub c_name: Option<String>,
}

/// Whether `pattern` fits a path, or its end.
pub fn names_path(pattern: &str, path: &str) -> bool {
    let path = path.split('<').next().unwrap_or(path);
    let mut ends = std::iter::once(path).chain(path.match_indices("::").map(|(at, _)| &path[at + 2..]));
    ends.any(|end| matches_pattern(pattern, end))
}

impl Interface {
    /// Gives the items that are skipped, each with its exception's index. `used` hears of each
    /// exception that names a variant, or an item that is no type.
    pub fn apply(&mut self, exceptions: &[Exception], used: &mut dyn FnMut(usize)) -> Vec<(Item, usize)> {
        let naming = |path: &str| {
            let named = exceptions.iter().enumerate().filter(|(_, it)| names_path(&it.pattern, path));
            named.collect::<Vec<_>>()
        };
        let types = self.items.iter().filter(|item| item.kind == ItemKind::Type);
        let paths: HashMap<_, _> = types.filter_map(|item| Some((item.form()?.0, item))).collect();
        for (index, form) in self.forms.iter_mut().enumerate() {
            let item = paths.get(&index);
            let Some(path) = item.map(|item| &item.path).or(form.names.first()) else { continue };
            naming(path).into_iter().filter(|(_, it)| it.apply_to(form)).for_each(|(index, _)| used(index));
            form.names.extend(item.into_iter().flat_map(|item| item.other_names.clone()));
        }
        let mut skipped = Vec::new();
        for mut item in std::mem::take(&mut self.items) {
            let mut skip = None;
            for (index, exception) in naming(&item.path).into_iter().filter(|(_, it)| it.member.is_none()) {
                match &exception.c_name {
                    Some(name) => item.other_names.push(name.clone()),
                    None => skip = Some(index),
                }
                if item.kind != ItemKind::Type {
                    used(index);
                }
            }
            match skip {
                Some(index) => skipped.push((item, index)),
                None => self.items.push(item),
            }
        }
        skipped
    }
}

impl Exception {
    /// Says whether it named a variant.
    fn apply_to(&self, form: &mut Form) -> bool {
        let is_named = |name: &str| self.member.as_ref().is_none_or(|pattern| matches_pattern(pattern, name));
        match (&mut form.kind, &self.c_name) {
            (_, Some(name)) if self.member.is_none() => {
                form.names.extend(name.rsplit(' ').next().map(String::from))
            }
            (FormKind::Record { parts, .. }, name) => {
                for part in parts.iter_mut().filter(|part| is_named(&part.name)) {
                    part.is_skipped |= name.is_none();
                    part.name = name.clone().unwrap_or_else(|| part.name.clone());
                }
            }
            // A variant with no name keeps its value, and nothing is asked of it.
            (FormKind::Enum { variants, .. }, name) => {
                let named = variants.iter_mut().filter(|variant| is_named(&variant.name));
                return named.fold(false, |_, variant| {
                    variant.name = name.clone().unwrap_or_default();
                    true
                });
            }
            _ => {}
        }
        false
    }
}

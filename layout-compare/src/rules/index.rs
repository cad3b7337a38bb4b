//! Finds the rules about an item without trying each one.

use layout_model::collections::{Map, Set, sort_by_key};
use layout_model::{Item, ItemKind};

use super::{Action, Rule, Rules};
use crate::names;

pub(crate) struct RuleIndex<'a> {
    pub rules: &'a Rules,
    /// The rules that name one item, by the last segment of its path.
    by_name: Map<&'a str, Vec<usize>>,
    with_wildcard: Vec<usize>,
    /// The names of the types that have an accepted finding.
    pub accepted_types: Set<&'a str>,
}

impl<'a> RuleIndex<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let types = rules.accepted.iter().filter(|accepted| accepted.kind == ItemKind::Type.name());
        let accepted_types = types.map(|accepted| names::bare(&accepted.item)).collect();
        let mut index = Self { rules, by_name: Map::default(), with_wildcard: Vec::new(), accepted_types };
        for (position, rule) in rules.exceptions.iter().enumerate() {
            if rule.item.contains('*') {
                index.with_wildcard.push(position);
            } else {
                index.by_name.entry(names::bare(&rule.item)).or_default().push(position);
            }
        }
        index
    }

    /// The rules about the item with this path, in order, each with its position.
    pub fn about(&self, path: &str) -> Vec<(usize, &'a Rule)> {
        let mut found = Vec::new();
        if self.rules.exceptions.is_empty() {
            return found;
        }
        let namesakes = self.by_name.get(names::bare(path)).into_iter().flatten();
        for &position in namesakes.chain(&self.with_wildcard) {
            let rule = &self.rules.exceptions[position];
            if rule.names_item(path) {
                found.push((position, rule));
            }
        }
        sort_by_key(&mut found, |(position, _)| *position);
        found
    }

    /// The C name that a rule gives the item with this path.
    pub fn renamed(&self, path: &str) -> Option<&'a str> {
        self.about(path).into_iter().rev().find_map(|(_, rule)| match (&rule.action, &rule.field) {
            (Action::Rename(name), None) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The C name that a rule or a `c_name` key gives an item.
    pub fn c_name(&self, item: &'a Item) -> Option<&'a str> {
        self.renamed(&item.path).or(item.c_name.as_deref())
    }

    /// Why the whole item with this path is left out, if it is.
    pub fn reason_to_skip(&self, path: &str) -> Option<&'a str> {
        self.about(path).into_iter().rev().find_map(|(_, rule)| match (&rule.action, &rule.field) {
            (Action::Skip(reason), None) => Some(reason.as_str()),
            _ => None,
        })
    }
}

//! From a Rust type's name to C's layouts of it.

use std::collections::BTreeMap;
use std::fmt;

use layout_check::compare::{Graph, Kind, Member, Node, names};
use layout_core::{Target, text};

use super::PinFile;
use super::entries::{Body, Field};

/// One layout of a C type, with every type that it holds.
#[derive(Clone, Debug)]
pub struct Pinned<'a> {
    /// The targets that have this layout, in the file's order.
    pub targets: Vec<&'static Target>,
    /// As in a [`Graph`].
    pub nodes: Vec<Node<'a>>,
    /// As in a [`Graph`].
    pub members: Vec<Member<'a>>,
    /// The index of the type itself among `nodes`.
    pub root: usize,
}

/// Why a pin file has no layout of a type for every target. It prints as the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupError(String);

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LookupError {}

impl<'a> PinFile<'a> {
    /// The layouts of the C type that this Rust type name matches, by the rules of `check`. It is
    /// an error if some target of the file has none.
    pub fn find(&self, name: &str) -> Result<Vec<Pinned<'a>>, LookupError> {
        let (found, missing) = self.find_where_pinned(name)?;
        let Some(target) = missing.first() else { return Ok(found) };
        let others =
            if missing.len() > 1 { format!(" and {} more", missing.len() - 1) } else { String::new() };
        Err(LookupError(format!(
            "the pin file has no `{name}` for {target}{others}, where the headers did not define it; \
             pin this type in a file of its own, for the targets that have it"
        )))
    }

    /// The same, but gives the targets that lack the type beside the layouts of those that have it.
    pub fn find_where_pinned(
        &self,
        name: &str,
    ) -> Result<(Vec<Pinned<'a>>, Vec<&'static Target>), LookupError> {
        let name = name.strip_prefix("r#").unwrap_or(name);
        let key: Vec<u8> = names::key(name).collect();
        let candidates = self.by_name.get(&key).map_or(&[][..], Vec::as_slice);
        let mut targets_of = BTreeMap::<usize, Vec<_>>::new();
        let mut missing = Vec::new();
        for (index, &target) in self.targets.iter().enumerate() {
            let here = candidates.iter().filter(|&&entry| self.entries[entry].targets.contains(&index));
            let named = here.map(|&entry| (entry, self.entries[entry].id, &self.entries[entry].names[..]));
            match names::closest(name, named, &self.prefixes) {
                Ok(Some(entry)) => targets_of.entry(entry).or_default().push(target),
                Ok(None) => missing.push(target),
                Err([a, b]) => {
                    let a = self.entries[a].id;
                    let b = self.entries[b].id;
                    return Err(LookupError(format!(
                        "`{name}` could be `{a}` or `{b}`; say which with `c_name`"
                    )));
                }
            }
        }
        if targets_of.is_empty() {
            return Err(self.not_found(name));
        }
        Ok((targets_of.into_iter().map(|(entry, targets)| self.pinned(entry, targets)).collect(), missing))
    }

    /// Whether any C type in the file matches this Rust type name.
    pub fn mentions(&self, name: &str) -> bool {
        self.by_name.contains_key(&names::key(name).collect::<Vec<u8>>())
    }

    fn not_found(&self, name: &str) -> LookupError {
        let known = self.entries.iter().flat_map(|entry| &entry.names);
        let closest = known.map(|known| (text::edit_distance(name, known), known)).min();
        let fix = match closest {
            Some((distance, known)) if distance <= name.len() / 3 + 1 => {
                format!("did you mean `c_name = \"{known}\"`?")
            }
            _ => "add it with `target-layout pin`, or give its C name with `c_name`".to_owned(),
        };
        LookupError(format!("the pin file has no type that matches `{name}`; {fix}"))
    }

    fn pinned(&self, entry: usize, targets: Vec<&'static Target>) -> Pinned<'a> {
        let mut pinned = Pinned { targets, nodes: Vec::new(), members: Vec::new(), root: 0 };
        pinned.root = self.add_entry(entry, &mut pinned, &mut BTreeMap::new());
        pinned
    }

    fn add_entry(&self, index: usize, out: &mut Pinned<'a>, added: &mut BTreeMap<&'a str, usize>) -> usize {
        let entry = &self.entries[index];
        let add_field = |field: &Field<'a>| {
            let mut node = self.add_type(field, entry.targets[0], out, added);
            if let Some((bit, width)) = field.bits {
                node = out.push(out.nodes[node].bit_field(bit, width));
            }
            let member = Member::new(field.name, field.offset, out.nodes[node].size, node);
            Member { bit_field: field.bits.is_some(), ..member }
        };
        let members: Vec<_> = entry.fields().iter().map(add_field).collect();
        let first = out.members.len();
        let count = members.len();
        let kind = match entry.body {
            Body::Other(_) => out.nodes[members[0].node].kind,
            Body::Record { is_union, .. } => {
                out.members.extend(members);
                if is_union { Kind::Union { first, count } } else { Kind::Struct { first, count } }
            }
        };
        out.push(Node { name: entry.id, size: entry.size, align: entry.align, kind })
    }

    fn add_type(
        &self,
        field: &Field<'a>,
        target: usize,
        out: &mut Pinned<'a>,
        added: &mut BTreeMap<&'a str, usize>,
    ) -> usize {
        let name = field.element;
        let mut node = added.get(name).copied().unwrap_or_else(|| {
            let node = match field.scalar {
                Some((kind, size)) => out.push(Node { name, size, align: 1, kind }),
                None => self.add_entry(self.by_id[&(name, target)], out, added),
            };
            added.insert(name, node);
            node
        });
        for &len in field.lengths.iter().rev() {
            let size = out.nodes[node].size * len;
            node = out.push(Node { name: "", size, align: 1, kind: Kind::Array { element: node, len } });
        }
        node
    }
}

impl<'a> Pinned<'a> {
    /// The C side of a comparison.
    pub fn graph(&self) -> Graph<'_> {
        Graph { nodes: &self.nodes, members: &self.members }
    }

    fn push(&mut self, node: Node<'a>) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

//! The user's skips, renames and allowances, applied to the graphs before they are compared.

use std::collections::BTreeSet;

use layout_check::compare::{Kind, Node, names};
use layout_core::text::matches_pattern;
use layout_model::Flattened;
use rustc_hash::FxHashMap;

use super::partners::Partners;
use super::{Note, Pair, Report};
use crate::settings::{Action, Job, Rule};

pub struct Exceptions<'a> {
    job: &'a Job,
    used: BTreeSet<&'a Rule>,
}

impl<'a> Exceptions<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self { job, used: BTreeSet::new() }
    }

    /// The rules that matched something.
    pub fn into_used(self) -> Vec<Rule> {
        self.used.into_iter().cloned().collect()
    }

    pub fn reason_to_skip(&mut self, path: &str) -> Option<&'a str> {
        let mut reason = None;
        for rule in self.job.rules.iter().filter(|rule| rule.field.is_none()) {
            if let Action::Skip(text) = &rule.action
                && rule.names_type(path)
            {
                self.used.insert(rule);
                reason = Some(text.as_str());
            }
        }
        reason
    }

    /// Counts the type's own rename as used and, if it is not compared, those of its fields.
    pub fn note_renames(&mut self, path: &str, is_compared: bool) {
        let renames =
            |rule: &&Rule| matches!(rule.action, Action::Rename(_)) && (rule.field.is_none() || !is_compared);
        self.used.extend(self.job.rules.iter().filter(renames).filter(|rule| rule.names_type(path)));
    }

    /// Gives each `rust-is-prefix` type a shortened C type of its own. What holds one still needs all of it.
    pub(super) fn cut_short(
        &mut self,
        pairs: &mut [Pair<'a>],
        ours: &Flattened<'a>,
        theirs: &mut Flattened<'a>,
    ) {
        for rule in self.job.rules.iter().filter(|rule| rule.action == Action::RustIsPrefix) {
            for Pair { nodes: (rust, c), .. } in
                pairs.iter_mut().filter(|it| rule.names_type(&it.types.rust.path))
            {
                theirs.nodes.push(theirs.nodes[*c]);
                *c = theirs.nodes.len() - 1;
                self.used.extend(cut_to_prefix(theirs, *c, ours, *rust).then_some(rule));
            }
        }
    }

    /// Changes the Rust types in place, so that a rule holds wherever its type is nested too.
    pub(super) fn apply(
        &mut self,
        pairs: &[Pair<'a>],
        partners: &Partners<'a>,
        ours: &mut Flattened<'a>,
        theirs: &mut Flattened<'a>,
        report: &mut Report,
    ) {
        let listed: FxHashMap<usize, &Pair> = pairs.iter().map(|pair| (pair.nodes.0, pair)).collect();
        for node in 0..ours.nodes.len() {
            let Node { name, kind, .. } = ours.nodes[node];
            if !ours.nodes[node].is_record() && kind != Kind::Enum {
                continue;
            }
            let path = listed.get(&node).map_or(name, |pair| &pair.types.rust.path);
            for rule in self.job.rules.iter().filter(|rule| rule.names_type(path)) {
                let partner = listed.get(&node).map(|pair| pair.types.c).or_else(|| partners.of_name(name));
                let partner =
                    partner.and_then(|entry| entry.layout.as_ref().ok()).map(|layout| theirs.add(layout));
                let applied = match (&rule.action, &rule.field) {
                    (Action::Rename(_), None) | (Action::RustIsPrefix, _) => false,
                    (Action::Skip(_) | Action::Opaque, None) => {
                        ours.nodes[node].kind = Kind::Opaque;
                        true
                    }
                    (Action::CIsPrefix, _) => partner.is_some_and(|c| cut_to_prefix(ours, node, theirs, c)),
                    (Action::Rename(c_name), Some(field)) => {
                        let renamed = rename_field(ours, node, field, c_name);
                        if renamed && !has_member(theirs, partner, c_name) {
                            let reason =
                                format!("it is renamed to `{c_name}`, which is no member of the C type");
                            report.unresolved.push(Note {
                                name: format!("{name}.{field}"),
                                reason,
                                place: None,
                            });
                        }
                        renamed
                    }
                    (Action::Skip(reason), Some(field)) => {
                        let in_c = partner.into_iter().flat_map(|c| skip_fields(theirs, c, field));
                        let skipped: BTreeSet<_> =
                            skip_fields(ours, node, field).into_iter().chain(in_c).collect();
                        let note = |field| Note {
                            name: format!("{name}.{field}"),
                            reason: reason.clone(),
                            place: None,
                        };
                        report.skipped.extend(skipped.iter().map(note));
                        !skipped.is_empty()
                    }
                    (Action::Opaque, Some(_)) => false,
                };
                if applied {
                    self.used.insert(rule);
                }
            }
        }
    }
}

fn rename_field<'a>(ours: &mut Flattened<'a>, node: usize, field: &str, c_name: &'a str) -> bool {
    let (first, end) = ours.nodes[node].members();
    let found = (first..end).find(|&member| ours.fields[member].is_some_and(|it| it.name == field));
    found.map(|member| ours.members[member].name = c_name).is_some()
}

/// Whether C reaches a member of this name in `record` or, if that is not known, in any record.
fn has_member(c: &Flattened, record: Option<usize>, name: &str) -> bool {
    let (first, end) = record.map_or((0, c.members.len()), |record| c.nodes[record].members());
    c.members[first..end].iter().any(|member| {
        member.name == name
            || names::alike(member.name, name) && !names::is_padding(name)
            || member.name.is_empty() && record.is_some() && has_member(c, Some(member.node), name)
    })
}

/// Excuses the members that match, those of anonymous members included, and gives their names.
fn skip_fields<'a>(graph: &mut Flattened<'a>, node: usize, pattern: &str) -> Vec<&'a str> {
    let (first, end) = graph.nodes[node].members();
    let mut skipped = Vec::new();
    for member in first..end {
        let name = graph.fields[member].map_or("", |field| &field.name);
        if name.is_empty() {
            skipped.extend(skip_fields(graph, graph.members[member].node, pattern));
        } else if matches_pattern(pattern, name) {
            graph.members[member].skipped = true;
            skipped.push(name);
        }
    }
    skipped
}

/// Drops the members of the longer struct that start after the shorter one's last.
fn cut_to_prefix(longer: &mut Flattened, node: usize, shorter: &Flattened, other: usize) -> bool {
    let (Kind::Struct { first, count }, other) = (longer.nodes[node].kind, &shorter.nodes[other]) else {
        return false;
    };
    let kept = &shorter.members[other.members().0..other.members().1];
    let kept_end = kept.iter().map(|member| member.offset + member.size).max().unwrap_or(other.size);
    let is_kept = |name| kept.iter().any(|member| names::alike(name, member.name));
    let members = &longer.members[first..first + count];
    let count = members
        .iter()
        .rposition(|member| member.offset < kept_end || is_kept(member.name))
        .map_or(0, |last| last + 1);
    let end = members[..count].iter().map(|member| member.offset + member.size).max().unwrap_or(0);
    let own = &mut longer.nodes[node];
    if count < members.len() {
        // The further members may have raised the alignment.
        *own = Node {
            size: own.size.min(other.size).max(end),
            align: own.align.min(other.align),
            kind: Kind::Struct { first, count },
            ..*own
        };
    }
    true
}

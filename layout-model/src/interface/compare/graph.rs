//! Forms as the comparison of layouts reads them. A form's node has the form's index.

use layout_check::compare::{Cause, Graph, Kind, Member, Node};

use super::{Comparer, Finding, Found, Severity};
use crate::interface::{FormId, FormKind, Interface};

pub(super) struct Flat<'a> {
    nodes: Vec<Node<'a>>,
    members: Vec<Member<'a>>,
}

impl<'a> Flat<'a> {
    pub fn of(interface: &'a Interface) -> Self {
        let mut nodes = Vec::new();
        let mut first = 0;
        for form in &interface.forms {
            let count = form.parts().len();
            let kind = match form.kind {
                FormKind::Array { element, len } => Kind::Array { element: element.0, len },
                FormKind::Record { .. } if form.is_union() => Kind::Union { first, count },
                FormKind::Record { .. } => Kind::Struct { first, count },
                _ if form.size == 0 => Kind::Marker,
                FormKind::Void => Kind::Unsigned,
                _ => form.scalar().unwrap_or(Kind::Opaque),
            };
            let name = form.names.first().map_or("_", String::as_str);
            nodes.push(Node { name, size: form.size, align: form.align, kind });
            first += count;
        }
        let mut members = Vec::with_capacity(first);
        for part in interface.forms.iter().flat_map(|form| form.parts()) {
            let mut node = part.form.0;
            if let Some(bits) = part.bits {
                nodes.push(nodes[node].bit_field(bits.offset.get() % 8, bits.width.get()));
                node = nodes.len() - 1;
            }
            let member = Member::new(&part.name, part.offset, nodes[node].size, node);
            members.push(Member { bit_field: part.bits.is_some(), skipped: part.is_skipped, ..member });
        }
        Self { nodes, members }
    }

    pub fn graph(&self) -> Graph<'_> {
        Graph { nodes: &self.nodes, members: &self.members }
    }
}

impl<'a> Comparer<'a, '_> {
    /// The first difference between two layouts.
    pub(super) fn layout(&mut self, ours: FormId, theirs: FormId) -> Found<'a> {
        let first = self.layouts.compare(ours.0, theirs.0).into_iter().next()?;
        let severity = match first.cause {
            Cause::TooComplex => Severity::Unresolved,
            cause if cause.is_warning() => Severity::Warning,
            _ => Severity::Mismatch,
        };
        let message = first.message(&self.graphs[0].graph(), &self.graphs[1].graph());
        let predicate = match message.as_str().strip_prefix("`_` ") {
            Some(predicate) => predicate.into(),
            None => format!("is laid out otherwise than in C: {}", message.as_str()),
        };
        Some(Finding::new(severity, first.cause.name(), predicate))
    }

    /// Whether a form shows nothing of what it stands for, and is for use behind a pointer.
    pub(super) fn is_handle(&self, ours: FormId) -> bool {
        let form = &self.rust[ours];
        match form.kind {
            FormKind::Opaque(_) => form.doubt().is_none(),
            FormKind::Void | FormKind::Never => true,
            FormKind::Record { .. } => self.graphs[0].graph().is_handle(ours.0),
            _ => false,
        }
    }
}

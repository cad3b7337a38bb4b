//! What two readings of the same headers disagree on.

use std::sync::Arc;

use layout_model::{Body, Interface, Item, ItemKind, Layout, LayoutKind, Unresolved};
use rustc_hash::{FxHashMap, FxHashSet};

/// Indices into the first reading.
#[derive(Default)]
pub struct Differences {
    pub items: Vec<usize>,
    pointees: Vec<usize>,
}

#[derive(Default)]
struct Walk {
    /// By the addresses of two layouts.
    known: FxHashMap<(usize, usize), bool>,
    /// The pointees that have been put face to face, and those of them that are yet to be compared.
    faced: FxHashSet<(usize, usize)>,
    pending: Vec<(usize, usize)>,
}

impl Differences {
    pub fn between(first: &Interface, second: &Interface) -> Self {
        let key = |item: &Item| (item.kind, item.path.clone(), item.name.clone());
        let mut others = FxHashMap::<_, Vec<_>>::default();
        second.items.iter().for_each(|item| others.entry(key(item)).or_default().push(item));
        let mut walk = Walk::default();
        let mut this = Self::default();
        for (index, item) in first.items.iter().enumerate().filter(|(_, item)| item.unresolved().is_none()) {
            // C++ may have several functions of one name.
            if !others
                .get(&key(item))
                .is_some_and(|all| all.iter().any(|other| walk.bodies(&item.body, &other.body)))
            {
                this.items.push(index);
            }
        }
        while let Some((ours, theirs)) = walk.pending.pop() {
            if let Some((own, other)) = first.pointees.get(ours).zip(second.pointees.get(theirs))
                && !walk.layouts(own, other)
            {
                this.pointees.push(ours);
            }
        }
        this
    }

    /// Leaves nothing known of what differs.
    pub fn refuse(&self, first: &mut Interface, reason: &str) {
        let unknown = |layout: &Layout| {
            let Layout { name, identifiers, place, is_system, .. } = layout.clone();
            Arc::new(Layout {
                name,
                identifiers,
                place,
                is_system,
                ..Layout::unknown(Unresolved::unknown(reason))
            })
        };
        for &index in &self.items {
            let item = &mut first.items[index];
            let is_constant = item.kind == ItemKind::Constant;
            match item.layout_mut() {
                Some(layout) => *layout = unknown(layout),
                None if is_constant => item.body = Body::Unresolved(Unresolved::unknown(reason)),
                None => {}
            }
        }
        self.pointees.iter().for_each(|&index| first.pointees[index] = unknown(&first.pointees[index]));
    }
}

impl Walk {
    fn bodies(&mut self, a: &Body, b: &Body) -> bool {
        match (a, b) {
            (Body::Type(a), Body::Type(b)) => self.layouts(a, b),
            (Body::Function { layout: a, linkage }, Body::Function { layout: b, linkage: other }) => {
                linkage == other && self.layouts(a, b)
            }
            (
                Body::Static { layout: a, linkage, is_mutable, is_thread_local },
                Body::Static { layout: b, linkage: other, is_mutable: changes, is_thread_local: is_local },
            ) => (linkage, is_mutable, is_thread_local) == (other, changes, is_local) && self.layouts(a, b),
            // Unlike `==`, this takes a NaN for itself.
            (Body::Constant(a), Body::Constant(b)) => a == b || format!("{a:?}") == format!("{b:?}"),
            (Body::RunTime(_), Body::RunTime(_)) => true,
            _ => false,
        }
    }

    fn layouts(&mut self, a: &Layout, b: &Layout) -> bool {
        use LayoutKind::*;
        if let Some(&agrees) = self.known.get(&(a.address(), b.address())) {
            return agrees;
        }
        let has_same_parts = match (&a.kind, &b.kind) {
            (Void, Void) => true,
            (Unknown(a), Unknown(b)) => a.kind == b.kind,
            (Scalar(a), Scalar(b)) => a == b,
            (Enum { is_signed: a, variants: ours }, Enum { is_signed: b, variants: theirs }) => {
                (a, ours) == (b, theirs)
            }
            (Pointer(a), Pointer(b)) => {
                self.pending.extend(self.faced.insert((a.to.0, b.to.0)).then_some((a.to.0, b.to.0)));
                true
            }
            (Array { element: a, .. }, Array { element: b, .. }) => self.layouts(a, b),
            (Record { grouping: a, fields: ours, .. }, Record { grouping: b, fields: theirs, .. }) => {
                let mut pairs = ours.iter().zip(theirs);
                (a, ours.len()) == (b, theirs.len())
                    && pairs.all(|(a, b)| {
                        (&a.name, a.offset, a.bits) == (&b.name, b.offset, b.bits)
                            && self.layouts(&a.layout, &b.layout)
                    })
            }
            (Function(a), Function(b)) => {
                let mut parts = a.parameters.iter().zip(&b.parameters).chain([(&a.result, &b.result)]);
                (&a.convention, a.is_variadic, a.parameters.len())
                    == (&b.convention, b.is_variadic, b.parameters.len())
                    && parts.all(|(a, b)| self.layouts(a, b))
            }
            _ => false,
        };
        let agrees = has_same_parts && (a.size, a.align) == (b.size, b.align);
        self.known.insert((a.address(), b.address()), agrees);
        agrees
    }
}

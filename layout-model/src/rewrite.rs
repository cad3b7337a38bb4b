//! Changes some of an interface's layouts, wherever they are used.

use std::sync::Arc;

use crate::collections::Map;
use crate::{Interface, Layout, LayoutKind};

struct Rewriter<'e> {
    edit: &'e mut dyn FnMut(&Layout, &mut Layout),
    is_edited: &'e dyn Fn(&Layout) -> bool,
    /// By the address of the old layout.
    done: Map<usize, Arc<Layout>>,
}

impl Interface {
    /// A copy in which `edit` has changed each layout that `is_edited`. `edit` is given the layout
    /// as this interface has it, and a copy whose parts have been rewritten already.
    pub fn rewritten(
        &self,
        is_edited: &dyn Fn(&Layout) -> bool,
        edit: &mut dyn FnMut(&Layout, &mut Layout),
    ) -> Self {
        let mut rewriter = Rewriter { edit, is_edited, done: Map::default() };
        let mut copy = self.clone();
        for item in &mut copy.items {
            if let Some(layout) = item.layout_mut() {
                *layout = rewriter.rewrite(layout);
            }
        }
        for pointee in &mut copy.pointees {
            *pointee = rewriter.rewrite(pointee);
        }
        copy
    }
}

impl Rewriter<'_> {
    fn rewrite(&mut self, old: &Arc<Layout>) -> Arc<Layout> {
        if let Some(known) = self.done.get(&old.address()) {
            return known.clone();
        }
        let is_edited = (self.is_edited)(old);
        let mut holds_a_change = false;
        old.each_part(&mut |part| holds_a_change |= !Arc::ptr_eq(part, &self.rewrite(part)));
        let mut new = old.clone();
        if is_edited || holds_a_change {
            let copy = Arc::make_mut(&mut new);
            self.rewrite_parts(&mut copy.kind);
            if is_edited {
                (self.edit)(old, copy);
            }
        }
        self.done.insert(old.address(), new.clone());
        new
    }

    fn rewrite_parts(&mut self, kind: &mut LayoutKind) {
        let mut replace = |part: &mut Arc<Layout>| *part = self.rewrite(part);
        match kind {
            LayoutKind::Array { element, .. } | LayoutKind::Excused(element) => replace(element),
            LayoutKind::Record { fields, .. } => fields.iter_mut().for_each(|it| replace(&mut it.layout)),
            LayoutKind::Function(signature) => {
                signature.parameters.iter_mut().for_each(&mut replace);
                replace(&mut signature.result);
            }
            _ => {}
        }
    }
}

//! Functions and statics: the items that the linker finds.

use layout_core::Size;
use layout_model::{Body, Item, Layout, LayoutKind};

use crate::calls::{Callee, nullness};
use crate::class::{is_pointer, peeled};
use crate::comparer::{Comparer, is_handle, is_hidden};
use crate::difference::{Difference, Found};
use crate::pairing::without_byte_count;
use crate::{Cause, Step};

impl<'a> Comparer<'a> {
    pub(super) fn functions(
        &mut self,
        rust: &Item,
        c: &Item,
        ours: &'a Layout,
        theirs: &'a Layout,
    ) -> Vec<Difference> {
        let callee = if rust.is_export() { Callee::Rust } else { Callee::C };
        let mut found = self.signatures(ours, theirs, &rust.declaration.parameters, callee);
        // A convention decorates the symbol too.
        let is_decorated_alike =
            !found.iter().any(|it| matches!(it.cause, Cause::Convention | Cause::RustConvention));
        // A field is filled at run time, by a name that the source does not show.
        if is_decorated_alike && !rust.is_field() {
            found.splice(..0, self.symbols(rust, c).into_iter().chain(import_modules(rust, c)));
        }
        found
    }

    pub(super) fn statics(&mut self, rust: &'a Item, c: &'a Item) -> Vec<Difference> {
        let mut found = Vec::from_iter(self.symbols(rust, c));
        let Body::Static { layout, is_mutable, is_thread_local, .. } = &rust.body else { return found };
        let Body::Static { layout: theirs, is_mutable: c_is_mutable, is_thread_local: c_is_local, .. } =
            &c.body
        else {
            return found;
        };
        if is_thread_local != c_is_local {
            found.push(Difference::new(if *is_thread_local {
                Cause::ThreadLocalInRust
            } else {
                Cause::ThreadLocalInC
            }));
        }
        found.extend(self.variable(layout, theirs, rust.is_export()));
        found.extend(nullness(layout, theirs).filter(|_| !rust.is_export()));
        if let Some(promised) =
            c.align.filter(|&align| rust.is_export() && align > layout.align && layout.unresolved().is_none())
        {
            found.push(Difference::between(Cause::Align, layout.align.bytes(), promised.bytes()));
        }
        match (is_mutable, c_is_mutable) {
            (true, false) => found.push(Difference::new(Cause::MutableInRust)),
            (false, true) if rust.is_export() => found.push(Difference::new(Cause::ReadOnlyExport)),
            (false, true) => found.push(Difference::new(Cause::MutableInC)),
            (true, true) | (false, false) => {}
        }
        found
    }

    fn variable(&mut self, ours: &'a Layout, theirs: &'a Layout, is_export: bool) -> Found {
        let inner = peeled(ours);
        if (is_pointer(ours) && theirs.is_array()) || (inner.is_array() && is_pointer(theirs)) {
            return Some(Difference::of_types(Cause::ArrayForPointer, ours, theirs));
        }
        match &theirs.kind {
            // Only its address is of use.
            _ if is_handle(ours) && (is_hidden(theirs) || (!is_export && theirs.is_record())) => None,
            LayoutKind::Array { element, len }
                if *len == 0 || (!is_export && inner.size == Size::ZERO && inner.is_array()) =>
            {
                let own = if let LayoutKind::Array { element, .. } = &inner.kind { element } else { ours };
                Some(self.stored(own, element)?.within(Step::Element))
            }
            _ => self.stored(ours, theirs),
        }
    }

    fn symbols(&self, rust: &Item, c: &Item) -> Found {
        let Some(theirs) = c.symbol() else { return Some(Difference::new(Cause::StaticInC)) };
        let convention = rust.layout()?.signature().map_or("C", |signature| &signature.convention);
        let written = rust.symbol()?;
        let ours = self.abi.decorated(written, convention);
        if let Some((name, version)) = ours.split_once('@').filter(|_| !self.abi.is_windows)
            && name == theirs
        {
            return Some(Difference::in_rust(Cause::SymbolVersion, version));
        }
        // Windows adds the bytes of the arguments. They follow from the parameters, which are compared.
        let is_counted = self.abi.is_windows
            && !written.starts_with('\u{1}')
            && matches!(convention, "stdcall" | "fastcall" | "vectorcall");
        if is_counted {
            let is_same = ours == without_byte_count(theirs) && ours != theirs;
            return (!is_same).then(|| Difference::between(Cause::Symbol, ours + "@…", theirs));
        }
        (ours != theirs).then(|| Difference::between(Cause::Symbol, ours, theirs))
    }
}

/// Where C names no module, its header may be the host's own, which imports nothing.
fn import_modules(rust: &Item, c: &Item) -> Found {
    let theirs = c.import_module.as_deref().filter(|_| !rust.is_export())?;
    let ours = rust.import_module.as_deref().unwrap_or("env");
    (ours != theirs).then(|| Difference::between(Cause::ImportModule, ours, theirs))
}

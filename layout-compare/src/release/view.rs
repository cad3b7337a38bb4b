//! A crate as other programs see it, in no terms that a pin file lacks.

use std::sync::Arc;

use layout_model::collections::{Map, Set};
use layout_model::{
    Body, Field, Interface, Item, ItemKind, Layout, LayoutKind, Place, ScalarClass, Signature, Unresolved,
    UnresolvedKind,
};

use crate::class::peeled;
use crate::comparer::is_hidden;
use crate::names;

/// Its exports, each named by its symbol, and its public types and constants, each named by its path.
/// Transparent wrappers and markers are gone, and a type with no defined layout is an incomplete one.
pub fn view(rust: &Interface) -> Interface {
    let types = || rust.items.iter().filter(|item| item.kind == ItemKind::Type);
    let mut counts = Map::<_, usize>::default();
    types().for_each(|item| *counts.entry(&item.name).or_default() += 1);
    let namesakes = types().filter(|item| counts[&item.name] > 1);
    let paths = namesakes.filter_map(|item| Some((item.place.as_ref()?, item.path.as_str()))).collect();
    let mut viewer = Viewer { paths, seen: Map::default() };

    let owners: Set<_> = types().filter(|item| item.is_public).map(|item| names::bare(&item.name)).collect();
    let is_seen = |item: &&Item| match item.kind {
        ItemKind::Alias => is_entry_point(item, rust),
        ItemKind::Type => item.unresolved().is_none_or(|cause| cause.kind != UnresolvedKind::Generic),
        _ => item.owner.as_deref().is_none_or(|owner| owners.contains(owner)),
    };
    let items =
        rust.items.iter().filter(|item| item.is_public).filter(is_seen).map(|it| viewer.item(it)).collect();
    Interface {
        items,
        pointees: rust.pointees.iter().map(|pointee| viewer.layout(pointee)).collect(),
        unread: rust.unread.clone(),
        unrun_macro: rust.unrun_macro.clone(),
        warnings: rust.warnings.clone(),
        options: rust.options.clone(),
        ..Interface::default()
    }
}

/// Whether an alias is of a function pointer that other languages can call. A plugin's host has one for each
/// function that it looks up.
fn is_entry_point(alias: &Item, rust: &Interface) -> bool {
    match alias.known_layout().map(|layout| &peeled(layout).kind) {
        Some(LayoutKind::Pointer(pointer)) if rust.pointee(*pointer).unresolved().is_none() => {
            rust.pointee(*pointer).signature().is_some_and(|it| it.convention != "Rust")
        }
        Some(LayoutKind::Pointer(_)) | None => alias.declaration.text.contains("extern"),
        Some(_) => false,
    }
}

/// Whether a view is known to have nothing that a program could rely on.
pub fn is_empty(view: &Interface) -> bool {
    view.unread.is_empty()
        && view
            .items
            .iter()
            .all(|item| item.kind == ItemKind::Type && item.layout().is_some_and(|it| is_hidden(it)))
}

struct Viewer<'a> {
    /// The paths of the types that share their name with another, by where they are defined.
    paths: Map<&'a Place, &'a str>,
    /// By the address of the original.
    seen: Map<usize, Arc<Layout>>,
}

impl Viewer<'_> {
    fn item(&mut self, item: &Item) -> Item {
        let mut item = Item { type_name: None, ..item.clone() };
        if let Some(layout) = item.layout_mut() {
            *layout = self.layout(layout);
        }
        if item.kind == ItemKind::Alias {
            item.kind = ItemKind::Type;
        }
        let is_linked = matches!(item.kind, ItemKind::Function | ItemKind::Static);
        item.name =
            if is_linked { item.exported_as.take().unwrap_or(item.name) } else { item.path.replace(' ', "") };
        if let (Body::Unresolved(cause), true) = (&item.body, is_linked) {
            let layout = Arc::new(Layout::unknown(cause.clone()));
            item.body = Body::Function { layout, linkage: layout_model::Linkage::Export(item.name.clone()) };
            item.kind = ItemKind::Function;
        }
        Item { path: item.name.clone(), ..item }
    }

    fn layout(&mut self, whole: &Layout) -> Arc<Layout> {
        let layout = peeled(whole);
        if let Some(known) = self.seen.get(&layout.address()) {
            return known.clone();
        }
        let kind = match &layout.kind {
            LayoutKind::Never | LayoutKind::Marker => LayoutKind::Void,
            LayoutKind::Array { element, len } => {
                LayoutKind::Array { element: self.stored(element), len: *len }
            }
            LayoutKind::Record { grouping, fields, .. } => {
                let solid = fields.iter().filter(|field| {
                    !matches!(peeled(&field.layout).kind, LayoutKind::Marker | LayoutKind::Never)
                });
                let fields = solid
                    .map(|field| Field { layout: self.stored(&field.layout), ..field.clone() })
                    .collect();
                LayoutKind::Record { grouping: *grouping, fields, is_enum: false }
            }
            LayoutKind::Function(signature) => LayoutKind::Function(Signature {
                parameters: signature.parameters.iter().map(|parameter| self.stored(parameter)).collect(),
                result: self.stored(&signature.result),
                ..signature.clone()
            }),
            LayoutKind::Unknown(cause) if cause.kind.has_no_layout() => {
                LayoutKind::Unknown(Unresolved::new(UnresolvedKind::Incomplete, ""))
            }
            other => other.clone(),
        };
        let path = layout.place.as_ref().and_then(|place| self.paths.get(place)).map(|path| path.to_string());
        let name = layout
            .identifiers
            .first()
            .map(|bare| if layout.name.contains('<') { &layout.name } else { bare });
        let identifiers = name.map(|name| path.unwrap_or_else(|| name.clone())).into_iter().collect();
        let own = Arc::new(Layout {
            identifiers,
            place: layout.place.clone(),
            asks_alignment: layout.asks_alignment,
            ..Layout::new(&layout.name, layout.size, layout.align, kind)
        });
        self.seen.insert(layout.address(), own.clone());
        own
    }

    /// By value, `c_void` is a byte.
    fn stored(&mut self, layout: &Layout) -> Arc<Layout> {
        match peeled(layout).kind {
            LayoutKind::Void if layout.size.bytes() > 0 => Arc::new(Layout::new(
                "",
                layout.size,
                layout.align,
                LayoutKind::Scalar(ScalarClass::Unsigned),
            )),
            _ => self.layout(layout),
        }
    }
}

//! `#pragma pack(push, MACRO)`. clang expands the macro, and GCC takes it for a label.
//!
//! MinGW's own headers have it nearly everywhere, and it seldom matters. So the headers are parsed
//! again as GCC reads them, to find the types that change.

use std::sync::Arc;

use layout_model::{Field, Item, Layout, LayoutKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::clang::{Replacement, Unit};

pub const CAUSE: &str = "GCC lays it out otherwise, since it expands no macro in `#pragma pack`";

/// The files that have such a pragma, with each name in it made one that is no macro.
pub fn as_gcc_reads(unit: &Unit) -> Vec<Replacement> {
    let mut seen = FxHashSet::default();
    let files = unit.includes().into_iter().map(|(file, _)| file).filter(|&file| seen.insert(file));
    let rewritten = |file| with_labels(&String::from_utf8_lossy(unit.text(file)));
    files.filter_map(|file| rewritten(file).map(|text| (file.name(), text.into()))).collect()
}

fn with_labels(text: &str) -> Option<String> {
    let mut rewritten = String::new();
    let mut copied = 0;
    for (at, word) in text.match_indices("pack") {
        let before = text[..at].trim_end_matches([' ', '\t', '"', '(']);
        let after = text[at + word.len()..].trim_start_matches([' ', '\t']);
        if at < copied
            || !(before.ends_with("pragma") || before.ends_with("_Pragma"))
            || !after.starts_with('(')
        {
            continue;
        }
        let mut start = text.len() - after.len() + 1;
        for argument in after[1..].split([')', '\n']).next().unwrap_or_default().split(',') {
            let name = argument.trim_start();
            let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
            if is_name && !matches!(name.trim_end(), "push" | "pop" | "show") {
                let at = start + argument.len() - name.len();
                rewritten.extend([&text[copied..at], "target_layout_label_"]);
                copied = at;
            }
            start += argument.len() + 1;
        }
    }
    (copied > 0).then(|| rewritten + &text[copied..])
}

/// The types of `clangs` whose layout is not that in `gccs`.
pub fn changed<'e>(clangs: &'e mut [Item], gccs: &[Item]) -> Vec<&'e mut Item> {
    let by_path: FxHashMap<_, _> = gccs.iter().map(|it| ((it.path.clone(), it.name.clone()), it)).collect();
    let mut known = FxHashMap::default();
    let is_changed = |item: &&mut Item| {
        let Some(ours) = item.known_layout().filter(|_| item.kind.is_type()) else { return false };
        if matches!(ours.kind, LayoutKind::Void | LayoutKind::Function(_)) {
            return false;
        }
        let theirs =
            by_path.get(&(item.path.clone(), item.name.clone())).and_then(|other| other.known_layout());
        theirs.is_none_or(|theirs| !agree(ours, theirs, &mut known))
    };
    clangs.iter_mut().filter(is_changed).collect()
}

fn agree(a: &Arc<Layout>, b: &Arc<Layout>, known: &mut FxHashMap<[*const Layout; 2], bool>) -> bool {
    let key = [a, b].map(Arc::as_ptr);
    if let Some(&agrees) = known.get(&key) {
        return agrees;
    }
    let agrees = (a.size, a.align, a.fields().len()) == (b.size, b.align, b.fields().len())
        && match (&a.kind, &b.kind) {
            (LayoutKind::Array { element: a, .. }, LayoutKind::Array { element: b, .. }) => {
                agree(a, b, known)
            }
            _ => a.fields().iter().zip(b.fields()).all(|(a, b): (&Field, &Field)| {
                (a.offset, a.bits) == (b.offset, b.bits) && agree(&a.layout, &b.layout, known)
            }),
        };
    known.insert(key, agrees);
    agrees
}

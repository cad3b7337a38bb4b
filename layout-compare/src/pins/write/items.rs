//! The tables that version 2 adds, as `pins::items` reads them.

use std::collections::BTreeMap;

use super::notation::{Writer, escaped, write_value};
use layout_model::interface::{Body, Exception, Interface};

/// A table to write: its kind among `TABLES`, its id, and its lines after `targets`.
pub(super) type Written = (usize, String, String);

/// The tables of one target.
pub(super) fn write(interface: &Interface, exceptions: &[Exception]) -> Vec<Written> {
    let plain = |text: &str| escaped(text.as_bytes(), "");
    let joined = |names: &mut dyn Iterator<Item = &str>| {
        names.map(|it| escaped(it.as_bytes(), " ")).collect::<Vec<_>>().join(" ")
    };
    let lines = |pairs: Vec<(&str, String)>| {
        pairs.iter().map(|(key, value)| format!("{key} = \"{value}\"\n")).collect()
    };
    let mut forms = Writer::new(interface);
    let mut all = Vec::new();
    for item in &interface.items {
        let mut pairs = vec![("kind", item.kind.name().into())];
        pairs.extend(
            (item.name != item.path || !item.other_names.is_empty())
                .then(|| ("names", joined(&mut item.names()))),
        );
        pairs.push(("c", plain(&item.declaration.text)));
        pairs.extend(item.form().map(|form| ("type", forms.form(form, 0))));
        pairs.extend(item.symbol().map(|symbol| ("symbol", plain(symbol))));
        pairs.extend(match &item.body {
            &Body::Static { is_mutable, is_thread_local, .. } => Some((
                "is",
                format!(
                    "{}{}",
                    if is_thread_local { "thread-local " } else { "" },
                    if is_mutable { "mutable" } else { "const" }
                ),
            )),
            Body::Constant(value) => Some(("value", write_value(value))),
            Body::RunTime(reason) => Some(("run_time", plain(reason))),
            Body::Unresolved(reason) => Some(("unresolved", plain(reason))),
            _ => None,
        });
        all.push((0, plain(&item.path), lines(pairs)));
    }
    for (id, names, text) in forms.finish() {
        let names = (!names.is_empty()).then(|| ("names", joined(&mut names.iter().map(String::as_str))));
        all.push((1, id, lines(names.into_iter().chain([("type", text)]).collect())));
    }
    // Of two that rename one thing, the later wins.
    let latest: BTreeMap<_, _> =
        exceptions.iter().map(|it| ((&it.pattern, &it.member, it.c_name.is_some()), it)).collect();
    for Exception { pattern, member, c_name } in latest.into_values() {
        let pairs = [("member", member), ("c_name", c_name)]
            .into_iter()
            .filter_map(|(key, it)| Some((key, plain(it.as_ref()?))));
        all.push((2, plain(pattern), lines(pairs.collect())));
    }
    all
}

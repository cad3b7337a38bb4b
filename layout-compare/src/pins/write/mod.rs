//! A pin file as text: sorted, and with one table for the targets that agree.

mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use layout_model::{Abi, Body, Item, ItemKind, Linkage};

use self::types::TypeWriter;
use super::escape::escaped;
use super::values::write_value;
use super::{PinFile, PinnedTarget, VERSION};
use crate::{Accepted, Action, Rule};

/// The first line of a pin file, for C's interface and for a crate's own.
pub const BANNER: &str = "# C's layouts, written by `target-layout pin`. Do not edit.";
pub const OWN_BANNER: &str = "# This crate's own ABI, written by `target-layout pin --self`. Do not edit.";

/// The tables, in the order in which they are written.
const TABLES: [&str; 6] = ["settings", "type", "alias", "function", "static", "constant"];

/// A table of one target.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Table {
    /// Its position in [`TABLES`].
    kind: usize,
    /// The name by which it is sorted.
    name: String,
    /// The lines before `targets`, and those after.
    head: String,
    body: String,
}

/// Lines of `key = value`.
#[derive(Default)]
struct Lines(String);

impl Lines {
    fn raw(&mut self, key: &str, value: impl fmt::Display) {
        self.0 += &format!("{key} = {value}\n");
    }

    fn text(&mut self, key: &str, text: &str) {
        self.raw(key, quoted(text));
    }

    /// A flag that is off is left out.
    fn flag(&mut self, key: &str, is_on: bool) {
        if is_on {
            self.raw(key, true);
        }
    }

    /// An empty list is left out.
    fn list(&mut self, key: &str, texts: &[String]) {
        if !texts.is_empty() {
            self.raw(key, on_one_line(texts));
        }
    }

    /// A list with a line for each of its values, which are written already.
    fn column(&mut self, key: &str, values: impl IntoIterator<Item = String>) {
        let lines: String = values.into_iter().map(|value| format!("  {value},\n")).collect();
        self.raw(key, format!("[\n{lines}]"));
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text.as_bytes(), ""))
}

fn on_one_line(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let texts: Vec<_> = texts.into_iter().map(|text| quoted(text.as_ref())).collect();
    format!("[{}]", texts.join(", "))
}

fn table(kind: &str, name: &str, head: Lines, body: Lines) -> Table {
    let kind = TABLES.iter().position(|own| *own == kind).unwrap_or_default();
    Table { kind, name: name.into(), head: head.0, body: body.0 }
}

/// It is written in today's version, whatever its own.
impl fmt::Display for PinFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sorted: BTreeMap<_, _> =
            self.targets.iter().map(|pinned| (pinned.target.triple(), pinned)).collect();
        if self.is_own() {
            writeln!(f, "{OWN_BANNER}\nversion = {VERSION}\nself = true")?;
        } else {
            writeln!(f, "{BANNER}\nversion = {VERSION}\nclang = {}", quoted(&self.clang))?;
        }
        for (triple, pinned) in &sorted {
            if let Some(compiler) = &pinned.c.compiler {
                writeln!(f, "# C compiler on {triple}: {}", escaped(compiler.as_bytes(), ""))?;
            }
            if let Some(headers) = &pinned.c.system_headers {
                let caveat = if headers.is_substitute { ", a stand-in" } else { "" };
                writeln!(
                    f,
                    "# System headers on {triple}: {}{caveat}",
                    escaped(headers.origin.as_bytes(), "")
                )?;
            }
        }
        let mut head = Lines::default();
        head.column("targets", sorted.keys().map(|triple| quoted(triple)));
        f.write_str(&head.0)?;
        for header in self.headers.iter().collect::<BTreeSet<_>>() {
            writeln!(
                f,
                "\n[[header]]\npath = {}\ndigest = \"{:016x}\"",
                quoted(&header.path),
                header.digest
            )?;
        }

        let targets_line = |triples: &BTreeSet<&str>| {
            if triples.len() == sorted.len() {
                String::new()
            } else {
                format!("targets = {}\n", on_one_line(triples))
            }
        };
        let mut tables = BTreeMap::<_, BTreeSet<_>>::new();
        for (&triple, pinned) in &sorted {
            for table in tables_of(pinned) {
                tables.entry(table).or_default().insert(triple);
            }
        }
        for (Table { kind, head, body, .. }, triples) in &tables {
            write!(f, "\n[[{}]]\n{head}{}{body}", TABLES[*kind], targets_line(triples))?;
        }
        for (table, names) in [("unrecorded", unrecorded_names as NamesOf), ("absent", absent_names)] {
            for (triples, lists) in by_targets(&sorted, names) {
                let mut lines = Lines::default();
                for (key, names) in lists {
                    lines.column(key, names.into_iter().map(quoted));
                }
                write!(f, "\n[[{table}]]\n{}{}", targets_line(&triples), lines.0)?;
            }
        }
        f.write_char('\n')?;
        f.write_str("[end]\n")
    }
}

/// Gives names, each with the key of its list.
type NamesOf = fn(&PinnedTarget) -> Vec<(&'static str, &str)>;

fn unrecorded_names(pinned: &PinnedTarget) -> Vec<(&'static str, &str)> {
    let items = pinned.c.items.iter().filter(|item| item.is_unrecorded());
    items.map(|item| (if item.kind.is_type() { "types" } else { "values" }, item.name.as_str())).collect()
}

fn absent_names(pinned: &PinnedTarget) -> Vec<(&'static str, &str)> {
    let lists =
        pinned.c.absent.iter().flat_map(|absent| [("types", &absent.types), ("values", &absent.values)]);
    lists.flat_map(|(key, names)| names.iter().map(move |name| (key, name.as_str()))).collect()
}

/// The lists of names that each set of targets has.
fn by_targets<'a>(
    targets: &BTreeMap<&'a str, &'a PinnedTarget>,
    names: NamesOf,
) -> BTreeMap<BTreeSet<&'a str>, BTreeMap<&'static str, Vec<&'a str>>> {
    let mut triples_of = BTreeMap::<_, BTreeSet<_>>::new();
    for (&triple, pinned) in targets {
        for name in names(pinned) {
            triples_of.entry(name).or_default().insert(triple);
        }
    }
    let mut lists = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for ((key, name), triples) in triples_of {
        lists.entry(triples).or_default().entry(key).or_default().push(name);
    }
    lists
}

fn tables_of(pinned: &PinnedTarget) -> Vec<Table> {
    let abi = Abi::of(pinned.target);
    let mut types = TypeWriter::new(&pinned.c, abi, pinned.rules.all || !pinned.rules.names.is_empty());
    let mut items: Vec<_> =
        pinned.c.items.iter().filter(|item| item.kind != ItemKind::Type && !item.is_unrecorded()).collect();
    items.sort_by_key(|item| &item.name);
    let mut tables: Vec<_> = items.into_iter().map(|item| item_table(item, abi, &mut types)).collect();
    tables.extend(types.finish());
    tables.extend(settings(pinned));
    tables
}

fn settings(pinned: &PinnedTarget) -> Option<Table> {
    let rules = &pinned.rules;
    let mut body = Lines::default();
    body.flag("all", rules.all);
    body.flag("strict", rules.strict);
    body.flag("deny-unmatched", rules.deny_unmatched);
    body.list("prefixes", &rules.prefixes);
    body.list("types", &rules.names);
    body.list("inert-attributes", &rules.inert_attributes);
    if let Some(features) = &pinned.own_features {
        body.list("features", features);
        body.list("growable", &rules.growable);
    }
    for (key, wanted) in [("cfg-on", true), ("cfg-off", false)] {
        let options = pinned.options.iter().filter(|(_, is_set)| *is_set == wanted);
        let mut names: Vec<_> = options.map(|(name, _)| name.clone()).collect();
        names.sort();
        body.list(key, &names);
    }
    match &pinned.c.absent {
        _ if pinned.own_features.is_some() => {}
        None => body.text("other-names", "ignored"),
        Some(absent) if absent.all_others => body.text("other-names", "absent"),
        Some(_) => {}
    }
    if !rules.accepted.is_empty() {
        body.column("accepted", rules.accepted.iter().map(accepted_finding));
    }
    if !rules.exceptions.is_empty() {
        body.column("rules", rules.exceptions.iter().map(rule));
    }
    (!body.0.is_empty()).then(|| table("settings", "", Lines::default(), body))
}

fn accepted_finding(Accepted { item, kind, member, cause, rust, c }: &Accepted) -> String {
    let [item, kind, member, cause, rust, c] = [item, kind, member, cause, rust, c].map(|text| quoted(text));
    format!("{{ item = {item}, kind = {kind}, member = {member}, cause = {cause}, rust = {rust}, c = {c} }}")
}

fn rule(rule: &Rule) -> String {
    let detail = match &rule.action {
        Action::Skip(reason) => format!(", reason = {}", quoted(reason)),
        Action::Rename(name) => format!(", to = {}", quoted(name)),
        _ => String::new(),
    };
    let shared = if rule.is_shared { ", shared = true" } else { "" };
    format!("{{ {} = {}{detail}{shared} }}", rule.action.name(), quoted(&rule.subject()))
}

fn item_table<'a>(item: &'a Item, abi: Abi, types: &mut TypeWriter<'a>) -> Table {
    let mut head = Lines::default();
    head.text("name", &item.name);
    let mut body = Lines::default();
    if item.kind == ItemKind::Alias && item.path != format!("typedef {}", item.name) {
        body.text("id", &item.path);
    }
    if item.declaration.text != item.path {
        body.text(if item.is_public { "rust" } else { "c" }, &item.declaration.text);
    }
    if item.is_public {
        body.list(
            "parameters",
            &item.declaration.parameters.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>(),
        );
    }
    if let Some(layout) = item.layout() {
        body.raw("type", format!("\"{}\"", types.spell(layout, &item.name)));
    }
    match item.linkage() {
        Some(Linkage::Internal) => body.flag("internal", true),
        Some(Linkage::Import(symbol)) if *symbol != abi.decorated(&item.name, "C") => {
            body.text("symbol", symbol)
        }
        _ => {}
    }
    match &item.body {
        Body::Static { is_mutable, is_thread_local, .. } => {
            body.flag("mutable", *is_mutable);
            body.flag("thread-local", *is_thread_local);
        }
        Body::Constant(value) => body.raw("value", format!("\"{}\"", write_value(value))),
        Body::RunTime(reason) => body.text("run-time", reason),
        Body::Unresolved(cause) => body.text("unresolved", &cause.reason),
        Body::Type(_) | Body::Function { .. } => {}
    }
    for (key, text) in
        [("read-as", &item.type_name), ("header", &item.header), ("import-module", &item.import_module)]
    {
        text.iter().for_each(|text| body.text(key, text));
    }
    item.align.iter().for_each(|align| body.raw("align", align));
    body.flag("c-library", item.is_of_c_library);
    table(item.kind.name(), &item.name, head, body)
}

//! Reads the head of a pin file, and the tables of version 3.

use layout_core::{Size, Target, TargetSet};
use layout_model::{
    AbsentNames, Body, Declaration, Grouping, Item, ItemKind, LayoutKind, Linkage, Unresolved,
    UnresolvedKind, Variant,
};

use super::entries::{Definition, Entries, ItemEntry, Node, blank, fields_of, targets_of};
use super::escape::unescaped;
use super::notation::read_type;
use super::syntax::{Reader, Table};
use super::values::{read_number, read_value};
use super::{HeaderDigest, PinError, PinFile, PinnedTarget, VERSION, build, older};
use crate::{Accepted, Action, Rule, Rules};

/// The `kind` of each sort of record.
pub(super) const GROUPINGS: [(&str, Grouping); 4] = [
    ("struct", Grouping::Struct),
    ("union", Grouping::Union),
    ("transparent-union", Grouping::TransparentUnion),
    ("complex", Grouping::Complex),
];

/// The `kind` of each sort of type that has no numbers.
pub(super) const WITHOUT_LAYOUT: [(&str, UnresolvedKind); 4] = [
    ("unknown", UnresolvedKind::Unknown),
    ("incomplete", UnresolvedKind::Incomplete),
    ("not-plain", UnresolvedKind::NoRepr),
    ("unrecorded", UnresolvedKind::Unrecorded),
];

/// What all the tables say.
#[derive(Default)]
struct Contents<'a> {
    /// The file has a crate's own interface.
    is_own: bool,
    features: Vec<(TargetSet, Vec<String>)>,
    entries: Entries<'a>,
    headers: Vec<HeaderDigest>,
    /// With no absent names, the build ignores a name that the file lacks.
    settings: Vec<(TargetSet, Rules, Option<AbsentNames>)>,
    options: Vec<(TargetSet, String, bool)>,
    absent: Vec<(TargetSet, AbsentNames)>,
}

impl PinFile {
    /// Reads a whole file. A byte-order mark and CRLF make no difference.
    pub fn read(bytes: impl AsRef<[u8]>) -> Result<Self, PinError> {
        Self::read_for(bytes.as_ref(), TargetSet::ALL)
    }

    /// The same, with only those of the file's targets that are `wanted`.
    pub fn read_for(bytes: &[u8], wanted: TargetSet) -> Result<Self, PinError> {
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            PinError::damaged(line, "this is not UTF-8")
        })?;
        let mut reader = Reader::new(text);
        let mut head = reader.table()?;
        let version = version_of(&mut head)?;
        if let Some(key) = ["type", "end"].into_iter().find(|key| head.has(key)) {
            return Err(PinError::rewritten(
                head.line_of(key),
                "`[[type]]` and `[end]` must be table headers",
            ));
        }
        if reader.at_end() {
            return Err(reader.expected("`[[type]]` or `[end]`"));
        }
        let mut targets = listed_targets(&mut head)?;
        let all = targets.iter().copied().collect();
        targets.retain(|target| wanted.contains(target));
        let is_own = version == VERSION && head.flag("self")?;
        let clang = if is_own { String::new() } else { head.text("clang")?.into() };
        if version < VERSION {
            let targets = older::read(version, head, reader, all, &targets)?;
            return Ok(Self { version, clang, targets, left_out: all - wanted, headers: Vec::new() });
        }
        head.finish()?;

        let mut contents = Contents { is_own, ..Contents::default() };
        while let Some((name, mut table)) = reader.next_table()? {
            contents.add(name, &mut table, all)?;
            table.finish()?;
        }
        let targets = targets.into_iter().map(|target| contents.on(target)).collect::<Result<_, _>>()?;
        Ok(Self { version, clang, targets, left_out: all - wanted, headers: contents.headers })
    }

    /// The targets of a file that may be damaged after its head.
    pub fn targets_of(text: &str) -> Result<Vec<&'static Target>, PinError> {
        let mut head = Reader::new(text).table()?;
        version_of(&mut head)?;
        listed_targets(&mut head)
    }
}

fn version_of(head: &mut Table<'_>) -> Result<u64, PinError> {
    let line = head.line_of("version");
    match head.number("version") {
        Ok(version @ 1..=VERSION) => Ok(version),
        Ok(version) if version > VERSION => Err(PinError::newer(line, version)),
        _ => Err(PinError::damaged(
            line,
            format!("a pin file starts with its version, as in `version = {VERSION}`"),
        )),
    }
}

fn listed_targets(head: &mut Table<'_>) -> Result<Vec<&'static Target>, PinError> {
    let line = head.line_of("targets");
    let find = |triple| Target::find(triple).map_err(|error| PinError::damaged(line, error));
    let targets: Vec<_> = head.texts("targets")?.into_iter().map(find).collect::<Result<_, _>>()?;
    if targets.is_empty() || targets.iter().copied().collect::<TargetSet>().iter().count() < targets.len() {
        return Err(PinError::damaged(line, "`targets` must list at least one target, and each once"));
    }
    Ok(targets)
}

fn malformed(line: usize, key: &str) -> PinError {
    PinError::damaged(line, format!("`{key}` is malformed"))
}

fn optional_string(table: &mut Table<'_>, key: &str) -> Result<Option<String>, PinError> {
    let line = table.line_of(key);
    table.optional_text(key)?.map(|text| unescaped(text).ok_or_else(|| malformed(line, key))).transpose()
}

fn string(table: &mut Table<'_>, key: &str) -> Result<String, PinError> {
    let line = table.line_of(key);
    unescaped(table.text(key)?).ok_or_else(|| malformed(line, key))
}

/// A key that is missing is an empty list.
fn strings(table: &mut Table<'_>, key: &str) -> Result<Vec<String>, PinError> {
    let line = table.line_of(key);
    let texts = if table.has(key) { table.texts(key)? } else { Vec::new() };
    texts.into_iter().map(|text| unescaped(text).ok_or_else(|| malformed(line, key))).collect()
}

fn type_of<'a>(table: &mut Table<'a>) -> Result<Node<'a>, PinError> {
    let line = table.line_of("type");
    read_type(table.text("type")?, line)
}

impl<'a> Contents<'a> {
    fn add(&mut self, name: &str, table: &mut Table<'a>, all: TargetSet) -> Result<(), PinError> {
        let line = table.line;
        if name == "header" {
            let path = string(table, "path")?;
            let digest =
                u64::from_str_radix(table.text("digest")?, 16).map_err(|_| malformed(line, "digest"))?;
            self.headers.push(HeaderDigest { path, digest });
            return Ok(());
        }
        let targets = targets_of(table, all)?;
        match name {
            "settings" if self.settings.iter().any(|(earlier, ..)| !(*earlier & targets).is_empty()) => {
                return Err(PinError::damaged(line, "a target has two `[[settings]]`"));
            }
            "settings" => {
                for (key, is_set) in [("cfg-on", true), ("cfg-off", false)] {
                    self.options.extend(strings(table, key)?.into_iter().map(|name| (targets, name, is_set)));
                }
                self.features.push((targets, strings(table, "features")?));
                self.settings.push((targets, rules(table)?, other_names(table)?));
            }
            "absent" => {
                let names = AbsentNames {
                    types: strings(table, "types")?,
                    values: strings(table, "values")?,
                    all_others: false,
                };
                self.absent.push((targets, names));
            }
            "unrecorded" => {
                for (key, kind) in [("types", ItemKind::Type), ("values", ItemKind::Constant)] {
                    let entry =
                        |name| ItemEntry { line, targets, item: Item::unrecorded(kind, name), node: None };
                    self.entries.items.extend(strings(table, key)?.into_iter().map(entry));
                }
            }
            "type" => self.add_type(table, targets)?,
            _ => {
                let kind = ItemKind::ALL.into_iter().find(|kind| kind.name() == name);
                let kind = kind.ok_or_else(|| {
                    PinError::damaged(line, format!("`[[{name}]]` is no table of a pin file"))
                })?;
                self.entries.items.push(item(kind, table, targets)?);
            }
        }
        Ok(())
    }

    fn add_type(&mut self, table: &mut Table<'a>, targets: TargetSet) -> Result<(), PinError> {
        let line = table.line;
        let id = table.text("id")?;
        let identifiers = strings(table, "names")?;
        let mut names = if table.has("found-as") { strings(table, "found-as")? } else { identifiers.clone() };
        if !names.is_empty() {
            let path = unescaped(id).ok_or_else(|| malformed(line, "id"))?;
            let mut item = Item::new(ItemKind::Type, names.remove(0), Body::Type(blank(LayoutKind::Void)));
            item.declaration = Declaration::plain(path.clone());
            item.path = if self.is_own { item.name.clone() } else { path };
            item.other_names = names;
            item.is_of_c_library = table.flag("c-library")?;
            self.entries.items.push(ItemEntry { line, targets, item, node: Some(Node::Defined(id)) });
        }
        let node = if table.has("type") { type_of(table)? } else { definition(table)? };
        self.entries.definitions.push(Definition { line, id, targets, identifiers, node, extent: None });
        Ok(())
    }

    fn on(&self, target: &'static Target) -> Result<PinnedTarget, PinError> {
        let mut c = build::interface(&self.entries, target)?;
        let settings = self.settings.iter().find(|(targets, ..)| targets.contains(target));
        let (rules, mut absent) = match settings {
            Some((_, rules, absent)) => (rules.clone(), absent.clone()),
            None => (Rules::default(), Some(AbsentNames::default())),
        };
        for (_, names) in self.absent.iter().filter(|(targets, _)| targets.contains(target)) {
            if let Some(all) = &mut absent {
                all.types.extend_from_slice(&names.types);
                all.values.extend_from_slice(&names.values);
            }
        }
        c.absent = absent;
        let options = self.options.iter().filter(|(targets, ..)| targets.contains(target));
        let options = options.map(|(_, name, is_set)| (name.clone(), *is_set)).collect();
        let features = self.features.iter().filter(|(targets, _)| targets.contains(target));
        let own_features = self.is_own.then(|| features.flat_map(|(_, all)| all.clone()).collect());
        Ok(PinnedTarget { options, own_features, ..PinnedTarget::new(target, c, rules) })
    }
}

fn rules(table: &mut Table<'_>) -> Result<Rules, PinError> {
    let exceptions = if table.has("rules") { table.tables("rules")? } else { Vec::new() };
    let accepted = if table.has("accepted") { table.tables("accepted")? } else { Vec::new() };
    Ok(Rules {
        accepted: accepted.into_iter().map(accepted_finding).collect::<Result<_, _>>()?,
        inert_attributes: strings(table, "inert-attributes")?,
        exceptions: exceptions.into_iter().map(rule).collect::<Result<_, _>>()?,
        growable: strings(table, "growable")?,
        prefixes: strings(table, "prefixes")?,
        names: strings(table, "types")?,
        all: table.flag("all")?,
        strict: table.flag("strict")?,
        deny_unmatched: table.flag("deny-unmatched")?,
    })
}

fn accepted_finding(mut table: Table<'_>) -> Result<Accepted, PinError> {
    let [item, kind, member, cause, rust, c] =
        ["item", "kind", "member", "cause", "rust", "c"].map(|key| string(&mut table, key));
    let accepted = Accepted { item: item?, kind: kind?, member: member?, cause: cause?, rust: rust?, c: c? };
    table.finish().map(|()| accepted)
}

fn rule(mut table: Table<'_>) -> Result<Rule, PinError> {
    let line = table.line;
    let action = if table.has("skip") {
        Action::Skip(string(&mut table, "reason")?)
    } else if table.has("rename") {
        Action::Rename(string(&mut table, "to")?)
    } else {
        let plain = [Action::Opaque, Action::CIsPrefix, Action::RustIsPrefix];
        plain.into_iter().find(|action| table.has(action.name())).ok_or_else(|| malformed(line, "rules"))?
    };
    let subject = string(&mut table, action.name())?;
    let rule = Rule::new(&subject, action).map_err(|cause| PinError::damaged(line, cause))?;
    let is_shared = table.flag("shared")?;
    table.finish().map(|()| Rule { is_shared, ..rule })
}

/// What the settings say of the names that the file does not mention.
fn other_names(table: &mut Table<'_>) -> Result<Option<AbsentNames>, PinError> {
    let line = table.line_of("other-names");
    match table.optional_text("other-names")? {
        None => Ok(Some(AbsentNames::default())),
        Some("absent") => Ok(Some(AbsentNames { all_others: true, ..AbsentNames::default() })),
        Some("ignored") => Ok(None),
        Some(_) => Err(PinError::damaged(line, "`other-names` must be \"absent\" or \"ignored\"")),
    }
}

/// A `[[type]]` that has a `kind`.
fn definition<'a>(table: &mut Table<'a>) -> Result<Node<'a>, PinError> {
    let line = table.line_of("kind");
    let word = table.text("kind")?;
    if let Some((_, kind)) = WITHOUT_LAYOUT.into_iter().find(|(own, _)| *own == word) {
        let reason = optional_string(table, "reason")?.unwrap_or_default();
        return Ok(Node::bare(LayoutKind::Unknown(Unresolved::new(kind, reason))));
    }
    let extent = (Size::from_bytes(table.number("size")?), table.align()?);
    if word == "enum" {
        let is_signed = table.flag("signed")?;
        let line = table.line_of("values");
        let variant = |text: &str| {
            let (name, value) = text.split_once(" = ")?;
            let (number, radix) = read_number(value, 16, true)?;
            Some(Variant { name: unescaped(name)?, value: number.bits() as i128, radix })
        };
        let variants = table.texts("values")?.into_iter().map(variant).collect::<Option<_>>();
        let variants = variants.ok_or_else(|| malformed(line, "values"))?;
        return Ok(Node::leaf(extent, LayoutKind::Enum { is_signed, variants }));
    }
    let (_, grouping) =
        GROUPINGS.into_iter().find(|(own, _)| *own == word).ok_or_else(|| malformed(line, "kind"))?;
    let asks_alignment = table.flag("aligned")?;
    let is_class = table.flag("class")?;
    Ok(Node::Record {
        grouping,
        extent,
        asks_alignment,
        is_class,
        fields: fields_of(table, read_type, unescaped)?,
    })
}

/// A function, a static, a constant or an alias.
fn item<'a>(kind: ItemKind, table: &mut Table<'a>, targets: TargetSet) -> Result<ItemEntry<'a>, PinError> {
    let line = table.line;
    let name = string(table, "name")?;
    let layout = blank(LayoutKind::Void);
    let node = (kind != ItemKind::Constant).then(|| type_of(table)).transpose()?;
    let body = match kind {
        ItemKind::Function => Body::Function { layout, linkage: linkage(table)? },
        ItemKind::Static => Body::Static {
            layout,
            linkage: linkage(table)?,
            is_mutable: table.flag("mutable")?,
            is_thread_local: table.flag("thread-local")?,
        },
        ItemKind::Constant if table.has("run-time") => Body::RunTime(string(table, "run-time")?),
        ItemKind::Constant if table.has("unresolved") => {
            Body::Unresolved(Unresolved::unknown(string(table, "unresolved")?))
        }
        ItemKind::Constant => {
            let line = table.line_of("value");
            Body::Constant(read_value(table.text("value")?).ok_or_else(|| malformed(line, "value"))?)
        }
        ItemKind::Type | ItemKind::Alias => Body::Type(layout),
    };
    let mut item = Item::new(kind, name, body);
    if kind == ItemKind::Alias {
        item.path = optional_string(table, "id")?.unwrap_or_else(|| format!("typedef {}", item.name));
    }
    item.type_name = optional_string(table, "read-as")?;
    item.header = optional_string(table, "header")?;
    item.import_module = optional_string(table, "import-module")?;
    item.align = table.has("align").then(|| table.align()).transpose()?;
    item.is_of_c_library = table.flag("c-library")?;
    let text = optional_string(table, "c")?.or(optional_string(table, "rust")?);
    item.declaration = Declaration::plain(text.unwrap_or_else(|| item.path.clone()));
    item.declaration.parameters.extend(strings(table, "parameters")?.into_iter().map(|name| (name, 0..0)));
    Ok(ItemEntry { line, targets, item, node })
}

/// An empty symbol stands for the one that the target gives the item's name.
fn linkage(table: &mut Table<'_>) -> Result<Linkage, PinError> {
    if table.flag("internal")? {
        return Ok(Linkage::Internal);
    }
    Ok(Linkage::Import(optional_string(table, "symbol")?.unwrap_or_default()))
}

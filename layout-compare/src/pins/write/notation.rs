//! Forms and values, as `pins::notation` reads them.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use layout_check::derived::mix;

use crate::pins::SCALARS;
use crate::pins::notation::GROUPINGS;
use layout_model::interface::{FormId, FormKind, Interface, Part, Value};
use layout_model::limits::C_NESTING;

/// A longer form is written once, in an entry of its own.
const LONGEST_IN_PLACE: usize = 200;

/// Text with `%XX` for what a pin file's strings cannot hold, and for each of `also`.
pub(super) fn escaped(text: &[u8], also: &str) -> String {
    let mut out = String::new();
    for &byte in text {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\' | b'%') && !also.as_bytes().contains(&byte) => {
                out.push(byte.into())
            }
            _ => drop(write!(out, "%{byte:02X}")),
        }
    }
    out
}

/// Text as one word. `-` is the empty one.
fn word(text: &str) -> String {
    if text.is_empty() { "-".into() } else { escaped(text.as_bytes(), " -{}") }
}

pub(super) struct Writer<'a> {
    interface: &'a Interface,
    written: HashMap<FormId, String>,
    ids: HashSet<String>,
    /// The named forms that have been referred to, and wait to be written.
    pending: Vec<(String, FormId)>,
    /// Each one's id, names and text.
    entries: Vec<(String, &'a [String], String)>,
}

impl<'a> Writer<'a> {
    pub fn new(interface: &'a Interface) -> Self {
        Self {
            interface,
            written: HashMap::new(),
            ids: HashSet::new(),
            pending: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// The entries that the forms so far refer to.
    pub fn finish(mut self) -> Vec<(String, &'a [String], String)> {
        while let Some((id, form)) = self.pending.pop() {
            let text = self.whole(form, 0);
            self.entries.push((id, &self.interface[form].names, text));
        }
        self.entries
    }

    pub fn form(&mut self, form: FormId, depth: usize) -> String {
        if let Some(known) = self.written.get(&form) {
            return known.clone();
        }
        if depth > C_NESTING {
            return format!("unknown {}", word(&format!("it nests more than {C_NESTING} types deep")));
        }
        let text = if let Some(name) = self.interface[form].names.first() {
            let mut id = word(name);
            while !self.ids.insert(id.clone()) {
                id = format!("{}~{}", word(name), self.ids.len());
            }
            self.pending.push((id.clone(), form));
            format!("@{id}")
        } else {
            let text = self.whole(form, depth + 1);
            let id = format!("~{:016x}", text.bytes().fold(0, |hash, byte| mix(hash, byte.into())));
            if text.len() > LONGEST_IN_PLACE && self.ids.insert(id.clone()) {
                self.entries.push((id.clone(), &[], text.clone()));
            }
            if text.len() > LONGEST_IN_PLACE { format!("@{id}") } else { text }
        };
        self.written.insert(form, text.clone());
        text
    }

    fn whole(&mut self, id: FormId, depth: usize) -> String {
        let form = &self.interface[id];
        let sized = |name: &str| match form.align == form.size {
            true => format!("{name}{}", form.size * 8),
            false => format!("{name}{}/{}", form.size * 8, form.align),
        };
        match &form.kind {
            FormKind::Void | FormKind::Never => "void".into(),
            FormKind::Scalar(kind) => {
                sized(SCALARS.iter().find(|(_, own)| own == kind).map_or("opaque", |(name, _)| name))
            }
            FormKind::Pointer { to, is_const } => {
                format!("{} {}{}", sized("ptr"), if *is_const { "const " } else { "" }, self.form(*to, depth))
            }
            FormKind::Array { element, len } => {
                format!("array {len} {} {}", form.align, self.form(*element, depth))
            }
            FormKind::Enum { is_signed, variants } => {
                let variants: String =
                    variants.iter().map(|it| format!("{} {} ", word(&it.name), it.value)).collect();
                format!("enum {} {{ {variants}}}", sized(if *is_signed { "i" } else { "u" }))
            }
            FormKind::Record { grouping, parts } => {
                let part = |part: &Part| {
                    let bits = part
                        .bits
                        .map(|it| format!(":{}:{}", it.offset.get() % 8, it.width))
                        .unwrap_or_default();
                    format!("{} {}{bits} {} ", word(&part.name), part.offset, self.form(part.form, depth))
                };
                let parts: String = parts.iter().map(part).collect();
                let aligned = if form.asks_alignment { "aligned " } else { "" };
                format!(
                    "{} {aligned}{} {} {{ {parts}}}",
                    GROUPINGS[*grouping as usize].0, form.size, form.align
                )
            }
            FormKind::Function(signature) => {
                let mut words = vec!["fn".into(), word(&signature.convention), "(".into()];
                words.extend(signature.parameters.iter().map(|&parameter| self.form(parameter, depth)));
                let marks = [
                    (signature.is_variadic, "..."),
                    (!signature.has_prototype, "?"),
                    (true, ")"),
                    (signature.never_returns, "noreturn"),
                ];
                words.extend(marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark.into()));
                words.push(self.form(signature.result, depth));
                words.join(" ")
            }
            FormKind::Opaque(cause) => {
                format!(
                    "{} {}",
                    if form.doubt().is_some() { "unknown" } else { "incomplete" },
                    word(&cause.reason)
                )
            }
        }
    }
}

pub(super) fn write_value(value: &Value) -> String {
    match value {
        Value::Integer { number, radix } => {
            format!("{}{} {}", if number.is_signed { 'i' } else { 'u' }, number.size * 8, number.show(*radix))
        }
        Value::Float(value, size) => format!("f{} {value:?}", size * 8),
        Value::Text { units, width: 1, .. } => {
            format!("text8 {}", escaped(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>(), ""))
        }
        Value::Text { units, width, .. } => {
            format!(
                "text{} {}",
                width * 8,
                units.iter().map(|unit| format!("{unit:x} ")).collect::<String>().trim_end()
            )
        }
        Value::Bytes(bytes) => format!(
            "bytes {}",
            bytes.iter().map(|byte| format!("{byte:02x} ")).collect::<String>().trim_end()
        ),
    }
}

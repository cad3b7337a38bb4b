//! Attributes and pragmas that clang ignored, and that the platform's compiler may obey.

use std::collections::BTreeMap;

use layout_core::Target;
use rustc_hash::FxHashMap;

use super::clang::{Cursor, Diagnostic, File, Unit};

/// The warnings that say so.
pub const FLAGS: [&str; 4] =
    ["-Wunknown-attributes", "-Wignored-attributes", "-Wunknown-pragmas", "-Wignored-pragmas"];

/// Attributes of other compilers that are known to move no byte.
const HARMLESS: [&str; 11] = [
    "access",
    "counted_by",
    "designated_init",
    "dllexport",
    "dllimport",
    "nonstring",
    "stdcall",
    "cdecl",
    "fastcall",
    "strict_flex_array",
    "warn_if_not_aligned",
];

const BYTE_ORDER: &str = "scalar_storage_order";

/// What to do about a declaration.
pub enum Verdict {
    /// clang has not heard of an attribute, and said this.
    Unknown(String),
    /// It knows the attribute, and that has no effect there.
    Ignored(String),
    Refuse(String),
}

pub struct Ignored<'u> {
    unit: &'u Unit,
    /// `big` or `little`, whichever the target is not.
    other_order: &'static str,
    /// clang's words for each attribute, by its offset.
    attributes: FxHashMap<File<'u>, BTreeMap<usize, Diagnostic<'u>>>,
    /// Whether each `#pragma scalar_storage_order` reverses the bytes.
    orders: FxHashMap<File<'u>, BTreeMap<usize, bool>>,
    /// For the pragmas, which belong to no one type.
    pub warnings: Vec<String>,
}

impl<'u> Ignored<'u> {
    pub fn of(unit: &'u Unit, target: &Target) -> Self {
        let other_order =
            if target.cfg().any(|it| it == ("target_endian", Some("big"))) { "little" } else { "big" };
        let (attributes, orders, warnings) = Default::default();
        let mut this = Self { unit, other_order, attributes, orders, warnings };
        for diagnostic in unit.diagnostics().into_iter().filter(|it| FLAGS.contains(&it.flag.as_str())) {
            let Some(spot) = diagnostic.spot else { continue };
            if diagnostic.flag.ends_with("attributes") {
                if !HARMLESS.iter().any(|name| names(&diagnostic, name)) {
                    this.attributes.entry(spot.file).or_default().insert(spot.offset, diagnostic);
                }
                continue;
            }
            let rest = unit.text(spot.file).get(spot.offset..).unwrap_or_default();
            let line = String::from_utf8_lossy(rest.split(|&byte| byte == b'\n').next().unwrap_or_default());
            let sets_order = line.contains(BYTE_ORDER);
            if sets_order {
                this.orders.entry(spot.file).or_default().insert(spot.offset, line.contains(other_order));
            }
            // The pragma goes on into other files, where it is not followed.
            if (sets_order && line.contains(other_order)) || diagnostic.message.contains("pragma pack") {
                let place = diagnostic.formatted.split(": warning").next().unwrap_or_default();
                let what = if sets_order { BYTE_ORDER } else { "pack" };
                this.warnings
                    .push(format!("{}: clang ignores this `#pragma {what}`", place.trim_start_matches("./")));
            }
        }
        this
    }

    /// About the declaration of a record, an enum or a typedef.
    pub fn verdicts(&self, declaration: Cursor<'u>, has_ms_bit_fields: bool) -> Vec<Verdict> {
        if self.attributes.is_empty() && self.orders.is_empty() {
            return Vec::new();
        }
        let Some((start, end)) = declaration.extent() else { return Vec::new() };
        let text = self.unit.text(start.file);
        // Attributes after the closing brace lie outside the extent.
        let end = if end.file == start.file { end.offset.max(start.offset) } else { start.offset };
        let end = text.iter().skip(end).position(|&byte| byte == b';').map_or(end, |rest| end + rest);
        let reversed = || Verdict::Refuse(format!("GCC obeys its `{BYTE_ORDER}`, which clang ignores"));
        let verdict = |diagnostic: &Diagnostic<'_>| {
            if names(diagnostic, BYTE_ORDER) {
                let written = String::from_utf8_lossy(text.get(start.offset..end).unwrap_or_default());
                let is_native = written.contains("-endian\"")
                    && !written.contains(&format!("{}-endian", self.other_order));
                (!is_native).then(reversed)
            } else if names(diagnostic, "gcc_struct") {
                let reason =
                    "GCC obeys its `gcc_struct`, which this libclang ignores; install libclang 22 or later";
                has_ms_bit_fields.then(|| Verdict::Refuse(reason.into()))
            } else {
                let said = diagnostic.formatted.trim_start_matches("./").replacen("warning: ", "", 1);
                Some(if diagnostic.flag == FLAGS[0] {
                    Verdict::Unknown(said)
                } else {
                    Verdict::Ignored(said)
                })
            }
        };
        let within =
            self.attributes.get(&start.file).into_iter().flat_map(|all| all.range(start.offset..=end));
        let order = self.orders.get(&start.file).and_then(|all| all.range(..start.offset).next_back());
        let by_pragma =
            order.filter(|(_, is_reversed)| **is_reversed && !declaration.ty().fields().is_empty());
        within
            .filter_map(|(_, diagnostic)| verdict(diagnostic))
            .chain(by_pragma.map(|_| reversed()))
            .collect()
    }
}

/// Whether it is about this attribute, however that is spelt: `__packed__`, `gnu::packed`.
fn names(diagnostic: &Diagnostic<'_>, attribute: &str) -> bool {
    let quoted = diagnostic.message.split('\'').nth(1).unwrap_or_default();
    quoted.rsplit("::").next().is_some_and(|name| name.trim_matches('_') == attribute)
}

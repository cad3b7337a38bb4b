//! Tables of small cases, each with all that a report must say of it.
//!
//! A line that starts with `==` starts a section, and has the arguments of the one run that takes all its rows.
//! A row's columns are split at `¦`. Each `@` becomes the row's number, by which its items are known in the report,
//! and `⏎` becomes a line break.
//!
//! The column of findings is `ok`, or has `ITEM KIND` for each, with `;` between them. `ITEM` may be left out if
//! it is `it@`. `KIND` is the cause of a mismatch, of a warning with `?`, or of a note with `~`. It may also be
//! `unresolved`, `skipped` or `unmatched`. After `: ` comes a part of that finding's JSON.

use std::collections::BTreeSet;

use serde_json::Value;

pub struct Section {
    pub arguments: String,
    rows: Vec<Vec<String>>,
}

/// No other number in a table has three digits.
fn number(row: usize) -> String {
    (100 + row).to_string()
}

/// The sections of the table at this path under `tests/headers`.
pub fn sections(path: &str) -> Vec<Section> {
    let text =
        std::fs::read_to_string(format!("{}/tests/headers/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut sections = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        if let Some(arguments) = line.strip_prefix("==") {
            sections.push(Section { arguments: arguments.into(), rows: Vec::new() });
            continue;
        }
        let rows = &mut sections.last_mut().unwrap().rows;
        let line = line.replace('@', &number(rows.len())).replace('⏎', "\n");
        rows.push(line.split('¦').map(|column| column.trim().to_owned()).collect());
    }
    sections
}

/// Each finding of a report on one target, as `ITEM KIND` and its JSON.
fn findings(report: &Value) -> Vec<(String, String)> {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let mut all = Vec::new();
    for (key, mark) in [("mismatches", ""), ("warnings", "?"), ("notes", "~")] {
        for found in list(&report[key]) {
            let title =
                format!("{} {}{mark}", found["item"].as_str().unwrap(), found["cause"].as_str().unwrap());
            all.push((title, found.to_string()));
        }
    }
    for kind in report["kinds"].as_object().unwrap().values().chain([report]) {
        for key in ["unresolved", "skipped", "unmatched"] {
            for found in list(&kind[key]) {
                let name = found.as_str().or(found["name"].as_str()).unwrap();
                all.push((format!("{name} {key}"), found.to_string()));
            }
        }
    }
    all
}

impl Section {
    /// The rows' texts in one column, each on a line of its own.
    pub fn column(&self, index: usize) -> String {
        self.rows.iter().filter_map(|row| row.get(index)).map(|text| format!("{text}\n")).collect()
    }

    /// The rows whose findings, in the column at `index`, are not those of `report`.
    pub fn wrong_rows(&self, index: usize, report: &Value) -> String {
        assert!(report["error"].is_null(), "{}: {}", self.arguments, report["error"]);
        let all = findings(report);
        let mut wrong = String::new();
        for (position, row) in self.rows.iter().enumerate() {
            let number = number(position);
            let found: Vec<_> = all.iter().filter(|(title, _)| title.contains(&number)).collect();
            let mut expected = BTreeSet::new();
            let mut lacking = String::new();
            for entry in row[index].split("; ").filter(|entry| *entry != "ok") {
                let (title, part) = entry.split_once(": ").unwrap_or((entry, ""));
                let title =
                    if title.contains(' ') { title.to_owned() } else { format!("it{number} {title}") };
                let namesakes: Vec<_> =
                    found.iter().filter(|(own, _)| *own == title).map(|it| &it.1).collect();
                if !namesakes.is_empty() && !namesakes.iter().any(|json| json.contains(part)) {
                    lacking += &format!("  no {part} in {namesakes:?}\n");
                }
                expected.insert(title);
            }
            let titles: BTreeSet<_> = found.iter().map(|(title, _)| title.clone()).collect();
            if titles != expected || !lacking.is_empty() {
                wrong += &format!("{}\n  found {titles:?}\n{lacking}", row.join(" ¦ "));
            }
        }
        wrong
    }
}

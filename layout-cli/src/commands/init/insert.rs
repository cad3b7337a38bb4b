//! Adds the settings to a manifest, and changes no byte that was there.

use anyhow::{Context, Result, ensure};
use toml_edit::{Document, DocumentMut, InlineTable, Item};

const KEYS: [&str; 3] = ["package", "metadata", "target-layout"];

/// How wide a list may be on one line.
const WIDEST_LIST: usize = 80;

/// Only the new part is printed: toml_edit would change the line endings of the rest.
pub fn with_settings(manifest: &str, settings: InlineTable) -> Result<String> {
    let document = Document::parse(manifest)?;
    let package = document.get(KEYS[0]).context("it has no `[package]`")?;
    let (deepest, missing) = package.get(KEYS[1]).map_or((package, &KEYS[1..]), |it| (it, &KEYS[2..]));
    ensure!(deepest.is_table_like(), "`package.metadata` is no table, so it cannot hold the settings");
    let path = missing.join(".");
    let text = match deepest.as_inline_table().and_then(|table| Some((table, table.span()?))) {
        // No header can add to an inline table.
        Some((table, span)) if !table.is_dotted() => {
            let (before, after) = manifest.split_at(span.start + "{".len());
            format!("{before} {path} = {settings}{}{after}", if table.is_empty() { " " } else { "," })
        }
        _ => {
            let gap = if manifest.ends_with('\n') { "\n" } else { "\n\n" };
            let section = format!("{gap}[{}]\n{}", KEYS.join("."), as_lines(settings));
            let newline = if manifest.contains("\r\n") { "\r\n" } else { "\n" };
            format!("{manifest}{}", section.replace('\n', newline))
        }
    };
    Document::parse(&*text).context("the settings do not fit this `[package]`; add them by hand")?;
    Ok(text)
}

fn as_lines(settings: InlineTable) -> String {
    let mut table = settings.into_table();
    let lists = table.iter_mut().filter_map(|(_, item)| Item::as_array_mut(item));
    for list in lists.filter(|list| list.to_string().len() > WIDEST_LIST) {
        list.iter_mut().for_each(|value| value.decor_mut().set_prefix("\n    "));
        list.set_trailing("\n");
        list.set_trailing_comma(true);
    }
    DocumentMut::from(table).to_string()
}

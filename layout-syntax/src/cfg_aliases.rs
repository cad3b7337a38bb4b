//! The options that a build script declares with `cfg_aliases!`, which say for themselves what they mean.

use layout_core::TargetSet;

use crate::fact::Fact;
use crate::files::Files;
use crate::grammar::cfg::{self, Truth};
use crate::grammar::items::{self, Declared, ItemKind};
use crate::tokens::{Cursor, Delimiter, SyntaxError};

/// Each such option of the script with this text, and the targets that get it. `is_set` is asked
/// about features and the other options that are the same for every target.
pub fn cfg_aliases(
    script: &str,
    is_set: impl Fn(&str, Option<&str>) -> Fact<bool>,
) -> Vec<(String, TargetSet)> {
    let files = Files::default();
    let mut found = Vec::<(String, TargetSet)>::new();
    let Some(Ok(tokens)) = script.contains("cfg_aliases").then(|| files.lex_argument(script)) else {
        return found;
    };
    for mut entry in calls_in_main(tokens.cursor(), &files).into_iter().flat_map(Cursor::split_commas) {
        let (Some(name), true, Some(predicate)) =
            (entry.word(), entry.eat(b':'), entry.group(Delimiter::Brace))
        else {
            continue;
        };
        let truth = cfg::evaluate::<SyntaxError>(predicate, &files.symbols, &mut |option, value| {
            let text = files.symbols.text(option);
            let earlier =
                found.iter().find(|(own, _)| **own == *text && value.is_none()).map(|(_, targets)| *targets);
            Ok(match earlier.or_else(|| files.options.targets(&text, value)) {
                Some(targets) => Truth::on(targets),
                None => match cfg::is_neutral(&text).then(|| is_set(&text, value)) {
                    Some(Fact::Known(is_set)) => Truth::everywhere(is_set),
                    _ => Truth::assumed(option, false),
                },
            })
        });
        let name = files.symbols.text(name);
        // The script may set it in other ways too.
        let is_only_alias = !script.contains(&format!("rustc-cfg={name}"));
        found.extend(
            truth
                .ok()
                .filter(|truth| is_only_alias && truth.surely == truth.maybe)
                .map(|truth| (name.to_string(), truth.holds)),
        );
    }
    found
}

/// The input of each call that `main` makes before it does anything else, and so whatever the target.
fn calls_in_main<'a>(mut script: Cursor<'a>, files: &Files) -> Vec<Cursor<'a>> {
    let mut calls = Vec::new();
    let is = |symbol, text: &str| *files.symbols.text(symbol) == *text;
    items::inner_attributes(&mut script);
    while !script.is_empty() {
        let Ok(ItemKind::Named(Declared::Function, name, mut rest)) =
            items::item(&mut script, &mut Vec::new()).map(|item| item.kind)
        else {
            continue;
        };
        while is(name, "main") && !rest.is_empty() {
            let Some(mut body) = rest.group(Delimiter::Brace) else {
                rest.bump();
                continue;
            };
            let mut attributes = Vec::new();
            while let Ok(item) = items::item(&mut body, &mut attributes) {
                if let ItemKind::MacroCall(path, input) = item.kind
                    && attributes.is_empty()
                    && path.segments.last().is_some_and(|last| is(last.name, "cfg_aliases"))
                {
                    calls.push(input);
                }
                attributes.clear();
            }
        }
    }
    calls
}

#[cfg(test)]
mod tests {
    use layout_core::Target;

    #[test]
    fn only_what_is_sure_is_known() {
        let script = r#"fn main() {
            println!("cargo::rustc-cfg=twice");
            cfg_aliases::cfg_aliases! {
                mac: { target_os = "macos" }, rich: { all(any(mac, windows), feature = "on") },
                vague: { any(unix, tokio_unstable) }, twice: { unix },
            }
            if probe() { cfg_aliases! { late: { unix } } }
        }"#;
        let found = super::cfg_aliases(script, |_, value| super::Fact::Known(value == Some("on")));
        let has = |triple| {
            found
                .iter()
                .map(|(name, on)| (name.as_str(), on.contains(Target::find(triple).unwrap())))
                .collect::<Vec<_>>()
        };
        assert_eq!(has("i686-pc-windows-gnu"), [("mac", false), ("rich", true)]);
        assert_eq!(has("i686-unknown-linux-gnu"), [("mac", false), ("rich", false)]);
    }
}

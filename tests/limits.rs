//! The manual states every limit, with its value.

use std::path::Path;

/// `4_096` or `256 << 20`, as the manual writes it.
fn spelt(expression: &str) -> String {
    let number = |text: &str| text.trim().replace('_', "").parse::<u64>().unwrap();
    let value = expression
        .split_once("<<")
        .map_or_else(|| number(expression), |(value, shift)| number(value) << number(shift));
    let digits: Vec<char> = value.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

#[test]
fn the_manual_lists_each_limit() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = std::fs::read_to_string(package.join("docs/limits.md")).unwrap();
    let mut count = 0;
    for member in std::fs::read_dir(package).unwrap() {
        let Ok(source) = std::fs::read_to_string(member.unwrap().path().join("src/limits.rs")) else {
            continue;
        };
        for constant in source.lines().filter_map(|line| line.strip_prefix("pub const ")?.strip_suffix(';')) {
            let name = constant.split(':').next().unwrap();
            let value = constant.split_once(" = ").unwrap().1;
            let row_end = format!("| {} | `{name}` |", spelt(value));
            assert!(manual.contains(&row_end), "docs/limits.md lacks a row that ends in {row_end}");
            count += 1;
        }
    }
    assert_eq!(count, manual.lines().filter(|line| line.starts_with('|') && line.ends_with("` |")).count());
}

use crate::program::{Dir, Run};

/// The text of each fenced block in this language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn each_example_in_the_manual_is_what_the_program_prints() {
    let path = testkit::process::workspace_root().join("docs/command-line.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let dump = [&7u32.to_be_bytes()[..], &[0; 4], &1_700_000_000u64.to_be_bytes(), &[1; 8]].concat();
    let dir = Dir::with("packet.rs", blocks(&page, "rust").next().unwrap()).and("dump.bin", dump);
    let examples: Vec<_> = blocks(&page, "console").map(|block| block.split_once('\n').unwrap()).collect();
    assert!(!examples.is_empty());
    for (command, printed) in examples {
        let Run { stdout, stderr, .. } = dir.run(command.strip_prefix("$ target-layout ").unwrap());
        assert_eq!((stdout + &stderr).trim_end(), printed.trim_end(), "{command}");
    }
}

//! Runs each benchmark beside its peer and prints a Markdown table. `docs/performance.md` has the method.
//!
//! `cargo run --release --manifest-path benches/Cargo.toml -- [ROW…]`

mod bindings;
mod measure;
mod rows;
mod scratch;
mod structs;
mod table;

use std::process::ExitCode;

use anyhow::{Result, ensure};

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, command @ ..] = arguments.as_slice()
        && flag == measure::STOPWATCH_FLAG
    {
        return measure::be_the_stopwatch(command);
    }
    // `derive` selects `derive-bare`, `derive-pins` and so on.
    let selects = |word: &str, name: &str| {
        name.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    for word in &arguments {
        let names: Vec<_> = rows::ALL.iter().map(|(name, _)| *name).collect();
        ensure!(
            names.iter().any(|name| selects(word, name)),
            "no row is called `{word}`; there are {}",
            names.join(", ")
        );
    }
    println!("{}\n\n{}", table::machine(), table::HEADER);
    let mut status = ExitCode::SUCCESS;
    for (name, run) in rows::ALL {
        if arguments.is_empty() || arguments.iter().any(|word| selects(word, name)) {
            match run() {
                Ok(lines) => lines.iter().for_each(|line| println!("| `{name}` | {line} |")),
                Err(error) => {
                    eprintln!("error: {name}: {error:#}");
                    status = ExitCode::FAILURE;
                }
            }
        }
    }
    Ok(status)
}

//! The same program, as `cargo target-layout`.

fn main() -> std::process::ExitCode {
    // Cargo repeats the subcommand's name as the first argument.
    let arguments = std::env::args_os().enumerate();
    layout_cli::main(arguments.filter(|(index, it)| *index != 1 || it != "target-layout").map(|(_, it)| it))
}

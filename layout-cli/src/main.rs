//! The `target-layout` program.

fn main() -> std::process::ExitCode {
    layout_cli::main(std::env::args_os())
}

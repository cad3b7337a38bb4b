//! What a user says about how to read Rust source.

use crate::limits::BUILD_SCRIPT_SECONDS;

/// What cargo and a build script would tell rustc.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Rust source")]
pub struct RustOptions {
    /// Cargo features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    pub features: Vec<String>,
    /// Turn on every cargo feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the `default` feature off
    #[arg(long)]
    pub no_default_features: bool,
    /// Set a `cfg` option, as a build script would; `not(NAME)` says that it is off
    #[arg(long, value_name = "NAME[=\"VALUE\"]")]
    pub cfg: Vec<String>,
    /// Give `env!` a value, such as OUT_DIR=target/generated
    #[arg(long, value_name = "NAME=VALUE")]
    pub env: Vec<String>,
    #[command(flatten)]
    pub cargo: CargoOptions,
}

/// What may be run and downloaded. No file can set these, since the file may be a stranger's.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct CargoOptions {
    /// Build and run build scripts, for their `cfg`s, variables and OUT_DIR. This runs the crate's code
    #[arg(long)]
    pub run_build_scripts: bool,
    #[arg(
        long,
        value_name = "SECONDS",
        requires = "run_build_scripts",
        help = format!("Stop a build script after this long [default: {BUILD_SCRIPT_SECONDS}]")
    )]
    pub build_script_timeout: Option<u64>,
    /// Fail if Cargo.lock is missing or out of date
    #[arg(long)]
    pub locked: bool,
    /// Download nothing
    #[arg(long)]
    pub offline: bool,
}

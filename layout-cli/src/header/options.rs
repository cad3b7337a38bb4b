//! What a user says about how to read headers.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "C headers")]
pub struct HeaderOptions {
    /// Look for included headers in this directory; repeat for several
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,

    /// Define a C macro; repeat for several
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,

    /// The root of the target's system headers. Only this machine's own target has some by default
    #[arg(long, value_name = "DIR")]
    pub sysroot: Option<PathBuf>,

    /// More arguments for clang
    #[arg(last = true, value_name = "CLANG_ARGS")]
    pub clang_args: Vec<String>,
}

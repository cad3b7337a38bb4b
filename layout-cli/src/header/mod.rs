//! C headers as a catalog of layouts. Every number is libclang's; none comes from our engine.

mod clang;
mod convert;
mod declarations;
mod each_target;
mod invocation;
mod library;
mod offsets;
mod old_clang;
mod system_headers;

use std::path::PathBuf;

use anyhow::Result;
use layout_core::Target;
use layout_model::Catalog;

use self::clang::Unit;
use self::convert::Converter;
use self::declarations::Declarations;
pub use self::declarations::Selection;
pub use self::each_target::each_target;
use self::invocation::Invocation;
use self::offsets::Offsets;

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

/// The structs, unions and enums of these headers, or the types with these tags or typedefs.
///
/// A header that is no file is looked for as `#include <…>` would. Any thread may call this.
pub fn catalog(
    headers: &[PathBuf],
    target: &'static Target,
    options: &HeaderOptions,
    names: &[String],
) -> Result<Catalog> {
    let selection = match names {
        [] => Selection::Own { typedefs: false },
        names => Selection::Named { names, prefixes: &[] },
    };
    Parsed::new(headers, target, options)?.catalog(&selection, false)
}

/// The version of the libclang in use, such as `22.1.8`.
pub fn clang_version() -> Result<&'static str> {
    Ok(&library::load()?.version)
}

/// Headers that clang has read without error for one target. It stays on the thread that made it.
pub struct Parsed {
    invocation: Invocation,
    unit: Unit,
}

impl Parsed {
    pub fn new(headers: &[PathBuf], target: &'static Target, options: &HeaderOptions) -> Result<Self> {
        let invocation = Invocation::new(library::load()?, headers, target, options)?;
        Ok(Self { unit: invocation.parse("")?, invocation })
    }

    /// Lays out the selected types only. With `nested`, the named types that they hold are listed too.
    pub fn catalog(&self, selection: &Selection<'_>, nested: bool) -> Result<Catalog> {
        let declarations = Declarations::of(&self.unit, &self.invocation);
        let chosen = declarations.select(selection)?;
        let doubts = old_clang::Doubts::new(&self.invocation)?;
        let mut offsets = Offsets::default();
        loop {
            let mut converter = Converter::new(&self.invocation, &declarations, &doubts, &mut offsets);
            let entries = converter.entries(&chosen, nested);
            if !offsets.settle(&self.invocation)? {
                return Ok(Catalog { entries, warnings: doubts.warning.into_iter().collect() });
            }
        }
    }
}

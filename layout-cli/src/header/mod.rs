//! C headers as a catalog of layouts. Every number is libclang's; none comes from our engine.

mod clang;
mod convert;
mod declarations;
mod each_target;
mod forms;
mod ignored;
mod interface;
mod invocation;
mod leaves;
mod library;
mod literals;
mod names;
mod offsets;
mod old_clang;
mod options;
mod pack_macros;
mod pkg_config;
mod platform;
mod probes;
mod reliability;
mod search_path;
mod system;
mod system_choice;
mod unlike_gcc;

use std::path::PathBuf;

use anyhow::Result;
use layout_core::Target;
use layout_model::Catalog;

use self::clang::Unit;
pub use self::convert::declarator;
use self::convert::{Converter, unknown};
use self::declarations::Declarations;
pub use self::declarations::Selection;
pub use self::each_target::each_target;
use self::ignored::Ignored;
pub use self::interface::{Hint, Sought};
use self::invocation::Invocation;
use self::offsets::Offsets;
pub use self::options::HeaderOptions;
pub use self::platform::CPP_EXTENSIONS;
use self::platform::Compiler;
use self::reliability::Reliability;
pub use self::system::is_c_library_header;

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
        let mut invocation = Invocation::new(library::load()?, headers, target, options)?;
        Ok(Self { unit: invocation.parse_headers()?, invocation })
    }

    /// Lays out the selected types only. With `nested`, the named types that they hold are listed too.
    pub fn catalog(&self, selection: &Selection<'_>, nested: bool) -> Result<Catalog> {
        let mut catalog = self.as_clang_reads(selection, nested)?;
        self.invocation.note_system_headers(&self.unit, &mut catalog);
        let compiler = Compiler::of(self.invocation.target);
        let replacements =
            if compiler == Compiler::Other { Vec::new() } else { pack_macros::as_gcc_reads(&self.unit) };
        if replacements.is_empty() {
            return Ok(catalog);
        }
        let invocation = self.invocation.replacing(replacements);
        // Headers that assert their own layouts may compile in one way only.
        let gccs =
            invocation.parse("").and_then(|unit| Self { invocation, unit }.as_clang_reads(selection, nested));
        let Ok(gccs) = gccs else {
            catalog
                .warnings
                .push("the headers need a macro in `#pragma pack` expanded, which GCC does not do".into());
            return Ok(catalog);
        };
        for entry in pack_macros::changed(&mut catalog.entries, &gccs.entries) {
            // Elsewhere the library may well be built with clang.
            if compiler == Compiler::MingwGcc {
                entry.layout = Err(unknown(pack_macros::CAUSE.into()));
            } else {
                catalog.warnings.push(format!("`{}` has clang's layout; {}", entry.path, pack_macros::CAUSE));
            }
        }
        Ok(catalog)
    }

    fn as_clang_reads(&self, selection: &Selection<'_>, nested: bool) -> Result<Catalog> {
        let (entries, warnings) = self.converted(|declarations, converter, _| {
            Ok(converter.entries(&declarations.select(selection)?, nested))
        })?;
        Ok(Catalog { entries, warnings, ..Catalog::default() })
    }

    /// Runs `read` until it has had every offset that it needs. Gives the warnings too. The last
    /// argument only says that these headers outlive the rest.
    fn converted<'p, T>(
        &'p self,
        read: impl for<'u> Fn(&'u Declarations<'u>, &mut Converter<'u>, &'u &'p ()) -> Result<T>,
    ) -> Result<(T, Vec<String>)> {
        let declarations = Declarations::of(&self.unit, &self.invocation);
        let doubts = old_clang::Doubts::new(&self.invocation)?;
        let ignored = Ignored::of(&self.unit, self.invocation.target);
        let mut offsets = Offsets::default();
        loop {
            let reliability = Reliability::new(&self.invocation, &doubts, &ignored);
            let mut converter = Converter::new(&declarations, reliability, &mut offsets);
            let found = read(&declarations, &mut converter, &&())?;
            let warnings = converter.into_warnings();
            if !offsets.settle(&self.invocation)? {
                return Ok((found, warnings));
            }
        }
    }
}

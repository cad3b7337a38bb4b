//! C headers as an interface. Every number is libclang's; none comes from our engine.

mod call_flags;
mod clang;
mod configured;
mod convert;
mod declarations;
mod expansions;
mod ignored;
mod interface;
mod invocation;
mod leaves;
mod library;
mod literals;
mod names;
mod offsets;
mod old_clang;
mod old_macros;
mod options;
mod pack_macros;
mod pkg_config;
mod platform;
mod pointees;
mod probes;
mod reliability;
mod scalars;
mod search_path;
mod spelling;
mod system;
mod system_choice;
mod unlike_gcc;
mod values;

use std::path::PathBuf;

use anyhow::Result;
use layout_core::Target;
use layout_model::{Body, Interface, Layout, Unresolved};

use self::clang::Unit;
use self::convert::Converter;
use self::declarations::Declarations;
pub use self::declarations::Selection;
use self::ignored::Ignored;
pub use self::interface::Sought;
use self::invocation::Invocation;
use self::offsets::Offsets;
pub use self::options::HeaderOptions;
pub use self::pkg_config::{installed_libraries, library_directories};
pub use self::platform::CPP_EXTENSIONS;
use self::platform::Compiler;
use self::reliability::Reliability;
pub use self::search_path::holds_c_library;
pub use self::system::{bindgen_variable, is_c_library_header, is_multiarch};

/// The structs, unions and enums of these headers, or the types with these tags or typedefs.
///
/// A header that is no file is looked for as `#include <…>` would. Any thread may call this.
pub fn types(
    headers: &[PathBuf],
    target: &'static Target,
    options: &HeaderOptions,
    names: &[String],
) -> Result<Interface> {
    let selection = match names {
        [] => Selection::Own,
        names => Selection::Named { names, prefixes: &[] },
    };
    Parsed::new(headers, target, options)?.types(&selection, false)
}

/// The directories where this machine's C compiler looks for a library's headers.
pub fn system_directories(host: &Target) -> Vec<PathBuf> {
    let lists = crate::tool::original_environment()
        .iter()
        .filter(|(name, _)| crate::tool::INCLUDE_VARIABLES.contains(name));
    let given = lists.flat_map(|(_, list)| list.iter().flat_map(std::env::split_paths));
    let sdk = system::CLibrary::of_host(host).into_iter().flat_map(|sdk| sdk.directories);
    let multiarch = format!("/usr/include/{}", host.triple().replace("-unknown", "").replace("i686", "i386"));
    let usual = ["/usr/local/include", &multiarch, "/usr/include"].map(PathBuf::from);
    given.chain(sdk).chain(usual).filter(|directory| directory.is_dir()).collect()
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
    pub fn types(&self, selection: &Selection<'_>, nested: bool) -> Result<Interface> {
        self.with_doubts(self.types_as_clang_reads(selection, nested)?, selection, nested)
    }

    /// The files that were read, each with whether it is one of the system's.
    pub fn files(&self) -> Vec<(PathBuf, bool)> {
        let included = self.unit.includes().into_iter().filter(|&(_, depth)| depth > 0);
        included.map(|(file, _)| (file.name().into(), self.unit.is_system_header(file))).collect()
    }

    fn types_as_clang_reads(&self, selection: &Selection<'_>, nested: bool) -> Result<Interface> {
        let (items, warnings) = self.converted(|declarations, converter, _| {
            Ok(converter.items(&declarations.select(selection)?, nested))
        })?;
        Ok(Interface { items, warnings, ..Interface::default() })
    }

    /// Adds what may make the selected types differ in a real build: the C library, and the compiler.
    fn with_doubts(
        &self,
        mut interface: Interface,
        selection: &Selection<'_>,
        nested: bool,
    ) -> Result<Interface> {
        self.invocation.note_system_headers(&self.unit, &mut interface);
        let compiler = Compiler::of(self.invocation.target);
        let replacements =
            if compiler == Compiler::Other { Vec::new() } else { pack_macros::as_gcc_reads(&self.unit) };
        if replacements.is_empty() {
            return Ok(interface);
        }
        let invocation = self.invocation.replacing(replacements);
        // Headers that assert their own layouts may compile in one way only.
        let gccs = invocation
            .parse("")
            .and_then(|unit| Self { invocation, unit }.types_as_clang_reads(selection, nested));
        let Ok(gccs) = gccs else {
            let warning = "the headers need a macro in `#pragma pack` expanded, which GCC does not do";
            interface.warnings.push(warning.into());
            return Ok(interface);
        };
        for item in pack_macros::changed(&mut interface.items, &gccs.items) {
            // Elsewhere the library may well be built with clang.
            if compiler == Compiler::MingwGcc {
                item.body = Body::Type(Layout::unknown(Unresolved::unknown(pack_macros::CAUSE)).into());
            } else {
                interface.warnings.push(format!(
                    "`{}` has clang's layout; {}",
                    item.path,
                    pack_macros::CAUSE
                ));
            }
        }
        Ok(interface)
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
            let mut converter =
                Converter::new(&declarations, reliability, &mut offsets, self.invocation.target);
            let found = read(&declarations, &mut converter, &&())?;
            let warnings = converter.into_warnings();
            if !offsets.settle(&self.invocation)? {
                return Ok((found, warnings));
            }
        }
    }
}

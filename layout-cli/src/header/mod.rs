//! C headers as an interface. Every number is libclang's or, with `--cc`, that compiler's. None comes from
//! our engine.

mod call_flags;
mod cc;
mod clang;
mod configured;
mod convert;
mod declarations;
mod differences;
mod expansions;
mod identity;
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
mod operands;
mod options;
mod pkg_config;
mod platform;
mod pointees;
mod pragmas;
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
use layout_model::{Interface, ItemKind};

use self::cc::Questions;
use self::clang::Unit;
use self::convert::Converter;
use self::declarations::Declarations;
pub use self::declarations::Selection;
use self::differences::Differences;
use self::identity::Identity;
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
use crate::listing::some_of;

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
    /// Under `--cc`, the same headers as clang alone reads them, if it can.
    plain: Option<Box<Self>>,
    warning: Option<String>,
}

impl Parsed {
    pub fn new(headers: &[PathBuf], target: &'static Target, options: &HeaderOptions) -> Result<Self> {
        let mut invocation = Invocation::new(library::load()?, headers, target, options)?;
        let mut this = Self::of(invocation.parse_headers()?, invocation);
        let Some(cc) = this.invocation.cc.clone() else { return Ok(this) };
        match this.invocation.read_as(&cc.identity, &this.unit)? {
            Some((invocation, unit)) if unit.errors().is_empty() => this = Self::of(unit, invocation),
            Some(_) => {
                this.warning = Some(format!(
                    "libclang cannot read the headers as {} does, and may miss a field that only that sees",
                    cc.name
                ));
            }
            None => {}
        }
        let alone = HeaderOptions { cc: None, assume_clang: true, ..options.clone() };
        this.plain = Self::new(headers, target, &alone).ok().map(Box::new);
        Ok(this)
    }

    fn of(unit: Unit, invocation: Invocation) -> Self {
        Self { invocation, unit, plain: None, warning: None }
    }

    /// Lays out the selected types only. With `nested`, the named types that they hold are listed too.
    pub fn types(&self, selection: &Selection<'_>, nested: bool) -> Result<Interface> {
        self.with_doubts(&|parsed| parsed.types_as_read(selection, nested), (selection, nested))
    }

    /// The files that were read, each with whether it is one of the system's.
    pub fn files(&self) -> Vec<(PathBuf, bool)> {
        let included = self.unit.includes().into_iter().filter(|&(_, depth)| depth > 0);
        included.map(|(file, _)| (file.name().into(), self.unit.is_system_header(file))).collect()
    }

    fn types_as_read(&self, selection: &Selection<'_>, nested: bool) -> Result<Interface> {
        let (items, warnings) = self.converted(|declarations, converter, _| {
            Ok(converter.items(&declarations.select(selection)?, nested))
        })?;
        Ok(Interface { items, warnings, ..Interface::default() })
    }

    /// What `read` gives, with what may make that differ in a real build: the C library, and the compiler.
    /// `types` says which types it reads.
    fn with_doubts(
        &self,
        read: &dyn Fn(&Self) -> Result<Interface>,
        types: (&Selection<'_>, bool),
    ) -> Result<Interface> {
        let mut interface = read(self)?;
        self.invocation.note_system_headers(&self.unit, &mut interface);
        interface.warnings.extend(self.warning.clone());
        if let Some(cc) = &self.invocation.cc {
            interface.compiler = Some(cc.name.clone());
            let clangs = self
                .plain
                .as_ref()
                .and_then(|plain| plain.types_as_read(types.0, types.1).ok())
                .unwrap_or_default();
            let unlike =
                Differences::between(&clangs, &interface).items.into_iter().map(|index| &clangs.items[index]);
            let unlike: Vec<_> =
                unlike.filter(|item| item.kind == ItemKind::Type).map(|item| &item.path).collect();
            interface.warnings.extend(
                (!unlike.is_empty())
                    .then(|| format!("{} differs from clang in {}", cc.name, some_of(unlike))),
            );
        } else if self.invocation.compiler != Compiler::Other
            && let Some((invocation, unit)) = self.invocation.read_as(
                &Identity::of_gcc(platform::option(self.invocation.target, "target_arch")),
                &self.unit,
            )?
        {
            let reason = format!(
                "GCC reads it otherwise than clang, since it has other predefined macros, and expands no macro in `#pragma pack`; {}",
                unlike_gcc::HELP
            );
            // A name that GCC would not find leaves nothing to hold against.
            let gccs = read(&Self::of(unit, invocation)).unwrap_or_default();
            Differences::between(&interface, &gccs).refuse(&mut interface, &reason);
        }
        Ok(interface)
    }

    /// Runs `read` until it has had every offset, and every answer of `--cc`, that it needs. Gives the warnings too. The last
    /// argument only says that these headers outlive the rest.
    fn converted<'p, T>(
        &'p self,
        read: impl for<'u> Fn(&'u Declarations<'u>, &mut Converter<'u>, &'u &'p ()) -> Result<T>,
    ) -> Result<(T, Vec<String>)> {
        let declarations = Declarations::of(&self.unit, &self.invocation);
        let doubts = old_clang::Doubts::new(&self.invocation)?;
        let ignored = Ignored::of(&self.unit, self.invocation.target);
        let mut offsets = Offsets::default();
        let mut questions = self.invocation.cc.clone().map(Questions::new);
        loop {
            let reliability = Reliability::new(&self.invocation, &self.unit, &doubts, &ignored);
            let mut converter =
                Converter::new(&declarations, reliability, &mut offsets, self.invocation.target);
            converter.questions = questions.as_mut();
            let found = read(&declarations, &mut converter, &&())?;
            let warnings = converter.into_warnings();
            let has_asked = questions.as_mut().map_or(Ok(false), Questions::settle)?;
            if !offsets.settle(&self.invocation)? && !has_asked {
                return Ok((found, warnings));
            }
        }
    }
}

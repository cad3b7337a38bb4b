//! Decides whether clang's layout of a type can be taken for that of a real build.

use std::collections::BTreeSet;

use clang_sys::*;
use rustc_hash::FxHashMap;

use super::clang::{Cursor, Type, Unit};
use super::declarations::is_typedef;
use super::ignored::{Ignored, Verdict};
use super::invocation::Invocation;
use super::old_clang::Doubts;
use super::platform::{Compiler, Language, option};
use super::unlike_gcc;

/// An error is the reason for a refusal.
pub struct Reliability<'u> {
    invocation: &'u Invocation,
    doubts: &'u Doubts,
    ignored: &'u Ignored<'u>,
    unit: &'u Unit,
    compiler: Compiler,
    /// What was found of each typedef and of those that it names, by its declaration.
    typedefs: FxHashMap<usize, Result<(), String>>,
    warnings: BTreeSet<String>,
}

impl<'u> Reliability<'u> {
    pub fn new(
        invocation: &'u Invocation,
        unit: &'u Unit,
        doubts: &'u Doubts,
        ignored: &'u Ignored<'u>,
    ) -> Self {
        let warnings = doubts.warning.iter().chain(&ignored.warnings).cloned().collect();
        let compiler = invocation.compiler;
        Self { invocation, doubts, ignored, unit, compiler, typedefs: FxHashMap::default(), warnings }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_iter().collect()
    }

    /// The typedefs that a type is written with.
    pub fn written(&mut self, mut ty: Type<'u>) -> Result<(), String> {
        let mut chain = Vec::new();
        let mut outcome = Ok(());
        while outcome.is_ok() {
            ty = ty.unattributed();
            let declaration = ty.declaration();
            if is_typedef(declaration) {
                if let Some(known) = self.typedefs.get(&declaration.identity()) {
                    outcome = known.clone();
                    break;
                }
                chain.push(declaration.identity());
                outcome = self.typedef(declaration);
                ty = declaration.underlying();
            } else if [CXType_ConstantArray, CXType_IncompleteArray].contains(&ty.kind()) {
                ty = ty.array_element();
            } else if ty.kind() == CXType_Atomic {
                ty = ty.atomic_value();
            } else {
                break;
            }
        }
        self.typedefs.extend(chain.into_iter().map(|typedef| (typedef, outcome.clone())));
        outcome
    }

    fn typedef(&mut self, declaration: Cursor<'u>) -> Result<(), String> {
        let name = declaration.name().unwrap_or_default();
        if name.trim_start_matches('u').starts_with("int_fast")
            && !name.ends_with("64_t")
            && self.invocation.cc.is_none()
        {
            // Without the target's C library, `<stdint.h>` is clang's, which only guesses the fast types.
            if declaration.position().is_some_and(|(file, ..)| self.invocation.is_builtin(&file.name())) {
                return Err(format!(
                    "the width of `{name}` is the C library's choice; give the target's with `--sysroot` or `-I`"
                ));
            } else if self.compiler != Compiler::Other && self.unit.source(declaration).contains("_FAST") {
                return Err(format!("the width of `{name}` is the compiler's choice; {}", unlike_gcc::HELP));
            }
        }
        self.unless_unlike_gcc(&name, || unlike_gcc::declaration(declaration, self.arch()))?;
        self.attributes(declaration, &name, false)
    }

    /// A canonical type, whose parts have passed.
    #[allow(non_upper_case_globals)]
    pub fn laid_out(&mut self, ty: Type<'u>, name: &str) -> Result<(), String> {
        match ty.kind() {
            kind if self.doubts.wrong.contains(&kind) => {
                let version = &self.invocation.library.version;
                Err(format!(
                    "libclang {version} may lay out `{name}` wrongly for this target; install a newer one"
                ))
            }
            CXType_Atomic if self.compiler != Compiler::Other && unlike_gcc::atomic_differs(ty) => {
                let size = ty.atomic_value().size().unwrap_or(0);
                Err(format!(
                    "clang and GCC lay out an `_Atomic` struct of {size} bytes differently; {}",
                    unlike_gcc::HELP
                ))
            }
            CXType_Enum => {
                self.unless_unlike_gcc(name, || unlike_gcc::declaration(ty.declaration(), self.arch()))?;
                self.attributes(ty.declaration(), name, false)
            }
            CXType_Record => self.record(ty, name),
            _ => Ok(()),
        }
    }

    /// Whether the record is a C++ class that a call may pass otherwise than C's struct of the same members.
    pub fn is_class(&self, record: Type<'u>) -> bool {
        let is_special =
            |member: &Cursor<'_>| [CXCursor_Constructor, CXCursor_Destructor].contains(&member.kind());
        self.invocation.language == Language::Cpp
            && (!record.is_plain_data() || record.declaration().children().iter().any(is_special))
    }

    pub fn unmeasured_flag(&self) -> Option<String> {
        self.invocation.unmeasured_flag.clone()
    }

    /// Whether the record is a C++ class with more in it than its own fields.
    pub fn has_hidden_members(&self, record: Type<'u>) -> bool {
        self.invocation.language == Language::Cpp && !is_plain(record.declaration())
    }

    pub fn is_gcc_for(&self, arch: &str) -> bool {
        self.compiler != Compiler::Other && self.arch() == arch
    }

    fn arch(&self) -> &'static str {
        option(self.invocation.target, "target_arch")
    }

    fn unless_unlike_gcc(
        &self,
        name: &str,
        construct: impl FnOnce() -> Option<&'static str>,
    ) -> Result<(), String> {
        match (self.compiler != Compiler::Other).then(construct).flatten() {
            Some(construct) => Err(format!(
                "`{name}` has {construct}, which GCC may lay out otherwise than clang; {}",
                unlike_gcc::HELP
            )),
            None => Ok(()),
        }
    }

    fn record(&mut self, ty: Type<'u>, name: &str) -> Result<(), String> {
        let is_mingw = self.compiler == Compiler::MingwGcc;
        self.unless_unlike_gcc(name, || unlike_gcc::record(ty, self.unit, self.arch(), is_mingw))?;
        let is_windows = self.invocation.target.cfg().any(|option| option == ("windows", None));
        let has_ms_bit_fields = is_windows
            && self.invocation.cc.is_none()
            && ty.fields().iter().any(|field| field.bit_width().is_some());
        self.attributes(ty.declaration(), name, has_ms_bit_fields)
    }

    fn attributes(
        &mut self,
        declaration: Cursor<'u>,
        name: &str,
        has_ms_bit_fields: bool,
    ) -> Result<(), String> {
        for verdict in self.ignored.verdicts(declaration, has_ms_bit_fields) {
            match verdict {
                Verdict::Unknown(_) | Verdict::Ignored(_) if self.invocation.cc.is_some() => {}
                Verdict::Unknown(said) if self.compiler != Compiler::Other => {
                    return Err(format!(
                        "GCC may obey an attribute of `{name}`: {said}; {}",
                        unlike_gcc::HELP
                    ));
                }
                Verdict::Unknown(said) | Verdict::Ignored(said) => {
                    self.warnings.insert(format!("{said}; another compiler may lay the type out otherwise"));
                }
                Verdict::Refuse(reason) => {
                    return Err(format!("clang has no layout to rely on for `{name}`: {reason}"));
                }
            }
        }
        Ok(())
    }
}

/// Whether a C++ class holds nothing but its own fields. An instance shows its members in its template.
fn is_plain(class: Cursor<'_>) -> bool {
    let mut members = class.children();
    let templates = std::iter::successors(class.template(), |template| template.template());
    members.extend(templates.flat_map(|template| template.definition().children()));
    !members.iter().any(|member| member.kind() == CXCursor_CXXBaseSpecifier || member.is_virtual())
}

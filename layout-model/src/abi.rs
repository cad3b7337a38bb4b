//! What a target's calls are like, as far as comparing two declarations needs.

use std::sync::OnceLock;

use layout_core::Target;
use layout_core::scalar::Scalar;

/// The architectures whose calls were compared, in rustc's machine code and in clang's.
const MEASURED: &str = "aarch64 arm avr hexagon loongarch64 m68k mips mips64 msp430 powerpc powerpc64 \
                        riscv32 riscv64 s390x sparc sparc64 wasm32 x86 x86_64";
/// Those for which that was done without records.
const ONLY_SCALARS: &str = "bpf loongarch32 mips32r6 mips64r6 wasm64";

#[derive(Clone, Copy)]
pub struct Abi {
    pub target: &'static Target,
    /// `target_arch`
    pub arch: &'static str,
    /// `target_os`
    pub os: &'static str,
    /// `target_abi`
    pub variant: &'static str,
    /// `target_vendor`
    pub vendor: &'static str,
    /// Windows, and the systems that call as it does.
    pub is_windows: bool,
    pub is_msvc: bool,
    /// The bytes of a pointer.
    pub word: u64,
    /// Whether rustc's and clang's ways of passing numbers and pointers were compared for this architecture.
    pub has_measured_scalars: bool,
}

impl Abi {
    pub fn of(target: &'static Target) -> Self {
        static KNOWN: [OnceLock<Abi>; Target::all().len()] = [const { OnceLock::new() }; Target::all().len()];
        *KNOWN[target.index()].get_or_init(|| Self::from_options(target))
    }

    fn from_options(target: &'static Target) -> Self {
        let option = |name| target.cfg().find(|it| it.0 == name).and_then(|it| it.1).unwrap_or_default();
        let os = option("target_os");
        let arch = option("target_arch");
        Self {
            target,
            arch,
            has_measured_scalars: MEASURED.split(' ').chain(ONLY_SCALARS.split(' ')).any(|own| own == arch),
            os,
            variant: option("target_abi"),
            vendor: option("target_vendor"),
            is_windows: matches!(os, "windows" | "uefi" | "cygwin"),
            is_msvc: option("target_env") == "msvc" || os == "uefi",
            word: target.rustc_rules().scalar(Scalar::Pointer).size().bytes(),
        }
    }

    /// One name for the conventions that are the same here, given Rust's name for one. The target's own is `C`.
    pub fn convention(&self, written: &str, is_variadic: bool) -> String {
        let is_hard_float = self.variant.ends_with("hf") || self.os == "windows";
        let name = match (written.strip_suffix("-unwind").unwrap_or(written), self.arch) {
            ("system", "x86") if self.is_windows => "stdcall",
            ("efiapi", "x86_64") => "win64",
            ("efiapi", "arm") => "aapcs",
            ("system" | "efiapi" | "cdecl", _) => "C",
            ("stdcall" | "fastcall" | "thiscall", arch) if arch != "x86" => "C",
            (name, _) => name,
        };
        let is_own = match name {
            "stdcall" | "fastcall" => is_variadic,
            "win64" => self.is_windows,
            "sysv64" => !self.is_windows,
            "aapcs" => (!is_hard_float || is_variadic) && !self.is_apple(),
            "aapcs-vfp" => is_hard_float,
            _ => false,
        };
        if is_own { "C" } else { name }.into()
    }

    /// The linker's name for a Rust symbol, but for the `@12` that counts the bytes of its arguments.
    pub fn decorated(&self, symbol: &str, convention: &str) -> String {
        if let Some(verbatim) = symbol.strip_prefix('\u{1}') {
            return verbatim.into();
        }
        let mangling = self.target.datalayout().split('-').find_map(|part| part.strip_prefix("m:"));
        let prefix = match (mangling, convention) {
            (Some("x"), "fastcall") => "@",
            (Some("x"), _) if convention == "vectorcall" || symbol.starts_with('?') => "",
            (Some("x" | "o"), _) => "_",
            _ => "",
        };
        format!("{prefix}{symbol}")
    }

    /// Whether an integer of this size is extended by its sign in a call.
    pub fn extends_by_sign(&self, size: u64) -> bool {
        match size {
            1 | 2 if self.is_plain_aarch64() || (self.arch == "x86_64" && self.is_windows) => false,
            1 | 2 => size < self.word,
            4 => matches!(self.arch, "powerpc64" | "s390x" | "sparc64"),
            _ => false,
        }
    }

    pub fn is_apple(&self) -> bool {
        self.vendor == "apple"
    }

    pub fn is_plain_aarch64(&self) -> bool {
        self.arch == "aarch64" && !self.is_apple()
    }

    /// Whether rustc's and clang's ways of passing records were compared for this ABI.
    pub fn is_measured(&self) -> bool {
        // These have an ABI of their own, in which the two disagree on most records.
        let is_apart = match self.arch {
            "aarch64" => self.word == 4 || self.variant == "softfloat",
            "arm" => self.os == "watchos",
            _ => self.vendor == "openwrt",
        };
        MEASURED.split(' ').any(|arch| arch == self.arch) && !is_apart
    }

    /// Whether rustc passes floats as integers, and clang does so only if its own flags ask.
    pub fn has_unknown_floats(&self, is_result: bool) -> bool {
        let is_bare = matches!(self.os, "none" | "uefi");
        match self.arch {
            "x86_64" => is_bare,
            // An argument is on the stack either way.
            "x86" => is_bare && is_result,
            // Where the ABI has a name, clang is given it.
            _ => self.variant == "softfloat" && !self.is_riscv_like(),
        }
    }

    pub fn is_riscv_like(&self) -> bool {
        self.arch.starts_with("riscv") || self.arch.starts_with("loongarch")
    }

    /// The bytes of the widest float that RISC-V or LoongArch passes in a register of its own.
    pub fn float_register(&self) -> u64 {
        let named = self.target.clang_args().and_then(|mut all| all.find_map(|it| it.strip_prefix("-mabi=")));
        match named.and_then(|name| name.chars().last()) {
            Some('d') => 8,
            Some('f') => 4,
            _ => 0,
        }
    }

    pub fn is_elf_v2(&self) -> bool {
        self.arch == "powerpc64" && self.variant == "elfv2"
    }

    /// Whether rustc returns even a record of one word through a hidden pointer.
    pub fn returns_records_in_memory(&self) -> bool {
        match self.arch {
            "x86" => !(self.is_windows || self.is_apple() || matches!(self.os, "freebsd" | "openbsd")),
            "powerpc64" => !self.is_elf_v2(),
            arch => matches!(arch, "mips" | "powerpc" | "s390x" | "m68k" | "sparc"),
        }
    }
}

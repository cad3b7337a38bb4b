//! Directories that are named for an architecture or a system.

use std::path::Path;

use layout_core::Target;

/// How well a directory's name suits a target. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It is named for another.
    Foreign,
    Neutral,
    /// It may serve this architecture among others, as `x86` often serves x86-64.
    Family,
    Own,
}

/// A `cfg` key, the values that are meant, the words for them, and further values that those may cover.
const NAMES: [(&str, &str, &str, &str); 22] = [
    ("target_arch", "x86_64", "amd64 x64", ""),
    ("target_arch", "x86", "x86 i386 i486 i586 i686 ia32", "x86_64"),
    ("target_arch", "aarch64 arm64ec", "aarch64 arm64", ""),
    ("target_arch", "arm", "arm arm32 armv6 armv7 armhf armeabi", "aarch64"),
    ("target_arch", "powerpc", "powerpc ppc", "powerpc64"),
    ("target_arch", "powerpc64", "powerpc64 powerpc64le ppc64 ppc64le", ""),
    ("target_arch", "riscv32 riscv64", "riscv", ""),
    ("target_arch", "riscv64", "riscv64", ""),
    ("target_arch", "mips", "mips mipsel", "mips64"),
    ("target_arch", "s390x", "s390 s390x", ""),
    ("target_arch", "sparc sparc64", "sparc sparc64", ""),
    ("target_arch", "loongarch64", "loongarch loongarch64", ""),
    ("target_arch", "wasm32 wasm64", "wasm wasm32 wasi emscripten", ""),
    ("target_os", "linux", "linux", "android"),
    ("target_os", "android", "android", ""),
    ("target_os", "windows", "windows win win32 win64", ""),
    ("target_os", "macos", "macos macosx osx mac", ""),
    ("target_os", "ios", "ios", ""),
    ("target_os", "freebsd", "freebsd", ""),
    ("target_vendor", "apple", "apple darwin", ""),
    ("target_env", "msvc", "msvc", ""),
    ("target_family", "unix", "unix posix", ""),
];

/// That of a path within a package. The word that suits least decides.
pub fn fit(directory: &Path, target: &Target) -> Fit {
    let text =
        directory.to_string_lossy().to_lowercase().replace("x86_64", "amd64").replace("x86-64", "amd64");
    let has = |list: &str, word: &str| list.split_whitespace().any(|own| own == word);
    let of_word = |word: &str| {
        let (key, meant, _, covered) = NAMES.iter().find(|(_, _, words, _)| has(words, word))?;
        let is_among =
            |values| target.cfg().any(|(own, value)| own == *key && value.is_some_and(|it| has(values, it)));
        let other = if is_among(covered) { Fit::Family } else { Fit::Foreign };
        Some(if is_among(meant) { Fit::Own } else { other })
    };
    text.split(|sign: char| !sign.is_ascii_alphanumeric()).filter_map(of_word).min().unwrap_or(Fit::Neutral)
}

//! Debian's packages of C libraries for other targets.

use std::path::Path;

use layout_core::Target;

use super::CLibrary;
use crate::header::search_path::holds_c_library;

/// The cross packages: how a triple starts and ends, Debian's architecture, and its directory.
const CROSS: [(&str, &str, &str, &str); 18] = [
    ("x86_64-", "gnu", "amd64", "x86_64-linux-gnu"),
    ("x86_64-", "gnux32", "x32", "x86_64-linux-gnux32"),
    ("i686-", "gnu", "i386", "i686-linux-gnu"),
    ("i586-", "gnu", "i386", "i686-linux-gnu"),
    ("aarch64-", "gnu", "arm64", "aarch64-linux-gnu"),
    ("arm", "gnueabihf", "armhf", "arm-linux-gnueabihf"),
    ("thumb", "gnueabihf", "armhf", "arm-linux-gnueabihf"),
    ("arm", "gnueabi", "armel", "arm-linux-gnueabi"),
    ("s390x-", "gnu", "s390x", "s390x-linux-gnu"),
    ("powerpc-", "gnu", "powerpc", "powerpc-linux-gnu"),
    ("powerpc64-", "gnu", "ppc64", "powerpc64-linux-gnu"),
    ("powerpc64le-", "gnu", "ppc64el", "powerpc64le-linux-gnu"),
    ("riscv64", "gnu", "riscv64", "riscv64-linux-gnu"),
    ("mips-", "gnu", "mips", "mips-linux-gnu"),
    ("mipsel-", "gnu", "mipsel", "mipsel-linux-gnu"),
    ("mips64el-", "gnuabi64", "mips64el", "mips64el-linux-gnuabi64"),
    ("sparc64-", "gnu", "sparc64", "sparc64-linux-gnu"),
    ("m68k-", "gnu", "m68k", "m68k-linux-gnu"),
];

pub fn installed(target: &Target) -> Option<CLibrary> {
    let Package { library, directory, .. } = package(target.triple())?;
    holds_c_library(Path::new(&directory))
        .then(|| CLibrary::new(format!("Debian's {library} headers"), vec![directory.into()]))
}

pub struct Package {
    pub name: String,
    library: &'static str,
    directory: String,
}

/// The package that has a target's system headers.
pub fn package(triple: &str) -> Option<Package> {
    let fixed = |name: &str, library, directory: &str| {
        Some(Package { name: name.into(), library, directory: directory.into() })
    };
    if triple.contains("-windows-") {
        return fixed("mingw-w64-common", "MinGW", "/usr/share/mingw-w64/include");
    } else if triple.contains("-wasip") {
        return fixed("wasi-libc", "WASI", "/usr/include/wasm32-wasi");
    } else if triple.starts_with("avr-") {
        return fixed("avr-libc", "avr-libc", "/usr/lib/avr/include");
    } else if triple.contains("-none-eabi") {
        return fixed("libnewlib-dev", "newlib", "/usr/include/newlib");
    }
    let is_listed = |(start, end, ..): &&(&str, &str, &str, &str)| {
        triple.starts_with(start)
            && triple.ends_with(&format!("-linux-{end}"))
            && !triple.starts_with("armeb")
    };
    let (_, _, arch, dir) = CROSS.iter().find(is_listed)?;
    // It depends on the package with the kernel's headers.
    fixed(&format!("libc6-dev-{arch}-cross"), "glibc", &format!("/usr/{dir}/include"))
}

#[cfg(test)]
mod tests {
    use super::package;

    #[test]
    fn packages_are_named_only_for_the_right_c_library() {
        let dir = |triple| package(triple).map(|package| package.directory);
        assert_eq!(dir("armv7-unknown-linux-gnueabihf").unwrap(), "/usr/arm-linux-gnueabihf/include");
        assert_eq!(dir("x86_64-pc-windows-gnu").unwrap(), "/usr/share/mingw-w64/include");
        assert_eq!(dir("aarch64-unknown-linux-musl"), None);
        assert_eq!(dir("aarch64_be-unknown-linux-gnu"), None);
    }
}

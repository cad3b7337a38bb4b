//! What to do about a header that clang cannot find.

use layout_core::Target;

use super::library::Library;

/// Headers that come with clang, not with a C library.
const BUILTIN: [&str; 7] =
    ["stddef.h", "stdint.h", "stdarg.h", "stdbool.h", "stdalign.h", "limits.h", "float.h"];

/// Debian's cross packages: how a triple starts and ends, Debian's architecture, and its directory.
const DEBIAN: [(&str, &str, &str, &str); 18] = [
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

pub fn advice(header: &str, target: &Target, has_system_headers: bool, library: &Library) -> String {
    if BUILTIN.contains(&header) && library.resource_dir.is_none() {
        let major = library.major;
        return format!(
            "clang's own headers are not installed; on Debian they are in `libclang-common-{major}-dev`"
        );
    }
    if has_system_headers {
        return format!("give the directory of `{header}` with `-I`, or the right `--sysroot`");
    }
    let need = format!(
        "{target} is not this machine's target, so it needs `--sysroot` or `-I` for system headers and for `{header}`"
    );
    match debian_package(target.triple()) {
        Some((packages, dir)) => format!("{need}\non Debian, install {packages}, and pass `-I {dir}`"),
        None => need,
    }
}

/// The packages that have a target's system headers, and where they put them.
fn debian_package(triple: &str) -> Option<(String, String)> {
    let fixed = |package: &str, dir: &str| Some((format!("`{package}`"), dir.to_owned()));
    if triple.contains("windows-gnu") {
        return fixed("mingw-w64-common", "/usr/share/mingw-w64/include");
    } else if triple.contains("-wasip") {
        return fixed("wasi-libc", "/usr/include/wasm32-wasi");
    } else if triple.starts_with("avr-") {
        return fixed("avr-libc", "/usr/lib/avr/include");
    } else if triple.contains("-none-eabi") {
        return fixed("libnewlib-dev", "/usr/include/newlib");
    }
    let is_listed = |(start, end, ..): &&(&str, &str, &str, &str)| {
        triple.starts_with(start)
            && triple.ends_with(&format!("-linux-{end}"))
            && !triple.starts_with("armeb")
    };
    let (_, _, arch, dir) = DEBIAN.iter().find(is_listed)?;
    Some((
        format!("`libc6-dev-{arch}-cross` and `linux-libc-dev-{arch}-cross`"),
        format!("/usr/{dir}/include"),
    ))
}

#[cfg(test)]
mod tests {
    use super::debian_package;

    #[test]
    fn packages_are_named_only_for_the_right_c_library() {
        let dir = |triple| debian_package(triple).map(|(_, dir)| dir);
        assert_eq!(dir("armv7-unknown-linux-gnueabihf").unwrap(), "/usr/arm-linux-gnueabihf/include");
        assert_eq!(dir("x86_64-pc-windows-gnu").unwrap(), "/usr/share/mingw-w64/include");
        assert_eq!(dir("aarch64-unknown-linux-musl"), None);
        assert_eq!(dir("aarch64_be-unknown-linux-gnu"), None);
        assert_eq!(dir("x86_64-pc-windows-msvc"), None);
    }
}

//! Tells a system's headers from a library's, by name.

/// ISO C's.
const STANDARD: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal \
    stdalign stdarg stdatomic stdbit stdbool stddef stdint stdio stdlib stdnoreturn string tgmath threads time \
    uchar wchar wctype";

/// POSIX's, and common additions to it, that Windows has too.
const PORTABLE: &str = "fcntl malloc memory search";

/// The others, with their directories.
pub const UNIX: &str = "aio alloca ar byteswap cpio dirent dlfcn elf endian err error execinfo features fmtmsg \
    fnmatch fts ftw getopt glob grp iconv ifaddrs langinfo libgen libintl link mntent monetary mqueue netdb \
    nl_types paths poll pthread pty pwd regex resolv sched semaphore shadow spawn stdc-predef strings syscall \
    sysexits syslog tar termios ucontext ulimit unistd utime utmp utmpx wait wordexp";
const DIRECTORIES: &str =
    "arpa asm asm-generic bits gnu linux mach mach-o machine net netinet netinet6 netpacket sys";

const WINDOWS: &str = "basetsd conio crtdefs direct guiddef io mswsock objbase process sal share tchar unknwn \
    vcruntime wincrypt windef windows winerror winnt winsock winsock2 ws2tcpip";
const APPLE: &str = "availability availabilitymacros targetconditionals";

/// Whether `#include <name>` means a header of a C library, a kernel or a platform's SDK.
pub fn is_c_library_header(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_in = |list: &str, word| list.split(' ').any(|own| own == word);
    match (name.split_once('/'), name.strip_suffix(".h")) {
        (Some((directory, _)), _) => is_in(DIRECTORIES, directory),
        (None, Some(stem)) => [STANDARD, PORTABLE, UNIX, WINDOWS, APPLE].iter().any(|list| is_in(list, stem)),
        (None, None) => false,
    }
}

/// The same, given the path of a header in one of the system's directories.
pub fn is_c_library_file(path: &str) -> bool {
    let path = path.replace('\\', "/");
    let name = path.rsplit_once("/include/").map_or(&*path, |(_, name)| name);
    // Debian and zig have a directory for each target.
    let in_target =
        name.split_once('/').filter(|(directory, _)| directory.contains('-')).map(|(_, name)| name);
    is_c_library_header(name) || in_target.is_some_and(is_c_library_header)
}

/// Whether a path is in a directory for one of Debian's architectures, such as `x86_64-linux-gnu`.
pub fn is_multiarch(path: &std::path::Path) -> bool {
    path.iter().any(|part| part.to_string_lossy().contains("-linux-"))
}

//! glibc's and Linux's headers for m68k, where GCC and clang differ most.

use super::oracle::disagreements;
use crate::project::*;

const HEADERS: &str = "aio dirent elf fcntl glob grp link mqueue netdb pthread pwd regex signal spawn stdio termios time \
    ucontext utmpx net/if netinet/in netinet/ip netinet/tcp sys/epoll sys/inotify sys/msg sys/resource sys/sem sys/shm \
    sys/signalfd sys/socket sys/stat sys/statvfs sys/sysinfo sys/timex linux/bpf linux/btrfs linux/can linux/ethtool \
    linux/fiemap linux/input linux/io_uring linux/loop linux/netlink linux/perf_event linux/usbdevice_fs linux/videodev2";

#[test]
#[ignore = "needs libclang, and m68k's GCC and headers"]
fn cc_gives_every_record_and_the_default_gives_no_wrong_one() {
    let header: String = HEADERS.split_whitespace().map(|name| format!("#include <{name}.h>\n")).collect();
    let project = Project::pair("", &header);
    let show =
        |more: &str| project.run(&format!("show api.h -t m68k-unknown-linux-gnu --format json {more}"));
    let types = |run: Run| run.targets()[0]["types"].as_array().unwrap().clone();
    let [clangs, vouched, gccs] =
        [show("--assume-clang").exits(0), show("").exits(2), show("--cc m68k-linux-gnu-gcc").exits(0)]
            .map(types);
    let wrong = |types| disagreements("m68k-linux-gnu-gcc", &header, types);
    assert!(wrong(&clangs).len() > 100 && gccs.len() >= clangs.len() && vouched.len() > clangs.len() / 2);
    assert_eq!([wrong(&vouched), wrong(&gccs)], [[""; 0]; 2]);
}

#[test]
#[ignore = "needs libclang, GCC and the libraries' headers"]
fn common_headers_on_common_targets_are_not_refused() {
    let header: String = HEADERS.split_whitespace().map(|name| format!("#include <{name}.h>\n")).collect();
    Project::pair("", &header).run(&format!("show api.h -t {X86_64} -t {I686} -t {AARCH64}")).exits(0);
    Project::pair("", "#include <vulkan/vulkan.h>\n#include <openssl/ssl.h>\n#include <zlib.h>")
        .run("show api.h")
        .exits(0);
    Project::pair("", "#include <glib-object.h>").run("show api.h --pkg-config glib-2.0").exits(0);
}

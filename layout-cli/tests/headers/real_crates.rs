//! Published bindings against Debian 12's headers. Every mismatch is listed with why it is real, and
//! confirmed by compiling both sides.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use testkit::crates::fetch;

use crate::confirmation::unconfirmed;
use crate::project::*;

const LINUX: [&str; 4] = [X86_64, I686, AARCH64, S390X];

/// A crate, and a directory that has its settings in `layout.toml`.
pub struct Bindings {
    pub name: &'static str,
    pub version: &'static str,
    pub source: PathBuf,
    pub features: Vec<String>,
    pub project: Project,
    /// Its build script decides what it declares, and compiles no C library.
    pub has_needed_script: bool,
    /// How many modules of an item's path are public. The innermost of them exports what the rest define.
    pub public_modules: usize,
    /// Items that differ from C, and that no other crate can name to confirm it.
    pub private: &'static [&'static str],
}

impl Bindings {
    /// `headers` are names without `.h`, and `features` are cargo's, both separated by spaces. In
    /// `more`, `CRATE` is the crate's directory.
    pub fn new(package: (&'static str, &'static str), headers: &str, features: &str, more: &str) -> Self {
        Self::of(package, fetch(package.0, package.1), headers, features, more)
    }

    /// The same for a crate in `source`.
    pub fn of(
        (name, version): (&'static str, &'static str),
        source: PathBuf,
        headers: &str,
        features: &str,
        more: &str,
    ) -> Self {
        let headers: Vec<_> = headers.split_whitespace().map(|name| format!("{name}.h")).collect();
        let features: Vec<_> = features.split_whitespace().map(String::from).collect();
        let more = more.replace("CRATE", source.to_str().unwrap());
        let project = Project::new(&[(
            "layout.toml",
            &format!("headers = {headers:?}\nfeatures = {features:?}\n{more}"),
        )]);
        Self {
            name,
            version,
            source,
            features,
            project,
            has_needed_script: false,
            public_modules: usize::MAX,
            private: &[],
        }
    }

    pub fn public_path(&self, path: &str) -> String {
        let mut segments: Vec<_> = path.split("::").collect();
        let name = segments.pop().unwrap();
        segments.truncate(self.public_modules);
        [&[&*self.name.replace('-', "_")], &segments[..], &[name]].concat().join("::")
    }

    /// The `#include` lines and clang's flags that the settings come to on one target.
    pub fn c_input(&self, triple: &str) -> (String, Vec<String>) {
        let settings: toml::Table = self.project.read("layout.toml").parse().unwrap();
        let list = |key: &str| {
            let narrow = settings.get("target").and_then(|tables| tables.get(triple)?.get(key));
            let items = settings.get(key).into_iter().chain(narrow).flat_map(|list| list.as_array().unwrap());
            items.map(|item| item.as_str().unwrap())
        };
        let includes = list("include").map(|path| format!("-I{}", self.project.path().join(path).display()));
        let flags = includes.chain(list("defines").map(|define| format!("-D{define}")));
        let flags = flags.chain(triple.ends_with("windows-gnu").then(|| "-fms-extensions".into()));
        (list("headers").map(|header| format!("#include <{header}>\n")).collect(), flags.collect())
    }

    /// A manifest's line for the crate, or for a copy of it that builds no C library.
    pub fn dependency(&self) -> String {
        if self.has_needed_script {
            return format!(
                "{} = {{ version = '={}', features = {:?} }}",
                self.name, self.version, self.features
            );
        }
        let copied = self.project.path().join("crate");
        if !copied.exists() {
            copy(&self.source, &copied);
            let mut manifest: toml::Table = self.project.read("crate/Cargo.toml").parse().unwrap();
            let package = manifest["package"].as_table_mut().unwrap();
            if package.remove("links").is_some() {
                package.insert("build".into(), false.into());
            }
            self.project.write("crate/Cargo.toml", manifest.to_string());
        }
        format!("{} = {{ path = {:?}, features = {:?} }}", self.name, copied.to_str().unwrap(), self.features)
    }

    /// Makes some of this machine's headers, and no others, visible to every target.
    fn exposing(self, names: &[&str]) -> Self {
        for name in names {
            copy(&Path::new("/usr/include").join(name), &self.project.path().join(name));
        }
        self
    }

    /// `known` has each first cause, and the architectures that have it unless all do.
    fn differ_only_in(&self, at_least_checked: u64, known: &[(&str, &str)]) {
        let run = Run::of(
            self.project.command("check --types-only --config layout.toml --format json").arg(&self.source),
        );
        let reports = run.exits(i32::from(!known.is_empty())).targets();
        assert!(!reports.is_empty());
        for report in reports {
            let triple = report["target"].as_str().unwrap();
            let applies = |on: &str| on.is_empty() || on.split(' ').any(|arch| triple.starts_with(arch));
            let expected = known.iter().filter(|(_, on)| applies(on)).map(|(cause, _)| cause.to_string());
            assert_eq!(BTreeSet::from_iter(first_causes(&report)), expected.collect(), "on {triple}");
            assert!(
                report["checked"].as_u64().unwrap() >= at_least_checked,
                "on {triple}: {}",
                report["checked"]
            );
            assert!(report["error"].is_null() && report["unresolved"][0].is_null(), "on {triple}");
            assert_eq!(unconfirmed(self, &report), [""; 0], "on {triple}");
        }
    }
}

fn copy(from: &Path, to: &Path) {
    if !from.is_dir() {
        return std::fs::write(to, std::fs::read(from).unwrap()).unwrap();
    }
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

fn cross_headers() -> String {
    headers_of(&LINUX)
}

pub fn headers_of(triples: &[&str]) -> String {
    let table = |triple: &str| {
        format!("[target.{triple}]\ninclude = [\"/usr/{}/include\"]\n", triple.replace("-unknown", ""))
    };
    triples.iter().copied().map(table).collect()
}

/// A crate against the headers that it ships under `directory`.
pub fn bundling(package: (&'static str, &'static str), directory: &str, headers: &str) -> Bindings {
    Bindings::new(
        package,
        headers,
        "",
        &format!("include = ['CRATE/{directory}']\n{}", headers_of(&[X86_64])),
    )
}

fn libz_sys() -> Bindings {
    Bindings::new(("libz-sys", "1.1.33"), "zlib", "", &cross_headers()).exposing(&["zlib.h", "zconf.h"])
}

fn ash() -> Bindings {
    let more = format!("include = [\".\"]\nprefixes = [\"Vk\"]\ntargets = {LINUX:?}\n");
    let ash = Bindings::new(("ash", "0.38.0"), "vulkan/vulkan", "", &more).exposing(&["vulkan", "vk_video"]);
    Bindings { public_modules: 1, ..ash }
}

pub fn libc() -> Bindings {
    let headers = "aio dirent dlfcn elf fcntl glob grp ifaddrs link locale malloc mntent mqueue netdb poll pthread pwd
        regex sched semaphore shadow signal spawn stddef stdio termios time ucontext utime utmpx net/if net/if_arp
        net/route netinet/in netinet/tcp netpacket/packet sys/epoll sys/fanotify sys/inotify sys/ioctl sys/ipc
        sys/msg sys/ptrace sys/quota sys/resource sys/select sys/sem sys/shm sys/signalfd sys/socket sys/stat
        sys/statfs sys/statvfs sys/sysinfo sys/time sys/times sys/timex sys/uio sys/un sys/user sys/utsname
        linux/can linux/filter linux/genetlink linux/input linux/netlink linux/seccomp linux/uinput
        linux/vm_sockets linux/tls ctype errno execinfo getopt iconv langinfo limits pty stdlib string syslog unistd wchar
        sys/auxv sys/eventfd sys/mman sys/mount sys/prctl sys/random sys/sendfile sys/syscall sys/timerfd sys/wait
        sys/xattr";
    let more = format!(
        "defines = [\"_GNU_SOURCE\"]\nrename.ptrace_syscall_info = '__ptrace_syscall_info'\n{}",
        cross_headers()
    );
    // `TLS_INFO_MAX` is one less on both sides, and is confirmed.
    let private = &["__TLS_INFO_MAX"];
    Bindings { public_modules: 0, private, ..Bindings::new(("libc", "0.2.192"), headers, "", &more) }
}

fn linux_raw_sys() -> Bindings {
    let headers =
        "stddef linux/types linux/capability linux/eventpoll linux/fcntl linux/fs linux/futex linux/inotify
        linux/openat2 linux/poll linux/resource linux/sched linux/signal linux/stat linux/termios linux/time
        linux/uio linux/utsname asm/stat asm/statfs linux/in linux/in6 linux/ip linux/ipv6 linux/tcp linux/un
        linux/netlink linux/rtnetlink linux/if_ether linux/if_packet linux/io_uring linux/landlock linux/loop
        linux/prctl linux/sysinfo linux/if_xdp linux/btrfs linux/btrfs_tree linux/elf";
    let features = "general net netlink if_ether if_packet io_uring landlock loop_device prctl system xdp btrfs elf_uapi";
    Bindings::new(("linux-raw-sys", "0.12.1"), headers, features, &cross_headers())
}

fn windows_sys() -> Bindings {
    let features = "Win32_Graphics_Gdi Win32_Networking_WinSock Win32_Security Win32_Storage_FileSystem
        Win32_System_Console Win32_System_Diagnostics_Debug Win32_System_Diagnostics_ToolHelp Win32_System_IO
        Win32_System_Kernel Win32_System_Memory Win32_System_ProcessStatus Win32_System_SystemInformation
        Win32_System_Threading Win32_UI_WindowsAndMessaging";
    let more = format!(
        "include = [\"/usr/share/mingw-w64/include\"]\ndefines = [\"_WIN32_WINNT=0x0A00\"]\n\
         targets = [\"{MINGW}\", \"i686-pc-windows-gnu\"]\n"
    );
    Bindings::new(("windows-sys", "0.101.0"), "winsock2 ws2tcpip windows tlhelp32 psapi", features, &more)
}

#[test]
#[ignore = "needs libclang, cross headers and published crates"]
fn libz_sys_matches_zlib() {
    libz_sys().differ_only_in(2, &[]);
}

#[test]
#[ignore = "needs libclang, Vulkan's headers and published crates"]
fn ash_differs_from_vulkan_where_the_header_is_older() {
    let known = [
        ("DeviceFaultVendorBinaryHeaderVersionOneEXT.engine_version", ""),
        ("PhysicalDeviceClusterCullingShaderPropertiesHUAWEI.indirect_buffer_offset_alignment", ""),
    ];
    ash().differ_only_in(1100, &known);
}

#[test]
#[ignore = "needs libclang, cross headers and published crates"]
fn libc_differs_from_glibc_in_known_ways() {
    let known = [
        // The header is older than these fields.
        ("ptrace_syscall_info.flags", ""),
        ("statvfs.f_type", ""),
        ("statvfs64.f_type", ""),
        ("tcp_info.tcpi_pacing_rate", ""),
        // The crate lacks these, and starts the array after them early.
        ("sockaddr_vm.svm_flags", ""),
        ("statfs.f_flags", "x86_64 aarch64"),
        // `mode` is a `mode_t` in C and a `c_ushort` in the crate.
        ("ipc_perm.mode", "x86_64 i686"),
        ("msqid_ds.msg_perm", "x86_64 i686"),
        ("semid_ds.sem_perm", "x86_64 i686"),
        ("shmid_ds.shm_perm", "x86_64 i686"),
        // C aligns `__reserved` to 16.
        ("mcontext_t.__reserved", "aarch64"),
        ("ucontext_t.uc_mcontext", "aarch64"),
    ];
    libc().differ_only_in(190, &known);
}

#[test]
#[ignore = "needs libclang, cross headers and published crates"]
fn linux_raw_sys_differs_from_linux_where_the_header_is_older() {
    let known = [
        "btrfs_ioctl_dev_info_args.fsid",
        "btrfs_qgroup_status_item.enable_gen",
        "fscrypt_add_key_arg.flags",
        "fscrypt_get_policy_ex_arg.policy",
        "fscrypt_get_policy_ex_arg__bindgen_ty_1.v2",
        "fscrypt_policy_v2.log2_data_unit_size",
        "io_uring_sync_cancel_reg.opcode",
        "landlock_ruleset_attr.handled_access_net",
        "statx.stx_subvol",
        "tcp_info.tcpi_rcv_wnd",
        "xdp_umem_reg.tx_metadata_len",
    ];
    linux_raw_sys().differ_only_in(370, &known.map(|cause| (cause, "")));
}

#[test]
#[ignore = "needs libclang, MinGW's headers and published crates"]
fn windows_sys_differs_from_mingw_in_known_ways() {
    let known = [
        // 16-aligned in C, and 8-aligned in the crate.
        ("CONTEXT", "x86_64"),
        ("M128A", ""),
        ("MEMORY_BASIC_INFORMATION64", ""),
        ("SLIST_ENTRY", "x86_64"),
        ("SLIST_HEADER", "x86_64"),
        ("XSAVE_AREA", ""),
        ("XSAVE_FORMAT", ""),
        // The header is older than these fields, or than this length.
        ("IMAGE_LOAD_CONFIG_DIRECTORY32.GuardCFCheckFunctionPointer", ""),
        ("IMAGE_LOAD_CONFIG_DIRECTORY64.GuardCFCheckFunctionPointer", ""),
        ("MEMORY_BASIC_INFORMATION.PartitionId", "x86_64"),
        ("PROCESSOR_RELATIONSHIP.EfficiencyClass", ""),
        ("SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX.Anonymous", ""),
        ("SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX_0.Processor", ""),
        ("TOKEN_ACCESS_INFORMATION.TrustLevelSid", ""),
        ("TOKEN_AUDIT_POLICY.PerUserPolicy", ""),
        ("XSTATE_CONFIGURATION.EnabledSupervisorFeatures", ""),
        // A flexible array in C, and one element in the crate.
        ("SOCKET_PEER_TARGET_NAME.AllStrings", ""),
        ("SOCKET_SECURITY_SETTINGS_IPSEC.AllStrings", ""),
        // MinGW declares another type for the field.
        ("EMREXTCREATEPEN.elp", "x86_64"),
        // A pointer in C, and an `isize` in the crate.
        ("TP_CALLBACK_ENVIRON_V3.Pool", ""),
    ];
    windows_sys().differ_only_in(570, &known);
}

#[test]
#[ignore = "needs libclang, cross headers and published crates"]
fn the_kernels_virtual_machine_bindings_differ_where_the_header_is_older() {
    let more = headers_of(&[X86_64, AARCH64]);
    Bindings::new(("kvm-bindings", "0.14.2"), "linux/kvm", "", &more).differ_only_in(60, &[]);
    let headers = "linux/virtio_blk linux/virtio_gpu linux/virtio_input linux/virtio_net linux/virtio_ring linux/virtio_scsi";
    Bindings::new(("virtio-bindings", "0.2.7"), headers, "", &more)
        .differ_only_in(65, &[("virtio_blk_config.zoned", "")]);
}

#[test]
#[ignore = "needs libclang, cross headers and published crates"]
fn crates_differ_from_their_own_headers_in_known_ways() {
    bundling(("lzma-sys", "0.1.20"), "xz-5.2/src/liblzma/api", "lzma").differ_only_in(7, &[]);
    bundling(("curl-sys", "0.4.91"), "curl/include", "curl/curl").differ_only_in(9, &[]);
    bundling(("libgit2-sys", "0.18.9"), "libgit2/include", "git2 git2/sys/transport git2/sys/odb_backend")
        .differ_only_in(65, &[]);
    // The crate lacks the last two fields.
    bundling(
        ("freetype-sys", "0.23.0"),
        "freetype2/include",
        "freetype/ftglyph freetype/ftmodapi freetype/tttables",
    )
    .differ_only_in(30, &[("TT_OS2.usLowerOpticalPointSize", "")]);
    let known = [
        // Pointers in C, and the structs themselves in the crate.
        ("libusb_bos_descriptor.dev_capability", ""),
        // A `uint16_t` in C, and a `u8` in the crate.
        ("libusb_ss_usb_device_capability_descriptor.bU2DevExitLat", ""),
    ];
    bundling(("libusb1-sys", "0.7.0"), "libusb/libusb", "libusb").differ_only_in(16, &known);
}

#[test]
#[ignore = "needs libclang, MinGW's, Vulkan's and cross headers, and published crates"]
fn large_right_bindings_get_few_warnings() {
    let warnings = |(bindings, triple): (Bindings, &str)| {
        let mut check =
            bindings.project.command(&format!("check --config layout.toml --format json -t {triple}"));
        let report = Run::of(check.arg(&bindings.source)).targets().remove(0);
        assert!(report["items"]["constant"]["equal"].as_u64().unwrap() > 1000);
        report["warnings"].as_array().unwrap().len()
    };
    let counts = [(ash(), X86_64), (libc(), X86_64), (windows_sys(), MINGW)].map(warnings);
    assert!(counts.iter().sum::<usize>() < 100, "{counts:?}");
}

//! Published bindings, against rustc and against the assertions that they ship.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use layout_cli::rust::RustOptions;
use layout_model::{Interface, Layout, LayoutKind};
use testkit::Measured;
use testkit::compiled::Dependent;
use testkit::crates::fetch;

use crate::support::{LINUX, LINUX_32, WINDOWS, layout, try_types, types_in};

const CRATES: [(&str, &str); 8] = [
    ("libz-sys", "1.1.33"),
    ("kvm-bindings", "0.14.2"),
    ("virtio-bindings", "0.2.7"),
    ("linux-raw-sys", "0.12.1"),
    ("ash", "0.38.0"),
    ("sdl2-sys", "0.39.0"),
    ("libc", "0.2.192"),
    ("windows-sys", "0.101.0"),
];

/// A crate's directory, with the features on that add types.
fn published(name: &str) -> (PathBuf, RustOptions) {
    let directory = fetch(name, CRATES.iter().find(|(own, _)| *own == name).unwrap().1);
    let manifest: toml::Table =
        std::fs::read_to_string(directory.join("Cargo.toml")).unwrap().parse().unwrap();
    let features =
        manifest.get("features").and_then(toml::Value::as_table).into_iter().flat_map(|all| all.keys());
    let adds_types = |feature: &&String| {
        matches!(name, "linux-raw-sys" | "windows-sys")
            && !matches!(&feature[..], "rustc-dep-of-std" | "no_std")
    };
    // sdl2-sys's build script copies a file that the crate ships.
    let env = vec![format!("OUT_DIR={}", directory.display())];
    let options = RustOptions {
        features: features.filter(adds_types).cloned().collect(),
        env,
        ..RustOptions::default()
    };
    (directory, options)
}

fn agrees(ours: &Layout, rustc: &Measured) -> bool {
    let offsets: Vec<_> = ours.fields().iter().map(|field| field.offset.bytes()).collect();
    (ours.size.bytes(), ours.align.bytes()) == (rustc.size, rustc.align)
        && (matches!(ours.kind, LayoutKind::Enum { .. }) || offsets == rustc.offsets)
}

fn compare_with_rustc(triple: &str, standard_library: Option<&str>, left_out: &[&str]) {
    let crates: Vec<_> = CRATES
        .iter()
        .filter(|(name, _)| !left_out.contains(name))
        .map(|&(name, version)| (name, version, published(name)))
        .collect();
    let dependency = |(name, version, (_, options)): &(&str, &str, (PathBuf, RustOptions))| {
        format!("{name} = {{ version = \"={version}\", features = {:?} }}\n", options.features)
    };
    let dependent =
        Dependent::new(triple, &crates.iter().map(dependency).collect::<String>(), standard_library);
    for (name, _, (directory, options)) in &crates {
        let ours = types_in(directory, triple, options);
        let rustc = dependent.layouts(name);
        let ours: BTreeMap<_, _> = ours
            .items
            .iter()
            .filter_map(|entry| Some((&entry.path, entry.layout_or_cause().ok()?)))
            .collect();
        println!("{triple} {name}: rustc has {}, we have {}", rustc.len(), ours.len());
        assert!(!rustc.is_empty(), "rustc found no types in {name}");
        let wrong: Vec<_> = rustc
            .iter()
            .filter(|(path, rustc)| !ours.get(path).is_some_and(|ours| agrees(ours, rustc)))
            .collect();
        assert!(
            wrong.is_empty(),
            "{name} on {triple}: {} missing or wrong, first {:?}",
            wrong.len(),
            wrong[0]
        );
        let extra: Vec<_> =
            ours.keys().filter(|path| !path.contains('<') && !rustc.contains_key(**path)).collect();
        assert!(extra.is_empty(), "{name} on {triple}: rustc has no {extra:?}");
    }
}

#[test]
#[ignore = "fetches crates and needs unstable rustc flags"]
fn every_type_equals_rustcs_on_x86_64_linux() {
    compare_with_rustc(LINUX, None, &[]);
}

#[test]
#[ignore = "fetches crates and builds the standard library"]
fn every_type_equals_rustcs_on_i686_linux() {
    // kvm-bindings is empty here, and sdl2-sys fails its own assertions.
    compare_with_rustc(LINUX_32, Some("std"), &["kvm-bindings", "sdl2-sys"]);
}

#[test]
#[ignore = "fetches crates and builds the standard library"]
fn every_type_equals_rustcs_on_x86_64_windows() {
    // kvm-bindings fails its own assertions where `long` is 32 bits.
    compare_with_rustc(WINDOWS, Some("std"), &["kvm-bindings"]);
}

#[test]
#[ignore = "fetches libc and builds `core`"]
fn libcs_stat_equals_rustcs_on_apple_silicon() {
    let triple = "aarch64-apple-darwin";
    let dependency = "libc = { version = \"=0.2.192\", default-features = false }";
    let rustc = Dependent::new(triple, dependency, Some("core")).layouts("libc");
    let (directory, options) = published("libc");
    let [stat] = &try_types(&directory, triple, &options, &["stat"]).unwrap().items[..] else {
        panic!("one `stat`")
    };
    assert!(agrees(stat.layout_or_cause().unwrap(), &rustc[&stat.path]));
    let all = types_in(&directory, triple, &options);
    assert!(rustc.iter().all(|(path, rustc)| agrees(layout(&all, path), rustc)));
}

/// One of bindgen's assertions: `Size of T`, `Alignment of T` or `Offset of field: T::f`.
struct Assertion {
    label: String,
    expected: u64,
}

fn assertions_in(file: &Path) -> Vec<Assertion> {
    let text = std::fs::read_to_string(file).unwrap();
    let assertion = |rest: &str| {
        let (label, rest) = rest.split_once('"')?;
        ["Size of ", "Alignment of ", "Offset of field: "].iter().find(|start| label.starts_with(**start))?;
        let number = rest.split_once("usize")?.0.rsplit([' ', '\n']).next()?;
        Some(Assertion { label: label.into(), expected: number.parse().unwrap() })
    };
    text.match_indices('"').filter_map(|(quote, _)| assertion(&text[quote + 1..])).collect()
}

/// How many assertions the types' files hold, and the labels of those that it disagrees with,
/// with our number.
fn check_assertions(read: &Interface) -> (usize, Vec<(String, u64)>) {
    let mut files = BTreeMap::<_, BTreeMap<_, _>>::new();
    for entry in &read.items {
        files
            .entry(entry.place.clone().unwrap().file)
            .or_default()
            .insert(&*entry.name, entry.layout_or_cause());
    }
    let mut count = 0;
    let mut differing = Vec::new();
    for (file, types) in files {
        for Assertion { label, expected } in assertions_in(Path::new(&*file)) {
            let subject = label.rsplit(' ').next().unwrap();
            let (name, field) = subject.split_once("::").unwrap_or((subject, ""));
            let layout = types[name].as_ref().unwrap();
            let ours = match label.split(' ').next() {
                Some("Size") => layout.size.bytes(),
                Some("Alignment") => layout.align.bytes(),
                _ => layout.fields().iter().find(|own| own.name == field).unwrap().offset.bytes(),
            };
            count += 1;
            differing.extend((ours != expected).then_some((label, ours)));
        }
    }
    (count, differing)
}

#[test]
#[ignore = "fetches kvm-bindings and sdl2-sys"]
fn bindgens_assertions_hold_in_kvm_bindings_and_sdl2() {
    let (kvm, options) = published("kvm-bindings");
    let mut total = 0;
    for triple in [LINUX, "aarch64-unknown-linux-gnu", "riscv64gc-unknown-linux-gnu"] {
        let (count, differing) = check_assertions(&types_in(&kvm, triple, &options));
        assert_eq!(differing, [], "on {triple}");
        total += count;
    }
    assert_eq!(total, 2393);

    let (sdl, options) = published("sdl2-sys");
    let (count, differing) = check_assertions(&types_in(&sdl, LINUX, &options));
    assert!(count > 500 && differing.is_empty(), "{count} assertions: {differing:?}");
}

#[test]
#[ignore = "fetches virtio-bindings and needs unstable rustc flags"]
fn bindgens_assertions_hold_in_virtio_bindings_or_fail_for_rustc_too() {
    let (virtio, options) = published("virtio-bindings");
    let mut total = 0;
    for architecture in std::fs::read_dir(virtio.join("src/bindings")).unwrap() {
        let architecture = architecture.unwrap().file_name();
        let is_linux_on_it = |target: &&layout_core::Target| {
            target.cfg().any(|option| option == ("target_arch", architecture.to_str()))
                && target.triple().contains("-unknown-linux-")
        };
        let triple = layout_core::Target::all().iter().find(is_linux_on_it).unwrap().triple();
        let read = types_in(&virtio, triple, &options);
        let (count, differing) = check_assertions(&read);
        total += count;
        println!("{triple}: {} of {count} differ", differing.len());
        if !differing.is_empty() {
            assert_rustc_sides_with_us(&read, triple);
        }
    }
    assert_eq!(total, 10_183);
}

/// The crate does not build where its assertions fail, so rustc is given its definitions alone.
fn assert_rustc_sides_with_us(read: &Interface, triple: &str) {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for entry in read.items.iter().filter(|entry| entry.layout_or_cause().is_ok()) {
        files.entry(entry.place.clone().unwrap().file).or_default().push(entry);
    }
    for (file, entries) in files {
        let mut items = syn::parse_file(&std::fs::read_to_string(&*file).unwrap()).unwrap().items;
        items.retain_mut(|item| match item {
            syn::Item::Struct(syn::ItemStruct { attrs, .. })
            | syn::Item::Union(syn::ItemUnion { attrs, .. }) => {
                attrs.retain(|attribute| attribute.path().is_ident("repr"));
                true
            }
            other => matches!(other, syn::Item::Type(_)),
        });
        // C's numbers as on any Linux.
        let source = quote::quote!(#(#items)*).to_string().replace(":: std :: os :: raw ::", "").replace(":: std :: marker ::", "")
            + "type c_char = i8; type c_schar = i8; type c_uchar = u8; type c_short = i16; type c_ushort = u16;
               type c_int = i32; type c_uint = u32; type c_long = isize; type c_ulong = usize;
               type c_longlong = i64; type c_ulonglong = u64;";
        let names: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
        for (entry, rustc) in entries.iter().zip(testkit::rustc::layouts(triple, &source, &names)) {
            assert!(
                agrees(entry.layout_or_cause().unwrap(), &rustc),
                "{} on {triple}: {rustc:?}",
                entry.path
            );
        }
    }
}

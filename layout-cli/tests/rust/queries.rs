//! Asking for types by name.

use layout_cli::rust::RustOptions;

use crate::support::{LINUX, assert_has, tree, try_types};

const SOURCE: &str = "
    #[repr(C)] pub struct Packet(u8);
    pub mod net { pub mod v6 { #[repr(C)] pub struct Packet(u16); #[repr(C)] pub struct Address([u8; 16]); } }
    pub mod queue { const N: usize = 3; #[repr(C)] pub struct Ring<T, const N: usize>([T; N]); }
    pub type Bytes = queue::Ring<u8, 5>;
    pub use net::v6::Address as Ip;
    #[repr(C)] struct Unrelated(Missing);";

/// The path and size of each type found.
fn find(names: &[&str]) -> Result<Vec<String>, String> {
    let directory = tree(&[("lib.rs", SOURCE)]);
    let read = try_types(&directory.path().join("lib.rs"), LINUX, &RustOptions::default(), names)?;
    let line = |entry: &layout_model::Item| match entry.layout_or_cause() {
        Ok(layout) => format!("{} {}", entry.path, layout.size),
        Err(why) => format!("{} {:?}", entry.path, why.kind),
    };
    Ok(read.items.iter().map(line).collect())
}

#[test]
fn a_name_is_a_path_its_end_an_alias_or_an_instance() {
    for (name, found) in [
        ("Packet", &["Packet 1", "net::v6::Packet 2"][..]),
        ("v6::Packet", &["net::v6::Packet 2"]),
        ("crate::Packet", &["Packet 1"]),
        ("Bytes", &["Bytes 5"]),
        ("Ip", &["Ip 16"]),
        ("Ring<u64, 4>", &["queue::Ring<u64, 4> 32"]),
        ("Ring<Address,N>", &["queue::Ring<Address, 3> 48"]),
        ("Ring<c_long, { 1 + 1 }>", &["queue::Ring<c_long, 2> 16"]),
        ("[Address; 2]", &["[Address; 2] 32"]),
        ("Ring", &["queue::Ring Generic"]),
    ] {
        assert_eq!(find(&[name]).unwrap(), found);
    }
    assert_eq!(find(&["Address", "v6::Address"]).unwrap(), ["net::v6::Address 16"]);
}

#[test]
fn a_name_that_matches_nothing_is_an_error() {
    assert_has(&find(&["adress"]).unwrap_err(), "did you mean `Address`?");
    assert_has(&find(&["queue::Packet"]).unwrap_err(), "no type `queue::Packet`");
    assert_has(&find(&["Ring<u8"]).unwrap_err(), "is no type's name");
}

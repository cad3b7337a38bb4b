//! `layout_of` and its kin. The numbers are in the table of where rustc and C differ.

use target_layout::{TargetLayout, c_layout_of, layout_of, try_c_layout_of, try_layout_of};

use crate::{I686, assert_numbers};

#[derive(TargetLayout)]
#[repr(C)]
struct Sample {
    level: f64,
    r#type: u8,
}

#[test]
fn rustc_and_c_are_kept_apart() {
    assert_numbers(layout_of::<Sample>("powerpc64-ibm-aix"), 12, 4, &[("type", 8), ("r#type", 8)]);
    assert_numbers(c_layout_of::<Sample>("powerpc64-ibm-aix"), 16, 4, &[("type", 8)]);
    assert_eq!(layout_of::<Sample>(I686).offset_of("missing"), None);
}

#[test]
fn a_datalayout_is_a_target_for_rustc_only() {
    assert_numbers(layout_of::<Sample>("e-p:32:32-f64:32:64"), 12, 4, &[]);
    assert_numbers(layout_of::<Sample>("E-f64:16-a:128"), 16, 16, &[]);
    assert_numbers(layout_of::<Sample>("e-f64:128"), 32, 16, &[("type", 16)]);
    assert!(try_c_layout_of::<Sample>("e").unwrap_err().message().contains("name a triple"));
}

#[test]
fn every_triple_lays_rust_types_out_as_its_datalayout_does() {
    #[derive(TargetLayout)]
    #[repr(C)]
    struct All(u8, u16, u8, u32, u8, u64, u8, u128, u8, f32, u8, f64, u8, usize);
    for target in layout_core::Target::all() {
        let a = layout_of::<All>(target.triple());
        let b = layout_of::<All>(target.datalayout());
        assert_eq!(
            (a.size(), a.align(), a.offset_of("13")),
            (b.size(), b.align(), b.offset_of("13")),
            "{target}"
        );
    }
}

#[test]
fn bad_targets_are_errors_that_name_the_cause() {
    let message = |target| try_layout_of::<Sample>(target).unwrap_err().to_string();
    assert!(message("i686-unknown-linux-gun").contains("did you mean `i686-unknown-linux-gnu`?"));
    assert!(message("s390x").contains("unknown target"));
    assert!(message("").contains("unknown target"));
    assert!(message("e-i64:33").contains("power of two"));
    assert!(message(&"é".repeat(5000)).starts_with("unknown target"));
    assert!(try_layout_of::<[u8; 1 << 15]>("avr-none").unwrap_err().message().contains("too large"));
    assert_eq!(layout_of::<[u8; (1 << 15) - 1]>("avr-none").size(), 32767);
}

#[test]
fn a_layout_prints_as_a_table() {
    let expected = "\
Sample on i686-unknown-linux-gnu: size 12, align 4
  offset    size  field
       0       8  level: f64
       8       1  type: u8
       9       3  (padding)";
    assert_eq!(layout_of::<Sample>(I686).to_string(), expected);
}

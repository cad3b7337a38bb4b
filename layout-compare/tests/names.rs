//! Which names match.

use layout_compare::names::{Candidate, alike, bare, closest, distance, is_padding, key, word_starts};

#[test]
fn case_and_underscores_do_not_count() {
    assert!(alike("_s_type_", "sType") && alike("stype", "S__TYPE"));
    assert!(
        !alike("stype", "stypes") && !alike("stypes", "stype") && !alike("ab", "ac") && !alike("_", "__")
    );
    assert_eq!(key("_S_type"), "stype");
}

#[test]
fn padding_is_a_word_for_it_and_no_other() {
    for name in ["pad", "__pad0", "Reserved1", "__reserved_4_", "RESERVED"] {
        assert!(is_padding(name), "{name}");
    }
    for name in [
        "left_padding",
        "bytesReserved",
        "X_PAD",
        "keypad",
        "padding_mode",
        "KEYPAD",
        "Keypad",
        "res",
        "pat",
        "",
        "_1",
        "é",
    ] {
        assert!(!is_padding(name), "{name}");
    }
}

#[test]
fn exact_names_are_closest_and_a_prefix_comes_next() {
    let ranks =
        ["Extent_2d", "VkExtent_2d", "extent_2D", "vkextent_2D", "Extent2D", "VkExtent2D", "GlExtent2D", "V"];
    let ranks = ranks.map(|c| distance("r#Extent_2d", c, &["Vk".into()]));
    assert_eq!(ranks, [Some(0), Some(1), Some(2), Some(3), Some(4), Some(5), None, None]);
}

#[test]
fn the_closest_type_wins_and_a_tie_is_an_error() {
    let pick = |rust, types: &[(usize, &'static str, &'static [&str])]| {
        let candidate = |&(index, path, names): &(_, _, &[&'static str])| Candidate {
            index,
            path,
            names: names.to_vec(),
        };
        closest(rust, &types.iter().map(candidate).collect::<Vec<_>>(), &[])
    };
    let tag = (0, "struct stat", &["stat"][..]);
    let typedef = (1, "typedef stat", &["stat"][..]);
    let under = (2, "struct _stat", &["other", "_stat"][..]);
    let after = (3, "struct stat_", &["stat_"][..]);
    assert_eq!(pick("stat", &[under, after, typedef, tag]), Ok(Some(0)));
    assert_eq!(pick("stat", &[tag, tag, typedef, under]), Ok(Some(0)));
    assert_eq!(pick("stat", &[under, typedef]), Ok(Some(1)));
    assert_eq!(pick("stat", &[under, after]), Err([2, 3]));
    assert_eq!(pick("state", &[tag, under]), Ok(None));
}

#[test]
fn a_word_starts_after_an_underscore_or_at_a_change_of_case() {
    for (name, starts) in [
        ("A_B", &[2][..]),
        ("aB", &[1]),
        ("CData", &[1]),
        ("ABC", &[]),
        ("a__b", &[3]),
        ("x1Y", &[]),
        ("x1Yz", &[]),
        ("ABc", &[1]),
    ] {
        assert_eq!(word_starts(name).collect::<Vec<_>>(), starts, "{name}");
    }
}

#[test]
fn of_several_spellings_the_closest_counts() {
    // Without its prefix, `_A` is just `A`. With it, the two only differ in an underscore.
    assert!(distance("A", "_A", &["_".into()]) < distance("A", "_A", &[]));
    assert_eq!(distance("_A", "_A", &["_".into()]), Some(0));
}

#[test]
fn a_bare_name_has_no_module_and_no_arguments() {
    assert_eq!(["a::b::Ring<x::T, 4>", "Ring"].map(bare), ["Ring"; 2]);
}

//! Which `target_feature`s are on, where flags choose a processor or features.

use layout_core::Target;
use layout_syntax::Fact;

/// Features that only one family of architectures has, by the start of its `target_arch`.
const OWN_FEATURES: [(&[&str], &[&str]); 3] = [
    (&["x86"], &["avx", "avx2", "avx512f", "fma", "sse", "sse2", "sse3", "sse4.1", "sse4.2", "ssse3"]),
    (&["aarch64", "arm"], &["neon"]),
    (&["wasm"], &["relaxed-simd", "simd128"]),
];

/// Features that every processor of an architecture has.
const BASELINE: [(&str, &[&str]); 2] = [("x86_64", &["fxsr", "sse", "sse2"]), ("aarch64", &["neon"])];

/// `flags` has each `target-cpu=…` and `target-feature=…`.
pub fn has_feature(target: &Target, flags: &[String], feature: &str) -> Fact<bool> {
    let by_default = target.cfg().any(|own| own == ("target_feature", Some(feature)));
    let is_on = |start: &str| {
        target.cfg().any(|(name, it)| name == "target_arch" && it.is_some_and(|it| it.starts_with(start)))
    };
    let (lists, processors): (Vec<_>, Vec<_>) = flags.iter().partition(|flag| flag.contains("feature="));
    let mut changes: Vec<_> = lists.iter().flat_map(|list| list.split(['=', ',']).skip(1)).collect();
    // This one implies no other.
    changes
        .retain(|change| !change.is_empty() && change.ends_with("crt-static") == (feature == "crt-static"));
    let only_adds = changes.iter().all(|change| change.starts_with('+'));
    let is_foreign =
        OWN_FEATURES.iter().any(|(family, own)| own.contains(&feature) && !family.iter().any(|it| is_on(it)));
    let is_baseline =
        BASELINE.iter().any(|(architecture, own)| own.contains(&feature) && is_on(architecture));
    Fact::Known(match changes.last() {
        _ if is_foreign => false,
        None if processors.is_empty() || feature == "crt-static" => by_default,
        Some(last) if last.get(1..) == Some(feature) => last.starts_with('+'),
        _ if only_adds && changes.iter().any(|change| change[1..] == *feature) => true,
        _ if only_adds && by_default && (is_baseline || processors.is_empty()) => true,
        _ => {
            return Fact::unknown(
                format!("only rustc knows what `-C {}` does to that", flags.join(" -C ")),
                format!(
                    "end `-C target-feature` with `+{feature}` or `-{feature}`, or derive `TargetLayout` for the type"
                ),
            );
        }
    })
}

#[test]
fn a_feature_is_known_only_where_rustc_can_give_one_answer() {
    let target = Target::find("x86_64-unknown-linux-gnu").unwrap();
    let rows = [
        ("target-cpu=native", "sse2", Some(true)),
        ("target-cpu=native", "simd128", Some(false)),
        ("target-cpu=native", "avx", None),
        ("target-feature=+crt-static", "avx", Some(false)),
        ("target-feature=+crt-static", "crt-static", Some(true)),
        ("target-feature=+avx2", "avx", None),
        ("target-feature=+avx,+bmi1", "avx", Some(true)),
        ("target-feature=+avx,-sse3", "avx", None),
        ("target-feature=-sse", "sse2", None),
    ];
    for (flag, feature, expected) in rows {
        let found = if let Fact::Known(is_on) = has_feature(target, &[flag.into()], feature) {
            Some(is_on)
        } else {
            None
        };
        assert_eq!(found, expected, "{flag} {feature}");
    }
}

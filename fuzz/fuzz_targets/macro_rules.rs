//! Any rules and any call either expand or are refused, within the limits. A `§` divides the two.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rules, input) = text.split_once('§').unwrap_or((text, ""));
    std::hint::black_box(layout_syntax::expand_text(rules, input)).ok();
});

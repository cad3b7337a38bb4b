//! Any rules and any call either expand or are refused, within the limits. A `§` divides the two.
//! Without one, the text is offered to each kind of fragment, which random rules seldom reach.

#![no_main]

use std::hint::black_box;

use layout_syntax::expand_text;

const FRAGMENTS: [&str; 9] = ["expr", "item", "literal", "meta", "pat", "pat_param", "path", "stmt", "ty"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some((rules, input)) = text.split_once('§') {
        black_box(expand_text(rules, input)).ok();
        return;
    }
    for fragment in FRAGMENTS {
        let expanded = expand_text(&format!("($($a:{fragment})*) => {{ $($a)* }}"), text);
        // A fragment that takes no token would repeat until the budget ends.
        assert!(!expanded.is_err_and(|reason| reason.contains("it takes more than")), "{fragment}");
    }
});

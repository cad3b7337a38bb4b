//! A pin file is refused at one of its lines, or each of its items can be compared.

#![no_main]

use layout_compare::pins::PinFile;
use layout_compare::release;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = match PinFile::read(text) {
        Ok(file) => file,
        Err(error) => return assert!((1..=text.lines().count() + 1).contains(&error.line), "{error}"),
    };
    for pinned in file.targets.iter().take(4) {
        let other = &file.targets[0].c;
        std::hint::black_box(pinned.compare(other, &pinned.rules));
        std::hint::black_box(release::compare(&pinned.c, other, &pinned.rules, pinned.target));
    }
});

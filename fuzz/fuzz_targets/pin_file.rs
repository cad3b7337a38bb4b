//! A pin file is refused at one of its lines, or each of its types can be looked up and compared.

#![no_main]

use layout_check::compare::first_fault;
use layout_compare::pins::PinFile;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = match PinFile::parse(text) {
        Ok(file) => file,
        Err(error) => return assert!((1..=text.lines().count() + 1).contains(&error.line), "{error}"),
    };
    for index in 0..file.targets.len().min(4) {
        std::hint::black_box(file.interface(index).is_ok());
    }
    // Every name in the file is between quotes.
    for name in text.split('"').skip(1).step_by(2).take(64) {
        for pinned in file.find(name).into_iter().flatten() {
            assert!(!pinned.targets.is_empty());
            let graph = pinned.graph();
            std::hint::black_box(first_fault(&graph, pinned.root, &graph, pinned.root));
        }
    }
});

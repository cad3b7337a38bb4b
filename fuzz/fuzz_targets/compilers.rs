//! Any bytes as a compiler's object file, and as a header that is rewritten to be read as GCC would.
//!
//! The program keeps these modules private, so this compiles them again.

#![no_main]

#[path = "../../layout-cli/src/header/cc/frames.rs"]
mod frames;
#[path = "../../layout-cli/src/header/identity.rs"]
mod identity;
#[path = "../../layout-cli/src/header/pragmas.rs"]
mod pragmas;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for is_big_endian in [false, true] {
        let answers = frames::read(bytes, is_big_endian).unwrap_or_default();
        assert!(answers.values().all(|answer| answer.len() < bytes.len()));
    }
    // No line may move, since reports give places in the first reading.
    let text = String::from_utf8_lossy(bytes);
    let gcc = identity::Identity::of_gcc("x86");
    assert!(gcc.rewrite(&text).is_none_or(|new| new.len() == text.len() && !gcc.flags().is_empty()));
    assert!(pragmas::as_gcc_reads(&text).is_none_or(|new| new.lines().count() == text.lines().count()));
});

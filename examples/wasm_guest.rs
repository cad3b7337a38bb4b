//! A host that reads a struct out of a wasm32 guest's memory.
//!
//! The guest's type holds real pointers, so it is pinned with `expect`. The host's mirror of it
//! holds 32-bit addresses, so it is the same everywhere.

use target_layout::{TargetLayout, layout_of};

const GUEST: &str = "wasm32-unknown-unknown";

#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "wasm32-unknown-unknown", size = 16, offsets(text = 8, len = 12)))]
struct LogRecord {
    nanos: u64,
    text: *const u8,
    len: usize,
}

#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "wasm32-unknown-unknown")]
struct LogRecordInGuest {
    nanos: u64,
    text: u32,
    len: u32,
}

// The mirror must keep up with the guest's own type.
const _: () = assert!(layout_of::<LogRecord>(GUEST).size() == size_of::<LogRecordInGuest>() as u64);

fn read_text(memory: &[u8], record: usize) -> Option<&str> {
    let word = |field| {
        let offset = record + usize::try_from(layout_of::<LogRecord>(GUEST).offset_of(field)?).ok()?;
        usize::try_from(u32::from_le_bytes(*memory.get(offset..)?.first_chunk()?)).ok()
    };
    str::from_utf8(memory.get(word("text")?..)?.get(..word("len")?)?).ok()
}

fn main() {
    let memory = [&7u64.to_le_bytes()[..], &16u32.to_le_bytes(), &5u32.to_le_bytes(), b"hello"].concat();
    println!("{}\n\nthe guest logged {:?}", layout_of::<LogRecord>(GUEST), read_text(&memory, 0));
}

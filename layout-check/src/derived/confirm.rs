//! Confirms the macro's picture of this build against rustc's numbers.

use super::message::{Arg, Message};

pub(super) const HELP: &str = "\nhelp: either another macro changed the type after the derive read it, or this is a bug in target-layout";

/// Compares rustc's numbers with the macro's: the size, the alignment, then each field's offset or
/// size. `labels` has a line for the type's name, then `field` for each offset or `*field` for a size.
///
/// # Panics
/// If any differ. That is how the build fails.
#[track_caller]
pub const fn confirm(labels: &str, real: &[usize], ours: &[usize]) {
    // From the end, since a wrong field explains a wrong size.
    let (mut index, mut wrong) = (real.len(), None);
    while index > 0 {
        index -= 1;
        if real[index] != ours[index] && (index > 1 || wrong.is_none()) {
            wrong = Some(index);
        }
    }
    let Some(index) = wrong else { return };
    if cfg!(target_layout_unchecked) {
        return;
    }
    let (name, mut rest) = layout_core::text::split_once(labels, b'\n');
    let (mut label, mut line) = ("", 1);
    while line < index {
        ((label, rest), line) = (layout_core::text::split_once(rest, b'\n'), line + 1);
    }
    let (name, mut out) = (Arg::Text(name), Message::EMPTY);
    let (real_number, our_number) = (real[index] as u64, ours[index] as u64);
    match label.as_bytes() {
        [] => out.say(
            "rustc made `{}` {} and {}-aligned in this build, but target-layout makes it {} and {}-aligned",
            &[
                name,
                Arg::Bytes(real[0] as u64),
                Arg::Number(real[1] as u64),
                Arg::Bytes(ours[0] as u64),
                Arg::Number(ours[1] as u64),
            ],
        ),
        [b'*', ..] => out.say(
            "rustc made `{}::{}` {} in this build, but target-layout makes it {}",
            &[name, Arg::Text(label.split_at(1).1), Arg::Bytes(real_number), Arg::Number(our_number)],
        ),
        _ => out.say(
            "rustc put `{}::{}` at offset {} in this build, but target-layout puts it at {}",
            &[name, Arg::Text(label), Arg::Number(real_number), Arg::Number(our_number)],
        ),
    }
    out.text(HELP);
    panic!("{}", out.as_str());
}

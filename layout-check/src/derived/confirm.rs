//! Confirms the macro's picture of this build against rustc's numbers.

use super::message::{Arg, Message};

pub(super) const HELP: &str = "\nhelp: either another macro changed the type after the derive read it, or this is a bug in target-layout";

/// Compares rustc's numbers with the macro's: `T`'s size and alignment, then each field's offset or
/// size. `labels` has a line for the type's name, then `field` for each offset or `*field` for a size.
///
/// Arrays by value cost rustc least, since it need not make a constant of each.
///
/// # Panics
/// If any differ. That is how the build fails.
#[track_caller]
pub const fn confirm<T, const N: usize>(
    labels: &str,
    size: usize,
    align: usize,
    real: [usize; N],
    ours: [usize; N],
) {
    let mut index = 0;
    while index < N && real[index] == ours[index] {
        index += 1;
    }
    if index < N {
        fail(labels, index + 1, [real[index], 0], [ours[index], 0]);
    } else if size_of::<T>() != size || align_of::<T>() != align {
        fail(labels, 0, [size_of::<T>(), align_of::<T>()], [size, align]);
    }
}

#[track_caller]
const fn fail(labels: &str, index: usize, real: [usize; 2], ours: [usize; 2]) {
    if cfg!(target_layout_unchecked) {
        return;
    }
    let (name, mut rest) = layout_core::text::split_once(labels, b'\n');
    let mut label = "";
    let mut line = 0;
    while line < index {
        (label, rest) = layout_core::text::split_once(rest, b'\n');
        line += 1;
    }
    let name = Arg::Text(name);
    let mut out = Message::EMPTY;
    let real_number = real[0] as u64;
    let our_number = ours[0] as u64;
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

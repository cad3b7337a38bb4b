//! Compares the engine with rustc, for a record that is checked in the constant evaluator.

use crate::derived::confirm::HELP;
use crate::derived::encoding::record::TRANSPARENT;
use crate::derived::message::{Arg, Checked, Fault, Message, Site};
use crate::derived::node::{Members, Path};
use crate::derived::side::{Side, Who};

/// Fails unless rustc laid the record out as we do. It says why, if it has somewhere to.
pub(in crate::derived) const fn confirm_record(
    members: &Members<'_>,
    report: Option<(&Path<'_>, &mut Message)>,
) -> Checked {
    let [size, align, offsets @ ..] = members.described.real else { return Ok(()) };
    let mut side = Side::new(Who::REAL);
    let mut placer = side.placer(members);
    let mut position = 0;
    while position < members.len() {
        let ours = side.place(&mut placer, members.field(position));
        // rustc may put a transparent struct's empty fields anywhere.
        let is_fixed = position < offsets.len() && (ours.size.bytes() > 0 || !members.is(TRANSPARENT));
        if is_fixed && offsets[position] as u64 != ours.offset.bytes() {
            let Some((path, out)) = report else { return Err(Fault::at(Site::Name)) };
            let field = Path::Field(path, members, position);
            let real = Arg::Number(offsets[position] as u64);
            let ours = Arg::Number(ours.offset.bytes());
            return out.fail(
                &field,
                "rustc put `{}` at offset {} {}, but the C ABI puts it at {}{}",
                &[Arg::Path(&field), real, Arg::Where(&Who::REAL), ours, Arg::Text(HELP)],
            );
        }
        position += 1;
    }
    let (our_size, our_align) = match placer.finish() {
        Ok(extent) => (extent.size.bytes(), extent.align.bytes()),
        Err(_) => (0, 0),
    };
    match report {
        _ if *align == 0 || (*size as u64 == our_size && *align as u64 == our_align) => Ok(()),
        None => Err(Fault::at(Site::Name)),
        Some((path, out)) => out.fail(
            path,
            "rustc made `{}` {} and {}-aligned {}, but the C ABI makes it {} and {}-aligned{}",
            &[
                Arg::Path(path),
                Arg::Bytes(*size as u64),
                Arg::Number(*align as u64),
                Arg::Where(&Who::REAL),
                Arg::Bytes(our_size),
                Arg::Number(our_align),
                Arg::Text(HELP),
            ],
        ),
    }
}

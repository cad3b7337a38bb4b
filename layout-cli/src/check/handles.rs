//! Types of which one side has no bytes to compare.

use super::{Difference, Note, Report, Types, record};
use crate::settings::Job;

const HANDLE: &str = "an opaque handle in Rust, with no bytes to compare";

/// A Rust type with no bytes, for a type that C defines. One that is not `clearly` a handle may be a
/// mirror that has lost its fields.
pub(super) fn defined_in_c(types: Types, clearly: bool, job: &Job, report: &mut Report) {
    if !job.types.is_empty() {
        return report.unresolved.push(Note::about(types.rust, format!("it is {HANDLE}, but C defines it")));
    }
    if !clearly {
        let difference = Difference {
            message: format!("`{}` has no bytes in Rust, but has some in C", types.rust.name),
            help: Some("mirror C's fields or, if it is a handle, give it `_private: [u8; 0]`"),
            ..Difference::between(types, "empty")
        };
        if job.strict {
            return record([(true, difference)], report);
        }
        report.warnings.push(difference);
    }
    report.skipped.push(Note::about(types.rust, HANDLE));
}

/// A Rust type with a layout, or none to have, for a type that C declares and does not define.
pub(super) fn declared_in_c(types: Types, is_handle: bool, job: &Job, report: &mut Report) {
    if is_handle {
        return report.skipped.push(Note::about(types.rust, HANDLE));
    }
    if let (false, Err(cause)) = (job.types.is_empty(), &types.c.layout) {
        return report.unresolved.push(Note::because(types.rust, cause, "in C, "));
    }
    let difference = Difference {
        message: format!("`{}` has bytes in Rust, but C only declares it", types.rust.name),
        help: Some("add the header that defines it or, if C never looks inside, `skip` it"),
        ..Difference::between(types, "incomplete")
    };
    if job.strict {
        return record([(true, difference)], report);
    }
    report.warnings.push(difference);
    report.unmatched.push(types.rust.name.clone());
}

//! The program's exit status.

use std::process::ExitCode;

/// How a command ended. The order is the precedence: of two statuses, the greater is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// 0: all checked and equal.
    #[default]
    Equal,
    /// 2: bad input, or something asked for could not be checked.
    Unchecked,
    /// 1: a mismatch.
    Mismatch,
}

impl Status {
    /// The status of a run that found a mismatch, left something unchecked, both, or neither.
    pub fn of(mismatch: bool, unchecked: bool) -> Self {
        match (mismatch, unchecked) {
            (true, _) => Self::Mismatch,
            (false, true) => Self::Unchecked,
            (false, false) => Self::Equal,
        }
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Equal => 0,
            Self::Mismatch => 1,
            Self::Unchecked => 2,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mismatch_wins_over_something_unchecked() {
        assert_eq!(Status::Unchecked.max(Status::Mismatch).code(), 1);
        assert_eq!(Status::Equal.max(Status::Unchecked).code(), 2);
        assert_eq!(Status::of(true, true).code(), 1);
        assert_eq!(Status::of(false, false).code(), 0);
    }
}

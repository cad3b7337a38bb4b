//! rustc's built-in targets.

#[rustfmt::skip]
mod build_table;
#[rustfmt::skip]
mod table;
mod set;

use core::fmt;

pub use self::set::TargetSet;
use crate::rules::Rules;
use crate::{Endian, text};

/// One of rustc's built-in targets.
///
/// ```
/// let target = layout_core::Target::find("msp430-none-elf").unwrap();
/// assert!(target.datalayout().contains("p:16:16"));
/// ```
#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    triple: &'static str,
    datalayout: &'static str,
    /// Indices into the table of rules.
    rustc: u8,
    c: u8,
    /// Space-separated `name` and `name=value`.
    cfg: &'static str,
    /// Space-separated, and empty where clang lacks the target.
    clang_args: &'static str,
}

impl Target {
    /// The compilers that the table was measured with.
    pub const MEASURED_WITH: &str = table::MEASURED_WITH;

    /// Every target, sorted by triple.
    pub const fn all() -> &'static [Self] {
        &table::TARGETS
    }

    /// The target with this triple.
    pub const fn find(triple: &str) -> Result<&'static Self, UnknownTarget<'_>> {
        match Self::position(triple) {
            Some(index) => Ok(&Self::all()[index]),
            None => Err(UnknownTarget { text: triple }),
        }
    }

    /// A triple's place in [`all`](Self::all).
    #[doc(hidden)]
    pub const fn position(triple: &str) -> Option<usize> {
        let all = Self::all();
        let mut index = 0;
        while index < all.len() {
            if text::equal(all[index].triple, triple) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    /// Its place in [`all`](Self::all).
    #[doc(hidden)]
    pub fn index(&self) -> usize {
        (core::ptr::from_ref(self).addr() - Self::all().as_ptr().addr()) / size_of::<Self>()
    }

    /// The targets that a triple, or a pattern with `*`, names. Naming none is an error.
    pub fn select(pattern: &str) -> Result<impl Iterator<Item = &'static Self>, UnknownTarget<'_>> {
        let mut found =
            Self::all().iter().filter(move |target| text::matches_pattern(pattern, target.triple)).peekable();
        match found.peek() {
            Some(_) => Ok(found),
            None => Err(UnknownTarget { text: pattern }),
        }
    }

    /// Whether a target string is a datalayout: its first spec is `e` or `E`. LLVM itself would
    /// take `s390x` for one.
    #[doc(hidden)]
    pub const fn looks_like_datalayout(text: &str) -> bool {
        matches!(text.as_bytes(), [b'e' | b'E'] | [b'e' | b'E', b'-', ..])
    }

    /// The target that a misspelt triple probably means.
    #[doc(hidden)]
    pub const fn nearest(text: &str) -> Option<&'static Self> {
        let mut best = None;
        let mut best_score = usize::MAX;
        let mut rest = Self::all();
        while let [target, later @ ..] = rest {
            rest = later;
            let extra = target.triple.len().abs_diff(text.len());
            // `x86_64-linux-gnu` is a better guess at a triple than its edit distance says.
            let score = if !text.is_empty() && has_each_part(target.triple, text) {
                100 + extra
            } else {
                match text::edit_distance(text, target.triple) {
                    distance if distance <= text.len() / 3 => 100 * distance,
                    _ => continue,
                }
            };
            if score < best_score {
                (best, best_score) = (Some(target), score);
            }
        }
        best
    }

    /// The name that `rustc --target` takes.
    pub const fn triple(&self) -> &'static str {
        self.triple
    }

    /// The LLVM datalayout string that rustc uses.
    pub const fn datalayout(&self) -> &'static str {
        self.datalayout
    }

    /// The byte order.
    pub const fn endian(&self) -> Endian {
        match self.datalayout.as_bytes() {
            [b'E', ..] => Endian::Big,
            _ => Endian::Little,
        }
    }

    /// The index of the target with this build's `cfg`, and whether it is the only one.
    #[doc(hidden)]
    pub const BEING_BUILT: Option<(usize, bool)> = build_table::THIS_BUILD;

    /// Numbers for rustc's rules and for C's, which are equal only where the rules are.
    #[doc(hidden)]
    pub const fn rule_rows(&self) -> (u8, u8) {
        (self.rustc, self.c)
    }

    /// How rustc lays out `repr(C)` types.
    #[doc(hidden)]
    pub const fn rustc_rules(&self) -> &'static Rules {
        &table::RULES[self.rustc as usize]
    }

    /// How clang lays out their C counterparts. Where clang lacks the target, these are rustc's
    /// scalars under the usual C rules.
    #[doc(hidden)]
    pub const fn c_rules(&self) -> &'static Rules {
        &table::RULES[self.c as usize]
    }

    /// What stable `rustc --print cfg` prints, less `debug_assertions`.
    #[doc(hidden)]
    pub fn cfg(&self) -> impl Iterator<Item = (&'static str, Option<&'static str>)> + use<> {
        self.cfg.split(' ').map(|option| match option.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (option, None),
        })
    }

    /// The clang driver flags that select this ABI, or `None` where clang lacks it.
    #[doc(hidden)]
    pub fn clang_args(&self) -> Option<impl Iterator<Item = &'static str> + use<>> {
        (!self.clang_args.is_empty()).then(|| self.clang_args.split(' '))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.triple)
    }
}

/// A triple or pattern that names none of rustc's targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownTarget<'a> {
    text: &'a str,
}

impl UnknownTarget<'_> {
    /// The triple that was probably meant.
    pub fn suggestion(&self) -> Option<&'static Target> {
        Target::nearest(self.text)
    }
}

/// Whether each dash-separated part of `text` is a part of `triple`.
const fn has_each_part(triple: &str, mut text: &str) -> bool {
    while !text.is_empty() {
        let part = text::split_once(text, b'-').0;
        let mut own = triple;
        while !text::equal(text::split_once(own, b'-').0, part) {
            own = text::split_once(own, b'-').1;
            if own.is_empty() {
                return false;
            }
        }
        text = text::split_once(text, b'-').1;
    }
    true
}

impl fmt::Display for UnknownTarget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.text.escape_debug();
        if self.text.contains('*') {
            return write!(
                f,
                "the pattern `{text}` matches no target; `rustc --print target-list` lists them"
            );
        }
        match self.suggestion() {
            Some(target) => write!(f, "unknown target `{text}`; did you mean `{target}`?"),
            None => write!(f, "unknown target `{text}`; `rustc --print target-list` lists them"),
        }
    }
}

impl core::error::Error for UnknownTarget<'_> {}

//! The one comparison of a Rust interface with a C interface. `target-layout check` and the macros'
//! `pins` both call [`compare`], so they give one verdict. Internal to `target-layout`: no stability
//! promise.
//!
//! | term | meaning |
//! |---|---|
//! | partner | the C item that a Rust item stands for, or the C member that a Rust field stands for |
//! | [`Rules`] | what the user's settings say: prefixes, renames, skips and how strict to be |
//! | [`Finding`] | one difference, or one thing that cannot be known. It is data until [`Finding::message`] |
//! | [`Cause`] | what kind of finding it is. One table gives each cause its id, its level and its words |
//! | [`Outcome`] | the [`State`] that one item ends in, with its findings |
//! | [`Accepted`] | a finding that the user knows of, and that no longer fails |
//! | handle | a Rust type with no bytes, which is only ever used behind a pointer |
//! | filler | a member that is named as padding is, such as `__pad0` |
//! | stand-in | Rust bytes or integers in the place of a C type of another shape |
//! | pin file | C's interface and the rules, stored so that a build needs no clang |
//!
//! `pairing` finds each item's partner, `rules` applies the user's exceptions, and `items` compares
//! each pair, with `records` for layouts, `enums` for values and `calls` for signatures. [`release`] asks the
//! same of a crate and its own earlier release.
//!
//! ```
//! use std::sync::Arc;
//!
//! use layout_compare::{Rules, Verdict, compare};
//! use layout_core::{Align, Size, Target};
//! use layout_model::{Body, Interface, Item, ItemKind, Layout, LayoutKind, ScalarClass};
//!
//! let alias = |bytes| {
//!     let kind = LayoutKind::Scalar(ScalarClass::Signed);
//!     let layout = Layout::new("", Size::from_bytes(bytes), Align::ONE, kind);
//!     let item = Item::new(ItemKind::Alias, "off_t", Body::Type(Arc::new(layout)));
//!     Interface { items: vec![item], ..Interface::default() }
//! };
//! let target = Target::find("i686-unknown-linux-gnu").unwrap();
//! let report = compare(&alias(8), &alias(4), &Rules::default(), target);
//!
//! assert_eq!(report.verdict(), Verdict::Differs);
//! let finding = report.findings().next().unwrap();
//! assert_eq!(finding.message(), "`off_t` is 8 bytes in Rust but 4 bytes in C");
//! ```

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod accepted;
mod calls;
mod cause;
mod class;
mod comparer;
mod difference;
mod enums;
mod finding;
mod items;
pub mod limits;
pub mod names;
mod pairing;
pub mod pins;
mod records;
pub mod release;
mod report;
mod rules;
mod settled;

pub use accepted::Accepted;
pub use cause::{Cause, Level};
pub use finding::{Fact, Finding, Side, Site, Step, Subject};
pub use items::compare;
pub use pairing::{Namespace, Wanted, WantedName};
pub use report::{Outcome, Report, State, UnusedRule, Verdict, unused_rules};
pub use rules::{Action, Rule, Rules};
pub use settled::Settled;

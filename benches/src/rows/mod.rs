//! The rows of the table.

mod command_line;
mod derive;
mod engine;
mod growth;

use anyhow::Result;

use self::growth::Axis;
use crate::table::Line;

type Row = fn() -> Result<Vec<Line>>;

pub const ALL: &[(&str, Row)] = &[
    ("derive-1", derive::one_target),
    ("derive-8", derive::eight_targets),
    ("derive-all", derive::all_targets),
    ("cold", derive::cold_build),
    ("engine", engine::all),
    ("show-libc", command_line::show_libc),
    ("check-input", command_line::check_input),
    ("check-29", command_line::check_each_class),
    ("growth-derive-structs", || growth::derive(Axis::Structs)),
    ("growth-derive-fields", || growth::derive(Axis::Fields)),
    ("growth-derive-nesting", || growth::derive(Axis::Nesting)),
    ("growth-show-structs", || growth::show(Axis::Structs)),
    ("growth-show-fields", || growth::show(Axis::Fields)),
    ("growth-show-nesting", || growth::show(Axis::Nesting)),
    ("growth-windows-sys", growth::windows_sys),
];

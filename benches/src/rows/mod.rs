//! The rows of the table.

mod command_line;
mod derive;
mod engine;
mod growth;

use anyhow::Result;

use self::derive::Keys;
use self::growth::Axis;
use crate::table::Line;

const LIBC: &str = "0.2.192";

type Row = fn() -> Result<Vec<Line>>;

pub const ALL: &[(&str, Row)] = &[
    ("derive-bare", || derive::against_bindgen(Keys::Bare)),
    ("derive-expect", || derive::against_bindgen(Keys::Expect)),
    ("derive-every", || derive::against_bindgen(Keys::Every)),
    ("derive-pins", || derive::against_bindgen(Keys::Pins)),
    ("derive-module", || derive::against_bindgen(Keys::Module)),
    ("derive-incremental", || derive::against_bindgen(Keys::Incremental)),
    ("derive-glib", || derive::all_of_glib_sys(false)),
    ("derive-dependent", || derive::all_of_glib_sys(true)),
    ("derive-libc", derive::libc_types),
    ("derive-large", derive::one_in_a_large_crate),
    ("cold", derive::cold_build),
    ("engine", engine::all),
    ("show-libc", command_line::show_libc),
    ("check-input", command_line::check_input),
    ("check-libc", command_line::check_all_of_libc),
    ("check-29", command_line::check_each_class),
    ("check-cc", command_line::cc_on_vulkan),
    ("breaking-libc", command_line::breaking_of_libc),
    ("growth-derive-structs", || growth::derive(Axis::Structs)),
    ("growth-derive-fields", || growth::derive(Axis::Fields)),
    ("growth-derive-nesting", || growth::derive(Axis::Nesting)),
    ("growth-derive-files", growth::files),
    ("growth-check-functions", || {
        growth::items(
            "functions",
            "int fN(long, char *);",
            "extern \"C\" { fn fN(_: c_long, _: *mut c_char) -> c_int; }",
        )
    }),
    ("growth-check-constants", || {
        growth::items("constants", "#define KN (N << 2)", "const KN: c_int = N * 4;")
    }),
    ("growth-accept", growth::accept),
    ("growth-cc", growth::cc),
    ("growth-breaking", growth::breaking),
    ("growth-show-structs", || growth::show(Axis::Structs)),
    ("growth-show-fields", || growth::show(Axis::Fields)),
    ("growth-show-nesting", || growth::show(Axis::Nesting)),
    ("growth-windows-sys", growth::windows_sys),
];

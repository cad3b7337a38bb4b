//! What rustc and cargo know of the build that the macro is part of.
//!
//! None of it is a stable interface. So what is missing is unknown, never off.

mod arguments;
mod dependency;
mod features;
mod fingerprint;
mod host;
mod lock;
mod options;
mod package;
mod processor;
mod toml;

pub use arguments::Arguments;
pub use host::Build;

/// A `cfg` option's name and value.
type Cfg = (String, Option<String>);

/// `name` or `name="value"`.
fn parse_cfg(text: &str) -> Cfg {
    match text.split_once('=') {
        Some((name, value)) => (name.trim().into(), Some(value.trim().trim_matches('"').into())),
        None => (text.trim().into(), None),
    }
}

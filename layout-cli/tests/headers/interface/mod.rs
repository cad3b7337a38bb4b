//! Functions, statics, constants and aliases.

mod calls;
mod kinds;
mod machine_code;
mod published;
mod reports;

//! Functions, statics, constants and aliases.

mod calls;
mod edges;
mod kinds;
mod machine_code;
mod passed_types;
mod published;
mod quirks;
mod reports;
mod rules;

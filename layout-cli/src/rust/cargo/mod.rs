//! The facts that cargo owns: a package's workspace, its configuration, and its dependencies.
//!
//! Cargo writes nothing into the package, because it resolves a `manifest_copy`. It runs no program that
//! a configuration file names, because of how `command` starts it.

mod answers;
mod command;
mod config;
mod graph;
mod manifest_copy;
mod members;
mod published;
mod script_builder;
mod workspace;

pub use command::{program, rustc, rustc_host};
pub use config::Config;
pub use graph::{Build, Graph, Graphs};
pub use members::{WorkspaceMember, members};
pub use published::published;
pub use script_builder::ScriptBuilder;
pub use workspace::Workspace;

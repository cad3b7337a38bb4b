//! Functions, statics, constants and aliases.

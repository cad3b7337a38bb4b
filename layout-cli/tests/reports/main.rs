//! `targets`, `show`, `diff`, `at` and `decode`, run as a user runs them.

mod at;
mod decode;
mod diff;
mod hostile;
mod limits;
mod llvm;
mod manual;
mod program;
mod show;
mod streams;

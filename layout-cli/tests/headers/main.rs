//! `check` and `pin`, run as a user runs them. Most of these need libclang.

mod accepted;
mod bad_input;
mod breaking;
mod bugs;
mod compilers;
mod confirmation;
mod counts;
mod debug_info;
mod first_run;
mod guesses;
mod guides;
mod interface;
mod libclang;
mod limits;
mod mutations;
mod pins;
mod planted;
mod project;
mod real_build;
mod real_crates;
mod released;
mod reports;
mod settings;
mod table;
mod unread;

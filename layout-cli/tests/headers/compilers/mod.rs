//! The answer for the compiler that ships: GCC's or a refusal by default, and its own under `--cc`.

mod cc;
mod oracle;
mod random;
mod real_headers;
mod unlike_gcc;

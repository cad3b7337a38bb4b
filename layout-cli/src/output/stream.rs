//! The two standard streams.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

use super::progress;
use super::{safe_lines, style};

/// Buffered standard output. Call `flush` at the end, so that a full disk is an error.
///
/// Once the reader has gone, writes succeed and do nothing. The command then ends quietly with
/// its true status: `check | head` must not turn a mismatch into a pass.
pub struct Stdout {
    buffer: BufWriter<Box<dyn Write>>,
    closed: bool,
}

/// Standard output for people: styles reach a terminal only, and `NO_COLOR` is honoured.
pub fn stdout() -> Stdout {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        // Styles are stripped first, so that what is left still leaves in large writes.
        let buffered: Box<dyn Write> = Box::new(BufWriter::with_capacity(BUFFER_BYTES, io::stdout()));
        return Stdout::new(Box::new(anstream::StripStream::new(buffered)));
    }
    Stdout::new(Box::new(anstream::stdout()))
}

/// Standard output for programs: bytes pass unchanged.
pub fn plain_stdout() -> Stdout {
    Stdout::new(Box::new(io::stdout()))
}

const BUFFER_BYTES: usize = 1 << 16;

impl Stdout {
    fn new(stream: Box<dyn Write>) -> Self {
        Self { buffer: BufWriter::with_capacity(BUFFER_BYTES, stream), closed: false }
    }

    /// Whether the reader has gone, so that work done only to be printed can stop.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    fn unless_closed(
        &mut self,
        write: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.closed {
            return Ok(());
        }
        match write(&mut self.buffer) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            Err(error) => {
                return Err(io::Error::new(error.kind(), format!("cannot write the output: {error}")));
            }
            Ok(()) => {}
        }
        Ok(())
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|buffer| buffer.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(Write::flush)
    }
}

/// Prints `error: …` on standard error. The message is made safe for a terminal.
pub fn error(message: impl Display) {
    diagnose("error", style::BAD, &message);
}

/// Prints `warning: …` on standard error. The message is made safe for a terminal.
pub fn warning(message: impl Display) {
    diagnose("warning", style::WARNING, &message);
}

/// Prints `note: …` on standard error. The message is made safe for a terminal.
pub fn note(message: impl Display) {
    diagnose("note", style::NOTE, &message);
}

fn diagnose(level: &str, style: Style, message: &dyn Display) {
    // Later lines are indented, so that none can pose as a message of its own.
    let message = safe_lines(message.to_string().trim_end()).replace('\n', "\n  ");
    let line = format!("{style}{level}{style:#}: {message}\n");
    let _progress_stays_off = progress::erase();
    anstream::stderr().write_all(line.as_bytes()).ok();
}

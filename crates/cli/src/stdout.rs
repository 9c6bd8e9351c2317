//! Standard output. A closed pipe is no error, since its reader has seen enough. Any other failure
//! is reported once, at the end.

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use asmlab_session::Mistake;

static FAILURE: OnceLock<String> = OnceLock::new();
static IS_MID_LINE: AtomicBool = AtomicBool::new(false);

/// Holds nothing back.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        print(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The error only says that there is no point in going on.
pub fn print(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    if let Some(&last) = bytes.as_ref().last() {
        IS_MID_LINE.store(last != b'\n', Ordering::Relaxed);
    }
    draw(bytes)
}

/// Whether the last line printed is unfinished.
pub fn is_mid_line() -> bool {
    IS_MID_LINE.load(Ordering::Relaxed)
}

/// For when something else has finished the line, in the place where it is seen.
pub fn note_line_end() {
    IS_MID_LINE.store(false, Ordering::Relaxed);
}

/// For what moves a terminal's cursor itself, and so is no part of a line.
pub fn draw(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()).inspect_err(|error| {
        if error.kind() != ErrorKind::BrokenPipe {
            _ = FAILURE.set(error.to_string());
        }
    })
}

/// Fails if any output was lost.
pub fn check() -> Result<(), Mistake> {
    FAILURE.get().map_or(Ok(()), |why| Err(Mistake::new(format!("cannot write the output: {why}"))))
}

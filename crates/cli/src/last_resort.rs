//! Names the script that was running when the memory or the stack ran out.
//!
//! Rust answers either by aborting. It has no stable hook for that, and so this catches the signal.

use std::io::{Cursor, Write, stderr};

use signal_hook::consts::SIGABRT;
use signal_hook::low_level;

use crate::REQUEST_AT_FAULT;

#[allow(unsafe_code, reason = "signal-hook has no safe way to print from a handler")]
pub fn install() {
    // SAFETY: the handler neither allocates nor locks. It reads this thread's own cells, and makes
    // only calls that are safe in a handler, such as `write`, `_exit` and `raise`.
    _ = unsafe { low_level::register(SIGABRT, handle) };
}

fn handle() {
    asmlab_grade::with_running_script(refuse);
    // Or one that another process sent would be ignored.
    _ = low_level::emulate_default_handler(SIGABRT);
}

/// The script may be blameless, since the machine also runs within its calls.
fn refuse(script: &str, line: Option<usize>) {
    // After an overflow there is little stack to spare.
    let mut place = Cursor::new([0; 16]);
    _ = line.map(|line| write!(place, ":{line}"));
    let parts = [
        b"error: ",
        script.as_bytes(),
        &place.get_ref()[..place.position() as usize],
        b": asmlab had to stop while it was running this script\n",
        b"  = help: the usual cause is a value that is huge, or nested many thousands deep\n",
    ];
    for part in parts {
        _ = nix::unistd::write(stderr(), part);
    }
    low_level::exit(REQUEST_AT_FAULT.into());
}

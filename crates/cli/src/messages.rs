//! What asmlab itself has to say, which goes to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use asmlab_session::{Build, Colour, Diagnostic, Mistake, Session, Sources, render};
use same_file::Handle;

use crate::stdout;

static IS_MID_LINE: AtomicBool = AtomicBool::new(false);

/// On a line of its own, whatever the program has printed.
pub fn say(text: &str) {
    end_line();
    pass_on(format!("{text}\n").as_bytes());
}

/// Writes just these bytes. If nobody is reading, the exit status still tells.
pub fn pass_on(bytes: &[u8]) {
    let Some(&last) = bytes.last() else { return };
    IS_MID_LINE.store(last != b'\n', Ordering::Relaxed);
    _ = io::stderr().write_all(bytes);
}

/// The line feed goes to standard error, so that standard output holds only the program's bytes.
pub fn end_line() {
    let follows_output = stdout::is_mid_line() && is_seen_with_output();
    if follows_output {
        stdout::note_line_end();
    }
    if follows_output || IS_MID_LINE.load(Ordering::Relaxed) {
        pass_on(b"\n");
    }
}

/// Output that is piped on, as through `tee`, usually comes to the terminal in the end.
fn is_seen_with_output() -> bool {
    let (output, errors) = (Handle::stdout().ok(), Handle::stderr().ok());
    io::stderr().is_terminal() || output.is_some() && output == errors
}

pub fn colour() -> Colour {
    colour_for(&io::stderr())
}

pub fn colour_for(stream: &impl IsTerminal) -> Colour {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if stream.is_terminal() && !refused { Colour::Ansi } else { Colour::None }
}

pub fn show(diagnostic: &Diagnostic, sources: &Sources) {
    say(&render(diagnostic, sources, colour()));
}

pub fn show_mistake(mistake: &Mistake) {
    say(&mistake.render(colour()));
}

pub fn show_remarks(session: &Session) {
    for finding in session.findings() {
        show(&finding.diagnostic, session.program().sources());
    }
}

/// Everything that a build found, and a count if that is a lot to read.
pub fn show_all(build: &Build) {
    for diagnostic in &build.diagnostics {
        show(diagnostic, &build.sources);
        say("");
    }
    let errors = build.errors().count();
    if errors > 1 {
        say(&format!("The program was not built, because of the {errors} errors above."));
    }
}

//! Shows where a program's answer is, when it did not print one.

use asmlab_session::Session;

use crate::messages;

/// For a program that has ended with no fault.
pub fn show(session: &mut Session) {
    let is_silent =
        !session.has_printed() && !session.has_drawn() && session.changed_files().is_empty();
    let Some(manner) =
        session.manner_of_ending().or(is_silent.then_some("the program printed nothing"))
    else {
        return;
    };
    let mut lines = manner.lines();
    let place = session.last_line().filter(|_| session.manner_of_ending().is_some()).map(|at| {
        format!(", at {}:{}", session.program().sources().file(at.file).path.display(), at.line)
    });
    messages::say(&format!(
        "note: {}{}",
        lines.next().unwrap_or_default(),
        place.unwrap_or_default()
    ));
    lines.for_each(|advice| messages::say(&format!("help: {advice}")));
    messages::say(&format!("It left these values, in hex and (decimal):\n{}", session.summary()));
}

//! Comments that say `nocheck`, on a line or at the head of a routine.

use asmlab_machine::{Location, Remark};

use crate::Session;

const WORD: &str = "nocheck";

impl Session {
    pub(super) fn is_silenced(&self, remark: &Remark) -> bool {
        let Some(location) = self.location_of(remark.pc) else { return false };
        let text = |at: Location| self.program.sources().file(at.file).line_text(at.line);
        if silences(&text(location), remark.check) {
            return true;
        }
        let routine = self.routine_at(self.address_of(remark.pc));
        let Some(head) = routine.and_then(|label| label.defined_at) else { return false };
        let above = (1..head.line).rev().map(|line| text(Location { line, ..head }));
        let mut comments = above.take_while(|line| line.trim_start().starts_with([';', '#']));
        silences(&text(head), remark.check) || comments.any(|line| silences(&line, remark.check))
    }
}

/// `nocheck` alone is for every check, and `nocheck: a, b` for those named.
pub fn silences(line: &str, check: &str) -> bool {
    let Some((_, comment)) = line.split_once([';', '#']) else { return false };
    let comment = comment.to_ascii_lowercase().replace("uninitialized", "uninitialised");
    let words =
        |text| str::split(text, |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
    let Some((_, rest)) =
        comment.split_once(WORD).filter(|_| words(&comment).any(|word| word == WORD))
    else {
        return false;
    };
    let names_some = words(rest).any(|word| super::CHECKS.contains(&word));
    !names_some || words(rest).any(|word| word == check)
}

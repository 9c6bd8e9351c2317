//! What a student may see of their marks. Every format that students read starts from here.

use std::path::Path;

use asmlab_session::Outcome;

use crate::{Evidence, Marks};

impl Marks {
    /// With nothing of a hidden test but its name and mark, and nothing of the solution's code.
    pub fn for_student(mut self) -> Marks {
        self.warnings.clear();
        for test in &mut self.tests {
            test.evidence.replays.retain(|replay| !replay.is_for_staff);
            if test.outcome == Outcome::TestError {
                test.message = "The fault is not in your program. Tell your course's staff.".into();
                test.evidence = Evidence::default();
            } else if test.hidden && Some(&test.message) != self.trouble.as_ref() {
                // A program could tell a hidden test's input by the way that it chose to fail.
                if test.outcome != Outcome::Passed {
                    test.outcome = Outcome::Wrong;
                }
                (test.message, test.evidence) = Default::default();
            }
        }
        if !self.withheld.is_empty() {
            let messages = self.tests.iter_mut().map(|test| &mut test.message);
            for message in messages.chain(&mut self.trouble) {
                *message = without_lines_of(&self.withheld, message);
            }
        }
        self
    }
}

/// An error quotes its lines as `12 | text`, under `--> file:12:1`.
fn without_lines_of(files: &[String], message: &str) -> String {
    let mut is_withheld = false;
    let shown = |line: &str| {
        let start = line.trim_start();
        if let Some(place) = start.strip_prefix("--> ").or(start.strip_prefix("::: ")) {
            let path = place.split(':').next().unwrap_or_default().to_lowercase();
            is_withheld = files.iter().any(|file| Path::new(&path).ends_with(file.to_lowercase()));
        }
        match line.split_once('|') {
            Some((number, _)) if is_withheld && number.trim().parse::<u32>().is_ok() => {
                format!("{number}| (a line of the course's own code)")
            }
            _ => line.to_owned(),
        }
    };
    message.lines().map(shown).collect::<Vec<_>>().join("\n")
}

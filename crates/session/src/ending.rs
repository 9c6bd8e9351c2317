//! How a run with nobody at the keyboard ends, and what to tell the student about it.

use std::collections::BTreeSet;

use asmlab_asm_core::Diagnostic;
use serde::{Serialize, Serializer};

use crate::{Fault, Location, Session, State};

/// How far ahead to look for the loop that a program is in.
const STEPS_TO_FIND_LOOP: u64 = 2000;
const MOST_STRETCHES_NAMED: usize = 4;

/// The word for how a run or a test went. Course scripts depend on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Exited,
    /// Its script ended first.
    Paused,
    Interrupted,
    Passed,
    Wrong,
    Missing,
    BuildError,
    Fault,
    Limit,
    Starved,
    TestError,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Exited => "exited",
            Outcome::Paused => "paused",
            Outcome::Interrupted => "interrupted",
            Outcome::Passed => "passed",
            Outcome::Wrong => "wrong",
            Outcome::Missing => "missing",
            Outcome::BuildError => "build-error",
            Outcome::Fault => "fault",
            Outcome::Limit => "limit",
            Outcome::Starved => "starved",
            Outcome::TestError => "test-error",
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(u32),
    Faulted(Fault),
    /// It waits for input, and there is no more.
    Starved,
    Stuck,
    OutOfSteps,
    /// It printed more than it was allowed to.
    Flooded,
}

impl Ending {
    /// What a state amounts to when there are no more steps and no more input to give.
    pub fn of(state: State, session: &Session) -> Ending {
        match state {
            State::Exited(code) => Ending::Exited(code),
            State::Faulted(fault) => Ending::Faulted(fault),
            State::Stuck => Ending::Stuck,
            State::Waiting => Ending::Starved,
            State::Paused | State::Breakpoint if session.is_polling() => Ending::Starved,
            State::Paused | State::Breakpoint => Ending::OutOfSteps,
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Ending::Exited(_) => Outcome::Exited,
            Ending::Faulted(_) => Outcome::Fault,
            Ending::Starved => Outcome::Starved,
            Ending::Stuck | Ending::OutOfSteps | Ending::Flooded => Outcome::Limit,
        }
    }

    /// What went wrong, if anything, at the line that the program had reached.
    pub fn explain(&self, session: &mut Session) -> Option<Diagnostic> {
        let (message, label, advice) = match self {
            Ending::Exited(_) => return None,
            Ending::Faulted(fault) => return Some(fault.diagnostic.clone()),
            Ending::Stuck if session.awaits_packet() => (
                "the program is in a loop that only another machine could end".to_owned(),
                "it waits here, and nothing has come",
                "link two with `--listen` and `--connect`, or in a script with `m.connect()`",
            ),
            Ending::Starved => (
                "the program is waiting for input, but there is no more".to_owned(),
                "it waits here",
                "it has read all that it was given; check how much it should read before it stops",
            ),
            Ending::Stuck => (
                "the program is in a loop that can never end".to_owned(),
                "it keeps coming back here, with nothing changed",
                "check that the loop changes the value that its branch tests",
            ),
            Ending::OutOfSteps => (
                format!("the program was still running at its limit of {} steps", session.steps()),
                "it was stopped here",
                "if a loop never ends, check the branch that should leave it",
            ),
            Ending::Flooded => (
                "the program printed far more than it should".to_owned(),
                "it was stopped here",
                "check that its loops end, and that each string that it prints has an end",
            ),
        };
        let line = session.line_in_progress();
        let mut diagnostic = session.diagnostic_at(line, &message).label(label);
        if let Some(lines) = line.and_then(|line| describe_loop(session, line)) {
            diagnostic = diagnostic.help(format!("it was going round lines {lines}"));
        }
        Some(diagnostic.help(advice))
    }
}

/// The lines of this file that run before `line` comes round again, as in "4-9 and 20-22".
fn describe_loop(session: &mut Session, line: Location) -> Option<String> {
    let mut lines = session.try_out(|session| lines_in_loop(session, line))?;
    lines.retain(|other| other.file == line.file);
    let mut stretches: Vec<(Location, Location)> = Vec::new();
    for &next in &lines {
        let after = |last: Location| Location { line: last.line + 1, ..last };
        match stretches.last_mut() {
            Some((_, last)) if session.program().code_line_from(after(*last)) == Some(next) => {
                *last = next;
            }
            _ => stretches.push((next, next)),
        }
    }
    let name = |(first, last): &(Location, Location)| match last.line - first.line {
        0 => first.line.to_string(),
        _ => format!("{}-{}", first.line, last.line),
    };
    let is_worth_saying = lines.len() > 1 && stretches.len() <= MOST_STRETCHES_NAMED;
    is_worth_saying.then(|| stretches.iter().map(name).collect::<Vec<_>>().join(" and "))
}

/// `None` unless the program keeps running, and keeps coming back to `line`.
fn lines_in_loop(session: &mut Session, line: Location) -> Option<BTreeSet<Location>> {
    let (mut in_loop, mut since_last_visit) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..STEPS_TO_FIND_LOOP {
        if !matches!(session.run(1), State::Paused | State::Breakpoint | State::Stuck) {
            return None;
        }
        since_last_visit.extend(session.location());
        if session.location() == Some(line) {
            in_loop.append(&mut since_last_visit);
        }
    }
    Some(in_loop)
}

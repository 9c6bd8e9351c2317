//! How a run with nobody at the keyboard ends, and what to tell the student about it.

use asmlab_asm_core::Diagnostic;
use serde::{Serialize, Serializer};

use crate::{Fault, Session, State};

/// The word for how a run or a test went. Course scripts depend on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Exited,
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
            Ending::Stuck | Ending::OutOfSteps => Outcome::Limit,
        }
    }

    /// What went wrong, if anything, at the line where the machine stands.
    pub fn explain(&self, session: &Session) -> Option<Diagnostic> {
        let here = |message: &str| session.diagnostic_at(session.location(), message);
        Some(match self {
            Ending::Exited(_) => return None,
            Ending::Faulted(fault) => fault.diagnostic.clone(),
            Ending::Starved => here("the program is waiting for input, but there is no more")
                .label("it waits here"),
            Ending::Stuck => here("the program is in a loop that can never end")
                .label("it keeps coming back here, with nothing changed")
                .help("check that the loop changes the value that its branch tests"),
            Ending::OutOfSteps => {
                here(&format!("the program was still running after {} steps", session.steps()))
                    .label("it was stopped here")
                    .help("if this line is in a loop, check the condition that should end it")
            }
        })
    }
}

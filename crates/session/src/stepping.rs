//! Moving through a program as its author sees it: by source line.

use crate::{Content, Line, Location, Pace, Program, Session, State};

/// Enough for a service to print a screenful.
const LONGEST_SERVICE: u64 = 50_000;
/// Where every instruction is looked at. Any of them may print a long string.
const SINGLE_STEPS_PER_SLICE: u64 = 16;

/// A step or a run that is under way. It is made in slices, so that a front end stays alive, and
/// can be taken up again after [`State::Waiting`].
#[derive(Clone, Copy, Debug)]
pub struct Motion(Target);

#[derive(Clone, Copy, Debug)]
enum Target {
    NextInstruction,
    LineOtherThan(Option<Location>),
    SystemOrLineOtherThan(Option<Location>),
    /// A line may hold a loop or several pieces of code. Its breakpoint stops a run only once.
    BreakpointAfterLeaving(Location),
    Breakpoint,
}

impl Motion {
    /// To the next source line, through the machine's services and all that this line expands to.
    /// With no source, to the next instruction.
    pub fn step(session: &Session) -> Motion {
        Motion(if session.program().has_source() {
            Target::LineOtherThan(session.location())
        } else {
            Target::NextInstruction
        })
    }

    /// Like [`Motion::step`], but also to the next line of a service that has source.
    pub fn step_into(session: &Session) -> Motion {
        match Motion::step(session).0 {
            Target::LineOtherThan(line) => Motion(Target::SystemOrLineOtherThan(line)),
            other => Motion(other),
        }
    }

    pub fn goes_into_system(self) -> bool {
        matches!(self.0, Target::SystemOrLineOtherThan(_))
    }

    /// To a breakpoint, or to the end.
    pub fn run(session: &Session) -> Motion {
        let here = session.location().filter(|line| session.breakpoints().contains(line));
        Motion(here.map_or(Target::Breakpoint, Target::BreakpointAfterLeaving))
    }

    /// Runs one short slice. `None` if there is more to do. A finished step is [`State::Paused`].
    pub fn advance(&mut self, session: &mut Session, pace: &Pace) -> Option<State> {
        match self.0 {
            Target::NextInstruction => Some(session.run(1)),
            Target::LineOtherThan(line) => leave(session, line, SINGLE_STEPS_PER_SLICE),
            Target::SystemOrLineOtherThan(line) => {
                leave(session, line, 1).or(session.system_line().map(|_| State::Paused))
            }
            Target::BreakpointAfterLeaving(line) => {
                let state = leave(session, Some(line), SINGLE_STEPS_PER_SLICE)?;
                if state == State::Paused {
                    self.0 = Target::Breakpoint;
                }
                unless_paused(state)
            }
            Target::Breakpoint => unless_paused(pace.run_slice(session, u64::MAX)),
        }
    }
}

fn unless_paused(state: State) -> Option<State> {
    (state != State::Paused).then_some(state)
}

/// Runs until the machine stands at some other source line than `line`.
fn leave(session: &mut Session, line: Option<Location>, steps: u64) -> Option<State> {
    for _ in 0..steps {
        let state = session.run(1);
        let has_left = session.location().is_some_and(|now| Some(now) != line);
        match state {
            State::Paused | State::Breakpoint if !has_left => {}
            // A polling loop of the program's own can still be stepped round.
            State::Waiting if has_left => return Some(State::Paused),
            _ => return Some(state),
        }
    }
    None
}

impl Session {
    /// Lets a service that is under way return, so that a pause shows the program's own line and
    /// registers. It stays in one that is very long, or that waits.
    pub fn finish_service(&mut self) -> State {
        if self.location().is_some() || !self.program().has_source() {
            return State::Paused;
        }
        leave(self, None, LONGEST_SERVICE).unwrap_or(State::Paused)
    }

    /// The line that will run next or, inside a service, the line that called it.
    pub fn line_in_progress(&mut self) -> Option<Location> {
        if self.location().is_some() || !self.program().has_source() {
            return self.location();
        }
        if let Some(call) = self.machine.board.caller(&self.machine.core) {
            return Some(self.program().image().line_at(self.address_of(call))?.location);
        }
        // Only other code knows where it keeps its return address, so let it show us.
        self.try_out(|session| {
            session.type_text(b"\n");
            session.finish_service();
            session.location()?;
            let call = session.address_of(session.pc()).checked_sub(1)?;
            Some(session.program().image().line_at(call)?.location)
        })
    }
}

impl Program {
    pub fn has_source(&self) -> bool {
        !self.image().lines.is_empty()
    }

    /// Where a breakpoint asked for at `line` belongs: the first line from there on that has code.
    pub fn code_line_from(&self, line: Location) -> Option<Location> {
        let is_code = |line: &&Line| line.content == Content::Code;
        let lines = self.image().lines.iter().filter(is_code).map(|line| line.location);
        lines.filter(|found| found.file == line.file && found.line >= line.line).min()
    }
}

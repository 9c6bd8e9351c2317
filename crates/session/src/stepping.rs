//! Moving through a program as its author sees it: by source line.

use asmlab_engine::Pause;

use crate::{Content, Line, Location, Pace, Program, Session, State, Trigger};

/// Enough for a service to print a screenful.
const LONGEST_SERVICE: u64 = 50_000;
/// Where every instruction is looked at. Any of them may print a long string.
const SINGLE_STEPS_PER_SLICE: u64 = 16;
const STEPS_PER_SLICE_OF_SEEKING: u64 = 1 << 20;

/// A step or a run that is under way. It is made in slices, so that a front end stays alive, and
/// can be taken up again after [`State::Waiting`].
#[derive(Clone, Copy, Debug)]
pub struct Motion(Target);

#[derive(Clone, Copy, Debug)]
enum Target {
    NextInstruction,
    LineOtherThan(Option<Location>),
    SystemOrLineOtherThan(Option<Location>),
    /// With no more calls under way than `depth`, or than there are at the start. With no line, it
    /// is the next instruction.
    Over {
        line: Option<Location>,
        depth: Option<usize>,
    },
    Out,
    /// A line may hold a loop or several pieces of code. Its breakpoint stops a run only once.
    BreakpointAfterLeaving(Location),
    Breakpoint,
    Step(u64),
    /// One of the session's ways of going back.
    Back(fn(&mut Session)),
    /// What lies between `end` and `limit` has been searched.
    EarlierBreakpoint {
        end: u64,
        limit: u64,
    },
}

impl Motion {
    pub fn step_instruction(_: &Session) -> Motion {
        Motion(Target::NextInstruction)
    }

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

    /// Like [`Motion::step`], but through calls and interrupts too.
    pub fn step_over(session: &Session) -> Motion {
        Motion(Target::Over { line: session.location(), depth: None })
    }

    pub fn step_over_instruction(_: &Session) -> Motion {
        Motion(Target::Over { line: None, depth: None })
    }

    /// Until this routine or handler has returned.
    pub fn step_out(_: &Session) -> Motion {
        Motion(Target::Out)
    }

    /// To a breakpoint, or to the end.
    pub fn run(session: &Session) -> Motion {
        let here = session.location().filter(|line| session.breakpoints().contains(line));
        Motion(here.map_or(Target::Breakpoint, Target::BreakpointAfterLeaving))
    }

    /// To any step of the run so far.
    pub fn seek(step: u64) -> Motion {
        Motion(Target::Step(step))
    }

    pub fn back_instruction(session: &Session) -> Motion {
        // A step that faulted was not counted.
        let has_faulted = matches!(session.ending, Some(State::Faulted(_)));
        Motion::seek(session.steps().saturating_sub(u64::from(!has_faulted)))
    }

    pub fn back(session: &Session) -> Motion {
        Motion::back_with_source(session, Session::go_back_a_line)
    }

    pub fn back_over(session: &Session) -> Motion {
        Motion::back_with_source(session, Session::go_back_over)
    }

    pub fn back_over_instruction(_: &Session) -> Motion {
        Motion(Target::Back(Session::go_back_over_instruction))
    }

    pub fn back_out(_: &Session) -> Motion {
        Motion(Target::Back(Session::go_back_out))
    }

    /// To the last breakpoint, or to the start.
    pub fn run_back(session: &Session) -> Motion {
        Motion(Target::EarlierBreakpoint { end: session.steps(), limit: session.steps() })
    }

    fn back_with_source(session: &Session, go: fn(&mut Session)) -> Motion {
        if session.program().has_source() {
            Motion(Target::Back(go))
        } else {
            Motion::back_instruction(session)
        }
    }

    pub fn goes_into_system(self) -> bool {
        matches!(self.0, Target::SystemOrLineOtherThan(_))
    }

    /// Such a motion takes no machine time, so it is not to be paced.
    pub fn is_leap(self) -> bool {
        matches!(self.0, Target::Step(_) | Target::Back(_) | Target::EarlierBreakpoint { .. })
    }

    /// Runs one short slice. `None` if there is more to do. A finished step is [`State::Paused`].
    pub fn advance(&mut self, session: &mut Session, pace: &Pace) -> Option<State> {
        match self.0 {
            Target::NextInstruction => Some(step_and_settle(session)),
            Target::LineOtherThan(line) => leave(session, line, SINGLE_STEPS_PER_SLICE),
            Target::SystemOrLineOtherThan(line) => {
                leave(session, line, 1).or(session.system_line().map(|_| State::Paused))
            }
            Target::Over { line, depth } => {
                let depth = depth.unwrap_or_else(|| session.calls_under_way().depth());
                self.0 = Target::Over { line, depth: Some(depth) };
                go_over(session, pace, line, depth)
            }
            Target::Out => {
                self.0 = match session.calls_under_way().depth().checked_sub(1) {
                    None => Target::Breakpoint,
                    depth => Target::Over { line: None, depth },
                };
                None
            }
            Target::BreakpointAfterLeaving(line) => {
                let state = leave(session, Some(line), SINGLE_STEPS_PER_SLICE)?;
                if state == State::Paused {
                    self.0 = Target::Breakpoint;
                }
                unless_paused(state)
            }
            Target::Breakpoint => {
                session.stop_following_calls();
                unless_paused(pace.run_slice(session, u64::MAX))
            }
            Target::Step(step) => session.seek_slice(step, STEPS_PER_SLICE_OF_SEEKING).then(|| {
                session.settle();
                session.run(0)
            }),
            Target::Back(go) => {
                go(session);
                Some(State::Paused)
            }
            Target::EarlierBreakpoint { end, limit } => {
                let searched = session.search_back(end, limit);
                searched.map_err(|end| self.0 = Target::EarlierBreakpoint { end, limit }).ok()
            }
        }
    }
}

fn unless_paused(state: State) -> Option<State> {
    (state != State::Paused).then_some(state)
}

fn step_and_settle(session: &mut Session) -> State {
    let state = session.run(1);
    let has_entered_handler = state == State::Paused && session.settle();
    if has_entered_handler && session.is_stopped_by(Pause::Interrupt) {
        State::Breakpoint
    } else {
        state
    }
}

/// Runs until the machine stands at some other source line than `line`.
fn leave(session: &mut Session, line: Option<Location>, steps: u64) -> Option<State> {
    for _ in 0..steps {
        let state = step_and_settle(session);
        let has_left = session.location().is_some_and(|now| Some(now) != line);
        if let Some(state) = end_of_step(session, state, has_left) {
            return Some(state);
        }
    }
    None
}

fn go_over(
    session: &mut Session,
    pace: &Pace,
    line: Option<Location>,
    depth: usize,
) -> Option<State> {
    let state = if session.calls_under_way().depth() > depth {
        session.runner.attention().to_depth = Some(depth);
        let state = pace.run_slice(session, u64::MAX);
        session.runner.attention().to_depth = None;
        if state == State::Breakpoint && session.breakpoints.last_hit.is_none() {
            State::Paused
        } else {
            state
        }
    } else {
        session.run(1)
    };
    let has_left = session.calls_under_way().depth() <= depth
        && (line.is_none() || session.location().is_some_and(|now| Some(now) != line));
    if state == State::Breakpoint && session.location() != line {
        return Some(state);
    }
    end_of_step(session, state, has_left)
}

fn end_of_step(session: &Session, state: State, has_left: bool) -> Option<State> {
    let hit = session.breakpoints.last_hit.as_ref();
    let is_own_line = hit.is_none_or(|hit| matches!(hit.trigger, Trigger::Line(_)));
    match state {
        State::Paused if !has_left => None,
        State::Breakpoint if !has_left && is_own_line => None,
        // A polling loop of the program's own can still be stepped round.
        State::Waiting if has_left => Some(State::Paused),
        _ => Some(state),
    }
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

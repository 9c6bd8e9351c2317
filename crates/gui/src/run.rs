//! A session as the window drives it: a slice of each frame, so that the window never freezes.

use std::time::{Duration, Instant, SystemTime};

use asmlab_session::{
    BackEnd, Diagnostic, Ending, Location, Motion, Program, Session, Setup, State, Typing,
};

use crate::transcript::Transcript;

const TIME_PER_FRAME: Duration = Duration::from_millis(10);

pub struct Run {
    pub session: Session,
    pub transcript: Transcript,
    activity: Activity,
    wakes_at: Instant,
    /// Where the machine last came to rest.
    line: Option<Location>,
    problem: Option<Diagnostic>,
    /// The start of a character whose other bytes have yet to be printed.
    undecoded: Vec<u8>,
}

pub enum Activity {
    Ready,
    Moving(Motion),
    /// It moves on as soon as something is typed.
    Waiting(Motion),
    Stopped(State),
}

impl Run {
    pub fn new(program: &Program) -> Result<Run, String> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let setup =
            Setup { seed: now.as_micros() as u64, start_time: now.as_secs(), ..Setup::default() };
        let session = Session::new(program, &setup, BackEnd::default())?;
        Ok(Run {
            line: session.location(),
            problem: None,
            session,
            transcript: Transcript::default(),
            activity: Activity::Ready,
            wakes_at: Instant::now(),
            undecoded: Vec::new(),
        })
    }

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.activity, Activity::Moving(_))
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.activity, Activity::Waiting(_))
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.activity, Activity::Stopped(State::Exited(_) | State::Faulted(_)))
    }

    /// Why the program can go no further, if that is its own fault.
    pub fn problem(&self) -> Option<&Diagnostic> {
        self.problem.as_ref()
    }

    pub fn current_line(&self) -> Option<Location> {
        self.line.filter(|_| !self.is_moving())
    }

    pub fn start(&mut self, motion: fn(&Session) -> Motion) {
        self.activity = Activity::Moving(motion(&self.session));
    }

    pub fn pause(&mut self) {
        let state = if self.is_moving() { self.session.finish_service() } else { State::Paused };
        let state = if state == State::Waiting { State::Paused } else { state };
        self.come_to_rest(Activity::Stopped(state));
    }

    pub fn reset(&mut self) {
        self.session.reset();
        self.transcript = Transcript::default();
        self.undecoded.clear();
        self.come_to_rest(Activity::Ready);
    }

    pub fn send(&mut self, text: &str) {
        if self.session.program().typing() == Typing::Lines {
            self.transcript.print(text);
        }
        self.session.type_text(text.as_bytes());
        if let Activity::Waiting(motion) = self.activity {
            self.activity = Activity::Moving(motion);
        }
    }

    /// How much real time is left of a sleep that the program asked for.
    pub fn sleep_left(&self) -> Duration {
        self.wakes_at.saturating_duration_since(Instant::now())
    }

    /// Does one frame's share of the step or run that is under way.
    pub fn advance(&mut self) {
        let Activity::Moving(mut motion) = self.activity else { return };
        let started = Instant::now();
        while started.elapsed() < TIME_PER_FRAME && self.sleep_left().is_zero() {
            let slept_before = self.session.slept_micros();
            match motion.advance(&mut self.session) {
                Some(State::Waiting) => return self.come_to_rest(Activity::Waiting(motion)),
                Some(state) => return self.come_to_rest(Activity::Stopped(state)),
                None => self.show_output(),
            }
            let sleep = Duration::from_micros(self.session.slept_micros() - slept_before);
            self.wakes_at = Instant::now() + sleep;
        }
        self.activity = Activity::Moving(motion);
    }

    fn come_to_rest(&mut self, activity: Activity) {
        self.activity = activity;
        self.wakes_at = Instant::now();
        self.show_output();
        (self.line, self.problem) = match &self.activity {
            Activity::Stopped(State::Faulted(fault)) => {
                (fault.location, Some(fault.diagnostic.clone()))
            }
            Activity::Stopped(State::Stuck) => {
                (self.session.location(), Ending::Stuck.explain(&mut self.session))
            }
            _ => (self.session.line_in_progress(), None),
        };
    }

    fn show_output(&mut self) {
        self.undecoded.append(&mut self.session.take_output());
        let complete = match str::from_utf8(&self.undecoded) {
            Err(error) if error.error_len().is_none() && self.is_moving() => error.valid_up_to(),
            _ => self.undecoded.len(),
        };
        self.transcript.print(&self.session.program().decode(&self.undecoded[..complete]));
        self.undecoded.drain(..complete);
    }
}

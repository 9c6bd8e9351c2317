//! A session as the window drives it: a slice of each frame, so that the window never freezes.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use asmlab_session::{
    BackEnd, Diagnostic, Ending, Home, Location, Motion, Pace, Pointer, Program, Session, Setup,
    SourceFile, State, Stroke, Typing,
};

use crate::transcript::Transcript;

/// Just under two frames of a usual monitor, so that little is lost in waiting for the next.
const TIME_PER_FRAME: Duration = Duration::from_millis(28);

pub struct Run {
    pub session: Session,
    pub transcript: Transcript,
    pub pace: Pace,
    home: Option<Arc<dyn Home>>,
    has_saved_files: bool,
    activity: Activity,
    opened_at: Instant,
    rested_at: Instant,
    typing: Typing,
    /// Where the machine last came to rest.
    line: Option<Location>,
    /// The last motion was one that goes into the machine's own services.
    shows_system: bool,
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

impl Drop for Run {
    fn drop(&mut self) {
        self.save_files();
    }
}

impl Run {
    pub fn new(program: &Program, home: Option<Arc<dyn Home>>) -> Result<Run, String> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let setup = Setup {
            seed: now.as_micros() as u64,
            start_time: now.as_secs(),
            folder: home.clone().map(|home| home as _),
            ..Setup::default()
        };
        let session = Session::new(program, &setup, BackEnd::default())?;
        let mut pace = Pace::default();
        pace.settle(&session, Duration::ZERO);
        Ok(Run {
            pace,
            line: session.location(),
            shows_system: false,
            problem: None,
            session,
            transcript: Transcript::default(),
            home,
            has_saved_files: false,
            activity: Activity::Ready,
            opened_at: Instant::now(),
            rested_at: Instant::now(),
            typing: program.typing(),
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

    /// Whether it has stopped somewhere short of a proper end.
    pub fn has_line_to_show(&self) -> bool {
        matches!(&self.activity, Activity::Stopped(state) if !matches!(state, State::Exited(_)))
    }

    pub fn current_line(&self) -> Option<Location> {
        self.line.filter(|_| !self.is_moving())
    }

    /// The line that has been stepped to, inside one of the machine's own services.
    pub fn system_line(&self) -> Option<(&SourceFile, u32)> {
        self.session.system_line().filter(|_| self.shows_system)
    }

    pub fn start(&mut self, motion: fn(&Session) -> Motion) {
        let motion = motion(&self.session);
        self.shows_system = motion.goes_into_system();
        self.set_going(motion);
    }

    fn set_going(&mut self, motion: Motion) {
        self.pace.settle(&self.session, self.opened_at.elapsed());
        self.activity = Activity::Moving(motion);
    }

    pub fn pause(&mut self) {
        let state = if self.is_moving() { self.session.finish_service() } else { State::Paused };
        let state = if state == State::Waiting { State::Paused } else { state };
        self.come_to_rest(Activity::Stopped(state));
    }

    pub fn reset(&mut self) {
        self.save_files();
        self.has_saved_files = false;
        self.session.reset();
        self.pace.restart();
        self.transcript = Transcript::default();
        self.undecoded.clear();
        self.come_to_rest(Activity::Ready);
    }

    /// As it was when the machine last came to rest, or last had a key.
    pub fn typing(&self) -> Typing {
        self.typing
    }

    /// Whether the display, and not the console, is the place to type.
    pub fn is_typed_at_display(&self) -> bool {
        self.pace.has_drawn() && !(self.is_waiting() && self.typing == Typing::Lines)
    }

    /// Asks the program afresh, since it may have begun to poll the keyboard.
    pub fn update_typing(&mut self) -> Typing {
        self.typing = self.session.typing();
        self.typing
    }

    pub fn send(&mut self, strokes: &[Stroke]) {
        self.wake();
        strokes.iter().for_each(|&stroke| self.session.strike(stroke));
    }

    pub fn point(&mut self, pointer: Pointer) {
        self.wake();
        // It is only called for a program that has asked for the mouse.
        _ = self.session.point(pointer);
    }

    fn wake(&mut self) {
        if let Activity::Waiting(motion) = self.activity {
            self.session.make_up_for_wait(self.rested_at.elapsed(), u64::MAX);
            self.set_going(motion);
        }
    }

    /// How long the program is to be left alone, to keep real time.
    pub fn rest_left(&self) -> Duration {
        self.pace.rest_left(self.opened_at.elapsed())
    }

    /// Does one frame's share of the step or run that is under way.
    pub fn advance(&mut self) {
        let Activity::Moving(mut motion) = self.activity else { return };
        let started = Instant::now();
        while started.elapsed() < TIME_PER_FRAME && self.rest_left().is_zero() {
            match motion.advance(&mut self.session, &self.pace) {
                Some(State::Waiting) => return self.come_to_rest(Activity::Waiting(motion)),
                Some(state) => return self.come_to_rest(Activity::Stopped(state)),
                None => self.show_output(),
            }
            self.pace.note_progress(&self.session, self.opened_at.elapsed());
        }
        self.activity = Activity::Moving(motion);
    }

    fn come_to_rest(&mut self, activity: Activity) {
        self.activity = activity;
        self.rested_at = Instant::now();
        self.pace.settle(&self.session, self.opened_at.elapsed());
        self.update_typing();
        self.show_output();
        if self.has_ended() {
            if let Some(manner) = self.session.manner_of_ending() {
                self.transcript.print(&format!("\nnote: {manner}"));
            }
            self.save_files();
        }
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

    /// Once for each run: when it ends, or else when it is abandoned.
    fn save_files(&mut self) {
        if let (Some(home), false) = (&self.home, self.has_saved_files) {
            for note in home.save(self.session.changed_files()) {
                self.transcript.print(&format!("\nnote: {note}"));
            }
        }
        self.has_saved_files = true;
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

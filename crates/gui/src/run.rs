//! A session as the window drives it: a slice of each frame, so that the window never freezes.

mod before;
mod printout;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use asmlab_session::{
    BackEnd, Diagnostic, Ending, Finding, Frame, Home, Keep, Location, Motion, Pace, Pointer,
    Profile, Program, Session, Setup, SourceFile, State, Stroke, Typing, Variable,
};

pub use self::before::Before;
use self::printout::Printout;

/// Just under two frames of a usual monitor, so that little is lost in waiting for the next.
const TIME_PER_FRAME: Duration = Duration::from_millis(28);
/// A run longer than this is not repeated unasked, to find its calls or to check it.
const STEPS_QUICK_TO_REPEAT: u64 = 20_000_000;

pub struct Run {
    pub session: Session,
    pub printout: Printout,
    pub pace: Pace,
    /// With none, [`Pace::speed`] decides.
    pub lines_per_second: Option<u32>,
    /// What a replay says of itself.
    pub note: Option<String>,
    pub before: Before,
    pub variables: Arc<[Variable]>,
    pub findings: Vec<Finding>,
    /// These three are of where the machine last came to rest.
    pub sentence: Option<String>,
    pub profile: Option<Profile>,
    calls: Option<Vec<Frame>>,
    /// How many times it has come to rest.
    pub rests: u64,
    home: Option<Arc<dyn Home>>,
    has_saved_files: bool,
    follows_calls: bool,
    activity: Activity,
    /// The motion is a run, which slow speeds make a line at a time.
    is_running_on: bool,
    next_line_due: Instant,
    opened_at: Instant,
    rested_at: Instant,
    typing: Typing,
    line: Option<Location>,
    /// The last motion was one that goes into the machine's own services.
    shows_system: bool,
    problem: Option<Diagnostic>,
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
        Ok(Run::of(Session::new(program, &setup, BackEnd::default())?, home))
    }

    /// Sets off for the end of a replay.
    pub fn replaying(session: Session, note: &str) -> Run {
        let mut run = Run::of(session, None);
        run.note = Some(note.to_owned());
        run.start(|session| Motion::seek(session.last_step()));
        run
    }

    /// With no home, the files that it writes are not kept.
    pub fn of(mut session: Session, home: Option<Arc<dyn Home>>) -> Run {
        session.keep(Keep::Snapshots);
        let (mut pace, mut before) = (Pace::default(), Before::default());
        pace.settle(&session, Duration::ZERO);
        before.remember(&session);
        Run {
            pace,
            before,
            variables: session.program().variables().into(),
            line: session.location(),
            typing: session.program().typing(),
            session,
            printout: Printout::default(),
            lines_per_second: None,
            note: None,
            findings: Vec::new(),
            sentence: None,
            profile: None,
            calls: None,
            rests: 0,
            home,
            has_saved_files: false,
            follows_calls: false,
            activity: Activity::Ready,
            is_running_on: false,
            next_line_due: Instant::now(),
            opened_at: Instant::now(),
            rested_at: Instant::now(),
            shows_system: false,
            problem: None,
        }
    }

    /// Whether nothing has been done to it.
    pub fn is_fresh(&self) -> bool {
        matches!(self.activity, Activity::Ready) && self.rests == 0
    }

    /// Whether it is going too fast for a person to follow its lines and values.
    pub fn is_racing(&self) -> bool {
        self.is_moving() && !self.is_crawling()
    }

    /// Whether Run has been pressed and still holds, even if the program is waiting.
    pub fn is_under_way(&self) -> bool {
        self.is_moving() || self.is_waiting() && self.is_running_on
    }

    fn is_crawling(&self) -> bool {
        self.is_running_on && self.lines_per_second.is_some()
    }

    /// Otherwise finding them means repeating a long run, with the window held still.
    pub fn knows_calls(&self) -> bool {
        self.session.is_checking()
            || self.follows_calls
            || self.session.steps() < STEPS_QUICK_TO_REPEAT
    }

    /// Starting them means repeating the run, so a long one goes on without.
    pub fn set_checking(&mut self, is_on: bool) {
        if is_on != self.session.is_checking()
            && (!is_on || self.session.steps() < STEPS_QUICK_TO_REPEAT)
        {
            self.session.set_checking(is_on);
            (self.findings, self.profile) = (self.session.findings(), None);
        }
    }

    /// `None` while it moves, or if finding them would take a while and `insists` is not set.
    pub fn calls(&mut self, insists: bool) -> Option<&[Frame]> {
        self.follows_calls |= insists;
        if self.calls.is_none() && !self.is_racing() && self.knows_calls() {
            self.calls = Some(self.session.frames());
        }
        self.calls.as_deref()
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
        self.line.filter(|_| !self.is_racing())
    }

    /// The line that has been stepped to, inside one of the machine's own services.
    pub fn system_line(&self) -> Option<(&SourceFile, u32)> {
        self.session.system_line().filter(|_| self.shows_system)
    }

    pub fn start(&mut self, motion: impl FnOnce(&Session) -> Motion) {
        let motion = motion(&self.session);
        (self.shows_system, self.is_running_on) = (motion.goes_into_system(), false);
        self.before.remember(&self.session);
        self.set_going(motion);
    }

    /// To a breakpoint or the end, at the speed chosen.
    pub fn run_on(&mut self) {
        self.start(if self.lines_per_second.is_some() { Motion::step } else { Motion::run });
        (self.is_running_on, self.follows_calls) = (true, false);
    }

    pub fn set_lines_per_second(&mut self, lines: Option<u32>) {
        if std::mem::replace(&mut self.lines_per_second, lines) != lines && self.is_running_on {
            self.next_line_due = Instant::now();
            if self.is_moving() || self.is_waiting() {
                self.run_on();
            }
        }
    }

    fn set_going(&mut self, motion: Motion) {
        self.pace.settle(&self.session, self.opened_at.elapsed());
        self.activity = Activity::Moving(motion);
    }

    pub fn pause(&mut self) {
        let is_running = matches!(self.activity, Activity::Moving(motion) if !motion.is_leap());
        let state = if is_running { self.session.finish_service() } else { State::Paused };
        let state = if state == State::Waiting { State::Paused } else { state };
        self.come_to_rest(Activity::Stopped(state));
    }

    /// For after a register or memory has been edited.
    pub fn note_edit(&mut self) {
        self.line = self.session.line_in_progress();
        self.has_saved_files &= self.has_ended();
        self.rests += 1;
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

    /// Input in the past starts a new future, so there it must be meant: the run must be going.
    pub fn takes_input(&self) -> bool {
        let is_going = matches!(self.activity, Activity::Moving(motion) if !motion.is_leap());
        is_going || !(self.has_ended() || self.session.is_in_past() || self.is_moving())
    }

    pub fn send(&mut self, strokes: &[Stroke]) {
        let is_release = |stroke: &Stroke| matches!(stroke, Stroke::Up(_));
        if !self.session.is_in_past() || !strokes.iter().all(is_release) {
            self.wake();
            strokes.iter().for_each(|&stroke| self.session.strike(stroke));
        }
    }

    /// A whole line, which the console shows as well.
    pub fn send_line(&mut self, line: &str) {
        self.wake();
        self.printout.echo(&self.session, line);
        self.session.type_text(line.as_bytes());
    }

    pub fn point(&mut self, pointer: Pointer) {
        self.wake();
        // It is only called for a program that has asked for the mouse.
        _ = self.session.point(pointer);
    }

    fn wake(&mut self) {
        self.printout.forget_future(&self.session);
        self.has_saved_files = false;
        if let Activity::Waiting(motion) = self.activity {
            self.session.make_up_for_wait(self.rested_at.elapsed(), u64::MAX);
            self.set_going(motion);
        }
    }

    /// How long the program is to be left alone, to keep real time.
    pub fn rest_left(&self) -> Duration {
        match self.activity {
            Activity::Moving(motion) if motion.is_leap() => Duration::ZERO,
            _ if self.is_crawling() => self.next_line_due.saturating_duration_since(Instant::now()),
            _ => self.pace.rest_left(self.opened_at.elapsed()),
        }
    }

    /// Does one frame's share of the step or run that is under way.
    pub fn advance(&mut self) {
        let Activity::Moving(mut motion) = self.activity else { return };
        let started = Instant::now();
        if self.is_crawling() && self.rest_left().is_zero() {
            self.before.remember(&self.session);
        }
        while started.elapsed() < TIME_PER_FRAME && self.rest_left().is_zero() {
            match motion.advance(&mut self.session, &self.pace) {
                Some(State::Waiting) => return self.come_to_rest(Activity::Waiting(motion)),
                Some(State::Paused) if self.is_crawling() => return self.rest_between_lines(),
                Some(state) => return self.come_to_rest(Activity::Stopped(state)),
                None if motion.is_leap() => continue,
                None => self.printout.note_progress(&mut self.session),
            }
            self.pace.note_progress(&self.session, self.opened_at.elapsed());
        }
        self.activity = Activity::Moving(motion);
        self.findings = self.session.findings();
        self.calls.take_if(|_| !self.is_running_on || self.lines_per_second.is_none());
        if !motion.is_leap() {
            self.printout.catch_up(&mut self.session, false);
        }
    }

    fn rest_between_lines(&mut self) {
        self.come_to_rest(Activity::Moving(Motion::step(&self.session)));
        let gap = Duration::from_secs(1) / self.lines_per_second.unwrap_or(1);
        self.next_line_due = Instant::now() + gap;
    }

    fn come_to_rest(&mut self, activity: Activity) {
        (self.activity, self.rested_at, self.calls) = (activity, Instant::now(), None);
        self.rests += 1;
        self.pace.settle(&self.session, self.opened_at.elapsed());
        self.update_typing();
        self.printout.note_progress(&mut self.session);
        self.printout.catch_up(&mut self.session, true);
        (self.line, self.problem) = match &self.activity {
            Activity::Stopped(State::Faulted(fault)) => {
                (fault.location, Some(fault.diagnostic.clone()))
            }
            Activity::Stopped(State::Exited(_)) => (self.session.final_line(), None),
            Activity::Stopped(State::Stuck) => {
                (self.session.location(), Ending::Stuck.explain(&mut self.session))
            }
            _ => (self.session.line_in_progress(), None),
        };
        if self.has_ended() {
            if let Some(manner) = self.session.manner_of_ending() {
                self.printout.remark(manner);
            }
            self.save_files();
        }
        if matches!(self.activity, Activity::Stopped(_)) {
            self.session.edit_breakpoints(|all| all.retain(|own| !own.is_temporary));
        }
        self.findings = self.session.findings();
        // A game waits for every key, and must not be slow to take the next.
        if self.is_waiting() || self.problem.is_some() {
            self.sentence = None;
        } else {
            self.sentence = self.session.explain_last_step();
        }
        if !self.is_waiting() {
            // Asking without the checks would keep the run from being compiled.
            self.profile = self.session.is_checking().then(|| self.session.profile());
        }
    }

    /// Once for each run: when it ends, or else when it is abandoned.
    fn save_files(&mut self) {
        if let (Some(home), false) = (&self.home, self.has_saved_files) {
            for note in home.save(self.session.changed_files()) {
                self.printout.remark(&note);
            }
        }
        self.has_saved_files = true;
    }
}

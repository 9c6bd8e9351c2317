//! A session as the window drives it: a slice of each frame, so that the window never freezes.

mod before;
mod checking;
mod errand;
mod input;
mod printout;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use asmlab_session::{
    BackEnd, Diagnostic, Dialog, Ending, Finding, Home, Keep, Location, Motion, Pace, Program,
    Reply, Session, Setup, SourceFile, State, Typing, Variable, Write,
};

pub use self::before::Before;
pub use self::checking::Checking;
pub use self::errand::Errand;
use self::printout::Printout;

/// Just under two frames of a usual monitor, so that little is lost in waiting for the next.
const TIME_PER_FRAME: Duration = Duration::from_millis(28);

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
    /// These two are of where the machine last came to rest.
    pub sentence: Option<String>,
    pub steps_by_line: Option<BTreeMap<Location, u64>>,
    /// How many times it has come to rest.
    pub rests: u64,
    home: Option<Arc<dyn Home>>,
    has_saved_files: bool,
    errand: Option<Errand>,
    found_write: Option<(Option<Write>, String)>,
    /// The rest at which the calls were last looked for.
    calls_sought_at: Option<u64>,
    dialog: Option<Dialog>,
    activity: Activity,
    /// The motion is a run, which slow speeds make a line at a time.
    is_running_on: bool,
    /// The motion has only interrupted a run.
    runs_on_after: bool,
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
    pub fn new(
        program: &Program,
        arguments: &[String],
        home: Option<Arc<dyn Home>>,
    ) -> Result<Run, String> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let setup = Setup {
            seed: now.as_micros() as u64,
            start_time: now.as_secs(),
            folder: home.clone().map(|home| home as _),
            arguments: arguments.to_vec(),
        };
        Ok(Run::of(Session::new(program, &setup, BackEnd::Background)?, home))
    }

    /// Sets off for the end of a replay.
    pub fn replaying(session: Session, note: &str) -> Run {
        let mut run = Run::of(session, None);
        run.note = Some(note.to_owned());
        run.start(|session| Motion::seek(session.step_of_interest()));
        run
    }

    /// With no home, the files that it writes are not kept.
    pub fn of(mut session: Session, home: Option<Arc<dyn Home>>) -> Run {
        session.keep(Keep::Snapshots);
        let (mut pace, mut before) = (Pace::default(), Before::default());
        pace.settle(&session, Duration::ZERO);
        let variables: Arc<[Variable]> = session.program().variables().into();
        before.remember(&session, &variables);
        Run {
            pace,
            before,
            variables,
            line: session.location(),
            typing: session.program().typing(),
            session,
            printout: Printout::default(),
            lines_per_second: None,
            note: None,
            findings: Vec::new(),
            sentence: None,
            steps_by_line: None,
            rests: 0,
            home,
            has_saved_files: false,
            errand: None,
            found_write: None,
            calls_sought_at: None,
            dialog: None,
            activity: Activity::Ready,
            is_running_on: false,
            runs_on_after: false,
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

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.activity, Activity::Moving(_))
    }

    /// Whether it is running the program, and not just leaping to a step.
    fn is_going(&self) -> bool {
        matches!(&self.activity, Activity::Moving(motion) if !motion.is_leap())
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.activity, Activity::Waiting(_))
    }

    /// It is moving, or would be if it had input.
    pub fn is_live(&self) -> bool {
        self.is_moving() || self.is_waiting()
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
        (self.dialog, self.errand, self.runs_on_after) = (None, None, false);
        self.before.remember(&self.session, &self.variables);
        self.set_going(motion);
    }

    /// To a breakpoint or the end, at the speed chosen.
    pub fn run_on(&mut self) {
        self.start(if self.lines_per_second.is_some() { Motion::step } else { Motion::run });
        self.is_running_on = true;
    }

    pub fn set_lines_per_second(&mut self, lines: Option<u32>) {
        if std::mem::replace(&mut self.lines_per_second, lines) != lines && self.is_running_on {
            self.next_line_due = Instant::now();
            if self.is_live() {
                self.run_on();
            }
        }
    }

    fn set_going(&mut self, motion: Motion) {
        self.pace.settle(&self.session, self.opened_at.elapsed());
        self.activity = Activity::Moving(motion);
    }

    /// A search is given up, and leaves the run as it was.
    pub fn pause(&mut self) {
        if self.errand.take().is_some() && !self.is_moving() {
            return;
        }
        let state = if self.is_going() { self.session.finish_service() } else { State::Paused };
        let state = if state == State::Waiting { State::Paused } else { state };
        self.come_to_rest(Activity::Stopped(state));
    }

    /// For after a register or memory has been edited.
    pub fn note_edit(&mut self) {
        (self.line, self.errand) = (self.session.line_in_progress(), None);
        self.has_saved_files &= self.has_ended();
        self.rests += 1;
    }

    /// How long the program is to be left alone, to keep real time.
    pub fn rest_left(&self) -> Duration {
        match &self.activity {
            Activity::Moving(motion) if motion.is_leap() => Duration::ZERO,
            _ if self.is_crawling() => self.next_line_due.saturating_duration_since(Instant::now()),
            _ => self.pace.rest_left(self.opened_at.elapsed()),
        }
    }

    /// Does one frame's share of the search, step or run that is under way.
    pub fn advance(&mut self) {
        let started = Instant::now();
        self.advance_errand(started);
        if !self.is_moving() {
            return;
        }
        if self.is_crawling() && self.rest_left().is_zero() {
            self.before.remember(&self.session, &self.variables);
        }
        while started.elapsed() < TIME_PER_FRAME && self.rest_left().is_zero() {
            if !self.advance_motion() {
                return;
            }
        }
        self.findings = self.session.findings();
        if self.is_going() {
            self.printout.catch_up(&self.session, false);
        }
    }

    /// Does one slice. False if that brings it to rest.
    fn advance_motion(&mut self) -> bool {
        let Activity::Moving(motion) = &mut self.activity else { return false };
        let (from, was_leap) = (self.session.steps(), motion.is_leap());
        let state = motion.advance(&mut self.session, &self.pace);
        let is_open = |dialog: &&Dialog| match dialog.reply {
            Reply::None => !was_leap && (from..self.session.steps()).contains(&dialog.step),
            _ => state == Some(State::Waiting),
        };
        let dialog = self.session.dialog().filter(is_open).cloned();
        match state {
            None if dialog.is_none() => {
                self.printout.note_progress(&mut self.session);
                if !was_leap {
                    self.pace.note_progress(&self.session, self.opened_at.elapsed());
                    self.prolong_checks_of_game();
                }
                return true;
            }
            None | Some(State::Waiting) => self.start_waiting(),
            Some(State::Paused) if self.runs_on_after => self.run_on(),
            Some(State::Paused) if self.is_crawling() => {
                self.rest_between_lines();
                dialog.iter().for_each(|_| self.start_waiting());
            }
            Some(state) => self.come_to_rest(Activity::Stopped(state)),
        }
        self.dialog = dialog;
        false
    }

    fn start_waiting(&mut self) {
        if let Activity::Moving(motion) = std::mem::replace(&mut self.activity, Activity::Ready) {
            self.come_to_rest(Activity::Waiting(motion));
        }
    }

    fn rest_between_lines(&mut self) {
        self.come_to_rest(Activity::Moving(Motion::step(&self.session)));
        let gap = Duration::from_secs(1) / self.lines_per_second.unwrap_or(1);
        self.next_line_due = Instant::now() + gap;
    }

    fn come_to_rest(&mut self, activity: Activity) {
        (self.activity, self.rested_at, self.dialog) = (activity, Instant::now(), None);
        self.rests += 1;
        self.pace.settle(&self.session, self.opened_at.elapsed());
        self.update_typing();
        self.printout.note_progress(&mut self.session);
        self.printout.catch_up(&self.session, true);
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
            // Asking outside the checks would keep the run from being compiled.
            self.steps_by_line = self.session.is_counting().then(|| self.session.steps_by_line());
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

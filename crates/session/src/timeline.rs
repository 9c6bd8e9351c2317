//! Going to any step of the run: restoring a snapshot, and running forward from it.

use asmlab_engine::{Calls, Frame};

use crate::history::{History, Logged, Moment};
use crate::{Keep, Session, State};

/// After a long way, a snapshot is left this far before the goal, for the steps back that follow.
const STEPS_BEFORE_GOAL: u64 = 1 << 14;

impl Session {
    /// To keep less, ask before anything is done to the machine.
    pub fn keep(&mut self, keep: Keep) {
        self.history.keep = keep;
    }

    /// The furthest step that the run has reached.
    pub fn last_step(&self) -> u64 {
        self.history.end
    }

    pub fn is_in_past(&self) -> bool {
        self.history.is_past(self.steps())
    }

    /// Running on will not repeat the input that came next.
    pub fn forget_future(&mut self) {
        self.history.forget_future(self.steps());
    }

    /// All that has been done to the machine, its future included.
    pub fn log(&self) -> &[Logged] {
        &self.history.log
    }

    /// Roughly what the snapshots take.
    pub fn history_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Goes to a step of the run so far, past any breakpoint.
    pub fn seek(&mut self, step: u64) {
        while !self.seek_slice(step, u64::MAX) {}
    }

    /// Like [`Session::seek`], but runs at most `steps`. Returns whether it has arrived.
    pub fn seek_slice(&mut self, step: u64, steps: u64) -> bool {
        assert_ne!(self.history.keep, Keep::Nothing, "this session has no past");
        self.history.keep = Keep::Snapshots;
        let (step, nearest) = (step.min(self.last_step()), self.history.moment_by(step));
        let has_gone_on = self.steps() == step && matches!(self.ending, Some(State::Faulted(_)));
        if step < self.steps() || nearest.steps() > self.steps() || has_gone_on {
            self.restore(&nearest.clone());
        }
        let reach = step.min(self.steps().saturating_add(steps));
        let mut is_going = true;
        if reach == step && step - self.steps() > 4 * STEPS_BEFORE_GOAL {
            is_going = self.run_quietly_to(step - STEPS_BEFORE_GOAL);
            self.keep_moment();
        }
        !(is_going && self.run_quietly_to(reach)) || self.steps() == step
    }

    /// False if the program does not go that far, as in a replay that no longer fits it.
    fn run_quietly_to(&mut self, step: u64) -> bool {
        let was_quiet = std::mem::replace(&mut self.breakpoints.is_quiet, true);
        while self.steps() < step && self.run(step - self.steps()) == State::Breakpoint {}
        self.breakpoints.is_quiet = was_quiet;
        self.steps() >= step
    }

    pub(crate) fn moment(&mut self) -> Moment {
        Moment {
            snapshot: self.machine.snapshot(),
            taps: self.taps.clone(),
            calls: self.runner.attention().calls.clone(),
            tally: self.runner.attention().tally.clone(),
            ending: self.ending.clone(),
            cursor: self.history.cursor,
        }
    }

    /// Calls go on being followed if they were, and the moment knows them.
    pub(crate) fn restore(&mut self, moment: &Moment) {
        self.machine.restore(&moment.snapshot);
        self.gather_output();
        let stops = std::mem::take(&mut self.taps.stops);
        (self.taps, self.ending) = (moment.taps.clone(), moment.ending.clone());
        let calls = &mut self.runner.attention().calls;
        *calls = moment.calls.clone().filter(|_| calls.is_some());
        self.runner.attention().tally.clone_from(&moment.tally);
        self.history.note_restored(moment, self.runner.effort());
        self.set_stops(stops);
        self.redo_actions();
        self.rewind_output();
        self.note_outside_change();
    }

    pub(crate) fn keep_moment_if_due(&mut self) {
        let written_pages = self.machine.core.bus.memory.written_page_count();
        if self.history.wants_moment(self.runner.effort(), written_pages) {
            self.keep_moment();
        }
    }

    fn keep_moment(&mut self) {
        let is_tally_stale = self.booted.tally.is_some() && self.runner.attention().calls.is_none();
        if self.history.can_add() && !is_tally_stale {
            let moment = self.moment();
            self.history.add(moment, self.runner.effort());
        }
    }

    /// Does something to the machine, and then undoes it.
    pub(crate) fn try_out<T>(&mut self, act: impl FnOnce(&mut Session) -> T) -> T {
        let (moment, output) = (self.moment(), std::mem::take(&mut self.output));
        let history = std::mem::replace(&mut self.history, History::none());
        let was_quiet = std::mem::replace(&mut self.breakpoints.is_quiet, true);
        let result = self.without_findings(act);
        self.restore(&moment);
        (self.history, self.output, self.breakpoints.is_quiet) = (history, output, was_quiet);
        result
    }

    /// The routines and handlers under way, the innermost last. If they were not being followed,
    /// the run is repeated from when they were last known. They are followed from then on.
    pub fn calls_under_way(&mut self) -> &Calls {
        if self.runner.attention().calls.is_none() {
            let (now, had_ended) = (self.steps(), self.ending.is_some());
            let is_known = |moment: &&Moment| moment.steps() <= now && moment.calls.is_some();
            let known = self.history.moments().rfind(is_known).expect("none are, at first").clone();
            self.runner.attention().calls = Some(Calls::default());
            self.history.keep = Keep::Snapshots;
            let output = std::mem::take(&mut self.output);
            self.restore(&known);
            self.run_quietly_to(now);
            self.settle();
            if had_ended {
                self.run(1);
            }
            self.output = output;
        }
        self.runner.attention().calls.as_ref().expect("they are being followed")
    }

    /// Lets the run be compiled again, unless it is being checked or profiled.
    pub fn stop_following_calls(&mut self) {
        if self.runner.attention().calls.is_some() && self.booted.tally.is_none() {
            self.keep_moment();
            self.runner.attention().calls = None;
        }
    }

    pub fn frames(&mut self) -> Vec<Frame> {
        self.calls_under_way().frames().to_vec()
    }

    /// Wanders about the past, and then comes back as if it had not.
    pub(crate) fn visit_past<T>(&mut self, act: impl FnOnce(&mut Session) -> T) -> T {
        self.history.keep = Keep::Snapshots;
        let (moment, unlogged) = (self.moment(), self.history.take_unlogged());
        let output = std::mem::take(&mut self.output);
        self.runner.attention().calls = None;
        let result = act(self);
        self.runner.attention().calls.clone_from(&moment.calls);
        self.restore(&moment);
        unlogged.into_iter().for_each(|action| self.history.note_unlogged(action));
        self.output = output;
        result
    }
}

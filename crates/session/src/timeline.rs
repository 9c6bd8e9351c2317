//! Going to any step of the run: restoring a snapshot, and running forward from it.

use crate::history::{History, Logged, Moment};
use crate::output::Output;
use crate::{Action, Keep, Session, State};

/// After a long way, a snapshot is left this far before the goal, for the steps back that follow.
const STEPS_BEFORE_GOAL: u64 = 1 << 14;
const STEPS_PER_SLICE: u64 = 1 << 18;
const USES_PER_SLICE: u64 = 256;
/// The engine does not know what devices and services cost.
const EFFORT_PER_USE: u64 = 400;
const EFFORT_PER_PRINTED_BYTE: u64 = 8;

impl Session {
    /// To keep less, ask before anything is done to the machine.
    pub fn keep(&mut self, keep: Keep) {
        self.history.keep = keep;
    }

    /// The furthest step that the run has reached.
    pub fn last_step(&self) -> u64 {
        self.history.end
    }

    /// Where a replay is best opened. That is its last step, unless a script has just had a routine
    /// return: the machine is then back at a line that has nothing to do with the routine.
    pub fn step_of_interest(&self) -> u64 {
        let last = self.last_step();
        let latest = self.log().iter().rev().take_while(|logged| logged.step == last);
        let has_returned = latest
            .take_while(|logged| !matches!(logged.action, Action::Enter { .. }))
            .any(|logged| matches!(logged.action, Action::Jump { .. }));
        last.saturating_sub(has_returned.into())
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
        while !self.seek_slice(step) {}
    }

    /// One short slice of [`Session::seek`]. Returns whether that is done.
    pub(crate) fn seek_slice(&mut self, step: u64) -> bool {
        assert_ne!(self.history.keep, Keep::Nothing, "this session has no past");
        self.history.keep = Keep::Snapshots;
        let (step, nearest) = (step.min(self.last_step()), self.history.moment_by(step));
        let has_gone_on = self.steps() == step && matches!(self.ending, Some(State::Faulted(_)));
        if step < self.steps() || nearest.steps() > self.steps() || has_gone_on {
            self.restore(&nearest.clone());
        }
        if step - self.steps() > 4 * STEPS_BEFORE_GOAL {
            if !self.run_quietly_towards(step - STEPS_BEFORE_GOAL) {
                return false;
            }
            self.keep_moment();
        }
        self.run_quietly_towards(step)
    }

    /// Returns whether it is there or can go no further, as in a replay that no longer fits.
    pub(crate) fn run_quietly_towards(&mut self, step: u64) -> bool {
        let was_quiet = std::mem::replace(&mut self.breakpoints.is_quiet, true);
        let state = self.run_towards(step);
        self.breakpoints.is_quiet = was_quiet;
        self.steps() >= step || !matches!(state, State::Paused | State::Breakpoint)
    }

    pub(crate) fn run_towards(&mut self, step: u64) -> State {
        self.run_slice(step.saturating_sub(self.steps()).min(STEPS_PER_SLICE), USES_PER_SLICE)
    }

    pub(crate) fn moment(&mut self) -> Moment {
        Moment {
            snapshot: self.machine.snapshot(),
            taps: self.taps.clone(),
            calls: self.runner.attention().calls.clone(),
            knows_earlier_calls: self.knows_earlier_calls,
            tally: self.runner.attention().tally.clone(),
            ending: self.ending.clone(),
            cursor: self.history.cursor,
        }
    }

    /// Calls go on being followed if the moment knows them, and they were or the tally needs them.
    pub(crate) fn restore(&mut self, moment: &Moment) {
        self.painted.take();
        self.machine.restore(&moment.snapshot);
        self.gather_output();
        let stops = std::mem::take(&mut self.taps.stops);
        (self.taps, self.ending) = (moment.taps.clone(), moment.ending.clone());
        let tally = moment.tally.as_ref().filter(|_| self.is_counting()).cloned();
        let attention = self.runner.attention();
        let wants_calls = attention.calls.is_some() || tally.is_some();
        (attention.calls, attention.tally) = (moment.calls.clone().filter(|_| wants_calls), tally);
        self.knows_earlier_calls = moment.knows_earlier_calls;
        self.history.note_restored(moment, self.effort());
        self.set_stops(stops);
        self.redo_actions();
        self.rewind_output();
        self.note_outside_change();
    }

    /// Roughly how much of the host's time has gone, in compiled steps. Only differences matter.
    pub(crate) fn effort(&self) -> u64 {
        let uses = self.machine.core.bus.activity;
        self.runner.effort() + uses * EFFORT_PER_USE + self.printed() * EFFORT_PER_PRINTED_BYTE
    }

    pub(crate) fn keep_moment_if_due(&mut self) {
        let written_pages = self.machine.core.bus.memory.written_page_count();
        if self.history.wants_moment(self.effort(), written_pages) {
            self.keep_moment();
        }
    }

    pub(crate) fn keep_moment(&mut self) {
        let lacks_tally = self.counts_step(self.steps()) && self.runner.attention().tally.is_none();
        if self.history.can_add() && !lacks_tally {
            let moment = self.moment();
            self.history.add(moment, self.effort());
        }
    }

    /// Does something to the machine, and then undoes it.
    pub(crate) fn try_out<T>(&mut self, act: impl FnOnce(&mut Session) -> T) -> T {
        let (moment, output) =
            (self.moment(), std::mem::replace(&mut self.output, Output::unread()));
        let history = std::mem::replace(&mut self.history, History::none());
        let was_quiet = std::mem::replace(&mut self.breakpoints.is_quiet, true);
        let result = self.without_findings(act);
        self.restore(&moment);
        (self.history, self.output, self.breakpoints.is_quiet) = (history, output, was_quiet);
        result
    }

    /// Wanders about the past, and then comes back as if it had not.
    pub(crate) fn visit_past<T>(&mut self, act: impl FnOnce(&mut Session) -> T) -> T {
        self.history.keep = Keep::Snapshots;
        let (moment, unlogged) = (self.moment(), self.history.take_unlogged());
        let output = std::mem::replace(&mut self.output, Output::unread());
        let attention = self.runner.attention();
        (attention.calls, attention.tally, self.checks.is_suspended) = (None, None, true);
        let result = act(self);
        self.checks.is_suspended = false;
        self.runner.attention().calls.clone_from(&moment.calls);
        self.restore(&moment);
        unlogged.into_iter().for_each(|action| self.history.note_unlogged(action));
        self.output = output;
        result
    }
}

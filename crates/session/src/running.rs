//! Running forward. In the past that makes the log's actions again, as their steps come.

use asmlab_engine::Pause;
use asmlab_machine::Stop;

use crate::loop_watch::Circle;
use crate::{Action, Keep, Session, State};

/// How often a run sees whether a snapshot is due.
const STEPS_BETWEEN_LOOKS: u64 = 1 << 18;
/// Any use of a device or a service may print, and what is printed piles up until the next look.
const USES_BETWEEN_LOOKS: u64 = 1024;

impl Session {
    /// Runs at most `steps` more. Once the program has ended, says so again.
    pub fn run(&mut self, steps: u64) -> State {
        let until = self.steps().saturating_add(steps);
        loop {
            if let Some(ending) = &self.ending {
                return ending.clone();
            }
            if !self.machine.core.bus.may_run(until) {
                return State::Paused;
            }
            if let Some(state) = self.run_stretch(until) {
                return state;
            }
        }
    }

    /// Like [`Session::run`], but also pauses after `uses` uses of a device or a service. One step
    /// may print a long string or sleep for an hour, so steps alone do not keep a slice short.
    pub fn run_slice(&mut self, steps: u64, uses: u64) -> State {
        let bus = &mut self.machine.core.bus;
        bus.activity_limit = bus.activity.saturating_add(uses);
        let state = self.run(steps);
        self.machine.core.bus.activity_limit = u64::MAX;
        state
    }

    /// `None` if there is no reason to stop.
    fn run_stretch(&mut self, until: u64) -> Option<State> {
        let (before, was_past) = (self.steps(), self.is_in_past());
        let mut limit = match self.history.next_action() {
            Some(next) => next.step,
            None if was_past => self.history.end,
            None => self.loop_watch.due(&self.machine.core),
        };
        if self.history.keep == Keep::Snapshots {
            limit = limit.min(before + STEPS_BETWEEN_LOOKS);
        }
        if self.is_counting() {
            limit = limit.min(self.checks.until);
        }
        let bus = &mut self.machine.core.bus;
        let activity_limit = bus.activity_limit;
        bus.activity_limit = activity_limit.min(bus.activity.saturating_add(USES_BETWEEN_LOOKS));
        self.painted.take();
        let result = self.runner.run(&mut self.machine, until.min(limit));
        self.machine.core.bus.activity_limit = activity_limit;
        self.gather_output();
        self.gather_findings();
        if !self.is_counting() && self.runner.attention().tally.is_some() {
            self.runner.attention().tally = None;
        }
        if self.steps() > before {
            self.history.note_progress(self.steps());
        }
        let pause = match result {
            Ok(pause) => pause,
            Err(stop) => return self.come_to(stop),
        };
        if pause == Pause::Interrupt {
            self.history.note_unlogged(Action::Poll);
        }
        let is_at_stop = self.arrive(pause);
        self.redo_actions();
        self.keep_moment_if_due();
        let circle = if was_past { None } else { self.loop_watch.look(&mut self.machine) };
        if circle.is_some() || was_past {
            self.note_outside_change();
        }
        match circle {
            _ if is_at_stop => Some(State::Breakpoint),
            Some(Circle::WaitsForKey) => Some(State::Waiting),
            Some(Circle::Endless) => Some(State::Stuck),
            None => None,
        }
    }

    fn come_to(&mut self, mut stop: Stop) -> Option<State> {
        if stop == Stop::Waiting {
            self.history.note_unlogged(Action::Attempt);
            return Some(State::Waiting);
        }
        if let Some((pc, fault)) = self.machine.board.ignored_fault() {
            (self.machine.core.current, stop) = (pc, Stop::Fault(fault));
        }
        self.manner = None;
        if matches!(stop, Stop::Exited(_)) {
            self.check_exit();
        }
        self.ending = Some(match stop {
            Stop::Exited(code) => State::Exited(code),
            Stop::Ended { code, manner } => {
                self.manner = Some(manner);
                State::Exited(code)
            }
            Stop::Fault(text) => State::Faulted(self.explain(&text)),
            Stop::Waiting => State::Waiting,
        });
        self.redo_actions();
        None
    }

    /// Makes the log's actions that are due at this step.
    pub(crate) fn redo_actions(&mut self) {
        let cursor = self.history.cursor;
        while let Some(next) = self.history.next_action().filter(|next| next.step <= self.steps()) {
            let action = next.action.clone();
            self.history.cursor += 1;
            self.carry_out(&action);
        }
        // A script went on after the end, to call a routine or to let a handler run.
        if self.history.cursor > cursor && self.steps() < self.history.end {
            self.ending = None;
        }
    }
}

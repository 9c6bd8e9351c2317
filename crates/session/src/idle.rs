//! Letting time pass while the program itself does nothing.

use crate::{Action, Session, State};

/// A handler that runs for longer than this has not returned.
const LONGEST_HANDLER: u64 = 10_000_000;
const SHORT_HANDLER: u64 = 5_000;

impl Session {
    /// The steps that this much machine time holds.
    pub fn steps_in(&self, micros: u64) -> u64 {
        self.machine.core.bus.clock.steps_in(micros)
    }

    /// Lets machine time pass with only interrupt handlers running. [`State::Paused`] unless one
    /// of them stops the machine, and [`State::Stuck`] if one never returns.
    pub fn idle(&mut self, micros: u64) -> State {
        let end = self.machine.core.bus.clock.now().saturating_add(self.steps_in(micros).max(1));
        let mut rest = 0;
        loop {
            let resting_at = self.pc();
            self.apply(Action::Rest(rest));
            let was_interrupted = self.pc() != resting_at;
            if was_interrupted {
                let state = self.run_back_to(resting_at);
                if state != State::Paused {
                    return state;
                }
            }
            let bus = &self.machine.core.bus;
            let left = end.saturating_sub(bus.clock.now());
            rest = match bus.alarm {
                _ if left == 0 => return State::Paused,
                // Another may be waiting.
                _ if was_interrupted => 0,
                Some(alarm) => alarm.saturating_sub(bus.clock.steps).clamp(1, left),
                None => left,
            };
        }
    }

    /// Lets a short handler that is under way return, so that whoever looks next does not find it
    /// half done.
    pub fn finish_handler(&mut self) -> State {
        for _ in 0..SHORT_HANDLER {
            if !self.machine.board.is_in_handler(&self.machine.core) {
                break;
            }
            match self.run(1) {
                State::Paused => {}
                state => return state,
            }
        }
        State::Paused
    }

    fn run_back_to(&mut self, pc: u32) -> State {
        let outer_stops = self.taps.stops.clone();
        self.set_stops(vec![pc]);
        // A handler may outlive its program.
        let outer_ending = self.ending.take();
        let state = self.run(LONGEST_HANDLER);
        self.ending = self.ending.take().or(outer_ending);
        self.set_stops(outer_stops);
        match state {
            State::Breakpoint if self.pc() == pc => State::Paused,
            State::Paused => State::Stuck,
            other => other,
        }
    }
}

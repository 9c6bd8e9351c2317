//! The date, and an interval timer. Both follow the step clock, and neither interrupts.

use std::cell::Cell;

use asmlab_machine::{Clock, Device};

#[derive(Clone, Debug)]
pub struct Timer {
    start_time: u64,
    interval_micros: Option<u64>,
    restarted_at_micros: u64,
    /// Only for pacing: the program cannot see it.
    last_used: Cell<Option<Clock>>,
}

impl Device for Timer {}

impl Timer {
    /// `start_time` is in seconds since 1970.
    pub fn new(start_time: u64) -> Timer {
        Timer {
            start_time,
            interval_micros: None,
            restarted_at_micros: 0,
            last_used: Cell::new(None),
        }
    }

    /// Milliseconds since 1970.
    pub fn date_millis(&self, clock: Clock) -> u64 {
        self.last_used.set(Some(clock));
        self.start_time * 1000 + clock.micros() / 1000
    }

    /// When the program last asked for the date or for a tick.
    pub fn last_used_micros(&self) -> Option<u64> {
        self.last_used.get().map(|clock| clock.micros())
    }

    /// Starts the interval afresh. `None` turns it off.
    pub fn set_interval(&mut self, micros: Option<u64>, clock: Clock) {
        self.interval_micros = micros;
        self.restarted_at_micros = clock.micros();
    }

    pub fn interval_micros(&self) -> Option<u64> {
        self.interval_micros
    }

    pub fn has_elapsed(&self, clock: Clock) -> bool {
        let waited = clock.micros() - self.restarted_at_micros;
        self.interval_micros.is_some_and(|interval| waited >= interval)
    }

    /// The [`Clock::now`] at which the interval elapses.
    pub fn next_tick(&self, clock: Clock) -> Option<u64> {
        Some(clock.time_at(self.restarted_at_micros + self.interval_micros?))
    }

    /// For a board that tells the time in a way of its own.
    pub fn note_use(&self, clock: Clock) {
        self.last_used.set(Some(clock));
    }

    /// Whether the interval has elapsed. If so, the next one starts now.
    pub fn take_tick(&mut self, clock: Clock) -> bool {
        self.last_used.set(Some(clock));
        let elapsed = self.has_elapsed(clock);
        if elapsed {
            self.restarted_at_micros = clock.micros();
        }
        elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_and_the_date_follow_the_step_clock() {
        let mut clock = Clock::new(1000);
        let mut timer = Timer::new(7);
        timer.set_interval(Some(40_000), clock);
        clock.steps = 39;
        assert!(!timer.take_tick(clock));
        clock.sleep_micros(1000);
        assert!(timer.take_tick(clock));
        assert!(!timer.take_tick(clock));
        assert_eq!(timer.date_millis(clock), 7040);
    }
}

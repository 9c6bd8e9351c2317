const MICROS_PER_SECOND: u64 = 1_000_000;

/// Time, counted in steps, so that a run is the same on every host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// One for each instruction, and for each repeat of a string instruction.
    pub steps: u64,
    /// Time spent asleep, in steps. It is not charged to a step budget.
    pub slept: u64,
    pub steps_per_second: u64,
}

impl Clock {
    pub fn new(steps_per_second: u64) -> Clock {
        Clock { steps: 0, slept: 0, steps_per_second }
    }

    /// Time since the start, in steps.
    #[inline]
    pub fn now(&self) -> u64 {
        self.steps + self.slept
    }

    /// How often something that ticks `hertz` times a second has done so.
    #[inline]
    pub fn ticks(&self, hertz: u64) -> u64 {
        scale(self.now(), hertz, 0, self.steps_per_second)
    }

    /// The first [`Clock::now`] at which [`Clock::ticks`] reads at least this.
    #[inline]
    pub fn time_of_tick(&self, tick: u64, hertz: u64) -> u64 {
        scale(tick, self.steps_per_second, hertz - 1, hertz)
    }

    #[inline]
    pub fn micros(&self) -> u64 {
        self.ticks(MICROS_PER_SECOND)
    }

    /// The first [`Clock::now`] at which [`Clock::micros`] reads at least this.
    pub fn time_at(&self, micros: u64) -> u64 {
        self.time_of_tick(micros, MICROS_PER_SECOND)
    }

    /// The step count at which it will be `time`, if nothing sleeps.
    pub fn step_at(&self, time: u64) -> u64 {
        time.saturating_sub(self.slept)
    }

    pub fn sleep_micros(&mut self, micros: u64) {
        self.slept += self.steps_in(micros);
    }

    pub fn steps_in(&self, micros: u64) -> u64 {
        scale(micros, self.steps_per_second, 0, MICROS_PER_SECOND)
    }
}

/// Dividing 128 bits is slow, and only a very long run needs it.
#[inline(always)]
fn scale(count: u64, factor: u64, rounding: u64, divisor: u64) -> u64 {
    let product = u128::from(count) * u128::from(factor) + u128::from(rounding);
    match u64::try_from(product) {
        Ok(narrow) => narrow / divisor,
        Err(_) => (product / u128::from(divisor)) as u64,
    }
}

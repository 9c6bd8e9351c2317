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
    pub fn now(&self) -> u64 {
        self.steps + self.slept
    }

    pub fn micros(&self) -> u64 {
        (u128::from(self.now()) * 1_000_000 / u128::from(self.steps_per_second)) as u64
    }

    /// The first [`Clock::now`] at which [`Clock::micros`] reads at least this.
    pub fn time_at(&self, micros: u64) -> u64 {
        (u128::from(micros) * u128::from(self.steps_per_second)).div_ceil(1_000_000) as u64
    }

    /// The step count at which it will be `time`, if nothing sleeps.
    pub fn step_at(&self, time: u64) -> u64 {
        time.saturating_sub(self.slept)
    }

    pub fn sleep_micros(&mut self, micros: u64) {
        self.slept += self.steps_in(micros);
    }

    pub fn steps_in(&self, micros: u64) -> u64 {
        (u128::from(micros) * u128::from(self.steps_per_second) / 1_000_000) as u64
    }
}

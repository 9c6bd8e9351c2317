//! How fast a program runs while a person watches: flat out for a calculation, and in real time
//! for a game. Pacing only chooses when steps run, never what they do.

use std::time::Duration;

use asmlab_devices::{Keyboard, Timer};

use crate::{Session, State, Typing};

const STEPS_PER_SLICE: u64 = 1 << 17;
const REAL_TIME_SLICE_MICROS: u64 = 2_000;
/// Any use of a device or a service may print a long string.
const USES_PER_SLICE: u64 = 32;
const MICROS_BETWEEN_LOOKS_AT_SCREEN: u64 = 50_000;
/// A game looks at the clock all the time. A calculation that looks once, for a seed, is held
/// back for only this long.
const MICROS_AFTER_USING_CLOCK: u64 = 200_000;
/// A game that is keeping up waits for something in every frame.
const MICROS_WITHOUT_WAITING: u64 = 2_000_000;
/// A host that falls further behind than this does not rush to catch up.
const MOST_LAG: Duration = Duration::from_millis(100);
/// Enough for a loop that counts while it waits to land anywhere in 16 bits.
const MOST_STEPS_OF_WAITING: u64 = 1 << 18;

/// How fast machine time passes for a program that keeps it. Delay loops are tuned to their
/// author's computer, so no one speed suits them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speed {
    /// Of real time, and above 0.
    Percent(u32),
    /// Only sleeps take any time.
    Full,
}

impl Default for Speed {
    fn default() -> Speed {
        Speed::Percent(100)
    }
}

/// Times are the host's, from any fixed moment.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    pub speed: Speed,
    has_drawn: bool,
    is_real_time: bool,
    /// When the moment that the machine has reached should come.
    due: Duration,
    skipped_steps: u64,
    /// As the last slice left them.
    registers: Vec<u32>,
    /// The rest are machine times.
    micros: u64,
    slept_micros: u64,
    next_look: u64,
    last_woke: Option<u64>,
    last_waited: u64,
}

impl Pace {
    /// Whether the screen has been seen to show anything, even if it is black again now.
    pub fn has_drawn(&self) -> bool {
        self.has_drawn
    }

    /// Whether the program is being held to its machine's own speed.
    pub fn is_real_time(&self) -> bool {
        self.is_real_time
    }

    /// Whether it is a game that has long had no time to spare, and so may want a faster machine.
    pub fn is_short_of_time(&self) -> bool {
        self.has_drawn && self.micros.saturating_sub(self.last_waited) > MICROS_WITHOUT_WAITING
    }

    /// For a session that has been reset.
    pub fn restart(&mut self) {
        *self = Pace { speed: self.speed, ..Pace::default() };
    }

    /// Runs for a moment, and for at most `steps`. A sleep ends the slice, so that it comes
    /// between the right two pieces of output. Call [`Pace::note_progress`] next.
    pub fn run_slice(&self, session: &mut Session, steps: u64) -> State {
        let longest = if self.is_real_time {
            session.steps_in(REAL_TIME_SLICE_MICROS).max(1)
        } else {
            STEPS_PER_SLICE
        };
        let bus = &mut session.machine.core.bus;
        bus.sleep_limit = bus.clock.slept;
        let state = session.run_slice(steps.min(longest), USES_PER_SLICE);
        session.machine.core.bus.sleep_limit = u64::MAX;
        state
    }

    /// Works out when the program may go on.
    pub fn note_progress(&mut self, session: &Session, now: Duration) {
        let (micros, slept_micros) = (session.micros(), session.slept_micros());
        let slept = slept_micros.saturating_sub(self.slept_micros);
        self.due = match self.speed {
            Speed::Percent(percent) if self.is_real_time => {
                let passed = Duration::from_micros(micros.saturating_sub(self.micros));
                self.due.max(now.saturating_sub(MOST_LAG)) + passed * 100 / percent
            }
            _ => self.due.max(now) + Duration::from_micros(slept),
        };
        (self.micros, self.slept_micros) = (micros, slept_micros);

        // An idle loop is a sleep by other means.
        let skipped_steps = std::mem::replace(&mut self.skipped_steps, session.skipped_steps());
        if slept > 0 || skipped_steps < self.skipped_steps {
            self.last_woke = Some(micros);
        }
        // Not every loop that waits is skipped, but hardly any changes a register.
        let registers = &session.machine.core.registers;
        if self.last_woke == Some(micros) || self.registers == registers {
            self.last_waited = micros;
        }
        self.registers = registers.to_vec();
        if micros >= self.next_look || slept > 0 {
            self.look_at_screen(session);
        }
        let timer = session.machine.core.bus.devices.get::<Timer>();
        let last_use = timer.last_used_micros().max(self.last_woke);
        let uses_clock = last_use.is_some_and(|then| micros < then + MICROS_AFTER_USING_CLOCK);
        let has_sounded = session.audio().count() > 0;
        self.is_real_time = self.speed != Speed::Full
            && (self.has_drawn || has_sounded || uses_clock || session.is_linked());
    }

    /// How long the program must now be left alone.
    pub fn rest_left(&self, now: Duration) -> Duration {
        self.due.saturating_sub(now)
    }

    /// For when the machine stops, and again when it starts: time spent still is owed to nobody.
    pub fn settle(&mut self, session: &Session, now: Duration) {
        self.look_at_screen(session);
        self.skipped_steps = session.skipped_steps();
        (self.due, self.micros, self.slept_micros) =
            (now, session.micros(), session.slept_micros());
    }

    fn look_at_screen(&mut self, session: &Session) {
        self.has_drawn = self.has_drawn || session.has_drawn();
        self.next_look = session.micros() + MICROS_BETWEEN_LOOKS_AT_SCREEN;
    }
}

impl Session {
    /// How the program expects to be typed at just now.
    pub fn typing(&self) -> Typing {
        let wants_keys = self.machine.core.bus.devices.get::<Keyboard>().wants_single_keys;
        if wants_keys { Typing::Keys } else { self.program().typing() }
    }

    /// A loop that only waits for a key is not kept running, but games count its turns to seed
    /// their random numbers. Before typing the key, this gives the loop turns that depend on how
    /// long the person took.
    pub fn make_up_for_wait(&mut self, waited: Duration, max_steps: u64) {
        let until = max_steps.min(self.steps() + waited.as_micros() as u64 % MOST_STEPS_OF_WAITING);
        while self.steps() < until {
            let before = self.steps();
            if self.run(until - before) != State::Waiting || self.steps() == before {
                break;
            }
        }
    }
}

//! Proves that a program is going round in circles.
//!
//! Now and then the machine is stepped slowly for a while. If it completes a [`Lap`] that time
//! plays no part in, it will do so for ever. The looks come at fixed step counts, so the verdict
//! does not depend on how a run is sliced.

use asmlab_devices::Keyboard;
use asmlab_machine::{Core, KeyWait, Lap, Machine};

const FIRST_LOOK: u64 = 1 << 12;
const MOST_STEPS_BETWEEN_LOOKS: u64 = 1 << 24;
const SHORT_LOOK: u64 = 128;
/// Long enough for a wait that counts through 16 bits, as games do to seed their random numbers.
const LONGEST_LOOK: u64 = 1 << 20;
/// When that has shown nothing, looks are short for this long.
const REST_AFTER_LONGEST_LOOK: u64 = 16 * LONGEST_LOOK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Circle {
    /// A key would break it.
    WaitsForKey,
    Endless,
}

#[derive(Clone)]
pub(crate) struct LoopWatch {
    started_at: u64,
    next_look: u64,
    next_long_look: u64,
    /// These two are as at the start of the last look.
    empty_polls: u64,
    activity: u64,
    /// With the step count at which to give up.
    look: Option<(Box<Lap>, u64)>,
}

impl LoopWatch {
    /// Start afresh whenever something outside changes the machine.
    pub fn new(core: &mut Core) -> LoopWatch {
        Lap::end(core);
        let started_at = core.bus.clock.steps;
        LoopWatch {
            started_at,
            next_look: started_at + FIRST_LOOK,
            next_long_look: started_at,
            empty_polls: empty_polls(core),
            activity: core.bus.activity,
            look: None,
        }
    }

    /// The step count at which [`LoopWatch::look`] must next be called.
    pub fn due(&self, core: &Core) -> u64 {
        if self.look.is_some() { core.bus.clock.steps + 1 } else { self.next_look }
    }

    /// Whether a key would interrupt the program, or it has looked for one since the last look.
    pub fn is_polling(&self, core: &Core) -> bool {
        empty_polls(core) > self.empty_polls || core.bus.key_wait != KeyWait::None
    }

    pub fn look(&mut self, machine: &mut Machine) -> Option<Circle> {
        let core = &mut machine.core;
        let steps = core.bus.clock.steps;
        let Some((lap, until)) = &self.look else {
            if steps >= self.next_look {
                self.begin_look(machine);
            }
            return None;
        };
        let is_hopeless = lap.is_spoilt(core) || lap.watches_clock(core);
        if !is_hopeless && lap.is_complete(core) && !machine.board.may_interrupt(core) {
            return Some(if self.is_polling(core) { Circle::WaitsForKey } else { Circle::Endless });
        }
        if steps >= lap.started_at + LONGEST_LOOK {
            self.next_long_look = steps + REST_AFTER_LONGEST_LOOK;
        }
        if is_hopeless || steps >= *until {
            self.end_look(core);
        }
        None
    }

    fn begin_look(&mut self, machine: &mut Machine) {
        let core = &mut machine.core;
        let steps = core.bus.clock.steps;
        let only_polled =
            empty_polls(core) > self.empty_polls && core.bus.activity == self.activity;
        let is_long = only_polled && steps >= self.next_long_look;
        let length = if is_long { (steps - self.started_at).min(LONGEST_LOOK) } else { SHORT_LOOK };
        if machine.board.may_interrupt(core) {
            self.end_look(core);
        } else {
            self.look = Some((Box::new(Lap::start(core)), steps + length));
        }
        (self.empty_polls, self.activity) = (empty_polls(core), core.bus.activity);
    }

    fn end_look(&mut self, core: &mut Core) {
        Lap::end(core);
        let steps = core.bus.clock.steps;
        self.look = None;
        self.next_look = steps + (steps - self.started_at).min(MOST_STEPS_BETWEEN_LOOKS);
    }
}

fn empty_polls(core: &Core) -> u64 {
    core.bus.devices.get::<Keyboard>().empty_polls()
}

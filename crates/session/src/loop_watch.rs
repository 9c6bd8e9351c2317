//! Proves that a program is going round in circles.
//!
//! Now and then the machine is stepped slowly for a while. If it comes back to the same registers
//! and memory, having done nothing but find the keyboard empty, it will do so for ever. The looks
//! come at fixed step counts, so the verdict does not depend on how a run is sliced.

use asmlab_devices::Keyboard;
use asmlab_machine::{Core, MAX_CELLS};

const FIRST_LOOK: u64 = 1 << 12;
const MOST_STEPS_BETWEEN_LOOKS: u64 = 1 << 24;
const SHORT_LOOK: u64 = 128;
/// Long enough for a wait that counts through 16 bits, as games do to seed their random numbers.
const LONGEST_LOOK: u64 = 1 << 20;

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
    at_last_look: Counts,
    anchor: Option<Box<Anchor>>,
}

#[derive(Clone)]
struct Anchor {
    registers: [u32; MAX_CELLS],
    pc: u32,
    counts: Counts,
    until: u64,
}

#[derive(Clone, Copy)]
struct Counts {
    empty_polls: u64,
    other_activity: u64,
}

impl Counts {
    fn of(core: &Core) -> Counts {
        let empty_polls = core.bus.devices.get::<Keyboard>().empty_polls();
        Counts { empty_polls, other_activity: core.bus.activity - empty_polls }
    }
}

impl LoopWatch {
    /// Start afresh whenever something outside changes the machine.
    pub fn new(core: &Core) -> LoopWatch {
        let started_at = core.bus.clock.steps;
        let next_look = started_at + FIRST_LOOK;
        LoopWatch { started_at, next_look, at_last_look: Counts::of(core), anchor: None }
    }

    /// The step count at which [`LoopWatch::look`] must next be called.
    pub fn due(&self, core: &Core) -> u64 {
        if self.anchor.is_some() { core.bus.clock.steps + 1 } else { self.next_look }
    }

    /// Whether the program has found the keyboard empty since the last look.
    pub fn is_polling(&self, core: &Core) -> bool {
        Counts::of(core).empty_polls > self.at_last_look.empty_polls
    }

    pub fn look(&mut self, core: &mut Core) -> Option<Circle> {
        let steps = core.bus.clock.steps;
        let Some(anchor) = &self.anchor else {
            if steps >= self.next_look {
                self.drop_anchor(core);
            }
            return None;
        };
        if core.pc == anchor.pc && core.registers == anchor.registers {
            let counts = Counts::of(core);
            if counts.other_activity == anchor.counts.other_activity
                && core.bus.memory.is_unchanged()
            {
                let polled = counts.empty_polls > anchor.counts.empty_polls;
                return Some(if polled { Circle::WaitsForKey } else { Circle::Endless });
            }
        }
        if steps >= anchor.until {
            self.anchor = None;
            self.next_look = steps + (steps - self.started_at).min(MOST_STEPS_BETWEEN_LOOKS);
        }
        None
    }

    fn drop_anchor(&mut self, core: &mut Core) {
        let (steps, counts) = (core.bus.clock.steps, Counts::of(core));
        let only_polled =
            self.is_polling(core) && counts.other_activity == self.at_last_look.other_activity;
        let length =
            if only_polled { (steps - self.started_at).min(LONGEST_LOOK) } else { SHORT_LOOK };
        core.bus.memory.snapshot();
        self.at_last_look = counts;
        self.anchor = Some(Box::new(Anchor {
            registers: core.registers,
            pc: core.pc,
            counts,
            until: steps + length,
        }));
    }
}

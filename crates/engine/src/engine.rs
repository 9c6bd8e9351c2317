use asmlab_machine::{Cpu, Machine, Stop, Trap};
use rustc_hash::FxHashSet;

use crate::code::{Code, NO_SLOT, SlotId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackEnd {
    Interpreter,
    /// Compiles what has run for long enough to repay it.
    #[default]
    Compiler,
    /// Compiles whatever has run `after` times, at any cost. For testing the compiler.
    Eager {
        after: u32,
    },
}

/// Why a run returned with the machine able to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Steps,
    Breakpoint,
}

/// The caches for running one machine. It holds none of that machine's state.
pub struct Engine<C: Cpu> {
    code: Code<C>,
    breakpoints: FxHashSet<u32>,
    /// The last instruction run, and where it went.
    last: SlotId,
    last_target: u32,
}

impl<C: Cpu> Engine<C> {
    pub fn new(_back_end: BackEnd) -> Engine<C> {
        Engine {
            code: Code::new(),
            breakpoints: FxHashSet::default(),
            last: NO_SLOT,
            last_target: 0,
        }
    }

    pub fn run(&mut self, machine: &mut Machine, until: u64) -> Result<Pause, Stop> {
        while machine.core.bus.clock.steps < until {
            while let Some(offset) = machine.core.bus.memory.pop_changed_code() {
                self.code.kill_at(offset);
            }
            machine.core.bus.deadline = until;
            let from = if machine.core.pc == self.last_target { self.last } else { NO_SLOT };
            let id = self.code.follow(from, machine)?;
            let slot = &self.code.slots[id];
            (machine.core.current, machine.core.pc) = (slot.pc, slot.next);
            if let Err(trap) = C::execute(&mut machine.core, &slot.instruction) {
                finish::<C>(machine, &slot.instruction, trap)?;
            }
            machine.core.bus.clock.steps += 1;
            (self.last, self.last_target) = (id, machine.core.pc);
            if self.breakpoints.contains(&C::address_of(machine.core.pc)) {
                return Ok(Pause::Breakpoint);
            }
        }
        Ok(Pause::Steps)
    }

    pub fn set_breakpoints(&mut self, addresses: &[u32]) {
        self.breakpoints = addresses.iter().copied().collect();
    }

    pub fn compiled_steps(&self) -> u64 {
        0
    }
}

fn finish<C: Cpu>(
    machine: &mut Machine,
    instruction: &C::Instruction,
    trap: Trap,
) -> Result<(), Stop> {
    let core = &mut machine.core;
    let result = match trap {
        Trap::Stopped => Err(core.bus.take_stop()),
        Trap::Service(number) => {
            core.bus.activity += 1;
            core.bus.deadline = 0;
            machine.board.service(number, core)
        }
        _ => C::finish(core, instruction, trap),
    };
    if core.bus.memory.has_changed_code() {
        core.bus.deadline = 0;
    }
    if let Err(stop) = &result {
        core.pc = core.current;
        core.bus.clock.steps += u64::from(matches!(stop, Stop::Exited(_)));
    }
    result
}

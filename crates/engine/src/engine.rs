mod finishing;
mod following;

use std::hint::cold_path;
use std::ops::Range;

use asmlab_machine::{Core, Cpu, KeyWait, Machine, Stop, Trap};
use rustc_hash::FxHashSet;

pub(crate) use self::finishing::finish;
use self::finishing::serve;
pub use self::following::Tally;
pub(crate) use self::following::{Exit, Inspector};
use crate::calls::{Calls, Frame};
use crate::checker::Checker;
use crate::code::{Code, NO_SLOT, SlotId, Ways};
use crate::compiler::{Compiler, Place};
use crate::idle::Idle;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackEnd {
    Interpreter,
    /// Compiles what has run for long enough to repay it.
    #[default]
    Compiler,
    /// Likewise, but on another thread, so that a run is never held up. For the window.
    Background,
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
    /// It has just entered a handler that has a breakpoint, or any if [`Attention`] asks.
    Interrupt,
    /// The last step wrote to watched memory.
    Watch,
    /// The calls under way have become as few as [`Attention`] asks.
    Returned,
}

/// What a debugger wants of a run.
#[derive(Clone, Default)]
pub struct Attention {
    pub to_interrupts: bool,
    /// Kept up to date if present. Nothing then runs compiled.
    pub calls: Option<Calls>,
    /// Pause on returning to this depth of calls, or less.
    pub to_depth: Option<usize>,
    /// Kept up to date while calls are.
    pub tally: Option<Tally>,
}

impl Attention {
    /// If it is at work.
    #[inline]
    pub fn checker(&mut self) -> Option<&mut Checker> {
        self.calls.as_ref().and(self.tally.as_mut())?.checker.as_mut()
    }
}

/// What the interpreter, and each look up from running, cost in compiled steps.
const COST_OF_INTERPRETING: u64 = 12;
const COST_OF_LOOKING_UP: u64 = 200;

/// The caches for running one machine. It holds none of that machine's state.
pub struct Engine<C: Cpu> {
    pub attention: Attention,
    code: Code<C>,
    compiler: Option<Compiler>,
    breakpoints: FxHashSet<u32>,
    idle: Idle,
    /// The hole in memory that the compiled code allows for.
    hole: Option<Range<u32>>,
    interpreted_steps: u64,
    looks_up: u64,
    /// Counts steps while calls are followed and nobody wants the counts.
    unwanted_tally: Tally,
    /// The slots run while a lap is watched.
    trail: Vec<SlotId>,
    has_returned: bool,
    /// The last instruction run, and where it went.
    last: SlotId,
    last_target: u32,
}

impl<C: Cpu> Engine<C> {
    pub fn new(back_end: BackEnd) -> Engine<C> {
        let compiler = (back_end != BackEnd::Interpreter).then(|| Compiler::new(back_end));
        Engine {
            attention: Attention::default(),
            looks_up: 0,
            unwanted_tally: Tally::default(),
            trail: Vec::new(),
            has_returned: false,
            code: Code::new(),
            compiler,
            breakpoints: FxHashSet::default(),
            idle: Idle::new(),
            hole: None,
            interpreted_steps: 0,
            last: NO_SLOT,
            last_target: 0,
        }
    }

    /// Runs until the clock reads `until` steps, or until arriving at a breakpoint.
    pub fn run(&mut self, machine: &mut Machine, until: u64) -> Result<Pause, Stop> {
        let result = self.run_and_skip(machine, until);
        self.idle.abandon(&mut machine.core);
        self.trail.clear();
        // The board may have refused to go on into data.
        if let (Err(Stop::Fault(_) | Stop::Ended { .. }), Some(checker)) =
            (&result, self.attention.checker())
        {
            checker.check_for_data::<C>(&machine.core);
        }
        result
    }

    fn run_and_skip(&mut self, machine: &mut Machine, until: u64) -> Result<Pause, Stop> {
        while machine.core.bus.may_run(until) {
            self.looks_up += 1;
            let is_interrupted = self.poll(machine);
            if is_interrupted
                && (self.attention.to_interrupts || self.is_breakpoint(machine.core.pc))
            {
                return Ok(Pause::Interrupt);
            }
            if machine.core.bus.key_wait == KeyWait::Blocked {
                return Err(Stop::Waiting);
            }
            self.forget_changed_code(machine);
            let alarm = machine.core.bus.alarm.unwrap_or(u64::MAX);
            let limit = until.min(alarm).max(machine.core.bus.clock.steps + 1);
            let effort = self.interpreted_steps + self.compiled_steps();
            machine.core.bus.deadline = self.idle.attend(&mut machine.core, limit, effort);
            let is_counted = self.attention.tally.is_some();
            if is_counted {
                self.count_skipped_laps();
            }
            self.run_to_deadline(machine)?;
            if is_counted && self.idle.is_watching() {
                self.trail.push(self.last);
            }
            let has_returned = std::mem::take(&mut self.has_returned);
            // A string instruction that is part done has not arrived anywhere.
            let repeats =
                machine.core.pc == machine.core.current && self.code.profiles[self.last].leaves;
            if self.is_breakpoint(machine.core.pc) && !repeats {
                return Ok(Pause::Breakpoint);
            } else if machine.core.bus.memory.has_watch_hit() {
                return Ok(Pause::Watch);
            } else if has_returned {
                return Ok(Pause::Returned);
            }
        }
        Ok(Pause::Steps)
    }

    /// Takes an interrupt if one is due, as a run does before each step. Returns whether it did.
    #[inline]
    pub fn poll(&mut self, machine: &mut Machine) -> bool {
        let (from, called_at) = (machine.core.pc, machine.core.bus.clock.steps);
        let is_checking = self.attention.checker().is_some();
        if is_checking {
            machine.core.bus.memory.start_listing();
        }
        machine.core.bus.alarm = machine.board.interrupt(&mut machine.core);
        if let Some(checker) = self.attention.checker() {
            checker.define_stored(&machine.core.bus.memory.take_listing());
        }
        let is_interrupted = machine.core.pc != from;
        if is_interrupted {
            self.code.interrupted_at = Some(from);
            let mut frame = Frame::handler(from, machine.core.pc, called_at);
            if let Some(checker) = self.attention.checker() {
                checker.enter_interrupt::<C>(machine, &mut frame);
            }
            self.attention.calls.iter_mut().for_each(|calls| calls.enter(frame));
        }
        is_interrupted
    }

    /// Roughly how much of the host's time all runs have taken, in compiled steps.
    pub fn effort(&self) -> u64 {
        self.compiled_steps()
            + self.interpreted_steps * COST_OF_INTERPRETING
            + self.looks_up * COST_OF_LOOKING_UP
    }

    /// `addresses` are on the bus.
    pub fn set_breakpoints(&mut self, addresses: &[u32]) {
        self.breakpoints = addresses.iter().copied().collect();
        for id in
            addresses.iter().flat_map(|&address| self.code.slots_at(address)).collect::<Vec<_>>()
        {
            self.note_stop(id);
        }
    }

    /// How many steps have run in compiled code.
    pub fn compiled_steps(&self) -> u64 {
        self.compiler.as_ref().map_or(0, |compiler| compiler.steps)
    }

    /// How many steps of idle loops have been skipped.
    pub fn skipped_steps(&self) -> u64 {
        self.idle.skipped
    }

    #[inline]
    fn is_breakpoint(&self, pc: u32) -> bool {
        !self.breakpoints.is_empty() && self.breakpoints.contains(&C::address_of(pc))
    }

    /// Whether the engine looks up on arriving here.
    #[inline]
    fn is_stop(&self, pc: u32) -> bool {
        self.is_breakpoint(pc) || self.idle.is_loop(pc)
    }

    #[inline]
    fn note_stop(&mut self, id: SlotId) -> bool {
        let is_stop = self.is_stop(self.code.slots[id].pc);
        self.code.profiles[id].is_stop = is_stop;
        if is_stop {
            self.code.slots[id].alarm = 0;
            self.compiler.iter_mut().for_each(|compiler| compiler.forget(id));
        }
        is_stop
    }

    fn forget_changed_code(&mut self, machine: &mut Machine) {
        if self.hole != machine.core.bus.memory.geometry().hole {
            self.hole.clone_from(&machine.core.bus.memory.geometry().hole);
            self.compiler.iter_mut().for_each(Compiler::forget_all);
        }
        while let Some(offset) = machine.core.bus.memory.pop_changed_code() {
            for id in self.code.kill_at(offset) {
                self.compiler.iter_mut().for_each(|compiler| compiler.forget(id));
            }
        }
    }

    /// Runs at least one step. Returns early on arriving at a stop.
    fn run_to_deadline(&mut self, machine: &mut Machine) -> Result<(), Stop> {
        let from = if machine.core.pc == self.last_target { self.last } else { NO_SLOT };
        let mut id = self.code.follow(from, machine)?;
        if self.idle.is_loop(machine.core.pc) {
            self.note_stop(id);
        }
        loop {
            let place = match self.may_be_compiled(&machine.core, id) {
                true => self.run_compiled(machine, id)?,
                false => Place::Before(id),
            };
            self.last = match place {
                Place::After(last) => {
                    machine.core.current = self.code.slots[last].pc;
                    last
                }
                Place::Before(next) | Place::Trap(next, _) => {
                    let before = machine.core.bus.clock.steps;
                    let last = match self.attention.calls {
                        None => self.interpret(machine, next),
                        Some(_) => self.follow(machine, next),
                    };
                    self.interpreted_steps += machine.core.bus.clock.steps - before;
                    last?
                }
            };
            let core = &machine.core;
            self.last_target = core.pc;
            if core.bus.deadline == 0 && !core.bus.memory.has_watch_hit() {
                self.code.profiles[self.last].leaves = true;
            }
            if core.bus.clock.steps >= core.bus.deadline
                || self.is_stop(core.pc)
                || self.has_returned
            {
                return Ok(());
            }
            id = self.code.follow(self.last, machine)?;
        }
    }

    #[inline]
    fn may_be_compiled(&mut self, core: &Core, id: SlotId) -> bool {
        let slot = &self.code.slots[id];
        // A slot that becomes a stop loses its entry.
        let is_entry = || self.compiler.as_ref().is_some_and(|compiler| compiler.is_entry(id));
        if slot.runs < slot.alarm || !is_entry() && self.note_stop(id) || core.bus.is_watched() {
            return false;
        }
        if self.attention.calls.is_some() {
            // That loop counts no runs, and looks up only where the alarm is zero.
            self.code.slots[id].alarm = self.code.slots[id].runs + 1;
            return false;
        }
        let Some(compiler) = &mut self.compiler else {
            self.code.slots[id].alarm = u64::MAX;
            return false;
        };
        compiler.attend(&mut self.code, core, id, self.interpreted_steps);
        compiler.is_entry(id)
    }

    /// Finishes the instructions that compiled code traps on, while it can go straight back in.
    #[inline(never)]
    fn run_compiled(&mut self, machine: &mut Machine, mut id: SlotId) -> Result<Place, Stop> {
        let compiler = self.compiler.as_mut().expect("it has an entry");
        loop {
            let (trapped, service) = match compiler.enter(&mut self.code, &mut machine.core, id) {
                Some(Place::Trap(trapped, service)) => (trapped, service),
                place => return Ok(place.unwrap_or(Place::Before(id))),
            };
            let slot = &self.code.slots[trapped];
            (machine.core.pc, machine.core.current) = (slot.next, slot.pc);
            match service {
                Some(number) => serve(machine, number)?,
                None => finish::<C>(machine, &slot.instruction, Trap::Native)?,
            }
            let Core { bus, pc, .. } = &mut machine.core;
            bus.clock.steps += 1;
            self.interpreted_steps += 1;
            id = slot.links[0] as SlotId;
            if bus.clock.steps >= bus.deadline || *pc != slot.next || !compiler.is_entry(id) {
                return Ok(Place::After(trapped));
            }
        }
    }

    /// Runs from `id` until the deadline, or until the next slot's alarm is ringing. Returns the
    /// last slot run.
    #[inline(never)]
    fn interpret(&mut self, machine: &mut Machine, mut id: SlotId) -> Result<SlotId, Stop> {
        let Code { slots, profiles, jumps, .. } = &mut self.code;
        let slots = &mut slots[..];
        loop {
            let slot = &mut slots[id];
            let ways = Ways::of(slot, id);
            slot.runs += 1;
            (machine.core.pc, machine.core.current) = (slot.next, slot.pc);
            if let Err(trap) = C::interpret(&mut machine.core, &slot.instruction) {
                cold_path();
                profiles[id].leaves = true;
                finish::<C>(machine, &slot.instruction, trap)?;
            }
            let bus = &mut machine.core.bus;
            bus.clock.steps += 1;
            if bus.clock.steps >= bus.deadline {
                return Ok(id);
            }
            let left = bus.deadline - bus.clock.steps;
            let Some(next) = ways.to(machine.core.pc, slots, jumps) else { return Ok(id) };
            if slots[next].runs >= slots[next].alarm {
                cold_path();
                if !self.compiler.as_ref().is_some_and(|own| own.needs_more_than(next, left)) {
                    return Ok(id);
                }
            }
            id = next;
        }
    }
}

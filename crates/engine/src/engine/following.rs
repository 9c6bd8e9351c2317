//! The interpreter's other loop, which follows calls, counts steps and runs the checks.

use asmlab_machine::{Core, Cpu, Flow, Machine, Stop, Transfer, Trap};

use super::{Attention, Engine, finish};
use crate::calls::{Calls, Frame};
use crate::checker::Checker;
use crate::code::{Code, SlotId};

/// What is kept about a run from its first step. Like [`Calls`], it goes back with the machine.
#[derive(Clone, Default)]
pub struct Tally {
    /// Steps, by slot.
    pub(super) counts: Vec<u64>,
    pub checker: Option<Checker>,
}

impl Tally {
    pub fn new(checker: Option<Checker>) -> Tally {
        Tally { counts: Vec::new(), checker }
    }

    /// How much more it holds than `other` does.
    pub fn bytes_beyond(&self, other: &Tally) -> usize {
        let checkers = self.checker.as_ref().zip(other.checker.as_ref());
        size_of_val(&self.counts[..]) + checkers.map_or(0, |(own, other)| own.bytes_beyond(other))
    }
}

/// A return that has been made.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub transfer: Transfer,
    pub pc: u32,
    /// The stack pointer, before the return took anything off the stack.
    pub stack: u32,
}

/// Runs instructions for the loop. Left as it is, it only runs them.
pub(crate) trait Inspector<C: Cpu> {
    #[inline(always)]
    fn execute(&mut self, core: &mut Core, _: &Calls, instruction: &C::Instruction) -> Flow {
        C::interpret(core, instruction)
    }

    fn finish(
        &mut self,
        machine: &mut Machine,
        _: &Calls,
        instruction: &C::Instruction,
        trap: Trap,
    ) -> Result<(), Stop> {
        finish::<C>(machine, instruction, trap)
    }

    /// The instruction at `core.pc` is about to run for the first time.
    fn arrive(&mut self, _: &Core) {}

    #[inline(always)]
    fn enter(&mut self, _: &Core, _: &mut Frame) {}

    /// Says how many frames are left.
    #[inline(always)]
    fn leave(&mut self, machine: &Machine, calls: &mut Calls, _: Exit) -> usize {
        calls.unwinding(machine.core.pc).unwrap_or(1)
    }
}

struct Unchecked;

impl<C: Cpu> Inspector<C> for Unchecked {}

impl<C: Cpu> Engine<C> {
    /// Like [`Engine::interpret`].
    pub(super) fn follow(&mut self, machine: &mut Machine, id: SlotId) -> Result<SlotId, Stop> {
        let Attention { calls, tally, to_depth, .. } = &mut self.attention;
        let calls = calls.as_mut().expect("calls are being followed");
        let Tally { counts, checker } = tally.as_mut().unwrap_or(&mut self.unwanted_tally);
        if counts.len() < self.code.slots.len() {
            counts.resize(self.code.slots.len(), 0);
        }
        let goal = (to_depth.map_or(0, |depth| depth.saturating_add(1)), &mut self.has_returned);
        match checker {
            Some(checker) => run(checker, &mut self.code, machine, calls, counts, goal, id),
            None => run(&mut Unchecked, &mut self.code, machine, calls, counts, goal, id),
        }
    }

    /// Keeps the last lap of what may be an idle loop, and counts it again for each lap skipped.
    pub(super) fn count_skipped_laps(&mut self) {
        if let Some((length, laps)) = self.idle.take_skip()
            && let (Some(tally), Some(_)) = (&mut self.attention.tally, &self.attention.calls)
        {
            let lap = self.trail.iter().rev().take(length as usize);
            lap.for_each(|&id| tally.counts[id] += laps);
        }
        if !self.idle.is_watching() {
            self.trail.clear();
        }
    }

    /// For each instruction that has run since the [`Tally`] began.
    pub fn steps_by_pc(&self) -> Vec<(u32, u64)> {
        let counts = self.attention.tally.iter().flat_map(|tally| tally.counts.iter().copied());
        let pcs = self.code.slots.iter().map(|slot| slot.pc);
        pcs.zip(counts).filter(|&(_, steps)| steps > 0).collect()
    }

    /// The machine has just been made to call a routine, from outside.
    pub fn note_call(&mut self, core: &Core, from: u32, returns_to: u32) {
        let mut frame = Frame::call(from, core.pc, returns_to, core.bus.clock.steps);
        if let Some(checker) = self.attention.checker() {
            checker.enter_from_outside::<C>(core, &mut frame);
        }
        self.attention.calls.iter_mut().for_each(|calls| calls.enter(frame));
    }
}

/// Also returns, setting `has_returned`, once fewer than `too_few` calls are under way.
#[inline(never)]
fn run<C: Cpu, I: Inspector<C>>(
    inspector: &mut I,
    code: &mut Code<C>,
    machine: &mut Machine,
    calls: &mut Calls,
    counts: &mut [u64],
    (too_few, has_returned): (usize, &mut bool),
    mut id: SlotId,
) -> Result<SlotId, Stop> {
    loop {
        let slot = &code.slots[id];
        if counts[id] == 0 {
            inspector.arrive(&machine.core);
        }
        let mut stack = machine.core.register(C::HABITS.stack_pointer);
        (machine.core.current, machine.core.pc) = (slot.pc, slot.next);
        let mut transfer = C::transfer(&slot.instruction);
        let before = machine.core.bus.clock.steps;
        if let Err(trap) = inspector.execute(&mut machine.core, calls, &slot.instruction) {
            code.profiles[id].leaves = true;
            let result = inspector.finish(machine, calls, &slot.instruction, trap);
            result.inspect_err(|_| counts[id] += machine.core.bus.clock.steps - before)?;
            let is_fault = matches!(trap, Trap::Exception(_) | Trap::Load(..) | Trap::Store(..));
            if is_fault && machine.core.pc != slot.next {
                calls.enter(Frame::handler(slot.pc, machine.core.pc, before));
                (transfer, calls.delayed) = (None, None);
            }
        }
        let steps = machine.core.bus.clock.steps;
        counts[id] += steps + 1 - before;
        machine.core.bus.clock.steps = steps + 1;

        let (mut pc, mut called_at) = (slot.pc, steps);
        if C::HAS_DELAY_SLOTS && (transfer.is_some() || calls.delayed.is_some()) {
            if let Some((earlier, from)) = calls.delayed.take() {
                (transfer, pc, called_at) = (Some(earlier), from, steps - 1);
                stack = machine.core.register(C::HABITS.stack_pointer);
            } else if C::is_in_delay_slot(&machine.core) {
                calls.delayed = transfer.take().map(|transfer| (transfer, pc));
            }
        }
        match transfer {
            None => {}
            Some(Transfer::Call) => {
                let mut frame = Frame::call(pc, machine.core.pc, slot.next, called_at);
                inspector.enter(&machine.core, &mut frame);
                calls.enter(frame);
            }
            Some(transfer) => {
                let count = inspector.leave(machine, calls, Exit { transfer, pc, stack });
                calls.leave(count);
                if calls.depth() < too_few {
                    *has_returned = true;
                    return Ok(id);
                }
            }
        }

        if steps + 1 >= machine.core.bus.deadline {
            return Ok(id);
        }
        match code.linked(id, machine.core.pc) {
            Some(next) if code.slots[next].alarm != 0 => id = next,
            _ => return Ok(id),
        }
    }
}

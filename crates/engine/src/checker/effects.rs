//! Keeping up with instructions that plain Rust finishes, where no domain sees what is done.

use std::marker::PhantomData;

use asmlab_machine::{Core, Cpu, Effects, Machine, Register, Stop, Stretch, Trap};

use super::shadow::Origin;
use super::{Checker, SlipKind, Usage};
use crate::calls::Calls;
use crate::engine::finish;

struct Listener<'a, C> {
    checker: &'a mut Checker,
    core: &'a Core,
    calls: &'a Calls,
    copies: bool,
    cpu: PhantomData<C>,
}

impl<C: Cpu> Effects for Listener<'_, C> {
    fn uses(&mut self, register: Register, bits: u32) {
        let value = self.checker.register(self.core, register);
        if value.unset & bits != 0 {
            self.checker.use_up::<C>(self.core, self.calls, value.origin, Usage::Argument);
        }
    }

    fn points(&mut self, register: Register, address: u32) {
        let value = self.checker.register(self.core, register);
        if value.unset != 0 {
            self.checker.use_as_address::<C>(self.core, self.calls, value.origin, address);
        }
    }

    fn reads(&mut self, address: u32, byte_count: usize) {
        let (memory, step) = (&self.core.bus.memory, self.core.bus.clock.steps);
        // What a wrong address leads to is not a second mistake.
        let is_astray = self.checker.slips.last().is_some_and(|slip| slip.step == step);
        let start = memory.data_offset(address, byte_count).filter(|_| !is_astray);
        if let Some(offset) =
            start.and_then(|at| self.checker.shadow.first_unset(at..at + byte_count))
        {
            let origin = self.checker.origin_at(self.core, offset);
            self.checker.use_up::<C>(self.core, self.calls, origin, Usage::Argument);
        }
    }

    fn sets(&mut self, register: Register, bits: u32) {
        self.checker.define_register(register, bits);
    }

    fn derives(&mut self, register: Register, from: &[Register]) {
        let mut sources = from.iter().map(|&source| self.checker.register(self.core, source));
        let origin = sources.find(|source| source.unset != 0).map(|source| source.origin);
        self.checker.unset[register.index()] = origin.map_or(0, |_| C::cell(register).mask);
        self.checker.origins[register.index()] = origin.unwrap_or(Origin::NONE);
    }

    fn copies(&mut self) {
        self.copies = true;
    }
}

impl Checker {
    pub(super) fn finish_with_effects<C: Cpu>(
        &mut self,
        machine: &mut Machine,
        calls: &Calls,
        instruction: &C::Instruction,
        trap: Trap,
    ) -> Result<(), Stop> {
        let (core, cpu) = (&machine.core, PhantomData::<C>);
        let mut listener = Listener { checker: self, core, calls, copies: false, cpu };
        match trap {
            Trap::Service(number) => machine.board.service_effects(number, core, &mut listener),
            _ => C::effects(instruction, trap, core, &mut listener),
        }
        let copies = listener.copies;
        let before = (trap != Trap::Native).then_some(core.registers);
        machine.core.bus.memory.start_listing();
        let result = finish::<C>(machine, instruction, trap);
        let listing = machine.core.bus.memory.take_listing();
        let core = &machine.core;
        before.inspect(|before| self.define_changed(before, core));
        let mut source = None;
        for Stretch { is_store, offsets } in listing {
            if !is_store {
                source = copies.then_some(offsets);
                continue;
            }
            let code = self.code_start..self.code_start + self.is_code.len();
            let mut near_code = offsets.start.max(code.start)..offsets.end.min(code.end);
            if let Some(offset) = near_code.find(|&offset| self.holds_code(offset)) {
                let address = core.bus.memory.address_at(offset);
                self.blame::<C>(core, calls, SlipKind::WroteCode { address });
            }
            match source.take().filter(|from| self.shadow.first_unset(from.clone()).is_some()) {
                None => self.shadow.fill(offsets, true),
                Some(from) => from.zip(offsets).for_each(|(from, to)| {
                    self.shadow.set_byte(to, self.shadow.byte(from).0, self.origin_at(core, from));
                }),
            }
        }
        result
    }

    /// For a byte that the instruction being run reads.
    fn origin_at(&self, core: &Core, offset: usize) -> Origin {
        match self.shadow.byte(offset).1 {
            Origin::NONE => Origin::load(core.bus.memory.address_at(offset), core.current),
            origin => origin,
        }
    }
}

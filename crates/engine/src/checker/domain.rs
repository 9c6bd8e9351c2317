//! Numbers that know which of their bits were never set, and where those came from.
//!
//! Copying such a number, or working with it, only passes that on. It is *used* when it decides a
//! jump, is an address, or goes to a device.

use std::marker::PhantomData;

use asmlab_machine::{Core, Cpu, Domain, Flow, Op, Operand, Register, Transfer, Trap, Width};

use super::shadow::Origin;
use super::{Checker, SlipKind, Usage};
use crate::calls::Calls;

#[derive(Clone, Copy)]
pub struct Value {
    pub bits: u32,
    pub unset: u32,
    /// Means nothing if every bit is set.
    pub origin: Origin,
}

impl Value {
    #[inline(always)]
    fn set(bits: u32) -> Value {
        Value { bits, unset: 0, origin: Origin::NONE }
    }

    /// Whether it is not known to be zero or not.
    #[inline(always)]
    fn is_doubtful(self) -> bool {
        self.unset != 0 && self.bits & !self.unset == 0
    }
}

pub struct Checking<'a, C> {
    checker: &'a mut Checker,
    core: &'a mut Core,
    calls: &'a Calls,
    cpu: PhantomData<C>,
}

impl<'a, C: Cpu> Checking<'a, C> {
    #[inline(always)]
    pub fn new(checker: &'a mut Checker, core: &'a mut Core, calls: &'a Calls) -> Self {
        Checking { checker, core, calls, cpu: PhantomData }
    }

    /// Where the access is, if it is to plain RAM that has a value.
    #[inline(always)]
    fn plain_offset(&self, width: Width, address: Value) -> Option<usize> {
        let memory = &self.core.bus.memory;
        if address.unset != 0 {
            return None;
        }
        let offset = memory.direct_offset(address.bits, width)?;
        self.checker.shadow.is_plainly_set(offset, width).then_some(offset)
    }
}

impl<'a, C: Cpu> Operand<Checking<'a, C>> for Value {
    #[inline(always)]
    fn value(self, _: &mut Checking<'a, C>) -> Value {
        self
    }
}

impl<C: Cpu> Domain for Checking<'_, C> {
    type Value = Value;

    #[inline(always)]
    fn constant(&mut self, n: u32) -> Value {
        Value::set(n)
    }

    #[inline(always)]
    fn known(&self, value: Value) -> Option<u32> {
        Some(value.bits)
    }

    #[inline(always)]
    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        let bits = op.apply(a.bits, b.bits);
        if a.unset | b.unset == 0 {
            return Value::set(bits);
        }
        Value {
            bits,
            unset: spread(op, a, b),
            origin: if b.unset != 0 { b.origin } else { a.origin },
        }
    }

    #[inline(always)]
    fn choose(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let chosen = if condition.bits != 0 { a } else { b };
        if condition.is_doubtful() {
            let unset = a.unset | b.unset | (a.bits ^ b.bits);
            return Value { bits: chosen.bits, unset, origin: condition.origin };
        }
        chosen
    }

    #[inline(always)]
    fn get(&mut self, register: Register) -> Value {
        self.checker.register(self.core, register)
    }

    #[inline(always)]
    fn put(&mut self, register: Register, value: Value) {
        self.core.put(register, value.bits);
        self.checker.unset[register.index()] = value.unset;
        if value.unset != 0 {
            self.checker.origins[register.index()] = value.origin;
            // A mode, such as being in a delay slot, decides what happens next.
            let cell = C::cell(register);
            if cell.is_steady() && cell.mask == 1 {
                self.checker.use_up::<C>(self.core, self.calls, value.origin, Usage::Choice);
            }
        }
    }

    #[inline(always)]
    fn load(&mut self, width: Width, address: Value) -> Flow<Value> {
        if let Some(offset) = self.plain_offset(width, address) {
            return Ok(Value::set(self.core.bus.memory.load_at(offset, width)));
        }
        let Value { bits, unset, origin } = address;
        self.checker.load::<C>(self.core, self.calls, width, bits, (unset != 0).then_some(origin))
    }

    #[inline(always)]
    fn store(&mut self, width: Width, address: Value, value: Value) -> Flow {
        self.checker.watch_stack::<C>(self.core, self.calls, address.bits);
        if let Some(offset) = self.plain_offset(width, address)
            && value.unset == 0
            && !self.checker.holds_code(offset)
            && !self.checker.holds_code(offset + width.bytes() as usize - 1)
            && self.core.bus.memory.try_store_at(offset, width, value.bits)
        {
            return Ok(());
        }
        if address.unset != 0 {
            self.checker.use_as_address::<C>(self.core, self.calls, address.origin, address.bits);
        }
        let Value { bits, unset, origin } = value;
        let value = Value { bits, unset: unset & width.mask(), origin };
        self.checker.store::<C>(self.core, self.calls, width, address.bits, value)
    }

    fn fetch(&mut self, width: Width, address: u32) -> Flow<Value> {
        self.core.fetch(width, address).map(Value::set)
    }

    #[inline(always)]
    fn jump_if(&mut self, condition: Value, target: Value) {
        if condition.is_doubtful() {
            self.checker.use_up::<C>(self.core, self.calls, condition.origin, Usage::Choice);
        }
        if condition.bits != 0 {
            self.core.pc = target.bits;
            if target.unset != 0 {
                self.checker.use_as_target::<C>(self.core, self.calls, target.origin);
            }
        }
    }

    #[inline(always)]
    fn trap_if(&mut self, condition: Value, trap: Trap) -> Flow {
        self.core.trap_if(condition.bits, trap)
    }
}

/// The bits of a result that depend on unset ones.
#[inline(always)]
fn spread(op: Op, a: Value, b: Value) -> u32 {
    let either = a.unset | b.unset;
    let and_above = either | either.wrapping_neg();
    // As in `xor ax, ax`.
    let are_same = || a.bits == b.bits && a.unset == b.unset && a.origin == b.origin;
    match op {
        Op::And => either & (a.bits | a.unset) & (b.bits | b.unset),
        Op::Or => either & (!a.bits | a.unset) & (!b.bits | b.unset),
        Op::Shl | Op::Shr | Op::ShrSigned if b.unset & 31 == 0 => op.apply(a.unset, b.bits),
        Op::Xor | Op::Sub | Op::Equal | Op::NotEqual | Op::Less | Op::LessSigned if are_same() => 0,
        Op::Mul | Op::MulHigh | Op::MulHighSigned
            if a.bits | a.unset == 0 || b.bits | b.unset == 0 =>
        {
            0
        }
        Op::Xor => either,
        Op::Add | Op::Sub | Op::Mul => and_above,
        Op::Equal | Op::NotEqual => u32::from((a.bits ^ b.bits) & !either == 0),
        Op::Less | Op::LessSigned => 1,
        _ => u32::MAX,
    }
}

impl Checker {
    #[inline(always)]
    pub(super) fn register(&self, core: &Core, register: Register) -> Value {
        let cell = register.index();
        Value { bits: core.registers[cell], unset: self.unset[cell], origin: self.origins[cell] }
    }

    #[cold]
    #[inline(never)]
    fn load<C: Cpu>(
        &mut self,
        core: &mut Core,
        calls: &Calls,
        width: Width,
        address: u32,
        unset_address: Option<Origin>,
    ) -> Flow<Value> {
        if let Some(origin) = unset_address {
            self.use_as_address::<C>(core, calls, origin, address);
        }
        let mut value = Value::set(core.load(width, address)?);
        let byte_count = width.bytes() as usize;
        // What a wrong address leads to is not a second mistake.
        let offset =
            core.bus.memory.data_offset(address, byte_count).filter(|_| unset_address.is_none());
        for offset in offset.into_iter().flat_map(|start| start..start + byte_count).rev() {
            let (unset, origin) = self.shadow.byte(offset);
            value.unset = value.unset << 8 | u32::from(unset);
            value.origin = if unset != 0 { origin } else { value.origin };
        }
        if value.origin == Origin::NONE {
            value.origin = Origin::load(address, core.current);
        }
        Ok(value)
    }

    #[cold]
    #[inline(never)]
    fn store<C: Cpu>(
        &mut self,
        core: &mut Core,
        calls: &Calls,
        width: Width,
        address: u32,
        value: Value,
    ) -> Flow {
        let (memory, byte_count) = (&core.bus.memory, width.bytes() as usize);
        let offsets = memory.offset_of(address, byte_count).map(|at| at..at + byte_count);
        if offsets.clone().is_some_and(|mut own| own.any(|offset| self.holds_code(offset))) {
            self.blame::<C>(core, calls, SlipKind::WroteCode { address });
        }
        let is_ram = memory.data_offset(address, byte_count).is_some();
        core.store(width, address, value.bits)?;
        match offsets {
            Some(offsets) if is_ram => (offsets.zip(value.unset.to_le_bytes()))
                .for_each(|(offset, unset)| self.shadow.set_byte(offset, unset, value.origin)),
            // A device that stands in for RAM, such as planar video memory, may ignore the value.
            None if value.unset != 0 => {
                self.use_up::<C>(core, calls, value.origin, Usage::Argument)
            }
            _ => {}
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn use_as_address<C: Cpu>(
        &mut self,
        core: &Core,
        calls: &Calls,
        origin: Origin,
        address: u32,
    ) {
        let mut bases = self.at_start.bases.iter().enumerate();
        match bases.find(|(_, base)| origin == Origin::register(base.register)) {
            Some((_, base)) if base.meant_for.contains(&address) => {}
            Some((index, _)) => {
                self.blame::<C>(core, calls, SlipKind::UnsetBase(index));
                self.forget(origin);
            }
            None => self.use_up::<C>(core, calls, origin, Usage::Address),
        }
    }

    /// Returns have a check of their own.
    #[cold]
    #[inline(never)]
    fn use_as_target<C: Cpu>(&mut self, core: &Core, calls: &Calls, origin: Origin) {
        let bytes = core.bus.memory.padded_bytes(C::address_of(core.current), C::MAX_LENGTH);
        let transfer = C::transfer(&C::decode(core.current, &bytes).instruction);
        if !matches!(transfer, Some(Transfer::Return | Transfer::Resume)) {
            self.use_up::<C>(core, calls, origin, Usage::Address);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn use_up<C: Cpu>(
        &mut self,
        core: &Core,
        calls: &Calls,
        origin: Origin,
        usage: Usage,
    ) {
        let is_base = |register| self.at_start.bases.iter().any(|base| base.register == register);
        match origin.unpack() {
            Ok(register) if is_base(register) => {}
            Ok(register) => {
                let is_still_there = self.origins[register.index()] == origin;
                let bits = if is_still_there { self.unset[register.index()] } else { u32::MAX };
                self.blame::<C>(core, calls, SlipKind::UnsetRegister { register, bits, usage });
            }
            Err((address, read_at)) => {
                self.blame::<C>(core, calls, SlipKind::UnsetMemory { address, read_at, usage });
            }
        }
        self.forget(origin);
    }

    /// Once is enough.
    fn forget(&mut self, origin: Origin) {
        for (unset, &own) in self.unset.iter_mut().zip(&self.origins) {
            *unset = if own == origin { 0 } else { *unset };
        }
    }
}

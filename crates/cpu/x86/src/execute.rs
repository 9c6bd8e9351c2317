//! What each instruction means, for any [`Domain`]. This file sorts them, and has the simplest.

mod arithmetic;
mod bits;
mod control;
mod decimal;
mod operands;
mod stack;
mod strings;

use asmlab_machine::{Cpu, Domain, Flow, Op, Trap, Width};

use crate::flags::{self, AUXILIARY, INTERRUPT, PARITY, SIGN, ZERO};
use crate::instruction::{Instruction, Loose, Native, Operand, Operation, Repeat};
use crate::registers::{AX, BX, CARRY_FLAG, CX, DIRECTION_FLAG, INTERRUPT_WAITS, SYSTEM_FLAGS};
use crate::{HALT_SERVICE, X86, exception, x87};

pub(crate) const AL: Operand = Operand::Byte(AX, 0);
pub(crate) const AH: Operand = Operand::Byte(AX, 8);

/// One instruction being carried out.
pub(crate) struct Step<'a, D: Domain> {
    pub d: &'a mut D,
    pub instruction: &'a Instruction,
    /// The memory operand's place in its segment.
    offset: D::Value,
    /// The numbers in the instruction, as operands use them.
    displacement: D::Value,
    immediate: D::Value,
}

#[inline(always)]
pub(crate) fn execute<D: Domain>(d: &mut D, instruction: &Instruction) -> Flow {
    Step::new(d, instruction)?.perform(instruction.operation)
}

impl<'a, D: Domain> Step<'a, D> {
    #[inline(always)]
    pub fn new(d: &'a mut D, instruction: &'a Instruction) -> Flow<Step<'a, D>> {
        let mut step = Step::without_address(d, instruction);
        if instruction.loose != Loose::NONE {
            step.fetch_numbers()?;
        }
        if instruction.address.is_used {
            let offset = step.effective_address();
            step.point_at(offset)?;
        }
        Ok(step)
    }

    #[inline(always)]
    pub fn without_address(d: &'a mut D, instruction: &'a Instruction) -> Step<'a, D> {
        let (displacement, immediate) =
            (d.constant(instruction.address.displacement), d.constant(instruction.immediate));
        Step { offset: d.constant(0), displacement, immediate, d, instruction }
    }

    #[inline(always)]
    fn fetch_numbers(&mut self) -> Flow {
        let Instruction { loose, next, width, .. } = *self.instruction;
        let mut address = X86::address_of(next);
        if let Some(size) = loose.immediate {
            address -= size.bytes();
            let number = self.d.fetch(size, address)?;
            let number = self.d.sign_extend(size, number);
            self.immediate = self.d.truncate(width, number);
        }
        if let Some(size) = loose.displacement {
            let number = self.d.fetch(size, address - size.bytes())?;
            self.displacement = self.d.sign_extend(size, number);
        }
        Ok(())
    }

    /// `operation` is the instruction's own. Where it is a constant, only its arm is inlined.
    /// With no optimising all of them would be, into every handler, which takes gigabytes to build.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn perform(&mut self, operation: Operation) -> Flow {
        let instruction = self.instruction;
        let (width, [first, second, _]) = (instruction.width, instruction.operands);
        match operation {
            Operation::Move => {
                let value = self.read(second)?;
                self.write(first, value)?;
            }
            Operation::MoveSigned => {
                let value = self.read_signed(second)?;
                self.write_truncated(first, value)?;
            }
            Operation::SpreadSign => {
                let value = self.read_signed(second)?;
                let sign = self.d.op(Op::ShrSigned, value, 31);
                self.write_truncated(first, sign)?;
            }
            Operation::LoadAddress => {
                let offset = self.effective_address();
                self.write_truncated(first, offset)?;
            }
            Operation::LoadFarPointer(register) => {
                let (offset, segment) = self.read_pair(Width::W16)?;
                self.d.set(register, segment);
                self.write(first, offset)?;
            }
            Operation::Exchange => {
                let (a, b) = (self.read(first)?, self.read(second)?);
                self.write(first, b)?;
                self.write(second, a)?;
            }
            Operation::ExchangeAndAdd => self.exchange_and_add()?,
            Operation::CompareAndExchange => self.compare_and_exchange()?,
            Operation::SwapBytes => self.swap_bytes()?,
            Operation::Translate => {
                let (table, index) = (self.register(instruction.address.width, BX), self.read(AL)?);
                let offset = self.d.add(table, index);
                self.point_at(offset)?;
                let value = self.read(Operand::Memory(Width::W8))?;
                self.write(AL, value)?;
            }
            Operation::SetIf(condition) => {
                let holds = flags::holds(self.d, condition);
                self.write(first, holds)?;
            }
            Operation::MoveIf(condition) => {
                let (old, new) = (self.read(first)?, self.read(second)?);
                let holds = flags::holds(self.d, condition);
                let value = self.d.select(holds, new, old);
                self.write(first, value)?;
            }
            Operation::SetFromCarry => {
                let all = self.d.sub(0, CARRY_FLAG);
                self.write_truncated(AL, all)?;
            }

            Operation::Add => self.add()?,
            Operation::Subtract => {
                let difference = self.compare_operands()?;
                self.write(first, difference)?;
            }
            Operation::Compare => _ = self.compare_operands()?,
            Operation::And => self.logic_into_first(Op::And)?,
            Operation::Or => self.logic_into_first(Op::Or)?,
            Operation::Xor => self.logic_into_first(Op::Xor)?,
            Operation::Test => _ = self.logic(Op::And)?,
            Operation::Increment => self.count(Op::Add)?,
            Operation::Decrement => self.count(Op::Sub)?,
            Operation::AddWithCarry => self.with_carry(Op::Add)?,
            Operation::SubtractWithBorrow => self.with_carry(Op::Sub)?,
            Operation::Negate => {
                let (zero, value) = (self.d.constant(0), self.read(first)?);
                let negated = self.subtract(zero, value);
                self.write(first, negated)?;
            }
            Operation::Not => {
                let value = self.read(first)?;
                let inverted = self.d.xor(value, width.mask());
                self.write(first, inverted)?;
            }
            Operation::Multiply(sign) => self.multiply(sign)?,
            Operation::MultiplyInto => self.multiply_into()?,
            Operation::Divide(sign) => self.divide(sign)?,
            Operation::Shift(shift) => self.shift(shift)?,
            Operation::BitTest(change) => self.bit_test(change)?,
            Operation::Decimal(adjustment) => self.adjust_decimal(adjustment)?,

            Operation::Push => {
                let value = self.read(first)?;
                self.push(width, [value])?;
            }
            Operation::Pop => {
                let [value] = self.pop(width)?;
                self.write_truncated(first, value)?;
            }
            Operation::PushAll => self.push_all()?,
            Operation::PopAll => self.pop_all()?,
            Operation::PushFlags => {
                let value = flags::read(self.d);
                self.push(width, [value])?;
            }
            Operation::PopFlags => {
                self.trap_if_interrupt_waits()?;
                let [value] = self.pop(width)?;
                flags::write(self.d, value)?;
            }
            Operation::Native(Native::Enter { level: 0 }) => self.enter()?,
            Operation::Leave => self.leave()?,

            Operation::Jump => self.d.jump(instruction.immediate),
            Operation::JumpIf(condition) => {
                let holds = flags::holds(self.d, condition);
                self.d.branch(holds, instruction.immediate);
            }
            Operation::Loop(while_zero) => self.count_down(while_zero),
            Operation::JumpIndirect => {
                let target = self.near_target()?;
                self.d.jump(target);
            }
            Operation::JumpFarIndirect => {
                let target = self.far_target()?;
                self.d.jump(target);
            }
            Operation::JumpIfCountZero => self.jump_if_count_is_zero(),
            Operation::Call => {
                let target = self.d.constant(instruction.immediate);
                self.call(target)?;
            }
            Operation::CallIndirect => {
                let target = self.near_target()?;
                self.call(target)?;
            }
            Operation::CallFar => {
                let target = self.d.constant(instruction.immediate);
                self.call_far(target)?;
            }
            Operation::CallFarIndirect => {
                let target = self.far_target()?;
                self.call_far(target)?;
            }
            Operation::Return => self.return_near()?,
            Operation::ReturnFar => self.return_far()?,
            Operation::OuterReturn { is_far } => self.return_outer(is_far)?,
            Operation::Interrupt => {
                self.interrupt(instruction.immediate as u8, instruction.next)?
            }
            Operation::InterruptReturn => {
                self.trap_if_interrupt_waits()?;
                self.return_from_interrupt()?;
            }

            Operation::SetCarry(on) => self.d.set(CARRY_FLAG, u32::from(on)),
            Operation::FlipCarry => {
                let flipped = self.d.xor(CARRY_FLAG, 1);
                self.d.set(CARRY_FLAG, flipped);
            }
            Operation::SetDirection(on) => self.d.set(DIRECTION_FLAG, u32::from(on)),
            Operation::SetInterrupts(false) => self.set_interrupts(false),
            Operation::SetInterrupts(true) => {
                self.trap_if_interrupt_waits()?;
                self.set_interrupts(true);
            }
            Operation::LoadFlags => {
                let value = flags::read(self.d);
                self.write_truncated(AH, value)?;
            }
            Operation::StoreFlags => {
                let value = self.read(AH)?;
                flags::change(self.d, 1 << SIGN | 1 << ZERO | 1 << AUXILIARY | 1 << PARITY, value);
                let carry = self.d.bit(value, flags::CARRY);
                self.d.set(CARRY_FLAG, carry);
            }

            Operation::String(operation) if instruction.repeat == Repeat::Once => {
                self.string(operation)?
            }
            Operation::String(operation) if D::LOOPS && operation.compares() => {
                self.compare_and_repeat(operation)?;
            }
            Operation::String(operation) => {
                let count = self.register(instruction.address.width, CX);
                self.block(operation, count)?;
            }
            Operation::Input => {
                let port = self.read(second)?;
                let value = self.read_port(width, port)?;
                self.write(first, value)?;
            }
            Operation::Output => {
                let (port, value) = (self.read(first)?, self.read(second)?);
                self.write_port(self.width_of(second), port, value)?;
            }
            Operation::Coprocessor => x87::execute(self)?,
            Operation::Nothing => {}
            Operation::Halt => return Err(Trap::Service(HALT_SERVICE)),
            Operation::Service => return Err(Trap::Service(instruction.immediate)),
            Operation::Invalid => return Err(Trap::Exception(exception::INVALID_OPCODE)),
            Operation::Native(_) => return Err(Trap::Native),
        }
        Ok(())
    }

    /// A port with nothing behind it reads as all ones.
    #[inline(always)]
    pub fn read_port(&mut self, width: Width, port: D::Value) -> Flow<D::Value> {
        match self.d.input(width, port) {
            Err(Trap::Load(..)) => Ok(self.d.constant(width.mask())),
            other => other,
        }
    }

    /// A port need not have anything behind it.
    #[inline(always)]
    pub fn write_port(&mut self, width: Width, port: D::Value, value: D::Value) -> Flow {
        match self.d.output(width, port, value) {
            Err(Trap::Store(..)) => Ok(()),
            other => other,
        }
    }

    /// For whatever may set IF.
    #[inline(always)]
    fn trap_if_interrupt_waits(&mut self) -> Flow {
        let waits = self.d.get(INTERRUPT_WAITS);
        self.d.trap_if(waits, Trap::Native)
    }

    #[inline(always)]
    fn set_interrupts(&mut self, on: bool) {
        let others = self.d.and(SYSTEM_FLAGS, !(1 << INTERRUPT));
        let value = self.d.or(others, u32::from(on) << INTERRUPT);
        self.d.set(SYSTEM_FLAGS, value);
    }
}

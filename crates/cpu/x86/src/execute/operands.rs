//! Finding, reading and writing operands.

use asmlab_machine::{Domain, Flow, Register, Trap, Width};

use super::{AL, Step};
use crate::exception;
use crate::instruction::Operand;
use crate::registers::{AX, upper_half};

impl<D: Domain> Step<'_, D> {
    #[inline(always)]
    pub(super) fn effective_address(&mut self) -> D::Value {
        let address = &self.instruction.address;
        if address.width == Width::W16 {
            let registers = self.d.add(address.base, address.index);
            let sum = self.d.add(registers, self.displacement);
            return self.d.truncate(Width::W16, sum);
        }
        let (base, index) =
            (self.register(Width::W32, address.base), self.register(Width::W32, address.index));
        let scaled = self.d.shl(index, u32::from(address.scale_shift));
        let registers = self.d.add(base, scaled);
        self.d.add(registers, self.displacement)
    }

    /// Makes the memory operand the one at `offset`.
    #[inline(always)]
    pub(super) fn point_at(&mut self, offset: D::Value) -> Flow {
        self.offset = self.within_segment(self.instruction.address.width, offset)?;
        Ok(())
    }

    /// A 16-bit offset wraps round, but a 32-bit one must not pass the segment's end.
    #[inline(always)]
    pub(super) fn within_segment(&mut self, width: Width, offset: D::Value) -> Flow<D::Value> {
        if width == Width::W32 {
            let beyond = self.d.less(0xffff, offset);
            self.d.trap_if(beyond, Trap::Exception(exception::SEGMENT_LIMIT))?;
        }
        Ok(self.d.truncate(Width::W16, offset))
    }

    /// The bus address of `offset` in the memory operand's segment.
    #[inline(always)]
    pub fn in_data_segment(&mut self, offset: D::Value) -> D::Value {
        let address = &self.instruction.address;
        let linear = self.in_segment(address.segment, offset);
        self.d.add(linear, u32::from(address.fixed_segment) << 4)
    }

    #[inline(always)]
    pub fn in_segment(&mut self, segment: Register, offset: D::Value) -> D::Value {
        let base = self.d.shl(segment, 4);
        self.d.add(offset, base)
    }

    /// The bus address of one byte of a long memory operand.
    #[inline(always)]
    pub fn byte_of_operand(&mut self, index: u32) -> D::Value {
        let offset = self.d.add(self.offset, index);
        let wrapped = self.d.truncate(Width::W16, offset);
        self.in_data_segment(wrapped)
    }

    /// The memory operand, and the value that follows it.
    pub fn read_pair(&mut self, second_width: Width) -> Flow<(D::Value, D::Value)> {
        let width = self.instruction.width;
        let first = self.read(Operand::Memory(width))?;
        let after = self.d.add(self.offset, width.bytes());
        self.point_at(after)?;
        Ok((first, self.read(Operand::Memory(second_width))?))
    }

    #[inline(always)]
    pub fn read(&mut self, operand: Operand) -> Flow<D::Value> {
        Ok(match operand {
            Operand::Word(register) => self.d.get(register),
            Operand::Immediate => self.immediate,
            Operand::Memory(width) => {
                let address = self.in_data_segment(self.offset);
                self.d.load(width, address)?
            }
            Operand::Byte(register, position) => {
                let shifted = self.d.shr(register, u32::from(position));
                self.d.truncate(Width::W8, shifted)
            }
            Operand::Dword(register) => self.register(Width::W32, register),
        })
    }

    #[inline(always)]
    pub fn read_signed(&mut self, operand: Operand) -> Flow<D::Value> {
        let value = self.read(operand)?;
        Ok(self.d.sign_extend(self.width_of(operand), value))
    }

    /// `value` must fit the operand.
    #[inline(always)]
    pub fn write(&mut self, operand: Operand, value: D::Value) -> Flow {
        match operand {
            Operand::Word(register) => self.d.set(register, value),
            Operand::Memory(width) => {
                let address = self.in_data_segment(self.offset);
                self.d.store(width, address, value)?;
            }
            Operand::Byte(register, position) => {
                let (kept, placed) = (
                    self.d.and(register, 0xff00 >> position),
                    self.d.shl(value, u32::from(position)),
                );
                let merged = self.d.or(kept, placed);
                self.d.set(register, merged);
            }
            Operand::Dword(register) => self.set_register(Width::W32, register, value),
            Operand::Immediate => return Err(Trap::Exception(exception::INVALID_OPCODE)),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn write_truncated(&mut self, operand: Operand, value: D::Value) -> Flow {
        let value = self.d.truncate(self.width_of(operand), value);
        self.write(operand, value)
    }

    #[inline(always)]
    pub fn width_of(&self, operand: Operand) -> Width {
        match operand {
            Operand::Byte(..) => Width::W8,
            Operand::Word(_) => Width::W16,
            Operand::Dword(_) => Width::W32,
            Operand::Memory(width) => width,
            Operand::Immediate => self.instruction.width,
        }
    }

    /// AL, AX or EAX, by the instruction's width.
    #[inline(always)]
    pub fn accumulator(&self) -> Operand {
        match self.instruction.width {
            Width::W8 => AL,
            Width::W16 => Operand::Word(AX),
            Width::W32 => Operand::Dword(AX),
        }
    }

    /// A register at 16 or 32 bits.
    #[inline(always)]
    pub fn register(&mut self, width: Width, register: Register) -> D::Value {
        if width != Width::W32 {
            return self.d.get(register);
        }
        let upper = self.d.shl(upper_half(register), 16);
        self.d.or(upper, register)
    }

    /// Sets a register, at 16 or 32 bits, to as much of `value` as fits.
    #[inline(always)]
    pub fn set_register(&mut self, width: Width, register: Register, value: D::Value) {
        let lower = self.d.truncate(Width::W16, value);
        self.d.set(register, lower);
        if width == Width::W32 {
            let upper = self.d.shr(value, 16);
            self.d.set(upper_half(register), upper);
        }
    }
}

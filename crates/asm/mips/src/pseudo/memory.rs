//! Expansions that take an address in any of its forms.

use asmlab_cpu_mips::Operation::{self, *};
use asmlab_cpu_mips::{Field, MemoryLayout};

use super::{AT, ZERO};
use crate::code::{Code, Part};
use crate::instruction::fitting;
use crate::operand::{Operand, Shape, Value};

#[derive(Clone, Copy)]
pub enum Access {
    Plain(Operation),
    Float(Operation),
    /// Two words, in a register and the next.
    Pair(Operation),
    /// The instructions for its high and low ends.
    UnalignedWord(Operation, Operation),
    /// The load for its high byte.
    LoadUnalignedHalf(Operation),
    StoreUnalignedHalf,
}

#[derive(Clone, Copy)]
pub enum Address<'a> {
    Base(u32),
    /// With a base or without.
    Offset(&'a Value, Option<u32>),
}

impl Address<'_> {
    pub fn of(operand: &Operand) -> Option<Address<'_>> {
        match &operand.shape {
            Shape::Value(value) => Some(Address::Offset(value, None)),
            Shape::Memory(Some(value), base) => Some(Address::Offset(value, Some((*base).into()))),
            Shape::Memory(None, base) => Some(Address::Base((*base).into())),
            _ => None,
        }
    }
}

fn small(field: Field, value: &Value) -> Option<u32> {
    fitting(field, value.constant()?)
}

impl Code {
    pub(super) fn load_address(&mut self, to: u32, address: Address) {
        match address {
            Address::Offset(value, base) if self.is_short(value) => {
                self.put_with(Addi, &[to, base.unwrap_or(ZERO)], Part::Low, value);
            }
            Address::Base(base) => self.put(Addi, &[to, base, 0]),
            Address::Offset(value, None) => match value.constant() {
                Some(number) => self.load_immediate(to, number),
                None => self.load_long(to, value),
            },
            Address::Offset(value, Some(base)) => {
                match small(Field::Unsigned, value) {
                    Some(offset) => self.put(Ori, &[AT, ZERO, offset]),
                    None => self.load_long(AT, value),
                }
                self.put(Add, &[to, base, AT]);
            }
        }
    }

    pub(super) fn access(&mut self, access: Access, register: u32, address: Address) {
        match access {
            Access::Plain(operation) => self.whole(operation, register, address, true),
            Access::Float(operation) => self.whole(operation, register, address, false),
            Access::Pair(operation) => {
                self.piece(operation, register, address, 0);
                self.piece(operation, register + 1, address, 4);
            }
            Access::UnalignedWord(high, low) => {
                self.piece(high, register, address, 3);
                self.piece(low, register, address, 0);
            }
            Access::LoadUnalignedHalf(high) => {
                self.piece(high, register, address, 1);
                self.piece(Lbu, AT, address, 0);
                self.put(Sll, &[register, register, 8]);
                self.put(Or, &[register, register, AT]);
            }
            Access::StoreUnalignedHalf => {
                self.piece(Sb, register, address, 0);
                self.rotate(false, register, register, 8);
                self.piece(Sb, register, address, 1);
                self.rotate(true, register, register, 8);
            }
        }
    }

    /// An access that is one instruction, after any that work out the address.
    fn whole(&mut self, operation: Operation, register: u32, address: Address, may_use_ori: bool) {
        let Address::Offset(value, base) = address else {
            return self.piece(operation, register, address, 0);
        };
        match (small(Field::Signed, value), small(Field::Unsigned, value)) {
            _ if self.is_short(value) => {
                self.put_with(operation, &[register, 0, base.unwrap_or(ZERO)], Part::Low, value);
            }
            (Some(offset), _) if base.is_none() => self.put(operation, &[register, offset, ZERO]),
            (None, Some(offset)) if may_use_ori => {
                self.put(Ori, &[AT, ZERO, offset]);
                self.add_base(base);
                self.put(operation, &[register, 0, AT]);
            }
            _ => self.far(operation, register, value, base),
        }
    }

    /// One of several accesses, `distance` bytes on from the address.
    fn piece(&mut self, operation: Operation, register: u32, address: Address, distance: u32) {
        match address {
            Address::Base(base) => self.put(operation, &[register, distance, base]),
            Address::Offset(value, base) => match (small(Field::Signed, value), base) {
                (Some(offset), Some(base)) if distance == 0 => {
                    self.put(operation, &[register, offset, base]);
                }
                _ => self.far(operation, register, &value.plus(distance as i32), base),
            },
        }
    }

    /// In a compact layout, a label's address fits in an instruction.
    fn is_short(&self, value: &Value) -> bool {
        self.configuration.layout != MemoryLayout::Default
            && value.label.is_some()
            && value.number == 0
    }

    fn far(&mut self, operation: Operation, register: u32, value: &Value, base: Option<u32>) {
        self.put_with(Lui, &[AT], Part::HighForSignedLow, value);
        self.add_base(base);
        self.put_with(operation, &[register, 0, AT], Part::Low, value);
    }

    fn add_base(&mut self, base: Option<u32>) {
        if let Some(base) = base {
            self.put(Addu, &[AT, AT, base]);
        }
    }
}

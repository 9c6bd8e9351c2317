//! Expansions that load constants and calculate.

use asmlab_cpu_mips::Field;
use asmlab_cpu_mips::Operation::{self, *};

use super::{AT, Relation, ZERO};
use crate::code::{Code, Part};
use crate::instruction::fitting;
use crate::operand::Value;

/// How a constant reaches an instruction. One that does not fit goes the long way.
#[derive(Clone, Copy)]
pub enum Constant {
    /// In the field of this instruction.
    Signed(Operation),
    Unsigned(Operation),
    /// Through `$at`, in one instruction.
    Shortest,
    /// Through `$at`, in two.
    Long,
}

#[derive(Clone, Copy)]
pub enum Compound {
    MultiplyUnsigned,
    MultiplyChecked,
    MultiplyUnsignedChecked,
    /// The division, and the move that fetches the half of its result that is wanted.
    Divide(Operation, Operation),
    SetEqual,
    SetNotEqual,
    Set(Relation),
}

impl Code {
    /// Two instructions, whatever the value.
    pub(super) fn load_long(&mut self, to: u32, value: &Value) {
        self.put_with(Lui, &[AT], Part::High, value);
        self.put_with(Ori, &[to, AT], Part::Low, value);
    }

    pub(super) fn load_immediate(&mut self, to: u32, number: i32) {
        match (fitting(Field::Signed, number), fitting(Field::Unsigned, number)) {
            (Some(small), _) => self.put(Addiu, &[to, ZERO, small]),
            (_, Some(small)) => self.put(Ori, &[to, ZERO, small]),
            _ => self.load_long(to, &Value::of(number)),
        }
    }

    pub(super) fn constant_in_at(&mut self, number: i32) {
        match fitting(Field::Signed, number) {
            Some(small) => self.put(Addi, &[AT, ZERO, small]),
            None => self.load_long(AT, &Value::of(number)),
        }
    }

    pub(super) fn load_real(&mut self, double: bool, to: u32, real: f64) {
        let bits = if double { real.to_bits() } else { (real as f32).to_bits().into() };
        for word in 0..=u32::from(double) {
            self.load_immediate(AT, (bits >> (32 * word)) as i32);
            self.put(Mtc1, &[AT, to + word]);
        }
    }

    pub(super) fn with_constant(
        &mut self,
        operation: Operation,
        how: Constant,
        to: u32,
        from: u32,
        number: i32,
    ) {
        match (how, fitting(Field::Signed, number), fitting(Field::Unsigned, number)) {
            (Constant::Signed(direct), Some(small), _)
            | (Constant::Unsigned(direct), _, Some(small)) => {
                return self.put(direct, &[to, from, small]);
            }
            (Constant::Shortest, ..) => self.constant_in_at(number),
            _ => self.load_long(AT, &Value::of(number)),
        }
        self.put(operation, &[to, from, AT]);
    }

    /// Only a divisor in a register is checked.
    pub(super) fn guard_divisor(&mut self, compound: Compound, divisor: u32) {
        if let Compound::Divide(..) = compound {
            self.break_unless(Bne, divisor, ZERO);
        }
    }

    pub(super) fn compound(&mut self, compound: Compound, to: u32, a: u32, b: u32) {
        match compound {
            Compound::MultiplyUnsigned => {
                self.put(Multu, &[a, b]);
                self.put(Mflo, &[to]);
            }
            Compound::MultiplyChecked => {
                self.put(Mult, &[a, b]);
                self.put(Mfhi, &[AT]);
                self.put(Mflo, &[to]);
                self.put(Sra, &[to, to, 31]);
                self.break_unless(Beq, AT, to);
                self.put(Mflo, &[to]);
            }
            Compound::MultiplyUnsignedChecked => {
                self.put(Multu, &[a, b]);
                self.put(Mfhi, &[AT]);
                self.break_unless(Beq, AT, ZERO);
                self.put(Mflo, &[to]);
            }
            Compound::Divide(divide, fetch) => {
                self.put(divide, &[a, b]);
                self.put(fetch, &[to]);
            }
            Compound::SetEqual => {
                self.put(Subu, &[to, a, b]);
                self.put(Ori, &[AT, ZERO, 1]);
                self.put(Sltu, &[to, to, AT]);
            }
            Compound::SetNotEqual => {
                self.put(Subu, &[to, a, b]);
                self.put(Sltu, &[to, ZERO, to]);
            }
            Compound::Set(relation) => {
                self.compare(relation, to, a, b);
                if relation.negated {
                    self.put(Ori, &[AT, ZERO, 1]);
                    self.put(Subu, &[to, AT, to]);
                }
            }
        }
    }

    fn break_unless(&mut self, branch: Operation, a: u32, b: u32) {
        let has_slot = self.configuration.delayed_branches;
        self.put(branch, &[a, b, 1 + u32::from(has_slot)]);
        if has_slot {
            self.put(Nop, &[]);
        }
        self.put(Break, &[]);
    }

    pub(super) fn absolute(&mut self, to: u32, from: u32) {
        self.put(Sra, &[AT, from, 31]);
        self.put(Xor, &[to, AT, from]);
        self.put(Subu, &[to, to, AT]);
    }

    pub(super) fn rotate(&mut self, left: bool, to: u32, from: u32, count: u32) {
        let (forward, back) = if left { (Sll, Srl) } else { (Srl, Sll) };
        self.put(back, &[AT, from, 32 - count]);
        self.put(forward, &[to, from, count]);
        self.put(Or, &[to, to, AT]);
    }

    pub(super) fn rotate_by_register(&mut self, left: bool, to: u32, from: u32, count: u32) {
        let (forward, back) = if left { (Sllv, Srlv) } else { (Srlv, Sllv) };
        self.put(Subu, &[AT, ZERO, count]);
        self.put(back, &[AT, from, AT]);
        self.put(forward, &[to, from, count]);
        self.put(Or, &[to, to, AT]);
    }
}

//! Expansions that branch on an order between two values.

use asmlab_cpu_mips::Operation::{self, *};
use asmlab_cpu_mips::{Field, Simulator};

use super::{AT, ZERO};
use crate::code::{Code, Part};
use crate::instruction::fitting;
use crate::operand::Value;

/// An order, in terms of "less than": `a >= b` is not `a < b`, and `a > b` is `b < a`.
#[derive(Clone, Copy)]
pub struct Relation {
    /// `Slt` or `Sltu`.
    pub less: Operation,
    pub swapped: bool,
    pub negated: bool,
}

impl Relation {
    pub const fn unsigned(self) -> Relation {
        Relation { less: Sltu, ..self }
    }
}

impl Code {
    /// Leaves the negating to the caller.
    pub(super) fn compare(&mut self, relation: Relation, to: u32, a: u32, b: u32) {
        self.put(relation.less, &if relation.swapped { [to, b, a] } else { [to, a, b] });
    }

    pub(super) fn branch_on_registers(&mut self, relation: Relation, a: u32, b: u32, to: &Value) {
        self.compare(relation, AT, a, b);
        self.branch_on_at(!relation.negated, to);
    }

    pub(super) fn branch_on_constant(&mut self, relation: Relation, a: u32, b: i32, to: &Value) {
        let Relation { less, swapped, negated } = relation;
        match fitting(Field::Signed, b) {
            Some(small) if !swapped => {
                self.put(if less == Slt { Slti } else { Sltiu }, &[AT, a, small]);
                self.branch_on_at(!negated, to);
            }
            // `a <= b` as `a - 1 < b`, which overflows for the least integer. SPIM's does not.
            Some(small) if negated && less == Slt && self.simulator == Simulator::Mars => {
                self.put(Addi, &[AT, a, u32::MAX]);
                self.put(Slti, &[AT, AT, small]);
                self.branch_on_at(true, to);
            }
            // `a <= b` as `a < b + 1`. MARS does this even to the largest integer, wrongly.
            None if swapped && less == Slt && b < i32::MAX => {
                self.load_long(AT, &Value::of(b + 1));
                self.put(Slt, &[AT, a, AT]);
                self.branch_on_at(negated, to);
            }
            _ => {
                self.constant_in_at(b);
                self.branch_on_registers(relation, a, AT, to);
            }
        }
    }

    fn branch_on_at(&mut self, if_set: bool, to: &Value) {
        self.put_with(if if_set { Bne } else { Beq }, &[AT, ZERO], Part::Branch, to);
    }
}

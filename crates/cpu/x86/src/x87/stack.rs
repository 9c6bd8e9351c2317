//! The coprocessor's eight registers, its control word and its status word.

use asmlab_machine::{Core, Domain};
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Category, Float, FloatConvert, Round, Status, StatusAnd};

use super::Real;
use crate::registers::{X87_CONTROL, X87_FULL, X87_STATUS, x87_cells};

pub const C0: u32 = 1 << 8;
pub const C1: u32 = 1 << 9;
pub const C2: u32 = 1 << 10;
pub const C3: u32 = 1 << 14;
pub const CONDITIONS: &[(&str, u32)] = &[("C3", 14), ("C2", 10), ("C1", 9), ("C0", 8)];

/// Their flags in the status word, and their masks in the control word.
pub const EXCEPTIONS: u32 = 0x3f;
const INVALID: u32 = 0x01;
const EXCEPTION_FLAGS: [(Status, u32); 5] = [
    (Status::INVALID_OP, INVALID),
    (Status::DIV_BY_ZERO, 0x04),
    (Status::OVERFLOW, 0x08),
    (Status::UNDERFLOW, 0x10),
    (Status::INEXACT, 0x20),
];
const STACK_FAULT: u32 = 0x40;
const TOP_POSITION: u32 = 11;
const FIRST_CONTROL_WORD: u32 = 0x37f;
const EMPTY_TAG: u32 = 3;

pub struct Stack {
    registers: [u128; 8],
    /// A bit for each of `registers` that is not empty.
    full: u32,
    pub control: u32,
    pub status: u32,
}

/// Kept as its difference from the first, so that cells of zero are a fresh coprocessor.
pub fn control_word(core: &Core) -> u32 {
    core.register(X87_CONTROL) ^ FIRST_CONTROL_WORD
}

pub fn set_control_word(core: &mut Core, word: u32) {
    const MEANINGFUL: u32 = 0x1f3f;
    core.put(X87_CONTROL, (word ^ FIRST_CONTROL_WORD) & MEANINGFUL);
}

/// ST(`index`) as an IEEE single. An empty register is a NaN.
pub fn read_single(core: &Core, index: usize) -> u32 {
    let single: Single = Stack::load(core).get(index).convert(&mut false).value;
    single.to_bits() as u32
}

pub fn write_single(core: &mut Core, index: usize, bits: u32) {
    let mut stack = Stack::load(core);
    stack.set(index, Single::from_bits(bits.into()).convert(&mut false).value);
    stack.store(core);
}

impl Stack {
    pub fn load(core: &Core) -> Stack {
        let join = |bits, cell| bits << 32 | u128::from(core.register(cell));
        Stack {
            registers: std::array::from_fn(|slot| x87_cells(slot).into_iter().rev().fold(0, join)),
            full: core.register(X87_FULL),
            control: control_word(core),
            status: core.register(X87_STATUS),
        }
    }

    pub fn store(&self, core: &mut Core) {
        for (slot, bits) in self.registers.into_iter().enumerate() {
            for (part, cell) in x87_cells(slot).into_iter().enumerate() {
                core.put(cell, (bits >> (32 * part)) as u32);
            }
        }
        core.put(X87_FULL, self.full);
        core.put(X87_STATUS, self.status);
        set_control_word(core, self.control);
    }

    pub fn initialise(&mut self) {
        (self.full, self.control, self.status) = (0, FIRST_CONTROL_WORD, 0);
    }

    pub fn get(&mut self, index: usize) -> Real {
        if self.is_full(index) {
            return Real::from_bits(*self.bits(index));
        }
        self.status = self.status & !C1 | INVALID | STACK_FAULT;
        indefinite()
    }

    pub fn set(&mut self, index: usize, value: Real) {
        *self.bits(index) = value.to_bits();
        self.full |= 1 << self.slot(index);
    }

    /// A NaN among the operands is passed on, and any other becomes the standard one.
    pub fn set_result<const N: usize>(
        &mut self,
        index: usize,
        result: StatusAnd<Real>,
        operands: [Real; N],
    ) {
        let nans = operands.into_iter().filter(|operand| operand.is_nan());
        let result = match nans.max_by_key(|nan| nan.abs().to_bits()) {
            Some(nan) => nan + Real::ZERO,
            None if result.value.is_nan() => Status::INVALID_OP.and(indefinite()),
            None => result,
        };
        let value = self.note(result);
        self.set(index, value);
    }

    pub fn push(&mut self, value: Real) {
        self.turn(7);
        if self.is_full(0) {
            self.status |= C1 | INVALID | STACK_FAULT;
            return self.set(0, indefinite());
        }
        self.set(0, value);
    }

    pub fn pop(&mut self) {
        self.free(0);
        self.turn(1);
    }

    pub fn free(&mut self, index: usize) {
        self.full &= !(1 << self.slot(index));
    }

    /// Makes ST(`index`) the top.
    pub fn turn(&mut self, index: usize) {
        self.status =
            self.status & !(7 << TOP_POSITION) | (self.slot(index) as u32) << TOP_POSITION;
    }

    pub fn bits(&mut self, index: usize) -> &mut u128 {
        &mut self.registers[self.slot(index)]
    }

    /// Records a result's exceptions.
    pub fn note<T>(&mut self, result: StatusAnd<T>) -> T {
        let raised = EXCEPTION_FLAGS.iter().filter(|(status, _)| result.status.contains(*status));
        self.status = raised.fold(self.status, |status, (_, flag)| status | flag);
        result.value
    }

    pub fn clear_exceptions(&mut self) {
        self.status &= 0x7f00;
    }

    pub fn set_conditions(&mut self, which: u32, conditions: u32) {
        self.status = self.status & !which | conditions;
    }

    pub fn examine(&mut self) {
        let value = Real::from_bits(*self.bits(0));
        let class = match value.category() {
            _ if !self.is_full(0) => C3 | C0,
            Category::NaN => C0,
            Category::Infinity => C2 | C0,
            Category::Zero => C3,
            Category::Normal if value.is_denormal() => C3 | C2,
            Category::Normal => C2,
        };
        self.set_conditions(C0 | C1 | C2 | C3, class | if value.is_negative() { C1 } else { 0 });
    }

    pub fn tags(&self) -> u32 {
        let tag = |slot: usize| match Real::from_bits(self.registers[slot]) {
            _ if self.full >> slot & 1 == 0 => EMPTY_TAG,
            value if value.is_normal() => 0,
            value if value.is_zero() => 1,
            _ => 2,
        };
        (0..8).map(|slot| tag(slot) << (2 * slot)).sum()
    }

    pub fn set_tags(&mut self, tags: u32) {
        self.full = (0..8).map(|slot| u32::from(tags >> (2 * slot) & 3 != EMPTY_TAG) << slot).sum();
    }

    pub fn rounding(&self) -> Round {
        use Round::*;
        [NearestTiesToEven, TowardNegative, TowardPositive, TowardZero]
            [self.control as usize >> 10 & 3]
    }

    /// Does an operation with the rounding and the precision that the control word asks for.
    pub fn to_precision(&self, operation: impl Fn(Round) -> StatusAnd<Real>) -> StatusAnd<Real> {
        let round = self.rounding();
        let full = operation(round);
        let narrow = match self.control >> 8 & 3 {
            0 if full.value.is_normal() => narrow::<Single>,
            2 if full.value.is_normal() => narrow::<Double>,
            _ => return full,
        };
        // A last bit that stands for all the lost ones keeps this from rounding twice.
        let cut = operation(Round::TowardZero);
        let lost = u128::from(cut.status.contains(Status::INEXACT));
        narrow(Real::from_bits(cut.value.to_bits() | lost), round)
    }

    fn slot(&self, index: usize) -> usize {
        ((self.status >> TOP_POSITION) as usize + index) % 8
    }

    fn is_full(&self, index: usize) -> bool {
        self.full >> self.slot(index) & 1 != 0
    }
}

/// What an invalid operation gives.
fn indefinite() -> Real {
    -Real::NAN
}

/// Rounds to as many digits as `T` has, whatever the exponent.
fn narrow<T: FloatConvert<Real>>(value: Real, round: Round) -> StatusAnd<Real>
where
    Real: FloatConvert<T>,
{
    let mut exponent = 0;
    let fraction: StatusAnd<T> = value.frexp(&mut exponent).convert_r(round, &mut false);
    fraction.map(|fraction| fraction.convert(&mut false).value.scalbn(exponent))
}

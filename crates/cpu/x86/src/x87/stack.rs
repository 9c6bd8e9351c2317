//! The coprocessor's eight registers, its control word and its status word.
//!
//! Registers are kept in the order of the stack, so a push moves them all. That costs compiled code
//! nothing, and it need not know where the top is.

use asmlab_machine::{Cells, Domain};
use iced_x86::MemorySize::Float32;
use rustc_apfloat::{Category, Float, Round, Status, StatusAnd};

use super::{INDEFINITE, Real, formats};
use crate::registers::{X87_CONDITIONS, X87_CONTROL, X87_EXCEPTIONS, X87_TOP, x87_cells};

pub const C0: u32 = 1 << 8;
pub const C1: u32 = 1 << 9;
pub const C2: u32 = 1 << 10;
pub const C3: u32 = 1 << 14;
pub const ALL_CONDITIONS: u32 = C0 | C1 | C2 | C3;
pub const CONDITIONS: &[(&str, u32)] = &[("C3", 14), ("C2", 10), ("C1", 9), ("C0", 8)];

/// A register's *head* is its biased exponent, with these marks.
pub const NEGATIVE: u32 = 1 << 31;
pub const FULL: u32 = 1 << 20;
/// It is full, and holds zero or a normal number.
pub const PLAIN: u32 = 1 << 21;
const EXPONENT: u32 = 0x7fff;

/// Their flags in the status word, and their masks in the control word.
pub const EXCEPTIONS: u32 = 0x3f;
const INVALID: u32 = 0x01;
const INEXACT: u32 = 0x20;
const EXCEPTION_FLAGS: [(Status, u32); 5] = [
    (Status::INVALID_OP, INVALID),
    (Status::DIV_BY_ZERO, 0x04),
    (Status::OVERFLOW, 0x08),
    (Status::UNDERFLOW, 0x10),
    (Status::INEXACT, INEXACT),
];
const STACK_FAULT: u32 = 0x40;
const TOP_POSITION: u32 = 11;
const FIRST_CONTROL_WORD: u32 = 0x37f;
/// Of rounding, in the control word. Zero is to the nearest.
pub const DIRECTION: u32 = 0xc00;
const EMPTY_TAG: u32 = 3;
const MEANINGFUL_CONTROL: u32 = 0x1f3f;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rounding {
    pub direction: Round,
    pub digit_count: u32,
}

impl Rounding {
    pub const USUAL: Rounding = Rounding { direction: Round::NearestTiesToEven, digit_count: 64 };
}

/// A register's cells.
pub type Number<D> = [<D as Domain>::Value; 3];

/// The cells of a register that is full.
#[inline(always)]
pub fn from_bits<D: Domain>(d: &mut D, bits: u128) -> Number<D> {
    let parts = [0, 32, 64].map(|position| d.constant((bits >> position) as u32));
    from_extended(d, parts)
}

/// Likewise, from the three parts of its 80 bits.
#[inline(always)]
pub fn from_extended<D: Domain>(d: &mut D, [low, high, top]: Number<D>) -> Number<D> {
    let (exponent, digits) = (d.and(top, EXPONENT), d.or(low, high));
    let (is_finite, is_zero) = (d.less(exponent, EXPONENT), d.not(digits));
    let has_first_digit = d.bit(high, 31);
    let is_normal = d.and(is_finite, has_first_digit);
    let is_plain = d.select(exponent, is_normal, is_zero);
    let (marks, is_negative) = (d.select(is_plain, FULL | PLAIN, FULL), d.bit(top, 15));
    let sign = d.shl(is_negative, NEGATIVE.ilog2());
    let head = d.or(marks, sign);
    [low, high, d.or(head, exponent)]
}

#[inline(always)]
pub fn to_extended<D: Domain>(d: &mut D, [low, high, head]: Number<D>) -> Number<D> {
    let (exponent, is_negative) = (d.and(head, EXPONENT), d.bit(head, NEGATIVE.ilog2()));
    let sign = d.shl(is_negative, 15);
    [low, high, d.or(sign, exponent)]
}

#[inline(always)]
pub fn get<D: Domain>(d: &mut D, index: usize) -> Number<D> {
    let [low, high, head] = x87_cells(index);
    [d.get(low), d.get(high), d.get(head)]
}

#[inline(always)]
pub fn put<D: Domain>(d: &mut D, index: usize, number: Number<D>) {
    let [low, high, head] = x87_cells(index);
    d.put(low, number[0]);
    d.put(high, number[1]);
    d.put(head, number[2]);
}

/// Makes ST(`INDEX`) the top.
#[inline(always)]
pub fn turn<const INDEX: usize, D: Domain>(d: &mut D) {
    let mut numbers = [get(d, 0); 8];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number = get(d, index + INDEX);
    }
    for (index, &number) in numbers.iter().enumerate() {
        put(d, index, number);
    }
    let top = d.add(X87_TOP, INDEX as u32);
    let top = d.and(top, 7);
    d.put(X87_TOP, top);
}

#[inline(always)]
pub fn free<D: Domain>(d: &mut D, index: usize) {
    let [.., head] = x87_cells(index);
    let empty = d.and(head, !(FULL | PLAIN));
    d.put(head, empty);
}

#[inline(always)]
pub fn pop<D: Domain>(d: &mut D, count: u32) {
    for _ in 0..count {
        free(d, 0);
        turn::<1, D>(d);
    }
}

/// All of starting afresh but for turning the registers.
#[inline(always)]
pub fn clear<D: Domain>(d: &mut D) {
    (0..8).for_each(|index| free(d, index));
    [X87_CONDITIONS, X87_EXCEPTIONS, X87_CONTROL].into_iter().for_each(|cell| d.set(cell, 0));
}

/// Kept as its difference from the first, so that cells of zero are a fresh coprocessor.
#[inline(always)]
pub fn control_word<D: Domain>(d: &mut D) -> D::Value {
    d.xor(X87_CONTROL, FIRST_CONTROL_WORD)
}

#[inline(always)]
pub fn set_control_word<D: Domain>(d: &mut D, word: D::Value) {
    let difference = d.xor(word, FIRST_CONTROL_WORD);
    let meaningful = d.and(difference, MEANINGFUL_CONTROL);
    d.put(X87_CONTROL, meaningful);
}

#[inline(always)]
pub fn status_word<D: Domain>(d: &mut D) -> D::Value {
    let (top, others) = (d.shl(X87_TOP, TOP_POSITION), d.or(X87_CONDITIONS, X87_EXCEPTIONS));
    d.or(top, others)
}

#[inline(always)]
pub fn set_conditions<D: Domain>(d: &mut D, which: u32, conditions: D::Value) {
    let kept = d.and(X87_CONDITIONS, ALL_CONDITIONS & !which);
    let all = d.or(kept, conditions);
    d.put(X87_CONDITIONS, all);
}

/// The same in plain Rust, where values are the 80 bits of a register and mistakes are answered.
pub struct Stack<'a>(pub &'a mut Cells);

impl Stack<'_> {
    pub fn initialise(&mut self) {
        self.set_status_word(0);
        clear(self.0);
    }

    pub fn set_status_word(&mut self, word: u32) {
        while self.0.get(X87_TOP) != word >> TOP_POSITION & 7 {
            turn::<1, _>(self.0);
        }
        self.0.put(X87_CONDITIONS, word & ALL_CONDITIONS);
        self.0.put(X87_EXCEPTIONS, word & !(ALL_CONDITIONS | 7 << TOP_POSITION));
    }

    pub fn get(&mut self, index: usize) -> u128 {
        if self.is_full(index) {
            return self.bits(index);
        }
        self.fault(0);
        INDEFINITE
    }

    pub fn set(&mut self, index: usize, value: u128) {
        let number = from_bits(self.0, value);
        put(self.0, index, number);
    }

    pub fn push(&mut self, value: u128) {
        turn::<7, _>(self.0);
        if self.is_full(0) {
            self.fault(C1);
            return self.set(0, INDEFINITE);
        }
        self.set(0, value);
    }

    fn fault(&mut self, c1: u32) {
        self.set_conditions(C1, c1);
        self.0[X87_EXCEPTIONS.index()] |= INVALID | STACK_FAULT;
    }

    /// Whether or not the register is empty.
    pub fn bits(&mut self, index: usize) -> u128 {
        let number = get(self.0, index);
        let [low, high, top] = to_extended(self.0, number).map(u128::from);
        top << 64 | high << 32 | low
    }

    /// As an IEEE single. An empty register is a NaN.
    pub fn single(&mut self, index: usize) -> u32 {
        let value = Real::from_bits(self.get(index));
        formats::encode(Float32, value, Round::NearestTiesToEven).value as u32
    }

    pub fn set_single(&mut self, index: usize, bits: u32) {
        self.set(index, formats::decode(Float32, bits.into()).value.to_bits());
    }

    /// Records a result's exceptions.
    #[inline(always)]
    pub fn note<T>(&mut self, result: StatusAnd<T>) -> T {
        let raised = EXCEPTION_FLAGS.iter().filter(|(status, _)| result.status.contains(*status));
        self.0[X87_EXCEPTIONS.index()] |= raised.fold(0, |all, (_, flag)| all | flag);
        result.value
    }

    /// Nearly always so, and then a result that can only be inexact need not be noted.
    #[inline(always)]
    pub fn has_been_inexact(&self) -> bool {
        self.0[X87_EXCEPTIONS.index()] & INEXACT != 0
    }

    pub fn clear_exceptions(&mut self) {
        self.0.put(X87_EXCEPTIONS, 0);
    }

    pub fn set_conditions(&mut self, which: u32, conditions: u32) {
        set_conditions(self.0, which, conditions);
    }

    pub fn examine(&mut self) {
        let value = Real::from_bits(self.bits(0));
        let class = match value.category() {
            _ if !self.is_full(0) => C3 | C0,
            Category::NaN => C0,
            Category::Infinity => C2 | C0,
            Category::Zero => C3,
            Category::Normal if value.is_denormal() => C3 | C2,
            Category::Normal => C2,
        };
        self.set_conditions(ALL_CONDITIONS, class | if value.is_negative() { C1 } else { 0 });
    }

    pub fn tags(&mut self) -> u32 {
        let tag = |index: usize| {
            let tag = match Real::from_bits(self.bits(index)) {
                _ if !self.is_full(index) => EMPTY_TAG,
                value if value.is_normal() => 0,
                value if value.is_zero() => 1,
                _ => 2,
            };
            tag << self.tag_position(index)
        };
        (0..8).map(tag).sum()
    }

    /// Sets a register, and empties it if the tag word says to.
    pub fn restore(&mut self, index: usize, bits: u128, tags: u32) {
        self.set(index, bits);
        if tags >> self.tag_position(index) & 3 == EMPTY_TAG {
            free(self.0, index);
        }
    }

    #[inline(always)]
    pub fn rounds_as_usual(&mut self) -> bool {
        const ROUNDING: u32 = 0xf00;
        control_word(self.0) & ROUNDING == FIRST_CONTROL_WORD & ROUNDING
    }

    #[inline(always)]
    pub fn rounding(&mut self) -> Rounding {
        use Round::*;
        const DIRECTIONS: [Round; 4] =
            [NearestTiesToEven, TowardNegative, TowardPositive, TowardZero];
        const DIGIT_COUNTS: [u32; 4] = [24, 64, 53, 64];
        let control = control_word(self.0) as usize;
        Rounding {
            direction: DIRECTIONS[control >> 10 & 3],
            digit_count: DIGIT_COUNTS[control >> 8 & 3],
        }
    }

    /// The tag word goes by the registers' fixed numbers.
    fn tag_position(&self, index: usize) -> usize {
        (self.0[X87_TOP.index()] as usize + index) % 8 * 2
    }

    fn is_full(&mut self, index: usize) -> bool {
        get(self.0, index)[2] & FULL != 0
    }
}

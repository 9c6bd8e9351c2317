//! What the coprocessor does with its own registers and an operand, whatever the numbers are.

use std::cmp::Ordering;

use asmlab_machine::Cells;
use iced_x86::{MemorySize, Mnemonic};
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::stack::{self, ALL_CONDITIONS, C0, C1, C2, C3, Rounding, Stack};
use super::{INDEFINITE, ONE, Order, Real, SIGN, formats, functions};

/// One instruction being carried out.
pub struct Unit<'a> {
    stack: Stack<'a>,
    order: Order,
    /// The bits that come from memory, or that go to it.
    operand: u128,
}

impl<'a> Unit<'a> {
    pub fn new(cells: &'a mut Cells, order: Order, operand: u128) -> Unit<'a> {
        Unit { stack: Stack(cells), order, operand }
    }

    /// All but the popping. Returns the operand.
    pub fn execute(mut self) -> u128 {
        use Mnemonic::*;
        let (mnemonic, round) = (self.order.mnemonic(), self.stack.rounding().direction);
        match mnemonic {
            Fld => {
                self.stack.set_conditions(C1, 0);
                let value = self.source_bits();
                self.stack.push(value);
            }
            Fst => self.store(round),
            Fisttp => self.store(Round::TowardZero),
            Fldz => self.stack.push(0),
            Fld1 => self.stack.push(ONE),
            Fldpi | Fldl2t | Fldl2e | Fldlg2 | Fldln2 => {
                self.stack.push(functions::constant(mnemonic, round).to_bits());
            }
            Fxch => {
                let (top, other) = (self.stack.get(0), self.stack.get(self.order.second()));
                self.stack.set(0, other);
                self.stack.set(self.order.second(), top);
            }

            Fadd => self.arithmetic(Real::add_r),
            Fsub => self.arithmetic(Real::sub_r),
            Fsubr => self.arithmetic(|a, b, round| b.sub_r(a, round)),
            Fmul => self.arithmetic(Real::mul_r),
            Fdiv => self.arithmetic(Real::div_r),
            Fdivr => self.arithmetic(|a, b, round| b.div_r(a, round)),
            Fsqrt => {
                let rounding = self.stack.rounding();
                self.unary(|value| {
                    to_precision(|round| functions::square_root(value, round), rounding)
                });
            }
            Fchs | Fabs => {
                let value = self.stack.get(0);
                self.stack.set(0, if mnemonic == Fchs { value ^ SIGN } else { value & !SIGN });
            }
            Frndint => self.unary(|value| value.round_to_integral(round)),
            Fscale => self.binary(0, |value, power| functions::scale(value, power, round)),
            Fprem | Fprem1 => self.remainder(mnemonic == Fprem1),
            Fxtract => {
                let value = self.real(0);
                self.unary(functions::exponent);
                self.stack.push(value.frexp(&mut 0).scalbn(1).to_bits());
            }

            F2xm1 => self.unary(functions::power_of_two_less_one),
            Fyl2x => self.binary(1, |x, y| functions::times(y, functions::log2(x), round)),
            Fyl2xp1 => {
                self.binary(1, |x, y| functions::times(y, functions::log2_of_successor(x), round));
            }
            Fpatan => self.binary(1, functions::arc_tangent),
            Fsin | Fcos | Fsincos | Fptan => self.trigonometry(mnemonic),

            Fcom | Fucom | Ftst => {
                let other = if mnemonic == Ftst { Real::ZERO } else { self.source() };
                let conditions = self.compare(other, mnemonic == Fucom);
                self.stack.set_conditions(ALL_CONDITIONS, conditions);
            }
            Fxam => self.stack.examine(),

            Fninit => self.stack.initialise(),
            Fnclex => self.stack.clear_exceptions(),
            Fincstp => stack::turn::<1, _>(self.stack.0),
            Fdecstp => stack::turn::<7, _>(self.stack.0),
            Ffree => stack::free(self.stack.0, self.order.second()),
            // FNOP, and the controls of older coprocessors.
            _ => {}
        }
        self.operand
    }

    fn real(&mut self, index: usize) -> Real {
        Real::from_bits(self.stack.get(index))
    }

    pub fn source(&mut self) -> Real {
        Real::from_bits(self.source_bits())
    }

    /// All 80 bits are moved as they are, even those that make no number.
    fn source_bits(&mut self) -> u128 {
        match self.order.format() {
            MemorySize::Unknown => self.stack.get(self.order.second()),
            MemorySize::Float80 => self.operand,
            format => self.stack.note(formats::decode(format, self.operand)).to_bits(),
        }
    }

    fn store(&mut self, round: Round) {
        let bits = self.stack.get(0);
        match self.order.format() {
            MemorySize::Unknown => self.stack.set(self.order.second(), bits),
            MemorySize::Float80 => self.operand = bits,
            format => {
                let encoded = formats::encode(format, Real::from_bits(bits), round);
                self.operand = self.stack.note(encoded);
            }
        }
    }

    /// A NaN among the operands is passed on, and any other becomes the standard one.
    fn set_result<const N: usize>(
        &mut self,
        index: usize,
        result: StatusAnd<Real>,
        operands: [Real; N],
    ) {
        let nans = operands.into_iter().filter(|operand| operand.is_nan());
        let result = match nans.max_by_key(|nan| nan.abs().to_bits()) {
            Some(nan) => (nan + Real::ZERO).map(Real::to_bits),
            None if result.value.is_nan() => Status::INVALID_OP.and(INDEFINITE),
            None => result.map(Real::to_bits),
        };
        let value = self.stack.note(result);
        self.stack.set(index, value);
    }

    fn arithmetic(&mut self, operation: fn(Real, Real, Round) -> StatusAnd<Real>) {
        let (a, b) = (self.real(self.order.first()), self.source());
        let result = to_precision(|round| operation(a, b, round), self.stack.rounding());
        self.set_result(self.order.first(), result, [a, b]);
    }

    fn unary(&mut self, function: impl Fn(Real) -> StatusAnd<Real>) {
        let value = self.real(0);
        self.set_result(0, function(value), [value]);
    }

    /// `function` takes ST(0) and ST(1).
    fn binary(&mut self, into: usize, function: impl Fn(Real, Real) -> StatusAnd<Real>) {
        let (top, next) = (self.real(0), self.real(1));
        self.set_result(into, function(top, next), [top, next]);
    }

    /// A real coprocessor may need several goes at this, but programs loop until it is done.
    fn remainder(&mut self, to_nearest: bool) {
        let (dividend, divisor) = (self.real(0), self.real(1));
        let (remainder, quotient) = functions::remainder(dividend, divisor, to_nearest);
        self.set_result(0, remainder, [dividend, divisor]);
        self.stack.set_conditions(ALL_CONDITIONS, conditions_for_quotient(quotient));
    }

    fn trigonometry(&mut self, mnemonic: Mnemonic) {
        let angle = self.real(0);
        let is_too_large = angle.is_finite_non_zero() && angle.ilogb() >= 63;
        self.stack.set_conditions(C2, if is_too_large { C2 } else { 0 });
        if is_too_large {
            return;
        }
        let [sine, cosine, tangent] = functions::sine_and_cosine(angle);
        let (result, pushed) = match mnemonic {
            Mnemonic::Fsin => (sine, None),
            Mnemonic::Fcos => (cosine, None),
            Mnemonic::Fsincos => (sine, Some(cosine.to_bits())),
            _ => (tangent, Some(ONE)),
        };
        let noted =
            if angle.is_zero() { Status::OK.and(result) } else { functions::approximate(result) };
        self.set_result(0, noted, [angle]);
        if let Some(pushed) = pushed {
            let pushed = if result.is_nan() { self.stack.get(0) } else { pushed };
            self.stack.push(pushed);
        }
    }

    /// Returns the condition bits.
    pub fn compare(&mut self, other: Real, is_quiet: bool) -> u32 {
        let top = self.real(0);
        match top.partial_cmp(&other) {
            Some(order) => conditions_for(order),
            None if is_quiet && !top.is_signaling() && !other.is_signaling() => C0 | C2 | C3,
            None => self.stack.note(Status::INVALID_OP.and(C0 | C2 | C3)),
        }
    }
}

#[inline(always)]
pub fn conditions_for(order: Ordering) -> u32 {
    u32::from(order.is_lt()) * C0 + u32::from(order.is_eq()) * C3
}

pub fn conditions_for_quotient(quotient: u32) -> u32 {
    ((quotient & 1) * C1) | ((quotient >> 1 & 1) * C3) | ((quotient >> 2 & 1) * C0)
}

fn to_precision(
    operation: impl Fn(Round) -> StatusAnd<Real>,
    rounding: Rounding,
) -> StatusAnd<Real> {
    let full = operation(rounding.direction);
    let narrow = match rounding.digit_count {
        24 if full.value.is_normal() => narrow::<Single>,
        53 if full.value.is_normal() => narrow::<Double>,
        _ => return full,
    };
    // A last bit that stands for all the lost ones keeps this from rounding twice.
    let cut = operation(Round::TowardZero);
    let lost = u128::from(cut.status.contains(Status::INEXACT));
    narrow(Real::from_bits(cut.value.to_bits() | lost), rounding.direction)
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

//! Arithmetic on the numbers that programs nearly always have: zeros and normal ones. Whatever
//! gives `None` here is left to the general arithmetic, which is ten times slower.

use std::cmp::Ordering;
use std::hint::{cold_path, select_unpredictable};

use rustc_apfloat::{Round, Status, StatusAnd};

use super::stack::{FULL, NEGATIVE, PLAIN};

const TOP: u64 = 1 << 63;
const BIAS: i32 = 0x3fff;
const HEAD_OF_ZERO: u32 = FULL | PLAIN;
const HEAD_OF_ONE: u32 = HEAD_OF_ZERO + BIAS as u32;

/// As a register holds it. `digits` is zero, or has its top bit set. The head of a result may have
/// overflowed into its marks, until it is [checked](Plain::in_range).
#[derive(Clone, Copy)]
pub struct Plain {
    pub head: u32,
    pub digits: u64,
}

/// A result before rounding. `rest` follows the digits, and its last bit stands for all beyond.
#[derive(Clone, Copy)]
pub struct Exact {
    most: Plain,
    rest: u64,
}

/// An IEEE format with a hidden first digit.
#[derive(Clone, Copy)]
pub struct Short {
    bits: u32,
    digit_count: u32,
}

impl Short {
    pub const SINGLE: Short = Short { bits: 32, digit_count: 24 };
    pub const DOUBLE: Short = Short { bits: 64, digit_count: 53 };

    const fn bias(self) -> i32 {
        (1 << (self.bits - self.digit_count - 1)) - 1
    }
}

impl Plain {
    /// The top bit of `digits` is worth two to the power of `exponent`.
    #[inline(always)]
    fn new(is_negative: bool, exponent: i32, digits: u64) -> Plain {
        let head = HEAD_OF_ONE.wrapping_add_signed(exponent) | (u32::from(is_negative) * NEGATIVE);
        Plain { head, digits }
    }

    #[inline(always)]
    fn zero(is_negative: bool) -> Plain {
        Plain::new(is_negative, -BIAS, 0)
    }

    #[inline(always)]
    fn is_negative(self) -> bool {
        self.head & NEGATIVE != 0
    }

    #[inline(always)]
    pub fn exponent(self) -> i32 {
        (self.head & !NEGATIVE) as i32 - HEAD_OF_ONE as i32
    }

    /// Orders numbers by their distance from zero.
    #[inline(always)]
    fn size(self) -> u128 {
        u128::from(self.head as u16) << 64 | u128::from(self.digits)
    }

    #[inline(always)]
    pub fn from_register(head: u32, digits: u64) -> Option<Plain> {
        (head & PLAIN != 0).then_some(Plain { head, digits })
    }

    #[inline(always)]
    pub fn in_range(self) -> Option<Plain> {
        self.biased(BIAS).map(|_| self)
    }

    #[inline(always)]
    fn biased(self, bias: i32) -> Option<u32> {
        // The least is left out, since a result that rounds up to it may have underflowed.
        if (2 - bias..=bias).contains(&self.exponent()) {
            return Some((self.exponent() + bias) as u32);
        }
        cold_path();
        (self.digits == 0).then_some(0)
    }

    #[inline(always)]
    pub fn from_short(format: Short, bits: u64) -> Option<Plain> {
        let (is_negative, unsigned) =
            (bits >> (format.bits - 1) & 1 != 0, bits << (65 - format.bits));
        let exponent_bits = format.bits - format.digit_count;
        let exponent = (unsigned >> (64 - exponent_bits)) as i32 - format.bias();
        if exponent > -format.bias() && exponent <= format.bias() {
            Some(Plain::new(is_negative, exponent, unsigned << (exponent_bits - 1) | TOP))
        } else {
            cold_path();
            (unsigned == 0).then(|| Plain::zero(is_negative))
        }
    }

    #[inline(always)]
    pub fn to_short(self, format: Short, round: Round) -> Option<StatusAnd<u64>> {
        let StatusAnd { status, value } =
            Exact { most: self, rest: 0 }.round(format.digit_count, round);
        let sign = u64::from(value.is_negative()) << (format.bits - 1);
        let exponent = u64::from(value.biased(format.bias())?) << (format.digit_count - 1);
        Some(status.and(sign | exponent | value.digits << 1 >> (65 - format.digit_count)))
    }

    #[inline(always)]
    pub fn from_double(number: f64) -> Option<Plain> {
        Plain::from_short(Short::DOUBLE, number.to_bits())
    }

    #[inline(always)]
    pub fn to_double(self) -> Option<f64> {
        Some(f64::from_bits(self.to_short(Short::DOUBLE, Round::NearestTiesToEven)?.value))
    }

    #[inline(always)]
    pub fn from_integer(number: i64) -> Plain {
        let Some(exponent) = number.unsigned_abs().checked_ilog2() else {
            return Plain::zero(false);
        };
        Plain::new(number < 0, exponent as i32, number.unsigned_abs() << (63 - exponent))
    }

    /// If it is well within 64 bits.
    #[inline(always)]
    pub fn to_integer(self, round: Round) -> Option<StatusAnd<i64>> {
        let shift = (self.exponent() < 62).then_some((63 - self.exponent()) as u32)?;
        let (whole, fraction) = shifted_right(self.digits, shift);
        let size = round_off(whole, fraction, self.is_negative(), round);
        Some(size.map(|size| if self.is_negative() { -(size as i64) } else { size as i64 }))
    }

    #[inline(always)]
    pub fn compare(self, other: Plain) -> Ordering {
        let signed =
            |n: Plain| if n.is_negative() { -(n.size() as i128) } else { n.size() as i128 };
        signed(self).cmp(&signed(other))
    }

    #[inline(always)]
    pub fn negated(self) -> Plain {
        Plain { head: self.head ^ NEGATIVE, ..self }
    }

    #[inline(always)]
    pub fn sum(self, other: Plain, round: Round) -> Exact {
        let (large, small) =
            select_unpredictable(self.size() < other.size(), (other, self), (self, other));
        let distance = large.head.wrapping_sub(small.head);
        let (moved, lost) = shifted_right(small.digits, distance & !NEGATIVE);
        if distance & NEGATIVE == 0 {
            let (sum, has_carried) = large.digits.overflowing_add(moved);
            let halved = (TOP | sum >> 1, sum << 63 | u64::from(lost != 0));
            let (digits, rest) = select_unpredictable(has_carried, halved, (sum, lost));
            return Exact::new(large.head + u32::from(has_carried), digits, rest);
        }
        let (high, low) = (large.digits - moved - u64::from(lost != 0), lost.wrapping_neg());
        if high == 0 {
            cold_path();
            // All that can be left is the last digit of a number half the size.
            let zero = Plain::zero(round == Round::TowardNegative);
            return Exact::new(if low == 0 { zero.head } else { large.head - 64 }, low, 0);
        }
        let shift = high.leading_zeros();
        Exact::new(large.head - shift, high << shift | low >> 1 >> (63 - shift), low << shift)
    }

    #[inline(always)]
    pub fn product(self, other: Plain) -> Exact {
        let digits = u128::from(self.digits) * u128::from(other.digits);
        let has_carried = digits >> 127 != 0;
        let digits = digits + select_unpredictable(has_carried, 0, digits);
        // Adding the signs gives that of the product.
        let head = self.head.wrapping_add(other.head - HEAD_OF_ZERO) - BIAS as u32;
        Exact::new(head + u32::from(has_carried), (digits >> 64) as u64, digits as u64)
    }

    #[inline(always)]
    pub fn quotient(self, divisor: Plain) -> Option<Exact> {
        let is_less = self.digits < divisor.digits;
        let dividend = u128::from(self.digits) << (63 + u32::from(is_less));
        let digits = dividend.checked_div(divisor.digits.into())? as u64;
        let remainder = (dividend as u64).wrapping_sub(digits.wrapping_mul(divisor.digits));
        let head = (self.head + HEAD_OF_ONE - u32::from(is_less)).wrapping_sub(divisor.head);
        // A quotient is never exactly half way.
        let is_over_half = remainder > divisor.digits - remainder;
        Some(Exact::new(head, digits, u64::from(is_over_half) << 63 | u64::from(remainder != 0)))
    }

    /// With the quotient, if that is within 64 bits.
    pub fn remainder(self, divisor: Plain) -> Option<(Plain, u64)> {
        if self.size() < divisor.size() {
            return Some((self, 0));
        }
        let shift = Some(self.exponent() - divisor.exponent()).filter(|&shift| shift < 64)?;
        let dividend = u128::from(self.digits) << shift;
        let quotient = dividend.checked_div(divisor.digits.into())? as u64;
        let left = (dividend as u64).wrapping_sub(quotient.wrapping_mul(divisor.digits));
        let remainder = match left.leading_zeros() {
            64 => Plain::zero(self.is_negative()),
            zeros => {
                Plain::new(self.is_negative(), divisor.exponent() - zeros as i32, left << zeros)
            }
        };
        Some((remainder.in_range()?, quotient))
    }

    pub fn scaled(self, power: Plain) -> Option<Plain> {
        let power = i16::try_from(power.to_integer(Round::TowardZero)?.value).ok()?;
        let head = self.head.wrapping_add_signed(power.into());
        if self.digits == 0 { Some(self) } else { Plain { head, ..self }.in_range() }
    }

    #[inline(always)]
    pub fn square_root(self) -> Option<Exact> {
        if self.is_negative() || self.digits == 0 {
            return (self.digits == 0).then_some(Exact { most: self, rest: 0 });
        }
        // A double gives 53 digits, and one step of Newton's method 11 more and 16 after the point.
        let odd = self.exponent() as u64 & 1;
        let head = (Short::DOUBLE.bias() as u64 + odd) << 52;
        let rough = f64::from_bits(head | self.digits << 1 >> 12).sqrt();
        let first = rough.to_bits() << 11 | TOP;
        let square = (first >> 11).wrapping_mul(first >> 11);
        let left = (self.digits << (41 + odd)).wrapping_sub(square) as i64;
        let step = nearest_whole(left as f64 * (1.0 / (1 << 26) as f64 / rough));
        // It is too near a whole or a half to tell which side it is on.
        if step & 0x7fff == 0 && left != 0 {
            return None;
        }
        let most = Plain::new(false, self.exponent() >> 1, first.wrapping_add_signed(step >> 16));
        Some(Exact { most, rest: (step as u64) << 48 })
    }
}

impl Exact {
    #[inline(always)]
    fn new(head: u32, digits: u64, rest: u64) -> Exact {
        Exact { most: Plain { head, digits }, rest }
    }

    #[inline(always)]
    pub fn round(self, digit_count: u32, round: Round) -> StatusAnd<Plain> {
        let (Exact { most, rest }, spare) = (self, 64 - digit_count);
        let rest =
            if spare == 0 { rest } else { most.digits << digit_count | u64::from(rest != 0) };
        let rounded = round_off(most.digits >> spare, rest, most.is_negative(), round);
        rounded.map(|digits| match digits << spare {
            0 => {
                cold_path();
                let carried = Plain { head: most.head + 1, digits: TOP };
                if most.digits == 0 { Plain::zero(most.is_negative()) } else { carried }
            }
            digits => Plain { digits, ..most },
        })
    }
}

/// For a small number. Adding leaves it in the last digits, which is quicker than a cast.
#[inline(always)]
fn nearest_whole(number: f64) -> i64 {
    (number + (3u64 << 51) as f64).to_bits() as i32 as i64
}

/// The whole part, and 64 bits after the point, of which the last stands for any that are lost.
#[inline(always)]
fn shifted_right(digits: u64, shift: u32) -> (u64, u64) {
    if shift < 64 {
        return (digits >> shift, digits << 1 << (63 - shift));
    }
    cold_path();
    let kept = digits.checked_shr(shift - 64).unwrap_or(0);
    (0, kept | u64::from(kept.wrapping_shl(shift - 64) != digits))
}

#[inline(always)]
fn round_off(whole: u64, fraction: u64, is_negative: bool, round: Round) -> StatusAnd<u64> {
    let is_up = if round == Round::NearestTiesToEven {
        fraction | whole & 1 > TOP
    } else {
        let outwards = if is_negative { Round::TowardNegative } else { Round::TowardPositive };
        fraction != 0 && round == outwards
    };
    if fraction == 0 { Status::OK } else { Status::INEXACT }.and(whole.wrapping_add(is_up.into()))
}

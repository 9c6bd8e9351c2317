//! What the coprocessor computes beyond the four operations. Logarithms, powers and trigonometry
//! have a double's precision.

use std::f64::consts::{LN_2, LOG2_E};

use iced_x86::Mnemonic;
use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::Real;

/// Scaling any number by more than this overflows or underflows.
const LARGEST_SCALE: i128 = 1 << 16;

pub fn whole(number: i32) -> Real {
    Real::from_i128(number.into()).value
}

pub fn constant(mnemonic: Mnemonic, round: Round) -> Real {
    // Four bits more than fit, for rounding.
    let (digits, exponent) = match mnemonic {
        Mnemonic::Fldpi => (0xc_90fd_aa22_168c_234c, 1),
        Mnemonic::Fldl2t => (0xd_49a7_84bc_d1b8_afe4, 1),
        Mnemonic::Fldl2e => (0xb_8aa3_b295_c17f_0bbb, 0),
        Mnemonic::Fldlg2 => (0x9_a209_a84f_bcff_7988, -2),
        _ => (0xb_1721_7f7d_1cf7_9abc, -1),
    };
    Real::from_u128_r(digits | 1, round).value.scalbn(exponent - 67)
}

pub fn square_root(value: Real, round: Round) -> StatusAnd<Real> {
    if value < Real::ZERO || !value.is_finite_non_zero() {
        return Status::OK.and(if value < Real::ZERO { Real::NAN } else { value });
    }
    // As a whole number of 127 or 128 bits, times an even power of two.
    let shift = (127 - value.ilogb()) & !1;
    let square = value.scalbn(shift).to_u128(128).value;
    let root = square.isqrt();
    let rest = square - root * root;
    let digits = root << 2 | u128::from(rest > root) << 1 | u128::from(rest != 0);
    Real::from_u128_r(digits, round).map(|root| root.scalbn(-2 - shift / 2))
}

pub fn scale(value: Real, power: Real, round: Round) -> StatusAnd<Real> {
    if power.is_infinite() {
        return value * if power.is_negative() { Real::ZERO } else { power };
    }
    let power = power.to_i128(128).value.clamp(-LARGEST_SCALE, LARGEST_SCALE);
    let scaled = value.scalbn_r(power as i32, round);
    let status = match scaled.scalbn(-power as i32) == value {
        true => Status::OK,
        false if power > 0 => Status::OVERFLOW | Status::INEXACT,
        false => Status::UNDERFLOW | Status::INEXACT,
    };
    status.and(scaled)
}

/// Also returns the lowest three bits of the quotient.
pub fn remainder(dividend: Real, divisor: Real, to_nearest: bool) -> (StatusAnd<Real>, u32) {
    let cut = dividend.c_fmod(divisor);
    let remainder = if to_nearest { dividend.ieee_rem(divisor) } else { cut };
    let last_multiples = (dividend.c_fmod(divisor.scalbn(3)).value - cut.value).value;
    let quotient = (last_multiples / divisor).value.abs();
    let quotient = quotient.to_u128_r(32, Round::NearestTiesToEven, &mut false).value as u32;
    let is_rounded_up = remainder.value.is_finite() && remainder.value != cut.value;
    (Status::OK.and(remainder.value), quotient.wrapping_add(is_rounded_up.into()))
}

pub fn exponent(value: Real) -> StatusAnd<Real> {
    match value {
        _ if value.is_zero() => Status::DIV_BY_ZERO.and(-Real::INFINITY),
        _ if value.is_finite() => Status::OK.and(whole(value.ilogb())),
        _ => Status::OK.and(value.abs()),
    }
}

pub fn power_of_two_less_one(power: Real) -> StatusAnd<Real> {
    approximate(from_double(double_power_of_two_less_one(to_double(power))))
}

pub fn double_power_of_two_less_one(power: f64) -> f64 {
    // The first is exact at whole numbers, and the second keeps its digits near zero.
    if power.abs() > 0.5 { libm::exp2(power) - 1.0 } else { libm::expm1(power * LN_2) }
}

pub fn log2(value: Real) -> StatusAnd<Real> {
    if value.is_zero() {
        return Status::DIV_BY_ZERO.and(-Real::INFINITY);
    }
    let exponent = if value.is_finite() { value.ilogb() } else { 0 };
    if is_near_one(exponent) {
        return log2_of_successor((value - whole(1)).value);
    }
    let fraction = from_double(libm::log2(to_double(value.scalbn(-exponent))));
    approximate((whole(exponent) + fraction).value)
}

/// There a logarithm is small, and would lose its digits.
pub fn is_near_one(exponent: i32) -> bool {
    matches!(exponent, -1 | 0)
}

pub fn log2_of_successor(value: Real) -> StatusAnd<Real> {
    approximate(from_double(double_log2_of_successor(to_double(value))))
}

pub fn double_log2_of_successor(value: f64) -> f64 {
    libm::log1p(value) * LOG2_E
}

pub fn times(factor: Real, other: StatusAnd<Real>, round: Round) -> StatusAnd<Real> {
    let product = factor.mul_r(other.value, round);
    (product.status | other.status).and(product.value)
}

pub fn arc_tangent(x: Real, y: Real) -> StatusAnd<Real> {
    // Only their ratio matters, and a double has less range.
    let larger = x.abs().max(y.abs());
    let shift = if larger.is_finite_non_zero() { -larger.ilogb() } else { 0 };
    approximate(from_double(libm::atan2(to_double(y.scalbn(shift)), to_double(x.scalbn(shift)))))
}

/// With the tangent last.
pub fn sine_and_cosine(angle: Real) -> [Real; 3] {
    let most = to_double(angle);
    let rest = to_double((angle - from_double(most)).value);
    let [sine, cosine] = double_sine_and_cosine(most, rest);
    if angle.is_zero() {
        [angle, whole(1), angle]
    } else {
        [sine, cosine, sine / cosine].map(from_double)
    }
}

/// The angle is taken in two parts, so that the sine of FLDPI's number is as small as it should be.
#[inline]
pub fn double_sine_and_cosine(most: f64, rest: f64) -> [f64; 2] {
    let (sine, cosine) = libm::sincos(most);
    let (rest_sine, rest_cosine) = if rest.abs() < 1e-9 { (rest, 1.0) } else { libm::sincos(rest) };
    [sine * rest_cosine + cosine * rest_sine, cosine * rest_cosine - sine * rest_sine]
}

pub fn approximate(value: Real) -> StatusAnd<Real> {
    if value.is_finite_non_zero() { Status::INEXACT } else { Status::OK }.and(value)
}

fn to_double(value: Real) -> f64 {
    let double: Double = value.convert(&mut false).value;
    f64::from_bits(double.to_bits() as u64)
}

fn from_double(value: f64) -> Real {
    Double::from_bits(value.to_bits().into()).convert(&mut false).value
}

//! Numbers as they are kept in memory, when that is not as the registers keep them.

use iced_x86::MemorySize;
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::{INDEFINITE, Real, SIGN};

const DECIMAL_DIGITS: u32 = 18;

pub fn decode(format: MemorySize, bits: u128) -> StatusAnd<Real> {
    match format {
        MemorySize::Float32 => Single::from_bits(bits).convert(&mut false),
        MemorySize::Float64 => Double::from_bits(bits).convert(&mut false),
        MemorySize::Bcd => {
            let digits = (0..DECIMAL_DIGITS).rev().map(|place| bits >> (4 * place) & 0xf);
            let magnitude = Real::from_u128(digits.fold(0, |number, digit| number * 10 + digit));
            magnitude.map(|value| if bits & SIGN == 0 { value } else { -value })
        }
        integer => {
            let unused = 128 - 8 * integer.size();
            Real::from_i128((bits << unused) as i128 >> unused)
        }
    }
}

pub fn encode(format: MemorySize, value: Real, round: Round) -> StatusAnd<u128> {
    let whole = value.to_i128_r(128, round, &mut false);
    let fits = |range: std::ops::Range<i128>| value.is_finite() && range.contains(&whole.value);
    match format {
        MemorySize::Float32 => value.convert_r(round, &mut false).map(Single::to_bits),
        MemorySize::Float64 => value.convert_r(round, &mut false).map(Double::to_bits),
        MemorySize::Bcd => {
            let limit = 10i128.pow(DECIMAL_DIGITS);
            if !fits(1 - limit..limit) {
                return Status::INVALID_OP.and(INDEFINITE);
            }
            let digit =
                |place| (whole.value.unsigned_abs() / 10u128.pow(place) % 10) << (4 * place);
            let sign = if value.is_negative() { SIGN } else { 0 };
            whole.status.and((0..DECIMAL_DIGITS).map(digit).sum::<u128>() | sign)
        }
        integer => {
            let limit = 1 << (8 * integer.size() - 1);
            if fits(-limit..limit) { whole } else { Status::INVALID_OP.and(limit) }
                .map(|number| number as u128)
        }
    }
}

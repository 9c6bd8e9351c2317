//! Loads and stores, in either byte order.

use asmlab_machine::Width::{W8, W32};
use asmlab_machine::{Domain, Flow, Op, Operand, Width};

use super::{General, merge, write};
use crate::registers::BYTE_FLIP;
use crate::{Exception, Instruction};

#[inline(always)]
fn address<D: Domain>(d: &mut D, i: &Instruction, width: Width) -> D::Value {
    let address = d.add(General(i.rs), i.immediate);
    if width == W32 {
        return address;
    }
    let flip = d.and(BYTE_FLIP, 4 - width.bytes());
    d.xor(address, flip)
}

#[inline(always)]
pub(super) fn load<D: Domain>(d: &mut D, i: &Instruction, width: Width) -> Flow<D::Value> {
    let address = address(d, i, width);
    d.load(width, address)
}

#[inline(always)]
pub(super) fn load_unsigned<D: Domain>(d: &mut D, i: &Instruction, width: Width) -> Flow {
    let value = load(d, i, width)?;
    write(d, General(i.rt), value);
    Ok(())
}

#[inline(always)]
pub(super) fn load_signed<D: Domain>(d: &mut D, i: &Instruction, width: Width) -> Flow {
    let value = load(d, i, width)?;
    let value = d.sign_extend(width, value);
    write(d, General(i.rt), value);
    Ok(())
}

#[inline(always)]
pub(super) fn store<D: Domain>(
    d: &mut D,
    i: &Instruction,
    width: Width,
    value: impl Operand<D>,
) -> Flow {
    let (address, value) = (address(d, i, width), value.value(d));
    d.store(width, address, value)
}

/// `lwl` and `lwr`: part of the word around an address replaces one end of a register.
#[inline(always)]
pub(super) fn load_part<D: Domain>(d: &mut D, i: &Instruction, shift: Op, mirror: u32) -> Flow {
    let (address, count) = word_around(d, i, mirror);
    let word = d.load(W32, address)?;
    let merged = shift_over(d, General(i.rt), shift, word, count);
    write(d, General(i.rt), merged);
    Ok(())
}

#[inline(always)]
pub(super) fn store_part<D: Domain>(d: &mut D, i: &Instruction, shift: Op, mirror: u32) -> Flow {
    let (address, count) = word_around(d, i, mirror);
    let word = d.load(W32, address)?;
    let merged = shift_over(d, word, shift, General(i.rt), count);
    d.store(W32, address, merged)
}

/// The word that holds the addressed byte, and that byte's distance in bits from the word's low
/// end, or with a `mirror` of 24, from its high end.
#[inline(always)]
fn word_around<D: Domain>(d: &mut D, i: &Instruction, mirror: u32) -> (D::Value, D::Value) {
    let address = address(d, i, W8);
    let byte = d.and(address, 3);
    let bits = d.shl(byte, 3);
    (d.and(address, !3), d.xor(bits, mirror))
}

/// `new`, shifted, with `old` showing through where the shift left a gap.
#[inline(always)]
fn shift_over<D: Domain>(
    d: &mut D,
    old: impl Operand<D>,
    shift: Op,
    new: impl Operand<D>,
    count: D::Value,
) -> D::Value {
    let (shifted, covered) = (d.op(shift, new, count), d.op(shift, u32::MAX, count));
    merge(d, old, shifted, covered)
}

#[inline(always)]
pub(super) fn double_addresses<D: Domain>(
    d: &mut D,
    i: &Instruction,
    if_misaligned: Exception,
) -> Flow<(D::Value, D::Value)> {
    let address = address(d, i, W32);
    let misaligned = d.and(address, 7);
    d.trap_if(misaligned, if_misaligned.trap())?;
    let is_big_endian = d.get(BYTE_FLIP);
    let flip = d.select(is_big_endian, 4, 0);
    let low = d.xor(address, flip);
    Ok((low, d.xor(low, 4)))
}

//! What the busy instructions mean. Each traps, with nothing changed, on anything unusual.

use asmlab_machine::{Domain, Flow, Trap, Width};
use iced_x86::{MemorySize, Mnemonic};
use rustc_apfloat::{Float, Round};

use super::stack::{self, ALL_CONDITIONS, C1, C2, DIRECTION, FULL, NEGATIVE, Number};
use super::{ONE, Order, functions, shortcut};
use crate::execute::Step;
use crate::flags::{self, AUXILIARY, OVERFLOW, PARITY, SIGN, ZERO};
use crate::registers::{AX, CARRY_FLAG, X87_EXTRA, X87_NEW_HEAD, X87_TOP, x87_cells};

#[inline(never)]
pub(crate) fn execute<D: Domain>(step: &mut Step<D>) -> Flow {
    use Mnemonic::*;
    let order = Order(step.instruction.immediate);
    let (mnemonic, uses_memory) = (order.mnemonic(), order.format() != MemorySize::Unknown);
    let is_extended = order.format() == MemorySize::Float80;
    if order.format().size() > 8 && !is_extended {
        return Err(Trap::Native);
    }
    let form = (mnemonic, order.format());
    match mnemonic {
        Fld => {
            let number = match source(step, order)? {
                parts if is_extended => stack::from_extended(step.d, parts),
                operand if uses_memory => calculate(step.d, form, [operand; 2])?,
                register => unless_empty(step.d, register)?,
            };
            push(step.d, number)?;
            let clear = step.d.constant(0);
            stack::set_conditions(step.d, C1, clear);
        }
        Fldz | Fld1 => {
            let number = stack::from_bits(step.d, if mnemonic == Fld1 { ONE } else { 0 });
            push(step.d, number)?;
        }
        Fldpi | Fldl2t | Fldl2e | Fldlg2 | Fldln2 => {
            let control = stack::control_word(step.d);
            let is_directed = step.d.and(control, DIRECTION);
            step.d.trap_if(is_directed, Trap::Native)?;
            let nearest = functions::constant(mnemonic, Round::NearestTiesToEven);
            let number = stack::from_bits(step.d, nearest.to_bits());
            push(step.d, number)?;
        }
        Fst if is_extended => {
            let top = full_register(step.d, 0)?;
            let parts = stack::to_extended(step.d, top);
            store(step, order, parts)?;
        }
        Fst | Fisttp if uses_memory => {
            let top = stack::get(step.d, 0);
            let parts = calculate(step.d, form, [top; 2])?;
            store(step, order, parts)?;
        }
        Fst => {
            let top = full_register(step.d, 0)?;
            stack::put(step.d, order.second(), top);
        }
        Fxch => {
            let (top, other) = (full_register(step.d, 0)?, full_register(step.d, order.second())?);
            stack::put(step.d, 0, other);
            stack::put(step.d, order.second(), top);
        }
        Ffree => stack::free(step.d, order.second()),

        Fadd | Fsub | Fsubr | Fmul | Fdiv | Fdivr => {
            let operands = [stack::get(step.d, order.first()), source(step, order)?];
            let result = calculate(step.d, form, operands)?;
            stack::put(step.d, order.first(), result);
        }
        Fsqrt | Frndint | F2xm1 => {
            let top = stack::get(step.d, 0);
            let result = calculate(step.d, form, [top; 2])?;
            stack::put(step.d, 0, result);
        }
        Fsin | Fcos | Fsincos | Fptan => {
            let angle = stack::get(step.d, 0);
            let result = calculate(step.d, form, [angle; 2])?;
            let second = match mnemonic {
                Fsincos => {
                    let [low, high] = X87_EXTRA.map(|cell| step.d.get(cell));
                    Some(calculate(step.d, (Fld, MemorySize::Float64), [[low, high, high]; 2])?)
                }
                Fptan => Some(stack::from_bits(step.d, ONE)),
                _ => None,
            };
            second.map(|second| push(step.d, second)).transpose()?;
            stack::put(step.d, usize::from(second.is_some()), result);
            let clear = step.d.constant(0);
            stack::set_conditions(step.d, C2, clear);
        }
        Fpatan | Fyl2x | Fyl2xp1 | Fscale | Fprem => {
            let operands = [stack::get(step.d, 0), stack::get(step.d, 1)];
            let result = calculate(step.d, form, operands)?;
            stack::put(step.d, order.pops() as usize, result);
            if mnemonic == Fprem {
                let conditions = step.d.get(X87_EXTRA[0]);
                stack::set_conditions(step.d, ALL_CONDITIONS, conditions);
            }
        }
        Fchs | Fabs => {
            let ([low, high, head], d) = (full_register(step.d, 0)?, &mut *step.d);
            let head =
                if mnemonic == Fchs { d.xor(head, NEGATIVE) } else { d.and(head, !NEGATIVE) };
            stack::put(d, 0, [low, high, head]);
        }
        Fcom | Fucom | Ftst => {
            let other =
                if mnemonic == Ftst { stack::from_bits(step.d, 0) } else { source(step, order)? };
            let top = stack::get(step.d, 0);
            let [conditions, ..] = calculate(step.d, form, [top, other])?;
            stack::set_conditions(step.d, ALL_CONDITIONS, conditions);
        }
        Fcomi | Fucomi => {
            let operands = [stack::get(step.d, 0), source(step, order)?];
            let [conditions, ..] = calculate(step.d, (Fcom, order.format()), operands)?;
            copy_to_flags(step.d, conditions);
        }

        Fninit => {
            // Otherwise the registers would have to turn by a count that is not known.
            let top = step.d.get(X87_TOP);
            step.d.trap_if(top, Trap::Native)?;
            stack::clear(step.d);
        }
        Fldcw => {
            let [word, ..] = source(step, order)?;
            stack::set_control_word(step.d, word);
        }
        Fnstcw => {
            let word = stack::control_word(step.d);
            store(step, order, [word; 3])?;
        }
        Fnstsw => {
            let word = stack::status_word(step.d);
            if uses_memory { store(step, order, [word; 3])? } else { step.d.put(AX, word) }
        }
        _ => return Err(Trap::Native),
    }
    stack::pop(step.d, order.pops());
    Ok(())
}

#[inline(always)]
fn calculate<D: Domain>(
    d: &mut D,
    (mnemonic, format): (Mnemonic, MemorySize),
    operands: [Number<D>; 2],
) -> Flow<Number<D>> {
    let assist = shortcut::assist_for(mnemonic, format).ok_or(Trap::Native)?;
    let [low, high] = d.assist(assist, operands)?;
    let head = d.get(X87_NEW_HEAD);
    unless_empty(d, [low, high, head])
}

/// Conditions lie a byte above the flags that stand for them.
#[inline(always)]
pub(super) fn copy_to_flags<D: Domain>(d: &mut D, conditions: D::Value) {
    let values = d.shr(conditions, 8);
    flags::change(d, 1 << OVERFLOW | 1 << SIGN | 1 << ZERO | 1 << AUXILIARY | 1 << PARITY, values);
    let carry = d.bit(values, flags::CARRY);
    d.set(CARRY_FLAG, carry);
}

#[inline(always)]
fn full_register<D: Domain>(d: &mut D, index: usize) -> Flow<Number<D>> {
    let number = stack::get(d, index);
    unless_empty(d, number)
}

#[inline(always)]
fn unless_empty<D: Domain>(d: &mut D, [low, high, head]: Number<D>) -> Flow<Number<D>> {
    let full = d.and(head, FULL);
    let is_empty = d.not(full);
    d.trap_if(is_empty, Trap::Native)?;
    // So that the compiler need not test it again.
    Ok([low, high, d.or(head, FULL)])
}

#[inline(always)]
fn push<D: Domain>(d: &mut D, number: Number<D>) -> Flow {
    let [.., last_head] = x87_cells(7);
    let has_no_room = d.and(last_head, FULL);
    d.trap_if(has_no_room, Trap::Native)?;
    stack::turn::<7, D>(d);
    stack::put(d, 0, number);
    Ok(())
}

/// The second register, or the memory operand in parts of 32 bits.
#[inline(always)]
fn source<D: Domain>(step: &mut Step<D>, order: Order) -> Flow<Number<D>> {
    let size = order.format().size() as u32;
    if size == 0 {
        return Ok(stack::get(step.d, order.second()));
    }
    let mut parts = [step.d.constant(0); 3];
    for (index, part) in (0..size.div_ceil(4)).zip(&mut parts) {
        let address = step.byte_of_operand(4 * index);
        *part = step.d.load(Width::of(size - 4 * index), address)?;
    }
    Ok(parts)
}

#[inline(always)]
fn store<D: Domain>(step: &mut Step<D>, order: Order, parts: Number<D>) -> Flow {
    let size = order.format().size() as u32;
    for (index, part) in (0..size.div_ceil(4)).zip(parts) {
        let address = step.byte_of_operand(4 * index);
        step.d.store(Width::of(size - 4 * index), address, part)?;
    }
    Ok(())
}

//! What the busy instructions mean. Each traps, with nothing changed, on anything unusual.

use asmlab_machine::{Domain, Flow, Trap, Width};
use iced_x86::{MemorySize, Mnemonic};
use rustc_apfloat::{Float, Round};

use super::stack::{self, ALL_CONDITIONS, C1, C2, DIRECTION, FULL, NEGATIVE, Number};
use super::{ONE, Order, functions, shortcut};
use crate::execute::Step;
use crate::registers::{AX, X87_NEW_CONDITIONS, X87_NEW_HEAD, x87_cells};

#[inline(never)]
pub(crate) fn execute<D: Domain>(step: &mut Step<D>) -> Flow {
    use Mnemonic::*;
    let order = Order(step.instruction.immediate);
    let (mnemonic, uses_memory) = (order.mnemonic(), order.format() != MemorySize::Unknown);
    if order.format().size() > 8 {
        return Err(Trap::Native);
    }
    let form = (mnemonic, order.format());
    match mnemonic {
        Fld => {
            let number = match source(step, order)? {
                operand if uses_memory => calculate(step.d, form, [operand; 2])?,
                register => unless_empty(step.d, register)?,
            };
            push(step.d, number)?;
            let clear = step.d.constant(0);
            stack::set_conditions(step.d, C1, clear);
        }
        Fldz | Fld1 => {
            let number = constant(step.d, if mnemonic == Fld1 { ONE } else { 0 });
            push(step.d, number)?;
        }
        Fldpi | Fldl2t | Fldl2e | Fldlg2 | Fldln2 => {
            let control = stack::control_word(step.d);
            let is_directed = step.d.and(control, DIRECTION);
            step.d.trap_if(is_directed, Trap::Native)?;
            let nearest = functions::constant(mnemonic, Round::NearestTiesToEven);
            let number = constant(step.d, nearest.to_bits());
            push(step.d, number)?;
        }
        Fst if uses_memory => {
            let top = stack::get(step.d, 0);
            let [low, high, _] = calculate(step.d, form, [top; 2])?;
            store(step, order, [low, high])?;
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
        Fsin | Fcos | Fsincos => {
            let angle = [stack::get(step.d, 0); 2];
            let mut of = |function| calculate(step.d, (function, order.format()), angle);
            let result = of(if mnemonic == Fcos { Fcos } else { Fsin })?;
            if mnemonic == Fsincos {
                let cosine = of(Fcos)?;
                push(step.d, cosine)?;
            }
            stack::put(step.d, usize::from(mnemonic == Fsincos), result);
            let clear = step.d.constant(0);
            stack::set_conditions(step.d, C2, clear);
        }
        Fpatan | Fscale | Fprem => {
            let operands = [stack::get(step.d, 0), stack::get(step.d, 1)];
            let result = calculate(step.d, form, operands)?;
            stack::put(step.d, usize::from(mnemonic == Fpatan), result);
            if mnemonic == Fprem {
                let conditions = step.d.get(X87_NEW_CONDITIONS);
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
            let other = if mnemonic == Ftst { constant(step.d, 0) } else { source(step, order)? };
            let top = stack::get(step.d, 0);
            let [conditions, ..] = calculate(step.d, form, [top, other])?;
            stack::set_conditions(step.d, ALL_CONDITIONS, conditions);
        }

        Fldcw => {
            let [word, ..] = source(step, order)?;
            stack::set_control_word(step.d, word);
        }
        Fnstcw => {
            let word = stack::control_word(step.d);
            store(step, order, [word; 2])?;
        }
        Fnstsw => {
            let word = stack::status_word(step.d);
            if uses_memory { store(step, order, [word; 2])? } else { step.d.put(AX, word) }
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

#[inline(always)]
fn constant<D: Domain>(d: &mut D, bits: u128) -> Number<D> {
    stack::cells_for(bits).map(|part| d.constant(part))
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

/// The second register, or the memory operand in place of its digits.
#[inline(always)]
fn source<D: Domain>(step: &mut Step<D>, order: Order) -> Flow<Number<D>> {
    let size = order.format().size() as u32;
    if size == 0 {
        return Ok(stack::get(step.d, order.second()));
    }
    let mut parts = [step.d.constant(0); 3];
    for (index, half) in (0..size.div_ceil(4)).zip(&mut parts) {
        let address = step.byte_of_operand(4 * index);
        *half = step.d.load(Width::of(size), address)?;
    }
    Ok(parts)
}

#[inline(always)]
fn store<D: Domain>(step: &mut Step<D>, order: Order, halves: [D::Value; 2]) -> Flow {
    let size = order.format().size() as u32;
    for (index, half) in (0..size.div_ceil(4)).zip(halves) {
        let address = step.byte_of_operand(4 * index);
        step.d.store(Width::of(size), address, half)?;
    }
    Ok(())
}

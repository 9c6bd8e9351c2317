//! The floating-point coprocessor. Every exception gets its masked response: none interrupts.
//!
//! The busy instructions have a [`meaning`], which takes [`shortcut`]s. What that leaves is done
//! by [`Unit`], and this file has its dealings with the rest of the machine.

mod formats;
mod functions;
mod meaning;
mod order;
mod plain;
mod shortcut;
pub(crate) mod stack;
mod unit;

use asmlab_machine::{Core, Domain, Flow, Trap, Width};
use iced_x86::{MemorySize, Mnemonic};
use rustc_apfloat::ieee::X87DoubleExtended as Real;

pub(crate) use self::meaning::execute;
pub(crate) use self::order::Order;
use self::stack::{Stack, control_word, set_control_word, status_word};
use self::unit::Unit;
use crate::execute::Step;
use crate::{exception, flags};

const ONE: u128 = 0x3fff_8000 << 48;
const SIGN: u128 = 1 << 79;
/// What an invalid operation gives.
const INDEFINITE: u128 = 0xffff_c000 << 48;

/// Finishes an instruction whose meaning trapped.
pub(crate) fn carry_out(step: &mut Step<Core>) -> Flow {
    // It may only have lacked assists, as it does while it is checked.
    match execute(step) {
        Err(Trap::Native) => the_long_way(step),
        outcome => outcome,
    }
}

fn the_long_way(step: &mut Step<Core>) -> Flow {
    use Mnemonic::*;
    let order = Order(step.instruction.immediate);
    let (mnemonic, size) = (order.mnemonic(), order.format().size());
    // The state is seven fields, of which the last four would say where an exception happened.
    let is_wide = matches!(order.format(), MemorySize::FpuEnv28 | MemorySize::FpuState108);
    let field_size = if is_wide { 4 } else { 2 };
    match mnemonic {
        Fcmovb | Fcmovnb | Fcmove | Fcmovne | Fcmovbe | Fcmovnbe | Fcmovu | Fcmovnu => {
            move_if(step.d, order);
        }
        Fcomi | Fucomi => compare_into_flags(step.d, order),
        Fnstenv | Fnsave => save_state(step, field_size, mnemonic == Fnsave)?,
        Fldenv | Frstor => restore_state(step, field_size, mnemonic == Frstor)?,
        INVALID => return Err(Trap::Exception(exception::INVALID_OPCODE)),
        _ if order.is_store() => {
            let result = Unit::new(&mut step.d.registers, order, 0).execute();
            write(step, 0, size, result)?;
        }
        _ => {
            let operand = read(step, 0, size)?;
            Unit::new(&mut step.d.registers, order, operand).execute();
        }
    }
    stack::pop(step.d, order.pops());
    Ok(())
}

fn move_if(core: &mut Core, order: Order) {
    use Mnemonic::*;
    let tested = match order.mnemonic() {
        Fcmovb | Fcmovnb => 1 << flags::CARRY,
        Fcmove | Fcmovne => 1 << flags::ZERO,
        Fcmovbe | Fcmovnbe => 1 << flags::CARRY | 1 << flags::ZERO,
        _ => 1 << flags::PARITY,
    };
    let is_set = flags::read(core) & tested != 0;
    let mut stack = Stack(&mut core.registers);
    let value = stack.get(order.second());
    if is_set == matches!(order.mnemonic(), Fcmovb | Fcmove | Fcmovbe | Fcmovu) {
        stack.set(0, value);
    }
}

fn compare_into_flags(core: &mut Core, order: Order) {
    let mut unit = Unit::new(&mut core.registers, order, 0);
    let other = unit.source();
    let conditions = unit.compare(other, order.mnemonic() == Mnemonic::Fucomi);
    meaning::copy_to_flags(core, conditions);
}

fn save_state(step: &mut Step<Core>, field_size: usize, with_registers: bool) -> Flow {
    let mut stack = Stack(&mut step.d.registers);
    let fields = [control_word(stack.0), status_word(stack.0), stack.tags(), 0, 0, 0, 0];
    let registers: [u128; 8] = std::array::from_fn(|index| stack.bits(index));
    if with_registers {
        stack.initialise();
    }
    let masked = control_word(stack.0) | stack::EXCEPTIONS;
    set_control_word(stack.0, masked);
    for (index, field) in fields.into_iter().enumerate() {
        write(step, index * field_size, field_size, field.into())?;
    }
    for (index, bits) in registers.into_iter().enumerate().filter(|_| with_registers) {
        write(step, 7 * field_size + 10 * index, 10, bits)?;
    }
    Ok(())
}

fn restore_state(step: &mut Step<Core>, field_size: usize, with_registers: bool) -> Flow {
    let mut field = |index: usize| read(step, index * field_size, 2).map(|word| word as u32);
    let (control, status, tags) = (field(0)?, field(1)?, field(2)?);
    let mut stack = Stack(&mut step.d.registers);
    set_control_word(stack.0, control);
    stack.set_status_word(status);
    for index in 0..8 {
        let saved =
            with_registers.then(|| read(step, 7 * field_size + 10 * index, 10)).transpose()?;
        let mut stack = Stack(&mut step.d.registers);
        let bits = saved.unwrap_or_else(|| stack.bits(index));
        stack.restore(index, bits, tags);
    }
    Ok(())
}

/// `size` bytes, from `start` in the memory operand.
fn read(step: &mut Step<Core>, start: usize, size: usize) -> Flow<u128> {
    (0..size).try_fold(0, |bits, index| {
        let address = step.byte_of_operand((start + index) as u32);
        Ok(bits | u128::from(step.d.load(Width::W8, address)?) << (8 * index))
    })
}

fn write(step: &mut Step<Core>, start: usize, size: usize, bits: u128) -> Flow {
    (start as u32..).zip(&bits.to_le_bytes()[..size]).try_for_each(|(index, &byte)| {
        let address = step.byte_of_operand(index);
        step.d.store(Width::W8, address, byte.into())
    })
}

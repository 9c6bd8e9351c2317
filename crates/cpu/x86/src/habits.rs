//! What the run-time checks need to know.

use asmlab_machine::{Core, Effects, Habits, Register, Width};

use crate::instruction::{Instruction, Native, Operand, Operation, Repeat, StringOperation};
use crate::registers::{
    AX, BP, BX, CARRY_FLAG, CX, DI, DS, DX, ES, FLAG_A, FLAG_B, SI, SP, X87_CONTROL, upper_half,
    x87_cells,
};

pub const HABITS: Habits = Habits {
    stack_pointer: SP,
    stack_reach: (0, 0),
    stack_holds_results: true,
    link: None,
    watched: &[AX, CX, DX, BX, BP, SI, DI, ES, DS],
    preserves_watched: false,
    // All but SP, and then ES and DS.
    general: 0b1110_1111 | 0b101 << 16,
    name,
};

fn name(register: Register, bits: u32) -> String {
    let whole = match register {
        Register(number @ ..8) => ["AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI"][number as usize],
        ES => "ES",
        DS => "DS",
        _ => "a flag",
    };
    match bits & 0xffff {
        0x0001..=0x00ff => whole.replace('X', "L"),
        high @ 1.. if high & 0xff == 0 => whole.replace('X', "H"),
        _ => whole.to_owned(),
    }
}

pub fn native_effects(instruction: &Instruction, core: &Core, effects: &mut dyn Effects) {
    let [first, second, _] = instruction.operands;
    let mut set = |operand| parts(operand).for_each(|(cell, bits)| effects.sets(cell, bits));
    match instruction.operation {
        Operation::String(operation) => return repeat(instruction, operation, core, effects),
        Operation::Input => return set(first),
        Operation::Output => {
            return parts(first)
                .chain(parts(second))
                .for_each(|(cell, bits)| effects.uses(cell, bits));
        }
        Operation::Native(Native::Enter { .. }) => return set(Operand::Word(BP)),
        Operation::Native(Native::ScanForward | Native::ScanReverse) => set(first),
        Operation::Native(Native::ReadTimeStamp) => {
            return [AX, DX].map(Operand::Dword).into_iter().for_each(set);
        }
        Operation::Native(Native::Identify) => {
            return [AX, BX, CX, DX].map(Operand::Dword).into_iter().for_each(set);
        }
        Operation::Divide(_) => [AX, DX].map(Operand::Dword).into_iter().for_each(set),
        // It may be working on its stack, storing its status word, starting afresh or comparing.
        Operation::Coprocessor => {
            let stack = (0..8).flat_map(x87_cells);
            stack.chain([AX, X87_CONTROL]).map(Operand::Word).for_each(set);
        }
        Operation::SetInterrupts(_) => return,
        _ => {}
    }
    set_flags(effects);
}

fn repeat(i: &Instruction, operation: StringOperation, core: &Core, effects: &mut dyn Effects) {
    use StringOperation::*;
    if i.repeat != Repeat::Once {
        effects.uses(CX, u32::MAX);
    }
    let mut point = |segment, offset| {
        let address = (core.register(segment) << 4) + core.register(offset);
        [segment, offset].into_iter().for_each(|register| effects.points(register, address));
    };
    if matches!(operation, Move | Compare | Load | Output) {
        point(i.address.segment, SI);
    }
    if matches!(operation, Move | Compare | Store | Scan | Input) {
        point(ES, DI);
    }
    let accumulator = if i.width == Width::W8 { 0xff } else { 0xffff };
    match operation {
        Move => effects.copies(),
        Load => effects.sets(AX, accumulator),
        Scan => {
            effects.uses(AX, accumulator);
            set_flags(effects);
        }
        Compare => set_flags(effects),
        Store | Input | Output => {}
    }
}

fn set_flags(effects: &mut dyn Effects) {
    [FLAG_A, FLAG_B, CARRY_FLAG].into_iter().for_each(|cell| effects.sets(cell, u32::MAX));
}

/// The cells of a register operand, each with its bits.
fn parts(operand: Operand) -> impl Iterator<Item = (Register, u32)> {
    let cells = match operand {
        Operand::Byte(cell, position) => [Some((cell, 0xff << position)), None],
        Operand::Word(cell) => [Some((cell, u32::MAX)), None],
        Operand::Dword(cell) => [Some((cell, u32::MAX)), Some((upper_half(cell), u32::MAX))],
        Operand::Memory(_) | Operand::Immediate => [None, None],
    };
    cells.into_iter().flatten()
}

//! Notices a program that depends on a difference between the machines, when none was chosen.
//!
//! Each instruction is looked at only before it first runs, so that running it costs nothing more.

use asmlab_cpu_lc3::{
    DEVICES_START, Instruction, R7, USER_START, addresses_used, decode, format_word, word_at,
};
use asmlab_machine::{Core, Remark};

const HALT: u8 = 0x25;
/// How far to follow the instructions that are certain to run next.
const LOOK_AHEAD: usize = 64;
const CHOOSE: &str = "nothing says which LC-3 this is for, so it runs on lc3-2e; \
     choose with `--machine lc3-2e`, `--machine lc3-3e` or `--machine pennsim`";

/// What the instruction at `core.pc` leads to, if the machines disagree on it.
pub fn notice(core: &Core) -> Option<Remark> {
    let pc = core.pc as u16;
    let instruction = instruction_at(core, pc);
    if pc < USER_START || matches!(instruction, Instruction::Trap { vector: HALT, .. }) {
        return None;
    }
    let remark =
        |check, pc: u16, text: &str| Remark::new(check, pc.into(), format!("{text}\n{CHOOSE}"));
    let is_trap = |instruction| matches!(instruction, Instruction::Trap { .. });
    let returned_from = instruction_at(core, (core.register(R7) as u16).wrapping_sub(1));
    let r7_reader = if is_trap(instruction) {
        first_use(core, pc, reads_r7, writes_r7)
    } else {
        Some(pc).filter(|_| reads_r7(instruction) && is_trap(returned_from))
    };
    if let Some(reader) = r7_reader {
        let text = "this uses R7 after a trap has overwritten it\non lc3-3e a trap keeps R7";
        return Some(remark("r7-across-trap", reader, text));
    }
    let tester = || first_use(core, pc, tests_codes, sets_codes);
    match instruction {
        Instruction::LoadAddress { .. } => {
            let text =
                "this tests the condition codes that LEA set\non lc3-3e LEA does not set them";
            Some(remark("codes-after-lea", tester()?, text))
        }
        Instruction::Trap { .. } => {
            let text = "this tests the condition codes that a trap left\n\
                 on lc3-3e a trap keeps them as they were before it";
            Some(remark("codes-after-trap", tester()?, text))
        }
        _ => {
            let is_protected = |address: &u16| !(USER_START..DEVICES_START).contains(address);
            let address = addresses_used(core, &instruction).into_iter().find(is_protected)?;
            let text = format!(
                "this uses {}, which is a protected address on lc3-3e",
                format_word(address.into())
            );
            Some(remark("protected-address", pc, &text))
        }
    }
}

pub fn instruction_at(core: &Core, pc: u16) -> Instruction {
    decode(pc, word_at(core, pc))
}

/// An instruction that is sure to use what the one at `pc` leaves, before it is replaced.
fn first_use(
    core: &Core,
    mut pc: u16,
    uses: fn(Instruction) -> bool,
    replaces: fn(Instruction) -> bool,
) -> Option<u16> {
    for _ in 0..LOOK_AHEAD {
        pc = match instruction_at(core, pc) {
            Instruction::Branch { target } | Instruction::Call { target, .. } => target,
            Instruction::Jump { .. }
            | Instruction::CallRegister { .. }
            | Instruction::ReturnFromInterrupt
            | Instruction::Illegal { .. } => return None,
            other if tests_codes(other) => return None,
            _ => pc.wrapping_add(1),
        };
        let instruction = instruction_at(core, pc);
        if uses(instruction) {
            return Some(pc);
        }
        if replaces(instruction) {
            return None;
        }
    }
    None
}

fn tests_codes(instruction: Instruction) -> bool {
    use Instruction::*;

    matches!(
        instruction,
        IfNegative { .. }
            | IfZero { .. }
            | IfPositive { .. }
            | UnlessNegative { .. }
            | UnlessZero { .. }
            | UnlessPositive { .. }
    )
}

fn sets_codes(instruction: Instruction) -> bool {
    instruction.destination().is_some() || matches!(instruction, Instruction::Trap { .. })
}

/// Storing R7 does not count: programs save it whether or not it holds anything.
fn reads_r7(instruction: Instruction) -> bool {
    use Instruction::*;

    match instruction {
        AndImmediate { value: 0, .. } => false,
        Add { a, b, .. } | And { a, b, .. } => a == R7 || b == R7,
        AddImmediate { a, .. } | AndImmediate { a, .. } | Not { a, .. } => a == R7,
        LoadOffset { base, .. }
        | StoreOffset { base, .. }
        | Jump { base }
        | CallRegister { base, .. } => base == R7,
        _ => false,
    }
}

fn writes_r7(instruction: Instruction) -> bool {
    instruction.destination() == Some(R7) || instruction.is_call()
}

//! Going into the operating system by way of the supervisor's stack, and coming back.

use asmlab_machine::{Core, Domain, Stop, Trap};

use crate::protection::{addresses_used, word_at};
use crate::registers::{LAST_RESULT, OTHER_STACK, PRIORITY, R6, SUPERVISOR, psr, set_psr};
use crate::{Instruction, Model, USER_START, faults};

/// The vectors of exceptions and interrupts follow those of traps.
pub const INTERRUPT_TABLE: u16 = 0x0100;
/// The third edition shows the PSR here.
const PSR_ADDRESS: u32 = 0xFFFC;

/// Exceptions, numbered as in the table.
pub const PRIVILEGE_VIOLATION: Trap = Trap::Exception(0);
pub const ILLEGAL_INSTRUCTION: Trap = Trap::Exception(1);
pub const ACCESS_VIOLATION: Trap = Trap::Exception(2);

/// Puts the CPU in user or supervisor mode, as a loader does.
pub fn start_in_mode(core: &mut Core, is_supervisor: bool) {
    core.put(SUPERVISOR, is_supervisor.into());
    core.put(OTHER_STACK, USER_START.into());
    if is_supervisor && Model::of(core) == Model::ThirdEdition {
        swap_stacks(core);
    }
}

/// Finishes an instruction whose meaning trapped.
pub fn finish(core: &mut Core, instruction: &Instruction, trap: Trap) -> Result<(), Stop> {
    match (trap, *instruction) {
        (Trap::Native, Instruction::Trap { vector, .. }) => {
            enter(core, word_at(core, vector.into()));
        }
        (Trap::Native, _) => leave(core),
        (Trap::Load(_, PSR_ADDRESS) | Trap::Store(_, PSR_ADDRESS), _) => use_psr(core, instruction),
        (Trap::Exception(vector), _) if let Some(handler) = handler(core, vector) => {
            // A jump has been made, and it is the fetch that fails.
            if trap != ACCESS_VIOLATION || !addresses_used(core, instruction).is_empty() {
                core.pc = core.current;
            }
            enter(core, handler);
        }
        _ => return Err(Stop::Fault(faults::explain(core, instruction, trap))),
    }
    Ok(())
}

/// The routine for an exception or an interrupt, if one has been installed.
pub fn handler(core: &Core, vector: u8) -> Option<u16> {
    let address = word_at(core, INTERRUPT_TABLE + u16::from(vector));
    (address != 0 && Model::of(core) != Model::PennSim).then_some(address)
}

pub fn priority(core: &Core) -> u32 {
    core.register(PRIORITY)
}

pub fn interrupt(core: &mut Core, handler: u16, priority: u32) {
    enter(core, handler);
    core.put(PRIORITY, priority);
}

fn enter(core: &mut Core, routine: u16) {
    let saved = [psr(core), core.pc];
    swap_stacks_if_user(core);
    core.put(SUPERVISOR, 1);
    for word in saved {
        let top = core.register(R6).wrapping_sub(1) & 0xFFFF;
        core.put(R6, top);
        // A stack that has strayed among the devices loses the word.
        core.bus.memory.write(top, &(word as u16).to_le_bytes());
    }
    core.pc = routine.into();
}

/// What RTI does.
pub fn leave(core: &mut Core) {
    let top = core.register(R6) as u16;
    core.put(R6, top.wrapping_add(2).into());
    core.pc = word_at(core, top).into();
    change_psr(core, word_at(core, top.wrapping_add(1)).into());
    swap_stacks_if_user(core);
}

/// PennSim has only one stack pointer.
fn swap_stacks_if_user(core: &mut Core) {
    if core.register(SUPERVISOR) == 0 && Model::of(core) != Model::PennSim {
        swap_stacks(core);
    }
}

/// A lower priority may let in an interrupt that was waiting.
fn change_psr(core: &mut Core, value: u32) {
    set_psr(core, value);
    core.bus.deadline = 0;
}

fn swap_stacks(core: &mut Core) {
    core.registers.swap(R6.index(), OTHER_STACK.index());
}

fn use_psr(core: &mut Core, instruction: &Instruction) {
    use Instruction::*;

    match *instruction {
        Store { from, .. } | StoreIndirect { from, .. } | StoreOffset { from, .. } => {
            change_psr(core, core.register(from));
        }
        Load { to, .. } | LoadIndirect { to, .. } | LoadOffset { to, .. } => {
            let value = psr(core);
            core.put(to, value);
            core.put(LAST_RESULT, value);
        }
        _ => {}
    }
}

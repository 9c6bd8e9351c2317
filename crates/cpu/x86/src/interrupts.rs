//! Hardware interrupts, as a board brings them to the processor.

use asmlab_machine::{Core, Cpu, Domain};

use crate::execute::Step;
use crate::instruction::{Operand, Operation};
use crate::registers::{INTERRUPT_WAITS, SS, SYSTEM_FLAGS};
use crate::{X86, flags};

impl Operation {
    pub(crate) fn may_allow_interrupts(self) -> bool {
        use Operation::{InterruptReturn, PopFlags, SetInterrupts};
        matches!(self, SetInterrupts(true) | PopFlags | InterruptReturn)
    }
}

pub fn are_allowed(core: &Core) -> bool {
    core.register(SYSTEM_FLAGS) & 1 << flags::INTERRUPT != 0
}

/// As STI does, but at once.
pub fn allow(core: &mut Core) {
    core.put(SYSTEM_FLAGS, core.register(SYSTEM_FLAGS) | 1 << flags::INTERRUPT);
}

/// Has the board asked again as soon as IF may have been set.
pub fn wait_until_allowed(core: &mut Core) {
    core.put(INTERRUPT_WAITS, 1);
}

/// STI and a load of SS hold interrupts back for one more instruction.
pub fn are_held_back(core: &Core) -> bool {
    let bytes = core.bus.memory.padded_bytes(X86::address_of(core.current), X86::MAX_LENGTH);
    let last = X86::decode(core.current, &bytes);
    last.next == core.pc
        && match last.instruction.operation {
            Operation::SetInterrupts(on) => on,
            Operation::Move | Operation::Pop => last.instruction.operands[0] == Operand::Word(SS),
            _ => false,
        }
}

/// Goes to `handler`, so that its IRET comes back.
pub fn enter(core: &mut Core, handler: u32) {
    const NOP: u8 = 0x90;
    let (instruction, return_to) = (X86::decode(0, &[NOP; X86::MAX_LENGTH]).instruction, core.pc);
    // Only a stack in a device's memory could refuse, and then the return goes wrong as on a PC.
    _ = Step::without_address(core, &instruction).enter_handler(handler, return_to);
}

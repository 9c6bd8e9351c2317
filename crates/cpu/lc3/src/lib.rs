//! The LC-3, as either edition of Patt and Patel's textbook or PennSim has it. Addresses count
//! 16-bit words.

mod decode;
mod disassemble;
mod execute;
mod faults;
mod habits;
mod model;
mod protection;
mod registers;
mod system;

use asmlab_machine::{
    Cell, Core, Cpu, Decoded, Description, Domain, Effects, Flow, Habits, Register, Stop, Transfer,
    Trap,
};

pub use decode::{Instruction, USER_START, decode};
pub use disassemble::{disassemble, format_word};
pub use faults::BEFORE_DATA;
pub use model::Model;
pub use protection::{
    DEVICES_START, addresses_used, is_refused, lend, protect, refused_address, word_at,
};
pub use registers::{AFTER_TRAP, R0, R7, R7_BEFORE_TRAP, psr, set_psr};
pub use system::{
    ACCESS_VIOLATION, INTERRUPT_TABLE, PRIVILEGE_VIOLATION, handler, interrupt, leave, priority,
    start_in_mode,
};

pub struct Lc3;

impl Cpu for Lc3 {
    type Instruction = Instruction;

    const MAX_LENGTH: usize = 2;

    const HABITS: Habits = habits::HABITS;

    fn cell(register: Register) -> Cell {
        registers::cell(register)
    }

    fn decode(pc: u32, bytes: &[u8]) -> Decoded<Instruction> {
        let next = (pc as u16).wrapping_add(1).into();
        Decoded { instruction: decode(pc as u16, word_of(bytes)), byte_count: 2, next }
    }

    fn with_operand(instruction: Instruction, address: u32) -> Instruction {
        instruction.naming(address as u16)
    }

    #[inline(always)]
    fn execute<D: Domain>(domain: &mut D, instruction: &Instruction) -> Flow {
        execute::execute(domain, instruction)
    }

    fn finish(core: &mut Core, instruction: &Instruction, trap: Trap) -> Result<(), Stop> {
        system::finish(core, instruction, trap)
    }

    #[inline(always)]
    fn transfer(instruction: &Instruction) -> Option<Transfer> {
        use Instruction::*;
        match *instruction {
            Call { .. } | CallRegister { .. } | Trap { .. } => Some(Transfer::Call),
            Jump { base: R7 } | JumpToUser { base: R7 } => Some(Transfer::Return),
            ReturnFromInterrupt => Some(Transfer::Resume),
            _ => None,
        }
    }

    fn effects(instruction: &Instruction, _: Trap, _: &Core, effects: &mut dyn Effects) {
        habits::native_effects(instruction, effects);
    }

    fn disassemble(pc: u32, bytes: &[u8]) -> String {
        disassemble(pc as u16, word_of(bytes))
    }

    fn describe() -> Description {
        registers::describe()
    }

    fn read_register(core: &Core, id: u16) -> u32 {
        registers::read(core, id)
    }

    fn write_register(core: &mut Core, id: u16, value: u32) {
        registers::write(core, id, value);
    }
}

fn word_of(bytes: &[u8]) -> u16 {
    u16::from_le_bytes([bytes[0], bytes[1]])
}

//! x86 in real mode: the 8086 to the 286, and the 386's 32-bit forms. There is an x87, and no
//! protected mode.
//!
//! A program counter is CS in its upper half and IP in its lower.

mod decode;
mod describe;
mod execute;
pub mod flags;
mod habits;
mod handlers;
mod instruction;
pub mod interrupts;
mod native;
pub mod registers;
mod returns;
mod x87;

use asmlab_machine::{
    Cell, Core, Cpu, Decoded, Description, Domain, Effects, Flow, Habits, Register, Stop, Transfer,
    Trap, Width,
};

use self::execute::Step;
pub use self::instruction::Instruction;
use self::instruction::{Operation, Repeat};
pub use self::returns::{Return, first_return, returns_from};

/// These bytes and a number are an instruction, on no real processor, that asks the board for
/// that service.
pub const SERVICE_OPCODE: [u8; 2] = [0x0f, 0xff];
/// The service that HLT asks for.
pub const HALT_SERVICE: u32 = 0x100;
/// The service that a return asks for, if the board gave it the top of the stack as its operand
/// and it has nowhere to go.
pub const LAST_RETURN_SERVICE: u32 = 0x101;

/// The interrupts that the processor raises itself.
pub mod exception {
    pub const DIVIDE: u8 = 0;
    pub const SINGLE_STEP: u8 = 1;
    pub const OVERFLOW: u8 = 4;
    pub const BOUND: u8 = 5;
    pub const INVALID_OPCODE: u8 = 6;
    pub const SEGMENT_LIMIT: u8 = 13;
}

pub struct X86;

pub const fn far_pointer(segment: u32, offset: u32) -> u32 {
    segment << 16 | offset & 0xffff
}

/// What the DIV or IDIV at `pc` divides by, and its size.
pub fn divisor(core: &mut Core, pc: u32) -> Option<(u32, Width)> {
    let bytes = core.bus.memory.padded_bytes(X86::address_of(pc), X86::MAX_LENGTH);
    let instruction = X86::decode(pc, &bytes).instruction;
    let Operation::Divide(_) = instruction.operation else { return None };
    let value = Step::new(core, &instruction).ok()?.read(instruction.operands[0]).ok()?;
    Some((value, instruction.width))
}

#[inline(always)]
fn trap_if_single_stepping<D: Domain>(domain: &mut D) -> Flow {
    let is_single_stepping = domain.get(registers::TRAP_FLAG);
    domain.trap_if(is_single_stepping, Trap::Exception(exception::SINGLE_STEP))
}

impl Cpu for X86 {
    type Instruction = Instruction;

    const MAX_LENGTH: usize = 15;

    const HABITS: Habits = habits::HABITS;

    fn cell(register: Register) -> Cell {
        registers::cell(register)
    }

    #[inline(always)]
    fn address_of(pc: u32) -> u32 {
        (pc >> 16 << 4) + (pc & 0xffff)
    }

    fn decode(pc: u32, bytes: &[u8]) -> Decoded<Instruction> {
        decode::decode(pc, bytes)
    }

    fn with_operand(mut instruction: Instruction, stack_top: u32) -> Instruction {
        if let Operation::Return | Operation::ReturnFar = instruction.operation {
            let is_far = instruction.operation == Operation::ReturnFar;
            instruction.operation = Operation::OuterReturn { is_far };
            instruction.address.displacement = stack_top;
            instruction.handler = handlers::choose(&instruction);
        }
        instruction
    }

    fn loosen(pc: u32, bytes: &[u8]) -> Option<(Instruction, u8)> {
        decode::loosen(pc, bytes)
    }

    #[inline(always)]
    fn execute<D: Domain>(domain: &mut D, instruction: &Instruction) -> Flow {
        trap_if_single_stepping(domain)?;
        execute::execute(domain, instruction)
    }

    #[inline(always)]
    fn interpret(core: &mut Core, instruction: &Instruction) -> Flow {
        trap_if_single_stepping(core)?;
        (instruction.handler)(core, instruction)
    }

    fn finish(core: &mut Core, instruction: &Instruction, trap: Trap) -> Result<(), Stop> {
        native::finish(core, instruction, trap)
    }

    #[inline(always)]
    fn transfer(instruction: &Instruction) -> Option<Transfer> {
        use Operation::*;
        match instruction.operation {
            Call | CallIndirect | CallFar | CallFarIndirect | Interrupt => Some(Transfer::Call),
            Return | ReturnFar | OuterReturn { .. } => Some(Transfer::Return),
            InterruptReturn => Some(Transfer::Resume),
            _ => None,
        }
    }

    fn repeats(instruction: &Instruction) -> bool {
        instruction.repeat != Repeat::Once
            && matches!(instruction.operation, Operation::String(operation) if operation.compares())
    }

    #[inline(always)]
    fn top_of_stack(core: &Core) -> u32 {
        (core.register(registers::SS) << 4) + core.register(registers::SP)
    }

    fn effects(instruction: &Instruction, trap: Trap, core: &Core, effects: &mut dyn Effects) {
        if trap == Trap::Native {
            habits::native_effects(instruction, core, effects);
        }
    }

    fn disassemble(pc: u32, bytes: &[u8]) -> String {
        decode::disassemble(pc, bytes)
    }

    fn describe() -> Description {
        describe::describe()
    }

    fn read_register(core: &Core, id: u16) -> u32 {
        describe::read(core, id)
    }

    fn write_register(core: &mut Core, id: u16, value: u32) {
        describe::write(core, id, value);
    }
}

use std::ops::Range;
use std::sync::Arc;

use asmlab_asm_lc3::{FarOperand, Linked, MEMORY_END};
use asmlab_cpu_lc3::{Instruction, R0, R7, R7_BEFORE_TRAP, decode, format_word};
use asmlab_machine::{Board, Bus, Core, Domain, Layout, Machine, Setup, Stop, Width};

use crate::adapters;
use crate::os::{self, Os, addresses_of};

/// About PennSim's speed, which the delay loops in games assume.
const STEPS_PER_SECOND: u64 = 4_000_000;

/// A machine that stands at the program's first instruction, with every register zero.
pub fn boot(linked: &Linked, setup: &Setup) -> Result<Machine, String> {
    let image = &linked.image;
    let program: Arc<[Range<u32>]> = image.chunks.iter().map(addresses_of).collect();
    let os = Os::clear_of(&program).ok_or(
        "the program leaves no room below x3000 for the trap routines; start it at x3000 instead",
    )?;
    let data = std::iter::once(0..MEMORY_END).collect();
    let mut bus = Bus::new(&Layout { unit_shift: 1, data, ..Layout::default() }, STEPS_PER_SECOND);
    asmlab_devices::add_shared(&mut bus.devices, setup);
    adapters::map(&mut bus);
    crate::video::switch_on(&mut bus);
    // The program goes in last, so that its own trap vectors replace ours.
    for chunk in [&os.vectors, &os.routines].into_iter().chain(&image.chunks) {
        bus.memory
            .write(chunk.address, &chunk.bytes)
            .ok_or("the program does not fit in memory")?;
    }
    let board = Lc3Board {
        program,
        far_operands: linked.far_operands.as_slice().into(),
        vectors: addresses_of(&os.vectors),
        routines: addresses_of(&os.routines),
    };
    Ok(Machine::new(Core::new(bus, image.entry), board))
}

/// Where things were loaded.
#[derive(Clone)]
struct Lc3Board {
    program: Arc<[Range<u32>]>,
    far_operands: Arc<[FarOperand]>,
    vectors: Range<u32>,
    routines: Range<u32>,
}

impl Board for Lc3Board {
    fn service(&mut self, number: u32, core: &mut Core) -> Result<(), Stop> {
        let explain: fn(&Core) -> Stop = match number {
            _ if !self.routines.contains(&core.current) => return Err(ran_data()),
            os::HALT => |_| Stop::Exited(0),
            os::NO_SUCH_TRAP => no_such_trap,
            os::NOT_A_STRING => not_a_string,
            _ => return Err(ran_data()),
        };
        // Undoes the TRAP, so that the machine is left as the program had it.
        core.current = core.register(R7).wrapping_sub(1) & 0xFFFF;
        core.put(R7, core.register(R7_BEFORE_TRAP));
        Err(explain(core))
    }

    fn far_operand(&self, pc: u32) -> Option<u32> {
        let index = self.far_operands.binary_search_by_key(&pc, |far| far.address).ok()?;
        Some(self.far_operands[index].target.into())
    }

    /// A zero word does nothing, so a lost program would slide through empty memory and fail far
    /// from its mistake. Code that a program has stored there itself may run.
    fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        let pc = core.pc;
        let is_loaded = self.program.iter().any(|block| block.contains(&pc));
        let is_stored = pc < MEMORY_END && !self.vectors.contains(&pc) && word_at(core, pc) != 0;
        if is_loaded || is_stored { Ok(()) } else { Err(Stop::Fault(lost(core))) }
    }
}

fn word_at(core: &Core, address: u32) -> u16 {
    core.bus.peek(Width::W16, address).unwrap_or(0) as u16
}

fn current_instruction(core: &Core) -> Instruction {
    decode(core.current as u16, word_at(core, core.current))
}

/// How the program came to an address that holds no code.
fn lost(core: &Core) -> String {
    let nowhere = format!("{}, where there is no code", format_word(core.pc));
    match current_instruction(core) {
        _ if core.pc == core.current => format!(
            "the program starts at {nowhere}\nput its instructions between `.ORIG` and `.END`"
        ),
        Instruction::Jump { base: R7 } => format!(
            "RET went to {nowhere}\n\
             RET goes to the address in R7, which JSR put there: if a subroutine changes R7, it \
             must save it first and load it back\n\
             the main program ends with HALT, not RET"
        ),
        Instruction::Jump { base }
        | Instruction::JumpToUser { base }
        | Instruction::CallRegister { base, .. } => format!(
            "the program jumped to {nowhere}\n\
             check what was put in R{}: LEA gives a label's address, and LD what is stored there",
            base.0
        ),
        Instruction::Trap { vector, .. } => format!(
            "TRAP x{vector:02X} went to {nowhere}\n\
             it goes to the address stored at x{vector:04X}: load the file that has its routine, \
             and check that no store changed that word by mistake"
        ),
        _ if core.pc == core.current + 1 => "the program ran past its last line\n\
             end the main program with HALT, and each subroutine with RET, before any data"
            .to_owned(),
        _ => format!(
            "the program went to {nowhere}\n\
             end the main program with HALT, and each subroutine with RET, before any data"
        ),
    }
}

fn ran_data() -> Stop {
    Stop::Fault(
        "the program ran a word that is not an instruction\n\
         put a HALT, RET or BR before the data, so that the program does not run into it"
            .to_owned(),
    )
}

fn no_such_trap(core: &Core) -> Stop {
    let built_in = "the built-in traps are x20 to x25: GETC, OUT, PUTS, IN, PUTSP and HALT";
    Stop::Fault(match current_instruction(core) {
        Instruction::Trap { vector: vector @ 20..=25, .. } => format!(
            "there is no routine for TRAP x{vector:02X}\n\
             {vector} is decimal; did you mean `TRAP x{vector}`?"
        ),
        Instruction::Trap { vector, .. } => format!(
            "there is no routine for TRAP x{vector:02X}\n{built_in}\n\
             if your course's operating system has more, load its file together with this one"
        ),
        _ => format!("the program jumped to a trap that has no routine\n{built_in}"),
    })
}

fn not_a_string(core: &Core) -> Stop {
    Stop::Fault(format!(
        "PUTS needs the address of a string in R0, but R0 holds {}\n\
         get the address with `LEA R0, LABEL`: LD gets the first character instead\n\
         to print the one character in R0, use OUT",
        format_word(core.register(R0))
    ))
}

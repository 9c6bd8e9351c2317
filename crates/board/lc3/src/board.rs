//! The board's answers to the CPU, and why a program cannot go on.

use std::sync::Arc;

use asmlab_asm_lc3::{MEMORY_END, addresses_of};
use asmlab_cpu_lc3::{
    self as cpu, AFTER_TRAP, BEFORE_DATA, INTERRUPT_TABLE, Instruction, Model, R0, R7,
    R7_BEFORE_TRAP, format_word, word_at,
};
use asmlab_machine::{Board, Content, Core, Domain, Image, Remark, Stop, Unset};

use crate::boot::{Program, apply_mpr};
use crate::differences::{self, instruction_at};
use crate::keyboard;
use crate::os::{self, Os};

const ALL_DATA: &str = "there are no instructions here, only data\n\
     name this file together with the program that uses it, as in `asmlab run main.asm data.asm`";

#[derive(Clone)]
pub struct Lc3Board {
    pub program: Arc<Program>,
    /// `None` if a course's operating system has left no room for ours.
    pub os: Option<Os>,
}

impl Board for Lc3Board {
    fn service(&mut self, number: u32, core: &mut Core) -> Result<(), Stop> {
        let explain: fn(&Core) -> Stop = match number {
            _ if !self.is_in_os(core.current) => return Err(ran_data()),
            os::HALT => |_| Stop::Exited(0),
            os::NO_SUCH_TRAP => no_such_trap,
            os::NOT_A_STRING => not_a_string,
            _ => return Err(ran_data()),
        };
        undo_trap(core);
        Err(explain(core))
    }

    /// A zero word does nothing, so a lost program would slide through empty memory and fail far
    /// from its mistake. Code that a program has stored there itself may run.
    fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        let (pc, image) = (core.pc, &self.program.linked.image);
        let word = word_at(core, pc as u16);
        let is_loaded = image.chunks.iter().any(|chunk| addresses_of(chunk).contains(&pc));
        let is_stored = (INTERRUPT_TABLE.into()..MEMORY_END).contains(&pc) && word != 0;
        if !is_loaded && !is_stored {
            let is_all_data = image.chunks.iter().flat_map(addresses_of).all(|address| {
                image.line_at(address).is_some_and(|line| line.content == Content::Data)
            });
            let has_run_data = is_all_data && pc != core.current;
            return Err(Stop::Fault(if has_run_data { ALL_DATA.into() } else { lost(core) }));
        }
        // PennSim has no branch that is never taken, but a NOP in source is plainly meant.
        let is_nop = image.line_at(pc).is_some_and(|line| line.content == Content::Code)
            || self.program.linked.library.contains(&pc);
        if Model::of(core) == Model::PennSim && word >> 9 == 0 && !is_nop {
            return Err(Stop::Fault(format!(
                "the program went to {}, which holds {}, and on PennSim that is not an \
                 instruction\n{BEFORE_DATA}",
                format_word(pc),
                format_word(word.into())
            )));
        }
        Ok(())
    }

    fn remark(&self, core: &Core) -> Option<Remark> {
        self.program.chosen().is_none().then(|| differences::notice(core))?
    }

    fn unset(&self, core: &Core, image: &Image) -> Unset {
        crate::checking::unset(core, image)
    }

    fn far_operand(&self, pc: u32) -> Option<u32> {
        let far_operands = &self.program.linked.far_operands;
        let index = far_operands.binary_search_by_key(&pc, |far| far.address).ok()?;
        Some(far_operands[index].target.into())
    }

    fn caller(&self, core: &Core) -> Option<u32> {
        self.is_in_os(core.pc).then(|| before(core.register(AFTER_TRAP)))
    }

    fn interrupt(&mut self, core: &mut Core) -> Option<u64> {
        if Model::of(core) == Model::PennSim {
            apply_mpr(core);
            return None;
        }
        keyboard::interrupt(core)
    }
}

impl Lc3Board {
    fn is_in_os(&self, pc: u32) -> bool {
        self.os.as_ref().is_some_and(|os| os.routines.contains(&pc))
    }
}

/// Leaves the machine as the program had it at its TRAP.
fn undo_trap(core: &mut Core) {
    if Model::of(core) == Model::ThirdEdition {
        cpu::leave(core);
        core.current = before(core.pc);
    } else {
        core.current = before(core.register(R7));
        core.put(R7, core.register(R7_BEFORE_TRAP));
    }
}

fn before(address: u32) -> u32 {
    address.wrapping_sub(1) & 0xFFFF
}

fn current_instruction(core: &Core) -> Instruction {
    instruction_at(core, core.current as u16)
}

/// How the program came to an address that holds no code.
fn lost(core: &Core) -> String {
    let nowhere = format!("{}, where there is no code", format_word(core.pc));
    match current_instruction(core) {
        _ if core.pc == core.current => format!(
            "the program starts at {nowhere}\nput its instructions between `.ORIG` and `.END`"
        ),
        _ if keyboard::is_at_handler(core) => format!(
            "a key's interrupt went to {nowhere}\n\
             it goes to the address stored at x0180: load the file that has its routine too"
        ),
        Instruction::ReturnFromInterrupt => format!(
            "RTI went to {nowhere}\n\
             RTI pops the address and the PSR, so a routine must pop all that it has pushed first"
        ),
        Instruction::Jump { base: R7 }
            if cpu::psr(core) >> 15 == 0 && Model::of(core) == Model::ThirdEdition =>
        {
            format!(
                "RET went to {nowhere}\n\
             on lc3-3e a trap routine ends with RTI; for one that ends with RET, use \
             `--machine lc3-2e`"
            )
        }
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
        _ if core.pc == core.current.wrapping_add(1) => "the program ran past its last line\n\
             end the main program with HALT, and each subroutine with RET, before any data"
            .to_owned(),
        _ => format!(
            "the program went to {nowhere}\n\
             end the main program with HALT, and each subroutine with RET, before any data"
        ),
    }
}

fn ran_data() -> Stop {
    Stop::Fault(format!("the program ran a word that is not an instruction\n{BEFORE_DATA}"))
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

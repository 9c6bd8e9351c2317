//! Why an instruction could not be run, in a student's words.

use asmlab_machine::{Core, Trap};

use crate::{Instruction, format_word};

pub fn explain(core: &Core, instruction: &Instruction, trap: Trap) -> String {
    match (trap, *instruction) {
        (Trap::Load(_, address), _) => no_memory(core, instruction, "read from", address),
        (Trap::Store(_, address), _) => no_memory(core, instruction, "wrote to", address),
        (_, Instruction::Illegal { word }) => format!(
            "the program tried to run {}, which is not an instruction\n\
             put a HALT, RET or BR before the data, so that the program does not run into it",
            format_word(word.into())
        ),
        _ => "RTI was run, but there is no interrupt to return from\n\
              on this machine, subroutines and trap routines both end with RET"
            .to_owned(),
    }
}

fn no_memory(core: &Core, instruction: &Instruction, verb: &str, address: u32) -> String {
    let address = format_word(address);
    let advice = match *instruction {
        Instruction::LoadOffset { base, .. } | Instruction::StoreOffset { base, .. } => format!(
            "R{} holds {}; check that it was given an address first, with LEA or LD",
            base.0,
            format_word(core.register(base))
        ),
        Instruction::LoadIndirect { .. } | Instruction::StoreIndirect { .. } => {
            "LDI and STI take the word at the label as an address; LD and ST use that word itself"
                .to_owned()
        }
        _ => "memory ends at xFDFF".to_owned(),
    };
    format!("the program {verb} {address}, where there is no memory or device\n{advice}")
}

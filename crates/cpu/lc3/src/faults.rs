//! Why an instruction could not be run, in a student's words.

use asmlab_machine::{Core, Trap};

use crate::protection::{DEVICES_START, refused_address, word_at};
use crate::system::{ACCESS_VIOLATION, PRIVILEGE_VIOLATION};
use crate::{Instruction, Model, R7, USER_START, format_word};

pub const BEFORE_DATA: &str =
    "put a HALT, RET or BR before the data, so that the program does not run into it";

pub fn explain(core: &mut Core, instruction: &Instruction, trap: Trap) -> String {
    let word = format_word(word_at(core, core.current as u16).into());
    match (trap, *instruction) {
        (ACCESS_VIOLATION, _) => refused(core, instruction),
        (PRIVILEGE_VIOLATION, _) if Model::of(core) == Model::ThirdEdition => {
            "RTI was run, but there is no trap or interrupt to return from\n\
             a subroutine that JSR calls ends with RET"
                .to_owned()
        }
        (PRIVILEGE_VIOLATION, _) => "RTI was run, but there is no interrupt to return from\n\
             on this machine, subroutines and trap routines both end with RET\n\
             if yours is the third edition of the textbook, use `--machine lc3-3e`"
            .to_owned(),
        (_, Instruction::Illegal { .. }) => {
            format!("the program tried to run {word}, which is not an instruction\n{BEFORE_DATA}")
        }
        _ => format!(
            "the program tried to run {word}, which is an instruction only on PennSim\n\
             for SUB, MUL, JMPT and RTT, use `--machine pennsim`\n\
             otherwise {BEFORE_DATA}"
        ),
    }
}

fn refused(core: &mut Core, instruction: &Instruction) -> String {
    use Instruction::*;

    let address = refused_address(core, instruction);
    let verb = match instruction {
        Load { .. } | LoadIndirect { .. } | LoadOffset { .. } => "read from",
        Store { .. } | StoreIndirect { .. } | StoreOffset { .. } => "wrote to",
        _ => "went to",
    };
    let likely_slip = match *instruction {
        _ if (DEVICES_START..DEVICES_START + 0x20).contains(&address) => {
            "read keys with GETC, and print with OUT or PUTS".to_owned()
        }
        LoadOffset { base, .. } | StoreOffset { base, .. } => format!(
            "R{} holds {}; check that it was given an address first, with LEA or LD",
            base.0,
            format_word(core.register(base))
        ),
        LoadIndirect { .. } | StoreIndirect { .. } => {
            "LDI and STI take the word at the label as an address; LD and ST use that word itself"
                .to_owned()
        }
        Jump { base: R7 } => "RET goes to the address in R7, which JSR put there; \
             the main program ends with HALT, not RET"
            .to_owned(),
        _ => format!("programs and their data start at {}", format_word(USER_START.into())),
    };
    let rule = match Model::of(core) {
        Model::PennSim => "on pennsim, the operating system's MPR says what user mode may use",
        _ => "on lc3-3e, only code that starts below x3000 may use system memory and the devices",
    };
    format!(
        "the program {verb} {}, which is protected\n{likely_slip}\n\
         {rule}; `--machine lc3-2e` protects nothing",
        format_word(address.into())
    )
}

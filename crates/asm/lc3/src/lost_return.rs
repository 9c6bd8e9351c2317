//! Warns of a subroutine that overwrites its own return address.

use asmlab_asm_core::{Diagnostic, Diagnostics};

use crate::layout::Block;
use crate::number::register;
use crate::parse::Command;

/// Follows only straight runs of instructions, so that what it reports can really happen. What
/// it finds about traps goes in `traps`, since the third edition's keep R7.
pub fn check_returns(block: &Block, diagnostics: &mut Diagnostics, traps: &mut Vec<Diagnostic>) {
    let mut overwritten_by: Option<&Command> = None;
    for (_, command) in &block.items {
        let first_operand = command.operands.first().and_then(|operand| operand.word());
        match command.operation.name {
            "TRAP" if first_operand.is_some_and(|vector| vector.ends_with("25")) => {
                overwritten_by = None;
            }
            "JSR" | "JSRR" => overwritten_by = Some(command),
            "TRAP" | "GETC" | "OUT" | "PUTC" | "PUTS" | "IN" | "PUTSP" => {
                overwritten_by = overwritten_by.filter(|call| is_jsr(call)).or(Some(command));
            }
            "RET" => match overwritten_by.take() {
                Some(call) if is_jsr(call) => diagnostics.push(warning(command, call)),
                Some(trap) => traps.push(warning(command, trap)),
                None => {}
            },
            "ST" | "STI" | "STR" | "BRn" | "BRz" | "BRp" | "BRnz" | "BRnp" | "BRzp" => {}
            "ADD" | "AND" | "NOT" | "LD" | "LDI" | "LDR" | "LEA"
                if first_operand.and_then(register) != Some(7) => {}
            _ => overwritten_by = None,
        }
    }
}

fn is_jsr(command: &Command) -> bool {
    command.operation.name.starts_with("JSR")
}

fn warning(ret: &Command, call: &Command) -> Diagnostic {
    let name = call.operation.name;
    Diagnostic::warning(ret.span, format!("this RET goes back to the {name}, not to the caller"))
        .note(call.span, format!("{name} overwrites R7, which held the return address"))
        .help("start the subroutine with `ST R7, SAVE_R7`, and put `LD R7, SAVE_R7` before RET")
}

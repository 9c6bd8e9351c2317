//! What went wrong, in a student's words.

use asmlab_cpu_x86::registers::{AX, DX};
use asmlab_cpu_x86::{X86, exception};
use asmlab_machine::{Core, Cpu, Stop, Width};

use crate::call::Call;

const HOW_TO_EXIT: &str = "a program ends with `mov ah, 4Ch` and then `int 21h`";

/// For an interrupt that has no handler.
pub fn unhandled(call: &mut Call) -> Stop {
    if !call.is_exception() {
        return unknown_interrupt(call.vector);
    }
    match call.vector {
        exception::DIVIDE => bad_division(call),
        exception::BOUND => Stop::Fault("the index is outside the bounds given to BOUND".into()),
        exception::SEGMENT_LIMIT => Stop::Fault(
            "the address is past the end of its 64 KB segment\na 32-bit register in an address must hold less than 10000h: clear its upper half".into(),
        ),
        _ => invalid_instruction(),
    }
}

pub fn invalid_instruction() -> Stop {
    Stop::Fault(format!(
        "these bytes are not an instruction\nthe program may have run on into its data, or returned to the wrong place\n{HOW_TO_EXIT}"
    ))
}

fn unknown_interrupt(vector: u8) -> Stop {
    let as_decimal = vector.to_string();
    let advice = match as_decimal.as_str() {
        "10" | "16" | "20" | "21" | "33" => {
            format!("did you mean `int {vector}h`? Without the `h` the number is decimal")
        }
        _ => "the console is reached through INT 21h, INT 10h and INT 16h".into(),
    };
    Stop::Fault(format!("nothing on this machine answers INT {vector:02X}h\n{advice}"))
}

fn bad_division(call: &mut Call) -> Stop {
    let at = call.return_address();
    let (ax, dx) = (call.word(AX), call.word(DX));
    Stop::Fault(match asmlab_cpu_x86::divisor(call.core, at) {
        None | Some((0, _)) => "division by zero".into(),
        Some((divisor, Width::W8)) => format!(
            "the answer to this division does not fit in AL\nit divides all of AX ({ax:04X}h) by {divisor:02X}h\nset AH first: `mov ah, 0` before DIV, or `cbw` before IDIV"
        ),
        Some((divisor, Width::W16)) => format!(
            "the answer to this division does not fit in AX\nit divides all of DX:AX ({dx:04X}:{ax:04X}h) by {divisor:04X}h\nset DX first: `mov dx, 0` before DIV, or `cwd` before IDIV"
        ),
        Some((_, Width::W32)) => "the answer to this division does not fit in EAX\nit divides all of EDX:EAX\nset EDX first: `mov edx, 0` before DIV, or `cdq` before IDIV".into(),
    })
}

pub fn ran_into_nothing(core: &Core) -> Stop {
    let previous = core.bus.memory.padded_bytes(X86::address_of(core.current), X86::MAX_LENGTH);
    if core.current == core.pc {
        return Stop::Fault(
            "the program starts where there is no code\nname its first instruction after END"
                .into(),
        );
    }
    if X86::decode(core.current, &previous).next == core.pc {
        return Stop::Fault(format!("the program ran on past its last instruction\n{HOW_TO_EXIT}"));
    }
    let to = (X86::describe().format_pc)(core.pc);
    let advice = if X86::disassemble(core.current, &previous).contains("ret") {
        format!(
            "RET goes to the address on top of the stack: check that every PUSH has its POP, and that this code was reached by CALL\n{HOW_TO_EXIT}"
        )
    } else {
        "check the address that it jumps to".into()
    };
    Stop::Fault(format!("this instruction went to {to}, where there is no code\n{advice}"))
}

//! What went wrong, in a student's words.

use asmlab_cpu_x86::registers::{AX, DX};
use asmlab_cpu_x86::{X86, exception};
use asmlab_machine::{Core, Cpu, Stop, Width};

use crate::call::Call;
use crate::rom::is_stub;
use crate::unsupported;

pub const HOW_TO_EXIT: &str = "a program ends with `mov ah, 4Ch` and then `int 21h`";

/// For an interrupt that has no handler.
pub fn unhandled(call: &mut Call) -> Stop {
    if !call.is_exception() {
        return unsupported::interrupt(call.vector, call.word(AX));
    }
    match call.vector {
        exception::DIVIDE => bad_division(call),
        exception::BOUND => Stop::Fault("the index is outside the bounds given to BOUND".into()),
        _ => Stop::Fault(
            "the address is past the end of its 64 KB segment\na 32-bit register in an address must hold less than 10000h: clear its upper half".into(),
        ),
    }
}

pub fn invalid_instruction(core: &Core) -> Stop {
    // Those that use the control registers or the tables of descriptors, as LGDT and SMSW do.
    if let [0x0f, 0x01 | 0x20 | 0x22, ..] | [0x2e | 0x66, 0x0f, 0x01, ..] = last_bytes(core)[..] {
        let advice = unsupported::ONLY_REAL_MODE;
        return Stop::Fault(format!("this instruction is for protected mode\n{advice}"));
    }
    Stop::Fault(format!(
        "these bytes are not an instruction\nthe program may have run on into its data, or returned to the wrong place\n{HOW_TO_EXIT}"
    ))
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

/// The next bytes are zeros, and no instruction put them there.
pub fn ran_into_nothing(core: &Core, is_data: bool) -> Stop {
    Stop::Fault(match (core.current == core.pc, is_data) {
        (true, true) => "the program starts with data, not with an instruction\nmove the variables below the code, or put a `jmp` above them".into(),
        (true, false) => "the program starts where there is no code\nname its first instruction after END".into(),
        _ if has_jumped(core) || is_return(core) && !is_stub(core.current) => return wild_jump(core, core.pc),
        (_, true) => format!("the program ran on from here into its variables\nmove them out of the way, or `jmp` over them\n{HOW_TO_EXIT}"),
        (_, false) => format!("the program ran on from here into memory that holds no code\n{HOW_TO_EXIT}"),
    })
}

pub fn wild_jump(core: &Core, target: u32) -> Stop {
    let to = (X86::describe().format_pc)(target);
    Stop::Fault(if is_return(core) {
        format!(
            "this returns to {to}, which is not where it was called from\nRET goes to the address on top of the stack: check that every PUSH has its POP, and that this code was reached by CALL\n{HOW_TO_EXIT}"
        )
    } else {
        format!(
            "this instruction went to {to}, where there is no code\ncheck the address that it jumps to"
        )
    })
}

/// Whether a jump or a call led to the next instruction.
pub fn has_jumped(core: &Core) -> bool {
    X86::decode(core.current, &last_bytes(core)).next != core.pc && !is_return(core)
}

fn is_return(core: &Core) -> bool {
    X86::disassemble(core.current, &last_bytes(core)).contains("ret")
}

fn last_bytes(core: &Core) -> Vec<u8> {
    core.bus.memory.padded_bytes(X86::address_of(core.current), X86::MAX_LENGTH)
}

//! Exceptions: entering the program's handler, or else saying what went wrong.

use asmlab_machine::{BadAccess, Core, Domain, Register, Stop, Trap, Width};

use crate::registers::{
    AT, BAD_ADDRESS, BRANCH_PENDING, CAUSE, DELAYED_BRANCHING, EPC, FP, HANDLER, NAMES, SP, STATUS,
    ZERO,
};
use crate::{Instruction, Operation, leave_delay_slot};

/// The bit of Status that is set while a handler runs.
pub(crate) const EXCEPTION_LEVEL: u32 = 1 << 1;
/// The bit of Cause that says EPC is the branch before the instruction at fault.
const IN_DELAY_SLOT: u32 = 1 << 31;

/// Numbered as in the Cause register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exception {
    Load = 4,
    Store = 5,
    Syscall = 8,
    Break = 9,
    Reserved = 10,
    Overflow = 12,
    Trap = 13,
}

impl Exception {
    #[inline(always)]
    pub(crate) const fn trap(self) -> Trap {
        Trap::Exception(self as u8)
    }
}

/// Records an exception at the current instruction, and enters the handler. If there is none the
/// run ends, with `explain`'s words.
pub fn raise(
    core: &mut Core,
    exception: Exception,
    explain: impl FnOnce(&Core) -> String,
) -> Result<(), Stop> {
    record(core, exception as u32, core.current);
    if core.register(HANDLER) == 0 {
        return Err(Stop::Fault(explain(core)));
    }
    core.put(BRANCH_PENDING, 0);
    core.pc = core.register(HANDLER);
    Ok(())
}

/// Goes on after an exception that had no handler, and returns its code.
pub fn dismiss(core: &mut Core) -> u32 {
    let code = core.register(CAUSE) >> 2 & 0x1f;
    core.put(CAUSE, 0);
    core.put(STATUS, core.register(STATUS) & !EXCEPTION_LEVEL);
    leave_delay_slot(core);
    code
}

/// `pc` is the instruction to come back to.
pub(crate) fn record(core: &mut Core, code: u32, pc: u32) {
    let in_delay_slot = core.register(BRANCH_PENDING);
    let kept = core.register(CAUSE) & !(IN_DELAY_SLOT | 0x37c);
    core.put(CAUSE, kept | (in_delay_slot * IN_DELAY_SLOT) | code << 2);
    core.put(EPC, pc.wrapping_sub(4 * in_delay_slot));
    core.put(STATUS, core.register(STATUS) | EXCEPTION_LEVEL);
}

pub(crate) fn take(core: &mut Core, i: &Instruction, trap: Trap) -> Result<(), Stop> {
    use Operation::*;
    let exception = match i.operation {
        Add | Addi | Sub => return raise(core, Exception::Overflow, |core| overflow(core, i)),
        Break => return raise(core, Exception::Break, explain_break),
        Reserved | OddDouble => return raise(core, Exception::Reserved, |_| reserved(i)),
        Sb | Sh | Sw | Sc | Swl | Swr | Swc1 | Sdc1 => Exception::Store,
        Lb | Lbu | Lh | Lhu | Lw | Ll | Lwl | Lwr | Lwc1 | Ldc1 => Exception::Load,
        _ => return raise(core, Exception::Trap, |_| SPRUNG_TRAP.to_owned()),
    };
    let address = core.register(Register(i.rs)).wrapping_add(i.immediate);
    core.put(BAD_ADDRESS, address);
    raise(core, exception, |core| {
        let action = if exception == Exception::Load { "load from" } else { "store to" };
        let cause = match trap {
            Trap::Load(BadAccess::Unmapped, _) | Trap::Store(BadAccess::Unmapped, _) => {
                unmapped(core, Register(i.rs), address)
            }
            Trap::Load(BadAccess::Misaligned(width), _)
            | Trap::Store(BadAccess::Misaligned(width), _) => {
                misaligned(core, Register(i.rs), address, width.bytes())
            }
            _ => misaligned(core, Register(i.rs), address, 8),
        };
        format!("cannot {action} address {address:#010x}: {cause}")
    })
}

const SPRUNG_TRAP: &str = "this trap instruction's condition is true, and there is no handler\n\
    a handler is code that follows `.ktext 0x80000180`";

fn overflow(core: &Core, i: &Instruction) -> String {
    let [a, b] = [i.rs, i.rt].map(|number| core.register(Register(number)) as i32);
    let (sum, wrapping) = match i.operation {
        Operation::Add => (format!("{a} + {b}"), "addu"),
        Operation::Addi => (format!("{a} + {}", i.immediate as i32), "addiu"),
        _ => (format!("{a} - {b}"), "subu"),
    };
    format!(
        "arithmetic overflow: {sum} does not fit in a signed 32-bit register\n\
         a register holds -2147483648 to 2147483647; if you mean it to wrap round, use `{wrapping}`"
    )
}

/// Pseudo-instructions that check something branch over a `break`, so the instructions around it
/// tell what the check was.
fn explain_break(core: &Core) -> String {
    let operation_at = |words: i32| {
        let address = core.current.wrapping_add_signed(4 * words);
        let word = core.bus.peek(Width::W32, address).unwrap_or(0);
        Instruction::decode(address, word).operation
    };
    let branch = -1 - core.register(DELAYED_BRANCHING) as i32;
    match (operation_at(branch), operation_at(1)) {
        (Operation::Bne, Operation::Div | Operation::Divu) => {
            "division by zero\ntest the divisor with `beqz` before dividing"
        }
        (Operation::Beq, Operation::Mflo) => {
            "arithmetic overflow: the product does not fit in 32 bits\n\
             `mult` leaves all 64 bits of a product in HI and LO"
        }
        _ => {
            "the program reached a `break` instruction\n\
             to end a program, use `li $v0, 10` and `syscall`"
        }
    }
    .to_owned()
}

fn reserved(i: &Instruction) -> String {
    match i.operation {
        Operation::OddDouble => {
            "a double needs an even-numbered register\n\
             it fills that register and the next, so use $f0, $f2, $f4 and so on"
        }
        _ => "this word is not an instruction that the machine has",
    }
    .to_owned()
}

fn misaligned(core: &Core, base: Register, address: u32, size: u32) -> String {
    if core.bus.memory.data_offset(address, 1).is_none() {
        return unmapped(core, base, address);
    }
    let advice = if base == SP {
        format!("move $sp only by multiples of {size}, and use offsets that are too")
    } else {
        format!(
            "each element takes {size} bytes, so multiply an index by {size}\n\
             `.space` does not align itself: put `.align {}` before it",
            size.ilog2()
        )
    };
    format!("it is not a multiple of {size}\n{advice}")
}

fn unmapped(core: &Core, base: Register, address: u32) -> String {
    let memory = &core.bus.memory;
    if memory.offset_of(address, 1).is_some() {
        return "it is among the program's instructions\nvariables belong after `.data`".to_owned();
    }
    let just_below_memory = memory.data_offset(address.saturating_add(1 << 16), 1).is_some();
    let just_above_memory = memory.data_offset(address.saturating_sub(1 << 12), 1).is_some();
    let on_stack = base == SP || base == FP;
    let (name, value) = (NAMES[base.index()], core.register(base));
    if on_stack && just_below_memory {
        "the stack is full\n\
         look for a recursion that never ends, or a routine that lowers $sp and does not raise it"
            .to_owned()
    } else if on_stack && just_above_memory {
        "it is above the top of the stack\nmore has been popped than was pushed".to_owned()
    } else if address as i32 >> 12 == -1 {
        format!(
            "there is no memory there\n\
             as a signed number that is {}: check the register that should hold an address",
            address as i32
        )
    } else if base == ZERO || base == AT {
        "there is no memory there\ncheck the address, and any register that is added to it"
            .to_owned()
    } else if just_below_memory || just_above_memory {
        format!(
            "there is no memory there\n\
             ${name} has run off the end of memory: check the test that should end the loop"
        )
    } else {
        format!(
            "there is no memory there\n\
             ${name} holds {} ({value:#x}), which is not the address of any data\n\
             `la ${name}, label` gives a label's address; `lw` gives the value stored there",
            value as i32
        )
    }
}

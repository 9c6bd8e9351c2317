//! The instructions that need real numbers, and the taking of exceptions.

mod repeat;

use asmlab_machine::{Core, Domain, Flow, Stop, Trap, Width};

use crate::execute::Step;
use crate::instruction::{Instruction, Native, Operation};
use crate::registers::{AX, BP, BX, CX, DX, INTERRUPT_WAITS, SP, SS};
use crate::{exception, flags, x87};

pub(crate) fn finish(core: &mut Core, instruction: &Instruction, trap: Trap) -> Result<(), Stop> {
    let outcome = match trap {
        Trap::Exception(exception::SINGLE_STEP) => single_step(core, instruction),
        Trap::Native => carry_out(core, instruction),
        other => Err(other),
    };
    let outcome = outcome.or_else(|trap| match trap {
        Trap::Exception(vector) => take_exception(core, instruction, vector, core.current),
        other => Err(other),
    });
    outcome.map_err(|trap| match trap {
        Trap::Stopped => core.bus.take_stop(),
        Trap::Load(_, address) | Trap::Store(_, address) => {
            Stop::Fault(format!("there is no memory at address {address:05X}h"))
        }
        Trap::Service(_) => {
            Stop::Fault("a system call cannot be single-stepped with the trap flag".into())
        }
        Trap::Native | Trap::Exception(_) => unreachable!("{trap:?} was dealt with above"),
    })
}

fn take_exception(core: &mut Core, instruction: &Instruction, vector: u8, return_to: u32) -> Flow {
    Step::without_address(core, instruction).interrupt(vector, return_to)
}

fn single_step(core: &mut Core, instruction: &Instruction) -> Flow {
    // So that a string instruction does one element.
    core.bus.deadline = 0;
    (instruction.handler)(core, instruction).or_else(|trap| match trap {
        Trap::Native => carry_out(core, instruction),
        other => Err(other),
    })?;
    if instruction.operation == Operation::Interrupt {
        return Ok(());
    }
    take_exception(core, instruction, exception::SINGLE_STEP, core.pc)
}

fn carry_out(core: &mut Core, instruction: &Instruction) -> Flow {
    let step = &mut Step::new(core, instruction)?;
    let [first, second, _] = instruction.operands;
    let native = match instruction.operation {
        Operation::String(operation) => return repeat::repeat(step, operation),
        Operation::Coprocessor => return x87::carry_out(step),
        Operation::Native(native) => native,
        // The rest have meanings of their own, which only the interpreter can follow.
        other => {
            if other.may_allow_interrupts() {
                core.put(INTERRUPT_WAITS, 0);
                (core.bus.deadline, core.bus.is_disturbed) = (0, true);
            }
            return (instruction.handler)(core, instruction);
        }
    };
    match native {
        Native::ScanForward | Native::ScanReverse => {
            let value = step.read(second)?;
            flags::record_logic(step.d, instruction.width, value);
            match value {
                0 => Ok(()),
                _ if native == Native::ScanForward => step.write(first, value.trailing_zeros()),
                _ => step.write(first, value.ilog2()),
            }
        }
        Native::Enter { level } => enter(step, level),
        Native::Bound => {
            let index = step.read_signed(first)? as i32;
            let (low, high) = step.read_pair(instruction.width)?;
            let [low, high] =
                [low, high].map(|limit| step.d.sign_extend(instruction.width, limit) as i32);
            step.d.trap_if((index < low || index > high).into(), Trap::Exception(exception::BOUND))
        }
        Native::InterruptIfOverflow if flags::read(step.d) >> flags::OVERFLOW & 1 == 0 => Ok(()),
        Native::InterruptIfOverflow => step.interrupt(exception::OVERFLOW, instruction.next),
        Native::ReadTimeStamp => {
            // It never reads the same twice, so a loop that waits on it is not idle.
            step.d.bus.activity += 1;
            let now = step.d.bus.clock.now();
            step.set_register(Width::W32, AX, now as u32);
            step.set_register(Width::W32, DX, (now >> 32) as u32);
            Ok(())
        }
        Native::Identify => {
            identify(step);
            Ok(())
        }
    }
}

/// As an early Pentium, with a coprocessor and a time stamp.
fn identify(step: &mut Step<Core>) {
    let answers = match step.register(Width::W32, AX) {
        0 => [&[1, 0, 0, 0], b"Genu", b"ineI", b"ntel"].map(|bytes| u32::from_le_bytes(*bytes)),
        _ => [0x513, 0, 0x11, 0],
    };
    for (register, answer) in [AX, BX, DX, CX].into_iter().zip(answers) {
        step.set_register(Width::W32, register, answer);
    }
}

/// `level` is not zero.
fn enter(step: &mut Step<Core>, level: u8) -> Flow {
    let width = step.instruction.width;
    let outer = step.register(width, BP);
    step.push(width, [outer])?;
    let frame = step.register(width, SP);
    for depth in 1..u32::from(level) {
        let address = step.in_segment(SS, outer.wrapping_sub(depth * width.bytes()) & 0xffff);
        let link = step.d.load(width, address)?;
        step.push(width, [link])?;
    }
    step.push(width, [frame])?;
    step.set_register(width, BP, frame);
    step.move_stack(step.instruction.immediate.wrapping_neg());
    Ok(())
}

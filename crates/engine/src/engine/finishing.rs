//! Finishing in plain Rust an instruction whose meaning trapped.

use asmlab_machine::{Core, Cpu, Machine, Stop, Trap};

#[inline(never)]
pub(crate) fn finish<C: Cpu>(
    machine: &mut Machine,
    instruction: &C::Instruction,
    trap: Trap,
) -> Result<(), Stop> {
    let core = &mut machine.core;
    match trap {
        Trap::Service(number) => return serve(machine, number),
        Trap::Stopped => {
            let stop = core.bus.take_stop();
            return Err(stand_still(core, stop));
        }
        _ => match C::finish(core, instruction, trap) {
            Ok(()) => {}
            Err(Stop::Fault(fault)) if machine.board.carry_on(core, &fault) => {}
            Err(stop) => return Err(stand_still(core, stop)),
        },
    }
    look_up_if_code_changed(core);
    Ok(())
}

#[inline(always)]
pub(super) fn serve(machine: &mut Machine, number: u32) -> Result<(), Stop> {
    let core = &mut machine.core;
    core.bus.activity += 1;
    if let Err(stop) = machine.board.service(number, core) {
        return Err(stand_still(core, stop));
    }
    core.bus.note_use(false);
    look_up_if_code_changed(core);
    Ok(())
}

#[inline(always)]
fn look_up_if_code_changed(core: &mut Core) {
    if core.bus.memory.has_changed_code() {
        core.bus.deadline = 0;
    }
}

/// At the instruction that could not be finished.
#[cold]
fn stand_still(core: &mut Core, stop: Stop) -> Stop {
    core.pc = core.current;
    core.bus.clock.steps += u64::from(matches!(stop, Stop::Exited(_) | Stop::Ended { .. }));
    stop
}

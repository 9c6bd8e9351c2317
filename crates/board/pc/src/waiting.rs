//! Calls that wait. The program's handlers go on running meanwhile, as they would on a PC.

use asmlab_cpu_x86::registers::{CX, DX, SP};
use asmlab_cpu_x86::{flags, interrupts};
use asmlab_devices::{Keyboard, Supply};
use asmlab_machine::{Core, Stop};

use crate::call::Call;
use crate::{hardware, keys};

/// A person's key is noticed within this time.
const LONGEST_REST_MICROS: u64 = 10_000;

/// INT 15h's function 86h, while it is under way.
#[derive(Clone, Copy)]
pub struct Delay {
    /// Tells the call that is waiting from one that a handler makes meanwhile.
    stack_pointer: u32,
    ends_at: u64,
}

/// INT 15h.
pub fn system(call: &mut Call, delay: &mut Option<Delay>) -> Result<(), Stop> {
    if call.function() != 0x86 {
        return Err(call.unsupported());
    }
    let (clock, stack_pointer) = (call.core.bus.clock, call.word(SP));
    let ends_at = clock.now() + clock.steps_in((call.word(CX) << 16 | call.word(DX)).into());
    let current = *delay.get_or_insert(Delay { stack_pointer, ends_at });
    if current.stack_pointer != stack_pointer {
        // A handler takes the one timer over, and the call that it interrupted starts afresh.
        *delay = None;
        return system(call, delay);
    }
    if clock.now() >= current.ends_at {
        *delay = None;
        call.set_flag(flags::CARRY, false);
    } else {
        rest_and_repeat(call.core, current.ends_at);
    }
    Ok(())
}

/// For a call that has found no key.
pub fn for_key(core: &mut Core) -> Result<(), Stop> {
    let (supply, clock) = (core.bus.devices.get::<Keyboard>().supply, core.bus.clock);
    // A pipe's timing must not decide when interrupts are taken.
    if supply == Supply::OnDemand && !keys::is_on_its_way(core) {
        return Err(Stop::Waiting);
    }
    interrupts::allow(core);
    let is_alive = keys::is_on_its_way(core)
        || hardware::is_requested(core)
        || supply == Supply::Live && hardware::may_interrupt(core);
    if !is_alive {
        return Err(Stop::Waiting);
    }
    rest_and_repeat(core, clock.now() + clock.steps_in(LONGEST_REST_MICROS));
    Ok(())
}

pub fn rest_and_repeat(core: &mut Core, latest: u64) {
    interrupts::allow(core);
    hardware::rest(core, latest);
    core.pc = core.current;
}

//! Coprocessor 0's part in interrupts: masking them, and its timer.

use asmlab_machine::{Core, Domain, Register};

use crate::exception::{EXCEPTION_LEVEL, record};
use crate::registers::{
    self, BRANCH_PENDING, CAUSE, COMPARE, COUNT_OFFSET, COUNT_PERIOD, EPC, HANDLER, STATUS,
    TIMER_DUE,
};
use crate::{Instruction, Operation};

pub(crate) const COUNT_NUMBER: u8 = 9;
const INTERRUPTS_ENABLED: u32 = 1;

/// Whether there is a handler that may be entered now, the mask in Status aside.
pub fn accepts_interrupts(core: &Core) -> bool {
    core.register(STATUS) & (INTERRUPTS_ENABLED | EXCEPTION_LEVEL) == INTERRUPTS_ENABLED
        && core.register(HANDLER) != 0
}

/// An interrupt waits until a branch and its delay slot are both done.
pub fn is_in_delay_slot(core: &Core) -> bool {
    core.register(BRANCH_PENDING) != 0
}

/// Enters the handler ahead of the next instruction, with `line` set in Cause.
pub fn interrupt(core: &mut Core, line: u32) {
    record(core, 0, core.pc);
    core.put(CAUSE, core.register(CAUSE) | line);
    core.pc = core.register(HANDLER);
}

/// When Count reaches Compare, as [`Clock::now`](asmlab_machine::Clock::now) tells the time.
/// `None` until the program sets Compare.
pub fn timer_due(core: &Core) -> Option<u64> {
    let [low, high] = TIMER_DUE.map(|half| u64::from(core.register(half)));
    Some(high << 32 | low).filter(|&due| due != 0)
}

/// Works out when Count will next reach Compare.
pub fn restart_timer(core: &mut Core) {
    let left = u64::from(core.register(COMPARE).wrapping_sub(count(core)).wrapping_sub(1)) + 1;
    let due = (ticks(core) + left).saturating_mul(period(core));
    core.put(TIMER_DUE[0], due as u32);
    core.put(TIMER_DUE[1], (due >> 32) as u32);
}

/// Reading Count, writing any register, or `eret`.
pub(crate) fn run(core: &mut Core, i: &Instruction) {
    match i.operation {
        Operation::Mfc0 => {
            // A loop that watches the time is not stuck.
            core.bus.activity += 1;
            registers::write(core, i.rt.into(), count(core));
        }
        Operation::Mtc0 => write(core, i.rd, core.register(Register(i.rt))),
        _ => {
            core.put(STATUS, core.register(STATUS) & !EXCEPTION_LEVEL);
            core.pc = core.register(EPC);
        }
    }
    // An interrupt may now be due.
    core.bus.deadline = 0;
}

fn write(core: &mut Core, number: u8, value: u32) {
    let register = registers::control(number);
    if let Some(register) = register {
        core.put(register, value);
    } else if number == COUNT_NUMBER {
        core.put(COUNT_OFFSET, value.wrapping_sub(ticks(core) as u32));
    }
    if register == Some(COMPARE) || number == COUNT_NUMBER && timer_due(core).is_some() {
        restart_timer(core);
    }
}

fn count(core: &Core) -> u32 {
    (ticks(core) as u32).wrapping_add(core.register(COUNT_OFFSET))
}

fn ticks(core: &Core) -> u64 {
    core.bus.clock.now() / period(core)
}

fn period(core: &Core) -> u64 {
    core.register(COUNT_PERIOD).max(1).into()
}

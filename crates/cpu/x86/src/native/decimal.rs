//! The decimal adjustments. A `direction` is 1 after adding and -1 after subtracting.

use asmlab_machine::{Core, Domain, Flow, Trap, Width};

use crate::exception;
use crate::execute::{AH, AL, Step};
use crate::flags::{self, AUXILIARY, Source};
use crate::registers::{AX, CARRY_FLAG};

pub fn adjust_packed(step: &mut Step<Core>, direction: i32) -> Flow {
    let old = step.read(AL)?;
    let low_wrong = low_digit_is_wrong(step.d);
    let high_wrong = old > 0x99 || step.d.register(CARRY_FLAG) == 1;
    let after_low = old as i32 + direction * 6 * i32::from(low_wrong);
    let result = (after_low + direction * 0x60 * i32::from(high_wrong)) as u32 & 0xff;
    set_flags(step.d, result, low_wrong, high_wrong || after_low < 0);
    step.write(AL, result)
}

pub fn adjust_unpacked(step: &mut Step<Core>, direction: i32) -> Flow {
    let wrong = low_digit_is_wrong(step.d);
    let result =
        step.d.register(AX).wrapping_add_signed(direction * 0x106 * i32::from(wrong)) & 0xff0f;
    set_flags(step.d, result & 0xff, wrong, wrong);
    step.d.set(AX, result);
    Ok(())
}

pub fn split_digits(step: &mut Step<Core>) -> Flow {
    let (value, base) = (step.read(AL)?, step.instruction.immediate);
    // The flags are set from the dividend before a base of zero is noticed.
    flags::record_logic(step.d, Width::W16, value);
    let high = value.checked_div(base).ok_or(Trap::Exception(exception::DIVIDE))?;
    set_flags(step.d, value % base, false, false);
    step.d.set(AX, high << 8 | (value % base));
    Ok(())
}

pub fn join_digits(step: &mut Step<Core>) -> Flow {
    let result = (step.read(AH)? * step.instruction.immediate + step.read(AL)?) & 0xff;
    set_flags(step.d, result, false, false);
    step.d.set(AX, result);
    Ok(())
}

fn low_digit_is_wrong(core: &mut Core) -> bool {
    core.register(AX) & 15 > 9 || flags::read(core) >> AUXILIARY & 1 == 1
}

fn set_flags(core: &mut Core, result: u32, auxiliary: bool, carry: bool) {
    flags::record(core, Source::Result, Width::W8, result, u32::from(auxiliary) << AUXILIARY);
    core.set(CARRY_FLAG, u32::from(carry));
}

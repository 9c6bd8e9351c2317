//! What the run-time checks need to know.

use asmlab_machine::{Effects, Habits, Register};

use crate::Instruction;
use crate::registers::{LAST_RESULT, R0, R6, R7};

pub const HABITS: Habits = Habits {
    stack_pointer: R6,
    stack_reach: (-1, 2),
    stack_holds_results: true,
    link: Some(R7),
    watched: &[R0, Register(1), Register(2), Register(3), Register(4), Register(5)],
    preserves_watched: false,
    general: 0b1011_1111,
    name: |register, _| match register {
        LAST_RESULT => "the condition code".to_owned(),
        _ => format!("R{}", register.0),
    },
};

/// TRAP and RTI may change stacks, and a load may be of the PSR.
pub fn native_effects(instruction: &Instruction, effects: &mut dyn Effects) {
    effects.sets(instruction.destination().unwrap_or(R6), u32::MAX);
    effects.sets(LAST_RESULT, u32::MAX);
}

//! What the run-time checks need to be told about a CPU and a board.

use std::ops::Range;

use crate::Register;

pub const MOST_WATCHED: usize = 10;

/// How a CPU's programmers use its registers.
#[derive(Clone, Copy)]
pub struct Habits {
    pub stack_pointer: Register,
    /// A store this far from the top of the stack is a store to the stack.
    pub stack_reach: (i32, i32),
    /// A routine may return with more or less on the stack than it found.
    pub stack_holds_results: bool,
    /// Where a call leaves its return address, if not on the stack.
    pub link: Option<Register>,
    /// Compared on entering and leaving a routine. At most [`MOST_WATCHED`].
    pub watched: &'static [Register],
    /// A routine must preserve them all. Otherwise any may hold a result.
    pub preserves_watched: bool,
    /// What an interrupt's handler must preserve, with a bit for each cell.
    pub general: u128,
    /// The name of the part of a cell that has these bits.
    pub name: fn(Register, u32) -> String,
}

impl Habits {
    pub const NONE: Habits = Habits {
        stack_pointer: Register(u8::MAX),
        stack_reach: (0, 0),
        stack_holds_results: true,
        link: None,
        watched: &[],
        preserves_watched: false,
        general: 0,
        name: |register, _| format!("register {}", register.0),
    };
}

/// Hears what plain Rust is about to do in finishing an instruction. It sees stores for itself.
pub trait Effects {
    /// What is done depends on these bits.
    fn uses(&mut self, register: Register, bits: u32);
    /// The register is part of this bus address.
    fn points(&mut self, register: Register, address: u32);
    /// What is done depends on these bytes.
    fn reads(&mut self, address: u32, byte_count: usize);
    fn sets(&mut self, register: Register, bits: u32);
    /// A whole register is worked out from these.
    fn derives(&mut self, register: Register, from: &[Register]);
    /// Each store is a copy of the load before it.
    fn copies(&mut self);
}

/// What has no value when a program starts, unless the program's image gives it one.
#[derive(Clone, Default)]
pub struct Unset {
    pub registers: Vec<Register>,
    pub memory: Vec<Range<u32>>,
    /// Whether a line of data sets memory aside without giving it a value.
    pub is_reservation: Option<fn(&str) -> bool>,
    /// The source is only numbers, so any line may be a variable.
    pub code_may_be_data: bool,
    pub bases: Vec<UnsetBase>,
    /// A return to here ends the program.
    pub exit: Option<u32>,
}

/// A register whose first value is good for anything but reaching the program's variables.
#[derive(Clone)]
pub struct UnsetBase {
    pub register: Register,
    /// What a program may mean to reach with it.
    pub meant_for: Range<u32>,
    pub check: &'static str,
    /// Any lines after the first are advice.
    pub text: &'static str,
}

//! What an assembler and a board must agree on.

use std::ops::Range;

/// The simulator that a program was written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simulator {
    /// Starts at the first instruction.
    Mars,
    /// Calls `main`, which may return.
    Spim,
}

/// Where each part of a program goes.
#[derive(Clone, Debug)]
pub struct MemoryMap {
    pub text: Range<u32>,
    /// Variables declared with `.extern`, then `.data`, then the heap.
    pub data: Range<u32>,
    pub global_pointer: u32,
    pub static_data: u32,
    pub heap: u32,
    pub stack: Range<u32>,
    pub stack_pointer: u32,
    pub kernel_text: Range<u32>,
    pub handler: u32,
    pub kernel_data: Range<u32>,
    /// The private variables of stand-in routines. There is no memory here without them.
    pub library_data: Range<u32>,
    pub devices: u32,
}

impl Simulator {
    pub fn memory_map(self) -> MemoryMap {
        // SPIM keeps the first nine words for the code that calls `main`.
        let first_instruction = if self == Simulator::Spim { 0x0040_0024 } else { 0x0040_0000 };
        MemoryMap {
            text: first_instruction..0x0080_0000,
            data: 0x1000_0000..0x1040_0000,
            global_pointer: 0x1000_8000,
            static_data: 0x1001_0000,
            heap: 0x1004_0000,
            stack: 0x7fc0_0000..0x8000_0000,
            stack_pointer: 0x7fff_effc,
            kernel_text: 0x8000_0000..0x8040_0000,
            handler: 0x8000_0180,
            kernel_data: 0x9000_0000..0x9040_0000,
            library_data: 0x2000_0000..0x2100_0000,
            devices: 0xffff_0000,
        }
    }
}

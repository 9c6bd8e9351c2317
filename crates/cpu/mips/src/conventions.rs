//! What an assembler and a board must agree on.

use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The simulator that a program was written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simulator {
    /// Starts at the first instruction.
    Mars,
    /// Calls `main`, which may return.
    Spim,
}

/// The choices in MARS's Settings menu.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Configuration {
    pub layout: MemoryLayout,
    pub delayed_branches: bool,
    pub start_at_main: bool,
    /// Instructions can be loaded and stored, and data can be run.
    pub self_modifying: bool,
    pub refuses_pseudo_instructions: bool,
    /// Only those that MARS has too, so that none of ours fails a program that it passes.
    pub warnings_are_errors: bool,
}

/// The compact ones keep every address within 15 bits, for CPUs built in hardware courses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemoryLayout {
    #[default]
    Default,
    CompactDataAtZero,
    CompactTextAtZero,
}

/// Where each part of a program goes.
#[derive(Clone, Debug)]
pub struct MemoryMap {
    pub text: Range<u32>,
    /// Holds the variables and the heap, and in a compact layout the stack.
    pub data: Range<u32>,
    /// Variables declared with `.extern`.
    pub external: Range<u32>,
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
    pub devices: RangeInclusive<u32>,
}

impl Simulator {
    pub fn memory_map(self, layout: MemoryLayout) -> MemoryMap {
        let mut map = layout.memory_map();
        if self == Simulator::Spim {
            // The first nine words are for the code that calls `main`.
            map.text.start += 4 * 9;
        }
        map
    }
}

impl FromStr for MemoryLayout {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<MemoryLayout, &'static str> {
        match &*name.to_ascii_lowercase() {
            "default" => Ok(MemoryLayout::Default),
            "compactdataatzero" => Ok(MemoryLayout::CompactDataAtZero),
            "compacttextatzero" => Ok(MemoryLayout::CompactTextAtZero),
            _ => Err("the layouts are Default, CompactDataAtZero and CompactTextAtZero"),
        }
    }
}

impl MemoryLayout {
    pub fn memory_map(self) -> MemoryMap {
        let compact = |text, data: Range<u32>, static_data| MemoryMap {
            text,
            external: 0x1000..0x2000,
            global_pointer: 0x1800,
            static_data,
            heap: data.end - 0x1000,
            stack: data.end - 0x1000..data.end,
            stack_pointer: data.end - 4,
            data,
            kernel_text: 0x4000..0x5000,
            handler: 0x4180,
            kernel_data: 0x5000..0x7f00,
            library_data: 0x6000..0x7f00,
            devices: 0x7f00..=0x7fff,
        };
        match self {
            MemoryLayout::CompactDataAtZero => compact(0x3000..0x4000, 0..0x3000, 0),
            MemoryLayout::CompactTextAtZero => compact(0..0x1000, 0x1000..0x4000, 0x2000),
            MemoryLayout::Default => MemoryMap {
                text: 0x0040_0000..0x0080_0000,
                data: 0x1000_0000..0x1040_0000,
                external: 0x1000_0000..0x1001_0000,
                global_pointer: 0x1000_8000,
                static_data: 0x1001_0000,
                heap: 0x1004_0000,
                stack: 0x7fc0_0000..0x8000_0000,
                stack_pointer: 0x7fff_effc,
                kernel_text: 0x8000_0000..0x8040_0000,
                handler: 0x8000_0180,
                kernel_data: 0x9000_0000..0x9040_0000,
                library_data: 0x2000_0000..0x2100_0000,
                devices: 0xffff_0000..=u32::MAX,
            },
        }
    }
}

/// What a program from another toolchain says about itself, beyond its image.
#[derive(Clone, Debug, Default)]
pub struct ElfFacts {
    pub code: Vec<Range<u32>>,
    pub is_big_endian: bool,
    pub global_pointer: Option<u32>,
}

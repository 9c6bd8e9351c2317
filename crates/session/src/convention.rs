//! How each platform's programs point at things, and call routines.

mod lc3;
mod mips;
mod x86;

use asmlab_machine::{Core, Image, Symbol, Width};
use serde::{Deserialize, Serialize};

pub(crate) use self::{lc3::Lc3Convention, mips::MipsConvention, x86::X86Convention};

/// How a routine is entered and left. Only x86 has more than one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Linkage {
    #[default]
    Near,
    Far,
    Interrupt,
}

impl Linkage {
    /// What a routine that is entered this way must do, to follow its name in a sentence.
    pub fn requirement(self) -> &'static str {
        match self {
            Linkage::Near => "is called as a near routine, and must end with a near `ret`",
            Linkage::Far => "is called as a far routine: declare it `far`, or end it with `retf`",
            Linkage::Interrupt => "is called as an interrupt handler, and must end with `iret`",
        }
    }
}

/// Registers are named as in the CPU's description.
pub(crate) trait Convention: Sync {
    /// What the stack holds, and the size of a value that nothing else gives a size.
    fn word(&self) -> Width;

    fn stack_pointer(&self) -> &'static str;

    /// Where a call leaves its return address, if not on the stack.
    fn link_register(&self) -> Option<&'static str>;

    /// What a routine must leave as it found it, unless an assignment says otherwise.
    fn preserved(&self) -> &'static [&'static str];

    /// What a routine may assume nothing about.
    fn unspecified(&self) -> &'static [&'static str];

    fn is_call(&self, mnemonic: &str) -> bool;

    /// The words that open and close a routine in the source, where there are any.
    fn routine_brackets(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// Whether an instruction, in lower case, jumps to where the link register points.
    fn is_return_by_link(&self, _words: &[&str]) -> bool {
        false
    }

    /// The register that holds the upper half of a double whose lower half is in this one.
    fn upper_half(&self, _register: &str) -> Option<String> {
        None
    }

    /// Gives a routine what the program's own start would have, such as a stack, if it is lacking.
    fn make_ready(&self, _core: &mut Core, _image: &Image) {}

    fn push(&self, core: &mut Core, value: u32) -> Option<()>;

    /// The bus address of the top of the stack.
    fn top_of_stack(&self, core: &Core) -> u32;

    /// Does what a call would. Returns the program counter to which the routine will return,
    /// where there is no code.
    fn enter(&self, core: &mut Core, entry: u32, linkage: Linkage) -> Option<u32>;

    /// A pointer to memory that the program does not use, and how many addresses it has.
    fn spare_memory(&self, core: &Core, image: &Image) -> (u32, u32);

    /// How the code at `entry` returns.
    fn linkage(&self, _core: &Core, _entry: u32) -> Linkage {
        Linkage::Near
    }

    /// The program counter of a label.
    fn pc_of(&self, label: &Symbol) -> u32 {
        label.value
    }

    /// The bus address that a pointer in a register would mean.
    fn address_of(&self, _core: &Core, _image: &Image, pointer: u32) -> u32 {
        pointer
    }

    /// The bus address of `segment:offset`, where there are segments.
    fn far_address(&self, _segment: u32, _offset: u32) -> Option<u32> {
        None
    }
}

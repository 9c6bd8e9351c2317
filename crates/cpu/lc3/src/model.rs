//! The three machines, which are settings of one CPU.

use asmlab_machine::{Core, Domain};

use crate::registers::MODEL;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// TRAP is a call through R7, and nothing is protected.
    SecondEdition,
    /// TRAP goes through the supervisor's stack, LEA keeps the condition codes, and system memory
    /// and the devices are protected.
    ThirdEdition,
    /// The second edition, with protection by MPR, more instructions, and no interrupts.
    PennSim,
}

impl Model {
    pub const ALL: [Model; 3] = [Model::SecondEdition, Model::ThirdEdition, Model::PennSim];

    pub const fn name(self) -> &'static str {
        match self {
            Model::SecondEdition => "lc3-2e",
            Model::ThirdEdition => "lc3-3e",
            Model::PennSim => "pennsim",
        }
    }

    pub fn of(core: &Core) -> Model {
        Model::ALL[core.register(MODEL) as usize]
    }

    pub fn install(self, core: &mut Core) {
        core.put(MODEL, self as u32);
    }
}

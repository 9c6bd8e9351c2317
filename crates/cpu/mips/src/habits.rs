//! What the run-time checks need to know.

use asmlab_machine::{Effects, Habits, Register};

use crate::registers::{self, CONDITIONS, RA, SP, float};
use crate::{Instruction, Operation};

#[rustfmt::skip]
const SAVED: [Register; 10] = [
    Register(16), Register(17), Register(18), Register(19), Register(20), Register(21),
    Register(22), Register(23), registers::GP, registers::FP,
];

pub const HABITS: Habits = Habits {
    stack_pointer: SP,
    stack_reach: (-8, 4096),
    stack_holds_results: false,
    link: Some(RA),
    watched: &SAVED,
    preserves_watched: true,
    // All but $k0 and $k1, and then HI and LO.
    general: 0xf3ff_fffe | 3 << 64,
    name,
};

fn name(register: Register, _: u32) -> String {
    let description = registers::describe();
    let info = description.registers.iter().find(|info| info.id == u16::from(register.0));
    format!("${}", info.map_or("?", |info| &info.name))
}

pub fn native_effects(i: &Instruction, effects: &mut dyn Effects) {
    use Operation::*;
    let [fs, fs_high, ft, ft_high] = [i.fs(), i.fs() + 1, i.ft(), i.ft() + 1].map(float);
    let sources: &[Register] = match i.operation {
        AddS | SubS | MulS | DivS | CompareS => &[fs, ft],
        AddD | SubD | MulD | DivD | CompareD => &[fs, fs_high, ft, ft_high],
        SqrtD | RoundWD | TruncWD | CeilWD | FloorWD | CvtWD | CvtSD => &[fs, fs_high],
        _ => &[fs],
    };
    match i.operation {
        Eret => {}
        Mtc0 => effects.uses(Register(i.rt), u32::MAX),
        Mfc0 => effects.sets(Register(i.rt), u32::MAX),
        Clz | Clo => effects.derives(Register(i.rd), &[Register(i.rs)]),
        CompareS | CompareD => effects.derives(CONDITIONS, sources),
        AddD | SubD | MulD | DivD | SqrtD | CvtDS | CvtDW => {
            effects.derives(float(i.fd()), sources);
            effects.derives(float(i.fd() + 1), &[float(i.fd())]);
        }
        _ => effects.derives(float(i.fd()), sources),
    }
}

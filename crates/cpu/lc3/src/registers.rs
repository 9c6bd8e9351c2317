//! The CPU's cells, and the registers that a programmer sees in them.

use asmlab_machine::{Cell, Core, Description, Domain, Register, RegisterInfo};

use crate::{Model, format_word};

pub const R0: Register = Register(0);
pub const R6: Register = Register(6);
pub const R7: Register = Register(7);
/// Stands for the condition codes: N, Z and P are its sign.
pub const LAST_RESULT: Register = Register(8);
/// What the last TRAP overwrote, for HALT to put back.
pub const R7_BEFORE_TRAP: Register = Register(9);
/// The return address of the last TRAP.
pub const AFTER_TRAP: Register = Register(10);
/// The supervisor's R6 in user mode, and the user's in supervisor mode.
pub const OTHER_STACK: Register = Register(11);
pub const PRIORITY: Register = Register(12);

/// Code is compiled for the values of the cells from here on.
pub const MODEL: Register = Register(13);
/// 1 in supervisor mode.
pub const SUPERVISOR: Register = Register(14);
/// What user mode may not use, less the addresses that are lent to it.
pub const PROTECTED: Register = Register(15);
pub const LENT_START: Register = Register(16);
pub const LENT_LENGTH: Register = Register(17);

/// The ids below these are those of R0 to R7.
const PC: u16 = 8;
const PSR: u16 = 9;
const CC: u16 = 10;

/// Means user mode, except on PennSim, where it means supervisor mode.
const MODE_BIT: u32 = 0x8000;
const NEGATIVE: u32 = 0b100;
const ZERO: u32 = 0b010;
const POSITIVE: u32 = 0b001;

pub fn cell(register: Register) -> Cell {
    match register {
        SUPERVISOR => Cell::bits(1).steady(),
        PROTECTED => Cell::bits(17).steady(),
        MODEL | LENT_START | LENT_LENGTH => Cell::bits(16).steady(),
        _ => Cell::bits(16),
    }
}

pub fn describe() -> Description {
    let listed = |id, name: &str| RegisterInfo {
        id,
        name: name.to_owned(),
        bits: 16,
        group: Some("Registers"),
        ..RegisterInfo::default()
    };
    let flags = &[("N", 2), ("Z", 1), ("P", 0)];
    let mut registers: Vec<_> = (0..PC).map(|id| listed(id, &format!("r{id}"))).collect();
    registers.extend([
        listed(PC, "pc"),
        RegisterInfo { flags, ..listed(PSR, "psr") },
        RegisterInfo { flags, bits: 3, group: None, ..listed(CC, "cc") },
    ]);
    Description { name: "LC-3", registers, address_digits: 4, format_pc: format_word }
}

pub fn read(core: &Core, id: u16) -> u32 {
    match id {
        PC => core.pc,
        PSR => psr(core),
        CC => match core.register(LAST_RESULT) as i16 {
            ..0 => NEGATIVE,
            0 => ZERO,
            1.. => POSITIVE,
        },
        _ => core.register(Register(id as u8)),
    }
}

pub fn psr(core: &Core) -> u32 {
    let has_mode_bit = (core.register(SUPERVISOR) != 0) == (Model::of(core) == Model::PennSim);
    (u32::from(has_mode_bit) * MODE_BIT) | core.register(PRIORITY) << 8 | read(core, CC)
}

pub fn set_psr(core: &mut Core, value: u32) {
    let is_supervisor = (value & MODE_BIT != 0) == (Model::of(core) == Model::PennSim);
    core.put(SUPERVISOR, is_supervisor.into());
    core.put(PRIORITY, value >> 8 & 7);
    write(core, CC, value);
}

/// Exactly one condition code is always set: N or else P if asked for, and otherwise Z.
pub fn write(core: &mut Core, id: u16, value: u32) {
    match id {
        PC => core.pc = value,
        PSR => set_psr(core, value),
        CC if value & NEGATIVE != 0 => core.put(LAST_RESULT, 0xFFFF),
        CC => core.put(LAST_RESULT, value & POSITIVE),
        _ => core.put(Register(id as u8), value),
    }
}

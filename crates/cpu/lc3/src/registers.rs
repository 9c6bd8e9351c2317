//! The CPU's cells, and the registers that a programmer sees in them.

use asmlab_machine::{Core, Description, Domain, Register, RegisterInfo};

use crate::format_word;

pub const R0: Register = Register(0);
pub const R7: Register = Register(7);
/// Stands for the condition codes: N, Z and P are its sign.
pub const LAST_RESULT: Register = Register(8);
/// What the last TRAP overwrote, for HALT to put back.
pub const R7_BEFORE_TRAP: Register = Register(9);

/// The ids below these are those of R0 to R7.
const PC: u16 = 8;
const PSR: u16 = 9;
const CC: u16 = 10;

const USER_MODE: u32 = 0x8000;
const NEGATIVE: u32 = 0b100;
const ZERO: u32 = 0b010;
const POSITIVE: u32 = 0b001;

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
        PSR => USER_MODE | read(core, CC),
        CC => match core.register(LAST_RESULT) as i16 {
            ..0 => NEGATIVE,
            0 => ZERO,
            1.. => POSITIVE,
        },
        _ => core.register(Register(id as u8)),
    }
}

/// Exactly one condition code is always set: N or else P if asked for, and otherwise Z.
pub fn write(core: &mut Core, id: u16, value: u32) {
    match id {
        PC => core.pc = value,
        PSR | CC if value & NEGATIVE != 0 => core.put(LAST_RESULT, 0xFFFF),
        PSR | CC => core.put(LAST_RESULT, value & POSITIVE),
        _ => core.put(Register(id as u8), value),
    }
}

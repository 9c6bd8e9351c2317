//! The registers as a programmer sees them.

use asmlab_machine::{Core, Description, Domain, Register, RegisterInfo};

use crate::flags;
use crate::registers::{AX, BP, BX, CX, DI, DS, DX, ES, FS, GS, SI, SP, SS, upper_half};
use crate::x87::stack::{self, Stack};

#[derive(Clone, Copy)]
enum View {
    /// So many bits of a cell, from a position.
    Part(Register, u32, u32),
    Extended(Register),
    /// So many bits of the program counter, from a position.
    Counter(u32, u32),
    Flags,
    /// A register of the coprocessor, counted from the top of its stack, as an IEEE single.
    Real(usize),
    StatusWord,
    ControlWord,
}

const GENERAL: Option<&str> = Some("Registers");
const WIDE: Option<&str> = Some("386");
const COPROCESSOR: Option<&str> = Some("x87");

const fn word(register: Register) -> View {
    View::Part(register, 16, 0)
}

const VIEWS: &[(&str, View, Option<&str>)] = &[
    ("ax", word(AX), GENERAL),
    ("bx", word(BX), GENERAL),
    ("cx", word(CX), GENERAL),
    ("dx", word(DX), GENERAL),
    ("si", word(SI), GENERAL),
    ("di", word(DI), GENERAL),
    ("bp", word(BP), GENERAL),
    ("sp", word(SP), GENERAL),
    ("ip", View::Counter(16, 0), GENERAL),
    ("cs", View::Counter(16, 16), GENERAL),
    ("ds", word(DS), GENERAL),
    ("es", word(ES), GENERAL),
    ("ss", word(SS), GENERAL),
    ("flags", View::Flags, GENERAL),
    ("eax", View::Extended(AX), WIDE),
    ("ebx", View::Extended(BX), WIDE),
    ("ecx", View::Extended(CX), WIDE),
    ("edx", View::Extended(DX), WIDE),
    ("esi", View::Extended(SI), WIDE),
    ("edi", View::Extended(DI), WIDE),
    ("ebp", View::Extended(BP), WIDE),
    ("esp", View::Extended(SP), WIDE),
    ("fs", word(FS), WIDE),
    ("gs", word(GS), WIDE),
    ("st0", View::Real(0), COPROCESSOR),
    ("st1", View::Real(1), COPROCESSOR),
    ("st2", View::Real(2), COPROCESSOR),
    ("st3", View::Real(3), COPROCESSOR),
    ("st4", View::Real(4), COPROCESSOR),
    ("st5", View::Real(5), COPROCESSOR),
    ("st6", View::Real(6), COPROCESSOR),
    ("st7", View::Real(7), COPROCESSOR),
    ("fsw", View::StatusWord, COPROCESSOR),
    ("fcw", View::ControlWord, COPROCESSOR),
    ("al", View::Part(AX, 8, 0), None),
    ("ah", View::Part(AX, 8, 8), None),
    ("bl", View::Part(BX, 8, 0), None),
    ("bh", View::Part(BX, 8, 8), None),
    ("cl", View::Part(CX, 8, 0), None),
    ("ch", View::Part(CX, 8, 8), None),
    ("dl", View::Part(DX, 8, 0), None),
    ("dh", View::Part(DX, 8, 8), None),
];

const FLAG_NAMES: &[(&str, u32)] = &[
    ("OF", flags::OVERFLOW),
    ("DF", flags::DIRECTION),
    ("IF", flags::INTERRUPT),
    ("SF", flags::SIGN),
    ("ZF", flags::ZERO),
    ("AF", flags::AUXILIARY),
    ("PF", flags::PARITY),
    ("CF", flags::CARRY),
];

pub fn describe() -> Description {
    let info = |(id, &(name, view, group)): (u16, &(&str, View, _))| RegisterInfo {
        id,
        name: name.into(),
        // A label's value is its offset, so that is what `pc` is compared with.
        aliases: if name == "ip" { vec!["pc".into()] } else { Vec::new() },
        bits: match view {
            View::Part(_, bits, _) | View::Counter(bits, _) => bits,
            View::Extended(_) | View::Real(_) => 32,
            View::Flags | View::StatusWord | View::ControlWord => 16,
        },
        group,
        flags: match view {
            View::Flags => FLAG_NAMES,
            View::StatusWord => stack::CONDITIONS,
            _ => &[],
        },
        float: matches!(view, View::Real(_)),
    };
    Description {
        name: "x86",
        registers: (0..).zip(VIEWS).map(info).collect(),
        address_digits: 5,
        format_pc: |pc| format!("{:04X}:{:04X}", pc >> 16, pc & 0xffff),
    }
}

pub fn read(core: &Core, id: u16) -> u32 {
    let field = |whole: u32, bits: u32, position: u32| whole >> position & ((1 << bits) - 1);
    match VIEWS[usize::from(id)].1 {
        View::Part(cell, bits, position) => field(core.register(cell), bits, position),
        View::Counter(bits, position) => field(core.pc, bits, position),
        View::Extended(cell) => core.register(upper_half(cell)) << 16 | core.register(cell),
        View::Real(index) => Stack(&mut core.registers.clone()).single(index),
        View::StatusWord => stack::status_word(&mut core.registers.clone()),
        View::ControlWord => stack::control_word(&mut core.registers.clone()),
        View::Flags => flags::read(&mut core.registers.clone()),
    }
}

pub fn write(core: &mut Core, id: u16, value: u32) {
    let merge = |whole: u32, bits: u32, position: u32| {
        whole & !(((1 << bits) - 1) << position) | value << position
    };
    match VIEWS[usize::from(id)].1 {
        View::Part(cell, bits, position) => {
            core.set(cell, merge(core.register(cell), bits, position))
        }
        View::Counter(bits, position) => core.pc = merge(core.pc, bits, position),
        View::Extended(cell) => {
            core.set(cell, value & 0xffff);
            core.set(upper_half(cell), value >> 16);
        }
        View::Flags => flags::assign(core, value),
        View::Real(index) => Stack(&mut core.registers).set_single(index, value),
        View::StatusWord => Stack(&mut core.registers).set_status_word(value),
        View::ControlWord => stack::set_control_word(core, value),
    }
}

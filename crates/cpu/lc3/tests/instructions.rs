//! One instruction at a time, on a PennSim that is all RAM.

use asmlab_cpu_lc3::{Lc3, Model, disassemble};
use asmlab_machine::{Bus, Core, Cpu, Layout, Trap, Width};

const HERE: u32 = 0x3000;

/// Runs `word` with these registers set. Every address holds itself plus x100.
fn run(word: u16, before: &[(&str, u32)]) -> Result<Core, Trap> {
    let data = std::iter::once(0..0x1_0000).collect();
    let mut bus = Bus::new(&Layout { unit_shift: 1, data, ..Layout::default() }, 1);
    let words = (0..=u16::MAX).flat_map(|address| address.wrapping_add(0x100).to_le_bytes());
    bus.memory.write(0, &words.collect::<Vec<u8>>()).unwrap();
    let decoded = Lc3::decode(HERE, &word.to_le_bytes());
    let mut core = Core::new(bus, decoded.next);
    Model::PennSim.install(&mut core);
    for &(name, value) in before {
        Lc3::write_register(&mut core, id(name), value);
    }
    Lc3::execute(&mut core, &decoded.instruction).map(|()| core)
}

fn id(name: &str) -> u16 {
    Lc3::describe().register(name).unwrap().id
}

#[test]
fn instructions_leave_the_right_registers() {
    type Registers = &'static [(&'static str, u32)];
    let cases: &[(u16, &str, Registers, Registers)] = &[
        (0x1283, "ADD R1, R2, R3", &[("r2", 0xFFFF), ("r3", 1)], &[("r1", 0), ("psr", 0x0002)]),
        (0x12B0, "ADD R1, R2, #-16", &[("r2", 1)], &[("r1", 0xFFF1), ("cc", 4)]),
        (0x5283, "AND R1, R2, R3", &[("r2", 6), ("r3", 3)], &[("r1", 2), ("cc", 1)]),
        (0x52BE, "AND R1, R2, #-2", &[("r2", 0x8001)], &[("r1", 0x8000)]),
        (0x92BF, "NOT R1, R2", &[("r2", 0x00FF)], &[("r1", 0xFF00), ("cc", 4)]),
        (0x1293, "SUB R1, R2, R3", &[("r2", 2), ("r3", 3)], &[("r1", 0xFFFF)]),
        (0xD2BD, "MUL R1, R2, #-3", &[("r2", 5)], &[("r1", 0xFFF1)]),
        (0xE300, "LEA R1, x2F01", &[], &[("r1", 0x2F01), ("cc", 1)]),
        (0x22FF, "LD R1, x3100", &[], &[("r1", 0x3200)]),
        (0xA200, "LDI R1, x3001", &[], &[("r1", 0x3201)]),
        (0x62A0, "LDR R1, R2, #-32", &[("r2", 0)], &[("r1", 0x00E0)]),
        (0x4C00, "JSR x2C01", &[], &[("pc", 0x2C01), ("r7", 0x3001), ("cc", 2)]),
        (0x41C0, "JSRR R7", &[("r7", 0x4000)], &[("pc", 0x4000), ("r7", 0x3001)]),
        (0xC1C0, "RET", &[("r7", 0x4000)], &[("pc", 0x4000)]),
        (0xF025, "HALT", &[], &[("pc", 0x0125), ("r7", 0x3001)]),
    ];
    for &(word, text, before, after) in cases {
        assert_eq!(disassemble(HERE as u16, word), text);
        let core = run(word, before).unwrap();
        for &(name, value) in after {
            assert_eq!(Lc3::read_register(&core, id(name)), value, "{name} after {text}");
        }
    }
}

#[test]
fn stores_reach_their_address_and_keep_the_condition_codes() {
    for (word, address) in [(0x3202, 0x3003), (0xB202, 0x3103), (0x7282, 0x0001)] {
        let core = run(word, &[("r1", 0xBEEF), ("r2", 0xFFFF), ("cc", 1)]).unwrap();
        assert_eq!(core.bus.peek(Width::W16, address), Some(0xBEEF));
        assert_eq!(Lc3::read_register(&core, id("cc")), 1);
    }
}

#[test]
fn every_branch_follows_the_sign_of_the_last_result() {
    for (result, code) in [(0, 2), (1, 1), (0x7FFF, 1), (0x8000, 4), (0xFFFF, 4)] {
        let mut core = run(0x1020, &[("r0", result)]).unwrap();
        for nzp in 0..8_u16 {
            let branch = Lc3::decode(HERE, &(nzp << 9 | 4).to_le_bytes());
            core.pc = branch.next;
            Lc3::execute(&mut core, &branch.instruction).unwrap();
            assert_eq!(core.pc == 0x3005, nzp & code != 0, "{nzp:03b} after {result:#x}");
        }
    }
}

#[test]
fn a_word_with_stray_bits_is_no_instruction() {
    for word in [0x1008, 0x5010, 0x9000, 0xC002, 0x4001, 0xF100, 0xFFFF] {
        assert_eq!(run(word, &[]).err(), Some(Trap::Exception(1)));
        assert_eq!(disassemble(HERE as u16, word), format!(".FILL x{word:04X}"));
    }
}

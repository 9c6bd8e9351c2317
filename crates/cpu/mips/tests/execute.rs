//! Instructions run one by one on a bare machine.

use asmlab_cpu_mips::Operation::{self, *};
use asmlab_cpu_mips::registers::{
    self, CAUSE, DELAYED_BRANCHING, EPC, HANDLER, HI, LO, RA, STATUS,
};
use asmlab_cpu_mips::{FORMS, Field, Form, Mips};
use asmlab_machine::{Bus, Core, Cpu, Domain, Layout, Register, Stop};

const DATA: u32 = 0x1000;
const MINUS_ONE: u32 = u32::MAX;
const SMALLEST: u32 = 1 << 31;

/// An address is given as an offset from `$zero`.
fn encode(form: &Form, operands: &[u32]) -> u32 {
    form.fields
        .iter()
        .zip(operands)
        .fold(form.bits, |word, (field, &value)| word | field.place(value))
}

/// With `a` in register 1 and `b` in register 2.
fn core_with(a: u32, b: u32) -> Core {
    let layout =
        Layout { aligned: true, data: vec![DATA..DATA + 16, 0x2000..0x2004], ..Layout::default() };
    let mut core = Core::new(Bus::new(&layout, 1), 0);
    core.put(Register(1), a);
    core.put(Register(2), b);
    core
}

/// Runs the longest form of an operation.
fn step(core: &mut Core, operation: Operation, operands: &[u32]) -> Result<(), Stop> {
    let form = Form::all().filter(|form| form.operation == operation).last().unwrap();
    run(core, encode(form, operands))
}

fn run(core: &mut Core, word: u32) -> Result<(), Stop> {
    let decoded = Mips::decode(core.pc, &word.to_le_bytes());
    (core.current, core.pc) = (core.pc, decoded.next);
    let flow = Mips::execute(core, &decoded.instruction);
    flow.or_else(|trap| Mips::finish(core, &decoded.instruction, trap))
}

#[test]
fn checked_arithmetic_faults_exactly_when_it_overflows() {
    let edges = [0, 1, -1, 2, i32::MAX, i32::MIN, i32::MIN + 1];
    for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
        for (operation, expected) in [(Add, a.checked_add(b)), (Sub, a.checked_sub(b))] {
            let mut core = core_with(a as u32, b as u32);
            let result = step(&mut core, operation, &[3, 1, 2]).map(|()| core.registers[3] as i32);
            assert_eq!(result.ok(), expected, "{operation:?} {a} {b}");
        }
    }
}

#[test]
fn results_of_three_registers() {
    let cases = [
        (Addu, MINUS_ONE, 2, 1),
        (Nor, 0xf0, 0x0f, !0xff),
        (Slt, MINUS_ONE, 0, 1),
        (Sltu, MINUS_ONE, 0, 0),
        (Srav, SMALLEST, 63, MINUS_ONE),
        (Srlv, SMALLEST, 31, 1),
        (Movn, 7, 1, 7),
        (Movz, 7, 1, 0),
        (Mul, MINUS_ONE, 3, -3_i32 as u32),
        (Clz, 0x100, 0, 23),
        (Clo, 0xe000_0000, 0, 3),
    ];
    for (operation, a, b, expected) in cases {
        let mut core = core_with(a, b);
        step(&mut core, operation, &[3, 1, 2]).unwrap();
        step(&mut core, operation, &[0, 1, 2]).unwrap();
        assert_eq!(core.registers[..4], [0, a, b, expected], "{operation:?}");
    }
}

#[test]
fn hi_and_lo_hold_64_bits() {
    let before = 0x1_ffff_fffe_u64;
    let cases = [
        (Mult, MINUS_ONE, 2, -2_i64 as u64),
        (Multu, MINUS_ONE, 2, before),
        (Madd, 1, 2, before + 2),
        (Maddu, MINUS_ONE, 2, before * 2),
        (Msub, MINUS_ONE, 2, before + 2),
        (Msubu, MINUS_ONE, 1, before - 0xffff_ffff),
        (Div, -7_i32 as u32, 2, 0xffff_ffff_ffff_fffd),
        (Div, SMALLEST, MINUS_ONE, SMALLEST.into()),
        (Divu, 7, 0, before),
    ];
    for (operation, a, b, expected) in cases {
        let mut core = core_with(a, b);
        core.put(HI, (before >> 32) as u32);
        core.put(LO, before as u32);
        step(&mut core, operation, &[1, 2]).unwrap();
        let both = u64::from(core.register(HI)) << 32 | u64::from(core.register(LO));
        assert_eq!(both, expected, "{operation:?}");
    }
}

#[test]
fn the_left_and_right_accesses_move_a_word_at_any_address() {
    for offset in 0..4 {
        let mut core = core_with(0x4433_2211, MINUS_ONE);
        core.bus.memory.write(DATA, &[9; 8]);
        for (operation, register, end) in [(Swl, 1, 3), (Swr, 1, 0), (Lwl, 2, 3), (Lwr, 2, 0)] {
            step(&mut core, operation, &[register, DATA + offset + end]).unwrap();
        }
        let mut expected = [9; 8];
        expected[offset as usize..][..4].copy_from_slice(&[0x11, 0x22, 0x33, 0x44]);
        assert_eq!(core.bus.memory.bytes_from(DATA)[..8], expected);
        assert_eq!(core.registers[2], 0x4433_2211);
    }
}

#[test]
fn reals_become_integers_as_in_mars() {
    let cases = [
        (RoundWS, 2.5, 2),
        (RoundWS, 3.5, 4),
        (CvtWS, 3.5, 3),
        (CvtWS, f32::NAN, 0),
        (FloorWS, -0.5, -1),
        (CeilWS, 0.5, 1),
        (TruncWS, -1e20, i32::MAX),
    ];
    for (operation, real, expected) in cases {
        let mut core = core_with(0, 0);
        registers::set_single(&mut core, 2, real);
        step(&mut core, operation, &[0, 2]).unwrap();
        assert_eq!(core.register(registers::float(0)) as i32, expected, "{operation:?} {real}");
    }
}

#[test]
fn a_comparison_of_doubles_sets_only_its_own_flag() {
    let mut core = core_with(0, 0);
    registers::set_double(&mut core, 2, 1.5);
    step(&mut core, NegD, &[4, 2]).unwrap();
    let less = FORMS.iter().rfind(|form| form.mnemonic == "c.lt.d").unwrap();
    run(&mut core, encode(less, &[5, 4, 2])).unwrap();
    step(&mut core, MoveOnFlagD, &[6, 4, 5]).unwrap();
    step(&mut core, MoveOnFlagD, &[8, 4, 0]).unwrap();
    assert_eq!([6, 8].map(|number| registers::double(&core, number)), [-1.5, 0.0]);
    assert!(matches!(step(&mut core, AddD, &[1, 2, 4]), Err(Stop::Fault(_))));
}

#[test]
fn a_delayed_branch_is_taken_after_whatever_is_in_its_slot() {
    for in_slot in [Addu, AddS, J] {
        let mut core = core_with(0, 0);
        core.put(DELAYED_BRANCHING, 1);
        step(&mut core, Jal, &[0x40]).unwrap();
        assert_eq!((core.pc, core.register(RA)), (4, 8));
        step(&mut core, in_slot, &[]).unwrap();
        assert_eq!(core.pc, 0x100);
        step(&mut core, Bne, &[1, 2, 9]).unwrap();
        step(&mut core, Nop, &[]).unwrap();
        assert_eq!(core.pc, 0x108);
    }
}

#[test]
fn bit_fields_are_moved_as_in_release_2() {
    let cases: [(_, &[u32], u32); 7] = [
        (Rotr, &[2, 1, 4], 0xf123_480f),
        (Rotrv, &[2, 1, 0], 0x1234_80ff),
        (Ext, &[2, 1, 12, 7], 0x48),
        (Ins, &[2, 1, 4, 15], 0xaaaa_0ffa),
        (Wsbh, &[2, 1], 0x3412_ff80),
        (Seb, &[2, 1], MINUS_ONE),
        (Seh, &[2, 1], 0xffff_80ff),
    ];
    for (operation, operands, expected) in cases {
        let mut core = core_with(0x1234_80ff, 0xaaaa_aaaa);
        step(&mut core, operation, operands).unwrap();
        assert_eq!(core.registers[2], expected, "{operation:?}");
    }
}

#[test]
fn a_likely_branch_that_is_not_taken_skips_its_slot() {
    for (operation, next) in [(BeqLikely, 8), (BneLikely, 4)] {
        let mut core = core_with(1, 2);
        core.put(DELAYED_BRANCHING, 1);
        step(&mut core, operation, &[1, 2, 9]).unwrap();
        assert_eq!(core.pc, next);
    }
}

#[test]
fn a_big_endian_machine_numbers_a_words_bytes_from_the_top() {
    let mut core = core_with(0x0102_0304, 0);
    core.put(registers::BYTE_FLIP, 3);
    step(&mut core, Sw, &[1, DATA]).unwrap();
    for (load, offset, loaded) in [(Lb, 0, 1), (Lbu, 3, 4), (Lh, 2, 0x0304), (Lwl, 2, 0x0304_0304)]
    {
        step(&mut core, load, &[2, DATA + offset]).unwrap();
        assert_eq!(core.registers[2], loaded, "{load:?}");
    }
}

#[test]
fn an_exception_enters_the_handler_and_eret_leaves_it() {
    let cases =
        [(Teq, [1, 2], 13), (Break, [0, 0], 9), (Lw, [1, DATA + 2], 4), (Sdc1, [0, DATA + 4], 5)];
    for (operation, operands, code) in cases {
        let mut core = core_with(0, 0);
        core.put(HANDLER, 0x180);
        core.pc = 0x40;
        step(&mut core, operation, &operands).unwrap();
        assert_eq!(core.pc, 0x180);
        assert_eq!([CAUSE, EPC, STATUS].map(|cell| core.register(cell)), [code << 2, 0x40, 2]);
        step(&mut core, Eret, &[]).unwrap();
        assert_eq!((core.pc, core.register(STATUS)), (0x40, 0));
    }
}

#[test]
fn code_bits_that_other_assemblers_set_are_ignored() {
    let syscall = 0xc | Field::Code.place(5);
    assert_eq!(Mips::disassemble(0, &syscall.to_le_bytes()), "syscall");
    assert_eq!(Mips::disassemble(0, &[0xff; 4]), ".word 0xffffffff");
}

//! Random instructions, with jumps and pointers bent so that they loop and overwrite themselves.

use std::iter::once;

use asmlab_cpu_lc3::Lc3;
use asmlab_cpu_mips::{Form, Mips, registers as mips};
use asmlab_cpu_x86::{X86, far_pointer, registers as x86};
use asmlab_engine::{BackEnd, Engine};
use asmlab_machine::{Bus, Core, Cpu, Layout, MAX_CELLS, Register};
use fastrand::Rng;

use crate::agree::{RandomProgram, boot, check, check_steps};

#[test]
fn lc3_back_ends_agree() {
    check::<Lc3>(lc3_program);
}

#[test]
fn mips_back_ends_agree() {
    check::<Mips>(mips_program);
}

/// Each reaches the next in two ways, and tracing both every time would never end.
#[test]
fn a_long_run_of_branches_in_delay_slots_is_compiled() {
    const START: u32 = 0x40_0000;
    const BEQ_AT_V0_PAST_SLOT: u32 = 0x1022_0001;
    let words = [BEQ_AT_V0_PAST_SLOT; 80].into_iter().chain([0, 0, 2 << 26 | START >> 2, 0]);
    let code: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
    let program = RandomProgram {
        layout: Layout { data: once(START..START + 0x1000).collect(), ..Layout::default() },
        hole: 0..0,
        code_addresses: START..START + code.len() as u32,
        code,
        starts: vec![START],
        registers: vec![(mips::DELAYED_BRANCHING, 1), (Register(1), 1)],
    };
    let mut engine = Engine::<Mips>::new(BackEnd::Eager { after: 8 });
    engine.run(&mut boot::<Mips>(&program, 1), 10_000).unwrap();
    assert!(engine.compiled_steps() > 0);
}

#[test]
fn x86_back_ends_agree() {
    check::<X86>(|random| x86_program(random, x86_instruction));
}

#[test]
fn x87_and_string_back_ends_agree() {
    check::<X86>(|random| x86_program(random, x87_or_string_instruction));
}

#[test]
fn a_repeat_does_the_same_at_once_as_a_step_at_a_time() {
    check_steps::<X86>(|random| x86_program(random, x87_or_string_instruction));
}

#[test]
fn a_loosened_instruction_does_what_its_present_bytes_say() {
    let layout = Layout { data: once(0..0x11_0000).collect(), ..Layout::default() };
    let mut core = Core::new(Bus::new(&layout, 1), 0);
    let (mut random, pc) = (Rng::with_seed(1), far_pointer(0xf000, 0x100));
    let mut junk = vec![0; 0x2_0000];
    random.fill(&mut junk);
    core.bus.memory.write(0, &junk);
    let (start, mut loosened) = (core.bus.memory.snapshot(0), 0);
    for _ in 0..5000 {
        let mut bytes = x86_instruction(&mut random);
        let Some((loose, fixed_count)) = X86::loosen(pc, &bytes) else { continue };
        random.fill(&mut bytes[fixed_count.into()..]);
        let registers: [u32; 8] = std::array::from_fn(|_| edgy(&mut random) & 0xffff);
        let [expected, actual] = [X86::decode(pc, &bytes).instruction, loose].map(|instruction| {
            core.bus.memory.restore(&start);
            core.bus.memory.write(X86::address_of(pc), &bytes);
            (core.registers, core.pc) = ([0; MAX_CELLS], 0);
            core.registers[..8].copy_from_slice(&registers);
            core.bus.memory.set_tracing(true);
            let outcome = X86::interpret(&mut core, &instruction);
            (outcome, core.registers, core.pc, core.bus.memory.set_tracing(false))
        });
        assert_eq!(actual, expected, "{}", X86::disassemble(pc, &bytes));
        loosened += 1;
    }
    assert!(loosened > 500, "only {loosened} were loosened");
}

fn edgy(random: &mut Rng) -> u32 {
    let edge = random.choice([0u32, 0x80, 0x100, 0x8000, 0x10000, 0x8000_0000]).unwrap();
    if random.bool() { random.u32(..) } else { edge.wrapping_add_signed(random.i32(-2..2)) }
}

fn lc3_program(random: &mut Rng) -> RandomProgram {
    const START: u32 = 0x3000;
    let count = random.u32(8..40);
    let word = |index: u32| {
        let to_code = random.u32(..count).wrapping_sub(index + 1);
        let near = if random.u8(..8) == 0 { to_code } else { random.u32(64..72) };
        let (a, b) = (random.u32(..8) << 9, random.u32(..8) << 6);
        let operand = if random.bool() { random.u32(0x20..0x40) } else { random.u32(..8) };
        let word = match random.u8(..16) {
            _ if index == count - 1 => 0x0e00 | count.wrapping_neg() & 0x1ff,
            0..3 => a | to_code & 0x1ff,
            3..9 => random.choice([0x1000, 0x1000, 0x5000, 0xd000]).unwrap() | a | b | operand,
            9 => 0x903f | a | b,
            10..12 => {
                random.choice([0x2000, 0x3000, 0xa000, 0xb000, 0xe000]).unwrap() | a | near & 0x1ff
            }
            12..14 => random.choice([0x6000, 0x7000]).unwrap() | a | b | random.u32(..0x40),
            14 => 0x4800 | to_code & 0x7ff,
            _ => 0xc1c0,
        };
        (word as u16).to_le_bytes()
    };
    RandomProgram {
        layout: Layout { unit_shift: 1, data: once(0..0xfe00).collect(), ..Layout::default() },
        hole: 0x7000..0x9000,
        code: (0..count).flat_map(word).collect(),
        code_addresses: START..START + count,
        starts: (START..START + count).collect(),
        registers: (0..8).map(|number| (Register(number), edgy(random) & 0xffff)).collect(),
    }
}

fn mips_program(random: &mut Rng) -> RandomProgram {
    const START: u32 = 0x40_0000;
    const FIRST_POINTER: u32 = 16;
    // The code, and the middles and ends of the other windows.
    const POINTERS: [u32; 8] = [
        START,
        0x1000_0000,
        0x1000_0100,
        0x1000_0ff0,
        0x7fff_f100,
        0x7fff_f100,
        0x7fff_fff0,
        0x1000_0200,
    ];
    let count = random.u32(8..40);
    let word = |index: u32| {
        let form = random.choice(Vec::from_iter(Form::all())).unwrap();
        let operands = random.u32(..8) << 21
            | random.u32(..8) << 16
            | random.u32(..8) << 11
            | random.u32(..32) << 6;
        let word = form.fields.iter().fold(form.bits, |word, field| word | operands & field.mask());
        let target = random.u32(..count);
        let offset = target.wrapping_sub(index + 1) & 0xffff;
        let word = match word >> 26 {
            _ if index == count - 2 => 2 << 26 | START >> 2,
            1 | 4..8 | 0x14..0x18 => word & !0xffff | offset,
            0x11 if word >> 21 & 31 == 8 => word & !0xffff | offset,
            2 | 3 => word & 0xfc00_0000 | (START / 4 + target),
            0 if matches!(word & 0x3f, 8 | 9) => word | 31 << 21,
            8..=15 => word & !0xffff | edgy(random) & 0xffff,
            0x20.. => {
                let skew = if random.u8(..6) == 0 { random.u32(..4) } else { 0 };
                let base = (FIRST_POINTER + random.u32(..8)) << 21;
                word & 0xfc1f_0000 | base | (random.u32(..8) * 4 + skew).wrapping_sub(4) & 0xffff
            }
            _ => word,
        };
        word.to_le_bytes()
    };
    let code = (0..count).flat_map(word).collect();
    let mut registers: Vec<_> = (1..64).map(|number| (Register(number), edgy(random))).collect();
    registers.extend((FIRST_POINTER as u8..).map(Register).zip(POINTERS));
    registers.push((mips::DELAYED_BRANCHING, random.u32(..2)));
    registers.push((mips::BYTE_FLIP, 3 * random.u32(..2)));
    registers.push((mips::HANDLER, random.u32(..2) * (START + 4 * random.u32(..count))));
    let data = vec![0x1000_0000..0x1000_1000, 0x7fff_f000..0x8000_0000, START..START + 0x100];
    RandomProgram {
        layout: Layout { aligned: true, data, ..Layout::default() },
        hole: 0x1000_0100..0x1000_0208,
        code,
        code_addresses: START..START + 4 * count,
        starts: (0..count).map(|index| START + 4 * index).collect(),
        registers,
    }
}

fn x86_program(random: &mut Rng, instruction: fn(&mut Rng) -> Vec<u8>) -> RandomProgram {
    const SEGMENT: u32 = 0x100;
    let count = random.usize(6..24);
    let mut instructions: Vec<Vec<u8>> = (0..count).map(|_| instruction(random)).collect();
    instructions.push(vec![0xe9, 0, 0]);
    let offsets: Vec<u32> =
        (0..=count + 1).map(|index| instructions[..index].concat().len() as u32).collect();
    for (index, bytes) in instructions.iter_mut().enumerate() {
        let target = if index == count { 0 } else { offsets[random.usize(..count)] };
        let distance = target.wrapping_sub(offsets[index + 1]).to_le_bytes();
        match &mut bytes[..] {
            [0x70..=0x7f | 0xe0..=0xe3 | 0xeb, short] => *short = distance[0],
            [0xe8 | 0xe9, low, high] => [*low, *high] = [distance[0], distance[1]],
            [0x2e, 0xfe, 0x06, low, high] => [*low, *high] = [target as u8 + 1, 0],
            _ => {}
        }
    }
    let mut registers: Vec<_> =
        (0..8).map(|number| (Register(number), edgy(random) & 0xffff)).collect();
    registers.extend(
        [x86::DS, x86::ES, x86::SS].map(|segment| (segment, SEGMENT + random.u32(..3) * 0x700)),
    );
    registers.push((x86::CX, random.u32(..40)));
    let code = instructions.concat();
    RandomProgram {
        layout: Layout { data: once(0..0x11_0000).collect(), ..Layout::default() },
        hole: 0xc000..0x1_4000,
        code_addresses: SEGMENT * 16..SEGMENT * 16 + code.len() as u32,
        code,
        starts: offsets[..count].iter().map(|&offset| far_pointer(SEGMENT, offset)).collect(),
        registers,
    }
}

fn x86_instruction(random: &mut Rng) -> Vec<u8> {
    match random.u8(..40) {
        0..7 => return vec![random.u8(0x70..0x80), 0],
        7 => return vec![random.u8(0xe0..0xe4), 0],
        8 => return vec![0xe8, 0, 0],
        9 => return vec![0xc3],
        // INC BYTE CS:[an instruction's operand]
        10 => return vec![0x2e, 0xfe, 0x06, 0, 0],
        // IN or OUT, with the port in DX.
        11 => return vec![random.u8(0xec..=0xef)],
        _ => {}
    }
    loop {
        let prefixes: [&[u8]; 10] =
            [&[], &[], &[], &[], &[], &[0x66], &[0x0f], &[0x66, 0x0f], &[0x67], &[0xf3]];
        let mut bytes = random.choice(prefixes).unwrap().to_vec();
        bytes.resize_with(X86::MAX_LENGTH, || random.u8(..));
        let decoded = X86::decode(0, &bytes);
        let meaning = format!("{:?}", decoded.instruction);
        let goes_astray = ["Jump", "Call", "Return", "Loop", "Interrupt,", "Invalid"];
        if !goes_astray.iter().any(|operation| meaning.contains(operation)) {
            return bytes[..decoded.byte_count.into()].to_vec();
        }
    }
}

fn x87_or_string_instruction(random: &mut Rng) -> Vec<u8> {
    match random.u8(..32) {
        0..6 => x86_instruction(random),
        // FNINIT, FILD WORD [SI] and FNSTSW AX.
        6 => vec![0xdb, 0xe3],
        7..13 => vec![0xdf, 0x04],
        13 => vec![0xdf, 0xe0],
        // CLD or STD.
        19 => vec![random.u8(0xfc..=0xfd)],
        // Constants and functions.
        20..23 => vec![0xd9, random.u8(0xe8..)],
        // FCOMI and FCOMIP.
        23 => vec![random.choice([0xdb, 0xdf]).unwrap(), 0xf1],
        // MOV CX, and then a REP.
        14..17 => vec![0xb9, random.u8(..12), 0, random.u8(0xf2..=0xf3), random.u8(0xa4..=0xa7)],
        17..19 => vec![0xb9, random.u8(..12), 0, 0xf3, random.u8(0xaa..=0xaf)],
        _ => loop {
            let operand = random.choice([0x04, 0xc0, 0xc1, 0xc2]).unwrap() | random.u8(..8) << 3;
            let bytes = vec![random.u8(0xd8..=0xdf), operand];
            if !X86::disassemble(0, &bytes).contains("bad") {
                break bytes;
            }
        },
    }
}

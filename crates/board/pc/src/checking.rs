//! What the run-time checks need to know.

use asmlab_cpu_x86::registers::{AX, BP, BX, CX, DI, DS, DX, ES, SI};
use asmlab_cpu_x86::{X86, far_pointer};
use asmlab_machine::{Core, Cpu, Effects, Image, Register, Remark, Unset, UnsetBase};

use crate::boot::END_OF_PROGRAM_MEMORY;
use crate::{PSP_SEGMENT, hardware, rom};

const PSP: u32 = (PSP_SEGMENT as u32) << 4;
const USUAL_TICKS_PER_SECOND: f64 = 18.2;

const DS_NOT_SET: &str = "this uses DS, which has not been pointed at the program's data\n\
    DOS starts an .exe program with DS pointing elsewhere, so the variables cannot be found\n\
    begin with `mov ax, @data` (or the name of your data segment) and `mov ds, ax`";
const ES_NOT_SET: &str = "this uses ES, which has not been pointed at anything\n\
    string instructions take their destination from ES:DI, not DS:DI\n\
    to work on your own variables, set DS, and then do `push ds` and `pop es`";

const LOW: u32 = 0x00ff;
const HIGH: u32 = 0xff00;
const WORD: u32 = 0xffff;

pub fn unset(core: &Core, image: &Image) -> Unset {
    let has_variables = image.symbols.iter().any(|symbol| symbol.element_size.is_some());
    let base = |(register, check, text)| {
        // The environment's segment, the file control blocks and the arguments.
        UnsetBase { register, meant_for: PSP + 0x2c..PSP + 0x100, check, text }
    };
    let bases = [(DS, "ds-not-set", DS_NOT_SET), (ES, "uninitialised", ES_NOT_SET)].map(base);
    // emu8086's header lines point them at the program.
    let is_at_prefix = |base: &UnsetBase| core.register(base.register) == PSP_SEGMENT.into();
    let is_exe = image.stack.is_some();
    let (start, end) = (PSP + 0x100, u32::from(END_OF_PROGRAM_MEMORY) << 4);
    // A .com program finds its way out on top of the stack.
    let way_out = if is_exe { start..start } else { PSP + 0xfffe..PSP + 0x1_0000 };
    Unset {
        registers: vec![AX, BX, CX, DX, SI, DI, BP],
        memory: vec![start..way_out.start, way_out.end..end],
        is_reservation: Some(is_reservation),
        code_may_be_data: false,
        bases: bases
            .into_iter()
            .filter(|base| is_exe && has_variables && is_at_prefix(base))
            .collect(),
        exit: Some(far_pointer(PSP_SEGMENT.into(), 0)),
    }
}

/// NASM's `resb` and its kin, or nothing but `?`.
fn is_reservation(line: &str) -> bool {
    let code = line.split(';').next().unwrap_or_default().to_ascii_lowercase();
    let is_blank =
        |operand: &str| operand.trim_end_matches([' ', '\t', '\r', '\n', ')']).ends_with('?');
    code.split([' ', '\t', ':']).any(|word| matches!(word, "resb" | "resw" | "resd" | "resq"))
        || code.split(',').all(is_blank)
}

pub fn service_effects(vector: u32, core: &Core, effects: &mut dyn Effects) {
    let function = core.register(AX) >> 8;
    if matches!(vector, 0x10 | 0x16 | 0x1a | 0x21) {
        effects.uses(AX, HIGH);
    }
    if vector == 0x21 && matches!(function, 0x09 | 0x0a | 0x3c | 0x3d | 0x3f | 0x40 | 0x41) {
        let address = X86::address_of(far_pointer(core.register(DS), core.register(DX)));
        [DS, DX].into_iter().for_each(|register| effects.points(register, address));
        if function == 0x09 {
            let text = core.bus.memory.bytes_from(address).iter().take(0x1_0000);
            effects.reads(address, text.take_while(|&&byte| byte != b'$').count());
        }
    }
    type Parts = &'static [(Register, u32)];
    let (arguments, results): (Parts, Parts) = match (vector, function) {
        (0x21, 0x01 | 0x07 | 0x08 | 0x09 | 0x0a | 0x0b | 0x0c | 0x19) => (&[], &[(AX, LOW)]),
        (0x21, 0x02 | 0x06) => (&[(DX, LOW)], &[(AX, LOW)]),
        (0x21, 0x25) => (&[(AX, LOW), (DX, WORD)], &[]),
        (0x21, 0x37) => (&[], &[(DX, LOW)]),
        (0x21, 0x63) => (&[], &[(SI, WORD), (DS, WORD)]),
        (0x21, 0x2f | 0x34 | 0x35) => (&[], &[(BX, WORD), (ES, WORD)]),
        (0x21, 0x3f | 0x40) => (&[(BX, WORD), (CX, WORD)], &[(AX, WORD)]),
        (0x21, 0x4c) | (0x10, 0x01 | 0x05 | 0x0b | 0x13) => (&[], &[]),
        (0x10, 0x00 | 0x0e) => (&[(AX, LOW)], &[]),
        (0x10, 0x02) => (&[(DX, WORD)], &[]),
        (0x10, 0x06 | 0x07) => (&[(AX, LOW), (CX, WORD), (DX, WORD)], &[]),
        (0x10, 0x09 | 0x0a) => (&[(AX, LOW), (CX, WORD)], &[]),
        (0x10, 0x0c) => (&[(AX, LOW), (CX, WORD), (DX, WORD)], &[]),
        (0x16, _) => (&[], &[(AX, WORD)]),
        (0x10 | 0x11 | 0x12 | 0x15 | 0x1a | 0x21 | 0x33 | 0x66, _) => {
            (&[], &[(AX, WORD), (BX, WORD), (CX, WORD), (DX, WORD)])
        }
        _ => (&[], &[]),
    };
    arguments.iter().for_each(|&(register, bits)| effects.uses(register, bits));
    results.iter().for_each(|&(register, bits)| effects.sets(register, bits));
}

/// What the next program would trip over.
pub fn left_behind(core: &Core, image: &Image) -> Vec<Remark> {
    let now = hardware::describe(core);
    // DOS itself puts back 22h to 24h, and nothing calls the others that are left out.
    let called = (0..0x1d).chain(0x20..0x22).chain(0x25..0x34).chain(0x70..0x78);
    let is_hooked = |number: &u8| now.vectors[usize::from(*number)] != rom::first_handler(*number);
    let describe = |number: u8| {
        let address = X86::address_of(now.vectors[usize::from(number)]);
        match image.symbols.iter().find(|symbol| symbol.address == Some(address)) {
            Some(handler) => format!("{number:02X}h (`{}`)", handler.name),
            None => format!("{number:02X}h"),
        }
    };
    let hooked: Vec<String> = called.filter(is_hooked).take(4).map(describe).collect();
    let mut remarks = Vec::new();
    if !hooked.is_empty() {
        let text = format!(
            "the program ends without putting back interrupt vector {}\n\
             DOS reuses the program's memory, so the next such interrupt would crash the PC\n\
             save each vector before replacing it (INT 21h, function 35h), and restore it before this line",
            hooked.join(", ")
        );
        remarks.push(Remark::new("vector-not-restored", core.current, text));
    }
    if (now.timer_rate - USUAL_TICKS_PER_SECOND).abs() > 0.1 {
        let text = format!(
            "the program ends with the timer ticking {:.1} times a second, not {USUAL_TICKS_PER_SECOND}\n\
             DOS's clock would go wrong: send 36h to port 43h, and then 0 twice to port 40h",
            now.timer_rate
        );
        remarks.push(Remark::new("timer-not-restored", core.current, text));
    }
    remarks
}

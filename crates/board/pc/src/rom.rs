//! The BIOS's own code. Programs save a vector and jump to it later, so each service is real code:
//! a call to the board, and an IRET.

use std::ops::Range;

use asmlab_cpu_x86::{SERVICE_OPCODE, X86, far_pointer};
use asmlab_machine::{Cpu, Memory};

use crate::boot::put;

const SEGMENT: u32 = 0xf000;
const SIZE: u32 = 0x1_0000;
/// The only part that is RAM. The sound, mouse and network drivers have their variables here.
const VARIABLES: Range<u32> = 0xe10..0xe30;
const STUB_SIZE: u32 = 4;
const IRET: u8 = 0xcf;
const NOP: u8 = 0x90;

/// The rest of INT 8, once the tick has been counted.
pub const AFTER_TICK: u32 = far_pointer(SEGMENT, 0x400);
#[rustfmt::skip]
const AFTER_TICK_CODE: &[u8] = &[
    0x1e, 0x50, 0x52, // push ds, ax, dx
    0xcd, 0x1c,       // int 1Ch
    0xfa,             // cli
    0xb0, 0x20,       // mov al, 20h
    0xe6, 0x20,       // out 20h, al
    0x5a, 0x58, 0x1f, // pop dx, ax, ds
    IRET,
];

/// The IRET of a call that was ignored. The board remarks on it when it is first reached.
pub const AFTER_IGNORING: u32 = far_pointer(SEGMENT, 0x410);

/// The rest of a DOS call that has found no key. It only takes time, as much as in DOSBox, because
/// games set their pace by counting such calls.
pub const AFTER_EMPTY_POLL: Range<u32> = far_pointer(SEGMENT, 0x500)..far_pointer(SEGMENT, 0x640);

/// Calls a program's mouse handler. It is entered as an interrupt is. As in DOSBox, DS stays as the
/// program had it, and handlers rely on that.
pub const MOUSE_CALL: u32 = far_pointer(SEGMENT, 0x420);
/// AX, BX, CX, DX, SI and DI for that call, and then the handler's address.
pub const MOUSE_ARGUMENTS: u32 = far_pointer(SEGMENT, 0x480);
/// A byte that is not zero while the call is under way.
pub const MOUSE_IS_BUSY: u32 = far_pointer(SEGMENT, 0xe28);
#[rustfmt::skip]
const MOUSE_CALL_CODE: &[u8] = &[
    0x1e, 0x06, 0x60,                   // push ds, es; pusha
    0x2e, 0xa1, 0x80, 0x04,             // mov ax, cs:[480h]
    0x2e, 0x8b, 0x1e, 0x82, 0x04,       // mov bx, cs:[482h]
    0x2e, 0x8b, 0x0e, 0x84, 0x04,       // mov cx, cs:[484h]
    0x2e, 0x8b, 0x16, 0x86, 0x04,       // mov dx, cs:[486h]
    0x2e, 0x8b, 0x36, 0x88, 0x04,       // mov si, cs:[488h]
    0x2e, 0x8b, 0x3e, 0x8a, 0x04,       // mov di, cs:[48Ah]
    0xfb,                               // sti
    0x2e, 0xff, 0x1e, 0x8c, 0x04,       // call far cs:[48Ch]
    0xfa,                               // cli
    0x2e, 0xc6, 0x06, 0x28, 0x0e, 0x00, // mov byte ptr cs:[0E28h], 0
    0xe4, 0x21,                         // in al, 21h, so that the board looks again
    0x61, 0x07, 0x1f,                   // popa; pop es, ds
    IRET,
];

pub fn install(memory: &mut Memory) {
    let vectors: Vec<u8> = (0..=u8::MAX).map(first_handler).flat_map(u32::to_le_bytes).collect();
    let stubs: Vec<u8> = (0..=u8::MAX)
        .flat_map(|vector| [SERVICE_OPCODE[0], SERVICE_OPCODE[1], vector, IRET])
        .collect();
    let dawdle = [vec![NOP; AFTER_EMPTY_POLL.len() - 1], vec![IRET]].concat();
    put(memory, 0, &vectors);
    for (pc, code) in [
        (stub(0), &stubs[..]),
        (AFTER_TICK, AFTER_TICK_CODE),
        (AFTER_IGNORING, &[IRET]),
        (AFTER_EMPTY_POLL.start, &dawdle),
        (MOUSE_CALL, MOUSE_CALL_CODE),
    ] {
        put(memory, X86::address_of(pc), code);
    }
    let start = SEGMENT * 16;
    memory.make_read_only(start..start + VARIABLES.start);
    memory.make_read_only(start + VARIABLES.end..start + SIZE);
}

/// What a vector first holds. ECE291's exit routine checks that the timer's hook is a bare IRET,
/// and takes any of the unassigned vectors that is not zero for a note from its library. A
/// resident program finds out in the same way whether it is loaded already.
pub fn first_handler(vector: u8) -> u32 {
    match vector {
        0x1c => stub(vector) + STUB_SIZE - 1,
        0x66 => crate::sound::ENTRY,
        0x60..=0x65 | 0x79..=0x7f => 0,
        _ => stub(vector),
    }
}

/// The program counter of the code that calls the board for a vector.
pub fn stub(vector: u8) -> u32 {
    far_pointer(SEGMENT, u32::from(vector) * STUB_SIZE)
}

/// `pc` is within a stub.
pub fn vector_of_stub(pc: u32) -> u8 {
    ((pc - stub(0)) / STUB_SIZE) as u8
}

pub fn is_stub(pc: u32) -> bool {
    (stub(0)..stub(u8::MAX) + STUB_SIZE).contains(&pc)
        || pc == AFTER_IGNORING
        || AFTER_EMPTY_POLL.contains(&pc)
}

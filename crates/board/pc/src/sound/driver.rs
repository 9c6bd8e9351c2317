//! INT 66h, and the memory of the two drivers that share it. They are always loaded.

use asmlab_cpu_x86::far_pointer;
use asmlab_cpu_x86::registers::AX;
use asmlab_machine::{Memory, Stop};

use super::{digpak, midpak};
use crate::boot::put;
use crate::call::Call;
use crate::rom;

pub const SEGMENT: u32 = 0xf000;
/// Programs look for this just before the handler.
const SIGNATURE: &[u8] = b"MIDIKR";
const HANDLER: u32 = 0xe06;
pub const ENTRY: u32 = far_pointer(SEGMENT, HANDLER);

// The variables, where the ROM has RAM. Programs are told where most of them are.
pub const CLOCK: u32 = 0xe10;
pub const TRIGGER_COUNT: u32 = 0xe14;
pub const TRIGGER_VALUE: u32 = 0xe16;
pub const IS_PENDING: u32 = 0xe18;
pub const SEMAPHORE: u32 = 0xe1a;
/// Its address, and then its DS.
pub const CALLBACK: u32 = 0xe1c;
pub const NAME: u32 = 0xe30;

/// The handler that makes DIGPAK's callback.
pub const CALLER: u32 = 0xe50;
#[rustfmt::skip]
const CALLER_CODE: &[u8] = &[
    0x1e, 0x06, 0x60,             // push ds, es; pusha
    0xb0, 0x20,                   // mov al, 20h
    0xe6, 0x20,                   // out 20h, al
    0x2e, 0x8e, 0x1e, 0x20, 0x0e, // mov ds, cs:[0E20h]
    0x2e, 0xff, 0x1e, 0x1c, 0x0e, // call far cs:[0E1Ch]
    0x61, 0x07, 0x1f,             // popa; pop es, ds
    0xcf,                         // iret
];
const FAR_JUMP: u8 = 0xea;

pub fn install(memory: &mut Memory) {
    let code = [SIGNATURE, &[FAR_JUMP], &rom::stub(0x66).to_le_bytes()].concat();
    store(memory, HANDLER - SIGNATURE.len() as u32, &code);
    store(memory, NAME, b"asmlab Sound Blaster\0");
    store(memory, CALLER, CALLER_CODE);
}

pub fn call(call: &mut Call) -> Result<(), Stop> {
    match call.word(AX) {
        function @ ..0x700 => digpak::call(call, function),
        function => midpak::call(call, function),
    }
}

pub fn unknown(function: u32) -> Stop {
    Stop::Fault(format!(
        "the sound drivers' INT 66h has no function {function:04X}h\n\
         all of AX chooses the function: DIGPAK's are from 688h, and MIDPAK's from 700h"
    ))
}

/// Says that a call would give the same answer until a time in microseconds.
pub fn note_steady(call: &mut Call, until: Option<u64>) {
    let bus = &mut call.core.bus;
    bus.note_steady(until.map_or(u64::MAX, |micros| bus.clock.time_at(micros)));
}

pub fn store(memory: &mut Memory, offset: u32, bytes: &[u8]) {
    put(memory, (SEGMENT << 4) + offset, bytes);
}

pub fn load_word(memory: &Memory, offset: u32) -> u16 {
    let bytes = memory.bytes_from((SEGMENT << 4) + offset);
    u16::from_le_bytes([bytes[0], bytes[1]])
}

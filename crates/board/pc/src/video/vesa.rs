//! Function 4Fh: VESA's extensions, version 1.2. Memory is reached through one window of 64 KB.

use asmlab_cpu_x86::far_pointer;
use asmlab_cpu_x86::registers::{AX, BX, CX, DI, DX, ES};

use super::fonts::ROM_SEGMENT;
use super::mode;
use crate::boot::put;
use crate::call::Call;
use crate::vga::modes::{Format, MODES, Mode};
use crate::vga::{self, Vga, WINDOW, WINDOW_SIZE};

const BANK_COUNT: usize = 64;
const MEMORY_SIZE: usize = BANK_COUNT * WINDOW_SIZE;
const DONE: u32 = 0x004f;
const FAILED: u32 = 0x014f;
const KEEPS_MEMORY: u16 = 0x8000;

// What the answers point at, in the card's ROM.
const NAME: (u32, &[u8]) = (0x0e00, b"asmlab\0");
/// `mov ax, 4F05h`, `int 10h`, `retf`
const BANK_SWITCH: (u32, &[u8]) = (0x0e10, &[0xb8, 0x05, 0x4f, 0xcd, 0x10, 0xcb]);
const MODE_LIST: u32 = 0x0e20;

pub fn call(call: &mut Call) {
    let result = match call.al() {
        0x00 => describe_card(call),
        0x01 => describe_mode(call),
        0x02 => set_mode(call),
        0x03 => {
            let number = call.device::<Vga>().mode.number;
            call.set_word(BX, number.into());
            Some(())
        }
        0x05 => choose_bank(call),
        0x06 => choose_pitch(call),
        0x07 => choose_start(call),
        _ => None,
    };
    call.set_word(AX, result.map_or(FAILED, |()| DONE));
}

fn describe_card(call: &mut Call) -> Option<()> {
    let numbers = MODES.iter().map(|mode| mode.number).filter(|&number| number >= 0x100);
    let list: Vec<u8> = numbers.chain([0xffff]).flat_map(u16::to_le_bytes).collect();
    let (name, list) = (put_in_rom(call, NAME), put_in_rom(call, (MODE_LIST, &list)));
    answer(call, &[b"VESA", &[2, 1], &name, &[0; 4], &list, &[BANK_COUNT as u8]])
}

fn describe_mode(call: &mut Call) -> Option<()> {
    const COLOUR_GRAPHICS: u8 = 0x1b;
    const READ_AND_WRITE: u8 = 0x07;
    let mode = Mode::numbered(call.word(CX) as u16 & 0x1ff)?;
    let Format::Vesa { bits } = mode.format else { return None };
    let pitch = usize::from(mode.width) * mode.bytes_per_pixel();
    let more_pages = (MEMORY_SIZE / (pitch * usize::from(mode.height)) - 1) as u8;
    // The memory model, and then the size and position of red, green, blue and the spare bits.
    let (model, fields) = match bits {
        8 => (4, [0; 8]),
        15 => (6, [5, 10, 5, 5, 5, 0, 1, 15]),
        16 => (6, [5, 11, 6, 5, 5, 0, 0, 0]),
        _ => (6, [8, 16, 8, 8, 8, 0, 8, 24]),
    };
    let kilobytes = ((WINDOW_SIZE / 1024) as u16).to_le_bytes();
    let bank_switch = put_in_rom(call, BANK_SWITCH);
    answer(
        call,
        &[
            &[COLOUR_GRAPHICS, 0, READ_AND_WRITE, 0],
            &kilobytes,
            &kilobytes,
            &(WINDOW.start >> 4).to_le_bytes(),
            &bank_switch,
            &(pitch as u16).to_le_bytes(),
            &mode.width.to_le_bytes(),
            &mode.height.to_le_bytes(),
            &[8, mode.character_height(), 1, bits, 1, model, 0, more_pages, 1],
            &fields,
        ],
    )
}

fn set_mode(call: &mut Call) -> Option<()> {
    let request = call.word(BX) as u16;
    let mode = Mode::numbered(request & !KEEPS_MEMORY)?;
    let set = if request & KEEPS_MEMORY == 0 { mode::set_and_clear } else { mode::set };
    set(&mut call.core.bus, mode);
    Some(())
}

fn choose_bank(call: &mut Call) -> Option<()> {
    let (request, bank) = (call.word(BX), call.word(DX) as usize);
    let view = &mut call.device::<Vga>().vesa;
    match request {
        0x000 if bank < BANK_COUNT => view.bank = bank,
        0x100 => {
            let bank = view.bank;
            call.set_word(DX, bank as u32);
        }
        _ => return None,
    }
    vga::move_window(&mut call.core.bus);
    Some(())
}

fn choose_pitch(call: &mut Call) -> Option<()> {
    let (sets, width) = (call.low(BX) == 0, call.word(CX) as usize);
    let Vga { mode, vesa, .. } = call.device();
    let size = mode.bytes_per_pixel();
    if sets {
        let fits =
            width >= mode.width.into() && width * size * usize::from(mode.height) <= MEMORY_SIZE;
        vesa.pitch = fits.then_some(width * size)?;
    }
    let pitch = vesa.pitch;
    for (register, value) in [(BX, pitch), (CX, pitch / size), (DX, MEMORY_SIZE / pitch)] {
        call.set_word(register, value as u32);
    }
    Some(())
}

fn choose_start(call: &mut Call) -> Option<()> {
    let (sets, x, y) = (call.low(BX) != 1, call.word(CX) as usize, call.word(DX) as usize);
    let Vga { mode, vesa, .. } = call.device();
    let size = mode.bytes_per_pixel();
    if sets {
        vesa.start = Some(y * vesa.pitch + x * size).filter(|&start| start < MEMORY_SIZE)?;
    } else {
        let (x, y) = (vesa.start % vesa.pitch / size, vesa.start / vesa.pitch);
        call.set_word(CX, x as u32);
        call.set_word(DX, y as u32);
    }
    Some(())
}

/// Returns a far pointer to the bytes.
fn put_in_rom(call: &mut Call, (offset, bytes): (u32, &[u8])) -> [u8; 4] {
    put(&mut call.core.bus.memory, ROM_SEGMENT * 16 + offset, bytes);
    far_pointer(ROM_SEGMENT, offset).to_le_bytes()
}

fn answer(call: &mut Call, fields: &[&[u8]]) -> Option<()> {
    let mut block = fields.concat();
    block.resize(256, 0);
    call.write(call.word(ES), call.word(DI), &block);
    Some(())
}

//! Function 11h, and the fonts in the card's ROM.

use asmlab_cpu_x86::registers::{BP, BX, CX, DX, ES};
use asmlab_cpu_x86::{X86, far_pointer};
use asmlab_machine::{Bus, Cpu, Stop};

use super::{mode, variables};
use crate::boot::put;
use crate::call::Call;
use crate::unsupported;
use crate::vga::Vga;
use crate::vga::font::{self, GLYPH_SIZE};
use crate::vga::registers::{crtc, sequencer};

pub const ROM_SEGMENT: u32 = 0xc000;
const ROM_SIZE: u32 = 0x8000;
/// Where the first PC had the first half of its font.
const FIRST_HALF: u32 = 0xf_fa6e;
const HALF_SIZE: u32 = 128 * 8;
/// An empty list of the glyphs that differ when they are nine dots wide.
const NO_ALTERNATES: u32 = 0x0ffe;

// These vectors point at the glyphs for graphics modes.
const SECOND_HALF_VECTOR: u32 = 0x1f;
const FONT_VECTOR: u32 = 0x43;

pub fn initialise(bus: &mut Bus) {
    bus.memory.make_read_only(ROM_SEGMENT * 16..ROM_SEGMENT * 16 + ROM_SIZE);
    for height in [8, 14, 16] {
        put(&mut bus.memory, X86::address_of(in_rom(height)), font::built_in(height));
    }
    put(&mut bus.memory, FIRST_HALF, &font::built_in(8)[..HALF_SIZE as usize]);
    set_vector(bus, SECOND_HALF_VECTOR, in_rom(8) + HALF_SIZE);
}

/// For a mode that has just been set.
pub fn reset(bus: &mut Bus, height: u8, is_text: bool) {
    set_vector(bus, FONT_VECTOR, in_rom(if is_text { 8 } else { height }));
    if is_text {
        load(bus, 0, 0, font::built_in(height), height);
    }
}

/// The rows of a character in a graphics mode.
pub fn glyph(bus: &Bus, code: u8, height: u32) -> Vec<u8> {
    let is_cga = variables::byte(bus, variables::MODE) <= 6;
    let (table, code) = match code {
        0x80.. if is_cga => (SECOND_HALF_VECTOR, code - 0x80),
        _ => (FONT_VECTOR, code),
    };
    let address = X86::address_of(vector(bus, table)) + u32::from(code) * height;
    bus.memory.padded_bytes(address, height as usize)
}

pub fn call(call: &mut Call) -> Result<(), Stop> {
    let (function, block) = (call.al(), call.low(BX));
    let own_font = far_pointer(call.word(ES), call.word(BP));
    match function {
        0x00 | 0x10 => {
            let height = call.high(BX).clamp(1, GLYPH_SIZE as u8);
            let size = call.word(CX).min(256) as usize * usize::from(height);
            let glyphs: Vec<u8> = call.bytes(call.word(ES), call.word(BP)).take(size).collect();
            let first = call.word(DX);
            load(&mut call.core.bus, block, first, &glyphs, height);
            if function == 0x10 {
                fit_rows(&mut call.core.bus, height);
            }
        }
        0x01 | 0x02 | 0x04 | 0x11 | 0x12 | 0x14 => {
            let height = [14, 8, 16][usize::from(function & 7) / 2];
            load(&mut call.core.bus, block, 0, font::built_in(height), height);
            if function > 0x10 {
                fit_rows(&mut call.core.bus, height);
            }
        }
        0x03 => call.device::<Vga>().registers.sequencer[sequencer::FONT_SELECT] = block,
        0x20 => set_vector(&mut call.core.bus, SECOND_HALF_VECTOR, own_font),
        0x21 => choose_for_graphics(call, own_font, call.low(CX)),
        0x22..=0x24 => {
            let height = [14, 8, 16][usize::from(function - 0x22)];
            choose_for_graphics(call, in_rom(height), height);
        }
        0x30 => {
            describe(call);
            return Ok(());
        }
        _ => return Err(unsupported::subfunction(call.vector, call.function(), function)),
    }
    call.device::<Vga>().is_in_use = true;
    Ok(())
}

fn load(bus: &mut Bus, block: u8, first: u32, glyphs: &[u8], height: u8) {
    let vga = bus.devices.get_mut::<Vga>();
    // In a graphics mode, plane 2 is part of the picture.
    if vga.registers.is_text() {
        for (code, rows) in (first..).zip(glyphs.chunks(height.into())) {
            vga.memory.write_glyph(font::block_address(block) + code * GLYPH_SIZE, rows);
        }
    }
}

/// Gives the screen as many rows of characters of this height as fit.
fn fit_rows(bus: &mut Bus, height: u8) {
    let Vga { mode, registers, .. } = bus.devices.get_mut();
    if !registers.is_text() {
        return;
    }
    let rows = (u32::from(mode.height) / u32::from(height)).min(256);
    registers.crtc[crtc::LAST_SCAN_LINE] =
        registers.crtc[crtc::LAST_SCAN_LINE] & 0xe0 | (height - 1);
    registers.set_shown_lines(rows * u32::from(height) * registers.line_height());
    let page_size = (rows * u32::from(mode.columns()) * 2).next_multiple_of(0x100);
    variables::set_word(bus, variables::PAGE_SIZE, page_size);
    variables::set(bus, variables::LAST_ROW, &[(rows - 1) as u8, height, 0]);
    mode::set_cursor_shape(bus, mode::UNDERLINE);
}

fn choose_for_graphics(call: &mut Call, font: u32, height: u8) {
    let rows = match call.low(BX) {
        0 => call.low(DX),
        1 => 14,
        3 => 43,
        _ => 25,
    };
    set_vector(&mut call.core.bus, FONT_VECTOR, font);
    variables::set(&mut call.core.bus, variables::LAST_ROW, &[rows.wrapping_sub(1), height, 0]);
}

fn describe(call: &mut Call) {
    let bus = &call.core.bus;
    let pointer = match call.high(BX) {
        0 => vector(bus, SECOND_HALF_VECTOR),
        1 => vector(bus, FONT_VECTOR),
        2 => in_rom(14),
        3 => in_rom(8),
        4 => in_rom(8) + HALF_SIZE,
        6 => in_rom(16),
        _ => far_pointer(ROM_SEGMENT, NO_ALTERNATES),
    };
    let [last_row, height] = variables::get(bus, variables::LAST_ROW);
    call.set_word(ES, pointer >> 16);
    call.set_word(BP, pointer);
    call.set_word(CX, height.into());
    call.set_bytes(DX, call.high(DX), last_row);
}

fn in_rom(height: u8) -> u32 {
    let offset = match height {
        8 => 0x1000,
        14 => 0x1800,
        _ => 0x2600,
    };
    far_pointer(ROM_SEGMENT, offset)
}

fn vector(bus: &Bus, number: u32) -> u32 {
    u32::from_le_bytes(
        *bus.memory.bytes_from(number * 4).first_chunk().expect("vectors are in RAM"),
    )
}

fn set_vector(bus: &mut Bus, number: u32, pointer: u32) {
    put(&mut bus.memory, number * 4, &pointer.to_le_bytes());
}

//! The video BIOS's variables in segment 40h. Programs read and change them, so they are kept
//! nowhere else.

use asmlab_machine::Bus;

use crate::boot::put;

const START: u32 = 0x400;

pub const MODE: u32 = 0x49;
pub const COLUMNS: u32 = 0x4a;
pub const PAGE_SIZE: u32 = 0x4c;
pub const PAGE_START: u32 = 0x4e;
/// A column and a row for each of eight pages.
pub const CURSORS: u32 = 0x50;
pub const CURSOR_SHAPE: u32 = 0x60;
pub const PAGE: u32 = 0x62;
pub const CRTC_PORT: u32 = 0x63;
pub const CGA_MODE: u32 = 0x65;
pub const CGA_COLOURS: u32 = 0x66;
pub const LAST_ROW: u32 = 0x84;
pub const CHARACTER_HEIGHT: u32 = 0x85;
pub const CONTROL: u32 = 0x87;
pub const SWITCHES: u32 = 0x88;
pub const OPTIONS: u32 = 0x89;
pub const END: usize = 0x8a;

// Bits of `CONTROL`.
pub const EXACT_CURSOR: u8 = 0x01;
pub const KEPT_MEMORY: u8 = 0x80;
// Bits of `OPTIONS`. With neither count of lines, text has 350.
pub const KEEPS_PALETTE: u8 = 0x08;
pub const LINES_400: u8 = 0x10;
pub const LINES_200: u8 = 0x80;

#[inline(always)]
pub fn get<const N: usize>(bus: &Bus, variable: u32) -> [u8; N] {
    *bus.memory.peek(START + variable).expect("the variables are in RAM")
}

#[inline]
pub fn byte(bus: &Bus, variable: u32) -> u8 {
    get::<1>(bus, variable)[0]
}

pub fn word(bus: &Bus, variable: u32) -> u32 {
    u16::from_le_bytes(get(bus, variable)).into()
}

#[inline(always)]
pub fn set(bus: &mut Bus, variable: u32, bytes: &[u8]) {
    put(&mut bus.memory, START + variable, bytes);
}

pub fn set_word(bus: &mut Bus, variable: u32, value: u32) {
    set(bus, variable, &(value as u16).to_le_bytes());
}

/// Changes only the bits in `mask`.
pub fn set_bits(bus: &mut Bus, variable: u32, mask: u8, bits: u8) {
    set(bus, variable, &[byte(bus, variable) & !mask | bits & mask]);
}

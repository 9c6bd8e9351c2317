//! Memory in the planar modes, where each address holds a byte of all four planes and is reached
//! through the graphics controller.

use asmlab_machine::Width;

use super::Vga;
use super::registers::{graphics, sequencer};

/// Values here hold a byte for each plane, the first lowest.
impl Vga {
    #[inline(always)]
    pub(super) fn read_planes(&mut self, width: Width, address: u32) -> u32 {
        let mut value = 0;
        for index in 0..width.bytes() {
            self.latches = u32::from_le_bytes(self.memory.planes(address + index));
            value |= u32::from(read(&self.registers.graphics, self.latches)) << (8 * index);
        }
        value
    }

    pub(super) fn peek_planes(&self, width: Width, address: u32) -> u32 {
        (address..address + width.bytes()).rev().fold(0, |high, address| {
            let planes = u32::from_le_bytes(self.memory.planes(address));
            high << 8 | u32::from(read(&self.registers.graphics, planes))
        })
    }

    #[inline(always)]
    pub(super) fn write_planes(&mut self, address: u32, byte: u8) {
        let (enabled, new) =
            (self.enabled_planes(), combine(&self.registers.graphics, self.latches, byte));
        let planes = self.memory.planes_mut(address);
        *planes = blend(enabled, new, u32::from_le_bytes(*planes)).to_le_bytes();
    }

    /// Each bit that is written depends on one bit of the byte, so two outcomes tell all.
    #[inline(never)]
    pub(super) fn write_many_planes(&mut self, mut address: u32, mut bytes: &[u8]) {
        let (registers, enabled) = (self.registers.graphics, self.enabled_planes());
        let if_set = combine(&registers, self.latches, 0xff);
        let if_clear = combine(&registers, self.latches, 0);
        let is_plain = in_each_plane(&registers, 1) == repeat(1);
        while !bytes.is_empty() {
            let places = self.memory.planes_from(address);
            let (now, later) = bytes.split_at(bytes.len().min(places.len()));
            for (planes, &byte) in places.iter_mut().zip(now) {
                let written = if is_plain { repeat(byte) } else { in_each_plane(&registers, byte) };
                let new = blend(written, if_set, if_clear);
                *planes = blend(enabled, new, u32::from_le_bytes(*planes)).to_le_bytes();
            }
            (address, bytes) = (address + now.len() as u32, later);
        }
    }

    #[inline(always)]
    fn enabled_planes(&self) -> u32 {
        spread(self.registers.sequencer[sequencer::PLANE_MASK])
    }

    pub(super) fn copy_planes(&mut self, from: u32, to: u32, count: u32) {
        for index in 0..count {
            let byte = self.read_planes(Width::W8, from + index) as u8;
            self.write_planes(to + index, byte);
        }
    }
}

/// What a write of `byte` puts in each plane that is enabled.
#[inline(always)]
fn combine(registers: &[u8; 9], latches: u32, byte: u8) -> u32 {
    let written = in_each_plane(registers, byte);
    let set_reset = spread(registers[graphics::SET_RESET]);
    let mask = repeat(registers[graphics::BIT_MASK]);
    let (data, mask) = match registers[graphics::MODE] & 3 {
        0 => (blend(spread(registers[graphics::ENABLE_SET_RESET]), set_reset, written), mask),
        1 => return latches,
        2 => (written, mask),
        _ => (set_reset, mask & written),
    };
    // Compared in turn, since there is seldom any.
    let operation = registers[graphics::ROTATE] >> 3 & 3;
    if operation == 0 {
        return blend(mask, data, latches);
    }
    let data = match operation {
        1 => data & latches,
        2 => data | latches,
        _ => data ^ latches,
    };
    blend(mask, data, latches)
}

#[inline(always)]
fn in_each_plane(registers: &[u8; 9], byte: u8) -> u32 {
    match registers[graphics::MODE] & 3 {
        2 => spread(byte),
        _ => repeat(byte.rotate_right((registers[graphics::ROTATE] & 7).into())),
    }
}

#[inline(always)]
fn read(registers: &[u8; 9], planes: u32) -> u8 {
    if registers[graphics::MODE] & 0x08 == 0 {
        return (planes >> (8 * (registers[graphics::READ_PLANE] & 3))) as u8;
    }
    let differences = (planes ^ spread(registers[graphics::COLOUR_COMPARE]))
        & spread(registers[graphics::COLOUR_CARE]);
    !differences.to_le_bytes().into_iter().fold(0, |all, byte| all | byte)
}

/// All ones in each plane whose bit is set.
fn spread(bits: u8) -> u32 {
    // The product has a copy of the four bits starting at bit 0, 7, 14 and 21.
    ((u32::from(bits & 15) * 0x0020_4081) & 0x0101_0101) * 0xff
}

fn repeat(byte: u8) -> u32 {
    u32::from(byte) * 0x0101_0101
}

fn blend(mask: u32, ones: u32, zeros: u32) -> u32 {
    ones & mask | zeros & !mask
}

//! Memory in the planar modes, where each address holds a byte of all four planes and is reached
//! through the graphics controller.

use asmlab_machine::{Access, Device, Devices, Stop};

use super::Vga;
use super::registers::{graphics, sequencer};

/// Values here hold a byte for each plane, the first lowest.
#[derive(Clone, Default)]
pub(super) struct Planes {
    latches: u32,
}

impl Device for Planes {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        let last = access.address + access.width.bytes() - 1;
        self.latches = u32::from_le_bytes(others.get::<Vga>().memory.planes(last));
        Ok(self.peek(access, others))
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        let vga = others.get::<Vga>();
        let addresses = access.address..access.address + access.width.bytes();
        addresses.rev().fold(0, |high, address| {
            high << 8 | u32::from(read(&vga.registers.graphics, vga.memory.planes(address)))
        })
    }

    fn concerns_board(&self) -> bool {
        false
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        let vga = others.get_mut::<Vga>();
        let enabled = spread(vga.registers.sequencer[sequencer::PLANE_MASK]);
        let bytes = value.to_le_bytes().into_iter().take(access.width.bytes() as usize);
        for (address, byte) in (access.address..).zip(bytes) {
            let new = self.combine(&vga.registers.graphics, byte);
            let planes = vga.memory.planes_mut(address);
            *planes = blend(enabled, new, u32::from_le_bytes(*planes)).to_le_bytes();
        }
        Ok(())
    }
}

impl Planes {
    /// What a write of `byte` puts in each plane that is enabled.
    fn combine(&self, registers: &[u8; 9], byte: u8) -> u32 {
        let rotated = repeat(byte.rotate_right((registers[graphics::ROTATE] & 7).into()));
        let set_reset = spread(registers[graphics::SET_RESET]);
        let mask = repeat(registers[graphics::BIT_MASK]);
        let (data, mask) = match registers[graphics::MODE] & 3 {
            0 => (blend(spread(registers[graphics::ENABLE_SET_RESET]), set_reset, rotated), mask),
            1 => return self.latches,
            2 => (spread(byte), mask),
            _ => (set_reset, mask & rotated),
        };
        let data = match registers[graphics::ROTATE] >> 3 & 3 {
            0 => data,
            1 => data & self.latches,
            2 => data | self.latches,
            _ => data ^ self.latches,
        };
        blend(mask, data, self.latches)
    }
}

fn read(registers: &[u8; 9], planes: [u8; 4]) -> u8 {
    if registers[graphics::MODE] & 0x08 == 0 {
        return planes[usize::from(registers[graphics::READ_PLANE] & 3)];
    }
    let differences = (u32::from_le_bytes(planes) ^ spread(registers[graphics::COLOUR_COMPARE]))
        & spread(registers[graphics::COLOUR_CARE]);
    !differences.to_le_bytes().into_iter().fold(0, |all, byte| all | byte)
}

/// All ones in each plane whose bit is set.
fn spread(bits: u8) -> u32 {
    u32::from_le_bytes([0, 1, 2, 3].map(|plane| (bits >> plane & 1) * 0xff))
}

fn repeat(byte: u8) -> u32 {
    u32::from_le_bytes([byte; 4])
}

fn blend(mask: u32, ones: u32, zeros: u32) -> u32 {
    ones & mask | zeros & !mask
}

//! The card on the bus, and its ports. The monochrome addresses, 3Bxh, answer as the colour ones do.

use std::ops::RangeInclusive;

use asmlab_machine::{Access, Clock, Device, Devices, Stop, Width};

use super::registers::{crtc, graphics, sequencer};
use super::{Vga, WINDOW};

pub(super) const PORTS: RangeInclusive<u32> = 0x3b0..=0x3df;

const ATTRIBUTE: u32 = 0x3c0;
const ATTRIBUTE_VALUE: u32 = 0x3c1;
const SET_MISCELLANEOUS: u32 = 0x3c2;
const SEQUENCER_INDEX: u32 = 0x3c4;
const SEQUENCER_VALUE: u32 = 0x3c5;
const DAC_MASK: u32 = 0x3c6;
const DAC_READ_INDEX: u32 = 0x3c7;
const DAC_WRITE_INDEX: u32 = 0x3c8;
const DAC_VALUE: u32 = 0x3c9;
const GET_MISCELLANEOUS: u32 = 0x3cc;
const GRAPHICS_INDEX: u32 = 0x3ce;
const GRAPHICS_VALUE: u32 = 0x3cf;
const CRTC_INDEX: u32 = 0x3d4;
const CRTC_VALUE: u32 = 0x3d5;
const STATUS: u32 = 0x3da;

impl Device for Vga {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        let value = self.peek(access, others);
        for port in ports(access) {
            match port {
                DAC_VALUE => self.dac.pass_level(),
                STATUS => {
                    self.registers.expects_attribute_value = false;
                    self.watcher.note_read(access);
                }
                _ => {}
            }
        }
        Ok(value)
    }

    fn peek(&self, access: Access, _: &Devices) -> u32 {
        if WINDOW.contains(&access.address) {
            return self.peek_planes(access.width, access.address);
        }
        ports(access)
            .rev()
            .fold(0, |high, port| high << 8 | u32::from(self.get(port, access.clock)))
    }

    fn write(&mut self, access: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        self.set_ports(access.width, access.address, value);
        Ok(())
    }

    fn read_quietly(&mut self, width: Width, address: u32) -> Option<u32> {
        if (width, address) == (Width::W8, DAC_VALUE) {
            let level = self.dac.next_level();
            self.dac.pass_level();
            return Some(level.into());
        }
        WINDOW.contains(&address).then(|| self.read_planes(width, address))
    }

    fn write_quietly(&mut self, width: Width, address: u32, value: u32) -> bool {
        if WINDOW.contains(&address) {
            match width {
                Width::W8 => self.write_planes(address, value as u8),
                _ => self.write_many_planes(address, &value.to_le_bytes()[..width as usize]),
            }
        } else if self.may_move_window(width, address, value) {
            return false;
        } else {
            self.set_ports(width, address, value);
        }
        true
    }

    fn write_block_quietly(&mut self, address: u32, bytes: &[u8]) -> bool {
        self.write_many_planes(address, bytes);
        true
    }

    fn copy_quietly(&mut self, from: u32, to: u32, count: u32) -> bool {
        self.copy_planes(from, to, count);
        true
    }

    fn concerns_board(&self, access: Access, written: Option<u32>) -> bool {
        written.is_some() || self.watcher.is_due(access) && ports(access).any(|port| port == STATUS)
    }

    fn steady_until(&self, access: Access, _: &Devices) -> Option<u64> {
        ports(access).try_fold(u64::MAX, |until, port| match port {
            DAC_VALUE => None,
            STATUS if self.watcher.is_due(access) => Some(access.clock.now()),
            STATUS => Some(self.status(access.clock).until),
            _ => Some(until),
        })
    }
}

fn ports(access: Access) -> impl DoubleEndedIterator<Item = u32> {
    (access.address..access.address + access.width.bytes()).map(as_colour_port)
}

fn as_colour_port(port: u32) -> u32 {
    if port < ATTRIBUTE { port + 0x20 } else { port }
}

impl Vga {
    /// A word goes to two ports, so `out dx, ax` writes an index and then a value.
    #[inline(always)]
    fn set_ports(&mut self, width: Width, first: u32, value: u32) {
        let [low, high, ..] = value.to_le_bytes();
        match (width, first) {
            // Drawing on the planes does these two for every pixel.
            (Width::W16, GRAPHICS_INDEX) => self.set_pair(GRAPHICS_INDEX, low, high),
            (Width::W16, SEQUENCER_INDEX) => self.set_pair(SEQUENCER_INDEX, low, high),
            // And fading does this for every level.
            (Width::W8, DAC_VALUE) => self.set(DAC_VALUE, low),
            _ => self.set_any_ports(width, first, value),
        }
    }

    #[inline(never)]
    fn set_any_ports(&mut self, width: Width, first: u32, value: u32) {
        for (port, byte) in (first..first + width.bytes()).zip(value.to_le_bytes()) {
            self.set(as_colour_port(port), byte);
        }
    }

    #[inline(always)]
    fn set_pair(&mut self, port: u32, index: u8, value: u8) {
        self.set(port, index);
        self.set(port + 1, value);
    }

    #[inline]
    fn may_move_window(&self, width: Width, port: u32, value: u32) -> bool {
        let is_graphics = |index: u8| usize::from(index) == graphics::MISCELLANEOUS;
        let is_sequencer = |index: u8| usize::from(index) == sequencer::MEMORY_MODE;
        match (width, port) {
            (Width::W16, GRAPHICS_INDEX) => is_graphics(value as u8),
            (Width::W16, SEQUENCER_INDEX) => is_sequencer(value as u8),
            (Width::W8, GRAPHICS_VALUE) => is_graphics(self.registers.graphics_index),
            (Width::W8, SEQUENCER_VALUE) => is_sequencer(self.registers.sequencer_index),
            (Width::W8, _) | (Width::W16, CRTC_INDEX) => false,
            _ => true,
        }
    }

    fn get(&self, port: u32, clock: Clock) -> u8 {
        let registers = &self.registers;
        let at = |values: &[u8], index: u8| values.get(usize::from(index)).copied().unwrap_or(0);
        match port {
            ATTRIBUTE => registers.attribute_index,
            ATTRIBUTE_VALUE => at(&registers.attribute, registers.attribute_index & 0x1f),
            SEQUENCER_INDEX => registers.sequencer_index,
            SEQUENCER_VALUE => at(&registers.sequencer, registers.sequencer_index),
            DAC_MASK => self.dac.mask,
            DAC_READ_INDEX => 3 * u8::from(self.dac.is_reading),
            DAC_WRITE_INDEX => self.dac.write_index(),
            DAC_VALUE => self.dac.next_level(),
            GET_MISCELLANEOUS => registers.miscellaneous,
            GRAPHICS_INDEX => registers.graphics_index,
            GRAPHICS_VALUE => at(&registers.graphics, registers.graphics_index),
            CRTC_INDEX => registers.crtc_index,
            CRTC_VALUE => at(&registers.crtc, registers.crtc_index),
            STATUS => self.status(clock).value,
            _ => 0xff,
        }
    }

    #[inline(always)]
    fn set(&mut self, port: u32, value: u8) {
        let registers = &mut self.registers;
        let put = |values: &mut [u8], index: u8| {
            values.get_mut(usize::from(index)).into_iter().for_each(|place| *place = value);
        };
        match port {
            ATTRIBUTE => {
                if registers.expects_attribute_value {
                    put(&mut registers.attribute, registers.attribute_index & 0x1f);
                } else {
                    registers.attribute_index = value & 0x3f;
                }
                registers.expects_attribute_value ^= true;
            }
            SET_MISCELLANEOUS => registers.miscellaneous = value,
            SEQUENCER_INDEX => registers.sequencer_index = value,
            SEQUENCER_VALUE => put(&mut registers.sequencer, registers.sequencer_index),
            DAC_MASK => self.dac.mask = value,
            DAC_READ_INDEX => self.dac.start_reading(value),
            DAC_WRITE_INDEX => self.dac.start_writing(value),
            DAC_VALUE => self.dac.write_level(value),
            GRAPHICS_INDEX => registers.graphics_index = value,
            GRAPHICS_VALUE => put(&mut registers.graphics, registers.graphics_index),
            CRTC_INDEX => registers.crtc_index = value,
            CRTC_VALUE => {
                let is_locked = registers.crtc[crtc::RETRACE_END] & 0x80 != 0;
                match usize::from(registers.crtc_index) {
                    // The lock spares the bit that belongs to the line compare.
                    index @ crtc::OVERFLOW if is_locked => {
                        registers.crtc[index] = registers.crtc[index] & !0x10 | value & 0x10;
                    }
                    ..crtc::OVERFLOW if is_locked => {}
                    _ => put(&mut registers.crtc, registers.crtc_index),
                }
            }
            _ => return,
        }
        self.is_in_use = true;
    }
}

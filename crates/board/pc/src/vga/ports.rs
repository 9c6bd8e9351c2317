//! The card's ports. The monochrome addresses, 3Bxh, answer as the colour ones do.

use std::ops::RangeInclusive;

use asmlab_machine::{Access, Clock, Device, Devices, Stop};

use super::Vga;
use super::registers::crtc;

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
                    self.watcher.has_just_read = true;
                }
                _ => {}
            }
        }
        Ok(value)
    }

    fn peek(&self, access: Access, _: &Devices) -> u32 {
        ports(access)
            .rev()
            .fold(0, |high, port| high << 8 | u32::from(self.get(port, access.clock)))
    }

    fn write(&mut self, access: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        ports(access).zip(value.to_le_bytes()).for_each(|(port, byte)| self.set(port, byte));
        Ok(())
    }

    fn concerns_board(&self) -> bool {
        self.watcher.has_just_read || self.window != self.wanted_window()
    }

    fn steady_until(&self, access: Access, _: &Devices) -> Option<u64> {
        ports(access).try_fold(u64::MAX, |until, port| match port {
            DAC_VALUE => None,
            STATUS => Some(self.status(access.clock).until),
            _ => Some(until),
        })
    }
}

/// A word goes to two ports, so `out dx, ax` writes an index and then a value.
fn ports(access: Access) -> impl DoubleEndedIterator<Item = u32> {
    let ports = access.address..access.address + access.width.bytes();
    ports.map(|port| if port < ATTRIBUTE { port + 0x20 } else { port })
}

impl Vga {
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

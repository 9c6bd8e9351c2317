//! The two 8237 DMA controllers. Channels 0 to 3 move bytes and 4 to 7 move words, only ever from
//! memory to the sound card.
//!
//! Only the card's channels can be read back. Programs written for emu8086 poll the ports of the
//! others, for devices that are not here, and go on if they find all ones.

use std::ops::RangeInclusive;

/// By channel.
const PAGE_PORTS: [u16; 8] = [0x87, 0x83, 0x81, 0x82, 0x8f, 0x8b, 0x89, 0x8a];
/// The address and the count of channels 1 and 5.
const CARD: RangeInclusive<u16> = 2..=3;
const STATUS: u16 = 8;
const STARTS_AGAIN: u8 = 0x10;
const GOES_DOWN: u8 = 0x20;

#[derive(Clone, Copy, Default)]
pub struct Dma {
    channels: [Channel; 8],
    /// For each controller, whether the next byte of an address or count is the high one.
    is_at_high_byte: [bool; 2],
}

#[derive(Clone, Copy)]
struct Channel {
    /// An address and a count: as written, and as they are now.
    first: [u16; 2],
    current: [u16; 2],
    page: u8,
    mode: u8,
    is_masked: bool,
    has_finished: bool,
}

impl Default for Channel {
    fn default() -> Channel {
        let unset = [u16::MAX; 2];
        Channel {
            first: unset,
            current: unset,
            page: 0,
            mode: 0,
            is_masked: true,
            has_finished: false,
        }
    }
}

/// A controller, and one of its sixteen registers.
fn register(port: u16) -> Option<(usize, u16)> {
    match port {
        0x00..=0x0f => Some((0, port)),
        0xc0..=0xdf if port.is_multiple_of(2) => Some((1, (port - 0xc0) / 2)),
        _ => None,
    }
}

fn paged_channel(port: u16) -> Option<usize> {
    PAGE_PORTS.iter().position(|&page_port| page_port == port)
}

impl Dma {
    pub fn is_masked(&self, channel: usize) -> bool {
        self.channels[channel].is_masked
    }

    /// The physical address of a channel's next byte or word, unless it is masked.
    pub fn take(&mut self, number: usize) -> Option<u32> {
        let channel = Some(&mut self.channels[number]).filter(|channel| !channel.is_masked)?;
        let ([address, count], page) = (channel.current, u32::from(channel.page) << 16);
        let step = if channel.mode & GOES_DOWN == 0 { 1 } else { -1 };
        channel.current = [address.wrapping_add_signed(step), count.wrapping_sub(1)];
        if count == 0 {
            channel.has_finished = true;
            channel.is_masked = channel.mode & STARTS_AGAIN == 0;
            if !channel.is_masked {
                channel.current = channel.first;
            }
        }
        let address = u32::from(address);
        Some(if number < 4 { page | address } else { page & !0x1_0000 | address << 1 })
    }

    pub fn is_steady(&self, port: u16) -> bool {
        register(port).is_none_or(|(_, register)| register != STATUS && !CARD.contains(&register))
    }

    pub fn peek(&self, port: u16) -> Option<u8> {
        let Some((controller, register)) = register(port) else {
            return Some(self.channels[paged_channel(port)?].page);
        };
        let channels = &self.channels[4 * controller..][..4];
        match register {
            _ if CARD.contains(&register) => {
                let word = channels[usize::from(register / 2)].current[usize::from(register % 2)];
                Some(word.to_le_bytes()[usize::from(self.is_at_high_byte[controller])])
            }
            STATUS => Some((0..4).map(|at| u8::from(channels[at].has_finished) << at).sum()),
            _ => None,
        }
    }

    pub fn read(&mut self, port: u16) {
        match register(port) {
            Some((controller, ..STATUS)) => self.is_at_high_byte[controller] ^= true,
            Some((controller, STATUS)) => {
                let channels = &mut self.channels[4 * controller..][..4];
                channels.iter_mut().for_each(|channel| channel.has_finished = false);
            }
            _ => {}
        }
    }

    pub fn write(&mut self, port: u16, value: u8) {
        if let Some(channel) = paged_channel(port) {
            self.channels[channel].page = value;
        }
        let Some((controller, register)) = register(port) else { return };
        let channels = &mut self.channels[4 * controller..][..4];
        let is_high = &mut self.is_at_high_byte[controller];
        let mut set_masks = |masks: u8| {
            (0..4).for_each(|at| channels[at].is_masked = masks >> at & 1 != 0);
        };
        match register {
            ..STATUS => {
                let channel = &mut channels[usize::from(register / 2)];
                let which = usize::from(register % 2);
                let mut bytes = channel.first[which].to_le_bytes();
                bytes[usize::from(*is_high)] = value;
                channel.first[which] = u16::from_le_bytes(bytes);
                channel.current[which] = channel.first[which];
                *is_high ^= true;
            }
            0xa => channels[usize::from(value & 3)].is_masked = value & 4 != 0,
            0xb => channels[usize::from(value & 3)].mode = value,
            0xc => *is_high = false,
            0xd => {
                *is_high = false;
                set_masks(0xf);
            }
            0xe => set_masks(0),
            0xf => set_masks(value),
            _ => {}
        }
    }
}

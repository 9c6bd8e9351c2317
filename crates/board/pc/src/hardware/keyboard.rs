//! The keyboard controller, ports 60h to 64h, in front of the shared keyboard.

use std::collections::VecDeque;

use asmlab_devices::{Audio, Key, Keyboard, Stroke};
use asmlab_machine::{Access, Clock, Device, Devices, Stop};

use super::pit::Pit;
use super::scan_codes;

const DATA_PORT: u32 = 0x60;
const SPEAKER_PORT: u32 = 0x61;
const STATUS_PORT: u32 = 0x64;
const ACKNOWLEDGED: u8 = 0xfa;

/// So that a handler can read a byte, and chain to another that reads it again.
const MICROS_BETWEEN_BYTES: u64 = 1_000;
/// So that even the quickest tap is seen by a program that looks often.
const MICROS_BEFORE_RELEASE: u64 = 15_000;
/// A key that is pressed for the user stays down for a whole tick of the usual timer.
const MICROS_OF_PRESS: u64 = 60_000;
const MICROS_BETWEEN_CHARACTERS: u64 = 50_000;

#[derive(Clone, Default)]
pub struct Controller {
    /// The program has a handler of its own, or reads the ports, so keys come as scan codes and
    /// take time. Until then the BIOS is given them at once.
    pub is_followed: bool,
    /// The program has asked the BIOS for a key.
    pub has_bios_reader: bool,
    /// Each byte to come, with the microseconds before it.
    coming: VecDeque<(u64, u8)>,
    last_sent_at: u64,
    data: u8,
    is_unread: bool,
}

impl Controller {
    pub fn follow(&mut self, clock: Clock) {
        if !std::mem::replace(&mut self.is_followed, true) {
            self.last_sent_at = clock.now();
        }
    }

    pub fn is_sending(&self) -> bool {
        !self.coming.is_empty()
    }

    /// When the next byte may be sent, if `next` is the stroke that follows those under way.
    /// `None` until the last byte has been read.
    pub fn due(&self, next: Option<Stroke>, clock: Clock) -> Option<u64> {
        let micros = self.coming.front().map(|&(micros, _)| micros).or(next.map(delay_before))?;
        (!self.is_unread).then(|| self.last_sent_at + clock.steps_in(micros))
    }

    pub fn accept(&mut self, stroke: Stroke) {
        self.coming.extend(timed_codes(stroke));
    }

    /// The byte, if there was one to send.
    pub fn send(&mut self, clock: Clock) -> Option<u8> {
        let (_, byte) = self.coming.pop_front()?;
        (self.data, self.is_unread, self.last_sent_at) = (byte, true, clock.now());
        Some(byte)
    }

    pub fn read_data(&mut self) -> u8 {
        self.is_unread = false;
        self.data
    }
}

fn delay_before(stroke: Stroke) -> u64 {
    match stroke {
        Stroke::Text(_) => MICROS_BETWEEN_CHARACTERS,
        Stroke::Press(_) | Stroke::Down(_) => MICROS_BETWEEN_BYTES,
        Stroke::Up(_) => MICROS_BEFORE_RELEASE,
    }
}

/// Each with the microseconds before it.
pub fn timed_codes(stroke: Stroke) -> Vec<(u64, u8)> {
    let (key, goes_down, goes_up) = match stroke {
        Stroke::Text(character) => (Key::Character(character), true, true),
        Stroke::Press(key) => (key, true, true),
        Stroke::Down(key) => (key, true, false),
        Stroke::Up(key) => (key, false, true),
    };
    let Some(chord) = scan_codes::chord(key) else { return Vec::new() };
    let delays = |first| std::iter::once(first).chain(std::iter::repeat(MICROS_BETWEEN_BYTES));
    let down = delays(MICROS_BETWEEN_BYTES).zip(chord.going_down()).filter(|_| goes_down);
    let up = delays(MICROS_OF_PRESS).zip(chord.going_up()).filter(|_| goes_up);
    down.chain(up).collect()
}

impl Device for Controller {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        let value = self.peek(access, others);
        if matches!(access.address, DATA_PORT | STATUS_PORT) {
            self.follow(access.clock);
            others.get_mut::<Keyboard>().note_empty_poll();
            self.is_unread &= access.address == STATUS_PORT;
        }
        Ok(value)
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        const SELF_TEST_PASSED_AND_UNLOCKED: u8 = 0x14;
        u32::from(match access.address {
            DATA_PORT => self.data,
            SPEAKER_PORT => others.get::<Pit>().status(access.clock),
            STATUS_PORT => SELF_TEST_PASSED_AND_UNLOCKED | u8::from(self.is_unread),
            _ => 0xff,
        })
    }

    fn concerns_board(&self, access: Access, written: Option<u32>) -> bool {
        // The next key may be waiting for the BIOS's buffer, which a store can empty.
        let may_bring_key = !self.is_followed || self.is_unread || self.has_bios_reader;
        access.address != SPEAKER_PORT && (written.is_some() || may_bring_key)
    }

    /// The next byte comes on the board's alarm.
    fn steady_until(&self, access: Access, _: &Devices) -> Option<u64> {
        let is_steady = self.is_followed && !self.is_unread && access.address != SPEAKER_PORT;
        is_steady.then_some(u64::MAX)
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        match access.address {
            // The lights and the rate of repeat are the host's affair.
            DATA_PORT if self.is_followed && self.coming.front() != Some(&(0, ACKNOWLEDGED)) => {
                self.coming.push_front((0, ACKNOWLEDGED));
            }
            SPEAKER_PORT => {
                if let Some(cue) = others.get_mut::<Pit>().set_speaker_bits(value as u8) {
                    others.get_mut::<Audio>().play(cue, access.clock);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

//! The Digital Lab Sim: two seven-segment digits, a keypad and a timer. Typing a hexadecimal digit
//! presses that key of the keypad.

use asmlab_devices::{Keyboard, Picture, Screen};
use asmlab_machine::{Bus, Clock, Stop};

use super::Tools;

const RIGHT_DIGIT: usize = 0;
const LEFT_DIGIT: usize = 1;
const ROW_SELECT: usize = 2;
const TIMER: usize = 3;

const STEPS_PER_TICK: u64 = 31;
/// A key stays down until the program has noticed it, but not for ever.
const MOST_MICROS_UNNOTICED: u64 = 2_000_000;
const MICROS_ONCE_NOTICED: u64 = 100_000;
const MICROS_BETWEEN_PRESSES: u64 = 200_000;

#[derive(Clone, Default)]
pub(super) struct Lab {
    /// The four bytes that the program writes.
    pub outputs: [u8; 4],
    next_tick: u64,
    is_in_handler: bool,
    key: u8,
    released_at: u64,
    next_press_at: u64,
}

impl Lab {
    pub fn write(&mut self, index: usize, value: u8, screen: &mut Screen, clock: Clock) {
        self.outputs[index] = value;
        if index == TIMER {
            self.next_tick = clock.now() + STEPS_PER_TICK;
        } else if matches!(screen, Screen::Off) {
            *screen = Screen::Painted(paint);
        }
    }

    pub fn timer_due(&self) -> Option<u64> {
        (self.outputs[TIMER] != 0).then_some(self.next_tick)
    }

    pub fn announce_tick(&mut self, clock: Clock) {
        (self.next_tick, self.is_in_handler) = (clock.now() + STEPS_PER_TICK, true);
    }

    /// The timer is faster than most handlers. The ticks that one misses are lost, so that the
    /// program gets to run.
    pub fn skip_missed_ticks(&mut self, clock: Clock) {
        if std::mem::take(&mut self.is_in_handler) {
            let late = (clock.now() + 1).saturating_sub(self.next_tick);
            self.next_tick += late.next_multiple_of(STEPS_PER_TICK);
        }
    }

    /// When a new key may next interrupt.
    pub fn listens_from(&self) -> Option<u64> {
        (self.outputs[ROW_SELECT] >> 4 != 0).then_some(self.next_press_at)
    }

    /// False if what was typed is not on the keypad.
    pub fn announce_key(&mut self, keyboard: &mut Keyboard, clock: Clock) -> bool {
        self.press(keyboard, clock, MICROS_ONCE_NOTICED);
        self.is_pressed(clock)
    }

    pub fn scan(&mut self, keyboard: &mut Keyboard, clock: Clock) -> Result<(), Stop> {
        keyboard.wants_single_keys = true;
        let may_press = clock.now() >= self.next_press_at && self.listens_from().is_none();
        if may_press && keyboard.poll()?.is_some() {
            self.press(keyboard, clock, MOST_MICROS_UNNOTICED);
        }
        if self.scan_code(clock) != 0 {
            let soon = clock.now() + clock.steps_in(MICROS_ONCE_NOTICED);
            self.release_at(self.released_at.min(soon), clock);
        }
        Ok(())
    }

    /// The pressed key's row and column, if its row is the one selected.
    pub fn scan_code(&self, clock: Clock) -> u8 {
        let (row, column) = (1 << (self.key / 4), 0x10 << (self.key % 4));
        let is_seen = self.is_pressed(clock) && self.outputs[ROW_SELECT] & 0xf == row;
        if is_seen { row | column } else { 0 }
    }

    fn is_pressed(&self, clock: Clock) -> bool {
        clock.now() < self.released_at
    }

    fn press(&mut self, keyboard: &mut Keyboard, clock: Clock, micros: u64) {
        if let Some(key) = keyboard.take().ok().and_then(key_for) {
            self.key = key;
            self.release_at(clock.now() + clock.steps_in(micros), clock);
        }
    }

    fn release_at(&mut self, time: u64, clock: Clock) {
        (self.released_at, self.next_press_at) =
            (time, time + clock.steps_in(MICROS_BETWEEN_PRESSES));
    }
}

fn key_for(typed: u8) -> Option<u8> {
    char::from(typed).to_digit(16).map(|digit| digit as u8)
}

/// The segments of each hexadecimal digit.
const NUMERALS: [u8; 16] = [
    0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f, 0x77, 0x7c, 0x39, 0x5e, 0x79, 0x71,
];
/// Segments a to g and the point, as x, y, width and height.
const SEGMENTS: [[u32; 4]; 8] = [
    [1, 0, 4, 1],
    [5, 1, 1, 4],
    [5, 6, 1, 4],
    [1, 10, 4, 1],
    [0, 6, 1, 4],
    [0, 1, 1, 4],
    [1, 5, 4, 1],
    [7, 10, 1, 1],
];

fn paint(bus: &Bus) -> Picture {
    const PANEL: u32 = 0x16_181d;
    const LIT: u32 = 0xff_3b30;
    const UNLIT: u32 = 0x2a_2024;
    const KEY: u32 = 0x39_3f4a;
    const PRESSED_KEY: u32 = 0x2e_9e5b;
    const LEGEND: u32 = 0xe8_eaee;
    let lab = &bus.devices.get::<Tools>().lab;
    let mut picture = Picture::filled(400, 192, PANEL);
    for (digit, x) in [(LEFT_DIGIT, 20), (RIGHT_DIGIT, 116)] {
        paint_segments(&mut picture, [x, 41], 10, 0xff, UNLIT);
        paint_segments(&mut picture, [x, 41], 10, lab.outputs[digit], LIT);
    }
    for (key, numeral) in (0..).zip(NUMERALS) {
        let (x, y) = (216 + 42 * (key % 4), 15 + 42 * (key / 4));
        let is_down = lab.is_pressed(bus.clock) && u32::from(lab.key) == key;
        fill(&mut picture, [x, y, 36, 36], if is_down { PRESSED_KEY } else { KEY });
        paint_segments(&mut picture, [x + 12, y + 7], 2, numeral, LEGEND);
    }
    picture
}

fn paint_segments(picture: &mut Picture, [left, top]: [u32; 2], scale: u32, bits: u8, colour: u32) {
    for (_, segment) in SEGMENTS.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0) {
        let [x, y, width, height] = segment.map(|length| length * scale);
        fill(picture, [left + x, top + y, width, height], colour);
    }
}

fn fill(picture: &mut Picture, [left, top, width, height]: [u32; 4], colour: u32) {
    for (x, y) in (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))) {
        *picture.pixel_mut(x, y).expect("the parts lie inside the panel") = colour;
    }
}

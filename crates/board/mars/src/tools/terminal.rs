//! The Keyboard and Display MMIO Simulator. The display is the console.

use asmlab_devices::{Console, Keyboard, Supply};
use asmlab_machine::{Clock, Stop};

const READY: u32 = 1;
const INTERRUPTS: u32 = 2;

/// Keys that a program does not poll for come no closer together than a typist's would.
const MICROS_BETWEEN_KEYS: u64 = 20_000;
const STEPS_TO_DISPLAY: u64 = 5;

#[derive(Clone, Default)]
pub(super) struct Receiver {
    pub data: u32,
    interrupts: bool,
    is_ready: bool,
    /// A key is ready that has not had its interrupt.
    is_unannounced: bool,
    next_key_at: u64,
    /// A program that has not looked by then is slower than a held key repeats.
    slow_from: u64,
}

impl Receiver {
    pub fn control(&self) -> u32 {
        control_word(self.is_ready, self.interrupts)
    }

    pub fn set_control(&mut self, value: u32) {
        self.interrupts = value & INTERRUPTS != 0;
        self.is_ready &= value != 0;
        self.is_unannounced &= self.is_ready;
    }

    pub fn poll(&mut self, keyboard: &mut Keyboard, clock: Clock) -> Result<(), Stop> {
        keyboard.wants_single_keys = true;
        if !self.is_ready && keyboard.poll()?.is_some() {
            self.receive(keyboard, clock);
        }
        self.slow_from = clock.now() + clock.steps_in(MICROS_BETWEEN_KEYS);
        Ok(())
    }

    /// Some games never poll, and just read the latest key.
    pub fn read_key(&mut self, keyboard: &mut Keyboard, clock: Clock) -> Result<(), Stop> {
        if !self.interrupts && (clock.now() >= self.next_key_at || keyboard.peek().is_none()) {
            self.poll(keyboard, clock)?;
        }
        (self.is_ready, self.is_unannounced) = (false, false);
        Ok(())
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub fn has_news(&self) -> bool {
        self.interrupts && self.is_unannounced
    }

    /// When a new key may next interrupt.
    pub fn listens_from(&self) -> Option<u64> {
        (self.interrupts && !self.is_unannounced).then_some(self.next_key_at)
    }

    pub fn announce(&mut self, keyboard: &mut Keyboard, clock: Clock) {
        if !self.is_unannounced {
            self.slow_from = u64::MAX;
            self.receive(keyboard, clock);
        }
        self.is_unannounced = false;
    }

    fn receive(&mut self, keyboard: &mut Keyboard, clock: Clock) {
        let Ok(key) = keyboard.take() else { return };
        // Otherwise a game would go on moving long after a held key is let go.
        if keyboard.supply == Supply::Live && clock.now() > self.slow_from {
            while keyboard.peek() == Some(key) {
                _ = keyboard.take();
            }
        }
        (self.data, self.is_ready, self.is_unannounced) = (key.into(), true, true);
        self.next_key_at = clock.now() + clock.steps_in(MICROS_BETWEEN_KEYS);
    }
}

#[derive(Clone, Default)]
pub(super) struct Transmitter {
    pub data: u32,
    interrupts: bool,
    ready_at: u64,
    is_unannounced: bool,
}

impl Transmitter {
    pub fn control(&self, clock: Clock) -> u32 {
        control_word(clock.now() >= self.ready_at, self.interrupts)
    }

    pub fn set_control(&mut self, value: u32) {
        self.is_unannounced &= self.interrupts;
        self.interrupts = value & INTERRUPTS != 0;
    }

    /// A character that is sent too soon after the last is lost.
    pub fn send(&mut self, value: u32, console: &mut Console, clock: Clock) {
        const MOVE_CURSOR: u8 = 7;
        const CLEAR: u8 = 12;
        self.data = value;
        if clock.now() < self.ready_at {
            return;
        }
        (self.ready_at, self.is_unannounced) = (clock.now() + STEPS_TO_DISPLAY, true);
        match value as u8 {
            MOVE_CURSOR => {
                let (column, row) = (value >> 20, value >> 8 & 0xfff);
                console.print(format!("\x1b[{};{}H", row + 1, column + 1).as_bytes());
            }
            CLEAR => console.print(b"\x1b[2J\x1b[H"),
            character => console.print(&[character]),
        }
    }

    pub fn interrupt_due(&self) -> Option<u64> {
        (self.interrupts && self.is_unannounced).then_some(self.ready_at)
    }

    pub fn announce(&mut self) {
        self.is_unannounced = false;
    }
}

fn control_word(is_ready: bool, interrupts: bool) -> u32 {
    u32::from(is_ready) * READY + u32::from(interrupts) * INTERRUPTS
}

//! The 8253 timer, and the speaker on its third channel. Counts are worked out from the clock.

use asmlab_devices::{Audio, Beep, Cue, Timer};
use asmlab_machine::{Access, Clock, Device, Devices, Stop};

/// Times here are counted in pulses of this.
const HERTZ: u64 = 1_193_182;
const CONTROL_PORT: u32 = 0x43;
const SPEAKER: usize = 2;
/// The bits of port 61h.
const GATE: u8 = 1;
const SPEAKER_DATA: u8 = 2;
const PULSES_PER_REFRESH: u64 = 18;

#[derive(Clone)]
pub struct Pit {
    channels: [Channel; 3],
    /// When channel 0 next interrupts, as [`Clock::now`] tells it.
    next_tick: u64,
    speaker_bits: u8,
    beep: Beep,
}

#[derive(Clone, Copy)]
struct Channel {
    mode: u8,
    /// Which bytes of a count are read and written: bit 0 for the low, and bit 1 for the high.
    bytes: u8,
    period: u64,
    /// When the count next runs out. `None` while it waits to be given one.
    runs_out: Option<u64>,
    low_byte_written: Option<u8>,
    has_read_low_byte: bool,
    latched: Option<u16>,
}

impl Pit {
    pub fn new(clock: Clock) -> Pit {
        let channel = |mode, period| Channel {
            mode,
            bytes: 3,
            period,
            runs_out: Some(period),
            low_byte_written: None,
            has_read_low_byte: false,
            latched: None,
        };
        let channels = [channel(3, 0x10000), channel(2, PULSES_PER_REFRESH), channel(3, 1320)];
        let mut pit = Pit { channels, next_tick: 0, speaker_bits: 0, beep: Beep::In };
        pit.schedule(clock);
        pit
    }

    pub fn next_tick(&self) -> u64 {
        self.next_tick
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        HERTZ as f64 / self.channels[0].period as f64
    }

    /// Goes on to the next tick that is still to come.
    pub fn pass_tick(&mut self, clock: Clock) {
        self.channels[0].catch_up(pulses(clock));
        self.schedule(clock);
    }

    /// Port 61h.
    pub fn status(&self, clock: Clock) -> u8 {
        let (now, speaker) = (pulses(clock), &self.channels[SPEAKER]);
        let is_high = speaker.left(now) > speaker.period / 2;
        self.speaker_bits | ((now / PULSES_PER_REFRESH % 2) as u8) << 4 | u8::from(is_high) << 5
    }

    /// Returns the speaker's new sound, if that has changed.
    pub fn set_speaker_bits(&mut self, bits: u8) -> Option<Cue> {
        self.speaker_bits = bits & 0x0f;
        self.new_beep()
    }

    fn new_beep(&mut self) -> Option<Cue> {
        let channel = &self.channels[SPEAKER];
        let beep = match (self.speaker_bits & SPEAKER_DATA, self.speaker_bits & GATE) {
            (0, _) => Beep::In,
            (_, GATE) if channel.mode == 3 => {
                Beep::Square { millihertz: (HERTZ * 1000 / channel.period) as u32 }
            }
            _ => Beep::Out,
        };
        (std::mem::replace(&mut self.beep, beep) != beep).then_some(Cue::Beep(beep))
    }

    fn schedule(&mut self, clock: Clock) {
        let runs_out = self.channels[0].runs_out.filter(|&at| at > pulses(clock));
        self.next_tick = runs_out.map_or(u64::MAX, |at| clock.time_of_tick(at, HERTZ));
    }
}

fn pulses(clock: Clock) -> u64 {
    clock.ticks(HERTZ)
}

impl Channel {
    fn repeats(&self) -> bool {
        matches!(self.mode, 2 | 3)
    }

    fn catch_up(&mut self, now: u64) {
        if self.repeats() && self.runs_out.is_some() {
            self.runs_out = Some(now + self.left(now));
        }
    }

    fn left(&self, now: u64) -> u64 {
        let cycle = if self.repeats() { self.period } else { 0x10000 };
        match self.runs_out {
            None => self.period,
            Some(at) if at > now => at - now,
            Some(at) => cycle - (now - at) % cycle,
        }
    }

    fn count(&self, now: u64) -> u16 {
        // A square wave counts by twos, once for each half.
        (if self.mode == 3 { 2 * self.left(now) % self.period } else { self.left(now) }) as u16
    }

    fn next_byte(&self, now: u64) -> u8 {
        let [low, high] = self.latched.unwrap_or_else(|| self.count(now)).to_le_bytes();
        if self.bytes == 2 || self.has_read_low_byte { high } else { low }
    }

    fn control(&mut self, value: u8, now: u64) {
        match value >> 4 & 3 {
            0 => self.latched = self.latched.or(Some(self.count(now))),
            bytes => {
                let mode = value >> 1 & 7;
                self.mode = if mode > 5 { mode - 4 } else { mode };
                (self.bytes, self.runs_out, self.latched) = (bytes, None, None);
                (self.low_byte_written, self.has_read_low_byte) = (None, false);
            }
        }
    }

    fn write(&mut self, byte: u8, now: u64) {
        let count = match (self.bytes, self.low_byte_written.take()) {
            (1, _) => [byte, 0],
            (2, _) => [0, byte],
            (_, Some(low)) => [low, byte],
            (_, None) => return self.low_byte_written = Some(byte),
        };
        // A channel that is running finishes its period first.
        self.catch_up(now);
        self.period = u64::from(u16::from_le_bytes(count).wrapping_sub(1)) + 1;
        self.runs_out = self.runs_out.filter(|_| self.repeats()).or(Some(now + self.period));
    }
}

impl Device for Pit {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        let value = self.peek(access, others);
        others.get::<Timer>().note_use(access.clock);
        if let Some(channel) = self.channels.get_mut(access.address as usize % 4) {
            channel.has_read_low_byte = channel.bytes == 3 && !channel.has_read_low_byte;
            channel.latched = channel.latched.filter(|_| channel.has_read_low_byte);
        }
        Ok(value)
    }

    /// Only channel 0 interrupts.
    fn concerns_board(&self, access: Access, written: Option<u32>) -> bool {
        written.is_some_and(|value| match access.address {
            CONTROL_PORT => value & 0xc0 == 0 && value & 0x30 != 0,
            port => port % 4 == 0,
        })
    }

    fn peek(&self, access: Access, _: &Devices) -> u32 {
        let channel = self.channels.get(access.address as usize % 4);
        channel.map_or(0xff, |channel| channel.next_byte(pulses(access.clock))).into()
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        let (value, now) = (value as u8, pulses(access.clock));
        if access.address != CONTROL_PORT {
            self.channels[access.address as usize % 4].write(value, now);
        } else if let Some(channel) = self.channels.get_mut(usize::from(value >> 6)) {
            channel.control(value, now);
        }
        self.schedule(access.clock);
        if let Some(cue) = self.new_beep() {
            others.get_mut::<Audio>().play(cue, access.clock);
        }
        Ok(())
    }
}

//! The sound device. It only logs what was played and when, so sound costs a run next to nothing
//! until someone listens through a [`Mixer`].

mod beeper;
mod fm;
mod log;
mod midi;
mod mixer;
mod synthesiser;
mod wave;

pub use beeper::Beep;
pub use log::Audio;
pub use midi::{Midi, Music};
pub use mixer::{Mixer, SAMPLE_RATE, sample_at};
pub use wave::Wave;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AudioEvent {
    /// Machine time.
    pub micros: u64,
    pub cue: Cue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cue {
    Note(Note),
    /// A tune that is already playing starts again.
    Play(&'static Tune),
    Loop(&'static Tune),
    Stop(&'static Tune),
    /// It lasts until the next one.
    Beep(Beep),
    Wave(Wave),
    Midi(Midi),
    Music(Music),
    /// A write to a Yamaha OPL2.
    Fm {
        register: u8,
        value: u8,
    },
    /// A sound card's volume controls.
    Volumes {
        wave_percent: u8,
        fm_percent: u8,
    },
}

/// As in General MIDI, everything but the length is from 0 to 127.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    /// 60 is middle C.
    pub pitch: u8,
    pub millis: u32,
    pub instrument: u8,
    pub volume: u8,
}

/// Music or a sound effect that a board has built in.
#[derive(Debug, PartialEq, Eq)]
pub struct Tune {
    pub name: &'static str,
    pub millis_per_beat: u32,
    /// Played together.
    pub parts: &'static [Part],
}

#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub instrument: u8,
    pub volume: u8,
    /// Each pitch, or [`Part::REST`], and how many beats it lasts.
    pub notes: &'static [(u8, u32)],
}

impl Part {
    pub const REST: u8 = 0;
}

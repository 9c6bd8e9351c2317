//! The sound device. It holds no samples, only what was played and when, so sound costs a run
//! nothing until someone listens through a [`Mixer`].

mod beeper;
mod mixer;
mod synthesiser;

use std::collections::VecDeque;
use std::sync::Arc;

use asmlab_machine::{Clock, Device};

pub use beeper::Beep;
pub use mixer::{Mixer, SAMPLE_RATE, sample_at};

/// A program may play notes as fast as it can for ever, so the oldest of this many is forgotten.
const MAX_EVENTS: usize = 1 << 18;

#[derive(Clone, Debug, Default)]
pub struct Audio {
    /// Shared with the snapshots taken since it last grew.
    events: Arc<VecDeque<AudioEvent>>,
    forgotten: usize,
}

impl Device for Audio {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AudioEvent {
    /// Machine time.
    pub micros: u64,
    pub cue: Cue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Note(Note),
    /// A tune that is already playing starts again.
    Play(&'static Tune),
    Loop(&'static Tune),
    Stop(&'static Tune),
    /// It lasts until the next one.
    Beep(Beep),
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

impl Audio {
    pub fn play(&mut self, cue: Cue, clock: Clock) {
        let events = Arc::make_mut(&mut self.events);
        if events.len() == MAX_EVENTS {
            events.pop_front();
            self.forgotten += 1;
        }
        events.push_back(AudioEvent { micros: clock.micros(), cue });
    }

    /// How many events there have been.
    pub fn count(&self) -> usize {
        self.forgotten + self.events.len()
    }

    /// The events after the first `count`, in order, less any that have been forgotten.
    pub fn events_after(&self, count: usize) -> impl ExactSizeIterator<Item = AudioEvent> {
        self.events.iter().skip(count.saturating_sub(self.forgotten)).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_song_keeps_only_its_latest_notes_and_spares_a_snapshot() {
        let (mut audio, mut clock) = (Audio::default(), Clock::new(1_000_000));
        let cue = Cue::Note(Note { pitch: 60, millis: 1, instrument: 0, volume: 100 });
        audio.play(cue, clock);
        let snapshot = audio.clone();
        for _ in 0..MAX_EVENTS + 1 {
            clock.steps += 1;
            audio.play(cue, clock);
        }
        assert_eq!((snapshot.count(), audio.count()), (1, MAX_EVENTS + 2));
        assert_eq!(audio.events_after(0).next().unwrap().micros, 2);
        assert_eq!(audio.events_after(MAX_EVENTS).len(), 2);
    }
}

//! Plays a run's sound as it happens. With no sound device, the run is the same but silent.
//!
//! Machine time stands still while a program waits for input, and leaps when it sleeps. So sound
//! keeps the host's time, and takes from the machine's only the spacing of cues that come close.

mod alsa;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use asmlab_session::{AudioEvent, Cue, Mixer, SAMPLE_RATE, sample_at};

use crate::run::Run;

const SAMPLES_AT_ONCE: usize = SAMPLE_RATE as usize / 200;
/// A cue is kept back for at most this many samples, to keep the rhythm.
const LONGEST_DELAY: u64 = SAMPLE_RATE as u64 / 8;
const MOST_WAITING_CUES: usize = 256;

#[derive(Default)]
pub struct Speaker {
    pub is_muted: bool,
    /// From when a program first makes a sound.
    playback: Option<Arc<Mutex<Playback>>>,
    events_heard: usize,
}

impl Speaker {
    pub fn has_sounded(&self) -> bool {
        self.playback.is_some()
    }

    /// For when the run is reset or replaced.
    pub fn restart(&mut self) {
        self.events_heard = 0;
        if let Some(mut playback) = self.playback.as_ref().and_then(|shared| shared.lock().ok()) {
            *playback = Playback::default();
        }
    }

    pub fn follow(&mut self, run: &Run) {
        let audio = run.session.audio();
        if audio.count() > 0 {
            self.playback.get_or_insert_with(start_playing);
        }
        let Some(Ok(mut playback)) = self.playback.as_deref().map(Mutex::lock) else { return };
        audio.events_after(self.events_heard).for_each(|event| playback.schedule(event));
        self.events_heard = audio.count();
        playback.is_muted = self.is_muted;
        playback.has_ended = run.has_ended();
        playback.is_paused = !(run.is_moving() || run.is_waiting() || run.has_ended());
    }
}

fn start_playing() -> Arc<Mutex<Playback>> {
    let playback = Arc::default();
    let shared = Arc::downgrade(&playback);
    thread::spawn(move || play(&shared));
    playback
}

/// Until the speaker is dropped or the device fails.
fn play(playback: &Weak<Mutex<Playback>>) -> Option<()> {
    let length = Duration::from_secs(SAMPLES_AT_ONCE as u64) / SAMPLE_RATE;
    let mut device = alsa::Device::open(SAMPLE_RATE)?;
    let mut due = Instant::now();
    loop {
        let samples = playback.upgrade()?.lock().ok()?.next_samples();
        device.write(&samples)?;
        // A real device sets the pace. This holds back one that swallows samples at once.
        due = due.max(Instant::now()) + length.mul_f32(0.99);
        thread::sleep(due.saturating_duration_since(Instant::now() + 2 * alsa::LATENCY));
    }
}

#[derive(Default)]
struct Playback {
    mixer: Mixer,
    /// Each with the mixer's position at which it is due.
    waiting: VecDeque<(u64, Cue)>,
    /// What to add to a machine time, in samples, to get a position.
    offset: u64,
    is_muted: bool,
    is_paused: bool,
    has_ended: bool,
}

impl Playback {
    fn schedule(&mut self, event: AudioEvent) {
        let (now, time) = (self.mixer.position(), sample_at(event.micros));
        if time.wrapping_add(self.offset).wrapping_sub(now) > LONGEST_DELAY {
            self.offset = now.wrapping_sub(time);
        }
        if self.waiting.len() == MOST_WAITING_CUES {
            self.waiting.pop_front();
        }
        self.waiting.push_back((time.wrapping_add(self.offset), event.cue));
    }

    fn next_samples(&mut self) -> Vec<i16> {
        while let Some((_, cue)) = self.waiting.pop_front_if(|cue| cue.0 <= self.mixer.position()) {
            self.mixer.cue(cue);
        }
        if self.has_ended {
            self.mixer.stop_loops();
        }
        // Someone who steps over a note hears it, but music waits with the program.
        if self.is_paused && self.mixer.is_looping() {
            return vec![0; SAMPLES_AT_ONCE];
        }
        let samples = self.mixer.render(SAMPLES_AT_ONCE);
        if self.is_muted { vec![0; SAMPLES_AT_ONCE] } else { samples }
    }
}

#[cfg(test)]
mod tests {
    use asmlab_session::Note;

    use super::*;

    #[test]
    fn close_notes_keep_their_spacing_and_one_after_a_wait_or_a_leap_plays_at_once() {
        let cue = Cue::Note(Note { pitch: 60, millis: 10, instrument: 0, volume: 100 });
        let mut playback = Playback::default();
        let mut delays = Vec::new();
        for (blocks, millis) in [(0, 5000), (0, 5100), (400, 5101), (1, 60_000)] {
            (0..blocks).for_each(|_| drop(playback.next_samples()));
            playback.schedule(AudioEvent { micros: millis * 1000, cue });
            delays.push(playback.waiting.back().unwrap().0 - playback.mixer.position());
        }
        assert_eq!(delays, [0, 4410, 0, 0]);
    }
}

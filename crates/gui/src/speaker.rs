//! Plays a run's sound as it happens. With no sound device, the run is the same but silent.
//!
//! Machine time stands still while a program waits for input, and leaps when it sleeps. So sound
//! keeps the host's time, and takes from the machine's only the spacing of cues that come close.

#[cfg_attr(any(windows, target_os = "macos"), path = "speaker/system.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "speaker/alsa.rs")]
mod output;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use asmlab_session::{AudioEvent, Cue, Mixer, SAMPLE_RATE, sample_at};

use crate::run::Run;

const SAMPLES_AT_ONCE: usize = SAMPLE_RATE as usize / 200;
/// A cue is kept back for at most this many samples, to keep the rhythm.
const LONGEST_DELAY: u64 = SAMPLE_RATE as u64 / 8;
/// A stream of cues starts this far behind, so that those of a late frame are still in time.
const CUSHION: u64 = SAMPLE_RATE as u64 / 25;
/// Of the cues that come together, as after a jump along the timeline, only the last so much play.
const FRESH_MICROS: u64 = 500_000;
const MOST_WAITING_CUES: usize = 2048;
const BETWEEN_OPENINGS: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Speaker {
    pub is_muted: bool,
    /// From when a program first makes a sound.
    playback: Option<Arc<Mutex<Playback>>>,
    events_heard: usize,
    /// The machine's time when it was last heard.
    micros: u64,
}

impl Speaker {
    pub fn has_sounded(&self) -> bool {
        self.playback.is_some()
    }

    /// For when the run is reset or replaced.
    pub fn restart(&mut self) {
        (self.events_heard, self.micros) = (0, 0);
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
        if audio.count() < self.events_heard || run.session.micros() < self.micros {
            playback.go_back(audio.events_after(0));
        } else {
            let last = audio.events_after(audio.count().saturating_sub(1)).next();
            let fresh_from = last.map_or(0, |last| last.micros.saturating_sub(FRESH_MICROS));
            for event in audio.events_after(self.events_heard) {
                if event.micros < fresh_from {
                    playback.pass_over(event.cue);
                } else {
                    playback.schedule(event);
                }
            }
        }
        (self.events_heard, self.micros) = (audio.count(), run.session.micros());
        playback.is_muted = self.is_muted;
        playback.has_ended = run.has_ended();
        playback.is_paused = !(run.is_live() || run.has_ended());
    }
}

fn start_playing() -> Arc<Mutex<Playback>> {
    let playback = Arc::default();
    let shared = Arc::downgrade(&playback);
    let open = || {
        let mut device = output::Device::open(SAMPLE_RATE)?;
        Some(move |samples: &[i16]| device.write(samples))
    };
    thread::spawn(move || play(&shared, open));
    playback
}

/// Until the speaker is dropped. A device that goes, as when headphones are plugged in, is replaced.
fn play<Write: FnMut(&[i16]) -> Option<()>>(
    playback: &Weak<Mutex<Playback>>,
    mut open: impl FnMut() -> Option<Write>,
) -> Option<()> {
    let length = Duration::from_secs(SAMPLES_AT_ONCE as u64) / SAMPLE_RATE;
    let mut device = Some(open()?);
    let mut due = Instant::now();
    let mut opened = due;
    loop {
        let samples = playback.upgrade()?.lock().ok()?.next_samples();
        device.take_if(|write| write(&samples).is_none());
        if device.is_none() && opened.elapsed() >= BETWEEN_OPENINGS {
            (device, opened) = (open(), Instant::now());
        }
        // A real device sets the pace. This holds back one that swallows samples at once.
        due = due.max(Instant::now()) + length.mul_f32(0.99);
        thread::sleep(due.saturating_duration_since(Instant::now() + 2 * output::LATENCY));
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
    /// For a run that has been rewound, with all that it has played up to there.
    fn go_back(&mut self, events: impl Iterator<Item = AudioEvent>) {
        *self = Playback::default();
        events.for_each(|event| self.mixer.recall(event.cue));
    }

    fn pass_over(&mut self, cue: Cue) {
        self.waiting.drain(..).for_each(|(_, earlier)| self.mixer.recall(earlier));
        self.mixer.recall(cue);
    }

    fn schedule(&mut self, event: AudioEvent) {
        let (now, time) = (self.mixer.position(), sample_at(event.micros));
        if time.wrapping_add(self.offset).wrapping_sub(now) > LONGEST_DELAY {
            let is_stream = matches!(event.cue, Cue::Wave(_) | Cue::Music(_) | Cue::Midi(_));
            self.offset = (now + if is_stream { CUSHION } else { 0 }).wrapping_sub(time);
            // Nothing may be kept waiting behind an earlier cue.
            let due = time.wrapping_add(self.offset);
            self.waiting.iter_mut().for_each(|earlier| earlier.0 = earlier.0.min(due));
        }
        if self.waiting.len() == MOST_WAITING_CUES
            && let Some((_, oldest)) = self.waiting.pop_front()
        {
            self.mixer.recall(oldest);
        }
        self.waiting.push_back((time.wrapping_add(self.offset), event.cue));
    }

    fn next_samples(&mut self) -> Vec<i16> {
        let mut samples = Vec::new();
        while let left @ 1.. = SAMPLES_AT_ONCE - samples.len() {
            let now = self.mixer.position();
            while let Some((_, cue)) = self.waiting.pop_front_if(|cue| cue.0 <= now) {
                self.mixer.cue(cue);
            }
            if self.has_ended && self.waiting.is_empty() {
                self.mixer.stop_loops();
            }
            // Someone who steps over a note hears it, but music waits with the program.
            if self.is_paused && self.waiting.is_empty() && self.mixer.is_looping() {
                break;
            }
            let until_next = self.waiting.front().map_or(left, |cue| (cue.0 - now) as usize);
            samples.extend(self.mixer.render(left.min(until_next)));
        }
        if self.is_muted {
            samples.clear();
        }
        samples.resize(SAMPLES_AT_ONCE, 0);
        samples
    }
}

#[cfg(test)]
mod tests {
    use asmlab_session::{Beep, Note, Wave};

    use super::*;

    #[test]
    fn close_notes_keep_their_spacing_and_one_after_a_wait_or_a_leap_plays_at_once() {
        let cue = Cue::Note(Note { pitch: 60, millis: 10, instrument: 0, volume: 100 });
        let mut playback = Playback::default();
        let mut delays = Vec::new();
        for (blocks, millis) in [(0, 5000), (0, 5100), (400, 5101), (1, 60_000)] {
            (0..blocks).for_each(|_| drop(playback.next_samples()));
            playback.schedule(AudioEvent { micros: millis * 1000, cue: cue.clone() });
            delays.push(playback.waiting.back().unwrap().0 - playback.mixer.position());
        }
        assert_eq!(delays, [0, 4410, 0, 0]);
    }

    #[test]
    fn samples_that_come_in_uneven_frames_play_with_no_gap() {
        let (mut playback, mut heard, mut slice) = (Playback::default(), Vec::new(), 0);
        for blocks in [3, 1, 6, 3, 2, 7].repeat(5) {
            while sample_at(slice * Wave::MICROS_PER_SLICE) <= heard.len() as u64 {
                let cue = Cue::Wave(Wave::Samples { rate: 8000, samples: [8000; 64].into() });
                playback.schedule(AudioEvent { micros: slice * Wave::MICROS_PER_SLICE, cue });
                slice += 1;
            }
            (0..blocks).for_each(|_| heard.extend(playback.next_samples()));
        }
        assert!(heard[SAMPLE_RATE as usize / 10..].iter().all(|&level| level > 3900));
    }

    #[test]
    fn sound_goes_on_in_the_next_device_when_one_has_gone() {
        let mut speaker = Some(Arc::new(Mutex::new(Playback::default())));
        let playback = Arc::downgrade(speaker.as_ref().unwrap());
        let writes = &std::cell::RefCell::new(Vec::new());
        let mut devices = [Some("built in"), None, Some("headphones")].into_iter();
        play(&playback, || {
            let name = devices.next().unwrap()?;
            // The last device closes the speaker, which ends the playing.
            let mut speaker = speaker.take_if(|_| name == "headphones");
            Some(move |_: &[i16]| {
                writes.borrow_mut().push(name);
                speaker.take().map(drop)
            })
        });
        assert_eq!(*writes.borrow(), ["built in", "headphones"]);
    }

    #[test]
    fn going_back_keeps_what_lasts_and_replays_nothing() {
        let note = Cue::Note(Note { pitch: 60, millis: 900, instrument: 0, volume: 100 });
        let tone = Cue::Beep(Beep::Square { millihertz: 440_000 });
        let mut playback = Playback::default();
        for (cue, is_heard) in [(tone, true), (note, false)] {
            playback.go_back([AudioEvent { micros: 0, cue }].into_iter());
            assert_eq!(playback.next_samples().iter().any(|&level| level != 0), is_heard);
        }
    }
}

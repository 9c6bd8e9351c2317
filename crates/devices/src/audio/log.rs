//! What has been played, in chunks that a machine shares with its snapshots.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use asmlab_machine::{Clock, Device};

use super::{AudioEvent, Cue, Wave};

const EVENTS_PER_CHUNK: usize = 512;
/// A program may play for ever, so beyond either of these the oldest chunk is forgotten.
const MAX_CHUNKS: usize = 1024;
const MAX_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Default)]
pub struct Audio {
    chunks: Arc<VecDeque<Arc<Chunk>>>,
    /// The size of `chunks`, and how many have gone from its front.
    bytes: usize,
    forgotten_chunks: usize,
    /// Less than a chunk.
    latest: Arc<Vec<AudioEvent>>,
}

impl Device for Audio {}

#[derive(Debug)]
struct Chunk {
    /// Forgetting empties it for the snapshots too, so that the limits hold for all together. No
    /// program can tell.
    events: Mutex<Option<Arc<Vec<AudioEvent>>>>,
    bytes: usize,
}

impl Audio {
    pub fn play(&mut self, cue: Cue, clock: Clock) {
        self.play_at(cue, clock.micros());
    }

    pub fn play_at(&mut self, cue: Cue, micros: u64) {
        Arc::make_mut(&mut self.latest).push(AudioEvent { micros, cue });
        if self.latest.len() == EVENTS_PER_CHUNK {
            self.close_chunk();
        }
    }

    /// How many events there have been. Restoring a snapshot takes it back.
    pub fn count(&self) -> usize {
        (self.forgotten_chunks + self.chunks.len()) * EVENTS_PER_CHUNK + self.latest.len()
    }

    /// The number of the first event that has not been forgotten.
    pub fn first_kept(&self) -> usize {
        let emptied = self.chunks.iter().take_while(|chunk| chunk.events().is_none()).count();
        (self.forgotten_chunks + emptied) * EVENTS_PER_CHUNK
    }

    /// The events after the first `count`, in order, less any that have been forgotten.
    pub fn events_after(&self, count: usize) -> impl Iterator<Item = AudioEvent> {
        let unwanted = count.saturating_sub(self.forgotten_chunks * EVENTS_PER_CHUNK);
        let first_chunk = (unwanted / EVENTS_PER_CHUNK).min(self.chunks.len());
        let mut skipped = unwanted - first_chunk * EVENTS_PER_CHUNK;
        let closed = self.chunks.range(first_chunk..).map(|chunk| chunk.events());
        closed.chain([Some(self.latest.clone())]).flat_map(move |events| {
            let events = events.unwrap_or_default();
            (std::mem::take(&mut skipped)..events.len()).map(move |index| events[index].clone())
        })
    }

    fn close_chunk(&mut self) {
        let events = std::mem::take(&mut self.latest);
        let bytes = events.iter().map(size).sum();
        let chunks = Arc::make_mut(&mut self.chunks);
        chunks.push_back(Arc::new(Chunk { events: Mutex::new(Some(events)), bytes }));
        self.bytes += bytes;
        while (chunks.len() > MAX_CHUNKS || self.bytes > MAX_BYTES)
            && let Some(oldest) = chunks.pop_front()
        {
            oldest.forget();
            self.bytes -= oldest.bytes;
            self.forgotten_chunks += 1;
        }
    }
}

impl Chunk {
    fn events(&self) -> Option<Arc<Vec<AudioEvent>>> {
        self.events.lock().ok()?.clone()
    }

    fn forget(&self) {
        if let Ok(mut events) = self.events.lock() {
            *events = None;
        }
    }
}

fn size(event: &AudioEvent) -> usize {
    match &event.cue {
        Cue::Wave(Wave::Samples { samples, .. }) => size_of_val(event) + size_of_val(&**samples),
        _ => size_of_val(event),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Beep;

    fn times(audio: &Audio, after: usize) -> Vec<u64> {
        audio.events_after(after).map(|event| event.micros).collect()
    }

    #[test]
    fn a_snapshot_keeps_its_own_events_and_any_count_may_be_asked_for() {
        let mut audio = Audio::default();
        (0..1100).for_each(|micros| audio.play_at(Cue::Beep(Beep::In), micros));
        let snapshot = audio.clone();
        (1100..1600).for_each(|micros| audio.play_at(Cue::Beep(Beep::In), micros));
        for after in [0, 511, 512, 1024, 1099, 1100, 1536, 1600, 9999] {
            assert_eq!(times(&snapshot, after), Vec::from_iter(after as u64..1100));
            assert_eq!(times(&audio, after), Vec::from_iter(after as u64..1600));
        }
    }

    #[test]
    fn an_endless_sound_is_bounded_in_the_machine_and_its_snapshots_together() {
        let samples = Arc::from([0; 4000]);
        for cue in [Cue::Beep(Beep::In), Cue::Wave(Wave::Samples { rate: 8000, samples })] {
            let (mut audio, mut snapshots) = (Audio::default(), Vec::new());
            for micros in 0..600_000 {
                audio.play_at(cue.clone(), micros);
                snapshots.extend((micros % 50_000 == 0).then(|| audio.clone()));
            }
            let kept = audio.count() - audio.first_kept();
            assert!(audio.bytes <= MAX_BYTES && (7000..530_000).contains(&kept));
            assert_eq!(times(&audio, 0)[0], audio.first_kept() as u64);
            assert_eq!(times(&snapshots[1], 0).len(), 50_001 % EVENTS_PER_CHUNK);
        }
    }
}

//! Sampled sound, brought to the mixer's rate.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{SAMPLE_RATE, sample_at};

/// Of full scale. It leaves room for music.
const LOUDNESS: f32 = 0.5;
/// A listener who is given samples faster than they play drops those beyond this many.
const LONGEST_QUEUE: usize = SAMPLE_RATE as usize / 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wave {
    Start {
        rate: u32,
        bits: u8,
    },
    /// Those that the card has played since it last told, on one channel.
    Samples {
        rate: u32,
        samples: Arc<[i16]>,
    },
    /// It reached its end.
    End,
    /// The program cut it short.
    Stop,
}

impl Wave {
    /// A card tells its samples at least this often.
    pub const MICROS_PER_SLICE: u64 = 8_000;
    /// So they are heard this much later, which leaves no gap between slices.
    pub const LAG_MICROS: u64 = 10_000;
}

pub(super) struct WavePlayer {
    pub volume: f32,
    queue: VecDeque<f32>,
    /// The sample that came last, and how far beyond it the next one for the queue lies.
    previous: f32,
    phase: f64,
}

impl Default for WavePlayer {
    fn default() -> WavePlayer {
        WavePlayer { volume: 1.0, queue: VecDeque::new(), previous: 0.0, phase: 1.0 }
    }
}

impl WavePlayer {
    pub fn queue(&mut self, rate: u32, samples: &[i16]) {
        if self.queue.len() > LONGEST_QUEUE {
            return;
        }
        let step = f64::from(rate) / f64::from(SAMPLE_RATE);
        if self.queue.is_empty() {
            let length = (samples.len() as f64 / step).round() as usize;
            self.queue.resize((sample_at(Wave::LAG_MICROS) as usize).saturating_sub(length), 0.0);
            (self.previous, self.phase) = (0.0, 1.0);
        }
        for &sample in samples {
            let level = f32::from(sample) / 32768.0;
            while self.phase <= 1.0 {
                self.queue.push_back(self.previous + (level - self.previous) * self.phase as f32);
                self.phase += step;
            }
            (self.previous, self.phase) = (level, self.phase - 1.0);
        }
    }

    pub fn is_silent(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn add_to(&mut self, mix: &mut [f32]) {
        let levels = self.queue.drain(..mix.len().min(self.queue.len()));
        for (sample, level) in mix.iter_mut().zip(levels) {
            *sample += LOUDNESS * self.volume * level;
        }
    }
}

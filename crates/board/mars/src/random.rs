//! The generator of `java.util.Random`, so that a seeded program draws what it does in MARS.

use std::collections::BTreeMap;

const MULTIPLIER: u64 = 0x5_deec_e66d;
const STATE_MASK: u64 = (1 << 48) - 1;
const MAX_STREAMS: usize = 1 << 16;

#[derive(Clone)]
pub(crate) struct Streams {
    run_seed: u64,
    streams: BTreeMap<u32, Random>,
}

impl Streams {
    pub fn new(run_seed: u64) -> Streams {
        Streams { run_seed, streams: BTreeMap::new() }
    }

    /// A stream that the program has not seeded follows from the seed of the run. Programs often
    /// name a new stream by accident on every call, so the highest-numbered of many is forgotten.
    pub fn get(&mut self, id: u32) -> &mut Random {
        if !self.streams.contains_key(&id) {
            if self.streams.len() == MAX_STREAMS {
                self.streams.pop_last();
            }
            self.run_seed = self.run_seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        }
        // Near seeds give near first values unless their bits are stirred.
        let stirred = (self.run_seed ^ self.run_seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        self.streams.entry(id).or_insert(Random::new(stirred >> 16))
    }
}

#[derive(Clone)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random((seed ^ MULTIPLIER) & STATE_MASK)
    }

    pub fn bits(&mut self, count: u32) -> u32 {
        self.0 = self.0.wrapping_mul(MULTIPLIER).wrapping_add(11) & STATE_MASK;
        (self.0 >> (48 - count)) as u32
    }

    /// `bound` is from 1 to `i32::MAX`.
    pub fn below(&mut self, bound: u32) -> u32 {
        loop {
            let draw = self.bits(31);
            if bound.is_power_of_two() {
                return ((u64::from(bound) * u64::from(draw)) >> 31) as u32;
            }
            // A draw from the last, incomplete run of `bound` values would favour small answers.
            if draw - draw % bound + (bound - 1) < 1 << 31 {
                return draw % bound;
            }
        }
    }

    pub fn single(&mut self) -> f32 {
        self.bits(24) as f32 / (1 << 24) as f32
    }

    pub fn double(&mut self) -> f64 {
        let high = u64::from(self.bits(26)) << 27;
        (high + u64::from(self.bits(27))) as f64 / (1_u64 << 53) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first<T, const N: usize>(mut draw: impl FnMut(&mut Random) -> T) -> [T; N] {
        let mut random = Random::new(42);
        std::array::from_fn(|_| draw(&mut random))
    }

    #[test]
    fn seed_42_gives_what_java_gives() {
        assert_eq!(first(|random| random.bits(32) as i32), [-1170105035, 234785527, -1360544799]);
        assert_eq!(first(|random| random.below(100)), [30, 63, 48, 84, 70]);
        assert_eq!(first(|random| random.below(16)), [11, 0, 10]);
        assert_eq!(first(Random::single), [0.7275637]);
        assert_eq!(first(Random::double), [0.7275636800328681]);
    }

    #[test]
    fn unseeded_streams_differ_from_one_another_and_between_runs() {
        let draws = |seed| {
            let mut streams = Streams::new(seed);
            [0, 1].map(|id| streams.get(id).below(1000))
        };
        assert_eq!(draws(1), draws(1));
        assert_ne!(draws(1), draws(2));
        assert_ne!(draws(1)[0], draws(1)[1]);
    }
}

//! One note as samples: a sine wave whose phase another bends, as in an FM keyboard. There is one
//! timbre for each General MIDI family of eight instruments.

use std::f32::consts::TAU;

use super::{Note, SAMPLE_RATE};

const RATE: f32 = SAMPLE_RATE as f32;
/// Of full scale, for one note at full volume. It leaves room for a chord.
const LOUDEST: f32 = 0.3;

#[derive(Clone, Copy)]
struct Timbre {
    /// The frequency of the bending wave, as a multiple of the note's.
    ratio: f32,
    /// How far it bends the phase at first, in radians. More is brighter.
    brightness: f32,
    /// Seconds to reach full loudness.
    attack: f32,
    /// Seconds in which loudness and brightness fall halfway to `sustain`.
    half_life: f32,
    sustain: f32,
    /// Seconds to die away once the note is let go.
    release: f32,
    /// How much of the sound is hiss.
    breath: f32,
}

const STRUCK: Timbre = Timbre {
    ratio: 1.0,
    brightness: 0.95,
    attack: 0.003,
    half_life: 0.45,
    sustain: 0.0,
    release: 0.08,
    breath: 0.0,
};
const HELD: Timbre = Timbre { attack: 0.02, sustain: 0.8, release: 0.05, ..STRUCK };

const FAMILIES: [Timbre; 16] = [
    STRUCK,                                                              // piano
    Timbre { ratio: 3.5, brightness: 1.0, release: 0.25, ..STRUCK },     // bells
    Timbre { ratio: 2.0, brightness: 0.9, sustain: 1.0, ..HELD },        // organ
    Timbre { ratio: 3.0, brightness: 1.2, half_life: 0.25, ..STRUCK },   // guitar
    Timbre { brightness: 1.1, half_life: 0.12, sustain: 0.4, ..STRUCK }, // bass
    Timbre { brightness: 1.1, attack: 0.07, release: 0.12, ..HELD },     // strings
    Timbre { ratio: 1.005, attack: 0.12, release: 0.25, ..HELD },        // ensemble
    Timbre { brightness: 2.4, attack: 0.04, ..HELD },                    // brass
    Timbre { ratio: 2.0, brightness: 1.6, breath: 0.01, ..HELD },        // reed
    Timbre { brightness: 0.3, attack: 0.05, breath: 0.03, ..HELD },      // pipe
    Timbre { ratio: 2.0, brightness: 1.2, attack: 0.004, ..HELD },       // synth lead
    Timbre { ratio: 2.004, attack: 0.25, release: 0.4, ..HELD },         // synth pad
    Timbre { ratio: 7.01, brightness: 0.7, release: 0.3, ..HELD },       // synth effects
    Timbre { ratio: 5.0, half_life: 0.16, ..STRUCK },                    // ethnic
    Timbre { ratio: 1.41, half_life: 0.05, breath: 0.15, ..STRUCK },     // percussive
    Timbre { half_life: 0.2, sustain: 0.3, breath: 0.8, ..STRUCK },      // sound effects
];

/// A General MIDI drum's pitch, and its sound.
fn drum(key: u8) -> (u8, Timbre) {
    let skin = Timbre { attack: 0.001, half_life: 0.05, breath: 0.04, release: 0.05, ..STRUCK };
    let metal = Timbre { ratio: 1.41, brightness: 3.0, breath: 0.7, ..skin };
    match key {
        35 | 36 => (key - 2, Timbre { brightness: 1.4, breath: 0.01, ..skin }), // bass drums
        38..=40 => (54, Timbre { half_life: 0.035, breath: 0.6, ..skin }),      // snares, clap
        41 | 43 | 45 | 47 | 48 | 50 => (key, Timbre { half_life: 0.07, ..skin }), // toms
        42 | 44 | 54 | 69 | 70 => (110, Timbre { half_life: 0.012, ..metal }),  // hi-hat, shakers
        46 | 51 | 53 | 59 => (108, Timbre { half_life: 0.06, breath: 0.4, ..metal }), // rides
        49 | 52 | 55 | 57 => (100, Timbre { half_life: 0.18, ..metal }),        // crashes
        60..=66 => (124 - key, Timbre { half_life: 0.03, ..skin }),             // hand drums
        _ => (80, Timbre { ratio: 1.41, half_life: 0.015, ..skin }),            // sticks, blocks
    }
}

pub(super) struct Voice {
    timbre: Timbre,
    gain: f32,
    /// Factors for its loudness and its frequency, which may change while it sounds.
    pub swell: f32,
    pub bend: f32,
    turns_per_sample: f32,
    /// The phases of the two waves, in turns.
    carrier: f32,
    bender: f32,
    /// Falls from 1 by the factor `fall` each sample.
    fading: f32,
    fall: f32,
    hiss: u32,
    /// In samples.
    age: u64,
    held_for: u64,
}

impl Voice {
    pub fn new(note: Note) -> Voice {
        Voice::with(note, FAMILIES[usize::from(note.instrument / 8) % FAMILIES.len()])
    }

    /// It dies away by itself.
    pub fn drum(key: u8, volume: u8) -> Voice {
        let (pitch, timbre) = drum(key);
        let millis = (timbre.half_life * 6000.0) as u32;
        Voice::with(Note { pitch, millis, instrument: 0, volume }, timbre)
    }

    fn with(note: Note, timbre: Timbre) -> Voice {
        let frequency = 440.0 * ((f32::from(note.pitch) - 69.0) / 12.0).exp2();
        // Overtones above half the sample rate would fold back as other pitches.
        let room = (RATE / 8.0 / (frequency * timbre.ratio)).min(1.0);
        Voice {
            timbre: Timbre { brightness: timbre.brightness * room * room, ..timbre },
            gain: LOUDEST * (f32::from(note.volume) / 127.0).powi(2),
            swell: 1.0,
            bend: 1.0,
            turns_per_sample: frequency / RATE,
            carrier: 0.0,
            bender: 0.0,
            fading: 1.0,
            fall: (-1.0 / (timbre.half_life * RATE)).exp2(),
            hiss: 1,
            age: 0,
            held_for: super::sample_at(u64::from(note.millis) * 1000),
        }
    }

    pub fn let_go(&mut self) {
        self.held_for = self.held_for.min(self.age);
    }

    pub fn samples_left(&self) -> u64 {
        (self.held_for + (self.timbre.release * RATE) as u64).saturating_sub(self.age)
    }

    /// Adds its next samples to `mix`.
    pub fn add_to(&mut self, mix: &mut [f32]) {
        let Timbre { ratio, brightness, attack, sustain, release, breath, .. } = self.timbre;
        let count = self.samples_left().min(mix.len() as u64) as usize;
        let (gain, turns) = (self.gain * self.swell, self.turns_per_sample * self.bend);
        for sample in &mut mix[..count] {
            let rising = (self.age.min(self.held_for) as f32 / (attack * RATE)).min(1.0);
            let dying = 1.0 - self.age.saturating_sub(self.held_for) as f32 / (release * RATE);
            let level = rising * dying * (sustain + (1.0 - sustain) * self.fading);
            let bend = brightness * (0.3 + 0.7 * level) * (TAU * self.bender).sin();
            let tone = (TAU * self.carrier + bend).sin();
            let hiss = self.hiss as i32 as f32 / i32::MAX as f32;
            *sample += gain * level * (tone + breath * (hiss - tone));

            self.carrier = (self.carrier + turns).fract();
            self.bender = (self.bender + turns * ratio).fract();
            // The floor keeps it from the tiny numbers that processors are slow at.
            self.fading = (self.fading * self.fall).max(1e-6);
            self.hiss = self.hiss.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            self.age += 1;
        }
    }
}

//! Turns cues into samples, for one listener.

use super::beeper::Beeper;
use super::fm::FmChip;
use super::midi::Band;
use super::synthesiser::Voice;
use super::wave::WavePlayer;
use super::{Beep, Cue, Midi, Note, Part, Tune, Wave};

/// Samples a second. There is one channel.
pub const SAMPLE_RATE: u32 = 44_100;
/// How many single notes can sound at once. One more takes the place of the oldest.
const MAX_NOTES: usize = 32;
/// Louder than this, the mix is squeezed so that it never clips.
const KNEE: f32 = 0.7;

/// The number of the sample that falls at a time.
pub fn sample_at(micros: u64) -> u64 {
    (u128::from(micros) * u128::from(SAMPLE_RATE) / 1_000_000) as u64
}

#[derive(Default)]
pub struct Mixer {
    position: u64,
    notes: Vec<Voice>,
    performances: Vec<Performance>,
    beeper: Beeper,
    waves: WavePlayer,
    band: Band,
    fm: FmChip,
}

struct Performance {
    tune: &'static Tune,
    /// Each note that has not ended, and the sample at which it starts.
    voices: Vec<(u64, Voice)>,
    /// Where the next round starts, if it loops.
    again_at: Option<u64>,
}

impl Mixer {
    /// How many samples it has given.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The cue takes effect with the next sample.
    pub fn cue(&mut self, cue: Cue) {
        match cue {
            Cue::Note(note) => {
                if self.notes.len() == MAX_NOTES {
                    self.notes.remove(0);
                }
                self.notes.push(Voice::new(note));
            }
            Cue::Play(tune) | Cue::Loop(tune) => {
                self.stop(|performance| performance.tune == tune);
                let mut performance = Performance { tune, voices: Vec::new(), again_at: None };
                let end = performance.queue_round(self.position);
                performance.again_at = matches!(cue, Cue::Loop(_)).then_some(end);
                self.performances.push(performance);
            }
            Cue::Stop(tune) => self.stop(|performance| performance.tune == tune),
            Cue::Beep(beep) => self.beeper.beep = beep,
            Cue::Wave(Wave::Samples { rate, samples }) => self.waves.queue(rate, &samples),
            Cue::Wave(_) => {}
            Cue::Midi(message) => self.band.take(message),
            Cue::Music(music) => self.band.direct(music),
            Cue::Fm { register, value } => self.fm.write(register, value),
            Cue::Volumes { wave_percent, fm_percent } => {
                self.waves.volume = f32::from(wave_percent) / 100.0;
                self.fm.volume = f32::from(fm_percent) / 100.0;
            }
        }
    }

    /// For a cue whose moment has passed. Only what lasts takes effect, such as an instrument.
    pub fn recall(&mut self, cue: Cue) {
        match cue {
            Cue::Note(_) | Cue::Play(_) | Cue::Wave(_) | Cue::Midi(Midi::NoteOn { .. }) => {}
            _ => self.cue(cue),
        }
    }

    /// For when the program has ended. Everything else rings on to its own end.
    pub fn stop_loops(&mut self) {
        self.stop(|performance| performance.again_at.is_some());
        self.beeper.beep = Beep::In;
        self.band.let_go();
        self.fm.let_go();
    }

    pub fn is_looping(&self) -> bool {
        self.beeper.is_sounding()
            || self.band.is_holding()
            || self.fm.is_holding()
            || self.performances.iter().any(|performance| performance.again_at.is_some())
    }

    pub fn is_silent(&self) -> bool {
        self.notes.is_empty()
            && self.performances.is_empty()
            && self.beeper.is_silent()
            && self.waves.is_silent()
            && self.band.is_silent()
            && self.fm.is_silent()
    }

    /// The next `count` samples.
    pub fn render(&mut self, count: usize) -> Vec<i16> {
        let mut mix = vec![0.0; count];
        self.notes.iter_mut().for_each(|voice| voice.add_to(&mut mix));
        self.notes.retain(|voice| voice.samples_left() > 0);
        for performance in &mut self.performances {
            performance.add_to(&mut mix, self.position);
        }
        self.performances.retain(Performance::has_more);
        self.beeper.add_to(&mut mix);
        self.waves.add_to(&mut mix);
        self.band.add_to(&mut mix);
        self.fm.add_to(&mut mix);
        self.position += count as u64;
        mix.into_iter().map(to_sample).collect()
    }

    fn stop(&mut self, is_chosen: impl Fn(&Performance) -> bool) {
        for performance in self.performances.iter_mut().filter(|each| is_chosen(each)) {
            performance.again_at = None;
            performance.voices.retain(|&(start, _)| start < self.position);
            performance.voices.iter_mut().for_each(|(_, voice)| voice.let_go());
        }
        self.performances.retain(Performance::has_more);
    }
}

impl Performance {
    /// Returns where the round ends.
    fn queue_round(&mut self, start: u64) -> u64 {
        let mut end = start + 1;
        for &Part { instrument, volume, notes } in self.tune.parts {
            let mut at = start;
            for &(pitch, beats) in notes {
                let millis = beats * self.tune.millis_per_beat;
                if pitch != Part::REST {
                    self.voices.push((at, Voice::new(Note { pitch, millis, instrument, volume })));
                }
                at += sample_at(u64::from(millis) * 1000);
            }
            end = end.max(at);
        }
        end
    }

    fn add_to(&mut self, mix: &mut [f32], position: u64) {
        while let Some(start) = self.again_at.filter(|&at| at < position + mix.len() as u64) {
            self.again_at = Some(self.queue_round(start));
        }
        for (start, voice) in &mut self.voices {
            let wait = start.saturating_sub(position) as usize;
            voice.add_to(mix.get_mut(wait..).unwrap_or_default());
        }
        self.voices.retain(|(_, voice)| voice.samples_left() > 0);
    }

    fn has_more(&self) -> bool {
        self.again_at.is_some() || !self.voices.is_empty()
    }
}

fn to_sample(level: f32) -> i16 {
    let excess = (level.abs() - KNEE).max(0.0);
    let squeezed = level.abs() - excess + excess / (1.0 + excess / (1.0 - KNEE));
    (squeezed.copysign(level) * f32::from(i16::MAX)) as i16
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: usize = SAMPLE_RATE as usize;
    const BEEP: Tune = Tune {
        name: "beep",
        millis_per_beat: 100,
        parts: &[Part { instrument: 16, volume: 100, notes: &[(69, 1), (Part::REST, 4)] }],
    };

    /// How strongly the samples hold a frequency.
    fn strength(samples: &[i16], hertz: f64) -> f64 {
        let step = std::f64::consts::TAU * hertz / f64::from(SAMPLE_RATE);
        let along = |wave: fn(f64) -> f64| -> f64 {
            (0..).zip(samples).map(|(at, &level)| wave(step * at as f64) * f64::from(level)).sum()
        };
        along(f64::sin).hypot(along(f64::cos))
    }

    #[test]
    fn every_family_plays_the_pitch_asked_for_and_then_ends() {
        for instrument in (0..128).step_by(8) {
            let mut mixer = Mixer::default();
            mixer.cue(Cue::Note(Note { pitch: 69, millis: 300, instrument, volume: 100 }));
            let samples = mixer.render(SECOND / 4);
            let beside = strength(&samples, 415.3).max(strength(&samples, 466.2));
            assert!(strength(&samples, 440.0) > 3.0 * beside, "instrument {instrument}");
            mixer.render(SECOND / 2);
            assert!(mixer.is_silent());
        }
    }

    #[test]
    fn a_loop_repeats_exactly_however_it_is_sliced_until_it_is_stopped() {
        let mut mixer = Mixer::default();
        mixer.cue(Cue::Loop(&BEEP));
        let first = mixer.render(SECOND / 2);
        let second: Vec<i16> = (0..50).flat_map(|_| mixer.render(SECOND / 100)).collect();
        assert!(first == second && first.iter().any(|&level| level > 1000));
        mixer.cue(Cue::Stop(&BEEP));
        assert!(mixer.is_silent());
    }

    #[test]
    fn a_pile_of_notes_does_not_clip() {
        let mut mixer = Mixer::default();
        for _ in 0..1000 {
            mixer.cue(Cue::Note(Note { pitch: 60, millis: 100, instrument: 16, volume: 127 }));
        }
        let peak = mixer.render(SECOND / 10).into_iter().max().unwrap();
        assert!((30_000..i16::MAX).contains(&peak));
    }
}

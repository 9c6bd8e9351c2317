//! A speaker whose cone is only ever in or out.

use super::SAMPLE_RATE;

const LOUDNESS: f32 = 0.15;
/// How much of its distance from rest the cone keeps, from one sample to the next.
const SAG: f32 = 0.995;
const TOO_FAINT: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Beep {
    #[default]
    In,
    Out,
    Square {
        millihertz: u32,
    },
}

#[derive(Default)]
pub(super) struct Beeper {
    pub beep: Beep,
    /// The part of a cycle that has passed.
    phase: f32,
    drive: f32,
    level: f32,
}

impl Beeper {
    pub fn is_sounding(&self) -> bool {
        matches!(self.beep, Beep::Square { .. })
    }

    pub fn is_silent(&self) -> bool {
        !self.is_sounding()
            && self.level.abs() < TOO_FAINT
            && self.drive == f32::from(self.beep == Beep::Out)
    }

    pub fn add_to(&mut self, mix: &mut [f32]) {
        for sample in mix {
            if self.is_silent() {
                return;
            }
            let drive = self.next_drive();
            self.level = self.level * SAG + drive - self.drive;
            self.drive = drive;
            *sample += 2.0 * LOUDNESS * self.level;
        }
    }

    fn next_drive(&mut self) -> f32 {
        let Beep::Square { millihertz } = self.beep else {
            return f32::from(self.beep == Beep::Out);
        };
        let cycles_per_sample = millihertz as f32 / 1000.0 / SAMPLE_RATE as f32;
        self.phase = (self.phase + cycles_per_sample).fract();
        // Programs make a rest with a pitch too high to hear.
        if cycles_per_sample > 0.4 { 0.5 } else { f32::from(self.phase < 0.5) }
    }
}

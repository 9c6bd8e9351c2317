//! Listening to a run, and looking at a game's objects.

use std::io::{self, Seek, Write};

use asmlab_devices::{Audio, Mixer, SAMPLE_RATE, Scene, Stage, sample_at};

use crate::Session;

/// One sleep can last for weeks of machine time.
pub const LONGEST_RECORDING_MINUTES: u64 = 30;
const LAST_SAMPLE: u64 = LONGEST_RECORDING_MINUTES * 60 * SAMPLE_RATE as u64;
/// How long the last notes may ring on once the run has ended.
const LONGEST_TAIL: u64 = 10 * SAMPLE_RATE as u64;
const SAMPLES_AT_ONCE: u64 = SAMPLE_RATE as u64 / 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    Everything,
    /// The run is longer than a recording may be.
    TheStart,
    /// The run played more than the device remembers.
    TheLatestSounds,
}

impl Session {
    pub fn audio(&self) -> &Audio {
        self.machine.core.bus.devices.get()
    }

    /// `None` unless the machine keeps a game's objects for the program.
    pub fn scene(&self) -> Option<Scene> {
        let bus = &self.machine.core.bus;
        bus.devices.get::<Stage>().0.map(|describe| describe(bus))
    }

    /// Writes the run so far as a WAV file, on machine time. The last notes ring on.
    pub fn write_wav(&self, file: impl Write + Seek) -> io::Result<Recorded> {
        let mut recorder = Recorder::new(file)?;
        let has_forgotten = self.audio().first_kept() > 0;
        for event in self.audio().events_after(0) {
            recorder.record_until(sample_at(event.micros))?;
            recorder.mixer.cue(event.cue);
        }
        recorder.record_until(sample_at(self.micros()))?;
        recorder.mixer.stop_loops();
        let end = LAST_SAMPLE.min(recorder.mixer.position() + LONGEST_TAIL);
        while !recorder.mixer.is_silent() && recorder.mixer.position() < end {
            recorder.record_until(recorder.mixer.position() + SAMPLES_AT_ONCE)?;
        }
        let recorded = match (has_forgotten, recorder.is_full()) {
            (true, _) => Recorded::TheLatestSounds,
            (_, true) => Recorded::TheStart,
            _ => Recorded::Everything,
        };
        recorder.wav.finalize().map_err(io::Error::other)?;
        Ok(recorded)
    }
}

struct Recorder<W: Write + Seek> {
    mixer: Mixer,
    wav: hound::WavWriter<W>,
}

impl<W: Write + Seek> Recorder<W> {
    fn new(file: W) -> io::Result<Recorder<W>> {
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let wav = hound::WavWriter::new(file, format).map_err(io::Error::other)?;
        Ok(Recorder { mixer: Mixer::default(), wav })
    }

    fn is_full(&self) -> bool {
        self.mixer.position() == LAST_SAMPLE
    }

    fn record_until(&mut self, sample: u64) -> io::Result<()> {
        while let left @ 1.. = sample.min(LAST_SAMPLE).saturating_sub(self.mixer.position()) {
            let samples = self.mixer.render(left.min(SAMPLES_AT_ONCE) as usize);
            let mut writer = self.wav.get_i16_writer(samples.len() as u32);
            samples.into_iter().for_each(|sample| writer.write_sample(sample));
            writer.flush().map_err(io::Error::other)?;
        }
        Ok(())
    }
}

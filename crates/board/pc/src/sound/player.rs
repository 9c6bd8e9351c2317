//! The card's converter, which takes samples from memory as machine time passes.

use asmlab_devices::{Cue, Wave};

use super::World;
use super::dma::Dma;

const MICROS_PER_SECOND: u64 = 1_000_000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Format {
    pub rate: u32,
    pub is_wide: bool,
    pub is_stereo: bool,
    pub is_signed: bool,
}

impl Format {
    pub fn at_rate(self, rate: u32) -> Format {
        Format { rate: rate.clamp(1_000, 48_000), ..self }
    }

    fn channels(self) -> u32 {
        1 + u32::from(self.is_stereo)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Dma(usize),
    /// From this address on.
    Memory(u32),
    /// A byte that the program has written to the converter.
    Level(u8),
    Silence,
}

#[derive(Clone, Copy)]
pub struct Block {
    pub source: Source,
    pub format: Format,
    /// A frame is a sample for each channel.
    frames_left: u64,
}

impl Block {
    pub fn new(source: Source, format: Format, samples: u32) -> Block {
        Block { source, format, frames_left: samples.div_ceil(format.channels()).into() }
    }

    /// Both channels as one.
    fn next_frame(&mut self, dma: &mut Dma, world: &World) -> Option<i16> {
        let channels = self.format.channels() as i32;
        let sum: Option<i32> = (0..channels).map(|_| self.next_sample(dma, world)).sum();
        Some((sum? / channels) as i16)
    }

    fn next_sample(&mut self, dma: &mut Dma, world: &World) -> Option<i32> {
        let Format { is_wide, is_signed, .. } = self.format;
        let read = |address: u32| match *world.memory.bytes_from(address) {
            [low, high, ..] if is_wide => [low, high],
            [byte, ..] => [0, byte],
            [] => [0xff; 2],
        };
        let bytes = match &mut self.source {
            Source::Dma(channel) => read(dma.take(*channel)?),
            Source::Memory(address) => {
                read(std::mem::replace(address, *address + 1 + u32::from(is_wide)))
            }
            Source::Level(byte) => [0, *byte],
            Source::Silence => return Some(0),
        };
        Some((i16::from_le_bytes(bytes) ^ if is_signed { 0 } else { i16::MIN }).into())
    }
}

#[derive(Clone, Default)]
pub struct Player {
    block: Option<Block>,
    is_paused: bool,
    /// Since when it has played steadily, and how many frames.
    origin: u64,
    frames: u64,
    /// What the audio device has yet to be told, at which rate, and when it must be.
    untold: Vec<i16>,
    rate: u32,
    tell_at: u64,
}

impl Player {
    /// Unless it is paused.
    pub fn source(&self) -> Option<Source> {
        self.playing().map(|block| block.source)
    }

    pub fn block_end(&self, dma: &Dma) -> Option<u64> {
        let block = self.moving(dma)?;
        let frames = self.frames + block.frames_left;
        Some(self.origin + (frames * MICROS_PER_SECOND).div_ceil(self.rate.into()))
    }

    pub fn due(&self, dma: &Dma) -> Option<u64> {
        Some(self.block_end(dma)?.min(self.tell_at))
    }

    /// The controllers as [`Player::play_on`] would leave them.
    pub fn dma_at(&self, now: u64, dma: &Dma) -> Dma {
        let mut dma = *dma;
        if let Some(block @ Block { source: Source::Dma(channel), .. }) = self.playing() {
            let samples = self.frames_owed(block, now) * u64::from(block.format.channels());
            (0..samples).for_each(|_| _ = dma.take(channel));
        }
        dma
    }

    /// Returns the block, if that has come to its end. [`Player::follow_with`] must then be called.
    pub fn play_on(&mut self, dma: &mut Dma, world: &mut World) -> Option<Block> {
        let mut block = self.playing()?;
        for _ in 0..self.frames_owed(block, world.now) {
            let Some(frame) = block.next_frame(dma, world) else { break };
            self.untold.push(frame);
            self.frames += 1;
            block.frames_left -= 1;
        }
        self.block = Some(block);
        if block.frames_left > 0 && self.moving(dma).is_none() {
            self.start_counting(block, world);
        } else if world.now >= self.tell_at {
            self.tell(world);
        }
        (block.frames_left == 0).then_some(block)
    }

    /// Plays the rest of the block ahead of its time.
    pub fn finish(&mut self, dma: &mut Dma, world: &mut World) {
        if let Some(mut block) = self.playing() {
            let frames = (0..block.frames_left).map_while(|_| block.next_frame(dma, world));
            self.untold.extend(frames);
            self.follow_with(None, world);
        }
    }

    pub fn start(&mut self, block: Block, world: &mut World) {
        self.stop(world);
        self.block = Some(block);
        self.start_counting(block, world);
        let Format { rate, is_wide, .. } = block.format;
        world.cue(Cue::Wave(Wave::Start { rate, bits: 8 << u8::from(is_wide) }));
    }

    /// Goes on with no break, or ends.
    pub fn follow_with(&mut self, next: Option<Block>, world: &mut World) {
        self.block = next;
        match next {
            Some(block) if block.format.rate == self.rate => {}
            Some(block) => self.start_counting(block, world),
            None => {
                self.tell(world);
                world.cue(Cue::Wave(Wave::End));
            }
        }
    }

    pub fn set_rate(&mut self, rate: u32, world: &mut World) {
        if let Some(block) = self.block {
            self.follow_with(Some(Block { format: block.format.at_rate(rate), ..block }), world);
        }
    }

    pub fn stop(&mut self, world: &mut World) {
        self.pause(world);
        (self.block, self.is_paused) = (None, false);
    }

    pub fn pause(&mut self, world: &mut World) {
        if self.playing().is_some() {
            self.tell(world);
            world.cue(Cue::Wave(Wave::Stop));
            self.is_paused = true;
        }
    }

    pub fn resume(&mut self, world: &mut World) {
        if let Some(block) = self.block.filter(|_| self.is_paused) {
            self.start(block, world);
        }
    }

    fn playing(&self) -> Option<Block> {
        self.block.filter(|_| !self.is_paused)
    }

    /// A masked channel holds the card up.
    fn moving(&self, dma: &Dma) -> Option<Block> {
        self.playing()
            .filter(|block| !matches!(block.source, Source::Dma(channel) if dma.is_masked(channel)))
    }

    fn frames_owed(&self, block: Block, now: u64) -> u64 {
        let frames = now.saturating_sub(self.origin) * u64::from(self.rate) / MICROS_PER_SECOND;
        frames.saturating_sub(self.frames).min(block.frames_left)
    }

    fn start_counting(&mut self, block: Block, world: &mut World) {
        self.tell(world);
        (self.origin, self.frames, self.rate) = (world.now, 0, block.format.rate);
    }

    fn tell(&mut self, world: &mut World) {
        if !self.untold.is_empty() {
            let samples = self.untold.drain(..).collect();
            world.cue(Cue::Wave(Wave::Samples { rate: self.rate, samples }));
        }
        self.tell_at = world.now + Wave::MICROS_PER_SLICE;
    }
}

//! The Sound Blaster's command processor and mixer. Recording and ADPCM take their time and
//! interrupt, but move no data.

use std::collections::VecDeque;

use asmlab_devices::Cue;

use super::World;
use super::mpu::Mpu;
use super::player::{Block, Format, Player, Source};

const MIXER_INDEX: u16 = 0x224;
pub const MIXER_DATA: u16 = 0x225;
const RESET: u16 = 0x226;
const REPLY: u16 = 0x22a;
const COMMAND: u16 = 0x22c;
/// Reading these also acknowledges the interrupts for bytes and for words.
const REPLY_STATUS: u16 = 0x22e;
const WIDE_ACKNOWLEDGE: u16 = 0x22f;

const READY: u8 = 0xaa;
const VERSION: [u8; 2] = [4, 5];
const MOST_REPLIES: usize = 64;
const NARROW: Source = Source::Dma(1);
const WIDE: Source = Source::Dma(5);
/// Bytes that the program writes one at a time are sampled like this, until it falls quiet.
const DIRECT: Format = Format { rate: 44_100, is_wide: false, is_stereo: false, is_signed: false };
const DIRECT_SAMPLES_HELD: u32 = DIRECT.rate / 20;

// The mixer's registers. Each volume has a left and a right, which the Pro packed into one.
const MASTER: usize = 0x30;
const VOICE: usize = 0x32;
const MUSIC: usize = 0x34;
const PACKED_VOLUMES: [(u8, usize); 3] = [(0x22, MASTER), (0x04, VOICE), (0x26, MUSIC)];
const OUTPUT_CONTROL: usize = 0x0e;
const FULL_VOLUME: u8 = 0xf8;

#[derive(Clone)]
pub struct Dsp {
    /// A command, and those of its arguments that have come.
    command: Vec<u8>,
    replies: VecDeque<u8>,
    rate: u32,
    block_length: u32,
    /// What plays when this block ends, and whether that goes on for ever.
    next: Option<Block>,
    repeats: bool,
    /// Bit 0 for a transfer of bytes, and bit 1 for one of words.
    requests: u8,
    is_speaker_on: bool,
    test_byte: u8,
    mixer_index: u8,
    mixer: [u8; 0x48],
}

impl Default for Dsp {
    fn default() -> Dsp {
        let mut mixer = [0; _];
        mixer[MASTER..MUSIC + 2].fill(FULL_VOLUME);
        Dsp {
            command: Vec::new(),
            replies: VecDeque::new(),
            rate: 22_050,
            block_length: 0x800,
            next: None,
            repeats: false,
            requests: 0,
            is_speaker_on: false,
            test_byte: 0,
            mixer_index: 0,
            mixer,
        }
    }
}

fn argument_count(command: u8) -> usize {
    match command {
        0x10 | 0x38 | 0x40 | 0xe0 | 0xe2 | 0xe4 => 1,
        0x14..=0x17 | 0x24 | 0x41 | 0x42 | 0x48 | 0x74..=0x77 | 0x80 => 2,
        0xb0..=0xcf => 3,
        _ => 0,
    }
}

impl Dsp {
    /// Until the program acknowledges an interrupt, there is no other.
    pub fn is_asking(&self) -> bool {
        self.requests != 0
    }

    /// Returns the block that follows.
    pub fn end_block(&mut self, finished: Block, world: &mut World) -> Option<Block> {
        self.interrupt(finished.format.is_wide, world);
        if self.repeats { self.next } else { self.next.take() }
    }

    pub fn is_steady(&self, port: u16) -> bool {
        match port {
            REPLY => self.replies.is_empty(),
            REPLY_STATUS => self.requests & 1 == 0,
            WIDE_ACKNOWLEDGE => self.requests & 2 == 0,
            _ => true,
        }
    }

    pub fn peek(&self, port: u16) -> Option<u8> {
        match port {
            MIXER_INDEX => Some(self.mixer_index),
            MIXER_DATA => self.mixer_register(),
            REPLY => Some(self.replies.front().copied().unwrap_or(READY)),
            COMMAND => Some(0x7f),
            REPLY_STATUS => Some(0x7f | u8::from(!self.replies.is_empty()) << 7),
            _ => None,
        }
    }

    pub fn read(&mut self, port: u16) {
        match port {
            REPLY => _ = self.replies.pop_front(),
            REPLY_STATUS => self.requests &= !1,
            WIDE_ACKNOWLEDGE => self.requests &= !2,
            _ => {}
        }
    }

    pub fn write(
        &mut self,
        port: u16,
        value: u8,
        player: &mut Player,
        mpu: &mut Mpu,
        world: &mut World,
    ) {
        match port {
            MIXER_INDEX => self.mixer_index = value,
            MIXER_DATA => self.set_mixer_register(value, world),
            RESET if value & 1 != 0 => {
                player.stop(world);
                *self = Dsp { mixer: self.mixer, ..Dsp::default() };
            }
            RESET => self.replies = [READY].into(),
            COMMAND => {
                self.command.push(value);
                if self.command.len() > argument_count(self.command[0]) {
                    match *std::mem::take(&mut self.command) {
                        [0x38, byte] => mpu.send(byte, world),
                        ref command => self.obey(command, player, world),
                    }
                }
            }
            _ => {}
        }
    }

    fn obey(&mut self, command: &[u8], player: &mut Player, world: &mut World) {
        let length = |low, high| u32::from(u16::from_le_bytes([low, high])) + 1;
        let is_stereo = self.mixer[OUTPUT_CONTROL] & 2 != 0;
        let bytes = Format { is_stereo, ..Format::default() }.at_rate(self.shared_rate());
        let whole_block = |source| Block::new(source, bytes, self.block_length);
        match *command {
            [0x10, byte] => {
                let block = Block::new(Source::Level(byte), DIRECT, DIRECT_SAMPLES_HELD);
                match player.source() {
                    Some(Source::Level(_)) => player.follow_with(Some(block), world),
                    _ => player.start(block, world),
                }
            }
            [0x14 | 0x15, low, high] => {
                self.play_once(Block::new(NARROW, bytes, length(low, high)), player, world);
            }
            [0x16 | 0x17 | 0x24 | 0x74..=0x77 | 0x80, low, high] => {
                let block = Block::new(Source::Silence, bytes, length(low, high));
                self.play_once(block, player, world);
            }
            [0x91] => self.play_once(whole_block(NARROW), player, world),
            [0x1c | 0x90] => self.repeat(whole_block(NARROW), player, world),
            [0x1f | 0x2c | 0x7d | 0x7f] => self.repeat(whole_block(Source::Silence), player, world),
            [kind @ 0xb0..=0xcf, mode, low, high] => {
                let (is_wide, is_signed, is_stereo) =
                    (kind < 0xc0, mode & 0x10 != 0, mode & 0x20 != 0);
                let format = Format { is_wide, is_signed, is_stereo, rate: 0 }.at_rate(self.rate);
                let source = match (kind & 8, is_wide) {
                    (0, true) => WIDE,
                    (0, false) => NARROW,
                    _ => Source::Silence,
                };
                let begin = if kind & 4 == 0 { Dsp::play_once } else { Dsp::repeat };
                begin(self, Block::new(source, format, length(low, high)), player, world);
            }
            [0x40, constant] => {
                self.set_rate(1_000_000 / (256 - u32::from(constant)), player, world)
            }
            [0x41 | 0x42, high, low] => self.set_rate(length(low, high) - 1, player, world),
            [0x48, low, high] => self.block_length = length(low, high),
            [0xd0 | 0xd5] => player.pause(world),
            [0xd4 | 0xd6] => player.resume(world),
            [0xd9 | 0xda] => (self.next, self.repeats) = (None, false),
            // As on the real card, which sounds either way.
            [switch @ (0xd1 | 0xd3)] => self.is_speaker_on = switch == 0xd1,
            [0xd8] => self.reply(&[if self.is_speaker_on { 0xff } else { 0 }]),
            [0x20] => self.reply(&[0x80]),
            [0xe0, byte] => self.reply(&[!byte]),
            [0xe1] => self.reply(&VERSION),
            [0xe3] => self.reply(b"asmlab\0"),
            [0xe4, byte] => self.test_byte = byte,
            [0xe8] => self.reply(&[self.test_byte]),
            [size @ (0xf2 | 0xf3)] => self.interrupt(size == 0xf3, world),
            _ => {}
        }
    }

    /// In the Pro's kind of stereo, the two channels take turns.
    fn shared_rate(&self) -> u32 {
        self.rate >> (self.mixer[OUTPUT_CONTROL] >> 1 & 1)
    }

    fn set_rate(&mut self, rate: u32, player: &mut Player, world: &mut World) {
        if std::mem::replace(&mut self.rate, rate) != rate && is_transferring(player) {
            let rate = self.shared_rate();
            player.set_rate(rate, world);
            self.next.iter_mut().for_each(|next| next.format = next.format.at_rate(rate));
        }
    }

    /// While blocks repeat, it waits its turn and is the last.
    fn play_once(&mut self, block: Block, player: &mut Player, world: &mut World) {
        self.next = (self.next.is_some() && is_transferring(player)).then_some(block);
        self.repeats = false;
        if self.next.is_none() {
            player.start(block, world);
        }
    }

    fn repeat(&mut self, block: Block, player: &mut Player, world: &mut World) {
        (self.next, self.repeats) = (Some(block), true);
        player.start(block, world);
    }

    fn interrupt(&mut self, is_wide: bool, world: &mut World) {
        let request = 1 << u8::from(is_wide);
        world.is_interrupted |= self.requests & request == 0;
        self.requests |= request;
    }

    fn reply(&mut self, bytes: &[u8]) {
        self.replies.extend(bytes);
        self.replies.truncate(MOST_REPLIES);
    }

    fn packed_volume(&self) -> Option<usize> {
        PACKED_VOLUMES.iter().find(|(index, _)| *index == self.mixer_index).map(|&(_, left)| left)
    }

    fn mixer_register(&self) -> Option<u8> {
        match (self.mixer_index, self.packed_volume()) {
            (_, Some(left)) => Some(self.mixer[left] & 0xf0 | self.mixer[left + 1] >> 4),
            // Line 5, and channels 1 and 5.
            (0x80, _) => Some(0x02),
            (0x81, _) => Some(0x22),
            (0x82, _) => Some(0x20 | self.requests),
            (index, _) => self.mixer.get(usize::from(index)).copied(),
        }
    }

    fn set_mixer_register(&mut self, value: u8, world: &mut World) {
        let before = self.volumes();
        if let Some(left) = self.packed_volume() {
            self.mixer[left..][..2].copy_from_slice(&[value & 0xf0 | 8, value << 4 | 8]);
        } else if self.mixer_index == 0 {
            self.mixer = Dsp::default().mixer;
        } else if let Some(register) = self.mixer.get_mut(usize::from(self.mixer_index)) {
            *register = value;
        }
        if self.volumes() != before {
            world.cue(self.volumes());
        }
    }

    fn volumes(&self) -> Cue {
        // Each of the 32 steps is two decibels.
        let gain = |left: usize| {
            let step = self.mixer[left].max(self.mixer[left + 1]) >> 3;
            (step..31).fold(1.0, |gain, _| gain * 0.794)
        };
        let percent = |left| (100.0 * gain(MASTER) * gain(left)) as u8;
        Cue::Volumes { wave_percent: percent(VOICE), fm_percent: percent(MUSIC) }
    }
}

fn is_transferring(player: &Player) -> bool {
    matches!(player.source(), Some(Source::Dma(_) | Source::Silence))
}

//! DIGPAK: plays samples from memory on the card, with no DMA for the program to set up.

use asmlab_cpu_x86::far_pointer;
use asmlab_cpu_x86::registers::{AX, BX, CX, DS, DX, SI};
use asmlab_devices::Cue;
use asmlab_machine::Stop;

use super::driver::{self, CALLBACK, CALLER, IS_PENDING, NAME, SEGMENT, SEMAPHORE};
use super::player::{Block, Format, Source};
use super::{LINE, Sound, World, act};
use crate::boot::put;
use crate::call::Call;
use crate::hardware::pic::Pic;

const VERSION: u32 = 340;
/// It plays in the background, loops and queues, and takes stereo and 16 bits.
const CAPABILITIES: u32 = 0x0ca1;

#[derive(Clone, Default)]
pub struct Digpak {
    /// But for the rate.
    format: Format,
    current: Option<Effect>,
    pending: Option<Effect>,
    loops: bool,
    /// While there is a callback, what the card's vector held before.
    displaced_handler: Option<[u8; 4]>,
}

#[derive(Clone, Copy)]
struct Effect {
    block: Block,
    /// The address of the program's word that says that it is playing.
    flag: Option<u32>,
}

impl Effect {
    fn show_playing(self, is_playing: bool, world: &mut World) {
        if let Some(flag) = self.flag {
            put(world.memory, flag, &[is_playing.into(), 0]);
        }
    }
}

pub fn call(call: &mut Call, function: u32) -> Result<(), Stop> {
    let (bx, cx, dx) = (call.word(BX), call.word(CX), call.word(DX));
    let sound = call.device::<Sound>();
    let (is_playing, end) = (sound.is_playing_effect(), sound.player.block_end(&sound.dma));
    let Digpak { pending, loops, .. } = sound.digpak;
    let answers: &[_] = match function {
        0x688 | 0x68b | 0x694 => {
            play(call, function == 0x694);
            &[(AX, 1)]
        }
        0x689 => {
            driver::note_steady(call, end);
            &[(AX, is_playing.into()), (BX, VERSION), (DX, (is_playing && loops).into())]
        }
        0x68c => &[(AX, CAPABILITIES), (BX, SEGMENT), (CX, NAME), (DX, 0)],
        0x68e => {
            set_callback(call, far_pointer(dx, bx));
            &[]
        }
        0x68f => {
            act(call.core, Sound::stop_effect);
            &[]
        }
        0x695 if !is_playing => {
            play(call, false);
            &[(AX, 0)]
        }
        0x695 if pending.is_none() => {
            call.device::<Sound>().digpak.pending = Some(effect(call));
            call.write(SEGMENT, IS_PENDING, &[1]);
            &[(AX, 1)]
        }
        0x695 => {
            driver::note_steady(call, end);
            &[(AX, 2)]
        }
        0x696 => {
            driver::note_steady(call, end);
            &[(AX, u32::from(is_playing) << u8::from(pending.is_some()))]
        }
        0x698 => {
            let (is_stereo, is_wide) = (dx & 1 != 0, dx & 2 != 0);
            sound.digpak.format = Format { is_stereo, is_wide, is_signed: is_wide, rate: 0 };
            &[(AX, 1)]
        }
        0x699 => &[(AX, IS_PENDING), (BX, SEMAPHORE), (DX, SEGMENT)],
        0x69b => {
            sound.digpak.loops = false;
            &[]
        }
        // Any buffer will do.
        0x69e => &[(AX, 1)],
        0x69f => {
            let volumes = Cue::Volumes { wave_percent: bx.max(cx).min(100) as u8, fm_percent: 100 };
            act(call.core, |_, world| world.cue(volumes));
            &[(AX, 1)]
        }
        // It cannot pan, record, or let the program write behind the DMA.
        0x68d | 0x697 | 0x69a | 0x69c | 0x69d => &[(AX, 0)],
        // Samples need no preparing, and it shares no timer.
        0x68a | 0x690..=0x693 | 0x6a0 => &[],
        _ => return Err(driver::unknown(function)),
    };
    answers.iter().for_each(|&(register, value)| call.set_word(register, value));
    Ok(())
}

/// The one that DS:SI describes.
fn effect(call: &mut Call) -> Effect {
    let word = |offset| call.read_word(call.word(DS), call.word(SI) + offset);
    let address = |offset| (word(offset + 2) << 4) + word(offset);
    let (samples, length, flag, rate) = (address(0), word(4), address(6), word(10));
    let format = call.device::<Sound>().digpak.format.at_rate(rate);
    let count = (length >> u8::from(format.is_wide)).max(1);
    let block = Block::new(Source::Memory(samples), format, count);
    Effect { block, flag: (flag != 0).then_some(flag) }
}

fn play(call: &mut Call, loops: bool) {
    let effect = effect(call);
    act(call.core, |sound, world| {
        sound.stop_effect(world);
        (sound.digpak.current, sound.digpak.loops) = (Some(effect), loops);
        effect.show_playing(true, world);
        sound.player.start(effect.block, world);
    });
}

/// Like the real driver, it is called from the card's interrupt.
fn set_callback(call: &mut Call, callback: u32) {
    let vector = u32::from(call.device::<Pic>().vector(LINE)) * 4;
    let displaced = call.device::<Sound>().digpak.displaced_handler.take();
    let usual = displaced.unwrap_or_else(|| call.read(0, vector));
    if callback == 0 {
        return call.write(0, vector, &usual);
    }
    call.device::<Sound>().digpak.displaced_handler = Some(usual);
    call.write(SEGMENT, CALLBACK, &callback.to_le_bytes());
    call.write(SEGMENT, CALLBACK + 4, &(call.word(DS) as u16).to_le_bytes());
    call.write(0, vector, &far_pointer(SEGMENT, CALLER).to_le_bytes());
    call.device::<Pic>().unmask(LINE);
}

impl Sound {
    fn is_playing_effect(&self) -> bool {
        matches!(self.player.source(), Some(Source::Memory(_)))
    }

    fn stop_effect(&mut self, world: &mut World) {
        if self.is_playing_effect() {
            self.play_on(world);
            self.player.stop(world);
        }
        self.digpak.take_pending(world);
        self.digpak.current.take().into_iter().for_each(|it| it.show_playing(false, world));
    }
}

impl Digpak {
    pub fn has_callback(&self) -> bool {
        self.displaced_handler.is_some()
    }

    /// Returns the block that follows.
    pub(super) fn end_block(&mut self, world: &mut World) -> Option<Block> {
        world.is_interrupted |= self.has_callback();
        let finished = self.current?;
        finished.show_playing(false, world);
        self.loops &= self.pending.is_none();
        self.current = self.take_pending(world).or(self.loops.then_some(finished));
        self.current?.show_playing(true, world);
        self.current.map(|effect| effect.block)
    }

    fn take_pending(&mut self, world: &mut World) -> Option<Effect> {
        driver::store(world.memory, IS_PENDING, &[0]);
        self.pending.take()
    }
}

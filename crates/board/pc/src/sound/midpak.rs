//! MIDPAK: music from XMI files. It keeps its own time, so it takes no interrupt and no steps.

use std::sync::Arc;

use asmlab_cpu_x86::registers::{AX, BX, CX, DI, DX, SI};
use asmlab_devices::{Cue, Disk, Music, Opening};
use asmlab_machine::Stop;

use super::driver::{self, CLOCK, SEGMENT, TRIGGER_COUNT, TRIGGER_VALUE};
use super::sequencer::{News, Sequencer, micros_of, tick_at};
use super::xmi::{self, Xmi};
use super::{Sound, World, act};
use crate::call::Call;

const ANY_TRIGGER: u32 = 0xffff;
const LARGEST_FILE: usize = 1 << 20;
const LONGEST_NAME: usize = 128;

#[derive(Clone, Default)]
pub struct Midpak {
    file: Option<Arc<Xmi>>,
    sequence: u16,
    state: State,
    /// The sequence to change to, and the trigger that does it.
    segue: Option<(u16, u32)>,
    /// How far below full the volume is, in percent.
    softness: u8,
    /// Once the program knows where they are: the clock's next tick, and the triggers.
    next_tick: Option<u64>,
    has_shown_triggers: bool,
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Idle,
    Playing(Sequencer),
    /// With the time at which it was.
    Stopped(Sequencer, u64),
    Done,
}

pub fn call(call: &mut Call, function: u32) -> Result<(), Stop> {
    let (bx, cx) = (call.word(BX), call.word(CX));
    match function {
        0x700 | 0x705 => change(call, Midpak::stop),
        0x701 => call.set_word(AX, 1),
        0x702 => {
            let is_playing = change(call, |midpak, world| midpak.play(bx as u16, world));
            call.set_word(AX, is_playing.into());
        }
        0x703 => change(call, |midpak, _| midpak.segue = Some((bx as u16, cx))),
        0x704 => {
            let file = file_in_memory(call);
            call.set_word(AX, if file.is_some() { 2 } else { 0 });
            change(call, |midpak, world| midpak.register(file, world));
        }
        0x707 => {
            call.set_word(AX, call.read_word(SEGMENT, TRIGGER_COUNT));
            call.set_word(DX, call.read_word(SEGMENT, TRIGGER_VALUE));
            note_steady(call);
        }
        0x708 => call.write(SEGMENT, TRIGGER_COUNT, &[0; 2]),
        0x70b => change(call, Midpak::resume),
        0x70c => {
            let status = match call.device::<Sound>().midpak.state {
                State::Idle | State::Stopped(..) => 0,
                State::Playing(_) => 1,
                State::Done => 2,
            };
            call.set_word(AX, status);
            note_steady(call);
        }
        0x70d => {
            let file = file_on_disk(call);
            call.set_word(AX, *file.as_ref().err().unwrap_or(&0));
            change(call, |midpak, world| midpak.register(file.ok(), world));
        }
        0x70e => {
            let softness = call.device::<Sound>().midpak.softness;
            call.set_word(AX, (100 - softness).into());
        }
        0x70f => change(call, |midpak, world| {
            let percent = bx.min(100) as u8;
            midpak.softness = 100 - percent;
            world.cue(Cue::Music(Music::Fade { percent, millis: cx as u16 }));
        }),
        0x712 => {
            let tick = change(call, Midpak::show_clock) as u32;
            for (register, value) in [(AX, tick), (DX, tick >> 16), (BX, CLOCK), (CX, SEGMENT)] {
                call.set_word(register, value);
            }
            note_steady(call);
        }
        0x713 | 0x714 => {
            call.device::<Sound>().midpak.has_shown_triggers = true;
            call.set_word(AX, if function == 0x713 { TRIGGER_COUNT } else { TRIGGER_VALUE });
            call.set_word(DX, SEGMENT);
        }
        0x716 => {
            let sequence = call.device::<Sound>().midpak.sequence;
            call.set_word(AX, sequence.into());
            note_steady(call);
        }
        // Obsolete, or for drivers that need starting or polling.
        0x706 | 0x709 | 0x70a | 0x710 | 0x711 | 0x715 => note_steady(call),
        _ => return Err(driver::unknown(function)),
    }
    Ok(())
}

fn change<T>(call: &mut Call, action: impl FnOnce(&mut Midpak, &mut World) -> T) -> T {
    act(call.core, |sound, world| action(&mut sound.midpak, world))
}

fn note_steady(call: &mut Call) {
    let due = call.device::<Sound>().midpak.due();
    driver::note_steady(call, due);
}

fn file_in_memory(call: &Call) -> Option<Xmi> {
    let memory = call.core.bus.memory.bytes_from((call.word(CX) << 4) + call.word(BX));
    let length = (call.word(DI) << 16 | call.word(SI)) as usize;
    // The real driver plays a file in place, and so forgives a length that is too small.
    xmi::read(&memory[..length.min(memory.len())])
        .or_else(|| xmi::read(memory).filter(|file| file.is_marked))
}

/// An error is function 070Dh's code for it.
fn file_on_disk(call: &mut Call) -> Result<Xmi, u32> {
    let (not_found, too_big, damaged) = (2u32, 3, 4);
    let name = call.bytes(call.word(CX), call.word(BX)).take(LONGEST_NAME);
    let name: String = name.take_while(|&byte| byte != 0).map(char::from).collect();
    let name = name.rsplit(':').next().unwrap_or_default().trim_start_matches('\\');
    let disk = call.device::<Disk>();
    let handle = disk.open(name, Opening::Read).map_err(|_| not_found)?;
    let file = disk.read(handle, LARGEST_FILE + 1);
    let file = disk.close(handle).and(file).map_err(|_| not_found)?;
    if file.len() > LARGEST_FILE { Err(too_big) } else { xmi::read(&file).ok_or(damaged) }
}

impl Midpak {
    pub fn due(&self) -> Option<u64> {
        let music = match &self.state {
            State::Playing(sequencer) => Some(sequencer.due()),
            _ => None,
        };
        music.into_iter().chain(self.next_tick.map(micros_of)).min()
    }

    /// Whether the program may be waiting for the driver's variables to change.
    pub fn is_watched(&self) -> bool {
        self.next_tick.is_some() || self.has_shown_triggers
    }

    pub(super) fn advance(&mut self, world: &mut World) {
        if self.next_tick.is_some_and(|tick| micros_of(tick) <= world.now) {
            self.show_clock(world);
        }
        while let State::Playing(sequencer) = &mut self.state
            && let Some(news) = sequencer.advance(world)
        {
            match news {
                News::Trigger(value) => self.trigger(value, world),
                News::End => {
                    sequencer.end_notes(world);
                    world.cue(Cue::Music(Music::End));
                    self.state = State::Done;
                }
            }
        }
    }

    fn show_clock(&mut self, world: &mut World) -> u64 {
        let tick = tick_at(world.now);
        driver::store(world.memory, CLOCK, &(tick as u32).to_le_bytes());
        self.next_tick = Some(tick + 1);
        tick
    }

    fn register(&mut self, file: Option<Xmi>, world: &mut World) {
        self.stop(world);
        (self.file, self.state, self.segue) = (file.map(Arc::new), State::Idle, None);
    }

    /// Returns whether there is such a sequence.
    fn play(&mut self, sequence: u16, world: &mut World) -> bool {
        let events = self.file.as_ref().and_then(|file| file.sequences.get(usize::from(sequence)));
        let Some(events) = events.cloned() else { return false };
        self.stop(world);
        (self.sequence, self.segue) = (sequence, None);
        self.begin(Sequencer::new(events, world.now), false, world);
        true
    }

    fn stop(&mut self, world: &mut World) {
        self.state = match std::mem::take(&mut self.state) {
            State::Playing(mut sequencer) => {
                sequencer.end_notes(world);
                world.cue(Cue::Music(Music::Stop));
                State::Stopped(sequencer, world.now)
            }
            State::Done => State::Idle,
            still => still,
        };
    }

    fn resume(&mut self, world: &mut World) {
        if let State::Stopped(sequencer, since) = &self.state {
            let mut sequencer = sequencer.clone();
            sequencer.put_off(world.now - since);
            self.begin(sequencer, true, world);
        }
    }

    fn begin(&mut self, sequencer: Sequencer, is_resumed: bool, world: &mut World) {
        let size = self.file.as_ref().map_or(0, |file| file.size);
        world.cue(Cue::Music(Music::Start { sequence: self.sequence, size, is_resumed }));
        self.state = State::Playing(sequencer);
    }

    fn trigger(&mut self, value: u8, world: &mut World) {
        let count = driver::load_word(world.memory, TRIGGER_COUNT).wrapping_add(1);
        driver::store(world.memory, TRIGGER_COUNT, &count.to_le_bytes());
        driver::store(world.memory, TRIGGER_VALUE, &[value, 0]);
        let is_awaited =
            |&mut (_, wanted): &mut (u16, u32)| [ANY_TRIGGER, value.into()].contains(&wanted);
        if let Some((sequence, _)) = self.segue.take_if(is_awaited) {
            self.play(sequence, world);
        }
    }
}

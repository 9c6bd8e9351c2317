//! Plays one sequence of an XMI file.

use std::sync::Arc;

use asmlab_devices::{Cue, Midi};

use super::World;
use super::xmi::{Action, Event};

const TICKS_PER_SECOND: u64 = 120;
const DEEPEST_LOOP: usize = 4;
const MOST_NOTES: usize = 64;
/// A loop with no delay in it would hold the machine up for ever. So a sequence ends once it is
/// this many events ahead of a pace that is several times a MIDI cable's.
const LONGEST_BURST: u64 = 4096;
const EVENTS_PER_TICK: u64 = 32;

pub fn micros_of(tick: u64) -> u64 {
    (tick * 1_000_000).div_ceil(TICKS_PER_SECOND)
}

pub fn tick_at(micros: u64) -> u64 {
    micros * TICKS_PER_SECOND / 1_000_000
}

#[derive(Clone)]
pub struct Sequencer {
    events: Arc<[Event]>,
    /// The time of tick 0.
    origin: u64,
    /// The next event, and its tick.
    next: usize,
    tick: u64,
    /// Where each loop goes back to, and how many passes are left, or 0 for ever.
    loops: Vec<(usize, u8)>,
    /// The tick at which each note ends, and how.
    endings: Vec<(u64, Midi)>,
    allowance: u64,
}

pub enum News {
    Trigger(u8),
    End,
}

impl Sequencer {
    pub fn new(events: Arc<[Event]>, now: u64) -> Sequencer {
        Sequencer {
            origin: now,
            next: 0,
            tick: events[0].delay.into(),
            events,
            loops: Vec::new(),
            endings: Vec::new(),
            allowance: LONGEST_BURST,
        }
    }

    pub fn due(&self) -> u64 {
        let tick = self.endings.iter().map(|&(tick, _)| tick).fold(self.tick, u64::min);
        self.origin + micros_of(tick)
    }

    /// Plays what is due, up to anything that the driver must know of.
    pub fn advance(&mut self, world: &mut World) -> Option<News> {
        let now = tick_at(world.now - self.origin);
        for (_, ending) in self.endings.extract_if(.., |&mut (tick, _)| tick <= now) {
            world.cue(Cue::Midi(ending));
        }
        while self.tick <= now {
            let action = self.events[self.next].action;
            self.next += 1;
            match action {
                _ if self.allowance == 0 => return Some(News::End),
                Action::End => return Some(News::End),
                Action::Note { channel, key, velocity, ticks } if self.has_room() => {
                    world.cue(Cue::Midi(Midi::NoteOn { channel, key, velocity }));
                    let end = now + u64::from(ticks.max(1));
                    self.endings.push((end, Midi::NoteOff { channel, key }));
                }
                Action::Message(message) => world.cue(Cue::Midi(message)),
                Action::LoopStart(passes) if self.loops.len() < DEEPEST_LOOP => {
                    self.loops.push((self.next, passes));
                }
                Action::LoopEnd => self.end_pass(),
                Action::Note { .. } | Action::LoopStart(_) | Action::Trigger(_) => {}
            }
            let delay = u64::from(self.events[self.next].delay);
            self.tick += delay;
            self.allowance = LONGEST_BURST.min(self.allowance - 1 + delay * EVENTS_PER_TICK);
            if let Action::Trigger(value) = action {
                return Some(News::Trigger(value));
            }
        }
        None
    }

    pub fn end_notes(&mut self, world: &mut World) {
        self.endings.drain(..).for_each(|(_, ending)| world.cue(Cue::Midi(ending)));
    }

    pub fn put_off(&mut self, micros: u64) {
        self.origin += micros;
    }

    fn has_room(&self) -> bool {
        self.endings.len() < MOST_NOTES
    }

    fn end_pass(&mut self) {
        if let Some((start, passes @ (0 | 2..))) = self.loops.pop() {
            self.loops.push((start, passes.saturating_sub(1)));
            self.next = start;
        }
    }
}

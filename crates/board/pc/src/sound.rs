//! A Sound Blaster 16 with its DMA, FM chip and MIDI port, and the MIDPAK and DIGPAK drivers.
//!
//! A port cannot reach memory, so it only notes each use, and [`advance`] acts on it. Memory is
//! read then, or at times fixed in advance, so it does not matter how often the board looks.

mod digpak;
mod dma;
mod driver;
mod dsp;
mod fm;
mod midpak;
mod mpu;
mod player;
mod ports;
mod sequencer;
mod xmi;

use asmlab_cpu_x86::interrupts;
use asmlab_devices::{Audio, AudioEvent, Cue, Keyboard, Supply};
use asmlab_machine::{Bus, Core, Device, Memory};

use self::digpak::Digpak;
use self::dma::Dma;
use self::dsp::Dsp;
use self::midpak::Midpak;
use self::player::{Player, Source};
use crate::hardware::{self, pic::Pic};

pub use self::driver::{ENTRY, call};

/// The line that BLASTER names.
const LINE: u8 = 5;
/// The other usual one, for programs that assume it and do not look.
const SPARE_LINE: u8 = 7;

/// Times are in microseconds.
#[derive(Clone, Default)]
struct Sound {
    dma: Dma,
    dsp: Dsp,
    player: Player,
    fm: fm::Timers,
    mpu: mpu::Mpu,
    midpak: Midpak,
    digpak: Digpak,
    uses: Vec<ports::Use>,
    /// The line on which the card is asking for attention.
    raised_line: Option<u8>,
    due: Option<u64>,
}

impl Device for Sound {}

/// The rest of the machine, as the sound hardware sees it at one moment.
struct World<'a> {
    memory: &'a mut Memory,
    now: u64,
    events: Vec<AudioEvent>,
    is_interrupted: bool,
}

impl World<'_> {
    fn cue(&mut self, cue: Cue) {
        self.events.push(AudioEvent { micros: self.now, cue });
    }
}

pub fn install(bus: &mut Bus) {
    bus.devices.add(Sound::default());
    ports::install(bus);
    driver::install(&mut bus.memory);
}

/// Does what is due. Returns when more is, as [`Clock::now`](asmlab_machine::Clock::now) tells it.
#[inline]
pub fn advance(core: &mut Core) -> u64 {
    core.bus.devices.get::<Sound>().due.map_or(u64::MAX, |due| attend(core, due))
}

/// Kept apart, so that a silent program pays for none of it.
#[cold]
fn attend(core: &mut Core, due: u64) -> u64 {
    let time = core.bus.clock.time_at(due);
    if time > core.bus.clock.now() {
        return time;
    }
    act(core, |_, _| {});
    advance(core)
}

/// For when the program has ended. A real card would play on without it.
pub fn ring_on(core: &mut Core) {
    if core.bus.devices.get::<Sound>().due.is_some() {
        act(core, |sound, world| sound.player.finish(&mut sound.dma, world));
    }
}

/// When the card next runs a handler of the program's, as `Clock::now` tells it.
pub fn next_interrupt(core: &Core) -> Option<u64> {
    let sound = core.bus.devices.get::<Sound>();
    let end = sound.player.block_end(&sound.dma)?;
    let will_ask = match sound.player.source()? {
        Source::Memory(_) => sound.digpak.has_callback(),
        Source::Level(_) => false,
        Source::Dma(_) | Source::Silence => !sound.dsp.is_asking(),
    };
    let line = line(core);
    let is_heard =
        core.bus.devices.get::<Pic>().is_open(line) && hardware::is_taken_over(core, line);
    (will_ask && is_heard).then(|| core.bus.clock.time_at(end))
}

pub fn would_interrupt(core: &Core) -> bool {
    next_interrupt(core).is_some() && interrupts::are_allowed(core)
}

/// Whether time must go on though the program only waits: a driver is going to change memory, or
/// a person is listening.
pub fn is_busy(core: &Core) -> bool {
    let sound = core.bus.devices.get::<Sound>();
    sound.due.is_some()
        && (core.bus.devices.get::<Keyboard>().supply == Supply::Live
            || sound.midpak.is_watched()
            || matches!(sound.player.source(), Some(Source::Memory(_))))
}

/// Whether the card's own interrupt has led to this vector. INT 0Dh is also an exception's.
pub fn is_serving(core: &Core, vector: u8) -> bool {
    let pic = core.bus.devices.get::<Pic>();
    let is_served = |line: u8| pic.vector(line) == vector && pic.in_service >> line & 1 != 0;
    is_served(LINE) || is_served(SPARE_LINE)
}

fn line(core: &Core) -> u8 {
    let is_assumed =
        hardware::is_taken_over(core, SPARE_LINE) && !hardware::is_taken_over(core, LINE);
    if is_assumed { SPARE_LINE } else { LINE }
}

/// Brings the sound hardware up to the present, and then does something to it.
fn act<T>(core: &mut Core, action: impl FnOnce(&mut Sound, &mut World) -> T) -> T {
    let (line, now) = (line(core), core.bus.clock.micros());
    let Bus { memory, devices, .. } = &mut core.bus;
    let mut world = World { memory, now, events: Vec::new(), is_interrupted: false };
    let sound = devices.get_mut::<Sound>();
    for used in std::mem::take(&mut sound.uses) {
        sound.pass_time(used.micros, &mut world);
        sound.follow_use(used, &mut world);
    }
    sound.pass_time(now, &mut world);
    let result = action(sound, &mut world);
    sound.due = sound.next_due();

    let lowered = sound.raised_line.take_if(|_| !sound.dsp.is_asking());
    if world.is_interrupted && sound.dsp.is_asking() {
        sound.raised_line = Some(line);
    }
    let pic = devices.get_mut::<Pic>();
    lowered.into_iter().for_each(|line| pic.withdraw(line));
    if world.is_interrupted {
        pic.request(line);
    }
    let audio = devices.get_mut::<Audio>();
    world.events.into_iter().for_each(|event| audio.play_at(event.cue, event.micros));
    result
}

impl Sound {
    fn next_due(&self) -> Option<u64> {
        self.player.due(&self.dma).into_iter().chain(self.midpak.due()).min()
    }

    /// The clock may have leapt, so each thing is done at its own time.
    fn pass_time(&mut self, until: u64, world: &mut World) {
        while let Some(due) = self.next_due().filter(|&due| due <= until) {
            world.now = due;
            if self.player.due(&self.dma) == Some(due) {
                self.play_on(world);
            }
            self.midpak.advance(world);
        }
        world.now = until;
    }

    /// Plays the samples whose time has come.
    fn play_on(&mut self, world: &mut World) {
        let Some(finished) = self.player.play_on(&mut self.dma, world) else { return };
        let next = match finished.source {
            Source::Memory(_) => self.digpak.end_block(world),
            Source::Level(_) => None,
            Source::Dma(_) | Source::Silence => self.dsp.end_block(finished, world),
        };
        self.player.follow_with(next, world);
    }
}

//! MARS's memory-mapped tools, which are always connected, and their interrupts.

mod lab;
mod spare;
mod terminal;

use std::ops::RangeInclusive;

use asmlab_cpu_mips::Simulator;
use asmlab_cpu_mips::control::{self, accepts_interrupts, is_in_delay_slot};
use asmlab_cpu_mips::registers::{CAUSE, STATUS};
use asmlab_devices::{Keyboard, Supply};
use asmlab_machine::{Access, Bus, Core, Device, Devices, Domain, KeyWait, Space, Stop};

use lab::Lab;
use spare::Spare;
use terminal::{Receiver, Transmitter};

/// How many addresses the tools have.
const SIZE: u32 = 0x20;
/// A small negative number is seldom meant as an address.
const MOST_NEGATIVE_MISTAKE: u32 = -4096_i32 as u32;

const KEY_CONTROL: u32 = 0x0;
const KEY_DATA: u32 = 0x4;
const DISPLAY_CONTROL: u32 = 0x8;
const DISPLAY_DATA: u32 = 0xc;
const LAB_OUTPUTS: u32 = 0x10;
const KEYPAD_RESULT: u32 = 0x14;

/// The bits of Cause that SPIM keeps up to date. MARS leaves them for the program to clear.
const HARDWARE_LINES: u32 = 0xfc00;

/// Games that draw off the top of their bitmap get away with it in MARS, so they do here.
pub(crate) fn connect(bus: &mut Bus, addresses: &RangeInclusive<u32>, has_bitmap: bool) {
    let (start, end) = (*addresses.start(), *addresses.end());
    let end = if has_bitmap { end } else { end.min(MOST_NEGATIVE_MISTAKE - 1) };
    bus.map(Space::Memory, start..=start + SIZE - 1, Tools::default());
    bus.map(Space::Memory, start + SIZE..=end, Spare::default());
}

#[derive(Clone, Default)]
struct Tools {
    receiver: Receiver,
    transmitter: Transmitter,
    lab: Lab,
}

impl Device for Tools {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        match (access.address % SIZE) & !3 {
            KEY_CONTROL => self.receiver.poll(others.get_mut(), access.clock)?,
            KEY_DATA => self.receiver.read_key(others.get_mut(), access.clock)?,
            KEYPAD_RESULT => self.lab.scan(others.get_mut(), access.clock)?,
            _ => {}
        }
        Ok(self.peek(access, others))
    }

    fn steady_until(&self, access: Access, others: &Devices) -> Option<u64> {
        let has_no_key = others.get::<Keyboard>().peek().is_none();
        match (access.address % SIZE) & !3 {
            KEY_CONTROL if has_no_key => Some(u64::MAX),
            KEY_DATA if has_no_key && !self.receiver.is_ready() => Some(u64::MAX),
            _ => None,
        }
    }

    fn peek(&self, access: Access, _: &Devices) -> u32 {
        let word = match (access.address % SIZE) & !3 {
            KEY_CONTROL => self.receiver.control(),
            KEY_DATA => self.receiver.data,
            DISPLAY_CONTROL => self.transmitter.control(access.clock),
            DISPLAY_DATA => self.transmitter.data,
            LAB_OUTPUTS => u32::from_le_bytes(self.lab.outputs),
            KEYPAD_RESULT => self.lab.scan_code(access.clock).into(),
            _ => 0,
        };
        word >> (8 * (access.address % 4))
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        let clock = access.clock;
        match access.address % SIZE {
            KEY_CONTROL => self.receiver.set_control(value),
            KEY_DATA => self.receiver.data = value,
            DISPLAY_CONTROL => self.transmitter.set_control(value),
            DISPLAY_DATA => self.transmitter.send(value, others.get_mut(), clock),
            offset @ LAB_OUTPUTS..KEYPAD_RESULT => {
                self.lab.write(
                    (offset - LAB_OUTPUTS) as usize,
                    value as u8,
                    others.get_mut(),
                    clock,
                );
            }
            _ => {}
        }
        Ok(())
    }
}

/// Where an interrupt comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Keyboard,
    Display,
    Keypad,
    Count,
    LabTimer,
}

impl Source {
    const ALL: [Source; 5] =
        [Source::Keyboard, Source::Display, Source::Keypad, Source::Count, Source::LabTimer];

    /// Its bit in Cause, and in Status.
    fn line(self, simulator: Simulator) -> u32 {
        1 << match (self, simulator) {
            (Source::Keyboard, Simulator::Mars) => 8,
            (Source::Display, Simulator::Mars) => 9,
            (Source::Display | Source::LabTimer, _) => 10,
            (Source::Keyboard | Source::Keypad, _) => 11,
            (Source::Count, _) => 15,
        }
    }

    /// MARS's own tools take no notice of the mask.
    fn is_masked(self, core: &Core, simulator: Simulator) -> bool {
        let heeds_mask = simulator == Simulator::Spim || self == Source::Count;
        heeds_mask && core.register(STATUS) & self.line(simulator) == 0
    }
}

/// Takes an interrupt that is due, and returns the step count at which one next may be.
pub(crate) fn interrupt(core: &mut Core, simulator: Simulator) -> Option<u64> {
    core.bus.key_wait = KeyWait::None;
    if !accepts_interrupts(core) {
        return None;
    }
    let clock = core.bus.clock;
    core.bus.devices.get_mut::<Tools>().lab.skip_missed_ticks(clock);
    listen_for_keys(core);
    let is_open = |source: &Source| !source.is_masked(core, simulator);
    let times = Source::ALL
        .into_iter()
        .filter(is_open)
        .filter_map(|source| Some((due(source, core)?, source)));
    let (time, source) = times.min_by_key(|&(time, _)| time.max(clock.now()))?;
    if time > clock.now() || is_in_delay_slot(core) {
        return Some(clock.steps + time.saturating_sub(clock.now()).max(1));
    }
    if acknowledge(source, core) {
        if simulator == Simulator::Spim {
            core.put(CAUSE, core.register(CAUSE) & !HARDWARE_LINES);
        }
        control::interrupt(core, source.line(simulator));
    }
    Some(clock.steps + 1)
}

/// A time as [`Clock::now`](asmlab_machine::Clock::now) tells it.
fn due(source: Source, core: &Core) -> Option<u64> {
    let devices = &core.bus.devices;
    let (tools, keyboard) = (devices.get::<Tools>(), devices.get::<Keyboard>());
    // A pipe's next key is looked for at the same step whether or not it has arrived.
    let may_have_key = |&time: &u64| {
        keyboard.peek().is_some()
            || keyboard.supply == Supply::OnDemand && time > core.bus.clock.now()
    };
    match source {
        Source::Keyboard if tools.receiver.has_news() => Some(0),
        Source::Keyboard => tools.receiver.listens_from().filter(may_have_key),
        Source::Display => tools.transmitter.interrupt_due(),
        Source::Keypad => tools.lab.listens_from().filter(may_have_key),
        Source::Count => control::timer_due(core),
        Source::LabTimer => tools.lab.timer_due(),
    }
}

/// False if there is nothing to tell the program after all.
fn acknowledge(source: Source, core: &mut Core) -> bool {
    let (clock, devices) = (core.bus.clock, &mut core.bus.devices);
    let mut tools = devices.get::<Tools>().clone();
    let mut is_news = true;
    match source {
        Source::Keyboard => tools.receiver.announce(devices.get_mut(), clock),
        Source::Display => tools.transmitter.announce(),
        Source::Keypad => is_news = tools.lab.announce_key(devices.get_mut(), clock),
        Source::Count => control::restart_timer(core),
        Source::LabTimer => tools.lab.announce_tick(clock),
    }
    *core.bus.devices.get_mut() = tools;
    is_news
}

fn listen_for_keys(core: &mut Core) {
    let tools = core.bus.devices.get::<Tools>();
    let Some(next_key_at) = tools.receiver.listens_from().or(tools.lab.listens_from()) else {
        return;
    };
    let keyboard = core.bus.devices.get_mut::<Keyboard>();
    keyboard.wants_single_keys = true;
    let is_dry = keyboard.supply == Supply::OnDemand && keyboard.peek().is_none();
    let is_blocked = is_dry && core.bus.clock.now() >= next_key_at;
    core.bus.key_wait = if is_blocked { KeyWait::Blocked } else { KeyWait::Listening };
}

//! The LC-3's device registers, in front of the shared devices.

use std::collections::BTreeMap;

use asmlab_cpu_lc3::{DEVICES_START, Model};
use asmlab_devices::{Console, Keyboard, Timer};
use asmlab_machine::{Access, Bus, Clock, Device, Devices, Space, Stop};

use crate::keyboard::KeyboardRegisters;

pub const KBSR: u32 = 0xFE00;
pub const KBDR: u32 = 0xFE02;
pub const DSR: u32 = 0xFE04;
pub const DDR: u32 = 0xFE06;
pub const TMR: u32 = 0xFE08;
pub const TMI: u32 = 0xFE0A;
pub const MPR: u32 = 0xFE12;
/// The third edition's CPU answers here itself.
const PSR: u32 = 0xFFFC;
pub const MCR: u32 = 0xFFFE;

/// In a status register: ready. In MCR: running.
const TOP_BIT: u32 = 0x8000;
/// With a TMI of 1, the timer ticks for each `.` that is typed, and not with time.
const MANUAL_MICROS: u64 = 1000;
const MANUAL_TICK: u8 = b'.';

pub fn map(bus: &mut Bus, model: Model) {
    bus.map(Space::Memory, KBSR..=KBDR, KeyboardRegisters::new(model));
    bus.map(Space::Memory, DSR..=DDR, DisplayRegisters);
    bus.map(Space::Memory, TMR..=TMI, TimerRegisters);
    bus.map(Space::Memory, MPR..=MPR, ProtectionRegister::default());
    bus.map(Space::Memory, MCR..=MCR, ControlRegister);
    if model == Model::ThirdEdition {
        bus.map(Space::Memory, DEVICES_START.into()..=PSR - 1, SpareWords::default());
        bus.map(Space::Memory, PSR + 1..=0xFFFF, SpareWords::default());
    } else {
        bus.map(Space::Memory, DEVICES_START.into()..=0xFFFF, SpareWords::default());
    }
}

pub fn status(ready: bool) -> u32 {
    if ready { TOP_BIT } else { 0 }
}

/// Whether a key is for the timer, and not for the keyboard's registers.
pub fn is_tick(key: u8, devices: &Devices) -> bool {
    key == MANUAL_TICK && is_manual(devices)
}

fn is_manual(devices: &Devices) -> bool {
    devices.get::<Timer>().interval_micros() == Some(MANUAL_MICROS)
}

pub fn set_interval(devices: &mut Devices, millis: u32, clock: Clock) {
    let micros = (millis != 0).then_some(u64::from(millis) * 1000);
    devices.get_mut::<Timer>().set_interval(micros, clock);
}

#[derive(Clone)]
struct DisplayRegisters;

impl Device for DisplayRegisters {
    fn peek(&self, access: Access, _: &Devices) -> u32 {
        status(access.address == DSR)
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        if access.address == DDR {
            others.get_mut::<Console>().print(&[value as u8]);
        }
        Ok(())
    }
}

/// PennSim's. TMR is ready once in every TMI milliseconds, or never if TMI is zero.
#[derive(Clone)]
struct TimerRegisters;

impl Device for TimerRegisters {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        match access.address {
            TMR if is_manual(others) => {
                let keyboard = others.get_mut::<Keyboard>();
                Ok(status(keyboard.poll()? == Some(MANUAL_TICK) && keyboard.take().is_ok()))
            }
            TMR => Ok(status(others.get_mut::<Timer>().take_tick(access.clock))),
            _ => Ok(self.peek(access, others)),
        }
    }

    fn steady_until(&self, access: Access, others: &Devices) -> Option<u64> {
        let is_ready = self.peek(Access { address: TMR, ..access }, others) != 0;
        let next_tick =
            others.get::<Timer>().next_tick(access.clock).filter(|_| !is_manual(others));
        (!is_ready).then_some(next_tick.unwrap_or(u64::MAX))
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        let timer = others.get::<Timer>();
        match access.address {
            TMR if is_manual(others) => {
                status(others.get::<Keyboard>().peek() == Some(MANUAL_TICK))
            }
            TMR => status(timer.has_elapsed(access.clock)),
            TMI => (timer.interval_micros().unwrap_or(0) / 1000) as u32,
            _ => 0,
        }
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        if access.address == TMI {
            set_interval(others, value, access.clock);
        }
        Ok(())
    }
}

/// PennSim's MPR: bit n opens xn000 to xnFFF to user mode.
#[derive(Clone, Default)]
pub struct ProtectionRegister(pub u16);

impl Device for ProtectionRegister {
    fn peek(&self, _: Access, _: &Devices) -> u32 {
        self.0.into()
    }

    fn write(&mut self, _: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        self.0 = value as u16;
        Ok(())
    }
}

#[derive(Clone)]
struct ControlRegister;

impl Device for ControlRegister {
    fn peek(&self, _: Access, _: &Devices) -> u32 {
        TOP_BIT
    }

    fn write(&mut self, _: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        if value & TOP_BIT == 0 { Err(Stop::Exited(0)) } else { Ok(()) }
    }
}

/// The memory between the device registers. As RAM, it would slow every load and store.
#[derive(Clone, Default)]
struct SpareWords(BTreeMap<u32, u32>);

impl Device for SpareWords {
    fn peek(&self, access: Access, _: &Devices) -> u32 {
        self.0.get(&access.address).copied().unwrap_or(0)
    }

    fn write(&mut self, access: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        self.0.insert(access.address, value);
        Ok(())
    }
}

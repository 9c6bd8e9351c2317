//! The LC-3's device registers, in front of the shared devices. None of them interrupts.

use asmlab_devices::{Console, Keyboard, Timer};
use asmlab_machine::{Access, Bus, Device, Devices, Space, Stop};

const KBSR: u32 = 0xFE00;
const KBDR: u32 = 0xFE02;
const DSR: u32 = 0xFE04;
const DDR: u32 = 0xFE06;
const TMR: u32 = 0xFE08;
const TMI: u32 = 0xFE0A;
const MPR: u32 = 0xFE12;
const MCR: u32 = 0xFFFE;

/// In a status register: ready. In MCR: running.
const TOP_BIT: u32 = 0x8000;
/// As PennSim's operating system sets it.
const FIRST_INTERVAL_MILLIS: u64 = 40;

pub fn map(bus: &mut Bus) {
    let clock = bus.clock;
    bus.devices.get_mut::<Timer>().set_interval(Some(FIRST_INTERVAL_MILLIS * 1000), clock);
    bus.map(Space::Memory, KBSR..=KBDR, KeyboardRegisters::default());
    bus.map(Space::Memory, DSR..=DDR, DisplayRegisters);
    bus.map(Space::Memory, TMR..=TMI, TimerRegisters);
    bus.map(Space::Memory, MPR..=MPR, ProtectionRegister::default());
    bus.map(Space::Memory, MCR..=MCR, ControlRegister);
}

fn status(ready: bool) -> u32 {
    if ready { TOP_BIT } else { 0 }
}

#[derive(Clone, Default)]
struct KeyboardRegisters {
    /// KBDR repeats this until there is another.
    last_key: u8,
}

impl Device for KeyboardRegisters {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        let keyboard = others.get_mut::<Keyboard>();
        match access.address {
            KBSR => Ok(status(keyboard.poll()?.is_some())),
            KBDR => {
                if keyboard.poll()?.is_some() {
                    self.last_key = keyboard.take()?;
                }
                Ok(self.last_key.into())
            }
            _ => Ok(0),
        }
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        let key = others.get::<Keyboard>().peek();
        match access.address {
            KBSR => status(key.is_some()),
            KBDR => key.unwrap_or(self.last_key).into(),
            _ => 0,
        }
    }

    fn write(&mut self, access: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        const INTERRUPT_ENABLE: u32 = 0x4000;
        if access.address == KBSR && value & INTERRUPT_ENABLE != 0 {
            return Err(Stop::Fault(
                "the program turned on keyboard interrupts, which this machine does not have\n\
                 read keys with GETC, or by polling KBSR"
                    .to_owned(),
            ));
        }
        Ok(())
    }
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
            TMR => Ok(status(others.get_mut::<Timer>().take_tick(access.clock))),
            _ => Ok(self.peek(access, others)),
        }
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        let timer = others.get::<Timer>();
        match access.address {
            TMR => status(timer.has_elapsed(access.clock)),
            TMI => (timer.interval_micros().unwrap_or(0) / 1000) as u32,
            _ => 0,
        }
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        if access.address == TMI {
            let micros = (value != 0).then_some(u64::from(value) * 1000);
            others.get_mut::<Timer>().set_interval(micros, access.clock);
        }
        Ok(())
    }
}

/// PennSim's MPR, which its operating systems set. Here it protects nothing.
#[derive(Clone, Default)]
struct ProtectionRegister(u32);

impl Device for ProtectionRegister {
    fn peek(&self, _: Access, _: &Devices) -> u32 {
        self.0
    }

    fn write(&mut self, _: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        self.0 = value;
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

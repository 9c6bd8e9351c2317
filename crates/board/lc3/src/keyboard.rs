//! KBSR and KBDR, in front of the shared keyboard, and its interrupt.

use asmlab_cpu_lc3::{self as cpu, Model};
use asmlab_devices::{Keyboard, Supply};
use asmlab_machine::{Access, Clock, Core, Device, Devices, KeyWait, Stop};

use crate::adapters::{KBDR, KBSR, is_tick, status};

const INTERRUPT_ENABLE: u32 = 0x4000;
const VECTOR: u8 = 0x80;
const PRIORITY: u32 = 4;
/// Keys that were typed ahead interrupt no faster than this, so that the program runs in between.
const MICROS_BETWEEN_KEYS: u64 = 50_000;

#[derive(Clone)]
pub struct KeyboardRegisters {
    model: Model,
    /// KBDR repeats this until there is another.
    last_key: u8,
    is_enabled: bool,
    /// The time from which a key may interrupt. `None` if the waiting key already has.
    next_request: Option<u64>,
}

impl KeyboardRegisters {
    pub fn new(model: Model) -> KeyboardRegisters {
        KeyboardRegisters { model, last_key: 0, is_enabled: false, next_request: None }
    }

    fn await_next_key(&mut self, clock: Clock) {
        self.next_request = Some(clock.now() + clock.steps_in(MICROS_BETWEEN_KEYS));
    }
}

impl Device for KeyboardRegisters {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        let key = others.get_mut::<Keyboard>().poll()?;
        if access.address == KBDR && key.is_some_and(|key| !is_tick(key, others)) {
            self.last_key = others.get_mut::<Keyboard>().take()?;
            self.await_next_key(access.clock);
            return Ok(self.last_key.into());
        }
        Ok(self.peek(access, others))
    }

    fn steady_until(&self, access: Access, others: &Devices) -> Option<u64> {
        (access.address != KBDR || others.get::<Keyboard>().peek().is_none()).then_some(u64::MAX)
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        let key = others.get::<Keyboard>().peek().filter(|&key| !is_tick(key, others));
        match access.address {
            KBSR => status(key.is_some()) | if self.is_enabled { INTERRUPT_ENABLE } else { 0 },
            KBDR => key.unwrap_or(self.last_key).into(),
            _ => 0,
        }
    }

    fn write(&mut self, access: Access, value: u32, _: &mut Devices) -> Result<(), Stop> {
        let enables = value & INTERRUPT_ENABLE != 0;
        match access.address {
            KBSR if enables && self.model == Model::PennSim => {
                return Err(Stop::Fault(
                    "the program turned on keyboard interrupts, which PennSim does not have\n\
                     read keys with GETC or by polling KBSR, or use `--machine lc3-2e`"
                        .to_owned(),
                ));
            }
            KBSR if enables != self.is_enabled => {
                self.is_enabled = enables;
                self.await_next_key(access.clock);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Answers [`Board::interrupt`](asmlab_machine::Board::interrupt).
pub fn interrupt(core: &mut Core) -> Option<u64> {
    core.bus.key_wait = KeyWait::None;
    let registers = core.bus.devices.get::<KeyboardRegisters>();
    let due = registers.next_request.filter(|_| registers.is_enabled)?;
    let handler = cpu::handler(core, VECTOR).filter(|_| cpu::priority(core) < PRIORITY)?;
    let (clock, keyboard) = (core.bus.clock, core.bus.devices.get::<Keyboard>());
    if clock.now() < due {
        return Some(clock.steps + (due - clock.now()));
    }
    if keyboard.peek().is_none() {
        let is_piped = keyboard.supply == Supply::OnDemand;
        core.bus.key_wait = if is_piped { KeyWait::Blocked } else { KeyWait::Listening };
        return None;
    }
    core.bus.devices.get_mut::<KeyboardRegisters>().next_request = None;
    cpu::interrupt(core, handler, PRIORITY);
    None
}

/// Whether a key has just interrupted the program.
pub fn is_at_handler(core: &Core) -> bool {
    let vector = cpu::INTERRUPT_TABLE + u16::from(VECTOR);
    cpu::priority(core) == PRIORITY && u32::from(cpu::word_at(core, vector)) == core.pc
}

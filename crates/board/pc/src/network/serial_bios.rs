//! INT 14h: the BIOS's calls for the serial port.

use asmlab_cpu_x86::registers::{AX, DX};
use asmlab_machine::{Access, Bus, Device, Stop, Width};

use super::uart::{self, CAN_SEND, DATA, HAS_BYTE, LINE_STATUS, MODEM_STATUS, PORTS, Uart};
use crate::boot::put;
use crate::call::Call;
use crate::{bios, unsupported};

/// For 110 to 9,600 baud.
const DIVISORS: [u16; 8] = [1047, 768, 384, 192, 96, 48, 24, 12];
const PATIENCE_MICROS: u64 = 1_000_000;
const TIMED_OUT: u8 = 0x80;

/// When the call that waits for a byte gives up.
#[derive(Clone, Default)]
struct Patience(Option<u64>);

impl Device for Patience {}

pub fn install(bus: &mut Bus) {
    bus.devices.add(Patience::default());
    put(&mut bus.memory, bios::DATA * 16, PORTS.map(u16::to_le_bytes).as_flattened());
}

pub fn call(call: &mut Call) -> Result<(), Stop> {
    let (function, al, clock) = (call.function(), call.al(), call.core.bus.clock);
    if function > 3 || call.word(DX) > 3 {
        return Err(unsupported::serial_call(function, call.word(DX)));
    } else if call.word(DX) as usize >= PORTS.len() {
        call.set_bytes(AX, TIMED_OUT, al);
        return Ok(());
    }
    if function == 0 {
        call.device::<Uart>().set_up(DIVISORS[usize::from(al >> 5)], al & 0x1f);
    }
    let access = Access::new(Width::W8, LINE_STATUS, clock);
    let devices = &call.core.bus.devices;
    let steady_until = devices.get::<Uart>().steady_until(access, devices);
    let status = read(call, LINE_STATUS);
    match function {
        1 if status & CAN_SEND == 0 => super::wait(call, steady_until.unwrap_or_default()),
        1 => {
            uart::with(&mut call.core.bus.devices, |uart, others| {
                uart.put(DATA, al, clock, others.get_mut());
            });
            call.set_bytes(AX, status, al);
        }
        2 => receive(call, status),
        _ => {
            let modem = read(call, MODEM_STATUS);
            call.set_bytes(AX, status, modem);
            if let Some(until) = steady_until.filter(|_| function == 3) {
                call.core.bus.note_steady(until);
            }
        }
    }
    Ok(())
}

fn receive(call: &mut Call, status: u8) {
    let clock = call.core.bus.clock;
    let ends_at = call.device::<Patience>().0.take();
    let ends_at = ends_at.unwrap_or(clock.now() + clock.steps_in(PATIENCE_MICROS));
    if status & HAS_BYTE != 0 {
        let byte = read(call, DATA);
        call.set_bytes(AX, 0, byte);
    } else if clock.now() >= ends_at {
        call.set_bytes(AX, TIMED_OUT, call.al());
    } else {
        call.device::<Patience>().0 = Some(ends_at);
        super::wait(call, ends_at);
    }
}

fn read(call: &mut Call, register: u32) -> u8 {
    let now = call.core.bus.clock.now();
    uart::with(&mut call.core.bus.devices, |uart, others| {
        uart.take(register, now, others.get_mut())
    })
}

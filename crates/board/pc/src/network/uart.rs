//! The 8250 serial port. There is one, and it answers as both COM1 and COM2.
//!
//! Sending takes the time that the baud rate says. Bytes that arrive wait their turn, so none is
//! overrun, and the two ends need not agree on the rate. There are no errors or breaks.

use asmlab_devices::{Network, Packet};
use asmlab_machine::{Access, Bus, Clock, Core, Device, Devices, Space, Stop};

use crate::hardware::pic::Pic;

pub const PORTS: [u16; 2] = [0x3f8, 0x2f8];
const LINES: [u8; 2] = [4, 3];
const FASTEST_BAUD: u64 = 115_200;
/// The port has room for this many bytes. Chat programs drop a key that comes while it has none,
/// and a script types a whole line at once.
const BURST: u64 = 128;

// Registers.
pub const DATA: u32 = 0;
const ENABLE: u32 = 1;
const CAUSE: u32 = 2;
const LINE_CONTROL: u32 = 3;
const MODEM_CONTROL: u32 = 4;
pub const LINE_STATUS: u32 = 5;
pub const MODEM_STATUS: u32 = 6;

// In `ENABLE`, and what `CAUSE` then gives.
const ON_ARRIVAL: u8 = 1;
const ON_SENT: u8 = 2;
const NO_CAUSE: u8 = 1;
const CAUSED_BY_SENT: u8 = 2;
const CAUSED_BY_ARRIVAL: u8 = 4;

const SHOWS_DIVISOR: u8 = 0x80;
const LETS_INTERRUPTS_OUT: u8 = 0x08;
const LOOPS_BACK: u8 = 0x10;
pub const HAS_BYTE: u8 = 0x01;
pub const CAN_SEND: u8 = 0x20;
const HAS_SENT_ALL: u8 = 0x40;
/// Clear to send, data set ready and carrier: a null modem's wiring gives them.
const IS_READY: u8 = 0xb0;

#[derive(Clone, Default)]
pub struct Uart {
    is_used: bool,
    /// That of the address by which it was last set up.
    line: u8,
    divisor: [u8; 2],
    enabled: u8,
    line_control: u8,
    modem_control: u8,
    scratch: u8,
    last_byte: u8,
    /// When there is room for another byte, and when all have gone.
    can_send_at: u64,
    sent_at: u64,
    /// The program has yet to be told that it can send.
    owes_sent: bool,
    /// It has made a request for the present cause.
    has_requested: bool,
}

#[derive(Clone)]
struct SecondAddress;

pub fn install(bus: &mut Bus) {
    let [first, second] = PORTS.map(|port| u32::from(port)..=u32::from(port) + 7);
    let uart = Uart { line: LINES[0], divisor: [12, 0], line_control: 3, ..Uart::default() };
    bus.map(Space::Ports, first, uart);
    bus.map(Space::Ports, second, SecondAddress);
}

impl Uart {
    pub fn set_up(&mut self, divisor: u16, line_control: u8) {
        (self.divisor, self.line_control) = (divisor.to_le_bytes(), line_control);
    }

    pub fn look(&self, register: u32, now: u64, network: &Network) -> u8 {
        let flag = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        match register {
            DATA | ENABLE if self.shows_divisor() => self.divisor[register as usize],
            DATA => network.serial_bytes.front().copied().unwrap_or(self.last_byte),
            ENABLE => self.enabled,
            CAUSE => self.cause(now, network),
            LINE_CONTROL => self.line_control,
            MODEM_CONTROL => self.modem_control,
            LINE_STATUS => {
                flag(!network.serial_bytes.is_empty(), HAS_BYTE)
                    | flag(now >= self.can_send_at, CAN_SEND)
                    | flag(now >= self.sent_at, HAS_SENT_ALL)
            }
            MODEM_STATUS if self.modem_control & LOOPS_BACK != 0 => {
                let outputs = self.modem_control;
                (outputs & 1) << 5 | (outputs & 2) << 3 | (outputs & 0x0c) << 4
            }
            MODEM_STATUS => IS_READY,
            _ => self.scratch,
        }
    }

    pub fn take(&mut self, register: u32, now: u64, network: &mut Network) -> u8 {
        (self.is_used, network.is_used) = (true, true);
        let value = self.look(register, now, network);
        match register {
            DATA if !self.shows_divisor() => {
                network.serial_bytes.pop_front();
                (self.last_byte, self.has_requested) = (value, false);
            }
            CAUSE if value == CAUSED_BY_SENT => self.owes_sent = false,
            _ => {}
        }
        value
    }

    pub fn put(&mut self, register: u32, value: u8, clock: Clock, network: &mut Network) {
        (self.is_used, network.is_used) = (true, true);
        match register {
            DATA | ENABLE if self.shows_divisor() => self.divisor[register as usize] = value,
            DATA => self.send(value, clock, network),
            ENABLE => {
                self.owes_sent |= value & !self.enabled & ON_SENT != 0;
                self.enabled = value & 0x0f;
            }
            LINE_CONTROL => self.line_control = value,
            MODEM_CONTROL => self.modem_control = value & 0x1f,
            CAUSE | LINE_STATUS | MODEM_STATUS => {}
            _ => self.scratch = value,
        }
    }

    fn send(&mut self, byte: u8, clock: Clock, network: &mut Network) {
        let data_bits = 5 + (self.line_control & 3);
        let (second_stop, parity) = (self.line_control >> 2 & 1, self.line_control >> 3 & 1);
        let bits = u64::from(1 + data_bits + parity + 1 + second_stop);
        let divisor = u64::from(u16::from_le_bytes(self.divisor).max(1));
        let time = bits * divisor * clock.steps_per_second / FASTEST_BAUD;
        // One that is written too soon is not lost, and does not hold up those after it.
        self.sent_at = self.sent_at.clamp(clock.now(), clock.now() + BURST * time) + time;
        self.can_send_at = self.sent_at.saturating_sub(BURST * time);
        (self.owes_sent, self.has_requested) = (true, false);

        let packet = Packet::Serial(vec![byte & u8::MAX >> (8 - data_bits)]);
        if self.modem_control & LOOPS_BACK == 0 {
            network.send(packet, clock);
        } else {
            network.receive(packet, clock);
        }
    }

    fn shows_divisor(&self) -> bool {
        self.line_control & SHOWS_DIVISOR != 0
    }

    fn will_tell_of_sent(&self) -> bool {
        self.enabled & ON_SENT != 0 && self.owes_sent
    }

    fn cause(&self, now: u64, network: &Network) -> u8 {
        if self.enabled & ON_ARRIVAL != 0 && !network.serial_bytes.is_empty() {
            CAUSED_BY_ARRIVAL
        } else if self.will_tell_of_sent() && now >= self.can_send_at {
            CAUSED_BY_SENT
        } else {
            NO_CAUSE
        }
    }
}

impl Device for Uart {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        Ok(self.take(access.address & 7, access.clock.now(), others.get_mut()).into())
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        self.look(access.address & 7, access.clock.now(), others.get()).into()
    }

    fn steady_until(&self, access: Access, others: &Devices) -> Option<u64> {
        let now = access.clock.now();
        let next_change = [self.can_send_at, self.sent_at].into_iter().find(|&time| time > now);
        match access.address & 7 {
            _ if !self.is_used => None,
            DATA if !others.get::<Network>().serial_bytes.is_empty() => None,
            CAUSE if self.will_tell_of_sent() => None,
            LINE_STATUS => Some(next_change.unwrap_or(u64::MAX)),
            _ => Some(u64::MAX),
        }
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        self.line = LINES[usize::from(access.address < PORTS[0].into())];
        // A word sets both halves of the divisor.
        let bytes = value.to_le_bytes().into_iter().take(access.width.bytes() as usize);
        for (register, byte) in (access.address & 7..8).zip(bytes) {
            self.put(register, byte, access.clock, others.get_mut());
        }
        Ok(())
    }
}

/// Lets the port and the network be changed together.
pub fn with<T>(devices: &mut Devices, act: impl FnOnce(&mut Uart, &mut Devices) -> T) -> T {
    let mut uart = devices.get::<Uart>().clone();
    let result = act(&mut uart, devices);
    *devices.get_mut() = uart;
    result
}

impl Device for SecondAddress {
    fn read(&mut self, access: Access, others: &mut Devices) -> Result<u32, Stop> {
        with(others, |uart, others| uart.read(access, others))
    }

    fn peek(&self, access: Access, others: &Devices) -> u32 {
        others.get::<Uart>().peek(access, others)
    }

    fn steady_until(&self, access: Access, others: &Devices) -> Option<u64> {
        others.get::<Uart>().steady_until(access, others)
    }

    fn write(&mut self, access: Access, value: u32, others: &mut Devices) -> Result<(), Stop> {
        with(others, |uart, others| uart.write(access, value, others))
    }
}

/// Makes one request for each cause, and withdraws one that the program has dealt with.
pub fn advance(core: &mut Core) {
    let (now, devices) = (core.bus.clock.now(), &mut core.bus.devices);
    let uart = devices.get::<Uart>();
    if !uart.is_used {
        return;
    }
    let is_raised =
        uart.modem_control & LETS_INTERRUPTS_OUT != 0 && uart.cause(now, devices.get()) != NO_CAUSE;
    let (line, has_requested) = (uart.line, uart.has_requested);
    devices.get_mut::<Uart>().has_requested = is_raised;
    if !is_raised {
        devices.get_mut::<Pic>().withdraw(line);
    } else if !has_requested {
        devices.get_mut::<Pic>().request(line);
    }
}

pub fn due(core: &Core) -> Option<u64> {
    let uart = core.bus.devices.get::<Uart>();
    (uart.will_tell_of_sent() && uart.can_send_at > core.bus.clock.now())
        .then_some(uart.can_send_at)
}

pub fn is_used(core: &Core) -> bool {
    core.bus.devices.get::<Uart>().is_used
}

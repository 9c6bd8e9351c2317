//! The part of the OPL2 that a program can see: its two timers. Listeners make its sound.

use asmlab_devices::Cue;

use super::World;

const MICROS_PER_COUNT: [u64; 2] = [80, 320];
/// For each timer: its bit in the status, and its mask in the control register.
const FLAGS: [u8; 2] = [0x40, 0x20];
const ANY_FLAG: u8 = 0x80;
/// The status bits that tell an OPL2 from an OPL3.
const IS_OPL2: u8 = 0x06;

#[derive(Clone, Default)]
pub struct Timers {
    register: u8,
    presets: [u8; 2],
    /// Of those that run unmasked.
    run_out_at: [Option<u64>; 2],
    flags: u8,
}

impl Timers {
    pub fn peek(&self, port: u16, now: u64) -> Option<u8> {
        let flags = self.flags_at(now);
        port.is_multiple_of(2).then_some(IS_OPL2 | flags | if flags == 0 { 0 } else { ANY_FLAG })
    }

    /// Programs wait for a timer by reading the port, which on a real bus takes a microsecond.
    pub fn read(&mut self) {
        self.run_out_at.iter_mut().flatten().for_each(|at| *at = at.saturating_sub(1));
    }

    pub fn is_steady(&self, now: u64) -> bool {
        self.run_out_at.iter().flatten().all(|&at| at <= now)
    }

    pub fn write(&mut self, port: u16, value: u8, world: &mut World) {
        match self.register {
            _ if port.is_multiple_of(2) => self.register = value,
            2 | 3 => self.presets[usize::from(self.register - 2)] = value,
            4 => self.control(value, world.now),
            register @ (0x08 | 0x20..) => world.cue(Cue::Fm { register, value }),
            _ => {}
        }
    }

    fn flags_at(&self, now: u64) -> u8 {
        let has_run_out = |timer: &usize| self.run_out_at[*timer].is_some_and(|at| at <= now);
        (0..2).filter(has_run_out).fold(self.flags, |flags, timer| flags | FLAGS[timer])
    }

    fn control(&mut self, value: u8, now: u64) {
        let is_reset = value & ANY_FLAG != 0;
        self.flags = if is_reset { 0 } else { self.flags_at(now) & !value };
        for (timer, run_out_at) in self.run_out_at.iter_mut().enumerate() {
            let period = (256 - u64::from(self.presets[timer])) * MICROS_PER_COUNT[timer];
            *run_out_at = if is_reset {
                run_out_at.map(|at| if at > now { at } else { now + period - (now - at) % period })
            } else {
                (value >> timer & 1 != 0 && value & FLAGS[timer] == 0).then_some(now + period)
            };
        }
    }
}

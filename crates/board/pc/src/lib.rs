//! A PC running DOS.

mod bios;
mod boot;
mod calendar;
mod call;
mod checking;
mod dos;
mod endings;
mod faults;
mod hardware;
mod joystick;
mod keys;
mod mouse;
mod network;
mod resident;
mod rom;
mod sound;
mod teletype;
mod unsupported;
mod vga;
mod video;
mod waiting;

use std::sync::Arc;

use asmlab_cpu_x86::registers::AX;
use asmlab_cpu_x86::{HALT_SERVICE, LAST_RETURN_SERVICE, exception};
use asmlab_machine::{Board, Core, Effects, Image, Interrupts, KeyWait, Remark, Stop, Unset};

pub use self::boot::{PSP_SEGMENT, boot};
use self::call::Call;
use self::dos::Dos;
use self::endings::Outline;

#[derive(Clone)]
struct Pc {
    dos: Dos,
    /// These two are as the hardware last left them.
    alarm: Option<u64>,
    key_wait: KeyWait,
    delay: Option<waiting::Delay>,
    outline: Arc<Outline>,
}

impl Board for Pc {
    fn service(&mut self, number: u32, core: &mut Core) -> Result<(), Stop> {
        let function = core.register(AX) >> 8;
        core.bus.is_disturbed |= concerns_hardware(number, core.register(AX));
        match number {
            HALT_SERVICE => return self.halt(core),
            LAST_RETURN_SERVICE => return Err(self.outline.last_return(core)),
            _ if core.current != rom::stub(number as u8) => {
                return Err(faults::invalid_instruction(core));
            }
            _ => {}
        }
        let call = &mut Call::new(core, number as u8);
        let result = match call.vector {
            0x10 => video::call(call),
            0x11 | 0x12 => bios::equipment(call),
            0x14 => network::serial_bios::call(call),
            0x15 if function == 0x84 => {
                joystick::bios(call);
                Ok(())
            }
            0x15 => waiting::system(call, &mut self.delay),
            0x16 => keys::bios(call),
            0x33 => mouse::call(call),
            0x5c => network::netbios::call(call),
            0x66 => sound::call(call),
            // The BIOS's own handlers, when a program's chain to them.
            0x08 => {
                calendar::tick(call.core);
                call.core.pc = rom::AFTER_TICK;
                Ok(())
            }
            0x09 => {
                hardware::do_bios_work(call.core, hardware::pic::KEYBOARD);
                Ok(())
            }
            0x0d | 0x0f if sound::is_serving(call.core, call.vector) => {
                call.device::<hardware::pic::Pic>().end();
                Ok(())
            }
            0x19 => Err(endings::restarted()),
            0x1a => calendar::bios(call),
            0x20 => Err(Stop::Exited(0)),
            0x21 => self.dos.call(call),
            0x27 => Err(self.dos.resident.stay(call, 0)),
            0x29 => {
                call.print(&[call.al()]);
                Ok(())
            }
            // Under a debugger, which is where courses use it, INT 3 ends the run.
            0x03 => Err(endings::at_breakpoint()),
            // Hooks that do nothing until a program takes them over. A question put through 2Fh
            // that comes back unchanged means "not installed".
            0x01 | 0x04 | 0x1b | 0x1c | 0x23 | 0x28 | 0x2f => Ok(()),
            exception::INVALID_OPCODE if call.is_exception() => {
                call.unwind();
                return Err(self.outline.find_cause(faults::invalid_instruction(core), core));
            }
            _ => Err(faults::unhandled(call)),
        };
        match result {
            Err(Stop::Waiting) => {
                core.bus.is_disturbed = true;
                return waiting::for_key(core);
            }
            Err(_) => {
                call.unwind();
                sound::ring_on(core);
            }
            Ok(()) => {}
        }
        result
    }

    fn interrupt(&mut self, core: &mut Core) -> Option<u64> {
        let is_disturbed = std::mem::take(&mut core.bus.is_disturbed);
        if is_disturbed || self.alarm.is_some_and(|alarm| alarm <= core.bus.clock.steps) {
            vga::follow(core);
            self.alarm = hardware::interrupt(core);
            self.key_wait = core.bus.key_wait;
        }
        core.bus.key_wait = self.key_wait;
        self.alarm
    }

    fn may_interrupt(&self, core: &Core) -> bool {
        hardware::may_interrupt(core)
    }

    fn interrupts(&self, core: &Core) -> Option<Interrupts> {
        Some(hardware::describe(core))
    }

    fn is_in_handler(&self, core: &Core) -> bool {
        hardware::is_in_handler(core)
    }

    fn unset(&self, core: &Core, image: &Image) -> Unset {
        checking::unset(core, image)
    }

    fn service_effects(&self, number: u32, core: &Core, effects: &mut dyn Effects) {
        checking::service_effects(number, core, effects);
    }

    fn lines_in_service(&self, core: &Core) -> u32 {
        core.bus.devices.get::<hardware::pic::Pic>().in_service.into()
    }

    fn left_behind(&self, core: &Core, image: &Image) -> Vec<Remark> {
        checking::left_behind(core, image)
    }

    fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        self.outline.check_fetch(core)
    }

    fn remark(&self, core: &Core) -> Option<Remark> {
        (core.pc == rom::AFTER_IGNORING).then(|| {
            let text = unsupported::ignored(call::vector(core), core.register(AX));
            Remark::new("unknown-call", call::caller(core), text)
        })
    }

    fn far_operand(&self, pc: u32) -> Option<u32> {
        self.outline.stack_top_for(pc)
    }

    fn caller(&self, core: &Core) -> Option<u32> {
        rom::is_stub(core.pc).then(|| call::caller(core))
    }
}

/// All but those that only draw, print, use files or look. A poll of the keys says for itself.
fn concerns_hardware(service: u32, ax: u32) -> bool {
    !matches!(
        (service, ax >> 8, ax & 0xff),
        (0x10, ..)
            | (0x16, 0x01 | 0x11, _)
            | (0x1a, 0x00, _)
            | (0x21, 0x02 | 0x09 | 0x2c | 0x40 | 0x42, _)
            | (0x33, 0x00, 0x03)
    )
}

impl Pc {
    /// Many exercises end with HLT, knowing nothing of the timer that would wake a real PC.
    fn halt(&self, core: &mut Core) -> Result<(), Stop> {
        let is_meant = hardware::has_handlers(core) || self.outline.goes_on_after_halt(core);
        if !is_meant || !hardware::would_wake(core) {
            return Err(endings::halted());
        }
        hardware::rest(core, u64::MAX);
        Ok(())
    }
}

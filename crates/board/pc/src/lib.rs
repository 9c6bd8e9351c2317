//! A PC running DOS, as far as its console goes: keys in, text out, and the clock. It has no
//! screen, no files and no hardware interrupts.

mod bios;
mod boot;
mod call;
mod dos;
mod faults;
mod keys;

use std::ops::Range;
use std::sync::Arc;

use asmlab_cpu_x86::{HALT_SERVICE, X86};
use asmlab_machine::{Board, Core, Cpu, Stop};

pub use self::boot::{PSP_SEGMENT, boot};
use self::call::Call;
use self::dos::Dos;

#[derive(Clone)]
struct Pc {
    dos: Dos,
    /// Where the program's instructions were loaded, as far as is known.
    code: Arc<[Range<u32>]>,
}

impl Board for Pc {
    fn service(&mut self, number: u32, core: &mut Core) -> Result<(), Stop> {
        if number == HALT_SERVICE {
            // No interrupt will ever wake it.
            return Err(Stop::Exited(0));
        }
        if core.current != boot::stub(number as u8) {
            return Err(faults::invalid_instruction());
        }
        let call = &mut Call::new(core, number as u8);
        let result = match call.vector {
            0x10 => bios::video(call),
            0x15 => bios::system(call),
            0x16 => bios::keyboard(call),
            0x1a => bios::clock(call),
            0x21 => self.dos.call(call),
            0x29 => {
                call.print(&[call.al()]);
                Ok(())
            }
            // Under a debugger, which is where courses use it, INT 3 ends the run.
            0x03 | 0x20 | 0x27 => Err(Stop::Exited(0)),
            // Hooks that do nothing until a program takes them over.
            0x01 | 0x04 | 0x08 | 0x09 | 0x1c | 0x23 | 0x28 => Ok(()),
            _ => Err(faults::unhandled(call)),
        };
        if result.as_ref().is_err_and(|stop| *stop != Stop::Waiting) {
            call.unwind();
        }
        result
    }

    fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        let address = X86::address_of(core.pc);
        let is_blank = core.bus.memory.bytes_from(address).starts_with(&[0, 0]);
        if is_blank && !self.code.iter().any(|code| code.contains(&address)) {
            return Err(faults::ran_into_nothing(core));
        }
        Ok(())
    }

    fn caller(&self, core: &Core) -> Option<u32> {
        boot::is_stub(core.pc).then(|| call::caller(core))
    }
}

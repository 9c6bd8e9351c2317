//! A PC running DOS: the console, files, memory and the clock. It has no screen, no mouse and no
//! hardware interrupts.

mod bios;
mod boot;
mod calendar;
mod call;
mod dos;
mod endings;
mod faults;
mod keys;
mod teletype;
mod unsupported;

use std::sync::Arc;

use asmlab_cpu_x86::{HALT_SERVICE, LAST_RETURN_SERVICE, exception};
use asmlab_machine::{Board, Core, Stop};

pub use self::boot::{PSP_SEGMENT, boot};
use self::call::Call;
use self::dos::Dos;
use self::endings::Outline;

#[derive(Clone)]
struct Pc {
    dos: Dos,
    outline: Arc<Outline>,
}

impl Board for Pc {
    fn service(&mut self, number: u32, core: &mut Core) -> Result<(), Stop> {
        match number {
            // No interrupt will ever wake it.
            HALT_SERVICE => return Err(endings::halted()),
            LAST_RETURN_SERVICE => return Err(self.outline.last_return(core)),
            _ if core.current != boot::stub(number as u8) => {
                return Err(faults::invalid_instruction());
            }
            _ => {}
        }
        let call = &mut Call::new(core, number as u8);
        let result = match call.vector {
            0x10 => teletype::video(call),
            0x11 | 0x12 => bios::equipment(call),
            0x15 => bios::system(call),
            0x16 => bios::keyboard(call),
            0x19 => Err(endings::restarted()),
            0x1a => calendar::bios(call),
            0x20 => Err(Stop::Exited(0)),
            0x21 => self.dos.call(call),
            0x27 => Err(endings::resident(0)),
            0x29 => {
                call.print(&[call.al()]);
                Ok(())
            }
            // Under a debugger, which is where courses use it, INT 3 ends the run.
            0x03 => Err(endings::at_breakpoint()),
            // Hooks that do nothing until a program takes them over. A question put through 2Fh
            // that comes back unchanged means "not installed".
            0x01 | 0x04 | 0x08 | 0x09 | 0x1b | 0x1c | 0x23 | 0x28 | 0x2f => Ok(()),
            exception::INVALID_OPCODE if call.is_exception() => {
                call.unwind();
                return Err(self.outline.find_cause(faults::invalid_instruction(), core));
            }
            _ => Err(faults::unhandled(call)),
        };
        if result.as_ref().is_err_and(|stop| *stop != Stop::Waiting) {
            call.unwind();
        }
        result
    }

    fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        self.outline.check_fetch(core)
    }

    fn far_operand(&self, pc: u32) -> Option<u32> {
        self.outline.stack_top_for(pc)
    }

    fn caller(&self, core: &Core) -> Option<u32> {
        boot::is_stub(core.pc).then(|| call::caller(core))
    }
}

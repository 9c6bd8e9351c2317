use std::ops::Range;
use std::sync::Arc;

use asmlab_cpu_mips::registers::{NAMES, RA};
use asmlab_cpu_mips::{Exception, Instruction, Operation, Simulator, leave_delay_slot, raise};
use asmlab_machine::{Board, Core, Stop, Width};

use crate::input::Input;
use crate::random::Streams;
use crate::syscall::Failure;

/// Where SPIM's start-up code goes on after calling `main`. Arriving there ends the program.
pub(crate) const MAIN_RETURNS_TO: u32 = 0x0040_0018;

#[derive(Clone)]
pub(crate) struct MarsBoard {
    pub simulator: Simulator,
    /// Where instructions were loaded.
    code: Arc<[Range<u32>]>,
    /// What `sbrk` has not handed out.
    pub heap: Range<u32>,
    pub input: Input,
    pub random: Streams,
}

impl MarsBoard {
    pub fn new(simulator: Simulator, code: Arc<[Range<u32>]>, heap: Range<u32>, seed: u64) -> Self {
        MarsBoard { simulator, code, heap, input: Input::default(), random: Streams::new(seed) }
    }
}

impl Board for MarsBoard {
    fn service(&mut self, _: u32, core: &mut Core) -> Result<(), Stop> {
        match self.syscall(core) {
            Ok(()) => {
                leave_delay_slot(core);
                Ok(())
            }
            Err(Failure::Stop(stop)) => Err(stop),
            Err(Failure::Refused(reason)) => raise(core, Exception::Syscall, |_| reason),
        }
    }

    fn check_fetch(&self, core: &Core) -> Result<(), Stop> {
        let pc = core.pc;
        if pc.is_multiple_of(4) && self.code.iter().any(|range| range.contains(&pc)) {
            return Ok(());
        }
        let has_returned = self.simulator == Simulator::Spim && pc == MAIN_RETURNS_TO;
        if has_returned || self.code.iter().any(|range| range.end == pc) {
            return Err(Stop::Exited(0));
        }
        if pc == core.current {
            return Err(Stop::Fault(format!(
                "there is no instruction at {pc:#010x}, where the program starts\n\
                 instructions go after `.text`; if this file is only part of a program, run it with the rest"
            )));
        }
        Err(Stop::Fault(explain_wild_jump(core, self.simulator)))
    }
}

fn explain_wild_jump(core: &Core, simulator: Simulator) -> String {
    let (to, from) = (core.pc, core.current);
    let jump = Instruction::decode(from, core.bus.peek(Width::W32, from).unwrap_or(0));
    let nowhere = format!("this jumps to address {to:#010x}, where there is no instruction");
    let name = NAMES[usize::from(jump.rs)];
    match jump.operation {
        Operation::Jr if jump.rs == RA.0 && to == 0 && simulator == Simulator::Mars => {
            "`jr $ra` has nowhere to return to: $ra is 0, as it is when nothing has called this code\n\
             MARS starts at the first instruction, and a program ends with `li $v0, 10` and `syscall`\n\
             a routine must be called with `jal`, and must load $ra from where it saved it"
                .to_owned()
        }
        Operation::Jr if jump.rs == RA.0 => format!(
            "{nowhere}\n\
             $ra no longer holds a return address: check that it is saved and loaded at the same \
             offset, and that $sp is back where it was"
        ),
        Operation::Jr | Operation::Jalr => {
            format!("{nowhere}\n${name} should hold the address of some code, as `la ${name}, label` gives")
        }
        Operation::Eret => format!("{nowhere}\n`eret` goes to the address in EPC, which is $14"),
        _ => nowhere,
    }
}

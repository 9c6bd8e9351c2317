//! Where a CPU's type is erased.

use asmlab_engine::{BackEnd, Engine, Pause};
use asmlab_machine::{Core, Cpu, Description, Machine, Stop};

pub(crate) trait Runner: Send {
    fn run(&mut self, machine: &mut Machine, until: u64) -> Result<Pause, Stop>;
    fn set_breakpoints(&mut self, addresses: &[u32]);
    fn skipped_steps(&self) -> u64;
    fn describe(&self) -> Description;
    fn address_of(&self, pc: u32) -> u32;
    fn disassemble(&self, core: &Core, pc: u32) -> String;
    fn read_register(&self, core: &Core, id: u16) -> u32;
    fn write_register(&self, core: &mut Core, id: u16, value: u32);
}

pub(crate) fn runner<C: Cpu>(back_end: BackEnd) -> Box<dyn Runner> {
    Box::new(Engine::<C>::new(back_end))
}

impl<C: Cpu> Runner for Engine<C> {
    fn run(&mut self, machine: &mut Machine, until: u64) -> Result<Pause, Stop> {
        Engine::run(self, machine, until)
    }

    fn set_breakpoints(&mut self, addresses: &[u32]) {
        Engine::set_breakpoints(self, addresses);
    }

    fn skipped_steps(&self) -> u64 {
        Engine::skipped_steps(self)
    }

    fn describe(&self) -> Description {
        C::describe()
    }

    fn address_of(&self, pc: u32) -> u32 {
        C::address_of(pc)
    }

    fn disassemble(&self, core: &Core, pc: u32) -> String {
        C::disassemble(pc, &core.bus.memory.padded_bytes(C::address_of(pc), C::MAX_LENGTH))
    }

    fn read_register(&self, core: &Core, id: u16) -> u32 {
        C::read_register(core, id)
    }

    fn write_register(&self, core: &mut Core, id: u16, value: u32) {
        C::write_register(core, id, value);
    }
}

//! Where a CPU's type is erased.

use std::ops::Range;

use asmlab_engine::{Attention, BackEnd, Checker, Engine, Pause, rehearse};
use asmlab_machine::{Core, Cpu, Description, Habits, Image, Machine, Stop, Touch, Unset};

pub(crate) trait Runner: Send {
    fn run(&mut self, machine: &mut Machine, until: u64) -> Result<Pause, Stop>;
    fn set_breakpoints(&mut self, addresses: &[u32]);
    fn poll(&mut self, machine: &mut Machine) -> bool;
    fn attention(&mut self) -> &mut Attention;
    fn effort(&self) -> u64;
    fn note_call(&mut self, core: &Core, from: u32, returns_to: u32);
    fn checker(&self, core: &Core, _: &Image, _: &Unset, reserved: &[Range<u32>]) -> Checker;
    fn habits(&self) -> Habits;
    fn steps_by_pc(&self) -> Vec<(u32, u64)>;
    fn rehearse(&self, core: &mut Core) -> Option<Vec<Touch>>;
    /// The program counter after the instruction at `pc`.
    fn pc_after(&self, core: &Core, pc: u32) -> u32;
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

    fn poll(&mut self, machine: &mut Machine) -> bool {
        Engine::poll(self, machine)
    }

    fn attention(&mut self) -> &mut Attention {
        &mut self.attention
    }

    fn steps_by_pc(&self) -> Vec<(u32, u64)> {
        Engine::steps_by_pc(self)
    }

    fn note_call(&mut self, core: &Core, from: u32, returns_to: u32) {
        Engine::note_call(self, core, from, returns_to);
    }

    fn checker(&self, core: &Core, image: &Image, unset: &Unset, own: &[Range<u32>]) -> Checker {
        Checker::new::<C>(&core.bus.memory, image, unset, own)
    }

    fn habits(&self) -> Habits {
        C::HABITS
    }

    fn effort(&self) -> u64 {
        Engine::effort(self)
    }

    fn rehearse(&self, core: &mut Core) -> Option<Vec<Touch>> {
        rehearse::<C>(core)
    }

    fn pc_after(&self, core: &Core, pc: u32) -> u32 {
        C::decode(pc, &core.bus.memory.padded_bytes(C::address_of(pc), C::MAX_LENGTH)).next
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

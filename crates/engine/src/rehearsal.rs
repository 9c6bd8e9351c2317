//! What an instruction would do, found without doing it.

use asmlab_machine::{BadAccess, Core, Cpu, Domain, Flow, Op, Register, Touch, Trap, Width};

/// Runs the next instruction on the registers and program counter alone, and lists its loads and
/// stores. `None` if it traps.
pub fn rehearse<C: Cpu>(core: &mut Core) -> Option<Vec<Touch>> {
    let bytes = core.bus.memory.padded_bytes(C::address_of(core.pc), C::MAX_LENGTH);
    let decoded = C::decode(core.pc, &bytes);
    core.pc = decoded.next;
    let mut rehearsal = Rehearsal { core, touches: Vec::new() };
    C::execute(&mut rehearsal, &decoded.instruction).ok()?;
    Some(rehearsal.touches)
}

struct Rehearsal<'a> {
    core: &'a mut Core,
    touches: Vec<Touch>,
}

impl Domain for Rehearsal<'_> {
    type Value = u32;

    fn constant(&mut self, n: u32) -> u32 {
        n
    }

    fn known(&self, value: u32) -> Option<u32> {
        Some(value)
    }

    fn binary(&mut self, op: Op, a: u32, b: u32) -> u32 {
        op.apply(a, b)
    }

    fn choose(&mut self, condition: u32, a: u32, b: u32) -> u32 {
        self.core.choose(condition, a, b)
    }

    fn get(&mut self, register: Register) -> u32 {
        self.core.get(register)
    }

    fn put(&mut self, register: Register, value: u32) {
        self.core.put(register, value);
    }

    fn load(&mut self, width: Width, address: u32) -> Flow<u32> {
        let value = self.core.bus.peek(width, address);
        let value = value.ok_or(Trap::Load(BadAccess::Unmapped, address))?;
        self.touches.push(Touch { is_store: false, address, byte_count: width.bytes(), value });
        Ok(value)
    }

    fn store(&mut self, width: Width, address: u32, value: u32) -> Flow {
        let value = value & width.mask();
        self.touches.push(Touch { is_store: true, address, byte_count: width.bytes(), value });
        Ok(())
    }

    fn jump_if(&mut self, condition: u32, target: u32) {
        self.core.jump_if(condition, target);
    }

    fn trap_if(&mut self, condition: u32, trap: Trap) -> Flow {
        self.core.trap_if(condition, trap)
    }
}

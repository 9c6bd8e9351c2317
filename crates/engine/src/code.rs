//! The cache of decoded instructions, and what running them has shown.

use std::collections::BTreeSet;

use asmlab_machine::{Cpu, Machine, Stop};
use rustc_hash::FxHashMap;

/// A slot keeps its place for good, so ids are in the order that instructions first ran.
pub type SlotId = usize;

/// Stands for "none" in a link, and is never alive.
pub const NO_SLOT: SlotId = 0;

const DEAD: u64 = u64::MAX;
const MAX_SUCCESSORS: usize = 256;

/// What the interpreter needs on every step.
pub struct Slot<I> {
    /// The program counter, or `DEAD` once the instruction's bytes have changed.
    key: u64,
    pub pc: u32,
    pub next: u32,
    /// The slots that last followed this one, by falling through and by jumping.
    pub links: [u32; 2],
    pub runs: u64,
    /// The interpreter looks up when it arrives here after this many runs.
    pub alarm: u64,
    pub instruction: I,
}

impl<I> Slot<I> {
    #[inline(always)]
    pub fn is_at(&self, pc: u32) -> bool {
        self.key == u64::from(pc)
    }

    pub fn is_alive(&self) -> bool {
        self.key != DEAD
    }
}

/// The rest of what is known about a slot.
#[derive(Clone, Default)]
pub struct Profile {
    /// Where its bytes end in memory's buffer.
    end: usize,
    pub successors: Vec<SlotId>,
    /// It has trapped or used a device, which compiled code leaves to the interpreter.
    pub leaves: bool,
    pub rewrites: u32,
    pub is_stop: bool,
}

pub struct Code<C: Cpu> {
    pub slots: Vec<Slot<C::Instruction>>,
    pub profiles: Vec<Profile>,
    by_pc: FxHashMap<u32, SlotId>,
    by_address: BTreeSet<(u32, SlotId)>,
    by_offset: BTreeSet<(usize, SlotId)>,
}

impl<C: Cpu> Code<C> {
    pub fn new() -> Code<C> {
        let mut code = Code {
            slots: Vec::new(),
            profiles: Vec::new(),
            by_pc: FxHashMap::default(),
            by_address: BTreeSet::new(),
            by_offset: BTreeSet::new(),
        };
        code.add_dead_slot(C::decode(0, &vec![0; C::MAX_LENGTH]).instruction);
        code
    }

    /// The slot at `pc`, if it is the one that followed `from` last time.
    #[inline(always)]
    pub fn linked(&self, from: SlotId, pc: u32) -> Option<SlotId> {
        let slot = &self.slots[from];
        let [fallen, jumped] = slot.links.map(|link| link as SlotId);
        // Two branches rather than an index, so that the host can run ahead on its prediction.
        if pc == slot.next {
            self.slots[fallen].is_alive().then_some(fallen)
        } else {
            self.slots[jumped].is_at(pc).then_some(jumped)
        }
    }

    /// The slot at the machine's program counter, reached from `from`.
    #[inline(always)]
    pub fn follow(&mut self, from: SlotId, machine: &mut Machine) -> Result<SlotId, Stop> {
        self.linked(from, machine.core.pc).map_or_else(|| self.link(from, machine), Ok)
    }

    #[inline(never)]
    fn link(&mut self, from: SlotId, machine: &mut Machine) -> Result<SlotId, Stop> {
        let to = match self.by_pc.get(&machine.core.pc) {
            Some(&id) if self.slots[id].is_alive() => id,
            _ => self.decode(machine)?,
        };
        let slot = &mut self.slots[from];
        slot.links[usize::from(machine.core.pc != slot.next)] = to as u32;
        let successors = &mut self.profiles[from].successors;
        if successors.len() < MAX_SUCCESSORS && !successors.contains(&to) {
            successors.push(to);
        }
        Ok(to)
    }

    #[cold]
    fn decode(&mut self, machine: &mut Machine) -> Result<SlotId, Stop> {
        machine.before_decoding()?;
        let (pc, memory) = (machine.core.pc, &mut machine.core.bus.memory);
        let address = C::address_of(pc);
        let Some(offset) = memory.offset_of(address, 1) else {
            let message =
                format!("the program went to address {address:#x}, where there is no code");
            return Err(Stop::Fault(message));
        };
        let mut decoded = C::decode(pc, &memory.padded_bytes(address, C::MAX_LENGTH));
        if let Some(operand) = machine.board.far_operand(pc) {
            decoded.instruction = C::with_operand(decoded.instruction, operand);
        }
        memory.mark_code(offset, decoded.byte_count.into());

        let id = match self.by_pc.get(&pc) {
            Some(&id) => id,
            None => self.add_dead_slot(decoded.instruction),
        };
        self.by_pc.insert(pc, id);
        self.by_address.insert((address, id));
        self.by_offset.insert((offset, id));
        self.profiles[id].end = offset + usize::from(decoded.byte_count);
        let (next, instruction) = (decoded.next, decoded.instruction);
        let (links, runs) = ([NO_SLOT as u32; 2], self.slots[id].runs);
        self.slots[id] = Slot { key: pc.into(), pc, next, links, runs, alarm: 0, instruction };
        Ok(id)
    }

    fn add_dead_slot(&mut self, instruction: C::Instruction) -> SlotId {
        let links = [NO_SLOT as u32; 2];
        self.slots.push(Slot { key: DEAD, pc: 0, next: 0, links, runs: 0, alarm: 0, instruction });
        self.profiles.push(Profile::default());
        self.slots.len() - 1
    }

    /// Where there are segments, several program counters can point at one address.
    pub fn slots_at(&self, address: u32) -> impl Iterator<Item = SlotId> {
        self.by_address.range((address, 0)..=(address, SlotId::MAX)).map(|&(_, id)| id)
    }

    /// Forgets the instructions that hold the byte at `offset`, and returns their slots.
    pub fn kill_at(&mut self, offset: usize) -> Vec<SlotId> {
        let first = (offset.saturating_sub(C::MAX_LENGTH), 0);
        let near = self.by_offset.range(first..(offset + 1, 0)).map(|&(_, id)| id);
        let killed: Vec<SlotId> = near
            .filter(|&id| self.slots[id].is_alive() && offset < self.profiles[id].end)
            .collect();
        for &id in &killed {
            self.slots[id].key = DEAD;
            self.profiles[id].rewrites = self.profiles[id].rewrites.saturating_add(1);
        }
        killed
    }
}

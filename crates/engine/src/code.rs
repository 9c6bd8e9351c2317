//! The cache of decoded instructions, and what running them has shown.

use std::collections::BTreeSet;

use asmlab_machine::{Cpu, Machine, Stop, Transfer};
use rustc_hash::FxHashMap;

/// A slot keeps its place for good, so ids are in the order that instructions first ran.
pub type SlotId = usize;

/// Stands for "none" in a link, and is never alive.
pub const NO_SLOT: SlotId = 0;

const MAX_SUCCESSORS: usize = 256;
const REWRITES_BEFORE_LOOSENING: u32 = 2;
const REMEMBERED_JUMPS: usize = 1024;

/// What the interpreter needs on every step.
pub struct Slot<I> {
    pub next: u32,
    pub pc: u32,
    /// Until the instruction's bytes change.
    pub is_alive: bool,
    /// The slots that last followed this one, by falling through and by jumping.
    pub links: [u32; 2],
    pub runs: u64,
    /// The interpreter looks up when it arrives here after this many runs. Zero if it is dead.
    pub alarm: u64,
    pub instruction: I,
}

/// Jumps that have been taken, for an instruction that goes to several places, as a return does.
pub struct Jumps(Box<[[u32; 2]; REMEMBERED_JUMPS]>);

impl Jumps {
    /// A slot that has followed `from`, and that is probably at `pc`.
    #[inline(always)]
    fn guess(&self, from: SlotId, pc: u32) -> Option<SlotId> {
        let [own, to] = self.0[Jumps::place(from, pc)].map(|id| id as SlotId);
        (own == from).then_some(to)
    }

    fn note(&mut self, from: SlotId, pc: u32, to: SlotId) {
        self.0[Jumps::place(from, pc)] = [from as u32, to as u32];
    }

    #[inline(always)]
    fn place(from: SlotId, pc: u32) -> usize {
        (pc as usize + from * 37) % REMEMBERED_JUMPS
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

/// Where a slot has led. It is read before the instruction runs, so that the host need not wait.
#[derive(Clone, Copy)]
pub struct Ways {
    from: SlotId,
    next: u32,
    links: [u32; 2],
}

impl Ways {
    #[inline(always)]
    pub fn of<I>(slot: &Slot<I>, id: SlotId) -> Ways {
        Ways { from: id, next: slot.next, links: slot.links }
    }

    /// The slot at `pc`, if it has come next before. It may be dead.
    #[inline(always)]
    pub fn to<I>(self, pc: u32, slots: &[Slot<I>], jumps: &Jumps) -> Option<SlotId> {
        let [fallen, jumped] = self.links.map(|link| link as SlotId);
        // Branches rather than an index, so that the host can run ahead on its prediction.
        if pc == self.next {
            Some(fallen)
        } else if pc == slots[jumped].pc {
            Some(jumped)
        } else {
            jumps.guess(self.from, pc).filter(|&id| slots[id].pc == pc)
        }
    }
}

pub struct Code<C: Cpu> {
    pub slots: Vec<Slot<C::Instruction>>,
    pub profiles: Vec<Profile>,
    pub jumps: Jumps,
    /// Where the last interrupt came, until it has returned there.
    pub interrupted_at: Option<u32>,
    by_pc: FxHashMap<u32, SlotId>,
    by_address: BTreeSet<(u32, SlotId)>,
    by_offset: BTreeSet<(usize, SlotId)>,
}

impl<C: Cpu> Code<C> {
    pub fn new() -> Code<C> {
        let mut code = Code {
            slots: Vec::new(),
            profiles: Vec::new(),
            jumps: Jumps(Box::new([[NO_SLOT as u32; 2]; REMEMBERED_JUMPS])),
            interrupted_at: None,
            by_pc: FxHashMap::default(),
            by_address: BTreeSet::new(),
            by_offset: BTreeSet::new(),
        };
        code.add_dead_slot(C::decode(0, &vec![0; C::MAX_LENGTH]).instruction);
        code
    }

    /// The slot at `pc`, if it is known to have followed `from`.
    #[inline(always)]
    pub fn linked(&self, from: SlotId, pc: u32) -> Option<SlotId> {
        Ways::of(&self.slots[from], from)
            .to(pc, &self.slots, &self.jumps)
            .filter(|&id| self.slots[id].is_alive)
    }

    /// The slot at the machine's program counter, reached from `from`.
    #[inline(always)]
    pub fn follow(&mut self, from: SlotId, machine: &mut Machine) -> Result<SlotId, Stop> {
        self.linked(from, machine.core.pc).map_or_else(|| self.link(from, machine), Ok)
    }

    #[inline(never)]
    fn link(&mut self, from: SlotId, machine: &mut Machine) -> Result<SlotId, Stop> {
        let to = match self.by_pc.get(&machine.core.pc) {
            Some(&id) if self.slots[id].is_alive => id,
            _ => self.decode(machine)?,
        };
        let slot = &mut self.slots[from];
        // A handler may return to any instruction, and each would have to start a trace.
        if C::transfer(&slot.instruction) == Some(Transfer::Resume)
            && self.interrupted_at.take_if(|pc| *pc == machine.core.pc).is_some()
        {
            return Ok(to);
        }
        slot.links[usize::from(machine.core.pc != slot.next)] = to as u32;
        self.jumps.note(from, machine.core.pc, to);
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
        let bytes = memory.padded_bytes(address, C::MAX_LENGTH);
        let mut decoded = C::decode(pc, &bytes);
        let known = self.by_pc.get(&pc).copied();
        if known.is_some_and(|id| self.profiles[id].rewrites >= REWRITES_BEFORE_LOOSENING)
            && memory.offset_of(address, decoded.byte_count.into()).is_some()
            && let Some(loose) = C::loosen(pc, &bytes)
        {
            (decoded.instruction, decoded.byte_count) = loose;
        }
        if let Some(operand) = machine.board.far_operand(pc) {
            decoded.instruction = C::with_operand(decoded.instruction, operand);
        }
        memory.mark_code(offset, decoded.byte_count.into());

        let id = known.unwrap_or_else(|| self.add_dead_slot(decoded.instruction));
        self.by_pc.insert(pc, id);
        self.by_address.insert((address, id));
        self.by_offset.insert((offset, id));
        self.profiles[id].end = offset + usize::from(decoded.byte_count);
        let (next, instruction) = (decoded.next, decoded.instruction);
        let (links, runs) = ([NO_SLOT as u32; 2], self.slots[id].runs);
        self.slots[id] = Slot { is_alive: true, pc, next, links, runs, alarm: 0, instruction };
        Ok(id)
    }

    fn add_dead_slot(&mut self, instruction: C::Instruction) -> SlotId {
        let links = [NO_SLOT as u32; 2];
        self.slots.push(Slot {
            is_alive: false,
            pc: 0,
            next: 0,
            links,
            runs: 0,
            alarm: 0,
            instruction,
        });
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
        let killed: Vec<SlotId> =
            near.filter(|&id| self.slots[id].is_alive && offset < self.profiles[id].end).collect();
        for &id in &killed {
            (self.slots[id].is_alive, self.slots[id].alarm) = (false, 0);
            self.profiles[id].rewrites = self.profiles[id].rewrites.saturating_add(1);
        }
        killed
    }
}

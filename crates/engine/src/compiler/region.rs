//! The shape of a region: hot instructions, joined by the jumps that they have been seen to take.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use asmlab_machine::{Cells, Core, Cpu, Geometry};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Code, SlotId};

/// Compile time grows a little faster than size, and a region is recompiled as a whole.
const MAX_MEMBERS: usize = 1000;

/// The hot slots that can be reached from `root`, hottest first.
pub fn gather<C: Cpu>(
    code: &Code<C>,
    root: SlotId,
    is_hot: impl Fn(SlotId) -> bool,
) -> Vec<SlotId> {
    let mut members = Vec::new();
    let mut seen = FxHashSet::from_iter([root]);
    let mut frontier = BinaryHeap::from([(0, root)]);
    while let Some((_, id)) = frontier.pop().filter(|_| members.len() < MAX_MEMBERS) {
        members.push(id);
        for &next in &code.profiles[id].successors {
            if is_hot(next) && seen.insert(next) {
                frontier.push((code.slots[next].runs, next));
            }
        }
    }
    members
}

pub struct Member<I> {
    pub instruction: I,
    pub pc: u32,
    pub next: u32,
    pub runs: u64,
    pub is_mostly_taken: bool,
    /// The members that have come next, most used first.
    pub successors: Vec<SlotId>,
    /// Its place in reverse postorder. Every loop has a jump that does not go to a later place.
    pub rank: usize,
    /// The one instruction that leads here. With none, a trace starts here.
    pub only_predecessor: Option<SlotId>,
    /// The interpreter can hand over here.
    pub is_entry: bool,
    /// It is reached from outside, so nothing can be assumed of most registers.
    pub is_doorway: bool,
}

/// It holds copies of all that compiling needs, so that another thread can do that.
pub struct Region<C: Cpu> {
    pub registers: Cells,
    pub memory: Geometry,
    pub members: FxHashMap<SlotId, Member<C::Instruction>>,
    pub by_pc: FxHashMap<u32, SlotId>,
    /// By rank.
    pub order: Vec<SlotId>,
}

impl<C: Cpu> Region<C> {
    pub fn new(
        code: &Code<C>,
        core: &Core,
        slots: &[SlotId],
        is_hot: impl Fn(SlotId) -> bool,
    ) -> Region<C> {
        let inside = FxHashSet::from_iter(slots);
        let member = |id: SlotId| {
            let slot = &code.slots[id];
            let [fallen, jumped] = slot.links.map(|link| code.slots[link as SlotId].runs);
            let mut successors = code.profiles[id].successors.clone();
            successors.retain(|next| inside.contains(next));
            successors.sort_by_key(|&next| Reverse(code.slots[next].runs));
            Member {
                instruction: slot.instruction,
                pc: slot.pc,
                next: slot.next,
                runs: slot.runs,
                is_mostly_taken: fallen * 2 < slot.runs && jumped > 0,
                successors,
                rank: 0,
                only_predecessor: None,
                is_entry: false,
                is_doorway: false,
            }
        };
        let mut region = Region {
            registers: core.registers,
            memory: core.bus.memory.geometry().clone(),
            members: slots.iter().map(|&id| (id, member(id))).collect(),
            by_pc: slots.iter().map(|&id| (code.slots[id].pc, id)).collect(),
            order: Vec::new(),
        };
        region.rank(code, slots);
        region.find_heads(code, is_hot);
        region
    }

    /// Searches from where the program first came in, so that loops are cut at their tops.
    fn rank(&mut self, code: &Code<C>, slots: &[SlotId]) {
        let mut starts = slots.to_vec();
        starts.sort_unstable();
        let mut seen = FxHashSet::default();
        for start in starts {
            if !seen.insert(start) {
                continue;
            }
            self.member(start).is_doorway = true;
            let mut path = vec![(start, code.profiles[start].successors.iter())];
            while let Some((id, successors)) = path.last_mut() {
                match successors.find(|next| self.members.contains_key(next) && seen.insert(**next))
                {
                    Some(&next) => path.push((next, code.profiles[next].successors.iter())),
                    None => {
                        self.order.push(*id);
                        path.pop();
                    }
                }
            }
        }
        self.order.reverse();
        for rank in 0..self.order.len() {
            self.member(self.order[rank]).rank = rank;
        }
    }

    fn find_heads(&mut self, code: &Code<C>, is_hot: impl Fn(SlotId) -> bool) {
        let mut joins = FxHashSet::default();
        for (from, profile) in code.profiles.iter().enumerate() {
            let inside = self.members.get(&from).map(|member| member.rank);
            for to in &profile.successors {
                let Some(member) = self.members.get_mut(to) else { continue };
                let Some(rank) = inside else {
                    member.is_doorway |= is_hot(from);
                    continue;
                };
                member.is_entry |= profile.leaves || member.rank <= rank;
                if member.only_predecessor.replace(from).is_some() {
                    joins.insert(*to);
                }
            }
        }
        for (id, member) in &mut self.members {
            member.is_entry |= member.is_doorway || C::repeats(&member.instruction);
            if member.is_entry || joins.contains(id) {
                member.only_predecessor = None;
            }
        }
    }

    fn member(&mut self, id: SlotId) -> &mut Member<C::Instruction> {
        self.members.get_mut(&id).expect("a member of the region")
    }
}

//! The shape of a region: hot instructions, joined by the jumps that they have been seen to take.

use std::collections::BinaryHeap;

use asmlab_machine::Cpu;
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

#[derive(Clone, Copy, Default)]
pub struct Member {
    /// Its place in reverse postorder. Every loop has a jump that does not go to a later place.
    pub rank: usize,
    /// The one instruction that leads here. With none, a trace starts here.
    pub only_predecessor: Option<SlotId>,
    /// The interpreter can hand over here.
    pub is_entry: bool,
    /// It is reached from outside, so nothing can be assumed of most registers.
    pub is_doorway: bool,
}

pub struct Region {
    pub members: FxHashMap<SlotId, Member>,
    pub by_pc: FxHashMap<u32, SlotId>,
    /// By rank.
    pub order: Vec<SlotId>,
}

impl Region {
    pub fn new<C: Cpu>(
        code: &Code<C>,
        slots: &[SlotId],
        is_hot: impl Fn(SlotId) -> bool,
    ) -> Region {
        let mut region = Region {
            members: slots.iter().map(|&id| (id, Member::default())).collect(),
            by_pc: slots.iter().map(|&id| (code.slots[id].pc, id)).collect(),
            order: Vec::new(),
        };
        region.rank(code, slots);
        region.find_heads(code, is_hot);
        region
    }

    /// Searches from where the program first came in, so that loops are cut at their tops.
    fn rank<C: Cpu>(&mut self, code: &Code<C>, slots: &[SlotId]) {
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

    fn find_heads<C: Cpu>(&mut self, code: &Code<C>, is_hot: impl Fn(SlotId) -> bool) {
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
            member.is_entry |= member.is_doorway;
            if member.is_entry || joins.contains(id) {
                member.only_predecessor = None;
            }
        }
    }

    fn member(&mut self, id: SlotId) -> &mut Member {
        self.members.get_mut(&id).expect("a member of the region")
    }
}

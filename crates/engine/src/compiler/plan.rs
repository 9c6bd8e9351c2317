//! What can only be learnt from a whole region: constants, live registers, the longest path.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use asmlab_machine::{Cpu, MAX_CELLS, Nature, Register};
use rustc_hash::FxHashMap;

use super::region::Region;
use super::trace::{Facts, RegisterSet, Trace, set_of};
use super::tracer::trace;
use crate::code::SlotId;

/// How many guest registers are kept in the host's. The rest stay in memory between traces.
const HELD_REGISTERS: usize = 16;

pub struct Plan {
    /// By rank.
    pub heads: Vec<Head>,
    /// The registers that are kept in the host's.
    pub held: Vec<Register>,
    pub written: RegisterSet,
}

pub struct Head {
    pub slot: SlotId,
    pub trace: Trace,
    /// The registers whose incoming values can matter.
    pub live: RegisterSet,
    /// The most steps that can run from here before the budget is tested again.
    pub reserve: u32,
    /// If the interpreter can hand over here, what must then be true.
    pub guards: Option<Facts>,
}

impl Plan {
    /// `assumptions` are the steady registers' values.
    pub fn new<C: Cpu>(region: &Region<C>, assumptions: &Facts) -> Plan {
        let traced = trace_until_facts_settle(region, assumptions);
        let assumed = traced.iter().fold(0, |set, (_, trace, _)| set | trace.assumed);
        let head = |(slot, trace, mut facts): (SlotId, Trace, Facts)| {
            facts.retain(|&(register, _)| assumed & set_of(register) != 0);
            Head {
                slot,
                trace,
                live: 0,
                reserve: 0,
                guards: region.members[&slot].is_entry.then_some(facts),
            }
        };
        let mut heads: Vec<Head> = traced.into_iter().map(head).collect();
        find_live_registers(&mut heads);
        find_reserves(&mut heads);
        let mut written = 0;
        for head in &heads {
            head.trace.body.for_each_leaf(&mut |leaf| written |= leaf.progress.changed_set());
        }
        Plan { held: busiest_registers::<C>(&heads), written, heads }
    }
}

/// Starts by believing every constant that reaches a head, and retraces it when one proves wrong.
fn trace_until_facts_settle<C: Cpu>(
    region: &Region<C>,
    assumptions: &Facts,
) -> Vec<(SlotId, Trace, Facts)> {
    let doorway_facts = |id: &SlotId| region.members[id].is_doorway.then(|| assumptions.clone());
    let mut facts: Vec<Option<Facts>> = region.order.iter().map(doorway_facts).collect();
    let mut traces: Vec<Option<Trace>> = region.order.iter().map(|_| None).collect();
    let mut pending: BTreeSet<usize> =
        (0..facts.len()).filter(|&rank| facts[rank].is_some()).collect();
    while let Some(rank) = pending.pop_first() {
        let known = facts[rank].as_ref().expect("a pending head has been reached");
        let trace = trace(region, region.order[rank], known);
        for (head, arriving) in &trace.outflows {
            let rank = region.members[head].rank;
            let count_before = facts[rank].as_ref().map(Vec::len);
            let known = facts[rank].get_or_insert_with(|| arriving.clone());
            known.retain(|fact| arriving.contains(fact));
            if count_before != Some(known.len()) {
                pending.insert(rank);
            }
        }
        traces[rank] = Some(trace);
    }
    let all = region.order.iter().zip(traces).zip(facts);
    all.filter_map(|((&slot, trace), facts)| Some((slot, trace?, facts?))).collect()
}

/// The interpreter needs every register, so all that a way out has not set are live.
fn find_live_registers(heads: &mut [Head]) {
    let mut live: FxHashMap<SlotId, RegisterSet> =
        heads.iter().map(|head| (head.slot, 0)).collect();
    let mut settled = false;
    while !settled {
        settled = true;
        for head in heads.iter_mut().rev() {
            head.live =
                head.trace.inputs.iter().fold(0, |set, &(register, _)| set | set_of(register));
            head.trace.body.for_each_leaf(&mut |leaf| {
                let wanted = match leaf.head {
                    Some(next) if !leaf.can_leave => live[&next],
                    _ => RegisterSet::MAX,
                };
                head.live |= wanted & !leaf.progress.changed_set();
            });
            settled &= live.insert(head.slot, head.live) == Some(head.live);
        }
    }
}

fn busiest_registers<C: Cpu>(heads: &[Head]) -> Vec<Register> {
    let mut uses = [0; MAX_CELLS];
    for &(register, runs) in heads.iter().flat_map(|head| &head.trace.inputs) {
        uses[register.index()] += runs + 1;
    }
    let mut registers: Vec<Register> = (0..MAX_CELLS as u8).map(Register).collect();
    registers.retain(|&register| {
        uses[register.index()] > 0 && C::cell(register).nature != Nature::Bulky
    });
    registers.sort_by_key(|register| Reverse(uses[register.index()]));
    registers.truncate(HELD_REGISTERS);
    registers
}

fn find_reserves(heads: &mut [Head]) {
    // Going backwards, the head at the end of a back edge is not in the map yet.
    let mut longest: FxHashMap<SlotId, u32> = FxHashMap::default();
    for head in heads.iter_mut().rev() {
        let mut steps = 0;
        head.trace.body.for_each_leaf(&mut |leaf| {
            let onward = leaf.head.and_then(|next| longest.get(&next)).unwrap_or(&0);
            steps = steps.max(leaf.progress.steps + onward);
        });
        longest.insert(head.slot, steps);
        // One more, for an instruction that is left to the interpreter.
        head.reserve = steps + 1;
    }
}

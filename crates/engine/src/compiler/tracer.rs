//! The [`Domain`] that turns meanings into a [`Trace`].

use asmlab_machine::{Assist, Contents, Cpu, Domain, Flow, Nature, Op, Register, Trap, Width};

use super::graph::{Graph, Node, NodeId};
use super::proof::is_surely_ram;
use super::region::Region;
use super::trace::{
    Action, Block, End, Exit, Facts, Place, Progress, RegisterSet, Store, Trace, set_of,
};
use crate::code::SlotId;

/// An instruction that can reach the next in two ways, as in a delay slot, has all that follows
/// traced twice. A run of them must not double for ever.
const MOST_COPIES: usize = 8;

pub fn trace<C: Cpu>(region: &Region<C>, head: SlotId, facts: &Facts) -> Trace {
    let mut tracer = Tracer {
        region,
        head,
        facts,
        graph: Graph::default(),
        inputs: Vec::new(),
        assumed: 0,
        outflows: Vec::new(),
        room: MOST_COPIES * region.members.len(),
        slot: head,
        progress: Progress::default(),
        effects: Effects::default(),
    };
    let body = tracer.block_from(head);
    let Tracer { graph, inputs, assumed, outflows, .. } = tracer;
    Trace { graph, body, inputs, assumed, outflows }
}

struct Tracer<'a, C: Cpu> {
    region: &'a Region<C>,
    head: SlotId,
    facts: &'a Facts,
    graph: Graph,
    inputs: Vec<(Register, u64)>,
    assumed: RegisterSet,
    outflows: Vec<(SlotId, Facts)>,
    /// How many more instructions may be traced.
    room: usize,
    /// The instruction being traced, and what it has done so far.
    slot: SlotId,
    progress: Progress,
    effects: Effects,
}

#[derive(Default)]
struct Effects {
    actions: Vec<Action>,
    stores: Vec<Store>,
    jumps: Vec<Jump>,
    /// The interpreter would have gone further.
    is_refused: bool,
}

#[derive(Clone, Copy)]
struct Jump {
    condition: NodeId,
    target: NodeId,
}

impl<C: Cpu> Tracer<'_, C> {
    fn block_from(&mut self, mut id: SlotId) -> Block {
        let mut actions = Vec::new();
        loop {
            let jumps = match self.instruction(id, &mut actions) {
                Ok(jumps) => jumps,
                Err(exit) => return Block { actions, end: End::Leave(exit) },
            };
            if let [only] = jumps[..]
                && let Some(next) = self.continuation(id, only.target)
            {
                id = next;
                continue;
            }
            let mut rest = self.after(id, &jumps);
            actions.append(&mut rest.actions);
            return Block { actions, end: rest.end };
        }
    }

    /// Traces one instruction. Gives its jumps, of which the first is unconditional, or else the
    /// exit by which to leave it to the interpreter.
    fn instruction(&mut self, id: SlotId, actions: &mut Vec<Action>) -> Result<Vec<Jump>, Exit> {
        let slot = &self.region.members[&id];
        let pc = self.constant(slot.pc);
        let before = self.exit(pc, Place::Before(id));
        (self.slot, self.room) = (id, self.room.saturating_sub(1));
        self.jump(slot.next);
        let outcome = C::execute(self, &slot.instruction);
        self.make_stores();
        let Effects { actions: mut own, jumps, is_refused, .. } = std::mem::take(&mut self.effects);
        if let Err(trap) = outcome {
            let only_traps = own.is_empty()
                && !is_refused
                && jumps.len() == 1
                && self.known(jumps[0].target) == Some(slot.next)
                && self.progress.changed == before.progress.changed;
            let place = if only_traps { Place::of_trap(id, trap) } else { before.place };
            self.progress = before.progress.clone();
            self.expect_return_after(id);
            return Err(Exit { place, ..before });
        }
        // Every register is live at a way out, so there is none unless it is needed.
        if own.iter().any(|action| self.may_fail(action)) {
            actions.push(Action::Begin(before));
        }
        actions.append(&mut own);
        self.progress.steps += 1;
        Ok(jumps)
    }

    fn may_fail(&self, action: &Action) -> bool {
        match *action {
            Action::Load { width, address, .. } => {
                !is_surely_ram(&self.region.memory, &self.graph, width, address)
            }
            Action::Get { .. } | Action::Put { .. } | Action::Assist { .. } => false,
            _ => true,
        }
    }

    fn make_stores(&mut self) {
        let Effects { actions, stores, .. } = &mut self.effects;
        if !stores.is_empty() {
            actions.push(Action::Stores(std::mem::take(stores)));
        }
    }

    /// The interpreter will hand back after `id`, most likely with the steady registers unchanged.
    fn expect_return_after(&mut self, id: SlotId) {
        let mut facts = self.facts_now();
        facts.retain(|&(register, _)| C::cell(register).is_steady());
        for next in &self.region.members[&id].successors {
            if self.region.members[next].is_entry {
                self.outflows.push((*next, facts.clone()));
            }
        }
    }

    fn after(&mut self, id: SlotId, jumps: &[Jump]) -> Block {
        let (last, earlier) = jumps.split_last().expect("an instruction goes somewhere");
        if earlier.is_empty() {
            return self.go(id, last.target);
        }
        let progress = self.progress.clone();
        let taken = Box::new(self.go(id, last.target));
        self.progress = progress;
        let not_taken = Box::new(self.after(id, earlier));
        let mostly_taken = self.region.members[&id].is_mostly_taken;
        let end = End::Branch { condition: last.condition, taken, not_taken, mostly_taken };
        Block { actions: Vec::new(), end }
    }

    fn go(&mut self, from: SlotId, target: NodeId) -> Block {
        if let Some(next) = self.continuation(from, target) {
            return self.block_from(next);
        }
        let exit = self.exit(target, Place::After(from));
        let end = match self.graph.known(target).map(|pc| self.region.by_pc.get(&pc)) {
            None => End::Dispatch { target, cases: self.cases(from), otherwise: exit },
            Some(Some(&head)) if self.region.members[&head].only_predecessor.is_none() => {
                let facts = self.facts_now();
                self.outflows.push((head, facts));
                let rank = |id: SlotId| self.region.members[&id].rank;
                End::Goto { head, is_back_edge: rank(head) <= rank(self.head), exit }
            }
            Some(_) => End::Leave(exit),
        };
        Block { actions: Vec::new(), end }
    }

    fn cases(&mut self, from: SlotId) -> Vec<(u32, Block)> {
        let members = &self.region.members;
        let progress = self.progress.clone();
        let case = |id: &SlotId| {
            let pc = members[id].pc;
            let target = self.constant(pc);
            self.progress = progress.clone();
            (pc, self.go(from, target))
        };
        members[&from].successors.iter().map(case).collect()
    }

    /// The instruction at `target`, if it belongs to this trace.
    fn continuation(&self, from: SlotId, target: NodeId) -> Option<SlotId> {
        let next = *self.region.by_pc.get(&self.graph.known(target)?)?;
        (self.room > 0 && self.region.members[&next].only_predecessor == Some(from)).then_some(next)
    }

    fn exit(&self, pc: NodeId, place: Place) -> Exit {
        Exit { progress: self.progress.clone(), pc, place }
    }

    fn facts_now(&self) -> Facts {
        let changed = self.progress.changed_set();
        let kept =
            self.facts.iter().copied().filter(|&(register, _)| changed & set_of(register) == 0);
        let made = self
            .progress
            .changed
            .iter()
            .filter_map(|&(register, value)| Some((register, self.known(value)?)));
        kept.chain(made).collect()
    }

    /// Refuses a constant address that is neither in RAM nor in its hole.
    fn check_address(&mut self, width: Width, address: NodeId) -> Flow {
        let memory = &self.region.memory;
        let is_in_hole = |at: u32| memory.hole.as_ref().is_some_and(|hole| hole.contains(&at));
        self.effects.is_refused = !self.known(address).is_none_or(is_in_hole)
            && !is_surely_ram(memory, &self.graph, width, address);
        if self.effects.is_refused { Err(Trap::Native) } else { Ok(()) }
    }
}

impl<C: Cpu> Domain for Tracer<'_, C> {
    const LOOPS: bool = true;

    type Value = NodeId;

    fn constant(&mut self, n: u32) -> NodeId {
        self.graph.constant(n)
    }

    fn known(&self, value: NodeId) -> Option<u32> {
        self.graph.known(value)
    }

    fn binary(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        self.graph.binary(op, a, b)
    }

    fn choose(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        self.graph.select(condition, a, b)
    }

    #[inline(never)]
    fn get(&mut self, register: Register) -> NodeId {
        if let Some(&(_, value)) = self.progress.changed.iter().find(|(own, _)| *own == register) {
            return value;
        }
        let cell = C::cell(register);
        if cell.mask == 0 {
            return self.constant(0);
        }
        if cell.nature == Nature::Shared {
            let result = self.graph.loaded(cell.mask);
            self.effects.actions.push(Action::Get { result, register });
            return result;
        }
        if let Some(&(_, n)) = self.facts.iter().find(|(own, _)| *own == register) {
            self.assumed |= set_of(register);
            return self.constant(n);
        }
        self.inputs.push((register, self.region.members[&self.slot].runs));
        self.graph.input(register, cell.mask, self.region.registers[register.index()])
    }

    #[inline(never)]
    fn put(&mut self, register: Register, value: NodeId) {
        // Addresses are proved safe from the cells' masks, so a meaning is not trusted to keep them.
        let value = self.graph.binary_constant(Op::And, value, C::cell(register).mask);
        if C::cell(register).nature == Nature::Shared {
            return self.effects.actions.push(Action::Put { register, value });
        }
        self.progress.changed.retain(|(own, _)| *own != register);
        if self.graph.node(value) != Node::Input(register) {
            self.progress.changed.push((register, value));
        }
    }

    #[inline(never)]
    fn load(&mut self, width: Width, address: NodeId) -> Flow<NodeId> {
        debug_assert!(self.effects.stores.is_empty(), "a meaning must load before it stores");
        self.check_address(width, address)?;
        let result = self.graph.loaded(width.mask());
        self.effects.actions.push(Action::Load { result, width, address });
        Ok(result)
    }

    #[inline(never)]
    fn store(&mut self, width: Width, address: NodeId, value: NodeId) -> Flow {
        self.check_address(width, address)?;
        self.effects.stores.push(Store { width, address, value });
        Ok(())
    }

    #[inline(never)]
    fn jump_if(&mut self, condition: NodeId, target: NodeId) {
        match self.known(condition) {
            Some(0) => return,
            Some(_) => self.effects.jumps.clear(),
            None => {}
        }
        // A branch to the next instruction would otherwise trace all that follows twice.
        if self
            .effects
            .jumps
            .last()
            .is_none_or(|last| last.target != target || self.effects.jumps.len() > 1)
        {
            self.effects.jumps.push(Jump { condition, target });
        }
    }

    #[inline(never)]
    fn trap_if(&mut self, condition: NodeId, trap: Trap) -> Flow {
        match self.known(condition) {
            Some(0) => {}
            Some(_) => return Err(trap),
            None => self.effects.actions.push(Action::LeaveIf(condition)),
        }
        Ok(())
    }

    #[inline(never)]
    fn assist(&mut self, assist: Assist, numbers: [[NodeId; 3]; 2]) -> Flow<[NodeId; 2]> {
        self.make_stores();
        let results = [(); 2].map(|()| self.graph.loaded(u32::MAX));
        self.effects.actions.push(Action::Assist { results, assist, numbers });
        Ok(results)
    }

    fn store_block(
        &mut self,
        width: Width,
        address: NodeId,
        count: NodeId,
        contents: Contents<NodeId>,
    ) -> Flow {
        self.effects.actions.push(Action::StoreBlock { width, address, count, contents });
        Ok(())
    }

    #[inline(never)]
    fn input(&mut self, width: Width, port: NodeId) -> Flow<NodeId> {
        let (result, next) =
            (self.graph.loaded(width.mask()), self.region.members[&self.slot].next);
        self.effects.actions.push(Action::Input { result, width, port, next });
        Ok(result)
    }

    #[inline(never)]
    fn output(&mut self, width: Width, port: NodeId, value: NodeId) -> Flow {
        self.effects.actions.push(Action::Output(Store { width, address: port, value }));
        Ok(())
    }
}

//! From a plan to Cranelift's IR: the function's frame, and its control flow.

mod access;
mod calls;
mod values;

use asmlab_machine::{Cell, Geometry, MAX_CELLS, Register};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Switch, Variable};
use rustc_hash::FxHashMap;

use self::access::Located;
use super::graph::{Graph, NodeId};
use super::native::Frame;
use super::plan::{Head, Plan};
use super::trace::{Action, Block, End, Exit, Progress, RegisterSet, set_of};
use crate::code::SlotId;

/// A computed jump with more targets than this searches them by halves.
const MOST_TARGETS_IN_TURN: usize = 6;

/// Writes the function that [`Native::call`](super::native::Native::call) calls. Its entries are
/// numbered in the order of the plan's heads.
pub fn emit(
    builder: &mut FunctionBuilder,
    plan: &Plan,
    memory: &Geometry,
    cell: fn(Register) -> Cell,
) {
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let &[registers, buffer, frame, entry] = builder.block_params(start) else {
        unreachable!("the signature has four parameters");
    };
    let mut held = [None; MAX_CELLS];
    for register in &plan.held {
        held[register.index()] = Some(builder.declare_var(I32));
    }
    let shared = Shared {
        memory,
        cell,
        registers,
        buffer,
        frame,
        held,
        fuel: builder.declare_var(I64),
        heads: plan.heads.iter().map(|head| (head.slot, (builder.create_block(), head))).collect(),
        epilogue: builder.create_block(),
    };
    shared.prologue(builder, plan, entry);
    for head in &plan.heads {
        builder.switch_to_block(shared.heads[&head.slot].0);
        let graph = &head.trace.graph;
        let values = vec![None; graph.node_count()];
        let mut emitter = Emitter {
            builder,
            shared: &shared,
            graph,
            reserve: head.reserve,
            values,
            emitted: Vec::new(),
            located: Vec::new(),
            wholes: Vec::new(),
            bail: None,
        };
        emitter.block(&head.trace.body);
    }
    shared.epilogue(builder, plan);
    builder.seal_all_blocks();
}

/// What all the traces of a function have in common.
struct Shared<'a> {
    memory: &'a Geometry,
    cell: fn(Register) -> Cell,
    registers: Value,
    buffer: Value,
    frame: Value,
    held: [Option<Variable>; MAX_CELLS],
    /// Steps left, as of the last head.
    fuel: Variable,
    heads: FxHashMap<SlotId, (ir::Block, &'a Head)>,
    /// Takes the place and the program counter.
    epilogue: ir::Block,
}

impl Shared<'_> {
    fn prologue(&self, builder: &mut FunctionBuilder, plan: &Plan, entry: Value) {
        for (register, variable) in self.held_registers(plan) {
            let value = self.load_register(builder, register);
            builder.def_var(variable, value);
        }
        let fuel = builder.ins().load(I64, MemFlagsData::trusted(), self.frame, Frame::FUEL);
        builder.def_var(self.fuel, fuel);

        let entries = plan.heads.iter().filter(|head| head.guards.is_some());
        let blocks: Vec<ir::Block> = entries.map(|head| self.heads[&head.slot].0).collect();
        let (&last, others) = blocks.split_last().expect("a region has an entry");
        let mut switch = Switch::new();
        (0..).zip(others).for_each(|(number, &block)| switch.set_entry(number, block));
        switch.emit(builder, entry, last);
    }

    fn epilogue(&self, builder: &mut FunctionBuilder, plan: &Plan) {
        builder.set_cold_block(self.epilogue);
        builder.switch_to_block(self.epilogue);
        let [place, pc] = [I64, I32].map(|kind| builder.append_block_param(self.epilogue, kind));
        for (register, variable) in self.held_registers(plan) {
            if plan.written & set_of(register) != 0 {
                let value = builder.use_var(variable);
                self.store_register(builder, register, value);
            }
        }
        let fuel = builder.use_var(self.fuel);
        builder.ins().store(MemFlagsData::trusted(), fuel, self.frame, Frame::FUEL);
        builder.ins().store(MemFlagsData::trusted(), pc, self.frame, Frame::PC);
        builder.ins().return_(&[place]);
    }

    fn held_registers(&self, plan: &Plan) -> impl Iterator<Item = (Register, Variable)> {
        plan.held.iter().filter_map(|&register| Some((register, self.held[register.index()]?)))
    }

    /// Masked, since addresses are proved safe from the mask.
    fn load_register(&self, builder: &mut FunctionBuilder, register: Register) -> Value {
        let offset = register.index() as i32 * 4;
        let value = builder.ins().load(I32, MemFlagsData::trusted(), self.registers, offset);
        match (self.cell)(register).mask {
            u32::MAX => value,
            mask => builder.ins().band_imm_u(value, i64::from(mask)),
        }
    }

    fn store_register(&self, builder: &mut FunctionBuilder, register: Register, value: Value) {
        builder.ins().store(
            MemFlagsData::trusted(),
            value,
            self.registers,
            register.index() as i32 * 4,
        );
    }
}

/// Emits one trace. A node is emitted where a path first needs it, so what only an exit needs
/// costs nothing until that exit is taken.
struct Emitter<'a, 'f> {
    builder: &'a mut FunctionBuilder<'f>,
    shared: &'a Shared<'a>,
    graph: &'a Graph,
    reserve: u32,
    /// The nodes that have been emitted on the path to here, by id and in order.
    values: Vec<Option<Value>>,
    emitted: Vec<NodeId>,
    /// The addresses that have been checked on the path to here.
    located: Vec<Located>,
    /// What assists have given, before it was halved. No path meets the halves of another's.
    wholes: Vec<([NodeId; 2], Value)>,
    /// How to give up on the current instruction, and the block that does so once one is needed.
    bail: Option<(&'a Exit, Option<ir::Block>)>,
}

impl<'a> Emitter<'a, '_> {
    fn block(&mut self, block: &'a Block) {
        for action in &block.actions {
            match action {
                Action::Begin(exit) => self.bail = Some((exit, None)),
                Action::LeaveIf(condition) => {
                    let condition = self.condition(*condition);
                    self.bail_if(condition);
                }
                Action::Load { result, width, address } => self.load(*result, *width, *address),
                Action::Stores(stores) => self.stores(stores),
                Action::Input { result, width, port, next } => {
                    self.input(*result, *width, *port, *next);
                }
                Action::Output(store) => self.output(store),
                Action::StoreBlock { width, address, count, contents } => {
                    self.store_block(*width, *address, *count, *contents);
                }
                Action::Get { result, register } => {
                    let value = self.shared.load_register(self.builder, *register);
                    self.define(*result, value);
                }
                Action::Put { register, value } => {
                    let value = self.value(*value);
                    self.shared.store_register(self.builder, *register, value);
                }
                Action::Assist { results, assist, numbers } => {
                    self.assist(*results, *assist, *numbers);
                }
            }
        }
        match &block.end {
            End::Branch { condition, taken, not_taken, mostly_taken } => {
                // Cranelift lays out the first side straight after the branch.
                let (first, second) =
                    if *mostly_taken { (taken, not_taken) } else { (not_taken, taken) };
                let condition = self.test(*condition, *mostly_taken);
                let [yes, no] = self.fork(condition);
                self.side_path(yes, |emitter| emitter.block(first));
                self.side_path(no, |emitter| emitter.block(second));
            }
            End::Dispatch { target, cases, otherwise } => self.dispatch(*target, cases, otherwise),
            End::Goto { head, is_back_edge, exit } => self.goto(*head, *is_back_edge, exit),
            End::Leave(exit) => self.leave(exit),
        }
    }

    fn dispatch(&mut self, target: NodeId, cases: &'a [(u32, Block)], otherwise: &Exit) {
        let target = self.value(target);
        if cases.len() <= MOST_TARGETS_IN_TURN {
            for (pc, body) in cases {
                let is_it = self.builder.ins().icmp_imm_u(IntCC::Equal, target, i64::from(*pc));
                let [yes, no] = self.fork(is_it);
                self.side_path(yes, |emitter| emitter.block(body));
                self.builder.switch_to_block(no);
            }
        } else {
            let mut switch = Switch::new();
            let unknown = self.builder.create_block();
            let blocks: Vec<ir::Block> =
                cases.iter().map(|_| self.builder.create_block()).collect();
            cases
                .iter()
                .zip(&blocks)
                .for_each(|((pc, _), &block)| switch.set_entry((*pc).into(), block));
            switch.emit(self.builder, target, unknown);
            for ((_, body), block) in cases.iter().zip(blocks) {
                self.side_path(block, |emitter| emitter.block(body));
            }
            self.builder.switch_to_block(unknown);
        }
        self.leave(otherwise);
    }

    fn goto(&mut self, head: SlotId, is_back_edge: bool, exit: &Exit) {
        let (block, &Head { live, reserve, .. }) = self.shared.heads[&head];
        let fuel = self.commit(&exit.progress, live);
        if !is_back_edge {
            self.builder.ins().jump(block, &[]);
            return;
        }
        let spent = self.builder.create_block();
        let has_fuel = self.builder.ins().icmp_imm_s(
            IntCC::SignedGreaterThanOrEqual,
            fuel,
            i64::from(reserve),
        );
        self.builder.ins().brif(has_fuel, block, &[], spent, &[]);
        self.builder.seal_block(spent);
        self.builder.switch_to_block(spent);
        self.write_registers(&exit.progress, !live);
        self.jump_to_epilogue(exit);
    }

    fn leave(&mut self, exit: &Exit) {
        self.value(exit.pc);
        self.commit(&exit.progress, RegisterSet::MAX);
        self.jump_to_epilogue(exit);
    }

    fn mark_cold(&mut self) {
        let current = self.builder.current_block().expect("a block is being emitted");
        self.builder.set_cold_block(current);
    }

    fn jump_to_epilogue(&mut self, exit: &Exit) {
        self.mark_cold();
        let place = self.builder.ins().iconst(I64, exit.place.encode() as i64);
        let pc = self.value(exit.pc);
        self.builder.ins().jump(self.shared.epilogue, &[place.into(), pc.into()]);
    }

    /// Writes those of the changed registers that are `wanted`, and returns the fuel that is left.
    fn commit(&mut self, progress: &Progress, wanted: RegisterSet) -> Value {
        // An incoming value must be read before its register is overwritten.
        let needed =
            progress.changed.iter().fold(0, |set, &(_, node)| set | self.graph.inputs(node));
        for &(register, _) in &progress.changed {
            if needed & set_of(register) != 0 {
                self.value(self.graph.input_of(register));
            }
        }
        self.write_registers(progress, wanted);
        let fuel = self.builder.use_var(self.shared.fuel);
        let fuel = self.builder.ins().iadd_imm_s(fuel, -i64::from(progress.steps));
        self.builder.def_var(self.shared.fuel, fuel);
        fuel
    }

    fn write_registers(&mut self, progress: &Progress, wanted: RegisterSet) {
        for &(register, node) in &progress.changed {
            if wanted & set_of(register) != 0 {
                let value = self.value(node);
                match self.shared.held[register.index()] {
                    Some(variable) => self.builder.def_var(variable, value),
                    None => self.shared.store_register(self.builder, register, value),
                }
            }
        }
    }

    /// Leaves the current instruction to the interpreter unless `condition` is zero.
    fn bail_if(&mut self, condition: Value) {
        let (exit, emitted) = self.bail.expect("an instruction has begun");
        let bail = emitted.unwrap_or_else(|| self.builder.create_block());
        let onward = self.builder.create_block();
        self.builder.ins().brif(condition, bail, &[], onward, &[]);
        self.builder.seal_block(onward);
        if emitted.is_none() {
            self.side_path(bail, |emitter| emitter.leave(exit));
            self.bail = Some((exit, Some(bail)));
        }
        self.builder.switch_to_block(onward);
    }

    /// Branches to one of two new blocks: the first unless `condition` is zero.
    fn fork(&mut self, condition: Value) -> [ir::Block; 2] {
        let blocks = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(condition, blocks[0], &[], blocks[1], &[]);
        blocks.iter().for_each(|&block| self.builder.seal_block(block));
        blocks
    }

    /// Emits one way on from a fork, and then forgets what it computed.
    fn side_path(&mut self, block: ir::Block, emit: impl FnOnce(&mut Self)) {
        let (emitted, located, bail) = (self.emitted.len(), self.located.len(), self.bail);
        self.builder.switch_to_block(block);
        emit(self);
        for node in self.emitted.drain(emitted..) {
            self.values[node.0] = None;
        }
        self.located.truncate(located);
        self.bail = bail;
    }
}

//! Emitting calls to plain Rust: assists, blocks, ports and the quiet uses of devices.

use asmlab_machine::{Assist, Contents, Width};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};

use super::Emitter;
use crate::compiler::graph::NodeId;
use crate::compiler::native::{self, Frame};
use crate::compiler::trace::Store;

impl Emitter<'_, '_> {
    pub(super) fn assist(
        &mut self,
        results: [NodeId; 2],
        assist: Assist,
        numbers: [[NodeId; 3]; 2],
    ) {
        let [a, b] = numbers.map(|[low, high, top]| [self.joined([low, high]), self.value(top)]);
        let assist = self.builder.ins().iconst(I64, assist as usize as i64);
        let low = self.call(
            native::assist as *const (),
            &[self.shared.registers, a[0], a[1], b[0], b[1], assist],
        );
        let high = self.builder.ins().ushr_imm_u(low, 32);
        for (result, half) in results.into_iter().zip([low, high]) {
            let half = self.builder.ins().ireduce(I32, half);
            self.define(result, half);
        }
        self.wholes.push((results, low));
    }

    fn joined(&mut self, halves: [NodeId; 2]) -> Value {
        if let Some(&(_, whole)) = self.wholes.iter().find(|(own, _)| *own == halves) {
            return whole;
        }
        let [low, high] = halves.map(|half| {
            let half = self.value(half);
            self.builder.ins().uextend(I64, half)
        });
        let high = self.builder.ins().ishl_imm_u(high, 32);
        self.builder.ins().bor(high, low)
    }

    pub(super) fn read_device(&mut self, width: Width, address: NodeId) -> Value {
        let arguments = [self.bus(), self.number(width.bytes()), self.value(address)];
        let answer = self.call(native::read_quietly as *const (), &arguments);
        self.bail_if_refused(answer);
        self.builder.ins().ireduce(I32, answer)
    }

    pub(super) fn write_device(&mut self, store: &Store) {
        let (address, value) = (self.value(store.address), self.value(store.value));
        let arguments = [self.bus(), self.number(store.width.bytes()), address, value];
        let answer = self.call(native::write_quietly as *const (), &arguments);
        self.bail_if_refused(answer);
    }

    pub(super) fn input(&mut self, result: NodeId, width: Width, port: NodeId, next: u32) {
        let next = self.number(next);
        let answer = self.use_port(native::input as *const (), width, port, next);
        let value = self.builder.ins().ireduce(I32, answer);
        self.define(result, value);
    }

    pub(super) fn output(&mut self, store: &Store) {
        let value = self.value(store.value);
        self.use_port(native::output as *const (), store.width, store.address, value);
    }

    fn use_port(&mut self, function: *const (), width: Width, port: NodeId, word: Value) -> Value {
        let (before, _) = self.bail.expect("an instruction has begun");
        let (flags, frame) = (MemFlagsData::trusted(), self.shared.frame);
        let first_fuel = self.builder.ins().load(I64, flags, frame, Frame::FUEL);
        let fuel = self.builder.use_var(self.shared.fuel);
        let steps_to_head = self.builder.ins().isub(first_fuel, fuel);
        let steps = self.builder.ins().iadd_imm_s(steps_to_head, i64::from(before.progress.steps));
        let arguments = [self.bus(), self.number(width.bytes()), self.value(port), word, steps];
        let answer = self.call(function, &arguments);
        self.bail_if_refused(answer);
        answer
    }

    pub(super) fn store_block(
        &mut self,
        width: Width,
        address: NodeId,
        count: NodeId,
        contents: Contents<NodeId>,
    ) {
        // One step is counted with the rest of the trace.
        let (count, one) = (self.value(count), self.number(1));
        let steps = self.builder.ins().umax(count, one);
        let steps = self.builder.ins().uextend(I64, steps);
        let fuel = self.builder.use_var(self.shared.fuel);
        let fuel = self.builder.ins().isub(fuel, steps);
        let fuel = self.builder.ins().iadd_imm_s(fuel, 1);
        let is_spent =
            self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, i64::from(self.reserve));
        self.bail_if(is_spent);

        let (function, source) = match contents {
            Contents::AllOf(value) => (native::fill as *const (), value),
            Contents::FromLast(address) => (native::copy_from_last as *const (), address),
            Contents::From(address) => (native::copy as *const (), address),
        };
        let (bytes, address) = (self.number(width.bytes()), self.value(address));
        let arguments = [self.bus(), bytes, address, count, self.value(source)];
        let answer = self.call(function, &arguments);
        self.bail_if_refused(answer);
        self.builder.def_var(self.shared.fuel, fuel);
    }

    fn bail_if_refused(&mut self, answer: Value) {
        let is_refused = self.builder.ins().icmp_imm_s(IntCC::Equal, answer, native::REFUSED);
        self.bail_if(is_refused);
    }

    fn bus(&mut self) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), self.shared.frame, Frame::BUS)
    }

    fn number(&mut self, n: u32) -> Value {
        self.builder.ins().iconst(I32, i64::from(n))
    }

    /// Each of these functions returns 64 bits.
    fn call(&mut self, function: *const (), arguments: &[Value]) -> Value {
        let func = &self.builder.func;
        let mut signature = Signature::new(func.signature.call_conv);
        let kinds = arguments.iter().map(|&argument| func.dfg.value_type(argument));
        signature.params.extend(kinds.map(AbiParam::new));
        signature.returns.push(AbiParam::new(I64));
        let signature = self.builder.import_signature(signature);
        let function = self.builder.ins().iconst(I64, function as i64);
        let call = self.builder.ins().call_indirect(signature, function, arguments);
        self.builder.inst_results(call)[0]
    }
}

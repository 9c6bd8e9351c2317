//! Emitting the graph's nodes.

use asmlab_machine::Op;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Type, Value};

use super::Emitter;
use crate::compiler::graph::{Node, NodeId};

impl Emitter<'_, '_> {
    pub(super) fn value(&mut self, id: NodeId) -> Value {
        // Not recursive: a long run of arithmetic makes a deep graph.
        let mut pending = vec![id];
        while let Some(&next) = pending.last() {
            let operands = match self.graph.node(next) {
                Node::Binary(_, a, b) => [a, b, b],
                Node::Select(condition, a, b) => [condition, a, b],
                _ => [next; 3],
            };
            let is_missing =
                |&operand: &NodeId| operand != next && self.values[operand.0].is_none();
            if self.values[next.0].is_some() {
                pending.pop();
            } else if let Some(operand) = operands.into_iter().find(is_missing) {
                pending.push(operand);
            } else {
                let value = self.compute(next);
                self.define(next, value);
            }
        }
        self.values[id.0].expect("it has just been emitted")
    }

    pub(super) fn define(&mut self, id: NodeId, value: Value) {
        self.values[id.0] = Some(value);
        self.emitted.push(id);
    }

    fn compute(&mut self, id: NodeId) -> Value {
        match self.graph.node(id) {
            Node::Constant(n) => self.builder.ins().iconst(I32, i64::from(n)),
            Node::Input(register) => match self.shared.held[register.index()] {
                Some(variable) => self.builder.use_var(variable),
                None => self.shared.load_register(self.builder, register),
            },
            Node::Loaded(_) => unreachable!("a load is emitted before its result is used"),
            Node::Select(condition, a, b) => {
                let (condition, a, b) = (self.condition(condition), self.value(a), self.value(b));
                self.builder.ins().select(condition, a, b)
            }
            Node::Binary(op, a, b) => self.binary(id, op, a, b),
        }
    }

    fn binary(&mut self, id: NodeId, op: Op, a: NodeId, b: NodeId) -> Value {
        if let Some((x, bits)) = self.graph.as_sign_extension(id) {
            let low = self.low_bits(x, bits);
            return self.builder.ins().sextend(I32, low);
        }
        let (a, b) = (self.value(a), self.value(b));
        match op {
            Op::Add => self.builder.ins().iadd(a, b),
            Op::Sub => self.builder.ins().isub(a, b),
            Op::Mul => self.builder.ins().imul(a, b),
            Op::MulHigh => self.builder.ins().umulhi(a, b),
            Op::MulHighSigned => self.builder.ins().smulhi(a, b),
            Op::And => self.builder.ins().band(a, b),
            Op::Or => self.builder.ins().bor(a, b),
            Op::Xor => self.builder.ins().bxor(a, b),
            Op::Shl => self.builder.ins().ishl(a, b),
            Op::Shr => self.builder.ins().ushr(a, b),
            Op::ShrSigned => self.builder.ins().sshr(a, b),
            Op::Div | Op::DivSigned | Op::Rem | Op::RemSigned => self.divide(op, a, b),
            Op::Equal | Op::NotEqual | Op::Less | Op::LessSigned => {
                let condition = self.condition(id);
                self.builder.ins().uextend(I32, condition)
            }
        }
    }

    /// The host must never see a divisor of zero, nor a quotient that overflows.
    fn divide(&mut self, op: Op, a: Value, b: Value) -> Value {
        let one = self.builder.ins().iconst(I32, 1);
        let divisor = self.builder.ins().umax(b, one);
        match op {
            Op::Div => return self.builder.ins().udiv(a, divisor),
            Op::Rem => return self.builder.ins().urem(a, divisor),
            _ => {}
        }
        let is_minus_one = self.builder.ins().icmp_imm_s(IntCC::Equal, divisor, -1);
        let divisor = self.builder.ins().select(is_minus_one, one, divisor);
        if op == Op::RemSigned {
            return self.builder.ins().srem(a, divisor);
        }
        let negated = self.builder.ins().ineg(a);
        let dividend = self.builder.ins().select(is_minus_one, negated, a);
        self.builder.ins().sdiv(dividend, divisor)
    }

    pub(super) fn condition(&mut self, id: NodeId) -> Value {
        self.test(id, true)
    }

    /// One comparison that holds when the node's truth is `wanted`.
    pub(super) fn test(&mut self, id: NodeId, wanted: bool) -> Value {
        let sense = |holds: IntCC| if wanted { holds } else { holds.complement() };
        let (holds, a, b) = match self.graph.node(id) {
            Node::Binary(Op::Equal, a, b) if self.graph.known(b) == Some(0) => {
                return self.test(a, !wanted);
            }
            Node::Binary(Op::Xor, a, b)
                if self.graph.known(b) == Some(1) && self.graph.bits(a) == 1 =>
            {
                return self.test(a, !wanted);
            }
            Node::Binary(Op::Equal, a, b) => (IntCC::Equal, a, b),
            Node::Binary(Op::NotEqual, a, b) => (IntCC::NotEqual, a, b),
            Node::Binary(Op::Less, a, b) => (IntCC::UnsignedLessThan, a, b),
            Node::Binary(Op::LessSigned, a, b) => (IntCC::SignedLessThan, a, b),
            _ => {
                let value = self.value(id);
                return self.builder.ins().icmp_imm_u(sense(IntCC::NotEqual), value, 0);
            }
        };
        let (a, b) = self.narrowed(a, b).unwrap_or_else(|| (self.value(a), self.value(b)));
        self.builder.ins().icmp(sense(holds), a, b)
    }

    /// Two values sign-extended from the same width compare as their low bits do.
    fn narrowed(&mut self, a: NodeId, b: NodeId) -> Option<(Value, Value)> {
        let graph = self.graph;
        let (_, bits) = graph.as_sign_extension(a).or(graph.as_sign_extension(b))?;
        let source = |id: NodeId| match graph.known(id) {
            Some(n) => matches!(n as i32 >> (bits - 1), 0 | -1).then_some(id),
            None => graph.as_sign_extension(id).filter(|&(_, own)| own == bits).map(|(x, _)| x),
        };
        let (a, b) = (source(a)?, source(b)?);
        Some((self.low_bits(a, bits), self.low_bits(b, bits)))
    }

    fn low_bits(&mut self, id: NodeId, bits: u32) -> Value {
        let value = self.value(id);
        self.builder.ins().ireduce(Type::int(bits as u16).expect("8 or 16 bits"), value)
    }
}

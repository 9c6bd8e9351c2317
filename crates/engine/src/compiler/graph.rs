//! The compiler's values: nodes of a graph, simplified as they are made.
//!
//! Each node knows which of its bits can be set. That removes masks, and proves addresses to be
//! inside guest memory.

use asmlab_machine::{Domain, Op, Operand, Register};
use rustc_hash::FxHashMap;

use super::trace::{RegisterSet, set_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub usize);

impl<D: Domain<Value = NodeId>> Operand<D> for NodeId {
    fn value(self, _domain: &mut D) -> NodeId {
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u32),
    /// A register as it was at the head of the trace.
    Input(Register),
    /// The result of a load or a call. The number only keeps them apart.
    Loaded(usize),
    Binary(Op, NodeId, NodeId),
    Select(NodeId, NodeId, NodeId),
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    bits: u32,
    /// Its value if the registers were as they are while compiling. Only a hint.
    guess: u32,
    inputs: RegisterSet,
}

#[derive(Default)]
pub struct Graph {
    entries: Vec<Entry>,
    ids: FxHashMap<Node, NodeId>,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.entries[id.0].node
    }

    /// The bits that can be set, and so also an upper bound.
    pub fn bits(&self, id: NodeId) -> u32 {
        self.entries[id.0].bits
    }

    pub fn guess(&self, id: NodeId) -> u32 {
        self.entries[id.0].guess
    }

    /// The registers whose incoming values the node is made from.
    pub fn inputs(&self, id: NodeId) -> RegisterSet {
        self.entries[id.0].inputs
    }

    /// The node for a register's incoming value, which must have been made.
    pub fn input_of(&self, register: Register) -> NodeId {
        self.ids[&Node::Input(register)]
    }

    pub fn known(&self, id: NodeId) -> Option<u32> {
        match self.node(id) {
            Node::Constant(n) => Some(n),
            _ => None,
        }
    }

    /// `x` and `n`, if the node is `x op n` for a constant `n`.
    pub fn with_constant(&self, op: Op, id: NodeId) -> Option<(NodeId, u32)> {
        match self.node(id) {
            Node::Binary(own, x, n) if own == op => Some((x, self.known(n)?)),
            _ => None,
        }
    }

    /// `x` and a bit count, if the node is that many low bits of `x`, sign-extended.
    pub fn as_sign_extension(&self, id: NodeId) -> Option<(NodeId, u32)> {
        let (at_top, right) = self.with_constant(Op::ShrSigned, id)?;
        let (x, left) = self.with_constant(Op::Shl, at_top)?;
        (left == right && matches!(left, 16 | 24)).then(|| (x, 32 - left))
    }

    pub fn constant(&mut self, n: u32) -> NodeId {
        self.intern(Node::Constant(n), n, n)
    }

    pub fn input(&mut self, register: Register, bits: u32, guess: u32) -> NodeId {
        self.intern(Node::Input(register), bits, guess)
    }

    pub fn loaded(&mut self, bits: u32) -> NodeId {
        self.intern(Node::Loaded(self.entries.len()), bits, 0)
    }

    pub fn select(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        match self.known(condition) {
            Some(0) => b,
            Some(_) => a,
            None if a == b => a,
            None => {
                let guess = self.guess(if self.guess(condition) != 0 { a } else { b });
                self.intern(Node::Select(condition, a, b), self.bits(a) | self.bits(b), guess)
            }
        }
    }

    pub fn binary(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        let simpler = match (self.known(a), self.known(b)) {
            (Some(a), Some(b)) => Some(self.constant(op.apply(a, b))),
            (Some(_), None) if commutes(op) => Some(self.binary(op, b, a)),
            (None, Some(n)) => self.simplify_with_constant(op, a, n),
            _ if a == b => self.simplify_with_itself(op, a),
            _ if op == Op::Or => self.simplify_less_or_equal(a, b),
            _ => None,
        };
        simpler.unwrap_or_else(|| match self.possible_bits(op, a, b) {
            0 => self.constant(0),
            bits => {
                self.intern(Node::Binary(op, a, b), bits, op.apply(self.guess(a), self.guess(b)))
            }
        })
    }

    pub fn binary_constant(&mut self, op: Op, a: NodeId, n: u32) -> NodeId {
        let n = self.constant(n);
        self.binary(op, a, n)
    }

    fn simplify_with_itself(&mut self, op: Op, x: NodeId) -> Option<NodeId> {
        match op {
            Op::And | Op::Or => Some(x),
            Op::Sub | Op::Xor | Op::NotEqual | Op::Less | Op::LessSigned => Some(self.constant(0)),
            Op::Equal => Some(self.constant(1)),
            _ => None,
        }
    }

    fn simplify_less_or_equal(&mut self, less: NodeId, equal: NodeId) -> Option<NodeId> {
        let Node::Binary(Op::Less, a, b) = self.node(less) else { return None };
        (self.node(equal) == Node::Binary(Op::Equal, a, b)).then(|| {
            let greater = self.binary(Op::Less, b, a);
            self.binary_constant(Op::Equal, greater, 0)
        })
    }

    fn simplify_with_constant(&mut self, op: Op, x: NodeId, n: u32) -> Option<NodeId> {
        let bits = self.bits(x);
        match op {
            Op::Add | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::ShrSigned if n == 0 => Some(x),
            Op::Shl | Op::Shr | Op::ShrSigned if n >= 32 => {
                Some(self.binary_constant(op, x, n % 32))
            }
            Op::Sub => Some(self.binary_constant(Op::Add, x, n.wrapping_neg())),
            Op::Add => {
                let (inner, m) = self.with_constant(Op::Add, x)?;
                Some(self.binary_constant(Op::Add, inner, m.wrapping_add(n)))
            }
            Op::And => self.simplify_mask(x, n),
            Op::ShrSigned if bits >> 31 == 0 => Some(self.binary_constant(Op::Shr, x, n)),
            Op::Shr => {
                if let Some(part) = self.only_part_within(x, u32::MAX << n) {
                    return Some(self.binary_constant(Op::Shr, part, n));
                }
                let (inner, left) = self.with_constant(Op::Shl, x)?;
                (left == n).then(|| self.binary_constant(Op::And, inner, u32::MAX >> n))
            }
            Op::Equal | Op::NotEqual if n & !bits != 0 => {
                Some(self.constant((op == Op::NotEqual).into()))
            }
            Op::NotEqual if n == 0 && bits == 1 => Some(x),
            Op::Less if n == 0 || bits < n => Some(self.constant((n != 0).into())),
            _ => None,
        }
    }

    fn simplify_mask(&mut self, x: NodeId, mask: u32) -> Option<NodeId> {
        if self.bits(x) & !mask == 0 {
            return Some(x);
        }
        if let Some((inner, other)) = self.with_constant(Op::And, x) {
            return Some(self.binary_constant(Op::And, inner, mask & other));
        }
        if self.with_constant(Op::Or, x).is_some_and(|(_, ones)| mask & !ones == 0) {
            return Some(self.constant(mask));
        }
        if let Some(part) = self.only_part_within(x, mask) {
            return Some(self.binary_constant(Op::And, part, mask));
        }
        if let Some((whole, count)) = self.with_constant(Op::Shr, x)
            && let Some(part) = self.only_part_within(whole, mask << count)
        {
            let shifted = self.binary_constant(Op::Shr, part, count);
            return Some(self.binary_constant(Op::And, shifted, mask));
        }
        // Carries only go up, so a chain of small steps of a 16-bit pointer needs one mask.
        let (masked, step) = self.with_constant(Op::Add, x)?;
        let (inner, other) = self.with_constant(Op::And, masked)?;
        (ones_up_to(mask) & !other == 0).then(|| {
            let sum = self.binary_constant(Op::Add, inner, step);
            self.binary_constant(Op::And, sum, mask)
        })
    }

    /// One side of an `Or`, if the other has no bit within `mask`.
    fn only_part_within(&self, x: NodeId, mask: u32) -> Option<NodeId> {
        match self.node(x) {
            Node::Binary(Op::Or, a, b) if self.bits(a) & mask == 0 => Some(b),
            Node::Binary(Op::Or, a, b) if self.bits(b) & mask == 0 => Some(a),
            _ => None,
        }
    }

    fn possible_bits(&self, op: Op, a: NodeId, b: NodeId) -> u32 {
        let (count, a, b) = (self.known(b), self.bits(a), self.bits(b));
        let from_lowest = |bits: u32| bits | bits.wrapping_neg();
        match (op, count) {
            (Op::And, _) => a & b,
            (Op::Or | Op::Xor, _) => a | b,
            (Op::Add, _) => ones_up_to(a.saturating_add(b)) & from_lowest(a | b),
            (Op::Mul, _) => ones_up_to(a.saturating_mul(b)),
            (Op::Shl | Op::Shr | Op::ShrSigned, Some(count)) => op.apply(a, count),
            (Op::Shr | Op::Div | Op::Rem, _) => ones_up_to(a),
            (Op::Equal | Op::NotEqual | Op::Less | Op::LessSigned, _) => 1,
            _ => u32::MAX,
        }
    }

    fn intern(&mut self, node: Node, bits: u32, guess: u32) -> NodeId {
        let inputs = match node {
            Node::Constant(_) | Node::Loaded(_) => 0,
            Node::Input(register) => set_of(register),
            Node::Binary(_, a, b) => self.inputs(a) | self.inputs(b),
            Node::Select(condition, a, b) => {
                self.inputs(condition) | self.inputs(a) | self.inputs(b)
            }
        };
        *self.ids.entry(node).or_insert_with(|| {
            self.entries.push(Entry { node, bits, guess, inputs });
            NodeId(self.entries.len() - 1)
        })
    }
}

fn commutes(op: Op) -> bool {
    use Op::{Add, And, Equal, Mul, MulHigh, MulHighSigned, NotEqual, Or, Xor};
    matches!(op, Add | Mul | MulHigh | MulHighSigned | And | Or | Xor | Equal | NotEqual)
}

/// The highest bit of `n`, and all below it.
fn ones_up_to(n: u32) -> u32 {
    u32::MAX.checked_shr(n.leading_zeros()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A node's guess is computed from its simplified form, so it checks the simplifying.
    #[test]
    fn simplifying_keeps_values_and_their_bits() {
        use Op::*;
        let ops = [
            Add,
            Add,
            Sub,
            Mul,
            MulHigh,
            MulHighSigned,
            Div,
            DivSigned,
            Rem,
            RemSigned,
            And,
            And,
            And,
            Or,
            Or,
            Xor,
            Shl,
            Shr,
            ShrSigned,
            Equal,
            NotEqual,
            Less,
            LessSigned,
        ];
        let numbers =
            [0, 1, 2, 4, 8, 16, 24, 31, 32, 40, 0xff, 0xff00, 0xffff, 0x8000_0000, !1, !0];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut graph = Graph::default();
            let mut values = Vec::new();
            for (index, bits) in [1, 0xff, 0xffff, !0].into_iter().enumerate() {
                let value = random.u32(..) & bits;
                values.push((graph.input(Register(index as u8), bits, value), value));
            }
            for _ in 0..16 {
                let n = random.choice(numbers).unwrap();
                let mut a = values[random.usize(values.len() - 3..values.len())];
                let mut b = if random.u8(..3) > 0 {
                    (graph.constant(n), n)
                } else {
                    *random.choice(&values).unwrap()
                };
                if random.u8(..8) == 0 {
                    (a, b) = (b, a);
                }
                let op = random.choice(ops).unwrap();
                let (node, value) = (graph.binary(op, a.0, b.0), op.apply(a.1, b.1));
                assert_eq!(graph.guess(node), value, "{op:?} of {a:x?} and {b:x?}");
                assert_eq!(value & !graph.bits(node), 0, "bits of {op:?} of {a:x?} and {b:x?}");
                values.push((node, value));
            }
        }
    }
}

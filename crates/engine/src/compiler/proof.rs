//! Proving from its possible bits that an address is in RAM.

use asmlab_machine::{Geometry, Op, Width};

use super::graph::{Graph, NodeId};

/// A constant address has been checked when it was traced.
pub fn is_surely_ram(memory: &Geometry, graph: &Graph, width: Width, address: NodeId) -> bool {
    graph.known(address).is_some() || proof(memory, graph, width, address).is_some()
}

/// If every address that the node could be is in one window: an index, and its base in the buffer.
pub fn proof(
    memory: &Geometry,
    graph: &Graph,
    width: Width,
    address: NodeId,
) -> Option<(NodeId, usize)> {
    let (index, base) = graph.with_constant(Op::Add, address).unwrap_or((address, 0));
    let reach = (u64::from(graph.bits(index)) << memory.unit_shift) + u64::from(width.bytes());
    let offset = memory.data_offset(base, usize::try_from(reach).ok()?)?;
    (!memory.is_misaligned(width, graph.bits(address))).then_some((index, offset))
}

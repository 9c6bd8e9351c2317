//! Proving from its possible bits that an address is in RAM.

use asmlab_machine::{Geometry, Op, Width};

use super::graph::{Graph, NodeId};

pub fn is_surely_ram(memory: &Geometry, graph: &Graph, width: Width, address: NodeId) -> bool {
    fixed_offset(memory, graph, width, address).is_some()
        || proof(memory, graph, width, address).is_some()
}

/// Its place in the buffer, if the address is a constant in RAM.
pub fn fixed_offset(
    memory: &Geometry,
    graph: &Graph,
    width: Width,
    address: NodeId,
) -> Option<usize> {
    let address = graph.known(address).filter(|&address| !memory.is_misaligned(width, address))?;
    memory.data_offset(address, width.bytes() as usize)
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

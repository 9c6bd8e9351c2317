//! A trace is the tree of instructions that can only be reached through one head. It is what
//! their meanings do when the values are nodes of a graph.

use asmlab_machine::{Assist, Contents, Register, Trap, Width};

use super::graph::{Graph, NodeId};
use crate::code::SlotId;

/// One bit for each register.
pub type RegisterSet = u128;

pub fn set_of(register: Register) -> RegisterSet {
    1 << register.index()
}

/// The registers that are known to hold constants.
pub type Facts = Vec<(Register, u32)>;

pub struct Trace {
    pub graph: Graph,
    pub body: Block,
    /// The registers whose incoming values are used, each with how often.
    pub inputs: Vec<(Register, u64)>,
    /// The registers whose facts were relied on.
    pub assumed: RegisterSet,
    /// What is known on reaching each head that can come next.
    pub outflows: Vec<(SlotId, Facts)>,
}

pub struct Block {
    pub actions: Vec<Action>,
    pub end: End,
}

pub enum Action {
    /// Starts an instruction that may not be able to go ahead. The code then leaves by this exit,
    /// and the interpreter runs the instruction instead.
    Begin(Exit),
    LeaveIf(NodeId),
    Load {
        result: NodeId,
        width: Width,
        address: NodeId,
    },
    /// All are checked before any is made.
    Stores(Vec<Store>),
    Input {
        result: NodeId,
        width: Width,
        port: NodeId,
        /// The program counter after the instruction.
        next: u32,
    },
    Output(Store),
    StoreBlock {
        width: Width,
        address: NodeId,
        count: NodeId,
        contents: Contents<NodeId>,
    },
    /// Of a shared cell.
    Get {
        result: NodeId,
        register: Register,
    },
    Put {
        register: Register,
        value: NodeId,
    },
    Assist {
        results: [NodeId; 2],
        assist: Assist,
        numbers: [[NodeId; 3]; 2],
    },
}

pub struct Store {
    pub width: Width,
    pub address: NodeId,
    pub value: NodeId,
}

pub enum End {
    Branch {
        condition: NodeId,
        taken: Box<Block>,
        not_taken: Box<Block>,
        mostly_taken: bool,
    },
    /// A computed jump. The cases are the targets seen so far, most used first.
    Dispatch {
        target: NodeId,
        cases: Vec<(u32, Block)>,
        otherwise: Exit,
    },
    /// `exit` says what has changed, and is taken if the steps run out on a back edge.
    Goto {
        head: SlotId,
        is_back_edge: bool,
        exit: Exit,
    },
    Leave(Exit),
}

/// The way back to the interpreter from one point.
#[derive(Clone)]
pub struct Exit {
    pub progress: Progress,
    pub pc: NodeId,
    pub place: Place,
}

/// What has happened since the head.
#[derive(Clone, Default)]
pub struct Progress {
    pub changed: Vec<(Register, NodeId)>,
    pub steps: u32,
}

impl Progress {
    pub fn changed_set(&self) -> RegisterSet {
        self.changed.iter().fold(0, |set, &(register, _)| set | set_of(register))
    }
}

/// Where compiled code stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Before(SlotId),
    After(SlotId),
    /// Before an instruction whose meaning only traps, for this service or else to be finished.
    Trap(SlotId, Option<u32>),
}

impl Place {
    /// If that is all that a meaning does, the interpreter need not find it out again.
    pub fn of_trap(id: SlotId, trap: Trap) -> Place {
        match trap {
            Trap::Native => Place::Trap(id, None),
            Trap::Service(number) => Place::Trap(id, Some(number)),
            _ => Place::Before(id),
        }
    }

    pub fn encode(self) -> u64 {
        let (kind, id, number) = match self {
            Place::Before(id) => (0, id, 0),
            Place::After(id) => (1, id, 0),
            Place::Trap(id, None) => (2, id, 0),
            Place::Trap(id, Some(number)) => (3, id, number),
        };
        u64::from(number) << 32 | (id as u64) << 2 | kind
    }

    #[inline(always)]
    pub fn decode(code: u64) -> Place {
        let id = (code as u32 >> 2) as SlotId;
        match (code & 2 != 0, code & 1 != 0) {
            (true, is_service) => Place::Trap(id, is_service.then_some((code >> 32) as u32)),
            (false, true) => Place::After(id),
            (false, false) => Place::Before(id),
        }
    }
}

/// A way out of a trace: to the interpreter, or on to a head.
pub struct Leaf<'a> {
    pub progress: &'a Progress,
    pub can_leave: bool,
    pub head: Option<SlotId>,
}

impl Block {
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(Leaf<'a>)) {
        let leaving =
            |exit: &'a Exit| Leaf { progress: &exit.progress, can_leave: true, head: None };
        for action in &self.actions {
            if let Action::Begin(exit) = action {
                visit(leaving(exit));
            }
        }
        match &self.end {
            End::Branch { taken, not_taken, .. } => {
                taken.for_each_leaf(visit);
                not_taken.for_each_leaf(visit);
            }
            End::Dispatch { cases, otherwise, .. } => {
                cases.iter().for_each(|(_, block)| block.for_each_leaf(visit));
                visit(leaving(otherwise));
            }
            End::Goto { head, is_back_edge, exit } => {
                visit(Leaf {
                    progress: &exit.progress,
                    can_leave: *is_back_edge,
                    head: Some(*head),
                });
            }
            End::Leave(exit) => visit(leaving(exit)),
        }
    }
}

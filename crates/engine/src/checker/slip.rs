//! What the checks find, before it is put into words.

use asmlab_machine::Register;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slip {
    /// The step count just before the instruction that showed it.
    pub step: u64,
    pub pc: u32,
    pub kind: SlipKind,
}

/// An `entry` is the program counter of a routine, and a set of `registers` has a bit for each cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlipKind {
    /// `bits` are those that the register still lacks.
    UnsetRegister {
        register: Register,
        bits: u32,
        usage: Usage,
    },
    UnsetMemory {
        address: u32,
        read_at: u32,
        usage: Usage,
    },
    /// By its place in [`Unset::bases`](asmlab_machine::Unset::bases).
    UnsetBase(usize),
    Clobbered {
        entry: u32,
        registers: u128,
    },
    /// They were saved, and each was restored to the other.
    Swapped {
        entry: u32,
        registers: u128,
    },
    ClobberedByHandler {
        entry: u32,
        registers: u128,
    },
    /// So many addresses were left on the stack or, if negative, taken off it.
    Unbalanced {
        entry: u32,
        surplus: i32,
        lost_way: bool,
    },
    /// The link register was last set by the call at `call`, which has already returned.
    StaleLink {
        call: u32,
        entry: Option<u32>,
    },
    WrongReturn {
        entry: u32,
        called_from: u32,
        to: u32,
    },
    /// `stretch` is where the data around `address` starts.
    RanData {
        address: u32,
        stretch: u32,
    },
    WroteCode {
        address: u32,
    },
    /// With the innermost routine, and how many calls are under way.
    Overflow {
        address: u32,
        entry: Option<u32>,
        depth: usize,
    },
    NoEndOfInterrupt {
        entry: u32,
    },
}

/// What a value was needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Choice,
    Address,
    /// By a service or a device.
    Argument,
}

impl Slip {
    /// Whether it would only be the same report again.
    pub(super) fn is_like(&self, other: &Slip) -> bool {
        use SlipKind::*;
        self.pc == other.pc
            && match (self.kind, other.kind) {
                (UnsetMemory { read_at: own, .. }, UnsetMemory { read_at, .. }) => own == read_at,
                (WroteCode { .. }, WroteCode { .. })
                | (Unbalanced { .. }, Unbalanced { .. })
                | (WrongReturn { .. }, WrongReturn { .. }) => true,
                (own, other) => own == other,
            }
    }
}

//! How a routine returns, found by reading it. NASM has no word for a far routine, and no
//! assembler has one for an interrupt handler.

use std::collections::{BTreeSet, VecDeque};

use asmlab_machine::{Cpu, Decoded, Memory};

use crate::X86;
use crate::instruction::Operation;

const MOST_INSTRUCTIONS_READ: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Return {
    Near,
    Far,
    Interrupt,
}

/// The return that is fewest instructions from `entry`.
pub fn first_return(memory: &Memory, entry: u32) -> Option<Return> {
    returns_from(memory, entry, |_| true).next().map(|(_, kind)| kind)
}

/// Each return that `entry` leads to without entering a call, nearest first.
pub fn returns_from(
    memory: &Memory,
    entry: u32,
    is_code: impl Fn(u32) -> bool,
) -> impl Iterator<Item = (u32, Return)> {
    let (mut pending, mut seen) = (VecDeque::from([entry]), BTreeSet::new());
    std::iter::from_fn(move || {
        while let Some(pc) = pending.pop_front().filter(|_| seen.len() < MOST_INSTRUCTIONS_READ) {
            if !is_code(pc) || !seen.insert(pc) {
                continue;
            }
            let bytes = memory.padded_bytes(X86::address_of(pc), X86::MAX_LENGTH);
            let Decoded { instruction, next, .. } = X86::decode(pc, &bytes);
            match instruction.operation {
                Operation::Return => return Some((pc, Return::Near)),
                Operation::ReturnFar => return Some((pc, Return::Far)),
                // A handler that chains to the old one ends with a far jump.
                Operation::InterruptReturn | Operation::JumpFarIndirect => {
                    return Some((pc, Return::Interrupt));
                }
                Operation::Jump => pending.push_back(instruction.immediate),
                Operation::JumpIf(_) | Operation::JumpIfCountZero | Operation::Loop(_) => {
                    pending.extend([next, instruction.immediate]);
                }
                Operation::JumpIndirect | Operation::Invalid => {}
                _ => pending.push_back(next),
            }
        }
        None
    })
}

//! The routines and handlers that are under way, as running has shown them.

use asmlab_machine::Transfer;

/// Code that jumps out of its routines never returns from them, so the oldest are forgotten.
const MOST_FRAMES: usize = 1 << 16;
/// How many frames a return may pass over, to reach the one that it belongs to.
const LONGEST_UNWINDING: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The program counter of the call, or of what was interrupted.
    pub from: u32,
    pub returns_to: u32,
    /// The step count just before the call.
    pub called_at: u64,
    /// It was entered by an interrupt or an exception, and not by an instruction.
    pub is_handler: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls {
    /// The innermost comes last.
    frames: Vec<Frame>,
    forgotten: usize,
}

impl Calls {
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub fn depth(&self) -> usize {
        self.forgotten + self.frames.len()
    }

    pub fn enter(&mut self, frame: Frame) {
        if self.frames.len() == MOST_FRAMES {
            self.forgotten += self.frames.drain(..MOST_FRAMES / 2).count();
        }
        self.frames.push(frame);
    }

    /// For an instruction at `from` that has run, and gone on to `to` rather than to `next`.
    pub(crate) fn follow(&mut self, transfer: Transfer, [from, next, to]: [u32; 3], steps: u64) {
        if transfer == Transfer::Call {
            return self.enter(Frame { from, returns_to: next, called_at: steps, is_handler: false });
        }
        let mut nearest = self.frames.iter().rev().take(LONGEST_UNWINDING);
        let count = nearest.position(|frame| frame.returns_to == to).map_or(1, |index| index + 1);
        self.forgotten -= usize::from(self.frames.is_empty() && self.forgotten > 0);
        self.frames.truncate(self.frames.len().saturating_sub(count));
    }
}

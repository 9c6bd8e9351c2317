//! The routines and handlers that are under way, as running has shown them.

use asmlab_machine::Transfer;

use crate::checker::OnEntry;

/// Code that jumps out of its routines never returns from them, so the oldest are forgotten.
const MOST_FRAMES: usize = 1 << 14;
/// How many frames a return may pass over, to reach the one that it belongs to.
const LONGEST_UNWINDING: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The program counter of the call, or of what was interrupted.
    pub from: u32,
    /// Where that went.
    pub entry: u32,
    pub returns_to: u32,
    /// The step count just before the call.
    pub called_at: u64,
    /// It was entered by an interrupt or an exception, and not by an instruction.
    pub is_handler: bool,
    pub(crate) on_entry: OnEntry,
}

impl Frame {
    #[inline(always)]
    pub(crate) fn call(from: u32, entry: u32, returns_to: u32, called_at: u64) -> Frame {
        Frame {
            from,
            entry,
            returns_to,
            called_at,
            is_handler: false,
            on_entry: OnEntry::default(),
        }
    }

    pub(crate) fn handler(from: u32, entry: u32, called_at: u64) -> Frame {
        Frame { is_handler: true, ..Frame::call(from, entry, from, called_at) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls {
    /// The innermost comes last.
    pub(crate) frames: Vec<Frame>,
    forgotten: usize,
    /// A call or a return, and its program counter, while its delay slot is still to run.
    pub(crate) delayed: Option<(Transfer, u32)>,
}

impl Calls {
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.forgotten + self.frames.len()
    }

    #[inline(always)]
    pub(crate) fn enter(&mut self, frame: Frame) {
        if self.frames.len() == MOST_FRAMES {
            self.forgotten += self.frames.drain(..MOST_FRAMES / 2).count();
        }
        self.frames.push(frame);
    }

    /// How many frames a return to `to` leaves, if it is the way back from any.
    #[inline(always)]
    pub(crate) fn unwinding(&self, to: u32) -> Option<usize> {
        let mut nearest = self.frames.iter().rev().take(LONGEST_UNWINDING);
        nearest.position(|frame| frame.returns_to == to).map(|index| index + 1)
    }

    #[inline(always)]
    pub(crate) fn leave(&mut self, count: usize) {
        match self.frames.len().checked_sub(count) {
            Some(left) => self.frames.truncate(left),
            None => self.forgotten = self.forgotten.saturating_sub(count),
        }
    }
}

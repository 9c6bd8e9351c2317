//! A queue of the places that the mouse has been.

use std::collections::VecDeque;

use asmlab_machine::Device;

/// The place is a pixel of the screen's picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    pub x: u32,
    pub y: u32,
    pub left: bool,
    pub right: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Mouse {
    /// Set by a board that has a mouse.
    pub is_present: bool,
    /// Set by that board once its program has asked for the mouse.
    pub is_wanted: bool,
    queue: VecDeque<Pointer>,
}

impl Device for Mouse {}

impl Pointer {
    /// The left button is bit 0, and the right bit 1.
    pub fn buttons(self) -> u32 {
        u32::from(self.left) | u32::from(self.right) << 1
    }
}

impl Mouse {
    pub fn point(&mut self, pointer: Pointer) {
        self.queue.push_back(pointer);
    }

    pub fn peek(&self) -> Option<Pointer> {
        self.queue.front().copied()
    }

    pub fn take(&mut self) -> Option<Pointer> {
        self.queue.pop_front()
    }
}

//! A queue of what has been typed, with Enter as a line feed.

use std::collections::VecDeque;

use asmlab_machine::{Device, Stop};

use crate::Stroke;

/// Where keys come from once the queue is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Supply {
    /// A person, who may type at any time. A poll finds nothing, and the program goes on.
    #[default]
    Live,
    /// A script, which may type more later. A poll finds nothing, and nobody is watching.
    Script,
    /// A pipe. Even a poll waits for it, so that the run does not depend on the pipe's timing.
    OnDemand,
    /// Nowhere: the input has ended.
    Ended,
}

#[derive(Clone, Debug, Default)]
pub struct Keyboard {
    pub supply: Supply,
    /// Set by a board whose programs usually read whole lines, while one does not.
    pub wants_single_keys: bool,
    /// Set by a board that can tell which keys are held. Any other is given only text.
    pub has_key_moves: bool,
    /// Set by such a board while its program is following them.
    pub wants_key_moves: bool,
    queue: VecDeque<Stroke>,
    after_carriage_return: bool,
    empty_polls: u64,
}

impl Device for Keyboard {}

impl Keyboard {
    /// Any of CR, LF and CR LF is one press of Enter.
    pub fn type_text(&mut self, text: &[u8]) {
        for &byte in text {
            if !(byte == b'\n' && self.after_carriage_return) {
                self.queue.push_back(Stroke::Text(if byte == b'\r' { b'\n' } else { byte }));
            }
            self.after_carriage_return = byte == b'\r';
        }
    }

    pub fn strike(&mut self, stroke: Stroke) {
        match stroke {
            Stroke::Text(byte) => self.type_text(&[byte]),
            _ if self.has_key_moves => self.queue.push_back(stroke),
            Stroke::Press(key) | Stroke::Down(key) => self.type_text(key.character().as_slice()),
            Stroke::Up(_) => {}
        }
    }

    pub fn peek_stroke(&self) -> Option<Stroke> {
        self.queue.front().copied()
    }

    pub fn take_stroke(&mut self) -> Option<Stroke> {
        self.queue.pop_front()
    }

    /// The next byte, if text comes next.
    pub fn peek(&self) -> Option<u8> {
        match self.peek_stroke()? {
            Stroke::Text(byte) => Some(byte),
            _ => None,
        }
    }

    /// The program asks whether a key is ready. The key stays in the queue.
    pub fn poll(&mut self) -> Result<Option<u8>, Stop> {
        if self.queue.is_empty() {
            if self.supply == Supply::OnDemand {
                return Err(Stop::Waiting);
            }
            self.empty_polls += 1;
        }
        Ok(self.peek())
    }

    pub fn take(&mut self) -> Result<u8, Stop> {
        let byte = self.peek().ok_or(Stop::Waiting)?;
        self.queue.pop_front();
        Ok(byte)
    }

    pub fn has_line(&self) -> bool {
        self.queue.contains(&Stroke::Text(b'\n'))
    }

    /// A whole line, with its line feed. The last line of the input need not have one.
    pub fn take_line(&mut self) -> Result<Vec<u8>, Stop> {
        let length = match self.queue.iter().position(|&stroke| stroke == Stroke::Text(b'\n')) {
            Some(end) => end + 1,
            None if self.supply == Supply::Ended && !self.queue.is_empty() => self.queue.len(),
            None => return Err(Stop::Waiting),
        };
        (0..length).map(|_| self.take()).collect()
    }

    /// The program has looked for a key in some place of the board's, and found none.
    pub fn note_empty_poll(&mut self) {
        self.empty_polls += 1;
    }

    /// Grows when a poll finds no key, though not for each lap of a loop that is skipped. It tells
    /// a program that waits from one that works.
    pub fn empty_polls(&self) -> u64 {
        self.empty_polls
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_is_one_enter() {
        let mut keyboard = Keyboard::default();
        keyboard.type_text(b"a\r");
        keyboard.type_text(b"\nb\rc\n\n");
        for line in ["a\n", "b\n", "c\n", "\n"] {
            assert_eq!(keyboard.take_line(), Ok(line.into()));
        }
        assert_eq!(keyboard.take(), Err(Stop::Waiting));
    }

    #[test]
    fn an_unfinished_line_is_given_only_once_input_has_ended() {
        let mut keyboard = Keyboard::default();
        keyboard.type_text(b"12");
        assert_eq!(keyboard.take_line(), Err(Stop::Waiting));
        keyboard.supply = Supply::Ended;
        assert_eq!(keyboard.take_line(), Ok(b"12".into()));
    }

    #[test]
    fn a_poll_waits_for_a_pipe_but_not_for_a_person() {
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.poll(), Ok(None));
        keyboard.supply = Supply::OnDemand;
        assert_eq!(keyboard.poll(), Err(Stop::Waiting));
        assert_eq!(keyboard.empty_polls(), 1);
    }
}

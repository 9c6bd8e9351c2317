//! A queue of typed bytes, with Enter as a line feed. Key releases are not modelled.

use std::collections::VecDeque;

use asmlab_machine::{Device, Stop};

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
    queue: VecDeque<u8>,
    after_carriage_return: bool,
    empty_polls: u64,
}

impl Device for Keyboard {}

impl Keyboard {
    /// Any of CR, LF and CR LF is one press of Enter.
    pub fn type_text(&mut self, text: &[u8]) {
        for &byte in text {
            if !(byte == b'\n' && self.after_carriage_return) {
                self.queue.push_back(if byte == b'\r' { b'\n' } else { byte });
            }
            self.after_carriage_return = byte == b'\r';
        }
    }

    pub fn peek(&self) -> Option<u8> {
        self.queue.front().copied()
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
        self.queue.pop_front().ok_or(Stop::Waiting)
    }

    pub fn has_line(&self) -> bool {
        self.queue.contains(&b'\n')
    }

    /// A whole line, with its line feed. The last line of the input need not have one.
    pub fn take_line(&mut self) -> Result<Vec<u8>, Stop> {
        let length = match self.queue.iter().position(|&byte| byte == b'\n') {
            Some(end) => end + 1,
            None if self.supply == Supply::Ended && !self.queue.is_empty() => self.queue.len(),
            None => return Err(Stop::Waiting),
        };
        Ok(self.queue.drain(..length).collect())
    }

    /// How many polls have found no key. It tells a program that waits from one that works.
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

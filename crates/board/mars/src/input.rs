//! The console's input, which arrives a line at a time.

use std::collections::VecDeque;

use asmlab_devices::Keyboard;
use asmlab_machine::{Core, Stop};

#[derive(Clone, Default)]
pub(crate) struct Input {
    /// What is left of a line that has been partly read.
    unread: VecDeque<u8>,
}

impl Input {
    /// The rest of the line, with its line feed.
    pub fn line(&mut self, core: &mut Core) -> Result<Vec<u8>, Stop> {
        self.at_most(usize::MAX, core)
    }

    /// The start of the line. The rest stays for the next read.
    pub fn at_most(&mut self, count: usize, core: &mut Core) -> Result<Vec<u8>, Stop> {
        if self.unread.is_empty() {
            self.unread = core.bus.devices.get_mut::<Keyboard>().take_line()?.into();
        }
        Ok(self.unread.drain(..count.min(self.unread.len())).collect())
    }
}

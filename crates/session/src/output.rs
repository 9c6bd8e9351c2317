//! What the program has printed. It is kept beside the machine and not in it, so that snapshots
//! need only say how much there was.

use asmlab_devices::Console;

use crate::{Keep, Session};

/// How much that has been taken is kept for going back, at least.
const KEPT_BYTES: usize = 1 << 20;

/// Places count bytes from the start of the run.
#[derive(Default)]
pub(crate) struct Output {
    start: u64,
    bytes: Vec<u8>,
    taken: u64,
}

impl Output {
    fn between(&self, from: u64, to: u64) -> &[u8] {
        let index = |place: u64| (place.saturating_sub(self.start) as usize).min(self.bytes.len());
        &self.bytes[index(from.min(to))..index(to)]
    }

    fn put(&mut self, place: u64, fresh: &[u8]) {
        if !(self.start..=self.start + self.bytes.len() as u64).contains(&place) {
            (self.start, self.bytes) = (place, Vec::new());
        }
        // In the past, it prints again what is already here.
        let index = (place - self.start) as usize;
        let again = fresh.len().min(self.bytes.len() - index);
        self.bytes[index..][..again].copy_from_slice(&fresh[..again]);
        self.bytes.extend(&fresh[again..]);
    }
}

impl Session {
    /// How many bytes have been printed by now. It goes down on going back.
    pub fn printed(&self) -> u64 {
        self.machine.core.bus.devices.get::<Console>().count()
    }

    /// What has been printed and not yet taken. [`Program::decode`](crate::Program::decode) makes it
    /// text.
    pub fn output(&self) -> &[u8] {
        self.output.between(self.output.taken, self.printed())
    }

    /// All that has been printed by now, or the last megabyte or so, whether taken or not.
    pub fn console(&self) -> &[u8] {
        self.output.between(0, self.printed())
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        let fresh = self.output().to_vec();
        let kept = if self.history.keep == Keep::Snapshots { KEPT_BYTES } else { 0 };
        self.output.taken = self.printed();
        let old = self.console().len();
        if old > 2 * kept {
            self.output.start += self.output.bytes.drain(..old - kept).count() as u64;
        }
        fresh
    }

    /// What has been written to standard error since the last call. Until the first, that is part
    /// of the console.
    pub fn take_errors(&mut self) -> Vec<u8> {
        let console = self.machine.core.bus.devices.get_mut::<Console>();
        console.errors.replace(Vec::new()).unwrap_or_default()
    }

    pub(crate) fn gather_output(&mut self) {
        let console = self.machine.core.bus.devices.get_mut::<Console>();
        if !console.output().is_empty() {
            let fresh = console.take_output();
            self.output.put(console.count() - fresh.len() as u64, &fresh);
        }
    }

    /// What is printed again after going back is new again.
    pub(crate) fn rewind_output(&mut self) {
        self.output.taken = self.output.taken.min(self.printed());
    }
}

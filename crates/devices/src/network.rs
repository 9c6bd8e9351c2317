//! One cable to another machine, carrying named datagrams and a stream of serial bytes.

mod packet;

use std::collections::VecDeque;
use std::sync::Arc;

use asmlab_machine::{Clock, Device};

pub use self::packet::{LONGEST_DATAGRAM, NetworkName, Packet};

/// A real adapter drops a datagram that nobody is ready for. Keeping some makes games reliable.
const MOST_WAITING_DATAGRAMS: usize = 64;
const MOST_WAITING_BYTES: usize = 4096;
/// Whoever carries packets away looks far more often than this many are sent.
const MOST_KEPT_SENT: usize = 2048;

/// Which end of the cable a machine is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// It gets a name that both claim at once.
    First,
    Second,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub micros: u64,
    pub packet: Arc<Packet>,
}

#[derive(Clone, Default)]
pub struct Network {
    /// Whether the board has anything in front of it.
    pub is_present: bool,
    /// Until the program first uses it, the board has nothing to do.
    pub is_used: bool,
    /// Whether a packet could get the program out of a loop, as its board last found.
    pub is_awaited: bool,
    /// `None` with no other machine.
    pub end: Option<End>,
    /// Those that have arrived and not been taken, oldest first.
    pub datagrams: VecDeque<Packet>,
    pub serial_bytes: VecDeque<u8>,
    pub received_count: u64,
    /// Only datagrams to these arrive.
    names: Vec<NetworkName>,
    /// Each with the answer, if it has come, to whether the name is free.
    claims: Vec<(NetworkName, Option<bool>)>,
    sent: VecDeque<Sent>,
    sent_count: u64,
}

impl Device for Network {}

impl Network {
    /// A machine hears its own datagrams too.
    pub fn send(&mut self, packet: Packet, clock: Clock) {
        if matches!(packet, Packet::Datagram { .. }) {
            self.receive(packet.clone(), clock);
        }
        if self.sent.len() == MOST_KEPT_SENT {
            self.sent.pop_front();
        }
        self.sent.push_back(Sent { micros: clock.micros(), packet: Arc::new(packet) });
        self.sent_count += 1;
    }

    pub fn sent_count(&self) -> u64 {
        self.sent_count
    }

    /// All but the first `count` that were sent.
    pub fn sent_after(&self, count: u64) -> impl Iterator<Item = &Sent> {
        let fresh = self.sent_count.saturating_sub(count).min(self.sent.len() as u64);
        self.sent.range(self.sent.len() - fresh as usize..)
    }

    /// Claims are answered here, so a machine that is paused still keeps its names.
    pub fn receive(&mut self, packet: Packet, clock: Clock) {
        self.received_count += 1;
        match packet {
            Packet::Datagram { to, ref data, .. } => {
                let is_ours = to.map_or(self.is_used, |name| self.names.contains(&name));
                if is_ours && data.len() <= LONGEST_DATAGRAM {
                    if self.datagrams.len() == MOST_WAITING_DATAGRAMS {
                        self.datagrams.pop_front();
                    }
                    self.datagrams.push_back(packet);
                }
            }
            Packet::Serial(bytes) => {
                self.serial_bytes.extend(bytes);
                let excess = self.serial_bytes.len().saturating_sub(MOST_WAITING_BYTES);
                self.serial_bytes.drain(..excess);
            }
            Packet::Claim(name) => {
                let is_ahead = |&(own, answer): &(NetworkName, Option<bool>)| {
                    own == name && answer.unwrap_or(self.end == Some(End::First))
                };
                let is_free = !self.names.contains(&name) && !self.claims.iter().any(is_ahead);
                self.send(Packet::Answer { name, is_free }, clock);
            }
            Packet::Answer { name, is_free } => {
                let claims = self.claims.iter_mut().filter(|(own, _)| *own == name);
                claims.for_each(|(_, answer)| *answer = Some(is_free));
            }
        }
    }

    /// Asks the other machine, if there is one, whether it has a name.
    pub fn claim(&mut self, name: NetworkName, clock: Clock) {
        self.claims.push((name, None));
        if self.end.is_some() {
            self.send(Packet::Claim(name), clock);
        }
    }

    /// Whether a name that has been claimed is free. `None` until that is known.
    pub fn answer(&self, name: NetworkName) -> Option<bool> {
        let answer = self.claims.iter().find(|(own, _)| *own == name).and_then(|claim| claim.1);
        answer.or(self.end.is_none().then_some(true))
    }

    pub fn names(&self) -> &[NetworkName] {
        &self.names
    }

    pub fn add_name(&mut self, name: NetworkName) {
        self.remove_name(name);
        self.names.push(name);
    }

    /// Gives up the name, any claim to it, and whatever was sent to it.
    pub fn remove_name(&mut self, name: NetworkName) {
        self.names.retain(|own| *own != name);
        self.claims.retain(|(own, _)| *own != name);
        self.datagrams
            .retain(|packet| !matches!(packet, Packet::Datagram { to, .. } if *to == Some(name)));
    }
}

//! A second machine, on the same clock as the first.
//!
//! The trial always works on one machine, and the other waits here. They take turns of a
//! millisecond, and packets cross between turns, so a run is the same every time.

use std::collections::VecDeque;
use std::mem::{replace, swap};

use asmlab_session::{End, Field, Outbox, Sent, Session, State};

use super::{Budget, Trial};
use crate::marks::Failure;

const TURN_MICROS: u64 = 1000;
/// A program that can do nothing until a packet comes is given this long for one.
const PATIENCE_MICROS: u64 = 5_000_000;
/// Of the packets that a script can look back on, and of those on their way.
const MOST_PACKETS: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Link {
    /// From the machine that the trial is working on.
    pub line: Line,
    /// Otherwise only the interrupt handlers of the machine that follows run.
    pub runs_both: bool,
    partner: Option<Box<Partner>>,
    is_on_second: bool,
    is_following: bool,
    /// The number of the one under way.
    turn: u64,
}

/// What one machine sends.
#[derive(Default)]
pub(crate) struct Line {
    /// How many more packets are lost.
    pub drops: u64,
    pub delay_micros: u64,
    /// The latest of the program's own.
    pub log: VecDeque<Sent>,
    outbox: Outbox,
    /// Each with the time at which it arrives, in that order.
    on_the_way: VecDeque<Sent>,
    /// The shared time at which the machine's own clock read zero.
    origin: u64,
}

/// The parts of a trial that each machine has for itself.
struct Partner {
    session: Session,
    line: Line,
    set_registers: Vec<Field>,
    has_started: bool,
    budget: Budget,
    overslept_micros: u64,
}

impl Link {
    pub fn is_on_second(&self) -> bool {
        self.is_on_second
    }
}

impl Line {
    fn gather(&mut self, session: &Session, has_listener: bool) {
        for Sent { micros, packet } in self.outbox.collect(session) {
            let mut arrives_at = self.origin + micros;
            // The machines' own talk about names always gets through.
            if packet.data().is_some() {
                if self.log.len() == MOST_PACKETS {
                    self.log.pop_front();
                }
                self.log.push_back(Sent { micros: arrives_at, packet: packet.clone() });
                if self.drops > 0 {
                    self.drops -= 1;
                    continue;
                }
                arrives_at += self.delay_micros;
            }
            if has_listener && self.on_the_way.len() < MOST_PACKETS {
                let place = self.on_the_way.partition_point(|other| other.micros <= arrives_at);
                self.on_the_way.insert(place, Sent { micros: arrives_at, packet });
            }
        }
    }

    fn deliver(&mut self, session: &mut Session, origin: u64) {
        while let Some(next) = self.on_the_way.front()
            && next.micros <= origin + session.micros()
        {
            session.receive(&next.packet);
            self.on_the_way.pop_front();
        }
    }
}

impl Trial {
    pub fn connect(&mut self, arguments: Option<Vec<String>>) -> Result<(), String> {
        let mut session = self.session.twin(arguments)?;
        self.session.plug(Some(End::First));
        session.plug(Some(End::Second));
        self.link.partner = Some(Box::new(Partner {
            session,
            line: Line { origin: self.shared_time(), ..Line::default() },
            set_registers: Vec::new(),
            has_started: false,
            budget: self.budget,
            overslept_micros: 0,
        }));
        Ok(())
    }

    /// A routine that ran on either machine has run.
    pub fn disconnect(&mut self) {
        if let Some(partner) = self.link.partner.take() {
            self.session.share_watches(&partner.session);
        }
    }

    pub fn change_machines(&mut self) {
        let partner = self.link.partner.as_mut().expect("there are two");
        swap(&mut self.session, &mut partner.session);
        swap(&mut self.link.line, &mut partner.line);
        swap(&mut self.set_registers, &mut partner.set_registers);
        swap(&mut self.has_started, &mut partner.has_started);
        swap(&mut self.budget, &mut partner.budget);
        swap(&mut self.overslept_micros, &mut partner.overslept_micros);
        self.link.is_on_second ^= true;
        self.story.is_of_second = self.link.is_on_second;
    }

    fn shared_time(&self) -> u64 {
        self.link.line.origin + self.session.micros()
    }

    /// As much of this time as can pass before packets must cross.
    pub(super) fn within_turn(&self, micros: u64) -> u64 {
        let left = || TURN_MICROS - self.shared_time() % TURN_MICROS;
        if self.session.is_linked() { micros.min(left()) } else { micros }
    }

    /// The same for a slice's steps and uses, any one of which may sleep.
    pub(super) fn slice_within_turn(&self, steps: u64, uses: u64) -> (u64, u64) {
        if !self.session.is_linked() {
            return (steps, uses);
        }
        (steps.min(self.session.steps_in(self.within_turn(TURN_MICROS)).max(1)), 1)
    }

    /// For after each slice. Gives the other machine its turn, if that has come.
    pub(super) fn take_turns(&mut self) -> Result<(), Failure> {
        self.gather_packets();
        if self.link.partner.is_none() || self.link.is_following {
            return Ok(());
        }
        let turn = self.shared_time() / TURN_MICROS;
        if replace(&mut self.link.turn, turn) == turn { Ok(()) } else { self.lead(|_| Ok(())) }
    }

    /// For the end of a run: neither machine is left behind, or in the middle of a handler.
    pub fn end_run_of_both(&mut self) -> Result<(), Failure> {
        let result = self.lead(|follower| {
            follower.has_started = true;
            let state = follower.session.finish_handler();
            follower.checked(state).map(drop)
        });
        self.link.runs_both = false;
        result
    }

    /// Brings the other machine up to this one's time, and then does `more` to it.
    fn lead(&mut self, more: fn(&mut Trial) -> Result<(), Failure>) -> Result<(), Failure> {
        if self.link.partner.is_none() {
            return Ok(());
        }
        let now = self.shared_time();
        self.change_machines();
        self.link.is_following = true;
        let result = self.follow_to(now).and_then(|()| more(self));
        self.link.is_following = false;
        self.change_machines();
        result
    }

    fn follow_to(&mut self, time: u64) -> Result<(), Failure> {
        self.overslept_micros = 0;
        self.exchange();
        while let Some(left @ 1..) = time.checked_sub(self.shared_time()) {
            let turn = self.within_turn(left);
            if matches!(self.session.run(0), State::Exited(_)) {
                self.link.line.origin += left;
            } else if !self.link.runs_both || !self.follow_for(turn)? {
                self.idle(self.within_turn(time.saturating_sub(self.shared_time())))?;
            }
            self.exchange();
        }
        Ok(())
    }

    /// Returns whether the program had something to do.
    fn follow_for(&mut self, micros: u64) -> Result<bool, Failure> {
        let (end, steps) = (self.session.micros() + micros, self.session.steps_in(micros));
        self.forgive(steps);
        while let Some(left @ 1..) = end.checked_sub(self.session.micros()) {
            self.check_budget()?;
            match self.slice(self.session.steps_in(left).max(1), 1)? {
                State::Paused => {}
                state => return Ok(matches!(state, State::Exited(_))),
            }
        }
        Ok(true)
    }

    pub fn gather_packets(&mut self) {
        self.link.line.gather(&self.session, self.link.partner.is_some());
    }

    /// Twice, so that a claim to a name has its answer.
    fn exchange(&mut self) {
        self.gather_packets();
        let Link { line, partner, .. } = &mut self.link;
        let Some(other) = partner else { return };
        for _ in 0..2 {
            line.deliver(&mut other.session, other.line.origin);
            other.line.gather(&other.session, true);
            other.line.deliver(&mut self.session, line.origin);
            line.gather(&self.session, true);
        }
    }

    /// For a program that has come to a stand. Returns whether a packet came for it.
    pub(super) fn wait_for_packet(&mut self) -> Result<bool, Failure> {
        let (before, end) = (self.session.packets_received(), self.shared_time() + PATIENCE_MICROS);
        while self.session.is_linked() && self.session.awaits_packet() && self.shared_time() < end {
            self.idle(self.within_turn(TURN_MICROS))?;
            if self.session.packets_received() != before {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

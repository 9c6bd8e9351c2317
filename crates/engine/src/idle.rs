//! Skipping idle loops. Once a [`Lap`] comes back to the same state, the laps that would follow it
//! are only counted. Nothing but the host's time can tell, so it may be tried at any moment.

use asmlab_machine::{Core, Lap};

/// Searches are this far apart at first, in steps that were really run, and then twice as far.
const FIRST_GAP: u64 = 1 << 14;
const WIDEST_GAP: u64 = 1 << 22;
const SHORTEST_SEARCH: u64 = 128;
/// A search may be longer by one part in this of the gap before it.
const SHARE_OF_GAP: u64 = 1 << 12;
/// With less than this before the next interrupt, there is nothing to gain.
const LEAST_ROOM: u64 = 128;
/// A step that is watched costs as much as this many that are not.
const COST_OF_WATCHING: u64 = 16;
const MOST_CREDIT: u64 = 1 << 14;
const MOST_LOOPS: usize = 16;

pub struct Idle {
    /// The engine stops at each of these, so that it is skipped again soon after an interrupt.
    loops: Vec<Loop>,
    attempt: Option<Attempt>,
    gap: u64,
    next_search: u64,
    pub skipped: u64,
    /// The length of the lap that has just been skipped, and how many times.
    last_skip: Option<(u64, u64)>,
}

struct Loop {
    pc: u32,
    length: u64,
    /// What skipping has saved, less what watching has cost. At zero the loop is forgotten.
    credit: u64,
}

struct Attempt {
    lap: Lap,
    started_at: u64,
    give_up_at: u64,
    /// The first step at which the board may act, or the run must end.
    limit: u64,
}

impl Idle {
    pub fn new() -> Idle {
        Idle {
            loops: Vec::new(),
            attempt: None,
            gap: FIRST_GAP,
            next_search: FIRST_GAP,
            skipped: 0,
            last_skip: None,
        }
    }

    #[inline]
    pub fn is_loop(&self, pc: u32) -> bool {
        self.loops.iter().any(|known| known.pc == pc)
    }

    /// Whether the engine is going a step at a time, to see if a lap comes round.
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.attempt.is_some()
    }

    pub fn take_skip(&mut self) -> Option<(u64, u64)> {
        self.last_skip.take()
    }

    /// Skips what it can before `limit`, and returns the step count at which to call it again.
    /// `effort` is how many steps have really been run.
    #[inline]
    pub fn attend(&mut self, core: &mut Core, limit: u64, effort: u64) -> u64 {
        self.last_skip = None;
        if self.attempt.is_some() {
            self.follow(core, limit);
        } else if effort >= self.next_search || self.is_loop(core.pc) {
            self.begin(core, limit, effort);
        }
        let steps_to_go = match self.attempt {
            Some(_) => 1,
            None => self.next_search.saturating_sub(effort).max(LEAST_ROOM),
        };
        limit.min(core.bus.clock.steps + steps_to_go)
    }

    /// For when a run returns, since anything may then be done to the machine.
    pub fn abandon(&mut self, core: &mut Core) {
        if self.attempt.take().is_some() {
            Lap::end(core);
        }
    }

    fn begin(&mut self, core: &mut Core, limit: u64, effort: u64) {
        let steps = core.bus.clock.steps;
        if limit - steps < LEAST_ROOM || core.bus.is_watched() {
            return;
        }
        let patience = match self.loops.iter().find(|known| known.pc == core.pc) {
            Some(known) => 3 * known.length,
            None => {
                self.gap = (2 * self.gap).min(WIDEST_GAP);
                self.next_search = effort + self.gap;
                SHORTEST_SEARCH + self.gap / SHARE_OF_GAP
            }
        };
        let (lap, give_up_at) = (Lap::start(core), steps + patience);
        self.attempt = Some(Attempt { lap, started_at: steps, give_up_at, limit });
    }

    fn follow(&mut self, core: &mut Core, limit: u64) {
        let Some(attempt) = &mut self.attempt else { return };
        let (steps, pc) = (core.bus.clock.steps, attempt.lap.pc);
        attempt.limit = attempt.limit.min(limit);
        let (length, watched) = (steps - attempt.lap.started_at, steps - attempt.started_at);
        let mut skipped = 0;
        if attempt.lap.is_complete(core) {
            let room = attempt.limit.min(attempt.lap.steady_until(core)).saturating_sub(steps);
            // The last lap is run, so that devices see when they were last read.
            skipped = (room / length).saturating_sub(1) * length;
        } else if steps < attempt.give_up_at.min(attempt.limit) && !attempt.lap.is_spoilt(core) {
            // The first time round may only have settled the registers.
            if core.pc == pc && length == watched {
                attempt.lap = Lap::start(core);
            }
            return;
        }
        self.abandon(core);
        core.bus.clock.steps += skipped;
        self.skipped += skipped;
        self.last_skip = (skipped > 0).then(|| (length, skipped / length));
        self.settle_account(pc, length, skipped, watched * COST_OF_WATCHING);
    }

    fn settle_account(&mut self, pc: u32, length: u64, saved: u64, cost: u64) {
        let has_room = self.loops.len() < MOST_LOOPS;
        match self.loops.iter_mut().find(|known| known.pc == pc) {
            Some(known) => {
                known.credit = known.credit.saturating_add(saved).saturating_sub(cost);
                known.credit = known.credit.min(MOST_CREDIT);
            }
            None if saved > cost && has_room => {
                self.loops.push(Loop { pc, length, credit: MOST_CREDIT });
                // A program with one idle loop is likely to have others.
                self.next_search -= self.gap - FIRST_GAP;
                self.gap = FIRST_GAP;
            }
            None => {}
        }
        self.loops.retain(|known| known.credit > 0);
    }
}

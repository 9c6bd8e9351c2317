//! Finding the step at which a motion backwards should stop.

use crate::{Session, State, Trigger};

/// A line that takes longer than this is gone back through in several goes.
const LONGEST_LINE: u64 = 1 << 19;

impl Session {
    /// To the start of the line that ran last, or of this one if it is part done.
    pub(crate) fn go_back_a_line(&mut self) {
        let (now, mut length) = (self.steps(), 32);
        let step = loop {
            let start = now.saturating_sub(length);
            if let Some(step) = self.last_line_start(start, now) {
                break step;
            } else if start == 0 || length >= LONGEST_LINE {
                break start;
            }
            length *= 4;
        };
        self.seek(step);
        self.settle();
    }

    fn last_line_start(&mut self, start: u64, end: u64) -> Option<u64> {
        self.seek(start);
        let (mut line, mut found) = (None, None);
        for step in start..end {
            self.settle();
            if let Some(now) = self.location() {
                found = if line.is_some_and(|line| line != now) { Some(step) } else { found };
                line = Some(now);
            }
            self.run_observed_step();
        }
        found
    }

    /// Like [`Session::go_back_a_line`], but out of whatever that line called.
    pub(crate) fn go_back_over(&mut self) {
        let depth = self.frames().len();
        self.go_back_a_line();
        while let Some(&frame) = self.frames().get(depth) {
            // A handler runs between two lines, and a call within one.
            self.seek(frame.called_at + u64::from(!frame.is_handler));
            self.go_back_a_line();
        }
    }

    pub(crate) fn go_back_over_instruction(&mut self) {
        let depth = self.frames().len();
        self.seek(self.steps().saturating_sub(1));
        while let Some(&frame) = self.frames().get(depth) {
            self.seek(frame.called_at.saturating_sub(frame.is_handler.into()));
        }
    }

    /// To the call that led here, or to the start.
    pub(crate) fn go_back_out(&mut self) {
        let frame = self.frames().last().copied();
        self.seek(frame.map_or(0, |frame| frame.called_at.saturating_sub(frame.is_handler.into())));
        self.settle();
    }

    /// Searches one stretch of the run, which ends at `end`, for a breakpoint before `limit`. Stops
    /// at the last one, or else returns where the next stretch ends.
    pub(crate) fn search_back(&mut self, end: u64, limit: u64) -> Result<State, u64> {
        let start = self.history.moment_by(end.saturating_sub(1)).steps();
        self.seek(start);
        self.breakpoints.is_searching = true;
        let mut found = None;
        while self.steps() < end && self.run(end - self.steps()) == State::Breakpoint {
            // Going back, a write is undone before it stops.
            let hit = self.take_hit().map(|hit| {
                (self.steps() - u64::from(matches!(hit.trigger, Trigger::Write(..))), hit)
            });
            found = hit.filter(|&(step, _)| step < limit).or(found);
        }
        self.breakpoints.is_searching = false;
        if found.is_none() && start > 0 {
            return Err(start);
        }
        self.seek(found.as_ref().map_or(0, |&(step, _)| step));
        self.settle();
        self.breakpoints.last_hit = found.map(|(_, hit)| hit);
        Ok(if self.breakpoints.last_hit.is_some() { State::Breakpoint } else { State::Paused })
    }
}

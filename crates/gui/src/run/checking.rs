//! How much of a run is checked. Checked code cannot be compiled, so a long calculation is checked
//! only at first. Most games are slow enough to be checked all the way.

use asmlab_session::Motion;

use super::Run;

/// Under a second's worth, and more than all but a few coursework programs take.
const CHECKED_STEPS: u64 = 20_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Checking {
    Off,
    AtFirst,
    Throughout,
}

impl Run {
    /// Checking more than has been means repeating the run so far, after which it goes on as it was.
    pub fn set_checking(&mut self, wanted: Checking) {
        let is_at_start = self.session.steps() == 0 && !self.has_ended();
        let is_mid_step = self.is_live() && !self.is_running_on;
        if is_mid_step && !is_at_start {
            return;
        }
        let (is_on, has_lapsed) =
            (self.session.is_checking(), self.session.end_of_checks().is_some());
        let steps = match wanted {
            Checking::Off if is_on => {
                self.session.set_checking(false);
                (self.findings, self.steps_by_line) = (self.session.findings(), None);
                return;
            }
            Checking::AtFirst if !is_on => self.session.steps() + CHECKED_STEPS,
            Checking::Throughout if !is_on || has_lapsed => u64::MAX,
            Checking::Throughout => return self.session.prolong_checks(u64::MAX),
            _ => return,
        };
        if is_at_start {
            return self.session.check_first(steps);
        }
        let was_under_way = self.is_under_way();
        self.start(|_| Motion::check_first(steps));
        self.runs_on_after = was_under_way;
    }

    /// Steps cost none of the allowance while the host keeps real time with them.
    pub(super) fn prolong_checks_of_game(&mut self) {
        if self.pace.is_real_time() && !self.rest_left().is_zero() {
            self.session.prolong_checks(self.session.steps() + CHECKED_STEPS);
        }
    }
}

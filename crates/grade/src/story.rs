//! What a script has done to the machine, so that a student can do the same by hand.

use std::collections::VecDeque;

const MOST_EVENTS: usize = 8;

#[derive(Default)]
pub(crate) struct Story {
    /// The latest, each with how many times running it happened.
    events: VecDeque<(String, u32)>,
    is_cut: bool,
    /// What is told is being done to the second of two machines.
    pub is_of_second: bool,
    /// A check has passed since the last event, so the next one starts a new case.
    is_settled: bool,
}

impl Story {
    /// `event` is a sentence with no full stop.
    pub fn tell(&mut self, event: String) {
        if self.is_settled {
            *self = Story { is_of_second: self.is_of_second, ..Story::default() };
        }
        let event = if self.is_of_second { format!("{event} (second machine)") } else { event };
        match self.events.back_mut() {
            Some((last, times)) if *last == event => *times += 1,
            _ => self.events.push_back((event, 1)),
        }
        if self.events.len() > MOST_EVENTS {
            self.events.pop_front();
            self.is_cut = true;
        }
    }

    pub fn settle(&mut self) {
        self.is_settled = true;
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let line = |(event, times): &(String, u32)| match times {
            1 => format!("{event}."),
            _ => format!("{event}, {times} times."),
        };
        self.is_cut.then(|| "...".to_owned()).into_iter().chain(self.events.iter().map(line))
    }
}

//! Where a run's steps have gone.

use std::collections::BTreeMap;

use crate::{Content, Location, Session};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The steps of every line of code. Those never run have 0.
    pub lines: BTreeMap<Location, u64>,
    /// The steps of each routine's own lines, the most first.
    pub routines: Vec<(String, u64)>,
    /// Steps that belong to no line: in the machine's own services, or in a library.
    pub elsewhere: u64,
}

impl Profile {
    pub fn never_run(&self) -> impl Iterator<Item = Location> {
        self.lines.iter().filter(|(_, steps)| **steps == 0).map(|(line, _)| *line)
    }
}

impl Session {
    /// From the first step to the present one. It is quick while the checks are on; otherwise the
    /// run may have to be repeated.
    pub fn profile(&mut self) -> Profile {
        let code = self.program.image().lines.iter().filter(|line| line.content == Content::Code);
        let lines = code.map(|line| (line.location, 0)).collect();
        let mut profile = Profile { lines, ..Profile::default() };
        for (pc, steps) in self.runner.steps_by_pc() {
            match self.location_of(pc) {
                Some(line) => *profile.lines.entry(line).or_default() += steps,
                None => profile.elsewhere += steps,
            }
        }
        profile
    }
}

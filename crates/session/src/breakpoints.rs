//! Reasons for a run to stop: a line or an address reached, memory written, an interrupt taken.

use std::collections::BTreeSet;

use asmlab_engine::Pause;

use crate::{Content, Location, Place, Session};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    Line(Location),
    /// On the bus.
    Address(u32),
    /// Any write to so many bytes, even of the same value. It stops just after.
    Write(Place, usize),
    /// Entering the handler of any interrupt that a device raises.
    Interrupt,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakpoint {
    pub number: u32,
    pub trigger: Trigger,
    /// As the user wrote it.
    pub name: String,
    /// An expression that must not be zero. One that cannot be worked out stops the run.
    pub condition: Option<String>,
    /// How many more times to pass it by.
    pub ignore: u64,
    pub hits: u64,
    pub is_enabled: bool,
    /// It goes once it has stopped a run.
    pub is_temporary: bool,
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    pub all: Vec<Breakpoint>,
    last_number: u32,
    /// The one that last stopped a run, as it then was.
    pub last_hit: Option<Breakpoint>,
    /// Nothing stops the run.
    pub is_quiet: bool,
    /// They stop the run, but are not counted or used up.
    pub is_searching: bool,
}

impl Session {
    pub fn all_breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints.all
    }

    /// The one that stopped the run last.
    pub fn take_hit(&mut self) -> Option<Breakpoint> {
        self.breakpoints.last_hit.take()
    }

    /// Returns its number.
    pub fn add_breakpoint(&mut self, trigger: Trigger, name: &str) -> u32 {
        self.breakpoints.last_number += 1;
        let number = self.breakpoints.last_number;
        self.edit_breakpoints(|all| {
            all.push(Breakpoint {
                number,
                trigger,
                name: name.to_owned(),
                condition: None,
                ignore: 0,
                hits: 0,
                is_enabled: true,
                is_temporary: false,
            });
        });
        number
    }

    pub fn edit_breakpoints<T>(&mut self, edit: impl FnOnce(&mut Vec<Breakpoint>) -> T) -> T {
        let result = edit(&mut self.breakpoints.all);
        self.place_breakpoints();
        result
    }

    /// The lines that have one.
    pub fn breakpoints(&self) -> BTreeSet<Location> {
        let line =
            |trigger: &Trigger| if let Trigger::Line(line) = *trigger { Some(line) } else { None };
        self.triggers().filter_map(line).collect()
    }

    /// Has one on each of these lines, and on no other. Those that stay keep their conditions.
    pub fn set_breakpoints(&mut self, mut lines: BTreeSet<Location>) {
        self.edit_breakpoints(|all| {
            all.retain(|own| !matches!(own.trigger, Trigger::Line(line) if !lines.remove(&line)));
        });
        for line in lines {
            self.add_breakpoint(Trigger::Line(line), &format!("line {}", line.line));
        }
    }

    fn triggers(&self) -> impl Iterator<Item = &Trigger> {
        self.breakpoints.all.iter().filter(|own| own.is_enabled).map(|own| &own.trigger)
    }

    pub(crate) fn place_breakpoints(&mut self) {
        let (mut addresses, mut watches) = (self.tapped_addresses(), Vec::new());
        for trigger in self.triggers() {
            match *trigger {
                Trigger::Line(location) => {
                    let lines = self.program().image().lines.iter();
                    let code = lines.filter(|line| line.content == Content::Code);
                    addresses.extend(
                        code.filter(|line| line.location == location).map(|line| line.address),
                    );
                }
                Trigger::Address(address) => addresses.push(address),
                Trigger::Write(place, byte_count) => watches.push((place.address, byte_count)),
                Trigger::Interrupt => {}
            }
        }
        self.runner.attention().to_interrupts = self
            .breakpoints
            .all
            .iter()
            .any(|own| own.is_enabled && own.trigger == Trigger::Interrupt);
        self.machine.core.bus.memory.set_watches(&watches);
        self.runner.set_breakpoints(&addresses);
    }

    /// Acts on why the engine has paused, and says whether the run should stop there.
    pub(crate) fn arrive(&mut self, pause: Pause) -> bool {
        if matches!(pause, Pause::Breakpoint | Pause::Interrupt) {
            self.follow_taps();
        }
        self.is_stopped_by(pause)
    }

    pub(crate) fn is_stopped_by(&mut self, pause: Pause) -> bool {
        let written = self.machine.core.bus.memory.take_watch_hit();
        let has_arrived = matches!(pause, Pause::Breakpoint | Pause::Interrupt);
        if self.breakpoints.is_quiet || pause == Pause::Steps {
            return false;
        }
        let unit = self.address_unit().bytes() as usize;
        let mut hit = None;
        for index in 0..self.breakpoints.all.len() {
            let own = &self.breakpoints.all[index];
            let applies = match own.trigger {
                Trigger::Line(line) => has_arrived && self.location() == Some(line),
                Trigger::Address(address) => has_arrived && self.address_of(self.pc()) == address,
                Trigger::Write(Place { address, .. }, bytes) => {
                    written.is_some_and(|at| at.wrapping_sub(address) < bytes.div_ceil(unit) as u32)
                }
                Trigger::Interrupt => pause == Pause::Interrupt,
            };
            let holds =
                |condition: &String| self.value_of(condition).map_or(true, |it| it.number != 0);
            if own.is_enabled && applies && own.condition.as_ref().is_none_or(holds) {
                hit = hit.or(self.count_hit(index));
            }
        }
        if hit.as_ref().is_some_and(|hit| hit.is_temporary && !self.breakpoints.is_searching) {
            self.edit_breakpoints(|all| all.retain(|own| Some(own) != hit.as_ref()));
        }
        let is_hit = hit.is_some();
        self.breakpoints.last_hit = hit;
        is_hit || self.has_come_out() || has_arrived && self.taps.stops.contains(&self.pc())
    }

    fn count_hit(&mut self, index: usize) -> Option<Breakpoint> {
        let own = &mut self.breakpoints.all[index];
        if !self.breakpoints.is_searching {
            own.hits += 1;
            if own.ignore > 0 {
                own.ignore -= 1;
                return None;
            }
        }
        Some(own.clone())
    }

    fn has_come_out(&mut self) -> bool {
        let attention = self.runner.attention();
        attention
            .calls
            .as_ref()
            .zip(attention.to_depth)
            .is_some_and(|(calls, depth)| calls.depth() <= depth)
    }
}

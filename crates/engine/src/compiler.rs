//! Decides what is worth compiling, and hands the machine to what has been compiled.
//!
//! A [`region`] of hot code is [traced](tracer) into a [`graph`] of values, [planned](plan) as a
//! whole, [emitted](emit) for Cranelift and made [`native`].

mod emit;
mod graph;
mod native;
mod plan;
mod proof;
mod region;
mod trace;
mod tracer;

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use asmlab_machine::{Core, Cpu, MAX_CELLS, Register};

use self::native::Native;
use self::plan::Plan;
use self::region::Region;
pub use self::trace::Place;
use self::trace::{Facts, RegisterSet, set_of};
use crate::BackEnd;
use crate::code::{Code, SlotId};

// Costs are measured in interpreted steps.
const COST_OF_STARTING: u64 = 100_000;
const COST_PER_INSTRUCTION: u64 = 8_000;
/// Compiling may take one part in this of the time that interpreting everything would have.
const SHARE_OF_TIME: u64 = 7;
/// How often an instruction asks to be reviewed, and how much work there is between reviews.
const RUNS_BETWEEN_ASKING: u64 = 128;
const SHARE_OF_RUNS: u64 = 64;
const EFFORT_BETWEEN_REVIEWS: u64 = 30_000;
/// Reviewing a large region takes longer, so it is done less often.
const EFFORT_PER_INSTRUCTION_REVIEWED: u64 = 500;
const EFFORT_OF_ENTERING: u64 = 4;
/// An entry is closed once it has cost this much more than it saved, as one between two traps does.
const MOST_LOST_BY_ENTRY: i64 = 1000;
/// An instruction joins a region if it has run at least this fraction as often as the root.
const HOT_FRACTION: u64 = 512;
/// An instruction that keeps being rewritten is left to the interpreter.
const MOST_REWRITES: u32 = 3;

pub struct Compiler {
    /// Compile after this many runs, whatever it costs.
    eager_after: Option<u64>,
    is_in_background: bool,
    under_way: Option<Job>,
    records: Vec<Record>,
    /// Steady registers that turned out not to be.
    unsteady: RegisterSet,
    spent: u64,
    entries_made: u64,
    next_review: u64,
    pub steps: u64,
}

/// It lasts while any slot hands over to it.
struct Compiled {
    native: Native,
    /// Sorted.
    members: Vec<SlotId>,
}

/// A region that another thread is compiling.
struct Job {
    members: Vec<SlotId>,
    thread: JoinHandle<Option<Product>>,
}

struct Product {
    native: Native,
    /// In the order of their numbers, each with its reserve and guards.
    entries: Vec<(SlotId, u32, Facts)>,
}

/// What the compiler keeps about a slot.
#[derive(Default)]
struct Record {
    entry: Option<Entry>,
    /// After this many runs, it next asks to be reviewed.
    asks_at: u64,
    compiles: u32,
    runs_when_compiled: u64,
    in_region: bool,
}

struct Entry {
    region: Arc<Compiled>,
    number: u32,
    reserve: u32,
    guards: Facts,
    /// Steps run from here, less the effort of entering.
    saved: i64,
}

impl Compiler {
    pub fn new(back_end: BackEnd) -> Compiler {
        Compiler {
            eager_after: if let BackEnd::Eager { after } = back_end {
                Some(after.into())
            } else {
                None
            },
            is_in_background: back_end == BackEnd::Background,
            under_way: None,
            records: Vec::new(),
            unsteady: 0,
            spent: 0,
            entries_made: 0,
            next_review: EFFORT_BETWEEN_REVIEWS,
            steps: 0,
        }
    }

    /// Answers a slot's alarm: compiles around it if that now pays, and sets its next alarm.
    #[inline]
    pub fn attend<C: Cpu>(
        &mut self,
        code: &mut Code<C>,
        core: &Core,
        id: SlotId,
        interpreted: u64,
    ) {
        if self.records.len() < code.slots.len() {
            self.records.resize_with(code.slots.len(), Record::default);
        }
        if code.slots[id].runs >= self.records[id].asks_at {
            self.ask(code, core, id, interpreted);
        }
        let record = &self.records[id];
        code.slots[id].alarm = if record.entry.is_some() { 0 } else { record.asks_at };
    }

    fn ask<C: Cpu>(&mut self, code: &mut Code<C>, core: &Core, id: SlotId, interpreted: u64) {
        let effort = interpreted + self.entries_made * EFFORT_OF_ENTERING;
        let is_due = match self.eager_after {
            Some(after) => self.records[id].entry.is_none() && self.heat(code, id) >= after,
            None => {
                // What has long asked to no purpose asks less often.
                let runs = code.slots[id].runs;
                let wait =
                    (runs / SHARE_OF_RUNS).clamp(RUNS_BETWEEN_ASKING, EFFORT_BETWEEN_REVIEWS);
                self.records[id].asks_at = runs + wait;
                effort >= self.next_review
            }
        };
        if is_due {
            self.next_review = effort + EFFORT_BETWEEN_REVIEWS;
            match self.under_way {
                None => self.review(code, core, id, interpreted + self.steps),
                Some(_) => self.collect(code),
            }
        }
    }

    #[inline]
    pub fn is_entry(&self, id: SlotId) -> bool {
        self.records.get(id).is_some_and(|record| record.entry.is_some())
    }

    /// Whether this is an entry that cannot be used with so few steps left.
    #[inline]
    pub fn needs_more_than(&self, id: SlotId, steps: u64) -> bool {
        let entry = self.records.get(id).and_then(|record| record.entry.as_ref());
        entry.is_some_and(|entry| steps < entry.reserve.into())
    }

    /// Runs compiled code from this slot, if it has any that fits the registers and the deadline.
    #[inline(always)]
    pub fn enter<C: Cpu>(
        &mut self,
        code: &mut Code<C>,
        core: &mut Core,
        id: SlotId,
    ) -> Option<Place> {
        let entry = self.records.get_mut(id)?.entry.as_mut()?;
        let fuel = (core.bus.deadline - core.bus.clock.steps).min(i64::MAX as u64) as i64;
        if fuel < entry.reserve.into() {
            return None;
        }
        if let Some(&(register, _)) =
            entry.guards.iter().find(|&&(register, n)| core.register(register) != n)
        {
            self.unsteady |= set_of(register);
            return None;
        }
        let (place, steps) = entry.region.native.call(core, fuel, entry.number);
        core.bus.clock.steps += steps;
        self.steps += steps;
        self.entries_made += 1;
        code.slots[id].runs += 1;
        entry.saved += steps as i64 - EFFORT_OF_ENTERING as i64;
        if entry.saved < -MOST_LOST_BY_ENTRY && self.eager_after.is_none() {
            self.records[id].entry = None;
        }
        Some(place)
    }

    /// Drops all compiled code that holds this slot.
    pub fn forget(&mut self, id: SlotId) {
        if !self.records.get_mut(id).is_some_and(|record| std::mem::take(&mut record.in_region)) {
            return;
        }
        self.under_way.take_if(|job| job.members.contains(&id));
        for record in &mut self.records {
            record.entry.take_if(|entry| entry.region.members.binary_search(&id).is_ok());
        }
    }

    pub fn forget_all(&mut self) {
        self.under_way = None;
        self.records.iter_mut().for_each(|record| (record.entry, record.in_region) = (None, false));
    }

    #[cold]
    fn review<C: Cpu>(&mut self, code: &mut Code<C>, core: &Core, root: SlotId, steps_so_far: u64) {
        let can_compile = |id: SlotId| {
            let profile = &code.profiles[id];
            code.slots[id].is_alive && !profile.is_stop && profile.rewrites <= MOST_REWRITES
        };
        if !can_compile(root) {
            return;
        }
        let fewest_runs = (self.recent_runs(code, root) / HOT_FRACTION).max(1);
        let is_hot =
            |id: SlotId| code.slots[id].runs >= fewest_runs || self.records[id].compiles > 0;
        let members = region::gather(code, root, |id| is_hot(id) && can_compile(id));
        self.next_review += members.len() as u64 * EFFORT_PER_INSTRUCTION_REVIEWED;

        let cost = COST_OF_STARTING + members.len() as u64 * COST_PER_INSTRUCTION;
        let heat: u64 = members.iter().map(|&id| self.heat(code, id)).sum();
        let pays = heat >= cost && self.spent + cost <= steps_so_far / SHARE_OF_TIME;
        if pays || self.eager_after.is_some() {
            self.spent += cost;
            let region = Region::new(code, core, &members, is_hot);
            self.compile(code, region);
        }
    }

    fn recent_runs<C: Cpu>(&self, code: &Code<C>, id: SlotId) -> u64 {
        code.slots[id].runs - self.records[id].runs_when_compiled
    }

    /// Halved for each time that compiling did not stop the slot being interpreted.
    fn heat<C: Cpu>(&self, code: &Code<C>, id: SlotId) -> u64 {
        self.recent_runs(code, id) >> self.records[id].compiles.min(63)
    }

    fn compile<C: Cpu>(&mut self, code: &mut Code<C>, region: Region<C>) {
        for &id in &region.order {
            let record = &mut self.records[id];
            record.compiles += 1;
            record.runs_when_compiled = code.slots[id].runs;
            record.in_region = true;
        }
        let registers = (0..MAX_CELLS as u8).map(Register);
        let steady = registers.filter(|&register| {
            C::cell(register).is_steady() && self.unsteady & set_of(register) == 0
        });
        let assumptions: Facts =
            steady.map(|register| (register, region.registers[register.index()])).collect();
        let members = region.order.clone();
        let make = move || {
            let plan = Plan::new(&region, &assumptions);
            let native = Native::compile(&plan, &region.memory, C::cell)?;
            let entries = plan
                .heads
                .into_iter()
                .filter_map(|head| Some((head.slot, head.reserve, head.guards?)));
            Some(Product { native, entries: entries.collect() })
        };
        if self.is_in_background {
            let thread = thread::Builder::new().spawn(make).ok();
            self.under_way = thread.map(|thread| Job { members, thread });
        } else if let Some(product) = make() {
            self.install(code, members, product);
        }
    }

    #[cold]
    fn collect<C: Cpu>(&mut self, code: &mut Code<C>) {
        if let Some(Job { members, thread }) =
            self.under_way.take_if(|job| job.thread.is_finished())
            && let Ok(Some(product)) = thread.join()
        {
            // What ran meanwhile is no sign that compiling failed to help.
            members
                .iter()
                .for_each(|&id| self.records[id].runs_when_compiled = code.slots[id].runs);
            self.install(code, members, product);
        }
    }

    fn install<C: Cpu>(&mut self, code: &mut Code<C>, mut members: Vec<SlotId>, product: Product) {
        members.iter().for_each(|&id| self.records[id].entry = None);
        members.sort_unstable();
        let region = Arc::new(Compiled { native: product.native, members });
        for (number, (id, reserve, guards)) in (0..).zip(product.entries) {
            let region = region.clone();
            self.records[id].entry = Some(Entry { region, number, reserve, guards, saved: 0 });
            code.slots[id].alarm = 0;
        }
    }
}
